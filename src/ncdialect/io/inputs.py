"""Decide what a path holds: an atlas, recordings, running texts or distances."""

import re
from typing import Literal

import numpy as np

from ncdialect._util.files import PathLike
from ncdialect._util.numerals import as_number
from ncdialect.io.atlases.cldf import find_wordlist
from ncdialect.io.atlases.long_tables import NEEDED, declared_roles
from ncdialect.io.atlases.table_folders import holds_word_lists
from ncdialect.io.matrices.files import MATRIX_SUFFIXES
from ncdialect.io.matrices.pair_lists import MAX_PAIR_COLUMNS, find_pairs
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import OF_SITE_FILES, Options
from ncdialect.io.recordings.folders import holds_recordings
from ncdialect.io.tables.files import InputFile, head_of
from ncdialect.io.tables.opening import is_folder
from ncdialect.io.tables.sheet import HEADER_ROWS
from ncdialect.io.tables.table import Table
from ncdialect.io.texts import holds_texts

Kind = Literal["atlas", "recordings", "texts", "distances"]

MAP_SUFFIXES = (".kml", ".kmz", ".geojson")

_ENDS_IN_DISTANCE = re.compile(r" (?:\.?\d[\d.,eE-]*|NA|NaN|nan)$")


def kind_of(file: InputFile, options: Options) -> Kind:
    """Tell what a file or folder holds. Roles that only an atlas has settle it."""
    given, suffix = dict(options.assigned).keys(), file.path.suffix.lower()
    if "text" in given:
        return "texts"
    if find_wordlist(file.path) or suffix in MAP_SUFFIXES:
        return "atlas"
    if is_folder(file.path):
        if {"item", "form"} & given:
            return "atlas"
        if holds_recordings(file.path):
            return "recordings"
        return "atlas" if holds_word_lists(file) else "texts"
    if suffix in MATRIX_SUFFIXES:
        return "distances"
    head = Table.of(head_of(file.delimited), options)
    if options.layout or options.with_notes(head.sheet.comments()).is_exact:
        return "atlas"
    if {"item", "form"} & given or declared_roles(head, options).keys() >= set(NEEDED):
        return "atlas"
    if not given - OF_SITE_FILES and _holds_distances(file, head):
        return "distances"
    return "texts" if holds_texts(head, options) else "atlas"


def _holds_distances(file: InputFile, head: Table) -> bool:
    rows = head.sheet.take(~head.sheet.commented)
    if len(rows) > 1 and not rows.codes[1:].any():  # PHYLIP and L04 begin with the number of sites.
        return rows.row(0)[0].isdecimal() or bool(_ENDS_IN_DISTANCE.search(rows.row(-1)[0]))
    labels, *columns = head.columns or [0]
    cells = head.body.decoded(np.unique(head.body.codes[columns[:HEADER_ROWS]]))
    numbers = [as_number(cell.rstrip("%")) is not None for cell in cells if cell not in NO_VALUES]
    if not any(numbers):
        return False
    names, across = set(head.body.column(labels)), {head.header[column] for column in columns}
    if len(names) > 1 and names <= across and all(numbers):
        # Numbered sites and numbered items have the same names too, but seldom as many.
        return not all(map(str.isdigit, names)) or len(file.sheet) == len(columns) + 1
    return len(head.header) <= MAX_PAIR_COLUMNS and find_pairs(file.sheet) is not None


def is_text_folder(path: PathLike) -> bool:
    """Tell whether a path is for `read_texts`, and not for `read_atlas`.

    Args:
        path: Any file or folder.

    Returns:
        Whether it is a folder that holds no CLDF dataset, recordings or word list for each site.
    """
    file = InputFile.of(path, None, None)
    return is_folder(file.path) and kind_of(file, Options()) == "texts"
