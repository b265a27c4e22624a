"""Figures without a map: trees, the heat map, the scaling plot, and distance against geography."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect.clustering import Scaling, Stability, Tree, cluster, scale
from ncdialect.clustering.checks import as_matrix
from ncdialect.clustering.groups import as_tree
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, listed
from ncdialect.evaluation.geography import fit_geography
from ncdialect.plot import canvas
from ncdialect.plot.canvas import Shades, quantity_of, scale_for
from ncdialect.plot.lettering import (
    FEW_SITES,
    Labels,
    display_name,
    font,
    lettering,
    name_points,
    name_tips,
    number_points,
    sites_to_name,
    small_size,
    width_of,
)
from ncdialect.plot.palette import (
    COLOURS,
    INK,
    NO_DATA,
    Colours,
    Groups,
    GroupsLike,
    Look,
    checked_groups,
    is_greyscale,
    looks_of,
)

_BAND_POINTS = 9
_BAND_FRAME: dict[str, Any] = {"fill": False, "edgecolor": INK, "linewidth": 0.3}
_CHART_SIZE = (canvas.PAGE_WIDTH, 4.8)
_MOST_NAMES = 70  # on a heat map or an unrooted tree
# More rows than this are finer than print, so every second or third is drawn.
_MOST_PIXELS = 2000
_MOST_PAIRS = 200_000
_MOST_VECTOR_PAIRS = 3000
_LINE_SPACING = 1.2
_MOST_ROWS = 1000
_LEAST_SUPPORT = 0.5


class _Sites:
    """The sites of a figure in their order there, with their groups, and which of them to name."""

    def __init__(
        self, order: Sequence[str], groups: GroupsLike | None, colours: Colours, named: list[int]
    ) -> None:
        given = {} if groups is None else checked_groups(groups)
        self.groups = {site: given[clean_name(site)] for site in order if clean_name(site) in given}
        if given and not self.groups:
            raise InputError(
                f"The groups name other sites ({listed(given)}) "
                f"than the figure has ({listed(order)})."
            )
        self.order, self.named, self.names = order, named, [order[n] for n in named]
        self.looks = {} if groups is None else looks_of(groups, colours)
        self.is_grey = is_greyscale(colours)
        self._samples: dict[Hashable, Any] = {g: look.swatch() for g, look in self.looks.items()}

    def mark(self, ax: Axes, points: Floats, size: float = 1) -> None:
        """Draw each site with the marker of its group."""
        size *= float(np.clip(400 / len(self.order) ** 0.5, 10, 40))
        ungrouped = Look(NO_DATA if self.looks else COLOURS[0])
        for group, look in [*self.looks.items(), (None, ungrouped)]:
            own = [self.groups.get(site) == group for site in self.order]
            edge: dict[str, Any] = {"marker": look.marker, "mec": INK, "mew": 0.35, "ls": ""}
            ax.plot(*points[own].T, color=look.colour, markersize=size**0.5, zorder=3, **edge)
            self._samples[group] = Line2D([], [], color=look.colour, markersize=6, **edge)

    def line_up(self, ax: Axes, side: Literal["left", "right", "bottom"], at: float) -> None:
        """Put a strip of the groups and then the names outside the edge `at`. Site n lies at n."""
        turn = -1 if side == "bottom" else 1  # swaps the two coordinates
        tips = np.column_stack([np.full(len(self.named), at), self.named])[:, ::turn]
        angle = {"left": 180, "right": 0, "bottom": 270}[side]
        name_tips(ax, self.names, tips, angle, 3 + _BAND_POINTS * bool(self.groups))
        edge = ScaledTranslation(int(side == "right"), 0, ax.transAxes)  # type: ignore[arg-type]
        outwards = Affine2D().scale((1 if side == "right" else -1) / 72)
        points = outwards + ax.figure.dpi_scale_trans + edge
        start, strip = -0.5, blended_transform_factory(*(points, ax.transData)[::turn])
        for group, run in groupby(self.order, self.groups.get):
            corner: Any = (2.0, start)
            size = (_BAND_POINTS - 2, len(list(run)))
            start += size[1]
            for style in () if group is None else (self.looks[group].fill, _BAND_FRAME):
                patch = Rectangle(corner[::turn], *size[::turn], clip_on=False, **style)
                ax.add_artist(patch).set_transform(strip)

    def finish(self, ax: Axes, **place: Any) -> Axes:
        """Add the legend, if there are groups."""
        if self.groups:
            entries = canvas.group_entries(self.groups, self._samples)
            canvas.add_legend(ax, entries, "Group", **place)
        return ax


def heat_map(
    matrix: DistanceMatrix,
    tree: Tree | None = None,
    groups: GroupsLike | None = None,
    *,
    colours: Colours = None,
    shades: Shades = None,
    labels: Labels = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the distances with the sites in the order of a tree, by default of average linkage.

    Args:
        matrix: Distances, or residuals from geography, which get a diverging scale.
        tree: The tree whose order the sites take.
        groups: `{site: group}`, to show along the edges.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        shades: A colour map for the distances, or its name.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset: if few.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: The groups name none of the figure's sites.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.distances(nd.simulate_atlas(12, 20))
        >>> ax = nd.plot.heat_map(matrix, groups=nd.cluster(matrix).cut(3))
    """
    order = (cluster(matrix) if tree is None else as_tree(tree)).order
    values, count = as_matrix(matrix).select(order).values, len(order)
    sites = _Sites(order, groups, colours, sites_to_name(labels, order, _MOST_NAMES))
    # The diagonal's 0 would squeeze the real distances into one end of the scale.
    pairs = np.ma.array(values, mask=np.eye(count, dtype=bool) | ~np.isfinite(values))
    shades = "greyscale" if is_greyscale(colours) and not shades else shades
    scale, norm = scale_for(float(pairs.min()), float(pairs.max()), shades, matrix.is_residual)
    side = max(5.5, 2 + 1.15 * small_size() / 72 * count) if count <= _MOST_NAMES else 5.5
    ax = canvas.axes(ax, (side + 1.5, side))
    step, edges = -(-count // _MOST_PIXELS), (-0.5, count - 0.5, count - 0.5, -0.5)
    image = ax.imshow(pairs[::step, ::step], scale, norm, interpolation="none", extent=edges)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_linewidth(0.5)
    canvas.add_colour_bar(ax, image, quantity_of(matrix), span=(0, 0.4))
    sites.line_up(ax, "left", -0.5)
    sites.line_up(ax, "bottom", count - 0.5)
    return sites.finish(ax, tallest=0.35)


def scaling_plot(
    matrix: DistanceMatrix | Scaling,
    groups: GroupsLike | None = None,
    *,
    colours: Colours = None,
    labels: Labels = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the sites on the first two dimensions of classical scaling, both to one scale.

    Args:
        matrix: Distances, or the result of `scale`.
        groups: `{site: group}`, as `tree.cut(3)` or `atlas.groups` gives it.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset: if few.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: The groups name none of the figure's sites.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.distances(nd.simulate_atlas(12, 20))
        >>> ax = nd.plot.scaling_plot(matrix, nd.cluster(matrix).cut(3))
    """
    scaling = matrix if isinstance(matrix, Scaling) else scale(matrix, 2)
    sites = _Sites(scaling.labels, groups, colours, sites_to_name(labels, scaling.labels))
    ax = canvas.axes(ax, _CHART_SIZE)
    points = np.pad(scaling.coordinates, ((0, 0), (0, 1)))[:, :2]
    sites.mark(ax, points)
    dimensions = scaling.coordinates.shape[1]
    fit = f"r = {scaling.fit:.2f} with the distances, in {dimensions} dimensions"
    _style(ax, f"Dimension 1 ({fit})", "Dimension 2")
    ax.margins(0.12 if sites.named else 0.05)
    ax.set_aspect("equal", adjustable="datalim")
    name_points(ax, scaling.labels, points, sites.named, gap=5)
    return sites.finish(ax)


def geography_plot(
    atlas: Atlas | SiteMap,
    matrix: DistanceMatrix,
    *,
    colours: Literal["greyscale"] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot each pair's distance against kilometres, with a logarithmic fit (Séguy's curve).

    Past 200,000 pairs the dots are a sample; the curve and r always use every pair.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites.
        matrix: Distances, or residuals from geography.
        colours: `"greyscale"`, for grey dots.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: Too few of the matrix's sites have a position.
    """
    fit = fit_geography(as_matrix(matrix), atlas)
    kilometres, distances = fit.sample(_MOST_PAIRS)
    colour = "#666666" if is_greyscale(colours) else COLOURS[0]
    ax = canvas.axes(ax, _CHART_SIZE)
    size = float(np.clip(25 / len(distances) ** 0.25, 1.2, 4))
    (dots,) = ax.plot(kilometres, distances, "o", color=colour, markersize=size, markeredgewidth=0)
    if len(distances) > _MOST_VECTOR_PAIRS:  # EPS has no transparency, except within an image.
        dots.set(alpha=max(35 / len(distances) ** 0.5, 0.08), rasterized=True)
    (curve,) = ax.plot(*fit.curve(), color=INK, linewidth=1.2)
    text = f"Logarithmic fit, r = {fit.correlation:.2f}"
    ax.legend([curve], [text], loc="lower right", frameon=False, prop=font())
    up = quantity_of(matrix) if matrix.is_residual else "Linguistic distance"
    _style(ax, f"Geographic distance (km) between {len(fit.sites)} sites", up)
    ax.set(xlim=(0, None), ylim=(min(0, distances.min()), None))
    return ax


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
    sites = _Sites(tree.order, groups, colours, sites_to_name(labels, tree.order, _MOST_ROWS))
    height = 1.2 + _LINE_SPACING * small_size() / 72 * min(len(tree), _MOST_ROWS)
    height = height if len(sites.named) == len(tree) else min(height, 6)
    ax = canvas.axes(ax, (canvas.PAGE_WIDTH, max(3, height)))
    x, y = tree.heights if tree.rooted else tree.depths, tree.starts.astype(float)
    for node in tree.joins:
        y[node] = (y[tree.children[node][0]] + y[tree.children[node][-1]]) / 2
    end = 0 if tree.rooted else x.max()
    elbows = {
        child: [(x[node], y[node]), (x[node], y[child]), (x[child], y[child])]
        for node in tree.joins
        for child in tree.children[node]
    }
    _branches(ax, tree, elbows, sites)
    if not tree.rooted:
        guides = [[(x[leaf], y[leaf]), (end, y[leaf])] for leaf in range(len(tree))]
        ax.add_collection(LineCollection(guides, colors="#cccccc", linewidths=0.3, zorder=1))
    span = x.max() or 1
    ax.set_xlim((1.06 * span, 0) if tree.rooted else (-0.06 * span, span))
    ax.set(ylim=(len(tree) - 0.2, -0.8), yticks=[])
    title = "Distance at which clusters join" if tree.rooted else "Distance along the branches"
    if tree.support is not None:
        whose = "the groups, and of " if sites.groups else ""
        title += f". Numbers: support (%) of {whose}clusters that reach 50%"
    _style(ax, title, "")
    ax.spines["left"].set_visible(False)
    if ax.bbox.height > 12 * ax.figure.dpi:
        ax.tick_params(top=True, labeltop=True)
        ax.spines["top"].set_visible(True)
    _support(ax, tree, sites.groups, np.column_stack([x, y]))
    sites.line_up(ax, "right", end)
    return sites.finish(ax, left=True)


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
    named = sites_to_name(labels, tree.labels, _MOST_NAMES)
    sites = _Sites(tree.labels, groups, colours, named)
    ax = canvas.axes(ax, (9, 8) if len(named) > FEW_SITES else (canvas.PAGE_WIDTH, 6))
    angles = 2 * np.pi * (tree.starts + tree.sizes / 2) / len(tree)
    outwards = np.column_stack([np.cos(angles), np.sin(angles)])
    steps = np.maximum(tree.lengths, 0)[:, None] * outwards
    points, branches = np.zeros(steps.shape), {}
    for node in reversed(tree.joins):
        for child in tree.children[node]:
            points[child] = points[node] + steps[child]
            branches[child] = [tuple(points[node]), tuple(points[child])]
    _branches(ax, tree, branches, sites)
    sites.mark(ax, points[: len(tree)], size=0.5)
    name_tips(ax, sites.names, points[named], np.degrees(angles[named]), 4.5)
    # The frame holds the points, and the places where the names will end.
    widths = np.array([width_of(display_name(name), small_size()) for name in sites.names])
    extent, side = np.ptp(points, axis=0).max() or 1, min(ax.bbox.size) * 72 / ax.figure.dpi
    per_point = extent / max(side - 2 * widths.max(initial=0), side / 3)
    ends = np.concatenate([points, points[named] + per_point * widths[:, None] * outwards[named]])
    low, high = ends.min(axis=0) - 0.04 * extent, ends.max(axis=0) + 0.04 * extent
    ax.set(xticks=[], yticks=[], frame_on=False, aspect="equal")
    canvas.add_scale_bar(ax, Affine2D().translate(*low) + ax.transData, 0.15 * extent)
    ax.set(xlim=(low[0] - 0.02 * extent, high[0]), ylim=(low[1] - 0.02 * extent, high[1]))
    return sites.finish(ax)


def _unpacked(tree: Tree | Stability, groups: GroupsLike | None) -> tuple[Tree, GroupsLike | None]:
    if isinstance(tree, Stability):
        return tree.tree, tree.groups if groups is None else groups
    return as_tree(tree), groups


def _clade_groups(tree: Tree, groups: Groups) -> list[Hashable]:
    """Return the group of each node: that of all the sites below it, or else `None`."""
    group = [groups.get(site) for site in tree.labels]
    for node in tree.joins:
        below = {group[child] for child in tree.children[node]}
        group.append(below.pop() if len(below) == 1 else None)
    return group


def _branches(ax: Axes, tree: Tree, lines: Mapping[int, Sequence[Any]], sites: _Sites) -> None:
    """Draw the branch above each node, in the colour of the node's group."""
    group, looks = _clade_groups(tree, sites.groups), {} if sites.is_grey else sites.looks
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


def _style(ax: Axes, across: str, up: str) -> None:
    """Title the two axes, and drop the rest of the frame."""
    canvas.add_caption(ax, across)
    ax.set_ylabel(up, **lettering())
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_linewidth(0.6)
    ax.tick_params(labelsize=small_size(), width=0.6, length=3)
