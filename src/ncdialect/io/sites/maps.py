"""Read sites and an outline from KML and GeoJSON. Nothing is fetched and no entity expanded."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ncdialect._util.labels import clean_name
from ncdialect.data.geometry import Line, Outline, Position, checked_position
from ncdialect.errors import InputError
from ncdialect.io.headers import header_key
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.sites.places import Places, latitude_fault, position_or_swapped
from ncdialect.io.sites.tables import site_roles
from ncdialect.io.tables.opening import ZIP, Opener, damaged_as_input_error, unpacked

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

KML_SUFFIXES = (".kml", ".kmz", ".xml")
GEOJSON_SUFFIXES = (".geojson", ".json")

_ORDER = "A map gives the longitude first."
_DECLARED_CODE_PAGE = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)


@attrs.define
class _Map:
    """The features of a map, as they are found. Points arrive with the longitude first."""

    name: str
    named: Mapping[str, str]
    coordinates: dict[str, Position] = attrs.field(factory=dict)
    groups: dict[str, str] = attrs.field(factory=dict)
    attributes: dict[str, dict[str, str]] = attrs.field(factory=dict)
    faults: dict[str, str] = attrs.field(factory=dict)
    roles: dict[tuple[str, ...], dict[str, str]] = attrs.field(factory=dict)
    polygons: list[tuple[Line, ...]] = attrs.field(factory=list)
    borders: list[Line] = attrs.field(factory=list)

    def line(
        self,
        feature: str,
        points: Iterable[Sequence[Any]],
        checked: Callable[[str, Position], Position] = checked_position,
    ) -> Line:
        try:
            return tuple(checked(feature, tuple(point[:2][::-1])) for point in points)
        except InputError as error:
            raise InputError(f"{self.name}: {error} {_ORDER}") from None

    def add_site(
        self, properties: Mapping[str, Any], points: Iterable[Sequence[Any]], label: str = ""
    ) -> None:
        """Add a point under the name that its properties give, or else under its label."""
        given = {
            k: clean_name(v) for k, v in properties.items() if isinstance(v, str | int | float)
        }
        given = {key: value for key, value in given.items() if value}
        if (keys := tuple(given)) not in self.roles:
            self.roles[keys] = {role: keys[at] for role, at in site_roles(keys, self.named).items()}
        roles = self.roles[keys]
        site = given[roles["site"]] if "site" in roles else clean_name(label)
        if not site:
            return
        for position in self.line(site, points, position_or_swapped):
            if self.coordinates.setdefault(site, position) != position:
                self.faults[site] = f"{self.name}: duplicate site {site!r}, in two places."
        given = {key: value for key, value in given.items() if value not in NO_VALUES}
        if roles.get("group") in given:
            self.groups[site] = given[roles["group"]]
        if others := {key: value for key, value in given.items() if key not in roles.values()}:
            self.attributes.setdefault(site, {}).update(others)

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
        off_globe = {
            site: f"{self.name}: {latitude_fault(site, at)} {_ORDER}"
            for site, at in self.coordinates.items()
            if abs(at[0]) > 90
        }
        return Places(
            self.name,
            list(self.coordinates),
            self.coordinates,
            self.groups,
            outline,
            attributes=self.attributes,
            faults=self.faults,
            off_globe=off_globe,
            headers=list(dict.fromkeys(key for keys in self.roles for key in keys)),
        )


def read_kml(opener: Opener, path: Path, named: Mapping[str, str]) -> Places:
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
    found = _Map(str(path), named)
    with damaged_as_input_error(path, "KML file"):
        for mark in ElementTree.fromstring(text).iterfind(".//{*}Placemark"):
            name = clean_name(mark.findtext("{*}name", ""))
            for point in mark.iterfind(".//{*}Point/{*}coordinates"):
                found.add_site(_kml_properties(mark, name, named), _kml_points(point))
            for line in mark.iterfind(".//{*}LineString/{*}coordinates"):
                found.add_border(name, _kml_points(line))
            for polygon in mark.iterfind(".//{*}Polygon"):
                outer = polygon.findall("{*}outerBoundaryIs//{*}coordinates")
                holes = polygon.findall("{*}innerBoundaryIs//{*}coordinates")
                found.add_polygon(name, map(_kml_points, outer + holes))
    return found.places()


def _kml_properties(mark: "Element", name: str, named: Mapping[str, str]) -> dict[str, str]:
    """Return a placemark's name and its ExtendedData, typed or not."""
    data = {
        field.get("name", ""): field.findtext("{*}value") or field.text or ""
        for field in mark.iter()
        if field.tag.rpartition("}")[2] in ("Data", "SimpleData")
    }
    if not name or "site" in named:
        return data | {"name": name or data.get("name", "")}
    # The name that the map shows is the site's, unless the user has chosen a field.
    return {"name": name} | {k: v for k, v in data.items() if header_key(k) not in ("name", "site")}


def _kml_points(coordinates: "Element") -> list[list[str]]:
    text = " ".join((coordinates.text or "").split()).replace(", ", ",").replace(" ,", ",")
    return [point.split(",") for point in text.split()]


def read_geojson(opener: Opener, path: Path, named: Mapping[str, str]) -> Places:
    """Read named points as sites, polygons as the outline and lines as borders."""
    text = opener.utf8(path, opener.read(path))
    found = _Map(str(path), named)
    with damaged_as_input_error(path, "GeoJSON file"):
        document = json.loads(text)
        if document.get("type") == "Topology":
            raise InputError(f"{path} is TopoJSON, which is not read. Export it as GeoJSON.")
        for feature in document.get("features", [document]):
            properties, name = feature.get("properties") or {}, str(feature.get("id") or "")
            for kind, points in _shapes(feature.get("geometry", feature)):
                if kind == "Point":
                    found.add_site(properties, [points], name)
                elif kind == "LineString":
                    found.add_border(name, points)
                elif kind == "Polygon":
                    found.add_polygon(name, points)
    return found.places()


def _shapes(geometry: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    if not geometry:
        return
    for part in geometry.get("geometries", ()):
        yield from _shapes(part)
    kind, points = geometry.get("type", ""), geometry.get("coordinates")
    if points:
        for shape in points if kind.startswith("Multi") else [points]:
            yield kind.removeprefix("Multi"), shape
