"""Neighbour joining."""

from collections.abc import Iterable

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.clustering.checks import prepared
from ncdialect.clustering.rooting import Graph, connect, outgroup_leaves, rooted
from ncdialect.clustering.tree import Tree
from ncdialect.data.matrix import DistanceMatrix

_ROWS_AT_ONCE = 32


def neighbour_joining(matrix: DistanceMatrix, outgroup: str | Iterable[str] | None = None) -> Tree:
    """Build the neighbour-joining tree (Saitou and Nei 1987), which lets sites change unequally.

    The root is on the branch to `outgroup`, one site or a clade, or else at the middle of the
    longest path. A negative branch length becomes 0.
    """
    clean = prepared(matrix, "Neighbour joining", least=3)
    leaves = outgroup_leaves(clean.labels, outgroup)
    return rooted(clean.labels, joined(clean.values), leaves, "nj").reordered(matrix.labels)


def joined(distances: Floats) -> Graph:
    """Return the unrooted neighbour-joining tree."""
    values, totals = distances.copy(), distances.sum(axis=1)
    np.fill_diagonal(values, np.inf)
    nodes = list(range(len(values)))
    graph: Graph = [{} for _ in nodes]
    bounds = np.full(len(values), -np.inf)
    while (count := len(nodes)) > 2:
        spreads = totals / (count - 2)
        kept, gone = sorted(_neighbours(values, spreads, bounds))
        apart, lean = values[kept, gone], spreads[kept] - spreads[gone]
        graph.append({})
        connect(graph, nodes[kept], len(graph) - 1, (apart + lean) / 2)
        connect(graph, nodes[gone], len(graph) - 1, (apart - lean) / 2)
        nodes[kept] = len(graph) - 1
        _merge(values, totals, kept, gone)
        if count > 3:
            _loosen(bounds, values[kept], spreads, totals / (count - 3), [kept, gone])
        # The last row fills the gap, so that the live rows stay one block.
        values[gone], values[:, gone] = values[-1], values[-1].copy()
        values[gone, gone] = np.inf
        totals[gone], bounds[gone], nodes[gone] = totals[-1], bounds[-1], nodes[-1]
        values, totals, bounds, nodes = values[:-1, :-1], totals[:-1], bounds[:-1], nodes[:-1]
    connect(graph, nodes[0], nodes[1], values[0, 1])
    return graph


def _neighbours(values: Floats, spreads: Floats, bounds: Floats) -> tuple[int, int]:
    """Return the pair with the least d(i, j) − spread(i) − spread(j).

    `bounds[i]` is at most the least d(i, j) − spread(j), so most rows need not be read.
    """
    least, pair = np.inf, (0, 1)
    hopes = bounds - spreads
    order = np.argsort(hopes, kind="stable")
    for start in range(0, len(order), _ROWS_AT_ONCE):
        rows = order[start : start + _ROWS_AT_ONCE]
        if hopes[rows[0]] >= least:
            break
        block = values[rows]
        block -= spreads
        bounds[rows] = block.min(axis=1)
        scores = bounds[rows] - spreads[rows]
        best = scores.argmin()
        if scores[best] < least:
            least, pair = scores[best], (int(rows[best]), int(block[best].argmin()))
    return pair


def _merge(values: Floats, totals: Floats, kept: int, gone: int) -> None:
    """Put the distances from the pair's new node in the row and column of `kept`."""
    apart = values[kept, gone]
    merged = (values[kept] + values[gone] - apart) / 2
    merged[[kept, gone]] = 0
    totals -= merged + apart
    totals[kept] = merged.sum()
    merged[[kept, gone]] = np.inf
    values[kept] = values[:, kept] = merged


def _loosen(bounds: Floats, merged: Floats, before: Floats, after: Floats, pair: list[int]) -> None:
    """Keep the bounds true, now that the spreads have moved and there is a new node."""
    growth = after - before
    growth[pair] = -np.inf
    np.minimum(bounds - growth.max(), merged - after[pair[0]], out=bounds)
    bounds[pair] = -np.inf
