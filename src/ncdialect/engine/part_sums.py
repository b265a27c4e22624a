"""Sums over parts for all pairs of sites, under many weightings at once.

A resample only changes how often each part counts. Looking a pair's parts up costs ten times as
much as weighing them, so they are looked up once for as many draws as the memory allows, and one
matrix product gives each draw's sum. The work goes in tiles: a band of sites, against itself and
all later sites. A band's pairs are one stretch of the condensed order.
"""

import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, even_slices, offsets
from ncdialect._util.memory import check_memory
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PartSizes, PartSums
from ncdialect.data.matrix import square_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_Finish = Callable[[Floats, slice, Floats], Iterable[Floats]]
"""Turns the sums of a band, under some weights, into a tile of values for each draw."""

_VALUES_AT_ONCE = 180_000_000  # in the parts' tables and the sums together
_DRAWS_AT_ONCE = 100
_BYTES_PER_PAIR = 20  # of a square, beside the sums: one resample and its clustering
_BAND = 60  # A tile is read by columns, which is slow at a width of 64.
_CACHED_VALUES = 200_000


def by_pair(parts: Sequence[PartSizes]) -> Iterator[Floats]:
    """Yield each site's `saved` with the later sites, as sites × parts: the condensed order.

    >>> part = PartSizes(np.array([0, 1, 0]), np.zeros(2), np.array([[0.0, 5], [5, 0]]))
    >>> [band.tolist() for band in by_pair([part])]
    [[[5.0], [0.0]], [[5.0]]]
    """
    places = _places(parts)
    for site in range(len(places) - 1):
        row = np.concatenate([part.saved[part.cell[site]] for part in parts])
        yield row.take(places[site + 1 :])


def weighed_sums(parts: Sequence[PartSizes], draws: Sequence[Ints]) -> Iterator[Floats]:
    """Yield, for each draw of weights for the parts, the square table of the pairs' sums."""
    return map(square_of, _condensed(parts, draws, lambda sums, *_: sums))


def resampled_distances(
    sums: PartSums, present: Bools, draws: Sequence[Ints], formula: Callable[..., Floats]
) -> Iterator[Floats]:
    """Yield the condensed distances with the parts repeated as each draw says."""
    alone = np.array([part.alone[part.cell] for part in sums.parts], float)
    gaps = gaps_of(present)

    def distances(savings: Floats, band: slice, weights: Floats) -> Iterator[Floats]:
        later = slice(band.start, None)
        rows = shared_sums(alone[:, band], gaps[later], weights)
        columns = shared_sums(alone[:, later], gaps[band], weights)
        for saved, x, column in zip(savings, rows, columns, strict=True):
            y = np.ascontiguousarray(column.T)
            joint = x + y
            joint -= np.maximum(saved, sums.least_saved)
            yield formula(x, y, joint)

    return _condensed(sums.parts, draws, distances)


def gaps_of(present: Bools) -> "csr_array[np.float64]":
    """Return the parts that each site lacks, as a sparse sites × parts."""
    from scipy.sparse import csr_array

    return csr_array(~present, shape=(len(present), present.shape[1]), dtype=np.float64)


def shared_sums(
    values: Floats, gaps: "csr_array[np.float64]", draws: Sequence[Ints] | Floats
) -> Iterator[Floats]:
    """Yield, for each draw, the sum of each site's values over the parts that another site has.

    `values` is parts × sites, `gaps` other sites × parts, and a result other sites × sites. Few
    parts are missing, so those are subtracted.

    >>> values, present = np.array([[1.0, 4], [2, 0]]), np.array([[True, True], [True, False]])
    >>> next(shared_sums(values, gaps_of(present), [np.array([1, 3])])).tolist()
    [[7.0, 4.0], [1.0, 4.0]]
    """
    weights = np.array(draws, float).reshape(-1, len(values))
    values, weighed = np.ascontiguousarray(values), gaps.copy()
    for own, totals in zip(weights, weights @ values, strict=True):
        weighed.data[:] = own[weighed.indices]
        lacked = np.asarray(weighed @ values)
        yield np.subtract(totals, lacked, out=lacked)


def _condensed(
    parts: Sequence[PartSizes], draws: Sequence[Ints], finish: _Finish
) -> Iterator[Floats]:
    """Yield, for each draw, what `finish` makes of the pairs' sums, in the condensed order."""
    n_sites, places = len(parts[0].cell), _places(parts)
    starts = offsets(np.arange(n_sites)[::-1])
    n_pairs, bands = int(starts[-1]), even_slices(n_sites, _BAND)
    room = max(_VALUES_AT_ONCE - sum(part.saved.size for part in parts), _VALUES_AT_ONCE // 3)
    step = max(1, min(room // max(n_pairs, 1), _DRAWS_AT_ONCE, len(draws)))
    check_memory(f"Resampling {n_sites:,} sites", 8 * step * n_pairs + _BYTES_PER_PAIR * n_sites**2)

    def fill(weights: Floats, results: list[Floats], band: slice) -> None:
        sums = _band_sums(parts, places, weights, band)
        site, later = np.triu_indices(sums.shape[2], 1, sums.shape[1])
        pairs, stretch = later * sums.shape[2] + site, slice(starts[band.start], starts[band.stop])
        for result, tile in zip(results, finish(sums, band, weights), strict=True):
            tile.take(pairs, out=result[stretch], mode="clip")

    spare: deque[Floats] = deque()
    for some in even_slices(len(draws), step):
        weights = np.array(draws[some], float)
        results = [_borrowed(spare, n_pairs) for _ in weights]
        thread_map(partial(fill, weights, results), bands, n_pairs * len(parts))
        while results:
            yield results.pop(0)


def _borrowed(spare: deque[Floats], length: int) -> Floats:
    """Return an array whose memory goes back to `spare` once it and all its views are gone.

    The system can take longer to hand out fresh gigabytes than the sums take to fill them.
    """
    memory = spare.pop() if spare else np.empty(length)
    array = np.frombuffer(memory.data)  # Its views then keep it alive, and not only `memory`.
    pool = weakref.ref(spare)  # A resample that the user keeps must not keep the others' memory.

    def give_back() -> None:
        if (alive := pool()) is not None:
            alive.append(memory)

    weakref.finalize(array, give_back)
    return array


def _band_sums(parts: Sequence[PartSizes], places: Ints, weights: Floats, band: slice) -> Floats:
    """Return the sums of `saved` as draws × later sites × band. `weights` is draws × parts."""
    later, width = places[band.start :], band.stop - band.start
    # What each cell of each part saves with the band's sites. Single precision would round.
    stack = np.empty((sum(len(part.saved) for part in parts), width))
    start = 0
    for cell, _, table in parts:
        stack[start : start + len(table)] = table[cell[band]].T
        start += len(table)
    # BLAS multiplies rows in fours: eight take two thirds of the time of seven.
    padded = np.vstack([weights, np.zeros((-len(weights) % 4, len(parts)))])
    sums = np.empty((len(later), len(padded), width))
    step = _CACHED_VALUES // (len(parts) * width) + 1
    taken = np.empty((step, len(parts), width))
    for some in even_slices(len(later), step):
        # Whole rows are quick to take, and only with "clip" does numpy write straight to `out`.
        saved = stack.take(later[some], axis=0, out=taken[: some.stop - some.start], mode="clip")
        np.matmul(padded, saved, out=sums[some])
    return sums[:, : len(weights)].swapaxes(0, 1)


def _places(parts: Sequence[PartSizes]) -> Ints:
    """Return each site's cells as sites × parts, numbered on from one part to the next."""
    starts = offsets(np.array([len(part.saved) for part in parts]))
    return np.stack([part.cell for part in parts], axis=1) + starts[:-1]
