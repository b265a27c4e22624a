"""Many aligned texts in compact arrays."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import (
    Floats,
    Ints,
    apportioned,
    even_runs,
    offsets,
    owners,
    ranges,
    run_starts,
    scrambled,
    split_keys,
)
from ncdialect._util.threads import thread_map
from ncdialect.compressors.protocols import Saved
from ncdialect.data.cells import DistinctCells
from ncdialect.errors import CompressorError
from ncdialect.methods.aligned.records import (
    END,
    READINGS,
    SYMBOL_BITS,
    Record,
    check_widths,
    not_aligned,
    split_texts,
)

_Numbers = TypeVar("_Numbers", bound=Ints | Floats)

_COUNT_BITS = READINGS.bit_length()
_MEMBERS_AT_ONCE = 50_000
_ENTRIES_AT_ONCE = 200_000
# Bytes that only happen to parse could name billions of parts or positions.
_MOST_POSITIONS = 50_000_000


class WordFeatures(NamedTuple):
    """The features of some words, which are sorted by part.

    Attributes:
        widths: The number of positions in each part. Positions are numbered through all parts.
        features: The distinct features in order, each `position << SYMBOL_BITS | symbol`.
        part: The part of each word.
        bounds: Word `w` has the entries from `bounds[w]` up to `bounds[w + 1]`.
        feature: The place in `features` of each entry.
    """

    widths: Ints
    features: Ints
    part: Ints
    bounds: Ints
    feature: Ints


class Mixes(NamedTuple):
    """Mix `m` has the members from `bounds[m]` up to `bounds[m + 1]`: words, and their readings."""

    bounds: Ints
    word: Ints
    readings: Ints


@attrs.frozen(eq=False, slots=False)
class CellStore:
    """Aligned texts, with each distinct cell held once. `cells` is texts × parts; -1 is missing.

    The other arrays are those of `WordFeatures`, for cells in place of words. `count` is the
    number of readings that have each entry's feature.
    """

    widths: Ints
    features: Ints
    part: Ints
    bounds: Ints
    feature: Ints
    count: Ints
    cells: Ints

    preferred_compressor = "aligned"
    """Holds also where another generator passes these texts on."""

    def saved(self) -> Saved:
        return Saved("aligned", attrs.asdict(self, recurse=False))

    @classmethod
    def of_words(
        cls, words: WordFeatures, mixes: Mixes, cells: Ints, readings: int = READINGS
    ) -> "CellStore":
        """Build from `cells` that number the words, which have all `readings`, then the mixes."""
        sizes, feature, count = _merged(words, mixes)
        return cls(
            words.widths,
            words.features,
            np.append(words.part, words.part[mixes.word[mixes.bounds[:-1]]]),
            np.append(words.bounds[:-1], words.bounds[-1] + offsets(sizes)),
            np.concatenate([words.feature, feature]),
            np.concatenate([np.full(len(words.feature), readings, np.int16), count]),
            cells,
        ).tidied()

    @classmethod
    def parse(cls, texts: Iterable[bytes], widths: Ints | None = None) -> tuple["CellStore", Ints]:
        """Read texts from their bytes. Also return how many times each part is repeated."""
        numbers: dict[bytes, int] = {}
        rows = []
        for text in texts:
            found = list(split_texts(text))
            if len(found) != 1:
                raise not_aligned()
            rows.append(np.array([numbers.setdefault(r, len(numbers)) for r in found[0]], np.intp))
        records = list(map(Record.from_bytes, numbers))
        if widths is None:
            widths = _widths(records)
        check_widths(records, widths)
        part = np.array([record.part for record in records], np.intp)
        cells = np.full((len(rows), len(widths)), -1)
        repeats = np.zeros_like(cells)
        for number, row in enumerate(rows):
            cells[number, part[row]] = row
            repeats[number] = np.bincount(part[row], minlength=len(widths))
            if (cells[number, part[row]] != row).any():
                raise not_aligned()
        weights = repeats.max(axis=0, initial=0)
        if (repeats != weights * (cells >= 0)).any():
            raise CompressorError("Aligned texts must repeat each item equally often.")
        sizes = np.array([len(record.features) for record in records], np.intp)
        keys = np.concatenate([part[:0], *(record.features for record in records)])
        keys += np.repeat(offsets(widths)[part] << SYMBOL_BITS, sizes)
        features, feature = np.unique(keys, return_inverse=True)
        count = np.concatenate([part[:0], *(record.counts for record in records)]).astype(np.int16)
        return cls(widths, features, part, offsets(sizes), feature, count, cells).tidied(), weights

    def followed_by(self, other: "CellStore") -> "CellStore":
        """Return these texts and then those of another store with the same widths."""
        features, place = np.unique(np.append(self.features, other.features), return_inverse=True)
        return CellStore(
            self.widths,
            features,
            np.append(self.part, other.part),
            np.append(self.bounds[:-1], self.bounds[-1] + other.bounds),
            np.append(place[self.feature], place[len(self.features) :][other.feature]),
            np.append(self.count, other.count),
            np.vstack([self.cells, np.where(other.cells < 0, -1, other.cells + len(self.part))]),
        ).tidied()

    def tidied(self) -> "CellStore":
        """Drop the cells that no text has, merge equal ones, and sort them by part."""
        is_used = np.zeros(len(self.part) + 1, bool)
        is_used[self.cells] = True
        used = np.flatnonzero(is_used[:-1])
        are_distinct = len(run_starts(np.sort(self.hashes[used]))) == len(used)
        first = same = np.arange(len(used))
        if not are_distinct:
            _, first, same = np.unique(self.hashes[used], return_index=True, return_inverse=True)
        if len(first) == len(self.part) and (self.part[1:] >= self.part[:-1]).all():
            return self
        order = np.argsort(self.part[used[first]] * len(used) + first, kind="stable")
        kept = used[first[order]]
        number = np.full(len(is_used), -1)
        number[kept] = np.arange(len(kept))
        number[used] = number[used[first]][same]
        bounds = offsets(self.sizes[kept])
        feature, count = (np.empty(bounds[-1], old.dtype) for old in (self.feature, self.count))

        def move(lot: tuple[slice, slice]) -> None:
            cells, entries = kept[lot[0]], lot[1]
            old = ranges(self.bounds[cells], self.sizes[cells])
            feature[entries], count[entries] = self.feature.take(old), self.count.take(old)

        thread_map(move, _lots(bounds), len(feature))
        tidy = CellStore(
            self.widths, self.features, self.part[kept], bounds, feature, count, number[self.cells]
        )
        tidy.__dict__["hashes"] = self.hashes[kept]
        return tidy

    @cached_property
    def sizes(self) -> Ints:
        """The number of entries in each cell."""
        return np.diff(self.bounds)

    @cached_property
    def hashes(self) -> Ints:
        """A number for each cell that depends only on its content."""
        return self.per_cell(scrambled(self.features).view(np.int64))

    @cached_property
    def cell_bounds(self) -> Ints:
        """Where each part's cells start."""
        return np.searchsorted(self.part, np.arange(len(self.widths) + 1))

    @cached_property
    def feature_bounds(self) -> Ints:
        """Where each part's features start."""
        return np.searchsorted(self.features, offsets(self.widths) << SYMBOL_BITS)

    def per_cell(self, values: _Numbers) -> _Numbers:
        """Sum a value for each feature over the readings of each cell."""

        def sums(lot: tuple[slice, slice]) -> NDArray[Any]:
            cells, entries = lot
            terms = values.take(self.feature[entries])
            terms *= self.count[entries]
            return np.add.reduceat(terms, self.bounds[cells] - entries.start)

        lots = _lots(self.bounds)
        return cast(_Numbers, np.concatenate(thread_map(sums, lots, len(self.feature))))

    def per_text(self, values: Floats) -> Floats:
        """Spread a value for each cell out as texts × parts, with 0 for a missing part."""
        return np.append(values, 0).take(self.cells)

    def per_feature(self, values: Floats) -> Floats:
        """Sum a value for each cell over the readings that have each feature."""

        def sums(parts: tuple[int, int]) -> Floats:
            start, stop = self.cell_bounds[list(parts)]
            first, last = self.feature_bounds[list(parts)]
            entries = slice(self.bounds[start], self.bounds[stop])
            terms = np.repeat(values[start:stop], self.sizes[start:stop])
            terms *= self.count[entries]
            return cast(Floats, np.bincount(self.feature[entries] - first, terms, last - first))

        # Parts share no features, so no sum depends on how they are dealt out.
        lots = even_runs(self.bounds[self.cell_bounds], _ENTRIES_AT_ONCE)
        return np.concatenate(thread_map(sums, lots, len(self.feature)), dtype=float)

    @cached_property
    def _written(self) -> dict[int, bytes]:
        return {}

    def join(self, row: int, weights: Ints) -> bytes:
        """Return the bytes of one text, as `Texts` asks of its store."""
        cells, starts = np.repeat(self.cells[row], weights).tolist(), offsets(self.widths)
        for cell in set(cells).difference(self._written):
            part, entries = int(self.part[cell]), slice(*self.bounds[cell : cell + 2])
            features = self.features[self.feature[entries]] - (starts[part] << SYMBOL_BITS)
            record = Record(part, int(self.widths[part]), features, self.count[entries])
            self._written[cell] = record.to_bytes()
        return b"".join([*map(self._written.__getitem__, cells), END])


def _lots(bounds: Ints) -> list[tuple[slice, slice]]:
    """Return runs of cells whose entries fit the cache, each with those entries."""
    runs = even_runs(bounds, _ENTRIES_AT_ONCE)
    return [(slice(start, stop), slice(bounds[start], bounds[stop])) for start, stop in runs]


def _merged(words: WordFeatures, mixes: Mixes) -> tuple[Ints, Ints, Ints]:
    """Add up each mix's words. Return the mixes' sizes, and their entries' features and counts."""
    word_sizes, n_features = np.diff(words.bounds), len(words.features)
    mix = owners(np.diff(mixes.bounds))
    lots = run_starts(mixes.bounds[mix] // _MEMBERS_AT_ONCE).tolist()
    found = [(word_sizes[:0], words.feature[:0], np.zeros(0, np.int16))]
    for members in map(slice, lots, [*lots[1:], None]):
        word, mix_in_lot = mixes.word[members], mix[members] - mix[members.start]
        # One number for each (mix, feature, readings), so that one sort brings equal ones together.
        keys = words.feature.take(ranges(words.bounds[word], word_sizes[word])).astype(np.int64)
        keys <<= _COUNT_BITS
        keys += np.repeat(
            mix_in_lot * n_features << _COUNT_BITS | mixes.readings[members], word_sizes[word]
        )
        keys.sort()
        starts = run_starts(keys >> _COUNT_BITS)
        count = np.add.reduceat(keys & (1 << _COUNT_BITS) - 1, starts)
        owner, feature = split_keys(keys[starts] >> _COUNT_BITS, n_features)
        found.append(
            (np.bincount(owner), feature.astype(words.feature.dtype), count.astype(np.int16))
        )
    sizes, feature, count = map(np.concatenate, zip(*found, strict=True))
    return sizes, feature, count


def _widths(records: list[Record]) -> Ints:
    known = {record.part: record.width for record in records}
    if max(known, default=0) + sum(known.values()) > _MOST_POSITIONS:
        raise not_aligned()
    return np.array([known.get(part, 0) for part in range(max(known, default=-1) + 1)], np.intp)


def in_proportion(cells: DistinctCells) -> Mixes:
    """Share out all readings by largest remainders. Every variant gets at least one.

    Ties go to the earlier word, so two cells with nearly the same variants round them alike.

    >>> from ncdialect.data.atlas import Atlas
    >>> in_proportion(DistinctCells.of(Atlas.from_dict({"A": {"x": ["a", "e", "i"]}}))).readings
    array([342, 341, 341])
    """
    readings = apportioned(owners(np.diff(cells.mix_bounds)), cells.member_count, READINGS)
    return Mixes(cells.mix_bounds, cells.member_word, readings)
