"""A table with a row per site, whose names are matched with those of the sites that are wanted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import permutations

import attrs
import numpy as np

from ncdialect._util.labels import ATTRIBUTE_PREFIX, clean_name, folded_name, numbered, visible
from ncdialect.data.site_map import Outline, SiteMap
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.headers import find_roles, header_key, topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import OF_SITE_FILES, Options
from ncdialect.io.sites.positions import PLACE_ROLES, as_angle, places_in
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet
from ncdialect.io.tables.table import Table

_FINE = re.compile(r"^-?(?:1[0-7]\d|[1-9]\d?)[.,]\d{3}|°")
_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0")
_FRACTION = re.compile(r"\d+[.,](?!0$)\d+")
_SHOWN_NAMES = 10
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans("øłđħı’‘ʼ`–", "oldhi''''-")


@attrs.frozen(eq=False, slots=False)
class SiteFile:
    """What one file says about sites. Unless it `is_named`, any column may hold their names."""

    table: Table
    roles: Mapping[str, int]
    verbatim: bool
    is_named: bool = False
    outline: Outline | None = None

    @cached_property
    def names(self) -> dict[int, list[str]]:
        """Each column that could name the sites, the likeliest first."""
        body, group = self.table.body, self.roles.get("group")
        others = self.table.free({self.roles.get(role, -1) for role in ("site", "lat", "lon")})
        others.sort(key=lambda column: (column == group, body.counts_rows(column)))
        if "site" not in self.roles and others in ([], [group]):
            raise InputError(f"{self.table.name} has no column of site names.")
        first = self.roles["site"] if "site" in self.roles else others[0]
        others = [c for c in others if not self.is_named and 2 * body.n_values(c) > len(body)]
        return {column: list(map(clean_name, body.column(column))) for column in (first, *others)}

    def rows_of(self, sites: Sequence[str]) -> tuple[int, dict[str, int]]:
        """Return the column of names that matches some sites best, and the row of each it has."""
        column = next(iter(self.names))
        paired: dict[str, str] = {}
        for other, names in self.names.items():
            # Two lists that are both numbered match by chance.
            if len(paired) < len(sites) and not (paired and _are_numbers(names)):
                found = paired_names(sites, filter(None, names))
                column, paired = (other, found) if len(found) > len(paired) else (column, paired)
        wanted = set(paired.values())
        rows = [row for row, name in enumerate(self.names[column]) if name in wanted]
        names = self.table.body.take(np.array(rows, np.intp)).unique_names(column, "site")
        row_of = dict(zip(names, rows, strict=True))
        return column, {site: row_of[paired[site]] for site in sites if site in paired}

    def site_map(self, sites: Sequence[str]) -> SiteMap:
        """Return what the file says of some sites. Its other columns are their attributes."""
        named, rows = self.rows_of(sites)
        body, header = self.table.body.take(np.array([*rows.values()], np.intp)), self.table.header
        roles = {role: c for role, c in self.roles.items() if role in PLACE_ROLES and c != named}
        found = places_in(body, roles, list(rows), np.arange(len(body)), self.verbatim)
        names, absent = self.names[named], [site for site in sites if site not in rows]
        if names and absent:
            spare = set(names).difference([""], (names[row] for row in rows.values()))
            _report_absent(self.table.name, sites, absent, sorted(spare))
        columns = [c for c, name in enumerate(header) if name and c not in (named, *roles.values())]
        attributes: dict[str, dict[str, str]] = {site: {} for site in rows}
        for column, name in zip(columns, numbered(header[c] for c in columns), strict=True):
            for site, cell in zip(rows, body.column(column), strict=True):
                if cell not in NO_VALUES:
                    attributes[site][name.removeprefix(ATTRIBUTE_PREFIX)] = cell
        return SiteMap(*found, self.outline, attributes=attributes)


def count_known(names: Iterable[str], files: Iterable[SiteFile]) -> int:
    """Count the names that site files have, in any column that could name their sites."""
    known: set[str] = set()
    for file in files:
        likeliest, *others = file.names.values()
        known.update(likeliest, *(column for column in others if not _are_numbers(column)))
    return len(paired_names(map(clean_name, names), known - {""})) if known else 0


def read_site_table(
    file: InputFile, options: Options, takes_numbers: bool
) -> tuple[SiteFile, bool]:
    """Read the first sheet that has coordinates or groups, or else one with other attributes.

    Columns that go by number are this table's if it `takes_numbers`, or needs them for want of
    headers. Also return whether they were.
    """
    given = options.without([pair for pair in options.assigned if pair[0] not in OF_SITE_FILES])
    numbers = given.without(given.columns.items())
    named, tried = given.without(numbers.assigned), []
    for delimited in file.tables.values():
        table = Table.of(Sheet.of(delimited), named)
        roles = site_roles(table.header, named.columns)
        tried.append((not roles.keys() & PLACE_ROLES, not roles, table, roles, delimited))
        if not tried[-1][0]:
            break
    *_, table, roles, delimited = min(tried, key=lambda one: one[:2])
    lacks_headers = dict(numbers.assigned).keys() - {"site"} and not roles.keys() >= {"lat", "lon"}
    if is_numbered := bool(numbers.assigned and (takes_numbers or lacks_headers)):
        table, named = Table.of(table.sheet, given), given
        found = numbers.roles_in(table.name, table.header)
        roles = {r: c for r, c in site_roles(table.header, given.columns).items() if c not in found}
        roles |= {role: column for column, role in found.items()}
    _refuse_unknown_axes(table, roles, "group" in dict(named.assigned))
    _refuse_split_angles(table, roles)
    is_named = "site" in named.roles_in_reach(table.header).values()
    sites = SiteFile(table, roles, options.with_notes(table.sheet.comments()).verbatim, is_named)
    column, names = next(iter(sites.names.items()))
    table.check_rows(column + 1)
    table.body.names(column, "site")  # Refuses a row with no name.
    delimited.refuse_non_text(names, are_forms=False)
    return sites, is_numbered


def _refuse_unknown_axes(table: Table, roles: Mapping[str, int], is_for_groups: bool) -> None:
    """Ask about columns of degrees, unless both axes have their role or only groups are wanted."""
    lacking = [axis for axis in ("lat", "lon") if axis not in roles]
    shown = table.without_header() if table.starts_with_data() and not roles else table
    head = shown.body.take(slice(HEADER_ROWS))
    angles = [
        column
        for column in shown.free(roles.values())
        if any(as_angle(cell) and not cell.isdigit() for cell in head.column(column))
    ]
    has_only_groups = len(lacking) == 2 and "group" in roles
    if has_only_groups:  # Such a file is whole, so a mere fraction is no angle.
        unknown = [c for c in angles if not (is_for_groups or topic_of(shown.header[c]))]
        angles = [column for column in unknown if any(map(_FINE.search, head.column(column)))]
    if not lacking or (lacking[1:] and roles and len(angles) < 2):
        return
    axes = [dict(zip(lacking, own, strict=True)) for own in permutations(angles[:3], len(lacking))]
    if has_only_groups:
        raise shown.which_columns(
            f"{table.name} has no columns lat and lon, but some that may hold degrees.",
            [*axes[:2], {"group": roles["group"]}],
        )
    raise shown.which_columns(
        f"{table.name} needs a header with a column of site names, and lat and lon or a group. "
        f"It has no column {' or '.join(lacking)}.",
        axes,
    )


def _refuse_split_angles(table: Table, roles: Mapping[str, int]) -> None:
    """Refuse plain degrees whose hemisphere is in the header, or the rest in the next column."""
    for axis, sides in ("lat", "NS"), ("lon", "EW"):
        if (column := roles.get(axis)) is None:
            continue
        name, after = [*table.header, ""][column : column + 2]
        cells = " ".join(table.body.column(column))
        rest = re.sub(rf"^{axis}(g?itude)?", "", header_key(after))
        is_negative = re.search(rf"(?i)\(°? ?{sides[1]}(outh|est)?\)", name) or (
            rest in (sides.lower(), "hemisphere") and sides[1] in table.body.column(column + 1)
        )
        lacks_minutes = rest in ("min", "minutes") and not re.search("[.,°]", cells)
        if lacks_minutes or (is_negative and not re.search("[-−NSEW]", cells)):
            raise InputError(
                f"{table.name}: {name!r} lacks its hemisphere or its minutes, which stand apart. "
                f"Write each angle whole, as in -12.75 or 12°45'{sides[1]}."
            )


def site_roles(header: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    """Find the columns of a list of sites. Beside `name`, a `dialect` is a group and no site."""
    keys = set(map(header_key, header))
    if "site" not in keys and header_key(named.get("site", "site")) not in keys:
        named = {**named, "site": "name"}
    return find_roles(header, named, ("site", *PLACE_ROLES))


def _whole(name: str) -> str:
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(name)) else name


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFD", folded_name(name))
    return _ACCENTS.sub("", letters).translate(_PLAIN_LETTERS)


def paired_names(wanted: Iterable[str], listed_names: Iterable[str]) -> dict[str, str]:
    """Pair names with their spellings in a file: ever more loosely, but only one to one.

    >>> paired_names(["Évolène", "Bar", "Bär"], ["EVOLENE", "bär"])
    {'Bär': 'bär', 'Évolène': 'EVOLENE'}
    """
    wanted, spare = list(dict.fromkeys(wanted)), set(listed_names)
    found = {name: name for name in wanted if name in spare}
    for key in _whole, folded_name, _without_accents:
        wanted = [name for name in wanted if name not in found]
        if not wanted or not (spare := spare.difference(found.values())):
            break
        theirs = _by_unique_key(spare, key)
        found |= {n: theirs[k] for k, n in _by_unique_key(wanted, key).items() if k in theirs}
    return found


def _by_unique_key(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = {name: key(name) for name in names}
    times = Counter(keys.values())
    return {own: name for name, own in keys.items() if times[own] == 1}


def as_shown(names: list[str], are_sites: bool = True) -> list[str]:
    """Drop invisible characters and the `.0` of numbered sites, unless they tell names apart."""
    shown = visible("\0".join(names)).split("\0")
    if are_sites and not any(map(_FRACTION.fullmatch, shown)):
        shown = list(map(_whole, shown))
    shown = list(map(str.strip, shown))
    return shown if len(set(shown) - {""}) == len(names) else names


def _report_absent(file: str, sites: Sequence[str], absent: list[str], spare: list[str]) -> None:
    """Name the sites that a file lacks, each with the nearest of its unused names."""
    from rapidfuzz import fuzz, process

    def with_nearest(site: str) -> str:
        nearest = process.extractOne(site, spare, scorer=fuzz.ratio, processor=str.casefold)
        return f"{site!r} (nearest: {nearest[0]!r})" if nearest else repr(site)

    shown = ", ".join(map(with_nearest, absent[:_SHOWN_NAMES]))
    rest = f" and {len(absent) - _SHOWN_NAMES} more" if len(absent) > _SHOWN_NAMES else ""
    unused = f" Its names {listed(spare)} match no site." if spare else ""
    message = f"{file} lacks {len(absent)} of the {len(sites)} sites: {shown}{rest}.{unused}"
    if len(absent) == len(sites):
        raise InputError(f"{message} No other column of it has them.")
    warn(message)


def _are_numbers(names: Iterable[str]) -> bool:
    return all(_whole(name).isdigit() for name in names if name)
