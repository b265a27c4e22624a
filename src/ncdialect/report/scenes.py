"""What the page draws whatever the groups: the distances, the map, the plots and the tree."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import NameIndex
from ncdialect.analysis import Analysis
from ncdialect.clustering import Tree
from ncdialect.clustering.linkage import condensed
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.plot.areas import Areas
from ncdialect.plot.geometry import Bounds, Shape, parts_of
from ncdialect.plot.palette import scale_ends

_SIDE = 60_000
"""The longer side of a scene, in units that fit two bytes."""
_NEAREST, _MOST_BEAMS, _MOST_DOTS = 10, 15_000, 6000
_MOST_FINE_SITES = 3000
"""Up to here a distance takes two bytes, finer than any figure shown. Past it, one."""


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

    def sites(self, points: Floats, numbers: Ints | range, count: int) -> Floats:
        """Return sites × 2, with NaN for the sites that have no place."""
        placed = np.full((count, 2), np.nan, np.float32)
        placed[numbers] = self.points(points)
        return placed

    def shapes(self, shapes: Sequence[Shape]) -> dict[str, Ints]:
        """Return how many lines or rings each shape has, their lengths, and all their points."""
        polygons, owner = parts_of(shapes)
        rings, polygon = shapely.get_rings(polygons, return_index=True)
        # Where clipping left stray lines beside polygons, only the polygons count.
        lines, owner = (rings, owner[polygon]) if len(rings) else parts_of(shapes, lines=True)
        points = self.points(shapely.get_coordinates(lines))
        return {
            "lines": np.bincount(owner, minlength=len(shapes)),
            "lengths": shapely.get_num_coordinates(lines),
            "xy": np.clip(points.round(), 0, _SIDE).astype(np.uint16),
        }


def scenes_of(analysis: Analysis, count: int) -> dict[str, Any]:
    """Return all but the map, for `count` sites of which the clustered ones come first."""
    matrix, scaling, fit = analysis.distances, analysis.scaling, analysis.geography
    beside = list(analysis.beside.values) if analysis.beside else []
    points = scaling.coordinates[:, :2]
    frame = _Frame((*points.min(axis=0).tolist(), *points.max(axis=0).tolist()))
    return {
        "clustered": len(matrix),
        "distances": rounded_distances(matrix),
        "nearest": _nearest_sites(matrix, beside),
        "beside": beside,
        "continuum": {"colours": list(scaling.colours.values()), "fit": scaling.fit},
        "scaling": {"size": frame.size, "points": frame.sites(points, range(len(points)), count)},
        "tree": _tree_scene(analysis.tree),
        "geography": fit
        and {
            "dots": [own.astype(np.float32) for own in fit.sample(_MOST_DOTS)],
            "curve": np.column_stack(fit.curve()).tolist(),
            "sampled": fit.pairs > _MOST_DOTS,
        },
    }


def map_scene(areas: Areas, sites: Sequence[str], analysis: Analysis) -> dict[str, Any]:
    """Lay out the map of `sites`, which start with the clustered ones."""
    frame, numbers = _Frame(areas.bounds), NameIndex(sites, "site").positions(areas.sites)
    shapes = np.full(len(sites), None)
    shapes[numbers] = areas.shapes
    neighbours, matrix, beams = numbers[areas.neighbours], analysis.distances, analysis.beams
    first, second = neighbours[neighbours.max(axis=1) < len(matrix)].T
    lines = "borders", "disputed", "provinces", "edges"
    return {
        "size": frame.size,
        "kilometre": frame.scale if areas.projection.to_scale else None,
        "credit": areas.credit,
        "points": frame.sites(areas.points, numbers, len(sites)),
        "areas": frame.shapes(list(shapes)),
        "land": frame.shapes([areas.land]),
        "context": frame.shapes([areas.context]),
        **{name: frame.shapes(getattr(areas, name)) for name in lines},
        "neighbours": neighbours,
        "contrast": scale_ends(matrix.values[first, second]) if len(first) else None,
        "beams": beams
        and {"pairs": beams.pairs[:_MOST_BEAMS], "ends": scale_ends(beams.distances[:_MOST_BEAMS])},
    }


def rounded_distances(matrix: DistanceMatrix) -> dict[str, Any]:
    """Return the upper triangle, row by row, as `low + step * levels`."""
    triangle, coarse = condensed(matrix), len(matrix) > _MOST_FINE_SITES
    kind = np.uint8 if coarse else np.uint16
    low, high = float(triangle.min()), float(triangle.max())
    step = (high - low) / np.iinfo(kind).max or 1
    scaled = triangle - low
    scaled /= step
    # Three decimals for the usual distances, and about as many digits for any others.
    magnitude = math.floor(math.log10(high)) if high > 0 else 0
    return {
        "low": low,
        "step": step,
        "levels": np.rint(scaled, out=scaled).astype(kind),
        "coarse": coarse,
        "ends": [low, high],
        "digits": min(max(3 - magnitude, 0) if magnitude >= 0 else 2 - magnitude, 20),
    }


def _nearest_sites(matrix: DistanceMatrix, beside: Sequence[Floats]) -> dict[str, Any]:
    """Rank the matrix's sites from each of its own, then from each row `beside` it.

    Ties go by name, as in `DistanceMatrix.nearest`. What cannot be measured is infinitely far.
    """
    by_name, count = np.argsort(matrix.labels), min(_NEAREST, len(matrix) - (not len(beside)))
    others, apart = [], []
    for site, own in enumerate([*matrix.values, *beside]):
        row = np.where(np.isnan(own) | (np.arange(len(own)) == site), np.inf, own)[by_name]
        close = np.flatnonzero(row <= np.partition(row, count - 1)[count - 1])
        ranked = close[np.argsort(row[close], kind="stable")[:count]]
        others.append(by_name[ranked])
        apart.append(row[ranked])
    return {"count": count, "others": np.array(others), "apart": np.array(apart)}


def _tree_scene(tree: Tree) -> dict[str, Any]:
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
