"""The sizes of all pairs at once.

What one text saves after another is a sum over parts, and depends only on their two cells. So each
part gets a small table over its distinct cells, and pairs look it up. All sums are of whole
numbers, so the order in which threads add them changes no digit.
"""

import threading
from itertools import product

import numpy as np

from ncdialect._util.arrays import Floats, Ints, even_slices
from ncdialect._util.look_up import PairLookUp
from ncdialect._util.progress import Progress
from ncdialect._util.threads import thread_map
from ncdialect.compressors.protocols import PairSizes
from ncdialect.methods.aligned.model import TICKS_PER_BYTE
from ncdialect.methods.aligned.part_tables import Batch, PartTables

# A band of columns keeps what is looked up in the cache, and spares half of a square.
_BAND = 200
_CELLS_PER_TASK = 2500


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
