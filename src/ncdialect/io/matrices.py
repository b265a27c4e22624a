"""Read and write distance matrices."""

from collections.abc import Iterable
from pathlib import Path

from ncdialect.files import PathLike, Source
from ncdialect.io.writing import write_table
from ncdialect.matrix import DistanceMatrix


def write_matrix(matrix: DistanceMatrix, path: PathLike, *, inputs: Iterable[Source] = ()) -> Path:
    """Write a labelled square table."""
    rows = ([a, *row] for a, row in zip(matrix.labels, matrix.values.tolist(), strict=True))
    return write_table(path, ["", *matrix.labels], rows, inputs=[*matrix.sources, *inputs])
