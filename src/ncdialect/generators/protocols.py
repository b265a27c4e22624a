"""What a text generator and an encoding must do, and how a generator is named."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import attrs

from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError


@runtime_checkable
class TextGenerator(Protocol):
    """Turns an atlas into one text per site.

    Two attributes are optional:

    - `preferred_compressor`: a compressor, or the name of one, to use when none is given.
    - `takes_running_texts = True`: it is given `Transcripts` in place of an atlas.
    """

    def generate(self, atlas: Any, /) -> Texts:
        """Write a text for each site.

        Args:
            atlas: An `Atlas`, or `Transcripts` if the generator takes running texts.

        Returns:
            Texts whose labels are the sites and whose parts are the items, by name.
        """


@runtime_checkable
class FittableGenerator(Protocol):
    """A generator whose text for one site depends on the other sites."""

    def fit(self, atlas: Any, /) -> TextGenerator:
        """Learn what the texts depend on, and leave this generator as it is.

        Args:
            atlas: The data to learn from, of the kind that `generate` takes.

        Returns:
            A generator that writes any site as it does those of `atlas`.
        """


@runtime_checkable
class Aligns(Protocol):
    """A generator that lines up the sounds of a word, so that explanations can name them."""

    def alignments(self, atlas: Atlas) -> Mapping[str, Mapping[str, Sequence[str]]]:
        """Line up the forms of each item.

        Args:
            atlas: The atlas whose forms are wanted.

        Returns:
            `{item: {form: its sound in each column}}`. A gap is empty.
        """

    def correspondences(
        self, atlas: Atlas, first: str, second: str
    ) -> Mapping[str, Sequence[tuple[str, str]]]:
        """Name the sounds at the positions that a compressor's `costs_after` prices.

        Args:
            atlas: The atlas that holds both sites.
            first: One site.
            second: The other.

        Returns:
            For each item, what the first and the second site have at each position.
        """


@runtime_checkable
class Encoding(Protocol):
    """Says which symbols stand for a segment."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """Plain values from which `get_encoding(**settings)` rebuilds this encoding."""

    def describe(self, segment: str) -> Mapping[str, str]:
        """Say how a segment is written.

        Args:
            segment: One segment, in IPA.

        Returns:
            Its value on each tier, or nothing where it is hidden. An encoding with one symbol per
            segment has the one tier `"segment"`.
        """


GeneratorLike = str | TextGenerator


def as_generator(generator: GeneratorLike) -> TextGenerator:
    """Take a generator, or the name of a built-in or plugged-in one."""
    if isinstance(generator, str):
        from ncdialect._util.plugins import factory_of

        generator = factory_of("generator", re.sub("^word[ _]?list$", "word-list", generator))()
    if isinstance(generator, type | str) or not hasattr(generator, "generate"):
        raise InputError(
            f"A generator is an object such as WordListGenerator(), not {generator!r}."
        )
    return generator


def with_encoding(generator: Any, encoding: str | Encoding | None) -> TextGenerator:
    """Return a generator like this one, with another encoding if one is given."""
    if encoding is not None:
        if not attrs.has(type(generator)) or not hasattr(generator, "encoding"):
            raise InputError(f"A {type(generator).__name__} has no encoding to set.")
        generator = attrs.evolve(generator, encoding=encoding)
    return as_generator(generator)
