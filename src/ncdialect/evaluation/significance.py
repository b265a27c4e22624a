"""The Mantel test: correlation between two matrices, and its significance."""

from collections.abc import Sequence
from typing import Any, Literal

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.progress import Progress
from ncdialect._util.tables import Tabular
from ncdialect.clustering.linkage import condensed
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, unknown_name
from ncdialect.evaluation.matching import left_out_note, on_common_sites

_METHODS = ("pearson", "spearman")
_ENTRIES_AT_ONCE = 50_000
_NOTHING_LEFT = 1e-12
"""A share of the variance that is only rounding."""


@attrs.frozen(repr=False)
class MantelTest(Tabular):
    """A correlation, and how often shuffled sites reach it.

    Attributes:
        correlation: Between the two matrices; the partial one where there is a control.
        p_value: The share of orders of the sites that correlate as highly.
        method: "pearson" or "spearman".
        permutations: How many times the sites were shuffled.
        sites: How many sites were used.
        left_out: The sites that some matrix lacks.
        partial: Whether a third matrix was controlled for.
    """

    correlation: float
    p_value: float
    method: str
    permutations: int
    sites: int
    left_out: tuple[str, ...]
    partial: bool = False

    @property
    def caption(self) -> str:
        """The kind of test, and the sites that were left out."""
        note = left_out_note(self.left_out, "as not every matrix has them")
        return f"{'Partial ' * self.partial}Mantel test. {note}".strip()

    def to_records(self) -> list[dict[str, Any]]:
        """List the result.

        Returns:
            One dict, with the correlation, its p-value and the settings.
        """
        return [attrs.asdict(self, filter=attrs.filters.exclude("left_out", "partial"))]


def mantel(
    first: DistanceMatrix,
    second: DistanceMatrix,
    *,
    control: DistanceMatrix | None = None,
    method: Literal["pearson", "spearman"] = "pearson",
    permutations: int = 999,
    seed: int = 0,
) -> MantelTest:
    """Test whether two matrices are positively correlated (Mantel 1967), on their common sites.

    With a control it is the partial test (Smouse, Long and Sokal 1986). The sites of `first` are
    shuffled, as in `mantel.partial` of R's vegan.

    Args:
        first: One matrix.
        second: The other.
        control: A matrix whose part in both is taken out first, such as `geographic_distances`.
        method: "pearson", or "spearman" for ranks.
        permutations: How many times to shuffle the sites.
        seed: The seed of the shuffles.

    Returns:
        The correlation and its one-sided p-value. The observed order counts as one of the
        permutations, so that is never below 1 / (permutations + 1).

    Raises:
        InputError: Under three sites are common, or a matrix is constant or follows wholly from
            the control.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(15, 30)
        >>> ground = nd.geographic_distances(atlas)
        >>> nd.mantel(nd.distances(atlas), nd.levenshtein(atlas), control=ground).p_value
        0.001
    """
    if method not in _METHODS:
        raise unknown_name("method", method, _METHODS)
    matrices, left_out = on_common_sites(first, second, *([] if control is None else [control]))
    x, y, *controls = (
        _ranks(condensed(matrix)) if method == "spearman" else condensed(matrix)
        for matrix in matrices
    )
    r, p_value = shuffle_test(x, y, axes_of(controls), permutations, seed)
    return MantelTest(r, p_value, method, permutations, len(matrices[0]), left_out, bool(controls))


def shuffle_test(
    shuffled: Floats, fixed: Floats, axes: Sequence[Floats], permutations: int, seed: int
) -> tuple[float, float]:
    """Return the partial correlation of two condensed matrices beyond `axes`, and its p-value.

    With every vector centred and of length 1, a correlation is a dot product. The controls are
    taken out of `fixed` once. Shuffling changes only how much of `shuffled` lies along them.
    """
    from scipy.spatial.distance import squareform

    permutations, random = whole_number("permutations", permutations, 1), seeded(seed)
    rest_of_shuffled, rest_of_fixed = (beyond(_unit(side), axes) for side in (shuffled, fixed))
    if min(rest_of_shuffled @ rest_of_shuffled, rest_of_fixed @ rest_of_fixed) < _NOTHING_LEFT:
        raise InputError("The control explains a matrix wholly, so nothing is left to correlate.")
    square = squareform(_unit(shuffled))
    triangles = [np.tril(squareform(vector)) for vector in (_unit(rest_of_fixed), *axes)]

    def correlation(order: Ints) -> float:
        products = _products(square, triangles, order)
        unexplained = 1 - float(products[1:] @ products[1:])
        return float(products[0] / np.sqrt(max(unexplained, _NOTHING_LEFT)))

    observed, reached = correlation(np.arange(len(square))), 0
    with Progress(permutations, "shuffle") as progress:
        for _ in range(permutations):
            reached += correlation(random.permutation(len(square))) >= observed - 1e-12
            progress.advance(1)
    return min(max(observed, -1.0), 1.0), (reached + 1) / (permutations + 1)


def axes_of(controls: Sequence[Floats]) -> list[Floats]:
    """Return centred vectors of length 1, at right angles, that span the controls."""
    axes: list[Floats] = []
    for control in controls:
        rest = beyond(_unit(control), axes)
        if rest @ rest >= _NOTHING_LEFT:
            axes.append(_unit(rest))
    return axes


def beyond(values: Floats, axes: Sequence[Floats]) -> Floats:
    """Return the residuals of a regression on the controls that `axes` span."""
    rest: Floats = values - values.mean()
    for axis in axes:
        rest -= (rest @ axis) * axis
    return rest


def _products(square: Floats, triangles: list[Floats], order: Ints) -> Floats:
    """Multiply a reordered matrix by each lower triangle, in bands that stay in the cache."""
    totals, step = np.zeros(len(triangles)), max(1, _ENTRIES_AT_ONCE // len(order))
    for top in range(0, len(order), step):
        band = square[order[top : top + step]].take(order[: top + step], axis=1, mode="clip")
        totals += [np.einsum("ij,ij", band, t[top : top + step, : top + step]) for t in triangles]
    return totals


def _unit(values: Floats) -> Floats:
    if np.ptp(values) == 0:
        raise InputError("All the distances of a matrix are equal, so they have no correlation.")
    centred = values - values.mean()
    unit: Floats = centred / np.linalg.norm(centred)
    return unit


def _ranks(values: Floats) -> Floats:
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (sizes.cumsum() - sizes / 2)[tie]
    return ranks
