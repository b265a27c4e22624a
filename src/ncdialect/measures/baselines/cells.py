"""An atlas's distinct cells, numbered item by item, and all the pairs within each item."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, owners, ranges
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

    def of_items(self, items: slice) -> "ItemWords":
        """Return the words of a run of items."""
        bounds = self.bounds[items.start : items.stop + 1]
        span = slice(bounds[0], bounds[-1])
        return ItemWords(self.form[span], self.sites[span], bounds - bounds[0])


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
        cells, items, rows = (
            DistinctCells.of(atlas),
            np.arange(len(atlas.items) + 1),
            atlas.variants,
        )
        sites = np.bincount(cells.word_of_row, 1 / atlas.counts[rows.site, rows.item]).astype(float)
        words = ItemWords(cells.word_form, sites, np.searchsorted(cells.word_item, items))
        mixtures = np.searchsorted(cells.mix_item, items)
        # What to take from a cell's number in the whole atlas, as items × 1.
        word_base = words.bounds[:-1, None]
        mixture_base = (len(sites) + mixtures[:-1] - np.diff(words.bounds))[:, None]
        empty = np.diff(words.bounds + mixtures)[:, None]
        cell = np.ascontiguousarray(cells.cell.T)
        cell = np.where(
            cell < 0, empty, cell - np.where(cell < len(sites), word_base, mixture_base)
        )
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

    def of_items(self, items: slice) -> "ItemCells":
        """Return the cells of a run of items."""
        mixtures = self.mixtures[items.start : items.stop + 1]
        members = self.members[mixtures[0] : mixtures[-1] + 1]
        span = slice(members[0], members[-1])
        return attrs.evolve(
            self,
            words=self.words.of_items(items),
            cell=self.cell[items],
            mixtures=mixtures - mixtures[0],
            members=members - members[0],
            member=self.member[span],
            count=self.count[span],
        )


def pairs_within(bounds: Ints) -> tuple[Ints, Ints]:
    """Return each pair of positions that lie in one run, as lower triangles row by row.

    >>> [side.tolist() for side in pairs_within(np.array([0, 3, 5]))]
    [[1, 2, 2, 4], [0, 0, 1, 3]]
    """
    return _with_earlier(np.arange(bounds[-1]), np.repeat(bounds[:-1], np.diff(bounds)))


def pair_bands(bounds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the pairs of `pairs_within` in the same order, about a million at a time."""
    positions, run_start = np.arange(bounds[-1]), np.repeat(bounds[:-1], np.diff(bounds))
    for band in batches(positions - run_start, _PAIRS_AT_ONCE):
        yield _with_earlier(positions[band], run_start[band])


def batches(sizes: Ints, most: int) -> list[slice]:
    """Split things into runs whose sizes add up to about `most`.

    >>> [(run.start, run.stop) for run in batches(np.array([4, 4, 4, 4, 30]), 10)]
    [(0, 2), (2, 4), (4, 5)]
    """
    batch = np.cumsum(sizes) // most
    starts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(batch)]
    return [slice(start, stop) for start, stop in pairwise(starts)]


def _with_earlier(positions: Ints, run_start: Ints) -> tuple[Ints, Ints]:
    partners = positions - run_start
    return np.repeat(positions, partners), ranges(run_start, partners)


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
