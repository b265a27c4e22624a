"""Each item's distinct words and cells. Sites repeat each other, so only those are compared."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, factorise, offsets
from ncdialect.baselines.pairs import pairs_within
from ncdialect.data.atlas import Atlas
from ncdialect.engine.part_sums import by_pair

__all__ = ["Cells", "ItemCells", "ItemTable", "ItemWords", "Words", "by_pair", "pairs_within"]


class ItemTable(NamedTuple):
    """Sites a and b are `distances[cell[a], cell[b]]` apart. The last cell is empty, and at 0."""

    cell: Ints
    distances: Floats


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
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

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
        count //= np.gcd.reduceat(count, members[:-1])[owner]
        item = np.searchsorted(words.bounds, member, side="right") - 1
        mixtures = offsets(np.bincount(item[members[:-1]], minlength=n_items))
        cell[mixed] = mixture + (words.bounds[1:] - mixtures[:-1])[np.flatnonzero(mixed) // n_sites]
        grid = cell.reshape(n_items, n_sites)
        empty = np.diff(words.bounds) + np.diff(mixtures)
        grid = np.where(grid < 0, empty[:, None], grid - words.bounds[:-1, None])
        return cls(words, word, grid, mixtures, members, member - words.bounds[item], count)

    @property
    def sizes(self) -> Ints:
        """How many cells each item has."""
        return np.diff(self.words.bounds + self.mixtures) + 1

    @property
    def item_of_mixture(self) -> Ints:
        return np.repeat(np.arange(len(self.cell)), np.diff(self.mixtures))

    @property
    def mixture_of_member(self) -> Ints:
        return np.repeat(np.arange(len(self.members) - 1), np.diff(self.members))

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

    def tables(self, tables: Iterator[ItemTable]) -> Iterator[ItemTable]:
        return tables


Cells = ItemCells
Words = ItemWords


def _words(atlas: Atlas) -> tuple[ItemWords, Ints]:
    """Return the words of all items, and the word of each row of variants."""
    variants, n_forms = atlas.variants, len(atlas.variants.forms)
    keys, word = np.unique(
        variants.item.astype(np.int64) * n_forms + variants.form, return_inverse=True
    )
    sites = np.bincount(word, 1 / atlas.counts[variants.site, variants.item]).astype(float)
    bounds = offsets(np.bincount(keys // n_forms, minlength=len(atlas.items)))
    return ItemWords(keys % n_forms, sites, bounds), word


def _mixtures(place: Ints, word: Ints, n_words: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Return each place's mixture; then the mixture, word and count of each member."""
    order = np.lexsort((word, place))
    words = word[order].tolist()
    cuts = [*np.flatnonzero(np.diff(place[order], prepend=-1)).tolist(), len(words)]
    distinct, mixture = factorise([tuple(words[start:stop]) for start, stop in pairwise(cuts)])
    keys = [number * n_words + word for number, cell in enumerate(distinct) for word in cell]
    members, count = np.unique(np.array(keys, np.int64), return_counts=True)
    return mixture, members // n_words, members % n_words, count
