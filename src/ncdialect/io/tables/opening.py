"""Read files within limits, note where they came from, and turn their bytes into UTF-8."""

import io
import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from ncdialect._util.files import Source
from ncdialect.errors import InputError, LimitError, NcdialectError, listed, warn
from ncdialect.io.options import option
from ncdialect.io.tables.unread_files import BINARY_KINDS, refuse_unread

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 500_000_000
ZIP = b"PK\x03\x04"

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "cp932")
_ACCENTED_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\0-\x7f]\w*")


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - pathlib's raises on a name that is too long


@attrs.define
class Opener:
    """Opens the files of one job, and remembers them."""

    encoding: str | None = None
    limit: int = MAX_FILE_BYTES
    sources: list[Source] = attrs.field(factory=list)

    def read(self, path: Path) -> bytes:
        """Return a file's bytes."""
        try:
            size = path.stat().st_size
            content = b""
            if size <= self.limit:
                with path.open("rb") as file:
                    # A pipe has no size.
                    content = file.read() if size else file.read(min(self.limit, 1 << 30) + 1)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if max(size, len(content)) > self.limit:
            raise LimitError(f"{path} is larger than the limit of {self.limit // 10**6:,} MB.")
        if not content:
            raise InputError(f"{path} is empty.")
        refuse_unread(path, content, BINARY_KINDS)
        self.sources.append(Source.of(path, content))
        return content

    def utf8(self, name: object, content: bytes, code_page: str | None = None) -> bytes:
        """Return text as UTF-8, with no BOM and plain line ends. A format may fix its code page."""
        content = self._recoded(name, content, self.encoding or code_page).removeprefix(BOM_UTF8)
        if b"\0" in content:
            raise InputError(
                f"{name} is a binary file, not text. If it is UTF-16 without a BOM, "
                f"pass {option('encoding', 'utf-16-le')}."
            )
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not content or content.isspace():
            raise InputError(f"{name} is empty.")
        return content

    def _recoded(self, name: object, content: bytes, code_page: str | None) -> bytes:
        # One option serves several files, and forms in UTF-8 often come with sites in a code page.
        if content.isascii():
            return _decoded(name, content, self.encoding) if self.encoding else content
        with suppress(UnicodeError):
            text = content.decode(form := json.detect_encoding(content))
            return content if form == "utf-8" else text.encode()
        if code_page:
            return _decoded(name, content, code_page)
        return content if b"\0" in content else _guessed(name, content)


def _guessed(name: object, content: bytes) -> bytes:
    """Decode text that is not Unicode. Only this loads chardet, which takes 0.1 s."""
    import chardet

    guess = chardet.detect(
        content, max_bytes=len(content), include_encodings=_CODE_PAGES, compat_names=False
    )
    encoding = guess["encoding"] or _CODE_PAGES[0]
    text = _decoded(name, content, encoding)
    words = (word[0][:30] for word in islice(_ACCENTED_WORD.finditer(text.decode()), 50))
    warn(
        f"{name} is not Unicode. Its encoding was guessed as {encoding}, which gives "
        f"{listed(list(dict.fromkeys(words))[:3])}. Confirm it with "
        f"{option('encoding', encoding)}, or name another, such as cp1252 for Western Europe."
    )
    return text


def _decoded(name: object, content: bytes, encoding: str) -> bytes:
    """Turn text in a known encoding into UTF-8."""
    try:
        return content.decode(encoding).encode()
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, row {line}: the text is not {encoding}. "
            f"Save it as UTF-8, or name its encoding, as in {option('encoding', 'cp1250')}."
        ) from error
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"There is no text encoding {encoding!r}.") from error


@contextmanager
def damaged_as_input_error(name: object, kind: str) -> Iterator[None]:
    """Report whatever a parsing library raises as a fault in the file."""
    try:
        yield
    except (NcdialectError, Warning, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise InputError(f"{name} is not a readable {kind}: {error}") from error


@contextmanager
def in_file(place: object) -> Iterator[None]:
    """Name a file, or a place in it, in any error about a value that was read there."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def open_archive(name: object, content: bytes, limit: int | None = None) -> "ZipFile":
    """Open a zip archive that unpacks to a bearable size."""
    import zipfile

    limit = limit or MAX_UNPACKED_BYTES
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    if size > limit:
        raise LimitError(
            f"{name} unpacks to {size // 10**6:,} MB; the limit is {limit // 10**6:,} MB."
        )
    return archive


def unpacked(name: object, content: bytes, suffix: str) -> bytes:
    """Return the first file of a kind in a zip archive."""
    with damaged_as_input_error(name, "zip archive"), open_archive(name, content) as archive:
        for member in archive.namelist():
            if member.lower().endswith(suffix) and not member.startswith("__MACOSX"):
                return archive.read(member)
    raise InputError(f"{name} holds no {suffix} file.")
