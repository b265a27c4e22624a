"""The shapes of a map: the land, an area for each site, and the edges between neighbours."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Protocol

import attrs
import numpy as np
import shapely
from scipy.spatial import KDTree, Voronoi

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import clean_name
from ncdialect.data.geometry import Line, Outline, Position
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.plot.basemap import CREDIT, Basemap, basemap_in, data_folder
from ncdialect.plot.projection import Bounds, Projection, projection_around
from ncdialect.plot.shapes import Shape, clipped, polygons_of, repaired
from ncdialect.plot.survey import footprint_of, reaches_of, surveyed_land

_LONE_SPACING_KM = 10.0
_LONGEST_STEP_DEGREES = 0.5
_HULL_RATIO = 0.4
_PRINTED_DETAIL = 1 / 3000
_OFFSHORE_KM = 15.0
# These are shares of the map's size.
_FINEST_COAST = 1 / 12_000
_MARGIN = 0.05
_LEAST_RADIUS = 0.011
_WIDEST_RING = 0.012


class Located(Protocol):
    """What a map is drawn from: an `Atlas`, a `SiteMap`, or anything with these attributes."""

    @property
    def coordinates(self) -> Mapping[str, Position]: ...

    @property
    def outline(self) -> Outline | None: ...


@attrs.frozen(eq=False)
class Areas:
    """The Voronoi areas of the sites that have a position, and the map around them, in km."""

    projection: Projection
    bounds: Bounds
    """The frame, with its margin."""
    sites: tuple[str, ...]
    points: Floats
    """Where the sites are drawn: slightly apart, where they share a position."""
    place_of: Ints
    """The same number for sites that share a position."""
    shapes: Sequence[Shape]
    land: Shape
    """All the areas together."""
    context: Shape
    """All the real land in the frame, with lakes as holes. It is empty without a real map."""
    borders: Sequence[Shape]
    """The lines of the map file, or else the borders of countries."""
    provinces: Sequence[Shape]
    """The borders of states, in the Americas and Australia."""
    neighbours: Ints
    """The pairs of sites whose areas touch."""
    edges: Sequence[Shape]
    """The line between each pair of neighbours."""
    outside: tuple[str, ...]
    """The sites that are off the land. Each has an island of its own."""

    @property
    def credit(self) -> str:
        """The source of the real map, if there is one."""
        return "" if self.context.is_empty else CREDIT


def areas_of(atlas: Located, detail: float = _PRINTED_DETAIL, basemap: bool = True) -> Areas:
    """Divide the land among the sites.

    The land is the atlas's outline, or else the real land near the sites, or else a padded hull.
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
    placed = tuple(sorted(atlas.coordinates.items()))
    return _areas(placed, atlas.outline or Outline(), detail, bool(basemap and data_folder()))


def located_for(atlas: Located, sites: Iterable[str]) -> Located:
    """Return the atlas, or its villages if its rows are speakers and the data are of villages."""
    wanted, coordinates = set(map(clean_name, sites)), getattr(atlas, "coordinates", {})
    if not wanted.isdisjoint(coordinates):
        return atlas
    attributes = getattr(atlas, "attributes", {})
    villages = {
        clean_name(attributes.get(row, {}).get("site")): coordinates[row] for row in coordinates
    }
    villages.pop("", None)
    return atlas if wanted.isdisjoint(villages) else SiteMap(villages, outline=atlas.outline)


@lru_cache(maxsize=4)
def _areas(
    placed: tuple[tuple[str, Position], ...], outline: Outline, detail: float, basemap: bool
) -> Areas:
    sites, positions = zip(*placed, strict=True)
    projection = projection_around(positions)
    points = projection.forward(positions)
    seeds, places, place, spacing = _separated(points)
    land, real = _outlined_land(outline, projection), None
    span = max(_extent(shapely.get_coordinates(land), seeds), _LONE_SPACING_KM)
    cells, pairs, ridges = _voronoi(seeds, span)
    if land.is_empty and basemap:
        land, real = _real_land(places, points, cells, pairs, projection, detail)
    if land.is_empty:
        land = _padded_hull(seeds, spacing)
    outside = tuple(compress(sites, ~shapely.intersects_xy(land, *points.T)))
    extent = _extent(shapely.get_coordinates(land), seeds)
    if real is None:
        land = land.simplify(detail * extent)
        radius = max(0.4 * spacing, 0.008 * extent)
    else:
        radius = extent * min(_LEAST_RADIUS, 0.2 / len(places) ** 0.5)
    shapes, land = _with_islands(cells, seeds, land, radius)
    edges = clipped(ridges, land)
    touching = shapely.length(edges) > 0
    lines = (shapely.LineString(_flat(line, projection)) for line in outline.borders if line[1:])
    borders = [line.simplify(detail * extent) for line in lines]
    bounds = _framed(land.bounds, _MARGIN * extent, projection)
    context, provinces = shapely.Polygon(), []
    if real is not None:
        context = real.land.intersection(shapely.box(*bounds))
        borders = borders or list(shapely.clip_by_rect(real.borders, *bounds))
        provinces = [] if outline.borders else list(shapely.clip_by_rect(real.provinces, *bounds))
    return Areas(
        projection=projection,
        bounds=bounds,
        sites=sites,
        points=seeds,
        place_of=place,
        shapes=shapes,
        land=land,
        context=context,
        borders=borders,
        provinces=provinces,
        neighbours=pairs[touching],
        edges=edges[touching],
        outside=outside,
    )


def _real_land(
    places: Floats, points: Floats, cells: Shape, pairs: Ints, projection: Projection, detail: float
) -> tuple[Shape, Basemap | None]:
    """Return the surveyed land and the map around it, or neither for made-up positions."""
    reaches = reaches_of(places)
    footprint, reach = footprint_of(places, reaches), float(np.median(reaches))
    extent = _extent(shapely.get_coordinates(footprint))
    # Wide enough for any frame that the surveyed land can need.
    widest = _framed(footprint.bounds, 1.2 * reach + 2 * _MARGIN * extent, projection)
    real = basemap_in(widest, projection, max(detail, _FINEST_COAST) * extent)
    shapely.prepare(real.land)
    ashore = shapely.dwithin(real.land, shapely.points(places), max(_OFFSHORE_KM, reach / 2))
    if ashore.mean() < 0.5:
        return shapely.Polygon(), None
    land = surveyed_land(real, footprint, reach, points, cells, pairs)
    return land, None if land.is_empty else real


def _framed(bounds: Bounds, margin: float, projection: Projection) -> Bounds:
    """Add a margin, and more on the short sides of a strip, as far as the projection goes."""
    low, high = np.reshape(bounds, (2, 2))
    padding = margin + np.maximum((high - low).max() / 3 - (high - low), 0) / 2
    west, south = np.maximum(low - padding, projection.limits[:2])
    east, north = np.minimum(high + padding, projection.limits[2:])
    return float(west), float(south), float(east), float(north)


def _with_islands(cells: Shape, seeds: Floats, land: Shape, radius: float) -> tuple[Shape, Shape]:
    """Clip the cells to the land, and add to both a disc round each seed that needs one.

    A seed with too little land to be seen gets the whole `radius`. One that is just off its land
    gets no more than will join it to that.
    """
    shapes, dots = clipped(cells, land), shapely.points(seeds)
    discs = shapely.buffer(dots, radius, quad_segs=6)
    adrift = ~shapely.contains_xy(land, *seeds.T)
    pieces, owners = shapely.get_parts(shapes, return_index=True)
    largest = np.zeros(len(seeds))
    np.maximum.at(largest, owners, shapely.area(pieces))
    cramped = largest < np.minimum(0.7 * np.pi * radius**2, shapely.area(cells) / 3)
    moored = adrift & ~cramped
    gaps = shapely.distance(dots[moored], shapes[moored])
    discs[moored] = shapely.buffer(dots[moored], np.minimum(gaps + radius / 4, radius))
    needy = adrift | cramped
    islands = shapely.intersection(discs[needy], cells[needy])
    shapes[needy] = shapely.union(shapes[needy], islands)
    # The margin closes the hairline cracks between islands that touch.
    return shapes, land.union(
        shapely.union_all(shapely.buffer(islands, radius / 1000, quad_segs=1))
    )


def _separated(points: Floats) -> tuple[Floats, Floats, Ints, float]:
    """Set sites that share a position on a small ring, so that each gets a wedge of the area.

    Also return the distinct positions, each site's number among them, and their usual spacing.
    """
    places, place, counts = np.unique(
        points.round(2), axis=0, return_inverse=True, return_counts=True
    )
    place, room = place.ravel(), np.array([_LONE_SPACING_KM])
    if len(places) > 1:
        room = np.asarray(KDTree(places).query(places, 2)[0])[:, 1]
    seeds, spacing = points.copy(), float(np.median(room))
    radii = np.minimum(0.2 * np.minimum(room, spacing), _WIDEST_RING * _extent(places))
    for shared in np.flatnonzero(counts > 1):
        angles = 2 * np.pi * np.arange(counts[shared]) / counts[shared]
        ring = np.column_stack([-np.cos(angles), np.sin(angles)])
        seeds[place == shared] = places[shared] + radii[shared] * ring
    return seeds, places, place, spacing


def _outlined_land(outline: Outline, projection: Projection) -> Shape:
    pieces = []
    for polygon in outline.polygons:
        if polygon and len(polygon[0]) > 2:
            outer, *holes = (_flat(ring, projection) for ring in polygon if len(ring) > 2)
            drawn = shapely.Polygon(outer, holes)
            pieces += polygons_of(repaired(drawn))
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
