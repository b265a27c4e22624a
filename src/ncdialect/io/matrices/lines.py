"""Distance matrices as lines of text: square tables, L04's `.dif`, PHYLIP and CompLearn."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect._util.numerals import as_number, format_numbers, parse_numbers, thousands_mark
from ncdialect.data.atlas import MAX_SITES
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, LimitError, listed
from ncdialect.io.options import Options
from ncdialect.io.sites.tables import paired_names
from ncdialect.io.tables.delimited import Delimited, unescape_formulas
from ncdialect.io.tables.files import head_of
from ncdialect.io.tables.table import Table
from ncdialect.io.tables.writing import table_cell, table_line

_PHYLIP_NAME = 10
_COMMENT = re.compile(rb"^[ \t]*+(?:#[^\n]*+)?\n", re.MULTILINE)


class Line(NamedTuple):
    number: int
    text: bytes

    def place(self, name: str, skipped: int, cell: int) -> str:
        """Name one of the cells that follow some others, for a message."""
        return f"{name}, row {self.number}, column {skipped + cell + 1}"


def significant_lines(content: bytes) -> Iterator[Line]:
    """Yield the lines that are neither blank nor comments."""
    for number, text in enumerate(io.BytesIO(content), 1):
        if not text.isspace() and not text.startswith(b"#"):
            yield Line(number, text.removesuffix(b"\n"))


def refuse_too_many(name: str, size: int) -> None:
    if size > MAX_SITES:
        raise LimitError(f"{name} has {size:,} sites; the limit is {MAX_SITES:,}.")


def empty_matrix(name: str, size: int) -> Floats:
    """Return a matrix of unknown distances."""
    refuse_too_many(name, size)
    return np.full((size, size), np.nan)


def _mirrored(values: Floats) -> Floats:
    """Fill a wholly unknown half from the other half, and then an unknown diagonal with 0."""
    unknown = np.isnan(values)
    for half in (below := np.tri(len(values), k=-1, dtype=bool), below.T):
        if unknown[half].all() and not unknown[half.T].all():
            values[half] = values.T[half]
            np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
            break
    return values


def is_one_triangle(matrix: DistanceMatrix) -> bool:
    """Tell whether a matrix is symmetric with a diagonal of 0."""
    return matrix.is_symmetric and not matrix.values.diagonal().any()


def dif_lines(matrix: DistanceMatrix) -> Iterator[bytes]:
    """Yield L04's format: the size, the labels, and the lower triangle with a value a line."""
    values = matrix.values
    if not is_one_triangle(matrix):
        raise InputError(
            "A .dif file holds a symmetric matrix with a diagonal of 0. "
            "Write a .tsv file, or average the halves with symmetrised()."
        )
    yield b"%d\n" % len(matrix)
    for label in matrix.labels:
        yield re.sub(r"[^ -~]|^#|&(?=#)", lambda m: f"&#{ord(m[0])};", label).encode() + b"\n"
    for row in range(1, len(matrix)):
        yield format_numbers(values[row, :row], b"\n") + b"\n"


def _read_dif(name: str, content: bytes, size: int) -> tuple[list[str], Floats]:
    """Read L04's format."""
    head = list(islice(significant_lines(content), size + 1))
    rest = content.split(b"\n", head[-1].number)[head[-1].number :]
    text = b"".join(rest).strip()
    if b"#" in text or b"\n\n" in text:
        text = _COMMENT.sub(b"", text + b"\n").strip()
    ends = np.flatnonzero(np.frombuffer(text and text + b"\n", np.uint8) == ord("\n"))
    if len(head) <= size or len(ends) != size * (size - 1) // 2:
        raise InputError(
            f"{name}: {size} sites need {size} labels and {size * (size - 1) // 2} distances, "
            f"but the file has {len(head) - 1} and {len(ends)}."
        )
    mark = thousands_mark(name, io.BytesIO(text), b"\n")

    def locate(skipped: int, cell: int) -> str:
        line = next(islice(significant_lines(content), size + 1 + skipped + cell, None), head[-1])
        return f"{name}, row {line.number}"

    values, start, done = empty_matrix(name, size), 0, 0
    for row in range(1, size):
        end = ends[done + row - 1]
        numbers = parse_numbers(text[start:end], b"\n", partial(locate, done), mark)
        values[row, :row] = values[:row, row] = numbers
        start, done = end + 1, done + row
    np.fill_diagonal(values, 0)
    return [re.sub(r"&#(\d{1,7});", _character, line.text.decode()) for line in head[1:]], values


def _character(reference: re.Match[str]) -> str:
    point = int(reference[1])
    return chr(point) if 0 < point < 0xD800 or 0xDFFF < point <= 0x10FFFF else reference[0]


def phylip_lines(matrix: DistanceMatrix) -> Iterator[bytes]:
    """Yield relaxed PHYLIP. A name ends at a space there, so its own are written as `%20`."""
    yield b"%5d\n" % len(matrix)
    for label, row in zip(matrix.labels, matrix.values, strict=True):
        word = re.sub(r"[\s%]|^#", lambda match: quote(match[0]), label)
        yield f"{word:{_PHYLIP_NAME}} ".encode() + format_numbers(row, b" ") + b"\n"


def read_words(name: str, content: bytes, is_dif: bool) -> tuple[list[str], Floats] | None:
    """Read L04's, PHYLIP's or CompLearn's format, if the text is in one of them."""
    if not (first := next(significant_lines(content), None)):
        raise InputError(f"{name} has only comments.")
    count = b"" if first.text.startswith(b"\t") else first.text.strip()
    if size := int(count) if count.isdigit() and len(count) < 10 else 0:
        refuse_too_many(name, size)
        # In PHYLIP's format, at least the last site has a name and numbers.
        after = list(islice(significant_lines(content), size + 1, 2 * size + 1))
        if is_dif or (after and all(as_number(line.text) is not None for line in after)):
            return _read_dif(name, content, size)
        return _read_phylip(name, list(significant_lines(content))[1:], size)
    # CompLearn has no header: the first of n lines already has a name and n numbers.
    if words := first.text.split()[1:]:
        lines = list(significant_lines(content)) if None not in map(as_number, words) else []
        if len(lines) == len(words):
            return _named_rows(name, lines, [len(lines)] * len(lines))
    return None


def _read_phylip(name: str, lines: list[Line], size: int) -> tuple[list[str], Floats]:
    """Read square or lower-triangular PHYLIP, with strict or relaxed names."""
    if len(lines) > size:  # A row may run on over lines that hold numbers alone.
        rows: list[list[Line]] = []
        for line in lines:
            word = line.text.split()[0]
            if not rows or as_number(word) is None or not (line.text[:1].isspace() or b"." in word):
                rows.append([])
            rows[-1].append(line)
        lines = [Line(row[0].number, b" ".join(line.text for line in row)) for row in rows]
    if len(lines) != size:
        raise InputError(f"{name} announces {size} sites, but has rows for {len(lines)}.")
    words, last_words = lines[0].text.split(), lines[-1].text.split()
    first, last = (sum(as_number(w) is not None for w in own[1:]) for own in (words, last_words))
    if size > 2 and first - last >= size - 1 > last:
        raise InputError(
            f"{name} is an upper-triangular PHYLIP matrix, which is not read. Have its program "
            "write a square or lower-triangular one, or convert it: reverse the order of the "
            "rows, and of the numbers in each row."
        )
    is_square = len(words) > size or (len(words) == size > 1 and b"." in words[-1])
    is_square = is_square and as_number(words[1 - size]) is not None
    has_diagonal = len(words) > 1 and as_number(words[-1]) == 0
    counts = [size if is_square else row + has_diagonal for row in range(size)]
    labels, values = _named_rows(name, lines, counts)
    if not is_square:
        np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    return list(map(unquote, labels)), values if is_square else _mirrored(values)


def _named_rows(name: str, lines: list[Line], counts: list[int]) -> tuple[list[str], Floats]:
    """Read so many numbers from the end of each line, and what stands before them as its name."""
    labels, values = [], empty_matrix(name, len(lines))
    rows = (b" ".join(line.text.rsplit(None, n)[1:]) for line, n in zip(lines, counts, strict=True))
    mark = thousands_mark(name, rows, b" ")
    for row, (line, count) in enumerate(zip(lines, counts, strict=True)):
        label, *cells = line.text.rsplit(None, count)
        if len(cells) < count and re.fullmatch(rb"\d+\.\d+", label[_PHYLIP_NAME:]):
            label, cells = label[:_PHYLIP_NAME], [label[_PHYLIP_NAME:], *cells]
        if len(cells) < count or re.search(rb"\s\d+\.\d+\s*$", label):
            where = f"{name}, row {line.number}"
            raise InputError(f"{where}: the row is ragged; it needs a name and {count} distances.")
        if cells:
            locate = partial(line.place, name, 1)
            values[row, :count] = parse_numbers(b" ".join(cells), b" ", locate, mark)
        labels.append(clean_name(label.decode(errors="replace")))
    return labels, values


def square_lines(matrix: DistanceMatrix, delimiter: str) -> Iterator[bytes]:
    """Yield a table with an empty corner, as Gabmap, pandas and R read it."""
    yield table_line(["", *matrix.labels], delimiter).encode()
    for label, row in zip(matrix.labels, matrix.values, strict=True):
        start = table_cell(label, delimiter) + delimiter
        yield start.encode() + format_numbers(row, delimiter.encode()) + b"\n"


def read_square(table: Delimited, lines: list[Line]) -> tuple[list[str], Floats]:
    """Read a table with sites along both edges. An empty half is filled from the other."""
    header, body = _header_and_body(table, lines)
    first = next((c for c, cell in enumerate(table.cells(body[0].text)) if cell.strip()), 0)
    names = [name for name in header if name.strip()]
    corner = len(names) > len(body) and bool(header[first : first + 1] == names[:1])
    places = [c for c, name in enumerate(header) if name.strip()][corner:]
    columns = np.array(places) - (places[0] if places[0] <= first else first + 1)
    if (size := len(columns)) != len(body):
        raise InputError(
            f"{table.name} is not square: row {body[0].number - 1} names {len(columns)} columns, "
            f"and {len(body)} rows follow. Nor does it list pairs of sites with their distances."
        )
    values, labels, counts = empty_matrix(table.name, size), [], []
    rows = (table.unmasked(line.text.split(table.delimiter, first + 1)[-1]) for line in body)
    mark = thousands_mark(table.name, rows, b"\0")

    def ragged(line: Line, cell: int, found: int) -> InputError:
        where = line.place(table.name, first + 1, cell)
        return InputError(f"{where}: the row is ragged, with {found} distances for {size} sites.")

    for row, line in enumerate(body):
        *start, rest = line.text.split(table.delimiter, first + 1)
        label, text = (start[first], rest) if len(start) > first else (rest, b"")
        labels += table.cells(label)
        locate = partial(line.place, table.name, first + 1)
        text = table.unmasked(text).replace(b"%", b"")
        cells = np.array(parse_numbers(text, b"\0", locate, mark), float)
        known = np.flatnonzero(~np.isnan(cells))
        if len(known) and known[-1] > columns[-1]:
            raise ragged(line, known[-1], len(cells))
        kept = columns[columns < len(cells)]
        values[row, : len(kept)] = cells[kept]
        counts.append(len(kept))
    is_triangle = all(count <= row + 1 for row, count in enumerate(counts))
    for line, count in zip(body, counts, strict=True):
        if count < size and not is_triangle:
            raise ragged(line, count, count)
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
    return rows, _mirrored(values)
