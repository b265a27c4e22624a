"""The forms of a file while they are being read. All work is done on the distinct ones."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import compress
from operator import ne

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Bools, Ints, factorise, offsets, ranges, unique_below
from ncdialect.data.reading import Tidying
from ncdialect.data.variants import MAX_FORM_LENGTH, MAX_VARIANTS_PER_CELL
from ncdialect.errors import LimitError
from ncdialect.io.entries import Entries

END = "\0"
"""Stands before and after each form in `Draft.joined`."""
BREAK = "\x1f"
"""Parts the variants in a form that a rule has rewritten."""


@attrs.frozen(eq=False)
class Edit:
    """A new text for each distinct form, where an empty one is missing.

    It holds for the rows that `where` marks, or for all. `given` replaces the segments.
    """

    forms: list[str]
    where: Bools | None = None
    given: list[str] | None = None


@attrs.frozen(eq=False, slots=False)
class Draft:
    """Row `i` is a variant of the entry `entry[i]`, and has the text `forms[form[i]]`.

    `given[f]` holds the file's own segments for `forms[f]`, or is empty. Every form is used.
    """

    entries: Entries
    forms: list[str]
    given: list[str]
    form: Ints
    entry: Ints
    tidyings: tuple[Tidying, ...] = ()

    @classmethod
    def of(cls, entries: Entries) -> "Draft":
        sheet, size = entries.sheet, len(entries.sheet.texts)
        if entries.segments is None:
            used, form = unique_below(entries.cell, size)
            forms, given = sheet.decoded(used), [""] * len(used)
        else:
            pairs, form = _distinct_pairs(entries.cell, entries.segments, size)
            forms, given = map(sheet.decoded, pairs)
            if entries.in_lingpy_style:
                given = _plain_segments(given)
        if "" in forms:
            forms = [text or own.replace(" ", "") for text, own in zip(forms, given, strict=True)]
        draft = cls(entries, forms, given, form, np.arange(len(form)))
        return draft.rows(~draft.among([""])[form]) if "" in forms else draft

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
        if self.entries.segments is None and not any(self.given):
            return np.zeros(len(self.given), bool)
        return (
            np.frombuffer(bytes(map(bool, self.given)), bool)
            if "" in self.given
            else np.ones(len(self.given), bool)
        )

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
        seen[self._points] = True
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
        is_wanted = np.zeros(ord(max(self.alphabet, default=END)) + 1, np.int32)
        is_wanted[[ord(c) for c in characters if c in self.alphabet]] = 1
        return np.add.reduceat(is_wanted.take(self._points), self._starts)[:-1]

    def among(self, texts: Iterable[str]) -> Bools:
        """Return which forms are one of some texts."""
        return self.which(set(texts).__contains__)

    def which(self, test: Callable[[str], object]) -> Bools:
        """Return which forms pass a test."""
        return np.frombuffer(bytes(map(bool, map(test, self.forms))), bool)

    def per_site(self, values: Ints | Bools) -> Ints:
        """Sum a value of each form over each site's rows."""
        return np.bincount(self.site, values.take(self.form), len(self.entries.sites))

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
        used, form = unique_below(self.form[keep], len(self.forms))
        forms, given = ([texts[f] for f in used.tolist()] for texts in (self.forms, self.given))
        return Draft(self.entries, forms, given, form, self.entry[keep], self.tidyings)

    def edited(self, edit: Edit | None, rule: str, allowed: Bools | None = None) -> "Draft":
        """Apply an edit to those of the allowed rows that it holds for, and note what it did."""
        if edit is None or (edit.forms == self.forms and edit.given in (None, self.given)):
            return self
        given = edit.given or self.given
        is_changed = np.frombuffer(bytes(map(ne, edit.forms, self.forms)), bool)
        if edit.given:
            is_changed = is_changed | np.frombuffer(bytes(map(ne, given, self.given)), bool)
        is_edited = is_changed.take(self.form)
        for mask in edit.where, allowed:
            is_edited = is_edited if mask is None else is_edited & mask
        if not is_edited.any():
            return self
        # Each changed form becomes a run of pieces, which are numbered after the old forms.
        texts = list(compress(edit.forms, is_changed.tolist()))
        pieces = list(map(str.strip, BREAK.join(texts).split(BREAK)))
        sizes = np.array([text.count(BREAK) + 1 for text in texts], np.intp)
        run = (np.cumsum(is_changed) - 1).take(self.form)
        starts = np.where(is_edited, len(self.forms) + offsets(sizes).take(run), self.form)
        times = np.where(is_edited, sizes.take(run), 1)
        self._refuse_crowded(times)
        own_given = np.repeat(np.array(given, object)[is_changed], sizes).tolist()
        forms, all_given, merged = _merged(self.forms + pieces, self.given + own_given)
        form = merged.take(ranges(starts, times))
        example = int(self.form[is_edited.argmax()])
        after = tuple(filter(None, map(str.strip, edit.forms[example].split(BREAK))))
        cells = int(np.count_nonzero(np.diff(self.entry[is_edited], prepend=-1)))
        tidyings = (*self.tidyings, Tidying(rule, cells, self.forms[example], after))
        draft = Draft(self.entries, forms, all_given, form, np.repeat(self.entry, times), tidyings)
        return draft.rows(
            ~draft.among([""]).take(form) if "" in forms else np.ones(len(form), bool)
        )

    def _refuse_crowded(self, times: Ints) -> None:
        if times.max() > MAX_VARIANTS_PER_CELL:
            raise LimitError(
                f"{self.entries.locate(int(self.entry[times.argmax()]))}: the cell has "
                f"{times.max()} variants; the limit is {MAX_VARIANTS_PER_CELL}."
            )

    def locate_longest(self) -> str:
        """Name the cell of a form that is past the limit."""
        lengths = np.maximum(self.lengths, list(map(len, self.given)))
        return self.entries.locate(int(self.entry[(lengths > MAX_FORM_LENGTH)[self.form].argmax()]))


def _distinct_pairs(cell: Ints, segments: Ints, size: int) -> tuple[tuple[Ints, Ints], Ints]:
    """Number the pairs of a form and its segments. Most files segment each form in one way."""
    partner = np.zeros(size, segments.dtype)
    partner[cell] = segments
    odd = np.flatnonzero(partner.take(cell) != segments)
    pairs, pair = np.unique(cell[odd].astype(np.int64) * size + segments[odd], return_inverse=True)
    used, form = unique_below(cell, size)
    form[odd] = len(used) + pair
    return (np.append(used, pairs // size), np.append(partner.take(used), pairs % size)), form


def _merged(forms: list[str], given: list[str]) -> tuple[list[str], list[str], Ints]:
    if not any(given):
        forms, merged = factorise(forms)
        return forms, [""] * len(forms), merged
    pairs, merged = factorise(list(zip(forms, given, strict=True)))
    return [form for form, _ in pairs], [own for _, own in pairs], merged


def _plain_segments(given: list[str]) -> list[str]:
    """Take the sound from `source/sound`, where Ø is none, and drop the morpheme boundary."""
    text = re.sub(r"(?<![^\s\0])(?:\+(?![^\s\0])|[^\s\0]*/[Ø∅]?)", "", END.join(given))
    return [" ".join(segments.split()) for segments in text.split(END)][: len(given)]
