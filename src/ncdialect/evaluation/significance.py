"""Mantel tests: of two matrices, and of an attribute of the sites, such as their fieldworker."""

from collections.abc import Iterable, Sequence
from typing import Literal

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats, Ints, factorise
from ncdialect._util.labels import as_names, as_text, clean_name
from ncdialect._util.numerals import as_number
from ncdialect._util.progress import Progress
from ncdialect._util.tables import Table
from ncdialect.clustering.linkage import condensed
from ncdialect.data.dataset import Dataset, as_site_map
from ncdialect.data.matrix import DistanceMatrix, upper_triangle
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, unknown_name
from ncdialect.evaluation.geography import UNPLACED, GeographyScorer
from ncdialect.evaluation.matching import Scores, left_out_note, on_common_sites

_METHODS = ("pearson", "spearman")
_FEWEST_SITES = 4
_ENTRIES_AT_ONCE = 50_000
_NOTHING_LEFT = 1e-12
"""A share of the variance that is only rounding."""


@attrs.frozen(repr=False)
class MantelTest(Scores):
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
    pairs = map(condensed, matrices)
    x, y, *controls = map(_ranks, pairs) if method == "spearman" else pairs
    r, p_value = _shuffle_test(x, y, _axes_of(controls), permutations, seed)
    return MantelTest(r, p_value, method, permutations, len(matrices[0]), left_out, bool(controls))


def _shuffle_test(
    shuffled: Floats, fixed: Floats, axes: Sequence[Floats], permutations: int, seed: int
) -> tuple[float, float]:
    """Return the partial correlation of two condensed matrices beyond `axes`, and its p-value.

    With every vector centred and of length 1, a correlation is a dot product. The controls are
    taken out of `fixed` once. Shuffling changes only how much of `shuffled` lies along them.
    """
    from scipy.spatial.distance import squareform

    permutations, random = whole_number("permutations", permutations, 1), seeded(seed)
    rest_of_shuffled, rest_of_fixed = (_beyond(_unit(side), axes) for side in (shuffled, fixed))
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


def _axes_of(controls: Sequence[Floats]) -> list[Floats]:
    """Return centred vectors of length 1, at right angles, that span the controls."""
    axes: list[Floats] = []
    for control in controls:
        rest = _beyond(_unit(control), axes)
        if rest @ rest >= _NOTHING_LEFT:
            axes.append(_unit(rest))
    return axes


def _beyond(values: Floats, axes: Sequence[Floats]) -> Floats:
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


@attrs.frozen
class AttributeEffect:
    """What one attribute adds to geography.

    Attributes:
        attribute: Its name.
        excess: How much further apart two sites are for differing in it, at the same kilometres.
            For a numeric attribute, that is for each unit of difference.
        share: The share that it explains of the variance that geography leaves.
        correlation: The partial correlation, whose square is `share`.
        p_value: How often the attribute correlates as highly when shuffled among the sites.
        values: How many different values the sites have.
        sites: How many sites have both a value and coordinates.
    """

    attribute: str
    excess: float
    share: float
    correlation: float
    p_value: float
    values: int
    sites: int


def attribute_effects(
    matrix: DistanceMatrix,
    atlas: Dataset | SiteMap,
    attributes: str | Iterable[str] | None = None,
    *,
    numeric: bool = False,
    permutations: int = 999,
    seed: int = 0,
) -> Table[AttributeEffect]:
    """Check for fieldworker effects: how much distance, beyond geography, goes with an attribute.

    It is a partial Mantel test (Smouse, Long and Sokal 1986) of whether two sites differ in the
    attribute, with both km and log(1 + km) as controls. Where each fieldworker had a region of
    their own, no test can tell their effect from a real border between those regions.

    Args:
        matrix: The distances.
        atlas: An atlas or site map with coordinates and `attributes`.
        attributes: One name or several; by default all that can be tested.
        numeric: Whether to read the values as numbers, such as years, and take their difference.
            Otherwise they are only the same or not.
        permutations: How many times to shuffle each attribute among the sites.
        seed: The seed of the shuffles.

    Returns:
        A row for each attribute, the highest correlation first. Each uses the sites that have it.

    Raises:
        InputError: Coordinates are lacking, or an attribute that was named cannot be tested.
        UnknownNameError: No site has such an attribute.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(20, 30)
        >>> workers = {site: {"worker": n % 2} for n, site in enumerate(atlas.sites)}
        >>> sites = nd.SiteMap(atlas.coordinates, attributes=workers)
        >>> nd.attribute_effects(nd.distances(atlas), sites, "worker")[0].share < 0.05
        True
    """
    test = whole_number("permutations", permutations, 1), whole_number("seed", seed, 0)
    scorer, facts = GeographyScorer(matrix, atlas), as_site_map(atlas).attributes
    known = list(dict.fromkeys(name for own in facts.values() for name in own))
    if not known:
        raise InputError(
            "The sites have no attributes. Add a column, such as fieldworker, to the sites file."
        )
    effects, skipped = [], []
    for name in known if attributes is None else as_names(attributes):
        if name not in known:
            raise unknown_name("attribute", name, known)
        given = {site: as_text(facts.get(site, {}).get(name)) for site in scorer.matrix.labels}
        try:
            effects.append(_effect(name, given, numeric, scorer, test))
        except InputError as error:
            if attributes is not None:
                raise
            skipped.append(str(error))
    if skipped and not effects:
        raise InputError(" ".join(skipped))
    lines = ["What goes with each attribute, beyond geography.", *skipped]
    lines.append(left_out_note(scorer.left_out, UNPLACED))
    return Table(sorted(effects, key=lambda row: -row.correlation), "\n".join(filter(None, lines)))


def _effect(
    name: str, given: dict[str, str], numeric: bool, scorer: GeographyScorer, test: tuple[int, int]
) -> AttributeEffect:
    """Test an attribute, given each site's value or ''. `test` is (shuffles, seed)."""
    values = {site: clean_name(value) for site, value in given.items() if value.strip()}
    kinds, kind = factorise(list(values.values()))
    if len(values) < _FEWEST_SITES or len(kinds) < 2 or (len(kinds) == len(values) and not numeric):
        raise InputError(
            f"{name!r} cannot be tested: it has {len(kinds)} values at {len(values)} sites, and "
            f"needs {_FEWEST_SITES} sites, of which some differ and some are alike."
        )
    numbers = np.array([_number(name, value) for value in kinds])[kind] if numeric else kind
    column = numbers[:, None]
    differences = upper_triangle(np.abs(column - numbers) if numeric else column != numbers)
    distances, km = (condensed(m.select(values)) for m in (scorer.matrix, scorer.kilometres))
    try:
        # With the logarithm alone, a curve of another shape would pass for a regional effect.
        axes = _axes_of([np.log1p(km), km])
        r, p_value = _shuffle_test(differences, distances, axes, *test)
    except InputError as error:
        raise InputError(f"{name!r} cannot be told from geography. {error}") from error
    rest = _beyond(differences, axes)
    excess = float(rest @ distances / (rest @ rest))
    return AttributeEffect(name, excess, r * r, r, p_value, len(kinds), len(values))


def _number(name: str, value: str) -> float:
    if (number := as_number(value, b"")) is None or np.isnan(number):
        raise InputError(f"{name!r} cannot be tested as a number: it has the value {value!r}.")
    return number
