"""What an atlas shows of each feature: how many sites have it, and how often its change recurs."""

from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Floats,
    Ints,
    first_largest,
    offsets,
    owners,
    ranges,
    run_starts,
    unique_below,
)
from ncdialect.methods.aligned.records import FIRST_COLUMN, SYMBOL_BITS, SYMBOL_MASK
from ncdialect.methods.aligned.sampling import WHOLE_SITE
from ncdialect.methods.aligned.store import CellStore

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
    """For each feature, sum over the sites that have it how often they show its change.

    `change` numbers the changes, and is -1 for any other feature. If a site has o → u in three
    words, each of those three features gains 3, times the site's weight and the readings squared.
    """
    # The entries that are changes, still in runs by cell. A missing cell, -1, has an empty run.
    entries = np.flatnonzero((change >= 0).take(store.feature))
    bounds = np.searchsorted(entries, store.bounds)
    sizes = np.append(np.diff(bounds), 0)
    feature, count = store.feature.take(entries), store.count.take(entries)
    n_changes = int(change.max()) + 1

    step = 1 + min(_CELLS_AT_ONCE // len(store.widths), _TALLIES_AT_ONCE // max(n_changes, 1))
    sums = np.zeros(len(change))
    for top in range(0, len(store.cells), step):
        cells = store.cells[top : top + step]
        own = ranges(bounds[cells].ravel(), sizes[cells].ravel())
        per_site = sizes[cells].sum(axis=1)
        own_feature, own_count = feature.take(own), count.take(own).astype(np.float64)
        site_and_change = change.take(own_feature)
        site_and_change += np.repeat(np.arange(len(cells)) * n_changes, per_site)
        shown = np.bincount(site_and_change, own_count).take(site_and_change)
        own_count *= np.repeat(site_weights[top : top + step], per_site)
        np.add.at(sums, own_feature, shown * own_count)
    return sums
