"""Replace an earlier run's results, and never a file of the user's.

Each folder of results has a ledger with the digest of every file that was written there. A file
that the ledger lacks, or that has changed since, is the user's: it is not removed or overwritten.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ncdialect._util.files import Source, digest_of, is_input, refuse_inputs, write_atomically
from ncdialect.errors import InputError

LEDGER = ".ncdialect-written"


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
