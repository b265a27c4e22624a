"""The code lengths that the aligned compressor learns from an atlas.

Any lengths that satisfy Kraft's inequality are a code, and these are made to. They are whole
numbers of ticks, so sums are exact and do not depend on their order.
"""

import hashlib
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.aligned.grid import Grid
from ncdialect.aligned.records import SLOTS, SYMBOL_BITS
from ncdialect.aligned.weighting import Weighting

TICKS_PER_BIT = 256
TICKS_PER_BYTE = 8 * TICKS_PER_BIT

# A flag says whether a record repeats the previous text's, with odds of 127 to 1.
REPEATED_RECORD = 3
CHANGED_RECORD = 7 * TICKS_PER_BIT

# Of the probability at a position, the symbols seen there get at most the first share, and an
# escape to any other symbol gets the second. After another text, the rest goes to copying it.
_SEEN_MASS = 3 / 4
ESCAPE_BITS = 6


class Lengths(NamedTuple):
    """Code lengths in ticks, for some features.

    A symbol costs `alone` in a first text. After a text with the same symbol it costs `copied`.
    After another symbol it costs `alone` plus the `contrast` of both.
    """

    alone: Ints
    copied: Ints
    contrast: Ints

    @property
    def gain(self) -> Ints:
        """What a match saves, compared with a change."""
        return self.alone - self.copied + 2 * self.contrast


@attrs.frozen(eq=False, slots=False)
class CodeBook:
    """The lengths of the sorted `features` that were seen, then of an unseen one per position."""

    widths: Ints
    features: Ints
    lengths: Lengths

    def look_up(self, features: Ints) -> Lengths:
        place = np.searchsorted(self.features, features)
        seen = self.features.take(place, mode="clip") == features
        place = np.where(seen, place, len(self.features) + (features >> SYMBOL_BITS))
        return Lengths(*(column[place] for column in self.lengths))

    @cached_property
    def digest(self) -> str:
        arrays = np.concatenate([self.widths, self.features, *self.lengths]).astype("<i8")
        return hashlib.sha256(arrays.tobytes()).hexdigest()


def learn(grid: Grid, cells: Ints, weighting: Weighting) -> CodeBook:
    """Fit code lengths to the texts that have these cells."""
    features, share = _shares(grid, cells)
    bits, contrast = weighting.bits(features, share, int(np.count_nonzero(grid.widths)))
    lengths = _as_code(bits, contrast, features >> SYMBOL_BITS, int(grid.widths.sum()))
    return CodeBook(grid.widths, features, lengths)


def _shares(grid: Grid, cells: Ints) -> tuple[Ints, Floats]:
    """Return the features in use, and the share of its position's slots that each fills."""
    n_words = len(grid.word_part)
    uses = np.bincount(cells[cells >= 0], minlength=n_words + len(grid.mixes))
    slots = uses[:n_words] * SLOTS + np.bincount(
        grid.mixes.ravel(), np.repeat(uses[n_words:], SLOTS), n_words
    )
    features, feature = grid.features
    filled = np.bincount(feature, np.repeat(slots, np.diff(grid.bounds)))
    features, filled = features[filled > 0], filled[filled > 0]
    position = features >> SYMBOL_BITS
    return features, filled / np.bincount(position, filled)[position]


def _as_code(bits: Floats, contrast_bits: Floats, position: Ints, n_positions: int) -> Lengths:
    """Lengthen each position's codes until Kraft's inequality holds, alone and after any symbol."""
    contrast = np.rint(contrast_bits * TICKS_PER_BIT).astype(np.int64)
    lowest = np.zeros(n_positions, np.int64)
    np.minimum.at(lowest, position, contrast)

    def mass(lengths: Floats) -> Floats:
        return np.bincount(position, np.exp2(-lengths), n_positions).astype(np.float64)

    # Seen from the symbol of least contrast, the others are as cheap as they ever get.
    contrast_above = (contrast + lowest[position]) / TICKS_PER_BIT
    heaviest = np.maximum(np.maximum(mass(bits), mass(bits + contrast_above)), 1)
    alone = _ticks(bits + np.log2(heaviest / _SEEN_MASS)[position])
    changed = (alone + contrast + lowest[position]) / TICKS_PER_BIT
    others = (mass(changed)[position] - np.exp2(-changed)) * np.exp2(
        (lowest[position] - contrast) / TICKS_PER_BIT
    )
    escape = 2.0**-ESCAPE_BITS
    unseen = np.ones(n_positions, np.int64)
    return Lengths(
        np.append(alone, unseen * (ESCAPE_BITS + SYMBOL_BITS) * TICKS_PER_BIT),
        _ticks(-np.log2(1 - escape - np.append(others, unseen * _SEEN_MASS))),
        np.append(contrast, -lowest),
    )


def _ticks(bits: Floats) -> Ints:
    ticks: Ints = np.ceil(bits * TICKS_PER_BIT).astype(np.int64)
    return ticks
