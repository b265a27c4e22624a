"""Maps that draw a line for each of some pairs of sites."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize

from ncdialect._util.arguments import number
from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located
from ncdialect.plot.names import Labels
from ncdialect.plot.palette import is_greyscale
from ncdialect.plot.scales import arrows_for, colour_map, quantity_of, scale_for
from ncdialect.plot.shapes import lines_of
from ncdialect.plot.sheet import MapSheet

_BEAMS_PER_SITE = 10
# Its middle is grey, which still shows as a line on white.
_SIGNED_INK = "coolwarm"
_MOST_VECTOR_LINES = 20_000


def beam_map(
    atlas: Located,
    matrix: DistanceMatrix,
    *,
    max_distance: float | None = None,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Join similar sites, however far apart they lie: the darker, the more alike.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, or residuals from geography, which get a diverging scale.
        max_distance: Draw the pairs up to this distance. By default those are the nearest quarter
            of all pairs, and at most about ten for each site.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
        basemap: `False` leaves out the real coasts and borders.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: No two sites with positions are near enough.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.beam_map(atlas, nd.distances(atlas))
    """
    sheet = MapSheet.of(atlas, as_matrix(matrix).labels, colours, labels, basemap, ax)
    count = len(sheet.areas.sites)
    rows = _rows(sheet, matrix)
    # A site at a time, as a list of all pairs would take many times the matrix's memory.
    distances = np.concatenate([_between(matrix, rows[n], rows[n + 1 :]) for n in range(count)])
    known = np.isfinite(distances)
    if not known.any():
        raise InputError("This map needs two sites with positions and a distance.")
    if max_distance is None:
        share = min(0.25, _BEAMS_PER_SITE * count / known.sum())
        max_distance = float(np.quantile(distances[known], share, overwrite_input=True))
    kept = np.flatnonzero(distances <= number("max_distance", max_distance, -math.inf))
    if not len(kept):
        nearest = np.nanmin(distances)
        raise InputError(f"No pair is within {max_distance}; the nearest is {nearest:.4g}.")
    starts = offsets(np.arange(count - 1, 0, -1))  # where each site's pairs begin
    first = np.searchsorted(starts, kept, side="right") - 1
    pairs = np.column_stack([first, first + 1 + kept - starts[first]])
    shades = _ink(colours, "Blues").reversed()
    _draw(
        sheet, matrix, list(sheet.areas.points[pairs]), distances[kept], colours, shades, (1.5, 0.3)
    )
    quantity = quantity_of(matrix).lower()
    return sheet.finish(f"Lines join the sites whose {quantity} is at most {max_distance:.3g}.")


def network_map(
    atlas: Located,
    matrix: DistanceMatrix,
    *,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Join each site to its neighbours on the map: the darker and wider, the more alike.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, or residuals from geography, which get a diverging scale.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
        basemap: `False` leaves out the real coasts and borders.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: No two neighbours have a distance.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.network_map(atlas, nd.distances(atlas))
    """
    shades = _ink(colours, "Blues").reversed()
    sheet = MapSheet.of(atlas, as_matrix(matrix).labels, colours, labels, basemap, ax)
    pairs, distances = _measured(sheet, matrix, sheet.areas.neighbours)
    _draw(sheet, matrix, list(sheet.areas.points[pairs]), distances, colours, shades, (2.8, 0.4))
    return sheet.finish()


def border_map(
    atlas: Located,
    matrix: DistanceMatrix,
    *,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the edge between each two neighbours: the darker and wider, the more they differ.

    This is Goebl's honeycomb map. Heavy runs of edges are bundles of isoglosses.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, or residuals from geography, which get a diverging scale.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
        basemap: `False` leaves out the real coasts and borders.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: No two neighbours have a distance.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.border_map(atlas, nd.distances(atlas))
    """
    shades = _ink(colours, "YlOrBr")
    sheet = MapSheet.of(atlas, as_matrix(matrix).labels, colours, labels, basemap, ax)
    edges = dict(zip(map(tuple, sheet.areas.neighbours), sheet.areas.edges, strict=True))
    pairs, distances = _measured(sheet, matrix, sheet.areas.neighbours)
    pieces = [lines_of(edges[tuple(pair)]) for pair in pairs]
    lines = [line for piece in pieces for line in piece]
    _draw(
        sheet,
        matrix,
        lines,
        np.repeat(distances, list(map(len, pieces))),
        colours,
        shades,
        (0.4, 3.6),
    )
    return sheet.finish()


def _ink(colours: str | Colormap | None, default: str) -> Colormap:
    """Return a scale from light to dark whose lightest end still shows on white."""
    scale = colour_map("Greys" if is_greyscale(colours) else colours, default)
    return ListedColormap(scale(np.linspace(0.22, 1, 256)))


def _rows(sheet: MapSheet, matrix: DistanceMatrix) -> Ints:
    """Return the matrix's row for each site of the map, or -1."""
    return np.array([matrix.index[site] if site in matrix else -1 for site in sheet.areas.sites])


def _between(matrix: DistanceMatrix, first: Ints, second: Ints) -> Floats:
    """Return the distances between rows, or NaN where either is -1."""
    distances = (matrix.values[first, second] + matrix.values[second, first]) / 2
    return np.where((first >= 0) & (second >= 0), distances, np.nan)


def _measured(sheet: MapSheet, matrix: DistanceMatrix, pairs: Ints) -> tuple[Ints, Floats]:
    """Return the pairs of map sites that the matrix has a distance for, and those distances."""
    distances = _between(matrix, *_rows(sheet, matrix)[pairs].T)
    known = np.isfinite(distances)
    if not known.any():
        raise InputError("This map needs two neighbouring sites with positions and a distance.")
    return pairs[known], distances[known]


def _draw(
    sheet: MapSheet,
    matrix: DistanceMatrix,
    lines: list[Floats],
    distances: Floats,
    colours: str | Colormap | None,
    shades: Colormap,
    widths: tuple[float, float],
) -> None:
    """Draw lines with the two `widths` at the ends of the scale, and the widest on top."""
    # A few outliers would otherwise take most of the scale.
    low, high = np.quantile(distances, (0.02, 0.98) if len(distances) > 100 else (0, 1))
    width = np.interp(distances, (low, high), np.sqrt(widths)) ** 2 * sheet.fineness
    norm = Normalize(low, high)
    if matrix.is_residual and low < 0 < high and not is_greyscale(colours):
        shades, norm = scale_for(low, high, colours or _SIGNED_INK, signed=True)
    order = np.argsort(width, kind="stable")
    drawn = LineCollection(
        [lines[line] for line in order],
        array=distances[order],
        cmap=shades,
        norm=norm,
        linewidths=width[order],
        capstyle="round",
        rasterized=len(lines) > _MOST_VECTOR_LINES,
        zorder=5,
    )
    sheet.ax.add_collection(drawn, autolim=False)
    canvas.add_colour_bar(sheet.ax, drawn, quantity_of(matrix), extend=arrows_for(distances, norm))
