"""What a text generator and an encoding must do."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts


@runtime_checkable
class TextGenerator(Protocol):
    """Turns an atlas into one text per site."""

    def generate(self, atlas: Atlas) -> Texts:
        """Return texts whose labels are the sites and whose parts are the items, by name."""


@runtime_checkable
class Encoding(Protocol):
    """Says which symbols stand for a segment."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """Plain values from which `get_encoding(**settings)` rebuilds this encoding."""

    def describe(self, segment: str) -> Mapping[str, str]:
        """Return a segment's value on each tier, or nothing where the segment is hidden.

        An encoding with one symbol per segment has the one tier `"segment"`.
        """
