"""Read the sheets of Excel and OpenDocument workbooks as rows of text."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from ncdialect.errors import InputError, LimitError
from ncdialect.io.opening import ZIP, damaged_as_input_error, open_archive

MAX_SHEET_CELLS = 30_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>')


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, _OLD_EXCEL))


def read_sheets(path: Path, content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the name and the rows of each sheet that has any."""
    import python_calamine as calamine

    with damaged_as_input_error(path, "workbook"):
        if content.startswith(ZIP):
            _refuse_vast_sheets(path, content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    found = False
    for sheet in sheets:
        with damaged_as_input_error(path, "workbook"):
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
        if rows:
            found = True
            yield sheet.name, [[c if type(c) is str else _text(c) for c in row] for row in rows]
    if not found:
        raise InputError(f"{path} is empty.")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    # An error such as #NAME? keeps its text in `value`.
    return str(getattr(cell, "value", cell))


def _refuse_vast_sheets(path: Path, content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray far cell could take all memory."""
    with open_archive(path, content) as archive:
        for member in archive.namelist():
            height, last = 0, b""
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                height, last = max(height, int(cell[2])), max(last, cell[1].rjust(3, b"@"))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(last[::-1]))
            if width * height > MAX_SHEET_CELLS:
                raise LimitError(
                    f"{path} has a sheet of {height:,} rows and {width:,} columns; "
                    f"the limit is {MAX_SHEET_CELLS:,} cells. Clear any stray far cell."
                )
