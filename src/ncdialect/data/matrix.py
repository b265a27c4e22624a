"""A square matrix of distances, addressed by label."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ncdialect._util.arguments import checked_frame, whole_number
from ncdialect._util.arrays import Floats, Ints, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex, clean_name
from ncdialect.data.axioms import MetricCheck, check_metric
from ncdialect.errors import InputError, listed, require


def _labels(labels: Iterable[object]) -> tuple[str, ...]:
    return tuple(label if isinstance(label, str) else clean_name(label) for label in labels)


def _floats(values: ArrayLike) -> Floats:
    try:
        return read_only(np.asarray(values, np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"Distances must be a table of numbers: {error}") from error


@attrs.frozen(eq=False, repr=False, slots=False)
class DistanceMatrix:
    """Distances between labelled sites. `matrix["Babek", "Srem"]` is one of them.

    `settings` records the generator, compressor, seed and versions. `shared_items` counts the
    items that each pair was compared on. `self_distances` holds each text's distance from its own
    copy, which a real compressor never brings to the diagonal's 0.
    """

    labels: tuple[str, ...] = attrs.field(converter=_labels)
    values: Floats = attrs.field(converter=_floats)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    shared_items: Ints | None = attrs.field(default=None, kw_only=True)
    self_distances: Floats | None = attrs.field(default=None, kw_only=True)
    sources: tuple[Source, ...] = attrs.field(default=(), kw_only=True)

    def __attrs_post_init__(self) -> None:
        size = len(self.index.positions(self.labels))
        if self.values.shape != (size, size):
            raise InputError(
                f"{size} labels need a {size} × {size} matrix, not one of {self.values.shape}."
            )

    @classmethod
    def from_numpy(cls, values: ArrayLike, labels: Iterable[str]) -> "DistanceMatrix":
        """Build from a copy of a square array."""
        return cls(labels, _floats(values).copy())

    @classmethod
    def from_condensed(cls, condensed: ArrayLike, labels: Iterable[str]) -> "DistanceMatrix":
        """Build from scipy's condensed form: the upper triangle, row by row."""
        names, triangle = tuple(labels), _floats(condensed)
        upper = _upper(len(names))
        if triangle.shape != (upper.sum(),):
            raise InputError(
                f"{len(names)} labels need {upper.sum()} condensed distances, not {triangle.size}."
            )
        values = np.zeros(upper.shape)
        values[upper] = triangle
        return cls(names, values + values.T)

    @classmethod
    def from_pandas(cls, frame: Any) -> "DistanceMatrix":
        """Build from a square data frame. Columns are matched to rows by name."""
        rows, columns = _labels(checked_frame(frame).index), _labels(frame.columns)
        if unmatched := sorted(set(rows) ^ set(columns)):
            raise InputError(
                f"Rows and columns need the same names, but differ in {listed(unmatched)}."
            )
        return cls(rows, _floats(frame.to_numpy())[:, NameIndex(columns, "site").positions(rows)])

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.labels, "site")

    def to_numpy(self) -> Floats:
        """Return a copy of the values that may be changed."""
        return self.values.copy()

    def to_condensed(self) -> Floats:
        """Return scipy's condensed form: the upper triangle, row by row."""
        if not np.allclose(self.values, self.values.T, rtol=1e-9, atol=1e-12, equal_nan=True):
            raise InputError("The matrix is not symmetric. symmetrised() averages its two halves.")
        return self.values[_upper(len(self))]

    def to_pandas(self) -> Any:
        """Return a square data frame."""
        labels = list(self.labels)
        return require("pandas").DataFrame(self.to_numpy(), index=labels, columns=labels)

    def select(self, labels: Iterable[str]) -> "DistanceMatrix":
        """Return the matrix of some sites, in the order given."""
        kept = self.index.positions(labels)
        square = np.ix_(kept, kept)
        return attrs.evolve(
            self,
            labels=[self.labels[position] for position in kept],
            values=self.values[square],
            shared_items=None if self.shared_items is None else self.shared_items[square],
            self_distances=None if self.self_distances is None else self.self_distances[kept],
        )

    def symmetrised(self) -> "DistanceMatrix":
        """Return the mean of the matrix and its transpose."""
        return attrs.evolve(self, values=(self.values + self.values.T) / 2)

    def nearest(self, label: str, count: int = 5) -> list[tuple[str, float]]:
        """Return the sites nearest to one, with their distances. Ties go by name."""
        whole_number("count", count, 1)
        own = self.index[label]
        order = np.lexsort((self.labels, self.values[own]))
        return [(self.labels[i], float(self.values[own, i])) for i in order[order != own][:count]]

    def check(self) -> MetricCheck:
        """Count where the matrix breaks the metric axioms, leaves [0, 1] or crowds against 1.

        Past 1,000 sites, the triangle inequality is checked on a fixed sample of 1,000.
        """
        return check_metric(self.labels, self.values)

    def __getitem__(self, pair: tuple[str, str]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"A distance needs two labels, as in matrix[a, b], not {pair!r}.")
        return float(self.values[self.index[pair[0]], self.index[pair[1]]])

    def __contains__(self, label: object) -> bool:
        return label in self.index

    def __len__(self) -> int:
        return len(self.labels)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        """Matrices are equal when every pair of labels has the same distance."""
        return (
            isinstance(other, DistanceMatrix)
            and set(self.labels) == set(other.labels)
            and np.array_equal(self.values, other.select(self.labels).values, equal_nan=True)
        )

    def __repr__(self) -> str:
        return f"<DistanceMatrix: {len(self)} sites: {listed(self.labels, 3)}>"


def _upper(size: int) -> NDArray[np.bool_]:
    return ~np.tri(size, dtype=bool)
