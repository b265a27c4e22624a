"""A tree of sites, and the groups that come from cutting it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from ncdialect._util.arguments import number, whole_number
from ncdialect._util.arrays import Floats, Ints, read_only
from ncdialect._util.labels import NameIndex
from ncdialect.clustering import export, printing
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, listed


@attrs.frozen(eq=False, repr=False, slots=False)
class Tree:
    """A tree whose leaves are sites. `print(tree)` draws it.

    Nodes are numbered as scipy numbers them: the sites in the order of `labels`, then the joins
    from the lowest to the root. `children`, `heights`, `lengths` and `support` have an entry for
    each node. Only a consensus has joins of more than two children.
    """

    labels: tuple[str, ...]
    children: tuple[tuple[int, ...], ...]
    heights: Floats
    """The longest path between two sites below a node: under linkage, the height of the join."""
    lengths: Floats
    """The branch above each node."""
    method: str
    rooted: bool = True
    """False where the method finds no root, and one was placed afterwards."""
    support: Floats | None = None
    """The share of replicates that hold each node's cluster, once stability has been assessed."""

    @property
    def root(self) -> int:
        return len(self.children) - 1

    @property
    def joins(self) -> range:
        """The inner nodes, each after its children."""
        return range(len(self.labels), len(self.children))

    @cached_property
    def sizes(self) -> Ints:
        """The number of sites below each node."""
        sizes = [1] * len(self.labels)
        for node in self.joins:
            sizes.append(sum(sizes[child] for child in self.children[node]))
        return read_only(np.array(sizes))

    @cached_property
    def starts(self) -> Ints:
        """Where each node's sites begin in `order`."""
        starts, sizes = [0] * len(self.children), self.sizes.tolist()
        for node in reversed(self.joins):
            start = starts[node]
            for child in self.children[node]:
                starts[child] = start
                start += sizes[child]
        return read_only(np.array(starts))

    @cached_property
    def depths(self) -> Floats:
        """The length of the path from the root to each node."""
        depths = self.lengths.tolist()
        for node in reversed(self.joins):
            for child in self.children[node]:
                depths[child] += depths[node]
        return read_only(np.array(depths))

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The sites as a drawing lists them, so that no branches cross."""
        return tuple(self.labels[leaf] for leaf in np.argsort(self.starts[: len(self)]))

    def members(self, node: int) -> tuple[str, ...]:
        """Return the sites below a node."""
        start = self.starts[whole_number("node", node, 0, self.root)]
        return self.order[start : start + self.sizes[node]]

    def is_clade(self, sites: Iterable[str]) -> bool:
        """Tell whether one branch parts exactly these sites from the rest."""
        inside = np.zeros(len(self), bool)
        inside[self.starts[NameIndex(self.labels, "site").positions(sites)]] = True
        before = np.concatenate([[0], np.cumsum(inside)])
        held, count = before[self.starts + self.sizes] - before[self.starts], before[-1]
        below = (held == count) & (self.sizes == count)
        above = (held == 0) & (self.sizes == len(self) - count)
        return bool(below.any() or (not self.rooted and above.any()))

    def cut(self, groups: int | None = None, *, height: float | None = None) -> dict[str, int]:
        """Return each site's group, for a number of groups or for the joins up to a height.

        Groups are numbered from 1, largest first, and by their first name where sizes tie.
        """
        members = sorted(
            map(self.members, self.tops(groups, height=height)),
            key=lambda sites: (-len(sites), min(sites)),
        )
        numbers = {site: group for group, sites in enumerate(members, 1) for site in sites}
        return {label: numbers[label] for label in self.labels}

    def tops(self, groups: int | None = None, *, height: float | None = None) -> list[int]:
        """Return the node at the top of each group of a cut, in drawing order."""
        if (groups is None) == (height is None):
            raise InputError("Cut a tree by one of two: tree.cut(3), or tree.cut(height=0.5).")
        if height is None:
            kept = self._nodes_kept(groups)
        else:
            kept = int(np.searchsorted(self.heights, number("height", height, 0), side="right"))
        tops = [child for below in self.children[kept:] for child in below if child < kept]
        return sorted(tops, key=self.starts.item) or [self.root]

    def _nodes_kept(self, groups: object) -> int:
        if isinstance(groups, float):
            raise InputError(f"{groups} is no count of groups. For a height, use height={groups}.")
        wanted = whole_number("The number of groups", groups, 1, len(self))
        count, kept = 1, len(self.children)
        while count < wanted:
            kept -= 1
            fewer, count = count, count + len(self.children[kept]) - 1
        if count > wanted:
            raise InputError(
                f"This tree has an unresolved join: it can be cut into {fewer} or {count} groups, "
                f"but not {wanted}."
            )
        return kept

    def cophenetic(self) -> DistanceMatrix:
        """Return the distances along the tree: under linkage, the height at which pairs join."""
        places = self.starts[: len(self)]
        depths = self.depths[np.argsort(places)]
        values = np.zeros((len(self), len(self)))
        for node in self.joins:
            for child in self.children[node][1:]:
                earlier = slice(self.starts[node], self.starts[child])
                own = slice(self.starts[child], self.starts[child] + self.sizes[child])
                values[earlier, own] = (
                    self.heights[node]
                    if self.rooted
                    else depths[earlier, None] + depths[own] - 2 * self.depths[node]
                )
                values[own, earlier] = values[earlier, own].T
        return DistanceMatrix(self.labels, values[np.ix_(places, places)])

    def reordered(self, labels: Iterable[str]) -> Self:
        """Return the same tree with its sites numbered in the order of `labels`."""
        labels = tuple(labels)
        if labels == self.labels:
            return self
        if unmatched := sorted(set(labels) ^ set(self.labels)):
            raise InputError(f"These sites are not on both sides: {listed(unmatched)}.")
        new = [*NameIndex(labels, "site").positions(self.labels).tolist(), *self.joins]
        old = np.argsort(new)
        return attrs.evolve(
            self,
            labels=labels,
            children=tuple(tuple(new[child] for child in below) for below in self.children),
            lengths=read_only(self.lengths[old]),
        )

    def to_linkage(self) -> Floats:
        """Return scipy's linkage array. A join of many children becomes several rows."""
        rows: list[tuple[int, int, float, int]] = []
        numbers, sizes = list(range(len(self))), self.sizes.tolist()
        for node in self.joins:
            first, *others = self.children[node]
            joined, size = numbers[first], sizes[first]
            for child in others:
                size += sizes[child]
                rows.append((joined, numbers[child], self.heights[node], size))
                joined = len(self) + len(rows) - 1
            numbers.append(joined)
        return np.array(rows, np.float64)

    def to_newick(self) -> str:
        """Return the tree in Newick, with branch lengths, and support as the labels of joins."""
        return export.newick(self)

    def to_brackets(self, groups: int = 1, digits: int = 2) -> str:
        """Return a line for each group in the form of Simov and Osenova: `[0.28 Babek, Srem]`.

        As in their talk, heights are cut short, not rounded.
        """
        return printing.brackets(self, self.tops(groups), whole_number("digits", digits, 1, 12))

    def to_text(self, width: int = 48) -> str:
        """Return a drawing with a line for each site, its branches `width` characters across."""
        return printing.drawing(self, whole_number("width", width, 2, 1000))

    def __len__(self) -> int:
        return len(self.labels)

    def __eq__(self, other: object) -> bool:
        """Trees are equal when their Newick is, whatever the order of their labels."""
        return isinstance(other, Tree) and self.to_newick() == other.to_newick()

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Tree ({self.method}): {len(self)} sites: {listed(self.labels, 3)}>"


def from_heights(
    labels: Sequence[str], joins: Sequence[Sequence[int]], heights: Sequence[float], method: str
) -> Tree:
    """Build a rooted tree from joins and their heights, each listed after its children."""
    levels, lengths = [0.0] * len(labels), [0.0] * (len(labels) + len(joins))
    for below, height in zip(joins, heights, strict=True):
        levels.append(max(height, *(levels[child] for child in below)))
        for child in below:
            # Half each way, so that the path between two sites is the height of their join.
            lengths[child] = (levels[-1] - levels[child]) / 2
    return _arranged(labels, joins, levels, lengths, method, rooted=True)


def from_lengths(
    labels: Sequence[str], joins: Sequence[Sequence[int]], lengths: Sequence[float], method: str
) -> Tree:
    """Build an unrooted tree from joins, each after its children, and every node's branch."""
    heights, reach = [0.0] * len(labels), [0.0] * len(labels)
    for below in joins:
        *_, second, longest = sorted(reach[child] + lengths[child] for child in below)
        reach.append(longest)
        heights.append(max(longest + second, *(heights[child] for child in below)))
    return _arranged(labels, joins, heights, lengths, method, rooted=False)


def _arranged(
    labels: Sequence[str],
    joins: Sequence[Sequence[int]],
    heights: Sequence[float],
    lengths: Sequence[float],
    method: str,
    rooted: bool,
) -> Tree:
    """Number the joins by height, and put the smaller child first, or else the earlier name."""
    ranks = [(1, label) for label in labels]
    children: list[list[int]] = [[] for _ in labels]
    for below in joins:
        children.append(sorted(below, key=ranks.__getitem__))
        sizes, names = zip(*(ranks[child] for child in below), strict=True)
        ranks.append((sum(sizes), min(names)))
    old = np.argsort(heights, kind="stable")
    new = np.argsort(old).tolist()
    return Tree(
        tuple(labels),
        tuple(tuple(new[child] for child in children[node]) for node in old),
        read_only(np.array(heights)[old]),
        read_only(np.array(lengths)[old]),
        method,
        rooted,
    )
