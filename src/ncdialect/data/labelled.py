"""What a matrix and a rectangle of distances have in common."""

from abc import ABC, abstractmethod
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import NameIndex
from ncdialect.errors import InputError, require


class LabelledDistances(ABC):
    """Distances as named rows × named columns."""

    values: Floats

    @property
    @abstractmethod
    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of the rows, and of the columns."""

    @property
    @abstractmethod
    def _indexes(self) -> tuple[NameIndex, NameIndex]:
        """The look-up of the rows, and of the columns."""

    @abstractmethod
    def _is_itself(self, row: int, column: int) -> bool:
        """Tell whether a row and a column are one site."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self._names[0]), len(self._names[1])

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
        row, columns = self._indexes[0][label], self._names[1]
        count = len(columns) if count is None else whole_number("count", count, 1)
        distances = self.values[row]
        # Only those within the cut-off need sorting. One more is kept, as it may be the site.
        last = min(count, len(columns) - 1)
        near = np.flatnonzero(~(distances > np.partition(distances, last)[last])).tolist()
        by_name = np.array(sorted(near, key=columns.__getitem__))
        order = by_name[np.argsort(distances[by_name], kind="stable")][: count + 1].tolist()
        others = [column for column in order if not self._is_itself(row, column)]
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
        return require("pandas").DataFrame(self.to_numpy(), *map(list, self._names))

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
