"""Coasts, lakes and borders from Natural Earth, and the part of that land that a survey covers.

`tools/world_map.py` makes `world.npz`. It holds the rings of every country, each outer one followed
by its `holes`, and then the borders. Each of these lines has its number of points in `sizes`, and
in `kinds` its country's number or the kind of border. `steps` (2 × points) go from point to point,
in longitude and latitude. A point's rank is the number of tolerances at which it still matters.
"""

from functools import cache
from pathlib import Path

import attrs
import numpy as np
import shapely
from scipy.spatial import KDTree

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.plot.geometry import Bounds, Projection, Shape, polygons_of, repaired

WORLD = Path(__file__).with_name("world.npz")
GRID = 0.002
"""The unit of the file's coordinates, in degrees."""
TOLERANCES_KM = 0.125 * 2.0 ** np.arange(8)
BORDER, DISPUTED, PROVINCE = -1, -2, -3
FORD_KM = 10.0
"""A site this near to a shore counts as on it: Manhattan speaks for the mainland too."""

_LONGEST_STEP_DEGREES = 0.5
_LONE_REACH_KM = 10.0
_LONGEST_REACH_KM = 250.0
_NEIGHBOURS = 3
# A border may lie this far from its true place.
_BORDER_ERROR_KM = 3.0
_HAIR_KM = 1e-3


@attrs.frozen(eq=False)
class RealMap:
    """The real map within a frame, in kilometres. The default is no map."""

    land: Shape = attrs.field(factory=shapely.Polygon)
    """All the land, with lakes as holes."""
    countries: Shape = ()
    borders: Shape = ()
    disputed: Shape = ()
    provinces: Shape = ()


def real_map(frame: Bounds, projection: Projection, tolerance: float) -> RealMap:
    """Return the map of a frame, without bends and islets of about `tolerance` km or less."""
    points, ranks, sizes, kinds, holes = _world()
    starts = np.cumsum(sizes) - sizes
    lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    fine = ranks >= np.searchsorted(TOLERANCES_KM, tolerance, side="right")
    counts, outer = np.add.reduceat(fine, starts), np.flatnonzero(~holes)[np.cumsum(~holes) - 1]
    is_ring = kinds >= 0
    west, south, east, north = window = projection.window(frame)
    found, found_kinds = [], []
    for turn in -360, 0, 360:
        met = ((highs > (west - turn, south)) & (lows < (east - turn, north))).all(axis=1)
        met &= counts >= np.where(is_ring, 4, 2)
        for wanted in met & met[outer] & is_ring, met & ~is_ring:
            if wanted.any():
                degrees = points[np.repeat(wanted, sizes) & fine] + (turn, 0)
                line = np.repeat(np.arange(wanted.sum()), counts[wanted])
                if is_ring[wanted].all():
                    rings = shapely.linearrings(degrees, indices=line)
                    found += list(shapely.polygons(rings, indices=np.cumsum(~holes[wanted]) - 1))
                else:
                    found += list(shapely.linestrings(degrees, indices=line))
                found_kinds += list(kinds[wanted & ~holes])
    cut = repaired(shapely.clip_by_rect(np.array(found, object), *window))
    stepped = shapely.segmentize(cut[~shapely.is_empty(cut)], _LONGEST_STEP_DEGREES)
    # Rounded, so that a point that two countries share is the same in both.
    flat = repaired(shapely.transform(stepped, lambda at: projection.forward(at[:, ::-1]).round(4)))
    kinds = np.array(found_kinds, int)[~shapely.is_empty(cut)]
    countries = np.array(
        [shapely.disjoint_subset_union_all(flat[kinds == n]) for n in np.unique(kinds[kinds >= 0])],
        object,
    )
    lines = (flat[kinds == kind] for kind in (BORDER, DISPUTED, PROVINCE))
    return RealMap(shapely.union_all(countries), countries, *lines)


@cache
def _world() -> tuple[Floats, Ints, Ints, Ints, Bools]:
    with np.load(WORLD) as file:
        points = file["steps"].cumsum(axis=1).T * GRID
        return points, file["ranks"], file["sizes"], file["kinds"], file["holes"]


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


def surveyed_land(
    real: RealMap, sites: Floats, reaches: Floats, cells: Shape, pairs: Ints
) -> Shape:
    """Return the land near the sites, less the countries and large islands that have none.

    `cells` are the Voronoi cells of the `sites`, and `pairs` the sites whose cells meet.
    """
    reach = float(np.median(reaches))
    if len(real.countries):
        footprint = _footprint(sites, cells, reaches, notch=3 * reach)
        land = _home_land(real.countries, footprint, reach, sites, cells, pairs)
    else:  # With no border to stop them, areas stay close to their sites.
        footprint = _footprint(sites, cells, 0.75 * np.minimum(reaches, reach), notch=reach / 2)
        land = real.land.intersection(footprint)
    pieces, masses = polygons_of(land), polygons_of(real.land)
    large = shapely.MultiPolygon(list(masses[shapely.area(masses) > reach**2 / 2]))
    shapely.prepare([large, footprint, *pieces])
    settled = shapely.STRtree(shapely.points(sites)).query(pieces, "dwithin", FORD_KM)[0]
    kept = ~shapely.intersects(large, shapely.point_on_surface(pieces))
    kept &= shapely.intersects(footprint, pieces)
    kept[settled] = True
    return shapely.MultiPolygon(list(pieces[kept]))


def _footprint(sites: Floats, cells: Shape, reaches: Floats, notch: float) -> Shape:
    """Return what is within reach of a site, with the notches of up to that radius filled."""
    usual, dots = float(np.median(reaches)), shapely.points(sites)
    # Cells that lie wholly within reach fit together, and so join much faster than discs.
    inner = shapely.hausdorff_distance(cells, dots) < reaches
    discs = shapely.buffer(dots[~inner], reaches[~inner], quad_segs=12 if len(sites) <= 100 else 4)
    covered = shapely.union_all(discs).union(shapely.coverage_union_all(cells[inner]))
    rounding = min(notch, _LONGEST_REACH_KM)
    return covered.simplify(usual / 100).buffer(rounding).buffer(-rounding).simplify(usual / 200)


def _home_land(
    countries: Shape, footprint: Shape, reach: float, sites: Floats, cells: Shape, pairs: Ints
) -> Shape:
    """Return the land in the footprint that lies in the sites' own countries.

    A scrap that would be left over, within one more `reach` of the footprint, is taken in too.
    `cells` are the Voronoi cells of the `sites`, and `pairs` the sites whose cells meet.
    """
    outer, home, kept = footprint.buffer(reach), _homes(sites, countries), []
    shapely.prepare(outer)
    for number in np.unique(home):
        country, near = countries[number], home == number
        # A cell runs on across a border only where it adjoins a site on the other side.
        near[pairs[near[pairs].any(axis=1)]] = True
        foreign = shapely.coverage_union_all(cells[~near & shapely.intersects(country, cells)])
        allowed = footprint.difference(foreign)
        # The scraps overlap the rest by a hair, so that they join it.
        left = polygons_of(country.difference(allowed.buffer(-_HAIR_KM, join_style="bevel")))
        scraps = left[shapely.contains(outer, left)]
        kept += [*polygons_of(country.intersection(allowed)), *scraps]
    # The grid closes slivers of no width, on which later cuts would go wrong.
    return shapely.union_all(kept, grid_size=_HAIR_KM / 4)


def _homes(sites: Floats, countries: Shape) -> Ints:
    """Return each site's country. One on a border goes to the side that has more sites."""
    dots, home = shapely.points(sites), np.full(len(sites), -1)
    tree = shapely.STRtree(dots)
    shapely.prepare(countries)
    country, site = tree.query(countries, "contains")
    home[site] = country
    home[home < 0] = shapely.STRtree(countries).query_nearest(dots[home < 0], all_matches=False)[1]
    counts = np.bincount(home, minlength=len(countries))
    country, site = tree.query(countries, "dwithin", _BORDER_ERROR_KM)
    by_count = np.argsort(counts[country], kind="stable")
    home[site[by_count]] = country[by_count]
    return home
