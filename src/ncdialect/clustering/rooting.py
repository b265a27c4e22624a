"""Placing a root in a tree that has none."""

from collections.abc import Iterable, Sequence

from ncdialect._util.labels import NameIndex
from ncdialect.clustering.tree import Tree, from_lengths
from ncdialect.errors import InputError, listed

Graph = list[dict[int, float]]
"""Each node's neighbours, with the length of the branch to each. The sites come first."""


def connect(graph: Graph, first: int, second: int, length: float = 0.0) -> None:
    """Add a branch. A negative length, which inexact distances can give, becomes 0."""
    graph[first][second] = graph[second][first] = max(0.0, float(length))


def disconnect(graph: Graph, first: int, second: int) -> None:
    """Remove a branch."""
    del graph[first][second], graph[second][first]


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
    disconnect(graph, near, far)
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
