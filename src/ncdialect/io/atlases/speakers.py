"""Decide what a row of the matrix is, from the columns that say who spoke, where and when."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, factorise, unique_below
from ncdialect._util.labels import ATTRIBUTE_PREFIX, clean_name, numbered
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, Question, listed
from ncdialect.io.atlases.contents import YEAR, are_years, sample_of
from ncdialect.io.headers import topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import ATTRIBUTE, IGNORE, Column, Options, find_column, no_column
from ncdialect.io.sites.positions import PLACE_ROLES, parse_degrees, places_in
from ncdialect.io.sites.tables import SiteFile
from ncdialect.io.tables.sheet import Sheet

_DESCRIBING = ("speaker", "period", ATTRIBUTE, *PLACE_ROLES)
_OF_PLACES = ("place", "site", "lat", "lon")
_OF_FORMS = ("remark", "of forms", "number", "count", "form", "item", "gloss")
_VILLAGE_DEGREES = 0.1
_POOLING = [("they are speakers of one site", {"by": "site"})]
_WHAT_DIFFERS = {"period": "periods", "place": "places of one name"}


@attrs.frozen(eq=False)
class Rows:
    """Line `i` of a table belongs to the row `labels[row[i]]` of the matrix.

    Where a row pools several speakers, `speaker[i]` tells them apart. Where rows are not simply
    sites, `homes` has each one's site, or "" if it has several. `roles` is by column.
    """

    labels: list[str]
    row: Ints
    places: SiteMap
    roles: Mapping[int, str] = attrs.field(factory=dict)
    speaker: Ints | None = None
    homes: list[str] | None = None
    notes: tuple[str, ...] = ()


@attrs.frozen(eq=False)
class Lines:
    """The lines of a table, each with its site. `item` is `None` where a line has all items.

    `roles` has every column. `described` lists those whose role is still open: they may tell
    speakers, periods or places apart, describe them, or be of no use.
    """

    body: Sheet
    header: Sequence[str]
    roles: Mapping[int, str]
    described: Sequence[int]
    sites: list[str]
    site: Ints
    item: Ints | None

    def topic(self, column: int) -> str:
        if column not in self.described:
            return self.roles[column]
        topic = topic_of(self.header[column])
        if self.item is None and topic == "number":
            return ""  # It may be all that tells two lines of one name apart.
        return topic or ("period" if are_years(sample_of(self.body, column)) else "")

    def values(self, column: int, verbatim: bool) -> Ints:
        """Return a column's codes, with 0 for each value that is not known."""
        used, place = unique_below(self.body.codes[column], len(self.body.texts))
        is_known = [verbatim or text not in NO_VALUES for text in self.body.decoded(used)]
        return np.where(is_known, used, 0).take(place)


def rows_of(lines: Lines, options: Options, site_files: Sequence[SiteFile]) -> Rows:
    """Group a table's lines into the rows of the matrix, or ask where that is not clear."""
    for name in options.by:
        lines = _with_column_of_sites(lines, name, site_files)
    by = [_by_column(lines, name) for name in options.by]
    columns = [c for c, role in lines.roles.items() if c in lines.described or role in _DESCRIBING]
    values = {column: lines.values(column, options.is_exact) for column in columns}
    varying = [column for column in columns if not is_constant(values[column], lines.site)]
    speakers = [column for column in varying if lines.topic(column) == "speaker"]
    chosen = [column for column in by if column in values]
    # Speaker 1 of one village is not speaker 1 of the next.
    across_sites = len(chosen) == len(by) > 0 and "speaker" not in map(lines.topic, chosen)
    start = np.zeros_like(lines.site) if across_sites else lines.site
    row = combined(start, *(values[column] for column in chosen))
    apart = [column for column in varying if column not in (*chosen, *speakers)]
    speaker = combined(row, lines.site, *(values[c] for c in speakers)) if varying or by else row
    for column in apart:
        if kind := _list_kind(lines, column, values[column], row, speaker):
            if kind != "trait" and (chosen or not by):
                raise _ambiguous(lines, column, values[column], kind, row, options.by)
            speaker = combined(speaker, values[column])
            speakers.append(column)
    if lines.item is None:
        speaker, speakers = _one_speaker_a_line(lines, speaker, speakers, apart, bool(by))
    elif not (by or options.verbatim):
        _refuse_second_lists(lines, lines.item, speaker)
    labels, homes = _labels(lines, by, values, row) if chosen else (lines.sites, None)
    attributes = [
        column
        for column in columns
        if lines.roles[column] not in PLACE_ROLES
        and (lines.item is None or column in by or lines.topic(column) not in _OF_FORMS)
        and _is_filled(lines, column, values[column])
        and (column not in varying or is_constant(values[column], speaker))
    ]
    roles = {column: ATTRIBUTE if column in attributes else IGNORE for column in lines.described}
    roles |= {c: "speaker" for c in speakers if c in roles and lines.topic(c) == "speaker"}
    places = attrs.evolve(
        _places(lines, labels, row, speaker, homes, options.verbatim),
        attributes=_attributes(lines, {c: values[c] for c in attributes}, labels, row, homes),
    )
    count = int(speaker.max(initial=-1)) + 1
    notes = [f"Each row is one {' and '.join(map(str, options.by))}"] if chosen else []
    if is_pooled := count > len(labels):
        whose = listed([lines.header[column] for column in speakers] or ["site"])
        notes.append(
            f"Pooled {count} speakers, by {whose}, in {len(labels)} rows with equal weight"
        )
    return Rows(labels, row, places, roles, speaker if is_pooled else None, homes, tuple(notes))


def _one_speaker_a_line(
    lines: Lines, speaker: Ints, telling: list[int], varying: list[int], may_pool: bool
) -> tuple[Ints, list[int]]:
    """Return the speakers of a wide table, and the columns that tell them apart, or ask."""
    if speaker.max(initial=-1) + 1 == len(speaker):
        return speaker, telling
    telling = telling + [c for c in varying if lines.topic(c) == "period"]
    if not (may_pool or telling):
        labels = next(column for column, role in lines.roles.items() if role == "site")
        raise Question(next(iter(lines.body.repeats(labels, "site", speaker).values())), _POOLING)
    return np.arange(len(speaker)), telling


def _refuse_second_lists(lines: Lines, item: Ints, speaker: Ints) -> None:
    """Where a table goes site by site, a name that starts over may be another place."""
    starts = np.flatnonzero(np.diff(speaker, prepend=-1))
    speakers = int(speaker.max(initial=0)) + 1
    if not speakers < len(starts) <= 1.35 * speakers:
        return
    earlier: dict[int, set[int]] = {}
    for start, run in zip(starts.tolist(), np.split(item, starts[1:]), strict=True):
        items, before = set(run.tolist()), earlier.setdefault(int(speaker[start]), set())
        if len(items & before) > max(0.7 * len(items | before), 4):
            raise Question(
                f"{lines.body.name}, row {lines.body.rows[start]}: a second list starts for "
                f"{lines.sites[lines.site[start]]!r}. Give any other place its own name.",
                _POOLING,
            )
        before |= items


def _is_filled(lines: Lines, column: int, values: Ints) -> bool:
    """Under an unknown header, a value in a few odd lines describes those forms and not a site."""
    if lines.item is None or lines.topic(column) or values.all():
        return bool(values.any())
    is_filled_at = np.bincount(lines.site, values > 0) > 0
    return bool(values[is_filled_at.take(lines.site)].all() or is_filled_at.mean() > 0.8) and bool(
        values.any()
    )


def _find_column(lines: Lines, name: Column) -> int | None:
    """A column of `by` goes by its header, its number or its role."""
    column = find_column(lines.header, name)
    if column is None:
        column = next((c for c in lines.roles if lines.roles[c] == name), None)
    if column is None and name in ("speaker", "period"):
        column = next((c for c in lines.described if lines.topic(c) == name), None)
    return column


def _with_column_of_sites(lines: Lines, name: Column, files: Sequence[SiteFile]) -> Lines:
    """Copy a column that only the site files have to each of a site's lines."""
    if _find_column(lines, name) is not None:
        return lines
    known: dict[str, str] = {}
    for file in files if isinstance(name, str) else ():
        column = find_column(file.table.header, name)
        if (column := file.roles.get(str(name)) if column is None else column) is not None:
            cells = file.table.body.column(column)
            rows = file.rows_of(lines.sites)[1].items()
            known |= {site: cells[row] for site, row in rows if cells[row] not in NO_VALUES}
    if not known:
        headers = dict.fromkeys([*lines.header, *(h for file in files for h in file.table.header)])
        raise no_column(lines.body.name, name, list(headers), "The rows cannot be chosen by it.")
    if lacking := [site for site in lines.sites if site not in known]:
        raise InputError(
            f"The rows cannot be chosen by {name!r}: none is given for {listed(lacking)}."
        )
    body = lines.body.with_column([known[site] for site in lines.sites], lines.site)
    roles = {**lines.roles, len(lines.header): ATTRIBUTE}
    return attrs.evolve(lines, body=body, header=[*lines.header, str(name)], roles=roles)


def _by_column(lines: Lines, name: Column) -> int:
    column = _find_column(lines, name)
    assert column is not None
    role = lines.roles.get(column, IGNORE)
    if column not in lines.described and role not in ("site", *_DESCRIBING):
        raise Question(
            f"{lines.body.name}: the rows cannot be chosen by {name!r}, whose role is {role}.",
            [("it describes the speakers", {"columns": {ATTRIBUTE: name}})],
        )
    return column


def combined(group: Ints, *columns: Ints) -> Ints:
    """Number the combinations of a group and some columns, in order of appearance."""
    for column in columns:
        keys = group.astype(np.int64) * (int(column.max(initial=0)) + 1) + column
        _, first, place = np.unique(keys, return_index=True, return_inverse=True)
        group = np.argsort(np.argsort(first)).take(place)
    return group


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


def _list_kind(lines: Lines, column: int, values: Ints, row: Ints, speaker: Ints) -> str:
    """Tell what a column's values are, if they give one site several lists of the same items."""
    topic = lines.topic(column)
    if topic in (*_OF_FORMS, ATTRIBUTE) or (
        lines.item is not None and is_constant(values, lines.item)
    ):
        return ""
    at_site = combined(row, lines.site)
    if topic in ("lat", "lon") and is_constant(values, speaker):
        return "place" if _lie_apart(lines, values, at_site) else ""
    if topic in _OF_PLACES:
        return "" if is_constant(_plain(lines, values, topic), at_site) else "place"
    if topic in ("period", "group"):
        is_repeated = _repeats(lines, _plain(lines, values, topic), at_site, 0.2, 0)
        return "" if not is_repeated else "period" if topic == "period" else "place"
    if topic == "trait":
        return topic if _repeats(lines, values, speaker, 0.2, 0) else ""
    return "other" if _repeats(lines, values, speaker, 0.6, 0.6) else ""


def _lie_apart(lines: Lines, values: Ints, group: Ints) -> bool:
    """Tell whether some group's speakers live too far apart for one village. 0 is not known."""
    used, place = unique_below(values, len(lines.body.texts))
    degrees = np.zeros(len(used))
    for own, text in enumerate(lines.body.decoded(used)):
        with suppress(InputError):  # A bad position is named where positions are read.
            degrees[own] = parse_degrees(text.strip("NSEW"), "NS")
    known = np.flatnonzero(degrees.take(place))
    degrees, group = degrees.take(place[known]), group[known]
    highest = np.full(len(values), -np.inf)
    np.maximum.at(highest, group, degrees)
    return bool((highest[group] - degrees > _VILLAGE_DEGREES).any())


def _plain(lines: Lines, values: Ints, topic: str) -> Ints:
    """Give one code to the days of a year, and to 52.1 and 52.10."""

    def plain(text: str) -> str:
        if topic == "period":
            return year[0] if (year := YEAR.search(text)) else text
        return text.rstrip("0") if "." in text else text.casefold()

    used, place = unique_below(values, len(lines.body.texts))
    return factorise(["", *map(plain, lines.body.decoded(used))])[1][1:].take(place)


def _repeats(lines: Lines, values: Ints, group: Ints, again: float, coverage: float) -> bool:
    """Tell whether, in some group, a share `again` of the items is answered under another value.

    The values must also have, on average, a share `coverage` of the group's items each.
    """
    if lines.item is None:
        return not is_constant(values, group)
    known = np.flatnonzero(values)
    values, group, item = values[known], group[known], lines.item[known]

    def count(*columns: Ints) -> Ints:
        return np.bincount(group[np.unique(combined(group, *columns), return_index=True)[1]])

    items, lists, answers = count(item), count(values), count(item, values)
    is_full = (answers >= coverage * items * lists) & (items > 2 * bool(coverage))
    return bool((is_full & (answers >= (1 + again) * items)).any())


def _ambiguous(
    lines: Lines, column: int, values: Ints, kind: str, row: Ints, by: Sequence[Column]
) -> Question:
    at_site = combined(row, lines.site)
    own = np.flatnonzero((at_site == _agreed(values, at_site).argmin()) & (values != 0))
    name = lines.header[column] if re.fullmatch("[^,]+", lines.header[column]) else column + 1
    return Question(
        f"{lines.body.name}: {lines.sites[lines.site[own[0]]]!r} has forms for "
        f"{listed(dict.fromkeys(lines.body.decoded(values[own])), 3)} in the column {name!r}, "
        f"which may be {_WHAT_DIFFERS.get(kind, 'speakers, periods or places')}.",
        [
            ("they are kept apart", {"by": [*(by or ["site"]), name]}),
            *[("they are the sites", {"columns": {"site": name}})] * (kind != "period"),
            ("they are pooled", {"columns": {"speaker": name}} if by else {"by": "site"}),
        ],
    )


def _labels(
    lines: Lines, by: Sequence[int], values: Mapping[int, Ints], row: Ints
) -> tuple[list[str], list[str]]:
    """Name each row after its values, and after its site where those do not tell it apart."""
    homes = [lines.sites[own - 1] if own > 0 else "" for own in _agreed(lines.site + 1, row)]
    parts = [lines.body.decoded(_agreed(values[c], row)) if c in values else homes for c in by]
    labels = [" ".join(filter(None, own)) for own in zip(*parts, strict=True)]
    if len(set(labels)) < len(labels) and all(column in values for column in by):
        labels = [f"{home} {label}" for home, label in zip(homes, labels, strict=True)]
    labels = [label or home or "unknown" for label, home in zip(labels, homes, strict=True)]
    return numbered(labels), homes


def _places(
    lines: Lines, labels: list[str], row: Ints, speaker: Ints, homes: list[str] | None, exact: bool
) -> SiteMap:
    """A row lies at the mean position of its speakers, and has the group that they share."""
    roles = {role: column for column, role in lines.roles.items() if role in PLACE_ROLES}
    if not roles or speaker.max(initial=-1) + 1 == len(labels):
        return places_in(lines.body, roles, labels, row, exact)
    rows = (_agreed(row + 1, speaker) - 1).tolist()
    names = numbered([labels[own] for own in rows])
    found = places_in(lines.body, roles, names, speaker, exact)
    positions, groups = defaultdict(set), defaultdict(set)
    for name, own in zip(names, rows, strict=True):
        if name in found.coordinates and (homes is None or homes[own]):
            positions[labels[own]].add(found.coordinates[name])
        if name in found.groups:
            groups[labels[own]].add(found.groups[name])
    return SiteMap(
        {label: np.mean(sorted(own), axis=0).tolist() for label, own in positions.items()},
        {label: min(own) for label, own in groups.items() if len(own) == 1},
    )


def _attributes(
    lines: Lines, values: Mapping[int, Ints], labels: list[str], row: Ints, homes: list[str] | None
) -> dict[str, dict[str, str]]:
    """A row has each value on which all its lines agree."""
    headers = (clean_name(lines.header[c]).removeprefix(ATTRIBUTE_PREFIX) for c in values)
    names = numbered([name or f"column {c + 1}" for name, c in zip(headers, values, strict=True)])
    texts = (lines.body.decoded(_agreed(own, row).clip(0)) for own in values.values())
    columns = dict(zip(names, texts, strict=True)) | ({"site": homes} if homes else {})
    return {
        label: {name: own[place] for name, own in columns.items() if own[place]}
        for place, label in enumerate(labels if columns else ())
    }
