"""Write an atlas as a long table or a Gabmap table."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.files import PathLike, Source, as_path, refuse_inputs
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError, listed, unknown_name, warn
from ncdialect.io.entries import PLACEHOLDERS, other_separator
from ncdialect.io.formula_escaping import unescape_formulas
from ncdialect.io.headers import describes_sites
from ncdialect.io.options import LONG, NOTE, SITES_IN_ROWS, VARIANT_SEPARATOR, notation_word
from ncdialect.io.places import without_float_endings
from ncdialect.io.site_tables import NO_VALUE, PLACE_ROLES
from ncdialect.io.writing import delimiter_for, table_cell, table_line, write_text
from ncdialect.phonetics.notation import Notation
from ncdialect.phonetics.xsampa import looks_like_xsampa

_LAYOUTS = (LONG, SITES_IN_ROWS, "gabmap")


def write_atlas(
    atlas: Atlas,
    path: PathLike,
    *,
    layout: str = LONG,
    sites: PathLike | None = None,
    inputs: Iterable[Source] = (),
) -> Path:
    """Write an atlas that `read_atlas` reads back equal.

    A `"long"` table has a row per variant. `"sites-in-rows"`, or `"gabmap"`, is a wide table,
    which has no room for given segments. Both are safe to open in a spreadsheet, except for a wide
    table that ends in `.txt`: that is for Gabmap, and has every cell as it is.

    Coordinates and groups go to the table `sites`, or else into further columns of a long table.
    """
    if not isinstance(atlas, Atlas):
        raise InputError(f"write_atlas takes an Atlas and then a path, not {atlas!r:.60}.")
    if layout not in _LAYOUTS:
        raise unknown_name("layout", layout, _LAYOUTS)
    inputs = [*atlas.sources, *inputs]
    path, delimiter = as_path(path), delimiter_for(path)
    refuse_inputs(path, inputs)
    if layout == LONG:
        text = _long_table(atlas, delimiter, with_places=sites is None)
    else:
        text = _wide_table(atlas, delimiter, plain=path.suffix.lower() == ".txt")
        _warn_of_losses(atlas, path, with_places=sites is not None)
    if sites is not None:
        if as_path(sites).resolve() == path.resolve():
            raise InputError(f"The forms and the sites cannot both be written to {path}.")
        write_text(sites, _site_table(atlas, delimiter_for(sites)), inputs)
    return write_text(path, _note(atlas, layout == LONG) + text, inputs)


def _site_table(atlas: Atlas, delimiter: str) -> str:
    rows = [[site, *_place(atlas, site)] for site in atlas.sites]
    header = table_line(["site", *PLACE_ROLES], delimiter)
    note = "" if NO_VALUE.isdisjoint(atlas.groups.values()) else f"{NOTE} verbatim\n"
    return note + header + "".join(table_line(row, delimiter) for row in rows)


def _place(atlas: Atlas, site: str) -> list[object]:
    return [*atlas.coordinates.get(site, (None, None)), atlas.groups.get(site)]


def _note(atlas: Atlas, is_long: bool) -> str:
    """Return a comment for the reader, where it would otherwise take the table for another."""
    forms, sites, words = atlas.variants.forms, list(atlas.sites), []
    if atlas.notation != Notation() or looks_like_xsampa(set(forms) - PLACEHOLDERS):
        words.append(f"notation={notation_word(atlas.notation)}")
    misleading = not is_long and any(map(describes_sites, atlas.items))
    if misleading:
        words.append(f"layout={SITES_IN_ROWS}")
    if (
        misleading
        or not (PLACEHOLDERS | {"NA"}).isdisjoint(forms)
        or (is_long and not NO_VALUE.isdisjoint(atlas.groups.values()))
        or VARIANT_SEPARATOR in " ".join(["", *forms, ""])
        or other_separator(atlas.variants, atlas.notation.name)
        or without_float_endings(sites) != sites
        or not atlas.present.any(axis=1).all()
    ):
        words.append("verbatim")
    return " ".join([NOTE, *words]) + "\n" if words else ""


def _long_table(atlas: Atlas, delimiter: str, with_places: bool) -> str:
    variants = atlas.variants
    # A row with no form keeps a site or an item that has none.
    lone_sites = np.flatnonzero(~atlas.present.any(axis=1))
    lone_items = np.flatnonzero(~atlas.present.any(axis=0))
    site = np.concatenate([variants.site, lone_sites, np.zeros_like(lone_items)])
    item = np.concatenate([variants.item, np.zeros_like(lone_sites), lone_items])
    padding = 0, len(site) - len(variants)
    form = np.pad(variants.form, padding, constant_values=len(variants.forms))
    columns: dict[str, tuple[Sequence[object], Ints]] = {
        "site": (atlas.sites, site),
        "item": (atlas.items, item),
        "form": ([*variants.forms, ""], form),
    }
    if any(variants.segments):
        columns["segments"] = [*variants.segments, ""], form
    if variants.derived.any():
        columns["derived"] = ["false", "true"], np.pad(variants.derived, padding).astype(np.intp)
    if with_places:
        places = zip(*(_place(atlas, name) for name in atlas.sites), strict=True)
        for name, values in zip(("lat", "lon", "group"), places, strict=True):
            if any(value is not None for value in values):
                columns[name] = values, site
    cells = [
        np.array([table_cell(value, delimiter) for value in values], object)[codes].tolist()
        for values, codes in columns.values()
    ]
    rows = map(delimiter.join, zip(*cells, strict=True))
    return table_line(columns, delimiter) + "\n".join(rows) + "\n"


def _wide_table(atlas: Atlas, delimiter: str, plain: bool) -> str:
    variants = atlas.variants
    if clashing := [form for form in variants.forms if VARIANT_SEPARATOR in f" {form} "]:
        raise InputError(
            f"A wide table cannot hold the form {listed(clashing)}, since "
            f"{VARIANT_SEPARATOR!r} separates variants there. Write a long table."
        )
    cells = [[""] * len(atlas.items) for _ in atlas.sites]
    codes = variants.site.tolist(), variants.item.tolist(), variants.form.tolist()
    for site, item, form in zip(*codes, strict=True):
        cells[site][item] += VARIANT_SEPARATOR * bool(cells[site][item]) + variants.forms[form]
    rows = [["", *atlas.items], *([s, *row] for s, row in zip(atlas.sites, cells, strict=True))]
    texts = list({cell for row in rows for cell in row})
    if plain:
        _refuse_markup(atlas, texts)
    written = {text: text if plain else table_cell(text, delimiter) for text in texts}
    return "".join(delimiter.join(map(written.__getitem__, row)) + "\n" for row in rows)


def _refuse_markup(atlas: Atlas, texts: list[str]) -> None:
    """Gabmap knows no quoting, so some cells cannot be written for it."""
    unfit = [site for site in atlas.sites if site.startswith("#")]
    unfit += [text for text in texts if re.search(r"[\t\n\r]", text)]
    unfit += [a for a, b in zip(texts, unescape_formulas(texts), strict=True) if a != b]
    if any(text.startswith('"') for text in texts):
        unfit += [text for text in texts if text.endswith('"')]
    if unfit:
        raise InputError(
            f"A Gabmap table has no quoting, so {listed(sorted(unfit))} would not read back. "
            "Write a .tsv or .csv file."
        )


def _warn_of_losses(atlas: Atlas, path: Path, with_places: bool) -> None:
    if any(atlas.variants.segments) or atlas.variants.derived.any():
        warn(f"{path} holds the forms alone. A long table keeps given segments and derived marks.")
    if not with_places and (atlas.coordinates or atlas.groups):
        warn(f"{path} has no coordinates or groups. Pass sites= to write them to a second table.")
