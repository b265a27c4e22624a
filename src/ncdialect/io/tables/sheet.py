"""A table as a rectangle of numbered texts, which knows where each cell stood in its file."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Bools, Ints, factorise, offsets, sorted_set, unique_below
from ncdialect._util.labels import clean_name
from ncdialect._util.pieces import PADDING, Hashes, hash_pieces, number_hashes
from ncdialect._util.threads import thread_map
from ncdialect.errors import InputError, LimitError, warn
from ncdialect.io.tables.delimited import Delimited, unescape_formulas

MAX_TABLE_CELLS = 100_000_000
MAX_CELL_LENGTH = 100_000
HEADER_ROWS = 30
"""How many rows may come before the header, comments aside."""

_REMARK = re.compile(r"#+ |@[\w-]+ ?:")  # Alone in a row, even in quotes or in a workbook.
_SHORT_CELL = 1_000
_BLOCK_BYTES = 1 << 19  # Small enough for a block's arrays to stay in the processor's cache.
_LINE_END = ord("\n")


@attrs.frozen(eq=False)
class Sheet:
    """`texts[codes[column, row]]` is a cell. Text 0 is the empty one, and no row is empty.

    `rows` holds each row's number in the file, and `lengths` how many cells it had there.
    """

    name: str
    texts: list[str]
    codes: Ints
    rows: Ints
    lengths: Ints
    commented: Bools
    cell_name: Callable[[int, int], str] | None = None
    """Names the place of a row's number and a column, in a sheet that is no file as it stands."""

    @classmethod
    def of(cls, table: Delimited) -> "Sheet":
        typed, cells, lengths, initials = split_cells(table)
        texts = list(map(str.strip, typed))
        texts = unescape_formulas(texts) if b"'" in table.content else texts
        if texts != typed:
            texts, merged = factorise(texts)
            cells = merged.astype(np.int32).take(cells)
        starts = offsets(lengths)[:-1]
        rows = np.flatnonzero(np.maximum.reduceat(cells, starts))
        if not len(rows):
            raise InputError(f"{table.name} is empty.")
        codes = _rectangle(table.name, cells, starts[rows], lengths[rows])
        commented = initials[rows] == ord("#")
        for row in np.flatnonzero(~codes[1:].any(axis=0)).tolist():
            commented[row] |= bool(_REMARK.match(texts[codes[0, row]]))
        return cls(table.name, texts, codes, rows, lengths[rows], commented)

    @classmethod
    def of_rows(cls, name: str, rows: Iterable[Iterable[str]]) -> "Sheet":
        """Make a sheet of cells that are already apart, and hold no comments."""
        sheet = cls.of(Delimited.of_rows(name, rows))
        return attrs.evolve(sheet, commented=np.zeros(len(sheet), bool))

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, row: int) -> list[str]:
        return self.decoded(self.codes[:, row])

    def decoded(self, codes: Ints) -> list[str]:
        return list(map(self.texts.__getitem__, codes.tolist()))

    def column(self, column: int) -> list[str]:
        return self.decoded(self.codes[column])

    def n_values(self, *columns: int) -> int:
        """Count the distinct cells of a column, or the distinct pairs of cells of two."""
        if len(columns) == 1:
            return int(np.count_nonzero(np.bincount(self.codes[columns[0]])))
        first, second = self.codes[list(columns)].astype(np.int64)
        return len(sorted_set(first * len(self.texts) + second))

    def place(self, row: int, column: int) -> str:
        """Name a cell for a message."""
        if self.cell_name:
            return self.cell_name(int(self.rows[row]), column)
        return f"{self.name}, row {self.rows[row]}, column {column + 1}"

    def counts_rows(self, column: int) -> bool:
        """Tell whether a column numbers the rows, from 1 as R does or from 0 as pandas does."""
        if self.texts[self.codes[column, :1].sum()] not in ("0", "1"):
            return False
        cells = self.decoded(self.codes[column])
        return any(cells == list(map(str, range(n, len(self) + n))) for n in (0, 1))

    def comments(self) -> list[str]:
        """Return the comments at the top of the table."""
        return self.decoded(self.codes[0, :HEADER_ROWS][self.commented[:HEADER_ROWS]])

    def take(self, kept: Ints | Bools | slice) -> "Sheet":
        """Return some of the rows."""
        parts = self.codes[:, kept], self.rows[kept], self.lengths[kept], self.commented[kept]
        return Sheet(self.name, self.texts, *parts, self.cell_name)

    def refuse_long_cells(self) -> None:
        """Raise for a cell that is far too long to hold forms."""
        if len(longest := max(self.texts, key=len)) > MAX_CELL_LENGTH:
            for column, row in np.argwhere(self.codes == self.texts.index(longest))[:1].tolist():
                raise LimitError(
                    f"{self.place(row, column)}: a cell has {len(longest):,} characters; "
                    f"the limit is {MAX_CELL_LENGTH:,}."
                )

    def refuse_ragged(self, needed: int, allowed: int) -> None:
        """Raise where a row has fewer than `needed` cells, or text past the first `allowed`."""
        for row, column in np.argwhere(self.codes[allowed:].T)[:1].tolist():
            raise InputError(
                f"{self.place(row, allowed + column)}: the row is ragged. "
                f"{self.row(row)[allowed + column]!r} lies past the header's {allowed} columns. "
                "Put a cell that holds the delimiter in double quotes."
            )
        short = np.flatnonzero(self.lengths < needed)
        if not len(short):
            return
        found = self.lengths[short[0]]
        fault = f"{self.place(short[0], found)}: the row is ragged, with {found} of {needed} cells."
        # An editor that trims lines shortens many rows, and leaves none with an empty last cell.
        if len(short) == 1 or not self.codes[self.lengths - 1, np.arange(len(self))].all():
            raise InputError(f"{fault} A missing value needs an empty cell.")
        warn(f"{fault} The last cells of all {len(short)} short rows are read as empty.")

    def distinct(self, codes: Ints) -> tuple[list[str], Ints]:
        """Return the texts that some cells have, and each cell's place among them."""
        used, place = unique_below(codes, len(self.texts))
        return self.decoded(used), place

    def mapped(self, codes: Ints, function: Callable[[str], object]) -> NDArray[Any]:
        """Return a function's value for some cells. It is called once for each text."""
        texts, place = self.distinct(codes)
        return np.array(list(map(function, texts))).take(place)

    def names(self, column: int, kind: str) -> tuple[list[str], Ints]:
        """Return a column's distinct names in order of appearance, and each row's among them."""
        codes = self.codes[column]
        if not codes.all():
            raise InputError(f"{self.place(int(codes.argmin()), column)}: the {kind} has no name.")
        first, place = grouped(codes)
        names, merged = factorise(list(map(clean_name, self.decoded(codes[first]))))
        return names, merged.take(place)

    def unique_names(self, column: int, kind: str) -> list[str]:
        """Return the name in each row, where no two rows may share one."""
        names, place = self.names(column, kind)
        if len(names) < len(self):
            raise InputError(self.duplicate(column, kind, place))
        return names

    def duplicate(self, column: int, kind: str, key: Ints) -> str:
        """Describe the first row that has an earlier one's key. Keys count up as they appear."""
        row = int(np.argmax(key != np.arange(len(self))))
        earlier = self.place(key[row], column).removeprefix(f"{self.name}, ")
        return (
            f"{self.place(row, column)}: duplicate {kind} {self.row(row)[column]!r}, "
            f"already in {earlier}. Each needs its own name."
        )

    def with_column(self, texts: Sequence[str], place: Ints) -> "Sheet":
        """Return the sheet with a further column, in which each row has `texts[place[row]]`."""
        distinct, code = factorise(["", *texts])
        codes = np.where(code > 0, code + len(self.texts), 0)[1:].take(place)
        return attrs.evolve(self, texts=self.texts + distinct, codes=np.vstack([self.codes, codes]))


def grouped(*columns: Ints) -> tuple[Ints, Ints]:
    """Number the combinations of some columns as they appear. Return each one's first row too.

    >>> grouped(np.array([7, 2, 7, 7]), np.array([1, 1, 0, 1]))
    (array([0, 1, 2]), array([0, 1, 2, 0]))
    """
    used, place = unique_below(columns[0], int(columns[0].max(initial=0)) + 1)
    for column in columns[1:]:
        base = int(column.max(initial=0)) + 1
        used, place = unique_below(place.astype(np.int64) * base + column, len(used) * base)
    first = np.full(len(used), len(place))
    np.minimum.at(first, place, np.arange(len(place)))
    order = np.argsort(first)
    return first[order], np.argsort(order).take(place)


def combined(group: Ints, *columns: Ints) -> Ints:
    """Split some groups by the values of further columns."""
    return grouped(group, *columns)[1] if columns else group


def _rectangle(name: str, cells: Ints, starts: Ints, lengths: Ints) -> Ints:
    width = int(lengths.max())
    if width * len(starts) > MAX_TABLE_CELLS:
        raise LimitError(
            f"{name} has {len(starts):,} rows of up to {width:,} cells; "
            f"the limit is {MAX_TABLE_CELLS:,} cells."
        )
    padded = np.concatenate([cells, np.zeros(width, cells.dtype)])
    codes = np.lib.stride_tricks.sliding_window_view(padded, width)[starts]
    short = np.flatnonzero(lengths < width)
    codes[short] *= np.arange(width) < lengths[short, None]
    return np.ascontiguousarray(codes.T)


def split_cells(table: Delimited) -> tuple[list[str], Ints, Ints, Ints]:
    """Return the distinct texts, each cell's text, and each row's length and first byte.

    Row 0 is added and empty, so that rows count from 1 and text 0 is the empty one.
    """
    content = b"".join([b"\n", table.content, b"\n", bytes(PADDING)])
    data = np.frombuffer(content, np.uint8)
    bounds, end = [0], len(content) - PADDING
    while bounds[-1] < end:
        bounds.append(content.find(b"\n", bounds[-1] + _BLOCK_BYTES) + 1 or end)
    blocks = thread_map(lambda block: _split_block(table, data, *block), pairwise(bounds), end)
    hashes, starts, sizes, codes, lengths, initials = zip(*blocks, strict=True)
    first, merged = number_hashes(np.concatenate(hashes))
    shifts = offsets(np.array(list(map(len, hashes))))[:-1]
    cells = [merged[at:].take(own) for at, own in zip(shifts, codes, strict=True)]
    size = np.concatenate(sizes)[first] + 1
    begins = np.concatenate(starts)[first]
    # The distinct cells are in the file's order, so runs of bytes are skipped and kept by turns.
    runs = np.diff(np.column_stack([begins, begins + size]).ravel(), prepend=0)
    is_kept = np.repeat(np.tile([False, True], len(first)), runs)
    texts = data[: len(is_kept)][is_kept]
    texts[np.cumsum(size) - 1] = table.delimiter[0]
    distinct = table.cells(texts[:-1].tobytes())
    return distinct, np.concatenate(cells), np.concatenate(lengths), np.concatenate(initials)


def _split_block(
    table: Delimited, data: NDArray[np.uint8], start: int, stop: int
) -> tuple[Hashes, Ints, Ints, Ints, Ints, Ints]:
    block = data[start:stop]
    ends = np.flatnonzero((block == table.delimiter[0]) | (block == _LINE_END)) + start
    starts = np.concatenate([[start], ends[:-1] + 1])
    sizes = ends - starts
    hashes = hash_pieces(data, starts, sizes.clip(max=_SHORT_CELL))
    for cell in np.flatnonzero(sizes > _SHORT_CELL).tolist():  # Such as a whole interview.
        hashes[cell] = hash(data[starts[cell] : ends[cell]].tobytes()) % 2**64
    first, codes = number_hashes(hashes)
    row_ends = np.flatnonzero(data.take(ends) == _LINE_END) + 1
    lengths = np.diff(row_ends, prepend=0).astype(np.int32)
    initials = data.take(starts.take(row_ends - lengths))
    return hashes[first], starts[first], sizes[first], codes, lengths, initials
