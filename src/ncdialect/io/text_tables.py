"""Tell a table of running texts from an atlas, and find its columns."""

from collections.abc import Mapping

import numpy as np

from ncdialect.errors import InputError, unknown_name
from ncdialect.io.headers import SYNONYMS, header_key
from ncdialect.io.sheet import Sheet

_HEADERS = {
    "text": ("text", "transcript", "utterance", "speech", "sentence", "story", "transcription"),
    "speaker": ("speaker", "informant", "participant", "consultant", "speakerid"),
    "site": SYNONYMS["site"],
}
_LEAST_MEAN_LENGTH = 15


class HoldsTextsError(InputError):
    """A table that was taken for an atlas holds running texts."""


def text_columns(table: Sheet, named: Mapping[str, str]) -> tuple[int, dict[str, int]] | None:
    """Return the header's row and the column of each role, if there are sites and texts."""
    for role in named.keys() - _HEADERS.keys():
        raise unknown_name("column role for running texts", role, _HEADERS)
    wanted = _HEADERS | {role: (header_key(header),) for role, header in named.items()}
    for row, cells in table.headers():
        keys = list(map(header_key, cells))
        columns = {
            role: keys.index(found[0])
            for role, names in wanted.items()
            if (found := [name for name in names if name in keys])
        }
        if columns.keys() >= {"site", "text", *named}:
            return row, columns
    return None


def refuse_running_texts(table: Sheet, named: Mapping[str, str]) -> None:
    """Raise if a table has passages of text in one column, and names no items."""
    found = text_columns(table, {role: named[role] for role in named.keys() & _HEADERS.keys()})
    if found is None or named.keys() & {"item", "form"}:
        return
    row, columns = found
    if "text" not in named:
        lengths = np.array(list(map(len, table.texts)))[table.codes[:, row + 1 :]].sum(axis=1)
        own = lengths[columns["text"]]
        has_items = not set(map(header_key, table.row(row))).isdisjoint(SYNONYMS["item"])
        if (
            has_items
            or own < _LEAST_MEAN_LENGTH * (len(table) - row - 1)
            or 3 * own < lengths.sum()
        ):
            return
    raise HoldsTextsError(f"{table.name} holds running texts. Read it with read_texts.")
