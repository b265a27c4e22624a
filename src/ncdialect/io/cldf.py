"""Read a CLDF Wordlist (Forkel et al. 2018) from the files in its own folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import attrs
import numpy as np

from ncdialect._util.files import as_path
from ncdialect._util.labels import clean_name
from ncdialect.errors import InputError, listed
from ncdialect.io.delimited import Delimited
from ncdialect.io.entries import Entries, numbered
from ncdialect.io.headers import find_roles
from ncdialect.io.long_tables import read_long
from ncdialect.io.opening import ZIP, Opener, damaged_as_input_error, is_folder, unpacked
from ncdialect.io.options import LONG, Options
from ncdialect.io.places import Places, count_known
from ncdialect.io.sheet import Sheet
from ncdialect.io.site_tables import places_in

# Each table's usual file, and for each role its term in the ontology and its usual header.
_TABLES = {
    "FormTable": (
        "forms.csv",
        {
            "site": ("languageReference", "Language_ID"),
            "item": ("parameterReference", "Parameter_ID"),
            "form": ("form", "Form"),
            "segments": ("segments", "Segments"),
        },
    ),
    "LanguageTable": (
        "languages.csv",
        {
            "id": ("id", "ID"),
            "name": ("name", "Name"),
            "lat": ("latitude", "Latitude"),
            "lon": ("longitude", "Longitude"),
        },
    ),
    "ParameterTable": ("parameters.csv", {"id": ("id", "ID"), "name": ("name", "Name")}),
}


@attrs.frozen
class _Table:
    """A table's file, and the header that the metadata gives each term."""

    path: Path
    headers: dict[str, str]


def find_wordlist(path: Path) -> Path | None:
    """Return the metadata that a path is or holds, or the folder of a dataset that has none."""
    if not is_folder(path):
        return path if path.suffix.lower() == ".json" else None
    for folder in (path, path / "cldf"):
        found = sorted(folder.glob("*metadata.json"))
        found = [file for file in found if file.name != "metadata.json"] or (
            found if any(folder.glob("*.csv")) else []
        )
        usual = [f for f in found if f.name in ("cldf-metadata.json", "Wordlist-metadata.json")]
        if len(usual or found) > 1:
            names = listed(file.name for file in found)
            raise InputError(f"{folder} holds several datasets: {names}. Name one of these files.")
        if found or (folder / "forms.csv").is_file():
            return (usual or found or [folder])[0]
    return None


def read_cldf(
    opener: Opener, path: Path, options: Options, site_files: Sequence[Places]
) -> Entries:
    """Read the forms, and name sites and items as the other tables do."""
    tables = _usual_tables(path) if is_folder(path) else _described_tables(opener, path)
    if "FormTable" not in tables:
        raise InputError(f"{path} describes no FormTable, so it is no CLDF Wordlist.")
    grid, roles = _open(opener, tables, "FormTable", ("site", "item", "form"), options)
    entries = read_long(grid, 0, roles, attrs.evolve(options, layout=LONG))
    sites, items, places = entries.sites, entries.items, Places()
    if "ParameterTable" in tables:
        grid, roles = _open(opener, tables, "ParameterTable", ("id",), options)
        items = numbered(_names(grid.below(0), roles, items))
    if "LanguageTable" in tables:
        grid, roles = _open(opener, tables, "LanguageTable", ("id",), options)
        body = grid.below(0)
        names = _names(body, roles, sites)
        known = count_known(names, site_files) >= count_known(sites, site_files)
        renamed = dict(
            zip(sites, names if len(set(names)) == len(names) and known else sites, strict=True)
        )
        roles |= find_roles(grid.row(0), options.columns, ["group"])
        places = places_in(body, roles, body.unique_names(roles["id"], "ID"), np.arange(len(body)))
        sites, places = list(renamed.values()), places.renamed(renamed)
    return attrs.evolve(entries, sites=sites, items=items, places=places, in_lingpy_style=True)


def _names(body: Sheet, roles: dict[str, int], keys: Sequence[str]) -> list[str]:
    """Return the name that a table gives each ID, or else the ID."""
    if "name" not in roles:
        return list(keys)
    ids = body.unique_names(roles["id"], "ID")
    names = dict(zip(ids, body.decoded(body.codes[roles["name"]]), strict=True))
    return [clean_name(names.get(key) or key) for key in keys]


def _open(
    opener: Opener, tables: dict[str, _Table], kind: str, needed: Sequence[str], options: Options
) -> tuple[Sheet, dict[str, int]]:
    table = tables[kind]
    zipped = table.path.with_name(table.path.name + ".zip")
    path = zipped if zipped.exists() and not table.path.exists() else table.path
    content = opener.read(path)
    if content.startswith(ZIP):
        content = unpacked(path, content, table.path.suffix.lower())
    grid = Sheet.of(Delimited.of_text(str(path), opener.utf8(path, content)))
    terms = _TABLES[kind][1]
    named = {
        role: options.columns.get(role) or table.headers.get(term, usual)
        for role, (term, usual) in terms.items()
    }
    roles = find_roles(grid.row(0), named, list(terms))
    if lacking := [named[role] for role in needed if role not in roles]:
        raise InputError(f"{path}, row {grid.rows[0]}: there is no column {listed(lacking)}.")
    grid.below(0).refuse_ragged(1, int(grid.lengths[0]))
    return grid, roles


def _usual_tables(folder: Path) -> dict[str, _Table]:
    paths = {kind: folder / name for kind, (name, _) in _TABLES.items()}
    return {kind: _Table(path, {}) for kind, path in paths.items() if path.is_file()}


def _described_tables(opener: Opener, path: Path) -> dict[str, _Table]:
    text = opener.utf8(path, opener.read(path))
    tables = {}
    with damaged_as_input_error(path, "CLDF metadata file"):
        for table in json.loads(text).get("tables", ()):
            kind = _term(table.get("dc:conformsTo"))
            if kind in _TABLES:
                columns = table.get("tableSchema", {}).get("columns", ())
                headers = {_term(c.get("propertyUrl")): str(c.get("name")) for c in columns}
                tables[kind] = _Table(_local_file(path, table["url"]), headers)
    return tables


def _term(url: str | None) -> str:
    return (url or "").rpartition("#")[2]


def _local_file(metadata: Path, url: str) -> Path:
    relative = Path(unquote(url))
    if ":" in url or relative.anchor or ".." in relative.parts or not relative.name:
        raise InputError(
            f"{metadata} names the table {url!r}. Only files in its own folder are read."
        )
    return as_path(metadata.parent / relative)
