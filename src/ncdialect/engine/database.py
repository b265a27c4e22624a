"""Opening a size cache's SQLite file, without ever changing a file that is not one."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ncdialect.errors import CacheError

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


def connect(path: Path | None) -> sqlite3.Connection:
    """Open or create a cache in a file, or in memory."""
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
                _check_pages(path, database)
    except BaseException:
        database.close()
        raise
    return database


def unusable(path: Path | None, cause: str) -> CacheError:
    """Build the error for a cache that cannot serve."""
    return CacheError(f"Cannot use {path or 'memory'} as a size cache: {cause}")


def damaged(path: Path | None, detail: object) -> CacheError:
    """Build the error for a file that is corrupt, or no database at all."""
    return unusable(
        path, f"it is corrupt, or is no cache ({detail}). Choose another path, or delete it."
    )


def _inspect(path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        return
    if not path.is_file():
        raise unusable(path, "it is not a file. Give a file's name, such as sizes.db.")
    if not (
        path.stat().st_mode & 0o222 and all(os.access(p, os.W_OK) for p in (path, path.parent))
    ):
        raise unusable(path, "it or its folder is read-only. Copy it, or choose another path.")
    # SQLite takes a file of one byte for an empty database, and would overwrite it.
    if path.stat().st_size == 1:
        raise damaged(path, "one byte long")
    # An ordinary connection could replay another program's journal into its file. An error here
    # may only mean that another process is writing, so that is left for `connect` to judge.
    with (
        suppress(sqlite3.Error, UnicodeDecodeError),
        closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database,
    ):
        if database.execute("PRAGMA page_count").fetchone()[0]:
            _check_format(path, database)


def _check_format(path: Path, database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise unusable(path, "it is another program's database. Choose another path.")
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise unusable(
            path,
            f"its format {version} is newer than this release's {FORMAT_VERSION}. "
            "Upgrade ncdialect, or choose another path.",
        )


def _check_pages(path: Path, database: sqlite3.Connection) -> None:
    if path.stat().st_size <= _CHECKED_BYTES:
        (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise damaged(path, verdict.splitlines()[-1])
