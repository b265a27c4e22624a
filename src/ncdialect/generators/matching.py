"""Find an atlas's items in running text, whatever the case and punctuation."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Ints, offsets, ranges
from ncdialect._util.labels import NameIndex, as_names
from ncdialect.errors import InputError

Spellings = Mapping[str, str | Sequence[str]]
_JOINERS = "-‐‑\u00ad'’ʼ\u200c\u200d"
_DROPPED, _SPACE, _IN_CONTEXT, _UNSEEN = 0, ord(" "), sys.maxunicode + 1, sys.maxunicode + 2
_BUCKETS = 1 << 16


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
    given = {index[item]: as_names(spellings[item]) for item in spellings if item in index}
    if spellings and not given:
        raise InputError(
            f"spellings maps the atlas's items, such as {items[0]!r}, to the corpus's words; "
            f"but none of its keys, such as {next(iter(spellings))!r}, is an item."
        )
    phrases = {
        (item, tuple(fold(spelling)))
        for item, name in enumerate(items)
        for spelling in given.get(item, [name])
    }
    return sorted(phrase for phrase in phrases if phrase[1])


class _Vocabulary:
    """Numbers some words from 1, and finds them in text with array operations, as `fold` would.

    A dict would serve a small text, but a real corpus has millions of distinct tokens.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._folded = np.full(sys.maxunicode + 1, _UNSEEN, np.uint32)
        self._lengths = np.array([-1, *map(len, words)])
        self._letters = _code_points("".join(words) + " ")
        self._starts = offsets(np.maximum(self._lengths, 0))
        buckets = _buckets(self._letters, self._starts[1:-1], self._lengths[1:])
        self._in_bucket = np.bincount(buckets, minlength=_BUCKETS)
        self._bucket_starts = offsets(self._in_bucket)
        self._by_bucket = np.argsort(buckets) + 1

    def numbers(self, text: str) -> Ints:
        """Return the number of each word of a text, or 0."""
        letters = self._fold(f" {text} ".replace("--", " "))
        edges = np.flatnonzero(np.diff(letters != _SPACE)) + 1
        starts, lengths = edges[::2], edges[1::2] - edges[::2]
        buckets = _buckets(letters, starts, lengths)
        n_candidates = self._in_bucket.take(buckets)
        at = np.flatnonzero(n_candidates)
        word = self._by_bucket[ranges(self._bucket_starts[buckets[at]], n_candidates[at])]
        at = np.repeat(at, n_candidates[at])
        as_long = self._lengths[word] == lengths[at]
        at, word = at[as_long], word[as_long]
        found = letters[ranges(starts[at], lengths[at])]
        wanted = self._letters[ranges(self._starts[word], lengths[at])]
        same = np.logical_and.reduceat(found == wanted, offsets(lengths[at])[:-1])
        numbers = np.zeros(len(starts), np.intp)
        numbers[at[same]] = word[same]
        return numbers

    def _fold(self, text: str) -> Ints:
        letters = self._look_up(_code_points(text))
        if letters.max() == _IN_CONTEXT:
            points = _code_points(unicodedata.normalize("NFC", text.casefold()))
            letters = self._look_up(points)
            letters = np.where(letters == _IN_CONTEXT, points, letters)
        return letters if letters.all() else letters[letters != _DROPPED]

    def _look_up(self, points: Ints) -> Ints:
        letters = self._folded.take(points)
        if letters.max() < _UNSEEN:
            return letters
        for point in np.unique(points[letters == _UNSEEN]).tolist():
            self._folded[point] = _folded_alone(chr(point))
        return self._folded.take(points)


def _folded_alone(character: str) -> int:
    """Fold a character, unless it is one like ß or an accent, which changes the text's length."""
    folded = unicodedata.normalize("NFC", character.casefold())
    joins_on = unicodedata.category(character)[0] == "M" or "\u1100" <= character <= "\u11ff"
    if joins_on or len(folded) > 1:
        return _IN_CONTEXT
    return ord(folded.translate(_LETTERS) or chr(_DROPPED))


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _buckets(letters: Ints, starts: Ints, lengths: Ints) -> Ints:
    """Hash words by their length and three of their letters."""
    key = lengths
    for at in (starts, starts + (lengths >> 1), starts + lengths - 1):
        key = key * 53 + letters.take(at)
    return key & (_BUCKETS - 1)


def find_items(chunks: Iterable[str], items: Sequence[str], spellings: Spellings) -> Iterator[Ints]:
    """Yield, for each chunk of text, the positions of the items that occur in it, in order."""
    phrases = phrases_of(items, spellings)
    vocabulary = sorted({word for _, phrase in phrases for word in phrase})
    numbers = {word: number for number, word in enumerate(vocabulary, 1)}
    # A phrase is found by its last word, and checked backwards, so it may span two chunks.
    phrases.sort(key=lambda phrase: phrase[1][-1])
    longest = max((len(phrase) for _, phrase in phrases), default=1)
    backwards = np.zeros((len(phrases), longest), np.intp)
    for row, (_, phrase) in zip(backwards, phrases, strict=True):
        row[: len(phrase)] = [numbers[word] for word in reversed(phrase)]
    owner = np.array([item for item, _ in phrases], np.min_scalar_type(len(items)))
    endings = np.bincount(backwards[:, 0], minlength=len(vocabulary) + 1)
    first_with_ending = offsets(endings)
    known_words = _Vocabulary(vocabulary)
    words = np.zeros(longest, np.intp)
    for chunk in chunks:
        fresh = known_words.numbers(chunk)
        words = np.concatenate([words[-longest:], fresh])
        known = np.flatnonzero(fresh)
        candidates = ranges(first_with_ending[fresh[known]], endings[fresh[known]])
        ends = np.repeat(known + longest, endings[fresh[known]])
        for back in range(1, longest):
            wanted = backwards[candidates, back]
            agrees = (wanted == 0) | (wanted == words[ends - back])
            candidates, ends = candidates[agrees], ends[agrees]
        yield owner[candidates]
