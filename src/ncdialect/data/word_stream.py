"""Running texts as one array of word numbers, without case or punctuation."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets, owners, ranges, unique_below
from ncdialect.data.word_splitting import split_words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

STRETCHES = 20
"""A text is resampled in this many stretches of equal length."""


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
    word: Ints
    bounds: Ints
    unit: int
    origin: "tuple[Stretches, Ints] | None" = None

    @classmethod
    def of(cls, texts: Sequence[bytes], unit: int) -> "WordStream":
        words, rows = split_words(texts, unit)
        bounds = offsets(np.array(list(map(len, rows)), np.intp))
        return cls(Vocabulary(words), np.concatenate(rows), bounds, unit)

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

    def counts_of(self, words: Sequence[str]) -> Floats:
        """Count some words, as texts × those."""
        return self._counted(words, letters=False)

    def letter_counts_of(self, letters: Sequence[str]) -> Floats:
        """Count some letters and pairs of letters, as texts × those."""
        return self._counted(letters, letters=True)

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
        drawn = np.repeat(np.arange(len(counts)), counts).tolist()
        word = np.concatenate([stretches.pieces[stretch] for stretch in drawn])
        bounds = offsets((stretches.stream.lengths * counts).reshape(times.shape).sum(axis=1))
        return attrs.evolve(self, word=word, bounds=bounds, origin=(stretches, counts))

    def join(self, row: int, weights: Ints) -> bytes:
        """Return the bytes of one text, as `Texts` asks of its store."""
        own = self.word[self.bounds[row] : self.bounds[row + 1]].tolist()
        words = map(self.vocabulary.words.__getitem__, own)
        text = "".join(word[0] for word in words) if self.unit else " ".join(words)
        return text.encode() * int(weights[0])

    @cached_property
    def _stretches(self) -> "Stretches":
        edges = self.lengths[:, None] * np.arange(STRETCHES + 1) // STRETCHES
        lengths = np.maximum(np.diff(edges), 1).ravel()  # In a tiny text, stretches share a word.
        word = self.word[ranges((self.bounds[:-1, None] + edges[:, :-1]).ravel(), lengths)]
        stream = WordStream(self.vocabulary, word, offsets(lengths), self.unit)
        return Stretches(stream, np.split(word, stream.bounds[1:-1]))

    def _counted(self, names: Sequence[str], letters: bool) -> Floats:
        from scipy.sparse import csc_array

        if self.origin is None:
            return self._columns(names, letters).toarray()
        stretches, times = self.origin
        known, sums = stretches.sums.get(letters, ([], None))
        if sums is None or known != list(names):
            counts = stretches.stream._columns(names, letters)  # stretches × names
            place = owners(np.diff(counts.indptr)) // STRETCHES * len(names) + counts.indices
            shape = len(self.lengths) * len(names), len(times)
            sums = csc_array((counts.data, place, counts.indptr), shape=shape)
            stretches.sums[letters] = list(names), sums
        return np.asarray(sums @ times).reshape(-1, len(names))

    def _columns(self, names: Sequence[str], letters: bool) -> "csr_array[np.float64]":
        """Count some words or letters in each text. One that is unknown gets zeros."""
        if letters:
            known, per_word = self.vocabulary.letters
            counts, numbers = self.counts @ per_word, dict(zip(known, count()))
        else:
            counts, numbers = self.counts, self.vocabulary.numbers
        places = np.array([numbers.get(name, -1) for name in names], np.intp)
        taken = counts[:, places]
        taken.data *= places[taken.indices] >= 0
        return taken


@attrs.frozen(eq=False)
class Stretches:
    """Each stretch of each text as a text of its own, counted once for all resamples."""

    stream: WordStream
    pieces: list[Ints]
    sums: dict[bool, tuple[list[str], Any]] = attrs.field(factory=dict)
    """The words, and the letters, last counted, with the sparse map from a draw to their counts."""


def leading(names: Sequence[str], shares: Floats, most: int) -> list[str]:
    """Return the names with the highest shares above 0, whatever order they came in."""
    shares = shares.astype(np.float32)  # so that sums in another order still tie
    least = np.sort(shares)[-most:][0]
    kept = np.flatnonzero((shares >= least) & (shares > 0)).tolist()
    ranked = sorted(zip((-shares[kept]).tolist(), map(names.__getitem__, kept), strict=True))
    return [name for _, name in ranked[:most]]
