"""The pairs of sites that are compared to find a border."""

from collections.abc import Iterable, Mapping

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, offsets, ranges
from ncdialect.data.site_map import EARTH_RADIUS_KM, Position, kilometres_between, on_sphere

FEWEST_PLACES, _NEIGHBOURS = 6, 8
_REACHES_KM = 16, 8, 4, 2, 1, 0.5
"""How far the speakers of one place may live from its first. Each is judged by the one before."""
_APART = 0.75
"""Clumps stand apart if this share of them is left at twice their reach."""
_MOST_VILLAGERS = 64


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
    face: Bools
    """Whether no third place is nearer to the point halfway, so that their areas touch."""
    places: Ints
    """Each site's place, or −1."""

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
        tree = KDTree(points)
        nearest = tree.query(points, min(_NEIGHBOURS + 1, len(points)))[1]
        pairs = np.c_[np.arange(nearest.size) // nearest.shape[1], nearest.ravel()]
        a, b = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0).T
        places = np.array([place_at[at] if at else -1 for at in own])
        sites, sizes = np.argsort(places, kind="stable"), np.bincount(places + 1)
        starts, sizes = offsets(sizes)[1:], sizes[1:]
        # Each pair of places becomes every pair of their sites.
        counts = sizes[a] * sizes[b]
        pair = np.repeat(np.arange(len(a)), counts)
        in_a, in_b = np.divmod(ranges(np.zeros_like(counts), counts), sizes[b][pair])
        first, second = sites[starts[a][pair] + in_a], sites[starts[b][pair] + in_b]
        kilometres = kilometres_between(points[a], points[b])
        middles = (points[a] + points[b]) / 2
        face = tree.query(middles)[0] > 0.999 * np.linalg.norm(middles - points[a], axis=1)
        return cls(first, second, kilometres[pair], 1 / counts[pair], face[pair], places)

    def lines(self, codes: Ints) -> set[tuple[int, int]]:
        """Return each two groups that touch, the lower first.

        Across a gap wider than any within a group, there is nothing to compare neighbours with.
        """
        low, high = ends = np.sort(codes[[self.first, self.second]], axis=0)
        widest = self.kilometres[(low == high) & (low >= 0)].max(initial=0)
        touch = self.face & (self.kilometres <= widest)
        return set(zip(*ends[:, touch].tolist(), strict=True))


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
