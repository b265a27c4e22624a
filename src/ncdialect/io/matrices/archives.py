"""Distance matrices in numpy's `.npz` format, laid out so that R reads them too.

The zip archive holds `labels.npy`, the same names as lines in `labels.txt`, and `distances.npy`:
little-endian doubles after a header of 128 bytes. Those are the upper triangle by rows, which is
scipy's condensed form and R's `dist`, or the whole square where the triangle would lose something.
"""

import math
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from ncdialect._util.arrays import Floats
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.io.matrices.lines import empty_matrix, is_one_triangle
from ncdialect.io.tables.opening import damaged_as_input_error, open_archive

_DOUBLE = np.dtype("<f8")


def write_archive(matrix: DistanceMatrix, file: BinaryIO) -> None:
    """Write a row at a time. Distances hardly compress, so the archive only stores them."""
    from zipfile import ZipFile, ZipInfo

    size, is_triangle = len(matrix), is_one_triangle(matrix.values)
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


def read_archive(name: str, content: bytes, limit: int) -> tuple[list[str], Floats]:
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
    values, start = empty_matrix(name, size), 0
    for row in range(size):
        end = start + size - row - 1
        values[row, row + 1 :] = values[row + 1 :, row] = stored[start:end]
        start = end
    np.fill_diagonal(values, 0)
    return labels, values
