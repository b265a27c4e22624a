"""Read positions, groups and an outline from whichever files hold them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ncdialect._util.files import PathLike, as_path
from ncdialect._util.labels import as_names, clean_name
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.io.delimited import open_tables
from ncdialect.io.maps import GEOJSON_SUFFIXES, KML_SUFFIXES, read_geojson, read_kml
from ncdialect.io.opening import Opener
from ncdialect.io.options import Options
from ncdialect.io.places import Places, matched, without_float_endings
from ncdialect.io.sheet import Sheet
from ncdialect.io.site_tables import PLACE_ROLES, read_site_table

SiteFiles = PathLike | Iterable[PathLike]


def read_sites(
    files: SiteFiles,
    names: Iterable[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> SiteMap:
    """Read one or more tables, KML or GeoJSON files of sites, without an atlas.

    `names` are the sites that are wanted, such as a matrix's labels; a warning lists those that a
    file lacks. `columns` and `encoding` are those of `read_atlas`.
    """
    options, opener = Options(columns=columns or {}), Opener(encoding)
    found = read_site_files(opener, files, options)
    if names is None:
        names = dict.fromkeys(name for own in found for name in without_float_endings([*own.sites]))
    places = matched([clean_name(name) for name in as_names(names)], found)
    refuse_unused_columns(options, places)
    return SiteMap(places.coordinates, places.groups, places.outline, tuple(opener.sources))


def read_site_files(opener: Opener, files: SiteFiles | None, options: Options) -> list[Places]:
    if files is None:
        return []
    return [_read(opener, as_path(path), options) for path in as_names(files)]


def refuse_unused_columns(options: Options, places: Places) -> None:
    for role, header in options.columns.items():
        if role in PLACE_ROLES and not (places.groups if role == "group" else places.coordinates):
            raise InputError(f"No file has a column {header!r} with one {role} for each site.")


def _read(opener: Opener, path: Path, options: Options) -> Places:
    if path.suffix.lower() in KML_SUFFIXES:
        return read_kml(opener, path)
    if path.suffix.lower() in GEOJSON_SUFFIXES:
        return read_geojson(opener, path, options.columns)
    sheets = (Sheet.of(table) for _, table in open_tables(opener, path))
    return read_site_table(sheets, options.columns)
