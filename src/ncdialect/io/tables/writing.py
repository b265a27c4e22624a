"""Write tables that a spreadsheet shows as they are."""

import csv
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from numbers import Real
from pathlib import Path
from types import SimpleNamespace

from ncdialect._util.files import PathLike, Source, as_path, write_atomically
from ncdialect.errors import InputError
from ncdialect.io.tables.delimited import escape_formula
from ncdialect.io.tables.workbooks import WORKBOOK_SUFFIXES

# A semicolon is the delimiter of many a spreadsheet, and `#` starts a comment.
_ALSO_QUOTED = {"\t": "#\r\n", ",": "#;|\t\r\n"}


def write_table(
    path: PathLike,
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    *,
    inputs: Iterable[Source] = (),
) -> Path:
    """Write a table in UTF-8: with commas if the path ends in `.csv`, and otherwise with tabs.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which the readers
    remove. The file is written whole or not at all.

    Args:
        path: The file to write.
        header: The name of each column.
        rows: The cells of each row. `None` is an empty cell.
        inputs: Files that must not be overwritten, such as `atlas.sources`.

    Returns:
        The path.

    Raises:
        InputError: The path is an input or a workbook, or cannot be written.

    Example:
        >>> import ncdialect as nd
        >>> nd.write_table("groups.csv", ["site", "group"], [("Bex, Vaud", 1)]).read_text()
        'site,group\\n"Bex, Vaud",1\\n'
    """
    delimiter = delimiter_for(path)
    lines = (table_line(row, delimiter) for row in chain([header], rows))
    return write_text(path, "".join(lines), inputs)


def write_text(path: PathLike, text: str, inputs: Iterable[Source]) -> Path:
    return write_atomically(as_path(path), byte_order_mark(path, text) + text, inputs)


def byte_order_mark(path: PathLike, text: str) -> str:
    """Excel takes a CSV file for UTF-8 only if it starts with this mark."""
    return "\ufeff" if delimiter_for(path) == "," and not text.isascii() else ""


def delimiter_for(path: PathLike) -> str:
    """Return the delimiter that a path's suffix asks for."""
    suffix = as_path(path).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        raise InputError(f"Cannot write the workbook {path}. Excel opens a .csv or .tsv file.")
    return "," if suffix == ".csv" else "\t"


def table_line(cells: Iterable[object], delimiter: str) -> str:
    """Return values as they are written in a row of a table."""
    plain = [c if c is None or isinstance(c, Real) else escape_formula(str(c)) for c in cells]
    return _row_writer(delimiter)(plain).removesuffix(_ALSO_QUOTED[delimiter]) + "\n"


def table_cell(cell: object, delimiter: str) -> str:
    """Return a value as it is written in a table."""
    return table_line([cell, None], delimiter)[:-2]


@cache
def _row_writer(delimiter: str) -> Callable[[Iterable[object]], str]:
    """`csv` quotes a cell that has any character of the line's end, and returns what it wrote."""
    echo = SimpleNamespace(write=str)
    return csv.writer(echo, delimiter=delimiter, lineterminator=_ALSO_QUOTED[delimiter]).writerow
