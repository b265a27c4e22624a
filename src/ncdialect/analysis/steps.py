"""The regression that measures how much more neighbours differ across a line than elsewhere."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, offsets, ranges
from ncdialect.data.geometry import Position

FEWEST_PLACES = 6
_NEIGHBOURS = 8
_SHRINKAGE = 2.0
"""A site's own effect is weighed against this many pairs that show none."""
_EARTH_RADIUS_KM = 6371


@attrs.frozen(eq=False)
class Neighbours:
    """The pairs of sites that are near each other on the map.

    Each place is paired with its eight nearest. Where speakers share a place, all of their pairs
    with those of another place weigh as much as one.
    """

    first: Ints
    second: Ints
    kilometres: Floats
    weights: Floats
    places: Ints
    """Each site's place, or −1."""

    @classmethod
    def of(cls, labels: Iterable[str], positions: Mapping[str, Position]) -> "Neighbours | None":
        """Pair some sites, if they have enough distinct positions to tell anything."""
        from scipy.spatial import KDTree

        own = [positions.get(site) for site in labels]
        numbers = {at: place for place, at in enumerate(sorted({at for at in own if at}))}
        if len(numbers) < FEWEST_PLACES:
            return None
        north, east = np.radians(list(numbers)).T
        points = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        nearest = KDTree(points).query(points, min(_NEIGHBOURS + 1, len(points)))[1]
        pairs = np.c_[np.arange(nearest.size) // nearest.shape[1], nearest.ravel()]
        a, b = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0).T
        arcs = 2 * np.arcsin(np.minimum(np.linalg.norm(points[a] - points[b], axis=1) / 2, 1))
        places = np.array([numbers[at] if at else -1 for at in own])
        sites, sizes = np.argsort(places, kind="stable"), np.bincount(places + 1)
        starts, sizes = offsets(sizes)[1:], sizes[1:]
        # Each pair of places becomes every pair of their sites.
        counts = sizes[a] * sizes[b]
        pair = np.repeat(np.arange(len(a)), counts)
        in_a, in_b = np.divmod(ranges(np.zeros_like(counts), counts), sizes[b][pair])
        first, second = sites[starts[a][pair] + in_a], sites[starts[b][pair] + in_b]
        return cls(first, second, _EARTH_RADIUS_KM * arcs[pair], 1 / counts[pair], places)


class Step(NamedTuple):
    """The step at one line: in each sample, and its variance over choices of sites in the first."""

    samples: Floats
    variance: float
    pairs: int


class StepModel:
    """Regresses neighbours' distances on log km, an effect for each site, and the line crossed.

    A site's effect, shrunk towards 0, keeps one odd village from passing for a border.
    """

    def __init__(self, neighbours: Neighbours, included: Bools) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        ends = np.array([neighbours.first, neighbours.second])  # 2 × pairs
        self._kept = kept = included[ends].all(axis=0)
        self._ends, self._weights = ends[:, kept], neighbours.weights[kept]
        self._logarithms = np.log1p(neighbours.kilometres[kept])
        cells = self._ends.ravel(), np.tile(np.arange(kept.sum()), 2)
        roots = np.tile(np.sqrt(self._weights), 2)
        self._sites = sparse.csr_array((roots, cells), (len(included), kept.sum()))
        speakers = np.bincount(neighbours.places + 1)[neighbours.places + 1]
        ridge = sparse.diags_array(_SHRINKAGE / speakers)
        self._solver = splu((self._sites @ self._sites.T + ridge).tocsc())

    def fit(self, codes: Ints, distances: Floats) -> dict[tuple[int, int], Step]:
        """Return the step between each two groups that touch, for distances of samples × pairs."""
        low, high = np.sort(codes[self._ends], axis=0)
        line, inside, distances = low * len(codes) + high, low == high, distances[:, self._kept].T
        lines, counts = np.unique(line[~inside], return_counts=True)
        width = 2 + len(lines)
        spare = self._weights.sum() - width
        if not (len(lines) and inside.any() and spare > 0):
            return {}
        # Distances are counted in those between neighbours in one group, which may all be 0.
        usual = np.average(distances[inside], 0, self._weights[inside])
        distances = distances / np.maximum(usual, distances.mean(axis=0) / 100 + 1e-300)
        columns = np.c_[np.ones(len(line)), self._logarithms, line[:, None] == lines, distances]
        columns *= np.sqrt(self._weights)[:, None]
        # Taking the sites' effects out leaves a system of a few columns.
        by_site = self._sites @ columns
        products = columns.T @ columns - by_site.T @ self._solver.solve(by_site)
        inverse = np.linalg.pinv(products[:width, :width], 1e-12, hermitian=True)
        effects = inverse @ products[:width, width:]  # columns × samples
        noise = max(products[width, width] - effects[:, 0] @ products[:width, width], 0) / spare
        return {
            divmod(line, len(codes)): Step(effects[n], noise * inverse[n, n], count)
            for n, (line, count) in enumerate(zip(lines.tolist(), counts.tolist(), strict=True), 2)
        }
