"""Write tables that a spreadsheet shows as they are."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Real
from pathlib import Path

from ncdialect._util.files import PathLike, Source, as_path, write_atomically
from ncdialect.errors import InputError
from ncdialect.io.formula_escaping import escape_formula
from ncdialect.io.workbooks import WORKBOOK_SUFFIXES

# A semicolon is the delimiter of many a spreadsheet, and `#` starts a comment.
_NEEDS_QUOTES = {"\t": re.compile(r'["\t\n\r]|^#'), ",": re.compile(r'["\t\n\r,;|]|^#')}


def write_table(
    path: PathLike,
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    *,
    inputs: Iterable[Source] = (),
) -> Path:
    """Write a table in UTF-8: with commas if the path ends in `.csv`, and otherwise with tabs.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which the readers
    remove. `None` is an empty cell. None of the `inputs` is ever overwritten.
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
    return delimiter.join(table_cell(cell, delimiter) for cell in cells) + "\n"


def table_cell(cell: object, delimiter: str) -> str:
    """Return a value as it is written in a table."""
    if cell is None:
        return ""
    if isinstance(cell, Real):
        return str(cell)
    text = escape_formula(str(cell))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES[delimiter].search(text) else text
