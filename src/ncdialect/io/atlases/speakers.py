"""Decide what a row of the matrix is, from the columns that say who spoke, where and when."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, factorise, run_starts
from ncdialect._util.labels import ATTRIBUTE_PREFIX, clean_name, numbered
from ncdialect.data.site_map import Position, SiteMap
from ncdialect.errors import InputError, Question, listed
from ncdialect.io.atlases.contents import YEAR, are_years, sample_of, shows
from ncdialect.io.forms.draft import RawCells
from ncdialect.io.headers import topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import ATTRIBUTE, IGNORE, Column, Options, find_column, no_column
from ncdialect.io.sites.positions import PLACE_ROLES, Places, parse_degrees, places_in
from ncdialect.io.sites.tables import SiteFile
from ncdialect.io.tables.sheet import combined, grouped
from ncdialect.io.tables.table import Table

_DESCRIBING = ("speaker", "period", ATTRIBUTE, *PLACE_ROLES)
_OF_PLACES = ("place", "site", "lat", "lon")
_OF_FORMS = ("remark", "of forms", "number", "count", "form", "item", "gloss")
_VILLAGE_DEGREES = 0.1
_POOLING = [("they are speakers of one site", {"by": "site"})]
_WHAT_DIFFERS = {"period": "periods", **dict.fromkeys(["place", "group"], "places of one name")}


@attrs.frozen(eq=False, slots=False)
class Lines:
    """The lines of a table, each with its site. `item` is `None` where a line has all items.

    `roles` has every column. `described` lists those whose role is still open: they may tell
    speakers, periods or places apart, describe them, or be of no use.
    """

    table: Table
    options: Options
    roles: Mapping[int, str]
    described: Sequence[int]
    sites: list[str]
    site: Ints
    item: Ints | None = None

    def topic(self, column: int) -> str:
        if column not in self.described:
            return self.roles[column]
        topic = topic_of(self.table.header[column])
        if self.item is None and topic == "number":
            return ""  # It may be all that tells two lines of one name apart.
        return topic or ("period" if are_years(sample_of(self.table.body, column)) else "")

    @cached_property
    def values(self) -> dict[int, Ints]:
        """The codes of each column that may describe a line, with 0 for what is not known."""
        body, unknown = self.table.body, set() if self.options.is_exact else NO_VALUES
        return {
            column: np.where(body.mapped(codes, unknown.__contains__), 0, codes)
            for column, role in self.roles.items()
            if column in self.described or role in _DESCRIBING
            for codes in [body.codes[column]]
        }

    def column(self, name: Column) -> int | None:
        """Find a column of `by`, which goes by its header, its number or its role."""
        found = [find_column(self.table.header, name)]
        found += [column for column, role in self.roles.items() if role == name]
        if name in ("speaker", "period"):
            found += [column for column in self.described if self.topic(column) == name]
        return next((column for column in found if column is not None), None)


def in_rows(entries: RawCells, lines: Lines, site_files: Sequence[SiteFile]) -> RawCells:
    """Group a table's lines into the rows of the matrix, or ask where that is not clear.

    The entries come with their line in place of their row.
    """
    table, roles, options, by = lines.table, dict(lines.roles), lines.options, []
    for name in options.by:
        lines, column = _with_column(lines, name, site_files)
        by.append(column)
    values = lines.values
    varying = [column for column in values if not is_constant(values[column], lines.site)]
    chosen = [column for column in by if column in values]
    # Speaker 1 of one village is not speaker 1 of the next.
    across_sites = len(chosen) == len(by) > 0 and "speaker" not in map(lines.topic, chosen)
    start = np.zeros_like(lines.site) if across_sites else lines.site
    row = combined(start, *(values[column] for column in chosen))
    speaker, telling = _speakers(lines, row, varying, chosen)
    labels, homes = _labels(lines, by, row) if chosen else (lines.sites, None)
    attributes = [
        column
        for column in values
        if lines.roles[column] not in PLACE_ROLES
        and (lines.item is None or column in by or lines.topic(column) not in _OF_FORMS)
        and _is_filled(lines, column)
        and (column not in varying or is_constant(values[column], speaker))
    ]
    for column in lines.described:
        is_speaker = column in telling and lines.topic(column) == "speaker"
        roles[column] = "speaker" if is_speaker else ATTRIBUTE if column in attributes else IGNORE
    notes = [f"Each row is one {' and '.join(map(str, options.by))}"] if chosen else []
    count = int(speaker.max(initial=-1)) + 1
    if is_pooled := count > len(labels):
        whose = listed([lines.table.header[column] for column in telling] or ["site"])
        notes += [f"Pooled {count} speakers, by {whose}, in {len(labels)} rows with equal weight"]
    places = _places(lines, labels, row, speaker, homes)
    return attrs.evolve(
        entries,
        sites=labels,
        site=row.take(entries.site),
        speaker=speaker.take(entries.site) if is_pooled else None,
        homes=homes,
        real_sites=lines.sites,
        places=SiteMap(*places, attributes=_attributes(lines, attributes, labels, row, homes)),
        columns=table.by_header(roles),
        notes=(*entries.notes, *notes),
    )


def _speakers(
    lines: Lines, row: Ints, varying: list[int], chosen: list[int]
) -> tuple[Ints, list[int]]:
    """Return each line's speaker and the columns that tell speakers apart, or ask."""
    by, telling = lines.options.by, [c for c in varying if lines.topic(c) == "speaker"]
    at_site = combined(row, lines.site) if chosen else row
    speaker = combined(at_site, *(lines.values[column] for column in telling))
    others = [column for column in varying if column not in (*chosen, *telling)]
    for column in others:
        if kind := _list_kind(lines, column, at_site, speaker):
            if kind != "trait" and (chosen or not by):
                raise _ambiguous(lines, column, kind, at_site)
            speaker = combined(speaker, lines.values[column])
            telling.append(column)
    if lines.item is None and speaker.max(initial=-1) + 1 < len(speaker):
        telling += [column for column in others if lines.topic(column) == "period"]
        if not (by or telling):
            labels = next(column for column, role in lines.roles.items() if role == "site")
            raise Question(lines.table.body.duplicate(labels, "site", speaker), _POOLING)
        return np.arange(len(speaker)), telling  # Each line of a wide table is one speaker's.
    if lines.item is not None and not (by or lines.options.verbatim):
        _refuse_second_lists(lines, lines.item, speaker)
    return speaker, telling


def _refuse_second_lists(lines: Lines, item: Ints, speaker: Ints) -> None:
    """Where a table goes site by site, a name that starts over may be another place."""
    starts = run_starts(speaker)
    speakers = int(speaker.max(initial=0)) + 1
    if not speakers < len(starts) <= 1.35 * speakers:
        return
    earlier: dict[int, set[int]] = {}
    for start, run in zip(starts.tolist(), np.split(item, starts[1:]), strict=True):
        items, before = set(run.tolist()), earlier.setdefault(int(speaker[start]), set())
        if len(items & before) > max(0.7 * len(items | before), 4):
            raise Question(
                f"{lines.table.name}, row {lines.table.body.rows[start]}: a second list starts "
                f"for {lines.sites[lines.site[start]]!r}. Give any other place its own name.",
                _POOLING,
            )
        before |= items


def _is_filled(lines: Lines, column: int) -> bool:
    """Under an unknown header, a value in a few odd lines describes those forms and not a site."""
    is_known = lines.values[column] > 0
    if lines.item is None or lines.topic(column) or not is_known.any():
        return bool(is_known.any())
    is_filled_at = np.bincount(lines.site, is_known) > 0
    return bool(is_known[is_filled_at.take(lines.site)].all() or is_filled_at.mean() > 0.8)


def _with_column(lines: Lines, name: Column, files: Sequence[SiteFile]) -> tuple[Lines, int]:
    """Find a column of `by`. One that only the site files have is copied to each site's lines."""
    table, column = lines.table, lines.column(name)
    if column is not None:
        role = lines.roles.get(column, IGNORE)
        if column not in lines.described and role not in ("site", *_DESCRIBING):
            raise Question(
                f"{table.name}: the rows cannot be chosen by {name!r}, whose role is {role}.",
                [("it describes the speakers", {"columns": {ATTRIBUTE: name}})],
            )
        return lines, column
    known: dict[str, str] = {}
    for file in files if isinstance(name, str) else ():
        column = find_column(file.table.header, name)
        if (column := file.roles.get(str(name)) if column is None else column) is not None:
            cells = file.table.body.column(column)
            rows = file.rows_of(lines.sites)[1].items()
            known |= {site: cells[row] for site, row in rows if cells[row] not in NO_VALUES}
    if not known:
        headers = dict.fromkeys([*table.header, *(h for file in files for h in file.table.header)])
        raise no_column(table.name, name, list(headers), "The rows cannot be chosen by it.")
    if absent := listed(site for site in lines.sites if site not in known):
        raise InputError(f"The rows cannot be chosen by {name!r}: none is given for {absent}.")
    body = table.body.with_column([known[site] for site in lines.sites], lines.site)
    column = len(table.header)
    table = attrs.evolve(table, body=body, header=[*table.header, str(name)])
    return attrs.evolve(lines, table=table, roles={**lines.roles, column: ATTRIBUTE}), column


def _agreed(values: Ints, group: Ints) -> Ints:
    """Return each group's one known value: 0 where it has none, and -1 where it has several."""
    known = np.flatnonzero(values)
    agreed = np.zeros(int(group.max(initial=-1)) + 1, np.intp)
    agreed[group[known]] = values[known]
    agreed[group[known[agreed[group[known]] != values[known]]]] = -1
    return agreed


def is_constant(values: Ints, group: Ints) -> bool:
    """Tell whether no group has two values, where 0 is none."""
    return bool((_agreed(values, group) >= 0).all())


def _list_kind(lines: Lines, column: int, at_site: Ints, speaker: Ints) -> str:
    """Tell what a column's values are, if they give one site several lists of the same items."""
    topic, values, body = lines.topic(column), lines.values[column], lines.table.body
    describes_items = lines.item is not None and is_constant(values, lines.item)
    if topic in (*_OF_FORMS, ATTRIBUTE) or describes_items:
        return ""
    if topic in ("lat", "lon") and is_constant(values, speaker):
        # The speakers of one village live near each other.
        degrees, highest = body.mapped(values, _degrees), np.full(len(values), np.nan)
        np.fmax.at(highest, at_site, degrees)
        return "place" if (highest[at_site] - degrees > _VILLAGE_DEGREES).any() else ""
    if topic not in (*_OF_PLACES, "period", "group"):
        shares = (0.2, 0) if topic == "trait" else (0.6, 0.6)
        return (topic or "other") if _repeats(lines, values, speaker, *shares) else ""
    texts, place = body.distinct(values)
    values = factorise(["", *(_plain(text, topic) for text in texts)])[1][1:].take(place)
    if topic in _OF_PLACES:
        return "" if is_constant(values, at_site) else "place"
    return topic if _repeats(lines, values, at_site, 0.2, 0) else ""


def _degrees(text: str) -> float:
    try:
        return parse_degrees(text.strip("NSEW"), "NS") or np.nan
    except InputError:  # A bad position is named where positions are read.
        return np.nan


def _plain(text: str, topic: str) -> str:
    """Write the days of a year alike, and 52.1 and 52.10."""
    if topic == "period":
        return year[0] if (year := YEAR.search(text)) else text
    return text.rstrip("0") if "." in text else text.casefold()


def _repeats(lines: Lines, values: Ints, group: Ints, again: float, coverage: float) -> bool:
    """Tell whether, in some group, a share `again` of the items is answered under another value.

    The values must also have, on average, a share `coverage` of the group's items each.
    """
    if lines.item is None:
        return not is_constant(values, group)
    group, item, values = (own[values != 0] for own in (group, lines.item, values))
    items, lists, answers = (
        np.bincount(group[grouped(group, *own)[0]]) for own in ([item], [values], [item, values])
    )
    is_full = (answers >= coverage * items * lists) & (items > 2 * bool(coverage))
    return bool((is_full & (answers >= (1 + again) * items)).any())


def _ambiguous(lines: Lines, column: int, kind: str, at_site: Ints) -> Question:
    table, values, by = lines.table, lines.values[column], lines.options.by
    own = np.flatnonzero((at_site == _agreed(values, at_site).argmin()) & (values != 0))
    name = table.header[column] if re.fullmatch("[^,]+", table.header[column]) else column + 1
    # Unless the sites lie within its values, the column that named them would be asked about next.
    old = table.option_for(next(c for c, role in lines.roles.items() if role == "site"))
    as_sites = {"site": name} | ({} if is_constant(lines.site + 1, values) else {ATTRIBUTE: old})
    other = ("they are the sites", {"columns": as_sites})
    if lines.item is not None and shows("fraction", sample_of(table.body, column)):
        other = ("they are the variants' shares", {"columns": {"count": name}})
    return Question(
        f"{table.name}: {lines.sites[lines.site[own[0]]]!r} has forms for "
        f"{listed(dict.fromkeys(table.body.decoded(values[own])), 3)} in the column {name!r}, "
        f"which may be {_WHAT_DIFFERS.get(kind, 'speakers, periods or places')}.",
        [
            ("they are kept apart", {"by": [*(by or ["site"]), name]}),
            *[other] * (kind != "period"),
            ("they are pooled", {"columns": {"speaker": name}} if by else {"by": "site"}),
        ],
    )


def _labels(lines: Lines, by: Sequence[int], row: Ints) -> tuple[list[str], list[str]]:
    """Name each row after its values, and after its site where those do not tell it apart."""
    homes = [lines.sites[own - 1] if own > 0 else "" for own in _agreed(lines.site + 1, row)]
    parts = [_agreed_texts(lines, c, row) if c in lines.values else homes for c in by]
    labels = [" ".join(filter(None, own)) for own in zip(*parts, strict=True)]
    if len(set(labels)) < len(labels) and all(column in lines.values for column in by):
        labels = [f"{home} {label}" for home, label in zip(homes, labels, strict=True)]
    labels = [label or home or "unknown" for label, home in zip(labels, homes, strict=True)]
    return numbered(labels), homes


def _agreed_texts(lines: Lines, column: int, row: Ints) -> list[str]:
    return lines.table.body.decoded(_agreed(lines.values[column], row).clip(0))


def _places(
    lines: Lines, labels: list[str], row: Ints, speaker: Ints, homes: list[str] | None
) -> Places:
    """A row lies at the mean position of its speakers, and has the group that they share."""
    body, verbatim = lines.table.body, lines.options.verbatim
    roles = {role: column for column, role in lines.roles.items() if role in PLACE_ROLES}
    if not roles or speaker.max(initial=-1) + 1 == len(labels):
        return places_in(body, roles, labels, row, verbatim)
    rows = (_agreed(row + 1, speaker) - 1).tolist()
    names = numbered([labels[own] for own in rows])
    own_position, own_group = places_in(body, roles, names, speaker, verbatim)
    positions, groups = defaultdict(set), defaultdict(set)
    for name, own in zip(names, rows, strict=True):
        if name in own_position and (homes is None or homes[own]):
            positions[labels[own]].add(own_position[name])
        if name in own_group:
            groups[labels[own]].add(own_group[name])
    return (
        {label: _mean_position(own) for label, own in positions.items()},
        {label: min(own) for label, own in groups.items() if len(own) == 1},
    )


def _mean_position(positions: set[Position]) -> Position:
    degrees = np.array(sorted(positions))
    if np.ptp(degrees[:, 1]) > 180:  # They lie on both sides of the date line.
        degrees[:, 1] %= 360
    return tuple(degrees.mean(axis=0).tolist())


def _attributes(
    lines: Lines, columns: list[int], labels: list[str], row: Ints, homes: list[str] | None
) -> dict[str, dict[str, str]]:
    """A row has each value on which all its lines agree."""
    headers = {c: clean_name(lines.table.header[c]).removeprefix(ATTRIBUTE_PREFIX) for c in columns}
    names = numbered(name or f"column {column + 1}" for column, name in headers.items())
    facts = {name: _agreed_texts(lines, c, row) for name, c in zip(names, columns, strict=True)}
    facts |= {"site": homes} if homes else {}
    return {
        label: {name: own[place] for name, own in facts.items() if own[place]}
        for place, label in enumerate(labels if facts else ())
    }
