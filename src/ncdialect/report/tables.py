"""Tables that do not change with the page's state."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from ncdialect._util.tables import Tabular, format_cell
from ncdialect.data.atlas import Atlas
from ncdialect.evaluation import check_data

_MOST_ROWS = 300


@attrs.frozen
class Cells:
    """A table, ready to show, and how many more rows it has."""

    header: list[str]
    rows: list[list[str]]
    hidden: int

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]]) -> "Cells":
        records = list(records)
        keys = list(dict.fromkeys(key for record in records for key in record))
        rows = [[_cell(record.get(key)) for key in keys] for record in records[:_MOST_ROWS]]
        return cls([key.replace("_", " ") for key in keys], rows, len(records) - len(rows))


def data_check(atlas: Atlas, forms: bool) -> tuple[list[str], list[tuple[str, Cells]]]:
    """Return the check's summary and its tables. Those of sounds and symbols quote forms."""
    check = check_data(atlas)
    tables: list[Tabular] = [check.sites, check.items]
    if forms:
        tables = [check.symbols, *tables, check.sounds]
    return check.caption.splitlines(), [(t.caption, Cells.of(t.to_records())) for t in tables]


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else format_cell(value)
