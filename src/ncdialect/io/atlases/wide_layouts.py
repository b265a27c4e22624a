"""Decide whether the rows of a table are sites, items or single forms."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Ints, factorise
from ncdialect.errors import InputError
from ncdialect.io.atlases.contents import Content, content_of, sample_of
from ncdialect.io.atlases.wide_headers import BLOCK, OF_ITEMS
from ncdialect.io.headers import topic_of
from ncdialect.io.missing import NO_VALUES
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

# How many times likelier the forms must make a layout: with no corner, and against the corner.
_CLEAR, _OVERWHELMING = 4, 10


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
    by_cells, lead = _layout_by_cells(body, [c for c in columns if c not in given])
    if corner in ("site", "speaker", *OF_ITEMS):
        if by_cells == by_corner or lead < _OVERWHELMING:
            return by_corner
    elif IGNORE in map(given.get, range(labels)) and lead < _CLEAR:  # A number and a label.
        is_gloss = header[0] and content_of(sample_of(body, labels)) is Content.LETTERS
        return by_cells if lead > 1 else ITEMS_IN_ROWS if is_gloss else SITES_IN_ROWS
    elif by_cells == SITES_IN_ROWS or lead < _CLEAR / 2:
        return SITES_IN_ROWS
    elif lead >= _CLEAR:
        return ITEMS_IN_ROWS
    refuse_long(body, header, options)
    raise InputError(
        f"{body.name}: by their forms, rows such as {body.row(0)[labels]!r} seem to be "
        f"{by_cells.partition('-')[0]}, but the corner {header[labels]!r} does not say so. "
        f"Pass {option('layout', by_cells)} or {option('layout', by_corner)}."
    )


def _layout_by_cells(body: Sheet, columns: list[int]) -> tuple[str, float]:
    """The forms of an item often begin alike. Return the layout, and how many times likelier."""
    block = body.codes[columns[-BLOCK:], :BLOCK]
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


def refuse_long(body: Sheet, header: list[str], options: Options) -> None:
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
