"""Counting the clusters of many trees, and the tree of those that most of them hold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import attrs
import numpy as np

from ncdialect._util.arguments import number
from ncdialect._util.arrays import read_only
from ncdialect.clustering.groups import as_tree
from ncdialect.clustering.tree import Tree, from_heights
from ncdialect.clustering.unrooted import Graph, connect, rooted
from ncdialect.errors import InputError


def consensus(trees: Iterable[Tree], threshold: float = 0.5) -> Tree:
    """Build the majority-rule consensus of some trees (Margush and McMorris 1981).

    Args:
        trees: Trees of the same sites. Those without a root of their own are compared by splits.
        threshold: The least share of the trees that must hold a cluster, from 0.5 to 1. It must
            also be in more than half.

    Returns:
        The tree of those clusters, each at its mean height and with its support.

    Raises:
        InputError: There is no tree, their sites differ, or only some have a root of their own.
    """
    if not isinstance(trees, Iterable) or (first := next(trees := iter(trees), None)) is None:
        raise InputError("A consensus needs a list of trees, with at least one in it.")
    tally = Tally(as_tree(first), threshold)
    for tree in chain([first], trees):
        tally.add(as_tree(tree))
    return tally.consensus()


@attrs.define(eq=False)
class _Seen:
    """How many trees hold a cluster, and the sum of its heights or of its branch's lengths."""

    count: int = 0
    extent: float = 0.0


class Tally:
    """How often each cluster has been seen, among trees of the same sites as `model`.

    A cluster is a whole number with a bit for each site, in name order. In an unrooted tree it
    stands for a split, and is the side without the first site.
    """

    def __init__(self, model: Tree, threshold: float) -> None:
        # Under one half, the clusters of a consensus could contradict each other.
        self._threshold = number("threshold", threshold, 0.5, 1)
        self._model, self._labels = model, sorted(model.labels)
        self._bits = {label: 1 << site for site, label in enumerate(self._labels)}
        self._seen: dict[int, _Seen] = defaultdict(_Seen)
        self.trees = 0

    def add(self, tree: Tree) -> None:
        """Count the clusters of one tree."""
        if tree.rooted != self._model.rooted:
            raise InputError(
                f"Trees by {tree.method!r} and {self._model.method!r} cannot be counted together: "
                "only one of the methods finds a root. Use linkages alone, or none."
            )
        tree = tree.reordered(self._model.labels)
        # Such numbers often hash alike, so each is looked up only once.
        found = list(map(self._seen.__getitem__, self._clusters(tree)))
        # The two branches at a placed root are one split: it counts once, with both lengths.
        for seen in set(found):
            seen.count += 1
        extents = tree.heights if tree.rooted else tree.lengths
        for seen, extent in zip(found, extents.tolist(), strict=True):
            seen.extent += extent
        self.trees += 1

    def supported(self, tree: Tree) -> Tree:
        """Return a tree with the share of the counted trees that hold each of its clusters."""
        counts = np.array([self._seen[cluster].count for cluster in self._clusters(tree)])
        return attrs.evolve(tree, support=read_only(counts / self.trees))

    def consensus(self) -> Tree:
        """Return the tree of the clusters that a majority, and at least the threshold, hold."""
        means = {
            cluster: seen.extent / seen.count
            for cluster, seen in self._seen.items()
            if 2 * seen.count > self.trees and seen.count / self.trees >= self._threshold
        }
        inner = sorted((c for c in means if c.bit_count() > 1), key=lambda c: (c.bit_count(), c))
        joins = _nest(inner, len(self._labels))
        if self._model.rooted:
            tree = from_heights(self._labels, joins, [means[c] for c in inner], "consensus")
        else:
            tree = self._unrooted([*self._bits.values(), *inner], joins, means)
        return self.supported(tree.reordered(self._model.labels))

    def _unrooted(self, nodes: list[int], joins: list[list[int]], mean: dict[int, float]) -> Tree:
        """Root the consensus as the model is rooted, if it has that split, or at its midpoint."""
        graph: Graph = [{} for _ in nodes]
        connect(graph, 0, len(nodes) - 1, mean[nodes[-1]])
        for node, below in enumerate(joins, len(self._labels)):
            for child in below:
                connect(graph, node, child, mean[nodes[child]])
        side = self._clusters(self._model)[self._model.children[-1][0]]
        outgroup = {site for site in range(len(self._labels)) if side >> site & 1}
        return rooted(self._labels, graph, outgroup if side in nodes else None, "consensus")

    def _clusters(self, tree: Tree) -> list[int]:
        """Return the cluster of each node."""
        clusters = [self._bits[label] for label in tree.labels]
        for node in tree.joins:
            clusters.append(sum(map(clusters.__getitem__, tree.children[node])))
        if tree.rooted:
            return clusters
        return [clusters[-1] ^ cluster if cluster & 1 else cluster for cluster in clusters]


def _nest(clusters: Sequence[int], sites: int) -> list[list[int]]:
    """Return the children of each of some compatible clusters, which are given smallest first.

    Of three sites, the first two join as node 3, and that joins the third:

    >>> _nest([0b011, 0b111], 3)
    [[1, 0], [2, 3]]
    """
    # The largest node so far that ends at each site, with its cluster.
    tops, joins = [(site, 1 << site) for site in range(sites)], []
    for node, cluster in enumerate(clusters, sites):
        below, rest = [], cluster
        while rest:
            child, members = tops[rest.bit_length() - 1]
            below.append(child)
            rest ^= members
        tops[cluster.bit_length() - 1] = node, cluster
        joins.append(below)
    return joins
