"""Angles as people write them: `42.5`, `42,5`, `42.5 N`, `42°30'N` and `42 30 N`."""

import re

from ncdialect.errors import InputError
from ncdialect.io.tables.numerals import UNSIGNED, as_number

_DEGREES = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[+-])? ?(?P<degrees>{UNSIGNED})"
    rf"(?:(?: ?[°:] ?| )(?P<minutes>{UNSIGNED})"
    rf"(?:(?: ?[':] ?| )(?P<seconds>{UNSIGNED})(?: ?(?:\"|''))?| ?')?| ?°)?"
    r" ?(?P<after>[NSEW])?",
    re.IGNORECASE,
)
_PLAIN_SIGNS = str.maketrans(",−–º˚′’´″”", ".--°°'''\"\"")


def is_degrees(cell: str) -> bool:
    """Tell whether a cell holds an angle."""
    return _match(cell) is not None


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
