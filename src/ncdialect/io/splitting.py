"""Split a table into cells and number the distinct ones, with no Python object per cell."""

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Ints, offsets, ranges, scrambled
from ncdialect.errors import LimitError
from ncdialect.io.delimited import Delimited

MAX_CELL_BYTES = 100_000

_Hashes = NDArray[np.uint64]
_BLOCK_BYTES = 1 << 18  # Small enough for a block's arrays to stay in the processor's cache.
_WORD = 8
_KEEP_BYTES = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_LINE_END = ord("\n")


def split_cells(table: Delimited) -> tuple[list[str], Ints, Ints, Ints]:
    """Return the distinct texts, each cell's text, and each row's length and first byte.

    Row 0 is added and empty, so that rows count from 1 and text 0 is the empty one.
    """
    content = b"".join([b"\n", table.content, b"\n", bytes(_WORD)])
    data = np.frombuffer(content, np.uint8)
    blocks = []
    start = 0
    while start < len(content) - _WORD:
        stop = content.find(b"\n", start + _BLOCK_BYTES) + 1 or len(content) - _WORD
        blocks.append(_split_block(table, data, start, stop))
        start = stop
    hashes, starts, sizes, codes, lengths, initials = zip(*blocks, strict=True)
    first, merged = _number(np.concatenate(hashes))
    shifts = offsets(np.array(list(map(len, hashes))))
    cells = np.concatenate([merged[at:].take(own) for at, own in zip(shifts, codes, strict=False)])
    size = np.concatenate(sizes)[first] + 1
    texts = data.take(ranges(np.concatenate(starts)[first], size))
    texts[np.cumsum(size) - 1] = table.delimiter[0]
    return (
        table.cells(texts[:-1].tobytes()),
        cells,
        np.concatenate(lengths),
        np.concatenate(initials),
    )


def _split_block(
    table: Delimited, data: NDArray[np.uint8], start: int, stop: int
) -> tuple[_Hashes, Ints, Ints, Ints, Ints, Ints]:
    block = data[start:stop]
    ends = np.flatnonzero((block == table.delimiter[0]) | (block == _LINE_END)) + start
    starts = np.concatenate([[start], ends[:-1] + 1])
    sizes = ends - starts
    if sizes.max() > MAX_CELL_BYTES:
        row = np.count_nonzero(data[: starts[sizes.argmax()]] == _LINE_END)
        raise LimitError(
            f"{table.name}, row {row}: a cell has {sizes.max():,} bytes; "
            f"the limit is {MAX_CELL_BYTES:,}."
        )
    hashes = _hash(data, starts, sizes)
    first, codes = _number(hashes)
    row_ends = np.flatnonzero(data.take(ends) == _LINE_END) + 1
    lengths = np.diff(row_ends, prepend=0).astype(np.int32)
    initials = data.take(starts.take(row_ends - lengths))
    return hashes[first], starts[first], sizes[first], codes, lengths, initials


def _hash(data: NDArray[np.uint8], starts: Ints, sizes: Ints) -> _Hashes:
    """Hash cells to 64 bits. Among a million distinct cells, two agree once in 37 million files."""
    words: _Hashes = np.ndarray(len(data) - _WORD + 1, "<u8", data, strides=(1,))
    hashes = scrambled(words[starts] & _KEEP_BYTES.take(sizes, mode="clip"))
    done = _WORD
    longer = np.flatnonzero(sizes > done)
    while len(longer):
        left = sizes.take(longer) - done
        word = words[starts.take(longer) + done] & _KEEP_BYTES.take(left, mode="clip")
        hashes[longer] = scrambled(hashes.take(longer) ^ word)
        longer, done = longer[left > _WORD], done + _WORD
    return hashes


def _number(hashes: _Hashes) -> tuple[Ints, Ints]:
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
