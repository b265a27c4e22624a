"""The distinct cells of an atlas. Sites repeat each other, so methods compare only these."""

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, offsets, ranges, run_starts, scrambled, unique_below
from ncdialect._util.labels import places_of
from ncdialect.data.atlas import Atlas


@attrs.frozen(eq=False)
class DistinctCells:
    """A cell is one word, which is an item with a form, or a mix of several words.

    Words are sorted by item and then by form, and mixes by item. Cell `w` is word `w`, and cell
    `len(word_item) + m` is mix `m`.

    Attributes:
        word_item: The item of each word.
        word_form: The form of each word, as a place in `atlas.variants.forms`.
        word_of_row: The word of each row of `atlas.variants`, or -1 where its item is left out.
        cell: The cell that each site has, as sites × items; -1 where it has none.
        mix_bounds: Mix `m` has the members from `mix_bounds[m]` up to `mix_bounds[m + 1]`.
        member_word: The word of each member, rising within a mix.
        member_count: How many of its cell's variants each member stands for.

    Example:
        >>> atlas = Atlas.from_dict({"A": {"x": "pa"}, "B": {"x": ["po", "pa", "po"]}})
        >>> cells = DistinctCells.of(atlas)
        >>> cells.cell.tolist(), cells.member_word.tolist(), cells.member_count.tolist()
        ([[0], [2]], [0, 1], [1, 2])
    """

    word_item: Ints
    word_form: Ints
    word_of_row: Ints
    cell: Ints
    mix_bounds: Ints
    member_word: Ints
    member_count: Ints

    @classmethod
    def of(
        cls, atlas: Atlas, form_keys: Ints | None = None, items: tuple[str, ...] | None = None
    ) -> "DistinctCells":
        """Find the distinct cells of an atlas.

        Args:
            atlas: The atlas.
            form_keys: A number for each of `atlas.variants.forms`. Forms with equal keys are one
                word, and an item's words are in the order of their keys. By default all differ.
            items: The items to keep, in the order that numbers them. By default the atlas's own.

        Returns:
            The words, the mixes, and which of them each site has.
        """
        variants, items = atlas.variants, atlas.items if items is None else items
        keys = np.arange(len(variants.forms)) if form_keys is None else form_keys
        distinct_keys, rank = np.unique(keys, return_inverse=True)
        form_of_rank = np.empty(len(distinct_keys), np.intp)
        form_of_rank[rank] = np.arange(len(rank))

        item = places_of(atlas.items, items)[variants.item]
        rows = slice(None) if set(items) >= set(atlas.items) else item >= 0
        item, n_forms = item[rows], len(form_of_rank)
        words, word = unique_below(item * n_forms + rank[variants.form[rows]], len(items) * n_forms)
        word_of_row = np.full(len(variants), -1)
        word_of_row[rows] = word

        # Write each row's word into its cell. Where another word wins, the cell is a mix.
        place = variants.site[rows].astype(np.intp) * len(items) + item
        cell = np.full(len(atlas.sites) * len(items), -1)
        cell[place] = word
        is_mix = np.zeros(len(cell), bool)
        is_mix[place[cell[place] != word]] = True
        in_mix = is_mix[place]
        mix, *members = _mixes(place[in_mix], word[in_mix])
        cell[is_mix] = len(words) + mix
        word_item, word_rank = np.divmod(words, n_forms)
        by_site = cell.reshape(len(atlas.sites), len(items))
        return cls(word_item, form_of_rank[word_rank], word_of_row, by_site, *members)

    @property
    def mix_item(self) -> Ints:
        """The item of each mix."""
        return self.word_item[self.member_word[self.mix_bounds[:-1]]]


def _mixes(place: Ints, word: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the mix at each distinct place, then the mixes' bounds, words and counts."""
    members, count = np.unique(place << 32 | word, return_counts=True)
    place, word = np.divmod(members, 1 << 32)
    starts = run_starts(place)
    hashes = np.add.reduceat(scrambled(word << 32 | count), starts)
    _, first, mix = np.unique(hashes, return_index=True, return_inverse=True)
    by_item = np.argsort(word[starts[first]], kind="stable")
    sizes = np.diff(starts, append=len(word))[first[by_item]]
    kept = ranges(starts[first[by_item]], sizes)
    return np.argsort(by_item)[mix], offsets(sizes), word[kept], count[kept]
