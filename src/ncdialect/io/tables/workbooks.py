"""Read the sheets of Excel and OpenDocument workbooks as rows of text."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ncdialect.errors import InputError, LimitError
from ncdialect.io.tables.opening import ZIP, damaged_as_input_error, open_archive
from ncdialect.io.tables.unread_files import refuse_other_archive

MAX_SHEET_CELLS = 30_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>')
_TYPED = frozenset({str, float, int, bool})


class Worksheet(NamedTuple):
    """A sheet's cells as text. `non_text` says where those stand that were dates or errors."""

    name: str
    rows: list[list[str]]
    non_text: dict[str, list[str]]


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, _OLD_EXCEL))


def read_sheets(path: Path, content: bytes, hidden_too: bool = False) -> Iterator[Worksheet]:
    """Yield each visible sheet that has any rows."""
    import python_calamine as calamine

    from ncdialect.io.tables.cell_formats import merged_in_ods, shifted_cells

    with damaged_as_input_error(path, "workbook"):
        members = _members(path, content) if content.startswith(ZIP) else {}
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    ods, found = members.get("content.xml"), False
    for sheet in book.sheets_metadata:
        is_wanted = hidden_too or sheet.visible == calamine.SheetVisibleEnum.Visible
        if sheet.typ != calamine.SheetTypeEnum.WorkSheet or not is_wanted:
            continue
        with damaged_as_input_error(path, "workbook"):
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=not ods)
            if not (values := cells.to_python(skip_empty_area=False, preserve_errors=True)):
                continue
            rows = [[c if type(c) is str else _text(c) for c in row] for row in values]
            for (top, left), text in shifted_cells(content, members, sheet.name).items():
                rows[top][left] = text
            _fill_merged(rows, merged_in_ods(ods, sheet.name) if ods else cells.merged_cell_ranges)
        found = True
        yield Worksheet(sheet.name, rows, _non_text(values))
    if not found:
        raise InputError(f"{path} has no visible sheet with anything in it.")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    # An error such as #NAME? keeps its text in `value`.
    return str(getattr(cell, "value", cell))


def _non_text(values: Sequence[Sequence[object]]) -> dict[str, list[str]]:
    """Map the text of each date, time and error value to the cells that hold it, as in `B2`."""
    found: dict[str, list[str]] = {}
    for number, row in enumerate(values, 1):
        if not _TYPED.issuperset(map(type, row)):
            for column, cell in enumerate(row):
                if type(cell) not in _TYPED:
                    found.setdefault(_text(cell), []).append(f"{_letters(column)}{number}")
    return found


def _letters(column: int) -> str:
    """Name a column as a spreadsheet does: 0 is A, and 26 is AA."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _fill_merged(rows: list[list[str]], merged: Iterable[Sequence[tuple[int, int]]]) -> None:
    """Copy each merged cell over its range, apart from a title, which has its row to itself."""
    width = len(rows[0])
    for (top, left), (bottom, right) in sorted(merged, key=tuple):
        if top >= len(rows) or left >= width or not (text := rows[top][left]):
            continue
        if right > left and sum(map(bool, rows[top])) == 1:
            continue
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [text] * (min(right + 1, width) - left)


def _members(path: Path, content: bytes) -> dict[str, bytes]:
    """Unpack a workbook, and refuse what is none or is too large."""
    with open_archive(path, content) as archive:
        refuse_other_archive(path, archive.namelist())
        members = {name: archive.read(name) for name in archive.namelist()}
    for xml in members.values():
        _refuse_vast_sheet(path, xml)
    return members


def _refuse_vast_sheet(path: Path, xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray far cell could take all memory."""
    from ncdialect.io.tables.cell_formats import column_number

    height, last = 0, b""
    for cell in _FILLED_CELL.finditer(xml):
        height, last = max(height, int(cell[2])), max(last, cell[1].rjust(3, b"@"))
    width = column_number(last.decode())
    if width * height > MAX_SHEET_CELLS:
        raise LimitError(
            f"{path} has a sheet of {height:,} rows and {width:,} columns; "
            f"the limit is {MAX_SHEET_CELLS:,} cells. Clear any stray far cell."
        )
