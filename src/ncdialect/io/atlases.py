"""Read an atlas from whichever files hold it."""

from collections.abc import Iterable, Mapping
from itertools import compress, filterfalse
from pathlib import Path

import attrs
import numpy as np

from ncdialect._util.arrays import offsets
from ncdialect._util.files import PathLike, as_path
from ncdialect._util.labels import as_names
from ncdialect.data.atlas import Atlas
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.cldf import find_wordlist, read_cldf
from ncdialect.io.delimited import choose_table
from ncdialect.io.entries import PLACEHOLDERS, Entries, without_placeholders
from ncdialect.io.long_tables import find_long_header, read_long
from ncdialect.io.matrices import MATRIX_SUFFIXES
from ncdialect.io.opening import Opener, is_folder
from ncdialect.io.options import Options, option
from ncdialect.io.places import Places, matched, without_float_endings
from ncdialect.io.sheet import Sheet
from ncdialect.io.sites import SiteFiles, read_site_files, refuse_unused_columns
from ncdialect.io.wide_tables import HoldsDistancesError, read_wide
from ncdialect.phonetics.notation import Notation
from ncdialect.phonetics.xsampa import looks_like_xsampa


def read_atlas(
    forms: PathLike,
    sites: SiteFiles | None = None,
    *,
    notation: str | Notation | None = None,
    layout: str | None = None,
    separator: str | None = None,
    missing: str | Iterable[str] | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Atlas:
    """Read an atlas from a table, a workbook, a LingPy word list or a CLDF Wordlist.

    Args:
        forms: A long or wide table in TSV, CSV or Excel, or a CLDF folder or metadata file.
        sites: One or more tables, KML or GeoJSON files with coordinates, groups and an outline.
        notation: How forms are written. By default IPA, or X-SAMPA where they look like it.
        layout: `"long"`, `"sites-in-rows"` or `"items-in-rows"`.
        separator: What stands between the variants in a cell: by default `" / "`; `""` for none.
        missing: The forms that stand for a missing one: by default `-`, `?` and the like.
        columns: The header of each role that has an unusual one, as in `{"site": "Ort"}`.
        sheet: The workbook's sheet of forms: by default the largest.
        encoding: The encoding of those files that are not Unicode.

    A reading that could be wrong comes with an `NcdialectWarning` that names the option.
    """
    options = Options(layout, separator, _placeholders(missing), columns or {})
    opener = Opener(encoding)
    site_files = read_site_files(opener, sites, options)
    site_sources, opener.sources = opener.sources, []
    entries, options = _read_entries(opener, as_path(forms), sheet, options, site_files)
    variants, notation = _interpret(
        entries, options, notation or options.notation or entries.notation
    )
    places = matched(entries.sites, [entries.places, *site_files])
    refuse_unused_columns(options, places)
    names = entries.sites
    if not options.verbatim:
        names, variants = _without_silent_sites(entries.sheet.name, names, variants)
    shown = names if options.verbatim else without_float_endings(names)
    places = places.renamed(dict(zip(names, shown, strict=True)))
    details = places.coordinates, places.groups, places.outline, notation
    try:
        sources = (*opener.sources, *site_sources)
        return Atlas(
            shown, entries.items, variants, *details, sources, attributes=places.attributes
        )
    except InputError as error:
        raise type(error)(f"{entries.sheet.name}: {error}") from None


def _placeholders(missing: str | Iterable[str] | None) -> tuple[str, ...] | None:
    if missing is None:
        return None
    return tuple(str(form).strip() for form in as_names(missing))


def _read_entries(
    opener: Opener, path: Path, sheet: str | None, options: Options, site_files: list[Places]
) -> tuple[Entries, Options]:
    if wordlist := find_wordlist(path):
        return read_cldf(opener, wordlist, options, site_files), options
    if is_folder(path):
        raise InputError(
            f"{path} is a folder with no CLDF Wordlist. Name the table of forms in it, "
            "or read a folder of plain texts with read_texts."
        )
    if path.suffix.lower() in (".kml", ".kmz", ".geojson"):
        raise InputError(f"{path} is a map. Give the forms first, and the map as sites= (--sites).")
    if path.suffix.lower() in MATRIX_SUFFIXES:
        raise HoldsDistancesError.of(str(path))
    sheet = Sheet.of(choose_table(opener, path, sheet))
    options = options.with_notes(sheet.comments())
    if found := find_long_header(sheet, options):
        if options.verbatim and options.separator is None:
            options = attrs.evolve(options, separator="")
        return read_long(sheet, *found, options), options
    return read_wide(sheet, options, site_files), options


def _interpret(
    entries: Entries, options: Options, notation: str | Notation | None
) -> tuple[Variants, Notation]:
    """Settle what the cells mean, and say so wherever that was a guess."""
    name = entries.sheet.name
    variants = entries.variants(options)
    if notation is None and not options.verbatim and _is_xsampa(variants):
        notation = "xsampa"
        warn(
            f"{name}: the forms look like X-SAMPA, and were read so. Confirm it with "
            f"{option('notation', 'xsampa')}, or pass {option('notation', 'ipa')}."
        )
    notation = Notation.of(notation or "ipa")
    if options.missing is not None or not options.verbatim:
        variants = without_placeholders(name, variants, options.missing, notation.name)
    if not len(variants):
        raise InputError(f"{name} has no forms.")
    if options.separator is None and not options.verbatim:
        entries.warn_of_other_separators(variants, notation.name)
    return variants, notation


def _is_xsampa(variants: Variants) -> bool:
    return looks_like_xsampa(filterfalse(PLACEHOLDERS.__contains__, variants.forms))


def _without_silent_sites(
    name: str, sites: list[str], variants: Variants
) -> tuple[list[str], Variants]:
    """A site with no form has no distance to any other, and is often a stray note."""
    heard = np.bincount(variants.site, minlength=len(sites)) > 0
    if heard.all():
        return sites, variants
    warn(f"{name}: left out {listed(compress(sites, ~heard))}, for which it has no forms.")
    site = offsets(heard.view(np.uint8))[variants.site]
    return list(compress(sites, heard)), attrs.evolve(variants, site=site)
