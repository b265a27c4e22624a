"""Decide whether the rows of a table are sites, items or single forms."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect.errors import InputError
from ncdialect.io.atlases.contents import Content, content_of, sample_of
from ncdialect.io.atlases.likeness import BLOCK, odds_of_rows
from ncdialect.io.headers import OF_ITEMS, topic_of
from ncdialect.io.options import (
    IGNORE,
    ITEMS_IN_ROWS,
    SITES_IN_ROWS,
    Options,
    columns_option,
    option,
)
from ncdialect.io.sites.places import Places, count_known
from ncdialect.io.tables.sheet import Sheet

# The odds for items in rows at which the reader asks, decides, and doubts the corner.
_DOUBTFUL, _CLEAR, _OVERWHELMING = 2, 3, 10
_HINT = 1.8


def layout_of(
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
    by_corner = ITEMS_IN_ROWS if corner in OF_ITEMS else SITES_IN_ROWS
    free = [column for column in columns if column not in given][-BLOCK:]
    odds = odds_of_rows(body, free)
    is_tiny = len(body) < 6 and len(np.unique(body.codes[free])) <= 10
    if corner in ("site", "speaker", *OF_ITEMS):
        if is_tiny or (1 / odds if corner in OF_ITEMS else odds) < _OVERWHELMING:
            return by_corner
    else:
        # Sites have capitals more often than items do, and items are more often numbered.
        has_names = content_of(sample_of(body, labels)) is Content.NAMES
        heads_names = content_of([header[column] for column in free]) is Content.NAMES
        odds = 1 if is_tiny and heads_names <= has_names else odds
        odds *= _HINT ** (heads_names - has_names) if odds > 1.3 or len(body) > 5 else 1
        if header[0] and not has_names and IGNORE in map(given.get, range(labels)):
            odds *= _CLEAR
        if not _DOUBTFUL <= odds < _CLEAR:
            return ITEMS_IN_ROWS if odds >= _CLEAR else SITES_IN_ROWS
    by_cells = ITEMS_IN_ROWS if odds > 1 else SITES_IN_ROWS
    raise InputError(
        f"{body.name}: by their forms, rows such as {body.row(0)[labels]!r} seem to be "
        f"{by_cells.partition('-')[0]}, but the corner {header[labels]!r} does not say so. "
        f"Pass {option('layout', by_cells)} or {option('layout', by_corner)}."
    )


def refuse_long(body: Sheet, header: list[str]) -> None:
    """A narrow table in which two columns cross is a long one, with headers that are not known."""
    used = np.flatnonzero(body.codes.all(axis=1)).tolist()
    if len(body) < 4 or not 3 <= len(used) <= 6:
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
