"""The shapes of a map: the land, an area for each site, and the edges between neighbours."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, Protocol

import attrs
import numpy as np
import shapely
from scipy.spatial import KDTree, Voronoi

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.data.geometry import Line, Outline, Position
from ncdialect.errors import InputError
from ncdialect.plot.projection import Projection

Shape = Any
"""A shapely geometry."""

_LONE_SPACING_KM = 10.0
_LONGEST_STEP_DEGREES = 0.5
_HULL_RATIO = 0.4
_PRINTED_DETAIL = 1 / 3000


class Located(Protocol):
    """What a map is drawn from: an `Atlas`, a `SiteMap`, or anything with these attributes."""

    @property
    def coordinates(self) -> Mapping[str, Position]: ...

    @property
    def outline(self) -> Outline | None: ...


@attrs.frozen(eq=False)
class Areas:
    """The Voronoi areas of the sites that have a position, in kilometres."""

    projection: Projection
    sites: tuple[str, ...]
    points: Floats
    """Where the sites are drawn: slightly apart, where they share a position."""
    shapes: Sequence[Shape]
    land: Shape
    borders: Sequence[Shape]
    """The lines of the map file."""
    neighbours: Ints
    """The pairs of sites whose areas touch."""
    edges: Sequence[Shape]
    """The line between each pair of neighbours."""
    outside: tuple[str, ...]
    """The sites outside the outline. Each has an island of its own."""

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        west, south, east, north = self.land.bounds
        return west, south, east, north


def areas_of(atlas: Located, detail: float = _PRINTED_DETAIL) -> Areas:
    """Divide the outline among the sites, or a padded hull where there is no outline.

    Bends smaller than `detail`, as a share of the map's size, are smoothed away.
    """
    if not hasattr(atlas, "coordinates"):
        raise InputError(
            f"A map needs the Atlas first, or a SiteMap, not a {type(atlas).__name__}."
        )
    if not atlas.coordinates:
        raise InputError(
            "A map needs coordinates, and the atlas has none. Give them with "
            "read_atlas(forms, sites=...), or draw a scaling_plot instead."
        )
    return _areas(tuple(sorted(atlas.coordinates.items())), atlas.outline or Outline(), detail)


def polygons_of(shape: Shape) -> list[Shape]:
    """Return a shape's polygons, with outer rings anticlockwise and holes clockwise."""
    return list(shapely.orient_polygons(_parts(shape, shapely.GeometryType.POLYGON)))


def lines_of(shape: Shape) -> list[Floats]:
    """Return the points of each of a shape's lines."""
    return list(map(shapely.get_coordinates, _parts(shape, shapely.GeometryType.LINESTRING)))


@lru_cache(maxsize=4)
def _areas(placed: tuple[tuple[str, Position], ...], outline: Outline, detail: float) -> Areas:
    sites, positions = zip(*placed, strict=True)
    projection = Projection.around(positions)
    points = projection.forward(positions)
    seeds, spacing = _separated(points)
    land = _land(outline, projection)
    if land.is_empty:
        land = _padded_hull(seeds, spacing)
    outside = tuple(compress(sites, ~shapely.intersects_xy(land, *points.T)))
    extent = _extent(shapely.get_coordinates(land), seeds)
    land = land.simplify(detail * extent)
    cells, pairs, ridges = _voronoi(seeds, extent)
    shapes, land = _with_islands(cells, seeds, land, max(0.4 * spacing, 0.008 * extent))
    edges = _clipped(ridges, land)
    touching = shapely.length(edges) > 0
    lines = (shapely.LineString(_flat(line, projection)) for line in outline.borders if line[1:])
    borders = [line.simplify(detail * extent) for line in lines]
    return Areas(
        projection, sites, seeds, shapes, land, borders, pairs[touching], edges[touching], outside
    )


def _with_islands(cells: Shape, seeds: Floats, land: Shape, radius: float) -> tuple[Shape, Shape]:
    """Clip the cells to the land, and add to both a disc around each seed that is off it."""
    shapes = _clipped(cells, land)
    adrift: Bools = ~shapely.contains_xy(land, *seeds.T)
    discs = shapely.buffer(shapely.points(seeds[adrift]), radius)
    islands = shapely.intersection(discs, cells[adrift])
    shapes[adrift] = shapely.union(shapes[adrift], islands)
    # The margin closes the hairline cracks between islands that touch.
    return shapes, shapely.union_all([land, *shapely.buffer(islands, radius / 1000)])


def _separated(points: Floats) -> tuple[Floats, float]:
    """Set sites that share a position on a small circle, so that each gets a wedge of the area.

    Also return the usual distance between neighbouring positions.
    """
    places, place, counts = np.unique(
        points.round(2), axis=0, return_inverse=True, return_counts=True
    )
    place, room = place.ravel(), np.array([_LONE_SPACING_KM])
    if len(places) > 1:
        room = np.asarray(KDTree(places).query(places, 2)[0])[:, 1]
    seeds, spacing = points.copy(), float(np.median(room))
    for shared in np.flatnonzero(counts > 1):
        angles = 2 * np.pi * np.arange(counts[shared]) / counts[shared]
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        seeds[place == shared] = places[shared] + 0.1 * min(room[shared], spacing) * circle
    return seeds, spacing


def _land(outline: Outline, projection: Projection) -> Shape:
    pieces = []
    for polygon in outline.polygons:
        if polygon and len(polygon[0]) > 2:
            outer, *holes = (_flat(ring, projection) for ring in polygon if len(ring) > 2)
            drawn = shapely.Polygon(outer, holes)
            pieces += polygons_of(shapely.make_valid(drawn, method="structure"))
    return shapely.union_all(pieces)


def _flat(line: Line, projection: Projection) -> Floats:
    """Project a line in short steps, so that a border along a parallel bends with it."""
    degrees = np.array(line, float)
    degrees[:, 1] = np.unwrap(degrees[:, 1], period=360)
    if np.ptp(degrees, axis=0).any():
        stepped = shapely.segmentize(shapely.LineString(degrees), _LONGEST_STEP_DEGREES)
        degrees = shapely.get_coordinates(stepped)
    return projection.forward(degrees)


def _padded_hull(points: Floats, spacing: float) -> Shape:
    padding = max(min(0.8 * spacing, 0.12 * _extent(points)), 0.03 * _extent(points))
    hull = shapely.concave_hull(shapely.multipoints(points), _HULL_RATIO)
    # Out and partly back in, which rounds the bays as well as the corners.
    return hull.buffer(4 * padding).buffer(-3 * padding).simplify(padding / 200)


def _extent(*points: Floats) -> float:
    return float(np.ptp(np.concatenate(points), axis=0).max()) or _LONE_SPACING_KM


def _voronoi(seeds: Floats, extent: float) -> tuple[Shape, Ints, Shape]:
    """Return each seed's cell, the pairs of seeds with a common ridge, and those ridges."""
    # Four far corners close every cell, even where the seeds lie on one line.
    corners = seeds.mean(axis=0) + 5 * extent * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
    diagram = Voronoi(np.concatenate([seeds, corners]))
    cells = [
        shapely.multipoints(diagram.vertices[diagram.regions[region]])
        for region in diagram.point_region[: len(seeds)]
    ]
    inner = diagram.ridge_points.max(axis=1) < len(seeds)
    ends = diagram.vertices[np.array(diagram.ridge_vertices)[inner]]
    return shapely.convex_hull(cells), diagram.ridge_points[inner], shapely.linestrings(ends)


def _clipped(shapes: Shape, land: Shape) -> Shape:
    shapely.prepare(land)
    clipped, crossing = shapes.copy(), ~shapely.contains(land, shapes)
    clipped[crossing] = shapely.intersection(shapes[crossing], land)
    return clipped


def _parts(shape: Shape, kind: int) -> Shape:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return parts[(shapely.get_type_id(parts) == kind) & ~shapely.is_empty(parts)]
