"""The cells of an atlas as a file has them, and how they become variants."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count, islice, repeat
from operator import contains, not_

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints, distinct, offsets, ranges
from ncdialect._util.labels import clean_name
from ncdialect.data.variants import MAX_VARIANTS_PER_CELL, Variants
from ncdialect.errors import LimitError, listed, warn
from ncdialect.io.options import VARIANT_SEPARATOR, Options, option
from ncdialect.io.places import Places
from ncdialect.io.sheet import Sheet

PLACEHOLDERS = frozenset(
    "- -- --- – — − ? ?? ??? . .. ... … * _ / ∅ n/a N/A n.a. <NA> "  # noqa: SIM905
    "#N/A #NAME? #VALUE! #REF! #DIV/0! #NULL! #NUM!".split()
)
_OTHER_SEPARATORS = (";", ",", "/", " ~ ", " | ")
# Narrow transcriptions use these two inside a form, so a few of them mean nothing.
_DOUBTFUL_SEPARATORS = ("|", "~")
_DOUBTFUL_SHARE = 0.02
_MOST_HOMONYMS = 2


@attrs.frozen(eq=False)
class Entries:
    """Entry `i` says that site `site[i]` has the cell `sheet.texts[cell[i]]` for item `item[i]`.

    `locate` names an entry's place in the file. `segments` holds further codes of the sheet, and
    `in_lingpy_style` says that they may hold `+` and `source/sound`.
    """

    sheet: Sheet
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
    notation: str | None = None

    def variants(self, options: Options) -> Variants:
        """Split the cells into variants, working on each distinct cell once."""
        forms, given, form = self._distinct_cells()
        entry = np.arange(len(form))
        separator = VARIANT_SEPARATOR if options.separator is None else options.separator
        if separator == VARIANT_SEPARATOR:
            forms = _with_plain_slashes(forms)
        if separator and separator in "\0".join(forms):
            forms, given, pieces, starts, counts = _split(forms, given, separator)
            times = counts[form]
            if times.max() > MAX_VARIANTS_PER_CELL:
                raise LimitError(
                    f"{self.locate(int(times.argmax()))}: the cell has {times.max()} variants; "
                    f"the limit is {MAX_VARIANTS_PER_CELL}."
                )
            entry, form = np.repeat(entry, times), pieces[ranges(starts[form], times)]
        derived = np.zeros(len(form), bool) if self.derived is None else self.derived[entry]
        site, item = self.site[entry], self.item[entry]
        try:
            return Variants(site, item, form, tuple(forms), tuple(given), derived).tidied()
        except LimitError as error:
            longest = np.maximum(list(map(len, forms)), list(map(len, given)))[form].argmax()
            raise LimitError(f"{self.locate(int(entry[longest]))}: {error}") from None

    def _distinct_cells(self) -> tuple[list[str], list[str], Ints]:
        size = len(self.sheet.texts)
        if self.segments is None:
            used, cell = distinct(self.cell, size)
            return self.sheet.decoded(used), [""] * len(used), cell
        pairs, cell = distinct(self.cell.astype(np.int64) * size + self.segments, size * size)
        given = self.sheet.decoded(pairs % size)
        if self.in_lingpy_style:
            given = list(map(_plain_segments, given))
        return self.sheet.decoded(pairs // size), given, cell

    def warn_of_other_separators(self, variants: Variants, notation: str) -> None:
        """Warn where forms still look like several variants."""
        found = other_separator(variants, notation)
        if not found and "\n" in "".join(self.sheet.texts):
            cells = self.sheet.decoded(np.unique(self.cell))
            found = next((("\n", cell) for cell in cells if "\n" in cell), None)
        if found:
            warn(
                f"{self.sheet.name}: cells such as {found[1]!r} were read as one form. If they hold "
                f"several, pass {option('separator', found[0].strip(' '))}; "
                f"if not, {option('separator', VARIANT_SEPARATOR)} confirms it."
            )


def other_separator(variants: Variants, notation: str) -> tuple[str, str] | None:
    """Return a mark that may well separate variants, and a form that has it."""
    forms: Sequence[str] = variants.forms
    if any(variants.segments):
        forms = list(compress(forms, map(not_, variants.segments)))
    joined = "\0".join(forms)
    marks = [mark for mark in _OTHER_SEPARATORS if mark.strip() in joined and mark in joined]
    if notation != "xsampa":
        least = _DOUBTFUL_SHARE * len(forms)
        marks += [m for m in _DOUBTFUL_SEPARATORS if m in joined and joined.count(m) > least]
    return next(((m, f) for m in marks for f in forms if m in f and f not in PLACEHOLDERS), None)


def without_placeholders(
    name: str, variants: Variants, missing: Iterable[str] | None, notation: str
) -> Variants:
    """Drop the forms that stand for a missing one. The usual ones go with a warning."""
    if missing is None and notation != "categorical":
        _warn_of_na(name, variants)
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


def _warn_of_na(name: str, variants: Variants) -> None:
    """`NA` may be a word, but hardly the word for many things."""
    if "NA" in variants.forms:
        is_na = np.fromiter(map("NA".__eq__, variants.forms), bool)
        if (items := len(np.unique(variants.item[is_na[variants.form]]))) > _MOST_HOMONYMS:
            warn(
                f"{name}: 'NA' was read as a word, for {items} items. "
                f"If it marks a missing form, as in R, pass {option('missing', 'NA')}."
            )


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


def _with_plain_slashes(cells: list[str]) -> list[str]:
    """Accept no-break spaces round a slash, and drop one with no variant beyond it."""
    joined = "\0".join(["", *cells, ""])
    if "/" not in joined:
        return cells
    plain = joined.replace("\xa0", " ").replace(" /\0", "\0").replace("\0/ ", "\0")
    return cells if plain == joined else plain.split("\0")[1:-1]


def _split(
    cells: list[str], given: list[str], separator: str
) -> tuple[list[str], list[str], Ints, Ints, Ints]:
    """Return the forms, their segments, a list of forms, and each cell's run in that list."""
    is_split = np.frombuffer(bytes(map(contains, cells, repeat(separator))), bool)
    if any(given):
        is_split = is_split & np.array(list(map(not_, given)))  # Segments show that it is one form.
    several, kept = list(compress(cells, is_split.tolist())), (~is_split).tolist()
    forms, given = list(compress(cells, kept)), list(compress(given, kept))
    # A variant takes the number of the cell that has it alone, or else a new one.
    known = compress(enumerate(forms), map(not_, given))
    numbers = defaultdict(count(len(forms)).__next__, {form: number for number, form in known})
    known_count = len(numbers)
    pieces = "\0".join(several).replace(separator, "\0").split("\0") if several else []
    codes = np.fromiter(map(numbers.__getitem__, pieces), np.intp, len(pieces))
    starts, counts = np.cumsum(~is_split) - 1, np.ones(len(cells), np.intp)
    counts[is_split] += np.fromiter(map(str.count, several, repeat(separator)), np.intp)
    starts[is_split] = len(forms) + offsets(counts[is_split])[:-1]
    codes = np.concatenate([np.arange(len(forms)), codes])
    forms += islice(numbers, known_count, None)
    return forms, given + [""] * (len(forms) - len(given)), codes, starts, counts


def _plain_segments(segments: str) -> str:
    """Take the sound from `source/sound`, where Ø is none, and drop the morpheme boundary."""
    return " ".join(re.sub(r"(?<!\S)(?:\+(?!\S)|\S*/[Ø∅]?)", "", segments).split())
