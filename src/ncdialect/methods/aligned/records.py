"""The bytes of an aligned text.

A text is a record for each part, then `END`. A record is the part's number, its width in positions
and its number of features, then each feature's position, symbol and count, in rising order. Every
number is a little-endian uint32.

A text stands for `READINGS` readings of the word list, which a cell's variants share in proportion.
A feature's count is the number of readings that have it.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.errors import CompressorError

# More than a cell may have variants, and a power of two, so that a mean over readings is exact.
READINGS = 1024
SYMBOL_BITS = 32
SYMBOL_MASK = (1 << SYMBOL_BITS) - 1
NUMBER = np.dtype("<u4")
END = b"\xff" * 12
_HEADER = struct.Struct("<III")

# A part's first positions need no alignment. Every word has the one symbol of `WORD_END`.
WORD_END, WHOLE_WORD, SOUND_PAIRS, CONSONANT_PAIRS, FIRST_COLUMN = range(5)


class Record(NamedTuple):
    """One part of one text. A feature is `position << SYMBOL_BITS | symbol`."""

    part: int
    width: int
    features: Ints
    counts: Ints

    def to_bytes(self) -> bytes:
        rows = np.stack([self.features >> SYMBOL_BITS, self.features & SYMBOL_MASK, self.counts], 1)
        ordered = rows[np.argsort(self.features)].astype(NUMBER)
        return _HEADER.pack(self.part, self.width, len(rows)) + ordered.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Record":
        part, width, _ = _HEADER.unpack_from(data)
        rows = np.frombuffer(data, NUMBER, offset=_HEADER.size).reshape(-1, 3)
        positions, symbols, counts = rows.T.astype(np.int64)
        features = positions << SYMBOL_BITS | symbols
        in_range = positions.max() < width and counts.min() > 0 and counts.max() <= READINGS
        if not in_range or (features[1:] <= features[:-1]).any():
            raise not_aligned()
        return cls(part, width, features, counts)


def split_texts(data: bytes) -> Iterator[list[bytes]]:
    """Yield the records of each text in some concatenated texts."""
    records: list[bytes] = []
    start = 0
    while start + _HEADER.size <= len(data):
        if data.startswith(END, start):
            yield records
            records, start = [], start + len(END)
            continue
        n_features = _HEADER.unpack_from(data, start)[2]
        if not n_features:
            break
        end = start + _HEADER.size + n_features * 3 * NUMBER.itemsize
        records.append(data[start:end])
        start = end
    if records or start != len(data):
        raise not_aligned()


def not_aligned() -> CompressorError:
    """Return the error for bytes that are no aligned text."""
    return CompressorError(
        "The aligned compressor takes only whole texts of the AlignedGenerator that it was fitted "
        "with. For other texts use a byte compressor, such as 'zstd'."
    )


def check_widths(records: Iterable[Record], widths: Ints) -> None:
    """Refuse records that another generator laid out."""
    if any(r.part >= len(widths) or r.width != widths[r.part] for r in records):
        raise not_aligned()
