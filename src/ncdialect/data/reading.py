"""How a file was read: the role of each column, and what was done to its cells."""

from collections.abc import Mapping

import attrs

from ncdialect.errors import counted, listed

_SHOWN_COLUMNS = 6
_SHOWN_CHARACTERS = 30


def _short(form: str) -> str:
    return form if len(form) <= _SHOWN_CHARACTERS else form[:_SHOWN_CHARACTERS] + "…"


@attrs.frozen
class Tidying:
    """What one rule did to the cells of a file.

    Attributes:
        rule: What the rule does, in a few words.
        cells: How many cells it changed.
        before: One form that it changed.
        after: What became of that form: its variants, or none.
    """

    rule: str
    cells: int
    before: str
    after: tuple[str, ...]

    @property
    def summary(self) -> str:
        """The rule and its number of cells, with no form."""
        return f"{self.rule}: {counted(self.cells, 'cell')}"

    def __str__(self) -> str:
        is_changed = self.after not in ((), (self.before,))
        result = f" to {listed(map(_short, self.after), 3)}" if is_changed else ""
        return f"{self.summary}, as {_short(self.before)!r}{result}"


@attrs.frozen(repr=False)
class Reading:
    """What `read_atlas` made of a file. It prints in a few lines.

    Attributes:
        layout: `"long"`, `"sites-in-rows"`, `"items-in-rows"` or `"recordings"`.
        notation: The name of the notation that the forms were read in.
        columns: The role of each column, by its header. A wide table's forms are `"speech"`.
        tidyings: What each rule did to the cells. Rules that changed nothing are not listed.
        notes: What else was decided, such as that speakers were pooled.

    Example:
        >>> import ncdialect as nd
        >>> rows = [["Arvo", "1962", "[kətu]"], ["Brill", "1948", "tɛsɛ (old)"]]
        >>> print(nd.read_atlas(nd.write_table("f.tsv", ["site", "year", "hand"], rows)).reading)
        Layout sites-in-rows, notation ipa.
        Columns: site 'site'; attribute 'year'; speech 'hand'.
        Notes in brackets dropped: 1 cell, as 'tɛsɛ (old)' to 'tɛsɛ'.
        Enclosing brackets dropped: 1 cell, as '[kətu]' to 'kətu'.
    """

    layout: str
    notation: str
    columns: Mapping[str, str]
    tidyings: tuple[Tidying, ...] = ()
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self, examples: bool = True) -> list[str]:
        """Return the sentences that are printed.

        Args:
            examples: Whether to quote a form that each rule changed.
        """
        headers: dict[str, list[str]] = {}
        for header, role in self.columns.items():
            headers.setdefault(role, []).append(header)
        roles = (
            f"{role} {listed(own, 2 if role == 'speech' else _SHOWN_COLUMNS)}"
            for role, own in headers.items()
        )
        lines = f"Layout {self.layout}, notation {self.notation}", f"Columns: {'; '.join(roles)}"
        shown = () if self.layout == "recordings" else lines
        done = (own if examples else own.summary for own in self.tidyings)
        return [f"{line}." for line in (*shown, *self.notes, *done)]
