"""The Mantel test: correlation between two matrices, and its significance."""

from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.tables import Tabular
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, unknown_name
from ncdialect.evaluation.matching import left_out_note, matched

_METHODS = ("pearson", "spearman")
_ENTRIES_AT_ONCE = 50_000


@attrs.frozen(repr=False)
class MantelTest(Tabular):
    """A correlation, and how often shuffled sites reach it. `left_out` are in one matrix only."""

    correlation: float
    p_value: float
    method: str
    permutations: int
    sites: int
    left_out: tuple[str, ...]

    @property
    def caption(self) -> str:
        return f"Mantel test. {left_out_note(self.left_out, 'as only one matrix has them')}".strip()

    def to_records(self) -> list[dict[str, Any]]:
        return [attrs.asdict(self, filter=attrs.filters.exclude("left_out"))]


def mantel(
    first: DistanceMatrix,
    second: DistanceMatrix,
    *,
    method: str = "pearson",
    permutations: int = 999,
    seed: int = 0,
) -> MantelTest:
    """Test whether two matrices are positively correlated (Mantel 1967), on the sites both have.

    `method` is "pearson" or "spearman". The p-value is one-sided and counts the observed order
    as one of the permutations, so it is never below 1 / (permutations + 1).
    """
    if method not in _METHODS:
        raise unknown_name("method", method, _METHODS)
    whole_number("permutations", permutations, 1)
    random = seeded(seed)
    first, second, left_out = matched(first, second)
    x, y = (_standardised_square(matrix, method) for matrix in (first, second))
    y = np.tril(y)
    observed = _product(x, y, np.arange(len(x)))
    shuffled = np.array([_product(x, y, random.permutation(len(x))) for _ in range(permutations)])
    reached = int((shuffled >= observed - 1e-12).sum())
    p_value = (reached + 1) / (permutations + 1)
    return MantelTest(min(observed, 1.0), p_value, method, permutations, len(x), left_out)


def _product(square: Floats, triangle: Floats, order: Ints) -> float:
    """Multiply a reordered matrix by a lower triangle, in bands that stay in the cache."""
    total, step = 0.0, max(1, _ENTRIES_AT_ONCE // len(order))
    for top in range(0, len(order), step):
        band = square[order[top : top + step]].take(order[: top + step], axis=1, mode="clip")
        total += np.einsum("ij,ij", band, triangle[top : top + step, : top + step])
    return float(total)


def _standardised(distances: Floats) -> Floats:
    if np.ptp(distances) == 0:
        raise InputError("All the distances of a matrix are equal, so they have no correlation.")
    centred = distances - distances.mean()
    unit: Floats = centred / np.linalg.norm(centred)
    return unit


def _standardised_square(matrix: DistanceMatrix, method: str) -> Floats:
    distances = matrix.to_condensed()
    if method == "spearman":
        _, tie, sizes = np.unique(distances, return_inverse=True, return_counts=True)
        distances = (sizes.cumsum() - sizes / 2)[tie]
    return DistanceMatrix.from_condensed(_standardised(distances), matrix.labels).values
