"""Read a table as its metadata describes it, by the W3C's CSV on the Web (CSVW)."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from ncdialect.errors import InputError, listed
from ncdialect.io.tables.opening import Opener

Description = Mapping[str, Any]

_INHERITED = ("null", "separator", "default")


@attrs.frozen
class DescribedColumn:
    """A column's cells, and what the metadata says of them."""

    name: str
    term: str
    cells: Sequence[str]
    nulls: frozenset[str] = frozenset()
    separator: str | None = None
    default: str = ""

    def texts(self) -> Sequence[str]:
        """Return the cells, with an empty one for each null."""
        cells = list(map(str.strip, self.cells))
        if not self.default and self.nulls <= {""}:
            return cells
        filled = (cell or self.default for cell in cells)
        return ["" if cell in self.nulls else cell for cell in filled]

    def values(self, cell: str) -> list[str]:
        """Return the values that one of `texts` lists."""
        parts = map(str.strip, cell.split(self.separator)) if self.separator else [cell]
        return [part for part in parts if part and part not in self.nulls]


class DescribedTable(NamedTuple):
    """`lines` holds the line in the file of the header, and then of each row."""

    name: str
    columns: list[DescribedColumn]
    lines: list[int]


def term_of(url: str | None) -> str:
    """Return the last word of a term's URL, such as `FormTable`."""
    return (url or "").rpartition("#")[2]


def read_table(
    opener: Opener, name: str, content: bytes, group: Description, table: Description
) -> DescribedTable:
    """Read one `table` of a `group`, whose dialect and column properties it inherits."""
    dialect = table.get("dialect") or group.get("dialect") or {}
    schema = table.get("tableSchema") or group.get("tableSchema") or {}
    described = [column for column in schema.get("columns", ()) if not column.get("virtual")]
    if not str(dialect.get("encoding", "utf-8")).lower().startswith("utf-8"):
        opener = attrs.evolve(opener, encoding=opener.encoding or dialect["encoding"])
    numbered = list(_rows(name, opener.utf8(name, content).decode(), dialect))
    header_rows = dialect.get("headerRowCount", 1 if dialect.get("header", True) else 0)
    if header_rows and numbered:
        line, header = numbered[0]
    else:
        line, header = 1, [_names(column)[0] for column in described]
    lines, rows = [own[0] for own in numbered[header_rows:]], [o[1] for o in numbered[header_rows:]]
    for number, row in zip(lines, rows, strict=True):
        if len(row) != len(header):  # A row may end before its empty cells.
            if any(row[len(header) :]):
                raise InputError(
                    f"{name}, row {number}: the row is ragged, with {len(row)} cells "
                    f"under the {len(header)} headers {listed(header)}."
                )
            row[:] = (row + [""] * len(header))[: len(header)]
    inherited = {
        key: own[key] for own in (group, table, schema) for key in _INHERITED if key in own
    }
    cells = zip(*rows, strict=True) if rows else [()] * len(header)
    columns = [
        _column(title, inherited | description, own)
        for title, description, own in zip(header, _under(header, described), cells, strict=True)
    ]
    columns += [
        _column("", inherited | description, _virtual_cells(description, columns, len(rows)))
        for description in schema.get("columns", ())
        if description.get("virtual") and "cldf.clld.org" in description.get("propertyUrl", "")
    ]
    return DescribedTable(name, columns, [line, *lines])


def _virtual_cells(
    description: Description, columns: list[DescribedColumn], size: int
) -> list[str]:
    """Fill in a template such as `languages.csv#{Lect}`, and return the ID that it ends in."""
    texts = {column.name: column.texts() for column in columns}
    template = re.sub(r"\{#", "#{", description.get("valueUrl", ""))
    pieces = re.split(r"\{\+?(.*?)\}", re.split("[#/]", template)[-1])  # Text and names, by turns.
    parts = [texts.get(p, [""] * size) if n % 2 else [p] * size for n, p in enumerate(pieces)]
    return list(map("".join, zip(*parts, strict=True)))


def _rows(name: str, text: str, dialect: Description) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is neither skipped, blank nor a comment, with its line."""
    lines = io.StringIO(text).readlines()
    skipped, comment = dialect.get("skipRows", 0), dialect.get("commentPrefix", "#")
    quote, doubles = dialect.get("quoteChar", '"'), dialect.get("doubleQuote", True)
    first_line = "".join(lines[skipped : skipped + 1])
    usual = "," if "," in first_line else max(",\t;", key=first_line.count)
    reader = csv.reader(
        lines[skipped:],
        delimiter=dialect.get("delimiter", usual).replace("\\t", "\t"),
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        doublequote=doubles,
        escapechar=None if doubles else "\\",
        skipinitialspace=dialect.get("skipInitialSpace", False),
        strict=True,
    )
    start, margin = skipped, dialect.get("skipColumns", 0)
    try:
        for row in reader:
            if any(map(str.strip, row)) and not (comment and lines[start].startswith(comment)):
                yield start + 1, row[margin:] if margin else row
            start = skipped + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, row {start + 1}: a quote is out of place ({error}).") from None


def _names(column: Description) -> list[str]:
    """Return a column's name and titles. Those may be a text, a list, or either by language."""
    titles = column.get("titles", [])
    names = [column["name"]] if "name" in column else []
    for own in titles.values() if isinstance(titles, dict) else [titles]:
        names += [own] if isinstance(own, str) else own
    return names or [""]


def _under(header: Sequence[str], described: Sequence[Description]) -> list[dict[str, Any]]:
    """Return the description of each column: found by its name or a title, or else by place."""
    found = []
    for title in map(str.strip, header):
        same = [column for column in described if title in _names(column)] or [
            column for column in described if title.casefold() in map(str.casefold, _names(column))
        ]
        found.append(dict(same[0]) if same else {})
    if len(header) == len(described):
        for place, column in enumerate(described):
            if not found[place] and column not in found and "titles" not in column:
                found[place] = dict(column)
    return found


def _column(title: str, description: Description, cells: Sequence[str]) -> DescribedColumn:
    nulls = description.get("null") or []
    return DescribedColumn(
        str(description.get("name") or title).strip(),
        term_of(description.get("propertyUrl")),
        cells,
        frozenset([nulls] if isinstance(nulls, str) else nulls),
        description.get("separator"),
        str(description.get("default") or ""),
    )
