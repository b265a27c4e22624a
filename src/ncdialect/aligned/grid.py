"""Many aligned texts in compact arrays."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, distinct, offsets, ranges, scrambled
from ncdialect.aligned.records import (
    END,
    SLOTS,
    SYMBOL_BITS,
    Record,
    check_widths,
    not_aligned,
    split_texts,
)
from ncdialect.data.saved import Saved
from ncdialect.errors import CompressorError


@attrs.frozen(eq=False, slots=False)
class Grid:
    """Aligned texts, with each distinct word and each distinct mix of variants held once.

    Words are sorted by `word_part`. Word `w` is `alphabet[codes[bounds[w]:bounds[w + 1]]]`, one
    symbol per position. A cell is a word, in all its slots, or a mix: cell `len(word_part) + m` has
    the words `mixes[m]`, and mixes too are sorted by part. `cells` is texts × parts; -1 is missing.
    """

    widths: Ints
    word_part: Ints
    alphabet: Ints
    codes: Ints
    mixes: Ints
    cells: Ints

    preferred_compressor = "aligned"
    """Holds also where another generator passes these texts on."""

    def saved(self) -> Saved:
        return Saved("aligned", attrs.asdict(self, recurse=False))

    @classmethod
    def parse(cls, texts: Iterable[bytes], widths: Ints | None = None) -> tuple["Grid", Ints]:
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
        parts = np.array([record.part for record in records], np.intp)
        cells = np.full((len(rows), len(widths)), -1)
        repeats = np.zeros_like(cells)
        for number, row in enumerate(rows):
            cells[number, parts[row]] = row
            repeats[number] = np.bincount(parts[row], minlength=len(widths))
            if (cells[number, parts[row]] != row).any():
                raise not_aligned()
        weights = repeats.max(axis=0, initial=0)
        if (repeats != weights * (cells >= 0)).any():
            raise CompressorError("Aligned texts must repeat each item equally often.")
        symbols = np.concatenate([widths[:0], *(record.symbols.ravel() for record in records)])
        alphabet, codes = np.unique(symbols, return_inverse=True)
        slots = np.arange(len(records) * SLOTS).reshape(-1, SLOTS)
        mixed = np.array([(r.symbols[0] != r.symbols[-1]).any() for r in records], bool)
        cell = np.where(mixed, slots.size + np.cumsum(mixed) - 1, slots[:, 0])
        cells = np.append(cell, -1)[cells]
        grid = cls(widths, np.repeat(parts, SLOTS), alphabet, codes, slots[mixed], cells)
        return grid._sorted(), weights

    @classmethod
    def stack(cls, grids: Sequence["Grid"]) -> "Grid":
        """Put the texts of several grids with the same widths into one."""
        alphabet = np.unique(np.concatenate([grid.alphabet for grid in grids]))
        words = offsets(np.array([len(grid.word_part) for grid in grids]))
        mixes = offsets(np.array([len(grid.mixes) for grid in grids])) + words[-1]
        numbers = [
            np.r_[words[i] : words[i + 1], mixes[i] : mixes[i + 1], -1] for i in range(len(grids))
        ]
        return cls(
            grids[0].widths,
            np.concatenate([grid.word_part for grid in grids]),
            alphabet,
            np.concatenate([np.searchsorted(alphabet, g.alphabet)[g.codes] for g in grids]),
            np.concatenate([n[grid.mixes] for n, grid in zip(numbers, grids, strict=True)]),
            np.concatenate([n[grid.cells] for n, grid in zip(numbers, grids, strict=True)]),
        )._sorted()

    def _sorted(self) -> "Grid":
        """Sort words and mixes by part, and drop the words that no cell uses."""
        n_words = len(self.word_part)
        used = np.zeros(n_words + len(self.mixes) + 1, bool)
        used[self.cells] = used[self.mixes] = True
        words = np.flatnonzero(used[:n_words])
        words = words[np.argsort(self.word_part[words], kind="stable")]
        mixes = np.argsort(self.word_part[self.mixes[:, 0]], kind="stable")
        number = np.full(len(used), -1)
        number[np.append(words, n_words + mixes)] = np.arange(len(words) + len(mixes))
        return attrs.evolve(
            self,
            word_part=self.word_part[words],
            codes=self.codes[ranges(self.bounds[words], np.diff(self.bounds)[words])],
            mixes=number[self.mixes[mixes]],
            cells=number[self.cells],
        )

    @cached_property
    def bounds(self) -> Ints:
        return offsets(self.widths[self.word_part])

    @cached_property
    def features(self) -> tuple[Ints, Ints]:
        """The distinct features in order, and which of them each entry of `codes` is.

        A feature is a symbol at a position, written `position << SYMBOL_BITS | symbol`.
        """
        starts, size = offsets(self.widths), max(len(self.alphabet), 1)
        position = ranges(starts[self.word_part], self.widths[self.word_part])
        found, feature = distinct(position * size + self.codes, int(starts[-1]) * size)
        return found // size << SYMBOL_BITS | self.alphabet[found % size], feature

    @cached_property
    def same_cell(self) -> Ints:
        """For each cell, the first one with the same bytes. Index -1 stays -1."""
        features, feature = self.features
        hashes = self.per_cell(scrambled(features).take(feature))
        _, first, same = np.unique(hashes, return_index=True, return_inverse=True)
        return np.append(first[same], -1)

    def per_cell(self, values: Ints) -> Ints:
        """Sum a value for each entry of `codes` over all the slots of each cell."""
        words = np.add.reduceat(values, self.bounds[:-1])
        return np.concatenate([words * SLOTS, words[self.mixes].sum(axis=1)])

    def record(self, cell: int) -> Record:
        mix = cell - len(self.word_part)
        words = self.mixes[mix] if mix >= 0 else np.full(SLOTS, cell)
        part = int(self.word_part[words[0]])
        entries = self.bounds[words, None] + np.arange(self.widths[part])
        return Record(part, self.alphabet[self.codes[entries]])

    @cached_property
    def _written(self) -> dict[int, bytes]:
        return {}

    def join(self, row: int, weights: Ints) -> bytes:
        """Return the bytes of one text, as `Texts` asks of its store."""
        cells = np.repeat(self.cells[row], weights).tolist()
        for cell in set(cells).difference(self._written):
            self._written[cell] = self.record(cell).to_bytes()
        return b"".join([*map(self._written.__getitem__, cells), END])


def _widths(records: list[Record]) -> Ints:
    known = {record.part: record.symbols.shape[1] for record in records}
    # Bytes that only happen to parse could name a part in the billions.
    if max(known, default=0) > 1_000_000:
        raise not_aligned()
    return np.array([known.get(part, 0) for part in range(max(known, default=-1) + 1)], np.intp)
