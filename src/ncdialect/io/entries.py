"""The cells of an atlas as a file has them, and how they become variants."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import attrs
import numpy as np

from ncdialect.arrays import Bools, Ints, distinct, factorise, offsets, ranges
from ncdialect.errors import LimitError, listed, warn
from ncdialect.io.grid import Grid
from ncdialect.io.options import VARIANT_SEPARATOR, Options, option
from ncdialect.io.places import Places
from ncdialect.labels import clean_name
from ncdialect.variants import MAX_FORM_LENGTH, MAX_VARIANTS_PER_CELL, Variants

PLACEHOLDERS = frozenset(
    "- -- --- – — − ? ?? ??? . .. ... … * _ / ∅ n/a N/A n.a. <NA> "  # noqa: SIM905
    "#N/A #NAME? #VALUE! #REF! #DIV/0! #NULL! #NUM!".split()
)
_OTHER_SEPARATORS = (";", ",", "/", " ~ ", " | ")
# Narrow transcriptions use these two inside a form, so a few of them mean nothing.
_DOUBTFUL_SEPARATORS = ("|", "~")
_DOUBTFUL_SHARE = 0.02


@attrs.frozen(eq=False)
class Entries:
    """Entry `i` says that site `site[i]` has the cell `grid.texts[cell[i]]` for item `item[i]`.

    `locate` names an entry's place in the file. `segments` holds further codes of the grid, and
    `in_lingpy_style` says that they may hold `+` and `source/sound`.
    """

    grid: Grid
    sites: list[str]
    items: list[str]
    site: Ints
    item: Ints
    cell: Ints
    locate: Callable[[int], str]
    segments: Ints | None = None
    in_lingpy_style: bool = False
    derived: Bools | None = None
    places: Places = attrs.field(factory=Places)

    def variants(self, options: Options) -> Variants:
        """Split the cells into variants, working on each distinct cell once."""
        forms, given, form = self._distinct_cells()
        entry = np.arange(len(form))
        separator = VARIANT_SEPARATOR if options.separator is None else options.separator
        if separator and separator in "\0".join(forms).replace("\xa0", " "):
            forms, given, pieces, counts = _split(forms, given, separator)
            times = counts[form]
            self._refuse_past(times, MAX_VARIANTS_PER_CELL, entry, "the cell has {} variants")
            entry, form = np.repeat(entry, times), pieces[ranges(offsets(counts)[form], times)]
        if max(map(len, chain(forms, given)), default=0) > MAX_FORM_LENGTH:
            lengths = np.maximum(list(map(len, forms)), list(map(len, given)))[form]
            self._refuse_past(lengths, MAX_FORM_LENGTH, entry, "the form has {} characters")
        derived = np.zeros(len(form), bool) if self.derived is None else self.derived[entry]
        site, item = self.site[entry], self.item[entry]
        return Variants(site, item, form, tuple(forms), tuple(given), derived).tidied()

    def _distinct_cells(self) -> tuple[list[str], list[str], Ints]:
        size = len(self.grid.texts)
        if self.segments is None:
            used, cell = distinct(self.cell, size)
            return self.grid.decoded(used), [""] * len(used), cell
        pairs, cell = distinct(self.cell.astype(np.int64) * size + self.segments, size * size)
        given = self.grid.decoded(pairs % size)
        if self.in_lingpy_style:
            given = list(map(_plain_segments, given))
        return self.grid.decoded(pairs // size), given, cell

    def _refuse_past(self, amounts: Ints, limit: int, entry: Ints, fault: str) -> None:
        worst = int(amounts.argmax())
        if amounts[worst] > limit:
            where = self.locate(int(entry[worst]))
            raise LimitError(f"{where}: {fault.format(amounts[worst])}; the limit is {limit}.")

    def warn_of_other_separators(self, variants: Variants, notation: str) -> None:
        """Warn where forms still look like several variants."""
        forms = [f for f, own in zip(variants.forms, variants.segments, strict=True) if not own]
        joined = "\0".join(forms)
        marks = [mark for mark in _OTHER_SEPARATORS if mark in joined]
        if notation != "xsampa":
            least = _DOUBTFUL_SHARE * len(forms)
            marks += [mark for mark in _DOUBTFUL_SEPARATORS if joined.count(mark) > least]
        if "\n" in "".join(self.grid.texts):
            forms = self.grid.decoded(np.unique(self.cell))
            marks += ["\n"] * any("\n" in form for form in forms)
        if marks:
            example = next(form for form in forms if marks[0] in form)
            warn(
                f"{self.grid.name}: cells such as {example!r} were read as one form. If they hold "
                f"several, pass {option('separator', marks[0].strip(' '))}; "
                f"if not, {option('separator', VARIANT_SEPARATOR)} confirms it."
            )


def without_placeholders(
    name: str, variants: Variants, missing: Iterable[str] | None, notation: str
) -> Variants:
    """Drop the forms that stand for a missing one. The usual ones go with a warning."""
    found = (PLACEHOLDERS if missing is None else set(missing)).intersection(variants.forms)
    if not found:
        return variants
    if missing is None:
        said = f"{name}: {listed(sorted(found))}"
        if notation == "categorical":
            warn(
                f"{said} was read as a value. If it marks a missing one, pass "
                f"{option('missing', min(found))}; if not, {option('missing', '')} confirms it."
            )
            return variants
        warn(
            f"{said} was read as a missing form. Confirm it with "
            f"{option('missing', min(found))}, or keep it as a form with {option('missing', '')}."
        )
    dropped = np.fromiter(map(found.__contains__, variants.forms), bool)
    return variants.rows(~dropped[variants.form])


def numbered(names: Sequence[str]) -> list[str]:
    """Make a repeated name a further one: `huis`, `huis (2)`."""
    names = list(map(clean_name, names))
    taken, times, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        times[name] += 1
        while times[name] > 1 and f"{name} ({times[name]})" in taken:
            times[name] += 1
        result.append(name if times[name] == 1 else f"{name} ({times[name]})")
    return result


def _split(
    cells: list[str], given: list[str], separator: str
) -> tuple[list[str], list[str], Ints, Ints]:
    """Return the distinct forms and their segments, the forms of all cells, and their counts."""
    parts = [
        [cell] if own else cell.replace("\xa0", " ").split(separator)
        for cell, own in zip(cells, given, strict=True)
    ]
    counts = np.fromiter(map(len, parts), np.intp, len(parts))
    pieces = list(chain.from_iterable(parts))
    if any(given):
        own = np.repeat(np.array(given, object), counts).tolist()
        return pieces, own, np.arange(len(pieces)), counts
    forms, codes = factorise(pieces)
    return forms, [""] * len(forms), codes, counts


def _plain_segments(segments: str) -> str:
    """Take the sound from `source/sound`, where Ø is none, and drop the morpheme boundary."""
    return " ".join(re.sub(r"(?<!\S)(?:\+(?!\S)|\S*/[Ø∅]?)", "", segments).split())
