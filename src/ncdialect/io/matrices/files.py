"""Read and write distance matrices, in whichever format."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from numpy.lib import format as npy

from ncdialect._util.arrays import Floats
from ncdialect._util.files import PathLike, Source, as_path, atomic_file
from ncdialect._util.labels import clean_name
from ncdialect._util.progress import Progress
from ncdialect.clustering import to_nexus
from ncdialect.data.matrix import DistanceMatrix, square_of
from ncdialect.errors import InputError, Question, unknown_name
from ncdialect.io.matrices.lines import (
    dif_lines,
    is_one_triangle,
    phylip_lines,
    read_square,
    read_words,
    refuse_too_many,
    significant_lines,
    square_lines,
)
from ncdialect.io.matrices.pair_lists import MAX_PAIR_COLUMNS, find_pairs, read_pairs
from ncdialect.io.options import Settings, asking
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.files import InputFile, sources_of
from ncdialect.io.tables.opening import (
    NO_TABLES,
    damaged_as_input_error,
    in_file,
    open_archive,
    refuse_unread,
)
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet
from ncdialect.io.tables.workbooks import is_workbook
from ncdialect.io.tables.writing import byte_order_mark, delimiter_for

MAX_MATRIX_BYTES = 4_000_000_000
VALUES = ("distances", "similarities")

_PHYLIP_SUFFIXES = (".phy", ".phylip", ".dist", ".dst")
MATRIX_SUFFIXES = (".npz", ".dif", *_PHYLIP_SUFFIXES)
"""The suffixes that only a matrix has."""
_DOUBLE = np.dtype("<f8")


def read_matrix(
    path: PathLike,
    *,
    values: Literal["distances", "similarities"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> DistanceMatrix:
    """Read a matrix of distances. The content shows the format.

    `NA` becomes NaN, and an asymmetric matrix stays so.

    Args:
        path: A labelled square table, a list of pairs with their distances, an `.npz` file, or a
            matrix of RuG/L04, PHYLIP, LingPy or CompLearn.
        values: What the numbers are, where the diagonal does not show it. Similarities are taken
            from 1, or from 100 if any is above 1.
        sheet: The sheet of a workbook: by default the largest visible one.
        encoding: The encoding of a file that is not Unicode: by default it is guessed.

    Returns:
        The labels and distances, with the file in `sources`.

    Raises:
        InputError: The file is no matrix, or its numbers can be read in two ways.
        LimitError: It has more than 4 GB or 20,000 sites.

    Example:
        >>> import ncdialect as nd
        >>> rows = [("Bex", "Sion", 0.2), ("Bex", "Vevey", 0.1), ("Sion", "Vevey", 0.3)]
        >>> path = nd.write_table("pairs.csv", ["first", "second", "distance"], rows)
        >>> nd.read_matrix(path)["Vevey", "Sion"]
        0.3
    """
    if values not in (None, *VALUES):
        raise unknown_name("kind of values", values, VALUES)
    file = InputFile.of(path, sheet, encoding, MAX_MATRIX_BYTES)
    labels, cells = _labels_and_cells(file)
    labels = list(map(clean_name, labels))

    def read(settings: Settings) -> DistanceMatrix:
        distances = _as_distances(file.path, cells, settings.get("values"))
        with in_file(file.path):
            if "" in labels:
                raise InputError(f"Site {labels.index('') + 1} has no name.")
            return DistanceMatrix(labels, distances, sources=sources_of([file]))

    settings = {"values": values, "sheet": sheet, "encoding": encoding}
    return asking(read, settings, lambda matrix: f"{len(matrix):,} sites")


def _as_distances(path: Path, cells: Floats, values: str | None) -> Floats:
    """Take similarities from 1, or from 100. Only a diagonal shows which way numbers run."""
    is_blank = len(cells) > 1 and bool(np.isnan(cells.diagonal()).all())
    if values is None and is_blank and path.suffix.lower() != ".npz":
        raise Question(
            f"{path}: it may hold similarities, since no diagonal shows them to be distances.",
            [(f"they are {kind}", {"values": kind}) for kind in VALUES[::-1]],
        )
    if values == "similarities":
        if (largest := np.nanmax(cells, initial=0)) > 100:
            raise InputError(f"{path}: similarities run to 1 or to 100, and not to {largest:g}.")
        is_blank = is_blank or not cells.diagonal().any()  # A triangle's was filled with 0.
        cells = (1 if largest <= 1 else 100) - cells
    return np.where(np.eye(len(cells), dtype=bool), 0, cells) if values and is_blank else cells


def _labels_and_cells(file: InputFile) -> tuple[list[str], Floats]:
    name, suffix = str(file.path), file.path.suffix.lower()
    if file.sheet_name is None and suffix == ".npz":
        return _read_archive(name, file.content, MAX_MATRIX_BYTES)
    if is_text := file.sheet_name is None and not is_workbook(file.content):
        refuse_unread(name, file.text, NO_TABLES)
        if matrix := read_words(name, file.text, is_dif=suffix == ".dif"):
            return matrix
    table = file.delimited
    if is_text and table.delimiter not in table.content:  # As R's write.table leaves it by default.
        lines = (line.decode().strip() for line in io.BytesIO(file.text))
        lines = ("" if line.startswith("#") else line for line in lines)
        with damaged_as_input_error(name, "table"):
            table = Delimited.of_rows(name, csv.reader(lines, delimiter=" ", skipinitialspace=True))
    start = islice(significant_lines(table.content), HEADER_ROWS)
    if all(line.text.count(table.delimiter) < MAX_PAIR_COLUMNS for line in start):
        sheet = file.sheet if table is file.delimited else Sheet.of(table)
        if pairs := find_pairs(sheet):
            return read_pairs(pairs)
    return read_square(table, list(significant_lines(table.content)))


def write_matrix(matrix: DistanceMatrix, path: PathLike, *, inputs: Iterable[Source] = ()) -> Path:
    """Write a matrix in the format that the suffix names, with every digit of its distances.

    The file is written a row at a time, and whole or not at all.

    Args:
        matrix: The distances. Its `settings` are not written.
        path: `.npz` is compact, and numpy and R read it. `.dif` is L04's format, `.phy` and `.dst`
            PHYLIP's, and `.nex` Nexus, which cannot be read back. Any other file is a labelled
            square table, with commas for `.csv` and otherwise with tabs.
        inputs: Files that must not be overwritten, besides the matrix's own `sources`.

    Returns:
        The path.

    Raises:
        InputError: The format cannot hold the matrix, or the path is an input or not writable.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix(["Bex", "Sion"], [[0, 0.2], [0.2, 0]])
        >>> nd.read_matrix(nd.write_matrix(matrix, "distances.npz")) == matrix
        True
    """
    if not isinstance(matrix, DistanceMatrix):
        raise InputError(f"write_matrix takes a DistanceMatrix and a path, not {matrix!r:.60}.")
    if any(np.isinf(row).any() for row in matrix.values):
        raise InputError("The matrix holds an infinite distance, which no format can store.")
    path = as_path(path)
    with atomic_file(path, [*matrix.sources, *inputs]) as file:
        if path.suffix.lower() == ".npz":
            _write_archive(matrix, file)
            return path
        with Progress(len(matrix), "rows") as progress:
            for row, line in enumerate(_lines(matrix, path)):
                file.write(line)
                progress.advance(row < len(matrix))
    return path


def _lines(matrix: DistanceMatrix, path: Path) -> Iterator[bytes]:
    suffix = path.suffix.lower()
    if suffix == ".dif":
        yield from dif_lines(matrix)
    elif suffix in _PHYLIP_SUFFIXES:
        yield from phylip_lines(matrix)
    elif suffix in (".nex", ".nexus"):
        yield to_nexus(matrix).encode()
    else:
        yield byte_order_mark(path, "".join(matrix.labels)).encode()
        yield from square_lines(matrix, delimiter_for(path))


def _write_archive(matrix: DistanceMatrix, file: BinaryIO) -> None:
    """Write numpy's `.npz` format a row at a time, uncompressed so that R reads it too.

    It holds `labels.npy`, the same names as lines in `labels.txt`, and `distances.npy`:
    little-endian doubles after a header of 128 bytes. Those are the upper triangle by rows, as in
    scipy and R, or the whole square where the triangle would lose something.
    """
    from zipfile import ZipFile, ZipInfo

    size, is_triangle = len(matrix), is_one_triangle(matrix)
    shape = (size * (size - 1) // 2,) if is_triangle else (size, size)
    header = {"descr": _DOUBLE.str, "fortran_order": False, "shape": shape}
    distances = ZipInfo("distances.npy")  # It has no date, so equal matrices give equal files.
    distances.file_size = math.prod(shape) * _DOUBLE.itemsize
    with ZipFile(file, "w") as archive:
        with archive.open(ZipInfo("labels.npy"), "w") as member:
            npy.write_array(member, np.array(matrix.labels, str))
        lines = (" ".join(label.splitlines()) + "\n" for label in matrix.labels)
        archive.writestr(ZipInfo("labels.txt"), "".join(lines))
        with archive.open(distances, "w") as member:
            npy.write_array_header_1_0(member, header)
            for row, values in enumerate(matrix.values):
                member.write(values[row + 1 if is_triangle else 0 :].astype(_DOUBLE).tobytes())


def _read_archive(name: str, content: bytes, limit: int) -> tuple[list[str], Floats]:
    """Read the arrays `labels` and `distances`, as `numpy.savez` writes them too."""
    with damaged_as_input_error(name, ".npz file"), open_archive(name, content, limit) as archive:
        if not {"labels.npy", "distances.npy"} <= set(archive.namelist()):
            raise InputError(
                f"{name} needs the arrays labels and distances, as "
                "numpy.savez(FILE, labels=list_of_names, distances=array) writes them."
            )
        labels = npy.read_array(archive.open("labels.npy"), allow_pickle=False).astype(str).tolist()
        stored = npy.read_array(archive.open("distances.npy"), allow_pickle=False)
        stored, size = stored.astype(float, casting="same_kind", copy=False), len(labels)
    if np.isinf(stored).any():
        raise InputError(f"{name} holds an infinite distance.")
    if stored.shape == (size, size):
        return labels, stored
    if stored.shape != (size * (size - 1) // 2,):
        raise InputError(f"{name}: distances of shape {stored.shape} do not fit {size} labels.")
    refuse_too_many(name, size)
    return labels, square_of(stored)[:size, :size]
