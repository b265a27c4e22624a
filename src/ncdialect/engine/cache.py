"""The size cache: sizes of texts and of ordered pairs, in SQLite.

Pairs are stored a tile to a record, because a record for each would cost a third of a fast
compressor's time. `members` tells which tiles hold a text.
"""

import struct
import threading
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.engine.entries import DIGEST_BYTES

if TYPE_CHECKING:
    from sqlite3 import Connection

MEMORY_BYTES = 1 << 27
"""A cache without a file starts afresh when it outgrows this."""

SWAPPED = [1, 0, 3, 2]
"""Turns C(x), C(y), C(xy), C(yx) into the same four for the pair (y, x)."""

_PAGE_BYTES = 4096
_TEXT_SIZES = struct.Struct("<2d")


class TextSizes(NamedTuple):
    """C(x) and C(xx). One that is not known is NaN."""

    alone: float
    doubled: float


class SizeCache:
    """Sizes under a compressor's key and the texts' digests. Opened at its first use."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._database: Connection | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["SizeCache"], tuple[Path | None]]:
        return SizeCache, (self.path,)

    def recall_texts(self, key: bytes, texts: Sequence[bytes]) -> dict[bytes, TextSizes]:
        """Return the sizes of those texts that are known."""
        query = "SELECT sizes, checksum FROM texts WHERE compressor = ? AND text = ?"
        found = {}
        with self._transaction("DEFERRED") as database:
            for text in texts:
                for sizes, checksum in database.execute(query, (key, text)):
                    self._verify(checksum, key, text, sizes)
                    found[text] = TextSizes(*_TEXT_SIZES.unpack(sizes))
        return found

    def keep_texts(self, key: bytes, texts: Mapping[bytes, TextSizes]) -> None:
        """Store the sizes of texts."""
        records = [(key, text, _TEXT_SIZES.pack(*sizes)) for text, sizes in texts.items()]
        with self._transaction("IMMEDIATE") as database:
            database.executemany(
                "INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?)",
                [(*record, _checksum(*record)) for record in records],
            )

    def recall_pairs(self, key: bytes, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        """Return C(x), C(y), C(xy) and C(yx) as 4 × rows × columns, NaN for an unknown pair."""
        sizes = np.full((4, len(rows), len(columns)), np.nan)
        down, across = ({d: place for place, d in enumerate(side)} for side in (rows, columns))
        query = "SELECT rows, columns, sizes, checksum FROM tiles WHERE id = ?"
        with self._transaction("DEFERRED") as database:
            for tile in sorted(_tiles_with(database, key, rows, columns)):
                *record, checksum = database.execute(query, (tile,)).fetchone() or (None,)
                self._verify(checksum, key, *record)
                first, second = _split(record[0]), _split(record[1])
                stored = np.frombuffer(record[2], "<f8").reshape(4, len(first), len(second))
                _copy(stored, _places(first, down), _places(second, across), sizes)
                turned = stored[SWAPPED].transpose(0, 2, 1)
                _copy(turned, _places(second, down), _places(first, across), sizes)
        return sizes

    def keep_pairs(
        self, key: bytes, rows: Sequence[bytes], columns: Sequence[bytes], sizes: Floats
    ) -> None:
        """Store sizes that are laid out as `recall_pairs` returns them."""
        record = b"".join(rows), b"".join(columns), sizes.astype("<f8").tobytes()
        with self._transaction("IMMEDIATE") as database:
            tile = database.execute(
                "INSERT INTO tiles VALUES (NULL, ?, ?, ?, ?)", (*record, _checksum(key, *record))
            ).lastrowid
            database.executemany(
                "INSERT INTO members VALUES (?, ?, ?)",
                [(key, text, tile) for text in {*rows, *columns}],
            )

    @contextmanager
    def _transaction(self, kind: str) -> Iterator["Connection"]:
        import sqlite3

        from ncdialect.engine.database import damaged, unusable

        try:
            with self._lock, self._open() as database:
                database.execute(f"BEGIN {kind}")
                yield database
        except (OSError, sqlite3.OperationalError) as error:
            raise unusable(self.path, f"{error}. Choose another path.") from error
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # SQLite quotes a damaged schema in its message, which then may not be UTF-8.
            raise damaged(self.path, error) from error

    def _open(self) -> "Connection":
        from ncdialect.engine.database import connect

        if self._database and not self.path and _bytes_used(self._database) > MEMORY_BYTES:
            self._close()
            self._database = None
        if self._database is None:
            self._database = connect(self.path)
            self._close: weakref.finalize[[], SizeCache] = weakref.finalize(
                self, self._database.close
            )
        return self._database

    def _verify(self, checksum: object, *fields: bytes) -> None:
        if not all(isinstance(field, bytes) for field in fields) or checksum != _checksum(*fields):
            from ncdialect.engine.database import damaged

            raise damaged(self.path, "a record fails its checksum")


def _bytes_used(database: "Connection") -> int:
    return int(database.execute("PRAGMA page_count").fetchone()[0]) * _PAGE_BYTES


def _checksum(*fields: bytes) -> int:
    return zlib.crc32(b"".join(fields))


def _tiles_with(
    database: "Connection", key: bytes, rows: Sequence[bytes], columns: Sequence[bytes]
) -> Iterator[int]:
    """Yield the tiles that hold one of the rows and one of the columns."""
    query = " INTERSECT ".join(
        f"SELECT tile FROM members WHERE compressor = ? AND text IN ({','.join('?' * len(side))})"
        for side in (rows, columns)
    )
    return (tile for (tile,) in database.execute(query, (key, *rows, key, *columns)))


def _split(digests: bytes) -> list[bytes]:
    return [digests[at : at + DIGEST_BYTES] for at in range(0, len(digests), DIGEST_BYTES)]


def _places(digests: Sequence[bytes], places: Mapping[bytes, int]) -> Ints:
    return np.array([places.get(digest, -1) for digest in digests])


def _copy(stored: Floats, down: Ints, across: Ints, sizes: Floats) -> None:
    row, column = np.nonzero((down >= 0)[:, None] & (across >= 0) & ~np.isnan(stored[0]))
    sizes[:, down[row], across[column]] = stored[:, row, column]
