"""The words of running texts on the page: their rates, and their part in each distance."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ncdialect.analysis import Analysis
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import Transcripts
from ncdialect.report.distances import rounded_distances

_MOST_WORDS, _FEWEST_WORDS = 3000, 200
_MOST_RATES = 600_000


def rates_of(
    analysis: Analysis, texts: Transcripts, sites: Sequence[str], wanted: Iterable[str]
) -> dict[str, Any]:
    """Return how often each site has the commonest words and the `wanted` ones: words × sites."""
    stream = texts.words.take(texts.index.positions(sites))
    most = min(max(_MOST_RATES // len(sites), _FEWEST_WORDS), _MOST_WORDS)
    own = (analysis.texts or texts).words
    words = list(dict.fromkeys([*own.commonest(most), *wanted]))
    return {
        "names": words,
        "partial": len(words) < len(stream.vocabulary.words),
        "counts": stream.counts_of(words).T.astype(np.int64),
        "lengths": stream.lengths,
        "profiles": _profiles(analysis, words),
    }


def _profiles(analysis: Analysis, words: Sequence[str]) -> dict[str, Any] | None:
    """Return the words' numbers in each clustered text's profile, if the measure has profiles.

    A word's share of a distance is its squared difference, over the pair's total of those.
    """
    model, sites = analysis.model, analysis.matrix.labels
    if model is None or not hasattr(model.generator, "positions"):
        return None
    # A profile is its length in four bytes, and then its numbers. The last column is for no word.
    rows = [np.frombuffer(model.texts[site], "<i2", offset=4) for site in sites]
    profiles = np.pad(np.array(rows, float), ((0, 0), (0, 1)))
    place = {word: number for number, word in enumerate(model.generator.positions()[0])}
    shown = profiles[:, [place.get(word, -1) for word in words]].T
    squares = (profiles**2).sum(axis=1)
    totals = DistanceMatrix(sites, squares[:, None] + squares - 2 * profiles @ profiles.T)
    return {"numbers": (shown - shown.min()).astype(np.int64), "totals": rounded_distances(totals)}
