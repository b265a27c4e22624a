"""Array types and the few array idioms that several stages share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import count, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Value = TypeVar("_Value", bound=Hashable)
_Array = TypeVar("_Array", bound=NDArray[Any])


@cache
def reuse_freed_memory() -> None:
    """Spare arrays of a few megabytes the page faults that take a tenth of a small job's time.

    glibc hands freed memory back to the system unless it has seen a larger block freed, of up to
    32 MiB; see M_MMAP_THRESHOLD in mallopt(3). This is such a block. It is never touched.
    """
    np.empty(30 << 20, np.uint8)


def factorise(values: Sequence[_Value]) -> tuple[list[_Value], Ints]:
    """Return the distinct values in order of appearance, and each value's place among them."""
    places: dict[_Value, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.intp, len(values))
    return list(places), codes


def offsets(lengths: Ints | Bools) -> Ints:
    """Return where each of several runs starts when they are laid end to end, and the total."""
    result = np.zeros(len(lengths) + 1, np.intp)
    result[1:] = lengths
    return result.cumsum(out=result)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate `arange(start, start + length)` for each start and length."""
    bounds = offsets(lengths)
    result = np.repeat(starts - bounds[:-1], lengths)
    result += np.arange(bounds[-1])
    return result


def read_only(array: _Array) -> _Array:
    """Return a view that cannot be written, so that frozen values stay frozen."""
    view = array.view()
    view.flags.writeable = False
    return view


def unique_below(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """Return `np.unique(keys, return_inverse=True)` for keys in `range(limit)`."""
    # Marking a table is several times faster than sorting, while the table is of like size.
    if limit > 32 * len(keys):
        return _unique_by_sorting(keys, limit)
    seen = np.zeros(limit, bool)
    seen[keys] = True
    values = np.flatnonzero(seen)
    place = np.empty(limit, np.int32)
    place[values] = np.arange(len(values))
    return values, place.take(keys).astype(np.intp)


def _unique_by_sorting(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """Carry each key's place in its low bits, if they fit: `sort` is quicker than `argsort`."""
    place_bits = len(keys).bit_length()
    if int(limit) << place_bits > 2**63:
        return np.unique(keys, return_inverse=True)
    ordered = keys.astype(np.int64) << place_bits | np.arange(len(keys))
    ordered.sort()
    values = ordered >> place_bits
    starts = run_starts(values)
    place = np.empty(len(keys), np.intp)
    place[ordered & (1 << place_bits) - 1] = owners(np.diff(starts, append=len(keys)))
    return values.take(starts), place


def run_starts(values: Ints) -> Ints:
    """Return where each run of equal values starts.

    >>> run_starts(np.array([4, 4, 7, 9, 9]))
    array([0, 2, 3])
    """
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def apportioned(run: Ints, weights: Floats | Ints, total: int, lots: Floats | float = 1) -> Ints:
    """Share out `total` within each run of the sorted `run`, in proportion to the weights.

    Whole shares go by right, and the rest by largest remainders; ties go to the earlier. With
    random `lots`, each remainder is divided by its lot (Ohlsson's sequential Poisson sampling).

    >>> run, weights = np.zeros(4, int), np.array([5, 1, 1, 1])
    >>> apportioned(run, weights, 4), apportioned(run, weights, 4, np.array([0.9, 0.2, 0.7, 0.1]))
    (array([3, 1, 0, 0]), array([2, 1, 0, 1]))
    """
    whole, remainder = np.divmod(weights * total, np.bincount(run, weights)[run])
    spare, order = total - np.bincount(run, whole), np.lexsort((-remainder / lots, run))
    whole[order[np.arange(len(run)) - np.searchsorted(run, run) < spare[run]]] += 1
    return np.asarray(whole, np.intp)


def even_slices(length: int, most: int) -> list[slice]:
    """Cut a length into slices of like size, each of at most `most`.

    >>> even_slices(5, 4)
    [slice(0, 2, None), slice(2, 5, None)]
    """
    n_slices = -(-length // most)
    return [slice(length * i // n_slices, length * (i + 1) // n_slices) for i in range(n_slices)]


def even_runs(bounds: Ints, about: int) -> list[tuple[int, int]]:
    """Group things that end at `bounds[1:]` into runs of like size, mostly of `about` or less.

    Several runs come in an even number where they can, so that two threads finish together.

    >>> even_runs(np.array([0, 4, 5, 9, 10]), 6)
    [(0, 2), (2, 4)]
    """
    total = int(bounds[-1])
    n_runs = 1 if total <= about else -(-total // (2 * about)) * 2
    # Things of no size join a neighbour, so only a total of 0 leaves a run of no size.
    starts = np.searchsorted(bounds, np.arange(n_runs) * total // n_runs)
    inner = {start for start in starts.tolist() if 0 < bounds[start] < total}
    return list(pairwise([0, *sorted(inner), len(bounds) - 1]))


def sorted_set(keys: Ints) -> Ints:
    """Return `np.unique(keys)` for keys of 0 or more, by the narrowest and so quickest sort."""
    narrow = keys.max(initial=0) < 2**31
    ordered = np.sort(keys.astype(np.int32 if narrow else np.int64))
    return ordered[run_starts(ordered)].astype(np.intp, copy=False)


def split_keys(keys: Ints, base: int) -> tuple[Ints, Ints]:
    """Return `np.divmod(keys, base)`, which numpy does several times as fast in two steps."""
    high = keys // base
    return high, keys - high * base


def owners(lengths: Ints) -> Ints:
    """Return the run that each element is in, for runs of these lengths laid end to end.

    >>> owners(np.array([2, 0, 1]))
    array([0, 0, 2])
    """
    return np.repeat(np.arange(len(lengths)), lengths)


def first_largest(values: Ints | Floats, group: Ints) -> Ints:
    """Return the position of the first largest value in each run of a sorted `group`."""
    starts = run_starts(group)
    sizes = np.diff(starts, append=len(group))
    tops = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, starts), sizes))
    return tops[np.searchsorted(tops, starts)]


def longest_first(starts: Ints, lengths: Ints) -> tuple[Ints, list[Ints]]:
    """Order runs so that those which have an i-th element are a prefix, and say where those are.

    >>> longest_first(np.array([0, 1]), np.array([1, 2]))
    (array([1, 0]), [array([1, 0]), array([2])])
    """
    longest = int(lengths.max(initial=0))
    # Narrow numbers are sorted by counting.
    order = np.argsort((longest - lengths).astype(np.min_scalar_type(longest)), kind="stable")
    reach = len(lengths) - np.bincount(lengths).cumsum()[:-1]
    starts = starts[order]
    return order, [starts[:count] + place for place, count in enumerate(reach.tolist())]


def scrambled(values: Ints) -> NDArray[np.uint64]:
    """Hash integers with SplitMix64's finaliser. Sums of these hashes identify multisets."""
    mixed = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def run_hashes(values: Ints, bounds: Ints) -> NDArray[np.uint64]:
    """Hash each run of 32-bit values to 64 bits."""
    order, places = longest_first(bounds[:-1], np.diff(bounds))
    ordered, hashes = np.zeros((2, len(order)), np.uint64)
    for place in places:
        reaching = ordered[: len(place)]
        reaching[:] = scrambled(reaching ^ values.take(place).astype(np.uint64))
    hashes[order] = ordered
    return hashes
