"""The words that set some running texts apart, by their rates."""

import attrs
import numpy as np

from ncdialect._util.arrays import Bools
from ncdialect.data.transcripts import Transcripts

_WORDS_SCORED = 3000


@attrs.frozen
class RateContrast:
    """A word's mean uses per thousand words, `inside` a group and `outside` it.

    `score` is the difference in standard errors. It is negative where the group avoids the word.
    `sites` counts the group's texts that have it.
    """

    item: str
    score: float
    inside: float
    outside: float
    sites: int


def contrast_rates(texts: Transcripts, inside: Bools, most: int | None) -> list[list[RateContrast]]:
    """Rank the common words for each cluster. `inside` is clusters × texts."""
    words, lengths = texts.words.commonest(_WORDS_SCORED), texts.words.lengths
    rates = texts.words.counts_of(words) / lengths[:, None]  # texts × words
    # The root of a rate varies by 1 / (4 × length) in sampling, whatever the rate. That is the
    # least spread there can be, and all that is known of it in a group of one.
    roots, sampling = np.sqrt(rates), 1 / (4 * lengths)
    tables = []
    for own in inside:
        errors = sum(
            (roots[side].var(0) + sampling[side].mean()) / side.sum() for side in (own, ~own)
        )
        scores = (roots[own].mean(axis=0) - roots[~own].mean(axis=0)) / np.sqrt(errors)
        here, there = (1000 * rates[side].mean(axis=0) for side in (own, ~own))
        users = np.count_nonzero(rates[own], axis=0)
        tables.append(
            [
                RateContrast(words[w], scores.item(w), here.item(w), there.item(w), users.item(w))
                for w in np.argsort(-np.abs(scores).round(9), kind="stable")[:most].tolist()
            ]
        )
    return tables
