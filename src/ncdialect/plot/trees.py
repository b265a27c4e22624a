"""Drawings of trees: the dendrogram, and the unrooted tree."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import Affine2D

from ncdialect._util.arrays import Floats
from ncdialect.clustering import Stability, Tree
from ncdialect.clustering.groups import as_tree
from ncdialect.plot import canvas
from ncdialect.plot.charts import BAND_POINTS, add_band, groups_and_looks, mark_sites
from ncdialect.plot.lettering import (
    display_name,
    small_size,
    width_of,
)
from ncdialect.plot.names import (
    FEW_SITES,
    Labels,
    name_tips,
    number_points,
    sites_to_name,
)
from ncdialect.plot.palette import INK, Colours, Groups, GroupsLike, Look, is_greyscale

_LINE_SPACING = 1.2
_MOST_ROWS = 1000
_MOST_TIPS = 70
_LEAST_SUPPORT = 0.5


def dendrogram(
    tree: Tree | Stability,
    groups: GroupsLike | None = None,
    *,
    colours: Colours = None,
    labels: Labels = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree with its groups, and with its support where it has any.

    A new figure is tall enough to name up to 1,000 sites; with `labels=False` it fits a page.

    Args:
        tree: A `Tree`, or a `Stability`, which brings its own tree and groups.
        groups: `{site: group}`, as `tree.cut(3)` or `atlas.groups` gives it.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset: if few.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: `tree` is no tree, or the groups name none of its sites.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.distances(nd.simulate_atlas(12, 20))
        >>> tree = nd.cluster(matrix)
        >>> ax = nd.plot.dendrogram(tree, tree.cut(3))
    """
    tree, groups = _unpacked(tree, groups)
    groups, looks = groups_and_looks(tree.labels, groups, colours)
    named = sites_to_name(labels, tree.order, _MOST_ROWS)
    ax = canvas.axes(ax, _dendrogram_size(tree, labels))
    x, y = tree.heights if tree.rooted else tree.depths, _rows(tree)
    end = 0 if tree.rooted else x.max()
    elbows = {
        child: [(x[node], y[node]), (x[node], y[child]), (x[child], y[child])]
        for node in tree.joins
        for child in tree.children[node]
    }
    _branches(ax, tree, elbows, groups, {} if is_greyscale(colours) else looks)
    if not tree.rooted:
        guides = [[(x[leaf], y[leaf]), (end, y[leaf])] for leaf in range(len(tree))]
        ax.add_collection(LineCollection(guides, colors="#cccccc", linewidths=0.3, zorder=1))
    span = x.max() or 1
    ax.set_xlim((1.06 * span, 0) if tree.rooted else (-0.06 * span, span))
    ax.set(ylim=(len(tree) - 0.2, -0.8), yticks=[])
    title = "Distance at which clusters join" if tree.rooted else "Distance along the branches"
    if tree.support is not None:
        whose = "the groups, and of " if groups else ""
        title += f". Numbers: support (%) of {whose}clusters that reach 50%"
    canvas.style_chart(ax, title, "")
    ax.spines["left"].set_visible(False)
    if ax.bbox.height > 12 * ax.figure.dpi:
        ax.tick_params(top=True, labeltop=True)
        ax.spines["top"].set_visible(True)
    _support(ax, tree, groups, np.column_stack([x, y]))
    tips = np.column_stack([np.full(len(named), end), named])
    name_tips(ax, [tree.order[row] for row in named], tips, 0, 3 + BAND_POINTS * bool(groups))
    if groups:
        add_band(ax, tree.order, groups, looks, "right")
        entries = canvas.group_entries(groups, {g: look.swatch() for g, look in looks.items()})
        canvas.add_legend(ax, entries, "Group", left=True)
    return ax


def _dendrogram_size(tree: Tree, labels: Labels) -> canvas.Size:
    """Return the size of a figure with room for the names."""
    every = len(sites_to_name(labels, tree.order, _MOST_ROWS)) == len(tree)
    rows = _LINE_SPACING * small_size() / 72 * min(len(tree), _MOST_ROWS)
    return canvas.PAGE_WIDTH, max(3, 1.2 + rows if every else min(1.2 + rows, 6))


def unrooted_tree(
    tree: Tree | Stability,
    groups: GroupsLike | None = None,
    *,
    colours: Colours = None,
    labels: Labels = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree with no root and with branches to scale, by equal angles (Felsenstein 2004).

    Args:
        tree: A `Tree`, or a `Stability`, which brings its own tree and groups.
        groups: `{site: group}`, as `tree.cut(3)` or `atlas.groups` gives it.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset: if few.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: `tree` is no tree, or the groups name none of its sites.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.distances(nd.simulate_atlas(12, 20))
        >>> ax = nd.plot.unrooted_tree(nd.cluster(matrix, "nj"))
    """
    tree, groups = _unpacked(tree, groups)
    groups, looks = groups_and_looks(tree.labels, groups, colours)
    named = sites_to_name(labels, tree.labels, _MOST_TIPS)
    ax = canvas.axes(ax, (9, 8) if len(named) > FEW_SITES else (canvas.PAGE_WIDTH, 6))
    angles = 2 * np.pi * (tree.starts + tree.sizes / 2) / len(tree)
    outwards = np.column_stack([np.cos(angles), np.sin(angles)])
    steps = np.maximum(tree.lengths, 0)[:, None] * outwards
    points, branches = np.zeros(steps.shape), {}
    for node in reversed(tree.joins):
        for child in tree.children[node]:
            points[child] = points[node] + steps[child]
            branches[child] = [tuple(points[node]), tuple(points[child])]
    _branches(ax, tree, branches, groups, {} if is_greyscale(colours) else looks)
    entries = mark_sites(ax, tree.labels, points[: len(tree)], groups, looks, size=0.5)
    name_tips(ax, [tree.labels[n] for n in named], points[named], np.degrees(angles[named]), 4.5)
    extent = np.ptp(points, axis=0).max() or 1
    ends = _with_names(ax, points, extent, {node: tree.labels[node] for node in named}, outwards)
    low, high = ends.min(axis=0) - 0.04 * extent, ends.max(axis=0) + 0.04 * extent
    canvas.style_bare(ax)
    ax.set_aspect("equal")
    canvas.add_scale_bar(ax, Affine2D().translate(*low) + ax.transData, 0.15 * extent)
    ax.set(xlim=(low[0] - 0.02 * extent, high[0]), ylim=(low[1] - 0.02 * extent, high[1]))
    if entries:
        canvas.add_legend(ax, entries, "Group")
    return ax


def _with_names(
    ax: Axes, points: Floats, extent: float, names: Mapping[int, str], outwards: Floats
) -> Floats:
    """Return the points together with the places where their names will end."""
    widths = np.array([width_of(display_name(name), small_size()) for name in names.values()])
    side = min(ax.bbox.size) * 72 / ax.figure.dpi
    per_point = extent / max(side - 2 * widths.max(initial=0), side / 3)
    ends = points[list(names)] + per_point * widths[:, None] * outwards[list(names)]
    return np.concatenate([points, ends])


def _unpacked(tree: Tree | Stability, groups: GroupsLike | None) -> tuple[Tree, GroupsLike | None]:
    if isinstance(tree, Stability):
        return tree.tree, tree.groups if groups is None else groups
    return as_tree(tree), groups


def _rows(tree: Tree) -> Floats:
    rows = tree.starts.astype(float)
    for node in tree.joins:
        rows[node] = (rows[tree.children[node][0]] + rows[tree.children[node][-1]]) / 2
    return rows


def _clade_groups(tree: Tree, groups: Groups) -> list[Hashable]:
    """Return the group of each node: that of all the sites below it, or else `None`."""
    group = [groups.get(site) for site in tree.labels]
    for node in tree.joins:
        below = {group[child] for child in tree.children[node]}
        group.append(below.pop() if len(below) == 1 else None)
    return group


def _branches(
    ax: Axes,
    tree: Tree,
    lines: Mapping[int, Sequence[tuple[float, ...]]],
    groups: Groups,
    looks: Mapping[Hashable, Look],
) -> None:
    """Draw the branch above each node, in the colour of the node's group."""
    group = _clade_groups(tree, groups)
    inked: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for node, line in lines.items():
        inked[looks.get(group[node], Look(INK)).colour] += [*line, (np.nan, np.nan)]
    for colour, points in inked.items():
        width = 1.0 if len(tree) <= 250 else 0.6
        ax.plot(*np.transpose(points), color=colour, linewidth=width, clip_on=False)


def _support(ax: Axes, tree: Tree, groups: Groups, points: Floats) -> None:
    """Write support above the branches where there is room: that of whole groups comes first."""
    if tree.support is None:
        return
    group, sizes = _clade_groups(tree, groups), Counter(groups.values())
    whole = [node for node in tree.joins[:-1] if tree.sizes[node] == sizes[group[node]]]
    rows_per_number = small_size() / 72 * ax.figure.dpi * len(tree) / ax.bbox.height
    held = [
        node
        for node in reversed(tree.joins[:-1])
        if tree.support[node] >= _LEAST_SUPPORT and tree.sizes[node] >= 2 * rows_per_number
    ]
    nodes = list(dict.fromkeys(whole + held))
    numbers = [f"{100 * tree.support[node]:.0f}" for node in nodes]
    number_points(ax, numbers, points[nodes])
