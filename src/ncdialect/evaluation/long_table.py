"""Tables of millions of rows, which are made a block at a time and never held whole."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.files import PathLike, Source, as_path, atomic_file
from ncdialect._util.progress import Progress
from ncdialect._util.tables import Tabular
from ncdialect.errors import LimitError, require
from ncdialect.io.tables.numerals import format_numbers
from ncdialect.io.tables.writing import byte_order_mark, delimiter_for, table_cell, table_line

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
