"""Find an atlas's items in running text, whatever the case and punctuation."""

import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ncdialect.arrays import Ints, offsets, ranges
from ncdialect.errors import InputError
from ncdialect.labels import NameIndex, as_names

Spellings = Mapping[str, str | Sequence[str]]
_JOINERS = "-‐‑\u00ad'’ʼ\u200c\u200d"
_REMEMBERED_TOKENS = 400_000


class _Letters(dict[int, str]):
    """A translation table that drops hyphens and apostrophes, and makes other signs spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_letter = unicodedata.category(character)[0] in "LMN"
        self[code] = "" if character in _JOINERS else character if is_letter else " "
        return self[code]


_LETTERS = _Letters()


def fold(text: str) -> list[str]:
    """Return the words of a text, without case or punctuation."""
    folded = unicodedata.normalize("NFC", text.casefold())
    if folded.isalpha() and "ʼ" not in folded:
        return [folded]
    return folded.replace("--", " ").translate(_LETTERS).split()


def phrases_of(items: Sequence[str], spellings: Spellings) -> list[tuple[int, tuple[str, ...]]]:
    """Return each item's position with each of its folded spellings, by default its name."""
    index = NameIndex(items, "item")
    own = {index[item]: as_names(spellings[item]) for item in spellings if item in index}
    if spellings and not own:
        raise InputError(
            f"spellings maps the atlas's items, such as {items[0]!r}, to the corpus's words; "
            f"but none of its keys, such as {next(iter(spellings))!r}, is an item."
        )
    phrases = {
        (item, tuple(fold(spelling)))
        for item, name in enumerate(items)
        for spelling in own.get(item, [name])
    }
    return sorted(phrase for phrase in phrases if phrase[1])


class _WordNumbers(dict[bytes, bytes]):
    """From a token to the packed numbers of its words. A word of no phrase is 0."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._numbers = numbers

    def __missing__(self, token: bytes) -> bytes:
        if len(self) >= _REMEMBERED_TOKENS:
            self.clear()
        words = fold(token.decode())
        self[token] = packed = array("I", [self._numbers.get(word, 0) for word in words]).tobytes()
        return packed


def find_items(
    chunks: Iterable[bytes], items: Sequence[str], spellings: Spellings
) -> Iterator[Ints]:
    """Yield, for each chunk of UTF-8, the positions of the items that occur in it, in order."""
    phrases = phrases_of(items, spellings)
    vocabulary = sorted({word for _, phrase in phrases for word in phrase})
    numbers = {word: number for number, word in enumerate(vocabulary, 1)}
    # A phrase is found by its last word, and checked backwards, so it may span two chunks.
    phrases.sort(key=lambda phrase: phrase[1][-1])
    longest = max((len(phrase) for _, phrase in phrases), default=1)
    backwards = np.zeros((len(phrases), longest), np.uintc)
    for row, (_, phrase) in zip(backwards, phrases, strict=True):
        row[: len(phrase)] = [numbers[word] for word in reversed(phrase)]
    owner = np.array([item for item, _ in phrases], np.min_scalar_type(len(items)))
    endings = np.bincount(backwards[:, 0], minlength=len(vocabulary) + 1)
    first_with_ending = offsets(endings)
    packed = _WordNumbers(numbers).__getitem__
    words = np.zeros(longest, np.uintc)
    for chunk in chunks:
        fresh = np.frombuffer(b"".join(map(packed, chunk.split())), np.uintc)
        words = np.concatenate([words[-longest:], fresh])
        known = np.flatnonzero(fresh)
        candidates = ranges(first_with_ending[fresh[known]], endings[fresh[known]])
        ends = np.repeat(known + longest, endings[fresh[known]])
        for back in range(1, longest):
            wanted = backwards[candidates, back]
            agrees = (wanted == 0) | (wanted == words[ends - back])
            candidates, ends = candidates[agrees], ends[agrees]
        yield owner[candidates]
