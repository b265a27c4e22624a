"""Maps that draw a line for each of some pairs of sites."""

from typing import Any, Unpack

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize

from ncdialect._util.arrays import Floats, Ints
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.evaluation.geography import beams
from ncdialect.plot.areas import Located
from ncdialect.plot.canvas import Shades, add_colour_bar, colour_map, quantity_of, scale_for
from ncdialect.plot.geometry import lines_of
from ncdialect.plot.palette import scale_ends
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
    sheet = _LineSheet(atlas, matrix, colours, options)
    found = beams(matrix, sheet.areas.sites, max_distance)
    place = np.zeros((len(matrix), 2))
    place[sheet.rows[sheet.rows >= 0]] = sheet.areas.points[sheet.rows >= 0]
    note = f"Lines join sites whose {quantity_of(matrix).lower()} is at most"
    sheet.draw(place[found.pairs], found.distances, "beams", (1.5, 0.3))
    return sheet.finish(f"{note} {found.max_distance:.3g}.")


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
    sheet = _LineSheet(atlas, matrix, colours, options)
    edges, distances = sheet.measured()
    sheet.draw(sheet.areas.points[sheet.areas.neighbours[edges]], distances, "beams", (2.8, 0.4))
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
    sheet = _LineSheet(atlas, matrix, colours, options)
    edges, distances = sheet.measured()
    pieces, edge = shapely.get_parts(sheet.areas.edges[edges], return_index=True)
    sheet.draw(lines_of(pieces), distances[edge], "borders", (0.4, 3.6))
    return sheet.finish()


class _LineSheet(MapSheet):
    """A map of a matrix. `rows` has the matrix's row for each site of the map, or -1."""

    def __init__(self, atlas: Located, matrix: DistanceMatrix, colours: Shades, options: Any):
        super().__init__(atlas, as_matrix(matrix).labels, colours, **options)
        self._matrix, self._colours = matrix, colours
        self.rows = np.array(self.by_area({site: n for n, site in enumerate(matrix.labels)}, -1))

    def measured(self) -> tuple[Ints, Floats]:
        """Return the edges whose two sites have a distance in the matrix, and those distances."""
        values, (first, second) = self._matrix.values, self.rows[self.areas.neighbours].T
        distances = (values[first, second] + values[second, first]) / 2
        known = np.flatnonzero(np.isfinite(distances) & (first >= 0) & (second >= 0))
        if not len(known):
            raise InputError("This map needs two neighbouring sites with positions and a distance.")
        return known, distances[known]

    def draw(self, lines: Any, distances: Floats, scale: str, widths: tuple[float, float]) -> None:
        """Draw lines with the two `widths` at the ends of the scale, and the widest on top."""
        colours, (low, high) = self._colours, scale_ends(distances)
        width = np.interp(distances, (low, high), np.sqrt(widths)) ** 2 * self.fineness
        shades, norm = colour_map("Greys" if self._grey else colours, scale), Normalize(low, high)
        if self._matrix.is_residual and low < 0 < high and not self._grey:
            shades, norm = scale_for(low, high, colours or _SIGNED_INK, signed=True)
        elif colours is not None:
            # The lightest end would not show on white, and the darkest goes to the widest lines.
            visible = shades(np.linspace(0.22, 1, 256))
            shades = ListedColormap(visible if widths[0] < widths[1] else visible[::-1])
        order = np.argsort(width, kind="stable")
        drawn = LineCollection([lines[line] for line in order], transform=self.kilometres, zorder=5)
        drawn.set(array=distances[order], cmap=shades, norm=norm, linewidth=width[order])
        drawn.set(capstyle="round", rasterized=len(lines) > _MOST_VECTOR_LINES)
        self.ax.add_collection(drawn, autolim=False)
        add_colour_bar(self.ax, drawn, quantity_of(self._matrix))
