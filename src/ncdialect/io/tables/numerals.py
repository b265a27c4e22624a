"""Rows of distances as text. JSON's numbers are the same, and orjson is ten times as fast."""

import math
import re
from collections.abc import Callable, Iterable

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.errors import InputError

_UNKNOWN = (b"", b"na", b"nan", b"n/a", b"#n/a", b"-", b"?")
_NUMERALS = b"0123456789.eE+-"
_OTHER_MARK = {b",": b".", b".": b","}
_GROUPED = {
    b",": re.compile(rb"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    b".": re.compile(rb"-?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_GROUPED_BY_SPACES = re.compile(r"-?\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d+)?")
_DECIMAL = re.compile(rb"-?\d*([.,])\d+(?:[eE][+-]?\d+)?")


def format_numbers(values: Floats, delimiter: bytes) -> bytes:
    """Write the shortest digits that read back exactly, and `NA` for an unknown distance."""
    import orjson

    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].replace(b",", delimiter).replace(b"null", b"NA")


def thousands_mark(name: str, rows: Iterable[bytes], delimiter: bytes) -> bytes:
    """Return the mark that groups thousands in a file. The first cell such as `0.5` settles it.

    >>> thousands_mark("m.tsv", [b"0 950 1.200"], b" "), thousands_mark("m.tsv", [b"0.5"], b" ")
    (b'.', b',')
    """
    doubtful: set[bytes] = set()  # Such as 1,200, which may be 1.2 too.
    seen = []
    for row in rows:
        seen.append(row)
        for cell in map(bytes.strip, row.split(delimiter)) if b"." in row or b"," in row else ():
            mark = next((mark for mark, form in _GROUPED.items() if form.fullmatch(cell)), None)
            decimal = _DECIMAL.fullmatch(cell)
            if mark and decimal:
                doubtful.add(cell)
            elif mark:
                return mark
            elif decimal:
                return _OTHER_MARK[decimal[1]]
    if not doubtful:
        return b","
    cells = (cell.strip() for row in seen for cell in row.split(delimiter))
    whole = {float(cell) for cell in cells if cell.isdigit()} - {0}
    return _mark_beside_whole_numbers(name, doubtful, whole)


def _mark_beside_whole_numbers(name: str, doubtful: set[bytes], whole: set[float]) -> bytes:
    """Decide where every mark has three digits after it."""
    example = min(doubtful)
    mark = example[-4:-3]
    as_decimals = [float(cell.replace(b",", b".")) for cell in doubtful]
    # With fixed decimals 950 would be 950,000, and without them 1,200 would be 1,2.
    ends_in_zero = any(cell.endswith(b"0") for cell in doubtful)
    dwarfed = bool(whole) and max(whole) >= 100 and max(as_decimals) < max(whole) / 10
    lies_above = bool(whole) and min(whole) >= 100 and min(as_decimals) < min(whole) / 10
    if all(mark in cell for cell in doubtful):
        if max(whole, default=0) >= 1000 and not ends_in_zero:
            return _OTHER_MARK[mark]
        if 100 <= max(whole, default=0) < 1000 and (ends_in_zero or (dwarfed and mark == b",")):
            return mark
        if mark == b"." and not (dwarfed or lies_above):
            return b","
    raise InputError(
        f"{name}: {example.decode()} may be {example.replace(mark, b'').decode()} or "
        f"{float(example.replace(b',', b'.'))}. Save the numbers without thousands separators, "
        "or with other than three decimals."
    )


def parse_numbers(
    text: bytes, delimiter: bytes, locate: Callable[[int], str], thousands: bytes
) -> list[float]:
    """Read the numbers between delimiters. `locate` names the place of the nth."""
    import orjson

    if text and thousands not in text and not text.translate(None, _NUMERALS + delimiter):
        try:
            return list(orjson.loads(b"[" + text.replace(delimiter, b",") + b"]"))
        except orjson.JSONDecodeError:
            pass  # Such as `.5`, which the loop below reads.
    numbers = []
    for place, cell in enumerate(text.split(delimiter)):
        number = as_number(cell, thousands)
        if number is None:
            shown = cell.decode(errors="replace")[:40]
            raise InputError(f"{locate(place)}: {shown!r} is not a distance.")
        numbers.append(number)
    return numbers


def as_number(cell: bytes, thousands: bytes = b",") -> float | None:
    """Read one distance, with a decimal point or comma. An unknown one is NaN."""
    text = cell.decode(errors="replace").strip().replace("−", "-")
    cell = (re.sub(r"[\s'’]", "", text) if _GROUPED_BY_SPACES.fullmatch(text) else text).encode()
    for mark, grouped in _GROUPED.items():
        if (mark == thousands or not _DECIMAL.fullmatch(cell)) and grouped.fullmatch(cell):
            cell = cell.replace(mark, b"")
    if cell.lower() in _UNKNOWN:
        return math.nan
    try:
        number = float(cell.replace(b",", b"."))
    except ValueError:
        return None
    return number if math.isfinite(number) and b"_" not in cell else None
