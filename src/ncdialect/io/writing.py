"""Write tables that a spreadsheet shows as they are."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ncdialect.files import PathLike, Source, write_atomically


def write_table(
    path: PathLike,
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    *,
    inputs: Iterable[Source] = (),
) -> Path:
    """Write a table with tabs."""
    lines = ("\t".join("" if c is None else str(c) for c in row) + "\n" for row in [header, *rows])
    return write_atomically(path, "".join(lines), inputs)
