"""An atlas's distinct cells, numbered item by item, and all the pairs within each item."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, even_runs, offsets, owners, ranges
from ncdialect.compressors import PartSizes
from ncdialect.data.atlas import Atlas
from ncdialect.data.cells import DistinctCells
from ncdialect.data.dataset import once_for

_PAIRS_AT_ONCE = 1_000_000


def distance_table(cell: Ints, distances: Floats) -> PartSizes:
    """Hold an item's distances, which are overwritten, as the sizes that the engine can sum.

    A cell costs nothing alone, and two together cost their distance, so `saved` is minus that.
    The last cell is the empty one.
    """
    return PartSizes(cell, np.zeros(len(distances)), np.negative(distances, out=distances))


def from_site(tables: Sequence[PartSizes], site: int) -> Floats:
    """Look up one site's distances, as sites × items. They are NaN where either has a gap."""
    distances = np.full((len(tables), len(tables[0].cell)), np.nan)
    for row, (cell, _, saved) in zip(distances, tables, strict=True):
        if cell[site] < len(saved) - 1:
            row[:] = np.append(0 - saved[cell[site], :-1], np.nan)[cell]
    return distances.T


@attrs.frozen(eq=False)
class ItemWords:
    """The distinct forms of some items: `form[bounds[i]:bounds[i + 1]]` for the i-th item.

    `form` points into the atlas's forms. `sites` is how many sites have each word, a site with
    variants counting in part.
    """

    form: Ints
    sites: Floats
    bounds: Ints

    @property
    def item(self) -> Ints:
        """The item of each word."""
        return owners(np.diff(self.bounds))

    def spans(self) -> list[slice]:
        """Return the words of each item."""
        return [slice(start, stop) for start, stop in pairwise(self.bounds.tolist())]


@attrs.frozen(eq=False)
class ItemCells:
    """An item's cells are its words, then its mixtures of several words, then the empty cell.

    `cell` is items × sites. Mixture `m` has the words `member[members[m]:members[m + 1]]`,
    numbered within their item, `count` times each. Item `i` has the mixtures from `mixtures[i]`.

    >>> rows = {"A": {"w": "pa"}, "B": {"w": ["pa", "ba", "ba"]}, "C": {"w": None}}
    >>> cells = ItemCells.of(Atlas.from_dict(rows))
    >>> cells.cell.tolist(), cells.member.tolist(), cells.count.tolist()
    ([[0, 2, 3]], [0, 1], [1, 2])
    """

    words: ItemWords
    word_of_row: Ints
    cell: Ints
    mixtures: Ints
    members: Ints
    member: Ints
    count: Ints

    @classmethod
    def of(cls, atlas: Atlas) -> "ItemCells":
        """Renumber an atlas's distinct cells within each item. The atlas keeps the result."""
        return once_for(atlas, "cells by item", lambda: cls._found_in(atlas))

    @classmethod
    def _found_in(cls, atlas: Atlas) -> "ItemCells":
        cells, rows = DistinctCells.of(atlas), atlas.variants
        items = np.arange(len(atlas.items) + 1)
        sites = np.bincount(cells.word_of_row, 1 / atlas.counts[rows.site, rows.item]).astype(float)
        words = ItemWords(cells.word_form, sites, np.searchsorted(cells.word_item, items))
        mixtures = np.searchsorted(cells.mix_item, items)
        # What to take from a cell's number in the whole atlas, as items × 1.
        word_base = words.bounds[:-1, None]
        mixture_base = (len(sites) + mixtures[:-1] - np.diff(words.bounds))[:, None]
        empty = np.diff(words.bounds + mixtures)[:, None]
        cell = np.ascontiguousarray(cells.cell.T)
        base = np.where(cell < len(sites), word_base, mixture_base)
        cell = np.where(cell < 0, empty, cell - base)
        member = cells.member_word - words.bounds[cells.word_item[cells.member_word]]
        divisor = np.gcd.reduceat(cells.member_count, cells.mix_bounds[:-1])
        count = cells.member_count // divisor[owners(np.diff(cells.mix_bounds))]
        return cls(words, cells.word_of_row, cell, mixtures, cells.mix_bounds, member, count)

    @property
    def sizes(self) -> Ints:
        """How many cells each item has."""
        return np.diff(self.words.bounds + self.mixtures) + 1

    @property
    def item_of_mixture(self) -> Ints:
        return owners(np.diff(self.mixtures))

    @property
    def mixture_of_member(self) -> Ints:
        return owners(np.diff(self.members))

    @property
    def shares(self) -> Floats:
        """The share of each member in its mixture."""
        mixture = self.mixture_of_member
        shares: Floats = self.count / np.bincount(mixture, self.count)[mixture]
        return shares

    def of_items(self, start: int, stop: int) -> "ItemCells":
        """Return the cells of a run of items."""
        bounds, mixtures = self.words.bounds[start : stop + 1], self.mixtures[start : stop + 1]
        members = self.members[mixtures[0] : mixtures[-1] + 1]
        own, span = slice(bounds[0], bounds[-1]), slice(members[0], members[-1])
        words = ItemWords(self.words.form[own], self.words.sites[own], bounds - bounds[0])
        mixed = mixtures - mixtures[0], members - members[0], self.member[span], self.count[span]
        return ItemCells(words, self.word_of_row, self.cell[start:stop], *mixed)


def pair_bands(bounds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield each pair of positions in one run, as lower triangles, about a million at a time.

    >>> [side.tolist() for side in next(pair_bands(np.array([0, 3, 5])))]
    [[1, 2, 2, 4], [0, 0, 1, 3]]
    """
    run_start = np.repeat(bounds[:-1], np.diff(bounds))
    earlier = np.arange(bounds[-1]) - run_start
    for start, stop in even_runs(offsets(earlier), _PAIRS_AT_ONCE):
        partners = earlier[start:stop]
        yield start + owners(partners), ranges(run_start[start:stop], partners)


def by_shape(
    first: Ints, second: Ints, lengths: Ints, entries: int
) -> Iterator[tuple[Ints, Ints, Ints, int, int]]:
    """Group pairs by their two lengths, in lots of about `entries` table entries.

    Yields the pairs' numbers, their shorter and longer members, and the two lengths.
    """
    if not len(first):
        return
    base = int(lengths.max()) + 1
    swap = lengths[first] > lengths[second]
    short, long = np.where(swap, second, first), np.where(swap, first, second)
    # numpy sorts narrow integers in linear time.
    shape = (lengths[short] * base + lengths[long]).astype(np.min_scalar_type(base * base))
    order = np.argsort(shape, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(shape[order])) + 1):
        rows, columns = divmod(int(shape[alike[0]]), base)
        step = entries // max(rows * columns, 1) + 1
        for start in range(0, len(alike), step):
            some = alike[start : start + step]
            yield some, short[some], long[some], rows, columns
