"""Read sites and an outline from KML and GeoJSON. Nothing is fetched and no entity expanded."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ncdialect._util.labels import clean_name
from ncdialect.data.geometry import Line, Outline, Position, checked_position
from ncdialect.errors import InputError
from ncdialect.io.opening import ZIP, Opener, damaged_as_input_error, unpacked
from ncdialect.io.places import Places
from ncdialect.io.site_tables import NO_VALUE, site_roles

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

KML_SUFFIXES = (".kml", ".kmz", ".xml")
GEOJSON_SUFFIXES = (".geojson", ".json")

_DECLARED_CODE_PAGE = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)


@attrs.define
class _Map:
    """The features of a map, as they are found. Points arrive with the longitude first."""

    name: str
    coordinates: dict[str, Position] = attrs.field(factory=dict)
    groups: dict[str, str] = attrs.field(factory=dict)
    ambiguous: set[str] = attrs.field(factory=set)
    polygons: list[tuple[Line, ...]] = attrs.field(factory=list)
    borders: list[Line] = attrs.field(factory=list)

    def line(self, feature: str, points: Iterable[Sequence[Any]]) -> Line:
        try:
            return tuple(checked_position(feature, tuple(point[:2][::-1])) for point in points)
        except InputError as error:
            raise InputError(f"{self.name}: {error} A map gives the longitude first.") from None

    def add_site(self, site: str, points: Iterable[Sequence[Any]]) -> None:
        for position in self.line(site, points) if site else ():
            if self.coordinates.setdefault(site, position) != position:
                self.ambiguous.add(site)

    def add_polygon(self, feature: str, rings: Iterable[Iterable[Sequence[Any]]]) -> None:
        lines = [self.line(feature or "a polygon", ring) for ring in rings]
        if lines and len(lines[0]) > 2:
            self.polygons.append(tuple(line for line in lines if len(line) > 2))

    def add_border(self, feature: str, points: Iterable[Sequence[Any]]) -> None:
        if len(line := self.line(feature or "a line", points)) > 1:
            self.borders.append(line)

    def places(self) -> Places:
        drawn = self.polygons or self.borders
        if not (drawn or self.coordinates):
            raise InputError(f"{self.name} has no named point and no outline.")
        outline = Outline(tuple(self.polygons), tuple(self.borders)) if drawn else None
        sites, ambiguous = list(self.coordinates), frozenset(self.ambiguous)
        return Places(self.name, sites, self.coordinates, self.groups, outline, ambiguous)


def read_kml(opener: Opener, path: Path) -> Places:
    """Read named points as sites, polygons as the outline and lines as borders."""
    from xml.etree import ElementTree

    content = opener.read(path)
    if content.startswith(ZIP):
        content = unpacked(path, content, ".kml")
    if opener.encoding is None and (declared := _DECLARED_CODE_PAGE.match(content)):
        opener = attrs.evolve(opener, encoding=declared[1].decode())
    text = opener.utf8(path, content).decode().lstrip()
    if "<!ENTITY" in text:
        raise InputError(f"{path} declares XML entities, which are never expanded. Remove them.")
    found = _Map(str(path))
    with damaged_as_input_error(path, "KML file"):
        for mark in ElementTree.fromstring(text).iterfind(".//{*}Placemark"):
            name = clean_name(mark.findtext("{*}name", ""))
            for point in mark.iterfind(".//{*}Point/{*}coordinates"):
                found.add_site(name, _kml_points(point))
            for line in mark.iterfind(".//{*}LineString/{*}coordinates"):
                found.add_border(name, _kml_points(line))
            for polygon in mark.iterfind(".//{*}Polygon"):
                outer = polygon.findall("{*}outerBoundaryIs//{*}coordinates")
                holes = polygon.findall("{*}innerBoundaryIs//{*}coordinates")
                found.add_polygon(name, map(_kml_points, outer + holes))
    return found.places()


def _kml_points(coordinates: "Element") -> list[list[str]]:
    text = " ".join((coordinates.text or "").split()).replace(", ", ",").replace(" ,", ",")
    return [point.split(",") for point in text.split()]


def read_geojson(opener: Opener, path: Path, named: Mapping[str, str]) -> Places:
    """Read named points as sites, polygons as the outline and lines as borders."""
    text = opener.utf8(path, opener.read(path))
    found = _Map(str(path))
    with damaged_as_input_error(path, "GeoJSON file"):
        document = json.loads(text)
        for feature in document.get("features", [document]):
            name, group = _name_and_group(feature, named)
            for kind, points in _shapes(feature.get("geometry", feature)):
                if kind == "Point":
                    found.add_site(name, [points])
                    found.groups[name] = group
                elif kind == "LineString":
                    found.add_border(name, points)
                elif kind == "Polygon":
                    found.add_polygon(name, points)
    return found.places()


def _name_and_group(feature: Mapping[str, Any], named: Mapping[str, str]) -> tuple[str, str]:
    given = {k: v for k, v in (feature.get("properties") or {}).items() if v is not None}
    values, roles = list(map(clean_name, given.values())), site_roles(list(given), named)
    name = values[roles["site"]] if "site" in roles else clean_name(feature.get("id") or "")
    group = values[roles["group"]] if "group" in roles else ""
    return name, "" if group in NO_VALUE else group


def _shapes(geometry: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    if not geometry:
        return
    for part in geometry.get("geometries", ()):
        yield from _shapes(part)
    kind, points = geometry.get("type", ""), geometry.get("coordinates")
    if points:
        for shape in points if kind.startswith("Multi") else [points]:
            yield kind.removeprefix("Multi"), shape
