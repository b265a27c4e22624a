"""Write an atlas as a long table or a Gabmap table."""

import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.files import PathLike, Source, as_path, refuse_inputs
from ncdialect.data.atlas import Atlas
from ncdialect.data.site_map import site_columns
from ncdialect.errors import (
    InputError,
    NcdialectError,
    NcdialectWarning,
    listed,
    unknown_name,
    warn,
)
from ncdialect.io.atlases.reading import read_atlas
from ncdialect.io.headers import find_roles, topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import LONG, NOTE, SITES_IN_ROWS, VARIANT_SEPARATOR, notation_word
from ncdialect.io.sites.positions import PLACE_ROLES, stray_positions
from ncdialect.io.tables.delimited import unescape_formulas
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.writing import delimiter_for, table_cell, table_line, write_text
from ncdialect.phonetics.notation import Notation

_LAYOUTS = (LONG, SITES_IN_ROWS, "gabmap")
_PLAIN_TOPICS = ("", "speaker", "period", "trait", "code", "place")


def write_atlas(
    atlas: Atlas,
    path: PathLike,
    *,
    layout: str = LONG,
    sites: PathLike | None = None,
    inputs: Iterable[Source] = (),
) -> Path:
    """Write an atlas that `read_atlas` reads back equal.

    The table is safe to open in a spreadsheet, except for a wide one that ends in `.txt`: that is
    for Gabmap, and has every cell as it is.

    Args:
        atlas: The atlas to write.
        path: The file: with commas if it ends in `.csv`, and otherwise with tabs.
        layout: `"long"` has a row per variant. `"sites-in-rows"`, or `"gabmap"`, is a wide table,
            which has no room for given segments.
        sites: A second table, for coordinates, groups and attributes. Without it they are further
            columns of a long table.
        inputs: Files that must not be overwritten, besides the atlas's own sources.

    Returns:
        The path of the table of forms.

    Raises:
        InputError: The layout cannot hold a form, or the path is that of an input.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Arvo": {"hand": "kətu"}, "Elm": {"hand": "[tɛsɛ]"}})
        >>> nd.read_atlas(nd.write_atlas(atlas, "forms.csv")) == atlas
        True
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
        if any(atlas.variants.segments) or atlas.variants.derived.any():
            warn(f"{path} holds the forms alone. A long table keeps segments and derived marks.")
        if sites is None and (atlas.coordinates or atlas.groups or atlas.attributes):
            warn(f"{path} has no coordinates, groups or attributes. Pass sites= to keep them.")
    if sites is not None:
        if as_path(sites).resolve() == path.resolve():
            raise InputError(f"The forms and the sites cannot both be written to {path}.")
        columns = dict.fromkeys(PLACE_ROLES, [None] * len(atlas.sites)) | _site_columns(atlas)
        rows = [["site", *columns], *zip(atlas.sites, *columns.values(), strict=True)]
        is_doubtful = _has_doubtful_values(atlas) or stray_positions(atlas.coordinates)
        lines = "".join(table_line(row, delimiter_for(sites)) for row in rows)
        write_text(sites, f"{NOTE} verbatim\n{lines}" if is_doubtful else lines, inputs)
    return write_text(path, _with_note(atlas, text, layout == LONG), inputs)


def _site_columns(atlas: Atlas) -> dict[str, list[object]]:
    """Return the positions, the groups and each attribute, under headers that read back as such."""

    def is_taken(name: str) -> bool:
        return topic_of(name) not in _PLAIN_TOPICS or bool(find_roles([name], {}))

    return site_columns(atlas.sites, atlas.coordinates, atlas.groups, atlas.attributes, is_taken)


def _has_doubtful_values(atlas: Atlas) -> bool:
    """Tell whether a group or an attribute is spelled like a missing one."""
    attributes = (str(value) for own in atlas.attributes.values() for value in own.values())
    return not NO_VALUES.isdisjoint([*atlas.groups.values(), *attributes])


def _with_note(atlas: Atlas, text: str, is_long: bool) -> str:
    """Add a comment for the reader, where it would otherwise take the table for another."""
    words = [] if atlas.notation == Notation() else [f"notation={notation_word(atlas.notation)}"]

    def noted() -> str:
        return " ".join([NOTE, *words]) + "\n" + text if words else text

    if (is_long and _has_doubtful_values(atlas)) or not _reads_back(atlas, noted()):
        words += [f"layout={LONG if is_long else SITES_IN_ROWS}", "verbatim"]
    return noted()


def _reads_back(atlas: Atlas, text: str) -> bool:
    """Only reading a table shows whether any rule would change it."""
    try:
        with warnings.catch_warnings(action="error", category=NcdialectWarning):
            read = read_atlas(InputFile.of_text(text))
    except (NcdialectError, NcdialectWarning):
        return False
    return (
        (set(read.sites), set(read.items)) == (set(atlas.sites), set(atlas.items))
        and (len(read.variants), read.notation) == (len(atlas.variants), atlas.notation)
        and set(read.variants.forms) == set(atlas.variants.forms)
        and any(read.variants.segments) <= any(atlas.variants.segments)
    )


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
        columns |= {name: (values, site) for name, values in _site_columns(atlas).items()}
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
