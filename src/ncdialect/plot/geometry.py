"""Plane geometry for maps: from the globe to kilometres and back, and steps on shapes."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.spatial import Voronoi

from ncdialect._util.arrays import Floats, Ints
from ncdialect.data.site_map import EARTH_RADIUS_KM, on_sphere, position_of

Shape = Any
"""A shapely geometry, or an array of them."""
Bounds = tuple[float, float, float, float]
"""West, south, east and north."""

_DIAMETER_KM = 2 * EARTH_RADIUS_KM
DEGREE_KM = np.pi * _DIAMETER_KM / 360
STEP_DEGREES = 0.5
"""Lines are projected in steps this short, so that a border along a parallel bends with it."""
# The point opposite the centre lies at infinity; this keeps it on the map.
_LEAST_HEIGHT = 1e-3
# This far from its centre, a stereographic map is a third too large.
_WIDEST_DEGREES = 60
# A map of the world is cut open in the Bering Strait or the Atlantic, whichever makes it narrower.
_SEAMS = (-168.9, -28.0)


@attrs.frozen(eq=False)
class Stereographic:
    """An oblique stereographic projection. It keeps angles, and has north up at its centre."""

    longitude: float
    axes: Floats
    """The unit vectors east, north and up at the centre."""
    to_scale: ClassVar[bool] = True
    limits: ClassVar[Bounds] = (-np.inf, -np.inf, np.inf, np.inf)

    def forward(self, positions: ArrayLike) -> Floats:
        """Return kilometres east and north of the centre."""
        local = on_sphere(positions) @ self.axes.T
        flat: Floats = _DIAMETER_KM * local[:, :2] / np.maximum(1 + local[:, 2:], _LEAST_HEIGHT)
        return flat

    def inverse(self, points: Floats) -> Floats:
        """Return (latitude, longitude), with longitudes within 180 degrees of the centre's."""
        flat = points / _DIAMETER_KM
        up = 1 - np.square(flat).sum(axis=1)
        x, y, z = (np.column_stack([2 * flat, up]) @ self.axes).T
        eastward = (np.degrees(np.arctan2(y, x)) - self.longitude + 180) % 360 - 180
        latitude = np.degrees(np.arctan2(z, np.hypot(x, y)))
        return np.column_stack([latitude, self.longitude + eastward])

    def window(self, frame: Bounds) -> Bounds:
        """Return the degrees that hold a frame. Longitudes may run past 180."""
        box = shapely.box(*frame)
        rim = self.inverse(shapely.get_coordinates(box.segmentize(box.length / 400)))
        (south, west), (north, east) = rim.min(axis=0), rim.max(axis=0)
        pole = math.copysign(90, self.axes[2, 2])
        if shapely.intersects_xy(box, *self.forward([(pole, 0)])[0]):
            return -180, min(south, pole), 180, max(north, pole)
        return west, south, east, north


@attrs.frozen(eq=False)
class Equirectangular:
    """Degrees as squares, for a survey of much of the world. No one scale bar is true of it."""

    longitude: float
    to_scale: ClassVar[bool] = False
    limits: ClassVar[Floats] = DEGREE_KM * np.array([-180, -90, 180, 90])

    def forward(self, positions: ArrayLike) -> Floats:
        """Return kilometres, as measured on the equator, east of the centre and north."""
        latitude, longitude = np.asarray(positions, float).reshape(-1, 2).T
        eastward = longitude - self.longitude
        # Shrunk by a hair, so that a point on the left or right edge stays on its own side.
        eastward -= 360 * np.round(eastward / 360.000001)
        flat: Floats = DEGREE_KM * np.column_stack([eastward, latitude])
        return flat

    def inverse(self, points: Floats) -> Floats:
        """Return (latitude, longitude), with longitudes within 180 degrees of the centre's."""
        degrees: Floats = points[:, ::-1] / DEGREE_KM + (0, self.longitude)
        return degrees

    def window(self, frame: Bounds) -> Bounds:
        """Return the degrees that hold a frame. Longitudes may run past 180."""
        (south, west), (north, east) = self.inverse(np.reshape(frame, (2, 2)))
        return west, south, east, north


Projection = Stereographic | Equirectangular


def projection_around(positions: ArrayLike) -> Projection:
    """Centre on some (latitude, longitude) pairs, even across a pole or the 180th meridian."""
    vectors = on_sphere(positions)
    latitude, longitude = position_of(vectors.mean(axis=0))
    axes = on_sphere([(0, longitude + 90), (latitude + 90, longitude), (latitude, longitude)])
    if (vectors @ axes[2]).min() > np.cos(np.radians(_WIDEST_DEGREES)):
        return Stereographic(longitude, axes)
    longitudes = np.reshape(positions, (-1, 2))[:, 1]
    seam = min(_SEAMS, key=lambda seam: np.ptp((longitudes - seam) % 360))
    return Equirectangular(seam + 180)


class Diagram:
    """The Voronoi diagram of some `seeds`, good for `span` km around them.

    It has the seeds' `cells`, the `pairs` of seeds whose cells meet, and the `ridges` between them.
    """

    def __init__(self, seeds: Floats, span: float) -> None:
        self.seeds, self.span, self.dots = seeds, span, shapely.points(seeds)
        # Four far corners close every cell, even where the seeds lie on one line.
        corners = seeds.mean(axis=0) + 5 * span * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
        found = Voronoi(np.concatenate([seeds, corners]))
        regions = [found.regions[region] for region in found.point_region[: len(seeds)]]
        cell = np.repeat(np.arange(len(seeds)), list(map(len, regions)))
        rims = shapely.linestrings(found.vertices[np.concatenate(regions)], indices=cell)
        inner = found.ridge_points.max(axis=1) < len(seeds)
        self.cells = shapely.convex_hull(rims)
        self.pairs = found.ridge_points[inner].astype(np.intp)
        self.ridges = shapely.linestrings(found.vertices[np.array(found.ridge_vertices)[inner]])


def polygons_of(shape: Shape) -> Shape:
    """Return an array of a shape's polygons, with outer rings anticlockwise and holes clockwise."""
    return shapely.orient_polygons(parts_of(shape)[0])


def lines_of(shape: Shape) -> list[Floats]:
    """Return the points of each of a shape's lines."""
    return list(map(shapely.get_coordinates, parts_of(shape, lines=True)[0]))


def parts_of(shapes: Shape, lines: bool = False) -> tuple[Shape, Ints]:
    """Return the polygons, or the lines, and the number of the shape that each is from."""
    kind = shapely.GeometryType.LINESTRING if lines else shapely.GeometryType.POLYGON
    collected, owners = shapely.get_parts(np.array(shapes, object), return_index=True)
    parts, within = shapely.get_parts(collected, return_index=True)
    wanted = (shapely.get_type_id(parts) == kind) & ~shapely.is_empty(parts)
    return parts[wanted], owners[within][wanted]


def repaired(shapes: Shape) -> Shape:
    """Return an array of shapes with crossing rings mended, and those without area dropped."""
    mended, broken = np.array(shapes, object), ~shapely.is_valid(shapes)
    mended[broken] = shapely.make_valid(mended[broken], method="structure", keep_collapsed=False)
    return mended


def gathered(shapes: Shape, owners: Ints, count: int, lines: bool = False) -> Shape:
    """Return a shape for each of `count` owners: all the polygons, or the lines, that it owns."""
    parts, shape = parts_of(shapes, lines)
    order, whole = owners[shape].argsort(), np.full(count, shapely.Polygon())
    collect = shapely.multilinestrings if lines else shapely.multipolygons
    return collect(parts[order], indices=owners[shape][order], out=whole) if len(parts) else whole


def clipped(shapes: Shape, region: Shape) -> Shape:
    """Return the part of each shape that lies in a region."""
    shapely.prepare(region)
    meets = shapely.intersects(region, shapes)
    inside = np.where(meets, shapes, shapely.Polygon())
    crossing = meets & ~shapely.contains_properly(region, inside)
    inside[crossing] = shapely.intersection(shapes[crossing], region)
    return inside
