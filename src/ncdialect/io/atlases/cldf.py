"""Read a CLDF Wordlist or StructureDataset (Forkel et al. 2018), from its folder or a zip of it.

Its metadata describes each table by the W3C's CSV on the Web (CSVW).
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product, zip_longest
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast
from urllib.parse import unquote

import attrs
import numpy as np

from ncdialect._util.labels import as_names, clean_name, numbered
from ncdialect.errors import InputError, listed
from ncdialect.io.atlases.long_tables import read_long
from ncdialect.io.forms.draft import RawCells
from ncdialect.io.headers import find_roles, header_key, topic_of
from ncdialect.io.options import Options
from ncdialect.io.sites.tables import SiteFile, count_known
from ncdialect.io.tables.opening import (
    ZIP,
    Opener,
    damaged_as_input_error,
    is_folder,
    open_archive,
    refuse_other_archive,
    unpacked,
)
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table

if TYPE_CHECKING:
    import zipfile

_File: TypeAlias = "Path | zipfile.Path"
_Description = dict[str, Any]

_USUAL_FILES = {
    "forms.csv": "FormTable",
    "values.csv": "ValueTable",
    "languages.csv": "LanguageTable",
    "parameters.csv": "ParameterTable",
}
_USUAL_METADATA = ("cldf-metadata.json", "Wordlist-metadata.json")
_JSON = (".json", ".jsonld")
_METADATA_BYTES = 1 << 20
# Each role's term in the ontology, and its usual header.
_TERMS = {
    "site": ("languageReference", "Language_ID"),
    "item": ("parameterReference", "Parameter_ID"),
    "form": ("form", "Form"),
    "segments": ("segments", "Segments"),
    "value": ("value", "Value"),
    "code": ("codeReference", "Code_ID"),
    "id": ("id", "ID"),
    "name": ("name", "Name"),
    "lat": ("latitude", "Latitude"),
    "lon": ("longitude", "Longitude"),
}
_INHERITED = ("null", "separator", "default")


class _Column(NamedTuple):
    """A column's cells, with an empty one for each null."""

    name: str
    term: str
    cells: Sequence[str]
    nulls: set[str]
    separator: str | None

    def values(self, cell: str) -> list[str]:
        """Return the values that a cell lists, or an empty one."""
        parts = map(str.strip, cell.split(self.separator)) if self.separator else [cell]
        return [part for part in parts if part not in self.nulls] or [""]


class _Described(NamedTuple):
    """A table. `lines` holds the line in the file of the header, and then of each row."""

    name: str
    columns: list[_Column]
    lines: list[int]

    def roles(self, options: Options, needed: list[str], optional: list[str]) -> dict[str, int]:
        """Find each role's column: by the user's word, by its term, or by its usual header."""
        headers, terms = [c.name for c in self.columns], [c.term for c in self.columns]
        named = {}
        for role in (*needed, *optional):
            term, usual = _TERMS[role]
            described = headers[terms.index(term)] if term in terms else usual
            # The option for the site column may be meant for a site file.
            wanted = options.columns.get(role)
            named[role] = wanted if wanted and (role != "site" or wanted in headers) else described
        roles = find_roles(headers, named, list(named))
        if lacking := listed(named[role] for role in needed if role not in roles):
            where = f"{self.name}, row {self.lines[0]}"
            raise InputError(f"{where}: there is no column {lacking} among {listed(headers, 10)}.")
        return {role: roles[role] for role in named if role in roles}

    def table(self, columns: list[_Column]) -> Table:
        """Make a table of some columns. Each value that a cell lists gets its own row."""
        rows = zip(self.lines[1:], zip(*(c.cells for c in columns), strict=True), strict=True)
        kept = [(line, row) for line, row in rows if any(row)]
        if any(column.separator for column in columns):
            kept = [
                (line, values)
                for line, row in kept
                for values in product(*map(_Column.values, columns, row))
                if any(values)
            ]
        header = [column.name or "?" for column in columns]
        sheet = Sheet.of_rows(self.name, [header, *(row for _, row in kept)])
        sheet = attrs.evolve(sheet, rows=np.array([self.lines[0], *(line for line, _ in kept)]))
        return Table(sheet, 0, sheet.row(0), sheet.take(slice(1, None)), len(header))

    def body(self) -> Sheet:
        return self.table([column._replace(separator=None) for column in self.columns]).body


class _Dataset:
    """The tables in a folder, which may lie in an archive. `name` is for messages."""

    def __init__(self, opener: Opener, path: Path) -> None:
        found = _find_in_archive(opener, path) if path.suffix.lower() == ".zip" else path
        self.opener, self.name, self.folder = opener, str(found), found
        self.metadata: _Description = {}
        self.tables: dict[str, _Description] = {}
        if found.is_dir():
            for url, kind in _USUAL_FILES.items():
                if (found / url).is_file():  # The standard has a default null for values.
                    self.tables[kind] = {"url": url, "null": "?" if kind == "ValueTable" else ""}
            return
        with damaged_as_input_error(found, "CLDF metadata file"):
            self.folder, self.metadata = cast("_File", found.parent), self._json(found)
            for table in self.metadata.get("tables", [self.metadata]):
                kind, usual = _term(table, "dc:conformsTo"), _USUAL_FILES.get(table.get("url"), "")
                kind = kind if kind.endswith("Table") else usual
                if kind and kind in self.tables:
                    raise InputError(f"{found} describes two tables as the {kind}. Join them.")
                self.tables[kind] = table
            is_structure = _term(self.metadata, "dc:conformsTo") == "StructureDataset"
        if is_structure and "ValueTable" in self.tables:
            self.tables.pop("FormTable", None)

    def read(self, kind: str) -> _Described:
        """Read a table by its description, which inherits from that of the dataset."""
        with damaged_as_input_error(self.name, "CLDF dataset"):
            table = self.tables[kind]
            schema, dialect = (  # Either may stand in a file of its own.
                self._json(self._file(own)) if isinstance(own, str) else own
                for key in ("tableSchema", "dialect")
                for own in [table.get(key) or self.metadata.get(key) or {}]
            )
            file, zipped = self._file(table["url"]), self._file(table["url"] + ".zip")
            file = zipped if zipped.is_file() and not file.is_file() else file
            if (content := self._bytes(file)).startswith(ZIP):
                content = unpacked(file, content, Path(file.name.removesuffix(".zip")).suffix)
            opener, encoding = self.opener, str(dialect.get("encoding", "utf-8"))
            if not encoding.lower().startswith("utf-8"):
                opener = attrs.evolve(opener, encoding=opener.encoding or encoding)
            rows = list(_rows(str(file), opener.utf8(file, content).decode(), dialect))
            given = {**self.metadata, **table, **schema}
            inherited = {key: given[key] for key in _INHERITED if key in given}
            columns = [inherited | column for column in schema.get("columns", ())]
            return _described(str(file), rows, dialect, columns, inherited)

    def _file(self, url: str) -> _File:
        relative = PurePosixPath(unquote(url).replace("\\", "/"))
        if ":" in str(relative) or relative.anchor or ".." in relative.parts or not relative.name:
            raise InputError(
                f"{self.name} names the table {url!r}. Only files in its own folder are read."
            )
        return self.folder / str(relative)

    def _bytes(self, file: _File) -> bytes:
        if isinstance(file, Path):
            return self.opener.read(file)
        if not file.is_file():
            raise InputError(f"Cannot read {file}: the archive has no such file.")
        return file.read_bytes()

    def _json(self, file: _File) -> _Description:
        return dict(json.loads(self.opener.utf8(file, self._bytes(file))))


def find_wordlist(path: Path) -> Path | None:
    """Return the metadata or archive that a path is or holds, or the folder of a bare dataset."""
    if not is_folder(path):
        return path if path.suffix.lower() in (*_JSON, ".zip") else None
    return cast("Path | None", _find_in(path))


def _find_in(root: _File) -> "_File | None":
    for folder in (root, root / "cldf"):
        files = {f.name: f for f in folder.iterdir()} if folder.is_dir() else {}
        found = sorted(name for name, file in files.items() if _is_metadata(file))
        found = [name for name in found if name in _USUAL_METADATA] or found
        if len(found) > 1:
            raise InputError(f"{folder} holds several datasets: {listed(found)}. Name one of them.")
        if found:
            return files[found[0]]
        if files.keys() & {"forms.csv", "values.csv"}:
            return folder
    return None


def _is_metadata(file: _File) -> bool:
    """Tell metadata from other JSON: by the usual name, or else by the tables it describes."""
    name = file.name.lower()
    if name.startswith(".") or not name.endswith(_JSON) or not file.is_file():
        return False
    if name.endswith("-metadata.json"):
        return True
    with damaged_as_input_error(file, "JSON file"), file.open("rb") as content:
        return b'"tableSchema"' in content.read(_METADATA_BYTES)


def _find_in_archive(opener: Opener, path: Path) -> _File:
    """A release is zipped with one folder round it."""
    import zipfile

    with damaged_as_input_error(path, "zip archive"):
        archive = open_archive(path, opener.read(path))
        archive.filename = str(path)
        root = zipfile.Path(archive)
        for folder in (root, *root.iterdir()):
            if folder.name != "__MACOSX" and (found := _find_in(folder)):
                return found
    refuse_other_archive(path, archive.namelist())
    raise InputError(f"{path} is a workbook. Give it its own suffix, such as .xlsx.")


def read_cldf(
    opener: Opener, path: Path, options: Options, site_files: Sequence[SiteFile]
) -> tuple[RawCells, list[SiteFile]]:
    """Read the forms or values under the names of their sites and items, and the languages."""
    dataset = _Dataset(opener, path)
    table, roles = _forms(dataset, options)
    languages: list[SiteFile] = []
    if "LanguageTable" in dataset.tables:
        ids, site = table.body.names(roles["site"], "site")
        names, languages = _languages(dataset.read("LanguageTable"), ids, options, site_files)
        body = table.body.with_column(names, site)
        body.codes[roles["site"]] = body.codes[-1]
        table = attrs.evolve(table, body=attrs.evolve(body, codes=body.codes[:-1]))
    # The metadata has named the columns, so that only the roles beyond those are left.
    others = options.without(options.columns.items())
    entries = read_long(table, roles, others, [*languages, *site_files])
    items = entries.items
    if "ParameterTable" in dataset.tables:
        listing = dataset.read("ParameterTable")
        items = numbered(_names_of(items, listing.body(), listing.roles(options, ["id"], ["name"])))
    notation = None if "FormTable" in dataset.tables else "categorical"
    return attrs.evolve(entries, items=items, in_lingpy_style=True, notation=notation), languages


def _languages(
    table: _Described, sites: list[str], options: Options, site_files: Sequence[SiteFile]
) -> tuple[list[str], list[SiteFile]]:
    """Return what each ID is to be called, and what the table says under those names."""
    body, headers = table.body(), [column.name for column in table.columns]
    roles = table.roles(options, ["id"], ["name", "lat", "lon"])
    roles |= find_roles(headers, options.columns, ["group"])
    names, ids = _names_of(sites, body, roles), body.unique_names(roles["id"], "ID")
    known = count_known(names, site_files) >= count_known(sites, site_files)
    is_named = len(set(names)) == len(names) and known
    renamed = dict(zip(sites, names if is_named else sites, strict=True))
    for role in roles.keys() & {"id", "name"}:  # Whichever is not the label is an attribute.
        if names == sites or (role == "name") == is_named:
            headers[roles[role]] = ""
    body = body.with_column([renamed.get(key, "") for key in ids], np.arange(len(ids)))
    listing, roles["site"] = Table(body, -1, [*headers, ""], body, len(headers) + 1), len(headers)
    return list(renamed.values()), [SiteFile(listing, roles, options.verbatim, is_named=True)]


def _names_of(keys: Sequence[str], body: Sheet, roles: Mapping[str, int]) -> list[str]:
    """Return the name that a table gives each ID, or else the ID."""
    if "name" not in roles:
        return list(keys)
    names = dict(zip(body.unique_names(roles["id"], "ID"), body.column(roles["name"]), strict=True))
    return [clean_name(names.get(key) or key) for key in keys]


def _forms(dataset: _Dataset, options: Options) -> tuple[Table, dict[str, int]]:
    """Return the columns that have a role, name speakers or are asked for, and those roles."""
    kind = "FormTable" if "FormTable" in dataset.tables else "ValueTable"
    if kind not in dataset.tables:
        raise InputError(
            f"{dataset.name} describes no FormTable or ValueTable, "
            "so it is no CLDF Wordlist or StructureDataset."
        )
    table = dataset.read(kind)
    if kind == "FormTable" or "form" in options.columns:
        roles = table.roles(options, ["site", "item", "form"], ["segments"] * (kind == "FormTable"))
    else:  # A value may be given by its code alone.
        roles, given = table.roles(options, ["site", "item"], []), ["value", "code"]
        filled = [
            c for c in table.roles(options, [], given).values() if any(table.columns[c].cells)
        ]
        roles["form"] = filled[0] if filled else table.roles(options, ["value"], [])["value"]
    columns = [table.columns[column] for column in roles.values()]
    if "segments" in roles:  # Spaces part them, whatever the dataset has there.
        cells, last = columns[-1].cells, columns[-1]
        if last.separator not in (None, " "):
            cells = [" ".join(last.values(cell)) for cell in cells]
        columns[-1] = last._replace(cells=cells, separator=None)
    asked = set(map(header_key, [*options.by, *(name for _, name in options.assigned)]))
    columns += [
        own._replace(separator=None)
        for column, own in enumerate(table.columns)
        if column not in roles.values()
        and (header_key(own.name) in asked or topic_of(own.name) in {"speaker", *options.by})
    ]
    return table.table(columns), dict(zip(roles, range(len(roles)), strict=True))


def _term(description: _Description, key: str) -> str:
    """Return the last word of a term's URL, such as `FormTable`."""
    return str(description.get(key) or "").rpartition("#")[2]


def _described(
    name: str,
    rows: list[tuple[int, list[str]]],
    dialect: _Description,
    columns: list[_Description],
    inherited: _Description,
) -> _Described:
    """Give each column of some numbered rows its description, and add the virtual columns."""
    real = [column for column in columns if not column.get("virtual")]
    top = dialect.get("headerRowCount", 1 if dialect.get("header", True) else 0)
    line, header = rows[0] if top and rows else (1, [_names(column)[0] for column in real])
    rows, width = rows[top:], len(header)
    for number, row in rows:
        if len(row) > width and any(row[width:]):
            raise InputError(
                f"{name}, row {number}: the row is ragged, with {len(row)} cells "
                f"under the {width} headers {listed(header)}."
            )
    # A row may end before its empty cells.
    cells = zip_longest(header, *(row for _, row in rows), fillvalue="")
    found = [
        _column(title, description or inherited, own)
        for description, (title, *own) in zip(_under(header, real), cells, strict=False)
    ]
    texts = {column.name: column.cells for column in found}
    for column in columns:
        if column.get("virtual") and "cldf.clld.org" in column.get("propertyUrl", ""):
            # A template such as `languages.csv#{Lect}` ends in an ID: text and names, by turns.
            template = re.split("[#/]", column.get("valueUrl", "").replace("{#", "#{"))[-1]
            parts = [
                texts.get(piece, [""] * len(rows)) if place % 2 else [piece] * len(rows)
                for place, piece in enumerate(re.split(r"\{\+?(.*?)\}", template))
            ]
            found.append(_column("", column, map("".join, zip(*parts, strict=True))))
    return _Described(name, found, [line, *(number for number, _ in rows)])


def _rows(name: str, text: str, dialect: _Description) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is neither skipped, blank nor a comment, with its line."""
    lines = io.StringIO(text).readlines()
    skipped, comment = dialect.get("skipRows", 0), dialect.get("commentPrefix", "#")
    quote, doubles = dialect.get("quoteChar", '"'), dialect.get("doubleQuote", True)
    first_line = "".join(lines[skipped : skipped + 1])
    usual = "," if "," in first_line else max(",\t;", key=first_line.count)
    reader = csv.reader(
        lines[skipped:],
        delimiter=dialect.get("delimiter", usual).replace("\\t", "\t"),
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        doublequote=doubles,
        escapechar=None if doubles else "\\",
        skipinitialspace=dialect.get("skipInitialSpace", False),
        strict=True,
    )
    start, margin = skipped, dialect.get("skipColumns", 0)
    try:
        for row in reader:
            if any(map(str.strip, row)) and not (comment and lines[start].startswith(comment)):
                yield start + 1, row[margin:] if margin else row
            start = skipped + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, row {start + 1}: a quote is out of place ({error}).") from None


def _names(column: _Description) -> list[str]:
    """Return a column's name and titles. Those may be a text, a list, or either by language."""
    titles = column.get("titles", [])
    names = [column["name"]] if "name" in column else []
    for own in titles.values() if isinstance(titles, dict) else [titles]:
        names += [own] if isinstance(own, str) else own
    return names or [""]


def _under(header: Sequence[str], described: Sequence[_Description]) -> list[_Description]:
    """Return the description of each column: found by its name or a title, or else by place."""
    found = []
    for title in map(str.strip, header):
        same = [column for column in described if title in _names(column)]
        same += [c for c in described if title.casefold() in map(str.casefold, _names(c))]
        found.append(same[0] if same else {})
    for place, column in enumerate(described if len(header) == len(described) else ()):
        if not found[place] and column not in found and "titles" not in column:
            found[place] = column
    return found


def _column(title: str, description: _Description, cells: Iterable[str]) -> _Column:
    nulls, texts = {"", *as_names(description.get("null") or ())}, list(map(str.strip, cells))
    if (default := str(description.get("default") or "")) or len(nulls) > 1:
        texts = ["" if (text or default) in nulls else text or default for text in texts]
    name, term = str(description.get("name") or title).strip(), _term(description, "propertyUrl")
    return _Column(name, term, texts, nulls, description.get("separator"))
