"""Distances from some texts to others."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs

from ncdialect._util.arrays import Floats, Ints, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex
from ncdialect._util.tables import Tabular
from ncdialect.data.labelled import LabelledDistances


def _frozen(values: Floats) -> Floats:
    return read_only(values)


@attrs.frozen(eq=False, repr=False, slots=False)
class DistanceRectangle(LabelledDistances, Tabular):
    """Distances as rows × columns. `rectangle["New village", "Srem"]` is one of them.

    A site that is on both sides, with the same name and text, is 0 from itself.

    Attributes:
        rows: The sites that were measured from.
        columns: The sites that were measured to.
        values: The distances, read-only.
        settings: The generator, compressor, seed and versions.
        shared_items: How many items each pair was compared on.
        sources: The files that were read.
    """

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats = attrs.field(converter=_frozen)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    shared_items: Ints | None = attrs.field(default=None, kw_only=True)
    sources: tuple[Source, ...] = attrs.field(default=(), kw_only=True)

    @property
    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.rows, self.columns

    @cached_property
    def _indexes(self) -> tuple[NameIndex, NameIndex]:
        return NameIndex(self.rows, "row"), NameIndex(self.columns, "column")

    def _is_itself(self, row: int, column: int) -> bool:
        return self.rows[row] == self.columns[column] and not self.values[row, column]

    @property
    def caption(self) -> str:
        """The line that is printed above the table."""
        return f"Distances from {len(self.rows)} to {len(self.columns)} sites, nearest first"

    def nearest(self, row: str, count: int | None = 5) -> list[tuple[str, float]]:
        """List the columns that are nearest to a row.

        Args:
            row: The row's site. It is not its own neighbour.
            count: How many to list, or `None` for all.

        Returns:
            Each site with its distance, nearest first. Ties go by name.

        Raises:
            UnknownNameError: There is no such row.
        """
        return super().nearest(row, count)

    def to_records(self) -> list[dict[str, Any]]:
        """List the pairs: row by row, nearest column first.

        Returns:
            A dict for each pair, with `from`, `to` and `distance`.
        """
        return [
            {"from": row, "to": column, "distance": distance}
            for row, distances in zip(self.rows, self.values.tolist(), strict=True)
            for distance, column in sorted(zip(distances, self.columns, strict=True))
        ]
