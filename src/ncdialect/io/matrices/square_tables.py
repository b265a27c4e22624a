"""Distance matrices as labelled square tables."""

from collections.abc import Iterator

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect._util.numerals import format_numbers, parse_numbers, thousands_mark
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, listed
from ncdialect.io.matrices.lines import Line, empty_matrix, mirrored
from ncdialect.io.options import Options
from ncdialect.io.sites.names import paired_names
from ncdialect.io.tables.delimited import Delimited, unescape_formulas
from ncdialect.io.tables.files import head_of
from ncdialect.io.tables.table import Table
from ncdialect.io.tables.writing import table_cell, table_line


def square_lines(matrix: DistanceMatrix, delimiter: str) -> Iterator[bytes]:
    """Yield a table with an empty corner, as Gabmap, pandas and R read it."""
    yield table_line(["", *matrix.labels], delimiter).encode()
    for label, row in zip(matrix.labels, matrix.values, strict=True):
        start = table_cell(label, delimiter) + delimiter
        yield start.encode() + format_numbers(row, delimiter.encode()) + b"\n"


def read_square(table: Delimited, lines: list[Line]) -> tuple[list[str], Floats]:
    """Read a table with sites along both edges. An empty half is filled from the other."""
    header, body = _header_and_body(table, lines)
    first = _first_filled(table.cells(body[0].text))
    names = [name for name in header if name.strip()]
    corner = len(names) > len(body) and bool(header[first : first + 1] == names[:1])
    places = [c for c, name in enumerate(header) if name.strip()][corner:]
    columns = np.array(places) - (places[0] if places[0] <= first else first + 1)
    if len(columns) != len(body):
        raise InputError(
            f"{table.name} is not square: row {body[0].number - 1} names {len(columns)} columns, "
            f"and {len(body)} rows follow. Nor does it list pairs of sites with their distances."
        )
    values, labels, counts = empty_matrix(table.name, len(body)), [], []
    rows = (table.unmasked(line.text.split(table.delimiter, first + 1)[-1]) for line in body)
    mark = thousands_mark(table.name, rows, b"\0")
    for row, line in enumerate(body):
        *start, rest = line.text.split(table.delimiter, first + 1)
        label, numbers = (start[first], rest) if len(start) > first else (rest, b"")
        labels += table.cells(label)
        cells = _numbers(table, line, numbers, first, mark)
        known = np.flatnonzero(~np.isnan(cells))
        if len(known) and known[-1] > columns[-1]:
            raise _ragged(table, line, first + 1 + known[-1], len(cells), len(body))
        kept = columns[columns < len(cells)]
        values[row, : len(kept)] = cells[kept]
        counts.append(len(kept))
    if not all(count <= max(row + 1, 1) for row, count in enumerate(counts)):
        for line, count in zip(body, counts, strict=True):
            if count < len(body):
                raise _ragged(table, line, first + 1 + count, count, len(body))
    return _in_row_order(table.name, labels, [header[place] for place in places], values)


def _header_and_body(table: Delimited, lines: list[Line]) -> tuple[list[str], list[Line]]:
    """Skip titles and footnotes, which have one cell and so cannot span the table."""
    head, blank = Table.of(head_of(table), Options()), table.delimiter + b" "
    if len(head.columns) < 2 or not len(head.body):
        raise InputError(
            f"{table.name} is no distance matrix: it is not a labelled square table, "
            "a list of pairs, or in the format of L04, PHYLIP or CompLearn."
        )
    body = [line for line in lines if line.number > head.header_row and line.text.strip(blank)]
    names = [name for name in head.header if name]
    # The last row of an upper triangle has one cell too.
    while body[1:] and table.delimiter not in (last := body[-1].text.strip(blank)):
        if table.cells(last) == names[-1:]:
            break
        body.pop()
    return head.sheet.row(head.top), body


def _first_filled(cells: list[str]) -> int:
    return next((column for column, cell in enumerate(cells) if cell.strip()), 0)


def _numbers(table: Delimited, line: Line, text: bytes, first: int, mark: bytes) -> Floats:
    def locate(place: int) -> str:
        return f"{table.name}, row {line.number}, column {first + place + 2}"

    return np.array(
        parse_numbers(table.unmasked(text).replace(b"%", b""), b"\0", locate, mark), float
    )


def _ragged(table: Delimited, line: Line, column: int, found: int, size: int) -> InputError:
    return InputError(
        f"{table.name}, row {line.number}, column {column + 1}: "
        f"the row is ragged, with {found} distances for {size} sites."
    )


def _in_row_order(
    name: str, rows: list[str], columns: list[str], values: Floats
) -> tuple[list[str], Floats]:
    rows, columns = (unescape_formulas(list(map(clean_name, names))) for names in (rows, columns))
    if rows != columns:
        spelled = paired_names(rows, columns)
        if not len(spelled) == len(rows) == len(columns):
            unmatched = listed(sorted(set(rows) ^ set(columns)) or rows)
            raise InputError(
                f"{name}: rows and columns need the same names, once each, "
                f"but differ in {unmatched}."
            )
        place = {label: column for column, label in enumerate(columns)}
        values = values[:, [place[spelled[label]] for label in rows]]
    return rows, mirrored(values)
