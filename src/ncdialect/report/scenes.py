"""Where things are drawn: the map, the scaling plot and the tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import NameIndex
from ncdialect.clustering import Scaling, Tree
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.plot.areas import Areas
from ncdialect.plot.geometry import Bounds, Shape

_SIDE = 60_000
"""The longer side of a scene, in units that fit two bytes."""
_BEAMS_PER_SITE = 10
_MOST_BEAMS = 15_000
_MOST_BEAM_CANDIDATES = 1_000_000


class _Frame:
    """Fits west, south, east and north into the page's square, with y running down."""

    def __init__(self, bounds: Bounds) -> None:
        west, south, east, north = bounds
        self._corner = np.array([west, north])
        self.scale = _SIDE / (max(east - west, north - south) or 1)
        self.size = [max(side * self.scale, 1) for side in (east - west, north - south)]

    def points(self, points: Floats) -> Floats:
        placed: Floats = (points - self._corner) * (self.scale, -self.scale)
        return placed

    def sites(self, points: Floats, numbers: Ints, count: int) -> Floats:
        """Return sites × 2, with NaN for the sites that have no place."""
        placed = np.full((count, 2), np.nan, np.float32)
        placed[numbers] = self.points(points)
        return placed

    def shapes(self, shapes: Sequence[Shape]) -> dict[str, Ints]:
        """Return how many lines or rings each shape has, their lengths, and all their points."""
        parts, owner = shapely.get_parts(np.array(shapes, object), return_index=True)
        # A collection may itself hold several polygons.
        parts, within = shapely.get_parts(parts, return_index=True)
        is_line = shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING
        rings, ring_part = shapely.get_rings(parts, return_index=True)
        # Where clipping left stray lines beside polygons, only the polygons count.
        lines, part = (rings, ring_part) if len(rings) else (parts[is_line], is_line)
        points = self.points(shapely.get_coordinates(lines))
        return {
            "lines": np.bincount(owner[within][part], minlength=len(shapes)),
            "lengths": shapely.get_num_coordinates(lines),
            "xy": np.clip(points.round(), 0, _SIDE).astype(np.uint16),
        }


def scaling_scene(scaling: Scaling, count: int) -> dict[str, Any]:
    """Place the first of `count` sites by two dimensions of scaling."""
    points = scaling.coordinates[:, :2]
    (west, south), (east, north) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    frame = _Frame((west, south, east, north))
    return {"size": frame.size, "points": frame.sites(points, np.arange(len(points)), count)}


def map_scene(areas: Areas, sites: Sequence[str], matrix: DistanceMatrix) -> dict[str, Any]:
    """Lay out the map of `sites`, which start with the matrix's own."""
    frame, numbers = _Frame(areas.bounds), NameIndex(sites, "site").positions(areas.sites)
    shapes = np.full(len(sites), None)
    shapes[numbers] = areas.shapes
    neighbours = numbers[areas.neighbours]
    first, second = neighbours[neighbours.max(axis=1) < len(matrix)].T
    return {
        "size": frame.size,
        "kilometre": frame.scale if areas.projection.to_scale else None,
        "credit": areas.credit,
        "points": frame.sites(areas.points, numbers, len(sites)),
        "areas": frame.shapes(list(shapes)),
        "land": frame.shapes([areas.land]),
        "context": frame.shapes([areas.context]),
        "borders": frame.shapes(areas.borders),
        "provinces": frame.shapes(areas.provinces),
        "edges": frame.shapes(areas.edges),
        "neighbours": neighbours,
        "contrast": _ends(matrix.values[first, second]) if len(first) else None,
        "beams": _beams(matrix, numbers[numbers < len(matrix)]) if len(first) else None,
    }


def _ends(distances: Floats) -> dict[str, float]:
    """Return the ends of a colour scale. A few outliers would otherwise take most of it."""
    low, high = np.quantile(distances, (0.02, 0.98) if len(distances) > 100 else (0, 1)).tolist()
    return {"low": low, "high": high}


def _beams(matrix: DistanceMatrix, placed: Ints) -> dict[str, Any]:
    """Choose the most similar pairs: a quarter of all, and at most about ten for each site."""
    pairs = len(placed) * (len(placed) - 1) // 2
    count = max(min(pairs // 4, _BEAMS_PER_SITE * len(placed), _MOST_BEAMS), 1)
    # A sample of the rows is enough to find the bound, and needs no copy of a large matrix.
    rows = placed[:: 1 + pairs // _MOST_BEAM_CANDIDATES]
    sample = matrix.values[np.ix_(rows, placed)][rows[:, None] != placed]
    is_placed = np.isin(np.arange(len(matrix)), placed)
    near = (matrix.values <= np.quantile(sample, count / pairs)) & is_placed & is_placed[:, None]
    first, second = np.nonzero(np.triu(near | near.T, 1))
    distances = matrix.values[first, second]
    kept = np.argsort(distances, kind="stable")[:count]
    return {"pairs": np.column_stack([first, second])[kept], **_ends(distances[kept])}


def tree_scene(tree: Tree) -> dict[str, Any]:
    """Place each node: `x` from 0 at the root to 1 at the furthest site, and `y` in rows."""
    y, parent = tree.starts.astype(np.float32), np.zeros(tree.root, np.intp)
    for node in tree.joins:
        below = list(tree.children[node])
        y[node], parent[below] = (y[below[0]] + y[below[-1]]) / 2, node
    along = tree.heights if tree.rooted else tree.depths
    reach = float(along.max()) or 1
    return {
        "x": (1 - along / reach if tree.rooted else along / reach).astype(np.float32),
        "y": y,
        "parent": parent,
        "order": np.argsort(tree.starts[: len(tree)]),
        "ends": [reach, 0] if tree.rooted else [0, reach],
        "axis": "Distance at which clusters join" if tree.rooted else "Distance along the branches",
    }
