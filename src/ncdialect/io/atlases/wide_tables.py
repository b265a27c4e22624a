"""Read tables with a cell for each site and item, as Gabmap and LED-A have them."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ncdialect._util.labels import numbered
from ncdialect.errors import InputError, Question, listed
from ncdialect.io.atlases.contents import BLOCK, phonetic_share, sample_of
from ncdialect.io.atlases.entries import RawCells
from ncdialect.io.atlases.speakers import Lines, rows_of
from ncdialect.io.atlases.speech_columns import SURE, item_scores, roles_by_score, site_scores
from ncdialect.io.atlases.wide_layouts import label_column, layout_of
from ncdialect.io.headers import find_roles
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

_EDGE_ROWS = 6


def read_wide(table: Table, options: Options, site_files: Sequence[SiteFile]) -> RawCells:
    """Read a wide table, whichever way round it is."""
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} is no table of forms: it needs columns, "
            "split by tabs, commas or semicolons."
        )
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
    labels, numbers = label_column(table, given, site_files)
    given = dict.fromkeys(numbers, IGNORE) | given
    layout = layout_of(table, labels, given, options, site_files)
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
    free = [column for column in table.columns if column != labels and column not in given]
    scores = site_scores(table, free) if free and not options.is_exact else dict.fromkeys(free, 0)
    roles = roles_by_score(table, scores, IGNORE, table.option_for) | given | {labels: "item"}
    sites = _speech(table, roles)
    rows = np.flatnonzero(table.body.codes[[labels, *sites]].any(axis=0))  # No section titles.
    given_rows = {
        n: given_rows[r + 1] for n, r in enumerate(rows.tolist(), 1) if r + 1 in given_rows
    }
    table = table.with_rows(rows)
    table.body.names(labels, "item")  # Refuses a row with no name.
    entries = _read_sites_in_rows(table.turned(labels, sites), 0, given_rows, options, site_files)
    described = {name: r for name, r in entries.columns.items() if r not in (SPEECH, "site")}
    return attrs.evolve(entries, layout=ITEMS_IN_ROWS, columns=table.by_header(roles) | described)


def _refuse_forms_as_header(table: Table, site_files: Sequence[SiteFile]) -> None:
    """Ask where the first row is as much like a site's as the others are."""
    corner, *names = table.header
    if table.starts_with_data() and (
        phonetic_share(names) > 0.4 or count_known([corner], site_files)
    ):
        raise Question(
            f"{table.name}: its first row, {listed(table.header, 3)}, may be no header.",
            [
                ("there is none, and rows are sites", {"columns": {"site": 1}}),
                ("there is none, and rows are items", {"columns": {"item": 1}}),
                ("it is the header, and rows are sites", {"columns": {"site": corner}}),
            ],
        )


def _without_descriptive_rows(
    table: Table,
    labels: int,
    given: Mapping[int, str],
    given_rows: Mapping[int, str],
    options: Options,
) -> tuple[Table, list[str]]:
    """Leave out the rows of glosses, word classes or totals. Here rows count from 1."""
    if misplaced := set(given_rows.values()) - {SPEECH, IGNORE}:
        raise InputError(f"{table.name} has a site in each row, so none is the {min(misplaced)}.")
    every, roles = range(1, len(table.body) + 1), dict(given_rows)
    rows = [row for row in dict.fromkeys([*every[:_EDGE_ROWS], *every[-2:]]) if row not in roles]
    columns = [column for column in table.columns if column != labels and column not in given]
    if len(rows) > 2 and columns and not options.verbatim:
        turned = table.with_rows(np.array(rows) - 1).turned(labels, columns[-BLOCK:])
        scores = site_scores(turned, range(1, len(rows) + 1))
        found = roles_by_score(turned, scores, IGNORE, turned.header.__getitem__)
        roles |= {rows[place - 1]: role for place, role in found.items()}
    gone = [row - 1 for row, role in roles.items() if role == IGNORE]
    notes = [f"Left out row {table.body.rows[row]}, which holds no speech" for row in gone]
    return table.with_rows(np.delete(np.arange(len(every)), gone)) if gone else table, notes


def _read_sites_in_rows(
    table: Table,
    labels: int,
    given: Mapping[int, str],
    options: Options,
    site_files: Sequence[SiteFile],
) -> RawCells:
    body, header = table.body, table.header
    free = [column for column in table.columns if column != labels and column not in given]
    scores = dict.fromkeys(free, 0)
    if not options.is_exact:
        is_categorical = options.notation is not None and options.notation.name == "categorical"
        scores = item_scores(table, free, is_categorical)
        for column in set(free).intersection(find_column(header, name) for name in options.by):
            scores[column] += SURE * (not phonetic_share(sample_of(body, column)))
    places = {} if options.is_exact else _place_roles(table, scores, given)
    scores |= dict.fromkeys(places, SURE)
    # In a table that was turned, numbers would be taken for those of the file's columns.
    option_for = header.__getitem__ if body.cell_name else table.option_for
    roles = roles_by_score(table, scores, ATTRIBUTE, option_for, labels)
    roles = dict(sorted({**roles, **places, **given, labels: "site"}.items()))
    described = [c for c, role in roles.items() if role == ATTRIBUTE and c not in given]
    speech = _speech(table, roles)
    sites, site = body.names(labels, "site")
    rows = rows_of(Lines(body, header, roles, described, sites, site, None), options, site_files)
    cells = body.codes[speech]
    item, line = np.nonzero(cells)
    return RawCells(
        body,
        rows.labels,
        numbered([header[column] for column in speech]),
        rows.row[line],
        item,
        cells[cells != 0],
        lambda entry: body.place(line[entry], speech[item[entry]]),
        SITES_IN_ROWS,
        table.by_header({**roles, **rows.roles}),
        speaker=None if rows.speaker is None else rows.speaker[line],
        homes=rows.homes,
        real_sites=sites,
        places=rows.places,
        notes=rows.notes,
    )


def _speech(table: Table, roles: Mapping[int, str]) -> list[int]:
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


def _place_roles(
    table: Table, scores: Mapping[int, int], given: Mapping[int, str]
) -> dict[int, str]:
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
