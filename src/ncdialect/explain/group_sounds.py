"""The sounds that set a group of sites apart, read from the columns of the aligned words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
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
from ncdialect.measures.baselines.cells import ItemCells, pair_bands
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


def contrast_sounds(
    atlas: Atlas, inside: Bools, generator: AlignedGenerator, most: int | None
) -> Iterator[list[SoundContrast]]:
    """Rank the sound correspondences for each cluster. `inside` is clusters × sites.

    An entry is one sound, or the gap, in one column of one item. A word has the gap wherever it
    has no other entry. A rule is a pair of sounds, which any two entries in one column show.
    """
    names, word, column, sound = PlacedSounds.of(atlas, generator)
    cells, rows, size = ItemCells.of(atlas), atlas.variants, len(names)
    item_of_word, widths = cells.words.item, np.zeros(len(atlas.items), np.intp)
    np.maximum.at(widths, item_of_word[word], column + 1)
    keys = (offsets(widths)[item_of_word[word]] + column) * size + sound
    gaps = np.arange(widths.sum()) * size
    entries, entry = unique_below(np.append(keys, gaps), len(gaps) * size)
    (column_of, sound_of), item_of_column = np.divmod(entries, size), owners(widths)
    first, second = np.hstack(list(pair_bands(offsets(np.bincount(column_of)))))
    # The entries of a column are in the order of their sounds, and the first is the later.
    rules, rule = np.unique(sound_of[second] * size + sound_of[first], return_inverse=True)
    item = item_of_column[column_of[first]]

    def having(sites: Floats) -> tuple[Floats, Floats]:
        """Count the sites that have each entry, and each item, given those that have each word."""
        totals = np.bincount(item_of_word, sites, len(widths)).astype(float)
        counts = np.bincount(entry[: len(word)], sites[word], len(entries)).astype(float)
        counts[sound_of == 0] = totals[item_of_column] - np.bincount(column_of, counts)
        return counts, totals

    shares = 1 / atlas.counts[rows.site, rows.item]  # Variants share their site.
    for own, attested in zip(inside, well_attested(atlas, inside), strict=True):
        here = np.bincount(cells.word_of_row, shares * own[rows.site]).astype(float)
        (p, with_p), (q, with_q) = having(here), having(cells.words.sites - here)
        # The pairs of sites that differ this way, less those that differ the other way round.
        excess, pairs = p[second] * q[first] - p[first] * q[second], own.sum() * (~own).sum()
        weights = np.bincount(rule, excess, len(rules)) / pairs
        excess *= np.sign(weights)[rule]
        enough = np.where(attested, (_MARKED - 1e-9) * with_p * with_q, np.inf)  # for each item
        marks, strengths = np.flatnonzero(excess >= enough[item]), np.abs(weights).round(9)
        least = np.sort(strengths[np.unique(rule[marks])])[-(most or 0) :][:1]
        marked: dict[int, Counter[str]] = defaultdict(Counter)
        for pair in marks[strengths[rule[marks]] >= least].tolist():
            marked[rule[pair]][atlas.items[item[pair]]] += excess[pair] / pairs
        found = [
            _contrast([names[code] for code in divmod(rules[n], size)], float(weights[n]), items)
            for n, items in marked.items()
        ]
        yield sorted(found, key=lambda row: (-round(row.weight, 9), row.inside, row.outside))[:most]


def _contrast(sounds: list[str], weight: float, items: Mapping[str, float]) -> SoundContrast:
    inside, outside = sounds if weight > 0 else sounds[::-1]
    clearest = sorted(items, key=lambda item: (-round(items[item], 9), item))
    return SoundContrast(inside, outside, abs(weight), len(items), tuple(clearest[:_EXAMPLES]))
