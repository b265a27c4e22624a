"""The shapes of a map: the land, an area for each site, and the edges between neighbours."""

from collections.abc import Collection, Hashable, Mapping
from functools import lru_cache
from itertools import compress
from typing import Any

import attrs
import numpy as np
import shapely
from scipy.spatial import KDTree

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.labels import clean_name
from ncdialect.data.dataset import Dataset
from ncdialect.data.site_map import BASEMAPS, Basemap, Line, Outline, Position, SiteMap
from ncdialect.errors import InputError, listed, unknown_name
from ncdialect.plot import geometry
from ncdialect.plot.basemap import FORD_KM, RealMap, reaches_of, real_map, surveyed_land
from ncdialect.plot.geometry import Bounds, Diagram, Projection, Shape, clipped, gathered

Located = Dataset | SiteMap

_LONE_SPACING_KM = 10.0
_HULL_RATIO = 0.4
_PRINTED_DETAIL = 1 / 3000
_OFFSHORE_KM = 15.0
# These are shares of the map's size.
_FINEST_COAST = 1 / 12_000
_MARGIN = 0.05
_LEAST_RADIUS = 0.011
_POINT_RADIUS = 0.018
_WIDEST_RING = 0.012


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
    shapes: Shape
    land: Shape
    """All the areas together."""
    context: Shape
    """All the real land in the frame, with lakes as holes. It is empty without a real map."""
    borders: Shape
    """The lines of the map file, or else the settled borders of countries."""
    disputed: Shape
    provinces: Shape
    """The borders of states, in the largest federations of the Americas and in Australia."""
    neighbours: Ints
    """The pairs of sites whose areas touch, or face each other across water."""
    edges: Shape
    """The line between each pair of neighbours."""
    at_sea: Bools
    """Which of the edges lie in water."""
    outside: tuple[str, ...]
    """The sites that are off the land. Each has an island of its own."""

    @property
    def credit(self) -> str:
        """The source of the real map, if there is one, and the meaning of its dashes."""
        dashes = " Grey dashes: disputed or unsettled frontiers." * bool(len(self.disputed))
        return "" if self.context.is_empty else f"Base map: Natural Earth.{dashes}"

    def parting(self, groups: Mapping[str, Hashable]) -> Ints:
        """Return the numbers of the edges that have a different group on each side."""
        sides = np.fromiter(map(groups.get, self.sites), object)[self.neighbours]
        return np.flatnonzero([a != b and None not in (a, b) for a, b in sides])

    def as_points(self) -> "Areas":
        """Return the map with a disc for each site. Discs that would overlap share the overlap."""
        size = _extent(np.reshape(self.bounds, (2, 2)))
        radius = size * min(_POINT_RADIUS, 0.22 / len(self.sites) ** 0.5)
        discs = shapely.buffer(shapely.points(self.points), radius)
        shapes = shapely.intersection(discs, Diagram(self.points, size).cells)
        return attrs.evolve(self, shapes=shapes, land=shapely.multipolygons(shapes))


def areas_of(atlas: Located, basemap: Basemap = True, detail: float = _PRINTED_DETAIL) -> Areas:
    """Divide the land among the sites.

    The land is the atlas's outline, or else the real land near the sites, or else a padded hull.
    Bends smaller than `detail`, as a share of the map's size, are smoothed away.
    """
    atlas = _site_map_of(atlas)
    choice = basemap if isinstance(basemap, str) else "countries" if basemap else "none"
    if choice not in BASEMAPS:
        raise unknown_name("base map", choice, BASEMAPS)
    located = tuple(sorted(atlas.coordinates.items()))
    return _areas(located, atlas.outline or Outline(), detail, choice)


def placed(atlas: Located, sites: Collection[str]) -> tuple[SiteMap, list[str]]:
    """Return the map for some sites, and those that it lacks.

    It is that of the atlas's rows, or of their villages if `sites` names none of the rows.
    """
    located = _site_map_of(atlas)
    rows = located.coordinates
    if rows.keys().isdisjoint(map(clean_name, sites)):
        attributes = getattr(located, "attributes", {})
        homes = {attributes.get(row, {}).get("site", row): at for row, at in rows.items()}
        located = SiteMap({clean_name(h): at for h, at in homes.items()}, outline=located.outline)
    missing = [site for site in sites if clean_name(site) not in located.coordinates]
    if len(missing) == len(sites):
        known = f"The map has {listed(sorted(located.coordinates))}."
        raise InputError(f"None of these sites has a position: {listed(sites)}. {known}")
    return located, missing


def _site_map_of(data: Any) -> SiteMap:
    located: SiteMap = getattr(data, "site_map", data)
    if not hasattr(located, "coordinates"):
        raise InputError(f"A map needs the Atlas first, or a SiteMap, not a {type(data).__name__}.")
    if not located.coordinates:
        raise InputError(
            "A map needs coordinates, and the atlas has none. Give them with "
            "read_atlas(forms, sites=...), or draw a scaling_plot instead."
        )
    return located


@lru_cache(maxsize=4)
def _areas(
    located: tuple[tuple[str, Position], ...], outline: Outline, detail: float, basemap: str
) -> Areas:
    sites, positions = zip(*located, strict=True)
    projection = geometry.projection_around(positions)
    points = projection.forward(positions)
    seeds, places, place, spacing = _separated(points)
    reaches, land, real = reaches_of(places)[place], _outlined_land(outline, projection), RealMap()
    diagram = Diagram(seeds, max(_extent(shapely.get_coordinates(land), seeds), _LONE_SPACING_KM))
    is_outlined = not land.is_empty
    if land.is_empty and basemap != "none":
        real = _real_map_around(seeds, reaches, projection, detail)
        if basemap == "coasts":
            real = RealMap(real.land)
        land = surveyed_land(real, diagram, reaches)
    if land.is_empty:
        land, real = _padded_hull(seeds, spacing), RealMap()
    outside = tuple(compress(sites, ~shapely.intersects_xy(land, *points.T)))
    extent = _extent(shapely.get_coordinates(land), seeds)
    if real.land.is_empty:
        land = land.simplify(detail * extent)
        radius = max(0.4 * spacing, 0.008 * extent)
    else:
        radius = extent * min(_LEAST_RADIUS, 0.2 / len(places) ** 0.5)
    shapes, pairs, edges = _divided(land, diagram, float(np.median(reaches)))
    shapes, discs = _with_discs(shapes, diagram, radius)
    # The margin closes the hairline cracks between discs that touch.
    discs = shapely.union_all(shapely.buffer(discs, radius / 1000, quad_segs=1))
    land = land.union(discs)
    bounds = _framed(land.bounds, _MARGIN * extent, projection)
    context = real.land.intersection(shapely.box(*bounds))
    edges = np.concatenate([edges, clipped(diagram.ridges, discs)])
    pairs, edges = _merged(np.concatenate([pairs, diagram.pairs]), edges)
    # An outline does not tell sea from a neighbouring country, so only its islands are parted.
    dry = (
        shapely.union_all(shapely.convex_hull(shapely.get_parts(land))) if is_outlined else context
    )
    across, straits = _straits(shapes, diagram, pairs, [land, dry], radius)
    if outline.borders:
        lines = [
            shapely.LineString(_flat(line, projection)) for line in outline.borders if line[1:]
        ]
        real = RealMap(borders=shapely.simplify(lines, detail * extent))
    borders, disputed, provinces = (
        (cut := shapely.clip_by_rect(np.array(lines, object), *bounds))[~shapely.is_empty(cut)]
        for lines in (real.borders, real.disputed, real.provinces)
    )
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
        disputed=disputed,
        provinces=provinces,
        neighbours=np.concatenate([pairs, across]),
        edges=np.concatenate([edges, straits]),
        at_sea=np.arange(len(edges) + len(straits)) >= len(edges),
        outside=outside,
    )


def _real_map_around(
    sites: Floats, reaches: Floats, projection: Projection, detail: float
) -> RealMap:
    """Return the map of any frame that the sites can need, or none if most are out at sea."""
    reach = float(np.median(reaches))
    corners = np.concatenate([sites - reaches[:, None], sites + reaches[:, None]])
    bounds, extent = shapely.multipoints(corners).bounds, _extent(corners)
    widest = _framed(bounds, 1.2 * reach + 2 * _MARGIN * extent, projection)
    real = real_map(widest, projection, max(detail, _FINEST_COAST) * extent)
    shapely.prepare(real.land)
    ashore = shapely.dwithin(real.land, shapely.points(sites), max(_OFFSHORE_KM, reach / 2))
    return real if ashore.mean() >= 0.5 else RealMap()


def _framed(bounds: Bounds, margin: float, projection: Projection) -> Bounds:
    """Add a margin, and more on the short sides of a strip, as far as the projection goes."""
    low, high = np.reshape(bounds, (2, 2))
    padding = margin + np.maximum((high - low).max() / 3 - (high - low), 0) / 2
    west, south = np.maximum(low - padding, projection.limits[:2])
    east, north = np.minimum(high + padding, projection.limits[2:])
    return float(west), float(south), float(east), float(north)


def _divided(land: Shape, diagram: Diagram, reach: float) -> tuple[Shape, Ints, Shape]:
    """Return each site's part of the land, and pairs of sites with the edges between them.

    A piece of land that has sites is divided among those alone, so that no area leaps a strait.
    An islet without any goes whole to the nearest area.
    """
    pieces, seeds = geometry.polygons_of(land), diagram.seeds
    shapely.prepare(pieces)
    piece, site = shapely.STRtree(diagram.dots).query(pieces, "dwithin", FORD_KM)
    # A site also claims land just across the water, unless both shores have other sites.
    gap, least = shapely.distance(pieces[piece], diagram.dots[site]), np.full(len(seeds), np.inf)
    np.minimum.at(least, site, gap)
    is_home = gap == least[site]
    residents = np.bincount(piece[is_home], minlength=len(pieces))[piece]
    claims = is_home | (residents == 0) | np.isin(site, site[is_home & (residents == 1)])
    piece, site = piece[claims], site[claims]
    settled = np.isin(np.arange(len(pieces)), piece)
    islets = ~settled & (shapely.area(pieces) < reach**2 / 2)
    # The bare sites stand in for areas, should all the land be islets.
    parts, owners = [diagram.dots], [np.arange(len(seeds))]
    pairs, edges, all_cells = [], [], shapely.STRtree(diagram.cells)
    for number in np.flatnonzero(~islets):
        own = site[piece == number]
        if not settled[number]:
            own = all_cells.query(pieces[number], "intersects")
        local = Diagram(seeds[own], diagram.span)
        parts.append(clipped(local.cells, pieces[number]))
        owners.append(own)
        pairs.append(own[local.pairs])
        edges.append(clipped(local.ridges, pieces[number]))
    divided, owner = np.concatenate(parts), np.concatenate(owners)
    nearest = shapely.STRtree(divided).query_nearest(
        shapely.centroid(pieces[islets]), all_matches=False
    )[1]
    shapes = gathered(np.r_[divided, pieces[islets]], np.r_[owner, owner[nearest]], len(seeds))
    return shapes, np.concatenate([diagram.pairs[:0], *pairs]), np.concatenate([[], *edges])


def _merged(pairs: Ints, edges: Shape) -> tuple[Ints, Shape]:
    """Return each pair that has an edge once, with all of its lines."""
    real = shapely.length(edges) > 0
    distinct, pair = np.unique(np.sort(pairs[real], axis=1), axis=0, return_inverse=True)
    return distinct, gathered(edges[real], pair.ravel(), len(distinct), lines=True)


def _with_discs(shapes: Shape, diagram: Diagram, radius: float) -> tuple[Shape, Shape]:
    """Add a disc to the area of each site that needs one. Return the areas, and the discs.

    A site with too little land to be seen gets the whole `radius`. One that is just off its land
    gets no more than will join it to that.
    """
    pieces, owners = shapely.get_parts(shapes, return_index=True)
    cells, largest = diagram.cells, np.zeros(len(shapes))
    np.maximum.at(largest, owners, shapely.area(pieces))
    cramped = largest < np.minimum(0.7 * np.pi * radius**2, shapely.area(cells) / 3)
    needy = cramped | ~shapely.contains_xy(shapes, *diagram.seeds.T)
    dots = diagram.dots[needy]
    gaps = np.where(cramped[needy], radius, shapely.distance(dots, shapes[needy]))
    discs = shapely.buffer(dots, np.minimum(gaps + radius / 4, radius), quad_segs=6)
    discs = shapely.intersection(discs, cells[needy])
    # A disc may reach across a strait, into another site's area.
    disc, other = shapely.STRtree(shapes).query(discs, "intersects")
    for number in np.unique(other):
        shapes[number] = shapes[number].difference(shapely.union_all(discs[disc[other == number]]))
    shapes[needy] = shapely.union(shapes[needy], discs)
    return shapes, discs


def _straits(
    shapes: Shape, diagram: Diagram, touching: Ints, lands: Shape, radius: float
) -> tuple[Ints, Shape]:
    """Return the pairs of sites whose areas face each other across water, and a line between."""
    seeds, pairs = diagram.seeds, np.sort(diagram.pairs, axis=1)
    apart = ~np.isin(pairs @ (len(seeds), 1), touching @ (len(seeds), 1))
    # Two sites face each other if no third is nearer to the point halfway between them.
    pairs = pairs[apart]
    pairs = pairs[shapely.intersects(diagram.ridges[apart], shapely.linestrings(seeds[pairs]))]
    links = shapely.shortest_line(*shapes[pairs].T)
    middles = shapely.get_coordinates(shapely.centroid(links))
    across = (seeds[pairs[:, 1]] - seeds[pairs[:, 0]])[:, ::-1] * (0.4, -0.4)
    bars = shapely.linestrings(np.stack([middles - across, middles + across], axis=1))
    longest = np.maximum(2 * shapely.length(links), 3 * radius)
    bars = shapely.intersection(bars, shapely.buffer(shapely.points(middles), longest))
    bars = shapely.intersection(bars, shapely.union(*diagram.cells[pairs].T))  # clear of others
    wet = shapely.length(links) > 0
    for land in lands:
        wet &= shapely.length(clipped(links, land)) < shapely.length(links) / 10
        bars[wet] = shapely.difference(bars[wet], land)
    lines, pair = shapely.get_parts(bars[wet], return_index=True)
    middle = shapely.dwithin(lines, shapely.points(middles[wet][pair]), radius / 100)
    return _merged(pairs[wet][pair[middle]], lines[middle])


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
            pieces.append(shapely.Polygon(outer, holes))
    return shapely.union_all(geometry.repaired(pieces))


def _flat(line: Line, projection: Projection) -> Floats:
    """Project a line of (latitude, longitude)."""
    degrees = np.array(line, float)
    degrees[:, 1] = np.unwrap(degrees[:, 1], period=360)
    if np.ptp(degrees, axis=0).any():
        stepped = shapely.segmentize(shapely.LineString(degrees), geometry.STEP_DEGREES)
        degrees = shapely.get_coordinates(stepped)
    return projection.forward(degrees)


def _padded_hull(points: Floats, spacing: float) -> Shape:
    padding = max(min(0.8 * spacing, 0.12 * _extent(points)), 0.03 * _extent(points))
    hull = shapely.concave_hull(shapely.multipoints(points), _HULL_RATIO)
    # Out and partly back in, which rounds the bays as well as the corners.
    return hull.buffer(4 * padding).buffer(-3 * padding).simplify(padding / 200)


def _extent(*points: Floats) -> float:
    return float(np.ptp(np.concatenate(points), axis=0).max()) or _LONE_SPACING_KM
