"""Read sites and an outline from KML and GeoJSON. Nothing is fetched and no entity expanded."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from ncdialect._util.labels import as_text, clean_name
from ncdialect.data.site_map import Line, Outline, checked_position
from ncdialect.errors import InputError
from ncdialect.io.headers import header_key
from ncdialect.io.options import Options, find_column
from ncdialect.io.sites.tables import SiteFile, site_roles
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.opening import ZIP, damaged_as_input_error, in_file, unpacked
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table

KML_SUFFIXES = (".kml", ".kmz", ".xml")
SITE_MAP_SUFFIXES = (*KML_SUFFIXES, ".geojson", ".json")

_ORDER = "a map gives the longitude first"
_DECLARED_CODE_PAGE = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)


class _Feature(NamedTuple):
    """A "Point", "LineString" or "Polygon" as GeoJSON has it, with the longitude first."""

    kind: str
    label: str
    points: Any
    properties: Mapping[str, Any]


def read_map(file: InputFile, options: Options) -> SiteFile:
    """Read named points as sites, polygons as the outline and lines as borders."""
    name, is_kml = str(file.path), file.path.suffix.lower() in KML_SUFFIXES

    def line(label: str, points: Iterable[Sequence[Any]]) -> Line:
        with in_file(f"{name} ({_ORDER})"):
            return tuple(checked_position(label, tuple(point[:2][::-1])) for point in points)

    sites, polygons, borders = [], [], []
    with damaged_as_input_error(name, "KML file" if is_kml else "GeoJSON file"):
        for kind, label, points, properties in (_in_kml if is_kml else _in_geojson)(file):
            if kind == "Point":
                facts = {k: v for k, v in properties.items() if isinstance(v, str | int | float)}
                sites.append(([str(points[1]), str(points[0]), label], facts))
            elif kind == "LineString" and len(border := line(label or "a line", points)) > 1:
                borders.append(border)
            elif kind == "Polygon":
                rings = [line(label or "a polygon", ring) for ring in points]
                if rings and len(rings[0]) > 2:
                    polygons.append(tuple(ring for ring in rings if len(ring) > 2))
    # The points make a table: lat, lon, their labels, and their properties.
    keys = list(dict.fromkeys(key for _, facts in sites for key in facts))
    rows = [[*start, *(clean_name(facts.get(key, "")) for key in keys)] for start, facts in sites]
    found = site_roles(keys, options.columns)
    roles = {"lat": 0, "lon": 1} | {r: 3 + found[r] for r in found.keys() & {"site", "group"}}
    is_named = find_column(keys, options.columns.get("site", "\0")) is not None
    if any(row[2] for row in rows) and ("site" not in roles or (is_kml and not is_named)):
        roles["site"], keys = 2, ["" if header_key(key) == "name" else key for key in keys]
    elif "site" not in roles:
        roles["site"] = _likeliest_names(rows)
    for row in rows:
        row[roles["site"]] = row[roles["site"]] or row[2]
    # A point that is drawn twice is one site.
    rows = list({(*r[:2], r[roles["site"]]): r for r in rows if r[roles["site"]]}.values())
    outline = Outline(tuple(polygons), tuple(borders)) if polygons or borders else None
    if not (outline or rows):
        raise InputError(f"{name} has no named point and no outline.")
    sheet = attrs.evolve(
        Sheet.of_rows(name, [["lat", "lon", "", *keys], *rows]),
        cell_name=lambda row, column: f"{name}, point {row - 1}" + f" ({_ORDER})" * (column < 2),
    )
    return SiteFile(Table.under(sheet, 0), roles, options.verbatim, is_named, outline)


def _likeliest_names(rows: list[list[str]]) -> int:
    """Return the property with the most different words, or the labels if no property varies."""
    values = [set(column) - {""} for column in zip(*rows, strict=True)]
    words = {c: sum(any(map(str.isalpha, v)) for v in own) for c, own in enumerate(values)}
    return max((c for c in words if c > 2 and len(values[c]) > 1), key=words.__getitem__, default=2)


def _in_kml(file: InputFile) -> Iterator[_Feature]:
    from xml.etree import ElementTree

    path, opener, content = file.path, file.opener, file.content
    if content.startswith(ZIP):
        content = unpacked(path, content, ".kml")
    if opener.encoding is None and (declared := _DECLARED_CODE_PAGE.match(content)):
        opener = attrs.evolve(opener, encoding=declared[1].decode())
    text = opener.utf8(path, content).decode().lstrip()
    if "<!ENTITY" in text:
        raise InputError(f"{path} declares XML entities, which are never expanded. Remove them.")
    root = ElementTree.fromstring(text)
    for element in root.iter():  # Tags with no namespace are found many times as fast.
        element.tag = element.tag.rpartition("}")[2]

    def lines(shapes: Iterable[ElementTree.Element]) -> list[list[list[str]]]:
        texts = (
            " ".join((own.text or "").split()) for s in shapes for own in s.iter("coordinates")
        )
        texts = (text.replace(", ", ",").replace(" ,", ",") for text in texts)
        return [[point.split(",") for point in text.split()] for text in texts]

    for mark in root.iter("Placemark"):
        label = clean_name(mark.findtext("name", ""))
        fields = [field for field in mark.iter() if field.tag in ("Data", "SimpleData")]
        properties = {f.get("name", ""): f.findtext("value") or f.text or "" for f in fields}
        for points in lines(mark.iter("Point")):
            yield _Feature("Point", label, points[0], properties)
        for points in lines(mark.iter("LineString")):
            yield _Feature("LineString", label, points, {})
        for shape in mark.iter("Polygon"):
            rings = shape.findall("outerBoundaryIs") + shape.findall("innerBoundaryIs")
            yield _Feature("Polygon", label, lines(rings), {})


def _in_geojson(file: InputFile) -> Iterator[_Feature]:
    document = json.loads(file.text)
    if document.get("type") == "Topology":
        raise InputError(f"{file.path} is TopoJSON, which is not read. Export it as GeoJSON.")
    for feature in document.get("features", [document]):
        properties, label = feature.get("properties") or {}, as_text(feature.get("id"))
        shapes = [feature.get("geometry", feature)]
        for shape in filter(None, shapes):
            shapes += shape.get("geometries", ())
            kind, points = shape.get("type", ""), shape.get("coordinates") or []
            for own in points if kind.startswith("Multi") or not points else [points]:
                yield _Feature(kind.removeprefix("Multi"), label, own, properties)
