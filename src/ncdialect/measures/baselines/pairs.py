"""All pairs within runs of an array, in lots that are small and of one shape."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ncdialect._util.arrays import Ints, ranges

_PAIRS_AT_ONCE = 1_000_000


def pairs_within(bounds: Ints) -> tuple[Ints, Ints]:
    """Return each pair of positions that lie in one run, as lower triangles row by row.

    >>> [side.tolist() for side in pairs_within(np.array([0, 3, 5]))]
    [[1, 2, 2, 4], [0, 0, 1, 3]]
    """
    return _with_earlier(np.arange(bounds[-1]), np.repeat(bounds[:-1], np.diff(bounds)))


def pair_bands(bounds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the pairs of `pairs_within` in the same order, about a million at a time."""
    positions, run_start = np.arange(bounds[-1]), np.repeat(bounds[:-1], np.diff(bounds))
    for band in batches(positions - run_start, _PAIRS_AT_ONCE):
        yield _with_earlier(positions[band], run_start[band])


def batches(sizes: Ints, most: int) -> list[slice]:
    """Split things into runs whose sizes add up to about `most`.

    >>> [(run.start, run.stop) for run in batches(np.array([4, 4, 4, 4, 30]), 10)]
    [(0, 2), (2, 4), (4, 5)]
    """
    batch = np.cumsum(sizes) // most
    starts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(batch)]
    return [slice(start, stop) for start, stop in pairwise(starts)]


def _with_earlier(positions: Ints, run_start: Ints) -> tuple[Ints, Ints]:
    partners = positions - run_start
    return np.repeat(positions, partners), ranges(run_start, partners)


def by_shape(
    first: Ints, second: Ints, lengths: Ints, entries: int
) -> Iterator[tuple[Ints, Ints, Ints, int, int]]:
    """Group pairs by their two lengths, in lots of about `entries` table entries.

    Yields the pairs' numbers, their shorter and longer members, and the two lengths.
    """
    if not len(first):
        return
    base = int(lengths.max()) + 1
    swap = lengths[first] > lengths[second]
    short, long = np.where(swap, second, first), np.where(swap, first, second)
    # numpy sorts narrow integers in linear time.
    shape = (lengths[short] * base + lengths[long]).astype(np.min_scalar_type(base * base))
    order = np.argsort(shape, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(shape[order])) + 1):
        rows, columns = divmod(int(shape[alike[0]]), base)
        step = entries // max(rows * columns, 1) + 1
        for start in range(0, len(alike), step):
            some = alike[start : start + step]
            yield some, short[some], long[some], rows, columns
