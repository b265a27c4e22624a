"""How many groups to cut a tree into, and whether any number stands out."""

import math

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats
from ncdialect._util.tables import Table
from ncdialect.clustering.areas import Splits, min_group_size
from ncdialect.clustering.checks import checked
from ncdialect.clustering.groups import as_tree, group_totals, silhouette_widths
from ncdialect.clustering.linkage import cluster
from ncdialect.clustering.tree import Tree
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import warn

_MOST_GROUPS = 50
# In a continuum the silhouette creeps up for ever, so each further group must add this much.
_PRICE_OF_A_GROUP = 0.005
_FLAT = 0.75
"""A curve is flat where the median of the other cuts reaches this share of the best."""
_FEWEST_RIVALS = 8
_CROWD = 5
_TIED, _MOST_TIES = 0.05, 3
_WEAK, _FAINT, _STRONG = 0.15, 0.25, 0.7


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
    return CutScores(
        cuts,
        f"Mean silhouette of each cut ({tree.method})",
        suggested=best.groups,
        doubt=reason and f"No number of groups stands out: {reason}.",
    )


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

    splits = Splits.of(tree)
    if min_size > 1:
        counts = np.arange(2, max(2, len(splits.runs(most, min_size)[0])) + 1)
    else:
        counts = 1 + np.cumsum([len(tree.children[node]) - 1 for node in reversed(tree.joins)])
        counts = counts[counts <= max(most, counts[0])]
    cuts = np.array([splits.areas(count, min_size, matrix.values)[0] for count in counts.tolist()])
    pieces, piece = np.unique(cuts, axis=1, return_inverse=True)  # cuts × pieces; sites
    weights = _shared_by_copies(matrix)
    piece_totals = group_totals(matrix, piece.ravel(), weights)  # pieces × sites
    scores = []
    for count, codes, groups in zip(counts.tolist(), cuts, pieces, strict=True):
        totals = csr_array(np.arange(count)[:, None] == groups) @ piece_totals
        mean = math.fsum(silhouette_widths(totals, codes, weights) * weights) / math.fsum(weights)
        scores.append(CutScore(count, mean, tuple(sorted(np.bincount(codes).tolist())[::-1])))
    return scores


def _shared_by_copies(matrix: DistanceMatrix) -> Floats:
    """Let a crowd of near-copies, such as one town's speakers, weigh as much as one site.

    A near-copy is under half as far away as the median site's nearest neighbour.
    """
    reach = np.median([np.partition(row, 1)[1] for row in matrix.values]) / 2
    copies = np.array([np.count_nonzero(row <= reach) for row in matrix.values])
    return np.where((copies >= _CROWD) & (reach > 0), 1 / copies, 1.0)


def _divides(cut: CutScore) -> bool:
    """Tell whether the second group is more than a few outliers."""
    return cut.sizes[1] >= max(2, min(sum(cut.sizes) / 10, cut.sizes[0] / 2))


def _reason_to_doubt(best: CutScore, cuts: list[CutScore], sites: int) -> str | None:
    if best is cuts[-1] and best.groups < sites:
        return f"the best, {best.groups}, is only where the search ended"
    if best.silhouette < _STRONG and _is_flat(best, cuts, sites):
        # Groups within groups and a long gradient both score high at many cuts.
        cause = "in a continuum" if best.silhouette < _FAINT else "where groups nest or blend"
        return f"others score nearly as well, as they do {cause}"
    if best.silhouette < _WEAK:
        return f"even the best are barely apart, with a mean silhouette of {best.silhouette:.2f}"
    return None


def _is_flat(best: CutScore, cuts: list[CutScore], sites: int) -> bool:
    others = [cut for cut in cuts if cut is not best]
    ties = sum(abs(cut.silhouette - best.silhouette) <= _TIED * best.silhouette for cut in others)
    # Every curve falls to 0 as the groups shrink to single sites, so that end proves nothing.
    reach = max(sites / 5, best.groups, _FEWEST_RIVALS)
    rivals = [cut.silhouette for cut in others if cut.groups <= reach]
    return ties > _MOST_TIES or bool(rivals and np.median(rivals) >= _FLAT * best.silhouette)
