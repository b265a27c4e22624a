"""Recognise and read tables with a row per variant, such as LingPy's and EDICTOR's word lists."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, factorise
from ncdialect._util.labels import ATTRIBUTE_PREFIX, folded_name
from ncdialect.errors import InputError, Question, listed
from ncdialect.io.atlases.contents import (
    are_names,
    are_never_sites,
    are_years,
    is_phonetic,
    phonetic_share,
    sample_of,
    shows,
    without_false_sites,
)
from ncdialect.io.atlases.frequencies import counts_in
from ncdialect.io.atlases.speakers import Lines, in_rows, is_constant
from ncdialect.io.forms.draft import RawCells
from ncdialect.io.headers import SYNONYMS, find_roles, header_key, topic_of
from ncdialect.io.options import (
    ATTRIBUTE,
    IGNORE,
    LONG,
    SITES_IN_ROWS,
    SPEECH,
    Options,
    column_option,
    find_column,
    no_column,
)
from ncdialect.io.sites.positions import are_degrees, warn_of_twins
from ncdialect.io.sites.tables import SiteFile, count_known
from ncdialect.io.tables.sheet import Sheet, combined
from ncdialect.io.tables.table import Table

_RARELY = 0.1
NEEDED = ("site", "item", "form")

# Where no column has a role's usual name, the first of these topics stands in.
_STAND_INS = {"site": ("site", "speaker", "name"), "item": ("item", "gloss"), "form": ("form",)}
_OF_LISTS = ("speaker", "period", "trait", "lat", "lon", "group", "place")
_MOST_COLUMNS = 40
_MOST_FORM_COLUMNS = 3
_KEYED = 0.6
_LEAST_FILLED = 0.25


def read_long(
    table: Table, found: Mapping[str, int], options: Options, site_files: Sequence[SiteFile]
) -> RawCells:
    """Read the rows of a long table. `found` has the columns of the usual roles."""
    body, header, size = table.body, table.header, len(table.body)
    if not size:
        raise InputError(f"{table.name} has no forms.")
    table.check_rows(max(found.get(role, 0) for role in (*NEEDED, "segments")) + 1)
    sites, site = body.names(found["site"], "site")
    items, item = body.names(found["item"], "item")
    notes: list[str] = []
    if not options.verbatim:
        sites, site = _without_slips(body, sites, site, item, "sites", notes)
        items, item = _without_slips(body, items, item, site, "items", notes)
    roles = _all_roles(table, found, site, item, options)
    described = table.free(roles)
    roles = dict(sorted((roles | dict.fromkeys(described, IGNORE)).items()))
    column = {role: column for column, role in roles.items()}
    forms = [column for column, role in roles.items() if role == "form"]
    # Further columns of forms are further variants: the table's lines are taken once for each.
    line = np.tile(np.arange(size), len(forms) or 1)
    segments, derived, count = (column.get(role) for role in ("segments", "derived", "count"))
    entries = RawCells(
        body,
        sites,
        items,
        line,
        item.take(line),
        body.codes[forms].ravel() if forms else np.zeros(size, np.int32),
        lambda i: body.place(i % size, forms[i // size] if forms else column["segments"]),
        LONG,
        segments=None if segments is None else np.pad(body.codes[segments], (0, len(line) - size)),
        in_lingpy_style=bool({"tokens", "doculect", "languageid"} & set(map(header_key, header))),
        derived=None if derived is None else body.mapped(body.codes[derived, line], _is_true),
        notes=tuple(notes),
    )
    lines = Lines(table, options, roles, described, sites, site, item)
    entries = in_rows(entries, lines, site_files)
    if count is None:
        return entries
    answer = combined((entries.site if entries.speaker is None else entries.speaker)[:size], item)
    return attrs.evolve(entries, count=counts_in(body, count, header[count], answer)[line])


def _is_true(cell: str) -> bool:
    return cell.lower() in ("true", "1", "yes")


def _all_roles(
    table: Table, found: Mapping[str, int], site: Ints, item: Ints, options: Options
) -> dict[int, str]:
    """Return the role of each column, but for those that may turn out to describe speakers."""
    body, header, axes = table.body, table.header, ("lat", "lon")
    given, form = options.roles_in(table.name, header), found["form"]
    is_placed = all(axis in found and are_degrees(sample_of(body, found[axis])) for axis in axes)
    roles = {c: role for role, c in found.items() if c >= 0 and (is_placed or role not in axes)}
    roles |= {column: "form" if role == SPEECH else role for column, role in given.items()}
    free = [column for column in table.free(roles) if body.codes[column].any()]
    marked = [c for c in free if options.is_exact or header[c].startswith(ATTRIBUTE_PREFIX)]
    roles |= dict.fromkeys(marked, ATTRIBUTE)
    tokens = found.get("segments", -1)
    if tokens not in (-1, *given) and form >= 0 and header_key(header[tokens]) == "tokens":
        roles[tokens] = "count" if shows("figure", sample_of(body, tokens)) else "segments"
    if form not in (-1, *given):
        roles |= _form_roles(table, form, item, [c for c in free if c not in roles])
    chosen = [find_column(header, name) for name in options.by]
    for column, name in enumerate(header):  # A count is within the answers of one speaker.
        if column in chosen or roles.get(column, topic_of(name)) in ("speaker", "period"):
            site = combined(site, body.codes[column])
    for column in free:
        is_open = column not in roles and "count" not in roles.values()
        if is_open and _is_count(body, column, header[column], site, item, form):
            roles[column] = "count"
    return roles


def _form_roles(table: Table, form: int, item: Ints, free: Sequence[int]) -> dict[int, str]:
    """Find `form2` beside `form`, or else the transcriptions beside a column of spellings."""
    body, header = table.body, table.header

    def stem(column: int) -> str:
        return header_key(header[column]).rstrip("0123456789")

    if further := [column for column in free if stem(column) == stem(form) != ""]:
        return dict.fromkeys(further, "form")
    free = [c for c in free if topic_of(header[c]) in ("", "form")]
    free = [c for c in free if np.count_nonzero(body.codes[c]) > len(body) / 2]
    if not free or phonetic_share(sample_of(body, form)):
        return {}
    for column in free:
        is_ipa = header_key(header[column]) in SYNONYMS["form"][: SYNONYMS["form"].index("xsampa")]
        if is_ipa and phonetic_share(sample_of(body, column)) > 0.3:
            return {form: IGNORE, column: "form"}
    # A header such as "word" or "answer" may stand over prompts, spellings, or yes and no.
    rivals = [c for c in free if is_phonetic(sample_of(body, c))]
    rivals = [column for column in rivals if not is_constant(body.codes[column], item)]
    is_vague = header_key(header[form]) in SYNONYMS["item"]
    if rivals and (is_vague or body.n_values(form) < 4 or is_constant(body.codes[form], item)):
        doubt = f"{table.name}: {table.title(form)} shows no IPA, and may not hold the forms."
        raise table.which_columns(doubt, [{"form": column} for column in (*rivals[:2], form)])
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
    keys = cell, combined(item, body.codes[form])
    if not header or any(is_constant(codes + 1, key) for key in keys):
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
            warn_of_twins(body.name, names[twin], names[own], kind)
    names, merged = factorise(right)
    return names, merged.take(code)


def long_roles(
    table: Table, options: Options, site_files: Sequence[SiteFile]
) -> dict[str, int] | None:
    """Return the column of each role, or `None` for a wide table. A form of -1 is only segments."""
    if options.layout not in (None, LONG):
        return None
    given, body, roles = dict(options.assigned), table.body, declared_roles(table, options)
    is_stated = options.layout == LONG or bool({"form", "segments", "count"} & given.keys())
    if lacking := [role for role in NEEDED if role not in roles]:
        is_stated |= {"site", "item"} <= given.keys()
        is_open = not any(role in given for role in lacking if role != "site")
        readings = _readings(table, roles, options, is_stated) if is_open else []
        known = [r for r in readings if count_known(sample_of(body, r["site"]), site_files) > 1]
        if known:
            readings, lacking = known, [role for role in lacking if role != "site"]
        if len(readings) == 1 and len(lacking) <= 1:  # One column is left for the last role.
            return roles | readings[0]
        if is_open and not readings:  # A header may mean something else: "Dialect" over the forms.
            kept = {role: roles[role] for role in roles if role == "site" or role in given}
            readings = _readings(table, kept, options, is_stated, heeds_headers=False)
        if not readings and is_stated:
            remedy = f"Name the {lacking[0]}'s column with {column_option(lacking[0])}."
            where = f"{table.name}, row {table.header_row}"
            raise no_column(where, given.get(lacking[0], lacking[0]), table.header, remedy)
    elif not is_stated and _is_wide(table, roles):
        return None
    elif "item" in given or not (readings := _with_finer_items(table, roles, options)):
        return roles | {"site": _village_column(table, roles, options)}
    if not readings:
        return None
    question = (table.without_header() if table.starts_with_data() else table).which_columns(
        f"{table.name} seems to have a row per form, but it is not clear which column is which.",
        readings,
    )
    if not is_stated and "item" not in roles and is_phonetic(sample_of(body, readings[0]["item"])):
        question.answers.insert(0, ("each column is an item", {"layout": SITES_IN_ROWS}))
    raise question


def _with_finer_items(
    table: Table, roles: dict[str, int], options: Options
) -> list[dict[str, int]]:
    """Offer readings where the known header has a few classes of items, and another the items."""
    n_values, site = table.body.n_values, roles["site"]
    if roles["form"] < 0 or all(topic_of(table.header[column]) for column in table.columns):
        return []
    if 3 * (cells := n_values(site, roles["item"])) >= len(table.body):
        return []
    others = {role: column for role, column in roles.items() if role != "item"}
    readings = _readings(table, others, options, is_stated=True)
    finer = [found for found in readings if n_values(site, found["item"]) > 2 * cells]
    return finer and [*finer[:2], {role: roles[role] for role in NEEDED}]


def declared_roles(table: Table, options: Options) -> dict[str, int]:
    """Return the roles that the user or a known header gives."""
    taken = options.roles_in_reach(table.header)
    roles = {role: column for column, role in taken.items() if role in SYNONYMS}
    header = without_false_sites(table)
    free = ["" if column in taken else name for column, name in enumerate(header)]
    # The site may have been named for the site file alone.
    named = dict(options.assigned).keys() - {"site"}
    open_roles = [role for role in SYNONYMS if role not in roles and role not in named]
    roles |= find_roles(free, {}, open_roles)
    if "segments" in roles and "form" in open_roles:
        roles.setdefault("form", -1)
    lacking = [role for role in NEEDED if role not in roles]
    for role in lacking if len(lacking) == 1 and lacking[0] in open_roles else ():
        topics = ["" if c in roles.values() else topic_of(name) for c, name in enumerate(free)]
        for topic in filter(topics.__contains__, _STAND_INS[role]):
            roles.setdefault(role, topics.index(topic))
    return roles


def _is_wide(table: Table, roles: Mapping[str, int]) -> bool:
    """A wide table may well have items such as `village`, `word` and `answer`."""
    keys, body = list(map(header_key, table.header)), table.body
    if {"item", "form"} <= set(keys) or len(table.columns) <= len(NEEDED) or len(body) < 2:
        return False
    if roles["site"] == 0 and body.n_values(0) == len(body):
        return body.n_values(roles["item"]) > 1 or len(keys) > 2 * len(NEEDED)
    is_spoken = phonetic_share(sample_of(body, roles["item"])) > 0.5
    others = [c for c in table.columns[:_MOST_COLUMNS] if not topic_of(keys[c]) and keys[c]]
    n_spoken = sum(is_phonetic(sample_of(body, column)) for column in others)
    has_labels = topic_of(keys[0]) in ("site", "name", "") and _names_each_row(table, 0)
    is_labelled = has_labels and all(map(roles.get, NEEDED))
    return is_labelled or (is_spoken and n_spoken > _MOST_FORM_COLUMNS)


def _names_each_row(table: Table, column: int) -> bool:
    cells = sample_of(table.body, column)
    is_distinct = table.body.n_values(column) == len(table.body)
    is_id = shows("digit", cells) and topic_of(table.header[column]) != "site"
    return is_distinct and not (is_id or is_phonetic(cells))


def _village_column(table: Table, roles: Mapping[str, int], options: Options) -> int:
    """Where each language has several names under it, those are its villages."""
    keys, site = list(map(header_key, table.header)), roles["site"]
    is_language = keys[site] in ("language", "dialect", "variety")
    if not is_language or "name" not in keys or options.assigned or options.by:
        return site
    name, n_values = keys.index("name"), table.body.n_values
    are_villages = n_values(site) < n_values(name) == n_values(site, name)
    return name if are_villages and name not in roles.values() else site


def _readings(
    table: Table,
    roles: Mapping[str, int],
    options: Options,
    is_stated: bool,
    heeds_headers: bool = True,
) -> list[dict[str, int]]:
    """Find two columns that together key the table, and one that they leave free. Best first."""
    body = table.body
    columns = table.free({*options.roles_in_reach(table.header), *roles.values()})
    if len(body) < 4 or len(table.columns) > _MOST_COLUMNS:
        return []
    if not is_stated and any(_names_each_row(table, column) for column in table.columns[:2]):
        return []
    cells = {column: sample_of(body, column) for column in table.columns}
    n_values = {column: body.n_values(column) for column in table.columns}
    topics = {column: topic_of(table.header[column]) for column in table.columns}
    keys = [c for c in columns if body.codes[c].all() and 1 < n_values[c] <= len(body) / 2]
    keys = [c for c in keys if not are_never_sites(table.header[c], cells[c])]
    declared = [roles[role] for role in ("site", "item") if role in roles]
    found = []
    for site, item in permutations([*declared, *keys], 2):
        if (site, item) != (roles.get("site", site), roles.get("item", item)):
            continue
        if topics[item] in _OF_LISTS or phonetic_share(cells[item]) > 0.5:
            continue
        # The variants of a cell stand together, and each speaker gives the cells again.
        pairs = body.n_values(site, item)
        runs = 1 + np.count_nonzero(np.diff(body.codes[[site, item]]).any(axis=0))
        once = 1 if len(declared) == 2 or "speaker" in topics.values() else pairs / runs
        fit = once * pairs / (n_values[site] * n_values[item])
        if once < _KEYED or fit < _LEAST_FILLED or pairs <= max(n_values[site], n_values[item]):
            continue
        free = [
            column
            for column in columns
            if column not in (site, item)
            and (topics[column] in ("", "form") or not heeds_headers)
            and n_values[column] > 1
            and all(body.n_values(key, column) > n_values[key] for key in (site, item))
        ]
        spoken = [c for c in free if is_phonetic(cells[c])]
        words = spoken or [c for c in free if not shows("digit", cells[c])] or free
        if len(words) > _MOST_FORM_COLUMNS and not is_stated:
            continue
        for form in [roles["form"]] if "form" in roles else words:
            # A form comes again within an item, and seldom within a site.
            is_turned = body.n_values(item, form) > body.n_values(site, form)
            is_numbered = shows("figure", cells[item])
            rank = -round(fit, 1), is_turned, is_numbered, not are_names(cells[site])
            found.append((rank, {"site": site, "item": item, "form": form}))
    return [reading for _, reading in sorted(found, key=lambda ranked: ranked[0])]
