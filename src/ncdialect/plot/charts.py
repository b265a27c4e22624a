"""Figures without a map: the heat map, the scaling plot, and distance against geography."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.lines import Line2D

from ncdialect._util.arrays import Floats
from ncdialect.clustering import Scaling, Tree, cluster, scale
from ncdialect.clustering.checks import as_matrix
from ncdialect.clustering.groups import as_tree
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.evaluation import geographic_distances, score_geography
from ncdialect.plot import canvas
from ncdialect.plot.bands import BAND_POINTS, add_band, groups_and_looks
from ncdialect.plot.fonts import font
from ncdialect.plot.names import Labels, name_points, name_tips, sites_to_name
from ncdialect.plot.palette import (
    COLOURS,
    INK,
    NO_DATA,
    Colours,
    Groups,
    Look,
    is_greyscale,
)
from ncdialect.plot.scales import quantity_of, scale_for

_CHART_SIZE = (canvas.PAGE_WIDTH, 4.8)
_MOST_ROWS = 70
# More rows than this are finer than print, so every second or third is drawn.
_MOST_PIXELS = 2000
_MOST_PAIRS = 200_000
_MOST_VECTOR_PAIRS = 3000


def heat_map(
    matrix: DistanceMatrix,
    tree: Tree | None = None,
    groups: Groups | None = None,
    *,
    colours: Colours = None,
    shades: str | Colormap | None = None,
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
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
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
    values = as_matrix(matrix).select(order).values
    groups, looks = groups_and_looks(order, groups, colours)
    named = sites_to_name(labels, order, _MOST_ROWS)
    # The diagonal's 0 would squeeze the real distances into one end of the scale.
    pairs = np.ma.array(values, mask=np.eye(len(order), dtype=bool) | ~np.isfinite(values))
    shades = "greyscale" if is_greyscale(colours) and not shades else shades
    scale, norm = scale_for(float(pairs.min()), float(pairs.max()), shades, matrix.is_residual)
    step = -(-len(order) // _MOST_PIXELS)
    ax = canvas.axes(ax, _heat_map_size(len(order)))
    edges = (-0.5, len(order) - 0.5, len(order) - 0.5, -0.5)
    image = ax.imshow(pairs[::step, ::step], scale, norm, interpolation="none", extent=edges)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_linewidth(0.5)
    canvas.add_colour_bar(ax, image, quantity_of(matrix), bottom=0, height=0.4)
    names, gap = [order[row] for row in named], 3 + BAND_POINTS * bool(groups)
    name_tips(ax, names, np.column_stack([np.full(len(named), -0.5), named]), 180, gap)
    name_tips(ax, names, np.column_stack([named, np.full(len(named), len(order) - 0.5)]), 270, gap)
    if groups:
        for side in "left", "bottom":
            add_band(ax, order, groups, looks, side)
        entries = canvas.group_entries(groups, {g: look.swatch() for g, look in looks.items()})
        canvas.add_legend(ax, entries, "Group", rows=10)
    return ax


def _heat_map_size(sites: int) -> canvas.Size:
    """Return the size of a figure with room for the names, where they are shown by default."""
    side = max(5.5, 2 + 0.115 * sites) if sites <= _MOST_ROWS else 5.5
    return side + 1.5, side


def scaling_plot(
    matrix: DistanceMatrix | Scaling,
    groups: Groups | None = None,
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
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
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
    groups, looks = groups_and_looks(scaling.labels, groups, colours)
    named = sites_to_name(labels, scaling.labels)
    ax = canvas.axes(ax, _CHART_SIZE)
    points = np.pad(scaling.coordinates, ((0, 0), (0, 1)))[:, :2]
    if entries := mark_sites(ax, scaling.labels, points, groups, looks):
        canvas.add_legend(ax, entries, "Group")
    dimensions = scaling.coordinates.shape[1]
    fit = f"r = {scaling.fit:.2f} with the distances, in {dimensions} dimensions"
    canvas.style_chart(ax, f"Dimension 1 ({fit})", "Dimension 2")
    ax.margins(0.12 if named else 0.05)
    ax.set_aspect("equal", adjustable="datalim")
    name_points(ax, scaling.labels, points, named, gap=5)
    return ax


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
    scores = score_geography(matrix, atlas)
    placed = [site for site in matrix.labels if site not in scores.left_out]
    kilometres = geographic_distances(atlas).select(placed).to_condensed()
    distances = matrix.select(placed).to_condensed()
    colour = "#666666" if is_greyscale(colours) else COLOURS[0]
    ax = canvas.axes(ax, _CHART_SIZE)
    count = min(len(distances), _MOST_PAIRS)
    sample = np.random.default_rng(0).choice(len(distances), count, replace=False)
    ax.plot(
        kilometres[sample],
        distances[sample],
        "o",
        color=colour,
        markersize=float(np.clip(25 / count**0.25, 1.2, 4)),
        markeredgewidth=0,
        alpha=float(np.clip(35 / count**0.5, 0.08, 0.8)),
        rasterized=count > _MOST_VECTOR_PAIRS,
    )
    # Least squares by hand: polyfit takes seconds, and much memory, on millions of pairs.
    logs = np.log1p(kilometres)
    middle = logs.mean()
    logs -= middle
    slope = logs @ distances / (logs @ logs or 1)
    intercept = distances.mean() - slope * middle
    reach = np.geomspace(1 + kilometres.min(), 1 + kilometres.max(), 200) - 1
    (curve,) = ax.plot(reach, intercept + slope * np.log1p(reach), color=INK, linewidth=1.2)
    fit = f"Logarithmic fit, r = {scores.correlation:.2f} ({len(placed)} sites)"
    ax.legend([curve], [fit], loc="lower right", frameon=False, prop=font(canvas.TEXT_SIZE))
    up = quantity_of(matrix) if matrix.is_residual else "Linguistic distance"
    canvas.style_chart(ax, "Geographic distance (km)", up)
    ax.set(xlim=(0, None), ylim=(min(0, distances.min()), None))
    return ax


def mark_sites(
    ax: Axes,
    sites: Sequence[str],
    points: Floats,
    groups: Groups,
    looks: Mapping[Hashable, Look],
    size: float = 1,
) -> list[tuple[Any, str]]:
    """Draw each site with the marker of its group, and return the legend's entries."""
    size *= float(np.clip(400 / len(sites) ** 0.5, 10, 40))
    samples = {}
    for group, look in [*looks.items(), (None, Look(NO_DATA if looks else COLOURS[0]))]:
        own = [groups.get(site) == group for site in sites]
        edge: dict[str, Any] = {"marker": look.marker, "mec": INK, "mew": 0.35, "ls": ""}
        ax.plot(*points[own].T, color=look.colour, markersize=size**0.5, zorder=3, **edge)
        samples[group] = Line2D([], [], color=look.colour, markersize=6, **edge)
    return canvas.group_entries(groups, samples)
