"""Split a table into cells and number the distinct ones, with no Python object per cell."""

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Ints, offsets
from ncdialect._util.pieces import PADDING, Hashes, hash_pieces, number_hashes
from ncdialect.io.tables.delimited import Delimited

_SHORT_CELL = 1_000
_BLOCK_BYTES = 1 << 20  # Small enough for a block's arrays to stay in the processor's cache.
_LINE_END = ord("\n")


def split_cells(table: Delimited) -> tuple[list[str], Ints, Ints, Ints]:
    """Return the distinct texts, each cell's text, and each row's length and first byte.

    Row 0 is added and empty, so that rows count from 1 and text 0 is the empty one.
    """
    content = b"".join([b"\n", table.content, b"\n", bytes(PADDING)])
    data = np.frombuffer(content, np.uint8)
    blocks = []
    start = 0
    while start < len(content) - PADDING:
        stop = content.find(b"\n", start + _BLOCK_BYTES) + 1 or len(content) - PADDING
        blocks.append(_split_block(table, data, start, stop))
        start = stop
    hashes, starts, sizes, codes, lengths, initials = zip(*blocks, strict=True)
    if len(blocks) > 1:
        first, merged = number_hashes(np.concatenate(hashes))
        shifts = offsets(np.array(list(map(len, hashes))))[:-1]
        codes = tuple(merged[at:].take(own) for at, own in zip(shifts, codes, strict=True))
    else:
        first = np.arange(len(hashes[0]))
    size = np.concatenate(sizes)[first] + 1
    begins = np.concatenate(starts)[first]
    # The distinct cells are in the file's order, so runs of bytes are skipped and kept by turns.
    runs = np.diff(np.column_stack([begins, begins + size]).ravel(), prepend=0)
    is_kept = np.repeat(np.tile([False, True], len(first)), runs)
    texts = data[: len(is_kept)][is_kept]
    texts[np.cumsum(size) - 1] = table.delimiter[0]
    return (
        table.cells(texts[:-1].tobytes()),
        np.concatenate(codes),
        np.concatenate(lengths),
        np.concatenate(initials),
    )


def _split_block(
    table: Delimited, data: NDArray[np.uint8], start: int, stop: int
) -> tuple[Hashes, Ints, Ints, Ints, Ints, Ints]:
    block = data[start:stop]
    ends = np.flatnonzero((block == table.delimiter[0]) | (block == _LINE_END)) + start
    starts = np.concatenate([[start], ends[:-1] + 1])
    sizes = ends - starts
    hashes = hash_pieces(data, starts, sizes.clip(max=_SHORT_CELL))
    for cell in np.flatnonzero(sizes > _SHORT_CELL).tolist():  # Such as a whole interview.
        hashes[cell] = hash(data[starts[cell] : ends[cell]].tobytes()) % 2**64
    first, codes = number_hashes(hashes)
    row_ends = np.flatnonzero(data.take(ends) == _LINE_END) + 1
    lengths = np.diff(row_ends, prepend=0).astype(np.int32)
    initials = data.take(starts.take(row_ends - lengths))
    return hashes[first], starts[first], sizes[first], codes, lengths, initials
