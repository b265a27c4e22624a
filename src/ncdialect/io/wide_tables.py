"""Read tables with a cell for each site and item, as Gabmap and LED-A have them."""

import re
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, factorise
from ncdialect._util.labels import numbered
from ncdialect.errors import InputError, warn
from ncdialect.io.contents import NUMBER, Content, content_of, phonetic_share, sample_of
from ncdialect.io.degrees import is_degrees
from ncdialect.io.entries import Entries, by_header
from ncdialect.io.headers import SYNONYMS, find_roles, header_key, topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import (
    ATTRIBUTE,
    IGNORE,
    ITEMS_IN_ROWS,
    SITES_IN_ROWS,
    SPEECH,
    Options,
    columns_option,
    find_column,
    option,
)
from ncdialect.io.places import Places, count_known
from ncdialect.io.sheet import HEADER_ROWS, Sheet
from ncdialect.io.site_tables import PLACE_ROLES
from ncdialect.io.speakers import Lines, rows_of
from ncdialect.io.speech_columns import speech_or_not

_OF_SITES = ("site", "name", "speaker")
_OF_ITEMS = ("item", "gloss")
_ROW_NUMBER = re.compile(r"\d+(?:\.\d*|[a-z)])?")
_BLOCK = 40
_CLEAR, _OVERWHELMING = 4, 10


class HoldsDistancesError(InputError):
    """A table that was given as forms is a distance matrix."""

    @classmethod
    def of(cls, name: str) -> "HoldsDistancesError":
        return cls(f"{name} holds distances between sites, not forms. Read it with read_matrix.")


def read_wide(sheet: Sheet, options: Options, site_files: Sequence[Places]) -> Entries:
    """Read a wide table, whichever way round it is."""
    header, body = _header_and_body(sheet, options)
    given = options.roles_in(sheet.name, header)
    header, body, given = _with_one_header(header, body, given)
    labels, skipped = _label_column(header, body, given, site_files)
    columns = [c for c in range(len(header)) if c != labels and (header[c] or body.codes[c].any())]
    given = dict.fromkeys(skipped, IGNORE) | given
    if not (options.is_exact or options.layout):
        _refuse_distances(body, header, labels, columns)
    layout = _layout(body, header, labels, columns, given, options, site_files)
    if layout == SITES_IN_ROWS:
        return _read_sites_in_rows(body, header, labels, columns, given, options)
    if misplaced := set(given.values()) - {"item", SPEECH, IGNORE}:
        raise InputError(
            f"{sheet.name} has an item in each row, so no column can be the {min(misplaced)}. "
            f"If its rows are sites, pass {option('layout', SITES_IN_ROWS)}."
        )
    roles = _roles(body, header, columns, given, options, are_sites=True)
    sites = [column for column in columns if roles[column] == SPEECH]
    body = body.take(np.flatnonzero(body.codes[[labels, *sites]].any(axis=0)))  # No section titles.
    body.names(labels, "item")  # Refuses a row with no name.
    items = ["", *body.decoded(body.codes[labels])]
    turned = body.turned(sites, [header[column] for column in sites])
    entries = _read_sites_in_rows(turned, items, 0, range(1, len(items)), {}, options)
    described = {
        name: role for name, role in entries.columns.items() if role not in (SPEECH, "site")
    }
    named = by_header(header, {labels: "item", **roles}) | described
    return attrs.evolve(entries, layout=ITEMS_IN_ROWS, columns=named)


def _read_sites_in_rows(
    body: Sheet,
    header: list[str],
    labels: int,
    columns: Sequence[int],
    given: Mapping[int, str],
    options: Options,
) -> Entries:
    chosen = {find_column(header, name) for name in options.by}.intersection(columns)
    told = {c: ATTRIBUTE for c in columns if c in chosen and not phonetic_share(sample_of(body, c))}
    roles = _roles(body, header, columns, {**told, **given}, options, are_sites=False) | {
        labels: "site"
    }
    if not options.is_exact:
        roles |= _place_roles(body, header, roles, given)
    described = [c for c, role in roles.items() if role == ATTRIBUTE and c not in given]
    speech = [column for column in columns if roles[column] == SPEECH]
    sites, site = body.names(labels, "site")
    if len(sites) < len(body):
        _refuse_long(body, header, options)
    rows = rows_of(Lines(body, header, roles, described, sites, site, None), options)
    speaker = rows.row if rows.speaker is None else rows.speaker
    if len(np.unique(speaker)) < len(body):
        body.refuse_repeats(labels, "site", speaker, _other_readings(options))
    cells = body.codes[speech]
    item, line = np.nonzero(cells)
    return Entries(
        body,
        rows.labels,
        numbered([header[column] for column in speech]),
        rows.row[line],
        item,
        cells[cells != 0],
        lambda entry: body.place(line[entry], speech[item[entry]]),
        SITES_IN_ROWS,
        by_header(header, {**roles, **rows.roles}),
        speaker=None if rows.speaker is None else rows.speaker[line],
        homes=rows.homes,
        places=rows.places,
        notes=rows.notes,
    )


def _roles(
    body: Sheet,
    header: list[str],
    columns: Sequence[int],
    given: Mapping[int, str],
    options: Options,
    are_sites: bool,
) -> dict[int, str]:
    if options.is_exact:
        roles = {column: given.get(column, SPEECH) for column in columns}
    else:
        is_categorical = options.notation is not None and options.notation.name == "categorical"
        roles = speech_or_not(
            body, header, columns, given, are_sites=are_sites, is_categorical=is_categorical
        )
    for column in columns:
        if roles[column] == SPEECH and not header[column]:
            row = int(np.flatnonzero(body.codes[column])[0])
            raise InputError(
                f"{body.place(row, column)}: {body.row(row)[column]!r} is in a column "
                "with no name in the header."
            )
    return roles


def _header_and_body(sheet: Sheet, options: Options) -> tuple[list[str], Sheet]:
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
    if len(used) < 2 <= len(rows) and (first.isdecimal() or re.search(r" \d[\d.e-]*$", last)):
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
    return not name or (topic_of(name) in (*_OF_SITES, "item") and " " not in name)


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
    forms = sum(header_key(cell) in SYNONYMS["form"] for cell in cells[:_BLOCK])
    return forms > max(1, sum(map(bool, cells[:_BLOCK])) / 5)


def _with_one_header(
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


def _label_column(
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
    later = (column for column in used[1:] if _has_better_labels(header, body, column, used[0]))
    return next(later, used[0]), skipped


def _has_better_labels(header: list[str], body: Sheet, column: int, first: int) -> bool:
    """Tell whether a later column names the rows, where the first has codes, speakers or forms."""
    key, topic = header_key(header[column]), topic_of(header[first])
    is_gloss = key in SYNONYMS["item"] or topic_of(header[column]) == "gloss"
    if not (key in SYNONYMS["site"] or is_gloss) or topic in _OF_ITEMS or not header[first]:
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
        return own is not Content.PHONETICS or topic not in _OF_SITES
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
    if following in (*_OF_SITES, *_OF_ITEMS):
        return content is not Content.PHONETICS or following == "site" or body.counts_rows(first)
    # Under an unknown header, names are all different and not written as the forms are.
    if len(set(names)) < 0.9 * len(names) or len(names) < 3:
        return False
    forms = [content_of(sample_of(body, c)) for c in range(second + 1, len(header))[-5:]]
    is_plain = content is Content.LETTERS and len(names) > 5 and set(forms) == {Content.PHONETICS}
    return is_plain or (content is Content.NAMES and Content.NAMES not in forms)


def _refuse_distances(body: Sheet, header: list[str], labels: int, columns: list[int]) -> None:
    names = set(body.decoded(body.codes[labels]))
    if len(names) > 1 and names == {header[column] for column in columns}:
        cells = set(body.decoded(np.unique(body.codes[columns][:_BLOCK, :_BLOCK]))) - NO_VALUES
        if all(re.fullmatch(NUMBER, cell) for cell in cells):
            raise HoldsDistancesError.of(body.name)


def _layout(
    body: Sheet,
    header: list[str],
    labels: int,
    columns: list[int],
    given: Mapping[int, str],
    options: Options,
    site_files: Sequence[Places],
) -> str:
    """The user decides, then a site file, then the corner and the cells, which must agree."""
    named = {"site": SITES_IN_ROWS, "item": ITEMS_IN_ROWS}.get(given.get(labels, ""))
    if {"site", "item"} <= set(given.values()) or {named, options.layout} >= {
        SITES_IN_ROWS,
        ITEMS_IN_ROWS,
    }:
        raise InputError(
            f"{body.name}: the rows of a wide table are either sites or items. "
            "For a table with a row per form, name its form column too."
        )
    if stated := options.layout or named or (SITES_IN_ROWS if options.is_exact else None):
        return stated
    down = count_known(body.decoded(body.codes[labels]), site_files)
    across = count_known(header, site_files)
    if across != down:
        return ITEMS_IN_ROWS if across > down else SITES_IN_ROWS
    corner = topic_of(re.split(r"[\\/]", header[labels])[0])
    by_corner = ITEMS_IN_ROWS if corner in _OF_ITEMS else SITES_IN_ROWS
    by_cells, lead = _layout_by_cells(body, [c for c in columns if c not in given])
    if corner in ("site", "speaker", *_OF_ITEMS):
        if by_cells == by_corner or lead < _OVERWHELMING:
            return by_corner
    elif IGNORE in map(given.get, range(labels)) and lead < _CLEAR:  # A number and a label.
        is_gloss = header[0] and content_of(sample_of(body, labels)) is Content.LETTERS
        return by_cells if lead > 1 else ITEMS_IN_ROWS if is_gloss else SITES_IN_ROWS
    elif by_cells == SITES_IN_ROWS or lead < _CLEAR / 2:
        return SITES_IN_ROWS
    elif lead >= _CLEAR:
        return ITEMS_IN_ROWS
    _refuse_long(body, header, options)
    raise InputError(
        f"{body.name}: by their forms, rows such as {body.row(0)[labels]!r} seem to be "
        f"{by_cells.partition('-')[0]}, but the corner {header[labels]!r} does not say so. "
        f"Pass {option('layout', by_cells)} or {option('layout', by_corner)}."
    )


def _layout_by_cells(body: Sheet, columns: list[int]) -> tuple[str, float]:
    """The forms of an item often begin alike. Return the layout, and how many times likelier."""
    block = body.codes[columns[-_BLOCK:], :_BLOCK]
    texts = ["" if text in NO_VALUES else text for text in body.decoded(block.ravel())]
    starts = [text if text[:1].isdigit() else text.lstrip("[/ˈ'\"")[:4] for text in texts]
    start = factorise(["", *starts])[1][1:].reshape(block.shape)  # columns x rows

    def alike(lines: Ints) -> tuple[int, int]:
        """Count the pairs of cells in one line that are alike, and all such pairs."""
        both = (
            (lines[:, :, None] > 0)
            & (lines[:, None] > 0)
            & np.tri(lines.shape[1], k=-1, dtype=bool)
        )
        return int((both & (lines[:, :, None] == lines[:, None])).sum()), int(both.sum())

    (in_rows, of_rows), (in_columns, of_columns) = alike(start.T), alike(start)
    if not (of_rows and of_columns):
        return SITES_IN_ROWS, 0
    # Two pairs are granted to the other side, so that a few alike cells decide nothing.
    ratio = of_rows / of_columns
    for_items = in_rows / (in_columns * ratio + 2 * max(ratio, 1))
    for_sites = in_columns / (in_rows / ratio + 2 * max(1 / ratio, 1))
    return (ITEMS_IN_ROWS, for_items) if for_items > for_sites else (SITES_IN_ROWS, for_sites)


def _refuse_long(body: Sheet, header: list[str], options: Options) -> None:
    """A narrow table in which two columns cross is a long one, with headers that are not known."""
    used = np.flatnonzero(body.codes.all(axis=1)).tolist()
    if options.layout or body.is_turned or not 3 <= len(used) <= 6:
        return
    kinds = {column: len(np.unique(body.codes[column])) for column in used}

    def pairs(first: int, second: int) -> int:
        return len(np.unique(body.codes[[first, second]].T, axis=0))

    spoken = [c for c in used if content_of(sample_of(body, c)) is Content.PHONETICS]
    form = (spoken or used)[-1]
    names = [column for column in used if column != form and 1 < kinds[column] < len(body)][:2]
    if len(names) < 2 or len(spoken) > 1 or pairs(*names) < 0.5 * kinds[names[0]] * kinds[names[1]]:
        return
    if "speaker" in map(topic_of, header) or "period" in map(topic_of, header):
        return
    # A form comes again within an item, and seldom within a site.
    item, site = sorted(names, key=lambda column: (pairs(column, form), -column))
    has_header = header[site] not in body.decoded(body.codes[site])
    guess = {"site": site, "item": item, "form": form}
    named = {role: header[c] if has_header and header[c] else c + 1 for role, c in guess.items()}
    raise InputError(
        f"{body.name} seems to have a row per form, but no header says which column is which. "
        f"If {body.row(0)[site]!r} is a site and {body.row(0)[item]!r} an item, "
        f"pass {columns_option(named)}."
    )


def _other_readings(options: Options) -> str:
    if options.layout:
        return ""
    whole = columns_option(dict.fromkeys(("site", "item", "form"), "HEADER"))
    return f" If the table has a row per form, name its columns: {whole}."


def _place_roles(
    body: Sheet, header: list[str], roles: Mapping[int, str], given: Mapping[int, str]
) -> dict[int, str]:
    """Find positions and groups among the attributes. Projected coordinates are no degrees."""
    names = [
        name if roles.get(c) == ATTRIBUTE and c not in given else ""
        for c, name in enumerate(header)
    ]
    found = find_roles(names, {}, [role for role in PLACE_ROLES if role not in given.values()])
    axes = {role: column for column, role in given.items()} | found
    if not (
        {"lat", "lon"} <= axes.keys() and all(_in_degrees(body, axes[a]) for a in ("lat", "lon"))
    ):
        found = {role: column for role, column in found.items() if role == "group"}
    return {column: role for role, column in found.items()}


def _in_degrees(body: Sheet, column: int) -> bool:
    cells = sample_of(body, column)
    return any(map(is_degrees, cells)) and not any(
        re.match(r"-?(?:\d{4}|[4-9]\d\d)", c) for c in cells
    )
