"""A file that is opened once, however many ways of reading it are tried."""

import io
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path

import attrs

from ncdialect._util.files import PathLike, Source, as_path
from ncdialect.errors import InputError, listed, unknown_name, warn
from ncdialect.io.options import option
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.opening import MAX_FILE_BYTES, Opener
from ncdialect.io.tables.sheet import HEADER_ROWS, Sheet
from ncdialect.io.tables.workbooks import is_workbook, read_sheets

_LINGPY_BLOCK = re.compile(rb"^<(\w+)(?: [^>\n]*)?>[ \t]*$.*?^</\1>[ \t]*$", re.M | re.S)


@attrs.frozen(eq=False, slots=False)
class InputFile:
    """A path, and each stage of opening it, worked out when it is first wanted."""

    path: Path
    opener: Opener
    sheet_name: str | None = None
    _files: dict[Path, "InputFile"] = attrs.field(factory=dict, init=False)

    @classmethod
    def of(
        cls, path: PathLike, sheet: str | None, encoding: str | None, limit: int = MAX_FILE_BYTES
    ) -> "InputFile":
        """Take a path, or a file that the command has opened with the same options."""
        return path if isinstance(path, cls) else cls(as_path(path), Opener(encoding, limit), sheet)

    @classmethod
    def of_text(cls, text: str) -> "InputFile":
        """Take a table that is not yet saved."""
        file = cls(Path("<table>"), Opener())
        vars(file)["content"] = text.encode()
        return file

    def __fspath__(self) -> str:
        return str(self.path)

    def beneath(self, path: Path) -> "InputFile":
        """Return a file in this folder. It is opened with the same options."""
        return self._files.setdefault(path, InputFile(path, self.opener, self.sheet_name))

    @cached_property
    def content(self) -> bytes:
        return self.opener.read(self.path)

    @cached_property
    def text(self) -> bytes:
        """The content of a text file, as UTF-8."""
        code_page = "latin_1" if self.path.suffix.lower() == ".dif" else None
        return self.opener.utf8(self.path, self.content, code_page)

    @cached_property
    def tables(self) -> dict[str, Delimited]:
        """The sheets of a workbook by name, or the one table of a text file."""
        if is_workbook(self.content):
            return read_sheets(self.path, self.content, hidden_too=self.sheet_name is not None)
        text = self.text
        if b"\n</" in text:  # Rows keep their numbers.
            text = _LINGPY_BLOCK.sub(lambda block: b"\n" * block[0].count(b"\n"), text)
        return {"": Delimited.of_text(str(self.path), text)}

    @cached_property
    def delimited(self) -> Delimited:
        """The named sheet of a workbook, or else its largest visible one."""
        if (name := self.sheet_name) is not None:
            if "" in self.tables:
                raise InputError(f"{self.path} is a text file, so it has no sheet {name!r}.")
            if str(name) not in self.tables:
                raise unknown_name("sheet", name, self.tables)
            return self.tables[str(name)]
        largest = max(self.tables, key=lambda name: len(self.tables[name].content))
        if others := [name for name in self.tables if name != largest]:
            warn(
                f"{self.path}: read its largest sheet, {largest!r}, and not {listed(others)}. "
                f"Confirm it with {option('sheet', largest)}, or name another."
            )
        return self.tables[largest]

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet.of(self.delimited)


def head_of(table: Delimited) -> Sheet:
    """Return the first rows of a table. A large matrix has too many distinct cells for a sheet."""
    lines = io.BytesIO(table.content)
    significant = (line for line in lines if line.strip(table.delimiter + b" \n")[:1] not in b"#@")
    for _ in islice(significant, HEADER_ROWS):
        pass
    return Sheet.of(attrs.evolve(table, content=table.content[: lines.tell()]))


def sources_of(files: Iterable[InputFile]) -> tuple[Source, ...]:
    """Return each file that was read for some inputs, once."""
    return tuple(dict.fromkeys(source for file in files for source in file.opener.sources))
