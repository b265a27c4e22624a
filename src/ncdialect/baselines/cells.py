"""Distances item by item. Sites repeat each other, so only distinct cells are compared."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, factorise, offsets, ranges
from ncdialect.baselines.transport import least_cost
from ncdialect.data.atlas import Atlas

_ENTRIES_AT_ONCE = 2_000_000


@attrs.frozen(eq=False)
class Words:
    """The distinct forms of some items: `form[bounds[i]:bounds[i + 1]]` for the i-th item.

    `form` points into the atlas's forms. `sites` is how many sites have each word, a site with
    variants counting in part.
    """

    form: Ints
    sites: Floats
    bounds: Ints

    def spans(self) -> list[slice]:
        """Return the words of each item."""
        return [slice(start, stop) for start, stop in pairwise(self.bounds.tolist())]

    def of_items(self, items: range) -> "Words":
        bounds = self.bounds[items.start : items.stop + 1]
        span = slice(bounds[0], bounds[-1])
        return Words(self.form[span], self.sites[span], bounds - bounds[0])


FormCosts = Callable[[Words], Iterator[Floats]]
"""Gives, for each item, the square table of distances between its words."""


class ItemTable(NamedTuple):
    """Sites a and b are `distances[cell[a], cell[b]]` apart. The last cell is empty, and at 0."""

    cell: Ints
    distances: Floats


@attrs.frozen(eq=False)
class Cells:
    """An item's cells are its words, then its mixtures of several words, then the empty cell.

    `cell` is items × sites. Mixture `m` has the words `member[members[m]:members[m + 1]]`,
    numbered within their item, `count` times each. Item `i` has the mixtures from `mixtures[i]`.
    """

    words: Words
    word_of_row: Ints
    cell: Ints
    mixtures: Ints
    members: Ints
    member: Ints
    count: Ints

    @classmethod
    def of(cls, atlas: Atlas) -> "Cells":
        words, word = _words(atlas)
        n_items, n_sites = len(atlas.items), len(atlas.sites)
        place = atlas.variants.item.astype(np.intp) * n_sites + atlas.variants.site
        cell = np.full(n_items * n_sites, -1)
        cell[place] = word
        mixed = np.zeros(len(cell), bool)
        mixed[place[cell[place] != word]] = True
        rows = mixed[place]
        mixture, owner, member, count = _mixtures(place[rows], word[rows], len(words.form))
        members = offsets(np.bincount(owner))
        item = np.searchsorted(words.bounds, member, side="right") - 1
        mixtures = offsets(np.bincount(item[members[:-1]], minlength=n_items))
        cell[mixed] = mixture + (words.bounds[1:] - mixtures[:-1])[np.flatnonzero(mixed) // n_sites]
        grid = cell.reshape(n_items, n_sites)
        empty = np.diff(words.bounds) + np.diff(mixtures)
        grid = np.where(grid < 0, empty[:, None], grid - words.bounds[:-1, None])
        return cls(words, word, grid, mixtures, members, member - words.bounds[item], count)

    def batches(self) -> Iterator[range]:
        """Split the items so that the tables of a batch take little memory."""
        batch = np.cumsum(self._sizes() ** 2) // _ENTRIES_AT_ONCE
        starts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(batch)]
        return (range(start, stop) for start, stop in pairwise(starts))

    def tables(self, costs: FormCosts) -> Iterator[ItemTable]:
        """Yield each item's table in turn."""
        for items in self.batches():
            sizes = self._sizes()[items.start : items.stop]
            starts = offsets(sizes**2)
            flat = np.zeros(starts[-1])
            tables = [
                flat[start : start + size * size].reshape(size, size)
                for start, size in zip(starts[:-1].tolist(), sizes.tolist(), strict=True)
            ]
            mixtures = self.mixtures[items.start : items.stop + 1]
            shares = self._shares(mixtures)
            between = costs(self.words.of_items(items))
            for table, cost, span in zip(tables, between, pairwise(mixtures.tolist()), strict=True):
                words = len(cost)
                table[:words, :words] = cost
                if span[0] < span[1]:
                    mean = shares[span[0] - mixtures[0] : span[1] - mixtures[0], :words] @ cost
                    table[words:-1, :words], table[:words, words:-1] = mean, mean.T
            self._pair_off(mixtures, flat, starts, sizes)
            yield from map(ItemTable, self.cell[items.start : items.stop], tables)

    def _sizes(self) -> Ints:
        return np.diff(self.words.bounds + self.mixtures) + 1

    def _shares(self, mixtures: Ints) -> Floats:
        """Return the share of each word in each of a batch's mixtures."""
        members = self.members[mixtures[0] : mixtures[-1] + 1]
        span = slice(members[0], members[-1])
        owner = np.repeat(np.arange(len(members) - 1), np.diff(members))
        shares = np.zeros((len(members) - 1, np.diff(self.words.bounds).max()))
        count = self.count[span]
        shares[owner, self.member[span]] = count / np.bincount(owner, count)[owner]
        return shares

    def _pair_off(self, mixtures: Ints, flat: Floats, starts: Ints, sizes: Ints) -> None:
        """Fill in the distances between mixtures, in tables that lie end to end in `flat`."""
        item = np.repeat(np.arange(len(sizes)), np.diff(mixtures))
        own = np.arange(mixtures[0], mixtures[-1])
        begins, lengths = self.members[own], self.members[own + 1] - self.members[own]
        cell = own + (sizes - 1 - mixtures[1:])[item]
        start, width = starts[item], sizes[item]
        first, second = pairs_within(mixtures - mixtures[0], with_itself=True)
        for _, a, b, rows, columns in by_shape(first, second, lengths, _ENTRIES_AT_ONCE):
            left, right = begins[a, None] + np.arange(rows), begins[b, None] + np.arange(columns)
            row_starts = start[a, None] + width[a, None] * self.member[left]
            costs = flat[row_starts[:, :, None] + self.member[right][:, None]]
            distance = least_cost(costs, self.count[left], self.count[right])
            flat[start[a] + width[a] * cell[a] + cell[b]] = distance
            flat[start[a] + width[a] * cell[b] + cell[a]] = distance


def by_pair(tables: Sequence[ItemTable]) -> Iterator[Floats]:
    """Yield each site's distances from the later sites, as sites × items: the condensed order."""
    cells = np.array([table.cell for table in tables]).T.copy()
    sizes = np.array([len(table.distances) for table in tables])
    flat = np.concatenate([table.distances.ravel() for table in tables])
    starts = offsets(sizes**2)[:-1]
    for later, own in enumerate(cells[:-1], 1):
        yield flat.take(starts + own * sizes + cells[later:])


def pairs_within(bounds: Ints, *, with_itself: bool = False) -> tuple[Ints, Ints]:
    """Return each pair of positions that lie in one run, as lower triangles row by row."""
    run_start = np.repeat(bounds[:-1], np.diff(bounds))
    positions = np.arange(bounds[-1])
    partners = positions - run_start + with_itself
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


def _words(atlas: Atlas) -> tuple[Words, Ints]:
    """Return the words of all items, and the word of each row of variants."""
    variants, n_forms = atlas.variants, len(atlas.variants.forms)
    keys, word = np.unique(
        variants.item.astype(np.int64) * n_forms + variants.form, return_inverse=True
    )
    sites = np.bincount(word, 1 / atlas.counts[variants.site, variants.item]).astype(float)
    bounds = offsets(np.bincount(keys // n_forms, minlength=len(atlas.items)))
    return Words(keys % n_forms, sites, bounds), word


def _mixtures(place: Ints, word: Ints, n_words: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Return each place's mixture; then the mixture, word and count of each member."""
    order = np.lexsort((word, place))
    words = word[order].tolist()
    cuts = [*np.flatnonzero(np.diff(place[order], prepend=-1)).tolist(), len(words)]
    distinct, mixture = factorise([tuple(words[start:stop]) for start, stop in pairwise(cuts)])
    keys = [number * n_words + word for number, cell in enumerate(distinct) for word in cell]
    members, count = np.unique(np.array(keys, np.int64), return_counts=True)
    return mixture, members // n_words, members % n_words, count
