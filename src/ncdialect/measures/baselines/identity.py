"""Goebl's identity values. Forms only agree or differ, so variants need no pairing off."""

from collections.abc import Iterator

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets, run_hashes
from ncdialect.compressors import PartSizes
from ncdialect.data.atlas import Atlas
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.baselines.cells import ItemCells, distance_table, pair_bands
from ncdialect.measures.baselines.word_costs import shown_sounds


def identity_tables(
    atlas: Atlas, cells: ItemCells, encoding: Encoding | None = None, *, weighted: bool = False
) -> Iterator[PartSizes]:
    """Return each item's table of 1 less what two cells agree in.

    Agreeing in a form is worth 1, or if `weighted`, the less the more sites have it.
    """
    sounds = shown_sounds(atlas, encoding)
    spoken = run_hashes(sounds.codes, sounds.bounds)
    items = (cells.of_items(slice(item, item + 1)) for item in range(len(cells.cell)))
    return (_table(item, spoken[item.words.form], weighted) for item in items)


def _table(item: ItemCells, spoken: Ints, weighted: bool) -> PartSizes:
    """Words that sound alike are one kind. Compare the share of each kind in each cell."""
    words = len(spoken)
    kinds, kind = np.unique(spoken, return_inverse=True)
    used, cell = np.unique(np.append(item.cell, item.sizes - 1), return_inverse=True)
    lone = used[used < words]
    # The lone words come first among the cells in use, and then all the mixtures.
    entry_cell = np.append(np.arange(len(lone)), len(lone) + item.mixture_of_member)
    entry_kind = kind[np.append(lone, item.member)]
    entries, entry = np.unique(entry_kind * len(used) + entry_cell, return_inverse=True)
    share = np.bincount(entry, np.append(np.ones(len(lone)), item.shares))
    worth = np.ones(len(kinds))
    if weighted:
        sites = np.bincount(kind, item.words.sites)
        worth -= np.maximum(sites - 1, 0) / max(sites.sum(), 1)
    entry_kind, entry_cell = np.divmod(entries, len(used))
    agreed = agreement(entry_kind, entry_cell, share * worth[entry_kind], len(used))
    table = 1 - agreed.round(14)
    table[-1] = table[:, -1] = 0
    return distance_table(cell[:-1], table)


def agreement(kind: Ints, cell: Ints, amount: Floats, cells: int) -> Floats:
    """Sum, for each two cells, the lesser of their amounts of each kind. `kind` is sorted.

    Here cell 0 is all of kind 0, and cell 1 has a quarter of that and the rest of kind 1:

    >>> agreement(np.array([0, 0, 1]), np.array([0, 1, 1]), np.array([1, 0.25, 0.75]), 2).tolist()
    [[1.0, 0.25], [0.25, 1.0]]
    """
    half = np.zeros(cells * cells)
    for first, second in pair_bands(offsets(np.bincount(kind))):
        np.add.at(
            half, cell[first] * cells + cell[second], np.minimum(amount[first], amount[second])
        )
    table: Floats = half.reshape(cells, cells) + half.reshape(cells, cells).T
    np.fill_diagonal(table, np.bincount(cell, amount, cells))
    return table
