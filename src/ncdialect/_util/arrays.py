"""Array types and the few array idioms that several stages share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Value = TypeVar("_Value", bound=Hashable)
_Array = TypeVar("_Array", bound=NDArray[Any])


def factorise(values: Sequence[_Value]) -> tuple[list[_Value], Ints]:
    """Return the distinct values in order of appearance, and each value's place among them."""
    places: dict[_Value, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.intp, len(values))
    return list(places), codes


def offsets(lengths: Ints | Bools) -> Ints:
    """Return where each of several runs starts when they are laid end to end, and the total."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp, copy=False)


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
        return np.unique(keys, return_inverse=True)
    seen = np.zeros(limit, bool)
    seen[keys] = True
    values = np.flatnonzero(seen)
    place = np.empty(limit, np.int32)
    place[values] = np.arange(len(values))
    return values, place.take(keys)


def run_starts(values: Ints) -> Ints:
    """Return where each run of equal values starts.

    >>> run_starts(np.array([4, 4, 7, 9, 9]))
    array([0, 2, 3])
    """
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return np.flatnonzero(starts)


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
    lengths = np.diff(bounds)
    hashes = np.zeros(len(lengths), np.uint64)
    runs = np.flatnonzero(lengths)
    for place in range(lengths.max(initial=0)):
        hashes[runs] = scrambled(hashes[runs] ^ values[bounds[runs] + place].astype(np.uint64))
        runs = runs[lengths[runs] > place + 1]
    return hashes
