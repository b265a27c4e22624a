"""Distance matrices as lists, with a row for each pair of sites."""

import re
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import places_of
from ncdialect._util.numerals import as_number, parse_numbers, thousands_mark
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.headers import find_roles, header_key
from ncdialect.io.matrices.lines import empty_matrix
from ncdialect.io.options import Options
from ncdialect.io.tables.sheet import Sheet, grouped
from ncdialect.io.tables.table import Table

MAX_PAIR_COLUMNS = 64

_DISTANCE_HEADERS = ("distance", "dist", "ncd", "difference", "dissimilarity")
_SAMPLE_ROWS = 20


class PairList(NamedTuple):
    """The rows of pairs, their two columns of sites, and the columns that may hold distances."""

    header: list[str]
    body: Sheet
    first: int
    second: int
    numeric: list[int]


def find_pairs(sheet: Sheet) -> PairList | None:
    """Find two columns that name the same sites, and numbers beside them."""
    if not 3 <= len(sheet.codes) <= MAX_PAIR_COLUMNS:
        return None
    table = Table.of(sheet, Options())
    sample = table.body.take(slice(_SAMPLE_ROWS))
    numeric = [column for column in range(len(sheet.codes)) if _are_numbers(sample, column)]
    if not numeric:
        return None
    names = table.header
    if names[numeric[-1]] and as_number(names[numeric[-1]]) is not None:
        table = table.without_header()
    header, body = table.header, table.body
    body = body.take(np.count_nonzero(body.codes, axis=0) > 1)  # Without footnotes.
    used = np.flatnonzero(body.codes.any(axis=1)).tolist()
    if len(used) < 3:
        return None
    edge = sample.column(used[0])
    if len(set(edge)) == len(edge) and set(edge) <= set(names[used[0] + 1 :]):
        return None  # A square table.
    for first in used[: 1 + (used[0] in numeric)]:  # Row numbers or distances may come first.
        for second in used[used.index(first) + 1 :]:
            others = [c for c in numeric if c > second] or [c for c in numeric if c < first]
            pairs = PairList(header, body, first, second, others)
            is_counter = others == used[:1] and body.counts_rows(used[0])
            if others and not is_counter and _name_the_same_sites(pairs, len(used)):
                return pairs
    return None


def _are_numbers(sample: Sheet, column: int) -> bool:
    """Most will do, so that a slip is named as one."""
    cells = [cell for cell in sample.column(column) if cell]
    numbers = sum(as_number(cell) is not None for cell in cells)
    return 2 * numbers > len(cells) and any(map(str.isdigit, "".join(cells)))


def _name_the_same_sites(pairs: PairList, width: int) -> bool:
    """An atlas also has columns that overlap, such as numbered sites and items, or codes."""
    body, codes = pairs.body, pairs.body.codes[[pairs.first, pairs.second]]
    times = np.array([np.bincount(own, minlength=len(body.texts)) for own in codes])
    shared, named = np.count_nonzero(times.all(axis=0)), np.count_nonzero(times.any(axis=0))
    is_headed = width == 3 and header_key(pairs.header[pairs.numeric[-1]]) in _DISTANCE_HEADERS
    are_pairs = 2 * np.count_nonzero(codes[0] != codes[1]) >= len(body)
    if not (shared and are_pairs and (3 * shared >= named or is_headed)):
        return False
    both_repeat = times.max(axis=1).min() > 1
    if as_number(body.texts[codes[1, 0]]) is None:
        return bool(both_repeat or width == 3)
    low, high = np.sort(codes.astype(np.int64), axis=0)
    distinct_pairs = len(np.unique((low * len(body.texts) + high)[low != high]))
    is_complete = distinct_pairs >= 0.9 * named * (named - 1) / 2
    is_long_table = len(find_roles(pairs.header, {}, ("site", "item"))) == 2
    return bool(both_repeat and is_complete and named - shared <= 2 and not is_long_table)


def read_pairs(pairs: PairList) -> tuple[list[str], Floats]:
    """Fill a matrix. A pair that is listed once counts both ways, and one never listed is NaN."""
    header, body, *_, numeric = pairs
    headed = [column for column in numeric if header_key(header[column]) in _DISTANCE_HEADERS]
    if len(headed or numeric) > 1:
        shown = listed(header[column] or f"column {column + 1}" for column in numeric)
        raise InputError(
            f"{body.name} lists pairs of sites with the numbers {shown}. "
            "Head just one of these columns 'distance'."
        )
    (column,) = headed or numeric
    if any(header):
        body.refuse_ragged(0, int(np.flatnonzero(header)[-1]) + 1)
    firsts, first = body.names(pairs.first, "site")
    seconds, second = body.names(pairs.second, "site")
    # In a lower triangle the first site stands only in the second column.
    labels = list(dict.fromkeys(seconds + firsts if seconds[0] not in firsts else firsts + seconds))
    rows, cell = grouped(body.codes[column])  # Each distinct cell is read once.
    text = "\0".join(body.decoded(body.codes[column, rows])).encode()
    mark = thousands_mark(body.name, [text], b"\0")
    numbers = parse_numbers(text, b"\0", lambda n: body.place(rows[n], column), mark)
    known = np.flatnonzero(~np.isnan(distances := np.array(numbers, float)[cell]))
    first = places_of(firsts, labels)[first[known]]
    second = places_of(seconds, labels)[second[known]]
    values = empty_matrix(body.name, len(labels))
    np.fill_diagonal(values, 0)
    values[second, first] = values[first, second] = distances[known]
    for clash in np.flatnonzero(values[first, second] != distances[known])[:1].tolist():
        raise InputError(
            f"{body.place(known[clash], column)}: {labels[first[clash]]!r} and "
            f"{labels[second[clash]]!r} have another distance in a later row. "
            "A list of pairs needs one row for each pair."
        )
    # A slip in one name makes a further site, which lacks most of its pairs.
    if (unknown := np.count_nonzero(np.isnan(values), axis=1)).any():
        warn(
            f"{body.name} has no distance for {unknown.sum() // 2:,} pairs, which stay unknown. "
            f"{labels[unknown.argmax()]!r} lacks the most: {unknown.max()} of {len(labels) - 1}."
        )
    if re.search("(?i)(?<!dis)simil|cognat|shared|ähnlich", header[column]):
        np.fill_diagonal(values, np.nan)  # Which way such numbers run is for the user to say.
    return labels, values
