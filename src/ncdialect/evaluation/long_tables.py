"""Tables for statistics, with a row for each pair of sites or for each pair and item.

They can have millions of rows, so are made a block at a time and never held whole.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.files import PathLike, Source, as_path, atomic_file
from ncdialect._util.labels import places_of
from ncdialect._util.numerals import format_numbers
from ncdialect._util.progress import Progress
from ncdialect._util.tables import Tabular
from ncdialect.clustering.checks import as_matrix
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.dataset import Dataset, as_site_map
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap, site_columns
from ncdialect.engine import FormulaLike
from ncdialect.errors import InputError, LimitError, listed, require
from ncdialect.generators.protocols import GeneratorLike
from ncdialect.io.tables.writing import byte_order_mark, delimiter_for, table_cell, table_line
from ncdialect.measures.compression import Model
from ncdialect.measures.fitting import MeasureLike, fit_measure

ROWS_AT_ONCE = 100_000
MOST_VALUES_IN_A_FRAME = 200_000_000
MOST_VALUES_IN_RECORDS = 40_000_000
_ROWS_SHOWN = 10

Block = Sequence[NDArray[Any]]
"""Some rows, as an array for each column: numbers, or else places among the column's names."""


@attrs.frozen(eq=False, repr=False)
class LongTable(Tabular):
    """A table for statistics. Its rows are made as they are read, so any length can be written.

    Attributes:
        title: What a row is.
        sources: The files that were read, which `write` never replaces.
    """

    title: str
    _columns: Mapping[str, Sequence[object] | None]
    """The names that each column's places point to; `None` for a column of numbers."""
    _length: int
    _blocks: Callable[[], Iterator[Block]]
    sources: tuple[Source, ...] = ()

    @property
    def caption(self) -> str:
        """The line that is printed above the table."""
        return self.title

    def write(self, path: PathLike) -> Path:
        """Stream the rows to a file, as `write_table` would write them. An unknown number is NA.

        Args:
            path: The file: with commas if it ends in `.csv`, and otherwise with tabs.

        Returns:
            The path.

        Raises:
            InputError: The path is an input or a workbook, or cannot be written.
        """
        delimiter = delimiter_for(path)
        header = table_line(self._columns, delimiter)
        ends = [delimiter] * (len(self._columns) - 1) + ["\n"]
        spelt = [
            None if names is None else [table_cell(name, delimiter) + end for name in names]
            for names, end in zip(self._columns.values(), ends, strict=True)
        ]
        mark = byte_order_mark(path, "".join([header, *map("".join, filter(None, spelt))]))
        cells = [names and _objects([name.encode() for name in names]) for names in spelt]
        with atomic_file(path, self.sources) as file, Progress(len(self), "row") as progress:
            file.write((mark + header).encode())
            for block in self._blocks():
                file.write(_lines(block, cells, ends))
                progress.advance(len(block[0]))
        return as_path(path)

    def to_pandas(self) -> Any:
        """Convert the rows for pandas.

        Returns:
            A data frame.

        Raises:
            LimitError: Rows × columns is over 200 million. Use `write`.
            MissingExtraError: pandas is not installed.
        """
        self._refuse_over(MOST_VALUES_IN_A_FRAME)
        return require("pandas").DataFrame(self._first(len(self)), copy=False)

    def to_records(self) -> list[dict[str, Any]]:
        """List the rows.

        Returns:
            A dict for each row, by column name.

        Raises:
            LimitError: Rows × columns is over 40 million. Use `write`.
        """
        return self._records(None)[0]

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return self.to_text(_ROWS_SHOWN)

    def _records(self, rows: int | None) -> tuple[list[dict[str, Any]], int]:
        if rows is None:
            self._refuse_over(MOST_VALUES_IN_RECORDS)
        columns = self._first(len(range(len(self))[:rows]))
        values = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in values], len(self)

    def _first(self, rows: int) -> dict[str, NDArray[Any]]:
        """Gather the first rows, as an array for each column."""
        named = [None if names is None else _objects(names) for names in self._columns.values()]
        columns = [np.empty(rows, float if names is None else object) for names in named]
        start, blocks = 0, self._blocks()
        while start < rows:
            block = [values[: rows - start] for values in next(blocks)]
            for column, names, values in zip(columns, named, block, strict=True):
                column[start : start + len(values)] = values if names is None else names[values]
            start += len(block[0])
        return dict(zip(self._columns, columns, strict=True))

    def _refuse_over(self, values: int) -> None:
        if len(self) * len(self._columns) > values:
            raise LimitError(
                f"The table has {len(self):,} rows, and at most {values // len(self._columns):,} "
                "are held in memory this way. write(path) streams any number to a file."
            )


def _objects(values: Sequence[object]) -> NDArray[Any]:
    return np.fromiter(values, object, len(values))


def _lines(block: Block, cells: Sequence[Any], ends: Sequence[str]) -> bytes:
    """Join a block's cells, each with the delimiter after it, with no Python loop over rows."""
    pieces = [b""] * (len(block[0]) * len(block))
    if not pieces:
        return b""
    for column, (values, names, end) in enumerate(zip(block, cells, ends, strict=True)):
        if names is None:
            numbers = format_numbers(values, f"{end} ".encode()) + end.encode()
            pieces[column :: len(block)] = numbers.split(b" ")
        else:
            pieces[column :: len(block)] = names[values].tolist()
    return b"".join(pieces)


def pair_table(
    atlas: Dataset | SiteMap, matrices: DistanceMatrix | Mapping[str, DistanceMatrix]
) -> LongTable:
    """Make a row for each pair of sites, with its distances, kilometres and attributes.

    Args:
        atlas: An atlas or site map, for the coordinates, groups and attributes.
        matrices: The matrices by the names of their columns, or one for a column `distance`.

    Returns:
        The columns `first`, `second` and one for each matrix; then, as far as the atlas has
        them, `kilometres`, `first_group`, `second_group`, and such a pair for each attribute.
        It has the sites of all the matrices. What is not known of a pair is missing.

    Raises:
        InputError: A matrix is not symmetric or has none of the atlas's sites, or two columns
            would have one name.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(10, 20)
        >>> pairs = nd.pair_table(atlas, {"ncd": nd.distances(atlas)})
        >>> len(pairs), list(pairs.to_records()[0])[:4]
        (45, ['first', 'second', 'ncd', 'kilometres'])
        >>> pairs.write("pairs.csv").name
        'pairs.csv'
    """
    site_map = as_site_map(atlas)
    known = atlas.labels if isinstance(atlas, Dataset) else site_map.sites
    given = matrices if isinstance(matrices, Mapping) else {"distance": matrices}
    if not given:
        raise InputError('A table of pairs needs a matrix, as in {"ncd": matrix}.')
    for name, matrix in given.items():
        as_matrix(matrix).to_condensed()  # which refuses halves that differ
        if known and not any(site in matrix for site in known):
            raise InputError(f"The matrix {name!r} has none of the sites {listed(known)}.")
    sites = list(dict.fromkeys(site for matrix in given.values() for site in matrix.labels))
    sources = (*atlas.sources, *(source for matrix in given.values() for source in matrix.sources))
    numbers = list(given.items())
    if site_map.coordinates:
        numbers.append(("kilometres", site_map.kilometres))
    details = site_columns(sites, {}, site_map.groups, site_map.attributes, lambda _: False)
    columns: list[tuple[str, Sequence[object] | None]] = [("first", sites), ("second", sites)]
    columns += [(str(name), None) for name, _ in numbers]
    columns += [
        (f"{side}_{name}", details[name]) for name in details for side in ("first", "second")
    ]
    names = [name for name, _ in columns]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"Two columns would be named {listed(repeated)}. Rename the matrix.")
    places = [(matrix.values, places_of(sites, matrix.labels)) for _, matrix in numbers]

    def blocks() -> Iterator[Block]:
        for site in range(len(sites) - 1):
            later = np.arange(site + 1, len(sites))
            pair = [np.full(len(later), site), later]
            distances = [
                np.where((at[site] < 0) | (at[later] < 0), np.nan, values[at[site], at[later]])
                for values, at in places
            ]
            yield [*pair, *distances, *pair * len(details)]

    length = len(sites) * (len(sites) - 1) // 2
    return LongTable(f"Pairs of {len(sites)} sites", dict(columns), length, blocks, sources)


def item_distances(
    atlas: Atlas | Model,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    measure: MeasureLike | None = None,
    formula: FormulaLike | None = None,
    reference: str | None = None,
) -> LongTable:
    """Measure each pair of sites on each item that both have, from 0 to 1.

    Within an item, the same two cells always get the same value, and equal cells get 0. By
    default it is the NCD of the two cells alone, cut off at 1. That is not summed to make the
    matrix, in which a costly item counts for more.

    Args:
        atlas: The forms, or a model that was fitted to them.
        generator: As in `distances`.
        compressor: As in `distances`. Its sizes must be sums over items, as the default's are.
        measure: A baseline in their place, by its name or its function. `functools.partial` gives
            the function its settings.
        formula: As for `distances`.
        reference: One site, such as a standard language, to be `first` in every row.

    Returns:
        The columns `first`, `second`, `item` and `distance`, with each pair once. Rows are made as
        they are read, so `write` streams any number of them to a file.

    Raises:
        InputError: The measure has no value for a single item.
        UnknownNameError: There is no such reference site or measure.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"A": {"milk": "melk"}, "B": {"milk": "molk"}})
        >>> nd.item_distances(atlas, measure="levenshtein").to_records()
        [{'first': 'A', 'second': 'B', 'item': 'milk', 'distance': 0.25}]
    """
    data = checked_atlas(atlas.data if isinstance(atlas, Model) else atlas)
    first = None if reference is None else data.site_index[reference]
    fitted = fit_measure(atlas, measure, generator, compressor, formula=formula)
    fitted.by_item(data.sites[0])  # which refuses a measure that has no such distances
    sites, step = np.arange(len(data.sites)), 1 + ROWS_AT_ONCE // len(data.items)

    def blocks() -> Iterator[Block]:
        for site in sites if first is None else [first]:
            others = sites[site + 1 :] if first is None else np.delete(sites, site)
            distances = fitted.by_item(data.sites[site])
            for start in range(0, len(others), step):
                some = distances[seconds := others[start : start + step]]
                other, item = np.nonzero(known := ~np.isnan(some))
                yield np.full(len(item), site), seconds[other], item, some[known]

    filled = fitted.present.sum(axis=0)
    rows = filled * (filled - 1) // 2 if first is None else (filled - 1) * fitted.present[first]
    title = f"Distances of {len(data.sites)} sites on each of {len(data.items)} items"
    columns = {"first": data.sites, "second": data.sites, "item": data.items, "distance": None}
    return LongTable(title, columns, int(rows.sum()), blocks, data.sources)
