"""What each cell of a part saves after each other one, from a matrix product.

Parts of like size are padded to one shape and multiplied together, as a batch. A part's cells are
numbered with its words first, then its mixes, and last "missing", which saves nothing.
"""

from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect.aligned.grid import Grid
from ncdialect.aligned.model import CHANGED_RECORD, REPEATED_RECORD, Lengths
from ncdialect.aligned.records import SLOTS, SYMBOL_BITS

_BATCH_ENTRIES = 150_000
_BATCH_PARTS = 128
_LEVELS = np.arange(SLOTS, dtype=np.uint8)[:, None]


class Batch(NamedTuple):
    """Some parts, and the most words, cells and features that one of them is padded to."""

    parts: Ints
    words: int
    cells: int
    features: int


class PartTables:
    """The tables of a grid. `alone` is each cell's cost in a first text."""

    def __init__(self, grid: Grid, lengths: Lengths, alone: Ints) -> None:
        features, feature = grid.features
        every = np.arange(len(grid.widths) + 1)
        mix_part = grid.word_part[grid.mixes[:, 0]]
        words, mixes = np.searchsorted(grid.word_part, every), np.searchsorted(mix_part, every)
        self._spans = np.searchsorted(features >> SYMBOL_BITS, offsets(grid.widths))
        self.batches = _batches(np.diff(words), np.diff(mixes), np.diff(self._spans))

        # Every part has a block of `_slots`, cells × features, and a run of the per-cell arrays.
        order = np.concatenate([batch.parts for batch in self.batches])
        shapes = np.array([batch[1:] for batch in self.batches for _ in batch.parts])
        rank = np.argsort(order)
        room, size, width = shapes[rank].T
        first_cells, blocks = offsets(shapes[:, 1]), offsets(shapes[:, 1] * shapes[:, 2])
        self._first_cell, self._block = first_cells[rank], blocks[rank]
        word_number = np.arange(words[-1]) - words[grid.word_part]
        mix_number = np.arange(mixes[-1]) + (room - mixes[:-1])[mix_part]
        number = np.append(word_number, mix_number)
        self._number, self._missing = np.append(number, -1)[grid.same_cell], size - 1

        self._slots = np.zeros(blocks[-1], np.uint8)
        rows = (self._block - self._spans[:-1])[grid.word_part] + word_number * width[
            grid.word_part
        ]
        self._slots[np.repeat(rows, np.diff(grid.bounds)) + feature] = 1
        place = self._first_cell[np.append(grid.word_part, mix_part)] + number
        self._members = np.zeros((first_cells[-1], SLOTS), np.int32)
        self._members[place[words[-1] :]] = word_number[grid.mixes]

        copy, change = np.zeros((2, first_cells[-1]))
        copy[place], change[place] = alone - REPEATED_RECORD, CHANGED_RECORD / 2
        if lengths.contrast.any():
            change[place] += grid.per_cell(lengths.contrast.take(feature))
        largest = np.maximum.reduceat(np.abs(copy) + 4 * np.abs(change), first_cells[:-1])
        self.bound = largest[rank] + 4096 * grid.widths
        """No entry of a part's table is larger, nor any sum on the way to one."""
        # Single precision is twice as fast, and exact for whole numbers up to 2 ** 24.
        self._float = np.float32 if self.bound.max() < 2**24 else np.float64
        self._gain: Floats = lengths.gain.astype(self._float)
        self._copy: Floats = copy.astype(self._float)
        self._change: Floats = change.astype(self._float)

    def numbered(self, cells: Ints) -> Ints:
        """Return each cell's number in its part's table."""
        return np.where(cells < 0, self._missing, self._number[cells])

    def savings(self, batch: Batch) -> Floats:
        """Return the tables of a batch, as parts × cells × cells."""
        parts, words, size, width = batch
        count, start, first = len(parts), self._block[parts[0]], self._first_cell[parts[0]]
        cells = slice(first, first + count * size)
        ones = self._slots[start : start + count * size * width].reshape(count, size, width)
        gain = self._gain.take(self._spans[parts, None, None] + np.arange(width), mode="clip")
        has: Floats = ones.astype(self._float)
        weighted: Floats = has * gain
        has *= SLOTS
        if size > words + 1:
            members = self._members[cells].reshape(count, size, SLOTS)[:, words:-1]
            filled = ones[np.arange(count)[:, None, None], members].sum(axis=2, dtype=np.uint8)
            has[:, words:-1] = filled
        # Two cells match in the lesser of their counts. Where one is a word, that is a product.
        table: Floats = weighted @ has.mT
        if size > words + 1:
            table[:, words:-1, :words] = table[:, :words, words:-1].mT
            levels: Floats = (filled[:, :, None] > _LEVELS).astype(self._float)
            flat = count, size - words - 1, -1
            table[:, words:-1, words:-1] = (levels * gain[:, None]).reshape(flat) @ (
                levels.reshape(flat).mT
            )
        change = self._change[cells].reshape(count, size)
        table -= change[:, :, None]
        table -= change[:, None]
        table[:, -1] = table[:, :, -1] = 0
        table.reshape(count, -1)[:, :: size + 1] = self._copy[cells].reshape(count, size)
        return table


def _batches(words: Ints, mixes: Ints, features: Ints) -> list[Batch]:
    order = np.argsort(features * (words + SLOTS * mixes), kind="stable")
    sizes = np.stack([words, mixes, features], axis=1)[order]
    batches = []
    while len(order):
        most = np.maximum.accumulate(sizes[:_BATCH_PARTS])
        rows = most[:, 0] + SLOTS * most[:, 1]
        entries = np.arange(1, len(most) + 1) * rows * np.maximum(rows, most[:, 2])
        count = max(1, int((entries <= _BATCH_ENTRIES).sum()))
        most_words, most_mixes, most_features = most[count - 1].tolist()
        batches.append(Batch(order[:count], most_words, most_words + most_mixes + 1, most_features))
        order, sizes = order[count:], sizes[count:]
    return batches
