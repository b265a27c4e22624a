"""How much each two cells of a part match: each feature's gain times the lesser of their counts.

    counts       p     b     a
    pa        1024     0  1024        With gains of 5, 9 and 2 bits, these
    pa/ba      512   512  1024        match in 5 × 512 + 2 × 1024 ticks.

Features that many cells have go through a matrix product. For the others it is quicker to list
the pairs of cells. Several parts are worked together, each in a slot of a padded array.
"""

import math
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Floats,
    Ints,
    offsets,
    ranges,
    run_starts,
    scrambled,
    split_keys,
)

# In the time that one pair of cells is listed, a product gets through this many entries of a table,
# or lays out this many counts.
_PRODUCT_PER_PAIR = 256
_COUNTS_PER_PAIR = 2
# Up to this many mixes, it is quickest to take the lesser counts one by one.
_FEW_MIXES = 24
_LEVEL_ENTRIES = 1_000_000


class Entries(NamedTuple):
    """That a cell has a feature in some readings. `cell` is its slot × `size` + its number."""

    cell: Ints
    feature: Ints
    readings: Ints


def matches(entries: Entries, gain: Floats, slot: Ints, shape: tuple[int, int]) -> Floats:
    """Return the tables, as slots × size × size. Their diagonals mean nothing.

    `shape` is (slots, size), and `gain` and `slot` have a value for each feature. The last cell of
    each slot must be empty.

    >>> cell, feature = np.array([0, 0, 1, 1, 1]), np.array([0, 2, 0, 1, 2])
    >>> entries = Entries(cell, feature, np.array([1024, 1024, 512, 512, 1024]))
    >>> float(matches(entries, np.array([5.0, 9.0, 2.0]), np.array([0, 0, 0]), (1, 3))[0, 0, 1])
    4608.0
    """
    holders, gain = _without_twins(entries, gain)
    most_rare = int(math.sqrt(shape[1] ** 2 / _PRODUCT_PER_PAIR + shape[1] / _COUNTS_PER_PAIR))
    tables = _by_product(entries, gain, holders > most_rare, slot, shape)
    _add_by_pairs(tables, entries, gain, holders * (holders <= most_rare))
    return tables


def _without_twins(entries: Entries, gain: Floats) -> tuple[Ints, Floats]:
    """Return each feature's number of cells and its gain. Of twins, one takes the gains of all.

    Twins are in the same readings of the same cells, as a sound and its letter often are. They are
    over a third of the features.
    """
    holders = np.bincount(entries.feature, minlength=len(gain))
    salt = scrambled(np.arange(entries.cell.max(initial=0) + 1)).view(np.int64).astype(float)
    hashes = np.bincount(entries.feature, salt.take(entries.cell) * entries.readings, len(gain))
    shared = np.flatnonzero(holders > 1)
    shared = shared[np.argsort(hashes[shared])]
    starts, summed = run_starts(hashes[shared].view(np.int64)), np.zeros_like(gain)
    summed[shared[starts]] = np.add.reduceat(gain[shared], starts)
    return holders * (summed != 0), summed


def _by_product(
    entries: Entries, gain: Floats, is_chosen: Bools, slot: Ints, shape: tuple[int, int]
) -> Floats:
    """Return the matches in the chosen features."""
    n_slots, size = shape
    chosen = np.flatnonzero(is_chosen)
    widths = np.bincount(slot[chosen], minlength=n_slots)
    number, width = ranges(np.zeros_like(widths), widths), int(widths.max())
    # counts: slots × features × cells. Features that are not chosen land in a last, weightless row.
    row = np.full(len(gain), width)
    row[chosen] = number
    counts = np.zeros((n_slots, width + 1, size), gain.dtype)
    # An entry's cell already counts its slot once.
    row_start = (slot * width + row) * size
    counts.ravel()[row_start.take(entries.feature) + entries.cell] = entries.readings
    weights = np.zeros((n_slots, width + 1, 1), gain.dtype)
    weights[slot[chosen], number, 0] = gain[chosen]

    # A word has its features in all readings, so the lesser count is the other cell's.
    weighted = (counts > 0).astype(gain.dtype)
    weighted *= weights
    tables: Floats = weighted.mT @ counts

    is_mix = np.zeros(n_slots * size, bool)
    is_mix[entries.cell[entries.readings < entries.readings.max(initial=0)]] = True
    mix_slot, mix = np.divmod(np.flatnonzero(is_mix), size)
    tables[mix_slot, mix] = tables[mix_slot, :, mix]
    # That leaves the pairs of two mixes.
    bounds = np.searchsorted(mix_slot, np.arange(n_slots + 1))
    for part in np.flatnonzero(np.diff(bounds) > 1).tolist():
        mixes, features = mix[bounds[part] : bounds[part + 1]], slice(widths[part])
        between = _between_mixes(counts[part, features].T[mixes], weights[part, features, 0])
        tables[part, mixes[:, None], mixes] = between
    return tables


def _between_mixes(counts: Floats, gain: Floats) -> Floats:
    """Return the matches for any `counts`, which are cells × features.

    The lesser of two counts is no product, but it is a sum of products over levels. If a feature's
    counts are 1 and 3, it is 1 if both reach 1, and 2 more if both reach 3.

    >>> _between_mixes(np.array([[1.0], [3.0], [3.0]]), np.array([10.0]))
    array([[10., 10., 10.],
           [10., 30., 30.],
           [10., 30., 30.]])
    """
    if len(counts) <= _FEW_MIXES:
        direct: Floats = np.minimum(counts[:, None], counts) @ gain
        return direct
    by_feature = counts.T.copy()
    heights = np.sort(by_feature, axis=1)
    rises = heights.copy()
    rises[:, 1:] -= heights[:, :-1]
    levels = np.flatnonzero(rises > 0)
    table = np.zeros((len(counts), len(counts)), counts.dtype)
    step = max(1, _LEVEL_ENTRIES // len(counts))
    for start in range(0, len(levels), step):
        some = levels[start : start + step, None]
        feature = some // len(counts)
        # levels × cells
        reaches = (by_feature.take(feature[:, 0], axis=0) >= heights.take(some)).astype(gain.dtype)
        table += (reaches * (rises.take(some) * gain[feature])).T @ reaches
    return table


def _add_by_pairs(tables: Floats, entries: Entries, gain: Floats, holders: Ints) -> None:
    """Add the matches in the features whose number of `holders` is given. It is 0 for others."""
    size, entry_bits = tables.shape[1], len(entries.cell).bit_length()
    chosen: Ints = np.flatnonzero((holders > 0).take(entries.feature))
    keys = np.sort(entries.feature.take(chosen).astype(np.int64, copy=False) << entry_bits | chosen)
    feature, chosen = split_keys(keys, 1 << entry_bits)
    cell = entries.cell.take(chosen)
    row_start, column = cell * size, split_keys(cell, size)[1]
    worth = entries.readings.take(chosen) * gain.take(feature)

    # Entries are now in runs by feature. Each pairs with those before it in its run.
    run_start = offsets(holders).take(feature)
    n_earlier = np.arange(len(chosen)) - run_start
    earlier = ranges(run_start, n_earlier)
    lesser = np.minimum(worth.repeat(n_earlier), worth.take(earlier))
    np.add.at(tables.ravel(), row_start.repeat(n_earlier) + column.take(earlier), lesser)
    np.add.at(tables.ravel(), column.repeat(n_earlier) + row_start.take(earlier), lesser)
