"""How often each item of an atlas occurs, in a corpus or in a frequency list."""

import csv
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.files import PathLike, Source
from ncdialect._util.tables import Tabular
from ncdialect.errors import InputError, listed
from ncdialect.generators.corpora import read_text
from ncdialect.generators.matching import Spellings, fold, phrases_of

_NUMBER = r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_WORD_FIRST = re.compile(rf'(?P<word>.*?[^\s,;])(?:\s*[,;]\s*|\s+)"?(?P<count>{_NUMBER})"?')
_COUNT_FIRST = re.compile(rf'"?(?P<count>{_NUMBER})"?(?:\s*[,;]\s*|\s+)(?P<word>.+)')
# A word with a number of its own beside it: a third column, or a count such as 1,234 or 1 234.
_FURTHER_NUMBER = re.compile(r'[\s,;]"?-?[\d.]+"?$|^"?[\d.]+"?[\s,;]')
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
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

    @classmethod
    def of(cls, frequencies: "Mapping[str, float] | PathLike | FrequencyList") -> "FrequencyList":
        """Take a mapping, or a file with a word and its count on each line, in either order."""
        if isinstance(frequencies, FrequencyList):
            return frequencies
        if isinstance(frequencies, str | os.PathLike):
            text, source = read_text(frequencies)
            return cls(_summed(_entries(Path(frequencies), text.splitlines())), (source,))
        if not hasattr(frequencies, "items"):
            raise InputError("frequencies must map words to counts, or be the path of such a list.")
        return cls(_summed(frequencies.items()))

    def of_items(self, items: Sequence[str], spellings: Spellings) -> Floats:
        """Return the frequency of each item: the sum over its spellings."""
        found = np.zeros(len(items))
        for item, phrase in phrases_of(items, spellings):
            found[item] += self.counts.get(" ".join(phrase), 0)
        return found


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


def _entries(path: Path, lines: list[str]) -> Iterator[tuple[str, float]]:
    """Yield words and counts. Lines before the first count are a title or a header."""
    named = _named_columns(lines)
    layout = _WORD_FIRST if named else None
    counts = set()
    for number, typed in named or enumerate(lines, 1):
        line = typed.strip().rstrip(",; \t")
        if not line or line.startswith("#"):
            continue
        layout = layout or next((p for p in (_WORD_FIRST, _COUNT_FIRST) if p.fullmatch(line)), None)
        if layout is None:
            continue
        match = layout.fullmatch(line)
        if match is None and not fold(re.sub(_NUMBER, "", line)):
            continue  # the count of a punctuation mark
        if match is None or "\t" in match["word"] or _FURTHER_NUMBER.search(match["word"]):
            raise InputError(f"{path}, line {number}: {line!r:.60} cannot be read. {_LAYOUT}")
        counts.add(match["count"])
        yield match["word"], float(match["count"])
    if not counts:
        raise InputError(f"{path} has no counts. {_LAYOUT}")
    dotted = sorted(count for count in counts if "." in count)
    if 0 < len(dotted) < len(counts) and all(map(_THOUSANDS.fullmatch, dotted)):
        raise InputError(f"{path}: {dotted[0]} may be a decimal or thousands. {_LAYOUT}")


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
