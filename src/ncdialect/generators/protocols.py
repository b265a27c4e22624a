"""What a text generator and an encoding must do."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts


@runtime_checkable
class TextGenerator(Protocol):
    """Turns an atlas into one text per site.

    Two attributes are optional:

    - `preferred_compressor`: a compressor, or the name of one, to use when none is given.
    - `takes_running_texts = True`: it is given `Transcripts` in place of an atlas.
    """

    def generate(self, atlas: Any, /) -> Texts:
        """Return texts whose labels are the sites and whose parts are the items, by name."""


@runtime_checkable
class FittableGenerator(Protocol):
    """A generator whose text for one site depends on the other sites."""

    def fit(self, atlas: Any, /) -> TextGenerator:
        """Return a generator that writes any site as it does those of `atlas`."""


@runtime_checkable
class Aligns(Protocol):
    """A generator that lines up the sounds of a word, so that explanations can name them."""

    def alignments(self, atlas: Atlas) -> Mapping[str, Mapping[str, Sequence[str]]]:
        """Return `{item: {form: its sound in each column}}` for `atlas`. A gap is empty."""

    def correspondences(
        self, atlas: Atlas, first: str, second: str
    ) -> Mapping[str, Sequence[tuple[str, str]]]:
        """Return what the sites `first` and `second` of `atlas` have at each item's positions.

        The positions are those that a compressor's `costs_after` prices.
        """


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
