"""What a user can say about a file, and how a reader in doubt asks for more."""

import json
import shlex
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, unquote

import attrs

from ncdialect._util.labels import as_names, clean_name
from ncdialect.errors import InputError, NcdialectError, Question, listed, quietly, unknown_name
from ncdialect.io.headers import SYNONYMS, header_key
from ncdialect.phonetics.notation import Notation

LAYOUTS = ("long", "sites-in-rows", "items-in-rows")
"""The shapes of table that `read_atlas` and `write_atlas` take as `layout`."""
LONG, SITES_IN_ROWS, ITEMS_IN_ROWS = LAYOUTS
SPEECH, ATTRIBUTE, IGNORE = "speech", "attribute", "ignore"
ROLES = (*SYNONYMS, "count", "speaker", "period", SPEECH, ATTRIBUTE, IGNORE)
SINGLE_ROLES = (*SYNONYMS, "count", "text")
"""The roles that at most one column has."""
VARIANT_SEPARATOR = " / "
NOTE = "# ncdialect:"

Column = str | int
"""A header, or a number that counts from 1."""

OF_SITE_FILES = frozenset(["site", "lat", "lon", "group"])
"""The roles that may have been named for a site file."""
_Data = TypeVar("_Data")
Settings = Mapping[str, Any]
"""A reader's keyword arguments."""

_MOST_READINGS = 3
_MOST_FOLLOW_UPS = 3


@attrs.frozen
class Options:
    """The options of `read_atlas`. `None` leaves a choice to the reader."""

    layout: str | None = None
    separator: str | None = None
    missing: tuple[str, ...] | None = None
    notation: Notation | None = None
    verbatim: bool = False
    """No cell is tidied."""
    is_exact: bool = False
    """The file states that its columns, names and notation need no interpreting either."""
    assigned: tuple[tuple[str, Column], ...] = ()
    """Every role that the user gave, with its column."""
    by: tuple[Column, ...] = ()

    def __attrs_post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise unknown_name("layout", self.layout, LAYOUTS)
        if not isinstance(self.separator, str | None) or "\0" in (self.separator or ""):
            raise InputError(f"The separator must be a string, not {self.separator!r}.")

    @classmethod
    def of(cls, settings: Mapping[str, Any], roles: Sequence[str] = ROLES) -> "Options":
        """Check a reader's keyword arguments. `roles` are those that its columns may have."""
        columns, missing, notation, by = map(settings.get, ("columns", "missing", "notation", "by"))
        if not isinstance(columns := columns or {}, Mapping):
            raise InputError(f"Name columns as in {column_option('site')}, not {columns!r}.")
        for role, given in columns.items():
            if role not in roles:
                raise unknown_name("column role", role, roles)
            if role in SINGLE_ROLES and len(as_columns(given)) > 1:
                raise InputError(f"Only one column can be the {role}, not {listed(given)}.")
        return cls(
            settings.get("layout"),
            settings.get("separator"),
            None if missing is None else tuple(str(form).strip() for form in as_names(missing)),
            None if notation is None else Notation.of(notation),
            bool(settings.get("verbatim")),
            assigned=tuple((role, c) for role in columns for c in as_columns(columns[role])),
            by=tuple(dict.fromkeys(as_columns(() if by is None else by))),
        )

    @property
    def columns(self) -> dict[str, str]:
        """The header given for each role that has usual headers."""
        return {r: name for r, name in self.assigned if r in SYNONYMS and isinstance(name, str)}

    def without(self, assigned: Container[tuple[str, Column]]) -> "Options":
        """Take back the roles of some columns, which are meant for another table."""
        return attrs.evolve(self, assigned=tuple(a for a in self.assigned if a not in assigned))

    def with_notes(self, comments: Iterable[str]) -> "Options":
        """Add what `write_atlas` noted at the top of a file."""
        notes = [line.removeprefix(NOTE).split() for line in comments if line.startswith(NOTE)]
        stated = dict(word.partition("=")[::2] for note in notes for word in note)
        notation = _notation_from(stated["notation"]) if "notation" in stated else None
        return attrs.evolve(
            self,
            layout=self.layout or stated.get("layout"),
            notation=self.notation or notation,
            verbatim=self.verbatim or "verbatim" in stated,
            is_exact="verbatim" in stated,
        )

    def roles_in_reach(self, header: Sequence[str]) -> dict[int, str]:
        """Return the role that the user gave each column, as far as a header has those."""
        found = ((find_column(header, column), role) for role, column in self.assigned)
        return {column: role for column, role in found if column is not None}

    def roles_in(self, name: str, header: Sequence[str]) -> dict[int, str]:
        """Return the role that the user gave each column of a table."""
        roles: dict[int, str] = {}
        for role, own in self.assigned:
            column = find_column(header, own)
            if column is None and (role not in OF_SITE_FILES or isinstance(own, int)):
                raise no_column(name, own, header, f"Name the {role} by its header or number.")
            if column is not None and roles.setdefault(column, role) != role:
                raise InputError(f"The column {own!r} cannot be both {roles[column]} and {role}.")
        return roles


def as_columns(given: Column | Iterable[Column]) -> list[Column]:
    """Read one column, or several."""
    columns = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for column in columns:
        if isinstance(column, bool) or not isinstance(column, str | int):
            raise InputError(f"A column is named by its header or number, not by {column!r:.60}.")
    return columns


def find_column(header: Sequence[str], column: Column) -> int | None:
    """Return the place of a column that a user named."""
    if isinstance(column, int) and 0 < column <= len(header):
        return column - 1
    for spelled in clean_name, header_key:
        if spelled(column) in (names := list(map(spelled, header))):
            return names.index(spelled(column))
    return None


def no_column(name: str, column: Column, header: Sequence[str], remedy: str) -> InputError:
    """Build the error for a column that a table lacks."""
    return InputError(f"{name}: there is no column {column!r} among {listed(header, 10)}. {remedy}")


def notation_word(notation: Notation) -> str:
    """Write a notation as one word: its name, or all its settings where it has more."""
    plain = notation == Notation(notation.name)
    return notation.name if plain else quote(json.dumps(notation.settings))


def _notation_from(word: str) -> Notation:
    try:
        return Notation(**json.loads(unquote(word))) if "%" in word else Notation(word)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"The line {NOTE!r} states a damaged notation: {error}") from error


def spelled(settings: Mapping[str, Any]) -> str:
    """Spell options both as keywords and as a shell takes them.

    >>> print(spelled({"missing": "---", "by": ["site", "birth year"]}))
    missing='---', by=['site', 'birth year'] (--missing=--- --by site --by 'birth year')
    """
    keywords = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return f"{keywords} ({' '.join(f for setting in settings.items() for f in _flags(*setting))})"


def option(name: str, value: Column | Sequence[Column]) -> str:
    """Spell one option."""
    return spelled({name: value})


def column_option(role: str, header: Column = "HEADER") -> str:
    """Spell the option that says which column has a role."""
    return spelled({"columns": {role: header}})


def _flags(name: str, value: Any) -> list[str]:
    if value is True:
        return [f"--{name}"]
    if name == "columns":
        name, value = "column", [f"{role}={c}" for role in value for c in as_columns(value[role])]
    texts = [str(getattr(one, "name", getattr(one, "pattern", one))) for one in as_names(value)]
    # A value that starts with a dash would be taken for the next option.
    return [f"--{name}{'=' if t.startswith('-') else ' '}{shlex.quote(t)}" for t in texts or [""]]


class _Reading(NamedTuple):
    meaning: str
    settings: Settings
    size: str


def asking(
    read: Callable[[Settings], _Data],
    settings: Settings,
    size_of: Callable[[_Data], str],
    list_columns: Callable[[], str] = str,
) -> _Data:
    """Read with the user's settings, or raise an error that offers others.

    Args:
        read: Reads the opened file, or raises a `Question`.
        settings: What the user gave. `None`, `False` and `()` are not given.
        size_of: Says how much was read, or raises where that is of no use.
        list_columns: Lists the columns of the file.
    """
    given = {key: value for key, value in settings.items() if not _is_unset(value)}
    try:
        return read(given)
    except Question as error:
        question = error
    failures: list[str] = []

    def tried(meaning: str, settings: Settings, follow_ups: int) -> Iterator[_Reading]:
        try:
            yield _Reading(meaning, settings, size_of(read(settings)))
        except Question as further:
            failures.append(str(further))
            for more, answer in further.answers if follow_ups else ():
                if (merged := _merged(settings, answer)) != settings:
                    yield from tried(f"{meaning}; {more}", merged, follow_ups - 1)
        except NcdialectError as error:
            failures.append(str(error))

    with quietly():
        branches = [tried(m, _merged(given, a), _MOST_FOLLOW_UPS) for m, a in question.answers]
        # Each answer is shown once before any is shown with a second follow-up.
        firsts = filter(None, (next(branch, None) for branch in branches))
        readings = list(islice(chain(firsts, *branches), _MOST_READINGS))
        columns = question.columns or list_columns()
    lines = [str(question), *(["Its columns:", columns] if columns else [])]
    if readings:
        lines.append("Choose a reading:" if readings[1:] else "This reading works:")
    elif failures:
        lines.append(f"No other reading works. The likeliest stops here: {failures[0]}")
    for number, (meaning, settings, size) in enumerate(readings, 1):
        lines += [f"{number:4}. If {meaning}: {size}", f"      {spelled(settings)}"]
    raise InputError("\n".join(lines), readings=(dict(reading.settings) for reading in readings))


def _is_unset(value: object) -> bool:
    return value is None or value is False or (isinstance(value, tuple) and not value)


def _merged(settings: Settings, answer: Settings) -> Settings:
    """Add an answer to the settings. Columns join those that already have the role."""
    columns = dict(settings.get("columns", {}))
    for role, added in answer.get("columns", {}).items():
        known = [] if role in SINGLE_ROLES else as_columns(columns.get(role, ()))
        joined = list(dict.fromkeys([*known, *as_columns(added)]))
        columns[role] = joined if joined[1:] else joined[0]
    return {**settings, **answer, **({"columns": columns} if columns else {})}
