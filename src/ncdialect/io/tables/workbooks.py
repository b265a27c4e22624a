"""Read the sheets of Excel and OpenDocument workbooks as rows of text.

calamine reads the cells. It leaves out raised letters, and OpenDocument's merged cells.
"""

import io
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product, starmap
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from ncdialect.errors import InputError, LimitError
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.opening import (
    ZIP,
    damaged_as_input_error,
    open_archive,
    refuse_other_archive,
)
from ncdialect.phonetics.spellings import as_script

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_SHEET_CELLS = 30_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>')
_TYPED = frozenset({str, float, int, bool})
Place = tuple[int, int]
"""A row and a column, from 0."""
Runs = list[tuple[str, str]]
"""The pieces of a cell's text, each with its shift: "sup", "sub" or ""."""

_SHIFTED_IN_EXCEL = re.compile(rb"""vertAlign\s+[\w:]+=["']su""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, _OLD_EXCEL))


def read_sheets(path: Path, content: bytes, hidden_too: bool = False) -> dict[str, Delimited]:
    """Return each visible sheet that has any rows, by its name."""
    import python_calamine as calamine

    with damaged_as_input_error(path, "workbook"):
        members = _members(path, content) if content.startswith(ZIP) else {}
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    ods, found = members.get("content.xml"), {}
    for sheet in book.sheets_metadata:
        is_wanted = hidden_too or sheet.visible == calamine.SheetVisibleEnum.Visible
        if sheet.typ != calamine.SheetTypeEnum.WorkSheet or not is_wanted:
            continue
        with damaged_as_input_error(path, "workbook"):
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=not ods)
            if not (values := cells.to_python(skip_empty_area=False, preserve_errors=True)):
                continue
            rows = [[c if type(c) is str else _text(c) for c in row] for row in values]
            for (top, left), text in _shifted_cells(content, members, sheet.name).items():
                rows[top][left] = text
            _fill_merged(rows, _merged_in_ods(ods, sheet.name) if ods else cells.merged_cell_ranges)
        table = Delimited.of_rows(f"{path}, sheet {sheet.name!r}", rows)
        found[sheet.name] = attrs.evolve(table, non_text=_non_text(values))
    if not found:
        raise InputError(f"{path} has no visible sheet with anything in it.")
    return found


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
    # A sheet is loaded as a full rectangle, so one stray far cell could take all memory.
    for xml in members.values():
        height, last = 0, b""
        for cell in _FILLED_CELL.finditer(xml):
            height, last = max(height, int(cell[2])), max(last, cell[1].rjust(3, b"@"))
        if (width := _column_number(last.decode())) * height > MAX_SHEET_CELLS:
            raise LimitError(
                f"{path} has a sheet of {height:,} rows and {width:,} columns; "
                f"the limit is {MAX_SHEET_CELLS:,} cells. Clear any stray far cell."
            )
    return members


def _shifted_cells(content: bytes, members: Mapping[str, bytes], sheet: str) -> dict[Place, str]:
    """Spell the cells in which letters are formatted as raised or lowered.

    A letter that Unicode cannot shift gets a tag, which is refused among forms. `members` are the
    files in the workbook's archive, if it is one.
    """
    if "content.xml" in members:
        cells = _runs_in_ods(members["content.xml"], sheet)
    else:
        cells = _runs_in_xlsx(members, sheet) if members else _runs_in_xls(content, sheet)
    return {place: "".join(starmap(_spelled, runs)) for place, runs in cells if any(map(all, runs))}


def _spelled(text: str, shift: str) -> str:
    shifted = as_script(text, raised=shift == "sup") if shift else text
    return f"<{shift}>{text}</{shift}>" if shifted is None else shifted


def _runs_in_xlsx(members: Mapping[str, bytes], sheet: str) -> Iterator[tuple[Place, Runs]]:
    """Yield the runs of each text cell, if the workbook has any raised or lowered font."""
    if "xl/workbook.xml" not in members or not any(map(_SHIFTED_IN_EXCEL.search, members.values())):
        return

    def found(member: str, path: str) -> list["Element"]:
        return _xml(members.get(posixpath.join("/xl", member)[1:], b"<none/>")).findall(path)

    def shift(font: "Element | None") -> str:
        align = font.find("{*}vertAlign[@val!='baseline']") if font is not None else None
        return "" if align is None else align.get("val", "")[:3]

    fonts, shared = found("styles.xml", "{*}fonts/*"), found("sharedStrings.xml", "{*}si")
    styles = [fonts[int(own.get("fontId", 0))] for own in found("styles.xml", "{*}cellXfs/*")]
    ids = {own.get("name"): _attribute(own, "id") for own in found("workbook.xml", "{*}sheets/*")}
    (link,) = found("_rels/workbook.xml.rels", f"*[@Id='{ids[sheet]}']")
    top = -1
    for row in found(link.get("Target", ""), "{*}sheetData/{*}row"):
        top, left = int(row.get("r", top + 2)) - 1, -1
        for cell in row.iterfind("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            left = (_column_number(letters) or left + 2) - 1
            index = cell.findtext("{*}v") if cell.get("t") == "s" else None
            if (text := shared[int(index)] if index else cell.find("{*}is")) is not None:
                # A run with no font of its own has the cell's.
                usual = styles[int(cell.get("s", 0))] if styles else None
                runs = [
                    (r, next(r.iterfind("{*}rPr"), usual)) for r in (text, *text.findall("{*}r"))
                ]
                yield (top, left), [(run.findtext("{*}t", ""), shift(font)) for run, font in runs]


def _runs_in_xls(content: bytes, sheet: str) -> Iterator[tuple[Place, Runs]]:
    """Yield the runs of each text cell in a workbook of Excel 97 to 2003."""
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    shifts = [{1: "sup", 2: "sub"}.get(font.escapement, "") for font in book.font_list]
    if not any(shifts):
        return
    cells = book.sheet_by_name(sheet)
    for place in product(range(cells.nrows), range(cells.ncols)):
        if isinstance(text := cells.cell_value(*place), str):
            usual = book.xf_list[cells.cell_xf_index(*place)].font_index
            starts = [(0, usual), *cells.rich_text_runlist_map.get(place, ()), (len(text), 0)]
            yield place, [(text[a:b], shifts[font]) for (a, font), (b, _) in pairwise(starts)]


def _runs_in_ods(document: bytes, sheet: str) -> Iterator[tuple[Place, Runs]]:
    """Yield the runs of each text cell, if the OpenDocument has any raised or lowered style."""
    if not re.search(rb'text-position="(?!0)', document):
        return
    root = _xml(document)
    shifts = {
        _attribute(style, "name"): {"sub": "sub", "-": "sub", "0": ""}.get(start[0], "sup")
        for style in root.iterfind(".//{*}style")
        for properties in style.iterfind("{*}text-properties")
        if (start := re.match("sub|.", _attribute(properties, "text-position")))
    }

    def runs_of(element: "Element", shift: str) -> Runs:
        shift = shifts.get(_attribute(element, "style-name"), shift)
        runs = [(" " if element.tag.endswith("}s") else element.text or "", shift)]
        for child in element:
            runs += [*runs_of(child, shift), (child.tail or "", shift)]
        return runs

    for top, left, cell, height in _ods_cells(root, sheet):
        usual = shifts.get(_attribute(cell, "style-name"), "")
        runs = [run for p in cell.iterfind("{*}p") for run in [("\n", ""), *runs_of(p, usual)]]
        if any(map(all, runs)):
            width = _count(cell, "columns-repeated")
            for place in product(range(top, top + height), range(left, left + width)):
                yield place, runs[1:]


def _merged_in_ods(document: bytes, sheet: str) -> Iterator[tuple[Place, Place]]:
    """Yield the corners of each range of merged cells."""
    if re.search(rb'-spanned="(?!1")', document):
        for top, left, cell, _ in _ods_cells(_xml(document), sheet):
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                yield (top, left), (top + height - 1, left + width - 1)


def _column_number(letters: str) -> int:
    """Count columns as a spreadsheet does: A is 1, and AA is 27."""
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_cells(root: "Element", sheet: str) -> Iterator[tuple[int, int, "Element", int]]:
    """Yield each cell after its row and column, and how many rows repeat it."""
    table = next(own for own in root.iter(f"{_TABLE}table") if own.get(f"{_TABLE}name") == sheet)
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        left, height = 0, _count(row, "rows-repeated")
        for cell in row:
            yield top, left, cell, height
            left += _count(cell, "columns-repeated")
        top += height


def _count(element: "Element", what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _attribute(element: "Element", name: str) -> str:
    """Return an attribute in any namespace."""
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _xml(content: bytes) -> "Element":
    from xml.etree.ElementTree import fromstring

    return fromstring(content)
