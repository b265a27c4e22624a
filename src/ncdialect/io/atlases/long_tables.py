"""Read tables with a row per variant: long tables, and LingPy's and EDICTOR's word lists."""

from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Bools, Ints, factorise
from ncdialect._util.labels import ATTRIBUTE_PREFIX, folded_name
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.atlases.contents import Content, are_years, content_of, phonetic_share, sample_of
from ncdialect.io.atlases.entries import RawCells, by_header
from ncdialect.io.atlases.frequencies import counts_in
from ncdialect.io.atlases.speakers import Lines, combined, is_constant, rows_of
from ncdialect.io.headers import SYNONYMS, find_roles, header_key, topic_of
from ncdialect.io.options import (
    ATTRIBUTE,
    IGNORE,
    LONG,
    SPEECH,
    Options,
    column_option,
    find_column,
    no_column,
)
from ncdialect.io.sites.places import Places
from ncdialect.io.tables.sheet import Sheet

NO_HEADER = -1

_NEEDED = ("site", "item", "form")
_TRUE = ("true", "1", "yes")
# Where no column has a role's usual name, the first of these topics stands in.
_STAND_INS = {"site": ("site", "speaker", "name"), "item": ("item", "gloss"), "form": ("form",)}
_RARELY = 0.1


def find_long_header(sheet: Sheet, options: Options) -> tuple[int, dict[str, int]] | None:
    """Return the row that names a site, an item and a form, and the column of each role."""
    if options.layout not in (None, LONG):
        return None
    closest: tuple[int, dict[str, int]] = 0, {}
    for row, header in sheet.headers():
        names = list(filter(None, header))
        if row and len(set(names)) < 0.75 * len(names):
            continue  # The forms of one item, such as `woord`, `wort` and `ort`.
        roles = _roles_by_name(header, options)
        roles |= _last_role(sheet, row, roles, options)
        if all(role in roles for role in _NEEDED) and len(names) > 2:
            if _lacks_header(sheet, row, roles, options):
                return NO_HEADER, roles
            if _is_wide(sheet, row, roles, options):
                return None
            return row, roles | {"site": _site_column(sheet, row, roles, options)}
        if len(roles) > len(closest[1]):
            closest = row, roles
    if options.layout == LONG or {"form", "segments", "count"} & dict(options.assigned).keys():
        row, roles = closest
        lacking = next((role for role in _NEEDED if role not in roles), "form")
        remedy = f"Name the {lacking}'s column with {column_option(lacking)}."
        name = dict(options.assigned).get(lacking, lacking)
        raise no_column(f"{sheet.name}, row {sheet.rows[row]}", name, sheet.row(row), remedy)
    return None


def _roles_by_name(header: list[str], options: Options) -> dict[str, int]:
    """A form column of -1 means that there are only segments."""
    given = [(role, find_column(header, own)) for role, own in options.assigned]
    roles = {role: column for role, column in given if column is not None and role in SYNONYMS}
    taken = {column for _, column in given}
    free = ["" if column in taken else name for column, name in enumerate(header)]
    # The site may have been named for the site file alone.
    named = dict(options.assigned).keys() - {"site"}
    open_roles = [role for role in SYNONYMS if role not in roles and role not in named]
    roles |= find_roles(free, {}, open_roles)
    if "segments" in roles and "form" in open_roles:
        roles.setdefault("form", -1)
    lacking = [role for role in _NEEDED if role not in roles]
    for role in lacking if len(lacking) == 1 and lacking[0] in open_roles else ():
        topics = ["" if c in roles.values() else topic_of(name) for c, name in enumerate(free)]
        for topic in filter(topics.__contains__, _STAND_INS[role]):
            roles.setdefault(role, topics.index(topic))
    return roles


def _last_role(
    sheet: Sheet, row: int, roles: Mapping[str, int], options: Options
) -> dict[str, int]:
    """Where two roles are named and one header is unknown, it has the third, if the cells agree."""
    lacking = [role for role in _NEEDED if role not in roles]
    if len(lacking) != 1 or lacking[0] in dict(options.assigned):
        return {}
    header, body = sheet.row(row), sheet.take(slice(row + 1, None))
    unknown = [c for c, name in enumerate(header) if name and not topic_of(name)]
    if len(unknown) != 1 or unknown[0] in roles.values():
        return {}
    found = {**roles, lacking[0]: unknown[0]}
    site, item = (body.codes[found[role]] for role in ("site", "item"))
    sites, items, cells = (
        len(np.unique(site)),
        len(np.unique(item)),
        len(np.unique(combined(site, item))),
    )
    return found if min(sites, items) > 1 and cells > max(0.6 * sites * items, sites, items) else {}


def _site_column(sheet: Sheet, row: int, roles: Mapping[str, int], options: Options) -> int:
    """Where each language has several names under it, those are its villages."""
    keys = list(map(header_key, sheet.row(row)))
    site = roles["site"]
    is_language = keys[site] in ("language", "dialect", "variety")
    if not is_language or "name" not in keys or options.assigned or options.by:
        return site
    if keys.index("name") in roles.values():
        return site
    languages, names = sheet.codes[[site, keys.index("name")], row + 1 :]
    are_villages = is_constant(languages, names) and not is_constant(names, languages)
    return keys.index("name") if are_villages else site


def _lacks_header(sheet: Sheet, row: int, roles: Mapping[str, int], options: Options) -> bool:
    """Where columns go by number, a first row whose site or item comes again is no header."""
    if not all(isinstance(dict(options.assigned).get(role), int) for role in _NEEDED):
        return False
    names = sheet.below(row).codes[[roles["site"], roles["item"]]]
    return bool((names == sheet.codes[[roles["site"], roles["item"]], row, None]).any())


def _is_wide(sheet: Sheet, row: int, roles: Mapping[str, int], options: Options) -> bool:
    """A wide table may well have items such as `village`, `word` and `answer`."""
    keys = list(map(header_key, sheet.row(row)))
    if options.layout or {"item", "form"} <= set(keys) or "form" in dict(options.assigned):
        return False
    body = sheet.take(slice(row + 1, None))
    if sum(map(bool, keys[1:])) < len(_NEEDED) or len(body) < 2:
        return False
    site, item = body.codes[roles["site"]], body.codes[roles["item"]]
    if len(np.unique(body.codes[0])) == len(body) and roles["site"] == 0:
        return len(np.unique(item)) > 1 or len(keys) > 2 * len(_NEEDED)
    # In a long table the names of items are not phonetic, and sites and items cross.
    is_spoken = phonetic_share(sample_of(body, roles["item"])) > 0.5
    is_crossed = len(body) > max(len(np.unique(site)), len(np.unique(item)))
    has_labels = topic_of(keys[0]) in ("site", "name") or not (keys[0] or body.counts_rows(0))
    pairs = len(np.unique(combined(site, item)))
    is_labelled = has_labels and len(np.unique(body.codes[0])) == len(body)
    return is_labelled and (is_spoken or not is_crossed or 2 * pairs < len(body))


def read_long(
    sheet: Sheet, top: int, found: Mapping[str, int], options: Options, site_files: Sequence[Places]
) -> RawCells:
    """Read the rows under a long table's header. `found` has the columns of the usual roles."""
    if top == NO_HEADER:
        body, header = sheet.take(~sheet.commented), [""] * len(sheet.codes)
    else:
        body, header = sheet.below(top), sheet.row(top)
    needed = max(found.get(role, 0) for role in (*_NEEDED, "segments")) + 1
    body.refuse_ragged(needed, len(header) if top == NO_HEADER else int(sheet.lengths[top]))
    if not len(body):
        raise InputError(f"{sheet.name} has no forms.")
    sites, site = body.names(found["site"], "site")
    items, item = body.names(found["item"], "item")
    notes: list[str] = []
    if not options.verbatim:
        sites, site = _without_slips(body, sites, site, item, "sites", notes)
        items, item = _without_slips(body, items, item, site, "items", notes)
    roles, described = _all_roles(body, header, found, site, item, options)
    rows = rows_of(Lines(body, header, roles, described, sites, site, item), options, site_files)
    column = {role: column for column, role in roles.items()}
    forms = [column for column, role in roles.items() if role == "form"]
    # Further columns of forms are further variants: the table's lines are taken once for each.
    line = np.tile(np.arange(len(body)), len(forms)) if len(forms) > 1 else slice(None)
    segments = None
    if "segments" in column:
        segments = np.pad(body.codes[column["segments"]], (0, len(body) * len(forms[1:])))
    count = column.get("count")
    answer = (rows.row if rows.speaker is None else rows.speaker).astype(np.int64) * len(
        items
    ) + item
    return RawCells(
        body,
        rows.labels,
        items,
        rows.row[line],
        item[line],
        body.codes[forms].ravel() if forms else np.zeros(len(body), np.int32),
        lambda i: body.place(i % len(body), forms[i // len(body)] if forms else column["segments"]),
        LONG,
        by_header(header, {**roles, **rows.roles}),
        segments=segments,
        in_lingpy_style=bool({"tokens", "doculect", "languageid"} & set(map(header_key, header))),
        derived=_flags(body, column["derived"])[line] if "derived" in column else None,
        count=None if count is None else counts_in(body, count, header[count], answer)[line],
        speaker=None if rows.speaker is None else rows.speaker[line],
        homes=rows.homes,
        real_sites=sites,
        places=rows.places,
        notes=(*notes, *rows.notes),
    )


def _all_roles(
    body: Sheet,
    header: list[str],
    found: Mapping[str, int],
    site: Ints,
    item: Ints,
    options: Options,
) -> tuple[dict[int, str], list[int]]:
    """Return every column's role, and the columns that may yet turn out to describe speakers."""
    given = options.roles_in(body.name, header)
    roles = {column: role for role, column in found.items() if column >= 0}
    if not {"lat", "lon"} <= found.keys():
        roles = {column: role for column, role in roles.items() if role not in ("lat", "lon")}
    roles |= {column: "form" if role == SPEECH else role for column, role in given.items()}
    free = [c for c in range(len(header)) if c not in roles and body.codes[c].any()]
    roles |= {
        c: ATTRIBUTE for c in free if options.is_exact or header[c].startswith(ATTRIBUTE_PREFIX)
    }
    segments = found.get("segments", -1)
    if (
        segments not in (-1, *given)
        and found["form"] >= 0
        and header_key(header[segments]) == "tokens"
    ):
        roles[segments] = "count" if _is_numeric(body, segments) else "segments"
    if found["form"] not in (-1, *given):
        roles |= _form_roles(body, header, found["form"], [c for c in free if c not in roles])
    for column in range(len(header)):  # A count is within the answers of one speaker.
        is_chosen = any(find_column(header, name) == column for name in options.by)
        if is_chosen or roles.get(column, topic_of(header[column])) in ("speaker", "period"):
            site = combined(site, body.codes[column])
    for column in free:
        if column not in roles and "count" not in roles.values():
            is_count = _is_count(body, column, header[column], site, item, found["form"])
            roles |= {column: "count"} if is_count else {}
    described = [column for column in range(len(header)) if column not in roles]
    described = [c for c in described if header[c] or body.codes[c].any()]
    return dict(sorted((roles | dict.fromkeys(described, IGNORE)).items())), described


def _form_roles(body: Sheet, header: list[str], form: int, free: Sequence[int]) -> dict[int, str]:
    """Find `form2` beside `form`, or else the transcriptions beside a column of spellings."""

    def stem(column: int) -> str:
        return header_key(header[column]).rstrip("0123456789")

    if further := [column for column in free if stem(column) == stem(form) != ""]:
        return dict.fromkeys(further, "form")
    for column in free:
        if header_key(header[column]) in SYNONYMS["form"][: SYNONYMS["form"].index("xsampa")]:
            typed, other = (phonetic_share(sample_of(body, own)) for own in (form, column))
            if other > 0.3 and not typed and np.count_nonzero(body.codes[column]) > len(body) / 2:
                return {form: IGNORE, column: "form"}
    return {}


def _is_numeric(body: Sheet, column: int) -> bool:
    return content_of(sample_of(body, column)) is Content.NUMBERS


def _is_count(body: Sheet, column: int, header: str, site: Ints, item: Ints, form: int) -> bool:
    """Tell a count from the other numbers that lines may have, or ask."""
    topic, codes, cells = topic_of(header), body.codes[column], sample_of(body, column)
    has_numbers = topic == "count" and any(map(str.isdigit, cells))
    if topic not in ("count", "name", "") or not (has_numbers or _is_numeric(body, column)):
        return False
    if body.counts_rows(column) and len(body) > 4:
        return False
    if topic == "count":  # Unless it is the frequency of a word, or the size of a village.
        return not (is_constant(codes + 1, item) or is_constant(codes + 1, site))
    # Rule out what describes a cell, numbers its variants or its cognates, or is an ID or a year.
    cell, texts = combined(site, item), body.decoded(codes)
    if (
        not header
        or is_constant(codes + 1, cell)
        or is_constant(codes + 1, combined(item, body.codes[form]))
    ):
        return False
    order = np.argsort(cell, kind="stable")
    rank = np.arange(len(cell)) - np.searchsorted(cell[order], cell[order]) + 1
    is_rank = body.decoded(codes[order]) == list(map(str, rank.tolist()))
    if is_rank or len(set(texts)) == len(texts) or are_years(texts):
        return False
    raise InputError(
        f"{body.name}: the numbers in {header!r}, such as {listed(dict.fromkeys(cells), 3)}, "
        f"differ between the variants of a cell. If they count them, pass "
        f"{column_option('count', header)}; if they number speakers, "
        f"{column_option('speaker', header)}; if neither, {column_option(IGNORE, header)}."
    )


def _without_slips(
    body: Sheet, names: list[str], code: Ints, other: Ints, kind: str, notes: list[str]
) -> tuple[list[str], Ints]:
    """A slip in a name that is typed in every row splits it in two, which then hardly overlap."""
    keys = list(map(folded_name, names))
    if len(set(keys)) == len(keys):
        return names, code
    kept: dict[str, int] = {}
    right = list(names)
    for own in np.argsort(-np.bincount(code), kind="stable").tolist():
        twin = kept.setdefault(keys[own], own)
        if twin == own or len(keys[own]) < 3:
            continue
        mine, theirs = np.unique(other[code == own]), np.unique(other[code == twin])
        if np.isin(mine, theirs).sum() <= max(_RARELY * len(theirs), len(theirs) > 3):
            right[own] = names[twin]
            notes.append(f"Took {names[own]!r} for {names[twin]!r}")
        else:
            warn(
                f"{body.name}: {names[twin]!r} and {names[own]!r} were read as two "
                f"{kind}. Are they one?"
            )
    names, merged = factorise(right)
    return names, merged.take(code)


def _flags(body: Sheet, column: int) -> Bools:
    codes = body.codes[column]
    return np.isin(codes, [c for c in np.unique(codes) if body.texts[c].lower() in _TRUE])
