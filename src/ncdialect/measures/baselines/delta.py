"""The baseline for running texts."""

from collections.abc import Mapping

import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.version import __version__
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import Transcripts


def cosine_delta(texts: Mapping[str, bytes | str], most_words: int = 2000) -> DistanceMatrix:
    """Measure running texts by Cosine Delta (Smith and Aldridge 2011), as stylometry does.

    Each word's rate is standardised over the texts, and two texts are 1 less the cosine of those
    scores apart. Case and punctuation are ignored.

    Args:
        texts: A running text for each site.
        most_words: How many of the commonest words are counted.

    Returns:
        Distances from 0 to 2.

    Raises:
        InputError: `texts` are no running texts, or one has no words.
    """
    texts = Transcripts.of(texts)
    words = texts.words.commonest(whole_number("most_words", most_words, 1))
    rates = texts.words.counts_of(words) / texts.words.lengths[:, None]
    spread = rates.std(axis=0)
    scores = (rates - rates.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    scores /= np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-12)
    values = np.maximum(1 - scores @ scores.T, 0)
    np.fill_diagonal(values, 0)
    settings = {"method": "cosine_delta", "most_words": most_words}
    settings["versions"] = {"ncdialect": __version__}
    return DistanceMatrix(texts.labels, values, settings=settings, sources=texts.sources)
