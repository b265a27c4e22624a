"""Texts of one size from running texts of any length.

A feature is a word, a letter or a pair of letters. A text's profile has a number for each: how far
its rate lies above or below the others'. All profiles have the same size, so length drops out.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.threads import one_blas_thread
from ncdialect.compressors.protocols import Saved
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.word_stream import WordStream, leading
from ncdialect.errors import InputError, listed, warn
from ncdialect.methods.prose.compressor import ProfileCompressor, written

PROFILE_SIZE = 512
"""The root of a profile's sum of squares: large, so that rounding to whole numbers costs little."""

# A feature's weight is its usual rate to this power: common ones are measured better.
_COMMONNESS = 1 / 6
# Rates must differ by this many standard deviations more than sampling alone would make them.
_MARGIN = 2
# The weight left to a feature whose rates differ no more than that, so that no profile is empty.
_LEAST_WEIGHT = 0.01
_FEWEST_EXPECTED = 2
FEWEST_WORDS = 250


@attrs.frozen(eq=False)
class Features:
    """What a fitted generator keeps: for each feature, its mean rate, mean level and weight.

    Those of the words come first, and then those of the letters.
    """

    unit: int
    words: Sequence[str]
    letters: Sequence[str]
    rate: Floats
    level: Floats
    weight: Floats

    @classmethod
    def of(cls, stream: WordStream, most_words: int) -> "Features":
        """Learn the commonest words and letters of some texts, and their usual rates."""
        names, per_word = stream.vocabulary.letters
        shares = np.asarray(per_word.T @ stream.shares)
        words, letters = stream.commonest(most_words), leading(names, shares, most_words)
        counts, lengths = stream.counts_of(words, letters), stream.lengths
        if are_samples_of_one(counts, lengths):
            warn(
                "These texts differ no more than samples of one text would, so their distances "
                "show mostly chance."
            )
        usual = (counts / lengths[:, None]).mean(axis=0)
        # An empty text joins the mean. Otherwise two texts would always be each other's opposite.
        level = _levels(counts, lengths, usual).sum(axis=0) / (len(counts) + 1)
        weight = usual**_COMMONNESS * beyond_sampling(counts, lengths)
        return cls(stream.unit, words, letters, usual, level, weight)

    def profiles(self, stream: WordStream) -> Ints:
        """Return each text's profile, as texts × features."""
        profiles = _levels(stream.counts_of(self.words, self.letters), stream.lengths, self.rate)
        profiles -= self.level
        profiles *= self.weight
        sizes = np.sqrt(np.einsum("ij,ij->i", profiles, profiles))
        profiles *= PROFILE_SIZE / np.maximum(sizes, 1e-12)[:, None]
        rounded: Ints = np.rint(profiles, out=profiles).astype(np.int16)
        return rounded


@one_blas_thread()
def beyond_sampling(counts: Floats, lengths: Ints) -> Floats:
    """Return the share of each feature's variation that the luck of sampling does not explain.

    The variation is Pearson's χ², which has the mean and variance below if all texts have one rate.
    Of two texts of 1,000 words, one with 40 uses against none tells much; 22 against 18, nothing:

    >>> beyond_sampling(np.array([[40.0, 22], [0, 18]]), np.array([1000, 1000])).round(2).tolist()
    [0.91, 0.01]
    """
    n_texts, totals, share = len(counts), counts.sum(axis=0), lengths / lengths.sum()
    chi_squared = _chi_squared(counts, lengths)
    mean = n_texts - 1
    variance = 2 * mean + ((1 / share).sum() - n_texts**2 - 2 * mean) / totals
    luck = mean + _MARGIN * np.sqrt(np.maximum(variance, 0))
    excess: Floats = np.maximum(1 - luck / np.maximum(chi_squared, luck + 1e-9), _LEAST_WEIGHT)
    return excess


def are_samples_of_one(counts: Floats, lengths: Ints) -> bool:
    """Tell whether the common features differ no more than by sampling, together and each alone."""
    common = counts[:, counts.sum(axis=0) * lengths.min() >= _FEWEST_EXPECTED * lengths.sum()]
    if len(common) < 2 or not common.size:
        return False
    chi_squared, degrees, tests = _chi_squared(common, lengths), len(common) - 1, common.shape[1]
    return bool(
        chi_squared.sum() < _rarely_passed(degrees * tests, 1)
        and chi_squared.max() < _rarely_passed(degrees, tests)
    )


def _rarely_passed(degrees: int, tests: int) -> float:
    """Return a χ² that any of so many tests passes at most once in a hundred times."""
    rarity = math.log(100 * tests)
    return degrees + 2 * math.sqrt(degrees * rarity) + 2 * rarity


def _chi_squared(counts: Floats, lengths: Ints) -> Floats:
    totals = counts.sum(axis=0)
    chi_squared: Floats = (lengths.sum() / lengths) @ counts**2 / totals - totals
    return chi_squared


def _levels(counts: Floats, lengths: Ints, usual: Floats) -> Floats:
    """Return 0 for a feature that is never used, 1 at the usual rate, and 2 at thrice that."""
    levels: Floats = np.divide(counts, lengths[:, None], order="C")
    levels /= usual
    used = np.flatnonzero(counts > 0)  # Most are not, and logarithms are slow.
    levels.ravel()[used] = np.log2(levels.take(used) + 1)
    return levels


@attrs.frozen
class ProfileGenerator:
    """Writes, for each running text, how much more or less it uses each word than the others do.

    Letters and pairs of letters count beside words, so that a sound change shows in rare words
    too. A feature weighs as much as its rates differ beyond what sampling would give.

    Args:
        most_words: How many of the commonest words are counted, and as many letters and pairs.
        features: What `fit` learned.

    Example:
        >>> import ncdialect as nd
        >>> texts, _ = nd.simulate_texts(n_sites=4)
        >>> nd.distances(texts, nd.ProfileGenerator(most_words=200)).settings["compressor"]
        {'name': 'profile'}
    """

    most_words: int = whole_setting(3000, 1, 50_000)
    features: Features | None = attrs.field(default=None, kw_only=True, repr=False)

    preferred_compressor = ProfileCompressor()
    takes_running_texts = True

    def fit(self, texts: Mapping[str, bytes | str]) -> "ProfileGenerator":
        """Learn the usual rates from a collection.

        Args:
            texts: A running text for each site.

        Returns:
            A generator that measures any text against this collection. A fitted one is itself.
        """
        if self.features:
            return self
        return attrs.evolve(self, features=Features.of(_running(texts).words, self.most_words))

    def generate(self, texts: Mapping[str, bytes | str]) -> Texts:
        """Write the profiles. An unfitted generator is fitted for this call.

        Args:
            texts: A running text for each site.

        Returns:
            A text of one size for each site.

        Raises:
            InputError: `texts` is an atlas, or a text has no words.
        """
        texts = _running(texts)
        features = self.fit(texts)._fitted
        stream = texts.words if texts.words.unit == features.unit else texts.in_units(features.unit)
        if short := [texts.labels[row] for row in np.flatnonzero(stream.lengths < FEWEST_WORDS)]:
            warn(
                f"{len(short)} of {len(texts)} texts have under {FEWEST_WORDS} words, which is too "
                f"few to place them surely: {listed(short)}."
            )
        profiles = map(written, features.profiles(stream))
        return Texts.from_parts(
            {label: {"profile": text} for label, text in zip(texts, profiles, strict=True)},
            settings={"name": "profile", "most_words": self.most_words, "drop": texts.drop},
            sources=texts.sources,
        )

    def describe(self, texts: Texts) -> str:
        """Say what is done to the texts, for a paper's methods.

        Args:
            texts: The collection. The same is done to any.

        Returns:
            A few sentences.
        """
        return (
            "Case and punctuation were ignored. Each text became a profile, of one size whatever "
            f"its length, of how far the rates of up to {self.most_words:,} common words, and of "
            "letters and pairs of letters, lie from those of the collection. A rate weighs as much "
            "as it varies beyond sampling."
        )

    def positions(self) -> tuple[Sequence[str], Sequence[str]]:
        """Name the numbers of a profile, for `explain_pair`.

        Returns:
            The words, and then the letters and pairs of letters, in which `_` is a word's edge.
        """
        return self._fitted.words, self._fitted.letters

    def saved(self) -> Saved:
        """Return the features and their norms."""
        values = attrs.asdict(self._fitted, recurse=False)
        return Saved("profile", {"most_words": self.most_words, **values})

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> "ProfileGenerator":
        """Rebuild a saved generator.

        Args:
            values: The values that `saved` gave.

        Returns:
            The fitted generator.
        """
        features = Features(*(values[name] for name in attrs.fields_dict(Features)))
        return cls(most_words=values["most_words"], features=features)

    @property
    def _fitted(self) -> Features:
        if self.features is None:
            raise InputError("This needs a fitted generator. Call fit(texts) first.")
        return self.features


def _running(texts: Mapping[str, bytes | str]) -> Transcripts:
    if not isinstance(texts, Mapping):
        raise InputError(
            f"ProfileGenerator takes running texts, as from read_texts, not {texts!r:.60}."
        )
    return Transcripts.of(texts)
