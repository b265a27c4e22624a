"""Read files within limits, note where they came from, and turn their bytes into UTF-8.

The kinds of file that users have and no reader takes are named, with the way to convert each.
"""

import io
import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from ncdialect._util.files import Source
from ncdialect.errors import InputError, LimitError, NcdialectError, listed, warn
from ncdialect.io.options import option

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 500_000_000
ZIP = b"PK\x03\x04"

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "cp932")
_ACCENTED_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\0-\x7f]\w*")
_FROM_R = (
    'In R, run x <- {}, and then write.csv(as.matrix(x), "x.csv", fileEncoding = "UTF-8").'
).format
_FROM_GIS = "Export it from QGIS as GeoJSON, or run: ogr2ogr -t_srs EPSG:4326 sites.geojson FILE"
_FROM_PANDAS = 'In Python, run pandas.{}(FILE).to_csv("x.csv").'
_FROM_DOCUMENT = "Paste its table into a spreadsheet, or save its text as plain text in UTF-8."
_SPEECH_ALONE = "Save the speech alone as a .txt file, or in a table with a site column."
_FROM_CHAT = f"In CLAN, run flo +cr on it. {_SPEECH_ALONE}"
_FROM_PRAAT = f"In Praat, take the tier of speech Down to Table, and keep its text. {_SPEECH_ALONE}"
_FROM_ELAN = f"In ELAN, export a traditional transcript, with no labels or times. {_SPEECH_ALONE}"
_FROM_TEI = f"Take out the text of its <u> elements, as with Python's xml.etree. {_SPEECH_ALONE}"
_SHAPEFILE = "part of a shapefile", f"{_FROM_GIS}, where FILE is the .shp file."
_DOCUMENT = "a word processor's document", _FROM_DOCUMENT


_Kind = tuple[bytes, str, str, str]
"""How a file starts, the suffixes of which it has one (if any), its kind, and the remedy."""


_PACKED = rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ"
BINARY_KINDS = (
    (_PACKED + rb"|RD[ABX]\d\n", ".rda .rdata", "an R workspace", _FROM_R("get(load(FILE))")),
    (_PACKED + rb"|[ABX]\n", ".rds", "an R object", _FROM_R("readRDS(FILE)")),
    (rb"\0\0\x27\x0a", "", *_SHAPEFILE),
    (rb"[\0-\x08\x30\x83]|PROJCS|GEOGCS", ".dbf .prj", *_SHAPEFILE),
    (rb"SQLite format 3\0", ".gpkg", "a GeoPackage", f"{_FROM_GIS}."),
    (rb"SQLite format 3\0|.{4}Standard (Jet|ACE)", "", "a database", "Export a table as CSV."),
    (rb"\$FL[23]@", "", "an SPSS file", _FROM_PANDAS.format("read_spss")),
    (rb"<stata_dta>", "", "a Stata file", _FROM_PANDAS.format("read_stata")),
    (rb"PAR1\x15", "", "a Parquet file", _FROM_PANDAS.format("read_parquet")),
    (rb"\x80[\2-\5]", "", "a Python pickle", "Load it in Python, and save its table as CSV."),
    (
        rb"\x93NUMPY",
        "",
        "a numpy array, which has no site names",
        'Run numpy.savez("x.npz", labels=names, distances=numpy.load(FILE)).',
    ),
    (rb"ooBinaryFile", "", "a Praat file", _FROM_PRAAT),
    (rb"%PDF-", "", "a PDF document", _FROM_DOCUMENT),
    (rb"\xd0\xcf\x11\xe0|PK\x03\x04", ".doc .docx .odt .pages", *_DOCUMENT),
    (rb"PK\x03\x04", ".numbers", "a Numbers spreadsheet", "Export it to Excel or CSV."),
    (rb"RIFF.{4}WAVE|ID3[\2-\4]|fLaC\0|OggS\0", "", "a recording", "Use read_recordings."),
    (_PACKED + rb"|7z\xbc\xaf|Rar!\x1a", "", "a compressed file", "Unpack it first."),
)
_TAGS = rb"\s*(?=<).{0,2000}?<(\w+:)?"
_TRANSCRIPTS = (
    (rb"\s*@(UTF8|Begin|PID:|Font:|Window:)", "", "a CHAT transcript", _FROM_CHAT),
    (rb"\s*\*\w+:\t.{0,2000}?\n%\w+:\t", "", "a CHAT transcript", _FROM_CHAT),
    (rb"\s*[@*]", ".cha", "a CHAT transcript", _FROM_CHAT),
    (rb'\s*(File type = "ooTextFile|"Praat chronological)', "", "a Praat file", _FROM_PRAAT),
    (_TAGS + rb"ANNOTATION_DOCUMENT", "", "an ELAN file", _FROM_ELAN),
    (_TAGS + rb"(TEI|teiCorpus)\b", "", "a TEI file", _FROM_TEI),
    (rb"\{\\rtf", "", *_DOCUMENT),
)
_MARKUP = rb"\s*<(\?xml|(?i:!doctype|html))", "", "a file of markup", _SPEECH_ALONE
NO_PLAIN_SPEECH = (*_TRANSCRIPTS, _MARKUP)
"""Texts with tiers or tags, which would be measured with the speech."""
_FROM_NEXUS = _FROM_R(
    "phangorn::read.nexus.dist(FILE) for distances, or "
    "x <- do.call(rbind, ape::read.nexus.data(FILE)) for characters"
)
_FROM_NEWICK = _FROM_R("cophenetic(ape::read.tree(FILE)) for its distances")
NO_TABLES = (
    *_TRANSCRIPTS,
    (rb"\s*(?i:#nexus)\b", "", "a Nexus file", _FROM_NEXUS),
    (rb"\s*\(", ".nwk .newick .tre .tree", "a Newick tree", _FROM_NEWICK),
    (rb"\s*<(?i:!doctype html|html)", "", "a web page", "Download the table itself, as CSV."),
    (rb"\s*<\?xml", "", "an XML file", "Save its table as CSV, or name a map .kml."),
    (rb"version https://git-lfs", "", "a pointer of Git LFS", "Run git lfs pull."),
)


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


def refuse_unread(name: object, content: bytes, kinds: Iterable[_Kind]) -> None:
    """Raise if a file is of one of some kinds."""
    suffix = Path(str(name)).suffix.lower()
    for start, suffixes, kind, remedy in kinds:
        if (not suffixes or suffix in suffixes.split()) and re.match(start, content, re.DOTALL):
            raise InputError(f"{name} is {kind}, which is not read. {remedy}")


def refuse_other_archive(name: object, members: Iterable[str]) -> None:
    """Raise for a zip archive that is no workbook."""
    members = [member.lower() for member in members]
    if any(member == "content.xml" or "xl/workbook" in member for member in members):
        return
    if any(member.endswith(".shp") for member in members):
        raise InputError(f"{name} is a zipped shapefile, which is not read. {_SHAPEFILE[1]}")
    raise InputError(f"{name} is a zip archive, and no workbook or CLDF dataset. Unpack it first.")
