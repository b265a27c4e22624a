"""What a collection of texts says of each feature: its usual rate, and how much it tells.

A feature is a word, a letter or a pair of letters. A text's profile has a number for each: how far
its rate lies above or below the others'. All profiles have the same size, so length drops out.
"""

import math
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.threads import one_blas_thread

PROFILE_SIZE = 512
"""The root of a profile's sum of squares: large, so that rounding to whole numbers costs little."""

# A feature's weight is its usual rate to this power: common ones are measured better.
_COMMONNESS = 1 / 6
# Rates must differ by this many standard deviations more than sampling alone would make them.
_MARGIN = 2
# The weight left to a feature whose rates differ no more than that, so that no profile is empty.
_LEAST_WEIGHT = 0.01
_FEWEST_EXPECTED = 2


class Norms(NamedTuple):
    """For each feature, its mean rate, its mean level and its weight."""

    rate: Floats
    level: Floats
    weight: Floats

    @classmethod
    def of(cls, counts: Floats, lengths: Ints) -> "Norms":
        """Learn from counts as texts × features, and each text's number of words."""
        usual = (counts / lengths[:, None]).mean(axis=0)
        # An empty text joins the mean. Otherwise two texts would always be each other's opposite.
        level = _levels(counts, lengths, usual).sum(axis=0) / (len(counts) + 1)
        return cls(usual, level, usual**_COMMONNESS * beyond_sampling(counts, lengths))

    def profiles(self, counts: Floats, lengths: Ints) -> Ints:
        """Return each text's profile, as texts × features."""
        profiles = _levels(counts, lengths, self.rate)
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
    levels: Floats = counts / lengths[:, None]
    levels /= usual
    levels += 1
    np.log2(levels, out=levels)
    return levels
