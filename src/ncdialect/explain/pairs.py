"""Why two sites differ: the bits that each word and each sound correspondence adds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, Protocol, cast

import attrs
import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.tables import Table, Tabular
from ncdialect.compressors import CompressorLike, ExplainsCosts
from ncdialect.data.atlas import Atlas
from ncdialect.data.transcripts import Transcripts
from ncdialect.engine import FormulaLike
from ncdialect.errors import InputError
from ncdialect.generators.protocols import Aligns, GeneratorLike
from ncdialect.measures.compression import Data, Model, item_of_part
from ncdialect.measures.fitting import fit_measure

SAME_SOUND = "(same sound)"
WORD_FLAG = "(word flag)"
_SOUNDS = "Each sound correspondence's share"
_LETTERS = "The share of each letter and pair of letters; _ is a word's edge"
_Parts = tuple[float, list["WordBits"], list[Any]]
"""The bits in all, the words' rows and the sounds' rows."""
_Bits = tuple[float, dict[str, float], dict[tuple[str, str], dict[str, float]]]
"""The bits in all, those of each item, and those of each item within each correspondence."""


@attrs.frozen
class WordBits:
    """A word's part in a distance.

    Attributes:
        item: The item, or the word or letters of running texts.
        first: Its forms at the first site. For running texts, its uses per thousand words.
        second: The same at the second site.
        share: Its share of the distance.
        bits: What it adds to the size.
    """

    item: str
    first: Any
    second: Any
    share: float
    bits: float


@attrs.frozen
class SoundBits:
    """The `SoundRow` of an atlas."""

    first: str
    second: str
    share: float
    bits: float
    items: tuple[str, ...]


class SoundRow(Protocol):
    """A sound correspondence's part in a distance, or for running texts that of some letters.

    Attributes:
        first: The sound at the first site. For running texts, the uses per thousand words.
        second: The same at the second site.
        share: Its share of the distance.
        bits: What it adds to the size.
        items: The items that have it. Running texts have none.
        item: The letters, for running texts alone.
    """

    first: Any
    second: Any
    share: float
    bits: float
    items: tuple[str, ...]
    item: str


@attrs.frozen(repr=False)
class PairExplanation(Tabular):
    """Why two sites differ, largest part first. Its records are the words.

    Attributes:
        first: One site.
        second: The other.
        distance: Their distance.
        bits: The top of the NCD's fraction, C(xy) − min(C(x), C(y)).
        words: Each item's forms, its `share` of the distance and its `bits`. For running texts,
            each word's uses per thousand in place of forms.
        sounds: The same by sound correspondence. For running texts, the rest of the distance: that
            of letters and their pairs.
        exact: Whether the parts are read off the code. If not, a word's bits are what leaving it
            out removes, and `sounds` is empty.
    """

    first: str
    second: str
    distance: float
    bits: float
    words: Table[WordBits]
    sounds: Table[SoundRow]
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
    atlas: Data | Model,
    first: str,
    second: str,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    formula: FormulaLike | None = None,
) -> PairExplanation:
    """Break the distance between two sites down by word and by sound.

    Args:
        atlas: An atlas or running texts, or their `Model`, which explains many pairs quickly.
        first: One site.
        second: The other.
        generator: As for `distances`.
        compressor: As for `distances`.
        formula: As for `distances`. It changes the distance, and not the bits.

    Returns:
        The shares of the bits that the costlier text takes when it follows the other.

    Raises:
        InputError: Both sites are the same, or a model comes with a compressor.
        UnknownNameError: There is no such site.

    Example:
        >>> import ncdialect as nd
        >>> pair = nd.explain_pair(nd.simulate_atlas(n_sites=12), "site-01", "site-02")
        >>> round(sum(word.share for word in pair.words), 6)
        1.0
    """
    if not (model := fit_measure(atlas, None, generator, compressor, formula=formula).model):
        raise InputError("Only a compression distance has bits to share out among the words.")
    if model.texts.index[first] == model.texts.index[second]:
        raise InputError(f"A pair needs two different sites, but both are {first!r}.")
    pair, exact = model.texts.subset([first, second]), hasattr(model.compressor, "costs_after")
    first, second = pair.labels
    distance = model.engine().matrix(pair)[first, second]
    if isinstance(model.data, Atlas):
        (total, words, sounds), title = _of_word_lists(model, first, second, exact), _SOUNDS
    else:
        (total, words, sounds), title = _of_running_texts(model, first, second, exact), _LETTERS
    by_word = Table(sorted(words, key=lambda row: -row.bits), "Each word's share of the distance")
    by_sound = Table(sorted(sounds, key=lambda row: -row.bits), title)
    return PairExplanation(first, second, distance, total, by_word, by_sound, exact)


def _of_word_lists(model: Model, first: str, second: str, exact: bool) -> _Parts:
    item_of_part(model)  # which refuses texts that are not in items
    total, added, by_sound = (_read_off if exact else _leave_one_out)(model, first, second)
    whole = sum(added.values()) or 1
    forms = model.atlas.forms if model.data.nouns.has_forms else lambda *_: ()
    words = [
        WordBits(item, forms(first, item), forms(second, item), bits / whole, bits)
        for item, bits in added.items()
    ]
    sounds = [
        SoundBits(a, b, sum(own.values()) / whole, sum(own.values()), tuple(own) if b else ())
        for (a, b), own in by_sound.items()
    ]
    return total, words, sounds


def _of_running_texts(model: Model, first: str, second: str, exact: bool) -> _Parts:
    """Read each word's and each letter's bits off the code of the two profiles."""
    if not (exact and hasattr(model.generator, "positions")):
        raise InputError(
            "Running texts are explained only where the generator has positions() and the "
            "compressor costs_after(), as the default ones do."
        )
    (cost,) = cast(ExplainsCosts, model.compressor).costs_after(*model.texts.pair(first, second))
    texts, spent = Transcripts.of(cast(Transcripts, model.data)), np.asarray(cost.positions)
    (words, letters), whole = model.generator.positions(), float(spent.sum()) or 1
    stream = texts.words.take(texts.index.positions([first, second]))
    counts = stream.counts_of(words, letters)
    ours, theirs = (1000 * counts / stream.lengths[:, None]).tolist()
    columns = [*words, *letters], ours, theirs, (spent / whole).tolist(), spent.tolist()
    rows = [WordBits(*row) for row in zip(*columns, strict=True)]
    sides = rows[: len(words)], rows[len(words) :]
    by_word, by_letter = ([row for row in side if row.bits] for side in sides)
    return whole + cost.overhead, by_word, by_letter


def _read_off(model: Model, first: str, second: str) -> _Bits:
    compressor, generator = cast(ExplainsCosts, model.compressor), model.generator
    x, y = sorted(model.texts.pair(first, second), key=model.compressor.compressed_size)
    is_named = hasattr(generator, "correspondences") and model.data.nouns.has_forms
    named = cast(Aligns, generator).correspondences(model.atlas, first, second) if is_named else {}
    words: dict[str, float] = defaultdict(float)
    sounds: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for part, overhead, positions in compressor.costs_after(x, y):
        item = model.texts.parts[part]
        words[item] += overhead + float(np.sum(positions))
        if is_named:
            sounds[WORD_FLAG, ""][item] += overhead
            for pair, bits in _by_correspondence(named[item], np.asarray(positions, float)):
                sounds[pair][item] += bits
    return sum(words.values()), words, sounds


def _by_correspondence(
    pairs: Sequence[tuple[str, str]], bits: Floats
) -> Iterator[tuple[tuple[str, str], float]]:
    """Yield the bits of each column that differs, and then those of all that agree.

    What has no column, such as the whole word, differs only because some columns do. So those
    columns share its bits, in whole bits, which keeps the sums exact.
    """
    differs = np.array([bool(b) and a != b for a, b in pairs], bool)
    own = bits[differs]
    if len(own):
        loose, edges = bits[[not b for _, b in pairs]].sum(), np.append(0, np.abs(own) + 1).cumsum()
        own = own + np.diff(np.floor(loose * edges[:-1] / edges[-1]), append=loose)
    yield from zip(compress(pairs, differs), own.tolist(), strict=True)
    yield (SAME_SOUND, ""), float(bits.sum() - own.sum())


def _leave_one_out(model: Model, first: str, second: str) -> _Bits:
    texts, size = model.texts, model.compressor.compressed_size
    a, b = texts.index[first], texts.index[second]
    shared = texts.present[a] & texts.present[b]

    def added_bits(left_out: int) -> float:
        parts = shared & (np.arange(len(shared)) != left_out)
        if not parts.any():
            return 0.0
        x, y = texts.text(a, parts), texts.text(b, parts)
        return 8 * ((size(x + y) + size(y + x)) / 2 - min(size(x), size(y)))

    total, parts = added_bits(-1), np.flatnonzero(shared).tolist()
    return total, {texts.parts[part]: total - added_bits(part) for part in parts}, {}
