"""Positions of sites, and the outline of a survey area."""

import attrs

from ncdialect.errors import InputError

Position = tuple[float, float]
"""Latitude and longitude in degrees."""

Line = tuple[Position, ...]


@attrs.frozen
class Outline:
    """A map. Each polygon is its outer ring and then its holes; points are (lat, lon)."""

    polygons: tuple[tuple[Line, ...], ...] = ()
    borders: tuple[Line, ...] = ()


def checked_position(site: str, position: Position) -> Position:
    """Return a position as two floats, or say why it is not on the globe."""
    try:
        latitude, longitude = map(float, position)
    except (TypeError, ValueError):
        raise InputError(
            f"The position of {site!r} is {position!r}; it must be (latitude, longitude)."
        ) from None
    for name, degrees, limit in (("latitude", latitude, 90), ("longitude", longitude, 180)):
        if not abs(degrees) <= limit:
            raise InputError(f"The {name} of {site!r} is {degrees}, outside ±{limit} degrees.")
    return latitude, longitude
