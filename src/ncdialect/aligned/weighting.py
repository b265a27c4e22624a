"""How many bits each sound should cost.

Costs are chosen for what a shared sound tells about two sites, not for the shortest output.
`benchmarks/constants.py` tests the constants with each atlas left out in turn.
"""

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, first_largest
from ncdialect.aligned.records import SYMBOL_BITS

# Large beside the fraction of a bit that every symbol costs, which tells nothing.
_SCALE_BITS = 64.0
# A change that fills this share of one position, and no other, counts as happening once.
_LONE_CHANGE = 0.2
# What a position costs even where all sites agree.
_LEAST_BITS_PER_POSITION = 0.4
# Where sites hardly differ, words must still cost enough that one change is a small part of all.
_LEAST_BITS_PER_WORD = 8.0


@attrs.frozen
class Weighting:
    """The constants of a cost model.

    `commonness` is how fast a sound's cost falls as more sites have it. Sounds rarer than
    `rare_share` are discounted, as many are slips. `regularity` is how fully the words that show
    one change divide its weight. No sound outweighs `most_words` average words.
    `contrast` is the extra cost of a change.
    """

    commonness: float
    rare_share: float
    regularity: float
    most_words: float
    contrast: float

    def bits(self, features: Ints, share: Floats, n_parts: int) -> tuple[Floats, Floats]:
        """Return each feature's cost, and what it adds to the cost of a change to or from it."""
        position = features >> SYMBOL_BITS
        rarity = 1 - share
        telling = rarity ** (self.commonness - 1) * share / (share + self.rare_share)
        weight = telling * self._novelty(features, share)[position]
        spread = share * rarity
        weight *= _SCALE_BITS * (telling @ spread) / (weight @ spread or 1)
        text_bits = weight @ spread + _LEAST_BITS_PER_POSITION * share.sum()
        capped = np.minimum(
            weight, self.most_words * text_bits / n_parts / np.maximum(rarity, 1e-9)
        )
        # What the cap takes is spread over all symbols, or words would shrink along with it.
        shortfall = max(_LEAST_BITS_PER_WORD * n_parts - text_bits, 0) + (weight - capped) @ spread
        weight, padding = capped, shortfall / share.sum()
        if not self.contrast:
            return weight * rarity + padding, np.zeros(len(share))
        # Centred on the atlas: two sites that agree no more than chance save nothing.
        chance = np.bincount(position, weight * share**2)[position]
        contrast = self.contrast * (weight * share - chance / 2)
        return np.maximum(weight - 2 * contrast, 0) + padding, contrast

    def _novelty(self, features: Ints, share: Floats) -> Floats:
        """Weigh each position by how seldom its changes recur in the rest of the text.

        A regular change shows in dozens of words but happened once.
        """
        position, symbol = np.divmod(features, 1 << SYMBOL_BITS)
        commonest = first_largest(share, position)
        usual = np.zeros(position[-1] + 1, np.int64)
        usual[position[commonest]] = symbol[commonest]
        changed = np.where(symbol == usual[position], 0, share)
        change = np.unique(usual[position] << SYMBOL_BITS | symbol, return_inverse=True)[1]
        weight = (1 + np.bincount(change, changed) / _LONE_CHANGE)[change] ** -self.regularity
        novelty: Floats = np.divide(
            np.bincount(position, weight * changed), np.bincount(position, changed) + 1e-12
        )
        return novelty


NORMAL = Weighting(commonness=1.5, rare_share=0.2, regularity=1.0, most_words=0.75, contrast=0.0)
CONTRASTIVE = Weighting(
    commonness=1.5, rare_share=0.0, regularity=0.7, most_words=10, contrast=1.15
)
