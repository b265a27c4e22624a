"""What a user can say about a file, and how messages name it."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote, unquote

import attrs

from ncdialect._util.labels import clean_name
from ncdialect.errors import InputError, listed, unknown_name
from ncdialect.io.headers import SYNONYMS, header_key
from ncdialect.phonetics.notation import Notation

LAYOUTS = ("long", "sites-in-rows", "items-in-rows")
"""The shapes of table that `read_atlas` and `write_atlas` take as `layout`."""
LONG, SITES_IN_ROWS, ITEMS_IN_ROWS = LAYOUTS
SPEECH, ATTRIBUTE, IGNORE = "speech", "attribute", "ignore"
ROLES = (*SYNONYMS, "count", "speaker", "period", SPEECH, ATTRIBUTE, IGNORE)
VARIANT_SEPARATOR = " / "
NOTE = "# ncdialect:"

Column = str | int
"""A header, or a number that counts from 1."""

OF_SITE_FILES = frozenset(["site", "lat", "lon", "group"])
"""The roles that may have been named for a site file."""


@attrs.frozen
class Options:
    """The options of `read_atlas`. `None` leaves a choice to the reader."""

    layout: str | None = None
    separator: str | None = None
    missing: tuple[str, ...] | None = None
    columns: Mapping[str, str] = attrs.field(factory=dict)
    """The header given for each role that only one column has."""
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
        _check_roles(self.columns, tuple(SYNONYMS))

    def with_columns(self, columns: Mapping[str, Column | Iterable[Column]]) -> "Options":
        """Add the roles that a user gave."""
        _check_roles(columns, ROLES)
        assigned = [(role, own) for role, given in columns.items() for own in as_columns(given)]
        for role in (*SYNONYMS, "count"):
            if len(several := [own for other, own in assigned if other == role]) > 1:
                raise InputError(f"Only one column can be the {role}, not {listed(several)}.")
        named = {role: own for role, own in assigned if role in SYNONYMS and isinstance(own, str)}
        return attrs.evolve(self, columns=named, assigned=tuple(assigned))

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


def _check_roles(columns: object, known: Sequence[str]) -> None:
    if not isinstance(columns, Mapping):
        raise InputError(f"Name columns as in {column_option('site')}, not {columns!r}.")
    for role in columns:
        if role not in known:
            raise unknown_name("column role", role, known)


def notation_word(notation: Notation) -> str:
    """Write a notation as one word: its name, or all its settings where it has more."""
    plain = notation == Notation(notation.name)
    return notation.name if plain else quote(json.dumps(notation.settings))


def _notation_from(word: str) -> Notation:
    try:
        return Notation(**json.loads(unquote(word))) if "%" in word else Notation(word)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"The line {NOTE!r} states a damaged notation: {error}") from error


def option(name: str, value: Column | Sequence[Column]) -> str:
    """Spell an option both as a keyword and as a shell takes it.

    >>> print(option("missing", "---"), option("by", ["site", "birth year"]), sep="\\n")
    missing='---' (--missing=---)
    by=['site', 'birth year'] (--by site --by 'birth year')
    """
    flags = (_flag(name, str(own)) for own in as_columns(value))
    return f"{name}={value!r} ({' '.join(flags)})"


def column_option(role: str, header: Column = "HEADER") -> str:
    """Spell the option that says which column has a role."""
    return columns_option({role: header})


def columns_option(columns: Mapping[str, Column]) -> str:
    """Spell the option that gives several columns their roles."""
    flags = (_flag("column", f"{role}={column}") for role, column in columns.items())
    return f"columns={dict(columns)!r} ({' '.join(flags)})"


def _flag(name: str, value: str) -> str:
    # A value that starts with a dash would be taken for the next option.
    return f"--{name}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"
