"""Sums over parts for all pairs of sites, under many weightings at once.

A resample only changes how often each part counts. Looking a pair's parts up costs far more than
weighing them, so they are looked up once, and one matrix product gives every resample's sum.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, offsets
from ncdialect._util.memory import check_memory
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PairSizes, PartSizes, PartSums

_SUMS_AT_ONCE = 60_000_000
_BYTES_PER_PAIR = 60
_CACHED_VALUES = 60_000


def by_pair(tables: Sequence[PartSizes]) -> Iterator[Floats]:
    """Yield each site's values against the later sites, as sites × parts: the condensed order.

    >>> table = PartSizes(np.array([0, 1, 0]), np.zeros(2), np.array([[0.0, 5], [5, 0]]))
    >>> [band.tolist() for band in by_pair([table])]
    [[[5.0], [0.0]], [[5.0]]]
    """
    cells, places = _places(tables)
    for site, own in enumerate(cells[:-1]):
        yield _rows_of(own, tables).take(places[site + 1 :])


def weighed_sums(tables: Sequence[PartSizes], draws: Sequence[Ints]) -> Iterator[Floats]:
    """Yield, for each draw of weights for the parts, the square table of the pairs' sums."""
    from scipy.spatial.distance import squareform

    cells, places = _places(tables)
    n_sites, height = len(cells), max(1, _CACHED_VALUES // len(tables))
    check_memory(f"Resampling {n_sites:,} sites", _BYTES_PER_PAIR * n_sites**2)
    bounds = offsets(np.arange(n_sites - 1, 0, -1)).tolist()

    def weigh(weights: Floats, sums: Floats, site: int) -> None:
        rows = _rows_of(cells[site], tables).astype(float)  # Single precision would round.
        own, later = sums[:, bounds[site] : bounds[site + 1]], places[site + 1 :]
        for top in range(0, len(later), height):
            band = rows.take(later[top : top + height], mode="clip")  # the quickest mode
            own[:, top : top + height] = weights @ band.T

    step = max(1, _SUMS_AT_ONCE // bounds[-1])
    for start in range(0, len(draws), step):
        weights = np.array(draws[start : start + step], float)  # draws × parts
        sums = np.empty((len(weights), bounds[-1]))  # draws × pairs
        thread_map(partial(weigh, weights, sums), range(n_sites - 1))
        yield from map(squareform, sums)
        del sums


def _places(tables: Sequence[PartSizes]) -> tuple[Ints, Ints]:
    """Return each site's cells, and where they lie in `_rows_of`, both as sites × parts."""
    cells = np.array([part.cell for part in tables], np.intp).T.copy()
    return cells, cells + offsets(np.array([len(part.saved) for part in tables]))[:-1]


def _rows_of(cells: Ints, tables: Sequence[PartSizes]) -> Floats:
    """Return one site's values against every cell of every part, end to end."""
    return np.concatenate(
        [part.saved[cell] for cell, part in zip(cells.tolist(), tables, strict=True)]
    )


def shared_sums(values: Floats, present: Bools, draws: Sequence[Ints]) -> Iterator[Floats]:
    """Yield, for each draw, the sum of each site's values over the parts that another site has.

    `values` and `present` are sites × parts. Few parts are missing, so those are subtracted.

    >>> values, present = np.array([[1.0, 2], [4, 0]]), np.array([[True, True], [True, False]])
    >>> next(shared_sums(values, present, [np.array([1, 3])])).tolist()
    [[7.0, 1.0], [4.0, 4.0]]
    """
    from scipy.sparse import csr_array

    missing, by_part = csr_array(~present, dtype=values.dtype), np.ascontiguousarray(values.T)
    for draw in draws:
        weighed = by_part * draw[:, None].astype(values.dtype)
        lacked = np.asarray(missing @ weighed)
        yield np.subtract(weighed.sum(axis=0), lacked, out=lacked).T


def resampled_sizes(sums: PartSums, present: Bools, draws: Sequence[Ints]) -> Iterator[PairSizes]:
    """Yield the sizes of all pairs with the parts repeated as each draw says.

    The diagonal's joint sizes mean nothing.
    """
    alone = np.array([part.alone[part.cell] for part in sums.parts], float).T
    savings = weighed_sums(sums.parts, draws)
    for own, saved in zip(shared_sums(alone, present, draws), savings, strict=True):
        row, column = np.ascontiguousarray(own), own.T
        joint = np.maximum(saved, sums.least_saved, out=saved)
        yield PairSizes(row, column, np.subtract(row + column, joint, out=joint))
