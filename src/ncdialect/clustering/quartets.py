"""The quartet method of Cilibrasi and Vitányi."""

import time
from collections.abc import Iterable

import attrs
import numpy as np

from ncdialect._util.arguments import number, seeded, whole_number
from ncdialect._util.arrays import Floats
from ncdialect.clustering.checks import as_matrix, prepared
from ncdialect.clustering.joining import joined
from ncdialect.clustering.regrafting import Topology
from ncdialect.clustering.rooting import outgroup_leaves, rooted
from ncdialect.clustering.tree import Tree
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import LimitError

MOST_SITES = 500
_LONGEST_SHAKE = 8
_ROUNDING = 1e-12


@attrs.frozen(eq=False, repr=False, slots=False)
class QuartetTree(Tree):
    """A `Tree` by the quartet method, with its score.

    Attributes:
        score: S(T): 1 if the tree has the cheapest split of every four sites, 0 if the dearest.
    """

    score: float = attrs.field(kw_only=True)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; S(T) = {self.score:.6f}>"


def quartet_tree(
    matrix: DistanceMatrix,
    *,
    seed: int = 0,
    patience: int = 40,
    budget: float | None = None,
    outgroup: str | Iterable[str] | None = None,
) -> QuartetTree:
    """Search for the tree with the highest quartet score (Cilibrasi and Vitányi 2005).

    From the neighbour-joining tree, the search takes the best move of a subtree until none helps.
    It then shakes the best tree and climbs again. It need not find the best of all trees.

    Args:
        matrix: The distances.
        seed: The seed of the shakes.
        patience: Stop after so many shakes in a row without gain.
        budget: Stop searching after so many seconds; scoring is extra. A search that this cuts
            short may not repeat.
        outgroup: One site or a clade, on whose branch the root goes. By default it is at the
            middle of the longest path.

    Returns:
        The tree and its score. Branch lengths are fitted by least squares, and are at least 0.

    Raises:
        LimitError: There are over 500 sites: scoring grows as their fourth power.
        InputError: There are under four sites, the outgroup is no clade, or the matrix breaks the
            rules that `cluster` applies.
    """
    if len(as_matrix(matrix)) > MOST_SITES:
        raise LimitError(
            f"The quartet method takes at most {MOST_SITES} sites, not {len(matrix)}. "
            "Use neighbour_joining, or fewer sites with matrix.select()."
        )
    clean = prepared(matrix, "The quartet method", least=4)
    leaves, random = outgroup_leaves(clean.labels, outgroup), seeded(seed)
    patience = whole_number("patience", patience, 0)
    seconds = np.inf if budget is None else number("budget", budget, 0)
    best, worst = _cost_range(clean.values)
    search = _Search(clean.values, _ROUNDING * worst, time.monotonic() + seconds, random)
    found = search.run(best, patience)
    excess = found.cost(clean.values) - best
    score = 1.0 if excess <= search.tolerance else 1 - excess / (worst - best)
    tree = rooted(clean.labels, found.measured(clean.values), leaves, "quartet")
    return QuartetTree(**attrs.asdict(tree, recurse=False), score=score).reordered(matrix.labels)


@attrs.frozen(eq=False)
class _Search:
    """Iterated local search. Differences in cost within `tolerance` are rounding."""

    distances: Floats
    tolerance: float
    deadline: float
    random: "np.random.Generator"

    def run(self, least_cost: float, patience: int) -> Topology:
        tree = self._climb(Topology(joined(self.distances)))
        cost, failures = tree.cost(self.distances), 0
        while failures < patience and cost > least_cost + self.tolerance and self._has_time():
            rival = self._climb(self._shake(tree))
            failures += 1
            if (rival_cost := rival.cost(self.distances)) < cost - self.tolerance:
                tree, cost, failures = rival, rival_cost, 0
        return tree

    def _climb(self, tree: Topology) -> Topology:
        while self._has_time():
            prices = tree.prices(self.distances)
            if prices.min() >= -self.tolerance:
                break
            # Of moves that tie, the first is taken, whichever way rounding fell.
            tree = tree.moved(*np.argwhere(prices <= prices.min() + self.tolerance / 2)[0])
        return tree

    def _shake(self, tree: Topology) -> Topology:
        for _ in range(self.random.integers(2, _LONGEST_SHAKE + 1)):
            moves = tree.moves()
            tree = tree.moved(*moves[self.random.integers(len(moves))])
        return tree

    def _has_time(self) -> bool:
        return time.monotonic() < self.deadline


def _cost_range(distances: Floats) -> tuple[float, float]:
    """Sum the cheapest and the dearest split of every quartet i < j < k < l."""
    best = worst = 0.0
    for j in range(1, len(distances) - 2):
        for k in range(j + 1, len(distances) - 1):
            # Rows are l, and columns i.
            ij_kl = distances[j, :j] + distances[k, k + 1 :, None]
            ik_jl = distances[k, :j] + distances[j, k + 1 :, None]
            il_jk = distances[k + 1 :, :j] + distances[j, k]
            best += np.minimum(np.minimum(ij_kl, ik_jl), il_jk).sum()
            worst += np.maximum(np.maximum(ij_kl, ik_jl), il_jk).sum()
    return float(best), float(worst)
