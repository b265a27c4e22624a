"""The savings of all pairs at once.

What one text saves after another is a sum over parts, and depends only on their two cells. So each
part gets a small table over its distinct cells, and pairs look it up.
"""

import threading

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.progress import Progress
from ncdialect._util.threads import thread_map
from ncdialect.aligned.part_tables import Batch, PartTables

# A band of columns keeps what is looked up in the cache, and spares half of a square.
_BAND_COLUMNS = 200
_CELLS_PER_TASK = 2500
_CACHED_ENTRIES = 100_000


def savings(tables: PartTables, weights: Ints, rows: slice, columns: slice) -> Floats:
    """Return C(x) + C(y) − C(xy) in ticks, for these rows and columns of the store's texts."""
    row_cells, column_cells = tables.numbers[rows], tables.numbers[columns].T.copy()
    n_columns, symmetric = column_cells.shape[1], rows == columns
    edges = np.linspace(0, n_columns, -(-n_columns // _BAND_COLUMNS) + 1).astype(int).tolist()
    bands = list(map(slice, edges[:-1], edges[1:]))
    result, adding = np.zeros((len(row_cells), n_columns)), threading.Lock()

    def add(batches: list[Batch]) -> None:
        held = _weighted_tables(tables, batches, weights)
        # Stacked, the tables have a row for each cell. entries: texts × parts, each such a row.
        starts = offsets(np.array(list(map(len, held.values()))))[:-1]
        entries = row_cells[:, list(held)] + starts
        for band in bands if held else ():
            stacked = np.concatenate([t.take(column_cells[p, band], 1) for p, t in held.items()])
            step = max(1, _CACHED_ENTRIES // (len(held) * stacked.shape[1]))
            top = band.start if symmetric else 0
            sums = np.empty((len(entries) - top, stacked.shape[1]), stacked.dtype)
            for start in range(0, len(sums), step):
                looked_up = stacked.take(entries[top + start : top + start + step].T, axis=0)
                np.add.reduce(looked_up, axis=0, out=sums[start : start + step])
            with adding:
                result[top:, band] += sums
        with adding:
            progress.advance(sum(len(batch.parts) for batch in batches))

    with Progress(len(weights), "item") as progress:
        thread_map(add, _tasks(tables.batches))
    for band in bands if symmetric else ():
        result[band, band.stop :] = result[band.stop :, band].T
    return result


def _tasks(batches: list[Batch]) -> list[list[Batch]]:
    """Group batches, the largest first, so that one pass over the pairs adds many parts."""
    tasks: list[list[Batch]] = []
    cells = _CELLS_PER_TASK
    for batch in reversed(batches):
        if cells + len(batch.parts) * batch.size / 2 > _CELLS_PER_TASK:
            tasks.append([])
            cells = 0
        tasks[-1].append(batch)
        cells += len(batch.parts) * batch.size
    return tasks


def _weighted_tables(tables: PartTables, batches: list[Batch], weights: Ints) -> dict[int, Ints]:
    """Return the table of each part that has a weight, in a type that holds their sum."""
    parts = np.concatenate([batch.parts for batch in batches])
    kind = np.int32 if tables.largest[parts] @ weights[parts] < 2**31 else np.int64
    held: dict[int, Ints] = {}
    for batch in batches:
        own = tables.savings(batch, kind)
        times = weights[batch.parts]
        if (times > 1).any():
            own *= times[:, None, None].astype(kind)
        held |= {p: table for p, table in zip(batch.parts.tolist(), own, strict=True) if weights[p]}
    return held
