"""A tree of sites, and the groups that come from cutting it."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Self

import attrs
import numpy as np

from ncdialect._util.arguments import number, whole_number
from ncdialect._util.arrays import Bools, Floats, Ints, read_only
from ncdialect._util.labels import NameIndex
from ncdialect._util.tables import console_shows, for_console, for_notebook
from ncdialect.clustering import text
from ncdialect.clustering.nodes import Nodes
from ncdialect.data.matrix import DistanceMatrix, square_of
from ncdialect.errors import InputError, listed

_WIDTH = 48


class Cut(dict[str, int]):
    """`{site: group}`, numbered from 1: largest first, then by first name.

    Attributes:
        tree: The tree that was cut.
        outliers: The sites on branches too small to be a group. They have the nearest group.
        cores: The node of `tree` that holds each group without its outliers.
    """

    tree: "Tree"
    outliers: tuple[str, ...]
    cores: dict[int, int]

    @property
    def split_order(self) -> list[int]:
        """The groups in the order in which they split off, or none if they have been edited.

        The larger part of a split keeps its parent's place, so figures keep colours across cuts.
        """
        tree, leaders = self.tree, {node: group for group, node in self.cores.items()}
        found = [self.get(tree.order[tree.starts[node]]) for node in leaders]
        if found != list(self.cores) or set(self.values()) != set(found):
            return []
        parted: list[int] = []
        for node in tree.joins:
            if parts := [child for child in tree.children[node] if child in leaders]:
                parts.sort(key=lambda child: -tree.sizes[child])
                leaders[node], *others = map(leaders.__getitem__, parts)
                parted[:0] = others
        return [leaders[tree.root], *parted]


@attrs.frozen(eq=False, repr=False, slots=False)
class Tree(Nodes):
    """A tree whose leaves are sites. `print(tree)` draws it, on any console.

    Nodes are numbered as scipy numbers them: the sites in the order of `labels`, then the joins
    from the lowest to the root. Only a consensus has joins of more than two children.

    Attributes:
        labels: The sites.
        children: The nodes directly below each node.
        heights: The longest path between two sites below each node: under a linkage, the height
            of the join.
        lengths: The branch above each node.
        method: How the tree was built.
        rooted: False where the method finds no root, and one was placed afterwards.
        support: The share of replicates that hold each node's cluster, once stability has been
            assessed.

    Example:
        >>> import ncdialect as nd
        >>> tree = nd.cluster(nd.DistanceMatrix.from_condensed([0.2, 0.6, 0.6], ["A", "B", "C"]))
        >>> tree.cut(2)
        {'A': 1, 'B': 1, 'C': 2}
        >>> tree.to_newick()
        '(C:0.3,(A:0.1,B:0.1):0.2);'
    """

    def members(self, node: int) -> tuple[str, ...]:
        """List the sites below a node.

        Args:
            node: A node's number, such as one of `joins`.

        Returns:
            The sites, in drawing order.

        Raises:
            InputError: There is no such node.
        """
        start = self.starts[whole_number("node", node, 0, self.root)]
        return self.order[start : start + self.sizes[node]]

    def is_clade(self, sites: Iterable[str]) -> bool:
        """Tell whether one branch parts exactly these sites from the rest.

        Args:
            sites: Names of sites.

        Returns:
            Whether they are a clade. Without a true root, either side of a branch is one.

        Raises:
            UnknownNameError: A site is not in the tree.
        """
        inside = np.zeros(len(self), bool)
        inside[self.starts[NameIndex(self.labels, "site").positions(sites)]] = True
        before = np.concatenate([[0], np.cumsum(inside)])
        held, count = before[self.starts + self.sizes] - before[self.starts], before[-1]
        below = (held == count) & (self.sizes == count)
        above = (held == 0) & (self.sizes == len(self) - count)
        return bool(below.any() or (not self.rooted and above.any()))

    def cut(self, groups: int | None = None, *, height: float | None = None) -> Cut:
        """Cut the tree into groups, however small. `analyse` cuts into areas instead.

        Args:
            groups: How many groups to make.
            height: Or else, the height up to which joins are kept.

        Returns:
            Each site's group, numbered from 1: largest first, then by first name.

        Raises:
            InputError: Both arguments are given or neither, or no cut has so many groups.
        """
        starts = self.starts[self.tops(groups, height=height)]
        return numbered_cut(self, np.searchsorted(starts, self.starts[: len(self)], "right") - 1)

    def tops(self, groups: int | None = None, *, height: float | None = None) -> list[int]:
        """Find the node at the top of each group of a cut.

        Args:
            groups: How many groups to make.
            height: Or else, the height up to which joins are kept.

        Returns:
            The nodes, in drawing order.

        Raises:
            InputError: Both arguments are given or neither, or no cut has so many groups.
        """
        if (groups is None) == (height is None):
            raise InputError("Cut a tree by one of two: tree.cut(3), or tree.cut(height=0.5).")
        if isinstance(groups, float):
            raise InputError(f"{groups} is no count of groups. For a height, use height={groups}.")
        if height is None:
            wanted = whole_number("The number of groups", groups, 1, len(self))
            counts = group_counts(self)
            if counts[undone := int(np.searchsorted(counts, wanted))] != wanted:
                raise InputError(
                    f"This tree has an unresolved join: it can be cut into {counts[undone - 1]} or "
                    f"{counts[undone]} groups, but not {wanted}."
                )
            kept = len(self.children) - undone
        else:
            kept = int(np.searchsorted(self.heights, number("height", height, 0), side="right"))
        tops = [child for below in self.children[kept:] for child in below if child < kept]
        return sorted(tops, key=self.starts.item) or [self.root]

    def cophenetic(self) -> DistanceMatrix:
        """Return the path between each two sites: under a linkage, the height where they join."""
        triangle, drawn = paths_along(self)
        return DistanceMatrix(self.labels, square_of(triangle, drawn))

    def reordered(self, labels: Iterable[str]) -> Self:
        """Number the sites in another order.

        Args:
            labels: All of the tree's sites.

        Returns:
            The same tree, with these as its `labels`.

        Raises:
            InputError: They are not the tree's sites.
        """
        labels = tuple(labels)
        if labels == self.labels:
            return self
        if unmatched := sorted(set(labels) ^ set(self.labels)):
            raise InputError(f"These sites are not on both sides: {listed(unmatched)}.")
        new = [*NameIndex(labels, "site").positions(self.labels).tolist(), *self.joins]
        children = tuple(tuple(new[child] for child in below) for below in self.children)
        lengths = read_only(self.lengths[np.argsort(new)])
        return attrs.evolve(self, labels=labels, children=children, lengths=lengths)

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
        """Write the tree in Newick.

        A name is quoted only where a reader would misread it bare: for white space, an underscore,
        or one of `()[]{}'",:;=\\`.

        Returns:
            The text, with branch lengths, and any support from 0 to 1 as the labels of joins.
        """
        return text.newick(self)

    def to_brackets(self, groups: int = 1, digits: int = 2) -> str:
        """Write the groups in the form of Simov and Osenova (2005): `[0.28 Babek, Srem]`.

        Args:
            groups: How many groups to cut the tree into.
            digits: The decimals of a height. As in their talk, it is cut short, not rounded.

        Returns:
            A line for each group. A lone site shows where it joins the rest.

        Raises:
            InputError: No cut has so many groups.
        """
        return text.brackets(self, self.tops(groups), whole_number("digits", digits, 1, 12))

    def to_text(self, width: int = _WIDTH) -> str:
        """Draw the tree with box-drawing characters.

        Args:
            width: How many characters the branches span.

        Returns:
            A line for each site, with the height and support of the join that its branch leaves.

        Raises:
            InputError: The width is not from 2 to 1,000.
        """
        return text.drawing(self, whole_number("width", width, 2, 1000))

    def __eq__(self, other: object) -> bool:
        """Trees are equal when their Newick is, whatever the order of their labels."""
        return isinstance(other, Tree) and self.to_newick() == other.to_newick()

    def __str__(self) -> str:
        strokes = text.STROKES if console_shows(text.STROKES) else text.ASCII_STROKES
        return for_console(text.drawing(self, _WIDTH, strokes))

    def __repr__(self) -> str:
        return f"<Tree ({self.method}): {len(self)} sites: {listed(self.labels, 3)}>"

    def _repr_html_(self) -> str:
        return for_notebook(f"A tree ({self.method}) of {len(self)} sites", self.to_text())


def group_counts(tree: Tree) -> Ints:
    """Return the number of groups when no join is undone, then the highest, and so on."""
    return np.cumsum([1, *(len(tree.children[node]) - 1 for node in reversed(tree.joins))])


def numbered_cut(tree: Tree, codes: Ints, is_outlier: Bools | None = None) -> Cut:
    """Number the groups of a tree's sites by size, given each site's group from 0."""
    labels, sizes = tree.labels, np.bincount(codes).tolist()
    inside = np.ones(len(tree), bool) if is_outlier is None else ~is_outlier
    first = {code: site for site, code in sorted(zip(labels, codes.tolist(), strict=True))[::-1]}
    ranked = sorted(first, key=lambda code: (-sizes[code], first[code]))
    cut = Cut(zip(labels, (np.argsort(ranked)[codes] + 1).tolist(), strict=True))
    cut.tree, cut.cores, ends = tree, {}, tree.starts + tree.sizes
    cut.outliers = tuple(sorted(compress(labels, ~inside)))
    for group, code in enumerate(ranked, 1):
        places = tree.starts[np.flatnonzero(inside & (codes == code))]
        cut.cores[group] = int(((tree.starts <= places.min()) & (ends > places.max())).argmax())
    return cut


def paths_along(tree: Tree) -> tuple[Floats, Ints]:
    """Return the condensed distances along a tree with the sites as drawn, and that order."""
    drawn, joins = np.argsort(tree.starts[: len(tree)]), np.empty(len(tree), np.intp)
    for node in tree.joins:
        joins[tree.starts[list(tree.children[node][1:])]] = node  # of each place and the one before
    rows, depths = [], tree.depths[drawn]
    for place in range(1, len(tree)):
        # Two sites meet at the highest of the joins between them.
        tops = np.maximum.accumulate(joins[place:])
        ends = depths[place - 1] + depths[place:]
        rows.append(tree.heights[tops] if tree.rooted else ends - 2 * tree.depths[tops])
    return np.concatenate(rows), drawn


def from_heights(
    labels: Sequence[str], joins: Sequence[Sequence[int]], heights: Sequence[float], method: str
) -> Tree:
    """Build a rooted tree from joins and their heights, each listed after its children."""
    levels, lengths = [0.0] * len(labels), [0.0] * (len(labels) + len(joins))
    for below, height in zip(joins, heights, strict=True):
        levels.append(max(height, *map(levels.__getitem__, below)))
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
    old = np.argsort(heights, kind="stable")
    new = np.argsort(old).tolist()
    ranks = [(1, label, node) for label, node in zip(labels, new, strict=False)]
    children: list[tuple[int, ...]] = [()] * len(new)
    for node, below in zip(new[len(labels) :], joins, strict=True):
        sizes, names, children[node] = zip(*sorted(map(ranks.__getitem__, below)), strict=True)
        ranks.append((sum(sizes), min(names), node))
    levels, branches = (read_only(np.array(values)[old]) for values in (heights, lengths))
    return Tree(tuple(labels), tuple(children), levels, branches, method, rooted)
