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
        rows = cls(site, item, form, tuple(map(as_text, typed)), tuple(map(as_text, given)))
        return rows.tidied()

    def tidied(self) -> "Variants":
        """Return these rows with their forms trimmed, and without the empty ones."""
        # Plain spaces inside a form stay as typed, since Levenshtein tools count each of them.
        forms = tuple([f.strip() if f.isprintable() else " ".join(f.split()) for f in self.forms])
        tidy, segments = self, self.segments
        if any(segments):
            segments = tuple(map(" ".join, map(str.split, segments)))
            forms = tuple(f or s.replace(" ", "") for f, s in zip(forms, segments, strict=True))
        if (forms, segments) != (self.forms, self.segments):
            tidy = self._respelt(forms, segments)
        if len(longest := max(forms + segments, key=len, default="")) > MAX_FORM_LENGTH:
            raise LimitError(
                f"The form {longest[:30]!r}… has {len(longest)} characters; "
                f"the limit is {MAX_FORM_LENGTH}."
            )
        return tidy.rows(np.array(list(map(bool, forms)))[self.form]) if "" in forms else tidy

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
        both = attrs.evolve(
            self,
            site=np.append(self.site, more.site),
            item=np.append(self.item, more.item),
            form=np.append(self.form, more.form.astype(np.intp) + len(self.forms)),
            derived=np.append(self.derived, more.derived),
        )
        return both._respelt(self.forms + more.forms, self.segments + more.segments)

    def renumbered(self, site: Ints | None = None, item: Ints | None = None) -> "Variants":
        """Give each site, or each item, a new number. The rows of one that gets −1 are dropped."""
        site = self.site if site is None else site[self.site]
        item = self.item if item is None else item[self.item]
        return attrs.evolve(self, site=site, item=item).rows((site >= 0) & (item >= 0))

    def _respelt(self, forms: Sequence[str], segments: Sequence[str]) -> "Variants":
        """Replace the list of forms, and merge those that are then the same."""
        distinct, code = factorise(list(zip(forms, segments, strict=True)))
        typed, given = zip(*distinct, strict=True)
        return attrs.evolve(self, form=code[self.form], forms=typed, segments=given)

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
