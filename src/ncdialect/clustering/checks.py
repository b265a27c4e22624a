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
    if matrix.is_residual:  # One constant is added to all pairs, which keeps their differences.
        np.fill_diagonal(values, 0)
        values -= values.min(initial=0, where=np.isfinite(values))
        np.fill_diagonal(values, 0)
    return DistanceMatrix(labels, _mended(values, labels)).select(matrix.labels)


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


def _mended(values: Floats, labels: list[str]) -> Floats:
    """Mend small faults of the diagonal, the sign and the symmetry, and refuse large ones."""

    def pair(flat_position: np.intp) -> str:
        return " and ".join(repr(labels[site]) for site in divmod(flat_position, len(labels)))

    own = values.diagonal().copy()
    np.fill_diagonal(values, 0)
    if (own >= values.max(axis=1)).all() and own.min() > values.sum() / (values.size - len(own)):
        raise InputError(
            "No site is nearer to itself than to the others, so these look like similarities. "
            "Take them from 1 first, or read them with values='similarities' (--values)."
        )
    if (gaps := ~np.isfinite(values)).any():
        raise InputError(
            f"The distance between {pair(gaps.argmax())} is {values.flat[gaps.argmax()]}, "
            "and every pair needs a finite one. Leave sites out with matrix.select(); "
            f"{labels[(gaps | gaps.T).sum(axis=1).argmax()]!r} lacks the most."
        )
    if (lowest := values.min()) < LOWEST_DISTANCE:
        raise InputError(
            f"The distance between {pair(values.argmin())} is {lowest:.4g}. Values down "
            f"to {LOWEST_DISTANCE} count as 0; lower ones are no distances. Check their source."
        )
    if lowest < -_ROUNDING:
        warn("Negative distances count as 0. A compressor may give them for near copies.")
    np.maximum(values, 0, out=values)
    if np.array_equal(values, values.T):
        return values
    apart = values - values.T
    gap, largest = apart.max(), values.max()
    cause = f"The matrix is not symmetric: {pair(apart.argmax())} differ by {gap:.3g}"
    if gap > LARGEST_ASYMMETRY * largest:
        raise InputError(f"{cause} between its halves. matrix.symmetrised() averages them.")
    if gap > _ROUNDING * largest:
        warn(f"{cause} between its halves, and no pair by more. The mean of the halves is used.")
    return np.divide(np.add(values, values.T, out=apart), 2, out=apart)
