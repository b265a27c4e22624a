"""Numbers as people and programs write them: one grammar for distances, counts and attributes."""

import math
import re
from collections.abc import Callable, Iterable

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.errors import InputError

_SPACES = " \xa0\u2009\u202f'’"
_GROUPS = r"[1-9]\d{{0,2}}(?:[{}]\d{{3}})+(?:[{}]\d+)?".format
_PLAIN = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
UNSIGNED = f"(?:{_GROUPS(',', '.')}|{_GROUPS('.', ',')}|{_GROUPS(_SPACES, '.,')}|{_PLAIN})"
"""A pattern for digits, with any marks for thousands and a decimal point or comma."""
NUMBER = f"[-+−]?{UNSIGNED}"
QUANTITY = rf"{NUMBER}(?: ?(?:%|Hz|dB|ms)| (?:k?m|s))?"
"""A pattern for a number with any unit. `3s` is a gloss, so metres and seconds need a space."""

_NUMBER, _UNGROUPED = re.compile(NUMBER), re.compile(f"[-+−]?{_PLAIN}")
_UNKNOWN = ("", "na", "nan", "n/a", "#n/a", "-", "?")
_FOR_PYTHON = str.maketrans(",−", ".-", _SPACES)
_NUMERALS = b"0123456789.eE+-"
_OTHER_MARK = {b",": b".", b".": b","}
_GROUPED = {
    m: re.compile(f"[-+−]?{_GROUPS(m.decode(), o.decode())}") for m, o in _OTHER_MARK.items()
}


def as_number(cell: str | bytes, thousands: bytes = b",") -> float | None:
    """Read a number, or return `None`. A mark for an unknown one, such as `NA`, is NaN.

    `thousands` only decides what could be either, as 1,200 could.

    >>> [as_number(cell) for cell in ("0,5", "1,200", "1.200", "1.200,5", "−1 200", "1_0")]
    [0.5, 1200.0, 1.2, 1200.5, -1200.0, None]
    """
    text = (cell if isinstance(cell, str) else cell.decode(errors="replace")).strip()
    if not _NUMBER.fullmatch(text):
        return math.nan if text.lower() in _UNKNOWN else None
    mark = _grouping_mark(text)
    if mark and (mark == thousands or not _UNGROUPED.fullmatch(text)):
        text = text.replace(mark.decode(), "")
    number = float(text.translate(_FOR_PYTHON))
    return number if math.isfinite(number) else None


def is_doubtful(text: str) -> bool:
    """Tell whether a number's one mark may be decimal or group thousands, as in 1,200."""
    return bool(_grouping_mark(text) and _UNGROUPED.fullmatch(text))


def _grouping_mark(text: str) -> bytes:
    return next((mark for mark, grouped in _GROUPED.items() if grouped.fullmatch(text)), b"")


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
            if is_doubtful(text := cell.decode(errors="replace")):
                doubtful.add(text.replace("−", "-").encode())
            elif mark := _grouping_mark(text):
                return mark
            elif _NUMBER.fullmatch(text) and (decimal := re.search(rb"[.,](?=\d)", cell)):
                return _OTHER_MARK[decimal[0]]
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
    """Read the distances between delimiters. `locate` names the place of the nth.

    Most rows are JSON's numbers too, which orjson reads ten times as fast.
    """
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
