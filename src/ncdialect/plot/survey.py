"""The land that a survey speaks for: near its sites, and in their own countries."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.plot.basemap import Basemap
from ncdialect.plot.shapes import Shape, lines_of, parts_of

_LONE_REACH_KM = 10.0
_LONGEST_REACH_KM = 250.0
_NEIGHBOURS = 3
# A border may lie this far from its true place, or stop this far short of the coast.
_BORDER_ERROR_KM = 3.0
_HAIR_KM = 1e-3
_POLYGON = shapely.GeometryType.POLYGON


def reaches_of(places: Floats) -> Floats:
    """Return how far each of some distinct places speaks for the land around it, in km.

    That is further where the survey is thin, but a far-flung site gets little more than the rest.
    """
    if len(places) == 1:
        return np.array([_LONE_REACH_KM])
    rank = min(_NEIGHBOURS, max(1, len(places) // 4))
    spacing = np.asarray(KDTree(places).query(places, [rank + 1])[0])[:, 0]
    usual = np.median(spacing)
    least = 0.01 * np.ptp(places, axis=0).max()
    reaches: Floats = np.maximum(np.clip(0.8 * spacing, 0.8 * usual, 2 * usual), least)
    return np.minimum(reaches, _LONGEST_REACH_KM)


def footprint_of(places: Floats, reaches: Floats) -> Shape:
    """Return what is within reach of a site, with the notches between sites filled."""
    usual = float(np.median(reaches))
    arcs = 12 if len(places) <= 100 else 4
    discs = shapely.union_all(shapely.buffer(shapely.points(places), reaches, quad_segs=arcs))
    # Out and back in, which fills the notches.
    rounding = min(3 * usual, _LONGEST_REACH_KM)
    return discs.simplify(usual / 100).buffer(rounding).buffer(-rounding).simplify(usual / 200)


def surveyed_land(
    basemap: Basemap, footprint: Shape, reach: float, sites: Floats, cells: Shape, pairs: Ints
) -> Shape:
    """Return the land in the footprint, less what lies abroad.

    A scrap that would be left over, within one more `reach` of the footprint, is taken in too.
    `cells` are the Voronoi cells of the `sites`, and `pairs` the sites whose cells meet.
    """
    outer = footprint.buffer(reach)
    shapely.prepare(outer)
    land = parts_of(basemap.land.intersection(outer.buffer(reach / 10)), _POLYGON)
    if not len(land):
        return shapely.Polygon()
    countries, bordered = _countries(land, [*basemap.borders, *basemap.provinces])
    home = _homes(sites, countries, bordered)
    settled = np.isin(np.arange(len(countries)), home)
    islands = ~settled & ~bordered & shapely.contains(outer, countries)
    unclaimed = []
    for number in np.flatnonzero(~islands):
        country, near = countries[number], home == number
        if not settled[number]:
            unclaimed.append(country)
            continue
        scraps = parts_of(country.difference(footprint), _POLYGON)
        unclaimed += list(scraps[~shapely.contains(outer, scraps)])
        if bordered[number]:
            # A cell runs on across a border only where it adjoins a site on the other side.
            near[pairs[near[pairs].any(axis=1)]] = True
            shapely.prepare(country)
            foreign = cells[~near & shapely.intersects(country, cells)]
            unclaimed.append(country.intersection(shapely.union_all(foreign)))
    widened = shapely.buffer(unclaimed, _HAIR_KM, join_style="bevel")
    gaps = parts_of(shapely.union_all(widened), _POLYGON)
    remote = gaps[~shapely.contains(outer, gaps)]
    # An island without a site goes with the nearest land, unless it is large enough to need one.
    _, nearest = shapely.STRtree(countries[~islands]).query_nearest(
        shapely.centroid(countries[islands]), all_matches=False
    )
    apart = ~settled[~islands][nearest] | (shapely.area(countries[islands]) > reach**2 / 2)
    kept = shapely.MultiPolygon(list(land)).difference(shapely.MultiPolygon(list(remote)))
    return kept.difference(shapely.MultiPolygon(list(countries[islands][apart])))


def _countries(land: Shape, borders: list[Shape]) -> tuple[Shape, Bools]:
    """Cut polygons along the borders. Also tell which of the pieces have a border."""
    lines = shapely.MultiLineString(list(map(_lengthened, lines_of(borders))))
    shapely.prepare(lines)
    crossed = shapely.intersects(lines, land)
    network = shapely.union_all([*shapely.boundary(land[crossed]), lines])
    faces = parts_of(shapely.polygonize(shapely.get_parts(network)), _POLYGON)
    mainland = shapely.MultiPolygon(list(land[crossed]))
    faces = faces[shapely.contains(mainland, shapely.point_on_surface(faces))]
    countries = np.concatenate([faces, land[~crossed]])
    return countries, np.arange(len(countries)) < len(faces)


def _homes(sites: Floats, countries: Shape, bordered: Bools) -> Ints:
    """Return each site's country. One on a border goes to the side that has more sites."""
    dots, tree = shapely.points(sites), shapely.STRtree(countries)
    shapely.prepare(countries)
    home = np.full(len(sites), -1)
    country, site = shapely.STRtree(dots).query(countries, "contains")
    home[site] = country
    home[home < 0] = tree.query_nearest(dots[home < 0], all_matches=False)[1]
    counts = np.bincount(home, minlength=len(countries))
    country, site = shapely.STRtree(dots).query(countries, "dwithin", _BORDER_ERROR_KM)
    for place in np.argsort(counts[country], kind="stable"):
        if bordered[country[place]] and bordered[home[site[place]]]:
            home[site[place]] = country[place]
    return home


def _lengthened(line: Floats) -> Shape:
    """Carry a line straight on at both ends, so that it meets what it stops short of."""
    steps = line[[0, -1]] - line[[1, -2]]
    lengths = np.maximum(np.hypot(*steps.T), _HAIR_KM)[:, None]
    before, after = line[[0, -1]] + _BORDER_ERROR_KM * steps / lengths
    return shapely.LineString([before, *line, after])
