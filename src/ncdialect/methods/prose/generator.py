"""Texts of one size from running texts of any length."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import Floats
from ncdialect.data.saved import Saved
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.word_stream import WordStream, leading
from ncdialect.errors import InputError, listed, warn
from ncdialect.methods.prose.compressor import ProfileCompressor, written
from ncdialect.methods.prose.norms import Norms, are_samples_of_one

FEWEST_WORDS = 250


@attrs.frozen(eq=False)
class Features:
    """What a fitted generator keeps. The norms are those of the words, and then of the letters."""

    unit: int
    words: Sequence[str]
    letters: Sequence[str]
    norms: Norms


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
        stream = _running(texts).words
        names, per_word = stream.vocabulary.letters
        shares = np.asarray(per_word.T @ stream.shares)
        words, letters = stream.commonest(self.most_words), leading(names, shares, self.most_words)
        counts = _counts(stream, words, letters)
        if are_samples_of_one(counts, stream.lengths):
            warn(
                "These texts differ no more than samples of one text would, so their distances "
                "show mostly chance."
            )
        norms = Norms.of(counts, stream.lengths)
        return attrs.evolve(self, features=Features(stream.unit, words, letters, norms))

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
        counts = _counts(stream, features.words, features.letters)
        profiles = map(written, features.norms.profiles(counts, stream.lengths))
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
        norms = values.pop("norms")._asdict()
        return Saved("profile", {"most_words": self.most_words, **values, **norms})

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> "ProfileGenerator":
        """Rebuild a saved generator.

        Args:
            values: The values that `saved` gave.

        Returns:
            The fitted generator.
        """
        norms = Norms(*(values[name] for name in Norms._fields))
        features = Features(values["unit"], values["words"], values["letters"], norms)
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


def _counts(stream: WordStream, words: Sequence[str], letters: Sequence[str]) -> Floats:
    return np.hstack([stream.counts_of(words), stream.letter_counts_of(letters)])
