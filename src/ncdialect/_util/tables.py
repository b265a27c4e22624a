"""Results that print as tables, in terminals and notebooks, and convert to records."""

import html
import sys
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import attrs

from ncdialect.errors import require

_Row = TypeVar("_Row")
SHOWN_ROWS = 60


class Tabular(ABC):
    """A result with rows. A subclass gives `to_records`, and may give a `caption`.

    Declare an attrs subclass with `repr=False`, so that it shows as a table at the prompt.
    """

    __slots__ = ()

    @abstractmethod
    def to_records(self) -> list[dict[str, Any]]:
        """List the rows.

        Returns:
            A dict for each row, by column name.
        """

    @property
    def caption(self) -> str:
        """The lines that are printed above the table."""
        return ""

    def to_pandas(self) -> Any:
        """Convert the rows for pandas.

        Returns:
            A data frame of `to_records`.

        Raises:
            MissingExtraError: pandas is not installed.
        """
        return require("pandas").DataFrame(self.to_records())

    def to_text(self, rows: int | None = None) -> str:
        """Lay the table out in aligned columns.

        Args:
            rows: How many rows to show; by default all.

        Returns:
            The caption and the table.
        """
        cells, rest = self._cells(rows)
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
        lines = [
            "  ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)).rstrip()
            for row in cells
        ]
        return "\n".join(filter(None, [self.caption, *lines, rest]))

    def __repr__(self) -> str:
        return self.to_text(SHOWN_ROWS)

    def __str__(self) -> str:
        return for_console(repr(self))

    def _repr_html_(self) -> str:
        cells, rest = self._cells(SHOWN_ROWS)
        return for_notebook(self.caption, cells, rest)

    def _records(self, rows: int | None) -> tuple[list[dict[str, Any]], int]:
        """Return the first rows, and how many there are in all."""
        records = self.to_records()
        return records[:rows], len(records)

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        shown, total = self._records(rows)
        columns = list(dict.fromkeys(key for record in shown for key in record))
        body = [[format_cell(record.get(column)) for column in columns] for record in shown]
        hidden = total - len(shown)
        rest = f"… and {hidden} more rows; to_text() gives them all" if hidden else ""
        return [[format_cell(column) for column in columns], *body], rest


@attrs.frozen(repr=False)
class Table(Tabular, Generic[_Row]):
    """A sequence of typed rows that prints as a table.

    Attributes:
        rows: The rows, each an attrs value.
        title: The caption.
    """

    rows: Sequence[_Row]
    title: str = ""

    @property
    def caption(self) -> str:
        """The lines that are printed above the table."""
        return self.title

    def to_records(self) -> list[dict[str, Any]]:
        """List the rows.

        Returns:
            A dict for each row, by column name.
        """
        return records_of(self.rows)

    def __iter__(self) -> Iterator[_Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> _Row:
        return self.rows[position]


def records_of(rows: Iterable[Any]) -> list[dict[str, Any]]:
    """Turn attrs values into dicts."""
    return [attrs.asdict(row, recurse=False) for row in rows]


def format_cell(value: object) -> str:
    """Write a value for a reader: four significant digits, and lists without brackets."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, tuple | list):
        return ", ".join(map(format_cell, value))
    return printable(str(value))


def printable(text: str) -> str:
    """Escape control characters, so that a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def for_console(text: str) -> str:
    """Escape the characters that standard output cannot encode, so that printing never fails."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def for_notebook(caption: str, content: list[list[str]] | str, footer: str = "") -> str:
    """Write a table, whose first row is its header, or a drawing in characters, as escaped HTML."""
    if isinstance(content, str):
        style = "line-height:1.1;max-height:40em;overflow:auto"
        body = f'<pre style="{style}">{html.escape(content)}</pre>'
    else:
        rows = (_html_row("td" if number else "th", row) for number, row in enumerate(content))
        body = f"<table>{''.join(rows)}</table>"
    above, below = (html.escape(text).replace("\n", "<br>") for text in (caption, footer))
    # The classes keep a notebook from reading `$` in a form as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{above}</p>{body}<p>{below}</p></div>'


def console_shows(text: str) -> bool:
    """Tell whether standard output can encode all of a text."""
    return for_console(text) == text


def _width(text: str) -> int:
    spacing = [c for c in text if unicodedata.category(c) != "Mn"]
    return len(spacing) + sum(unicodedata.east_asian_width(c) in "WF" for c in spacing)


def _html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
