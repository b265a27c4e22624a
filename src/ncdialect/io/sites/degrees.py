"""Angles as people write them: `42.5`, `42,5`, `42.5 N`, `42°30'N` and `42 30 N`."""

import re

from ncdialect.errors import InputError

_NUMBER = r"\d+(?:\.\d*)?"
_DEGREES = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[+-])? ?(?P<degrees>(?:{_NUMBER}|\.\d+)(?:e[+-]?\d+)?)"
    rf"(?:(?: ?[°:] ?| )(?P<minutes>{_NUMBER})"
    rf"(?:(?: ?[':] ?| )(?P<seconds>{_NUMBER})(?: ?(?:\"|''))?| ?')?| ?°)?"
    r" ?(?P<after>[NSEW])?",
    re.IGNORECASE,
)
_PLAIN = re.compile(rf"-?{_NUMBER}")
_PLAIN_SIGNS = str.maketrans(",−–º˚′’´″”", ".--°°'''\"\"")


def is_degrees(cell: str) -> bool:
    """Tell whether a cell holds an angle."""
    return _match(cell) is not None


def parse_degrees(cell: str, sides: str) -> float:
    """Read a latitude, whose `sides` are `"NS"`, or a longitude, with `"EW"`."""
    if _PLAIN.fullmatch(cell):
        return float(cell)
    match = _match(cell)
    fault = f"{cell!r} is no {'latitude' if sides == 'NS' else 'longitude'}"
    side = ((match["before"] or "") + (match["after"] or "")).upper() if match else ""
    if not match or side not in ("", *sides):
        raise InputError(f"{fault}. Write degrees, as in 42.85.")
    parts = [part for part in match.group("degrees", "minutes", "seconds") if part]
    if any(float(part) >= 60 for part in parts[1:]) or not "".join(["0", *parts[:-1]]).isdigit():
        raise InputError(
            f"{fault}: minutes and seconds lie under 60, and only the last part has decimals."
        )
    degrees = sum(float(part) / 60**place for place, part in enumerate(parts))
    return -degrees if match["sign"] == "-" or side == sides[1] else degrees


def _match(cell: str) -> re.Match[str] | None:
    match = _DEGREES.fullmatch(" ".join(cell.translate(_PLAIN_SIGNS).split()))
    # With no sign of an angle, `7 5` could as well be 7.5 or 75.
    is_bare_pair = match and re.fullmatch(r"[+-]?\d+ [\d.]+", match[0])
    return None if is_bare_pair else match
