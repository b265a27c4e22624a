"""Tell the pieces of a text apart in its bytes, with no Python object for each."""

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Ints, scrambled

Hashes = NDArray[np.uint64]
PADDING = 8
"""Pieces are read eight bytes at a time, so this many spare bytes must follow the last."""

_KEEP_BYTES = np.array([(1 << 8 * size) - 1 for size in range(PADDING + 1)], np.uint64)


def hash_pieces(data: NDArray[np.uint8], starts: Ints, sizes: Ints) -> Hashes:
    """Hash pieces to 64 bits. Among a million distinct ones, two agree once in 37 million files."""
    chunks: Hashes = np.ndarray(len(data) - PADDING + 1, "<u8", data, strides=(1,))
    hashes = scrambled(chunks[starts] & _KEEP_BYTES.take(sizes, mode="clip"))
    done = PADDING
    longer = np.flatnonzero(sizes > done)
    while len(longer):
        left = sizes.take(longer) - done
        chunk = chunks[starts.take(longer) + done] & _KEEP_BYTES.take(left, mode="clip")
        hashes[longer] = scrambled(hashes.take(longer) ^ chunk)
        longer, done = longer[left > PADDING], done + PADDING
    return hashes


def number_hashes(hashes: Hashes) -> tuple[Ints, Ints]:
    """Return where each distinct hash first occurs, and each hash's number in that order."""
    count = len(hashes)
    every = np.arange(count)
    first = np.empty(count, np.intp)
    waiting, keys = every, hashes
    # The earliest key in each slot of a hash table settles all that equal it; the rest try again.
    while len(waiting):
        bits = len(waiting).bit_length()
        slots = (keys >> np.uint64(64 - bits)).view(np.int64)
        owners = np.full(1 << bits, count)
        np.minimum.at(owners, slots, waiting)
        first[waiting] = owner = owners.take(slots)
        waiting = waiting[hashes.take(owner) != hashes.take(waiting)]
        keys = scrambled(hashes.take(waiting) + np.uint64(len(waiting)))
    firsts = np.flatnonzero(first == every)
    numbers = np.empty(count, np.int32)
    numbers[firsts] = np.arange(len(firsts))
    return firsts, numbers.take(first)
