"""The code that the aligned compressor learns from an atlas.

In a first text, a word is coded as its features, with `WORD_END` last. After another text, a flag
says whether the cell is the same. If not, a bit for each feature of the other word says whether it
is kept, and the new features follow. A size is the mean over a text's readings.

Any lengths that satisfy Kraft's inequality are a code, and these are made to. They are whole bits,
so a size is a whole number of ticks, and sums are exact in any order.

Costs are chosen for what a shared feature tells about two sites, not for the shortest output.
`benchmarks/constants.py` tests the constants with each atlas left out in turn.
"""

import hashlib
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, ranges
from ncdialect.methods.aligned.census import (
    COPY_REACH,
    Census,
    nameless_hashes,
    site_weights,
    take_census,
)
from ncdialect.methods.aligned.records import FIRST_COLUMN, READINGS, SYMBOL_BITS, WORD_END
from ncdialect.methods.aligned.store import CellStore

# Large beside the few bits that a code needs for every feature, which tell nothing.
_SCALE_BITS = 256.0
# Where sites hardly differ, words must still cost enough that one change is a small part of all.
_LEAST_BITS_PER_WORD = 128.0
_KEPT_AFTER_CUTS = 0.85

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


@attrs.frozen
class Weighting:
    """The constants of the cost model.

    Attributes:
        rarity: The power of −log(share), by which a rarer feature costs more.
        doubt: A feature that this many sites have costs half, as the rarest are often slips.
        regularity: How steeply the words that show one change divide its weight.
        whole_word: The weight of a whole word, beside 1 for a symbol in a column.
        pairs: The same for a pair of sound classes.
        most_per_item: No item costs more, on average, than this many typical items.
        most_per_cell: No site's cell costs much more than this many average cells.
        copy_reach: Sites share their weight if they differ by less than this part of the usual.
    """

    rarity: float = 1.3
    doubt: float = 3.0
    regularity: float = 2.0
    whole_word: float = 2.0
    pairs: float = 0.7
    most_per_item: float = 2.5
    most_per_cell: float = 2.5
    copy_reach: float = COPY_REACH

    def bits(self, store: CellStore, census: Census) -> Floats:
        """Return the cost of each of a store's features."""
        surprise = -np.log(np.where(census.sites > 0, census.share, 1))
        by_role = np.array([0, self.whole_word, self.pairs, self.pairs, 1]) * _SCALE_BITS
        bits = surprise**self.rarity * census.sites / (census.sites + self.doubt)
        bits *= by_role[census.role]
        bits *= self._novelty(bits, store, census)
        bits *= self._item_limits(bits, census)[census.part]

        is_end = (census.role == WORD_END) & (census.sites > 0)
        n_parts = max(np.count_nonzero(is_end), 1)
        word_bits = max((bits * census.share).sum() / n_parts, _LEAST_BITS_PER_WORD)
        bits *= _cell_limits(bits, self.most_per_cell * word_bits, store, census)
        # Where that takes much, the ends of all words make it up, or the cut would be in vain.
        least = max(_KEPT_AFTER_CUTS * word_bits, _LEAST_BITS_PER_WORD)
        bits[is_end] = max(least - (bits * census.share).sum() / n_parts, 0)
        return bits

    def _novelty(self, bits: Floats, store: CellStore, census: Census) -> Floats:
        """Weigh each feature by how seldom its change recurs, keeping the columns' total.

        A regular change, such as o to u, shows in dozens of words but happened once.
        """
        of_change = 1 / (1 + census.recurrence) ** self.regularity
        # To keep the usual symbol tells as much as the column's changes do.
        changed = census.share * census.is_change
        of_column = _ratio(
            np.bincount(census.column, of_change * changed), np.bincount(census.column, changed), 0
        )
        novelty = np.where(census.is_change, of_change, of_column[census.column])
        in_column = census.role == FIRST_COLUMN
        column_bits = bits * in_column
        expected = column_bits * census.share
        novelty *= expected.sum() / ((expected * novelty).sum() or 1)
        # A feature outside the columns is as novel as the cells that have it.
        of_cell = _ratio(store.per_cell(column_bits * novelty), store.per_cell(column_bits), 1)
        summed = store.per_feature(of_cell * census.cell_sites) / census.readings
        return np.where(in_column, novelty, _ratio(summed, census.sites, 1))

    def _item_limits(self, bits: Floats, census: Census) -> Floats:
        """Return the factor that holds each item to its limit.

        The limit falls with the item's length, so that a phrase counts as one typical item.
        """
        expected = np.bincount(census.part, bits * census.share)
        length = np.bincount(census.part, census.share)
        if not (varies := expected > 0).any():
            return np.ones(len(expected))
        allowed = self.most_per_item * _ratio(_lower_median(length[varies]), length, 1)
        limit = np.clip(allowed, 1, self.most_per_item) * _lower_median(expected[varies])
        factors: Floats = limit / np.maximum(expected, limit)
        return factors


def _cell_limits(bits: Floats, limit: float, store: CellStore, census: Census) -> Floats:
    """Return the factor for each feature that brings the costliest cells down to `limit`.

    A feature takes the mean of its sites' cuts, so one that others have too is hardly touched.
    """
    costs = store.per_cell(bits) / census.readings
    over = np.flatnonzero(costs > limit)
    cuts = (1 - limit / costs[over]) * census.cell_sites[over] / census.readings
    entries = ranges(store.bounds[over], store.sizes[over])
    of_entry = np.repeat(cuts, store.sizes[over]) * store.count[entries]
    return 1 - _ratio(np.bincount(store.feature[entries], of_entry, len(bits)), census.sites, 0)


def _ratio(above: Floats | Ints | float, below: Floats | Ints, otherwise: float) -> Floats:
    ratio: Floats = np.divide(
        above, below, out=np.full(len(below), float(otherwise)), where=below > 0
    )
    return ratio


def _lower_median(values: Floats | Ints) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2])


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


def learn(
    store: CellStore, weighting: Weighting, *, contrastive: bool = False, categories: bool = False
) -> CodeBook:
    """Fit a code to the texts of a store. How `categories` are named plays no part."""
    if categories:  # Code 1 for code 2 in several items is no regular change.
        weighting = attrs.evolve(weighting, regularity=0)
    hashes = nameless_hashes(store.cells, store.part) if categories else store.hashes
    census = take_census(store, site_weights(store.cells, hashes, weighting.copy_reach))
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
