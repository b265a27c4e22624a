"""The forms of a file while they are being read. All work is done on the distinct ones."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import compress
from operator import ne
from typing import Literal, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Bools, Floats, Ints, offsets, ranges
from ncdialect.data.reading import Tidying
from ncdialect.data.site_map import SiteMap
from ncdialect.data.variants import MAX_FORM_LENGTH, MAX_VARIANTS_PER_CELL
from ncdialect.errors import LimitError
from ncdialect.io.tables.sheet import Sheet, grouped

END = "\0"
"""Stands before and after each form in `Draft.joined`."""
BREAK = "\x1f"
"""Parts the variants in a form that a rule has rewritten."""
_MANY_CHARACTERS = 20


@attrs.frozen(eq=False)
class RawCells:
    """Entry `i` says that site `site[i]` has the cell `sheet.texts[cell[i]]` for item `item[i]`."""

    sheet: Sheet
    sites: list[str]
    items: list[str]
    site: Ints
    item: Ints
    cell: Ints
    locate: Callable[[int], str]
    """Names an entry's place in the file."""
    layout: str
    columns: Mapping[str, str] = attrs.field(factory=dict)
    """The role of each column, by its header."""
    segments: Ints | None = None
    in_lingpy_style: bool = False
    """The segments may hold `+` and `source/sound`."""
    derived: Bools | None = None
    count: Floats | None = None
    speaker: Ints | None = None
    """Tells apart the speakers who are pooled in one site."""
    homes: list[str] | None = None
    """Where `sites` are speakers or periods, the real site of each."""
    real_sites: Sequence[str] = ()
    """The sites that the table names, whatever its rows are."""
    places: SiteMap = attrs.field(factory=SiteMap)
    notation: str | None = None
    """The notation that the format implies."""
    notes: tuple[str, ...] = ()


class Edit(NamedTuple):
    """A new text and any new segments for each distinct form. An empty text is missing."""

    forms: list[str]
    given: list[str] | None = None


@attrs.frozen(eq=False, slots=False)
class Draft:
    """Row `i` is a variant of the entry `entry[i]`, and has the text `forms[form[i]]`.

    `given[f]` holds the file's own segments for `forms[f]`, or is empty. Every form is used.
    """

    entries: RawCells
    forms: list[str]
    given: list[str]
    form: Ints
    entry: Ints
    tidyings: Mapping[str, Tidying] = attrs.field(factory=dict)

    @classmethod
    def of(cls, entries: RawCells) -> "Draft":
        sheet = entries.sheet
        if entries.segments is None:
            forms, form = sheet.distinct(entries.cell)
            given = [""] * len(forms)
        else:
            first, form = grouped(entries.cell, entries.segments)
            forms, given = (sheet.decoded(own[first]) for own in (entries.cell, entries.segments))
            if entries.in_lingpy_style:
                given = _plain_segments(given)
        if "" in forms:
            forms = [text or own.replace(" ", "") for text, own in zip(forms, given, strict=True)]
        draft = cls(entries, forms, given, form, np.arange(len(form)))
        return draft.rows(draft.which(bool)[form]) if "" in forms else draft

    def __len__(self) -> int:
        return len(self.form)

    @property
    def name(self) -> str:
        return self.entries.sheet.name

    @cached_property
    def site(self) -> Ints:
        return self.entries.site.take(self.entry)

    @cached_property
    def item(self) -> Ints:
        return self.entries.item.take(self.entry)

    @cached_property
    def is_segmented(self) -> Bools:
        """Which forms come with segments."""
        flags = bytes(map(bool, self.given)) if any(self.given) else bytes(len(self.given))
        return np.frombuffer(flags, bool)

    @cached_property
    def joined(self) -> str:
        """All forms as one text, so that one scan tests the whole file."""
        return END.join(["", *self.forms, ""])

    @cached_property
    def _points(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.joined.encode("utf-32-le"), "<u4")

    @cached_property
    def alphabet(self) -> str:
        """Each character that a form has, once."""
        seen = np.zeros(int(self._points.max()) + 1, bool)
        seen[self._points.astype(np.intp)] = True
        return "".join(map(chr, np.flatnonzero(seen)[1:].tolist()))

    @cached_property
    def _starts(self) -> Ints:
        return np.flatnonzero(self._points == 0)

    @property
    def lengths(self) -> Ints:
        return np.diff(self._starts) - 1

    @property
    def initials(self) -> Ints:
        """The code point that each form begins with."""
        return self._points.take(self._starts[:-1] + 1)

    def count(self, characters: Iterable[str]) -> Ints:
        """Return how many of some characters each form has."""
        wanted = [ord(character) for character in characters if character in self.alphabet]
        # numpy compares a few characters one by one, which is quickest, but would sort many.
        kind: Literal["sort", "table"] = "sort" if len(wanted) < _MANY_CHARACTERS else "table"
        found = np.flatnonzero(np.isin(self._points, np.array(wanted, np.uint32), kind=kind))
        return np.diff(np.searchsorted(found, self._starts))

    def which(self, test: Callable[[str], object]) -> Bools:
        """Return which forms pass a test."""
        return np.frombuffer(bytes(map(bool, map(test, self.forms))), bool)

    def per_site(self, values: Ints | Bools) -> Ints:
        """Sum a value of each form over each site's rows."""
        return np.bincount(self.site, values.take(self.form), len(self.entries.sites))

    def used_at(self, sites: Bools) -> Bools:
        """Return which forms one of some sites has."""
        return np.bincount(self.form[sites.take(self.site)], minlength=len(self.forms)) > 0

    def sample(self, size: int, rows: Bools | None = None) -> list[str]:
        """Return the forms of some rows, from all parts of the file."""
        form = self.form if rows is None else self.form[rows]
        return [self.forms[own] for own in form[:: len(form) // size + 1].tolist()]

    def replaced(
        self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]
    ) -> list[str]:
        """Return the forms after a substitution that never crosses their ends."""
        text, count = pattern.subn(new, self.joined)
        return text.split(END)[1:-1] if count else self.forms

    def rows(self, keep: Bools) -> "Draft":
        """Return some of the rows."""
        form = self.form[keep]
        is_used = np.bincount(form, minlength=len(self.forms)) > 0
        forms, given = (list(compress(own, is_used.tobytes())) for own in (self.forms, self.given))
        form = (np.cumsum(is_used) - 1).take(form)
        return Draft(self.entries, forms, given, form, self.entry[keep], self.tidyings)

    def without(self, texts: Set[str]) -> "Draft":
        """Drop the forms that are one of some texts, and such texts in place of segments."""
        texts = texts - {""}
        if not texts or (texts.isdisjoint(self.forms) and texts.isdisjoint(self.given)):
            return self
        forms, given = (["" if t in texts else t for t in own] for own in (self.forms, self.given))
        return self.edited(Edit(forms, given), "Missing")

    def changed_by(self, edit: Edit) -> Bools:
        """Return which forms an edit changes."""
        is_changed = np.zeros(len(self.forms), bool)
        for new, old in (edit.forms, self.forms), (edit.given or self.given, self.given):
            if new != old:
                is_changed |= np.frombuffer(bytes(map(ne, new, old)), bool)
        return is_changed

    def edited(self, edit: Edit, rule: str, allowed: Bools | None = None) -> "Draft":
        """Apply an edit to the allowed rows, and note what it did."""
        is_changed = self.changed_by(edit)
        is_edited = is_changed.take(self.form)
        is_edited = is_edited if allowed is None else is_edited & allowed
        if not is_edited.any():
            return self
        # Each changed form becomes a run of pieces, and each of its rows a row for every piece.
        changed = np.flatnonzero(is_changed).tolist()
        runs = [list(filter(None, map(str.strip, edit.forms[f].split(BREAK)))) for f in changed]
        given = edit.given or self.given
        pieces = [(text, given[f]) for f, run in zip(changed, runs, strict=True) for text in run]
        forms, given, numbers = self._with_pieces(pieces)
        sizes = np.array(list(map(len, runs)), np.intp)
        run = (np.cumsum(is_changed) - 1).take(self.form)
        starts = np.where(is_edited, len(self.forms) + offsets(sizes).take(run), self.form)
        times = np.where(is_edited, sizes.take(run), 1)
        if times.max() > MAX_VARIANTS_PER_CELL:
            raise LimitError(
                f"{self.locate(times.argmax())}: the cell has {times.max()} variants; "
                f"the limit is {MAX_VARIANTS_PER_CELL}."
            )
        form = np.append(np.arange(len(self.forms)), numbers).take(ranges(starts, times))
        first = int(is_edited.argmax())
        cells = int(np.count_nonzero(np.diff(self.entry[is_edited], prepend=-1)))
        done = Tidying(rule, cells, self.forms[self.form[first]], tuple(runs[run[first]]))
        if earlier := self.tidyings.get(rule):
            done = attrs.evolve(earlier, cells=earlier.cells + cells)
        entry = np.repeat(self.entry, times)
        draft = Draft(self.entries, forms, given, form, entry, {**self.tidyings, rule: done})
        return draft.rows(np.ones(len(form), bool))

    def _with_pieces(self, pieces: list[tuple[str, str]]) -> tuple[list[str], list[str], Ints]:
        """Return the forms and segments with those pieces added that are new, and their numbers."""
        alike = np.flatnonzero(self.which({text for text, _ in pieces}.__contains__)).tolist()
        numbers = {(self.forms[form], self.given[form]): form for form in alike}
        new = [piece for piece in dict.fromkeys(pieces) if piece not in numbers]
        numbers |= {piece: number for number, piece in enumerate(new, len(self.forms))}
        forms, given = self.forms + [text for text, _ in new], self.given + [own for _, own in new]
        return forms, given, np.array([numbers[piece] for piece in pieces], np.intp)

    def is_trimmed(self) -> bool:
        """Tell quickly that `Variants.tidied` would find no odd space and no overlong form."""
        given = "|".join(self.given) if self.is_segmented.any() else ""
        return (
            (self.alphabet + given).isprintable()
            and "  " not in given
            and self.lengths.max(initial=0) <= MAX_FORM_LENGTH
            and (not given or max(map(len, self.given)) <= MAX_FORM_LENGTH)
        )

    def locate(self, row: np.intp) -> str:
        """Name a row's cell in the file."""
        return self.entries.locate(int(self.entry[row]))


def _plain_segments(given: list[str]) -> list[str]:
    """Take the sound from `source/sound`, where Ø is none, and drop the morpheme boundary."""
    text = re.sub(r"(?<![^\s\0])(?:\+(?![^\s\0])|[^\s\0]*/[Ø∅]?)", "", END.join(given))
    return [" ".join(segments.split()) for segments in text.split(END)][: len(given)]
