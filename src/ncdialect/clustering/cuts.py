"""Cutting a tree into areas, where a small branch is no group, and choosing their number."""

import math
from heapq import heappop, heappush

import attrs
import numpy as np

from ncdialect._util.arguments import number, whole_number
from ncdialect._util.arrays import Bools, Floats, Ints, even_slices
from ncdialect._util.tables import Table
from ncdialect.clustering.checks import checked
from ncdialect.clustering.groups import as_tree, group_totals, silhouette_widths
from ncdialect.clustering.linkage import cluster
from ncdialect.clustering.tree import Cut, Tree, group_counts, numbered_cut
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import warn

MIN_GROUP_SHARE = 0.02
_Run = tuple[int, int]
"""The start and the end of some neighbouring places in a tree's drawing."""
_MOST_GROUPS = 50
_CACHED_DISTANCES = 100_000
# In a continuum the silhouette creeps up for ever, so each further group must add this much.
_PRICE_OF_A_GROUP = 0.005
_FLAT = 0.75
"""A curve is flat where the median of the other cuts reaches this share of the best."""
_FEWEST_RIVALS = 8
_CROWD = 5
_TIED, _MOST_TIES = 0.05, 3
_WEAK, _FAINT, _STRONG = 0.15, 0.25, 0.7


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
        outliers, shares = np.flatnonzero(is_outlier), members / members.sum(axis=0)
        for some in even_slices(len(outliers), _CACHED_DISTANCES // len(run) + 1):
            np.add.at(to_cores, run[outliers[some]], distances[outliers[some]] @ shares)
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


@attrs.frozen
class CutScore:
    """The mean silhouette of one cut of a tree, and the sizes of its groups, largest first."""

    groups: int
    silhouette: float
    sizes: tuple[int, ...]


@attrs.frozen(repr=False)
class CutScores(Table[CutScore]):
    """The cuts of a tree, and the choice among them.

    Attributes:
        rows: Each cut's number of `groups`, mean `silhouette` and `sizes`.
        title: The first line of the caption.
        suggested: The number of groups that `suggest_groups` gives.
        doubt: A sentence on why no number stands out, or `None` where one does.
    """

    suggested: int = attrs.field(kw_only=True)
    doubt: str | None = attrs.field(kw_only=True)

    @property
    def caption(self) -> str:
        """The title and the verdict."""
        return f"{self.title}\n{self.doubt or f'The cut into {self.suggested} groups stands out.'}"


def score_cuts(
    matrix: DistanceMatrix,
    tree: Tree | None = None,
    most: int = _MOST_GROUPS,
    *,
    min_group_share: float = 0,
) -> CutScores:
    """Score each cut of a tree by its mean silhouette (Rousseeuw 1987), and choose one.

    The choice is the highest silhouette, less 0.005 for each group. Cuts that only peel off
    outliers are passed over, unless all do. The choice does not stand out if the search ended
    on it, if its silhouette is under 0.15, or if that is under 0.7 on a flat curve: four other
    cuts are within 5% of it, or their median reaches three quarters of it. Five or more
    near-copies of a site share one site's weight.

    Args:
        matrix: The distances.
        tree: A tree of the same sites; by default that of average linkage.
        most: The largest number of groups to try.
        min_group_share: Score the cuts into areas that `analyse` makes with this setting.

    Returns:
        A row for each cut, with the number `suggested` and any `doubt` about it.

    Raises:
        InputError: The matrix and the tree have different sites, or `most` is under 2.

    Example:
        >>> import ncdialect as nd
        >>> line = [[abs(a - b) for a in range(60)] for b in range(60)]
        >>> nd.score_cuts(nd.DistanceMatrix(range(60), line)).doubt.partition(":")[0]
        'No number of groups stands out'
    """
    most = whole_number("most", most, 2)
    clean = checked(matrix, "Scoring groups")
    tree = cluster(clean) if tree is None else as_tree(tree).reordered(clean.labels)
    cuts = _scored(clean, tree, most, min_group_size(min_group_share, len(tree)))
    best = max(
        cuts, key=lambda cut: (_divides(cut), cut.silhouette - _PRICE_OF_A_GROUP * cut.groups)
    )
    reason = _reason_to_doubt(best, cuts, len(clean))
    doubt = reason and f"No number of groups stands out: {reason}."
    title = f"Mean silhouette of each cut ({tree.method})"
    return CutScores(cuts, title, suggested=best.groups, doubt=doubt)


def suggest_groups(
    matrix: DistanceMatrix, tree: Tree | None = None, most: int = _MOST_GROUPS
) -> int:
    """Suggest a number of groups, as `score_cuts` chooses it. It warns if none stands out.

    Args:
        matrix: The distances.
        tree: A tree of the same sites; by default that of average linkage.
        most: The largest number of groups to try.

    Returns:
        The number, from 2 to `most`.

    Raises:
        InputError: The matrix and the tree have different sites, or `most` is under 2.

    Example:
        >>> import ncdialect as nd
        >>> distances = [0.1, 0.8, 0.8, 0.8, 0.8, 0.1]
        >>> nd.suggest_groups(nd.DistanceMatrix.from_condensed(distances, "ABCD"))
        2
    """
    cuts = score_cuts(matrix, tree, most)
    if cuts.doubt:
        warn(f"{cuts.doubt} Take {cuts.suggested} as one choice of several; see score_cuts.")
    return cuts.suggested


def _scored(matrix: DistanceMatrix, tree: Tree, most: int, min_size: int) -> list[CutScore]:
    """Score the cuts. The matrix is summed once, over the pieces that no cut divides."""
    from scipy.sparse import csr_array

    splits, counts = Splits.of(tree), group_counts(tree)[1:]
    if min_size > 1:
        counts = np.arange(2, max(2, len(splits.runs(most, min_size)[0])) + 1)
    counts = counts[counts <= max(most, counts[0])]
    cuts = np.array([splits.areas(count, min_size, matrix.values)[0] for count in counts.tolist()])
    pieces, piece = np.unique(cuts, axis=1, return_inverse=True)  # cuts × pieces; sites
    # A crowd of near-copies, such as one town's speakers, weighs as much as one site. A near-copy
    # is under half as far away as the median site's nearest neighbour.
    reach = np.median([np.partition(row, 1)[1] for row in matrix.values]) / 2
    copies = np.array([np.count_nonzero(row <= reach) for row in matrix.values])
    weights = np.where((copies >= _CROWD) & (reach > 0), 1 / copies, 1.0)
    piece_totals = group_totals(matrix, piece.ravel(), weights)  # pieces × sites
    scores = []
    for count, codes, groups in zip(counts.tolist(), cuts, pieces, strict=True):
        totals = csr_array(np.arange(count)[:, None] == groups) @ piece_totals
        mean = math.fsum(silhouette_widths(totals, codes, weights) * weights) / math.fsum(weights)
        scores.append(CutScore(count, mean, tuple(sorted(np.bincount(codes).tolist())[::-1])))
    return scores


def _divides(cut: CutScore) -> bool:
    """Tell whether the second group is more than a few outliers."""
    return cut.sizes[1] >= max(2, min(sum(cut.sizes) / 10, cut.sizes[0] / 2))


def _reason_to_doubt(best: CutScore, cuts: list[CutScore], sites: int) -> str | None:
    if best is cuts[-1] and best.groups < sites:
        return f"the best, {best.groups}, is only where the search ended"
    top, others = best.silhouette, [cut for cut in cuts if cut is not best]
    ties = sum(abs(cut.silhouette - top) <= _TIED * top for cut in others)
    # Every curve falls to 0 as the groups shrink to single sites, so that end proves nothing.
    reach = max(sites / 5, best.groups, _FEWEST_RIVALS)
    rivals = [cut.silhouette for cut in others if cut.groups <= reach]
    if top < _STRONG and (ties > _MOST_TIES or (rivals and np.median(rivals) >= _FLAT * top)):
        # Groups within groups and a long gradient both score high at many cuts.
        cause = "in a continuum" if top < _FAINT else "where groups nest or blend"
        return f"others score nearly as well, as they do {cause}"
    if top < _WEAK:
        return f"even the best are barely apart, with a mean silhouette of {top:.2f}"
    return None
