"""Tell the pieces of a text apart in its bytes, with no Python object for each."""

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Ints, scrambled

Hashes = NDArray[np.uint64]
PADDING = 8
"""Pieces are read eight bytes at a time, so this many spare bytes must follow the last."""

_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # Odd, so it merges no keys, and carries all bits upwards.
_KEEP_BYTES = np.array([(1 << 8 * size) - 1 for size in range(PADDING + 1)], np.uint64)


def hash_pieces(data: NDArray[np.uint8], starts: Ints, sizes: Ints) -> Hashes:
    """Hash pieces to 64 bits. Among a million distinct ones, two agree once in 37 million files."""
    chunks: Hashes = np.ndarray(len(data) - PADDING + 1, "<u8", data, strides=(1,))
    hashes = chunks[starts] & _KEEP_BYTES.take(sizes, mode="clip")
    done = PADDING
    longer = np.flatnonzero(sizes > done)
    while len(longer):
        left = sizes.take(longer) - done
        chunk = chunks[starts.take(longer) + done] & _KEEP_BYTES.take(left, mode="clip")
        hashes[longer] = scrambled(hashes.take(longer)) ^ chunk
        longer, done = longer[left > PADDING], done + PADDING
    return hashes * _SPREAD


def number_hashes(hashes: Hashes) -> tuple[Ints, Ints]:
    """Return where each distinct hash first occurs, and each hash's number in that order."""
    count = len(hashes)
    every = np.arange(count, dtype=np.int32)
    # The earliest key in each slot of a hash table settles all that equal it; the rest try again.
    first = _earliest_in_slot(hashes, every)
    waiting = np.flatnonzero(hashes.take(first) != hashes)
    while len(waiting):
        keys = hashes.take(waiting)
        first[waiting] = owner = _earliest_in_slot(scrambled(keys + np.uint64(len(keys))), waiting)
        waiting = waiting[hashes.take(owner) != keys]
    firsts = np.flatnonzero(first == every)
    numbers = np.empty(count, np.int32)
    numbers[firsts] = np.arange(len(firsts))
    return firsts, numbers.take(first)


def _earliest_in_slot(keys: Hashes, places: Ints) -> Ints:
    bits = len(keys).bit_length() + 1
    slots = (keys >> np.uint64(64 - bits)).view(np.int64)
    owners = np.full(1 << bits, np.iinfo(np.int32).max, np.int32)
    np.minimum.at(owners, slots, places)
    return owners.take(slots)
