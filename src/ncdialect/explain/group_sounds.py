"""The sounds that set a group of sites apart, read from the columns of the aligned words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Floats,
    Ints,
    factorise,
    offsets,
    owners,
    ranges,
    unique_below,
)
from ncdialect.data.atlas import Atlas
from ncdialect.explain.group_words import well_attested
from ncdialect.measures.baselines.cells import ItemCells, pairs_within
from ncdialect.methods.aligned.generator import AlignedGenerator

GAP = "∅"
_EXAMPLES = 5
# A correspondence marks a word when it holds for at least this share of the pairs of sites.
_MARKED = 0.25


@attrs.frozen
class SoundContrast:
    """A sound correspondence that sets a group apart.

    Attributes:
        inside: The group's sound; ∅ is no sound.
        outside: What the other sites have in its place.
        weight: In words: the share of all inside–outside pairs of sites that differ this way, less
            the share that differ the opposite way, summed over all columns. So a word counts as
            far as sites attest it.
        words: How many words show it in a quarter of the pairs that have them. A word that the
            table of words leaves out is not counted.
        items: The clearest of them.
    """

    inside: str
    outside: str
    weight: float
    words: int
    items: tuple[str, ...]


class PlacedSounds(NamedTuple):
    """Some words without their gaps: `word[i]` has `names[sound[i]]` in `column[i]`."""

    names: list[str]
    word: Ints
    column: Ints
    sound: Ints

    @classmethod
    def of(cls, atlas: Atlas, generator: AlignedGenerator) -> "PlacedSounds":
        """Align the words of `ItemCells`. Name 0 is the gap, and a word may have no sounds."""
        spellings, aligned_of_row, bounds, column, sound = generator.placed_sounds(atlas)
        cells = ItemCells.of(atlas)
        aligned = np.empty(len(cells.words.form), np.intp)
        aligned[cells.word_of_row] = aligned_of_row
        sizes = np.where(aligned < 0, 0, np.diff(bounds)[aligned])
        word, entry = owners(sizes), ranges(bounds[aligned], sizes)
        entry = entry[np.argsort(word << 32 | column[entry], kind="stable")]
        names, name = factorise([GAP, *spellings[1:]])
        used, sound = unique_below(np.append(0, name[sound[entry]]), len(names))
        return cls([names[n] for n in used.tolist()], word, column[entry], sound[1:])


@attrs.frozen(eq=False, slots=False)
class SoundColumns:
    """An entry is one sound, or the gap, in one column of one item.

    `word[i]` has the entry `entry[i]`, and the gap wherever it has no other. `first` and `second`
    list every two entries that share a column.
    """

    sounds: list[str]
    items: Sequence[str]
    item_of_word: Ints
    word: Ints
    entry: Ints
    sound_of: Ints
    item_of: Ints
    column_of: Ints
    first: Ints
    second: Ints

    @classmethod
    def of(cls, atlas: Atlas, generator: AlignedGenerator) -> "SoundColumns":
        names, word, column, sound = PlacedSounds.of(atlas, generator)
        words = ItemCells.of(atlas).words
        item, widths = words.item[word], np.zeros(len(atlas.items), np.intp)
        np.maximum.at(widths, item, column + 1)
        keys = (offsets(widths)[item] + column) * len(names) + sound
        gaps = np.arange(widths.sum()) * len(names)
        entries, entry = unique_below(np.append(keys, gaps), len(gaps) * len(names))
        column_of, sound_of = np.divmod(entries, len(names))
        pairs = pairs_within(offsets(np.bincount(column_of)))
        placed = word, entry[: len(word)], sound_of, owners(widths)[column_of], column_of
        return cls(names, atlas.items, words.item, *placed, *pairs)

    def contrasts(
        self, inside: Floats, outside: Floats, pairs: int, attested: Bools, most: int | None
    ) -> list[SoundContrast]:
        """Rank the correspondences, given how many sites on each side have each word.

        `pairs` counts all inside–outside pairs of sites, and `attested` masks the items.
        """
        (p, with_p), (q, with_q) = self._sites(inside), self._sites(outside)
        sounds, rule, direction = self._rules
        # The pairs of sites that differ this way, less those that differ the other way round.
        excess = (p[self.first] * q[self.second] - p[self.second] * q[self.first]) * direction
        weights = np.bincount(rule, excess, len(sounds)) / pairs
        excess *= np.sign(weights)[rule]
        enough = np.where(attested, (_MARKED - 1e-9) * with_p * with_q, np.inf)  # for each item
        marks = np.flatnonzero(excess >= enough[self.item_of[self.first]])
        excess /= pairs
        strengths = np.abs(weights).round(9)
        least = np.sort(strengths[np.unique(rule[marks])])[-(most or 0) :][:1]
        marked: dict[int, Counter[str]] = defaultdict(Counter)
        for pair in marks[strengths[rule[marks]] >= least].tolist():
            marked[rule[pair]][self.items[self.item_of[self.first[pair]]]] += excess[pair]
        rows = [self._contrast(sounds[n], float(weights[n]), items) for n, items in marked.items()]
        return sorted(rows, key=lambda row: (-round(row.weight, 9), row.inside, row.outside))[:most]

    @cached_property
    def _rules(self) -> tuple[Ints, Ints, Ints]:
        """The distinct pairs of sounds; which one each two entries show; and which way round."""
        size, a, b = len(self.sounds), self.sound_of[self.first], self.sound_of[self.second]
        codes, rule = np.unique(np.minimum(a, b) * size + np.maximum(a, b), return_inverse=True)
        return np.stack(np.divmod(codes, max(size, 1)), axis=1), rule, np.sign(b - a)

    def _sites(self, sites: Floats) -> tuple[Floats, Floats]:
        """Count the sites that have each entry, and each item, given those that have each word."""
        totals = np.bincount(self.item_of_word, sites, len(self.items))
        counts = np.bincount(self.entry, sites[self.word], len(self.sound_of))
        is_gap = self.sound_of == 0
        counts[is_gap] = totals[self.item_of[is_gap]] - np.bincount(self.column_of, counts)
        return counts.astype(float), totals.astype(float)

    def _contrast(self, codes: Ints, weight: float, items: Mapping[str, float]) -> SoundContrast:
        inside, outside = (self.sounds[code] for code in (codes if weight > 0 else codes[::-1]))
        clearest = sorted(items, key=lambda item: (-round(items[item], 9), item))
        return SoundContrast(inside, outside, abs(weight), len(items), tuple(clearest[:_EXAMPLES]))


def contrast_sounds(
    atlas: Atlas, inside: Bools, generator: AlignedGenerator, most: int | None
) -> list[list[SoundContrast]]:
    """Rank the sound correspondences for each cluster. `inside` is clusters × sites."""
    cells, rows = ItemCells.of(atlas), atlas.variants
    columns = SoundColumns.of(atlas, generator)
    shares = 1 / atlas.counts[rows.site, rows.item]  # Variants share their site.
    tables = []
    for own, attested in zip(inside, well_attested(atlas, inside), strict=True):
        here = np.bincount(cells.word_of_row, shares * own[rows.site]).astype(float)
        pairs = int(own.sum() * (~own).sum())
        tables.append(columns.contrasts(here, cells.words.sites - here, pairs, attested, most))
    return tables
