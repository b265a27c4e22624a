"""How many bits each feature should cost.

Costs are chosen for what a shared feature tells about two sites, not for the shortest output.
`benchmarks/constants.py` tests the constants with each atlas left out in turn.
"""

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, ranges
from ncdialect.methods.aligned.census import COPY_REACH, Census
from ncdialect.methods.aligned.records import FIRST_COLUMN, WORD_END
from ncdialect.methods.aligned.store import CellStore

# Large beside the few bits that a code needs for every feature, which tell nothing.
_SCALE_BITS = 256.0
# Where sites hardly differ, words must still cost enough that one change is a small part of all.
_LEAST_BITS_PER_WORD = 128.0
_KEPT_AFTER_CUTS = 0.85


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
