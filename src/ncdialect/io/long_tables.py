"""Read tables with a row per variant: long tables, and LingPy's and EDICTOR's word lists."""

from collections.abc import Mapping

import numpy as np

from ncdialect._util.arrays import Bools
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.entries import Entries
from ncdialect.io.headers import SYNONYMS, find_roles, header_key
from ncdialect.io.options import LONG, SITES_IN_ROWS, Options, column_option, option
from ncdialect.io.places import warn_of_near_twins
from ncdialect.io.sheet import Sheet
from ncdialect.io.site_tables import places_in

_ROLES = ("site", "item", "form")
_TRUE = ("true", "1", "yes")


def find_long_header(sheet: Sheet, options: Options) -> tuple[int, dict[str, int]] | None:
    """Return the row that names a site, an item and a form, and the column of each role."""
    if options.layout not in (None, LONG):
        return None
    closest: tuple[int, dict[str, int]] = 0, {}
    for row, header in sheet.headers():
        roles = find_roles(header, options.columns)
        if "segments" in roles and "form" not in options.columns:
            roles.setdefault("form", -1)
        if all(role in roles for role in _ROLES):
            _refuse_unknown_columns(sheet, row, roles, options.columns)
            return row, roles
        if len(roles) > len(closest[1]):
            closest = row, roles
    if options.layout == LONG or options.columns.keys() & {"item", "form", "segments"}:
        row, roles = closest
        lacking = next(role for role in _ROLES if role not in roles)
        raise _no_column(sheet, row, lacking, options.columns)
    return None


def _refuse_unknown_columns(
    sheet: Sheet, row: int, roles: Mapping[str, int], named: Mapping[str, str]
) -> None:
    # Coordinates and groups may be named for the site file instead.
    for role in named.keys() & {"segments", "derived"} - roles.keys():
        raise _no_column(sheet, row, role, named)


def _no_column(sheet: Sheet, row: int, role: str, named: Mapping[str, str]) -> InputError:
    return InputError(
        f"{sheet.name}, row {sheet.rows[row]}: there is no column {named.get(role, role)!r} among "
        f"{listed(sheet.row(row), 10)}. Name the {role}'s column with {column_option(role)}."
    )


def read_long(sheet: Sheet, header: int, roles: Mapping[str, int], options: Options) -> Entries:
    """Read the rows under a long table's header. A form column of -1 means segments alone."""
    body, names = sheet.below(header), sheet.row(header)
    if options.layout is None:
        _refuse_if_wide(body, names, roles)
    _warn_of_further_forms(sheet.name, names, roles["form"])
    needed = max(roles.get(role, 0) for role in (*_ROLES, "segments")) + 1
    body.refuse_ragged(needed, int(sheet.lengths[header]))
    sites, site = body.names(roles["site"], "site")
    items, item = body.names(roles["item"], "item")
    if not options.verbatim:
        warn_of_near_twins(sheet.name, sites, "sites")
        warn_of_near_twins(sheet.name, items, "items")
    keys = {header_key(names[column]) for column in roles.values()}
    form = roles["form"]
    return Entries(
        body,
        sites,
        items,
        site,
        item,
        body.codes[form] if form >= 0 else np.zeros(len(body), np.int32),
        lambda row: body.place(row, form if form >= 0 else roles["segments"]),
        segments=body.codes[roles["segments"]] if "segments" in roles else None,
        in_lingpy_style=bool(keys & {"tokens", "doculect", "languageid"}),
        derived=_flags(body, roles["derived"]) if "derived" in roles else None,
        places=places_in(body, roles, sites, site, options.verbatim),
    )


def _refuse_if_wide(body: Sheet, header: list[str], roles: Mapping[str, int]) -> None:
    """A wide table may well have items such as `village`, `word` and `answer`."""
    keys = list(map(header_key, header))
    if {"item", "form"} <= set(keys) or keys[0] not in ("", "name", *SYNONYMS["site"]):
        return
    if len(list(filter(None, keys))) + (not keys[0]) <= len(_ROLES) or len(body) < 2:
        return
    labels = body.codes[0]
    if np.bincount(labels).max() > 1 or len(np.unique(body.codes[roles["item"]])) < 2:
        return
    is_row_number = not keys[0] and all(map(str.isdigit, body.decoded(labels)))
    if not is_row_number:
        raise InputError(
            f"{body.name} has the headers of a long table, but names each row as a wide one does. "
            f"Pass {option('layout', SITES_IN_ROWS)} or {option('layout', LONG)}."
        )


def _warn_of_further_forms(name: str, header: list[str], form: int) -> None:
    stems = [header_key(cell).rstrip("0123456789") for cell in header]
    if form >= 0 and stems[form] and stems.count(stems[form]) > 1:
        warn(
            f"{name}: of its {stems.count(stems[form])} columns like {header[form]!r}, only column "
            f"{form + 1} was read. Give each variant a row of its own."
        )


def _flags(body: Sheet, column: int) -> Bools:
    codes = body.codes[column]
    return np.isin(codes, [c for c in np.unique(codes) if body.texts[c].lower() in _TRUE])
