"""What an atlas shows of each feature: how many sites have it, and how often its change recurs.

Near-copies share the weight of one site.
"""

from typing import NamedTuple, cast

import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Floats,
    Ints,
    even_slices,
    first_largest,
    offsets,
    owners,
    ranges,
    run_starts,
    scrambled,
    split_keys,
    unique_below,
)
from ncdialect._util.threads import thread_count, thread_map
from ncdialect.methods.aligned.records import FIRST_COLUMN, SYMBOL_BITS, SYMBOL_MASK
from ncdialect.methods.aligned.store import CellStore

WHOLE_SITE = 1024
COPY_REACH = 0.45
_SIGNS = 256
_MOST_SIGNS_PER_ITEM = 8
# Agreeing on a few items proves little, so every pair starts with this many of usual difference.
_PRIOR_ITEMS = 4
_BAND = 128
_CELLS_AT_ONCE = 20_000
_TALLIES_AT_ONCE = 120_000


class Census(NamedTuple):
    """Figures for each feature of a store. Sites count by their weights, and variants in part.

    Attributes:
        part: Its part.
        role: Its position in the part, or `FIRST_COLUMN` for any column.
        column: A number for its position, counting only positions that have features.
        sites: How many sites have it.
        share: Their share of the sites that have the part.
        is_change: Whether it stands in a column where another symbol, or none, is commoner.
        recurrence: For a change, in how many places a site that has it shows that same change.
        cell_sites: How many sites have each cell of the store.
        readings: How many readings a text has.
    """

    part: Ints
    role: Ints
    column: Ints
    sites: Floats
    share: Floats
    is_change: Bools
    recurrence: Floats
    cell_sites: Floats
    readings: int


def take_census(store: CellStore, site_weights: Ints) -> Census:
    """Count the features of a store. Sums are of whole numbers, so their order changes nothing."""
    n_features, n_parts = len(store.features), len(store.widths)
    readings = int(store.count.max())
    weights = np.repeat(site_weights, n_parts)
    of_cell = np.bincount(store.cells.ravel() + 1, weights, len(store.part) + 1)[1:]
    of_part = np.bincount(store.part, of_cell, n_parts)
    held = store.per_feature(of_cell.astype(np.float64))

    part, position = owners(np.diff(store.feature_bounds)), store.features >> SYMBOL_BITS
    role = np.minimum(position - offsets(store.widths)[part], FIRST_COLUMN)
    column = owners(np.diff(run_starts(position), append=n_features))
    symbol = store.features & SYMBOL_MASK
    commonest = first_largest(held, column)
    empty = of_part[part[commonest]] * readings - np.bincount(column, held)
    usual = np.where(held[commonest] >= empty, symbol[commonest], -1)
    is_change = (role == FIRST_COLUMN) & (symbol != usual[column])

    # A change is from one symbol to another, in whichever column.
    usual_symbols, source = np.unique(usual, return_inverse=True)
    changes, change = np.flatnonzero(is_change), np.full(n_features, -1)
    keys = source[column[changes]] << SYMBOL_BITS | symbol[changes]
    change[changes] = unique_below(keys, len(usual_symbols) << SYMBOL_BITS)[1]
    recurrence = _recurrences(store, site_weights, change) / np.maximum(held * readings, 1)
    sites = held / (readings * WHOLE_SITE)
    share = held / np.maximum(of_part * readings, 1)[part]
    return Census(
        part, role, column, sites, share, is_change, recurrence, of_cell / WHOLE_SITE, readings
    )


def _recurrences(store: CellStore, site_weights: Ints, change: Ints) -> Floats:
    """Sum, over the sites that have each feature, how often they show its change.

    `change` numbers the changes, and is -1 for any other feature. If a site has o → u in three
    words, each of those three features gains 3, times the site's weight and the readings squared.
    """
    # The entries that are changes, still in runs by cell. A missing cell, -1, has an empty run.
    entries = np.flatnonzero((change >= 0).take(store.feature))
    bounds = np.searchsorted(entries, store.bounds)
    sizes = np.append(np.diff(bounds), 0)
    feature, count = store.feature.take(entries), store.count.take(entries).astype(np.float64)
    n_changes, change = int(change.max()) + 1, change.take(feature)
    step = 1 + min(_CELLS_AT_ONCE // len(store.widths), _TALLIES_AT_ONCE // max(n_changes, 1))
    lots = even_slices(len(store.cells), step)

    def tally(some_lots: slice) -> Floats:
        """Return, for each entry, how often these sites show its change if they have it."""
        sums = np.zeros(len(entries))
        for sites in lots[some_lots]:
            lengths = sizes.take(store.cells[sites])
            chosen = ranges(bounds.take(store.cells[sites]).ravel(), lengths.ravel())
            place = change.take(chosen)  # in `shown`, which is sites × changes
            place += np.repeat(np.arange(len(lengths)) * n_changes, lengths.sum(axis=1))
            shown = np.bincount(place, count.take(chosen), len(lengths) * n_changes)
            shown = shown.reshape(len(lengths), n_changes) * site_weights[sites, None]
            np.add.at(sums, chosen, shown.take(place))
        return sums

    shares = even_slices(len(lots), -(-len(lots) // thread_count()))
    of_entry = sum(thread_map(tally, shares, 5 * store.cells.size)) * count
    return cast(Floats, np.bincount(feature, of_entry, len(store.features)))


def site_weights(cells: Ints, hashes: Ints, reach: float = COPY_REACH) -> Ints:
    """Return `WHOLE_SITE` divided by the number of each site's near-copies, itself included.

    `cells` is sites × items, and `hashes` has a number for each cell. A site counts less as a copy
    the more cells it differs in, and not at all from `reach` times the atlas's usual share.

    >>> cells = np.array([[0], [0], [0], [1], [2], [3]]) + 4 * np.arange(1000)
    >>> (site_weights(cells, np.arange(4000)) / WHOLE_SITE).round(1)
    array([0.3, 0.3, 0.3, 1. , 1. , 1. ])
    """
    n_sites, n_items = cells.shape
    cells = cells[:, np.linspace(0, n_items - 1, min(n_items, _SIGNS)).astype(int)]
    present = (cells >= 0).astype(np.float32)
    # Each cell has a few random signs. Equal cells agree in all, and others in half, so one matrix
    # product counts the equal cells of every pair.
    n_signs = min(_SIGNS // cells.shape[1], _MOST_SIGNS_PER_ITEM)
    bits = np.unpackbits(scrambled(hashes).astype(np.uint8)[:, None], axis=1, count=n_signs)
    signs = np.zeros((len(hashes) + 1, n_signs), np.float32)
    signs[:-1] = bits * np.float32(2) - 1
    signs = signs.take(cells, axis=0).reshape(n_sites, -1)

    shared_pairs = _pairs_among(present.sum(axis=0))
    differing_pairs = shared_pairs - _pairs_among(np.bincount(cells.ravel() + 1)[1:])
    if not (reach and differing_pairs):
        return np.full(n_sites, WHOLE_SITE)
    usual = differing_pairs / shared_pairs
    slack = n_signs * usual * _PRIOR_ITEMS * (reach - 1) + 1

    def likenesses(band: slice) -> Ints:
        """Compare a band of sites with those that follow. Return what that adds to each site."""
        top = band.start
        shared = present[band] @ present[top:].T
        equal = signs[band] @ signs[top:].T
        # Few pairs can be in reach, so only those that pass this looser test are worked out.
        near = np.flatnonzero(equal >= shared * (n_signs * (1 - reach * usual)) - slack)
        first, second = split_keys(near, shared.shape[1])
        shared, equal = shared.take(near), equal.take(near) / n_signs
        apart = ((shared - equal) / usual + _PRIOR_ITEMS) / (shared + _PRIOR_ITEMS)
        counted = (apart < reach) & (first < second)
        first, second, apart = first[counted], second[counted], apart[counted]
        # Whole numbers, so that the order of the sites changes no digit.
        likeness = np.rint(WHOLE_SITE * (1 - (apart.clip(0) / reach) ** 2) ** 2)
        return np.bincount(top + np.append(first, second), np.tile(likeness, 2), n_sites)

    bands = even_slices(n_sites, _BAND)
    copies = WHOLE_SITE + np.sum(thread_map(likenesses, bands, 2 * n_sites**2), axis=0)
    weights: Ints = np.ceil(WHOLE_SITE**2 / copies).astype(np.int64)
    return weights


def nameless_hashes(cells: Ints, part: Ints) -> Ints:
    """Number each cell by the sites that have it, and a site by how common its cells are."""
    sites, items = np.nonzero(cells >= 0)
    held = cells[sites, items]
    of_cell = scrambled(part * (len(cells) + 1) + np.bincount(held, minlength=len(part)))
    of_site = np.zeros(len(cells), np.uint64)
    np.add.at(of_site, sites, of_cell[held])
    np.add.at(of_cell, held, scrambled(of_site.view(np.int64))[sites])
    return of_cell.view(np.int64)


def _pairs_among(counts: Ints | Floats) -> int:
    counts = counts.astype(np.int64)
    return int(counts @ (counts - 1))
