"""The texts of models that were saved in format 1, which must keep giving the same distances.

Such a word has a symbol in every column and no other feature, and variants fill six slots.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ncdialect._util.arrays import Ints, offsets, ranges
from ncdialect.data.cells import DistinctCells
from ncdialect.methods.aligned.records import READINGS, SYMBOL_BITS
from ncdialect.methods.aligned.store import CellStore, Mixes, WordFeatures

_SLOTS = 6
# Its lengths are in 1/256 bit for each slot, so a slot is this many readings.
_READINGS_PER_SLOT = READINGS // 256


def saved_store(values: Mapping[str, Any]) -> CellStore:
    """Return the texts that a file holds as a row of symbols for each word."""
    widths, part = values["widths"], values["word_part"]
    position = ranges(offsets(widths)[part], widths[part])
    keys = position << SYMBOL_BITS | values["alphabet"][values["codes"]]
    features, feature = np.unique(keys, return_inverse=True)
    words = WordFeatures(widths, features, part, offsets(widths[part]), feature)
    return _store(words, values["mixes"], values["cells"])


def new_store(words: WordFeatures, cells: DistinctCells) -> CellStore:
    """Return the texts of new sites. Of more than six variants, an even spread is kept."""
    variants = offsets(cells.member_count)[cells.mix_bounds, None]
    chosen = variants[:-1] + np.diff(variants, axis=0) * (2 * np.arange(_SLOTS) + 1) // (2 * _SLOTS)
    return _store(words, np.repeat(cells.member_word, cells.member_count)[chosen], cells.cell)


def _store(words: WordFeatures, slots: Ints, cells: Ints) -> CellStore:
    """Build a store from the word in each slot of each mix. `slots` is mixes × 6."""
    bounds = np.arange(len(slots) + 1) * _SLOTS
    mixes = Mixes(bounds, slots.ravel(), np.full(slots.size, _READINGS_PER_SLOT))
    return CellStore.of_words(words, mixes, cells, _SLOTS * _READINGS_PER_SLOT)
