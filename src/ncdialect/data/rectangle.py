"""Distances from some texts to others."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, Ints, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex
from ncdialect._util.tables import Tabular
from ncdialect.errors import InputError, require


def _frozen(values: Floats) -> Floats:
    return read_only(values)


@attrs.frozen(eq=False, repr=False, slots=False)
class DistanceRectangle(Tabular):
    """Distances as rows × columns. `rectangle["New village", "Srem"]` is one of them.

    A site that is on both sides, with the same name and text, is 0 from itself, as on a matrix's
    diagonal. `settings`, `shared_items` and `sources` are as in a `DistanceMatrix`.
    """

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats = attrs.field(converter=_frozen)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    shared_items: Ints | None = attrs.field(default=None, kw_only=True)
    sources: tuple[Source, ...] = attrs.field(default=(), kw_only=True)

    @cached_property
    def _row_index(self) -> NameIndex:
        return NameIndex(self.rows, "row")

    @cached_property
    def _column_index(self) -> NameIndex:
        return NameIndex(self.columns, "column")

    @cached_property
    def _by_name(self) -> Ints:
        return np.argsort(self.columns)

    def __getitem__(self, pair: tuple[str, str]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"A distance needs a row and a column, as in [a, b], not {pair!r}.")
        return float(self.values[self._row_index[pair[0]], self._column_index[pair[1]]])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def nearest(self, row: str, count: int = 5) -> list[tuple[str, float]]:
        """Return the other sites that are nearest to a row, with distances. Ties go by name."""
        whole_number("count", count, 1)
        position = self._row_index[row]
        distances = self.values[position]
        order = self._by_name[np.argsort(distances[self._by_name], kind="stable")]
        found = [(self.columns[column], float(distances[column])) for column in order[: count + 1]]
        return [neighbour for neighbour in found if neighbour != (self.rows[position], 0)][:count]

    @property
    def caption(self) -> str:
        return f"Distances from {len(self.rows)} to {len(self.columns)} sites, nearest first"

    def to_records(self) -> list[dict[str, Any]]:
        """Return a record for each pair: row by row, nearest column first."""
        return [
            {"from": row, "to": column, "distance": distance}
            for row, distances in zip(self.rows, self.values.tolist(), strict=True)
            for distance, column in sorted(zip(distances, self.columns, strict=True))
        ]

    def to_pandas(self) -> Any:
        """Return a data frame of rows × columns."""
        return require("pandas").DataFrame(self.values.copy(), list(self.rows), list(self.columns))
