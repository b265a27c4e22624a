"""The sounds that set a group of sites apart, read from the columns of the aligned words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, factorise, offsets
from ncdialect.baselines.cells import ItemWords
from ncdialect.baselines.pairs import pairs_within
from ncdialect.data.atlas import Atlas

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
        weight: In words: the share of inside–outside pairs of sites that differ this way, less the
            share that differ the opposite way, summed over all columns.
        words: How many words add at least 0.25.
        items: The clearest of them.
    """

    inside: str
    outside: str
    weight: float
    words: int
    items: tuple[str, ...]


@attrs.frozen(eq=False, slots=False)
class Columns:
    """An entry is one sound in one column of one item. `word[i]` has the entry `entry[i]`.

    `first` and `second` list every two entries that share a column.
    """

    sounds: list[str]
    items: Sequence[str]
    word: Ints
    entry: Ints
    sound_of: Ints
    item_of: Ints
    column_of: Ints
    first: Ints
    second: Ints

    @classmethod
    def of(
        cls, atlas: Atlas, words: ItemWords, alignments: Sequence[Mapping[str, Sequence[str]]]
    ) -> "Columns":
        forms = [atlas.variants.forms[form] for form in words.form.tolist()]
        widths = np.array([len(next(iter(aligned.values()), ())) for aligned in alignments])
        # A form that holds only marks which the notation ignores has no alignment.
        rows = [
            aligned.get(form) or ("",) * width
            for aligned, width, span in zip(alignments, widths.tolist(), words.spans(), strict=True)
            for form in forms[span]
        ]
        sounds, sound = factorise([sound or GAP for row in rows for sound in row])
        item = np.repeat(np.arange(len(widths)), np.diff(words.bounds))
        word = np.repeat(np.arange(len(rows)), widths[item])
        column = np.arange(len(word)) + (offsets(widths)[item] - offsets(widths[item])[:-1])[word]
        entries, entry = np.unique(column * len(sounds) + sound, return_inverse=True)
        column_of, sound_of = np.divmod(entries, max(len(sounds), 1))
        item_of = np.repeat(np.arange(len(widths)), widths)[column_of]
        pairs = pairs_within(offsets(np.bincount(column_of)))
        return cls(sounds, atlas.items, word, entry, sound_of, item_of, column_of, *pairs)

    def contrasts(self, inside: Floats, outside: Floats, most: int | None) -> list[SoundContrast]:
        """Rank the correspondences, given how many sites on each side have each word."""
        p, q = self._shares(inside), self._shares(outside)
        sounds, rule, direction = self._rules
        # The pairs of sites that differ this way, less those that differ the other way round.
        excess = (p[self.first] * q[self.second] - p[self.second] * q[self.first]) * direction
        weights = np.bincount(rule, excess, len(sounds))
        excess *= np.sign(weights)[rule]
        marks = np.flatnonzero(excess >= _MARKED - 1e-9)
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

    def _shares(self, sites: Floats) -> Floats:
        counts = np.bincount(self.entry, sites[self.word])
        totals = np.bincount(self.column_of, counts)[self.column_of]
        shares: Floats = counts / np.maximum(totals, 0.5)
        return shares

    def _contrast(self, codes: Ints, weight: float, items: Mapping[str, float]) -> SoundContrast:
        inside, outside = (self.sounds[code] for code in (codes if weight > 0 else codes[::-1]))
        clearest = sorted(items, key=lambda item: (-round(items[item], 9), item))
        return SoundContrast(inside, outside, abs(weight), len(items), tuple(clearest[:_EXAMPLES]))
