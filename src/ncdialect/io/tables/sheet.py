"""A table as a rectangle of numbered texts, which knows where each cell stood in its file."""

import re
from collections.abc import Iterator, Mapping

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints, factorise, offsets, unique_below
from ncdialect._util.labels import clean_name
from ncdialect.errors import InputError, LimitError, warn
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.formula_escaping import unescape_formulas
from ncdialect.io.tables.splitting import split_cells

MAX_TABLE_CELLS = 100_000_000
HEADER_ROWS = 30
"""How many rows may come before the header, comments aside."""

_TITLE_CELLS = 100
_REMARK = re.compile(r"#+ |@[\w-]+ ?:")  # Alone in a row, even in quotes or in a workbook.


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
    file_rows: Ints | None = None
    """In a sheet that was turned, the file's row for each column."""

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
        if _lacks_corner(texts, codes, lengths[rows]):
            codes[:, 0], lengths[rows[0]] = np.roll(codes[:, 0], 1), len(codes)
        commented = initials[rows] == ord("#")
        for row in np.flatnonzero(~codes[1:].any(axis=0)).tolist():
            commented[row] |= bool(_REMARK.match(texts[codes[0, row]]))
        return cls(table.name, texts, codes, rows, lengths[rows], commented)

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, row: int) -> list[str]:
        return self.decoded(self.codes[:, row])

    def decoded(self, codes: Ints) -> list[str]:
        return list(map(self.texts.__getitem__, codes.tolist()))

    def place(self, row: int, column: int) -> str:
        """Name a cell for a message."""
        if self.file_rows is not None:
            return f"{self.name}, row {self.file_rows[column]}, column {self.rows[row]}"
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
        return Sheet(self.name, self.texts, *parts)

    def headers(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that could be the header, with its cells."""
        for rows in np.flatnonzero(~self.commented), np.flatnonzero(self.commented):
            before = offsets(np.count_nonzero(self.codes[:, rows[:HEADER_ROWS]], axis=0))[:-1]
            for row in rows[: np.searchsorted(before, _TITLE_CELLS)].tolist():
                yield row, self.row(row)

    def below(self, header: int) -> "Sheet":
        """Return the data under a header, without comments, repeated headers and footnotes."""
        body = self.take(slice(header + 1, None))
        dropped = body.commented.copy()
        dropped |= (body.codes == self.codes[:, [header]]).all(axis=0)
        comments = np.flatnonzero(self.commented)
        comments = comments[(self.lengths[comments] == self.lengths[header]) & (comments != header)]
        if len(comments := comments[self.codes[1:, comments].any(axis=0)]):
            warn(
                f"{self.name}, row {self.rows[comments[0]]}: {self.row(comments[0])[0]!r} starts "
                f"with #, so the row is skipped as a comment ({len(comments)} such in all). "
                "Put the cell in double quotes if it is data."
            )
        dropped[body._start_of_footnotes() :] = True
        return body.take(~dropped) if dropped.any() else body

    def _start_of_footnotes(self) -> int:
        """Footnotes are the last rows, of one cell each, after an empty row."""
        start = len(self)
        for row in range(len(self) - 1, max(len(self) - HEADER_ROWS, 0), -1):
            if np.count_nonzero(self.codes[:, row]) > 1:
                break
            if self.rows[row] > self.rows[row - 1] + 1:
                start = row
        return start

    def refuse_ragged(self, needed: int, allowed: int) -> None:
        """Raise where a row has fewer than `needed` cells, or text past the first `allowed`."""
        for row, column in np.argwhere(self.codes[allowed:].T)[:1].tolist():
            raise InputError(
                f"{self.place(row, allowed + column)}: the row is ragged. "
                f"{self.row(row)[allowed + column]!r} lies past the header's {allowed} columns."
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

    def names(self, column: int, kind: str) -> tuple[list[str], Ints]:
        """Return a column's distinct names in order of appearance, and each row's among them."""
        codes = self.codes[column]
        if not codes.all():
            raise InputError(f"{self.place(int(codes.argmin()), column)}: the {kind} has no name.")
        used, place = unique_below(codes, len(self.texts))
        first = np.full(len(used), len(codes))
        np.minimum.at(first, place, np.arange(len(codes)))
        order = np.argsort(first)
        names, merged = factorise(list(map(clean_name, self.decoded(used[order]))))
        return names, merged[np.argsort(order)].take(place)

    def unique_names(self, column: int, kind: str, remedy: str = "") -> list[str]:
        """Return the name in each row, where no two rows may share one."""
        names, place = self.names(column, kind)
        self.refuse_repeats(column, kind, place, remedy)
        return names

    def refuse_repeats(self, column: int, kind: str, key: Ints, remedy: str) -> None:
        """Raise where two rows have one key. Keys count up in order of appearance."""
        for row in np.flatnonzero(key != np.arange(len(self)))[:1].tolist():
            raise InputError(
                f"{self.place(row, column)}: duplicate {kind} {self.row(row)[column]!r}, already "
                f"in {'column' if self.is_turned else 'row'} {self.rows[key[row]]}. "
                f"Each needs its own name.{remedy}"
            )

    def renamed(self, column: int, names: Mapping[str, str]) -> "Sheet":
        """Return the sheet with some of a column's names replaced."""
        used, place = unique_below(self.codes[column], len(self.texts))
        texts = [names.get(clean_name(text), text) for text in self.decoded(used)]
        codes = self.codes.copy()
        codes[column] = len(self.texts) + place
        return attrs.evolve(self, texts=self.texts + texts, codes=codes)

    def turned(self, columns: list[int], names: list[str]) -> "Sheet":
        """Return some columns as rows, each with its name in front."""
        codes = np.vstack([np.arange(len(names)) + len(self.texts), self.codes[columns].T])
        lengths, commented = np.full(len(names), len(codes)), np.zeros(len(names), bool)
        rows, file_rows = np.array(columns, np.intp) + 1, np.append(self.rows[0] - 1, self.rows)
        return Sheet(self.name, self.texts + names, codes, rows, lengths, commented, file_rows)

    @property
    def is_turned(self) -> bool:
        return self.file_rows is not None


def _lacks_corner(texts: list[str], codes: Ints, lengths: Ints) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    return (
        len(lengths) > 1
        and bool((lengths[1:] == lengths[0] + 1).all() and codes[-1].any())
        and all(texts[code] == str(row) for row, code in enumerate(codes[0, 1:], 1))
    )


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
