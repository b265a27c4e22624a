"""Align every two words of each item, many thousands of pairs at a time.

An alignment is scored by what it saves over deleting one word and inserting the other. Gaps then
score 0, so words can be padded to a few common lengths with a segment that saves nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets, ranges
from ncdialect.baselines.cells import Words, by_shape, pairs_within
from ncdialect.phonetics.sounds import Sounds

# Whole numbers tie exactly, so that the longest of the cheapest alignments can be chosen.
_UNIT = 1000
_ENTRIES_AT_ONCE = 200_000


class _Lot(NamedTuple):
    """Pairs of words of one shape. Arrays have the pair as their last axis."""

    pairs: Ints
    first: Ints
    second: Ints
    first_segments: Ints
    second_segments: Ints
    scores: Ints


@attrs.frozen(eq=False)
class Aligner:
    """Finds the cheapest alignments of an atlas's words under some costs."""

    sounds: Sounds
    gaps: Ints
    gains: Ints
    scale: int

    @classmethod
    def of(cls, sounds: Sounds, costs: Floats) -> "Aligner":
        """Take the cost of each segment for each other, with the gap as the last segment.

        Two segments never align where that costs as much as a gap for each.
        """
        units = np.rint(costs * _UNIT).astype(np.int64)
        gaps, scale = units[-1, :-1], int(sounds.lengths.max()) + 1
        savings = gaps[:, None] + gaps - units[:-1, :-1]
        # Each match forfeits a fraction of a unit, which counts the matches and breaks ties.
        gains = np.pad(savings * scale - 1, (0, 1), constant_values=-1)
        kind = np.result_type(np.int32, np.min_scalar_type(-2 * _UNIT * scale**2))
        return cls(sounds, gaps, gains.astype(kind), scale)

    def tables(self, words: Words, *, per_column: bool) -> Iterator[Floats]:
        """Yield each item's costs, over the alignment's length or else over both lengths added."""
        lengths = self.sounds.lengths[words.form]
        deletion = np.diff(offsets(self.gaps[self._segments(words)])[offsets(lengths)])
        sizes = np.diff(words.bounds)
        bounds = offsets(sizes * (sizes - 1) // 2)
        distances = np.empty(bounds[-1])
        for lot in self._lots(words):
            change, matches = np.divmod(-lot.scores[-1, -1], self.scale)
            cost = deletion[lot.first] + deletion[lot.second] + change
            length = lengths[lot.first] + lengths[lot.second] - per_column * matches
            distances[lot.pairs] = cost / (_UNIT * np.maximum(length, 1))
        for size, start, stop in zip(sizes.tolist(), bounds[:-1], bounds[1:], strict=True):
            table = np.zeros((size, size))
            table[np.tri(size, k=-1, dtype=bool)] = distances[start:stop]
            yield table + table.T

    def correspondences(self, words: Words) -> Floats:
        """Count how often two segments align, over all pairs of sites. The last one is the gap."""
        size = len(self.gains)
        counts = np.zeros(size * size)
        for lot in self._lots(words):
            weights = words.sites[lot.first] * words.sites[lot.second]
            for pairs, first, second in _matches(lot):
                np.add.at(counts, first * size + second, weights[pairs])
        table = counts.reshape(size, size)
        table = table + table.T
        item = np.repeat(np.arange(len(words.bounds) - 1), np.diff(words.bounds))
        meetings = words.sites * (np.bincount(item, words.sites)[item] - words.sites)
        each = np.repeat(meetings, self.sounds.lengths[words.form])
        unmatched = np.bincount(self._segments(words), each, size) - table.sum(axis=1)
        table[-1], table[:, -1] = np.maximum(unmatched, 0), np.maximum(unmatched, 0)
        return table

    def _segments(self, words: Words) -> Ints:
        sounds = self.sounds
        return sounds.codes[ranges(sounds.bounds[words.form], sounds.lengths[words.form])]

    def _lots(self, words: Words) -> Iterator[_Lot]:
        lengths = self.sounds.lengths[words.form]
        widths = _padded(lengths)
        starts = offsets(widths)
        segments = np.full(starts[-1], len(self.gains) - 1)
        segments[ranges(starts[:-1], lengths)] = self._segments(words)
        first, second = pairs_within(words.bounds)
        for pairs, a, b, rows, columns in by_shape(first, second, widths, _ENTRIES_AT_ONCE):
            x = segments[starts[a] + np.arange(rows)[:, None]]
            y = segments[starts[b] + np.arange(columns)[:, None]]
            yield _Lot(pairs, a, b, x, y, self._scores(x, y))

    def _scores(self, first: Ints, second: Ints) -> Ints:
        """Fill the table of best scores for all prefixes."""
        scores = np.zeros((len(first) + 1, len(second) + 1, first.shape[1]), self.gains.dtype)
        for above, row, segment in zip(scores, scores[1:], first * len(self.gains), strict=False):
            np.maximum(above[1:], above[:-1] + self.gains.take(segment + second), out=row[1:])
            # A running maximum in doubling steps is several times as fast as numpy's own.
            for step in (1 << power for power in range((len(second) - 1).bit_length())):
                row[1 + step :] = np.maximum(row[1 + step :], row[1:-step])
        return scores


def _padded(lengths: Ints) -> Ints:
    """Round lengths up to their three leading bits, so that there are few shapes."""
    step = 1 << np.maximum(np.frexp(lengths)[1] - 3, 0)
    widths: Ints = np.maximum(-(-lengths // step) * step, 1)
    return widths


def _matches(lot: _Lot) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Trace the alignments back a row at a time: the pairs that match there, and their segments."""
    every = np.arange(len(lot.pairs))
    score = lot.scores[-1, -1].copy()
    for row in range(len(lot.first_segments), 0, -1):
        column = (lot.scores[row] < score).sum(axis=0)
        pairs = np.flatnonzero(lot.scores[row - 1, column, every] < score)
        before = column[pairs] - 1
        score[pairs] = lot.scores[row - 1, before, pairs]
        yield pairs, lot.first_segments[row - 1, pairs], lot.second_segments[before, pairs]
