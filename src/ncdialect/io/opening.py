"""Read files within limits, note where they came from, and turn their bytes into UTF-8."""

import io
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from ncdialect._util.files import Source
from ncdialect.errors import InputError, LimitError, NcdialectError, warn
from ncdialect.io.options import option

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 500_000_000
ZIP = b"PK\x03\x04"

_UNICODE = ("utf_8", "utf_16", "utf_32")
# More candidates make worse guesses: with cp1250 among them, French is read as Czech.
_CODE_PAGES = ("cp1252", "cp1251")
_BOM = b"\xef\xbb\xbf"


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
        self.sources.append(Source.of(path, content))
        return content

    def utf8(self, name: object, content: bytes, code_page: str | None = None) -> bytes:
        """Return text as UTF-8, with no BOM and plain line ends. A format may fix its code page."""
        code_pages = [code_page] if code_page else _CODE_PAGES
        content = self._recoded(name, content, code_pages).removeprefix(_BOM)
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

    def _recoded(self, name: object, content: bytes, code_pages: Sequence[str]) -> bytes:
        from charset_normalizer import from_bytes

        # Phonetic script looks like noise to the library, which would then rank a code page
        # above valid UTF-8. With no threshold it lists every encoding that fits.
        matches = from_bytes(
            content,
            threshold=math.inf,
            cp_isolation=[*_UNICODE, *code_pages],
            preemptive_behaviour=False,
        )
        match = min(matches, key=lambda match: match.encoding not in _UNICODE, default=None)
        is_unicode = match is not None and match.encoding in _UNICODE
        # One option serves several files, and forms in UTF-8 often come with sites in a code page.
        if self.encoding is not None and (content.isascii() or not is_unicode):
            return _decoded(name, content, self.encoding)
        if match is None:
            raise InputError(
                f"{name} is a binary file, or text in an encoding that must be named, "
                f"as in {option('encoding', 'cp1250')}."
            )
        if not is_unicode and len(code_pages) > 1 and b"\0" not in content:
            _announce_guess(name, str(match), match.encoding)
        return content if match.encoding == "utf_8" else str(match).encode()


def _decoded(name: object, content: bytes, encoding: str) -> bytes:
    try:
        return content.decode(encoding).encode()
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, row {line}: the text is not {encoding}. "
            f"Name another encoding, as in {option('encoding', 'cp1250')}."
        ) from error
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"There is no text encoding {encoding!r}.") from error


def _announce_guess(name: object, text: str, encoding: str) -> None:
    first = next(re.finditer(r"[^\0-\x7f]", text)).start()
    before = re.split(r"[\t\n\r,;<>\"]", text[max(first - 30, 0) : first])[-1]
    after = re.split(r"[\t\n\r,;<>\"]", text[first : first + 30])[0]
    warn(
        f"{name} is not Unicode. Its encoding was guessed as {encoding}, which reads one name as "
        f"{before + after!r}. Confirm it with {option('encoding', encoding)}, or name another."
    )


@contextmanager
def damaged_as_input_error(name: object, kind: str) -> Iterator[None]:
    """Report whatever a parsing library raises as a fault in the file."""
    try:
        yield
    except (NcdialectError, Warning, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise InputError(f"{name} is not a readable {kind}: {error}") from error


def open_archive(name: object, content: bytes) -> "ZipFile":
    """Open a zip archive that unpacks to a bearable size."""
    import zipfile

    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{name} unpacks to {size // 10**6:,} MB; "
            f"the limit is {MAX_UNPACKED_BYTES // 10**6:,} MB."
        )
    return archive


def unpacked(name: object, content: bytes, suffix: str) -> bytes:
    """Return the first file of a kind in a zip archive."""
    with damaged_as_input_error(name, "zip archive"), open_archive(name, content) as archive:
        for member in archive.namelist():
            if member.lower().endswith(suffix):
                return archive.read(member)
    raise InputError(f"{name} holds no {suffix} file.")
