"""The quartet method of Cilibrasi and Vitányi: a search that prices every move of a tree at once.

A move prunes one side of a branch and grafts it onto another branch. Carrying the side S across a
node, from the part X to the part Y of the three parts X, Y, Z that meet there, changes only the
quartets with a site in each of S, X, Y and Z. With S next to X, those cost

    |Y|·|Z|·D(S, X) + |S|·|X|·D(Y, Z),

where D sums the distances between two sets. So one table of D prices a step in constant time, and
a longer move is the sum of its steps.
"""

import time
from collections.abc import Iterable

import attrs
import numpy as np

from ncdialect._util.arguments import number, seeded, whole_number
from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.clustering.checks import as_matrix, prepared
from ncdialect.clustering.tree import Tree
from ncdialect.clustering.unrooted import Graph, connect, joined, outgroup_leaves, rooted, walk
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import LimitError

MOST_SITES = 500
_LONGEST_SHAKE = 8
_ROUNDING = 1e-12
# Of the three parts at a fork, the places of each one's two others: Y and Z, for each X.
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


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
    best, worst = _cost_range(distances := clean.values)
    tolerance, deadline = _ROUNDING * worst, time.monotonic() + seconds
    found = _climbed(Topology(joined(distances)), distances, tolerance, deadline)
    cost, failures = found.cost(distances), 0
    while failures < patience and cost > best + tolerance and time.monotonic() < deadline:
        rival, failures = found, failures + 1
        for _ in range(random.integers(2, _LONGEST_SHAKE + 1)):
            moves = rival.moves()
            rival = rival.moved(*moves[random.integers(len(moves))])
        rival = _climbed(rival, distances, tolerance, deadline)
        if (rival_cost := rival.cost(distances)) < cost - tolerance:
            found, cost, failures = rival, rival_cost, 0
    score = 1.0 if cost - best <= tolerance else 1 - (cost - best) / (worst - best)
    tree = rooted(clean.labels, found.measured(distances), leaves, "quartet")
    return QuartetTree(**attrs.asdict(tree, recurse=False), score=score).reordered(matrix.labels)


class Topology:
    """An unrooted binary tree, hung from its first site.

    Each other node names the branch above it. Of B branches, side b is the sites below branch b,
    and side B + b the rest. A fork is an inner node. Sites at 0, 1, 5 and 6 on a line:

    >>> line = abs(np.array([0.0, 1, 5, 6])[:, None] - [0, 1, 5, 6])
    >>> tree = Topology([{4: 0}, {4: 0}, {5: 0}, {5: 0}, {0: 0, 1: 0, 5: 0}, {2: 0, 3: 0, 4: 0}])
    >>> tree.cost(line), tree.prices(line).max().item()  # 01|23 costs 2, and the others 10
    (2.0, 8.0)
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._parents = walk(graph, 0)
        self._nodes = list(self._parents)[1:]
        branch = {node: place for place, node in enumerate(self._nodes)}
        count, sites = len(branch), len(graph) // 2 + 1
        ends, forks = list(range(1, count + 1)), []
        for node in reversed(self._nodes):
            if node >= sites:
                left, right = (branch[n] for n in graph[node] if n != self._parents[node])
                ends[branch[node]] = max(ends[left], ends[right])
                forks.append((count + branch[node], left, right))
        # The three sides that meet at each inner node: above it, then its children.
        self._forks = np.array(forks).T
        # Whether branch i is at or below branch j. Depth first, those below j follow it in a run.
        places = np.arange(count)[:, None]
        self._under = (places >= places.T) & (places < np.array(ends))
        below = np.zeros((count, sites))
        below[:, 1:] = self._under[[branch[site] for site in range(1, sites)]].T
        self._sides = np.vstack([below, 1 - below])
        self._sizes = self._sides.sum(axis=1)

    def cost(self, distances: Floats) -> float:
        """Return the sum of d(u, v) + d(w, x) over the quartets uv|wx that the tree embeds."""
        sides, sizes = self._sides[self._forks], self._sizes[self._forks]
        # A pair whose path crosses a node is set against each pair in the node's third part.
        across = (sides[_NEXT] @ distances * sides[_LAST]).sum(axis=2)
        return float((across * sizes * (sizes - 1) / 2).sum())

    def prices(self, distances: Floats) -> Floats:
        """Return branches × sides: the change in cost if that side is grafted onto that branch."""
        branches = len(self._nodes)
        next_to_part = self._costs_at_forks(distances)
        # Walk down from the top branch, adding up what each step across a fork changes.
        from_top = np.zeros((branches, 2 * branches))
        from_top[self._forks[1:]] = next_to_part[1:] - next_to_part[0]
        for above, left, right in self._forks.T[::-1].tolist():
            from_top[left] += from_top[above - branches]
            from_top[right] += from_top[above - branches]
        where_it_is = from_top[np.tile(np.arange(branches), 2), np.arange(2 * branches)]
        return from_top - where_it_is

    def _costs_at_forks(self, distances: Floats) -> Floats:
        """Work out the module's formula, as 3 parts (X) × forks × pruned sides (S)."""
        forks, size_of_s = self._forks, self._sizes
        sums = self._sides @ distances @ self._sides.T  # D, as sides × sides
        # The part that holds S loses it when it is pruned.
        holds, to_part = self._holds()[forks], sums[forks]
        size_of_x = self._sizes[forks][..., None] - holds * size_of_s
        s_to_x = to_part - holds * sums.diagonal()
        y_to_z = sums[forks[_NEXT], forks[_LAST]][..., None] - (
            holds[_NEXT] * to_part[_LAST] + holds[_LAST] * to_part[_NEXT]
        )
        costs: Floats = size_of_x[_NEXT] * size_of_x[_LAST] * s_to_x
        costs += size_of_s * size_of_x * y_to_z
        # No part holds the side at a fork inside it, where nothing can be grafted.
        costs *= holds.any(axis=0)
        return costs

    def moves(self) -> Ints:
        """Return a row of (branch, side) for each move that changes the tree."""
        outside = np.logical_or(*np.split(self._holds(), 2))
        np.fill_diagonal(outside, False)
        np.fill_diagonal(outside[:, len(outside) :], False)
        # A side is already joined to the two other branches at its node.
        for others in (_NEXT, _LAST):
            outside[self._forks[others] % len(outside), self._forks] = False
        return np.argwhere(outside)

    def moved(self, branch: int, side: int) -> "Topology":
        """Return the tree with a side grafted onto a branch that does not touch it."""
        upper, cut = divmod(side, len(self._nodes))
        stem, joint = self._ends(cut)[::-1] if upper else self._ends(cut)
        graph = list(map(dict, self.graph))
        first, second = (node for node in graph[joint] if node != stem)
        for one, other in (joint, first), (joint, second), self._ends(branch):
            del graph[one][other], graph[other][one]
        connect(graph, first, second)
        for end in self._ends(branch):
            connect(graph, joint, end)
        return Topology(graph)

    def measured(self, distances: Floats) -> Graph:
        """Return the tree with the branch lengths that fit the distances by least squares."""
        below, above = np.split(self._sides, 2)
        between = below @ above.T
        crossing_both = (below @ below.T) * (above @ above.T) + between * between.T
        lengths = np.linalg.solve(crossing_both, (below @ distances * above).sum(axis=1))
        graph: Graph = [{} for _ in self.graph]
        for branch, length in enumerate(lengths):
            connect(graph, *self._ends(branch), length)
        return graph

    def _holds(self) -> Bools:
        """Return sides × sides: whether the first holds all the sites of the second."""
        under = self._under
        return np.block([[under.T, np.zeros_like(under)], [~(under | under.T), under]])

    def _ends(self, branch: int) -> tuple[int, int]:
        return self._nodes[branch], self._parents[self._nodes[branch]]


def _climbed(tree: Topology, distances: Floats, tolerance: float, deadline: float) -> Topology:
    """Take the best move until none helps. Differences within `tolerance` are rounding."""
    while time.monotonic() < deadline and (prices := tree.prices(distances)).min() < -tolerance:
        # Of moves that tie, the first is taken, whichever way rounding fell.
        tree = tree.moved(*np.argwhere(prices <= prices.min() + tolerance / 2)[0])
    return tree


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
