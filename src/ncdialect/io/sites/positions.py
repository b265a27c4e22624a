"""Read the positions and groups of sites from the columns of a table."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.labels import clean_name
from ncdialect._util.numerals import UNSIGNED, as_number
from ncdialect.data.geometry import Position, checked_position
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import NOTE
from ncdialect.io.sites.names import warn_of_near_twins
from ncdialect.io.sites.stray_positions import stray_positions
from ncdialect.io.tables.sheet import Sheet

PLACE_ROLES = ("lat", "lon", "group")
_DEGREES = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[+-])? ?(?P<degrees>{UNSIGNED})"
    rf"(?:(?: ?[°:] ?| )(?P<minutes>{UNSIGNED})"
    rf"(?:(?: ?[':] ?| )(?P<seconds>{UNSIGNED})(?: ?(?:\"|''))?| ?')?| ?°)?"
    r" ?(?P<after>[NSEW])?",
    re.IGNORECASE,
)
_PLAIN_SIGNS = str.maketrans(",−–º˚′’´″”", ".--°°'''\"\"")


def places_in(
    body: Sheet, roles: Mapping[str, int], sites: Sequence[str], site: Ints, verbatim: bool
) -> SiteMap:
    """Read each site's position and group, from rows that may repeat them."""
    coordinates, groups = {}, {}
    if "lat" in roles and "lon" in roles:
        coordinates = _positions(body, (roles["lat"], roles["lon"]), sites, site, verbatim)
    if "group" in roles:
        rows = _distinct_rows(body, site, [roles["group"]])
        names = zip(
            site[rows].tolist(), body.decoded(body.codes[roles["group"], rows]), strict=True
        )
        given = [(sites[row], group) for row, group in names if verbatim or group not in NO_VALUES]
        if len(dict(given)) == len(given):  # Otherwise the column groups items, not sites.
            groups = dict(given)
    if not verbatim:
        warn_of_near_twins(body.name, map(clean_name, dict.fromkeys(groups.values())), "groups")
    return SiteMap(coordinates, groups)


def _positions(
    body: Sheet, columns: tuple[int, int], sites: Sequence[str], site: Ints, verbatim: bool
) -> dict[str, Position]:
    """Leave out and name the positions that are slips. One would distort every map and score."""
    found: dict[str, Position] = {}
    first_row: dict[str, int] = {}
    for row in _distinct_rows(body, site, columns):
        name = sites[site[row]]
        if position := _position(body, row, columns, name):
            first_row.setdefault(name, row)
            if found.setdefault(name, position) != position:
                raise InputError(
                    f"{body.place(row, columns[0])}: {name!r} is at {position} here, "
                    f"but at {found[name]} in an earlier row."
                )
    strays = {} if verbatim else stray_positions(found)
    for name, (latitude, _) in found.items():
        if abs(latitude) > 90 and name not in strays:
            raise InputError(
                f"{body.place(first_row[name], columns[0])}: The latitude of {name!r} is "
                f"{latitude}, outside ±90 degrees. Are the two swapped?"
            )
    for fault in dict.fromkeys(strays.values()):
        names = [name for name in strays if strays[name] == fault]
        warn(
            f"{body.name}: {'each of ' * (len(names) > 1)}{listed(names, 10)} {fault}, so it "
            "stays out of maps and of scores against geography. Correct the position. "
            f"If it is right, put it in a table whose first line is '{NOTE} verbatim'."
        )
    return {name: position for name, position in found.items() if name not in strays}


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
    """Read a position, and let one pass that may prove to be swapped, such as (116, 40)."""
    latitude, longitude = cells = [body.texts[body.codes[column, row]] for column in columns]
    if NO_VALUES.issuperset(cells):
        return None
    axis = 0
    try:
        north = parse_degrees(latitude, "NS")
        axis = int(abs(north) <= 180)
        east = parse_degrees(longitude, "EW")
        if 90 < abs(north) <= 180 and abs(east) <= 90:
            return north, east
        axis = int(abs(north) <= 90)
        return checked_position(site, (north, east))
    except InputError as error:
        raise InputError(f"{body.place(row, columns[axis])}: {error}") from None


def is_degrees(cell: str) -> bool:
    """Tell whether a cell holds an angle: `42.5`, `42,5`, `42.5 N`, `42°30'N` or `42 30 N`."""
    return _match(cell) is not None


def are_degrees(cells: Sequence[str]) -> bool:
    """Tell whether a column has angles, and no projected coordinates."""
    is_projected = any(re.match(r"-?(?:\d{4}|[4-9]\d\d)", cell) for cell in cells)
    return any(map(is_degrees, cells)) and not is_projected


def parse_degrees(cell: str, sides: str) -> float:
    """Read a latitude, whose `sides` are `"NS"`, or a longitude, with `"EW"`."""
    if cell.removeprefix("-").replace(".", "", 1).isdecimal():
        return float(cell)
    match = _match(cell)
    fault = f"{cell!r} is no {'latitude' if sides == 'NS' else 'longitude'}"
    side = ((match["before"] or "") + (match["after"] or "")).upper() if match else ""
    if not match or side not in ("", *sides):
        raise InputError(f"{fault}. Write degrees, as in 42.85.")
    parts = [part for part in match.group("degrees", "minutes", "seconds") if part]
    numbers = [as_number(part, b"") or 0.0 for part in parts]
    if max([0, *numbers[1:]]) >= 60 or not "".join(["0", *parts[:-1]]).isdigit():
        raise InputError(
            f"{fault}: minutes and seconds lie under 60, and only the last part has decimals."
        )
    degrees = sum(number / 60**place for place, number in enumerate(numbers))
    return -degrees if match["sign"] == "-" or side == sides[1] else degrees


def _match(cell: str) -> re.Match[str] | None:
    match = _DEGREES.fullmatch(" ".join(cell.translate(_PLAIN_SIGNS).split()))
    # With no sign of an angle, `7 5` could as well be 7.5 or 75.
    is_bare_pair = match and re.fullmatch(r"[+-]?\d+ [\d.]+", match[0])
    return None if is_bare_pair else match
