"""Every cut of many replicate trees, and how far their groups overlap with given ones."""

from collections.abc import Sequence

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, first_largest
from ncdialect.clustering.tree import Tree


def first_counts(tree: Tree) -> Ints:
    """Return, for each node, the fewest groups at which a cut has parted it from its siblings."""
    counts, count = [1] * len(tree.children), 1
    for node in reversed(tree.joins):
        for child in tree.children[node]:
            counts[child] = count + 1
        count += len(tree.children[node]) - 1
    return np.array(counts)


def row_of(tree: Tree) -> tuple[Ints, Ints]:
    """Return one tree's row of `Replicates.places` and of `Replicates.opens`."""
    opens = np.full(len(tree), len(tree), np.int32)
    np.minimum.at(opens, tree.starts, first_counts(tree).astype(np.int32))
    return tree.starts[: len(tree)].astype(np.int32), opens


@attrs.frozen(eq=False)
class Replicates:
    """Trees of the same sites. In a tree's drawing, each group of a cut is one run of sites.

    Both arrays are replicates × sites. `places` is where each site is drawn. A run starts at a
    place in every cut into at least `opens` groups. So ((a, b), c) opens at 1, 3 and 2:

    >>> tree = Replicates(places=np.array([[0, 1, 2]]), opens=np.array([[1, 3, 2]]))
    >>> tree.cuts(2).tolist()
    [[0, 0, 1]]
    """

    places: Ints
    opens: Ints

    def cuts(self, count: int) -> Ints:
        """Return each site's group in each replicate, numbered from 0."""
        return np.take_along_axis(np.cumsum(self.opens <= count, axis=1) - 1, self.places, axis=1)

    def match(self, members: Sequence[int] | Ints, count: int) -> tuple[float, Floats]:
        """Find in each replicate's cut the group that is most like `members`.

        Return the mean Jaccard index with those groups, and how often each member is in them.
        """
        n_replicates, n_sites = self.places.shape
        # With the replicates laid end to end, one number names a run and its replicate.
        starts = np.flatnonzero(self.opens <= count)
        sizes = np.diff(starts, append=self.opens.size)
        places = self.places[:, members] + n_sites * np.arange(n_replicates)[:, None]
        run = np.searchsorted(starts, places, side="right") - 1  # replicates × members
        shared = np.bincount(run.ravel(), minlength=len(starts))
        met = np.flatnonzero(shared)
        jaccard = shared[met] / (sizes[met] + len(members) - shared[met])
        best = first_largest(jaccard, starts[met] // n_sites)
        return float(jaccard[best].mean()), (run == met[best, None]).mean(axis=0)
