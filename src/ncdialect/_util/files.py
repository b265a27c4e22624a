"""Where data came from, and writing that never half-finishes or destroys a user's file.

Each folder of results has a ledger with the digest of every file that was written there. A file
that the ledger lacks, or that has changed since, is the user's: it is not removed or overwritten.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import attrs

from ncdialect.errors import InputError

PathLike = str | os.PathLike[str]
LEDGER = ".ncdialect-written"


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


def refuse_users_files(paths: Iterable[Path], inputs: Sequence[Source] = ()) -> None:
    """Raise if writing to one of the paths would replace an input, or any file of the user's."""
    for path in paths:
        refuse_inputs(path, inputs)
        if path.is_file() and not _is_result(path):
            raise InputError(
                f"{path} is not a result that {LEDGER} lists, or it has been edited since, so it "
                "is not overwritten. Move or delete it, or write to another folder."
            )


@contextmanager
def replacing(
    paths: Sequence[Path], outdated: Iterable[Path] = (), inputs: Sequence[Source] = ()
) -> Iterator[list[Path]]:
    """Clear the way for results, and afterwards enter in the ledger those that were written.

    Earlier results go first, so that an interruption leaves none beside the new ones. A link
    stays, and so does its target.

    Args:
        paths: The files that the block may write.
        outdated: Other files that an earlier run may have written.
        inputs: The files that were read.

    Yields:
        Those of `outdated` that were removed.
    """
    refuse_users_files(paths, inputs)
    modes = {path: path.stat().st_mode for path in paths if path.is_file()}
    others = (p for p in outdated if p not in paths and not (p.is_symlink() or is_input(p, inputs)))
    removed = list(filter(_is_result, others))
    for path in [*modes, *removed]:
        if not path.is_symlink():
            path.unlink()
    try:
        yield removed
    finally:
        for path in filter(Path.is_file, modes):
            path.chmod(modes[path])
        for folder in {path.parent for path in [*paths, *removed]}:
            _record(folder, [path for path in [*paths, *removed] if path.parent == folder])
        for path in removed:
            with suppress(OSError):  # Only a folder that is now empty goes.
                path.parent.rmdir()


def enter_in_ledger(path: Path) -> Path:
    """Note a file as a result, if its folder is one of results."""
    if (path.parent / LEDGER).is_file():
        _record(path.parent, [path])
    return path


def _is_result(path: Path) -> bool:
    digest = _entries(path.parent).get(path.name)
    return digest is not None and path.is_file() and digest == digest_of(path)


def _entries(folder: Path) -> dict[str, str]:
    """Return the digest of each name. The lines are those of sha256sum."""
    ledger = folder / LEDGER
    lines = ledger.read_text("utf-8", "replace").splitlines() if ledger.is_file() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines)}


def _record(folder: Path, paths: list[Path]) -> None:
    entries = _entries(folder) | {path.name: digest_of(path) for path in paths if path.is_file()}
    lines = [f"{digest}  {name}\n" for name, digest in entries.items() if (folder / name).is_file()]
    if entries:
        (folder / LEDGER).unlink(missing_ok=True)
    if lines:
        write_atomically(folder / LEDGER, "".join(lines))
