"""Tell a table of running texts from an atlas, and read its rows."""

import io
from collections.abc import Iterator, Mapping
from itertools import islice

from ncdialect.errors import InputError, unknown_name
from ncdialect.io.headers import SYNONYMS, header_key
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.formula_escaping import unescape_formulas

_HEADERS = {
    "text": ("text", "transcript", "utterance", "speech", "sentence", "story", "transcription"),
    "speaker": ("speaker", "informant", "participant", "consultant", "speakerid"),
    "site": SYNONYMS["site"],
}
_LEAST_MEAN_LENGTH = 15
_HEADER_ROWS, _SAMPLED_ROWS = 10, 200


class HoldsTextsError(InputError):
    """A table that was taken for an atlas holds running texts."""


def text_rows(table: Delimited, named: Mapping[str, str]) -> Iterator[tuple[dict[str, str], str]]:
    """Yield each text with what its row says of it: "site", any "speaker", and the other cells."""
    for role in named.keys() - _HEADERS.keys():
        raise unknown_name("column role for running texts", role, _HEADERS)
    rows = _rows(table)
    if (found := _header(rows, named)) is None:
        raise InputError(
            f"{table.name} is no folder, and has no site and text columns. "
            "Name them, as in columns={'text': 'HEADER'} (--column text=HEADER)."
        )
    header, columns = found
    names = {column: name for column, name in enumerate(header) if name and name not in _HEADERS}
    names |= {column: role for role, column in columns.items()}
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{table.name}, row {number}: there are more cells than headers. Put a text that "
                f"holds {table.delimiter.decode()!r} in double quotes."
            )
        filled = enumerate(unescape_formulas(cells))
        facts = {names[column]: cell for column, cell in filled if cell and column in names}
        if (text := facts.pop("text", "")) and "site" not in facts:
            raise InputError(f"{table.name}, row {number}: this text has no site.")
        if text and cells != header:
            yield facts, text


def refuse_running_texts(table: Delimited, named: Mapping[str, str]) -> None:
    """Raise if a table has passages of text in one column, and names no items."""
    rows = _rows(table)
    found = _header(rows, {role: named[role] for role in named.keys() & _HEADERS.keys()})
    if found is None or named.keys() & {"item", "form"}:
        return
    header, columns = found
    if "text" not in named:
        if not set(map(header_key, header)).isdisjoint(SYNONYMS["item"]):
            return
        sample = [cells for _, cells in islice(rows, _SAMPLED_ROWS) if len(cells) > columns["text"]]
        length = sum(len(cells[columns["text"]]) for cells in sample)
        whole = sum(len(cell) for cells in sample for cell in cells)
        if length <= _LEAST_MEAN_LENGTH * len(sample) or 3 * length < whole:
            return
    raise HoldsTextsError(f"{table.name} holds running texts. Read it with read_texts.")


def _rows(table: Delimited) -> Iterator[tuple[int, list[str]]]:
    """Yield the numbered rows one by one, as a cell may hold a whole interview."""
    for number, line in enumerate(io.BytesIO(table.content), 1):
        cells = [cell.strip() for cell in table.cells(line)]
        if any(cells) and not line.startswith(b"#"):
            yield number, cells


def _header(
    rows: Iterator[tuple[int, list[str]]], named: Mapping[str, str]
) -> tuple[list[str], dict[str, int]] | None:
    """Read up to the header, and return it with the column of each role."""
    wanted = _HEADERS | {role: (header_key(header),) for role, header in named.items()}
    for _, cells in islice(rows, _HEADER_ROWS):
        keys = list(map(header_key, cells))
        columns = {
            role: keys.index(found[0])
            for role, names in wanted.items()
            if (found := [name for name in names if name in keys])
        }
        if columns.keys() >= {"site", "text", *named}:
            return cells, columns
    return None
