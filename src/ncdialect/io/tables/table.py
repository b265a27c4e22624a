"""Find the header of a table, whatever the table holds."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice

import attrs
import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.labels import numbered
from ncdialect._util.numerals import as_number
from ncdialect.errors import InputError, Question, warn
from ncdialect.io.headers import OF_SITES, SYNONYMS, find_roles, header_key, topic_of
from ncdialect.io.options import OF_SITE_FILES, Column, Options, find_column
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet

# A row that has `wort` or `mot` again and again holds the forms of that item.
_SUBHEADERS = {*SYNONYMS["form"]}.difference(SYNONYMS["item"]) | {"word"}
_TITLE_CELLS = 100
_OFFERED_READINGS = 6
_LISTED_COLUMNS, _LISTED_CELLS, _LISTED_CHARACTERS = 12, 3, 24


@attrs.frozen(eq=False, slots=False)
class Table:
    """A name for each column, which may be empty, and the rows of data.

    `sheet` has every row, and `top` is the header's among them, or -1. `width` is how many cells a
    row may have. `left_out` are the columns that a second header calls something other than forms.
    """

    sheet: Sheet
    top: int
    header: list[str]
    body: Sheet
    width: int
    left_out: tuple[int, ...] = ()

    @classmethod
    def of(cls, sheet: Sheet, options: Options) -> "Table":
        """Find the header. Where columns go by number, there may be none."""
        if options.is_exact:
            return cls.under(sheet, int(sheet.commented.argmin()))
        top = _find_header(sheet, [column for _, column in options.assigned])
        table = _with_one_header(_with_corner(cls.under(sheet, top)))
        keys = [c for role, c in options.assigned if role in (*OF_SITE_FILES, "item")]
        if keys and all(isinstance(key, int) for key in keys) and table.starts_with_data():
            return table.without_header()
        return table

    @classmethod
    def under(cls, sheet: Sheet, top: int) -> "Table":
        """Take a row as the header, and leave out comments, repeated headers and footnotes."""
        body = sheet.take(slice(top + 1, None))
        dropped = body.commented | (body.codes == sheet.codes[:, [top]]).all(axis=0)
        # Survey programs add a row of the questions, and one of their own names for them.
        for row in range(min(len(body), 2)):
            is_again = (body.codes[:, row] == sheet.codes[:, top]) & (sheet.codes[:, top] != 0)
            dropped[row] |= is_again[:3].sum() == 3 or body.row(row)[0].startswith('{"')
        dropped[_start_of_footnotes(body) :] = True
        body = body.take(~dropped) if dropped.any() else body
        return cls(sheet, top, sheet.row(top), body, int(sheet.lengths[top]))

    def without_header(self) -> "Table":
        """Take the header as the first row of data."""
        body = self.sheet.take(np.isin(self.sheet.rows, [self.header_row, *self.body.rows]))
        return Table(self.sheet, -1, [""] * len(self.header), body, len(self.header))

    def starts_with_data(self) -> bool:
        """Tell whether the header's cells are like those below: numbers, or found there again."""
        if self.top < 0 or not len(self.body) or _is_corner(self.header[0]):
            return False
        if self.header == list(map(str, range(len(self.header)))):  # As pandas names columns.
            return False
        first = self.sheet.codes[:, [self.top]]
        recurs = ((self.body.codes == first) & (first != 0)).any(axis=1)
        is_numeric = list(map(_is_number, self.header))
        return bool(any(recurs[:2]) or (recurs | is_numeric).sum() > max(1, len(recurs) / 4))

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def header_row(self) -> int:
        """The header's number in the file."""
        return int(self.sheet.rows[max(self.top, 0)])

    @cached_property
    def columns(self) -> list[int]:
        """The columns that have a name or a cell."""
        is_filled = np.asarray(self.body.codes.any(axis=1))
        return [column for column, name in enumerate(self.header) if name or is_filled[column]]

    def with_rows(self, kept: Ints) -> "Table":
        return attrs.evolve(self, body=self.body.take(kept))

    def turned(self, labels: int, columns: Sequence[int]) -> "Table":
        """Return some columns as rows, under the header that the column `labels` holds."""
        body, rows = self.body, [self.header_row, *self.body.rows]
        names = [len(body.texts) + column if self.header[column] else 0 for column in columns]
        turned = Sheet(
            self.name,
            body.texts + self.header,
            np.vstack([np.array(names, body.codes.dtype), body.codes[list(columns)].T]),
            np.array(columns, np.intp),
            np.full(len(columns), len(rows)),
            np.zeros(len(columns), bool),
            lambda column, row: f"{self.name}, row {rows[row]}, column {column + 1}",
        )
        return Table(self.sheet, self.top, ["", *body.column(labels)], turned, len(rows))

    def free(self, taken: Container[int]) -> list[int]:
        """Return the columns that have a name or a cell, and no role yet."""
        return [column for column in self.columns if column not in taken]

    def which_columns(self, doubt: str, readings: Iterable[Mapping[str, int]]) -> Question:
        """Ask which of several ways to give columns their roles is right."""
        answers = [
            (
                ", ".join(f"{self.title(column)} is the {role}" for role, column in roles.items()),
                {"columns": {role: self.option_for(column) for role, column in roles.items()}},
            )
            for roles in islice(readings, _OFFERED_READINGS)
        ]
        return Question(doubt, answers, self.listing())

    def option_for(self, column: int) -> Column:
        """Name a column as an option would: by its header where that is safe, else by number."""
        name = self.header[column]
        is_safe = re.search(r"\D", name) and "," not in name
        return name if is_safe and find_column(self.header, name) == column else column + 1

    def title(self, column: int) -> str:
        """Name a column in a message."""
        return repr(self.header[column]) if self.header[column] else f"column {column + 1}"

    def by_header(self, roles: dict[int, str]) -> dict[str, str]:
        """Key the roles of columns by their headers, in the table's order."""
        names = numbered(self.header[column] or f"column {column + 1}" for column in sorted(roles))
        return dict(zip(names, (roles[column] for column in sorted(roles)), strict=True))

    def listing(self) -> str:
        """List the first and last columns by number, each with a few of its cells."""
        columns, lines = self.columns, []
        for column in dict.fromkeys(columns[: _LISTED_COLUMNS - 2] + columns[-2:]):
            cells = dict.fromkeys(filter(None, self.body.decoded(self.body.codes[column, :200])))
            shown = [self.header[column], *list(cells)[:_LISTED_CELLS]]
            name, *examples = (" ".join(cell.split())[:_LISTED_CHARACTERS] for cell in shown)
            lines.append(f"{column + 1:4}  {name or '(no header)'}: {', '.join(examples)}")
        if len(columns) > _LISTED_COLUMNS:
            lines.insert(-2, "   …")
        return "\n".join(lines)

    def check_rows(self, needed: int) -> None:
        """Refuse rows that are ragged or lack the first `needed` cells, and name any lost to #."""
        if not len(self.body):
            raise InputError(f"{self.name} needs a header, and rows under it.")
        self.body.refuse_ragged(needed, self.width)
        sheet = self.sheet
        rows = np.flatnonzero(sheet.commented & (sheet.lengths == self.width))
        if len(rows := rows[sheet.codes[1:, rows].any(axis=0) & (rows != self.top)]):
            warn(
                f"{self.name}, row {sheet.rows[rows[0]]}: {sheet.row(rows[0])[0]!r} starts with "
                f"#, so the row is skipped as a comment ({len(rows)} such in all). "
                "Put the cell in double quotes if it is data."
            )


def _find_header(sheet: Sheet, named: Iterable[Column]) -> int:
    """Return the first row that spans the table, unless it is a title over a plainer header."""
    rows: list[int] = np.flatnonzero(~sheet.commented)[:HEADER_ROWS].tolist() or [0]
    filled = sheet.codes[:, rows] != 0
    first = int(filled.any(axis=1).argmax())
    spans = filled[first + 1 :].sum(axis=0)
    top = int(np.argmax(2 * spans >= spans.max()))
    names = {header_key(name) for name in named if isinstance(name, str)}

    def roles(row: int) -> int:
        cells = list(filter(None, sheet.row(row)))
        if len(set(cells)) < 0.75 * len(cells):
            return 0  # The forms of one item, such as `woord`, `wort` and `ort`.
        return len(find_roles(cells, {})) + len(names.intersection(map(header_key, cells)))

    for later in range(top + 1, len(rows) - 1):
        above, cells = sheet.row(rows[top]), sheet.row(rows[later])
        if filled[:, top:later].sum() > _TITLE_CELLS and later > top + 1:
            break
        if above[first] and _is_corner(above[first]) and spans[top] > 0.7 * spans.max():
            break
        is_short = 2 * spans[top] <= spans.max() and not _is_corner(above[first])
        is_title = is_short or _is_overline(above[first + 1 :], cells[first + 1 :])
        if (is_title and later == top + 1 and _is_corner(cells[first])) or (
            above[first] and not roles(rows[top]) and roles(rows[later]) > 1
        ):
            top = later
    row = rows[top]
    if row and not _is_corner(sheet.row(row)[first]) and _is_header_with_hash(sheet, row - 1):
        return row - 1
    return rows[top - (top > 0 and _is_subheader(sheet.row(row)))]


def _is_corner(name: str) -> bool:
    return not name or (topic_of(name) in (*OF_SITES, "item") and " " not in name)


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and as_number(cell.encode()) is not None


def _is_overline(cells: list[str], names: list[str]) -> bool:
    """Above their names, columns may be numbered, or have a title over each few."""
    cells, distinct = list(filter(None, cells)), set(filter(None, names))
    is_numbered = cells == list(map(str, range(1, len(cells) + 1))) and len(cells) > 1
    is_plainer = len(set(cells)) <= 0.7 * len(distinct) and not _is_subheader(names)
    return (is_numbered or is_plainer) and not any(map(_is_number, distinct))


def _is_header_with_hash(sheet: Sheet, row: int) -> bool:
    """A header looks like a comment if it starts with `#site`, or with `#` over row numbers."""
    corner, below = sheet.row(row)[0], sheet.row(row + 1)[0]
    if not sheet.commented[row] or np.count_nonzero(sheet.codes[:, row]) < len(sheet.codes) - 1:
        return False
    is_numbered = corner == "#" and re.fullmatch(r"\D?\d+\.?", below)
    is_named = corner != "#" and _is_corner(corner.lstrip("# "))
    is_long = corner.startswith("#") and len(find_roles(sheet.row(row), {})) > 2
    return bool((is_numbered or is_named or is_long) and sheet.codes[1:, row].any())


def _is_subheader(cells: list[str]) -> bool:
    """Under each name, a second header has the same few words: `form, cog, form, cog`."""
    keys = [header_key(cell) for cell in cells[:HEADER_ROWS] if cell]
    return max(map(keys.count, _SUBHEADERS.intersection(keys)), default=0) > max(1, len(keys) / 5)


def _start_of_footnotes(body: Sheet) -> int:
    """Footnotes are the last rows, of one cell each, after an empty row."""
    start = len(body)
    for row in range(len(body) - 1, max(len(body) - HEADER_ROWS, 0), -1):
        if np.count_nonzero(body.codes[:, row]) > 1:
            break
        if body.rows[row] > body.rows[row - 1] + 1:
            start = row
    return start


def _with_corner(table: Table) -> Table:
    """Shift a header that has no cell over the names of the rows, as R and Gabmap write it."""
    header, body = table.header, table.body
    past = max(column for column, name in enumerate(header) if name) + 1
    if past == len(header) or not len(body) or _is_subheader(body.row(0)):
        return table
    is_longer = 2 * np.count_nonzero(body.lengths > table.width) > len(body)
    is_filled = 2 * np.count_nonzero(body.codes[past]) > len(body)
    if not (is_longer and body.codes[past].any() and body.counts_rows(0)):
        if _is_corner(header[0]) or not (is_longer or is_filled):
            return table
        if not is_longer:
            warn(
                f"{table.sheet.place(table.top, past)}: the last column has no name, so the header "
                f"was read as lacking its corner, with {header[0]!r} over column 2. "
                "Add the corner to confirm."
            )
    return attrs.evolve(table, header=["", *header[:-1]], width=table.width + 1)


def _with_one_header(table: Table) -> Table:
    """Of the columns under one name, keep that which a second header calls the form."""
    if len(table.body) < 2 or not _is_subheader(below := table.body.row(0)):
        return table
    keys = list(map(header_key, below))
    form = next(name for name in (*SYNONYMS["form"][1:], "form") if keys.count(name) > 1)
    first = next(column for column, key in enumerate(keys) if keys.count(key) > 1 and key)
    names, left_out, above = [], [], ""
    for column, (upper, lower) in enumerate(zip(table.header, below, strict=True)):
        above = upper or above
        if column < first or keys[column] == form:
            names.append(above if column >= first else lower or upper)
        else:
            names.append(f"{above} {lower}")
            left_out.append(column)
    body, width = table.body.take(slice(1, None)), max(table.width, int(table.body.lengths[0]))
    return Table(table.sheet, table.top, names, body, width, tuple(left_out))
