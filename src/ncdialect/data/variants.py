"""The forms of an atlas in columns: one row per variant."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints, factorise, offsets
from ncdialect._util.labels import as_text
from ncdialect.errors import LimitError

MAX_FORM_LENGTH = 500
MAX_VARIANTS_PER_CELL = 1000


@attrs.frozen(eq=False, slots=False)
class Variants:
    """Row `i` says that site `site[i]` has `forms[form[i]]` for item `item[i]`.

    `segments[f]` holds the segments given for `forms[f]`, split by spaces, or is empty.
    `derived` marks the rows that rules produced.
    """

    site: Ints
    item: Ints
    form: Ints
    forms: tuple[str, ...]
    segments: tuple[str, ...]
    derived: Bools = attrs.field(
        default=attrs.Factory(lambda self: np.zeros(len(self.form), bool), takes_self=True)
    )

    @classmethod
    def of(
        cls, site: Ints, item: Ints, forms: Sequence[str], segments: Sequence[str] | None = None
    ) -> "Variants":
        """Build from a form per row. Stray spaces go, and a row with no form is dropped."""
        typed, form = factorise(forms)
        given = [""] * len(typed)
        if segments is not None:
            splits, split_of = factorise(segments)
            pairs, form = np.unique(form * len(splits) + split_of, return_inverse=True)
            typed = [typed[code] for code in (pairs // max(len(splits), 1)).tolist()]
            given = [splits[code] for code in (pairs % max(len(splits), 1)).tolist()]
        return cls(
            site, item, form, tuple(map(as_text, typed)), tuple(map(as_text, given))
        ).tidied()

    def tidied(self) -> "Variants":
        """Return these rows with their forms trimmed, and without the empty ones."""
        forms, segments = _trimmed(self.forms), _single_spaced(self.segments)
        tidy = self
        if (forms, segments) != (self.forms, self.segments):
            pairs, code = factorise(
                [(f or s.replace(" ", ""), s) for f, s in zip(forms, segments, strict=True)]
            )
            forms, segments = zip(*pairs, strict=True)
            tidy = attrs.evolve(self, form=code[self.form], forms=forms, segments=segments)
        elif "" in forms and any(segments):
            forms = tuple(f or s.replace(" ", "") for f, s in zip(forms, segments, strict=True))
            tidy = attrs.evolve(self, forms=forms)
        longest = max(forms + segments if any(segments) else forms, key=len, default="")
        if len(longest) > MAX_FORM_LENGTH:
            raise LimitError(
                f"The form {longest[:30]!r}… has {len(longest)} characters; "
                f"the limit is {MAX_FORM_LENGTH}."
            )
        if "" not in forms:
            return tidy
        return tidy.rows(np.array(list(map(bool, forms)), bool)[tidy.form])

    def __len__(self) -> int:
        return len(self.form)

    def rows(self, keep: Bools) -> "Variants":
        """Return some of the rows, without the forms that they no longer use."""
        form = self.form[keep]
        used = np.bincount(form, minlength=len(self.forms)) > 0
        places = np.flatnonzero(used).tolist()
        return Variants(
            self.site[keep],
            self.item[keep],
            offsets(used.view(np.uint8))[form],
            tuple(map(self.forms.__getitem__, places)),
            tuple(map(self.segments.__getitem__, places)),
            self.derived[keep],
        )

    def followed_by(self, more: "Variants") -> "Variants":
        """Return these rows and then some more, with each form listed once."""
        spellings = zip(self.forms + more.forms, self.segments + more.segments, strict=True)
        distinct, code = factorise(list(spellings))
        forms, segments = zip(*distinct, strict=True)
        return Variants(
            np.append(self.site, more.site),
            np.append(self.item, more.item),
            np.append(code[self.form], code[len(self.forms) :][more.form]),
            forms,
            segments,
            np.append(self.derived, more.derived),
        )

    def in_cell(self, site: int, item: int) -> Ints:
        """Return the rows of one cell, in the order given."""
        order, cells = self._by_cell
        cell = site << 32 | item
        return order[np.searchsorted(cells, cell) : np.searchsorted(cells, cell + 1)]

    @cached_property
    def _by_cell(self) -> tuple[Ints, Ints]:
        cells = self.site.astype(np.int64) << 32 | self.item
        order = np.argsort(cells, kind="stable")
        return order, cells[order]


def _trimmed(forms: tuple[str, ...]) -> tuple[str, ...]:
    """Plain spaces inside a form stay as typed, since Levenshtein tools count each of them."""
    if _lack(forms, " |", "| "):
        return forms
    return tuple(form.strip() if form.isprintable() else " ".join(form.split()) for form in forms)


def _single_spaced(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not any(texts) or _lack(texts, " |", "| ", "  "):
        return texts
    return tuple(map(" ".join, map(str.split, texts)))


def _lack(texts: tuple[str, ...], *strays: str) -> bool:
    """Search all texts at once, with `|` at their ends. No white space but " " is printable."""
    joined = "|".join(["", *texts, ""])
    return joined.isprintable() and (" " not in joined or not any(s in joined for s in strays))
