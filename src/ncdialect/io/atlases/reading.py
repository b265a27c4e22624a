"""Read an atlas: find its table, give each column a role, and give each mark a meaning."""

from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import checked_frame
from ncdialect._util.arrays import offsets, reuse_freed_memory
from ncdialect._util.files import PathLike, Source
from ncdialect._util.labels import ATTRIBUTE_PREFIX, as_names, as_text, clean_name
from ncdialect.data.atlas import NOTATION_IN_FRAME, Atlas
from ncdialect.data.reading import Reading
from ncdialect.data.site_map import SiteMap, map_of_rows
from ncdialect.data.variants import MAX_FORM_LENGTH, Variants
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.atlases.cldf import find_wordlist, read_cldf
from ncdialect.io.atlases.contents import phonetic_share
from ncdialect.io.atlases.frequencies import repeats_for, with_equal_speakers
from ncdialect.io.atlases.long_tables import NEEDED, long_roles, read_long
from ncdialect.io.atlases.table_folders import column_numbers, folder_table
from ncdialect.io.atlases.wide_tables import read_wide
from ncdialect.io.forms.draft import Draft, RawCells
from ncdialect.io.forms.marks import interpreted
from ncdialect.io.headers import find_roles, header_key
from ncdialect.io.inputs import MAP_SUFFIXES, kind_of
from ncdialect.io.options import (
    LONG,
    VARIANT_SEPARATOR,
    Column,
    Options,
    Settings,
    asking,
    find_column,
    no_column,
)
from ncdialect.io.sites.reading import SiteFiles, merged, open_site_files, read_site_files
from ncdialect.io.sites.tables import SiteFile, as_shown, count_known, site_roles
from ncdialect.io.tables.files import InputFile, sources_of
from ncdialect.io.tables.opening import in_file, is_folder
from ncdialect.io.tables.sheet import Sheet, combined
from ncdialect.io.tables.table import Table
from ncdialect.phonetics.notation import Notation

_NO_ATLAS = {
    "distances": "holds distances between sites, not forms. Read it with read_matrix.",
    "texts": "holds running texts. Read it with read_texts.",
    "recordings": "holds recordings. Read it with read_recordings.",
    "folder": "is a folder with neither a CLDF dataset nor a word list for each site. "
    "Name the table of forms in it, or read a folder of plain texts with read_texts.",
}
_SETTINGS = ("columns", "layout", "by", "notation")


def read_atlas(
    forms: PathLike,
    sites: SiteFiles | None = None,
    *,
    notation: str | Notation | None = None,
    layout: str | None = None,
    separator: str | None = None,
    missing: str | Iterable[str] | None = None,
    columns: Mapping[str, Column | Iterable[Column]] | None = None,
    by: Column | Iterable[Column] | None = None,
    verbatim: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Atlas:
    """Read an atlas from a table, a workbook, a LingPy word list, CLDF or a folder of tables.

    Every column gets a role and every mark in a cell a meaning. `atlas.reading` shows the outcome.

    Args:
        forms: A long or wide table in TSV, CSV or Excel, a CLDF dataset, or a folder with a table
            for each site.
        sites: One or more tables, KML or GeoJSON files with positions, groups and an outline.
        notation: How forms are written. By default IPA, unless they look like X-SAMPA or are
            numbers that code categories.
        layout: `"long"`, `"sites-in-rows"` or `"items-in-rows"`.
        separator: The one thing that stands between the variants in a cell; `""` for nothing.
        missing: The only forms that stand for a missing one; `""` for none.
        columns: The columns that have a role, by header or by number from 1, as in
            `{"site": "Ort", "ignore": [4, 5]}`. One column can be the `site`, `item`, `form`,
            `segments`, `derived`, `count`, `lat`, `lon` or `group`. Several can be a `speaker`,
            a `period`, an `attribute`, `speech` or left out with `ignore`. A row of a wide
            table goes by its name.
        by: The columns whose values make a row of the matrix, such as `"speaker"` or
            `["site", "year"]`. By default a row is a site, whose speakers weigh equally.
        verbatim: Leave every cell as it was typed.
        sheet: The workbook's sheet of forms: by default the largest.
        encoding: The encoding of those files that are not Unicode.

    Returns:
        The atlas, with what the files say besides speech in its `attributes`.

    Raises:
        InputError: A file is damaged, holds no speech, or can be read in two ways. The message
            names the cause. It and `error.readings` offer the options that settle it.
        LimitError: A file is past a stated limit.

    Example:
        >>> import ncdialect as nd
        >>> rows = [["Arvo", 1950, "kətu"], ["Arvo", 2020, "[katu]"], ["Elm", 1950, "tɛsɛ, tɛs"]]
        >>> path = nd.write_table("forms.tsv", ["site", "year", "hand"], rows)
        >>> atlas = nd.read_atlas(path, by=["site", "year"])
        >>> atlas.sites, atlas.forms("Elm 1950", "hand")
        (('Arvo 1950', 'Arvo 2020', 'Elm 1950'), ('tɛsɛ', 'tɛs'))
        >>> atlas.attributes["Arvo 2020"]
        {'year': '2020', 'site': 'Arvo'}
    """
    reuse_freed_memory()
    file, site_files = InputFile.of(forms, sheet, encoding), open_site_files(sites, encoding)
    settings = {
        **{"notation": notation, "layout": layout, "separator": separator, "verbatim": verbatim},
        **{"columns": columns or None, "by": by, "sheet": sheet, "encoding": encoding},
        "missing": missing if missing is None or isinstance(missing, str) else as_names(missing),
    }
    if (kind := kind_of(file, Options.of(settings))) != "atlas":
        is_other_folder = kind == "texts" and is_folder(file.path)
        raise InputError(f"{file.path} {_NO_ATLAS['folder' if is_other_folder else kind]}")
    if file.path.suffix.lower() in MAP_SUFFIXES:
        raise InputError(f"{file.path} is a map. Give the forms first, and it as sites= (--sites).")
    wordlist = find_wordlist(file.path)
    tables: list[Table] = []

    def read(settings: Settings) -> Atlas:
        places, options = read_site_files(site_files, Options.of(settings))
        if options.layout not in (None, LONG) and (wordlist or is_folder(file.path)):
            what = "a CLDF dataset" if wordlist else "a folder"
            raise InputError(f"{file.path} is {what}, whose layout is always {LONG!r}.")
        if wordlist:
            entries, languages = read_cldf(file.opener, wordlist, options, places)
            places = [*languages, *places]
        elif is_folder(file.path):
            tables.append(folder_table(file, options, [f.path.resolve() for f in site_files]))
            joined = attrs.evolve(options.without(column_numbers(options)), layout=LONG)
            entries = _read_table(tables[-1], joined, places)
        else:
            options = options.with_notes(file.sheet.comments())
            tables.append(Table.of(file.sheet, options))
            entries = _read_table(tables[-1], options, places)
            if file.delimited.non_text:
                texts = entries.sheet.distinct(entries.cell)[0] + (entries.homes or entries.sites)
                file.delimited.refuse_non_text(texts, options.missing)
        headers = [*entries.columns, *(name for own in places for name in own.table.header)]
        if (site := options.columns.get("site")) and find_column(headers, site) is None:
            remedy = "Name the site by its header or number."
            raise no_column(entries.sheet.name, site, headers, remedy)
        return _assembled(entries, options, places, sources_of([file, *site_files]))

    return asking(read, settings, _size_of, lambda: tables[0].listing() if tables else "")


def _size_of(atlas: Atlas) -> str:
    """Say how large an atlas is, or raise if it cannot be measured."""
    if len(atlas.sites) < 2 or not len(atlas.sounds.codes):
        raise InputError("That leaves a single site, or no sounds.")
    return f"{len(atlas.sites):,} sites × {len(atlas.items):,} items"


def _read_table(table: Table, options: Options, site_files: list[SiteFile]) -> RawCells:
    """Give the columns of a long or a wide table their roles."""
    table.sheet.refuse_long_cells()
    if roles := long_roles(table, options, site_files):
        return read_long(table, roles, options, site_files)
    return read_wide(table, options, site_files)


def _assembled(
    entries: RawCells, options: Options, files: list[SiteFile], sources: tuple[Source, ...] = ()
) -> Atlas:
    """Read the cells of a table whose columns have their roles, and place its sites."""
    name, sites, items = entries.sheet.name, entries.sites, entries.items
    draft, notation = interpreted(Draft.of(entries), options)
    if not len(draft):
        raise InputError(f"{name} has no forms.")
    variants, notes = _variants(draft)
    places = merged(sites, [entries.places, *(_site_map(entries, f) for f in files)], options)
    if not options.is_exact:
        # A site with no form has no distance to any other, and is often a stray note.
        heard = np.bincount(variants.site, minlength=len(sites)) > 0
        if not heard.all():
            warn(f"{name}: left out {listed(compress(sites, ~heard))}, for which it has no forms.")
            variants = attrs.evolve(variants, site=offsets(heard)[variants.site])
        kept = list(compress(sites, heard))
        sites, items = as_shown(kept), as_shown(items, are_sites=False)
        if sites != entries.sites:
            places = map_of_rows(places, dict(zip(sites, kept, strict=True)))
    tidyings, notes = tuple(draft.tidyings.values()), (*entries.notes, *notes)
    reading = Reading(entries.layout, notation.name, entries.columns, tidyings, notes)
    details = places.coordinates, places.groups, places.outline, notation, sources
    with in_file(name):
        return Atlas(
            sites, items, variants, *details, attributes=places.attributes, reading=reading
        )


def _variants(draft: Draft) -> tuple[Variants, tuple[str, ...]]:
    """Repeat each variant as its count and its speaker's share demand."""
    count, speaker, derived = draft.entries.count, draft.entries.speaker, draft.entries.derived
    draft, rounded = draft if count is None else draft.rows(count[draft.entry] > 0), 0
    site, item, form = draft.site, draft.item, draft.form
    derived = np.zeros(len(draft), bool) if derived is None else derived[draft.entry]
    if len(draft) and (count is not None or speaker is not None):
        cell = combined(site, item)
        weight = np.ones(len(draft)) if count is None else count[draft.entry]
        if speaker is not None:
            weight = with_equal_speakers(weight, cell, speaker[draft.entry])
        repeats, rounded = repeats_for(weight, cell, form)
        site, item, form = (column.repeat(repeats) for column in (site, item, form))
        derived = derived.repeat(repeats)
    variants = Variants(site, item, form, tuple(draft.forms), tuple(draft.given), derived)
    notes = (f"Rounded the shares of the variants in {rounded:,} cells",) if rounded else ()
    if draft.is_trimmed():
        return variants, notes
    is_long = np.maximum(draft.lengths, list(map(len, draft.given))) > MAX_FORM_LENGTH
    with in_file(draft.locate(is_long[draft.form].argmax())):
        return variants.tidied(), notes


def _site_map(entries: RawCells, file: SiteFile) -> SiteMap:
    """Give each speaker or period what a file says of its site, unless the file lists the rows."""
    rows, sites = entries.sites, entries.real_sites
    if entries.homes is None or count_known(rows, [file]) > count_known(sites, [file]):
        return file.site_map(rows)
    # A row that spans several sites has no home, even if it is named like one of them.
    homes = {row: home for row, home in zip(rows, entries.homes, strict=True) if home}
    return map_of_rows(file.site_map(sites), homes)


def read_frame(frame: Any, details: Mapping[str, Any]) -> Atlas:
    """Give a frame's columns their roles as in a file, and leave its cells as they are."""
    stated = checked_frame(frame).attrs.get(NOTATION_IN_FRAME)
    details, frame = dict(details), _with_index(frame)
    roles = find_roles(list(map(clean_name, frame.columns)), {}, NEEDED)
    if "form" in roles and (len(roles) == len(NEEDED) or "form" in map(header_key, frame.columns)):
        frame = frame.explode(frame.columns[roles["form"]])
    table = _table(frame, "The data frame")
    if len(table.columns) < 2:
        raise InputError(
            "A data frame needs the columns site, item and form, or its sites as the index "
            f"(see set_index). This one has the columns {listed(frame.columns)}."
        )

    def read(settings: Settings) -> Atlas:
        options = Options.of({"notation": stated, **settings, "verbatim": True})
        return _assembled(_read_table(table, options, []), options, [])

    settings = {key: details.pop(key, None) for key in _SETTINGS}
    atlas = asking(read, settings, _size_of, table.listing)
    if hasattr(details.get("coordinates"), "columns"):
        details["coordinates"] = _positions(details["coordinates"], atlas.sites)
    details.setdefault("attributes", _with_types(atlas, frame))
    return attrs.evolve(atlas, **details)


def _with_index(frame: Any) -> Any:
    """Make the index a column, unless it only numbers the rows or repeats a column."""
    if frame.index.names != [None]:
        return frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    headers = list(map(clean_name, frame.columns))
    if "site" in map(header_key, headers):
        return frame
    if frame.index.dtype.kind in "iu":  # Before forms, numbers other than 0, 1, 2 are the sites'.
        first = [cell for cell in frame.iloc[:50, :1].to_numpy().flat if isinstance(cell, str)]
        if phonetic_share(first) < 0.3 or list(frame.index) == list(range(len(frame))):
            return frame
    # Names that recur are the sites of a long frame. Others are read as in the frame's own file.
    lacks_sites = find_roles(headers, {}, NEEDED).keys() == {"item", "form"}
    is_long = lacks_sites or not frame.index.is_unique
    return frame.reset_index(names=["site" if is_long else ""])


def _table(frame: Any, name: str) -> Table:
    columns = []
    for header, (_, values) in zip(map(clean_name, frame.columns), frame.items(), strict=True):
        joint = " " if header_key(header) in ("segments", "tokens") else VARIANT_SEPARATOR
        columns.append([header, *(_text(value, joint) for value in values.tolist())])
    return Table.under(Sheet.of_rows(name, zip(*columns, strict=True)), 0)


def _text(value: object, joint: str) -> str:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return as_text(value)
    if isinstance(value, bytes | Mapping):
        raise InputError(f"A cell of the data frame holds {value!r:.60}. A form is a str.")
    return joint.join(filter(None, map(as_text, value)))


def _with_types(atlas: Atlas, frame: Any) -> dict[str, dict[str, Any]]:
    """Give attributes back the types that they have in the frame."""
    names = {name for facts in atlas.attributes.values() for name in facts}
    values = {
        (name, _text(value, VARIANT_SEPARATOR)): value
        for header, column in frame.items()
        if (name := clean_name(header).removeprefix(ATTRIBUTE_PREFIX)) in names
        for value in column.tolist()
    }
    return {
        site: {name: values.get((name, text), text) for name, text in facts.items()}
        for site, facts in atlas.attributes.items()
    }


def _positions(frame: Any, sites: tuple[str, ...]) -> Mapping[str, tuple[float, float]]:
    """Read a frame of coordinates as a site file."""
    table = _table(_with_index(frame).drop_duplicates(), "The frame of coordinates")
    roles = site_roles(table.header, {})
    if not {"lat", "lon"} <= roles.keys():
        raise InputError(f"A frame of coordinates needs lat and lon, not {listed(frame.columns)}.")
    return SiteFile(table, roles, verbatim=True).site_map(sites).coordinates
