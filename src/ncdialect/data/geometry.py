"""Positions of sites, and the outline of a survey area."""

from typing import Literal

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats
from ncdialect.errors import InputError

Position = tuple[float, float]
"""Latitude and longitude in degrees."""

Line = tuple[Position, ...]

BASEMAPS = ("countries", "coasts", "none")
Basemap = bool | Literal["countries", "coasts", "none"]
"""What a map shows of the real world. `True` is "countries", and `False` is "none"."""

EARTH_RADIUS_KM = 6371
_ROUNDING = 0.01  # Published maps overshoot the date line by less than this many degrees.


@attrs.frozen
class Outline:
    """The map of a survey area. Its points are (latitude, longitude).

    Attributes:
        polygons: Each polygon is its outer ring and then its holes.
        borders: Lines that enclose nothing.
    """

    polygons: tuple[tuple[Line, ...], ...] = ()
    borders: tuple[Line, ...] = ()


def on_sphere(positions: ArrayLike) -> Floats:
    """Return unit vectors (sites × 3), which know no date line."""
    lat, lon = np.radians(positions).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def kilometres_between(first: Floats, second: Floats) -> Floats:
    """Return the great-circle distances between unit vectors."""
    sine = np.linalg.norm(first - second, axis=-1) / 2
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(sine, 1)))


def checked_position(site: str, position: Position) -> Position:
    """Return a position as two floats within ±90 and ±180, or say why it is not on the globe."""
    try:
        latitude, longitude = map(float, position)
    except (TypeError, ValueError):
        raise InputError(
            f"The position of {site!r} is {position!r}; it must be (latitude, longitude)."
        ) from None
    if not abs(latitude) <= 90:
        raise _off_globe("latitude", site, latitude, "±90")
    if not -180 - _ROUNDING <= longitude <= 360:
        raise _off_globe("longitude", site, longitude, "-180 to 360")
    if longitude > 180 + _ROUNDING:
        longitude = round(longitude - 360, 12)
    return latitude, min(max(longitude, -180.0), 180.0)


def _off_globe(axis: str, site: str, degrees: float, limits: str) -> InputError:
    projected = " Convert projected coordinates to WGS 84." if abs(degrees) > 1000 else ""
    return InputError(f"The {axis} of {site!r} is {degrees}, outside {limits} degrees.{projected}")
