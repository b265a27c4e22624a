"""Trees without a root: neighbour joining builds one as a graph, and `rooted` makes it a tree."""

from collections.abc import Iterable, Sequence

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import NameIndex
from ncdialect.clustering.checks import prepared
from ncdialect.clustering.tree import Tree, from_lengths
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, listed

Graph = list[dict[int, float]]
"""Each node's neighbours, with the length of the branch to each. The sites come first."""
_ROWS_AT_ONCE = 32


def neighbour_joining(matrix: DistanceMatrix, outgroup: str | Iterable[str] | None = None) -> Tree:
    """Build the neighbour-joining tree (Saitou and Nei 1987), which lets sites change unequally.

    Args:
        matrix: The distances.
        outgroup: One site or a clade, on whose branch the root goes. By default it is at the
            middle of the longest path.

    Returns:
        The tree. A negative branch length becomes 0.

    Raises:
        InputError: There are under three sites, the outgroup is no clade, or the matrix breaks the
            rules that `cluster` applies.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix.from_condensed([3, 4, 5], ["A", "B", "C"])
        >>> nd.neighbour_joining(matrix, outgroup="C").to_newick()
        '(C:1.5,(A:1,B:2):1.5);'
    """
    clean = prepared(matrix, "Neighbour joining", least=3)
    leaves = outgroup_leaves(clean.labels, outgroup)
    return rooted(clean.labels, joined(clean.values), leaves, "nj").reordered(matrix.labels)


def joined(distances: Floats) -> Graph:
    """Return the unrooted neighbour-joining tree.

    A row of `values` is a node that is not yet joined, and its remoteness is its total distance
    over the number of rows less 2. Three sites meet at a new node, number 3:

    >>> joined(np.array([[0.0, 3, 4], [3, 0, 5], [4, 5, 0]]))[3]
    {0: 1.0, 1: 2.0, 2: 3.0}
    """
    values, totals = distances.copy(), distances.sum(axis=1)
    np.fill_diagonal(values, np.inf)
    nodes = list(range(len(values)))
    graph: Graph = [{} for _ in nodes]
    floors = np.full(len(values), -np.inf)
    while (count := len(nodes)) > 2:
        remoteness = totals / (count - 2)
        kept, gone = sorted(_neighbours(values, remoteness, floors))
        # The more remote of the two gets the longer branch to their new node.
        apart, imbalance = values[kept, gone], remoteness[kept] - remoteness[gone]
        graph.append({})
        connect(graph, nodes[kept], len(graph) - 1, (apart + imbalance) / 2)
        connect(graph, nodes[gone], len(graph) - 1, (apart - imbalance) / 2)
        nodes[kept] = len(graph) - 1
        # The new node takes the row and the column of `kept`.
        pair, merged = [kept, gone], (values[kept] + values[gone] - apart) / 2
        merged[pair] = 0
        totals -= merged + apart
        totals[kept] = merged.sum()
        merged[pair] = np.inf
        values[kept] = values[:, kept] = merged
        if count > 3:  # The floors must stay true under the new remoteness, and with the new node.
            after = totals / (count - 3)
            growth = np.delete(after - remoteness, pair).max()
            floors = np.minimum(floors - growth, merged - after[kept])
            floors[pair] = -np.inf
        # The last row fills the gap, so that the live rows stay one block.
        values[gone], values[:, gone] = values[-1], values[-1].copy()
        values[gone, gone] = np.inf
        totals[gone], floors[gone], nodes[gone] = totals[-1], floors[-1], nodes[-1]
        values, totals, floors, nodes = values[:-1, :-1], totals[:-1], floors[:-1], nodes[:-1]
    connect(graph, nodes[0], nodes[1], values[0, 1])
    return graph


def _neighbours(values: Floats, remoteness: Floats, floors: Floats) -> tuple[int, int]:
    """Return the pair with the least score, d(i, j) − remoteness(i) − remoteness(j).

    `floors[i]` is at most the least d(i, j) − remoteness(j), so most rows need not be read.
    """
    least, pair = np.inf, (0, 1)
    lowest_possible = floors - remoteness
    most_promising = np.argsort(lowest_possible, kind="stable")
    for start in range(0, len(values), _ROWS_AT_ONCE):
        rows = most_promising[start : start + _ROWS_AT_ONCE]
        if lowest_possible[rows[0]] >= least:
            break
        block = values[rows]  # some rows × all nodes
        block -= remoteness
        floors[rows] = block.min(axis=1)
        scores = floors[rows] - remoteness[rows]
        best = scores.argmin()
        if scores[best] < least:
            least, pair = scores[best], (int(rows[best]), int(block[best].argmin()))
    return pair


def connect(graph: Graph, first: int, second: int, length: float = 0.0) -> None:
    """Add a branch. A negative length, which inexact distances can give, becomes 0."""
    graph[first][second] = graph[second][first] = max(0.0, float(length))


def walk(graph: Graph, start: int) -> dict[int, int]:
    """Return each node's parent as seen from `start`, depth first. The start's parent is -1."""
    parents: dict[int, int] = {}
    waiting = [(start, -1)]
    while waiting:
        node, parent = waiting.pop()
        parents[node] = parent
        waiting += [(other, node) for other in graph[node] if other != parent]
    return parents


def outgroup_leaves(labels: Sequence[str], outgroup: str | Iterable[str] | None) -> set[int] | None:
    """Look up an outgroup, before any long work is done."""
    if outgroup is None:
        return None
    leaves = set(NameIndex(labels, "site").positions(outgroup).tolist())
    if not 0 < len(leaves) < len(labels):
        raise InputError("An outgroup needs at least one site, and must leave at least one out.")
    return leaves


def rooted(labels: Sequence[str], graph: Graph, outgroup: set[int] | None, method: str) -> Tree:
    """Root a graph halfway along the outgroup's branch, or along its longest path."""
    if outgroup is None:
        near, far, offset = _midpoint(graph, len(labels))
    else:
        near, far = _branch_to(graph, labels, outgroup)
        offset = graph[near][far] / 2
    graph = [*map(dict, graph), {}]
    root = len(graph) - 1
    connect(graph, root, near, offset)
    connect(graph, root, far, graph[near][far] - offset)
    del graph[near][far], graph[far][near]
    parents = walk(graph, root)
    inner = [node for node in reversed(parents) if node >= len(labels)]
    nodes = [*range(len(labels)), *inner]
    numbers = {node: place for place, node in enumerate(nodes)}
    joins = [[numbers[other] for other in graph[node] if other != parents[node]] for node in inner]
    lengths = [graph[node].get(parents[node], 0.0) for node in nodes]
    return from_lengths(labels, joins, lengths, method)


def _midpoint(graph: Graph, sites: int) -> tuple[int, int, float]:
    """Return the branch that holds the midpoint, and how far along it the midpoint is."""
    end = 0
    # The site furthest from any site is one end of the longest path.
    for _ in range(2):
        parents = walk(graph, end)
        depths = {end: 0.0}
        for node, parent in list(parents.items())[1:]:
            depths[node] = depths[parent] + graph[node][parent]
        end = max((leaf for leaf in range(sites) if leaf != end), key=depths.__getitem__)
    half, node = depths[end] / 2, end
    while depths[parents[node]] > half:
        node = parents[node]
    return parents[node], node, half - depths[parents[node]]


def _branch_to(graph: Graph, labels: Sequence[str], outgroup: set[int]) -> tuple[int, int]:
    parents = walk(graph, min(set(range(len(labels))) - outgroup))
    inside = [int(node in outgroup) for node in range(len(graph))]
    sizes = [int(node < len(labels)) for node in range(len(graph))]
    for node, parent in list(parents.items())[:0:-1]:
        if inside[node] == sizes[node] == len(outgroup):
            return node, parent
        inside[parent] += inside[node]
        sizes[parent] += sizes[node]
    raise InputError(
        f"No branch parts the outgroup {listed(labels[leaf] for leaf in sorted(outgroup))} from "
        "the other sites. Name one site, or sites that form a clade."
    )
