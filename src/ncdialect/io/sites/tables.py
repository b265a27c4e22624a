"""Read coordinates and groups from the columns of a table."""

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.labels import clean_name, numbered
from ncdialect.data.geometry import Position
from ncdialect.errors import InputError, listed
from ncdialect.io.headers import find_roles, header_key
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import Options, column_option, columns_option
from ncdialect.io.sites.degrees import is_degrees, parse_degrees
from ncdialect.io.sites.places import (
    Places,
    latitude_fault,
    position_or_swapped,
    warn_of_near_twins,
)
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet

PLACE_ROLES = ("lat", "lon", "group")


def read_site_table(tables: Iterable[Delimited], options: Options) -> Places:
    """Read the first sheet that has coordinates or groups, or else one with other attributes."""
    tried = []
    for table in tables:
        tried.append((table, sheet := Sheet.of(table)))
        if found := _find_header(sheet, options.columns):
            return _read_sites(table, sheet, *found, options)
    for table, sheet in tried:
        if found := _find_header_of_attributes(sheet, options.columns):
            return _read_sites(table, sheet, *found, options)
    sheet = tried[0][1]
    raise InputError(
        f"{sheet.name} needs a header with a column of site names, and lat and lon or a group. "
        f"It starts with {listed(sheet.row(0))}. "
        f"Add the header, or name others with {columns_option({'lat': 'HEADER', 'lon': 'HEADER'})}."
    )


def _read_sites(
    table: Delimited, sheet: Sheet, header: int, roles: Mapping[str, int], options: Options
) -> Places:
    body, headers = sheet.below(header), sheet.row(header)
    if not len(body):
        raise InputError(f"{sheet.name} has a header but no sites.")
    body.refuse_ragged(roles["site"] + 1, int(sheet.lengths[header]))
    sites, site = body.names(roles["site"], "site")
    table.refuse_non_text(sites, are_forms=False)
    first = np.unique(site, return_index=True)[1]
    repeats = {
        sites[site[row]]: f"{body.place(row, roles['site'])}: duplicate site {sites[site[row]]!r}, "
        f"already in row {body.rows[first[site[row]]]}. Each needs its own name."
        for row in np.flatnonzero(first[site] != np.arange(len(body)))[::-1].tolist()
    }
    body = body.take(first)
    verbatim = options.verbatim or Options().with_notes(sheet.comments()).verbatim
    places = places_in(body, roles, sites, np.arange(len(body)), verbatim, defer_faults=True)
    return attrs.evolve(
        places,
        attributes=attributes_in(body, headers, roles.values(), sites),
        faults={**places.faults, **repeats},
        headers=headers,
    )


def attributes_in(
    body: Sheet, headers: Sequence[str], used: Iterable[int], sites: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Return what the named columns that have no role say of each row's site."""
    columns = sorted({column for column, name in enumerate(headers) if name}.difference(used))
    attributes: dict[str, dict[str, str]] = {}
    for column, name in zip(columns, numbered([headers[c] for c in columns]), strict=True):
        for site, cell in zip(sites, body.decoded(body.codes[column]), strict=True):
            if cell not in NO_VALUES:
                attributes.setdefault(site, {})[name] = cell
    return attributes


def _find_header_of_attributes(
    sheet: Sheet, named: Mapping[str, str]
) -> tuple[int, dict[str, int]] | None:
    """Two columns of fractions are likelier to be coordinates under unknown headers."""
    for row, header in sheet.headers():
        roles = site_roles(header, named)
        if "site" in roles and sum(map(bool, header)) > 1:
            sample = sheet.take(slice(row + 1, row + 1 + HEADER_ROWS))
            angles = sum(
                any(is_degrees(cell) and not cell.isdigit() for cell in sample.decoded(codes))
                for codes in sample.codes
            )
            return None if angles > 1 else (row, roles)
    return None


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
    body: Sheet,
    roles: Mapping[str, int],
    sites: Sequence[str],
    site: Ints,
    verbatim: bool = False,
    defer_faults: bool = False,
) -> Places:
    """Read each site's position and group, from rows that may repeat them.

    With `defer_faults`, a bad position is an error only once its site proves to be wanted.
    """
    coordinates: dict[str, Position] = {}
    groups, faults, off_globe = {}, {}, {}
    if "lat" in roles and "lon" in roles:
        columns = roles["lat"], roles["lon"]
        for row in _distinct_rows(body, site, columns):
            name = sites[site[row]]
            try:
                position = _position(body, row, columns, name)
            except InputError as error:
                if not defer_faults:
                    raise
                faults[name] = str(error)
                continue
            if position and abs(position[0]) > 90:
                off_globe[name] = f"{body.place(row, columns[0])}: {latitude_fault(name, position)}"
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
            if verbatim or group not in NO_VALUES
        ]
        groups = dict(given)
        if len(groups) < len(given):  # The column groups items, not sites.
            groups = {}
    if not verbatim:
        warn_of_near_twins(body.name, map(clean_name, dict.fromkeys(groups.values())), "groups")
    return Places(
        body.name, sites, coordinates, groups, faults=faults, off_globe=off_globe, verbatim=verbatim
    )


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
    if NO_VALUES.issuperset(cells):
        return None
    position = [0.0, 0.0]
    for axis, (column, cell) in enumerate(zip(columns, cells, strict=True)):
        try:
            position[axis] = parse_degrees(cell, ("NS", "EW")[axis])
            if axis or abs(position[0]) > 90:
                checked = position_or_swapped(site, (position[0], position[1]))
        except InputError as error:
            raise InputError(f"{body.place(row, column)}: {error}") from None
    return checked
