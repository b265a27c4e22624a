"""Read tables with a cell for each site and item, as Gabmap and LED-A have them."""

import re
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ncdialect._util.labels import numbered
from ncdialect.errors import InputError
from ncdialect.io.atlases.contents import phonetic_share, sample_of
from ncdialect.io.atlases.entries import RawCells, by_header
from ncdialect.io.atlases.row_labels import label_column
from ncdialect.io.atlases.speakers import Lines, rows_of
from ncdialect.io.atlases.speech_columns import speech_or_not
from ncdialect.io.atlases.wide_headers import (
    has_glosses_on_top,
    header_and_body,
    with_one_header,
)
from ncdialect.io.atlases.wide_layouts import layout_of, refuse_long
from ncdialect.io.headers import find_roles
from ncdialect.io.matrices.recognition import refuse_square_matrix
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
from ncdialect.io.sites.degrees import is_degrees
from ncdialect.io.sites.places import Places
from ncdialect.io.sites.tables import PLACE_ROLES
from ncdialect.io.tables.sheet import Sheet


def read_wide(sheet: Sheet, options: Options, site_files: Sequence[Places]) -> RawCells:
    """Read a wide table, whichever way round it is."""
    header, body = header_and_body(sheet, options)
    given = options.roles_in(sheet.name, header)
    header, body, given = with_one_header(header, body, given)
    labels, skipped = label_column(header, body, given, site_files)
    columns = [c for c in range(len(header)) if c != labels and (header[c] or body.codes[c].any())]
    given = dict.fromkeys(skipped, IGNORE) | given
    if not (options.is_exact or options.layout):
        refuse_square_matrix(body, header, labels, columns)
        if len(np.unique(body.codes[labels])) < len(body):
            refuse_long(body, header)
    layout = layout_of(body, header, labels, columns, given, options, site_files)
    if layout == SITES_IN_ROWS:
        notes = []
        if not options.verbatim and has_glosses_on_top(body, labels):
            notes = [f"Left out row {body.rows[0]}, which names the items again"]
            body = body.take(slice(1, None))
        entries = _read_sites_in_rows(body, header, labels, columns, given, options, site_files)
        return attrs.evolve(entries, notes=(*notes, *entries.notes))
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
    entries = _read_sites_in_rows(turned, items, 0, range(1, len(items)), {}, options, site_files)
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
    site_files: Sequence[Places],
) -> RawCells:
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
    rows = rows_of(Lines(body, header, roles, described, sites, site, None), options, site_files)
    speaker = rows.row if rows.speaker is None else rows.speaker
    if len(np.unique(speaker)) < len(body):
        body.refuse_repeats(labels, "site", speaker, _other_readings(options))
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
        by_header(header, {**roles, **rows.roles}),
        speaker=None if rows.speaker is None else rows.speaker[line],
        homes=rows.homes,
        real_sites=sites,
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
