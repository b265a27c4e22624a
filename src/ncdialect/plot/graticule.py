"""Degrees of latitude and longitude, marked on the frame of a map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ncdialect._util.arrays import Floats
from ncdialect.plot.canvas import lettering
from ncdialect.plot.projection import Bounds, Projection

_SIZE = 6.5
_SAMPLES = 400
_MARKS_ON_THE_LONGER_SIDE = 7


def mark_degrees(ax: Axes, projection: Projection, frame: Bounds) -> None:
    """Mark where round meridians cross the bottom of the frame, and parallels its left side."""
    west, south, east, north = frame
    longer = max(east - west, north - south)
    bottom = np.linspace((west, south), (east, south), _SAMPLES)
    left = np.linspace((west, south), (west, north), _SAMPLES)
    sides = (
        (ax.xaxis, bottom[:, 0], np.unwrap(projection.inverse(bottom)[:, 1], period=360), "WE"),
        (ax.yaxis, left[:, 1], projection.inverse(left)[:, 0], "SN"),
    )
    for axis, along, degrees, letters in sides:
        count = max(2, round(_MARKS_ON_THE_LONGER_SIDE * np.ptp(along) / longer))
        marks = _crossings(along, degrees, count)
        texts = [_written(value, letters) for value in marks.values()]
        axis.set_ticks(list(marks), texts, **lettering(_SIZE, "#555555"))
    ax.tick_params(width=0.5, length=2.5, pad=2)
    ax.spines[:].set_linewidth(0.5)


def _crossings(along: Floats, degrees: Floats, count: int) -> dict[float, float]:
    """Return the places along a side where it passes round degrees, and those degrees."""
    steps = [1, 2, 3, 6, 10] if np.ptp(degrees) > 100 else [1, 2, 5, 10]
    rounded = MaxNLocator(count, steps=steps).tick_values(degrees.min(), degrees.max())
    return {
        float(along[step : step + 2].mean()): float(value)
        for value in rounded
        for step in np.flatnonzero(np.diff(degrees > value))
    }


def _written(degrees: float, letters: str) -> str:
    """Write degrees with their hemisphere.

    >>> _written(190, "WE"), _written(42.5, "SN"), _written(0, "SN")
    ('170°W', '42.5°N', '0°')
    """
    signed = round((degrees + 180) % 360 - 180, 6)
    return f"{abs(signed):g}°{letters[signed > 0] if signed % 180 else ''}"
