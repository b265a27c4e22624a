"""Read tables with a row per variant: long tables, and LingPy's and EDICTOR's word lists."""

from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Bools, Ints, factorise
from ncdialect._util.labels import ATTRIBUTE_PREFIX, folded_name
from ncdialect.errors import InputError, Question, listed, warn
from ncdialect.io.atlases.contents import are_years, phonetic_share, sample_of, shows
from ncdialect.io.atlases.entries import RawCells
from ncdialect.io.atlases.frequencies import counts_in
from ncdialect.io.atlases.long_layouts import NEEDED
from ncdialect.io.atlases.speakers import Lines, combined, is_constant, rows_of
from ncdialect.io.headers import SYNONYMS, header_key, topic_of
from ncdialect.io.options import (
    ATTRIBUTE,
    IGNORE,
    LONG,
    SPEECH,
    Options,
    find_column,
)
from ncdialect.io.sites.positions import are_degrees
from ncdialect.io.sites.tables import SiteFile
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table

_TRUE = ("true", "1", "yes")
_RARELY = 0.1


def read_long(
    table: Table, found: Mapping[str, int], options: Options, site_files: Sequence[SiteFile]
) -> RawCells:
    """Read the rows of a long table. `found` has the columns of the usual roles."""
    body, header = table.body, table.header
    if not len(body):
        raise InputError(f"{table.name} has no forms.")
    table.check_rows(max(found.get(role, 0) for role in (*NEEDED, "segments")) + 1)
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
        table.by_header({**roles, **rows.roles}),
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
    if not all(
        axis in found and are_degrees(sample_of(body, found[axis])) for axis in ("lat", "lon")
    ):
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
        roles[segments] = "count" if shows("figure", sample_of(body, segments)) else "segments"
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


def _is_count(body: Sheet, column: int, header: str, site: Ints, item: Ints, form: int) -> bool:
    """Tell a count from the other numbers that lines may have, or ask."""
    topic, codes, cells = topic_of(header), body.codes[column], sample_of(body, column)
    has_numbers = topic == "count" and any(map(str.isdigit, cells))
    if topic not in ("count", "name", "") or not (has_numbers or shows("figure", cells)):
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
    meanings = {"count": "count the variants", "speaker": "number speakers", IGNORE: "do neither"}
    raise Question(
        f"{body.name}: the numbers in {header!r}, such as {listed(dict.fromkeys(cells), 3)}, "
        "differ between the variants of a cell.",
        [(f"they {meaning}", {"columns": {role: header}}) for role, meaning in meanings.items()],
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
