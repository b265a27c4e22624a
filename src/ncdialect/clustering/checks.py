"""The rules that every method applies to its input."""

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import name_order
from ncdialect.data.matrix import DistanceMatrix, submatrix
from ncdialect.errors import InputError, warn

LOWEST_DISTANCE = -0.1
LARGEST_ASYMMETRY = 0.1
"""As a share of the largest distance."""
_ROUNDING = 1e-9


def checked(matrix: DistanceMatrix, method: str, least: int = 2) -> DistanceMatrix:
    """Return a matrix symmetric, non-negative and with a zero diagonal: itself, if it is so."""
    if len(as_matrix(matrix)) < least:
        raise InputError(f"{method} needs at least {least} sites; the matrix has {len(matrix)}.")
    if matrix.is_clean:
        return matrix
    labels = sorted(matrix.labels)
    values = submatrix(matrix.values, name_order(matrix.labels))
    if matrix.is_residual:
        _raise_to_zero(values)
    _clear_diagonal(values)
    _refuse_gaps(values, labels)
    _lift_negatives(values, labels)
    return DistanceMatrix(labels, _symmetric(values, labels)).select(matrix.labels)


def prepared(matrix: DistanceMatrix, method: str, least: int = 2) -> DistanceMatrix:
    """Return a `checked` matrix in name order, so that ties fall one way for any order of sites."""
    clean = checked(matrix, method, least)
    return DistanceMatrix(clean.labels, clean.values).select(sorted(clean.labels))


def as_matrix(matrix: object) -> DistanceMatrix:
    """Return a `DistanceMatrix`, and refuse anything else."""
    if not isinstance(matrix, DistanceMatrix):
        raise InputError(
            f"This needs a DistanceMatrix, not a {type(matrix).__name__}. Get one from "
            "distances(atlas), or from DistanceMatrix.from_numpy or .from_pandas."
        )
    return matrix


def _raise_to_zero(residuals: Floats) -> None:
    """Add one constant to all pairs, which keeps their order and their differences."""
    np.fill_diagonal(residuals, 0)
    residuals -= residuals.min(initial=0, where=np.isfinite(residuals))
    np.fill_diagonal(residuals, 0)


def _clear_diagonal(values: Floats) -> None:
    own = values.diagonal().copy()
    np.fill_diagonal(values, 0)
    if (own >= values.max(axis=1)).all() and own.min() > values.sum() / (values.size - len(own)):
        raise InputError(
            "No site is nearer to itself than to the others, so these look like similarities. "
            "Take them from 1 first, or read them with values='similarities' (--values)."
        )


def _refuse_gaps(values: Floats, labels: list[str]) -> None:
    gaps = ~np.isfinite(values)
    if gaps.any():
        worst = int((gaps | gaps.T).sum(axis=1).argmax())
        raise InputError(
            f"The distance between {_pair(labels, gaps.argmax())} is {values.flat[gaps.argmax()]}, "
            "and every pair needs a finite one. Leave sites out with matrix.select(); "
            f"{labels[worst]!r} lacks the most."
        )


def _lift_negatives(values: Floats, labels: list[str]) -> None:
    lowest = values.min()
    if lowest < LOWEST_DISTANCE:
        raise InputError(
            f"The distance between {_pair(labels, values.argmin())} is {lowest:.4g}. Values down "
            f"to {LOWEST_DISTANCE} count as 0; lower ones are no distances. Check their source."
        )
    if lowest < -_ROUNDING:
        warn("Negative distances count as 0. A compressor may give them for near copies.")
    if lowest < 0:
        np.maximum(values, 0, out=values)


def _symmetric(values: Floats, labels: list[str]) -> Floats:
    if np.array_equal(values, values.T):
        return values
    gaps = values - values.T
    gap, largest = gaps.max(), values.max()
    cause = f"The matrix is not symmetric: {_pair(labels, gaps.argmax())} differ by {gap:.3g}"
    if gap > LARGEST_ASYMMETRY * largest:
        raise InputError(f"{cause} between its halves. matrix.symmetrised() averages them.")
    if gap > _ROUNDING * largest:
        warn(f"{cause} between its halves, and no pair by more. The mean of the halves is used.")
    np.add(values, values.T, out=gaps)
    gaps /= 2
    return gaps


def _pair(labels: list[str], flat_position: np.intp) -> str:
    row, column = divmod(int(flat_position), len(labels))
    return f"{labels[row]!r} and {labels[column]!r}"
