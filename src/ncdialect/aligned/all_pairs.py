"""The savings of all pairs at once.

What one text saves after another is a sum over parts, and depends only on their two cells. So each
part gets a small table over its distinct cells, and pairs look it up.
"""

from collections.abc import Iterator

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect.aligned.part_tables import PartTables

_BAND_COLUMNS = 200
_HELD_CELLS = 3000
_CACHED_ENTRIES = 100_000


def savings(tables: PartTables, weights: Ints, rows: Ints, columns: Ints) -> Floats:
    """Return C(x) + C(y) − C(xy), in ticks, for texts that have these cells."""
    symmetric = rows is columns
    row_cells = tables.numbered(rows).T
    column_cells = np.ascontiguousarray(tables.numbered(columns).T)
    # A band of columns keeps what is looked up in the cache, and spares half of a square.
    bands = np.array_split(np.arange(len(columns)), -(-len(columns) // _BAND_COLUMNS))
    totals = [np.zeros((len(rows) - band[0] * symmetric, len(band))) for band in bands]
    for held in _in_groups(tables, weights):
        starts = offsets(np.array(list(map(len, held.values()))))
        entries = np.ascontiguousarray(row_cells[list(held)].T + starts[:-1])
        for band, total in zip(bands, totals, strict=True):
            cells = column_cells[:, band[0] : band[-1] + 1]
            against: Ints = np.concatenate([t.take(cells[p], axis=1) for p, t in held.items()])
            _add_rows(total, against, entries[len(rows) - len(total) :])
    result = np.empty((len(rows), len(columns)))
    for band, total in zip(bands, totals, strict=True):
        result[len(rows) - len(total) :, band[0] : band[-1] + 1] = total
        if symmetric:
            result[band[0] : band[-1] + 1, band[0] :] = total.T
    return result


def _in_groups(tables: PartTables, weights: Ints) -> Iterator[dict[int, Ints]]:
    """Yield the weighted tables of a few parts at a time."""
    kind = np.int32 if tables.bound @ weights < 2**31 else np.int64
    held: dict[int, Ints] = {}
    cells = 0
    for batch in tables.batches:
        own: Ints = tables.savings(batch).astype(kind)
        times = weights[batch.parts]
        if (times > 1).any():
            own *= times[:, None, None].astype(kind)
        held |= {
            part: table
            for part, table in zip(batch.parts.tolist(), own, strict=True)
            if weights[part]
        }
        cells += len(own) * batch.cells
        if held and (cells > _HELD_CELLS or batch is tables.batches[-1]):
            yield held
            held, cells = {}, 0


def _add_rows(total: Floats, table: Ints, entries: Ints) -> None:
    """Add to each row of `total` the rows of `table` that it names, while they are in the cache."""
    step = max(1, _CACHED_ENTRIES // (entries.shape[1] * table.shape[1]))
    for start in range(0, len(total), step):
        gathered = table.take(entries[start : start + step].T, axis=0)
        total[start : start + step] += gathered.sum(axis=0, dtype=table.dtype)
