"""Distance matrices as lines of words: L04's `.dif`, PHYLIP and CompLearn."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect._util.numerals import as_number, format_numbers, parse_numbers, thousands_mark
from ncdialect.data.atlas import MAX_SITES
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, LimitError

_PHYLIP_NAME = 10
_BAND = 128
_COMMENT = re.compile(rb"^[ \t]*+(?:#[^\n]*+)?\n", re.MULTILINE)


class Line(NamedTuple):
    number: int
    text: bytes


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


def mirrored(values: Floats) -> Floats:
    """Fill a wholly unknown half from the other half, and then an unknown diagonal with 0."""
    unknown = np.isnan(values)
    for half in (below := np.tri(len(values), k=-1, dtype=bool), below.T):
        if unknown[half].all() and not unknown[half.T].all():
            values[half] = values.T[half]
            np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
            break
    return values


def is_one_triangle(values: Floats) -> bool:
    """Tell whether a matrix is symmetric with a diagonal of 0. Bands keep the copies small."""
    bands = (slice(start, start + _BAND) for start in range(0, len(values), _BAND))
    return not values.diagonal().any() and all(
        np.array_equal(values[band, : band.stop], values[: band.stop, band].T, equal_nan=True)
        for band in bands
    )


def dif_lines(matrix: DistanceMatrix) -> Iterator[bytes]:
    """Yield L04's format: the size, the labels, and the lower triangle with a value a line."""
    values = matrix.values
    if not is_one_triangle(values):
        raise InputError(
            "A .dif file holds a symmetric matrix with a diagonal of 0. "
            "Write a .tsv file, or average the halves with symmetrised()."
        )
    yield b"%d\n" % len(matrix)
    for label in matrix.labels:
        yield re.sub(r"[^ -~]|^#|&(?=#)", lambda m: f"&#{ord(m[0])};", label).encode() + b"\n"
    for row in range(1, len(matrix)):
        yield format_numbers(values[row, :row], b"\n") + b"\n"


def is_dif(content: bytes, size: int) -> bool:
    """Tell L04's format from PHYLIP's, where at least the last site has a name and numbers."""
    lines = islice(significant_lines(content), size + 1, 2 * size + 1)
    after = [line.text for line in lines]
    return bool(after) and all(as_number(text) is not None for text in after)


def read_dif(name: str, content: bytes, size: int) -> tuple[list[str], Floats]:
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
    values, start, done = empty_matrix(name, size), 0, 0
    for row in range(1, size):

        def locate(place: int, done: int = done) -> str:
            line = next(islice(significant_lines(content), size + 1 + done + place, None), head[-1])
            return f"{name}, row {line.number}"

        done += row
        numbers = parse_numbers(text[start : ends[done - 1]], b"\n", locate, mark)
        values[row, :row] = values[:row, row] = numbers
        start = ends[done - 1] + 1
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


def read_phylip(name: str, lines: list[Line], size: int) -> tuple[list[str], Floats]:
    """Read square or lower-triangular PHYLIP, with strict or relaxed names."""
    if len(lines) > size:
        lines = _unwrapped(lines)
    if len(lines) != size:
        raise InputError(f"{name} announces {size} sites, but has rows for {len(lines)}.")
    _refuse_upper_triangle(name, lines)
    values, words = empty_matrix(name, size), lines[0].text.split()
    is_square = len(words) > size or (len(words) == size > 1 and b"." in words[-1])
    is_square = is_square and as_number(words[1 - size]) is not None
    has_diagonal = len(words) > 1 and as_number(words[-1]) == 0
    counts = [size if is_square else row + has_diagonal for row in range(size)]
    labels = [unquote(label) for label in _fill(name, lines, counts, values)]
    if not is_square:
        np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    return labels, values if is_square else mirrored(values)


def _refuse_upper_triangle(name: str, lines: list[Line]) -> None:
    """Its first row has a number for each other site, and its last has none or the diagonal's."""
    first, last = (
        sum(as_number(word) is not None for word in line.text.split()[1:])
        for line in (lines[0], lines[-1])
    )
    if len(lines) > 2 and first - last >= len(lines) - 1 and last < len(lines) - 1:
        raise InputError(
            f"{name} is an upper-triangular PHYLIP matrix, which is not read. Have its program "
            "write a square or lower-triangular one, or convert it: reverse the order of the "
            "rows, and of the numbers in each row."
        )


def _unwrapped(lines: list[Line]) -> list[Line]:
    """A row may run on over lines that hold numbers alone."""
    rows: list[list[Line]] = []
    for line in lines:
        word = line.text.split()[0]
        if rows and as_number(word) is not None and (line.text[:1].isspace() or b"." in word):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [Line(row[0].number, b" ".join(line.text for line in row)) for row in rows]


def is_complearn(first: Line, count: int) -> bool:
    """With no header, the first of n lines already has a name and n numbers."""
    words = first.text.split()
    return len(words) == count + 1 and all(as_number(word) is not None for word in words[1:])


def read_complearn(name: str, lines: list[Line]) -> tuple[list[str], Floats]:
    """Read CompLearn's format, which need not be symmetric."""
    values = empty_matrix(name, len(lines))
    return _fill(name, lines, [len(lines)] * len(lines), values), values


def _fill(name: str, lines: list[Line], counts: list[int], values: Floats) -> list[str]:
    """Read so many numbers from the end of each line, and return what stands before them."""
    labels = []
    rows = (b" ".join(line.text.rsplit(None, n)[1:]) for line, n in zip(lines, counts, strict=True))
    mark = thousands_mark(name, rows, b" ")
    for row, (line, count) in enumerate(zip(lines, counts, strict=True)):
        where = f"{name}, row {line.number}"
        label, *cells = line.text.rsplit(None, count)
        if len(cells) < count and re.fullmatch(rb"\d+\.\d+", label[_PHYLIP_NAME:]):
            label, cells = label[:_PHYLIP_NAME], [label[_PHYLIP_NAME:], *cells]
        if len(cells) < count or re.search(rb"\s\d+\.\d+\s*$", label):
            raise InputError(f"{where}: the row is ragged; it needs a name and {count} distances.")

        def locate(place: int, where: str = where) -> str:
            return f"{where}, column {place + 2}"

        if cells:
            values[row, :count] = parse_numbers(b" ".join(cells), b" ", locate, mark)
        labels.append(clean_name(label.decode(errors="replace")))
    return labels
