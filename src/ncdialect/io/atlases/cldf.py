"""Read a CLDF Wordlist or StructureDataset (Forkel et al. 2018), from its folder or a zip of it."""

import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, TypeAlias, cast
from urllib.parse import unquote

import attrs
import numpy as np

from ncdialect._util.labels import clean_name, numbered
from ncdialect.errors import InputError, listed
from ncdialect.io.atlases.csvw import (
    DescribedColumn,
    DescribedTable,
    Description,
    read_table,
    term_of,
)
from ncdialect.io.atlases.long_tables import read_long
from ncdialect.io.forms.draft import RawCells
from ncdialect.io.headers import find_roles, header_key, topic_of
from ncdialect.io.options import LONG, Options
from ncdialect.io.sites.tables import SiteFile, count_known
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.opening import (
    ZIP,
    Opener,
    damaged_as_input_error,
    is_folder,
    open_archive,
    unpacked,
)
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table
from ncdialect.io.tables.unread_files import refuse_other_archive

if TYPE_CHECKING:
    import zipfile

_File: TypeAlias = "Path | zipfile.Path"

_USUAL_FILES = {
    "FormTable": "forms.csv",
    "ValueTable": "values.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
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


@attrs.frozen
class _Dataset:
    """The tables in a folder, which may lie in an archive. `name` is for messages."""

    opener: Opener
    name: str
    folder: _File
    metadata: Description
    tables: Mapping[str, Description]

    def table(self, kind: str) -> DescribedTable:
        """Read a table by its description."""
        with damaged_as_input_error(self.name, "CLDF dataset"):
            described = dict(self.tables[kind])
            for key in ("tableSchema", "dialect"):  # Either may stand in a file of its own.
                if isinstance(described.get(key), str):
                    described[key] = _json(self.opener, self._file(described[key]))
            file, zipped = self._file(described["url"]), self._file(described["url"] + ".zip")
            file = zipped if zipped.is_file() and not file.is_file() else file
            content = _read(self.opener, file)
            if content.startswith(ZIP):
                content = unpacked(file, content, Path(file.name.removesuffix(".zip")).suffix)
            return read_table(self.opener, str(file), content, self.metadata, described)

    def _file(self, url: str) -> _File:
        relative = PurePosixPath(unquote(url).replace("\\", "/"))
        if ":" in str(relative) or relative.anchor or ".." in relative.parts or not relative.name:
            raise InputError(
                f"{self.name} names the table {url!r}. Only files in its own folder are read."
            )
        return self.folder / str(relative)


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


def _read(opener: Opener, file: _File) -> bytes:
    if isinstance(file, Path):
        return opener.read(file)
    if not file.is_file():
        raise InputError(f"Cannot read {file}: the archive has no such file.")
    return file.read_bytes()


def _json(opener: Opener, file: _File) -> Description:
    return dict(json.loads(opener.utf8(file, _read(opener, file))))


def _open_dataset(opener: Opener, path: Path) -> _Dataset:
    found = _find_in_archive(opener, path) if path.suffix.lower() == ".zip" else path
    if found.is_dir():
        bare = {k: {"url": url} for k, url in _USUAL_FILES.items() if (found / url).is_file()}
        if "ValueTable" in bare:  # The standard's own default for this table.
            bare["ValueTable"]["null"] = "?"
        return _Dataset(opener, str(found), found, {}, bare)
    with damaged_as_input_error(found, "CLDF metadata file"):
        metadata, tables = _json(opener, found), {}
        kinds = {url: kind for kind, url in _USUAL_FILES.items()}
        for table in metadata.get("tables", [metadata]):
            kind = term_of(table.get("dc:conformsTo"))
            tables[kind if kind.endswith("Table") else kinds.get(table.get("url"), "")] = table
        if term_of(metadata.get("dc:conformsTo")) == "StructureDataset" and "ValueTable" in tables:
            tables.pop("FormTable", None)
    return _Dataset(opener, str(found), cast("_File", found.parent), metadata, tables)


def read_cldf(
    opener: Opener, path: Path, options: Options, site_files: Sequence[SiteFile]
) -> tuple[RawCells, list[SiteFile]]:
    """Read the forms or values under the names of their sites and items, and the languages."""
    if options.layout not in (None, LONG):
        raise InputError(f"{path} is a CLDF dataset, whose layout is always {LONG!r}.")
    dataset = _open_dataset(opener, path)
    sheet, roles = _forms(dataset, options)
    languages: list[SiteFile] = []
    if "LanguageTable" in dataset.tables:
        ids = sheet.take(slice(1, None)).names(roles["site"], "site")[0]
        names, languages = _languages(dataset.table("LanguageTable"), ids, options, site_files)
        sheet = sheet.renamed(roles["site"], names)
    # The metadata has named the columns, so that only the roles beyond those are left.
    others = options.without(options.columns.items())
    entries = read_long(Table.under(sheet, 0), roles, others, [*languages, *site_files])
    items = entries.items
    if "ParameterTable" in dataset.tables:
        table = dataset.table("ParameterTable")
        items = numbered(_names(_body(table), _roles(table, options, ["id"], ["name"]), items))
    notation = None if "FormTable" in dataset.tables else "categorical"
    return attrs.evolve(entries, items=items, in_lingpy_style=True, notation=notation), languages


def _languages(
    table: DescribedTable, sites: list[str], options: Options, site_files: Sequence[SiteFile]
) -> tuple[dict[str, str], list[SiteFile]]:
    """Return what each ID is to be called, and what the table says under those names."""
    body, headers = _body(table), [column.name for column in table.columns]
    roles = _roles(table, options, ["id"], ["name", "lat", "lon"])
    roles |= find_roles(headers, options.columns, ["group"])
    names, ids = _names(body, roles, sites), body.unique_names(roles["id"], "ID")
    known = count_known(names, site_files) >= count_known(sites, site_files)
    is_named = len(set(names)) == len(names) and known
    renamed = dict(zip(sites, names if is_named else sites, strict=True))
    for role in roles.keys() & {"id", "name"}:  # Whichever is not the label is an attribute.
        if names == sites or (role == "name") == is_named:
            headers[roles[role]] = ""
    body = body.with_column([renamed.get(key, "") for key in ids], np.arange(len(ids)))
    listing = Table(body, -1, [*headers, ""], body, len(headers) + 1)
    return renamed, [SiteFile(listing, roles | {"site": len(headers)}, options.verbatim, True)]


def _forms(dataset: _Dataset, options: Options) -> tuple[Sheet, dict[str, int]]:
    """Return the columns that have a role, name speakers or are asked for, and those roles."""
    if "FormTable" in dataset.tables:
        table = dataset.table("FormTable")
        roles = _roles(table, options, ["site", "item", "form"], ["segments"])
    elif "ValueTable" in dataset.tables:
        table = dataset.table("ValueTable")
        roles = _roles(table, options, ["site", "item"])
        roles["form"] = _value_column(table, options)
    else:
        raise InputError(
            f"{dataset.name} describes no FormTable or ValueTable, "
            "so it is no CLDF Wordlist or StructureDataset."
        )
    columns = [table.columns[column] for column in roles.values()]
    if "segments" in roles:
        columns[-1] = _with_spaces(columns[-1])
    asked = set(map(header_key, [*options.by, *(name for _, name in options.assigned)]))
    columns += [
        DescribedColumn(own.name, own.term, own.texts())
        for column, own in enumerate(table.columns)
        if column not in roles.values()
        and (header_key(own.name) in asked or topic_of(own.name) in {"speaker", *options.by})
    ]
    sheet = _sheet(table._replace(columns=columns), split=True)
    return sheet, dict(zip(roles, range(len(roles)), strict=True))


def _value_column(table: DescribedTable, options: Options) -> int:
    """A value may be given by its code alone."""
    if "form" in options.columns:
        return _roles(table, options, ["form"])["form"]
    given = _roles(table, options, [], ["value", "code"]).values()
    filled = [column for column in given if any(table.columns[column].texts())]
    return filled[0] if filled else _roles(table, options, ["value"])["value"]


def _roles(
    table: DescribedTable, options: Options, needed: Sequence[str], optional: Sequence[str] = ()
) -> dict[str, int]:
    """Find each role's column: by the user's word, by its term, or by its usual header."""
    headers, terms = [c.name for c in table.columns], [c.term for c in table.columns]
    named = {}
    for role in (*needed, *optional):
        term, usual = _TERMS[role]
        described = headers[terms.index(term)] if term in terms else usual
        # The option for the site column may be meant for a site file.
        wanted = options.columns.get(role)
        named[role] = wanted if wanted and (role != "site" or wanted in headers) else described
    roles = find_roles(headers, named, list(named))
    if lacking := [named[role] for role in needed if role not in roles]:
        raise InputError(
            f"{table.name}, row {table.lines[0]}: there is no column {listed(lacking)} "
            f"among {listed(headers, 10)}."
        )
    return {role: roles[role] for role in named if role in roles}


def _with_spaces(segments: DescribedColumn) -> DescribedColumn:
    """Put spaces between segments, whatever the dataset puts there."""
    cells = segments.texts()
    if segments.separator not in (None, " "):
        spaced = {cell: " ".join(segments.values(cell)) for cell in set(cells)}
        cells = list(map(spaced.__getitem__, cells))
    return DescribedColumn(segments.name, segments.term, cells)


def _sheet(table: DescribedTable, split: bool = False) -> Sheet:
    """Make a sheet with no nulls. With `split`, each value that a cell lists gets its own row."""
    rows = zip(table.lines[1:], zip(*(c.texts() for c in table.columns), strict=True), strict=True)
    kept = [(line, row) for line, row in rows if any(row)]
    if split and any(column.separator for column in table.columns):
        kept = [
            (line, values)
            for line, row in kept
            for values in product(
                *(c.values(v) or [""] for c, v in zip(table.columns, row, strict=True))
            )
            if any(values)
        ]
    header = [column.name or "?" for column in table.columns]
    sheet = Sheet.of(Delimited.of_rows(table.name, [header, *(row for _, row in kept)]))
    lines = np.array([table.lines[0], *(line for line, _ in kept)])
    return attrs.evolve(sheet, rows=lines, commented=np.zeros(len(lines), bool))


def _body(table: DescribedTable) -> Sheet:
    return _sheet(table).take(slice(1, None))


def _names(body: Sheet, roles: Mapping[str, int], keys: Sequence[str]) -> list[str]:
    """Return the name that a table gives each ID, or else the ID."""
    if "name" not in roles:
        return list(keys)
    ids = body.unique_names(roles["id"], "ID")
    names = dict(zip(ids, body.decoded(body.codes[roles["name"]]), strict=True))
    return [clean_name(names.get(key) or key) for key in keys]
