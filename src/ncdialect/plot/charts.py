"""Figures without a map: the heat map, the scaling plot, and distance against geography."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect.analysis.geography import fit_geography
from ncdialect.clustering import Scaling, Tree, cluster, scale
from ncdialect.clustering.checks import as_matrix
from ncdialect.clustering.groups import as_tree
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, listed
from ncdialect.plot import canvas
from ncdialect.plot.lettering import (
    font,
    small_size,
)
from ncdialect.plot.names import Labels, name_points, name_tips, sites_to_name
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
from ncdialect.plot.scales import Shades, quantity_of, scale_for

BAND_POINTS = 9
_CHART_SIZE = (canvas.PAGE_WIDTH, 4.8)
_MOST_ROWS = 70
# More rows than this are finer than print, so every second or third is drawn.
_MOST_PIXELS = 2000
_MOST_PAIRS = 200_000
_MOST_VECTOR_PAIRS = 3000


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
    canvas.add_colour_bar(ax, image, quantity_of(matrix), span=(0, 0.4))
    names, gap = [order[row] for row in named], 3 + BAND_POINTS * bool(groups)
    name_tips(ax, names, np.column_stack([np.full(len(named), -0.5), named]), 180, gap)
    name_tips(ax, names, np.column_stack([named, np.full(len(named), len(order) - 0.5)]), 270, gap)
    if groups:
        for side in "left", "bottom":
            add_band(ax, order, groups, looks, side)
        entries = canvas.group_entries(groups, {g: look.swatch() for g, look in looks.items()})
        canvas.add_legend(ax, entries, "Group", tallest=0.35)
    return ax


def _heat_map_size(sites: int) -> canvas.Size:
    """Return the size of a figure with room for the names, where they are shown by default."""
    side = max(5.5, 2 + 1.15 * small_size() / 72 * sites) if sites <= _MOST_ROWS else 5.5
    return side + 1.5, side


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
    groups, looks = groups_and_looks(scaling.labels, groups, colours)
    named = sites_to_name(labels, scaling.labels)
    ax = canvas.axes(ax, _CHART_SIZE)
    points = np.pad(scaling.coordinates, ((0, 0), (0, 1)))[:, :2]
    entries = mark_sites(ax, scaling.labels, points, groups, looks)
    dimensions = scaling.coordinates.shape[1]
    fit = f"r = {scaling.fit:.2f} with the distances, in {dimensions} dimensions"
    canvas.style_chart(ax, f"Dimension 1 ({fit})", "Dimension 2")
    ax.margins(0.12 if named else 0.05)
    ax.set_aspect("equal", adjustable="datalim")
    name_points(ax, scaling.labels, points, named, gap=5)
    if entries:
        canvas.add_legend(ax, entries, "Group")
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
    fit = fit_geography(as_matrix(matrix), atlas)
    kilometres, distances = fit.sample(_MOST_PAIRS)
    colour = "#666666" if is_greyscale(colours) else COLOURS[0]
    ax = canvas.axes(ax, _CHART_SIZE)
    count = len(distances)
    ax.plot(
        kilometres,
        distances,
        "o",
        color=colour,
        markersize=float(np.clip(25 / count**0.25, 1.2, 4)),
        markeredgewidth=0,
        # EPS has no transparency, except within an image.
        alpha=max(35 / count**0.5, 0.08) if count > _MOST_VECTOR_PAIRS else None,
        rasterized=count > _MOST_VECTOR_PAIRS,
    )
    (curve,) = ax.plot(*fit.curve(), color=INK, linewidth=1.2)
    text = f"Logarithmic fit, r = {fit.correlation:.2f}"
    ax.legend([curve], [text], loc="lower right", frameon=False, prop=font())
    up = quantity_of(matrix) if matrix.is_residual else "Linguistic distance"
    canvas.style_chart(ax, f"Geographic distance (km) between {len(fit.sites)} sites", up)
    ax.set(xlim=(0, None), ylim=(min(0, distances.min()), None))
    return ax


def mark_sites(
    ax: Axes,
    sites: Sequence[str],
    points: Floats,
    groups: Groups,
    looks: Mapping[Hashable, Look],
    size: float = 1,
) -> canvas.Entries:
    """Draw each site with the marker of its group, and return the legend's entries."""
    size *= float(np.clip(400 / len(sites) ** 0.5, 10, 40))
    samples = {}
    for group, look in [*looks.items(), (None, Look(NO_DATA if looks else COLOURS[0]))]:
        own = [groups.get(site) == group for site in sites]
        edge: dict[str, Any] = {"marker": look.marker, "mec": INK, "mew": 0.35, "ls": ""}
        ax.plot(*points[own].T, color=look.colour, markersize=size**0.5, zorder=3, **edge)
        samples[group] = Line2D([], [], color=look.colour, markersize=6, **edge)
    return canvas.group_entries(groups, samples)


def groups_and_looks(
    sites: Sequence[str], groups: GroupsLike | None, colours: Colours
) -> tuple[dict[str, Hashable], dict[Hashable, Look]]:
    """Return the groups of a figure's own sites, and the look of every group."""
    if groups is None:
        return {}, {}
    given = checked_groups(groups)
    own = {site: given[clean_name(site)] for site in sites if clean_name(site) in given}
    if not own:
        raise InputError(
            f"The groups name other sites ({listed(given)}) than the figure has ({listed(sites)})."
        )
    return own, looks_of(groups, colours)


def add_band(
    ax: Axes, order: Sequence[str], groups: Groups, looks: Mapping[Hashable, Look], side: str
) -> None:
    """Draw a strip of the groups just outside the "left", "right" or "bottom" edge.

    Site n lies at n.
    """
    edge = ScaledTranslation(int(side == "right"), 0, ax.transAxes)  # type: ignore[arg-type]
    outwards = Affine2D().scale((1 if side == "right" else -1) / 72)
    points = outwards + ax.figure.dpi_scale_trans + edge
    across = (ax.transData, points) if side == "bottom" else (points, ax.transData)
    start = -0.5
    for group, run in groupby(order, groups.get):
        length = len(list(run))
        if group is not None:
            corner, size = (2.0, start), (BAND_POINTS - 2, length)
            if side == "bottom":
                corner, size = corner[::-1], size[::-1]
            for style in looks[group].fill, {"fill": False, "edgecolor": INK, "linewidth": 0.3}:
                patch = Rectangle(corner, *size, clip_on=False, **style)
                patch.set_transform(blended_transform_factory(*across))
                ax.add_artist(patch)
        start += length
