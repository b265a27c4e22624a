"""Read a folder with a table for each site, and tell it from one of plain texts."""

import re
from collections.abc import Container, Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np

from ncdialect._util.arrays import offsets
from ncdialect._util.labels import folded_name, numbered
from ncdialect.data.atlas import MAX_SITES
from ncdialect.errors import LimitError, NcdialectError, Question, listed, quietly
from ncdialect.io.atlases.contents import is_phonetic, phonetic_share, sample_of, shows
from ncdialect.io.headers import SYNONYMS, find_roles, header_key, topic_of
from ncdialect.io.options import LONG, Column, Options
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table
from ncdialect.io.tables.workbooks import WORKBOOK_SUFFIXES
from ncdialect.io.texts import visible_paths

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
_NO_TABLE = re.compile(r"~\$.*|readme|licen[cs]e", re.IGNORECASE)
_FILES_TRIED = 3
_MOST_BESIDE_ITEMS = 3
_NEEDED = {"item", "form"}


def _tables_in(folder: Path) -> list[Path]:
    tables = [file for file in visible_paths(folder) if file.suffix.lower() in _TABLE_SUFFIXES]
    return [file for file in tables if file.is_file() and not _NO_TABLE.fullmatch(file.stem)]


def holds_word_lists(folder: InputFile) -> bool:
    """Word lists have a header for their forms, or else name the same items in one column."""
    try:
        with quietly():
            sheets = [folder.beneath(file).sheet for file in _tables_in(folder.path)[:_FILES_TRIED]]
    except NcdialectError:
        return False
    # Prose has commas too, but not as many in every line.
    sheets = [s for s in sheets if np.bincount(s.lengths)[2:].max(initial=0) > max(0.7 * len(s), 1)]
    headers = (Table.of(sheet, Options()).header for sheet in sheets)
    if any(find_roles(header, {}).keys() >= _NEEDED for header in headers):
        return True
    for first, second in list(pairwise(sheets))[:1]:
        for column in range(min(len(first.codes), len(second.codes)) - 1):
            shared = _shared([first, second], column)
            is_short = all(len(cell.split()) < 5 for cell in sample_of(first, column + 1))
            is_words = is_short and not shows("figure", sample_of(first, column))
            if is_words and len(first) > 2 and 2 * shared > max(len(first), len(second)):
                return True
    return False


def _shared(sheets: list[Sheet], column: int) -> int:
    """Count the cells that some sheets all have in a column."""
    cells = [set(sheet.column(column)) for sheet in sheets if column < len(sheet.codes)]
    return len(set.intersection(*cells)) if cells else 0


def folder_table(folder: InputFile, options: Options, others: Container[Path]) -> Table:
    """Join a folder's word lists into one long table. `others` are files that are no word list."""
    files = [file for file in _tables_in(folder.path) if file.resolve() not in others]
    if len(files) > MAX_SITES:
        raise LimitError(f"{folder.path} holds {len(files):,} tables; the limit is {MAX_SITES:,}.")
    sheets = [folder.beneath(file).sheet for file in files]
    start_alike = len({tuple(sheet.row(0)) for sheet in sheets}) == 1 < len(sheets)
    lists = [_word_list(sheet, options, sheets[:2], start_alike) for sheet in sheets]
    has_sites = all("site" in columns for columns, _ in lists)
    names = {"site": "site"} | {header_key(name): name for columns, _ in lists for name in columns}
    # Files that name one site may be its speakers, or the villages of one language.
    sites = [set(body.column(columns["site"])) for columns, body in lists if has_sites]
    names |= {"file": "file"} if len(set().union(*sites)) < sum(map(len, sites)) else {}
    rows: list[Iterable[str]] = [names.values()]
    for file, (columns, body) in zip(files, lists, strict=True):
        cells = {header_key(name): body.column(column) for name, column in columns.items()}
        stems = [file.stem] * len(body)
        cells = {"file": stems} | cells if has_sites else cells | {"site": stems}
        rows += zip(*(cells.get(key, [""] * len(body)) for key in names), strict=True)
    starts = offsets(np.array([len(body) for _, body in lists], np.intp)) + 2

    def cell_name(row: int, _: int) -> str:
        file = int(np.searchsorted(starts, row, "right")) - 1
        return f"{files[file]}, row {lists[file][1].rows[row - starts[file]]}"

    return Table.under(attrs.evolve(Sheet.of_rows(str(folder.path), rows), cell_name=cell_name), 0)


def column_numbers(options: Options) -> list[tuple[str, Column]]:
    """Return the item's and the form's column where they go by number, which is that in a file."""
    return [(role, own) for role, own in options.assigned if role in _NEEDED and type(own) is int]


def _word_list(
    sheet: Sheet, options: Options, some: list[Sheet], start_alike: bool
) -> tuple[dict[str, int], Sheet]:
    """Return the columns of one of some lists, by the usual names for their roles, and its rows."""
    named = {role: name for role, name in options.columns.items() if role != "site"}
    numbers = tuple(column_numbers(options))
    table = Table.of(sheet, Options(assigned=(*named.items(), *numbers)))
    header, topics = list(table.header), list(map(topic_of, table.header))
    given = Options(assigned=numbers).roles_in(sheet.name, header)
    free = ["" if column in given else name for column, name in enumerate(header)]
    roles = find_roles(free, named, ("item", "form", "site")) | {r: c for c, r in given.items()}
    if "item" not in roles and "gloss" in topics:
        roles["item"] = topics.index("gloss")
    unknown = [column for column, name in enumerate(header) if name and not topics[column]]
    lacking = _NEEDED - roles.keys()
    if len(unknown) == len(lacking) == 1 and not phonetic_share([header[unknown[0]]]):
        roles[lacking.pop()] = unknown[0]
    if lacking:
        first = int(shows("figure", sample_of(sheet, 0)))
        is_title = [folded_name(name) == folded_name(Path(sheet.name).stem) for name in header]
        is_glossary = "item" in roles and "gloss" in topics and not (start_alike or any(is_title))
        if len(header) - first != 2 or is_glossary or {"site", "lat"} & {*find_roles(header, {})}:
            item, *others = sorted(table.columns[first:] or [0], key=lambda c: -_shared(some, c))
            is_list = start_alike and len(others) <= _MOST_BESIDE_ITEMS
            raise table.which_columns(
                f"{sheet.name} is no word list by its headers: it needs items and forms. "
                "Move it out of the folder, or name the one table that has all the forms.",
                [{"item": item, "form": form} for form in sorted(others) if is_list],
            )
        # The items are what the lists share, and so is a header, which sounds like no form.
        form, item = sorted([first + 1, first], key=partial(_shared, some))
        if start_alike and not (options.layout or is_phonetic(header) or table.starts_with_data()):
            names = {"item": header[item], "form": header[form]}
            raise Question(
                f"{sheet.name}: the first row, {listed(header)}, is the same in the other lists.",
                [("it is the header", {"columns": names}), ("it is an item", {"layout": LONG})],
            )
        table = table if is_title[form] else table.without_header()
        return {"item": item, "form": form}, table.body
    if len(table.body):
        table.check_rows(roles["item"] + 1)
    for role, column in roles.items():
        # A question about the column of forms must call it what the files do.
        is_usual = role == "form" and not numbers and header_key(header[column]) in SYNONYMS[role]
        if not (start_alike and is_usual):
            header[column] = named.get(role, role)
    return {name: c for c, name in enumerate(numbered(n or "number" for n in header))}, table.body
