"""From the distances between an item's words to those between its cells."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.progress import Progress
from ncdialect.compressors import PartSizes
from ncdialect.data.matrix import submatrix
from ncdialect.measures.baselines.cells import ItemCells, ItemWords, distance_table
from ncdialect.measures.baselines.pairs import batches, by_shape, pair_bands
from ncdialect.measures.baselines.transport import least_cost

WordCosts = Callable[[ItemWords], Iterator[Floats]]
"""Gives, for each item, the square table of distances between its words."""

_ENTRIES_AT_ONCE = 2_000_000


def cell_tables(cells: ItemCells, costs: WordCosts) -> Iterator[PartSizes]:
    """Yield each item's table in turn.

    A word is as far from a mixture as from its members on average. Two mixtures pair their
    members off at the least cost.
    """
    with Progress(len(cells.cell), "item") as progress:
        for items in batches(cells.sizes**2, _ENTRIES_AT_ONCE):
            some = cells.of_items(items)
            # The tables lie end to end, so that the mixtures of many items are paired off at once.
            starts = offsets(some.sizes**2)
            flat = np.zeros(starts[-1])
            parts = zip(np.split(flat, starts[1:-1]), some.sizes.tolist(), strict=True)
            tables = [part.reshape(size, size) for part, size in parts]
            _fill_words(some, costs(some.words), tables)
            _fill_mixtures(some, flat, starts)
            yield from map(_in_use, some.cell, tables)
            progress.advance(len(tables))


def _fill_words(cells: ItemCells, costs: Iterator[Floats], tables: list[Floats]) -> None:
    """Fill in the distances from words to words, and from words to mixtures."""
    shares = np.zeros((cells.mixtures[-1], np.diff(cells.words.bounds).max()))  # mixtures × words
    shares[cells.mixture_of_member, cells.member] = cells.shares
    mixtures = pairwise(cells.mixtures.tolist())
    for table, cost, (start, stop) in zip(tables, costs, mixtures, strict=True):
        words = len(cost)
        table[:words, :words] = cost
        if start < stop:
            mean = shares[start:stop, :words] @ cost
            table[words:-1, :words], table[:words, words:-1] = mean, mean.T


def _fill_mixtures(cells: ItemCells, flat: Floats, starts: Ints) -> None:
    """Fill in the distances between mixtures, from those between their members."""
    item = cells.item_of_mixture
    # For each mixture: where its item's table starts, that table's width, and its own cell.
    start, width = starts[item], cells.sizes[item]
    cell = np.diff(cells.words.bounds)[item] + np.arange(len(item)) - cells.mixtures[item]
    for band in pair_bands(cells.mixtures):
        for _, a, b, rows, columns in by_shape(*band, np.diff(cells.members), _ENTRIES_AT_ONCE):
            left = cells.members[a, None] + np.arange(rows)  # pairs × rows
            right = cells.members[b, None] + np.arange(columns)  # pairs × columns
            row_starts = start[a, None] + width[a, None] * cells.member[left]
            costs = flat[row_starts[:, :, None] + cells.member[right][:, None]]
            distance = least_cost(costs, cells.count[left], cells.count[right])
            flat[start[a] + width[a] * cell[a] + cell[b]] = distance
            flat[start[a] + width[a] * cell[b] + cell[a]] = distance


def _in_use(cell: Ints, table: Floats) -> PartSizes:
    """Drop the words that no site has alone, of which there may be thousands."""
    used, place = np.unique(np.append(cell, len(table) - 1), return_inverse=True)
    return distance_table(place[:-1], submatrix(table, used))
