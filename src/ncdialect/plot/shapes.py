"""Small steps on shapely's geometries."""

from typing import Any

import shapely

from ncdialect._util.arrays import Floats

Shape = Any
"""A shapely geometry, or an array of them."""


def polygons_of(shape: Shape) -> list[Shape]:
    """Return a shape's polygons, with outer rings anticlockwise and holes clockwise."""
    return list(shapely.orient_polygons(parts_of(shape, shapely.GeometryType.POLYGON)))


def lines_of(shape: Shape) -> list[Floats]:
    """Return the points of each of a shape's lines."""
    return list(map(shapely.get_coordinates, parts_of(shape, shapely.GeometryType.LINESTRING)))


def parts_of(shape: Shape, kind: int) -> Shape:
    """Return the simple parts of one kind, as an array."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return parts[(shapely.get_type_id(parts) == kind) & ~shapely.is_empty(parts)]


def repaired(polygons: Shape) -> Shape:
    """Mend rings that cross themselves, and drop those that have no area."""
    return shapely.make_valid(polygons, method="structure", keep_collapsed=False)


def clipped(shapes: Shape, region: Shape) -> Shape:
    """Return the part of each shape that lies in a region."""
    shapely.prepare(region)
    inside, crossing = shapes.copy(), ~shapely.contains_properly(region, shapes)
    inside[crossing] = shapely.intersection(shapes[crossing], region)
    return inside
