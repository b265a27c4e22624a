"""A user's own table of symbols or features."""

import csv
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ncdialect._util.files import PathLike
from ncdialect._util.labels import REMARKS
from ncdialect.errors import InputError
from ncdialect.generators.corpora import read_text
from ncdialect.phonetics.symbols import base_letters

Entry = str | Mapping[str, str]
TableLike = Mapping[str, str | Mapping[str, Any]] | PathLike


def as_table(table: TableLike, of_features: bool) -> dict[str, Entry]:
    """Return a copy of a table in plain strings, or read it from a file."""
    if isinstance(table, str | os.PathLike):
        table = _read(Path(table), of_features)
    if not isinstance(table, Mapping) or not all(
        isinstance(key, str) and isinstance(entry, str | Mapping) for key, entry in table.items()
    ):
        raise InputError(
            "A table maps each segment to a symbol, as in {'b': 'p*'}, "
            "or to features, as in {'b': {'place': 'labial', 'voiced': 'yes'}}."
        )
    if not of_features and not all(isinstance(entry, str) for entry in table.values()):
        raise InputError("A table of features needs get_encoding('features', table=...).")
    return {
        key: entry
        if isinstance(entry, str)
        else {str(f): str(entry[f]) for f in sorted(entry, key=str)}
        for key, entry in sorted(table.items())
    }


def look_up(table: Mapping[str, Entry], segment: str) -> tuple[str, Entry | None, str]:
    """Find the longest entry that has all of a segment's letters, and the marks on either side."""
    letters = base_letters(segment)
    for start in (0, segment.index(letters[0])):
        for end in range(len(segment), segment.rindex(letters[-1]), -1):
            if segment[start:end] in table:
                return segment[:start], table[segment[start:end]], segment[end:]
    return "", None, ""


def _read(path: Path, of_features: bool) -> dict[str, Entry]:
    """Read the column named segment, or else the first, and symbols or features from the others."""
    text, _ = read_text(path)
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    reader = csv.reader(lines, delimiter=max("\t;,", key=text.count), skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in reader]
    while rows and not any(rows[0][1:]):
        del rows[0]  # a title
    names = [name.casefold() for name in rows[0]] if rows else []
    at = names.index("segment") if "segment" in names else 0
    skipped = {at, *(column for column, name in enumerate(names) if name in REMARKS)}
    rows = [row[at : at + 1] + [c for i, c in enumerate(row) if i not in skipped] for row in rows]
    named = rows.pop(0)[1:] if rows and (of_features or "segment" in names) else []
    header = named if of_features else ["symbol"]
    table: dict[str, Entry] = {}
    for segment, *cells in filter(any, rows):
        values = dict(zip(header, [*cells, ""], strict=False))
        if not segment or segment in table or any(cells[len(header) :]) or values.get(""):
            raise InputError(
                f"{path}: the row for {segment!r} does not fit. Each segment needs one row, with "
                "its symbol or, for get_encoding('features'), a value under each feature's name."
            )
        table[segment] = {f: v for f, v in values.items() if f} if of_features else values["symbol"]
    if not table:
        raise InputError(f"{path} has no table: it needs rows of cells split by tabs or commas.")
    return table
