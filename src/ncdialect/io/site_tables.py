"""Read coordinates and groups from the columns of a table."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.labels import clean_name
from ncdialect.data.geometry import Position, checked_position
from ncdialect.errors import InputError, listed
from ncdialect.io.entries import PLACEHOLDERS
from ncdialect.io.headers import find_roles, header_key
from ncdialect.io.options import Options, column_option
from ncdialect.io.places import Places, warn_of_near_twins
from ncdialect.io.sheet import Sheet

PLACE_ROLES = ("lat", "lon", "group")

NO_VALUE = PLACEHOLDERS | {"", "NA", "NaN", "nan", "null", "NULL", "None"}
_NUMBER = r"\d+(?:\.\d*)?"
_DEGREES = re.compile(
    rf"(?P<before>[NSEW])?(?P<sign>[+-])?(?P<degrees>(?:{_NUMBER}|\.\d+)(?:e[+-]?\d+)?)"
    rf"(?:[°º](?:(?P<minutes>{_NUMBER})['′’](?:(?P<seconds>{_NUMBER})(?:[\"″”]|''))?)?)?"
    r"(?P<after>[NSEW])?",
    re.IGNORECASE,
)


def read_site_table(sheets: Iterable[Sheet], named: Mapping[str, str]) -> Places:
    """Read the first sheet that has coordinates or groups."""
    tried = []
    for grid in sheets:
        tried.append(grid)
        if found := _find_header(grid, named):
            header, roles = found
            body = grid.below(header)
            if not len(body):
                raise InputError(f"{grid.name} has a header but no sites.")
            body.refuse_ragged(roles["site"] + 1, int(grid.lengths[header]))
            sites = body.unique_names(roles["site"], "site")
            verbatim = Options().with_notes(grid.comments()).verbatim
            return places_in(body, roles, sites, np.arange(len(body)), verbatim)
    raise InputError(
        f"{tried[0].name} needs a header with a column of site names, and lat and lon or a group. "
        f"It starts with {listed(tried[0].row(0))}. Name other headers with {column_option('lat')}."
    )


def _find_header(grid: Sheet, named: Mapping[str, str]) -> tuple[int, dict[str, int]] | None:
    for row, header in grid.headers():
        roles = site_roles(header, named)
        if ("lat" in roles) != ("lon" in roles):
            lacking = "lon" if "lat" in roles else "lat"
            raise InputError(
                f"{grid.name}, row {grid.rows[row]}: there is no column {lacking} among "
                f"{listed(grid.row(row), 10)}. Name it with {column_option(lacking)}."
            )
        is_title = not any(header[1:])
        if is_title or not roles.keys() & PLACE_ROLES:
            continue
        used = np.flatnonzero(grid.codes[:, row:].any(axis=1)).tolist()
        free = [column for column in used if column not in roles.values()]
        if len(free) > 1 and not header[free[0]] and grid.below(row).counts_rows(free[0]):
            del free[0]
        if "site" in roles or free:
            return row, roles | {"site": roles["site"] if "site" in roles else free[0]}
    return None


def site_roles(header: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    """Find the columns of a list of sites. Beside `name`, a `dialect` is a group and no site."""
    keys = set(map(header_key, header))
    if "site" not in keys and header_key(named.get("site", "site")) not in keys:
        named = {**named, "site": "name"}
    return find_roles(header, named, ("site", *PLACE_ROLES))


def places_in(
    body: Sheet, roles: Mapping[str, int], sites: Sequence[str], site: Ints, verbatim: bool = False
) -> Places:
    """Read each site's position and group, from rows that may repeat them."""
    coordinates: dict[str, Position] = {}
    groups = {}
    if "lat" in roles and "lon" in roles:
        columns = roles["lat"], roles["lon"]
        for row in _distinct_rows(body, site, columns):
            name = sites[site[row]]
            position = _position(body, row, columns, name)
            if position and coordinates.setdefault(name, position) != position:
                raise InputError(
                    f"{body.place(row, columns[0])}: {name!r} is at {position} here, "
                    f"but at {coordinates[name]} in an earlier row."
                )
    if "group" in roles:
        rows = _distinct_rows(body, site, [roles["group"]])
        names = body.decoded(body.codes[roles["group"], rows])
        given = [
            (sites[site[row]], group)
            for row, group in zip(rows, names, strict=True)
            if verbatim or group not in NO_VALUE
        ]
        groups = dict(given)
        if len(groups) < len(given):  # The column groups items, not sites.
            groups = {}
    if not verbatim:
        warn_of_near_twins(body.name, map(clean_name, dict.fromkeys(groups.values())), "groups")
    return Places(body.name, sites, coordinates, groups)


def _distinct_rows(body: Sheet, site: Ints, columns: Sequence[int]) -> list[int]:
    """Return each site's first row with values, and a row for each other set that it has."""
    cells = np.vstack([body.codes[list(columns)], site])
    rows = np.flatnonzero(cells[:-1].any(axis=0))
    first = np.full(site.max(initial=0) + 1, len(site))
    np.minimum.at(first, site[rows], rows)
    leader = first[site[rows]]
    rows = rows[(rows == leader) | (cells[:, rows] != cells[:, leader]).any(axis=0)]
    return sorted(rows[np.unique(cells[:, rows], axis=1, return_index=True)[1]].tolist())


def _position(body: Sheet, row: int, columns: tuple[int, int], site: str) -> Position | None:
    cells = [body.texts[body.codes[column, row]] for column in columns]
    if NO_VALUE.issuperset(cells):
        return None
    position = [0.0, 0.0]
    for axis, (column, cell) in enumerate(zip(columns, cells, strict=True)):
        try:
            position[axis] = _degrees(cell, ("NS", "EW")[axis])
            checked_position(site, (position[0], position[1]))
        except InputError as error:
            raise InputError(f"{body.place(row, column)}: {error}") from None
    return position[0], position[1]


def is_degrees(cell: str) -> bool:
    """Tell whether a cell holds an angle."""
    return _match_degrees(cell) is not None


def _match_degrees(cell: str) -> re.Match[str] | None:
    return _DEGREES.fullmatch("".join(cell.split()).replace(",", ".").replace("−", "-"))


def _degrees(cell: str, sides: str) -> float:
    """Read `42.5`, `42,5`, `42.5 N` or `42°30'N`."""
    match = _match_degrees(cell)
    side = (match["before"] or match["after"] or "").upper() if match else ""
    if not match or side not in sides:
        kind = "latitude" if sides == "NS" else "longitude"
        raise InputError(f"{cell!r} is no {kind}. Write degrees, as in 42.85.")
    parts = (float(match[part] or 0) for part in ("degrees", "minutes", "seconds"))
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    return -degrees if match["sign"] == "-" or side == sides[1] else degrees
