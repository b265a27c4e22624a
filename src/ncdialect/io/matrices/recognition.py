"""Tell that a file which was given as an atlas holds distances."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ncdialect.errors import InputError
from ncdialect.io.matrices.files import MATRIX_SUFFIXES
from ncdialect.io.matrices.pair_lists import find_pairs
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.tables.numerals import as_number
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet

_ENDS_IN_DISTANCE = re.compile(r" (?:\.?\d[\d.,eE-]*|NA|NaN|nan)$")


class HoldsDistancesError(InputError):
    """A table that was given as forms is a distance matrix."""


def refuse_matrix_file(path: Path) -> None:
    """Raise if a file has a suffix that only matrices have."""
    _refuse(path, path.suffix.lower() in MATRIX_SUFFIXES)


def refuse_matrix_lines(sheet: Sheet) -> None:
    """Raise for a list of pairs, and for a matrix that has spaces where a table has tabs."""
    rows = sheet.take(~sheet.commented)
    if len(rows) > 1 and not rows.codes[1:, :HEADER_ROWS].any():
        # PHYLIP and L04 begin with the number of sites.
        _refuse(sheet.name, rows.row(0)[0].isdecimal() or _ENDS_IN_DISTANCE.search(rows.row(-1)[0]))
    _refuse(sheet.name, find_pairs(sheet))


def refuse_square_matrix(
    body: Sheet, header: Sequence[str], labels: int, columns: list[int]
) -> None:
    """Raise for numbers that have the same names along both edges."""
    names = set(body.decoded(body.codes[labels]))
    if len(names) > 1 and names == {header[column] for column in columns}:
        corner = body.codes[columns[:HEADER_ROWS], :HEADER_ROWS]
        cells = set(body.decoded(np.unique(corner))) - NO_VALUES
        _refuse(body.name, all(as_number(cell.encode()) is not None for cell in cells))


def _refuse(name: object, is_matrix: object) -> None:
    if is_matrix:
        raise HoldsDistancesError(
            f"{name} holds distances between sites, not forms. Read it with read_matrix."
        )
