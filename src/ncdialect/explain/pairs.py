"""Why two sites differ: the bits that each word and each sound correspondence adds."""

from collections import defaultdict
from typing import Any

import attrs
import numpy as np

from ncdialect._util.tables import Table, Tabular
from ncdialect.aligned import AlignedCompressor
from ncdialect.aligned.generator import AlignedGenerator
from ncdialect.aligned.model import TICKS_PER_BIT
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError
from ncdialect.generators.protocols import TextGenerator
from ncdialect.pipeline import Model, fit

SAME_SOUND = "(same sound)"
WORD_FLAG = "(word flag)"


@attrs.frozen
class WordBits:
    """An item, its forms at both sites, and the bits that it adds."""

    item: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    bits: float


@attrs.frozen
class SoundBits:
    """What both sites have in some columns, the bits that those add, and their items."""

    first: str
    second: str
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
            f"{self.first} and {self.second} are {self.distance:.4f} apart: one adds "
            f"{self.bits:.0f} bits to the other."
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
    sounds: list[SoundBits] = []
    if exact := isinstance(model.compressor, AlignedCompressor):
        added, sounds = _read_off(model, first, second)
        total = sum(added.values())
    else:
        total, added = _leave_one_out(model, first, second)
    words = [
        WordBits(item, model.atlas.forms(first, item), model.atlas.forms(second, item), bits)
        for item, bits in added.items()
    ]
    return PairExplanation(
        pair.labels[0],
        pair.labels[1],
        distance,
        total,
        Table(sorted(words, key=lambda word: -word.bits), "Bits by word"),
        Table(sorted(sounds, key=lambda sound: -sound.bits), "Bits by sound correspondence"),
        exact,
    )


def _read_off(model: Model, first: str, second: str) -> tuple[dict[str, float], list[SoundBits]]:
    """Take the bits from the steps in which the aligned compressor codes the pair."""
    compressor, generator = model.compressor, model.generator
    if not (isinstance(compressor, AlignedCompressor) and isinstance(generator, AlignedGenerator)):
        raise InputError("The aligned compressor is explained only with the AlignedGenerator.")
    x, y = sorted(model.texts.pair(first, second), key=compressor.compressed_size)
    _, steps = compressor.steps(x + y)
    aligned = generator.alignments(model.atlas.select([first, second]))
    words: dict[str, float] = defaultdict(float)
    sounds: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for record, _, flag, positions in steps:
        item = model.texts.parts[record.part]
        ours, theirs = (
            _columns([aligned[item][form] for form in model.atlas.forms(site, item)])
            for site in (first, second)
        )
        costs = positions.reshape(len(ours), -1).sum(axis=1).tolist()
        for a, b, ticks in zip([WORD_FLAG, *ours], ["", *theirs], [flag, *costs], strict=True):
            sounds[(SAME_SOUND, "") if a == b else (a, b)][item] += ticks / TICKS_PER_BIT
            words[item] += ticks / TICKS_PER_BIT
    return words, [
        SoundBits(a, b, sum(items.values()), tuple(items) if b else ())
        for (a, b), items in sounds.items()
    ]


def _columns(variants: list[tuple[str, ...]]) -> list[str]:
    """Name what a cell has in each column: `a`, `a/e` where variants differ, `-` for a gap."""
    return [
        "/".join(sorted({sound.replace(" ", "␣") or "-" for sound in column}))
        for column in zip(*variants, strict=True)
    ]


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
