"""What maps and charts show of the distances on the ground: their fit to kilometres, and beams."""

import math
from collections.abc import Iterable

import attrs
import numpy as np

from ncdialect._util.arguments import number
from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect.clustering.groups import fit_line
from ncdialect.clustering.linkage import condensed
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix, upper_triangle
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.evaluation.geography import GeographyScorer

_MOST_PAIRS = 200_000
_BEAMS_PER_SITE = 10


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
