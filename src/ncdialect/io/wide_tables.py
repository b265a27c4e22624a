"""Read tables with a cell for each site and item, as Gabmap and LED-A have them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect._util.labels import REMARKS, clean_name
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.entries import Entries, numbered
from ncdialect.io.headers import SYNONYMS, find_roles, header_key
from ncdialect.io.numerals import as_number
from ncdialect.io.options import ITEMS_IN_ROWS, SITES_IN_ROWS, Options, column_option, option
from ncdialect.io.places import Places, count_known
from ncdialect.io.sheet import HEADER_ROWS, Sheet
from ncdialect.io.site_tables import PLACE_ROLES, is_degrees, places_in

_COUNTERS = ("", "#", "id", "no", "nr", "number", "index", "unnamed0")
_CORNERS = (*SYNONYMS["site"], *SYNONYMS["item"], "name")


class HoldsDistancesError(InputError):
    """A table that was given as forms is a distance matrix."""

    @classmethod
    def of(cls, name: str) -> "HoldsDistancesError":
        return cls(f"{name} holds distances between sites, not forms. Read it with read_matrix.")


def read_wide(sheet: Sheet, options: Options, site_files: Sequence[Places]) -> Entries:
    """Read a wide table. Sites are in rows, unless the user or a site file says otherwise."""
    top = _find_header(sheet)
    body = sheet.below(top)
    if not len(body):
        raise InputError(f"{sheet.name} has no forms: it needs a header, and rows under it.")
    header, shift = _aligned_header(sheet, top, body)
    width = max(column for column, name in enumerate(header) if name) + 1
    body.refuse_ragged(width, int(sheet.lengths[top]) + shift)
    labels, start = _label_column(header, body, options.columns)
    others = [column for column in range(start, len(header)) if column != labels]
    columns = _form_columns(body, header, others, options.verbatim)
    layout = options.layout or _layout(body, header, labels, site_files)
    places = Places()
    if layout == SITES_IN_ROWS:
        sites = body.unique_names(labels, "site", _other_readings(options))
        others_only = [*header[:labels], "", *header[labels + 1 :]]
        roles = {} if options.verbatim else _place_roles(body, others_only, options.columns)
        places = places_in(body, roles, sites, np.arange(len(body)))
        columns = [column for column in columns if column not in roles.values()]
        items = numbered([header[column] for column in columns])
        if not (options.verbatim or "site" in options.columns or count_known(sites, site_files)):
            _warn_of_other_labels(body, header, labels, columns)
    else:
        names, name = body.names(labels, "item")
        items = numbered([names[code] for code in name.tolist()])
        sites = _sites_in_header(sheet, top, header, columns)
    cells = body.codes[columns]
    if not (options.verbatim or options.layout) and len(sites) > 1 and set(sites) == set(items):
        _refuse_distances(body, cells)
    column, row = np.nonzero(cells)
    site, item = (row, column) if layout == SITES_IN_ROWS else (column, row)

    def locate(entry: int) -> str:
        return body.place(row[entry], columns[column[entry]])

    return Entries(body, sites, items, site, item, cells[cells != 0], locate, places=places)


def _find_header(sheet: Sheet) -> int:
    """The header is the first row that spans the table; those above it are titles."""
    rows = np.flatnonzero(~sheet.commented)[:HEADER_ROWS]
    filled = sheet.codes[:, rows] != 0
    used = np.flatnonzero(filled.any(axis=1))
    if len(used) < 2:
        raise InputError(
            f"{sheet.name} is no table of forms: it needs columns, "
            "split by tabs, commas or semicolons."
        )
    spans = filled[used[1:]].sum(axis=0)
    corners = map(header_key, sheet.decoded(sheet.codes[used[0], rows]))
    has_corner = np.array([key in ("", *_CORNERS) for key in corners])
    # A row that spans just half is the header, unless a likelier one follows.
    likely = has_corner | ~np.append(has_corner[1:], False)
    return int(rows[np.argmax(2 * spans + likely > spans.max())])


def _aligned_header(sheet: Sheet, top: int, body: Sheet) -> tuple[list[str], int]:
    """Return a name for each column, and 1 if the corner cell was absent."""
    header = sheet.row(top)
    past = int(np.flatnonzero(sheet.codes[:, top])[-1]) + 1
    if not header[0] or header_key(header[0]) in _CORNERS or past == len(header):
        return header, 0
    if 2 * np.count_nonzero(body.lengths > sheet.lengths[top]) <= len(body):
        if 2 * np.count_nonzero(body.codes[past]) <= len(body):
            return header, 0
        warn(
            f"{sheet.place(top, past)}: the last column has no name, so the header was read as "
            f"lacking its corner, with {header[0]!r} over column 2. Add the corner to confirm."
        )
    return ["", *header[:-1]], 1


def _label_column(header: list[str], body: Sheet, named: Mapping[str, str]) -> tuple[int, int]:
    """Return the column that labels the rows, and the first one after any running number."""
    is_named_site = np.isin(list(map(header_key, header)), SYNONYMS["site"])
    used = np.flatnonzero(body.codes.any(axis=1) | is_named_site).tolist()
    first, key = used[0], header_key(header[used[0]])
    for following in used[1:-1]:
        counts = key in _COUNTERS and all(map(str.isdigit, body.decoded(body.codes[first])))
        if not counts or header_key(header[following]) not in ("", "unnamed0", *_CORNERS):
            break
        first, key = following, header_key(header[following])
    if "site" in named or key not in (*_COUNTERS, *_CORNERS):
        wanted = header_key(named.get("site", "site"))
        for column in used:
            if header_key(header[column]) == wanted:
                return column, first
    return first, first


def _form_columns(body: Sheet, header: list[str], columns: list[int], verbatim: bool) -> list[int]:
    """Leave out columns with no name and no content, and remarks."""
    for column in columns:
        if not header[column] and body.codes[column].any():
            row = int(np.flatnonzero(body.codes[column])[0])
            raise InputError(
                f"{body.place(row, column)}: {body.row(row)[column]!r} is in a column "
                "with no name in the header."
            )
    remarks = [] if verbatim else [name for name in header if name.casefold() in REMARKS]
    if remarks:
        warn(f"{body.name}: left out {listed(remarks)} as remarks. Rename a column of forms.")
    return [column for column in columns if header[column] not in ("", *remarks)]


def _warn_of_other_labels(body: Sheet, header: list[str], labels: int, columns: list[int]) -> None:
    """Where nothing says that the labels are sites, another column of names may hold them."""
    key = header_key(header[labels])
    is_counter = key in _COUNTERS and body.counts_rows(labels)
    if len(body) < 2 or key in _CORNERS or not (key or is_counter):
        return
    for column in columns:
        if header_key(header[column]) in SYNONYMS["site"] or (is_counter and column == labels + 1):
            names = body.decoded(body.codes[column])
            if len(set(names)) == len(names) and 2 * sum(map(str.istitle, names)) > len(names):
                warn(
                    f"{body.name}: the sites were read from column {labels + 1}, and "
                    f"{header[column]!r}, with {listed(names, 2)}, as an item. "
                    f"If it names the sites, pass {column_option('site')}."
                )


def _refuse_distances(body: Sheet, cells: Ints) -> None:
    if all(as_number(text.encode()) is not None for text in body.decoded(np.unique(cells))):
        raise HoldsDistancesError.of(body.name)


def _layout(body: Sheet, header: list[str], labels: int, site_files: Sequence[Places]) -> str:
    down = count_known(body.decoded(body.codes[labels]), site_files)
    across = count_known(header, site_files)
    if across > down:
        return ITEMS_IN_ROWS
    corner = header_key(header[labels])
    unsure = not down and corner not in SYNONYMS["site"]
    if unsure and (corner in SYNONYMS["item"] or _repeats_along_rows(body.codes[labels + 1 :])):
        warn(
            f"{body.name}: rows such as {body.row(0)[labels]!r} were read as sites, but look like "
            f"items. Pass {option('layout', ITEMS_IN_ROWS)} if they are, "
            f"or confirm with {option('layout', SITES_IN_ROWS)}."
        )
    return SITES_IN_ROWS


def _repeats_along_rows(cells: Ints) -> bool:
    """Sites often share a form for an item, and two items seldom share one."""
    across, down = (
        np.count_nonzero((lines[1:] == lines[:-1]) & (lines[1:] != 0)) for lines in (cells, cells.T)
    )
    return bool(across > 4 * (down + 1))


def _other_readings(options: Options) -> str:
    if options.layout:
        return ""
    return (
        f" The file was read as a wide table with sites in rows. If its rows are items, pass "
        f"{option('layout', ITEMS_IN_ROWS)}. If it has a row per form, name its site, item and "
        f"form columns with {column_option('form')}."
    )


def _place_roles(body: Sheet, header: list[str], named: Mapping[str, str]) -> dict[str, int]:
    """Find the columns that describe sites. `long` and `group` alone may well be items."""
    roles = find_roles(header, named, PLACE_ROLES)
    if {"lat", "lon"} <= roles.keys():
        cells = [body.decoded(body.codes[roles[axis]]) for axis in ("lat", "lon")]
        named_plainly = header_key(header[roles["lat"]]) != "y"
        if named_plainly and all(any(map(is_degrees, column)) for column in cells):
            return roles
    if "group" in roles and "group" in named:
        return {"group": roles["group"]}
    if "group" in roles and body.codes[roles["group"]].any():
        warn(
            f"{body.name}: the column {header[roles['group']]!r} was read as an item. "
            f"If it holds the sites' groups, pass {column_option('group')}."
        )
    return {}


def _sites_in_header(sheet: Sheet, top: int, header: list[str], columns: list[int]) -> list[str]:
    sites = [clean_name(header[column]) for column in columns]
    if repeated := [site for site, times in Counter(sites).items() if times > 1]:
        second = sites.index(repeated[0], sites.index(repeated[0]) + 1)
        raise InputError(
            f"{sheet.place(top, columns[second])}: duplicate site {listed(repeated)}. "
            "Each needs its own name."
        )
    return sites
