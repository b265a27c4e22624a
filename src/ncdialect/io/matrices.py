"""Read and write distance matrices, in whichever format."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.files import PathLike, Source, as_path, write_atomically
from ncdialect._util.labels import clean_name
from ncdialect.clustering import to_nexus
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.io import matrix_lines
from ncdialect.io.delimited import Delimited, choose_table
from ncdialect.io.matrix_lines import significant_lines
from ncdialect.io.opening import Opener
from ncdialect.io.square_tables import read_square, square_lines
from ncdialect.io.workbooks import WORKBOOK_SUFFIXES
from ncdialect.io.writing import byte_order_mark, delimiter_for

MAX_MATRIX_BYTES = 4_000_000_000

_PHYLIP_SUFFIXES = (".phy", ".phylip", ".dist")
MATRIX_SUFFIXES = (".dif", *_PHYLIP_SUFFIXES)
"""The suffixes that only a matrix has."""


def read_matrix(
    path: PathLike, *, sheet: str | None = None, encoding: str | None = None
) -> DistanceMatrix:
    """Read a labelled square table, or a matrix in the format of L04, PHYLIP or CompLearn.

    The content shows the format. `NA` becomes NaN, and an asymmetric matrix stays so.
    """
    path, opener = as_path(path), Opener(encoding, MAX_MATRIX_BYTES)
    if sheet is not None or path.suffix.lower() in WORKBOOK_SUFFIXES:
        table = choose_table(opener, path, sheet)
        labels, values = read_square(table, list(significant_lines(table.content)))
    else:
        labels, values = _read_text(opener, path)
    labels = list(map(clean_name, labels))
    try:
        if "" in labels:
            raise InputError(f"Site {labels.index('') + 1} has no name.")
        return DistanceMatrix(labels, values, sources=tuple(opener.sources))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_text(opener: Opener, path: Path) -> tuple[list[str], Floats]:
    name, suffix = str(path), path.suffix.lower()
    content = opener.utf8(path, opener.read(path), "latin_1" if suffix == ".dif" else None)
    first = next(significant_lines(content), None)
    if first is None:
        raise InputError(f"{path} has only comments.")
    count = b"" if first.text.startswith(b"\t") else first.text.strip()
    size = int(count) if count.isdigit() and len(count) < 10 else 0
    matrix_lines.refuse_too_many(name, size)
    if size and (suffix == ".dif" or matrix_lines.is_dif(content, size)):
        return matrix_lines.read_dif(name, content, size)
    if size:
        return matrix_lines.read_phylip(name, list(significant_lines(content))[1:], size)
    if matrix_lines.is_complearn(first, sum(1 for _ in significant_lines(content))):
        return matrix_lines.read_complearn(name, list(significant_lines(content)))
    table = Delimited.of_text(name, content)
    return read_square(table, list(significant_lines(table.content)))


def write_matrix(matrix: DistanceMatrix, path: PathLike, *, inputs: Iterable[Source] = ()) -> Path:
    """Write a matrix in the format that the suffix names, with every digit of its distances.

    `.dif` is L04's format, `.phy` PHYLIP's and `.nex` Nexus, which cannot be read back. Any other
    file is a labelled square table, with commas for `.csv` and otherwise with tabs.
    """
    if not isinstance(matrix, DistanceMatrix):
        raise InputError(f"write_matrix takes a DistanceMatrix and a path, not {matrix!r:.60}.")
    if np.isinf(matrix.values).any():
        raise InputError("The matrix holds an infinite distance, which no format can store.")
    path = as_path(path)
    content = io.BytesIO()
    content.writelines(_lines(matrix, path))
    return write_atomically(path, content.getvalue(), [*matrix.sources, *inputs])


def _lines(matrix: DistanceMatrix, path: Path) -> Iterator[bytes]:
    suffix = path.suffix.lower()
    if suffix == ".dif":
        yield from matrix_lines.dif_lines(matrix)
    elif suffix in _PHYLIP_SUFFIXES:
        yield from matrix_lines.phylip_lines(matrix)
    elif suffix in (".nex", ".nexus"):
        yield to_nexus(matrix).encode()
    else:
        yield byte_order_mark(path, "".join(matrix.labels)).encode()
        yield from square_lines(matrix, delimiter_for(path))
