"""The pairs of sites that are compared to find a border."""

from collections.abc import Iterable, Mapping

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets, owners, ranges
from ncdialect.data.site_map import EARTH_RADIUS_KM, Position, kilometres_between, on_sphere

FEWEST_PLACES, _NEIGHBOURS = 6, 8
_REACHES_KM = 16, 8, 4, 2, 1, 0.5
"""How far the speakers of one place may live from its first. Each is judged by the one before."""
_APART = 0.75
"""Clumps stand apart if this share of them is left at twice their reach."""
_MOST_VILLAGERS = 64
_WIDEST_GAP = 1.5
_ALONG_THE_LINE = np.linspace(-0.25, 0.25, 5)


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
    points: Floats
    """The places, as unit vectors."""

    @classmethod
    def of(cls, labels: Iterable[str], positions: Mapping[str, Position]) -> "Neighbours | None":
        """Pair some sites, if they have enough distinct positions to tell anything."""
        from scipy.spatial import KDTree

        own = [positions.get(site) for site in labels]
        distinct = sorted({at for at in own if at})
        if len(distinct) < FEWEST_PLACES:
            return None
        heads, numbers = np.unique(_villages(points := on_sphere(distinct)), return_inverse=True)
        points, place_at = points[heads], dict(zip(distinct, numbers.tolist(), strict=True))
        nearest = KDTree(points).query(points, min(_NEIGHBOURS + 1, len(points)))[1]
        pairs = np.c_[np.arange(nearest.size) // nearest.shape[1], nearest.ravel()]
        a, b = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0).T
        places = np.array([place_at[at] if at else -1 for at in own])
        sites, sizes = np.argsort(places, kind="stable"), np.bincount(places + 1)
        starts, sizes = offsets(sizes)[1:], sizes[1:]
        # Each pair of places becomes every pair of their sites.
        counts = sizes[a] * sizes[b]
        pair = owners(counts)
        in_a, in_b = np.divmod(ranges(np.zeros_like(counts), counts), sizes[b][pair])
        first, second = sites[starts[a][pair] + in_a], sites[starts[b][pair] + in_b]
        kilometres = kilometres_between(points[a], points[b])
        return cls(first, second, kilometres[pair], 1 / counts[pair], places, points)

    def lines(self, codes: Ints) -> set[tuple[int, int]]:
        """Return each two groups that touch, the lower first. A code of −1 is no group.

        Across a gap much wider than any within a group, there is nothing to compare a pair with.
        """
        from scipy.spatial import KDTree

        low, high = ends = np.sort(codes[[self.first, self.second]], axis=0)
        widest = self.kilometres[(low == high) & (low >= 0)].max(initial=0)
        across = (low != high) & (low >= 0) & (self.kilometres <= _WIDEST_GAP * widest)
        a, b = (self.points[self.places[sites[across]]] for sites in (self.first, self.second))
        # Two areas touch if no third place is nearer to some point that is equally far from both.
        between = (a + b) / 2 + _ALONG_THE_LINE[:, None, None] * np.cross(a, b)  # tries × pairs × 3
        others = KDTree(self.points[self.places[(codes >= 0) & (self.places >= 0)]])
        touch = others.query(between)[0] > 0.999 * np.linalg.norm(between - a, axis=2)
        return set(zip(*ends[:, across][:, touch.any(axis=0)].tolist(), strict=True))


def _villages(points: Floats) -> Ints:
    """Return the point that stands for each one's place: itself, unless the points lie in clumps.

    A speaker's nearest would else be fellow villagers, and each step out of a village a border.
    Doubling a reach hardly lowers the count of such clumps, but does that of evenly spread sites.
    """
    from scipy.spatial import KDTree

    found = KDTree(points).query(points, min(_MOST_VILLAGERS, len(points)))
    chords, nearest = map(np.asarray, found)
    fewer = 0
    for reach in _REACHES_KM:
        head, within = np.arange(len(points)), chords * EARTH_RADIUS_KM <= reach
        if within[:, -1].mean() > 0.5:  # A crowd, whose clumps would only be as large as the list.
            continue
        is_free = np.ones(len(points), bool)
        for point in np.flatnonzero(within[:, 1]).tolist():
            if is_free[point]:
                near = nearest[point, within[point] & is_free[nearest[point]]]
                head[near], is_free[near] = point, False
        count = len(np.unique(head))
        by_chance = 2 * (count - fewer) + _NEIGHBOURS
        if FEWEST_PLACES <= count <= min(fewer / _APART, len(points) - by_chance):
            return head
        fewer = count
    return np.arange(len(points))
