"""Maps that draw a line for each of some pairs of sites."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize

from ncdialect._util.arguments import number
from ncdialect._util.arrays import Floats, Ints
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located, lines_of
from ncdialect.plot.names import Labels
from ncdialect.plot.palette import is_greyscale
from ncdialect.plot.scales import colour_map
from ncdialect.plot.sheet import Sheet

_BEAMS_PER_SITE = 10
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

    Pairs up to `max_distance` are drawn. By default those are the nearest quarter of all pairs,
    and at most about ten for each site.
    """
    shades = _ink(colours, "Blues").reversed()
    sheet = Sheet.of(atlas, as_matrix(matrix).labels, colours, labels, basemap, ax)
    count = len(sheet.areas.sites)
    pairs, distances = _measured(sheet, matrix, np.column_stack(np.triu_indices(count, 1)))
    if max_distance is None:
        share = min(0.25, _BEAMS_PER_SITE * count / len(distances))
        max_distance = float(np.quantile(distances, share))
    kept = distances <= number("max_distance", max_distance, 0)
    if not kept.any():
        raise InputError(f"No pair is within {max_distance}; the nearest is {distances.min():.4g}.")
    _draw(sheet, list(sheet.areas.points[pairs[kept]]), distances[kept], shades, (1.5, 0.3))
    return sheet.finish(f"Lines join the sites that are at most {max_distance:.3g} apart.")


def network_map(
    atlas: Located,
    matrix: DistanceMatrix,
    *,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Join each site to its neighbours on the map: the darker and wider, the more alike."""
    shades = _ink(colours, "Blues").reversed()
    sheet = Sheet.of(atlas, as_matrix(matrix).labels, colours, labels, basemap, ax)
    pairs, distances = _measured(sheet, matrix, sheet.areas.neighbours)
    _draw(sheet, list(sheet.areas.points[pairs]), distances, shades, (2.8, 0.4))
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
    """
    shades = _ink(colours, "YlOrBr")
    sheet = Sheet.of(atlas, as_matrix(matrix).labels, colours, labels, basemap, ax)
    edges = dict(zip(map(tuple, sheet.areas.neighbours), sheet.areas.edges, strict=True))
    pairs, distances = _measured(sheet, matrix, sheet.areas.neighbours)
    pieces = [lines_of(edges[tuple(pair)]) for pair in pairs]
    lines = [line for piece in pieces for line in piece]
    _draw(sheet, lines, np.repeat(distances, list(map(len, pieces))), shades, (0.4, 3.6))
    return sheet.finish()


def _ink(colours: str | Colormap | None, default: str) -> Colormap:
    """Return a scale from light to dark whose lightest end still shows on white."""
    scale = colour_map("Greys" if is_greyscale(colours) else colours, default)
    return ListedColormap(scale(np.linspace(0.22, 1, 256)))


def _measured(sheet: Sheet, matrix: DistanceMatrix, pairs: Ints) -> tuple[Ints, Floats]:
    """Return the pairs of map sites that the matrix has a distance for, and those distances."""
    row = np.array([matrix.index[site] if site in matrix else -1 for site in sheet.areas.sites])
    first, second = row[pairs].T
    distances = (matrix.values[first, second] + matrix.values[second, first]) / 2
    known = (first >= 0) & (second >= 0) & np.isfinite(distances)
    if not known.any():
        raise InputError("This map needs two neighbouring sites with positions and a distance.")
    return pairs[known], distances[known]


def _draw(
    sheet: Sheet,
    lines: list[Floats],
    distances: Floats,
    shades: Colormap,
    widths: tuple[float, float],
) -> None:
    """Draw lines with the two `widths` at the ends of the scale, and the widest on top."""
    # A few outliers would otherwise take most of the scale.
    low, high = np.quantile(distances, (0.02, 0.98) if len(distances) > 100 else (0, 1))
    width = np.interp(distances, (low, high), np.sqrt(widths)) ** 2 * sheet.fineness
    order = np.argsort(width, kind="stable")
    drawn = LineCollection(
        [lines[line] for line in order],
        array=distances[order],
        cmap=shades,
        norm=Normalize(low, high),
        linewidths=width[order],
        capstyle="round",
        rasterized=len(lines) > _MOST_VECTOR_LINES,
        zorder=5,
    )
    sheet.ax.add_collection(drawn, autolim=False)
    beyond = int(distances.min() < low) + 2 * int(distances.max() > high)
    extend = ("neither", "min", "max", "both")[beyond]
    canvas.add_colour_bar(sheet.ax, drawn, "Distance", extend=extend)
