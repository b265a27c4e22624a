"""Maps that draw a line for each of some pairs of sites."""

from typing import Unpack

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize

from ncdialect._util.arrays import Floats, Ints
from ncdialect.analysis.geography import beams
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located
from ncdialect.plot.geometry import lines_of
from ncdialect.plot.palette import is_greyscale, scale_ends
from ncdialect.plot.scales import Shades, arrows_for, colour_map, quantity_of, scale_for
from ncdialect.plot.sheet import MapOptions, MapSheet

# Its middle is grey, which still shows as a line on white.
_SIGNED_INK = "coolwarm"
_MOST_VECTOR_LINES = 20_000


def beam_map(
    atlas: Located,
    matrix: DistanceMatrix,
    *,
    max_distance: float | None = None,
    colours: Shades = None,
    **options: Unpack[MapOptions],
) -> Axes:
    """Join similar sites, however far apart they lie: the darker, the more alike.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, or residuals from geography, which get a diverging scale.
        max_distance: Draw the pairs up to this distance. By default those are the nearest quarter
            of all pairs, and at most about ten for each site.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: No two sites with positions are near enough.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.beam_map(atlas, nd.distances(atlas))
    """
    sheet = MapSheet(atlas, as_matrix(matrix).labels, colours, **options)
    placed = [site for site in sheet.areas.sites if site in matrix]
    found = beams(matrix, placed, max_distance)
    place = np.zeros((len(matrix), 2))
    rows = _rows(sheet, matrix)
    place[rows[rows >= 0]] = sheet.areas.points[rows >= 0]
    _draw(sheet, matrix, place[found.pairs], found.distances, colours, "beams", (1.5, 0.3))
    quantity = quantity_of(matrix).lower()
    return sheet.finish(f"Lines join sites whose {quantity} is at most {found.max_distance:.3g}.")


def network_map(
    atlas: Located, matrix: DistanceMatrix, *, colours: Shades = None, **options: Unpack[MapOptions]
) -> Axes:
    """Join each site to its neighbours on the map: the darker and wider, the more alike.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, or residuals from geography, which get a diverging scale.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: No two neighbours have a distance.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.network_map(atlas, nd.distances(atlas))
    """
    sheet = MapSheet(atlas, as_matrix(matrix).labels, colours, **options)
    edges, distances = _measured(sheet, matrix)
    lines = sheet.areas.points[sheet.areas.neighbours[edges]]
    _draw(sheet, matrix, lines, distances, colours, "beams", (2.8, 0.4))
    return sheet.finish()


def border_map(
    atlas: Located, matrix: DistanceMatrix, *, colours: Shades = None, **options: Unpack[MapOptions]
) -> Axes:
    """Draw the edge between each two neighbours: the darker and wider, the more they differ.

    This is Goebl's honeycomb map. Heavy runs of edges are bundles of isoglosses.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, or residuals from geography, which get a diverging scale.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: No two neighbours have a distance.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.border_map(atlas, nd.distances(atlas))
    """
    sheet = MapSheet(atlas, as_matrix(matrix).labels, colours, **options)
    edges, distances = _measured(sheet, matrix)
    pieces, edge = shapely.get_parts(sheet.areas.edges[edges], return_index=True)
    _draw(sheet, matrix, lines_of(pieces), distances[edge], colours, "borders", (0.4, 3.6))
    return sheet.finish()


def _rows(sheet: MapSheet, matrix: DistanceMatrix) -> Ints:
    """Return the matrix's row for each site of the map, or -1."""
    return np.array([matrix.index[site] if site in matrix else -1 for site in sheet.areas.sites])


def _measured(sheet: MapSheet, matrix: DistanceMatrix) -> tuple[Ints, Floats]:
    """Return the edges whose two sites have a distance in the matrix, and those distances."""
    first, second = _rows(sheet, matrix)[sheet.areas.neighbours].T
    distances = (matrix.values[first, second] + matrix.values[second, first]) / 2
    known = np.flatnonzero(np.isfinite(distances) & (first >= 0) & (second >= 0))
    if not len(known):
        raise InputError("This map needs two neighbouring sites with positions and a distance.")
    return known, distances[known]


def _draw(
    sheet: MapSheet,
    matrix: DistanceMatrix,
    lines: list[Floats] | Floats,
    distances: Floats,
    colours: Shades,
    scale: str,
    widths: tuple[float, float],
) -> None:
    """Draw lines with the two `widths` at the ends of the scale, and the widest on top."""
    low, high = scale_ends(distances)
    width = np.interp(distances, (low, high), np.sqrt(widths)) ** 2 * sheet.fineness
    shades, norm = (
        colour_map("Greys" if is_greyscale(colours) else colours, scale),
        Normalize(low, high),
    )
    if matrix.is_residual and low < 0 < high and not is_greyscale(colours):
        shades, norm = scale_for(low, high, colours or _SIGNED_INK, signed=True)
    elif colours is not None:
        # The lightest end would not show on white, and the darkest goes to the widest lines.
        shades = ListedColormap(
            shades(np.linspace(0.22, 1, 256))[:: 1 if widths[0] < widths[1] else -1]
        )
    order = np.argsort(width, kind="stable")
    drawn = LineCollection(
        [lines[line] for line in order],
        array=distances[order],
        cmap=shades,
        norm=norm,
        linewidths=width[order],
        capstyle="round",
        rasterized=len(lines) > _MOST_VECTOR_LINES,
        transform=sheet.kilometres,
        zorder=5,
    )
    sheet.ax.add_collection(drawn, autolim=False)
    canvas.add_colour_bar(sheet.ax, drawn, quantity_of(matrix), extend=arrows_for(distances, norm))
