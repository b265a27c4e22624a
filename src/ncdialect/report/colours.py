"""The page's colours. They are those of the figures, but need no matplotlib."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeVar

import numpy as np

from ncdialect.plot import palette

Paint = str | list[str]
"""A colour, or the colours of stripes."""

_Group = TypeVar("_Group", bound=Hashable)
_SHADES = 128
# Stops of the figures' scales: viridis reversed, magma, and ColorBrewer's YlOrBr and Blues.
_VIRIDIS = (
    "fde725 d5e21a aadc32 81d34d 5cc863 3dbc74 27ad81 1f9f88 21908d "
    "26818e 2c718e 33628d 3b518b 423f85 472c7a 481769 440154"
)
_MAGMA = "000004 1d1147 51127c 832681 b73779 e75263 fc8961 fec488 fcfdbf"
_BROWNS = "fee89b fed26d feb643 fc9427 ee7416 d65808 b44103 8c3004 662506"
_BLUES = "08306b 084990 1562a9 2c7cba 4695c8 66abd4 8dc1dd b0d2e7 ccdff1"
_OTHER_FORMS = "#d4d4d4"


def page_palette() -> dict[str, Any]:
    """Return the colours that do not depend on the data."""
    return {
        "ink": palette.INK,
        "blank": palette.NO_DATA,
        "sea": palette.SEA,
        "context": palette.CONTEXT_LAND,
        "coast": palette.COAST,
        "distance": _blend(_VIRIDIS, _SHADES),
        "firmness": _blend(_MAGMA, _SHADES),
        "borders": _blend(_BROWNS, _SHADES),
        "beams": _blend(_BLUES, _SHADES),
        "rates": _blend(f"fffbe8 {_BROWNS}", _SHADES),
        "forms": [_OTHER_FORMS, *palette.FORM_COLOURS],
    }


def group_paints(groups: Mapping[str, _Group]) -> dict[_Group, Paint]:
    """Return each group's colour, with stripes where a figure would hatch it."""
    looks = palette.looks_of(groups, None)
    hatches = list(dict.fromkeys(look.hatch for look in looks.values() if look.hatch))
    paints: dict[_Group, Paint] = {}
    for group, look in looks.items():
        paints[group] = look.colour
        if look.hatch:
            lap = hatches.index(look.hatch)
            paints[group] = [*[look.colour] * (2 + lap // 2), ("#ffffff", palette.INK)[lap % 2]]
    return paints


def _blend(stops: str, count: int) -> list[str]:
    """Return `count` colours at even steps through some others."""
    channels = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(-1, 3).T
    along = np.linspace(0, channels.shape[1] - 1, count)
    blended = [np.interp(along, np.arange(len(channel)), channel) for channel in channels]
    return [f"#{rgb.tobytes().hex()}" for rgb in np.rint(blended).astype(np.uint8).T]
