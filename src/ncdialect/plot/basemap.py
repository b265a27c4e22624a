"""Coasts, lakes and borders from Natural Earth, and the part of that land that a survey covers.

`tools/world_map.py` makes `world.npz`. It holds the rings of every country, each outer one followed
by its `holes`, and then the borders. Each of these lines has its number of points in `sizes`, and
in `kinds` its country's number or the kind of border. `steps` (2 × points) go from point to point,
in longitude and latitude. A point's rank is the number of tolerances at which it still matters.
"""

from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import shapely
from scipy.spatial import KDTree

from ncdialect._util.arrays import Floats, Ints
from ncdialect.plot import geometry
from ncdialect.plot.geometry import Bounds, Diagram, Projection, Shape, polygons_of, repaired

WORLD = Path(__file__).with_name("world.npz")
GRID = 0.002
"""The unit of the file's coordinates, in degrees."""
TOLERANCES_KM = 0.125 * 2.0 ** np.arange(8)
BORDER, DISPUTED, PROVINCE = -1, -2, -3
FORD_KM = 10.0
"""A site this near to a shore counts as on it: Manhattan speaks for the mainland too."""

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
    polygons: Shape = ()
    """The same, cut at the borders."""
    countries: Any = ()
    """The number of each polygon's country."""
    borders: Shape = ()
    disputed: Shape = ()
    provinces: Shape = ()


def real_map(frame: Bounds, projection: Projection, tolerance: float) -> RealMap:
    """Return the map of a frame, without bends and islets of about `tolerance` km or less."""
    window = projection.window(frame)
    # A window may run past the 180th meridian, into the world's next copy.
    copies = [_shapes_in(window, turn, tolerance) for turn in (-360, 0, 360)]
    shapes, kinds = map(np.concatenate, zip(*copies, strict=True))
    cut = repaired(shapely.clip_by_rect(shapes, *window))
    stepped = shapely.segmentize(cut[~shapely.is_empty(cut)], geometry.STEP_DEGREES)
    # Rounded, so that a point that two countries share is the same in both.
    flat = repaired(shapely.transform(stepped, lambda at: projection.forward(at[:, ::-1]).round(4)))
    kinds = kinds[~shapely.is_empty(cut)]
    lines = (flat[kinds == kind] for kind in (BORDER, DISPUTED, PROVINCE))
    land = shapely.disjoint_subset_union_all(flat[kinds >= 0])
    return RealMap(land, flat[kinds >= 0], kinds[kinds >= 0], *lines)


def _shapes_in(window: Bounds, turn: int, tolerance: float) -> tuple[Shape, Ints]:
    """Return the polygons and lines that meet a window when moved by `turn`, and their kinds."""
    points, ranks, sizes, kinds, holes, lows, highs = _world()
    low, high = (np.reshape(window, (2, 2)) - (turn, 0)) / GRID
    met = ((highs > low) & (lows < high)).all(axis=1)
    large = (highs - lows).max(axis=1) * GRID * geometry.DEGREE_KM > 4 * tolerance
    rings = met & (kinds >= 0) & large
    least_rank = np.searchsorted(TOLERANCES_KM, tolerance, side="right")
    shapes, found = [], []
    for wanted, fewest in (rings, 4), (met & (kinds < 0), 2):
        chosen = np.flatnonzero(np.repeat(wanted, sizes) & (ranks >= least_rank))
        line = np.searchsorted(sizes.cumsum(), chosen, side="right")
        kept = np.bincount(line, minlength=len(sizes)) >= fewest
        kept &= kept[np.flatnonzero(~holes)[np.cumsum(~holes) - 1]]  # a hole needs its outer ring
        if kept.any():
            degrees = points[:, chosen[kept[line]]].T * GRID + (turn, 0)
            numbers = (np.cumsum(kept) - 1)[line[kept[line]]]
            if wanted is rings:
                closed = shapely.linearrings(degrees, indices=numbers)
                shapes += list(shapely.polygons(closed, indices=np.cumsum(~holes[kept]) - 1))
            else:
                shapes += list(shapely.linestrings(degrees, indices=numbers))
            found += list(kinds[kept & ~holes])
    return np.array(shapes, object), np.array(found, int)


@cache
def _world() -> tuple[Any, ...]:
    """Return the file's arrays, with its steps added up, and the corners of each line's box."""
    with np.load(WORLD) as file:
        points, sizes = file["steps"].cumsum(axis=1, dtype=np.int32), file["sizes"]
        box = (
            end.reduceat(points, sizes.cumsum() - sizes, 1).T for end in (np.minimum, np.maximum)
        )
        return points, file["ranks"], sizes, file["kinds"], file["holes"], *box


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


def surveyed_land(real: RealMap, sites: Diagram, reaches: Floats) -> Shape:
    """Return the land near the sites, less the countries and large islands that have none."""
    reach = float(np.median(reaches))
    if len(real.countries):
        footprint = _footprint(sites, reaches, notch=3 * reach)
        land = _home_land(real, footprint, reach, sites)
    else:  # With no border to stop them, areas stay close to their sites.
        footprint = _footprint(sites, 0.75 * np.minimum(reaches, reach), notch=reach / 2)
        land = real.land.intersection(footprint)
    pieces, masses = polygons_of(land), polygons_of(real.land)
    large = shapely.MultiPolygon(list(masses[shapely.area(masses) > reach**2 / 2]))
    shapely.prepare([large, footprint, *pieces])
    settled = shapely.STRtree(sites.dots).query(pieces, "dwithin", FORD_KM)[0]
    kept = ~shapely.intersects(large, shapely.point_on_surface(pieces))
    kept &= shapely.intersects(footprint, pieces)
    kept[settled] = True
    return shapely.MultiPolygon(list(pieces[kept]))


def _footprint(sites: Diagram, reaches: Floats, notch: float) -> Shape:
    """Return what is within reach of a site, with the notches of up to that radius filled."""
    usual, dots, cells = float(np.median(reaches)), sites.dots, sites.cells
    # Cells that lie wholly within reach fit together, and so join much faster than discs.
    inner = shapely.hausdorff_distance(cells, dots) < reaches
    discs = shapely.buffer(dots[~inner], reaches[~inner], quad_segs=12 if len(dots) <= 100 else 4)
    covered = shapely.union_all(discs).union(shapely.coverage_union_all(cells[inner]))
    rounding = min(notch, _LONGEST_REACH_KM)
    return covered.simplify(usual / 100).buffer(rounding).buffer(-rounding).simplify(usual / 200)


def _home_land(real: RealMap, footprint: Shape, reach: float, sites: Diagram) -> Shape:
    """Return the land in the footprint that lies in the sites' own countries.

    A scrap that would be left over, within one more `reach` of the footprint, is taken in too.
    """
    outer, home, kept = footprint.buffer(reach), _homes(sites.dots, real), []
    cells, pairs = sites.cells, sites.pairs
    shapely.prepare(outer)
    for number in np.unique(home):
        own = real.polygons[(real.countries == number) & shapely.intersects(outer, real.polygons)]
        country, near = shapely.disjoint_subset_union_all(own), home == number
        shapely.prepare(country)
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


def _homes(dots: Shape, real: RealMap) -> Ints:
    """Return each site's country. One on a border goes to the side that has more sites."""
    tree, home = shapely.STRtree(dots), np.full(len(dots), -1)
    shapely.prepare(real.polygons)
    polygon, site = tree.query(real.polygons, "contains")
    home[site] = real.countries[polygon]
    _, nearest = shapely.STRtree(real.polygons).query_nearest(dots[home < 0], all_matches=False)
    home[home < 0] = real.countries[nearest]
    counts = np.bincount(home, minlength=real.countries.max() + 1)
    polygon, site = tree.query(real.polygons, "dwithin", _BORDER_ERROR_KM)
    by_count = np.argsort(counts[real.countries[polygon]], kind="stable")
    home[site[by_count]] = real.countries[polygon[by_count]]
    return home
