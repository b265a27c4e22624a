"""Name the kinds of file that users have and no reader takes, with the way to convert each."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ncdialect.errors import InputError

_FROM_R = 'write.csv(as.matrix(x), "x.csv", fileEncoding = "UTF-8")'
_FROM_GIS = "Export it from QGIS as GeoJSON, or run: ogr2ogr -t_srs EPSG:4326 sites.geojson FILE"
_FROM_PANDAS = 'In Python, run pandas.{}(FILE).to_csv("x.csv").'
_FROM_DOCUMENT = "Paste its table into a spreadsheet, or save its text as plain text in UTF-8."
_SPEECH_ALONE = "Save the speech alone as a .txt file, or in a table with a site column."
_FROM_CHAT = f"In CLAN, run flo +cr on it. {_SPEECH_ALONE}"
_FROM_PRAAT = f"In Praat, extract the tier of speech, and choose Down to Table. {_SPEECH_ALONE}"
_FROM_ELAN = f"In ELAN, export the tiers of speech as tab-delimited text. {_SPEECH_ALONE}"
_FROM_TEI = f"Take out the text of its <u> elements, as with Python's xml.etree. {_SPEECH_ALONE}"
_SHAPEFILE = "part of a shapefile", f"{_FROM_GIS}, where FILE is the .shp file."
_DOCUMENT = "a word processor's document", _FROM_DOCUMENT


class _Kind(NamedTuple):
    """A file is of a kind if its start matches, and it has one of the suffixes (if any)."""

    start: bytes
    suffixes: str
    name: str
    remedy: str


_PACKED = rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ"
_BINARY = (
    _Kind(
        _PACKED + rb"|RD[ABX]\d\n",
        ".rda .rdata",
        "an R workspace",
        f"In R, run x <- get(load(FILE)), and then {_FROM_R}.",
    ),
    _Kind(
        _PACKED + rb"|[ABX]\n",
        ".rds",
        "an R object",
        f"In R, run x <- readRDS(FILE), and then {_FROM_R}.",
    ),
    _Kind(rb"\0\0\x27\x0a", "", *_SHAPEFILE),
    _Kind(rb"[\0-\x08\x30\x83]|PROJCS|GEOGCS", ".dbf .prj", *_SHAPEFILE),
    _Kind(rb"SQLite format 3\0", ".gpkg", "a GeoPackage", f"{_FROM_GIS}."),
    _Kind(rb"SQLite format 3\0|.{4}Standard (Jet|ACE)", "", "a database", "Export a table as CSV."),
    _Kind(rb"\$FL[23]@", "", "an SPSS file", _FROM_PANDAS.format("read_spss")),
    _Kind(rb"<stata_dta>", "", "a Stata file", _FROM_PANDAS.format("read_stata")),
    _Kind(rb"PAR1\x15", "", "a Parquet file", _FROM_PANDAS.format("read_parquet")),
    _Kind(rb"\x80[\2-\5]", "", "a Python pickle", "Load it in Python, and save its table as CSV."),
    _Kind(
        rb"\x93NUMPY",
        "",
        "a numpy array, which has no site names",
        'Run numpy.savez("x.npz", labels=names, distances=numpy.load(FILE)).',
    ),
    _Kind(rb"ooBinaryFile", "", "a Praat file", _FROM_PRAAT),
    _Kind(rb"%PDF-", "", "a PDF document", _FROM_DOCUMENT),
    _Kind(rb"\xd0\xcf\x11\xe0|PK\x03\x04", ".doc .docx .odt .pages", *_DOCUMENT),
    _Kind(rb"PK\x03\x04", ".numbers", "a Numbers spreadsheet", "Export it to Excel or CSV."),
    _Kind(rb"RIFF.{4}WAVE|ID3[\2-\4]|fLaC\0|OggS\0", "", "a recording", "Give its transcription."),
    _Kind(_PACKED + rb"|7z\xbc\xaf|Rar!\x1a", "", "a compressed file", "Unpack it first."),
)
_TAGS = rb"\s*(?=<).{0,2000}?<(\w+:)?"
_TRANSCRIPTS = (
    _Kind(rb"\s*@(UTF8|Begin|PID:|Font:|Window:)", "", "a CHAT transcript", _FROM_CHAT),
    _Kind(rb'\s*File type = "ooTextFile', "", "a Praat file", _FROM_PRAAT),
    _Kind(_TAGS + rb"ANNOTATION_DOCUMENT", "", "an ELAN file", _FROM_ELAN),
    _Kind(_TAGS + rb"(TEI|teiCorpus)\b", "", "a TEI file", _FROM_TEI),
    _Kind(rb"\{\\rtf", "", *_DOCUMENT),
)
_TEXT = (
    *_TRANSCRIPTS,
    _Kind(
        rb"\s*(?i:#nexus)\b",
        "",
        "a Nexus file",
        "In R, run x <- phangorn::read.nexus.dist(FILE) for distances, or "
        f"x <- do.call(rbind, ape::read.nexus.data(FILE)) for characters, and then {_FROM_R}.",
    ),
    _Kind(
        rb"\s*\(",
        ".nwk .newick .tre .tree",
        "a Newick tree",
        f"In R, run x <- cophenetic(ape::read.tree(FILE)) for its distances, and then {_FROM_R}.",
    ),
    _Kind(rb"\s*<(?i:!doctype html|html)", "", "a web page", "Download the table itself, as CSV."),
    _Kind(rb"\s*<\?xml", "", "an XML file", "Save its table as CSV, or name a map .kml."),
    _Kind(rb"version https://git-lfs", "", "a pointer of Git LFS", "Run git lfs pull."),
)


def refuse_unread_binary(name: object, content: bytes) -> None:
    """Raise if a file's bytes are of a known kind that is not read."""
    _refuse(name, content, _BINARY)


def refuse_unread_text(name: object, text: bytes) -> None:
    """Raise if text that should be a table is of another known kind."""
    _refuse(name, text, _TEXT)


def refuse_marked_up_speech(name: object, text: bytes) -> None:
    """Raise if what should be plain speech has tiers or tags, which would be measured with it."""
    markup = _Kind(rb"\s*<(\?xml|(?i:!doctype|html))", "", "a file of markup", _SPEECH_ALONE)
    _refuse(name, text, (*_TRANSCRIPTS, markup))


def refuse_other_archive(name: object, members: Iterable[str]) -> None:
    """Raise for a zip archive that is no workbook."""
    members = [member.lower() for member in members]
    if any(member == "content.xml" or "xl/workbook" in member for member in members):
        return
    if any(member.endswith(".shp") for member in members):
        raise InputError(f"{name} is a zipped shapefile, which is not read. {_SHAPEFILE[1]}")
    raise InputError(f"{name} is a zip archive, and no workbook or CLDF dataset. Unpack it first.")


def _refuse(name: object, content: bytes, kinds: Iterable[_Kind]) -> None:
    suffix = Path(str(name)).suffix.lower()
    for kind in kinds:
        has_suffix = not kind.suffixes or suffix in kind.suffixes.split()
        if has_suffix and re.match(kind.start, content, re.DOTALL):
            raise InputError(f"{name} is {kind.name}, which is not read. {kind.remedy}")
