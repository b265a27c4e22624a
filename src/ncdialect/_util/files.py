"""Where data came from, and writing that neither half-finishes nor destroys an input."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import attrs

from ncdialect.errors import InputError

PathLike = str | os.PathLike[str]


@attrs.frozen
class Source:
    """A file that was read, with the SHA-256 digest of its bytes.

    Attributes:
        path: The file's absolute path.
        sha256: The digest, in hexadecimal.
    """

    path: Path
    sha256: str

    @classmethod
    def of(cls, path: PathLike, content: bytes) -> "Source":
        """Note a file that was read.

        Args:
            path: Where the file is.
            content: Its bytes.

        Returns:
            The file's path and digest.
        """
        return cls(Path(path).resolve(), hashlib.sha256(content).hexdigest())


def as_path(path: PathLike) -> Path:
    """Return a path, or explain that an argument is none."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"Expected the path of a file, not {path!r:.60}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises on "~$book.xlsx"


def digest_of(path: Path) -> str:
    """Return the SHA-256 digest of a file, which may be too large to hold."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_input(path: Path, inputs: Iterable[Source]) -> bool:
    """Tell whether a path leads to one of the files that were read."""
    return path.exists() and any(s.path.exists() and path.samefile(s.path) for s in inputs)


def refuse_inputs(path: PathLike, inputs: Iterable[Source]) -> None:
    """Raise if writing to `path` would replace one of the inputs."""
    if is_input(target := as_path(path), inputs):
        raise InputError(f"{target} is an input, and is never overwritten. Choose another path.")


@contextmanager
def atomic_file(path: PathLike, inputs: Iterable[Source] = ()) -> Iterator[BinaryIO]:
    """Open a file to write in pieces. It replaces `path` only if the block ends without error."""
    path = as_path(path)
    refuse_inputs(path, inputs)
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_atomically(path: PathLike, content: bytes | str, inputs: Iterable[Source] = ()) -> Path:
    """Write a whole file or nothing. Text is written as UTF-8."""
    with atomic_file(path, inputs) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return as_path(path)
