"""Scores that need no gold standard: similar dialects tend to be near each other."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.tables import Tabular
from ncdialect.clustering.groups import correlation
from ncdialect.clustering.linkage import condensed
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.evaluation.matching import left_out_note, narrowed, warn_left_out

_EARTH_RADIUS_KM = 6371
_NEIGHBOURS = 8
UNPLACED = "for lack of coordinates"


@attrs.frozen(repr=False)
class GeographyScores(Tabular):
    """How well distances follow the map. `left_out` are the sites without coordinates."""

    local_incoherence: float
    correlation: float
    sites: int
    left_out: tuple[str, ...]

    @property
    def caption(self) -> str:
        return f"Agreement with geography. {left_out_note(self.left_out, UNPLACED)}".strip()

    def to_records(self) -> list[dict[str, Any]]:
        return [attrs.asdict(self, filter=attrs.filters.exclude("left_out"))]


def geographic_distances(atlas: Atlas | SiteMap) -> DistanceMatrix:
    """Return great-circle distances in kilometres, between the sites that have coordinates."""
    positions = _coordinates(atlas)
    sites = [site for site in atlas.sites if site in positions]
    latitude, longitude = np.radians([positions[site] for site in sites]).T
    haversine = np.sin((latitude[:, None] - latitude) / 2) ** 2
    haversine += (
        np.outer(np.cos(latitude), np.cos(latitude))
        * np.sin((longitude[:, None] - longitude) / 2) ** 2
    )
    kilometres = 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return DistanceMatrix(sites, kilometres, settings={"method": "kilometres"})


def local_incoherence(matrix: DistanceMatrix, atlas: Atlas | SiteMap) -> float:
    """Return Nerbonne and Kleiweg's (2007) local incoherence, as RuG/L04 computes it.

    It is 0 when each site's most similar sites are its nearest on the map, and lower is better.
    Values are comparable only on one set of sites. A warning names sites without coordinates.
    """
    ground = Ground(matrix, atlas)
    warn_left_out(ground.left_out, UNPLACED)
    return ground.incoherence(ground.matrix)


def geographic_correlation(matrix: DistanceMatrix, atlas: Atlas | SiteMap) -> float:
    """Return Pearson's r between the distances and log(1 + km).

    Dialect distance grows about as the logarithm of geographic distance (Séguy's curve).
    A warning names sites without coordinates.
    """
    ground = Ground(matrix, atlas)
    warn_left_out(ground.left_out, UNPLACED)
    return ground.correlation(ground.matrix)


def score_geography(matrix: DistanceMatrix, atlas: Atlas | SiteMap) -> GeographyScores:
    """Return `local_incoherence` and `geographic_correlation`, with the sites they leave out."""
    ground = Ground(matrix, atlas)
    placed = ground.matrix
    return GeographyScores(
        ground.incoherence(placed), ground.correlation(placed), len(placed), ground.left_out
    )


class Ground:
    """The map of a matrix's sites. It scores `matrix`, or any prepared matrix of the same sites."""

    def __init__(self, matrix: DistanceMatrix, atlas: Atlas | SiteMap) -> None:
        self.matrix, self.left_out = narrowed(matrix, _coordinates(atlas), "coordinates")
        self._kilometres = geographic_distances(atlas).select(self.matrix.labels)

    def incoherence(self, matrix: DistanceMatrix) -> float:
        found, best = _reach(matrix.values, self._kilometres.values), self._least_reach
        # A site whose nearest neighbours all share its position has no ratio.
        spread = best > 0
        if not spread.any():
            raise InputError("The sites share their positions, so geography cannot rank them.")
        return float(np.mean(found[spread] / best[spread])) - 1

    def correlation(self, matrix: DistanceMatrix) -> float:
        return correlation(condensed(matrix), self._logarithms)

    @cached_property
    def _least_reach(self) -> Floats:
        return _reach(self._kilometres.values, self._kilometres.values)

    @cached_property
    def _logarithms(self) -> Floats:
        return np.log1p(condensed(self._kilometres))


def _coordinates(atlas: Atlas | SiteMap) -> dict[str, tuple[float, float]]:
    if not (atlas if isinstance(atlas, SiteMap) else checked_atlas(atlas)).coordinates:
        raise InputError(
            "The atlas has no coordinates. Give them with read_atlas(forms, sites=...)."
        )
    return dict(atlas.coordinates)


def _reach(distances: Floats, kilometres: Floats) -> Floats:
    """Sum the kilometres to each site's first neighbours. Tied ones share their mean."""
    others = distances.copy()
    np.fill_diagonal(others, np.inf)
    count = min(_NEIGHBOURS, len(others) - 1)
    nearest = np.sort(np.partition(others, count - 1, axis=1)[:, :count], axis=1)
    site, other = np.nonzero(others <= nearest[:, -1:])
    reach = np.zeros(len(others))
    for rank in range(count):
        tied = others[site, other] == nearest[site, rank]
        mean = np.bincount(site, tied * kilometres[site, other]) / np.bincount(site, tied)
        reach += mean * 2 ** (-(rank + 1) / 2)
    return reach
