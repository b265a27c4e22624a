"""Read sites and an outline from KML and GeoJSON. Nothing is fetched and no entity expanded."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from ncdialect._util.labels import as_text, clean_name
from ncdialect.data.geometry import Line, Outline, checked_position
from ncdialect.errors import InputError
from ncdialect.io.headers import header_key
from ncdialect.io.options import Options, find_column
from ncdialect.io.sites.tables import SiteFile, site_roles
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.opening import ZIP, damaged_as_input_error, unpacked
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

KML_SUFFIXES = (".kml", ".kmz", ".xml")
GEOJSON_SUFFIXES = (".geojson", ".json")

_ORDER = "a map gives the longitude first"
_DECLARED_CODE_PAGE = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)


@attrs.define
class _Map:
    """The features of a map, as they are found. Points arrive with the longitude first."""

    name: str
    points: list[tuple[str, Sequence[Any], dict[str, str]]] = attrs.field(factory=list)
    polygons: list[tuple[Line, ...]] = attrs.field(factory=list)
    borders: list[Line] = attrs.field(factory=list)

    def line(self, feature: str, points: Iterable[Sequence[Any]]) -> Line:
        try:
            return tuple(checked_position(feature, tuple(point[:2][::-1])) for point in points)
        except InputError as error:
            raise InputError(f"{self.name} ({_ORDER}): {error}") from None

    def add_site(self, label: str, point: Sequence[Any], properties: Mapping[str, Any]) -> None:
        facts = {
            k: clean_name(v) for k, v in properties.items() if isinstance(v, str | int | float)
        }
        self.points.append((label, [point[1], point[0]], facts))

    def add_polygon(self, feature: str, rings: Iterable[Iterable[Sequence[Any]]]) -> None:
        lines = [self.line(feature or "a polygon", ring) for ring in rings]
        if lines and len(lines[0]) > 2:
            self.polygons.append(tuple(line for line in lines if len(line) > 2))

    def add_border(self, feature: str, points: Iterable[Sequence[Any]]) -> None:
        if len(line := self.line(feature or "a line", points)) > 1:
            self.borders.append(line)

    def site_file(self, options: Options, prefers_label: bool) -> SiteFile:
        """Read the named points as a table: lat, lon, their labels, and their properties."""
        keys = list(dict.fromkeys(key for *_, facts in self.points for key in facts))
        found = site_roles(keys, options.columns)
        roles = {role: 3 + found[role] for role in found.keys() & {"site", "group"}}
        is_named = find_column(keys, options.columns.get("site", "\0")) is not None
        rows = [
            [*map(str, position), label, *(facts.get(key, "") for key in keys)]
            for label, position, facts in self.points
        ]
        if "site" not in roles or (prefers_label and not is_named and any(row[2] for row in rows)):
            roles["site"] = 2
        for row in rows:
            row[roles["site"]] = row[roles["site"]] or row[2]
        # A point that is drawn twice is one site.
        rows = list({(*r[:2], r[roles["site"]]): r for r in rows if r[roles["site"]]}.values())
        drawn = self.polygons or self.borders
        if not (drawn or rows):
            raise InputError(f"{self.name} has no named point and no outline.")
        outline = Outline(tuple(self.polygons), tuple(self.borders)) if drawn else None
        keys = ["" if header_key(key) == "name" and roles["site"] == 2 else key for key in keys]
        sheet = attrs.evolve(
            Sheet.of_rows(self.name, [["lat", "lon", "", *keys], *rows]),
            cell_name=lambda row, column: (
                f"{self.name}, point {row - 1}" + f" ({_ORDER})" * (column < 2)
            ),
        )
        roles |= {"lat": 0, "lon": 1}
        return SiteFile(Table.under(sheet, 0), roles, options.verbatim, is_named, outline)


def read_kml(file: InputFile, options: Options) -> SiteFile:
    """Read named points as sites, polygons as the outline and lines as borders."""
    from xml.etree import ElementTree

    path, opener, content = file.path, file.opener, file.content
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
                found.add_site(name, _kml_points(point)[0], _kml_properties(mark))
            for line in mark.iterfind(".//{*}LineString/{*}coordinates"):
                found.add_border(name, _kml_points(line))
            for polygon in mark.iterfind(".//{*}Polygon"):
                outer = polygon.findall("{*}outerBoundaryIs//{*}coordinates")
                holes = polygon.findall("{*}innerBoundaryIs//{*}coordinates")
                found.add_polygon(name, map(_kml_points, outer + holes))
    return found.site_file(options, prefers_label=True)


def _kml_properties(mark: "Element") -> dict[str, str]:
    """Return a placemark's ExtendedData, typed or not."""
    return {
        field.get("name", ""): field.findtext("{*}value") or field.text or ""
        for field in mark.iter()
        if field.tag.rpartition("}")[2] in ("Data", "SimpleData")
    }


def _kml_points(coordinates: "Element") -> list[list[str]]:
    text = " ".join((coordinates.text or "").split()).replace(", ", ",").replace(" ,", ",")
    return [point.split(",") for point in text.split()]


def read_geojson(file: InputFile, options: Options) -> SiteFile:
    """Read named points as sites, polygons as the outline and lines as borders."""
    path, text = file.path, file.text
    found = _Map(str(path))
    with damaged_as_input_error(path, "GeoJSON file"):
        document = json.loads(text)
        if document.get("type") == "Topology":
            raise InputError(f"{path} is TopoJSON, which is not read. Export it as GeoJSON.")
        for feature in document.get("features", [document]):
            properties, name = feature.get("properties") or {}, as_text(feature.get("id"))
            for kind, points in _shapes(feature.get("geometry", feature)):
                if kind == "Point":
                    found.add_site(name, points, properties)
                elif kind == "LineString":
                    found.add_border(name, points)
                elif kind == "Polygon":
                    found.add_polygon(name, points)
    return found.site_file(options, prefers_label=False)


def _shapes(geometry: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    if not geometry:
        return
    for part in geometry.get("geometries", ()):
        yield from _shapes(part)
    kind, points = geometry.get("type", ""), geometry.get("coordinates")
    if points:
        for shape in points if kind.startswith("Multi") else [points]:
            yield kind.removeprefix("Multi"), shape
