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
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANNED = re.compile(rb'-spanned="(?!1")')

_Range = tuple[tuple[int, int], tuple[int, int]]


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

    with damaged_as_input_error(path, "workbook"):
        open_document = _checked_archive(path, content) if content.startswith(ZIP) else None
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    found = False
    for sheet in book.sheets_metadata:
        is_wanted = hidden_too or sheet.visible == calamine.SheetVisibleEnum.Visible
        if sheet.typ != calamine.SheetTypeEnum.WorkSheet or not is_wanted:
            continue
        with damaged_as_input_error(path, "workbook"):
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=open_document is None)
            values = cells.to_python(skip_empty_area=False, preserve_errors=True)
            merged = (
                cells.merged_cell_ranges
                if open_document is None
                else list(_open_document_ranges(open_document, sheet.name))
            )
        if values:
            found = True
            rows = [[c if type(c) is str else _text(c) for c in row] for row in values]
            _fill_merged(rows, merged)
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


def _fill_merged(rows: list[list[str]], merged: Iterable[_Range]) -> None:
    """Copy each merged cell over its range, apart from a title, which has its row to itself."""
    width = len(rows[0])
    for (top, left), (bottom, right) in sorted(merged):
        if top >= len(rows) or left >= width or not (text := rows[top][left]):
            continue
        if right > left and sum(map(bool, rows[top])) == 1:
            continue
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [text] * (min(right + 1, width) - left)


def _open_document_ranges(document: bytes, sheet: str) -> Iterator[_Range]:
    """Find the merged cells of an OpenDocument sheet, which calamine does not give."""
    if not _SPANNED.search(document) or b"<!ENTITY" in document:
        return
    from xml.etree import ElementTree

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    tables = ElementTree.fromstring(document).iter(f"{_TABLE}table")
    table = next(table for table in tables if table.get(f"{_TABLE}name") == sheet)
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            height, width = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if height * width > 1:
                yield (top, left), (top + height - 1, left + width - 1)
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")


def _checked_archive(path: Path, content: bytes) -> bytes | None:
    """Refuse what is no workbook or too large, and return an OpenDocument's XML."""
    with open_archive(path, content) as archive:
        members = archive.namelist()
        refuse_other_archive(path, members)
        for member in members:
            _refuse_vast_sheet(path, archive.read(member))
        return archive.read("content.xml") if "content.xml" in members else None


def _refuse_vast_sheet(path: Path, xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray far cell could take all memory."""
    height, last = 0, b""
    for cell in _FILLED_CELL.finditer(xml):
        height, last = max(height, int(cell[2])), max(last, cell[1].rjust(3, b"@"))
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(last[::-1]))
    if width * height > MAX_SHEET_CELLS:
        raise LimitError(
            f"{path} has a sheet of {height:,} rows and {width:,} columns; "
            f"the limit is {MAX_SHEET_CELLS:,} cells. Clear any stray far cell."
        )
