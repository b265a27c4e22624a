"""What a user can say about a file, and how messages name it."""

from collections.abc import Iterable, Mapping

import attrs

from ncdialect.errors import InputError, unknown_name
from ncdialect.io.headers import SYNONYMS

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
    notation: str | None = None
    """The notation that the file itself states."""
    verbatim: bool = False
    """The file states that its forms and names need no interpreting."""

    def __attrs_post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise unknown_name("layout", self.layout, LAYOUTS)
        if not isinstance(self.separator, str | None):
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
            notation=stated.get("notation"),
            verbatim="verbatim" in stated,
        )


def option(name: str, value: str) -> str:
    """Spell an option both as a keyword and as a flag."""
    quoted = value if value.replace("-", "").isalnum() else repr(value)
    return f"{name}={value!r} (--{name} {quoted})"


def column_option(role: str) -> str:
    """Spell the option that says which column has a role."""
    return f"columns={{{role!r}: 'HEADER'}} (--column {role}=HEADER)"
