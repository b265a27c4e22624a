"""Read positions, groups and an outline from whichever files hold them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import attrs

from ncdialect._util.files import PathLike, as_path
from ncdialect._util.labels import as_names, clean_name
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.io.options import Options
from ncdialect.io.sites.maps import GEOJSON_SUFFIXES, KML_SUFFIXES, read_geojson, read_kml
from ncdialect.io.sites.places import Places, as_shown, matched, paired_names
from ncdialect.io.sites.tables import PLACE_ROLES, read_site_table
from ncdialect.io.tables.delimited import open_tables
from ncdialect.io.tables.opening import Opener

SiteFiles = PathLike | Iterable[PathLike]


def read_sites(
    files: SiteFiles,
    names: Iterable[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> SiteMap:
    """Read one or more tables, KML or GeoJSON files of sites, without an atlas.

    Names match apart from case and accents, where that leaves no doubt. A position at 0, 0, or
    with its latitude and longitude swapped, is left out and named in a warning.

    Args:
        files: One file or several. A later one overrides an earlier one.
        names: The sites that are wanted, such as a matrix's labels: by default all. A warning lists
            those that a file lacks.
        columns: The header or property of each role that has an unusual one, as in
            `{"site": "Ort"}`. The roles are `site`, `lat`, `lon` and `group`.
        encoding: The encoding of those files that are not Unicode: by default it is guessed.

    Returns:
        The positions, groups and outline, with all other columns as `attributes`.

    Raises:
        InputError: A file cannot be read, has none of the wanted sites, or has one of them twice.

    Example:
        >>> import ncdialect as nd
        >>> rows = [("BEX", "46°15'N", "7.01", "Vaud")]
        >>> path = nd.write_table("places.csv", ["site", "lat", "lon", "canton"], rows)
        >>> sites = nd.read_sites(path, ["Bex"])
        >>> sites.coordinates, sites.attributes
        ({'Bex': (46.25, 7.01)}, {'Bex': {'canton': 'Vaud'}})
    """
    options, opener = Options(columns=columns or {}), Opener(encoding)
    found = read_site_files(opener, files, options)
    wanted = _all_names(found) if names is None else list(map(clean_name, as_names(names)))
    places = matched(wanted, found)
    refuse_unused_columns(options, places)
    details = places.coordinates, places.groups, places.outline, tuple(opener.sources)
    return SiteMap(*details, attributes=places.attributes)


def _all_names(files: Iterable[Places]) -> list[str]:
    """Name each site as the first file that has it does."""
    names: list[str] = []
    for places in files:
        own = as_shown(places.sites)
        known = paired_names(own, names)
        names += [name for name in own if name not in known]
    return names


def read_site_files(opener: Opener, files: SiteFiles | None, options: Options) -> list[Places]:
    if files is None:
        return []
    return [_read(opener, as_path(path), options) for path in as_names(files)]


def refuse_unused_columns(options: Options, places: Places) -> None:
    for role, header in options.columns.items():
        if role in PLACE_ROLES and not (places.groups if role == "group" else places.coordinates):
            raise InputError(f"No file has a column {header!r} with one {role} for each site.")


def _read(opener: Opener, path: Path, options: Options) -> Places:
    if path.suffix.lower() not in (*KML_SUFFIXES, *GEOJSON_SUFFIXES):
        return read_site_table((table for _, table in open_tables(opener, path)), options)
    read_map = read_kml if path.suffix.lower() in KML_SUFFIXES else read_geojson
    return attrs.evolve(read_map(opener, path, options.columns), verbatim=options.verbatim)
