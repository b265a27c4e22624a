"""Distances as named rows × named columns: the rectangle, and what a matrix shares with it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, overload

import attrs
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, Ints, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex, name_order
from ncdialect._util.tables import Tabular
from ncdialect.errors import InputError, require


def as_floats(values: ArrayLike) -> Floats:
    try:
        return read_only(np.asarray(values, np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"Distances must be a table of numbers: {error}") from error


class LabelledDistances(ABC):
    """Distances as named rows × named columns."""

    values: Floats

    @property
    @abstractmethod
    def _indexes(self) -> tuple[NameIndex, NameIndex]:
        """The look-up of the rows, and of the columns."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.values), self.values.shape[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values. Without it, scikit-learn would round them to single precision."""
        return self.values.dtype

    def nearest(self, label: str, count: int | None = 5) -> list[tuple[str, float]]:
        """List the other sites that are nearest to one.

        Args:
            label: The site.
            count: How many to list, or `None` for all. `dict(nearest(site, None))` is what
                `plot.value_map` takes.

        Returns:
            Each site with its distance, nearest first. Ties go by name.

        Raises:
            UnknownNameError: There is no such site.
        """
        own, theirs = self._indexes
        row, columns = own[label], theirs.names
        count = len(columns) if count is None else whole_number("count", count, 1)
        distances = self.values[row]
        # Only those within the cut-off need sorting. One more is kept, as it may be the site.
        last = min(count, len(columns) - 1)
        near = np.flatnonzero(~(distances > np.partition(distances, last)[last])).tolist()
        by_name = np.array(sorted(near, key=columns.__getitem__))
        order = by_name[np.argsort(distances[by_name], kind="stable")][: count + 1].tolist()
        # In a rectangle, a column of the same name may be another site, which is then not 0 away.
        is_itself = (distances == 0) | (own is theirs)
        others = [c for c in order if columns[c] != own.names[row] or not is_itself[c]]
        return [(columns[column], float(distances[column])) for column in others[:count]]

    def to_numpy(self) -> Floats:
        """Convert the distances for numpy.

        Returns:
            A copy of `values` that may be changed.
        """
        return self.values.copy()

    def to_pandas(self) -> Any:
        """Convert the distances for pandas.

        Returns:
            A data frame of rows × columns, by name.

        Raises:
            MissingExtraError: pandas is not installed.
        """
        return require("pandas").DataFrame(self.to_numpy(), *(list(i.names) for i in self._indexes))

    @overload
    def __getitem__(self, pair: tuple[str, str]) -> float: ...
    @overload
    def __getitem__(self, pair: tuple[Ints, ...]) -> Floats: ...
    def __getitem__(self, pair: Any) -> Any:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"A distance needs a row and a column, as in [a, b], not {pair!r}.")
        if all(isinstance(side, np.ndarray) for side in pair):
            return self.values[pair]  # as scikit-learn splits a matrix to cross-validate
        rows, columns = self._indexes
        return float(self.values[rows[pair[0]], columns[pair[1]]])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        # A copy unless one is forbidden, as some estimators work in place on what they get.
        return np.array(self.values, dtype, copy=copy is not False)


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
    values: Floats = attrs.field(converter=as_floats)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    shared_items: Ints | None = attrs.field(default=None, kw_only=True)
    sources: tuple[Source, ...] = attrs.field(default=(), kw_only=True)

    @cached_property
    def _indexes(self) -> tuple[NameIndex, NameIndex]:
        return NameIndex(self.rows, "row"), NameIndex(self.columns, "column")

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
        rank = np.broadcast_to(np.argsort(name_order(self.columns)), self.values.shape)
        orders = np.lexsort((rank, self.values)).tolist()  # A pair with no distance comes last.
        return [
            {"from": row, "to": self.columns[column], "distance": distances[column]}
            for row, distances, order in zip(self.rows, self.values.tolist(), orders, strict=True)
            for column in order
        ]
