"""Axes that take degrees of longitude and latitude, though the map on them is projected."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Locator, MaxNLocator
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats
from ncdialect.plot.geometry import DEGREE_KM, Bounds, Projection
from ncdialect.plot.lettering import small_size

_SAMPLES = 400
_LETTERS_BETWEEN_MARKS = 7


def take_degrees(ax: Axes, projection: Projection, frame: Bounds) -> Transform:
    """Make axes show a frame and take (longitude, latitude). Return the transform of kilometres.

    Their limits are kilometres on a scale that agrees with degrees at the map's centre, so that
    `set_xlim` also works about as one expects.
    """
    ((latitude, longitude),) = projection.inverse(np.zeros((1, 2)))
    aspect = 1 / max(np.cos(np.radians(latitude)), 0.01)
    to_limits = Affine2D().scale(aspect / DEGREE_KM, 1 / DEGREE_KM).translate(longitude, latitude)
    (west, south), (east, north) = to_limits.transform(np.reshape(frame, (2, 2)))
    ax.set(xlim=(west, east), ylim=(south, north), aspect=aspect)
    ax.transData = _Projected(ax, projection, to_limits) + (ax.transLimits + ax.transAxes)
    for side, axis in enumerate((ax.xaxis, ax.yaxis)):
        axis.set_major_locator(marks := _Marks(ax, side))
        axis.set_major_formatter(marks.written)
    return to_limits + ax.transLimits + ax.transAxes


class _Projected(Transform):
    """From (longitude, latitude) to the scale of the axes' limits, or `back`."""

    input_dims = output_dims = 2

    def __init__(self, ax: Axes, projection: Projection, to_limits: Affine2D, back: bool = False):
        super().__init__()
        self._ax, self._projection, self._to_limits, self._back = ax, projection, to_limits, back
        self._callbacks = ax.callbacks

    def transform_non_affine(self, values: ArrayLike) -> Any:
        points: Floats = np.ma.filled(np.ma.asarray(values, float), np.nan)
        if self._ax.callbacks is not self._callbacks:  # `ax.clear()` has taken the map away
            return points
        if self._back:
            return self._projection.inverse(self._to_limits.inverted().transform(points))[:, ::-1]
        return self._to_limits.transform(self._projection.forward(points[..., ::-1]))

    def inverted(self) -> Transform:
        return _Projected(self._ax, self._projection, self._to_limits, not self._back)


class _Marks(Locator):
    """Finds where round meridians cross the bottom of the axes, or parallels their left side."""

    def __init__(self, ax: Axes, side: int) -> None:
        self._ax, self._side = ax, side

    def __call__(self) -> Sequence[float]:
        start, end = self._ax.viewLim.get_points()[:, self._side]
        along = np.linspace(start, end, _SAMPLES)
        degrees = np.unwrap(self._degrees(along), period=360)
        points = self._ax.bbox.size[self._side] * 72 / self._ax.figure.dpi
        count = int(np.clip(points / small_size() / _LETTERS_BETWEEN_MARKS + 1, 2, 7))
        steps = [1, 2, 3, 6, 10] if np.ptp(degrees) > 100 else [1, 2, 5, 10]
        return [
            along[n] + (along[1] - along[0]) * (value - degrees[n]) / (degrees[n + 1] - degrees[n])
            for value in MaxNLocator(count, steps=steps).tick_values(degrees.min(), degrees.max())
            for n in np.flatnonzero(np.diff(degrees > value))
        ]

    def written(self, place: float, _: object) -> str:
        """Write the degrees at a place on the side, with their hemisphere."""
        signed = round((self._degrees(np.array([place]))[0] + 180) % 360 - 180, 3)
        letters = ("WE", "SN")[self._side]
        return f"{abs(signed):g}°{letters[int(signed > 0)] if signed % 180 else ''}"

    def _degrees(self, along: Floats) -> Floats:
        ax, points = self._ax, np.tile(self._ax.viewLim.p0, (len(along), 1))
        points[:, self._side] = along
        pixels = (ax.transLimits + ax.transAxes).transform(points)
        return ax.transData.inverted().transform(pixels)[:, self._side]
