"""Read tables with a cell for each site and item, as Gabmap and LED-A have them."""

import re
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ncdialect._util.labels import numbered
from ncdialect.errors import InputError, Question, listed
from ncdialect.io.atlases.contents import (
    BLOCK,
    SURE,
    ItemScores,
    are_names,
    are_never_sites,
    is_phonetic,
    odds_of_rows,
    phonetic_share,
    roles_by_score,
    sample_of,
    shows,
    site_scores,
)
from ncdialect.io.atlases.speakers import Lines, in_rows
from ncdialect.io.forms.draft import RawCells
from ncdialect.io.headers import OF_ITEMS, OF_SITES, SYNONYMS, find_roles, header_key, topic_of
from ncdialect.io.options import (
    ATTRIBUTE,
    IGNORE,
    ITEMS_IN_ROWS,
    SITES_IN_ROWS,
    SPEECH,
    Options,
    find_column,
)
from ncdialect.io.sites.positions import PLACE_ROLES, are_degrees
from ncdialect.io.sites.tables import SiteFile, count_known
from ncdialect.io.tables.table import Table

_Roles = Mapping[int, str]
"""The roles of some columns, or of some rows."""

_EDGE_ROWS = 6
_ROW_NUMBER = re.compile(r"(?P<letters>[^\W\d]{1,2})?\d+(?:\.\d*|[a-z)])?")
_SEARCHED = 20  # So many columns from the left, and as many from the right, may hold names.
# The odds for items in rows at which the reader asks, decides, and doubts the corner.
_DOUBTFUL, _CLEAR, _OVERWHELMING = 2, 4, 6
_LEANING, _HINT = 1.35, 1.8


def read_wide(table: Table, options: Options, site_files: Sequence[SiteFile]) -> RawCells:
    """Read a wide table, whichever way round it is."""
    if len(table.columns) < 2:
        needs = "it needs columns, split by tabs, commas or semicolons"
        raise InputError(f"{table.name} is no table of forms: {needs}.")
    if table.top < 0:
        table = attrs.evolve(table, header=[f"column {n + 1}" for n in range(table.width)])
    table.check_rows(max(column for column, name in enumerate(table.header) if name) + 1)
    if not (options.is_exact or {"site", "item"} & dict(options.assigned).keys()):
        _refuse_forms_as_header(table, site_files)
    of_rows = [  # A row goes by its name, as a column does.
        (role, name)
        for role, name in options.assigned
        if role in (SPEECH, IGNORE, ATTRIBUTE, *PLACE_ROLES)
        and find_column(table.header, name) is None
        and name in table.body.texts
    ]
    given = dict.fromkeys(table.left_out, IGNORE)
    given |= options.without(of_rows).roles_in(table.name, table.header)
    labels, numbers = _label_column(table, given, site_files)
    given = dict.fromkeys(numbers, IGNORE) | given
    layout = _layout_of(table, labels, given, options, site_files)
    names = ["", *table.body.column(labels)]
    given_rows = Options(assigned=tuple(of_rows)).roles_in(table.name, names)
    if layout == SITES_IN_ROWS:
        table, notes = _without_descriptive_rows(table, labels, given, given_rows, options)
        entries = _read_sites_in_rows(table, labels, given, options, site_files)
        return attrs.evolve(entries, notes=(*notes, *entries.notes))
    if misplaced := set(given.values()) - {"item", SPEECH, IGNORE}:
        raise Question(
            f"{table.name} has an item in each row, so no column can be the {min(misplaced)}.",
            [("rows are sites", {"layout": SITES_IN_ROWS})],
        )
    free = table.free({labels, *given})
    scores = site_scores(table, free) if free and not options.is_exact else dict.fromkeys(free, 0)
    roles = roles_by_score(table, scores, IGNORE) | given | {labels: "item"}
    sites = _speech(table, roles)
    rows = np.flatnonzero(table.body.codes[[labels, *sites]].any(axis=0))  # No section titles.
    given_rows = {n: given_rows[r] for n, r in enumerate((rows + 1).tolist(), 1) if r in given_rows}
    table = table.with_rows(rows)
    table.body.names(labels, "item")  # Refuses a row with no name.
    entries = _read_sites_in_rows(table.turned(labels, sites), 0, given_rows, options, site_files)
    described = {name: r for name, r in entries.columns.items() if r not in (SPEECH, "site")}
    return attrs.evolve(entries, layout=ITEMS_IN_ROWS, columns=table.by_header(roles) | described)


def _refuse_forms_as_header(table: Table, files: Sequence[SiteFile]) -> None:
    """Ask where the first row is as much like a site's as the others are."""
    corner, *names = table.header
    if table.starts_with_data() and (phonetic_share(names) > 0.4 or count_known([corner], files)):
        raise Question(
            f"{table.name}: its first row, {listed(table.header, 3)}, may be no header.",
            [
                ("there is none, and rows are sites", {"columns": {"site": 1}}),
                ("there is none, and rows are items", {"columns": {"item": 1}}),
                ("it is the header, and rows are sites", {"columns": {"site": corner}}),
            ],
        )


def _without_descriptive_rows(
    table: Table, labels: int, given: _Roles, given_rows: _Roles, options: Options
) -> tuple[Table, list[str]]:
    """Leave out the rows of glosses, word classes or totals. Here rows count from 1."""
    if misplaced := set(given_rows.values()) - {SPEECH, IGNORE}:
        raise InputError(f"{table.name} has a site in each row, so none is the {min(misplaced)}.")
    every, roles = range(1, len(table.body) + 1), dict(given_rows)
    rows = [row for row in dict.fromkeys([*every[:_EDGE_ROWS], *every[-2:]]) if row not in roles]
    columns = table.free({labels, *given})
    if len(rows) > 2 and columns and not options.verbatim:
        turned = table.with_rows(np.array(rows) - 1).turned(labels, columns[-BLOCK:])
        scores = site_scores(turned, range(1, len(rows) + 1))
        found = roles_by_score(turned, scores, IGNORE)
        roles |= {rows[place - 1]: role for place, role in found.items()}
    gone = [row - 1 for row, role in roles.items() if role == IGNORE]
    notes = [f"Left out row {table.body.rows[row]}, which holds no speech" for row in gone]
    return table.with_rows(np.delete(np.arange(len(every)), gone)) if gone else table, notes


def _read_sites_in_rows(
    table: Table, labels: int, given: _Roles, options: Options, site_files: Sequence[SiteFile]
) -> RawCells:
    body, header = table.body, table.header
    free = table.free({labels, *given})
    scores = dict.fromkeys(free, 0)
    if not options.is_exact:
        is_categorical = options.notation is not None and options.notation.name == "categorical"
        score = ItemScores(table, free, is_categorical).of
        scores = {column: score(column) for column in free}
        for column in set(free).intersection(find_column(header, name) for name in options.by):
            scores[column] += SURE * (not phonetic_share(sample_of(body, column)))
    places = _place_roles(table, scores, given)
    scores |= dict.fromkeys(places, SURE)
    roles = roles_by_score(table, scores, ATTRIBUTE, labels)
    roles = dict(sorted({**roles, **places, **given, labels: "site"}.items()))
    described = [c for c, role in roles.items() if role == ATTRIBUTE and c not in given]
    speech = _speech(table, roles)
    sites, site = body.names(labels, "site")
    cells, items = body.codes[speech], numbered([header[column] for column in speech])
    item, line = np.nonzero(cells)

    def locate(entry: int) -> str:
        return body.place(line[entry], speech[item[entry]])

    entries = RawCells(body, sites, items, line, item, cells[cells != 0], locate, SITES_IN_ROWS)
    return in_rows(entries, Lines(table, options, roles, described, sites, site), site_files)


def _speech(table: Table, roles: _Roles) -> list[int]:
    """Return the columns of speech, each of which needs a name."""
    columns = sorted(column for column, role in roles.items() if role == SPEECH)
    for column in columns:
        if not table.header[column]:
            row = int(table.body.codes[column].argmax())
            raise InputError(
                f"{table.body.place(row, column)}: {table.body.row(row)[column]!r} is in a column "
                "with no name in the header."
            )
    return columns


def _place_roles(table: Table, scores: Mapping[int, int], given: _Roles) -> dict[int, str]:
    """Find positions among the attributes, and groups among those or beside positions."""

    def among(least: int, wanted: Sequence[str]) -> dict[str, int]:
        names = [name if scores.get(c, -1) >= least else "" for c, name in enumerate(table.header)]
        return find_roles(names, {}, [role for role in wanted if role not in given.values()])

    found = among(SURE, ("lat", "lon"))
    axes = {role: column for column, role in given.items() if role in ("lat", "lon")} | found
    if len(axes) < 2 or not all(are_degrees(sample_of(table.body, c)) for c in axes.values()):
        found = {}
    for column in among(0 if found else SURE, ["group"]).values():
        if scores[column] >= SURE or not phonetic_share(sample_of(table.body, column)):
            found["group"] = column
    return {column: role for role, column in found.items()}


def _label_column(
    table: Table, given: _Roles, site_files: Sequence[SiteFile]
) -> tuple[int, list[int]]:
    """Return the column that names the rows, and the running numbers before it.

    The user decides, then the site file, then a known header. Otherwise it is the first column.
    """
    header, body = table.header, table.body
    named = [column for column, role in given.items() if role in ("site", "item")]
    used = [c for c in table.columns if c in named or c not in given]
    used = [c for c in used if body.codes[c].any() or header_key(header[c]) in SYNONYMS["site"]]
    if not used:
        raise InputError(f"{table.name} has no column left to name its rows.")
    edges = list(dict.fromkeys([*used[:_SEARCHED], *used[-_SEARCHED:]]))
    cells = {column: sample_of(body, column) for column in edges}
    declared = [c for c in edges if _is_declared(table, c, cells[c], is_first=c == used[0])]
    has_sites = any(topic_of(header[column]) == "site" for column in declared)
    for column in [*declared, *edges] if site_files and not named else ():
        is_speaker = has_sites and topic_of(header[column]) == "speaker"
        if not is_speaker and 2 * count_known(cells[column], site_files) > len(set(cells[column])):
            named = [column]
            break
    numbers = []
    while len(used) > 2 and used[0] not in named and _numbers_rows(table, used, not named):
        numbers.append(used.pop(0))
    first = used[0]
    may_name = not are_never_sites(header[first], sample_of(body, first))
    options = [column for column in declared if column in used]
    is_corner = not header[first] and not any(header_key(header[c]) == "site" for c in options)
    if named or (may_name and (is_corner or topic_of(header[first]) in OF_ITEMS)):
        return (named or used)[0], numbers
    if are_names(sample_of(body, first)) and topic_of(header[first]) not in ("speaker", "trait"):
        # A few classes of words may stand before the glosses.
        finer = [c for c in used[1:2] if body.n_values(c) > 2 * body.n_values(first)]
        options = [c for c in options if topic_of(header[c]) == "site" or c in finer] + [first]
    others = [c for c in edges if c in used and not are_never_sites(header[c], cells[c])]
    others = [c for c in others if not is_phonetic(cells[c]) and body.n_values(c) > 1]
    names = [column for column in others if are_names(cells[column])]
    if options:  # Villages are more than their languages, and than the forms of the item "village".
        best = max(options, key=body.n_values)
        rivals = [c for c in names if c < best and topic_of(header[c]) in ("", "place")]
        if all(body.n_values(column) <= body.n_values(best) for column in rivals):
            return best, numbers
    elif may_name:
        return first, numbers
    names += [column for column in others if shows("code", cells[column])]
    names = list(dict.fromkeys(names + others[:2]))
    doubt = f"{table.name}: it is not clear which column names the sites."
    raise table.which_columns(doubt, [{"site": column} for column in names])


def _is_declared(table: Table, column: int, cells: list[str], is_first: bool) -> bool:
    """Tell whether a header says that a column names sites or items. It may be an item itself."""
    key, topic = header_key(table.header[column]), topic_of(table.header[column])
    if key in SYNONYMS["site"] or topic == "site":
        return is_first or are_names(cells) or (key == "site" and not is_phonetic(cells))
    is_gloss = key in SYNONYMS["item"] or topic == "gloss"
    is_distinct = is_gloss and table.body.n_values(column) >= 0.9 * len(table.body)
    return is_distinct and not is_phonetic(cells)


def _numbers_rows(table: Table, used: list[int], may_ask: bool) -> bool:
    """Tell whether the first column numbers the names in the second, and is no name itself."""
    (first, second, *rest), header, body = used, table.header, table.body
    numbers = list(map(_ROW_NUMBER.fullmatch, sample_of(body, first)))
    topic, following = topic_of(header[first]), topic_of(header[second])
    is_site = header_key(header[first]) in SYNONYMS["site"]
    if numbers.count(None) > 0.2 * len(numbers) or is_site or topic in ("speaker", "period"):
        return False
    names = sample_of(body, second)
    is_spoken, are_distinct = is_phonetic(names), len(set(names)) >= max(0.9 * len(names), 3)
    if not any(number["letters"] for number in numbers if number):  # K12 may be a site's code.
        if not header[second] or header_key(header[second]) == "unnamed0":
            return True
        if following in (*OF_SITES, *OF_ITEMS) or (following == "place" and are_distinct):
            return not is_spoken or following == "site" or body.counts_rows(first)
        if are_names(names) and not any(are_names(sample_of(body, c)) for c in rest[-3:]):
            return True
    if not are_distinct or is_spoken or shows("figure", names):
        return False
    # Where rows are items, the second column has glosses or the first site's forms.
    if site_scores(table, used[1:BLOCK])[second] and odds_of_rows(body, rest[:BLOCK]) >= _DOUBTFUL:
        return True
    if len(names) > 5 and all(is_phonetic(sample_of(body, column)) for column in rest[-5:]):
        return body.counts_rows(first)
    if topic in OF_ITEMS or not may_ask or odds_of_rows(body, rest[:BLOCK]) < _DOUBTFUL:
        return False
    doubt = f"{table.title(second)}, with {listed(names, 3)}, may be a site or name the items."
    raise table.which_columns(f"{table.name}: {doubt}", [{"item": second}, {"item": first}])


def _layout_of(
    table: Table, labels: int, given: _Roles, options: Options, site_files: Sequence[SiteFile]
) -> str:
    """The user decides, then a site file, then the corner and the cells, which must agree."""
    header, body = table.header, table.body
    named = {"site": SITES_IN_ROWS, "item": ITEMS_IN_ROWS}.get(given.get(labels, ""))
    if len({named, options.layout} - {None}) > 1:
        raise InputError(f"{table.name}: the rows of a wide table are either sites or items.")
    if stated := options.layout or named or (SITES_IN_ROWS if options.is_exact else None):
        return stated
    down = count_known(body.column(labels), site_files)
    across = count_known(header, site_files) if down <= len(header) else 0
    if across != down:
        return ITEMS_IN_ROWS if across > down else SITES_IN_ROWS
    corner = topic_of(re.split(r"[\\/]", header[labels])[0])
    by_corner = ITEMS_IN_ROWS if corner in OF_ITEMS else SITES_IN_ROWS
    free = table.free({labels, *given})
    # Neighbours in a list may be as alike as the terms for kin, so all parts of it are sampled.
    free, body = free[:: -1 - len(free) // BLOCK], body.take(slice(0, None, len(body) // BLOCK + 1))
    odds = by_forms = odds_of_rows(body, free) if free else 1
    is_tiny = len(body) < 6 and len(np.unique(body.codes[free])) <= 10
    if corner in ("site", "speaker", *OF_ITEMS):
        if is_tiny or (1 / odds if corner in OF_ITEMS else odds) < _OVERWHELMING:
            return by_corner
    else:
        # Sites have capitals more often than items do, and items are more often numbered.
        has_names = are_names(sample_of(body, labels))
        heads_names = are_names([header[column] for column in free])
        odds = 1 if is_tiny and heads_names <= has_names else odds
        leans_to_items = odds > _LEANING  # Capitals alone never outweigh the forms.
        odds *= _HINT ** (heads_names - has_names) if leans_to_items or len(body) > 5 else 1
        if header[0] and not has_names and any(column in given for column in range(labels)):
            odds *= _CLEAR
        if odds >= _CLEAR:
            return ITEMS_IN_ROWS
        if odds < _DOUBTFUL and not leans_to_items:
            return SITES_IN_ROWS
    layouts = [ITEMS_IN_ROWS, SITES_IN_ROWS][:: 1 if max(odds, by_forms) > 1 else -1]
    kinds = [layout.partition("-")[0] for layout in layouts]
    raise Question(
        f"{table.name}: by their forms, rows such as {body.row(0)[labels]!r} seem to be "
        f"{kinds[0]}, but the corner {header[labels]!r} does not say so.",
        [(f"rows are {kind}", {"layout": one}) for kind, one in zip(kinds, layouts, strict=True)],
    )
