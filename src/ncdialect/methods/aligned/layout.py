"""What a fitted generator keeps."""

import weakref
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.data.atlas import Atlas
from ncdialect.methods.aligned.records import FIRST_COLUMN
from ncdialect.phonetics.alignment import Alignment, Frame


@attrs.frozen(eq=False)
class Layout:
    """A generator's items, their columns, and each column's tiers."""

    items: tuple[str, ...]
    frame: Frame
    tiers: tuple[str, ...]
    first_column: int = FIRST_COLUMN
    """The position where columns start. It is 0 in a model that was saved in format 1."""


class _Origin(NamedTuple):
    atlas: "weakref.ref[Atlas]"
    spelling: object
    column: Ints


# Fitting, generating and explaining all align the same atlas. This spares the later ones, for a
# byte or two a sound. It keeps no layout or atlas alive, and is no part of a copy or a saved model.
_origins: "weakref.WeakKeyDictionary[Layout, _Origin]" = weakref.WeakKeyDictionary()


def remember(layout: Layout, atlas: Atlas, spelling: object, alignment: Alignment) -> None:
    """Note the alignment that made a layout. `spelling` is all else that it depends on."""
    narrow = alignment.column.astype(np.min_scalar_type(alignment.column.max(initial=0)))
    _origins[layout] = _Origin(weakref.ref(atlas), spelling, narrow)


def recall(
    atlas: Atlas, spelling: object, wanted: Layout | None
) -> tuple[Layout, Alignment] | None:
    """Find the `wanted` layout, or any, that was made from this very atlas and is still in use."""
    for layout in [wanted] if wanted else [alive() for alive in _origins.keyrefs()]:
        origin = layout and _origins.get(layout)
        if layout and origin and origin.atlas() is atlas and origin.spelling == spelling:
            return layout, Alignment(
                layout.frame, origin.column, np.zeros(len(origin.column), bool)
            )
    return None
