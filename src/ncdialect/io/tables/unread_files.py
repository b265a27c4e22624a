"""Name the kinds of file that users have and no reader takes, with the way to convert each."""

import re
from collections.abc import Iterable
from pathlib import Path

from ncdialect.errors import InputError

_FROM_R = (
    'In R, run x <- {}, and then write.csv(as.matrix(x), "x.csv", fileEncoding = "UTF-8").'
).format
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
    (rb"RIFF.{4}WAVE|ID3[\2-\4]|fLaC\0|OggS\0", "", "a recording", "Give its transcription."),
    (_PACKED + rb"|7z\xbc\xaf|Rar!\x1a", "", "a compressed file", "Unpack it first."),
)
_TAGS = rb"\s*(?=<).{0,2000}?<(\w+:)?"
_TRANSCRIPTS = (
    (rb"\s*@(UTF8|Begin|PID:|Font:|Window:)", "", "a CHAT transcript", _FROM_CHAT),
    (rb'\s*File type = "ooTextFile', "", "a Praat file", _FROM_PRAAT),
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
