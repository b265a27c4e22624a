"""How often each item of an atlas occurs, in a corpus or in a frequency list."""

import csv
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.files import PathLike, Source
from ncdialect._util.numerals import NUMBER, UNSIGNED, as_number, is_doubtful, thousands_mark
from ncdialect._util.tables import Tabular
from ncdialect.errors import InputError, listed
from ncdialect.generators.corpora import read_text
from ncdialect.generators.matching import Spellings, fold, phrases_of

_COUNT = rf'"?(?P<count>{UNSIGNED})(?<=\d)"?'  # A final comma or point is punctuation.
_GAP = r"(?P<gap>\s*[,;]\s*|\s+)"
_WORD_FIRST = re.compile(rf"(?P<word>.*?[^\s,;]){_GAP}{_COUNT}")
_COUNT_FIRST = re.compile(f"{_COUNT}{_GAP}(?P<word>.+)")
# A word with a tab in it, or with a number of its own beside it, holds a third column.
_FURTHER_CELL = re.compile(rf'\t|[\s,;]"?{NUMBER}"?$|^"?{NUMBER}"?[\s,;]')
_HEADERS = ("word", "item", "token", "form", "lemma"), ("count", "frequency", "freq")
_HEADER_LINES = 10
_LAYOUT = (
    "Each line needs a word and its count, such as 'water 1234', with no separator of thousands. "
    "Further columns need a header that names 'word' and 'count'."
)


@attrs.frozen(eq=False, repr=False)
class ItemCounts(Tabular, Mapping[str, int]):
    """A mapping from each item to the number of times that it occurs, commonest first."""

    _counts: Mapping[str, int]

    @classmethod
    def of(cls, items: Sequence[str], counts: Ints) -> "ItemCounts":
        """Sort some counts, commonest first and then by name.

        Args:
            items: The items' names.
            counts: The count of each.

        Returns:
            The mapping.
        """
        pairs = zip(items, counts.tolist(), strict=True)
        return cls(dict(sorted(pairs, key=lambda pair: (-pair[1], pair[0]))))

    @property
    def never_found(self) -> tuple[str, ...]:
        """The items whose count is 0."""
        return tuple(item for item, count in self.items() if not count)

    @property
    def caption(self) -> str:
        missed = self.never_found
        found = f"{sum(self.values()):,} tokens of {len(self) - len(missed)} items"
        return f"{found}; never found: {listed(missed, 10)}" if missed else found

    def to_records(self) -> list[dict[str, Any]]:
        return [{"item": item, "count": count} for item, count in self.items()]

    def __getitem__(self, item: str) -> int:
        return self._counts[item]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)


@attrs.frozen
class FrequencyList:
    """The frequency of each folded word or phrase."""

    counts: Mapping[str, float] = attrs.field(repr=False)
    sources: tuple[Source, ...] = ()

    def of_items(self, items: Sequence[str], spellings: Spellings) -> Floats:
        """Return the frequency of each item: the sum over its spellings."""
        found = np.zeros(len(items))
        for item, phrase in phrases_of(items, spellings):
            found[item] += self.counts.get(" ".join(phrase), 0)
        return found


def as_frequency_list(given: Mapping[str, float] | PathLike | FrequencyList) -> FrequencyList:
    """Take a mapping, or a file with a word and its count on each line, in either order."""
    if isinstance(given, FrequencyList):
        return given
    if isinstance(given, str | os.PathLike):
        text, source = read_text(given)
        return FrequencyList(_summed(_entries(str(given), text.splitlines())), (source,))
    if not hasattr(given, "items"):
        raise InputError("frequencies must map words to counts, or be the path of such a list.")
    return FrequencyList(_summed(given.items()))


def apportion(frequencies: Floats, tokens: int) -> Ints:
    """Share out tokens in proportion, by largest remainder. No item that occurs gets none."""
    occurs = frequencies > 0
    if tokens < occurs.sum():
        raise InputError(f"n_tokens is {tokens}, but {occurs.sum()} items need a token each.")
    frequencies, ample = frequencies / frequencies.max(), occurs
    while True:
        quotas = frequencies * ample / frequencies[ample].sum() * (tokens - (occurs ^ ample).sum())
        if (quotas[ample] >= 1 - 1e-9).all():
            break
        ample = quotas >= 1 - 1e-9
    counts: Ints = np.maximum(quotas.astype(np.int64), occurs)
    counts[np.argsort(counts - quotas, kind="stable")[: tokens - counts.sum()]] += 1
    return counts


def _summed(entries: Iterable[tuple[object, object]]) -> dict[str, float]:
    counts: dict[str, float] = {}
    for word, count in entries:
        if not isinstance(count, Real) or not 0 <= float(count) < math.inf:
            raise InputError(f"The frequency of {word!r} must be 0 or more, not {count!r}.")
        key = " ".join(fold(str(word)))
        counts[key] = counts.get(key, 0) + float(count)
    return counts


def _entries(path: str, lines: list[str]) -> Iterable[tuple[str, float | None]]:
    """Return words and counts. Lines before the first count are a title or a header."""

    def refusal(number: int, fault: str = "cannot be read") -> InputError:
        return InputError(f"{path}, line {number}: {lines[number - 1]!r:.60} {fault}. {_LAYOUT}")

    named = _named_columns(lines)
    layout = _WORD_FIRST if named else None
    entries, gaps, line_of = [], set(), dict[str, int]()
    for number, typed in named or enumerate(lines, 1):
        line = typed.strip().rstrip(",; \t")
        if not line or line.startswith("#"):
            continue
        layout = layout or next((p for p in (_WORD_FIRST, _COUNT_FIRST) if p.fullmatch(line)), None)
        match = layout and layout.fullmatch(line)
        if match and not _FURTHER_CELL.search(match["word"]):
            entries.append(match.group("word", "count"))
            gaps.add(match["gap"].strip() or match["gap"])
            line_of.setdefault(match["count"], number)
        elif match or (layout and fold(re.sub(UNSIGNED, "", line))):  # A sign's count is skipped.
            raise refusal(number)
    if not entries:
        raise InputError(f"{path} has no counts. {_LAYOUT}")
    for count, number in line_of.items():
        if any(gap in count for gap in gaps):  # Then it may be two cells.
            raise refusal(number)
    marked = [count for count in line_of if "." in count or "," in count]
    if 0 < len(marked) < len(line_of) and all(map(is_doubtful, marked)):
        raise refusal(line_of[marked[0]], "may be a decimal or thousands")
    thousands = thousands_mark(path, map(str.encode, marked), b"\t")
    values = {count: as_number(count, thousands) for count in line_of}
    return ((word, values[count]) for word, count in entries)


def _named_columns(lines: list[str]) -> list[tuple[int, str]]:
    """Return the word and count of each line below a header that names those two columns."""
    for top, line in enumerate(lines[:_HEADER_LINES], 1):
        delimiter = max("\t;, ", key=line.__contains__)
        names = [name.strip(' "').casefold() for name in line.split(delimiter)]
        word, count = ([names.index(n) for n in usual if n in names] for usual in _HEADERS)
        if word and count:
            rows = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
            if delimiter in "\t ":  # where a quotation mark is a word like any other
                rows = csv.reader(lines[top:], rows.dialect, quoting=csv.QUOTE_NONE)
            padded = (row + [""] * len(names) for row in rows)
            return [(n, f"{r[word[0]]}\t{r[count[0]]}") for n, r in enumerate(padded, top + 1)]
    return []
