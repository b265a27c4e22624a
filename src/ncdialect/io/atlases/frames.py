"""Read a data frame as the table that it would be in a file."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from ncdialect._util.arguments import checked_frame
from ncdialect._util.labels import ATTRIBUTE_PREFIX, as_text, clean_name
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError, listed
from ncdialect.io.atlases.reading import assembled, read_table, size_of
from ncdialect.io.headers import header_key
from ncdialect.io.options import VARIANT_SEPARATOR, Options
from ncdialect.io.questions import Settings, asking
from ncdialect.io.sites.tables import SiteFile, site_roles
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table

_SETTINGS = ("columns", "layout", "by", "notation")


def read_frame(frame: Any, details: Mapping[str, Any]) -> Atlas:
    """Give a frame's columns their roles as in a file, and leave its cells as they are."""
    details, frame = dict(details), _with_index(checked_frame(frame))
    for name in frame.columns:
        frame = frame.explode(name) if header_key(name) == "form" else frame
    table = _table(frame, "The data frame")
    if len(table.columns) < 2:
        raise InputError(
            "A data frame needs the columns site, item and form, or its sites as the index "
            f"(see set_index). This one has the columns {listed(frame.columns)}."
        )

    def read(settings: Settings) -> Atlas:
        options = Options.of({"notation": "ipa", **settings, "verbatim": True})
        return assembled(read_table(table, options, []), options, [])

    settings = {key: details.pop(key, None) for key in _SETTINGS}
    atlas = asking(read, settings, size_of, table.listing)
    if hasattr(details.get("coordinates"), "columns"):
        details["coordinates"] = _positions(details["coordinates"], atlas.sites)
    details.setdefault("attributes", _with_types(atlas, frame))
    return attrs.evolve(atlas, **details)


def _with_index(frame: Any) -> Any:
    """Make the index a column, unless it only numbers the rows or repeats a column."""
    if frame.index.names != [None]:
        return frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    if frame.index.dtype.kind in "iu" or "site" in map(header_key, frame.columns):
        return frame
    return frame.reset_index(names="site")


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
