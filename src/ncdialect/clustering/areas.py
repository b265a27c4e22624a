"""Cutting trees into areas, so that a branch too small to be one does not count as a group."""

from heapq import heappop, heappush

import attrs
import numpy as np

from ncdialect._util.arguments import number, whole_number
from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.clustering.tree import Cut, Tree, numbered_cut
from ncdialect.data.matrix import DistanceMatrix

MIN_GROUP_SHARE = 0.02
_Run = tuple[int, int]
"""The start and the end of some neighbouring places in a tree's drawing."""


def min_group_size(share: float, n_sites: int) -> int:
    """Turn a share of the sites into a count: rounded down, and at least one."""
    return max(1, int(round(number("min_group_share", share, 0, 0.5) * n_sites, 9)))


def cut_areas(clean: DistanceMatrix, tree: Tree, count: int, min_group_share: float) -> Cut:
    """Cut a tree of a checked matrix into groups that each hold that share of the sites."""
    if (min_size := min_group_size(min_group_share, len(tree))) == 1:
        return tree.cut(count)
    count = whole_number("The number of groups", count, 1, len(tree))
    codes, is_outlier = Splits.of(tree).areas(count, min_size, clean.values)
    return numbered_cut(tree, codes, is_outlier)


def first_counts(tree: Tree) -> Ints:
    """Return, for each node, the fewest groups at which a cut has parted it from its siblings."""
    counts, count = [1] * len(tree.children), 1
    for node in reversed(tree.joins):
        for child in tree.children[node]:
            counts[child] = count + 1
        count += len(tree.children[node]) - 1
    return np.array(counts)


@attrs.frozen(eq=False)
class Splits:
    """A tree reduced to what its cuts need. In its drawing, each cluster is one run of sites.

    `places` is where each site is drawn. A run starts at a place in every plain cut into at least
    `opens` groups. So ((a, b), c) opens at 1, 3 and 2:

    >>> Splits(places=np.array([0, 1, 2]), opens=np.array([1, 3, 2])).plain(2).tolist()
    [0, 0, 1]
    """

    places: Ints
    opens: Ints

    @classmethod
    def of(cls, tree: Tree) -> "Splits":
        opens = np.full(len(tree), len(tree), np.int32)
        np.minimum.at(opens, tree.starts, first_counts(tree).astype(np.int32))
        return cls(tree.starts[: len(tree)].astype(np.int32), opens)

    def plain(self, count: int) -> Ints:
        """Return each site's group in the cut that counts every join, from 0 in drawing order."""
        return (np.cumsum(self.opens <= count) - 1)[self.places]

    def areas(self, count: int, min_size: int, distances: Floats) -> tuple[Ints, Bools]:
        """Return each site's group, from 0 in drawing order, and whether it is an outlier.

        Each outlying branch goes whole to the group that is nearest to it on average. Where the
        tree has too few areas of `min_size`, that is halved until it has enough.
        """
        if min_size <= 1:
            return self.plain(count), np.zeros(len(self.places), bool)
        cores, branches = self.runs(count, min_size)
        if len(cores) < count:
            return self.areas(count, min_size // 2, distances)
        starts = np.array([start for start, _ in (*sorted(cores), *branches)])
        order = np.argsort(starts)
        run = order[np.searchsorted(starts[order], self.places, "right") - 1]
        is_outlier = run >= count
        members = run[:, None] == np.arange(count)  # sites × cores
        to_cores = np.zeros((len(starts), count))  # runs × cores
        np.add.at(to_cores, run[is_outlier], distances[is_outlier] @ (members / members.sum(0)))
        # Rounded, so that a tie does not depend on the order in which the sites were added.
        nearest = (to_cores / (to_cores.max() or 1)).round(12).argmin(axis=1)
        return np.where(is_outlier, nearest[run], run), is_outlier

    def runs(self, count: int, min_size: int) -> tuple[list[_Run], list[_Run]]:
        """Undo joins from the top until there are `count` cores, or no more can be had.

        Return the cores, and the branches under `min_size` that came off them on the way.
        """
        waiting: list[tuple[int, int, int, int]] = []
        whole: list[_Run] = []
        branches: list[_Run] = []

        def add_core(start: int, end: int) -> None:
            middle = start + 1 + int(self.opens[start + 1 : end].argmin())
            if max(middle - start, end - middle) < min_size:
                whole.append((start, end))
            else:
                heappush(waiting, (self.opens.item(middle), start, middle, end))

        add_core(0, len(self.opens))
        while waiting and len(waiting) + len(whole) < count:
            _, start, middle, end = heappop(waiting)
            for run in (start, middle), (middle, end):
                if run[1] - run[0] < min_size:
                    branches.append(run)
                else:
                    add_core(*run)
        return whole + [(start, end) for _, start, _, end in waiting], branches
