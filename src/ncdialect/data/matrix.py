"""A square matrix of distances, addressed by label."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ncdialect._util.arguments import checked_frame
from ncdialect._util.arrays import Floats, Ints, even_slices, factorise, offsets, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import Groups, NameIndex, as_text, clean_name, name_order
from ncdialect._util.tables import for_notebook, format_cell
from ncdialect.data.axioms import MetricCheck, check_metric
from ncdialect.data.rectangle import LabelledDistances, as_floats
from ncdialect.errors import InputError, listed

_SHOWN_SITES = 12
_TILE = 256
"""The side of a square that stays in the cache while it is read by columns."""


def _labels(labels: Iterable[object]) -> tuple[str, ...]:
    return tuple(label if isinstance(label, str) else clean_name(label) for label in labels)


@attrs.frozen(eq=False, repr=False, slots=False)
class DistanceMatrix(LabelledDistances):
    """Distances between labelled sites. `matrix["Babek", "Srem"]` is one of them.

    Attributes:
        labels: The sites.
        values: The square array of distances, read-only.
        settings: The generator, compressor, seed and versions.
        shared_items: How many items each pair was compared on.
        self_distances: Each text's distance from its own copy, which a real compressor never
            brings to the diagonal's 0. Under CDM it is about 0.5.
        sources: The files that were read.
        spread: After `averaged`, the mean distance within each group.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix.from_condensed([0.2, 0.5, 0.7], ["A", "B", "C"])
        >>> matrix["C", "A"], matrix.nearest("B", 1)
        (0.5, [('A', 0.2)])
    """

    labels: tuple[str, ...] = attrs.field(converter=_labels)
    values: Floats = attrs.field(converter=as_floats)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    shared_items: Ints | None = attrs.field(default=None, kw_only=True)
    self_distances: Floats | None = attrs.field(default=None, kw_only=True)
    sources: tuple[Source, ...] = attrs.field(default=(), kw_only=True)
    spread: Mapping[str, float] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        size = len(self.labels)
        self.index.positions([])  # which refuses a repeated name
        if self.values.shape != (size, size):
            raise InputError(
                f"{size} labels need a {size} × {size} matrix, not one of {self.values.shape}."
            )

    @classmethod
    def from_numpy(cls, values: ArrayLike, labels: Iterable[str]) -> "DistanceMatrix":
        """Build from a square array.

        Args:
            values: The distances, which are copied.
            labels: The site of each row.

        Returns:
            The matrix.

        Raises:
            InputError: The shape does not fit the labels, or a label is repeated.
        """
        return cls(labels, as_floats(values).copy())

    @classmethod
    def from_condensed(cls, condensed: ArrayLike, labels: Iterable[str]) -> "DistanceMatrix":
        """Build from scipy's condensed form.

        Args:
            condensed: The upper triangle, row by row.
            labels: The site of each row.

        Returns:
            The matrix.

        Raises:
            InputError: The length does not fit the labels, or a label is repeated.
        """
        names, triangle = tuple(labels), as_floats(condensed)
        if triangle.shape != (pairs := len(names) * (len(names) - 1) // 2,):
            raise InputError(
                f"{len(names)} labels need {pairs} condensed distances, not {triangle.size}."
            )
        return known_symmetric(cls(names, square_of(triangle)[: len(names), : len(names)]))

    @classmethod
    def from_pandas(cls, frame: Any) -> "DistanceMatrix":
        """Build from a square data frame.

        Args:
            frame: The distances. Its columns are matched to its rows by name.

        Returns:
            The matrix, in the order of the rows.

        Raises:
            InputError: The rows and the columns have different names.
        """
        rows, columns = _labels(checked_frame(frame).index), _labels(frame.columns)
        if unmatched := sorted(set(rows) ^ set(columns)):
            raise InputError(
                f"Rows and columns need the same names, but differ in {listed(unmatched)}."
            )
        return cls(rows, as_floats(frame.to_numpy())[:, NameIndex(columns, "site").positions(rows)])

    @cached_property
    def index(self) -> NameIndex:
        """The position of each site, by name."""
        return NameIndex(self.labels, "site")

    @cached_property
    def is_clean(self) -> bool:
        """Whether it is symmetric, finite, never negative, and 0 on the diagonal."""
        values = self.values  # NaN fails each comparison.
        in_range = not values.diagonal().any() and values.min() >= 0 and values.max() < np.inf
        return bool(in_range) and self.is_symmetric

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether the two halves are exactly equal, gaps included."""
        values = self.values
        return all(
            np.array_equal(values[rows, columns], values[columns, rows].T)
            or np.array_equal(values[rows, columns], values[columns, rows].T, equal_nan=True)
            for rows, columns in _tiles(len(values))
        )

    @property
    def is_residual(self) -> bool:
        """Whether these are residuals, as from `geographic_residuals`, and so may be negative."""
        return "residuals" in self.settings

    @property
    def _indexes(self) -> tuple[NameIndex, NameIndex]:
        return self.index, self.index

    def to_condensed(self) -> Floats:
        """Convert the distances for scipy.

        Returns:
            The upper triangle, row by row.

        Raises:
            InputError: The matrix is not symmetric.
        """
        values = self.values
        if not (self.is_symmetric or np.allclose(values, values.T, 1e-9, 1e-12, equal_nan=True)):
            raise InputError("The matrix is not symmetric. symmetrised() averages its two halves.")
        return upper_triangle(values)

    def to_records(self) -> list[dict[str, Any]]:
        """List each pair of sites once. `pair_table` adds kilometres and attributes.

        Returns:
            A dict for each pair, with `first`, `second` and `distance`.

        Raises:
            InputError: The matrix is not symmetric.
        """
        pairs = zip(combinations(self.labels, 2), self.to_condensed().tolist(), strict=True)
        return [{"first": a, "second": b, "distance": distance} for (a, b), distance in pairs]

    def select(self, labels: Iterable[str]) -> "DistanceMatrix":
        """Narrow or reorder the matrix.

        Args:
            labels: The sites to keep, in the order wanted.

        Returns:
            The matrix of those sites.

        Raises:
            UnknownNameError: The matrix lacks one of them.
        """
        kept = self.index.positions(labels)
        names = tuple(self.labels[position] for position in kept.tolist())
        if names == self.labels:
            return self
        selected = attrs.evolve(
            self,
            labels=names,
            values=submatrix(self.values, kept),
            shared_items=None if self.shared_items is None else submatrix(self.shared_items, kept),
            self_distances=None if self.self_distances is None else self.self_distances[kept],
            spread=self.spread and {name: self.spread[name] for name in names},
        )
        return known_symmetric(selected) if vars(self).get("is_symmetric") else selected

    def averaged(self, groups: Groups[Hashable]) -> "DistanceMatrix":
        """Average the rows into groups, such as speakers into their villages.

        Args:
            groups: Each row's group, as a mapping or a pandas series. Other keys are ignored.

        Returns:
            The matrix of the groups: the mean distance from the rows of one to those of the
            other. Its `spread` is the mean distance within each, and NaN for a lone row.

        Raises:
            InputError: A row has no group.

        Example:
            >>> import ncdialect as nd
            >>> speakers = nd.DistanceMatrix.from_condensed([0.1, 0.4, 0.6], ["a1", "a2", "b1"])
            >>> villages = speakers.averaged({"a1": "Arvo", "a2": "Arvo", "b1": "Belo"})
            >>> villages["Arvo", "Belo"], villages.spread
            (0.5, {'Arvo': 0.1, 'Belo': nan})
        """
        if not callable(getattr(groups, "items", None)):
            raise InputError(f"Groups must map each row to its group, not {groups!r:.60}.")
        given = {clean_name(row): clean_name(as_text(group)) for row, group in groups.items()}
        if lacking := [label for label in self.labels if not given.get(clean_name(label))]:
            raise InputError(
                f"There is no group for {listed(lacking)}. Give each row one, or leave rows out "
                "with matrix.select()."
            )
        names, group = factorise([given[clean_name(label)] for label in self.labels])
        sizes, order = np.bincount(group), np.argsort(group, kind="stable")
        sums = submatrix(self.values, order)
        np.fill_diagonal(sums, 0)
        for axis in (1, 0):
            sums = np.add.reduceat(sums, offsets(sizes)[:-1], axis)
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        means = (sums + sums.T) / 2 / np.where(pairs, pairs, np.nan)
        spread = dict(zip(names, means.diagonal().tolist(), strict=True))
        np.fill_diagonal(means, 0)
        settings = {**self.settings, "averaged_from": len(self)}
        return DistanceMatrix(names, means, settings=settings, sources=self.sources, spread=spread)

    def symmetrised(self) -> "DistanceMatrix":
        """Average the two halves.

        Returns:
            The mean of the matrix and its transpose.
        """
        return attrs.evolve(self, values=(self.values + self.values.T) / 2)

    def check(self) -> MetricCheck:
        """Count where the matrix breaks the metric axioms, leaves [0, 1] or crowds against 1.

        Past 1,000 sites, the triangle inequality is checked on a fixed sample of 1,000.

        Returns:
            A row for each condition.

        Raises:
            InputError: There are fewer than two sites.
        """
        return check_metric(self.labels, self.values, self.settings)

    def __contains__(self, label: object) -> bool:
        return label in self.index

    def __len__(self) -> int:
        return len(self.labels)

    def __eq__(self, other: object) -> bool:
        """Matrices are equal when every pair of labels has the same distance."""
        return (
            isinstance(other, DistanceMatrix)
            and set(self.labels) == set(other.labels)
            and np.array_equal(self.values, other.select(self.labels).values, equal_nan=True)
        )

    def __repr__(self) -> str:
        return f"<DistanceMatrix: {len(self)} sites: {listed(self.labels, 3)}>"

    def _repr_html_(self) -> str:
        names, corner = self.labels[:_SHOWN_SITES], self.values[:_SHOWN_SITES, :_SHOWN_SITES]
        rows = [[name, *row] for name, row in zip(names, corner.tolist(), strict=True)]
        cells = [list(map(format_cell, row)) for row in [["", *names], *rows]]
        rest = len(self) - len(names)
        more = f"… and {rest} more sites; to_pandas() gives them all" if rest else ""
        return for_notebook(f"A matrix of {len(self)} sites", cells, more)


class CondensedMatrix(DistanceMatrix):
    """A resample, held as its upper triangle with the sites in name order, as a linkage takes it.

    Most are only clustered, so the square and the counts of shared items wait until they are read.
    """

    @classmethod
    def of(
        cls,
        labels: tuple[str, ...],
        triangle: Floats,
        settings: Mapping[str, Any],
        count_shared: Callable[[], Ints],
    ) -> DistanceMatrix:
        """Wrap finite distances between sites that have distinct names."""
        matrix = object.__new__(cls)
        vars(matrix).update(labels=labels, settings=settings, sources=(), spread=None)
        vars(matrix).update(self_distances=None, is_clean=bool(triangle.min() >= 0))
        vars(matrix).update(_triangle=triangle, _count_shared=count_shared)
        return known_symmetric(matrix)

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return read_only(square_of(vars(self)["_triangle"], name_order(self.labels)))

    @cached_property
    def shared_items(self) -> Ints:
        counts: Ints = vars(self)["_count_shared"]()
        return counts


def known_symmetric(matrix: DistanceMatrix) -> DistanceMatrix:
    """Spare a matrix that was built symmetric the check, and return it."""
    vars(matrix)["is_symmetric"] = True
    return matrix


def triangle_by_name(matrix: DistanceMatrix) -> Floats:
    """Return the upper triangle with the sites in name order. It must not be changed."""
    held: Floats | None = vars(matrix).get("_triangle")
    return upper_triangle(matrix.values, name_order(matrix.labels)) if held is None else held


def square_of(triangle: Floats, order: Ints | None = None) -> Floats:
    """Undo `upper_triangle`. On thousands of sites, scipy's `squareform` is several times slower.

    >>> square_of(np.array([1.0, 2, 3]), np.array([2, 0, 1])).tolist()
    [[0.0, 3.0, 1.0], [3.0, 0.0, 2.0], [1.0, 2.0, 0.0]]
    """
    size = math.isqrt(2 * len(triangle)) + 1
    values, start = np.zeros((size, size)), 0
    for row in range(size - 1):
        stop = start + size - row - 1
        if order is None:
            values[row, row + 1 :] = triangle[start:stop]
        else:
            values[order[row]][order[row + 1 :]] = triangle[start:stop]
        start = stop
    # Each pair now stands on one side of the diagonal, with 0 on the other.
    for rows, columns in _tiles(size):
        both = values[rows, columns] + values[columns, rows].T
        values[rows, columns], values[columns, rows] = both, both.T
    return values


def _tiles(size: int) -> Iterable[tuple[slice, slice]]:
    """Cover a square's diagonal and upper half with tiles."""
    return combinations_with_replacement(even_slices(size, _TILE), 2)


def submatrix(values: NDArray[Any], kept: Ints) -> NDArray[Any]:
    """Return `values[np.ix_(kept, kept)]`, which is several times slower."""
    result = np.empty((len(kept), len(kept)), values.dtype)
    for top in range(0, len(kept), _TILE):
        band = slice(top, top + _TILE)
        # Only with "clip" does numpy write straight to the output.
        values[kept[band]].take(kept, axis=1, out=result[band], mode="clip")
    return result


def upper_triangle(values: NDArray[Any], order: Ints | None = None) -> Floats:
    """Return the upper triangle row by row, of all rows or of those in `order`."""
    size = len(values if order is None else order)
    triangle, start = np.empty(size * (size - 1) // 2), 0
    for row in range(size - 1):
        stop = start + size - row - 1
        triangle[start:stop] = (
            values[row, row + 1 :] if order is None else values[order[row]].take(order[row + 1 :])
        )
        start = stop
    return triangle
