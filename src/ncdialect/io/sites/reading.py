"""Read positions, groups and an outline from whichever files hold them."""

from collections.abc import Iterable, Mapping, Sequence

from ncdialect._util.files import PathLike, Source
from ncdialect._util.labels import as_names, clean_name
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.io.options import OF_SITE_FILES, Column, Options, Settings, asking
from ncdialect.io.sites.maps import SITE_MAP_SUFFIXES, read_map
from ncdialect.io.sites.positions import PLACE_ROLES
from ncdialect.io.sites.tables import SiteFile, as_shown, paired_names, read_site_table
from ncdialect.io.tables.files import InputFile, sources_of

SiteFiles = PathLike | Iterable[PathLike]


def read_sites(
    files: SiteFiles,
    names: Iterable[str] | None = None,
    *,
    columns: Mapping[str, Column] | None = None,
    encoding: str | None = None,
) -> SiteMap:
    """Read one or more tables, KML or GeoJSON files of sites, without an atlas.

    Names match apart from case and accents, where that leaves no doubt. A position at 0, 0, or
    with its latitude and longitude swapped, is left out and named in a warning.

    Args:
        files: One file or several. A later one overrides an earlier one.
        names: The sites that are wanted, such as a matrix's labels: by default all. A warning lists
            those that a file lacks.
        columns: The header, number or property of each role that has no usual header, as in
            `{"lat": 2, "lon": 3}`. The roles are `site`, `lat`, `lon` and `group`.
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
    opened = open_site_files(files, encoding)
    wanted = None if names is None else list(map(clean_name, as_names(names)))

    def read(settings: Settings) -> SiteMap:
        options = Options.of(settings, sorted(OF_SITE_FILES))
        found, _ = read_site_files(opened, options, takes_numbers=True)
        sites = _all_names(found) if wanted is None else wanted
        return merged(sites, [file.site_map(sites) for file in found], options, sources_of(opened))

    settings = {"columns": columns, "encoding": encoding}
    return asking(read, settings, lambda sites: f"{len(sites.coordinates):,} sites with a position")


def _all_names(files: Iterable[SiteFile]) -> list[str]:
    """Name each site as the first file that has it does."""
    names: list[str] = []
    for file in files:
        listed = as_shown(list(dict.fromkeys(next(iter(file.names.values())))))
        known = paired_names(listed, names)
        names += [name for name in listed if name not in known]
    return names


def open_site_files(files: SiteFiles | None, encoding: str | None) -> list[InputFile]:
    return [InputFile.of(path, None, encoding) for path in as_names(() if files is None else files)]


def read_site_files(
    files: Iterable[InputFile], options: Options, takes_numbers: bool = False
) -> tuple[list[SiteFile], Options]:
    """Return what each file says, and the options without the numbers of those files' columns."""
    numbers = [a for a in options.assigned if a[0] in OF_SITE_FILES and isinstance(a[1], int)]
    theirs = options
    if {"item", "form"} & dict(options.assigned).keys():  # The site's is then a number among forms.
        theirs = options.without([pair for pair in numbers if pair[0] == "site"])
    found = []
    for file in files:
        if file.path.suffix.lower() in SITE_MAP_SUFFIXES:
            found.append(read_map(file, theirs))
            continue
        sites, is_numbered = read_site_table(file, theirs, takes_numbers)
        found.append(sites)
        if is_numbered:
            options = options.without([pair for pair in numbers if pair in theirs.assigned])
    return found, options


def merged(
    sites: Sequence[str], maps: list[SiteMap], options: Options, sources: tuple[Source, ...] = ()
) -> SiteMap:
    """Gather what several files say of some sites. A later file overrides an earlier one."""
    coordinates = {s: m.coordinates[s] for s in sites for m in maps if s in m.coordinates}
    groups = {s: m.groups[s] for s in sites for m in maps if s in m.groups}
    facts = {s: {k: v for m in maps for k, v in m.attributes.get(s, {}).items()} for s in sites}
    for role, header in options.columns.items():
        if role in PLACE_ROLES and not (groups if role == "group" else coordinates):
            raise InputError(f"No file has a column {header!r} with one {role} for each site.")
    outline = next((one.outline for one in maps[::-1] if one.outline), None)
    return SiteMap(coordinates, groups, outline, sources, attributes=facts)
