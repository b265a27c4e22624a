"""Bring TSV, CSV and workbooks to one shape: UTF-8 lines whose cells end at a delimiter."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import attrs

from ncdialect.errors import Question, listed, warn
from ncdialect.io.missing import PLACEHOLDERS
from ncdialect.io.options import option
from ncdialect.io.tables.opening import NO_TABLES, refuse_unread

# UTF-8 never uses these bytes, so they can stand for characters that are no markup in a cell.
_HASH, _JOINT, _DELIMITER, _LINE_END = b"\xfc", b"\xfd", b"\xfe", b"\xff"
_ROW_JOINT = b"\xfb"
_NOT_AVAILABLE = "#N/A"
_SAMPLE_BYTES = 1 << 18
_SAMPLE_LINES = 40
_SPACED_DECIMALS = re.compile(rb" \d+,\d+ +\d")
_FORMULA = r"['\s]*+[=+\-@]"
_NEEDS_ESCAPE = re.compile(_FORMULA)
_ESCAPED = re.compile(f"\0'(?={_FORMULA})")
_BARE_FORMULA = re.compile(r"\0(?:[=+@]|-(?![\d.]+(?:e[+-]?\d+)?\0))")


@attrs.frozen
class Delimited:
    """A table in which every delimiter and line end is markup. `name` is for messages."""

    name: str
    content: bytes
    delimiter: bytes
    non_text: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    """For each text that was a date or an error value in a workbook, the cells that held it."""

    @classmethod
    def of_text(cls, name: str, content: bytes) -> "Delimited":
        """Find the delimiter of a text, and take off its quotes."""
        refuse_unread(name, content, NO_TABLES)
        delimiter = _delimiter_of(content)
        return cls(name, _unquoted(content, delimiter), delimiter)

    @classmethod
    def of_rows(cls, name: str, rows: Iterable[Iterable[str]]) -> "Delimited":
        """Join cells that are already apart."""
        # As escaped surrogates, these two are encoded to the bytes _ROW_JOINT and _JOINT.
        joined = "\udcfb".join(map("\udcfd".join, rows)).encode(errors="surrogateescape")
        masks = _HASH + _DELIMITER + _LINE_END + b" \t\n"
        table = bytes.maketrans(b"#\t\n\0" + _JOINT + _ROW_JOINT, masks)
        return cls(name, joined.translate(table), b"\t")

    def unmasked(self, line: bytes) -> bytes:
        """Return a line with its cells as they were typed, and a zero byte between them."""
        masks = self.delimiter + _HASH + _DELIMITER + _LINE_END
        return line.translate(bytes.maketrans(masks, b"\0#" + self.delimiter + b"\n"))

    def cells(self, line: bytes) -> list[str]:
        """Return the cells of a line, which may be as long as a file."""
        return self.unmasked(line).decode().split("\0")

    def refuse_non_text(
        self, texts: Iterable[str], missing: Iterable[str] | None = None, are_forms: bool = True
    ) -> None:
        """Raise where a spreadsheet has made a date or an error value of a form or a name."""
        used = set(texts).difference(missing or ())
        if not (found := [text for text in self.non_text if text in used]):
            return
        lost = [text for text in found if text != _NOT_AVAILABLE or not are_forms]
        text = (lost or found)[0]
        cells = [cell for own in lost or found for cell in self.non_text[own]]
        others = f" See also {listed(cells[1:])}." if cells[1:] else ""
        kind = "error value" if text.startswith("#") else "date or time"
        said = f"{self.name}, cell {cells[0]} holds the {kind} {text} in place of text.{others}"
        if not lost:  # A look-up that finds nothing gives this, so no form was destroyed.
            warn(f"{said} It is read as missing. Confirm it with {option('missing', text)}.")
            return
        gaps = sorted({*(missing or PLACEHOLDERS & used), *found})
        raise Question(
            f"{said} Format the cells as text, and type them again.",
            [("they stand for no form", {"missing": gaps})] if are_forms else [],
        )


def _delimiter_of(content: bytes) -> bytes:
    """Take tabs where most lines have one, or else whatever splits the lines most evenly."""
    lines = (line for line in io.BytesIO(content[:_SAMPLE_BYTES]) if line[:1] not in b"#@\n")
    sample = b"".join(islice(lines, _SAMPLE_LINES))
    tabbed = sum(b"\t" in line for line in sample.split(b"\n"))
    if 2 * tabbed > _SAMPLE_LINES + 1 and b'"' not in sample:
        return b"\t"
    if _SPACED_DECIMALS.search(sample) and not re.search(rb"[\t;|]|\D,|,\D", sample):
        return b"\t"  # One column, as the commas are decimal.

    def fit(delimiter: bytes) -> tuple[float, int]:
        unquoted = _unquoted(sample, delimiter)
        counts = [line.count(delimiter) for line in unquoted.split(b"\n") if line.strip()]
        split = Counter(filter(None, counts))
        evenness = (split.total() + max(split.values(), default=0)) / (2 * len(counts) or 1)
        is_tabbed = delimiter == b"\t" and 2 * split.total() > len(counts)
        return 1 if is_tabbed else evenness, -unquoted.count(b'"')

    return max((b"\t", b";", b",", b"|"), key=fit)


def _unquoted(content: bytes, delimiter: bytes) -> bytes:
    """Remove the quotes round cells. One that is never closed is X-SAMPA's stress, and stays.

    The `csv` module would swallow the cells after such a stress mark, and makes a string of each
    cell, where the readers make one of each distinct cell.
    """
    if b'"' not in content:
        return content
    if content.startswith(b'"') and re.search(rb'\s"\\"[^\s",;]', content):
        content = re.sub(rb'\\"(?![\t\n,;])', b'""', content)  # The escape of R's write.table.
    pieces = _split_at_quotes(content, delimiter, b'[^"]')
    if any(delimiter in cell for cell in pieces[1::2]) and _is_even(content, pieces, delimiter):
        pieces = _split_at_quotes(content, delimiter, b'[^"\n' + delimiter + b"]")
    if len(pieces) > 1:
        mask = bytes.maketrans(b"#" + delimiter + b"\n\0", _HASH + _DELIMITER + _LINE_END + b" ")
        pieces[1::2] = _JOINT.join(pieces[1::2]).translate(mask).replace(b'""', b'"').split(_JOINT)
        if not pieces[0]:
            pieces[::2] = _without_bare_na(pieces[::2], delimiter)
    return b"".join(pieces)


def _split_at_quotes(content: bytes, delimiter: bytes, allowed: bytes) -> list[bytes]:
    """Return what lies outside and inside quotes, by turns."""
    inner = b"[^" + re.escape(delimiter) + b"\n]"
    # Between tabs, a lone quote is a ditto mark.
    opening = b'"(?![\t\n])' if delimiter == b"\t" else b'"'
    starts_cell = b"(?:(?<!" + inner + b'")|(?<=[^\\w ] ")(?<!' + inner + b' "))'
    cell = b"((?:" + allowed + b'++|"")*+)'
    return re.split(opening + starts_cell + cell + b'" *+(?!' + inner + b")", content)


def _is_even(content: bytes, pieces: list[bytes], delimiter: bytes) -> bool:
    """Where every line is as wide as a plain header, no pair of quotes spans two cells."""
    header, *lines = filter(None, content.split(b"\n"))
    width = header.count(delimiter)
    is_plain = pieces[0].count(delimiter) >= width > 0
    return is_plain and all(line.count(delimiter) == width for line in lines)


def _without_bare_na(outside: list[bytes], delimiter: bytes) -> list[bytes]:
    """R quotes every word. Where all else outside quotes is a number or truth, `NA` is missing."""
    joined = _JOINT.join(outside).replace(b"NA", b"")
    numbers = joined.replace(b"TRUE", b"").replace(b"FALSE", b"")
    has_words = numbers.translate(None, b"0123456789.,e+-\n" + delimiter + _JOINT)
    return outside if has_words else joined.split(_JOINT)


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that would be a formula, as OWASP advises."""
    return "'" + text if _NEEDS_ESCAPE.match(text) else text


def unescape_formulas(texts: list[str]) -> list[str]:
    """Undo `escape_formula`, unless a bare formula shows the apostrophes to be the author's."""
    joined = "\0".join(["", *texts, ""])
    if "'" not in joined or not _ESCAPED.search(joined) or _BARE_FORMULA.search(joined):
        return texts
    return _ESCAPED.sub("\0", joined).split("\0")[1:-1]
