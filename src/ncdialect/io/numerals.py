"""Rows of distances as text. JSON's numbers are the same, and orjson is ten times as fast."""

import math
from collections.abc import Callable

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.errors import InputError

_UNKNOWN = (b"", b"na", b"nan", b"n/a", b"#n/a", b"-", b"?")
_NUMERALS = b"0123456789.eE+-"


def format_numbers(values: Floats, delimiter: bytes) -> bytes:
    """Write the shortest digits that read back exactly, and `NA` for an unknown distance."""
    import orjson

    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].replace(b",", delimiter).replace(b"null", b"NA")


def parse_numbers(text: bytes, delimiter: bytes, locate: Callable[[int], str]) -> list[float]:
    """Read the numbers between delimiters. `locate` names the place of the nth."""
    import orjson

    if text and not text.translate(None, _NUMERALS + delimiter):
        try:
            return list(orjson.loads(b"[" + text.replace(delimiter, b",") + b"]"))
        except orjson.JSONDecodeError:
            pass  # Such as `.5`, which the loop below reads.
    numbers = []
    for place, cell in enumerate(text.split(delimiter)):
        number = as_number(cell)
        if number is None:
            shown = cell.decode(errors="replace")[:40]
            raise InputError(f"{locate(place)}: {shown!r} is not a distance.")
        numbers.append(number)
    return numbers


def as_number(cell: bytes) -> float | None:
    """Read one distance, with a decimal point or comma. An unknown one is NaN."""
    cell = cell.replace(b"\xc2\xa0", b" ").strip()
    if cell.lower() in _UNKNOWN:
        return math.nan
    try:
        number = float(cell.replace(b",", b"."))
    except ValueError:
        return None
    return number if math.isfinite(number) and b"_" not in cell else None
