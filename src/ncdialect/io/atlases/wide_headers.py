"""Find the header of a wide table."""

import re

import numpy as np

from ncdialect.errors import InputError, warn
from ncdialect.io.atlases.contents import (
    lacks_phonetics,
    phonetic_share,
)
from ncdialect.io.atlases.likeness import BLOCK
from ncdialect.io.headers import OF_ITEMS, OF_SITES, SYNONYMS, header_key, topic_of
from ncdialect.io.options import IGNORE, Options
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet

# A row that has `wort` or `mot` again and again holds the forms of that item.
_SUBHEADERS = {*SYNONYMS["form"]}.difference(SYNONYMS["item"]) | {"word"}


def header_and_body(sheet: Sheet, options: Options) -> tuple[list[str], Sheet]:
    """Return a name for each column, and the rows of data."""
    top = _find_header(sheet)
    body = sheet.below(top)
    if not len(body):
        raise InputError(f"{sheet.name} has no forms: it needs a header, and rows under it.")
    if _is_data(sheet, top, body, options):
        return [f"column {n + 1}" for n in range(len(sheet.codes))], sheet.take(~sheet.commented)
    header, shift = _aligned_header(sheet, top, body)
    width = max(column for column, name in enumerate(header) if name) + 1
    body.refuse_ragged(width, int(sheet.lengths[top]) + shift)
    return header, body


def _find_header(sheet: Sheet) -> int:
    """The header is the first row that spans the table; those above it are titles."""
    rows = np.flatnonzero(~sheet.commented)[:HEADER_ROWS]
    filled = sheet.codes[:, rows] != 0
    used = np.flatnonzero(filled.any(axis=1))
    if len(used) < 2:
        raise InputError(
            f"{sheet.name} is no table of forms: it needs columns, "
            "split by tabs, commas or semicolons."
        )
    spans = filled[used[1:]].sum(axis=0)
    has_corner = np.array(list(map(_is_corner, sheet.decoded(sheet.codes[used[0], rows]))))
    # A row that spans just half is the header, unless a likelier one follows.
    likely = has_corner | ~np.append(has_corner[1:], False)
    top = int(np.argmax(2 * spans + likely > spans.max()))
    if top + 2 < len(rows) and has_corner[top + 1] and _is_overline(sheet, *rows[top : top + 2]):
        top += 1
    if rows[top] and not has_corner[top] and _is_header_with_hash(sheet, rows[top] - 1):
        return int(rows[top] - 1)
    return int(rows[top - (top > 0 and _is_subheader(sheet.row(rows[top])))])


def _is_overline(sheet: Sheet, row: int, following: int) -> bool:
    """Above their names, columns may be numbered, or have a title over each few."""
    cells, names = list(filter(None, sheet.row(row))), sheet.row(following)
    if cells == list(map(str, range(1, len(cells) + 1))):
        return True
    is_header = header_key(names[0]) in (*SYNONYMS["site"], *SYNONYMS["item"])
    return (
        is_header
        and not sheet.row(row)[0]
        and len(set(cells)) < 0.7 * len(set(names) - {""})
        and not _is_subheader(names)
    )


def _is_header_with_hash(sheet: Sheet, row: int) -> bool:
    """A header looks like a comment if it starts with `#site`, or with `#` over row numbers."""
    corner, below = sheet.row(row)[0], sheet.row(row + 1)[0]
    if not sheet.commented[row] or np.count_nonzero(sheet.codes[:, row]) < len(sheet.codes) - 1:
        return False
    is_named = (
        bool(re.fullmatch(r"\D?\d+\.?", below))
        if corner == "#"
        else _is_corner(corner.lstrip("# "))
    )
    return is_named and bool(sheet.codes[1:, row].any())


def _is_corner(name: str) -> bool:
    return not name or (topic_of(name) in (*OF_SITES, "item") and " " not in name)


def _is_data(sheet: Sheet, top: int, body: Sheet, options: Options) -> bool:
    """Where the sites go by number, a first row whose cells come again below is no header."""
    if not isinstance(dict(options.assigned).get("site"), int):
        return False
    first = sheet.codes[:, [top]]
    return bool(((body.codes == first) & (first != 0)).any(axis=1).mean() > 0.25)


def _aligned_header(sheet: Sheet, top: int, body: Sheet) -> tuple[list[str], int]:
    """Return a name for each column, and 1 if the corner cell was absent."""
    header = sheet.row(top)
    past = int(np.flatnonzero(sheet.codes[:, top])[-1]) + 1
    if _is_corner(header[0]) or past == len(header) or _is_subheader(body.row(0)):
        return header, 0
    if 2 * np.count_nonzero(body.lengths > sheet.lengths[top]) <= len(body):
        if 2 * np.count_nonzero(body.codes[past]) <= len(body):
            return header, 0
        warn(
            f"{sheet.place(top, past)}: the last column has no name, so the header was read as "
            f"lacking its corner, with {header[0]!r} over column 2. Add the corner to confirm."
        )
    return ["", *header[:-1]], 1


def _is_subheader(cells: list[str]) -> bool:
    """Under each name, a second header has the same few words: `form, cog, form, cog`."""
    forms = sum(header_key(cell) in _SUBHEADERS for cell in cells[:BLOCK])
    return forms > max(1, sum(map(bool, cells[:BLOCK])) / 5)


def has_glosses_on_top(body: Sheet, labels: int) -> bool:
    """Tell whether the row under the header names the items again, and is no site."""
    names = body.row(0)
    label = names.pop(labels)
    if len(body) < 3 or (label and topic_of(label) not in OF_ITEMS):
        return False
    names, forms = list(filter(None, names)), list(filter(None, body.row(1) + body.row(2)))
    is_language = topic_of(body.row(1)[labels]) == "gloss"
    return topic_of(label) == "item" or (
        not is_language and lacks_phonetics(names, phonetic_share(forms))
    )


def with_one_header(
    header: list[str], body: Sheet, given: dict[int, str]
) -> tuple[list[str], Sheet, dict[int, str]]:
    """Of the columns under one name, keep that which a second header calls the form."""
    below = body.row(0)
    if len(body) < 2 or not _is_subheader(below):
        return header, body, given
    keys = list(map(header_key, below))
    form = next(name for name in (*SYNONYMS["form"][1:], "form") if keys.count(name) > 1)
    first = next(column for column, key in enumerate(keys) if keys.count(key) > 1 and key)
    names, roles, above = [], {}, ""
    for column, (upper, lower) in enumerate(zip(header, below, strict=True)):
        above = upper or above
        if column < first or keys[column] == form:
            names.append(above if column >= first else lower or upper)
        else:
            names.append(f"{above} {lower}")
            roles[column] = IGNORE
    return names, body.take(slice(1, None)), roles | given
