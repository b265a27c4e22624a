"""What a user can say about a file, and how messages name it."""

import json
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

import attrs

from ncdialect.errors import InputError, unknown_name
from ncdialect.io.headers import SYNONYMS
from ncdialect.phonetics.notation import Notation

LONG, SITES_IN_ROWS, ITEMS_IN_ROWS = LAYOUTS = ("long", "sites-in-rows", "items-in-rows")
VARIANT_SEPARATOR = " / "
NOTE = "# ncdialect:"


@attrs.frozen
class Options:
    """The options of `read_atlas`. `None` leaves a choice to the reader."""

    layout: str | None = None
    separator: str | None = None
    missing: tuple[str, ...] | None = None
    columns: Mapping[str, str] = attrs.field(factory=dict)
    notation: Notation | None = None
    """The notation that the file itself states."""
    verbatim: bool = False
    """The file states that its forms and names need no interpreting."""

    def __attrs_post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise unknown_name("layout", self.layout, LAYOUTS)
        if not isinstance(self.separator, str | None) or "\0" in (self.separator or ""):
            raise InputError(f"The separator must be a string, not {self.separator!r}.")
        if not isinstance(self.columns, Mapping):
            raise InputError(f"Name columns as in {column_option('site')}, not {self.columns!r}.")
        for role in self.columns:
            if role not in SYNONYMS:
                raise unknown_name("column role", role, SYNONYMS)

    def with_notes(self, comments: Iterable[str]) -> "Options":
        """Add what `write_atlas` noted at the top of a file."""
        notes = [line.removeprefix(NOTE).split() for line in comments if line.startswith(NOTE)]
        stated = dict(word.partition("=")[::2] for note in notes for word in note)
        return attrs.evolve(
            self,
            layout=self.layout or stated.get("layout"),
            notation=_notation_from(stated["notation"]) if "notation" in stated else None,
            verbatim="verbatim" in stated,
        )


def notation_word(notation: Notation) -> str:
    """Write a notation as one word: its name, or all its settings where it has more."""
    plain = notation == Notation(notation.name)
    return notation.name if plain else quote(json.dumps(notation.settings))


def _notation_from(word: str) -> Notation:
    try:
        return Notation(**json.loads(unquote(word))) if "%" in word else Notation(word)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"The line {NOTE!r} states a damaged notation: {error}") from error


def option(name: str, value: str) -> str:
    """Spell an option both as a keyword and as a flag."""
    quoted = value if value.replace("-", "").isalnum() else repr(value)
    return f"{name}={value!r} (--{name} {quoted})"


def column_option(role: str) -> str:
    """Spell the option that says which column has a role."""
    return f"columns={{{role!r}: 'HEADER'}} (--column {role}=HEADER)"
