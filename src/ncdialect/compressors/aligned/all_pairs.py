"""The sizes of all pairs at once.

What one text saves after another is a sum over parts, and depends only on their two cells. So each
part gets a small table over its distinct cells, from one matrix product, and pairs look it up.
"""

from collections.abc import Iterator

import numpy as np

from ncdialect.arrays import Floats, Ints, offsets
from ncdialect.compressors.aligned.grid import Grid
from ncdialect.compressors.aligned.model import CHANGED_RECORD, REPEATED_RECORD, CodeBook
from ncdialect.compressors.aligned.records import SLOTS, SYMBOL_BITS

_BATCH_ENTRIES = 2_000_000
_CACHED_ENTRIES = 100_000
_LEVELS = np.arange(SLOTS, dtype=np.float32)[:, None]


class CellCosts:
    """The cost in ticks of each cell of a grid, alone and after any other."""

    def __init__(self, grid: Grid, book: CodeBook, weights: Ints) -> None:
        self._grid, self._weights = grid, weights
        features, feature = grid.features
        self._lengths = book.look_up(features)
        self._alone = np.append(grid.per_cell(self._lengths.alone.take(feature)), 0)

    def alone(self, cells: Ints) -> Floats:
        """Return the cost of each part of each text that has these cells."""
        costs: Floats = np.multiply(self._alone[cells], self._weights, dtype=np.float64)
        return costs

    def savings(self, rows: Ints, columns: Ints) -> Floats:
        """Return C(x) + C(y) − C(xy) for each pair of texts."""
        total = np.zeros((len(rows), len(columns)))
        for table, entries in self._batches(rows, columns):
            # A few rows at a time, so that what is gathered is summed while still in the cache.
            step = max(1, _CACHED_ENTRIES // (entries.shape[1] * len(columns)))
            for start in range(0, len(rows), step):
                gathered = table.take(entries[start : start + step], axis=0)
                total[start : start + step] += gathered.sum(axis=1, dtype=table.dtype)
        return total

    def _batches(self, rows: Ints, columns: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Yield cells × columns for several parts, and where each row's cells are in it."""
        parts = np.flatnonzero((rows >= 0).any(axis=0) & (columns >= 0).any(axis=0))
        tables = _PartTables(self._grid, self._lengths.gain, self._lengths.contrast, self._alone)
        row_cells, column_cells = tables.numbered(rows).T, tables.numbered(columns).T
        kind = np.int32 if tables.bound @ self._weights < 2**31 else np.int64
        batch = np.cumsum(tables.sizes[parts]) * len(columns) // _BATCH_ENTRIES
        for some in np.split(parts, np.flatnonzero(np.diff(batch)) + 1) if len(parts) else ():
            starts = offsets(tables.sizes[some])
            table: Ints = np.empty((starts[-1], len(columns)), kind)
            for part, start, end in zip(some.tolist(), starts, starts[1:], strict=False):
                own: Ints = tables.savings(part).astype(kind)
                if self._weights[part] != 1:
                    own *= self._weights[part]
                own.take(column_cells[part], axis=1, out=table[start:end], mode="clip")
            yield table, np.ascontiguousarray(row_cells[some].T + starts[:-1])


class _PartTables:
    """Makes each part's table of savings. Its cells are its words, its mixes, and "missing"."""

    def __init__(self, grid: Grid, gain: Ints, contrast: Ints, alone: Ints) -> None:
        features, feature = grid.features
        every = np.arange(len(grid.widths) + 1)
        cell_part = np.append(grid.word_part, grid.word_part[grid.mixes[:, 0]])
        words = np.searchsorted(grid.word_part, every)
        mixes = np.searchsorted(cell_part[len(grid.word_part) :], every)
        spans = np.searchsorted(features >> SYMBOL_BITS, offsets(grid.widths))
        self.sizes = np.diff(words + mixes) + 1
        self._starts = offsets(self.sizes)
        place = np.append(
            np.arange(words[-1]) + (mixes + every)[grid.word_part],
            np.arange(mixes[-1]) + (words[1:] + every[:-1])[cell_part[words[-1] :]],
        )
        self._number = np.append(place - self._starts[cell_part], -1)[grid.same_cell]

        word = np.repeat(np.arange(words[-1]), np.diff(grid.bounds))
        row_starts = (np.arange(words[-1]) - words[grid.word_part]) * np.diff(spans)[grid.word_part]
        self._ones = (row_starts - spans[grid.word_part])[word] + feature
        self._mixes = grid.mixes - words[cell_part[words[-1] :], None]
        self._spans = np.stack([words, mixes, spans, grid.bounds[words], self._starts], 1).tolist()

        self._copy = np.zeros(self._starts[-1])
        self._copy[place] = alone[:-1] - REPEATED_RECORD
        self._change = np.zeros(self._starts[-1])
        self._change[place] = CHANGED_RECORD / 2
        if contrast.any():
            self._change[place] += grid.per_cell(contrast.take(feature))
        largest = np.abs(self._copy) + 4 * np.abs(self._change)
        self.bound = np.maximum.reduceat(largest, self._starts[:-1]) + 4096 * grid.widths
        # Single precision is twice as fast, and exact for whole numbers up to 2 ** 24.
        self._float = np.float32 if self.bound.max() < 2**24 else np.float64
        self._gain: Floats = gain.astype(self._float)
        self._change = self._change.astype(self._float)

    def numbered(self, cells: Ints) -> Ints:
        """Return each cell's number in its part's table."""
        return np.where(cells < 0, self.sizes - 1, self._number[cells])

    def savings(self, part: int) -> Floats:
        (word, mix, feature, entry, cell), (words, mixes, features, entries, cells) = self._spans[
            part : part + 2
        ]
        n_words, size = words - word, cells - cell
        gain = self._gain[feature:features]
        slots: Floats = np.zeros((size, features - feature), self._float)
        slots.put(self._ones[entry:entries], SLOTS)
        if mixes > mix:
            slots[n_words:-1] = slots.take(self._mixes[mix:mixes], axis=0).sum(axis=1) / SLOTS
        # Two cells match in the lesser of their counts. For a word, that is a product.
        table: Floats = np.minimum(slots, 1) * gain @ slots.T
        if mixes > mix:
            table[n_words:-1, :n_words] = table[:n_words, n_words:-1].T
            levels: Floats = (slots[n_words:-1, None] > _LEVELS).astype(self._float)
            table[n_words:-1, n_words:-1] = (levels * gain).reshape(mixes - mix, -1) @ (
                levels.reshape(mixes - mix, -1).T
            )
        change = self._change[cell : cells - 1]
        table[:-1, :-1] -= change[:, None] + change
        table.flat[:: size + 1] = self._copy[cell:cells]
        return table
