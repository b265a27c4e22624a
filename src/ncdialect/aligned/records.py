"""The bytes of an aligned text.

A text is a record for each part, then `END`. A record is the part's number and its width, then
`SLOTS` rows of that many symbols, sorted down each position. Every number is a little-endian
uint32. The variants of a word fill the slots in proportion.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.errors import CompressorError

SLOTS = 6
SYMBOL_BITS = 32
NUMBER = np.dtype("<u4")
END = b"\xff" * 8
_HEADER = struct.Struct("<II")


class Record(NamedTuple):
    """One part of one text. `symbols` is slots × positions."""

    part: int
    symbols: Ints

    def to_bytes(self) -> bytes:
        ordered = np.sort(self.symbols, axis=0).astype(NUMBER)
        return _HEADER.pack(self.part, ordered.shape[1]) + ordered.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Record":
        symbols = np.frombuffer(data, NUMBER, offset=_HEADER.size).reshape(SLOTS, -1)
        if (symbols[1:] < symbols[:-1]).any():
            raise not_aligned()
        return cls(_HEADER.unpack_from(data)[0], symbols)


def split_texts(data: bytes) -> Iterator[list[bytes]]:
    """Yield the records of each text in some concatenated texts."""
    records: list[bytes] = []
    start = 0
    while start + _HEADER.size <= len(data):
        if data.startswith(END, start):
            yield records
            records, start = [], start + len(END)
            continue
        width = _HEADER.unpack_from(data, start)[1]
        if not width:
            break
        end = start + _HEADER.size + width * SLOTS * NUMBER.itemsize
        records.append(data[start:end])
        start = end
    if records or start != len(data):
        raise not_aligned()


def not_aligned() -> CompressorError:
    return CompressorError(
        "The aligned compressor takes only whole texts of the AlignedGenerator that it was fitted "
        "with. For other texts use a byte compressor, such as 'zstd'."
    )


def check_widths(records: Iterable[Record], widths: Ints) -> None:
    """Refuse records that another generator laid out."""
    if any(r.part >= len(widths) or r.symbols.shape[1] != widths[r.part] for r in records):
        raise not_aligned()
