"""Sums over parts for all pairs of sites, under many weightings at once.

A resample only changes how often each part counts. Looking a pair's parts up costs far more than
weighing them, so they are looked up once, and one matrix product gives every resample's sum.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, offsets
from ncdialect._util.memory import check_memory
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PairSizes, PartSums

PartTable = tuple[Ints, Floats]
"""Each site's cell in one part, and a symmetric table of values between the cells."""

_SUMS_AT_ONCE = 60_000_000
_BYTES_PER_PAIR = 56


def by_pair(tables: Sequence[PartTable]) -> Iterator[Floats]:
    """Yield each site's values against the later sites, as sites × parts: the condensed order.

    >>> table = np.array([0, 1, 0]), np.array([[0.0, 5], [5, 0]])
    >>> [band.tolist() for band in by_pair([table])]
    [[[5.0], [0.0]], [[5.0]]]
    """
    return map(_bands(tables), range(len(tables[0][0]) - 1))


def _bands(tables: Sequence[PartTable]) -> Callable[[int], Floats]:
    cells = np.array([cell for cell, _ in tables], np.intp).T.copy()  # sites × parts
    sizes = np.array([len(table) for _, table in tables])
    flat = np.concatenate([table.ravel() for _, table in tables])
    starts = offsets(sizes**2)[:-1]
    return lambda site: flat.take(starts + cells[site] * sizes + cells[site + 1 :])


def weighed_sums(tables: Sequence[PartTable], draws: Sequence[Ints]) -> Iterator[Floats]:
    """Yield, for each draw of weights for the parts, the square table of the pairs' sums."""
    from scipy.spatial.distance import squareform

    n_sites = len(tables[0][0])
    bounds = offsets(np.arange(n_sites - 1, 0, -1)).tolist()
    step = max(1, _SUMS_AT_ONCE // bounds[-1])
    check_memory(f"Resampling {n_sites:,} sites", _BYTES_PER_PAIR * n_sites**2)
    band_of = _bands(tables)

    def weigh(weights: Floats, sums: Floats, site: int) -> None:
        band = band_of(site).astype(float, copy=False)  # Sums of single precision would round.
        sums[:, bounds[site] : bounds[site + 1]] = weights @ band.T

    for start in range(0, len(draws), step):
        weights = np.array(draws[start : start + step], float)  # draws × parts
        sums = np.empty((len(weights), bounds[-1]))  # draws × pairs
        thread_map(partial(weigh, weights, sums), range(n_sites - 1))
        yield from map(squareform, sums)


def shared_sums(values: Floats, present: Bools, draws: Sequence[Ints]) -> Iterator[Floats]:
    """Yield, for each draw, the sum of each site's values over the parts that another site has.

    `values` and `present` are sites × parts. Few parts are missing, so those are subtracted.

    >>> values, present = np.array([[1.0, 2], [4, 0]]), np.array([[True, True], [True, False]])
    >>> next(shared_sums(values, present, [np.array([1, 3])])).tolist()
    [[7.0, 1.0], [4.0, 4.0]]
    """
    from scipy.sparse import csr_array

    missing, by_part = csr_array((~present).astype(float)), np.ascontiguousarray(values.T)
    for draw in draws:
        weighed = by_part * draw[:, None]
        yield (weighed.sum(axis=0) - missing @ weighed).T


def resampled_sizes(sums: PartSums, present: Bools, draws: Sequence[Ints]) -> Iterator[PairSizes]:
    """Yield the sizes of all pairs with the parts repeated as each draw says.

    The diagonal's joint sizes mean nothing.
    """
    alone = np.array([part.alone[part.cell] for part in sums.parts]).T
    savings = weighed_sums([(part.cell, part.saved) for part in sums.parts], draws)
    for row, saved in zip(shared_sums(alone, present, draws), savings, strict=True):
        joint = np.maximum(saved, sums.least_saved, out=saved)
        np.subtract(row + row.T, joint, out=joint)
        yield PairSizes(row, row.T, joint)
