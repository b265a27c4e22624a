"""Why two sites differ: the bits that each word and each sound correspondence adds."""

from collections import defaultdict
from typing import Any, cast

import attrs
import numpy as np

from ncdialect._util.tables import Table, Tabular
from ncdialect.compressors import CompressorLike, ExplainsCosts
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError
from ncdialect.generators.protocols import Aligns, TextGenerator
from ncdialect.pipeline import Model, fit

SAME_SOUND = "(same sound)"
WORD_FLAG = "(word flag)"


@attrs.frozen
class WordBits:
    """An item, its forms at both sites, its share of the distance and its bits."""

    item: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    share: float
    bits: float


@attrs.frozen
class SoundBits:
    """What both sites have in some columns, their share and bits, and their items."""

    first: str
    second: str
    share: float
    bits: float
    items: tuple[str, ...]


@attrs.frozen(repr=False)
class PairExplanation(Tabular):
    """`bits` is C(xy) − min(C(x), C(y)). `words` and `sounds` break it down, largest first.

    Where `exact`, each of the two sums to `bits`. Otherwise a word's bits are what leaving it out
    removes, and `sounds` is empty.
    """

    first: str
    second: str
    distance: float
    bits: float
    words: Table[WordBits]
    sounds: Table[SoundBits]
    exact: bool

    @property
    def caption(self) -> str:
        return (
            f"{self.first} and {self.second} are {self.distance:.4f} apart. "
            "Each word has this share of the distance:"
        )

    def to_records(self) -> list[dict[str, Any]]:
        return self.words.to_records()


def explain_pair(
    atlas: Atlas | Model,
    first: str,
    second: str,
    generator: TextGenerator | None = None,
    compressor: CompressorLike | None = None,
) -> PairExplanation:
    """Break down the distance between two sites. Pass a `Model` to explain many pairs quickly.

    The bits are those of the costlier text when it follows the other.
    """
    if isinstance(atlas, Model) and (generator or compressor):
        raise InputError("A model has its own generator and compressor; give only the two sites.")
    model = atlas if isinstance(atlas, Model) else fit(atlas, generator, compressor)
    if model.texts.index[first] == model.texts.index[second]:
        raise InputError(f"A pair needs two different sites, but both are {first!r}.")
    pair = model.texts.subset([first, second])
    distance = model.engine().matrix(pair)[first, second]
    if exact := hasattr(model.compressor, "costs_after"):
        added, by_sound = _read_off(model, first, second)
        total = sum(added.values())
    else:
        (total, added), by_sound = _leave_one_out(model, first, second), {}
    whole, forms = sum(added.values()) or 1, model.atlas.forms
    words = [
        WordBits(item, forms(first, item), forms(second, item), bits / whole, bits)
        for item, bits in added.items()
    ]
    sounds = [
        SoundBits(a, b, bits / whole, bits, tuple(items) if b else ())
        for (a, b), items in by_sound.items()
        for bits in [sum(items.values())]
    ]
    return PairExplanation(
        pair.labels[0],
        pair.labels[1],
        distance,
        total,
        Table(sorted(words, key=lambda word: -word.bits), "Each word's share of the distance"),
        Table(sorted(sounds, key=lambda row: -row.bits), "Each sound correspondence's share"),
        exact,
    )


def _read_off(
    model: Model, first: str, second: str
) -> tuple[dict[str, float], dict[tuple[str, str], dict[str, float]]]:
    """Return the bits of each item, and of each item within each correspondence."""
    compressor, generator = cast(ExplainsCosts, model.compressor), model.generator
    x, y = sorted(model.texts.pair(first, second), key=model.compressor.compressed_size)
    is_named = hasattr(generator, "correspondences")
    named = cast(Aligns, generator).correspondences(model.atlas, first, second) if is_named else {}
    words: dict[str, float] = defaultdict(float)
    sounds: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for part, overhead, positions in compressor.costs_after(x, y):
        item = model.texts.parts[part]
        words[item] += overhead + float(np.sum(positions))
        if is_named:
            sounds[WORD_FLAG, ""][item] += overhead
            for (a, b), bits in zip(named[item], np.asarray(positions).tolist(), strict=True):
                sounds[(SAME_SOUND, "") if a == b else (a, b)][item] += bits
    return words, sounds


def _leave_one_out(model: Model, first: str, second: str) -> tuple[float, dict[str, float]]:
    texts, size = model.texts, model.compressor.compressed_size
    a, b = texts.index[first], texts.index[second]
    shared = texts.present[a] & texts.present[b]

    def added_bits(left_out: int) -> float:
        parts = shared & (np.arange(len(shared)) != left_out)
        if not parts.any():
            return 0.0
        x, y = texts.text(a, parts), texts.text(b, parts)
        return 8 * ((size(x + y) + size(y + x)) / 2 - min(size(x), size(y)))

    total = added_bits(-1)
    return total, {
        texts.parts[part]: total - added_bits(part) for part in np.flatnonzero(shared).tolist()
    }
