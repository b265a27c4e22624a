"""The data behind the page's interactive map."""

import base64
from typing import Any

import matplotlib
import numpy as np
import shapely
from matplotlib.colors import to_hex

from ncdialect._util.arrays import Floats
from ncdialect.analysis import Analysis
from ncdialect.clustering import Scaling
from ncdialect.plot.area_maps import DISTANCE_SCALE
from ncdialect.plot.areas import Areas, Shape, lines_of, polygons_of
from ncdialect.plot.canvas import round_length
from ncdialect.plot.palette import COLOURS

_SIDE = 1000
_NEAREST = 10
_LEVELS = 65535
_DETAIL = 0.15
"""The smallest bend in a line that is kept, in the page's units."""


def explorer_data(analysis: Analysis, scaling: Scaling, areas: Areas | None) -> dict[str, Any]:
    """Return plain values for the script. Sites are numbered in the matrix's order."""
    matrix, tree = analysis.matrix, analysis.tree
    counts = {*range(2, min(len(COLOURS), len(matrix)) + 1), analysis.group_count}
    shades = matplotlib.colormaps[DISTANCE_SCALE](np.linspace(0, 1, 128))
    return {
        "sites": matrix.labels,
        "groupCount": analysis.group_count,
        "cuts": [{"count": n, "groups": list(tree.cut(n).values())} for n in sorted(counts)],
        "palette": COLOURS,
        "continuum": list(scaling.colours.values()),
        "shades": list(map(to_hex, shades)),
        "distances": _packed(matrix.to_condensed()),
        "nearest": [
            [
                (matrix.index[other], f"{apart:.3f}")
                for other, apart in matrix.nearest(site, _NEAREST)
            ]
            for site in matrix.labels
        ],
        "scene": _scatter(scaling) if areas is None else _map(analysis, areas),
    }


def _packed(distances: Floats) -> dict[str, Any]:
    """Keep each distance in two bytes, which is finer than any colour or figure shown."""
    low, step = distances.min(), np.ptp(distances) / _LEVELS or 1
    levels = np.rint((distances - low) / step).astype("<u2")
    return {"low": float(low), "step": float(step), "levels": base64.b64encode(levels).decode()}


class _Frame:
    """Fits points into the page's square, with y running down."""

    def __init__(self, points: Floats) -> None:
        self._corner = np.array([points[:, 0].min(), points[:, 1].max()])
        self.scale = _SIDE / (float(np.ptp(points, axis=0).max()) or 1)
        self.size = (np.ptp(points, axis=0) * self.scale).round().tolist()

    def points(self, points: Floats) -> Any:
        return ((points - self._corner) * (self.scale, -self.scale)).round(1).tolist()

    def lines(self, shape: Shape) -> str:
        lines = map(self.points, lines_of(shapely.simplify(shape, _DETAIL / self.scale)))
        return "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in line) for line in lines)

    def area(self, shape: Shape) -> str:
        return "".join(
            self.lines(part.boundary).replace("M", "zM")[1:] + "z" for part in polygons_of(shape)
        )


def _scatter(scaling: Scaling) -> dict[str, Any]:
    frame = _Frame(points := scaling.coordinates[:, :2])
    return {"size": frame.size, "points": frame.points(points)}


def _map(analysis: Analysis, areas: Areas) -> dict[str, Any]:
    frame = _Frame(shapely.get_coordinates(areas.land))
    numbers = analysis.matrix.index.positions(areas.sites).tolist()
    points = dict(zip(numbers, frame.points(areas.points), strict=True))
    shapes = dict(zip(numbers, map(frame.area, areas.shapes), strict=True))
    kilometres = round_length(0.25 * frame.size[0] / frame.scale)
    return {
        "size": frame.size,
        "points": [points.get(site) for site in range(len(analysis.matrix))],
        "areas": [shapes.get(site) for site in range(len(analysis.matrix))],
        "edges": [
            (numbers[first], numbers[second], frame.lines(edge))
            for (first, second), edge in zip(areas.neighbours, areas.edges, strict=True)
        ],
        "coast": frame.area(areas.land),
        "borders": frame.lines(areas.borders),
        "bar": {"length": round(kilometres * frame.scale, 1), "text": f"{kilometres:g} km"},
    }
