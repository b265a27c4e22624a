"""How distances follow the map: scores that need no gold standard, Séguy's curve, and beams."""

import math
from collections.abc import Iterable
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arguments import number
from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect.clustering.checks import checked
from ncdialect.clustering.groups import correlation, fit_line
from ncdialect.clustering.linkage import condensed
from ncdialect.data.dataset import Dataset, as_site_map
from ncdialect.data.matrix import DistanceMatrix, upper_triangle
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.evaluation.matching import Scores, left_out_note, narrowed, warn_left_out

_NEIGHBOURS = 8
_ROWS_AT_ONCE = 128
UNPLACED = "for lack of coordinates"
_MOST_PAIRS = 200_000
_BEAMS_PER_SITE = 10


@attrs.frozen(repr=False)
class GeographyScores(Scores):
    """How well distances follow the map.

    Attributes:
        local_incoherence: As from `local_incoherence`; lower is better.
        correlation: As from `geographic_correlation`.
        sites: How many sites were scored.
        left_out: The sites without coordinates.
    """

    local_incoherence: float
    correlation: float
    sites: int
    left_out: tuple[str, ...]

    @property
    def caption(self) -> str:
        """The title, and the sites that were left out."""
        return f"Agreement with geography. {left_out_note(self.left_out, UNPLACED)}".strip()


def geographic_distances(atlas: Dataset | SiteMap) -> DistanceMatrix:
    """Measure the great-circle distances between the sites that have coordinates.

    Args:
        atlas: An atlas or site map.

    Returns:
        The distances in kilometres.

    Raises:
        InputError: No site has coordinates.
    """
    if not (site_map := as_site_map(atlas)).coordinates:
        raise InputError(
            "The atlas has no coordinates. Give them with read_atlas(forms, sites=...)."
        )
    return site_map.kilometres


def local_incoherence(matrix: DistanceMatrix, atlas: Dataset | SiteMap) -> float:
    """Score distances by local incoherence (Nerbonne and Kleiweg 2007), as RuG/L04 does.

    Values are comparable only on one set of sites. A warning names sites without coordinates.

    Args:
        matrix: The distances.
        atlas: An atlas or site map with coordinates.

    Returns:
        0 when each site's most similar sites are its nearest on the map; lower is better.

    Raises:
        InputError: Under three sites have coordinates.
    """
    scorer = GeographyScorer(matrix, atlas)
    warn_left_out(scorer.left_out, UNPLACED)
    return scorer.incoherence(scorer.matrix)


def geographic_correlation(matrix: DistanceMatrix, atlas: Dataset | SiteMap) -> float:
    """Correlate distances with geography.

    Dialect distance grows about as the logarithm of geographic distance (Séguy 1971). A warning
    names sites without coordinates.

    Args:
        matrix: The distances.
        atlas: An atlas or site map with coordinates.

    Returns:
        Pearson's r between the distances and log(1 + km).

    Raises:
        InputError: Under three sites have coordinates.
    """
    scorer = GeographyScorer(matrix, atlas)
    warn_left_out(scorer.left_out, UNPLACED)
    return scorer.correlation(scorer.matrix)


def score_geography(matrix: DistanceMatrix, atlas: Dataset | SiteMap) -> GeographyScores:
    """Score distances by `local_incoherence` and `geographic_correlation` at once.

    Args:
        matrix: The distances.
        atlas: An atlas or site map with coordinates.

    Returns:
        Both scores, with the sites that they leave out.

    Raises:
        InputError: Under three sites have coordinates.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(20, 30)
        >>> nd.score_geography(nd.distances(atlas), atlas).correlation > 0.5
        True
    """
    scorer = GeographyScorer(matrix, atlas)
    scores = scorer.incoherence(scorer.matrix), scorer.correlation(scorer.matrix)
    return GeographyScores(*scores, len(scorer.matrix), scorer.left_out)


def geographic_residuals(matrix: DistanceMatrix, atlas: Dataset | SiteMap) -> DistanceMatrix:
    """Take out of the distances what geography predicts: their regression on log(1 + km).

    Every map takes the result. Clustering and scaling first add one constant to all of its
    pairs, so that the least is 0. A warning names sites without coordinates.

    Args:
        matrix: The distances.
        atlas: An atlas or site map with coordinates.

    Returns:
        A matrix that is positive where two sites differ more than their kilometres predict, and
        negative where less. `settings["residuals"]` holds the line's intercept and slope.

    Raises:
        InputError: Under three sites have coordinates, or all are equally far apart.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 30)
        >>> residuals = nd.geographic_residuals(nd.distances(atlas), atlas)
        >>> bool(residuals.values.min() < 0 < residuals.values.max())
        True
    """
    scorer = GeographyScorer(matrix, atlas)
    warn_left_out(scorer.left_out, UNPLACED)
    distances, logarithms = condensed(scorer.matrix), scorer.logarithms
    if np.ptp(logarithms) < 1e-9:
        raise InputError("The sites are all equally far apart, so geography predicts nothing.")
    intercept, slope, _ = fit_line(logarithms, distances)
    line = {"intercept": intercept, "slope": slope}
    distances = distances - (intercept + slope * logarithms)
    residuals = DistanceMatrix.from_condensed(distances, scorer.matrix.labels)
    return attrs.evolve(
        residuals.select(site for site in matrix.labels if site in residuals),
        settings={**matrix.settings, "residuals": line},
        sources=tuple(dict.fromkeys([*matrix.sources, *atlas.sources])),
    )


class GeographyScorer:
    """The map of a matrix's sites. It scores `matrix`, or any prepared matrix of the same sites."""

    def __init__(
        self, matrix: DistanceMatrix, atlas: Dataset | SiteMap, by_name: bool = True
    ) -> None:
        kilometres = geographic_distances(atlas)
        self.matrix, self.left_out = narrowed(
            matrix, set(kilometres.labels), "coordinates", by_name
        )
        self.kilometres = kilometres.select(self.matrix.labels)

    def scores(self, matrix: DistanceMatrix) -> dict[str, float]:
        """Score any matrix that has these sites."""
        placed = checked(matrix.select(self.matrix.labels), "Scoring")
        return {
            "local_incoherence": self.incoherence(placed),
            "r_geography": self.correlation(placed),
        }

    def incoherence(self, matrix: DistanceMatrix) -> float:
        found, best = _reach(matrix.values, self.kilometres.values), self._least_reach
        # A site whose nearest neighbours all share its position has no ratio.
        spread = best > 0
        if not spread.any():
            raise InputError("The sites share their positions, so geography cannot rank them.")
        return float(np.mean(found[spread] / best[spread])) - 1

    def correlation(self, matrix: DistanceMatrix) -> float:
        return correlation(condensed(matrix), self.logarithms)

    @cached_property
    def _least_reach(self) -> Floats:
        return _reach(self.kilometres.values, self.kilometres.values)

    @cached_property
    def logarithms(self) -> Floats:
        """log(1 + km) for each pair, in condensed order."""
        return np.log1p(condensed(self.kilometres))


def _reach(distances: Floats, kilometres: Floats) -> Floats:
    """Sum the kilometres to each site's first neighbours. Tied ones share their mean."""
    count = min(_NEIGHBOURS, len(distances) - 1)
    reach = np.zeros(len(distances))
    for top in range(0, len(distances), _ROWS_AT_ONCE):
        others = distances[top : top + _ROWS_AT_ONCE].copy()
        np.fill_diagonal(others[:, top:], np.inf)
        others_by_rank = np.sort(np.partition(others, count - 1, axis=1)[:, :count], axis=1)
        site, other = np.divmod(np.flatnonzero(others <= others_by_rank[:, -1:]), len(distances))
        found, km = others[site, other], kilometres[top + site, other]
        for rank in range(count):
            tied = found == others_by_rank[site, rank]
            mean = np.bincount(site, tied * km) / np.bincount(site, tied)
            reach[top : top + _ROWS_AT_ONCE] += mean * 2 ** (-(rank + 1) / 2)
    return reach


@attrs.frozen(eq=False)
class GeographyFit:
    """How the distances of the `sites` with positions grow with log(1 + km): Séguy's curve."""

    sites: tuple[str, ...]
    left_out: tuple[str, ...]
    correlation: float
    local_incoherence: float
    intercept: float
    slope: float
    _reach: tuple[float, float]
    _sample: Floats

    @property
    def pairs(self) -> int:
        """The number of pairs that the curve is fitted to."""
        return math.comb(len(self.sites), 2)

    def curve(self, points: int = 200) -> tuple[Floats, Floats]:
        """Return kilometres from the least to the greatest, and the distances fitted there."""
        along = np.linspace(*self._reach, points)
        return np.expm1(along), self.intercept + self.slope * along

    def sample(self, most: int = _MOST_PAIRS) -> tuple[Floats, Floats]:
        """Return the kilometres and the distances of some random pairs, up to 200,000."""
        return self._sample[0, :most], self._sample[1, :most]


def fit_geography(matrix: DistanceMatrix, located: Dataset | SiteMap) -> GeographyFit:
    """Fit the distances to the map. It raises `InputError` if under three sites are on it."""
    # Sorting would copy two matrices, which may be large.
    scorer = GeographyScorer(matrix, located, by_name=False)
    distances, logarithms = condensed(scorer.matrix), scorer.logarithms
    intercept, slope, correlation = fit_line(logarithms, distances)
    some = np.random.default_rng(0).choice(len(distances), min(len(distances), _MOST_PAIRS), False)
    sites, incoherence = scorer.matrix.labels, scorer.incoherence(scorer.matrix)
    curve = intercept, slope, (logarithms.min(), logarithms.max())
    sample = np.array([np.expm1(logarithms[some]), distances[some]])
    return GeographyFit(sites, scorer.left_out, correlation, incoherence, *curve, sample)


@attrs.frozen(eq=False)
class Beams:
    """The most similar pairs of sites, as n × 2 rows of their matrix, the nearest first."""

    pairs: Ints
    distances: Floats
    max_distance: float


def beams(
    matrix: DistanceMatrix, placed: Iterable[str], max_distance: float | None = None
) -> Beams:
    """Choose the pairs of some sites up to a distance, or raise `InputError` if there are none.

    By default they are the nearest quarter of all pairs, and at most about ten for each site.
    """
    rows = matrix.index.positions(site for site in placed if site in matrix)
    distances = upper_triangle((matrix if matrix.is_clean else matrix.symmetrised()).values, rows)
    if not (known := np.isfinite(distances)).any():
        raise InputError("This map needs two sites with positions and a distance.")
    if max_distance is None:
        share = min(0.25, _BEAMS_PER_SITE * len(rows) / known.sum())
        max_distance = float(np.quantile(distances[known], share, overwrite_input=True))
    kept = np.flatnonzero(distances <= number("max_distance", max_distance, -math.inf))
    if not len(kept):
        nearest = np.nanmin(distances)
        raise InputError(f"No pair is within {max_distance}; the nearest is {nearest:.4g}.")
    kept = kept[np.argsort(distances[kept], kind="stable")]
    starts = offsets(np.arange(len(rows) - 1, 0, -1))  # where each site's pairs begin
    first = np.searchsorted(starts, kept, side="right") - 1
    pairs = rows[np.c_[first, first + 1 + kept - starts[first]]]
    return Beams(pairs, distances[kept], max_distance)
