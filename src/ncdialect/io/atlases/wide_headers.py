"""Find the header of a wide table, and the column that names its rows."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect.errors import InputError, listed, warn
from ncdialect.io.atlases.contents import (
    Content,
    content_of,
    lacks_phonetics,
    phonetic_share,
    sample_of,
)
from ncdialect.io.atlases.likeness import BLOCK, odds_of_rows, strangers
from ncdialect.io.headers import SYNONYMS, header_key, topic_of
from ncdialect.io.options import (
    IGNORE,
    Options,
    column_option,
)
from ncdialect.io.sites.places import Places, count_known
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet

OF_SITES = ("site", "name", "speaker")
OF_ITEMS = ("item", "gloss")

_ROW_NUMBER = re.compile(r"\d+(?:\.\d*|[a-z)])?")


class HoldsDistancesError(InputError):
    """A table that was given as forms is a distance matrix."""

    @classmethod
    def of(cls, name: str) -> "HoldsDistancesError":
        return cls(f"{name} holds distances between sites, not forms. Read it with read_matrix.")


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
    # PHYLIP and L04 begin with the number of sites, and other matrices have spaces for tabs.
    first, last = sheet.row(rows[0] if len(rows) else 0)[0], sheet.row(-1)[0]
    if len(used) < 2 <= len(rows) and (
        first.isdecimal() or re.search(r" (?:\.?\d[\d.,eE-]*|NA|NaN|nan)$", last)
    ):
        raise HoldsDistancesError.of(sheet.name)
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
    numbers = list(filter(None, sheet.row(rows[top])))
    if numbers == list(map(str, range(1, len(numbers) + 1))) and top + 2 < len(rows):
        top += bool(has_corner[top + 1])  # The columns are numbered above their names.
    return int(rows[top - (top > 0 and _is_subheader(sheet.row(rows[top])))])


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
    forms = sum(header_key(cell) in SYNONYMS["form"] for cell in cells[:BLOCK])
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


def label_column(
    header: list[str], body: Sheet, given: Mapping[int, str], site_files: Sequence[Places]
) -> tuple[int, list[int]]:
    """Return the column that labels the rows, and the running numbers before it."""
    named = [column for column, role in given.items() if role in ("site", "item")]
    is_filled = np.count_nonzero(body.codes, axis=1)
    used = [
        column
        for column, name in enumerate(header)
        if (is_filled[column] or header_key(name) in SYNONYMS["site"])
        and (column in named or column not in given)
    ]
    if not used:
        raise InputError(f"{body.name} has no column left to name its rows.")
    skipped = []
    while len(used) > 2 and used[0] not in named and _counts_labels(header, body, *used[:2]):
        skipped.append(used.pop(0))
    if named:
        return named[0], skipped
    if (
        count_known(body.decoded(body.codes[used[0]]), site_files)
        and topic_of(header[used[0]]) != "speaker"
    ):
        return used[0], skipped
    if len(used) > 3 and not skipped and _is_gloss_after_numbers(header, body, used):
        return used[1], used[:1]
    later = (column for column in used[1:] if _has_better_labels(header, body, column, used[0]))
    return next(later, used[0]), skipped


def _is_gloss_after_numbers(header: list[str], body: Sheet, used: list[int]) -> bool:
    """Where rows are numbered items, the next column has glosses or the first site's forms."""
    first, second = used[:2]
    names, topic = sample_of(body, second), topic_of(header[first])
    is_numbered = all(re.fullmatch(r"\D{0,2}\d+\D?", cell) for cell in sample_of(body, first))
    if not is_numbered or topic in OF_SITES or len(set(names)) < max(0.9 * len(names), 3):
        return False
    block = used[1 : BLOCK + 1]
    if (
        content_of(names) in (Content.PHONETICS, Content.NUMBERS)
        or odds_of_rows(body, block[1:]) < 2
    ):
        return False
    if not header[second] or topic_of(header[second]) in OF_ITEMS or strangers(body, block)[0]:
        return True
    if topic in OF_ITEMS:
        return False
    raise InputError(
        f"{body.name}: {header[second]!r}, with {listed(names, 3)}, may be a site or name the "
        f"items. If it is a site, pass {column_option('item', first + 1)}; "
        f"if not, {column_option('item', header[second])}."
    )


def _has_better_labels(header: list[str], body: Sheet, column: int, first: int) -> bool:
    """Tell whether a later column names the rows, where the first has codes, speakers or forms."""
    key, topic = header_key(header[column]), topic_of(header[first])
    is_gloss = key in SYNONYMS["item"] or topic_of(header[column]) == "gloss"
    if not (key in SYNONYMS["site"] or is_gloss) or topic in OF_ITEMS or not header[first]:
        return False
    own, before = (content_of(sample_of(body, c)) for c in (column, first))
    names, others = (len(np.unique(body.codes[c])) for c in (column, first))
    if is_gloss:
        cells = sample_of(body, first)
        are_forms = (
            not topic and phonetic_share(cells) > 0.5 and not any(c[0].isupper() for c in cells)
        )
        return (
            (are_forms or (topic in ("number", "code", "of forms") and column <= first + 2))
            and own is not Content.PHONETICS
            and names >= 0.9 * len(body)
        )
    if topic == "site":
        return own is Content.NAMES and names > others
    if key == "site":
        return own is not Content.PHONETICS or topic not in OF_SITES
    is_described = topic == "speaker" or before is not Content.NAMES or names > others
    return (
        own is Content.NAMES
        and is_described
        and (topic in ("speaker", "period") or names >= others)
    )


def _counts_labels(header: list[str], body: Sheet, first: int, second: int) -> bool:
    """Tell whether a column only numbers the names in the next."""
    cells = sample_of(body, first)
    if sum(bool(_ROW_NUMBER.fullmatch(cell)) for cell in cells) < 0.8 * len(cells):
        return False
    topic, following = topic_of(header[first]), topic_of(header[second])
    if topic in ("speaker", "period") or (
        topic == "site" and header_key(header[first]) in SYNONYMS["site"]
    ):
        return False
    names = sample_of(body, second)
    content = content_of(names)
    if not header[second] or header_key(header[second]) == "unnamed0":
        return True
    if following in (*OF_SITES, *OF_ITEMS):
        return content is not Content.PHONETICS or following == "site" or body.counts_rows(first)
    # Under an unknown header, names are all different and not written as the forms are.
    if len(set(names)) < 0.9 * len(names) or len(names) < 3:
        return False
    forms = [content_of(sample_of(body, c)) for c in range(second + 1, len(header))[-5:]]
    is_plain = content is Content.LETTERS and len(names) > 5 and set(forms) == {Content.PHONETICS}
    return is_plain or (content is Content.NAMES and Content.NAMES not in forms)
