"""The sizes of all pairs at once.

What one text saves after another, C(x) + C(y) − C(xy), is a sum over parts, and depends only on
their two cells. So each part gets a table over its distinct cells, and pairs look it up. All sums
are of whole ticks, so the order in which threads add them changes no digit.

Two different cells save what they match in, less the flag and the contrasts of both. A cell after
itself saves all but the flag. The last cell of a table is the missing one, and saves nothing.
"""

import threading
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Floats, Ints, even_slices, offsets, owners, ranges
from ncdialect._util.look_up import PairLookUp
from ncdialect._util.progress import Progress
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PartSizes
from ncdialect.compressors.protocols import PairSizes
from ncdialect.methods.aligned.matches import Entries, matches
from ncdialect.methods.aligned.model import (
    CHANGED_RECORD,
    REPEATED_RECORD,
    TICKS_PER_BYTE,
    CodeBook,
)
from ncdialect.methods.aligned.records import READINGS
from ncdialect.methods.aligned.store import CellStore

_BATCH_ENTRIES = 2_000_000
_BATCH_PARTS = 128
# Matrix products are up to half as quick again in sizes that this divides.
_ROUND_SIZE = 8
# A band of columns keeps what is looked up in the cache, and spares half of a square.
_BAND = 200
_CELLS_PER_TASK = 2500


class Batch(NamedTuple):
    """Parts of like size, whose tables are padded to `size` cells and worked together."""

    parts: Ints
    size: int


class PartTables:
    """The tables of a store, under a code.

    Attributes:
        store: The texts.
        alone: Each cell's ticks in a first text.
        batches: The parts, in groups.
        numbers: Each text's cell in each part's table, as texts × parts.
        largest: For each part, a number that no entry of its table passes, nor a sum on the way.
    """

    def __init__(self, store: CellStore, book: CodeBook) -> None:
        lengths = book.look_up(store.features)
        self.store, self._gain = store, lengths.gain
        self.alone = store.per_cell(lengths.alone)
        # Each cell's half of what a changed record costs beyond a first one, before any match.
        self._change = store.per_cell(lengths.contrast) + CHANGED_RECORD // 2

        self.batches = _batches(np.diff(store.cell_bounds), np.diff(store.feature_bounds))
        missing = np.empty(len(store.widths), np.intp)
        for batch in self.batches:
            missing[batch.parts] = batch.size - 1
        self.numbers = np.where(store.cells < 0, missing, store.cells - store.cell_bounds[:-1])

        self.largest = np.zeros(len(store.widths), np.int64)
        np.maximum.at(self.largest, store.part, self.alone + 4 * np.abs(self._change))
        # In format 1 a contrast may be negative, and so hide in its cell's sum.
        self.largest += 4 * READINGS * store.widths

    def weighted_savings(self, batches: list[Batch], weights: Ints) -> list[Ints]:
        """Return some batches' tables times their weights, in integers that hold their sum."""
        parts = np.concatenate([batch.parts for batch in batches])
        kind = np.int32 if self.largest[parts] @ weights[parts] < 2**31 else np.int64
        tables = [self._savings(batch, kind) for batch in batches]
        for batch, saved in zip(batches, tables, strict=True):
            if (weights[batch.parts] != 1).any():
                saved *= weights[batch.parts, None, None].astype(kind)
        return tables

    def in_bytes(self) -> list[PartSizes]:
        """Return every part's table, in the form that the engine resamples."""
        costs, found = self.store.per_text(self.alone / TICKS_PER_BYTE), {}

        def add(batch: Batch) -> None:
            tables = self._savings(batch, np.float64)
            # Single precision halves the memory, where it is exact.
            if np.array_equal(narrow := tables.astype(np.float32), tables):
                tables = narrow
            tables *= 1 / TICKS_PER_BYTE
            for part, saved in zip(batch.parts.tolist(), tables, strict=True):
                alone = np.zeros(batch.size)
                alone[self.numbers[:, part]] = costs[:, part]
                found[part] = PartSizes(self.numbers[:, part], alone, saved)

        thread_map(add, self.batches)
        return [found[part] for part in sorted(found)]

    def _savings(self, batch: Batch, kind: type[np.number]) -> NDArray[Any]:
        """Return the tables of a batch, as parts × cells × cells of a `kind` of number."""
        store, (parts, size) = self.store, batch
        n_cells = np.diff(store.cell_bounds)[parts]
        cells = ranges(store.cell_bounds[parts], n_cells)
        places = ranges(np.arange(len(parts)) * size, n_cells)
        change, repeated = np.zeros((2, len(parts), size), kind)
        change.put(places, self._change[cells])
        repeated.put(places, self.alone[cells] - REPEATED_RECORD)

        tables = self._matches(batch, np.repeat(places, store.sizes[cells]))
        saved: NDArray[Any] = tables.astype(kind, copy=False)
        saved -= change[:, :, None]
        saved -= change[:, None]
        saved[:, -1] = saved[:, :, -1] = 0
        saved.reshape(len(parts), -1)[:, :: size + 1] = repeated
        return saved

    def _matches(self, batch: Batch, cell_of_entry: Ints) -> Floats:
        """Gather the entries of a batch, with its features numbered from 0, and match them."""
        store, parts = self.store, batch.parts
        first_feature = store.feature_bounds[parts]
        n_features = store.feature_bounds[parts + 1] - first_feature
        starts, stops = store.bounds[store.cell_bounds[[parts, parts + 1]]]
        spans = list(map(slice, starts.tolist(), stops.tolist()))
        feature = np.concatenate([store.feature[span] for span in spans], dtype=np.intp)
        feature += np.repeat(offsets(n_features)[:-1] - first_feature, stops - starts)
        readings = np.concatenate([store.count[span] for span in spans])

        # Single precision is twice as fast, and exact up to 2 ** 24 times a power of two that
        # divides every count.
        any_bits = int(np.bitwise_or.reduce(readings))
        is_exact = self.largest[parts].max() < (any_bits & -any_bits) << 24
        gain = self._gain[ranges(first_feature, n_features)].astype("f4" if is_exact else "f8")
        entries = Entries(cell_of_entry, feature, readings)
        return matches(entries, gain, owners(n_features), (len(parts), batch.size))


def _batches(n_cells: Ints, n_features: Ints) -> list[Batch]:
    """Group parts of like size, so that little is padding and a batch fits the cache.

    >>> _batches(np.array([5, 2000, 6]), np.array([40, 9000, 50]))
    [Batch(parts=array([0, 2]), size=8), Batch(parts=array([1]), size=2008)]
    """
    sizes = (n_cells // _ROUND_SIZE + 1) * _ROUND_SIZE
    order = np.lexsort((n_features, sizes))
    batches = []
    while len(order):
        size = sizes[order[:_BATCH_PARTS]]
        width = np.maximum.accumulate(n_features[order[:_BATCH_PARTS]])
        entries = np.arange(1, len(size) + 1) * size * np.maximum(size, width)
        count = max(1, int((entries <= _BATCH_ENTRIES).sum()))
        batches.append(Batch(order[:count], int(size[count - 1])))
        order = order[count:]
    return batches


def pair_sizes(
    tables: PartTables, weights: Ints, rows: slice, columns: slice, least_saved: float
) -> PairSizes:
    """Return C(x), C(y) and C(xy) for these `rows` and `columns` of a store's texts."""
    joint = _savings(tables, weights, rows, columns)
    # Each is texts × parts. A text is sized on the parts that the other has.
    alone = tables.store.per_text(tables.alone / TICKS_PER_BYTE) * weights
    present = (tables.store.cells >= 0).astype(np.float64)
    row = _product(alone[rows], present[columns])
    column = row.T if rows == columns else _product(present[rows], alone[columns])

    def from_savings(tile: tuple[slice, ...]) -> None:
        sizes = np.maximum(joint[tile], least_saved)
        sizes /= -TICKS_PER_BYTE
        sizes += row[tile]
        sizes += column[tile]
        joint[tile] = sizes
        if rows == columns:
            joint[tile[::-1]] = sizes.T

    tiles = product(*(even_slices(side, _BAND) for side in joint.shape))
    wanted = [tile for tile in tiles if rows != columns or tile[0].start >= tile[1].start]
    thread_map(from_savings, wanted, joint.size)
    return PairSizes(row, column, joint)


def _product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right.T`, on the call's threads."""
    result, bands = np.empty((len(left), len(right))), even_slices(len(left), 3 * _BAND)
    thread_map(lambda band: np.matmul(left[band], right.T, out=result[band]), bands)
    return result


def _savings(tables: PartTables, weights: Ints, rows: slice, columns: slice) -> Floats:
    """Return C(x) + C(y) − C(xy) in ticks, as rows × columns. A square lacks its upper bands."""
    row_cells, column_cells = tables.numbers[rows].T.copy(), tables.numbers[columns].T.copy()
    totals = np.zeros((row_cells.shape[1], column_cells.shape[1]))
    bands = [(band, threading.Lock()) for band in even_slices(totals.shape[1], _BAND)]

    def add(batches: list[Batch]) -> None:
        saved = tables.weighted_savings(batches, weights)
        look_up = PairLookUp(saved, [row_cells[batch.parts] for batch in batches])
        for band, lock in bands:
            cells = [column_cells[batch.parts, band] for batch in batches]
            sums = look_up.sums(cells, band.start if rows == columns else 0)
            with lock:
                totals[-len(sums) :, band] += sums
        progress.advance(sum(map(len, saved)))

    with Progress(len(weights), "item") as progress:
        size = 3 * len(tables.store.feature) + totals.size * len(weights) // 10
        thread_map(add, _tasks(tables.batches, len(totals)), size)
    return totals


def _tasks(batches: list[Batch], n_rows: int) -> list[list[Batch]]:
    """Group batches, the largest first. The more pairs there are, the fewer passes they get."""
    most = max(min(_CELLS_PER_TASK, 4 * n_rows), n_rows * 2 // 3)
    tasks: list[list[Batch]] = []
    cells = most
    for batch in reversed(batches):
        if cells + len(batch.parts) * batch.size / 2 > most:
            tasks.append([])
            cells = 0
        tasks[-1].append(batch)
        cells += len(batch.parts) * batch.size
    return tasks
