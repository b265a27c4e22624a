"""Read coordinates and groups from the columns of a table."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import permutations

import attrs
import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.labels import clean_name, numbered
from ncdialect.data.geometry import Position
from ncdialect.errors import InputError, Question
from ncdialect.io.headers import find_roles, header_key
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import OF_SITE_FILES, Options, find_column
from ncdialect.io.sites.degrees import is_degrees, parse_degrees
from ncdialect.io.sites.places import (
    Places,
    latitude_fault,
    position_or_swapped,
    warn_of_near_twins,
)
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet
from ncdialect.io.tables.table import Table

PLACE_ROLES = ("lat", "lon", "group")


def read_site_table(file: InputFile, options: Options, takes_numbers: bool) -> tuple[Places, bool]:
    """Read the first sheet that has coordinates or groups, or else one with other attributes.

    Columns that go by number are this table's if it `takes_numbers`, or needs them for want of
    headers. Also return whether they were.
    """
    given = [(role, column) for role, column in options.assigned if role in OF_SITE_FILES]
    numbers = [(role, column) for role, column in given if isinstance(column, int)]
    named = Options(assigned=tuple(given)).without(numbers)
    tried = []
    for delimited in file.tables.values():
        table = Table.of(Sheet.of(delimited), named)
        roles = site_roles(table.header, named.columns)
        lacks_headers = dict(numbers).keys() - {"site"} and not roles.keys() >= {"lat", "lon"}
        if is_numbered := bool(numbers and (takes_numbers or lacks_headers)):
            table = Table.of(table.sheet, Options(assigned=tuple(given)))
            found = Options(assigned=tuple(numbers)).roles_in(table.name, table.header)
            roles = {
                r: c for r, c in site_roles(table.header, named.columns).items() if c not in found
            }
            roles |= {role: column for column, role in found.items()}
        tried.append((not roles.keys() & PLACE_ROLES, not roles, table, roles, delimited))
        if not tried[-1][0]:
            break
    *_, table, roles, delimited = min(tried, key=lambda one: one[:2])
    _refuse_unknown_axes(table, roles)
    is_named = "site" in roles and (
        dict(numbers).get("site") == roles["site"] + 1 if is_numbered else False
    )
    is_named |= (
        "site" in named.columns and find_column(table.header, named.columns["site"]) is not None
    )
    verbatim = options.with_notes(table.sheet.comments()).verbatim
    places = places_of(table, roles, verbatim, is_named)
    delimited.refuse_non_text(places.sites, are_forms=False)
    return places, is_numbered


def _refuse_unknown_axes(table: Table, roles: Mapping[str, int]) -> None:
    """Ask about columns of degrees, unless both axes have their role."""
    lacking = [axis for axis in ("lat", "lon") if axis not in roles]
    shown = table.without_header() if table.starts_with_data() and not roles else table
    head = shown.body.take(slice(HEADER_ROWS))
    angles = [
        column
        for column in shown.columns
        if column not in roles.values()
        and any(is_degrees(cell) and not cell.isdigit() for cell in head.column(column))
    ]
    if not lacking or (lacking[1:] and roles and ("group" in roles or len(angles) < 2)):
        return
    question = Question(
        f"{table.name} needs a header with a column of site names, and lat and lon or a group. "
        f"It has no column {' or '.join(lacking)}.",
        [
            (
                " and ".join(f"{shown.title(c)} is {axis}" for axis, c in axes),
                {"columns": {axis: shown.option_for(column) for axis, column in axes}},
            )
            for columns in permutations(angles[:3], len(lacking))
            for axes in [list(zip(lacking, columns, strict=True))]
        ],
    )
    question.columns = shown.listing()
    raise question


def places_of(
    table: Table, roles: Mapping[str, int], verbatim: bool, is_named: bool = False
) -> Places:
    """Read a table with a row per site. Unless it `is_named`, other columns may name them too."""
    free = [column for column in table.columns if column not in roles.values()]
    # A column of running numbers names the sites only where there is no other.
    free.sort(key=lambda column: table.body.counts_rows(column))
    if "site" not in roles and not free:
        raise InputError(f"{table.name} has no column of site names.")
    first = roles["site"] if "site" in roles else free.pop(0)
    table.check_rows(first + 1)

    def read(column: int) -> Places:
        body = table.body.take(table.body.codes[column] != 0) if column != first else table.body
        sites, site = body.names(column, "site")
        repeats = {sites[key]: fault for key, fault in body.repeats(column, "site", site).items()}
        body = body.take(np.unique(site, return_index=True)[1])
        used = {role: c for role, c in roles.items() if c != column} | {"site": column}
        places = places_in(body, used, sites, np.arange(len(body)), verbatim, defer_faults=True)
        return attrs.evolve(
            places,
            attributes=attributes_in(body, table.header, used.values(), sites),
            faults={**places.faults, **repeats},
            headers=table.header,
        )

    columns = [] if is_named else [*free, *(roles[role] for role in roles.keys() & {"group"})]
    others = [
        (list(map(clean_name, table.body.column(column))), partial(read, column))
        for column in columns
        if 2 * table.body.n_values(column) > len(table.body)
    ]
    return attrs.evolve(read(first), others=others)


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
