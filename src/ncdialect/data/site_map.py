"""What is known of some sites apart from their speech: positions, groups and an outline."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats
from ncdialect._util.files import Source
from ncdialect._util.labels import ATTRIBUTE_PREFIX, Groups, as_text, clean_name
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, listed

Position = tuple[float, float]
"""Latitude and longitude in degrees."""

Line = tuple[Position, ...]

BASEMAPS = ("countries", "coasts", "none")
Basemap = bool | Literal["countries", "coasts", "none"]
"""What a map shows of the real world. `True` is "countries", and `False` is "none"."""

EARTH_RADIUS_KM = 6371
_ROUNDING = 0.01  # Published maps overshoot the date line by less than this many degrees.
_ROWS_AT_ONCE = 128
_HEADERS = "site item form segments derived lat lon group latitude longitude lng".split()  # noqa: SIM905
_FACTS = "coordinates", "groups", "attributes"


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
    lat, lon = np.radians(np.asarray(positions, float).reshape(-1, 2)).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def position_of(point: Floats) -> Position:
    """Return the latitude and longitude of a point in space."""
    x, y, z = point
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))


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


def as_positions(coordinates: Mapping[str, Position] | None) -> Mapping[str, Position]:
    return {site: checked_position(site, at) for site, at in by_site("coordinates", coordinates)}


def as_groups(groups: Mapping[str, object] | None) -> Mapping[str, str]:
    return {site: clean_name(name) for site, name in by_site("groups", groups) if as_text(name)}


def as_attributes(
    attributes: Mapping[str, Mapping[str, Any]] | None,
) -> Mapping[str, Mapping[str, Any]]:
    given = by_site("attributes", attributes)
    for site, own in given:
        if not hasattr(own, "items"):
            raise InputError(f"The attributes of {site!r} must be a dict, not {own!r:.60}.")
    return {site: dict(own.items()) for site, own in given if len(own)}


def as_outline(outline: Outline | None) -> Outline | None:
    if not isinstance(outline, Outline | None):
        raise InputError(f"outline must be an Outline, not {outline!r:.60}.")
    return outline


def by_site(name: str, values: Groups[Any] | None) -> list[tuple[str, Any]]:
    if values is None:
        return []
    if not hasattr(values, "items"):
        raise InputError(f"{name} must be a dict with sites as its keys, not {values!r:.60}.")
    return [(clean_name(site), value) for site, value in values.items()]


@attrs.frozen(repr=False, slots=False)
class SiteMap:
    """What an `Atlas` knows of its sites, with no forms.

    It stands in for the atlas in maps and scores, where the distances came from plain texts or
    from another program. `read_sites` makes one from files.

    Attributes:
        coordinates: Each site's (latitude, longitude), in degrees.
        groups: Each site's dialect group.
        outline: The map of the survey area, if there is one.
        sources: The files that it was read from.
        attributes: What else is known of each site, as `{site: {name: value}}`.

    Example:
        >>> import ncdialect as nd
        >>> nd.SiteMap({"Bex": (46.25, 7.01)}, attributes={"Bex": {"canton": "Vaud"}})
        SiteMap(1 positions, 0 grouped)
    """

    coordinates: Mapping[str, Position] = attrs.field(factory=dict, converter=as_positions)
    groups: Mapping[str, str] = attrs.field(factory=dict, converter=as_groups)
    outline: Outline | None = attrs.field(default=None, converter=as_outline)
    sources: tuple[Source, ...] = attrs.field(default=(), eq=False)
    attributes: Mapping[str, Mapping[str, Any]] = attrs.field(
        factory=dict, converter=as_attributes, kw_only=True
    )

    @property
    def sites(self) -> tuple[str, ...]:
        """The sites that have a position, a group or an attribute."""
        return tuple({**self.coordinates, **self.groups, **self.attributes})

    @cached_property
    def kilometres(self) -> DistanceMatrix:
        """The great-circle distances between the sites that have a position."""
        latitude, longitude = np.radians(list(self.coordinates.values())).reshape(-1, 2).T
        values, cosine = np.empty((len(latitude),) * 2), np.cos(latitude)
        for top in range(0, len(values), _ROWS_AT_ONCE):
            # A band of rows against the sites up to its end; the other half is its mirror.
            band, seen = slice(top, top + _ROWS_AT_ONCE), slice(top + _ROWS_AT_ONCE)
            north = np.sin((latitude[band, None] - latitude[seen]) / 2)
            east = np.sin((longitude[band, None] - longitude[seen]) / 2)
            haversine = north**2 + np.outer(cosine[band], cosine[seen]) * east**2
            arcs = 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
            values[band, seen], values[seen, band] = arcs, arcs.T
        return DistanceMatrix(self.coordinates, values, settings={"method": "kilometres"})

    def only(self, sites: Iterable[str]) -> "SiteMap":
        """Keep what is known of some sites.

        Args:
            sites: The names to keep. Those that the map lacks are ignored.

        Returns:
            A map with the same outline.
        """
        kept = set(map(clean_name, sites))
        if kept.issuperset(self.sites):
            return self
        facts = {kind: getattr(self, kind) for kind in _FACTS}
        known: Any = {kind: {s: own[s] for s in own if s in kept} for kind, own in facts.items()}
        return attrs.evolve(self, **known)

    def __repr__(self) -> str:
        outline = ", an outline" if self.outline else ""
        return f"SiteMap({len(self.coordinates)} positions, {len(self.groups)} grouped{outline})"


def known_of(located: Any, homes: Mapping[str, str]) -> dict[str, Any]:
    """Give each row, in order, what a map or an atlas knows under its name, or else its home's."""

    def at_home(values: Mapping[str, Any]) -> dict[str, Any]:
        keys = {row: row if row in values else home for row, home in homes.items()}
        return {row: values[key] for row, key in keys.items() if key in values}

    return {kind: at_home(getattr(located, kind)) for kind in _FACTS}


def map_of_rows(sites: SiteMap, homes: Mapping[str, str]) -> SiteMap:
    """Return the map of some rows, given the site of each."""
    return attrs.evolve(sites, **known_of(sites, homes))


def given_map(sites: SiteMap, homes: Mapping[str, str]) -> SiteMap:
    """Check a `sites=` argument against the rows that it is meant for, and return their map."""
    if not isinstance(sites, SiteMap):
        raise InputError(f"sites= takes the SiteMap of read_sites, not {sites!r:.60}.")
    own = map_of_rows(sites, homes)
    if (sites.coordinates or sites.groups) and not (own.coordinates or own.groups):
        raise InputError(f"None of {listed(sites.sites)} is among {listed(homes)}.")
    return own


def site_columns(
    sites: Sequence[str],
    coordinates: Mapping[str, Position],
    groups: Mapping[str, str],
    attributes: Mapping[str, Mapping[str, Any]],
    is_taken: Callable[[str], bool] = lambda name: clean_name(name).lower() in _HEADERS,
) -> dict[str, list[Any]]:
    """Return each column that has a value. An attribute whose name is taken gets a prefix."""
    positions = [coordinates.get(site, (None, None)) for site in sites]
    columns: dict[str, list[Any]] = {
        "lat": [lat for lat, _ in positions],
        "lon": [lon for _, lon in positions],
        "group": [groups.get(site) for site in sites],
    }
    for name in dict.fromkeys(name for own in attributes.values() for name in own):
        header = ATTRIBUTE_PREFIX * is_taken(str(name)) + str(name)
        columns[header] = [attributes.get(site, {}).get(name) for site in sites]
    return {name: own for name, own in columns.items() if any(v is not None for v in own)}
