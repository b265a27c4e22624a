"""The sizes of all pairs at once.

What one text saves after another is a sum over parts, and depends only on their two cells. So each
part gets a small table over its distinct cells, and pairs look it up. All sums are of whole
numbers, so the order in which threads add them changes no digit.
"""

import threading
from itertools import pairwise, product

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.progress import Progress
from ncdialect._util.threads import thread_map
from ncdialect.compressors.protocols import PairSizes
from ncdialect.methods.aligned.model import TICKS_PER_BYTE
from ncdialect.methods.aligned.part_tables import Batch, PartTables
from ncdialect.methods.aligned.store import CellStore

# A band of columns keeps what is looked up in the cache, and spares half of a square.
_BAND = 200
_CELLS_PER_TASK = 2500
_CACHED_ENTRIES = 300_000


def pair_sizes(
    tables: PartTables, weights: Ints, rows: slice, columns: slice, least_saved: float
) -> PairSizes:
    """Return C(x), C(y) and C(xy) for these `rows` and `columns` of a store's texts."""
    joint = _savings(tables, weights, rows, columns)
    # Each is texts × parts. A text is sized on the parts that the other has.
    alone = bytes_by_part(tables.store, tables.alone) * weights
    present = (tables.store.cells >= 0).astype(np.float64)
    row = _product(alone[rows], present[columns])
    column = row.T if rows == columns else _product(present[rows], alone[columns])

    def from_savings(tile: tuple[slice, slice]) -> None:
        sizes = np.maximum(joint[tile], least_saved)
        sizes /= -TICKS_PER_BYTE
        sizes += row[tile]
        sizes += column[tile]
        joint[tile] = sizes
        if rows == columns:
            joint[tile[::-1]] = sizes.T

    tiles = product(_bands(len(row), _BAND), _bands(row.shape[1], _BAND))
    wanted = [tile for tile in tiles if rows != columns or tile[0].start >= tile[1].start]
    thread_map(from_savings, wanted, joint.size)
    return PairSizes(row, column, joint)


def bytes_by_part(store: CellStore, ticks: Ints) -> Floats:
    """Return the bytes that each part of each text costs, given the ticks of each cell."""
    costs: Floats = np.append(ticks / TICKS_PER_BYTE, 0).take(store.cells)
    return costs


def _product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right.T`, on the call's threads."""
    result = np.empty((len(left), len(right)))
    thread_map(lambda b: np.matmul(left[b], right.T, out=result[b]), _bands(len(left), 3 * _BAND))
    return result


def _savings(tables: PartTables, weights: Ints, rows: slice, columns: slice) -> Floats:
    """Return C(x) + C(y) − C(xy) in ticks, as rows × columns. A square lacks its upper bands."""
    row_cells, column_cells = tables.numbers[rows], tables.numbers[columns].T.copy()
    result = np.zeros((len(row_cells), column_cells.shape[1]))
    bands = _bands(result.shape[1], _BAND)
    counting, *adding = (threading.Lock() for _ in range(1 + len(bands)))

    def add(batches: list[Batch]) -> None:
        parts = np.concatenate([batch.parts for batch in batches])
        kind = np.int32 if tables.largest[parts] @ weights[parts] < 2**31 else np.int64
        held = [tables.savings(batch, kind) for batch in batches]
        for batch, own in zip(batches, held, strict=True):
            if (weights[batch.parts] != 1).any():
                own *= weights[batch.parts, None, None].astype(kind)
        # stack: the cells of all these parts × a band's texts. Each text names a row for each part.
        starts = offsets(np.concatenate([np.full(len(b.parts), b.size) for b in batches]))
        named = row_cells[:, parts] + starts[:-1]
        for band, lock in zip(bands, adding, strict=True):
            cells = [column_cells[batch.parts, band] for batch in batches]
            stack = _stacked_columns(held, cells)
            top = band.start if rows == columns else 0
            sums = _sum_rows(stack, named[top:])
            with lock:
                result[top:, band] += sums
        with counting:
            progress.advance(len(parts))

    with Progress(len(weights), "item") as progress:
        size = 3 * len(tables.store.feature) + result.size * len(weights) // 10
        thread_map(add, _tasks(tables.batches, len(result)), size)
    return result


def _stacked_columns(held: list[Ints], cells: list[Ints]) -> Ints:
    """Take the columns `cells` of each symmetric table, and put them one above the other.

    >>> _stacked_columns([np.array([[[9, 1], [1, 8]]])], [np.array([[1, 1, 0]])])
    array([[1, 1, 9],
           [8, 8, 1]])
    """
    starts = offsets(np.array([len(tables) * tables.shape[1] for tables in held])).tolist()
    stack = np.empty((starts[-1], cells[0].shape[1]), held[0].dtype)
    for tables, chosen, (start, stop) in zip(held, cells, pairwise(starts), strict=True):
        # Rows are quicker to take than columns.
        rows = tables[np.arange(len(tables))[:, None], chosen]
        stack[start:stop].reshape(rows.mT.shape)[:] = rows.mT
    return stack


def _sum_rows(table: Ints, named: Ints) -> Ints:
    """Sum the rows of `table` that each row of `named` lists, a cache's worth at a time.

    >>> _sum_rows(np.array([[1, 2], [10, 20], [100, 200]]), np.array([[0, 2], [1, 2]]))
    array([[101, 202],
           [110, 220]])
    """
    sums = np.empty((len(named), table.shape[1]), table.dtype)
    for some in _bands(len(named), _CACHED_ENTRIES // (named.shape[1] * table.shape[1]) + 1):
        np.add.reduce(table.take(named[some].T, axis=0), axis=0, out=sums[some])
    return sums


def _bands(length: int, most: int) -> list[slice]:
    """Cut a length into equal slices of at most `most`."""
    count = -(-length // most)
    return [slice(*ends) for ends in pairwise(length * i // count for i in range(count + 1))]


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
