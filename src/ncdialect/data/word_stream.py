"""Running texts as one array of word numbers, with no Python object for each use of a word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Floats, Ints, offsets, owners, ranges, unique_below
from ncdialect._util.pieces import PADDING, hash_pieces, number_hashes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

STRETCHES = 20
"""A text is resampled in this many stretches of equal length."""
Bytes = NDArray[np.uint8]

_LONGEST_WORD = 200
"""Bytes past these are left out, as hashing takes a step for every eight."""
_KEPT = " \n↗↘↑↓‿"  # IPA's intonation and linking count as symbols or punctuation in Unicode.
_APOSTROPHES = "'’‘`´"
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_NUMBER = re.compile(r"[0-9](?<!\S.)[0-9]*(?!\S)")  # such as a time, but not the tone in ma55
_SYLLABLES_FROM = "\u3040"
_LONGEST_MEAN_WORD = 20


def unit_of(sample: str) -> int:
    """Return how many characters stand in for a word in such text, or 0 if spaces part its words.

    >>> unit_of("ker ska me prate om"), unit_of("我哋去邊度"), unit_of("kɛʁskameprɑtəɔmidɑːɡdɑː")
    (0, 2, 4)
    """
    letters, unspaced = sum(map(str.isalpha, sample)), _UNSPACED.findall(sample)
    if 2 * len(unspaced) > letters:
        return 2 if sorted(unspaced)[len(unspaced) // 2] >= _SYLLABLES_FROM else 4
    return 4 * (letters > _LONGEST_MEAN_WORD * len(sample.split()))


def without_case_or_punctuation(text: str) -> str:
    """Return text in lower case, without punctuation or numbers. IPA's letters and marks all stay.

    >>> without_case_or_punctuation("Don't,ˈtʰaːŋ˥˩!")
    'dont ˈtʰaːŋ˥˩ '
    """
    kinds = {mark: unicodedata.category(mark) for mark in set(text).difference(_KEPT)}
    silent = [mark for mark, kind in kinds.items() if kind == "Cf" or mark in _APOSTROPHES]
    parting = [m for m, kind in kinds.items() if kind[0] not in "LMN" and kind not in ("Sk", "Co")]
    for marks, replacement in (silent, ""), (parting, " "):
        if marks:
            text = re.sub(f"[{re.escape(''.join(marks))}]", replacement, text)
    folded = unicodedata.normalize("NFC", text).replace("İ", "i").casefold()
    return _NUMBER.sub("", unicodedata.normalize("NFC", folded))


def split_words(texts: Sequence[bytes], unit: int) -> tuple[list[str], list[Ints]]:
    """Return the distinct words of some UTF-8 texts, and each text as their numbers.

    With a `unit`, every run of that many characters is a word.

    >>> words, rows = split_words([b"Ja, ja-ja", b"nei ... JA"], 0)
    >>> words, [row.tolist() for row in rows]
    (['ja', 'nei'], [[0, 0, 0], [1, 0]])
    >>> split_words(["我哋, 去".encode()], 2)[0]
    ['我哋', '哋去']
    """
    if unit:
        words, rows = _numbered(_runs(text, unit) for text in texts)
        return words.splitlines(), rows
    # Each distinct token, on a line of its own, is tidied once. It may give no word, or several.
    tokens, rows = _numbered(map(_between_spaces, texts))
    data, starts, sizes = _between_spaces(without_case_or_punctuation(tokens).encode())
    words, (word,) = _numbered([(data, starts, sizes)])
    first_word = np.append(0, np.searchsorted(starts, np.flatnonzero(data == ord("\n"))))
    n_words = np.diff(first_word)
    return words.splitlines(), [word[ranges(first_word[row], n_words[row])] for row in rows]


def _between_spaces(text: bytes) -> tuple[Bytes, Ints, Ints]:
    """Return a text's padded bytes, and the start and size of each token in them."""
    data = np.frombuffer(b"".join([b" ", text, bytes(PADDING)]), np.uint8)
    edges = np.flatnonzero(np.diff(data > ord(" "))) + 1
    starts, ends = edges[::2], edges[1::2]
    for token in np.flatnonzero(ends - starts > _LONGEST_WORD).tolist():
        ends[token] = starts[token] + _LONGEST_WORD
        while _continues(data[ends[token]]):
            ends[token] -= 1
    return data, starts, ends - starts


def _runs(text: bytes, unit: int) -> tuple[Bytes, Ints, Ints]:
    """Return a tidied text's padded bytes, and the start and size of each run of characters."""
    letters = "".join(without_case_or_punctuation(text.decode()).split()).encode()
    data = np.frombuffer(letters + bytes(PADDING), np.uint8)
    bounds = np.flatnonzero(~_continues(data[: len(letters) + 1]))
    unit = max(1, min(unit, len(bounds) - 1))
    return data, bounds[:-unit], bounds[unit:] - bounds[:-unit]


def _continues(data: Bytes) -> NDArray[np.bool_]:
    """Tell the bytes that lie inside a UTF-8 character."""
    inside: NDArray[np.bool_] = data >> 6 == 0b10
    return inside


def _numbered(texts: Iterable[tuple[Bytes, Ints, Ints]]) -> tuple[str, list[Ints]]:
    """Return the distinct pieces of some texts, a line each, and each text as their numbers."""
    hashes, lines, rows = [], [], []
    for data, starts, sizes in texts:  # One text's arrays stay in the processor's cache.
        keys = hash_pieces(data, starts, sizes)
        first, row = number_hashes(keys)
        hashes.append(keys[first])
        lines.append((data, starts[first], sizes[first]))
        rows.append(row)
    first, number = number_hashes(np.concatenate(hashes))
    bounds = offsets(np.array(list(map(len, hashes))))
    news = np.split(first, np.searchsorted(first, bounds[1:-1]))
    joined = b"".join(
        _lines(data, starts[new - start], sizes[new - start])
        for (data, starts, sizes), new, start in zip(lines, news, bounds[:-1], strict=True)
    )
    return joined.decode(), [number[at:][row] for at, row in zip(bounds[:-1], rows, strict=True)]


def _lines(data: Bytes, starts: Ints, sizes: Ints) -> bytes:
    lines = data[ranges(starts, sizes + 1)]
    lines[np.cumsum(sizes + 1) - 1] = ord("\n")
    return lines.tobytes()


@attrs.frozen(eq=False, slots=False)
class Vocabulary:
    """Distinct words, and the features that each brings: itself, its letters and their pairs."""

    words: Sequence[str]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    @cached_property
    def letters(self) -> tuple[list[str], "csr_array[np.float64]"]:
        """The letters and pairs of letters, and their counts as words × those. `_` is an edge.

        >>> names, counts = Vocabulary(["aa"]).letters
        >>> dict(zip(names, counts.toarray()[0].tolist()))
        {'_a': 1.0, 'a_': 1.0, 'aa': 1.0, 'a': 2.0}
        """
        from scipy.sparse import csr_array

        joined = "_".join(["", *self.words, ""]).encode("utf-32-le", "surrogatepass")
        points = np.frombuffer(joined, "<u4")
        used, code = unique_below(points, int(points.max()) + 1)
        code, size = code.astype(np.int64), len(used)
        # Row i is the pair that starts at character i, and then that character alone.
        keys = np.stack([code[:-1] * size + code[1:], size * size + code[:-1]], axis=1)
        is_letter = points[:-1] != ord("_")
        found, feature = unique_below(
            keys[np.c_[np.ones_like(is_letter), is_letter]], size**2 + size
        )
        alphabet = [*map(chr, used.tolist()), ""]
        names = [alphabet[key // size] + alphabet[key % size] for key in found.tolist()]
        bounds = offsets(2 * np.fromiter(map(len, self.words), np.intp) + 1)
        shape = len(self.words), len(names)
        return names, csr_array((np.ones(len(feature)), feature, bounds), shape=shape)


@attrs.frozen(eq=False, slots=False)
class WordStream:
    """Text `t` is the words `word[bounds[t]:bounds[t + 1]]` of the vocabulary.

    In a script without spaces, every run of `unit` characters counts as a word. A resample
    has an `origin`: the stretches that it was drawn from, and how often each.
    """

    vocabulary: Vocabulary
    _word: Ints | None
    bounds: Ints
    unit: int
    origin: "tuple[WordStream, Ints] | None" = None
    _last_sums: list[Any] = attrs.field(factory=lambda: [None, None], init=False)
    """The words and letters last counted, and the sparse map from a draw to their counts."""

    @classmethod
    def of(cls, texts: Sequence[bytes], unit: int) -> "WordStream":
        words, rows = split_words(texts, unit)
        bounds = offsets(np.array(list(map(len, rows)), np.intp))
        return cls(Vocabulary(words), np.concatenate(rows), bounds, unit)

    @cached_property
    def word(self) -> Ints:
        """The words of all texts. Most resamples are only counted, and never need them."""
        if self.origin is None:
            return cast(Ints, self._word)
        stretches, times = self.origin
        return stretches.take(owners(times)).word

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def counts(self) -> "csr_array[np.float64]":
        """How often each text has each word, as texts × words."""
        from scipy.sparse import csr_array

        rows = [
            np.unique(row, return_counts=True) for row in np.split(self.word, self.bounds[1:-1])
        ]
        words, times = map(np.concatenate, zip(*rows, strict=True))
        bounds = offsets(np.array([len(row) for row, _ in rows]))
        shape = len(rows), len(self.vocabulary.words)
        return csr_array((times.astype(float), words, bounds), shape=shape)

    @cached_property
    def shares(self) -> Floats:
        """Each word's mean share of a text."""
        return np.asarray(self.counts.T @ (1 / self.lengths / len(self.lengths)))

    def commonest(self, most: int) -> list[str]:
        """Return the words with the highest mean share of a text. Ties go by spelling."""
        return leading(self.vocabulary.words, self.shares, most)

    def take(self, texts: Ints) -> "WordStream":
        """Return some of the texts."""
        lengths = self.lengths[texts]
        word = self.word[ranges(self.bounds[texts], lengths)]
        return attrs.evolve(self, word=word, bounds=offsets(lengths), origin=None)

    def drawn(self, times: Ints) -> "WordStream":
        """Repeat each stretch of each text, given how often as texts × `STRETCHES`."""
        stretches, counts = self._stretches, times.ravel()
        bounds = offsets((stretches.lengths * counts).reshape(times.shape).sum(axis=1))
        return attrs.evolve(self, word=None, bounds=bounds, origin=(stretches, counts))

    def join(self, row: int, weights: Ints) -> bytes:
        """Return the bytes of one text, as `Texts` asks of its store."""
        own = self.word[self.bounds[row] : self.bounds[row + 1]].tolist()
        words = map(self.vocabulary.words.__getitem__, own)
        text = "".join(word[0] for word in words) if self.unit else " ".join(words)
        return text.encode() * int(weights[0])

    def counts_of(self, words: Sequence[str], letters: Sequence[str] = ()) -> Floats:
        """Count some words, and then some letters and pairs of letters, as texts × those."""
        from scipy.sparse import csc_array

        if self.origin is None:
            return self._columns(words, letters).toarray()
        (stretches, times), width = self.origin, len(words) + len(letters)
        counted, sums = stretches._last_sums
        if counted != (wanted := (list(words), list(letters))):
            counts = stretches._columns(words, letters)  # stretches × width
            place = owners(np.diff(counts.indptr)) // STRETCHES * width + counts.indices
            shape = len(self.lengths) * width, len(times)
            sums = csc_array((counts.data, place, counts.indptr), shape=shape)
            stretches._last_sums[:] = wanted, sums
        return np.asarray(sums @ times).reshape(-1, width)

    @cached_property
    def _stretches(self) -> "WordStream":
        """Each stretch of each text as a text of its own, counted once for all resamples."""
        edges = self.lengths[:, None] * np.arange(STRETCHES + 1) // STRETCHES
        lengths = np.maximum(np.diff(edges), 1).ravel()  # In a tiny text, stretches share a word.
        word = self.word[ranges((self.bounds[:-1, None] + edges[:, :-1]).ravel(), lengths)]
        return WordStream(self.vocabulary, word, offsets(lengths), self.unit)

    def _columns(self, words: Sequence[str], letters: Sequence[str]) -> "csr_array[np.float64]":
        """Count some words and letters in each text. One that is unknown gets zeros."""
        from scipy.sparse import hstack

        counts, found = self.counts, [self.vocabulary.numbers.get(word, -1) for word in words]
        if letters:
            known, per_word = self.vocabulary.letters
            numbers = dict(zip(known, count(counts.shape[1])))
            found += [numbers.get(letter, -1) for letter in letters]
            counts = hstack([counts, counts @ per_word], "csr")
        places = np.array(found, np.intp)
        taken = counts[:, places]
        taken.data *= places[taken.indices] >= 0
        return taken


def leading(names: Sequence[str], shares: Floats, most: int) -> list[str]:
    """Return the names with the highest shares above 0, whatever order they came in."""
    shares = shares.astype(np.float32)  # so that sums in another order still tie
    least = np.sort(shares)[-most:][0]
    kept = np.flatnonzero((shares >= least) & (shares > 0)).tolist()
    ranked = sorted(zip((-shares[kept]).tolist(), map(names.__getitem__, kept), strict=True))
    return [name for _, name in ranked[:most]]
