"""Read the positions and groups of sites from the columns of a table."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import clean_name, folded_name
from ncdialect._util.numerals import UNSIGNED, as_number
from ncdialect.data.site_map import Position, checked_position, on_sphere
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import NOTE
from ncdialect.io.tables.sheet import Sheet, grouped

PLACE_ROLES = ("lat", "lon", "group")
Places = tuple[dict[str, Position], dict[str, str]]
"""The positions and the groups of some sites."""
_DEGREES = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[+-])? ?(?P<degrees>{UNSIGNED})"
    rf"(?:(?: ?[°:] ?| )(?P<minutes>{UNSIGNED})"
    rf"(?:(?: ?[':] ?| )(?P<seconds>{UNSIGNED})(?: ?(?:\"|''))?| ?')?| ?°)?"
    r" ?(?P<after>[NSEW])?",
    re.IGNORECASE,
)
_PLAIN_SIGNS = str.maketrans(",−–º˚′’´″”", ".--°°'''\"\"")
_OPEN_SEA = 4.5  # Degrees. There is no land this near to 0, 0, so sites there are a made-up grid.
_LEAST_OTHERS = 3
_OUTSIDE = 2  # The survey area reaches this many times the median distance from its middle.
_GAIN = 8  # Swapping must bring a site this many times nearer to its nearest neighbour.


def places_in(
    body: Sheet, roles: Mapping[str, int], sites: Sequence[str], site: Ints, verbatim: bool
) -> Places:
    """Read each site's position and group, from rows that may repeat them."""
    coordinates, groups = {}, {}
    if "lat" in roles and "lon" in roles:
        coordinates = _positions(body, (roles["lat"], roles["lon"]), sites, site, verbatim)
    if "group" in roles:
        codes, rows = body.codes[roles["group"]], _distinct_rows(body, site, [roles["group"]])
        given = [(sites[site[row]], body.texts[codes[row]]) for row in rows]
        given = [(name, group) for name, group in given if verbatim or group not in NO_VALUES]
        if len(dict(given)) == len(given):  # Otherwise the column groups items, not sites.
            groups = dict(given)
    seen: dict[str, str] = {}  # Where a name is typed again in every row, a slip splits it in two.
    for name in map(clean_name, () if verbatim else dict.fromkeys(groups.values())):
        if len(key := folded_name(name)) > 2 and seen.setdefault(key, name) != name:
            warn_of_twins(body.name, seen[key], name, "groups")
            break
    return coordinates, groups


def warn_of_twins(file: str, name: str, other: str, kind: str) -> None:
    warn(f"{file}: {name!r} and {other!r} were read as two {kind}. Are they one?")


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
    """Return the first row of each set of values that a site has."""
    first = grouped(site, *body.codes[list(columns)])[0]
    return list(first[body.codes[:, first][list(columns)].any(axis=0)].tolist())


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


def as_angle(cell: str) -> re.Match[str] | None:
    """Match the parts of an angle: `42.5`, `42,5`, `42.5 N`, `42°30'N` or `42 30 N`."""
    text = " ".join(cell.translate(_PLAIN_SIGNS).split())
    # With no sign of an angle, `7 5` could as well be 7.5 or 75.
    return None if re.fullmatch(r"[+-]?\d+ [\d.]+", text) else _DEGREES.fullmatch(text)


def are_degrees(cells: Sequence[str]) -> bool:
    """Tell whether a column has angles, and no projected coordinates."""
    is_projected = any(re.match(r"-?(?:\d{4}|[4-9]\d\d)", cell) for cell in cells)
    return any(map(as_angle, cells)) and not is_projected


def parse_degrees(cell: str, sides: str) -> float:
    """Read a latitude, whose `sides` are `"NS"`, or a longitude, with `"EW"`."""
    if cell.removeprefix("-").replace(".", "", 1).isdecimal():
        return float(cell)
    match = as_angle(cell)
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


def stray_positions(coordinates: Mapping[str, Position]) -> dict[str, str]:
    """Return each site whose position is a slip, with a few words that say which.

    Being far from the others is no fault, as an island or a colony is. A position counts as swapped
    only if swapping it back brings it from far away into the middle of the other sites.

    >>> valais = {"Bex": (46.25, 7.01), "Sion": (46.23, 7.36), "Ayer": (46.18, 7.6)}
    >>> stray_positions(valais | {"Saxon": (7.18, 46.15), "Colony": (-32.2, -58.2)})
    {'Saxon': 'seems to have its latitude and longitude swapped'}
    """
    sites = list(coordinates)
    positions = np.array(list(coordinates.values()), float).reshape(-1, 2)
    placed = np.flatnonzero(positions.any(axis=1))
    found = {}
    if len(sites) > max(len(placed), 1):
        others = positions[placed]  # 0, 0 may be one more point of a grid, as in a simulation.
        is_grid = len(others) and (others == others.round()).all()
        reach = max(_OPEN_SEA, np.hypot(*np.ptp(others, axis=0)) if is_grid else 0)
        if np.hypot(*others.T).min(initial=np.inf) > reach:
            found = {s: "is at 0, 0, in the open sea" for s in sites if not any(coordinates[s])}
    for row in placed[_swapped(positions[placed])]:
        found[sites[row]] = "seems to have its latitude and longitude swapped"
    return found


def _swapped(positions: Floats) -> list[int]:
    """Return the rows of `positions` (sites × 2) that belong among the others once swapped."""
    if len(positions) <= _LEAST_OTHERS:
        return []
    given, swapped = on_sphere(positions), on_sphere(positions[:, ::-1])
    middle = _median(given)
    distance = np.linalg.norm(given - middle, axis=1)
    spread = _median(distance)
    off_globe = np.abs(positions[:, 0]) > 90
    is_nearer = np.linalg.norm(swapped - middle, axis=1) < distance
    suspect = (distance > _OUTSIDE * spread) & is_nearer
    suspect = off_globe | (suspect & (np.abs(positions[:, 1]) <= 90))
    others = given[~suspect]
    if len(others) < max(_LEAST_OTHERS, len(positions) / 2):
        return []
    rows = []
    for row in np.flatnonzero(suspect).tolist():
        far, near = (np.linalg.norm(others - own[row], axis=1).min() for own in (given, swapped))
        fits = near <= _OUTSIDE * spread
        if fits and (off_globe[row] or far > max(_GAIN * near, spread)):
            rows.append(row)
    return rows


def _median(values: Floats) -> Floats:
    """`np.median` would import numpy.ma, which takes longer than reading a small atlas."""
    return np.asarray(np.sort(values, axis=0)[len(values) // 2])
