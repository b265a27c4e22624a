"""The code that the aligned compressor learns from an atlas.

In a first text, a word is coded as its features, with `WORD_END` last. After another text, a flag
says whether the cell is the same. If not, a bit for each feature of the other word says whether it
is kept, and the new features follow. A size is the mean over a text's readings.

Any lengths that satisfy Kraft's inequality are a code, and these are made to. They are whole bits,
so a size is a whole number of ticks, and sums are exact in any order.
"""

import hashlib
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.methods.aligned.census import Census, site_weights, take_census
from ncdialect.methods.aligned.records import READINGS, SYMBOL_BITS, WORD_END
from ncdialect.methods.aligned.store import CellStore
from ncdialect.methods.aligned.weighting import Weighting

# A tick is one bit in one reading.
TICKS_PER_BIT = READINGS
TICKS_PER_BYTE = 8 * TICKS_PER_BIT

# The flag gives odds of 127 to 1 that a record repeats the previous text's.
REPEATED_RECORD = 3 * TICKS_PER_BIT // 256
CHANGED_RECORD = 7 * TICKS_PER_BIT

# A part's known features share half of the probability. A quarter is an escape to any other, which
# is then spelt out as a position and a symbol. The last quarter ends a word in a second text.
_KNOWN_MASS = 1 / 2
ESCAPE_BITS = END_AGAIN_BITS = 2
UNKNOWN_BITS = ESCAPE_BITS + 2 * SYMBOL_BITS
KEEP_BITS = 1


class Lengths(NamedTuple):
    """Code lengths in bits, for some features.

    A feature costs `alone` in a first text. In a second it costs `copied` if both words have it,
    `contrast` if only the first has, and `alone + contrast` if only the second has.
    """

    alone: Ints
    copied: Ints
    contrast: Ints

    @property
    def gain(self) -> Ints:
        """What it saves that both words have a feature, and not each one of its own."""
        return self.alone - self.copied + 2 * self.contrast


@attrs.frozen(eq=False, slots=False)
class CodeBook:
    """The lengths of the sorted `features` that are known, then of an unknown one per position."""

    widths: Ints
    features: Ints
    lengths: Lengths

    def look_up(self, features: Ints) -> Lengths:
        """Return the lengths of any features."""
        if features is self.features:
            return Lengths(*(column[: len(features)] for column in self.lengths))
        place = np.searchsorted(self.features, features)
        known = self.features.take(place, mode="clip") == features
        place = np.where(known, place, len(self.features) + (features >> SYMBOL_BITS))
        return Lengths(*(column[place] for column in self.lengths))

    @cached_property
    def digest(self) -> str:
        """A hash of the whole code."""
        digest = hashlib.sha256()
        for array in (self.widths, self.features, *self.lengths):
            digest.update(np.ascontiguousarray(array, "<i8").data)
        return digest.hexdigest()


def learn(store: CellStore, weighting: Weighting, *, contrastive: bool = False) -> CodeBook:
    """Fit a code to the texts of a store."""
    census = take_census(store, site_weights(store.cells, store.hashes, weighting.copy_reach))
    bits = weighting.bits(store, census)
    bits, contrast = _centred(bits, census) if contrastive else (bits, np.zeros(len(bits)))
    # Lengthen each part's codes until Kraft's inequality holds.
    mass = np.bincount(census.part, np.exp2(-np.minimum(bits, 64)))
    alone = bits + np.log2(np.maximum(mass, _KNOWN_MASS) / _KNOWN_MASS)[census.part]
    copied = np.where(census.role == WORD_END, END_AGAIN_BITS, KEEP_BITS)
    known = np.ceil(np.maximum(alone, copied)), copied, KEEP_BITS + np.rint(contrast)
    is_known = census.sites > 0
    rows = slice(None) if is_known.all() else is_known
    lengths = [
        np.append(column[rows].astype(np.int64), np.full(store.widths.sum(), unknown))
        for column, unknown in zip(known, (UNKNOWN_BITS, KEEP_BITS, KEEP_BITS), strict=True)
    ]
    features = store.features if is_known.all() else store.features[is_known]
    return CodeBook(store.widths, features, Lengths(*lengths))


def _centred(bits: Floats, census: Census) -> tuple[Floats, Floats]:
    """Return `alone` and `contrast` such that two sites that agree only by chance save nothing.

    Having a feature of share p then saves about bits × (has − p) × (other has − p).
    """
    is_end = census.role == WORD_END
    contrast = bits * np.minimum(census.share, 1 / 2) * ~is_end
    alone = bits - 2 * contrast
    # Every word's end makes up for what two random words would lose.
    lost = (2 * contrast - bits * census.share) * census.share * ~is_end
    alone[is_end] += np.maximum(np.bincount(census.part, lost), 0)[census.part[is_end]]
    return alone, contrast
