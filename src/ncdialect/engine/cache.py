"""The size cache: sizes of texts and of ordered pairs, in SQLite.

Pairs are stored a tile to a record, because a record for each would cost a third of a fast
compressor's time. `members` tells which tiles hold a text.
"""

import os
import struct
import threading
import weakref
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.engine.entries import DIGEST_BYTES
from ncdialect.errors import CacheError

if TYPE_CHECKING:
    from sqlite3 import Connection

MEMORY_BYTES = 1 << 27
"""A cache without a file starts afresh when it outgrows this."""

SWAPPED = [1, 0, 3, 2]
"""Turns C(x), C(y), C(xy), C(yx) into the same four for the pair (y, x)."""

_PAGE_BYTES = 4096
_TEXT_SIZES = struct.Struct("<2d")
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"NCDc")
_WAIT_SECONDS = 60
# A larger file would take long to check as a whole. Each record has its own checksum as well.
_CHECKED_BYTES = 1 << 25
_SCHEMA = (
    "CREATE TABLE texts (compressor BLOB, text BLOB, sizes BLOB, checksum INTEGER,"
    " PRIMARY KEY (compressor, text)) WITHOUT ROWID",
    "CREATE TABLE tiles (id INTEGER PRIMARY KEY, rows BLOB, columns BLOB, sizes BLOB,"
    " checksum INTEGER)",
    "CREATE TABLE members (compressor BLOB, text BLOB, tile INTEGER,"
    " PRIMARY KEY (compressor, text, tile)) WITHOUT ROWID",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class SizeCache:
    """Sizes under a compressor's key and the texts' digests. Opened at its first use."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._database: Connection | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["SizeCache"], tuple[Path | None]]:
        return SizeCache, (self.path,)

    def recall_texts(self, key: bytes, texts: Sequence[bytes]) -> dict[bytes, Sequence[float]]:
        """Return C(x) and C(xx) of the texts that have a record. An unknown size is NaN."""
        query = "SELECT sizes, checksum FROM texts WHERE compressor = ? AND text = ?"
        found: dict[bytes, Sequence[float]] = {}
        with self._transaction("DEFERRED") as database:
            for text in texts:
                for sizes, checksum in database.execute(query, (key, text)):
                    self._verify(checksum, key, text, sizes)
                    found[text] = _TEXT_SIZES.unpack(sizes)
        return found

    def keep_texts(self, key: bytes, texts: Mapping[bytes, list[float]]) -> None:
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
        holding = "SELECT tile FROM members WHERE compressor = ? AND text IN ({})"
        tiles = " INTERSECT ".join(holding.format(",".join("?" * len(s))) for s in (rows, columns))
        query = "SELECT rows, columns, sizes, checksum FROM tiles WHERE id = ?"
        with self._transaction("DEFERRED") as database:
            for tile in sorted(database.execute(tiles, (key, *rows, key, *columns))):
                *record, checksum = database.execute(query, tile).fetchone() or (None,)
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

        try:
            with self._lock, self._open() as database:
                database.execute(f"BEGIN {kind}")
                yield database
        except (OSError, sqlite3.OperationalError) as error:
            raise _unusable(self.path, f"{error}. Choose another path.") from error
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # SQLite quotes a damaged schema in its message, which then may not be UTF-8.
            raise _damaged(self.path, error) from error

    def _open(self) -> "Connection":
        most = MEMORY_BYTES // _PAGE_BYTES
        full = self._database and not self.path and _pragma(self._database, "page_count") > most
        if full:
            self._close()
        if full or self._database is None:
            self._database = _connect(self.path)
            self._close: Callable[[], None] = weakref.finalize(self, self._database.close)
        return self._database

    def _verify(self, checksum: object, *fields: bytes) -> None:
        if not all(isinstance(field, bytes) for field in fields) or checksum != _checksum(*fields):
            raise _damaged(self.path, "a record fails its checksum")


def _checksum(*fields: bytes) -> int:
    return zlib.crc32(b"".join(fields))


def _split(digests: bytes) -> list[bytes]:
    return [digests[at : at + DIGEST_BYTES] for at in range(0, len(digests), DIGEST_BYTES)]


def _copy(stored: Floats, down: Ints, across: Ints, sizes: Floats) -> None:
    row, column = np.nonzero((down >= 0)[:, None] & (across >= 0) & ~np.isnan(stored[0]))
    sizes[:, down[row], across[column]] = stored[:, row, column]


def _places(digests: Sequence[bytes], places: Mapping[bytes, int]) -> Ints:
    return np.array([places.get(digest, -1) for digest in digests])


def _connect(path: Path | None) -> "Connection":
    """Open or create a cache in a file, or in memory. A file that is none is never changed."""
    import sqlite3

    if path:
        _inspect(path)
    database = sqlite3.connect(
        path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        # The journal still undoes a write that `kill -9` cuts short. Write-ahead logging is left
        # off because it fails on the network file systems of clusters.
        database.execute("PRAGMA synchronous = OFF")
        with database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
            if path:
                _check_format(path, database)
            if path and path.stat().st_size <= _CHECKED_BYTES:
                verdict = _pragma(database, "quick_check(1)")
                if verdict != "ok":
                    raise _damaged(path, verdict.splitlines()[-1])
    except BaseException:
        database.close()
        raise
    return database


def _unusable(path: Path | None, cause: str) -> CacheError:
    return CacheError(f"Cannot use {path or 'memory'} as a size cache: {cause}")


def _damaged(path: Path | None, detail: object) -> CacheError:
    remedy = "Choose another path, or delete it."
    return _unusable(path, f"it is corrupt, or is no cache ({detail}). {remedy}")


def _inspect(path: Path) -> None:
    import sqlite3

    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        return
    if not path.is_file():
        raise _unusable(path, "it is not a file. Give a file's name, such as sizes.db.")
    is_writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    if not (is_writable and path.stat().st_mode & 0o222):
        raise _unusable(path, "it or its folder is read-only. Copy it, or choose another path.")
    # SQLite takes a file of one byte for an empty database, and would overwrite it.
    if path.stat().st_size == 1:
        raise _damaged(path, "one byte long")
    # An ordinary connection could replay another program's journal into its file. An error here
    # may only mean that another process is writing, so that is left for `_connect` to judge.
    with (
        suppress(sqlite3.Error, UnicodeDecodeError),
        closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database,
    ):
        if _pragma(database, "page_count"):
            _check_format(path, database)


def _check_format(path: Path, database: "Connection") -> None:
    if _pragma(database, "application_id") != _APPLICATION_ID:
        raise _unusable(path, "it is another program's database. Choose another path.")
    version = _pragma(database, "user_version")
    if version > FORMAT_VERSION:
        raise _unusable(
            path,
            f"its format {version} is newer than this release's {FORMAT_VERSION}. "
            "Upgrade ncdialect, or choose another path.",
        )


def _pragma(database: "Connection", name: str) -> Any:
    return database.execute(f"PRAGMA {name}").fetchone()[0]
