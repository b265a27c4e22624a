"""Align every two words of each item, many thousands of pairs at a time.

An alignment is scored by what it saves over deleting one word and inserting the other. Gaps then
score 0, so words can be padded to a few common lengths with a segment that saves nothing.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import cycle, islice, pairwise
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets, ranges
from ncdialect._util.threads import thread_map
from ncdialect.measures.baselines.cells import ItemWords, by_shape, pair_bands
from ncdialect.phonetics.sounds import Sounds

# Whole numbers tie exactly, so that the longest of the cheapest alignments can be chosen.
_UNIT = 1000
_FEWEST_ENTRIES, _MOST_ENTRIES = 400_000, 10_000_000
_PAIRS_WANTED = 1500
_LOTS_AT_ONCE = 200
_SHARDS = 4
"""Counts are added up in so many parts whatever the threads, so that they round alike."""
_WIDE_LOT = 200
"""From so many pairs on, a loop over the columns beats numpy's own running maximum."""


class Lot(NamedTuple):
    """Pairs of words of one shape. Every array has the pair as its last axis."""

    pairs: Ints
    first: Ints
    second: Ints
    first_segments: Ints
    second_segments: Ints


def lots_of(words: ItemWords, sounds: Sounds) -> Iterator[Lot]:
    """Yield every two words of each item, numbered as by `pair_bands`."""
    spelt = sounds.take(words.form)
    # Lengths are rounded up to their three leading bits, so that there are few shapes.
    step = 1 << np.maximum(np.frexp(spelt.lengths)[1] - 3, 0)
    widths = np.maximum(-(-spelt.lengths // step) * step, 1)
    starts = offsets(widths)
    segments = np.full(starts[-1], len(sounds.inventory), np.int16)
    segments[ranges(starts[:-1], spelt.lengths)] = spelt.codes
    # Sentences need larger lots, to have enough pairs for each call of numpy's.
    usual_table = int(widths @ widths) // max(len(widths), 1)
    entries = min(max(_PAIRS_WANTED * usual_table, _FEWEST_ENTRIES), _MOST_ENTRIES)
    done = 0
    for band in pair_bands(words.bounds):
        for pairs, first, second, rows, columns in by_shape(*band, widths, entries):
            down = segments.take(starts[first] + np.arange(rows)[:, None])
            across = segments.take(starts[second] + np.arange(columns)[:, None])
            yield Lot(done + pairs, first, second, down, across)
        done += len(band[0])


@attrs.frozen(eq=False)
class Aligner:
    """Finds the cheapest alignments of an atlas's words under some costs.

    `gaps` is the cost of deleting each segment. `gains` is segments × segments, with the padding
    last: `scale` times what a match saves over two gaps, less 1. A score thus holds two numbers,
    the saving in its multiples of `scale`, and the count of matches in what it falls short.
    """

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
        gains = np.pad(savings * scale - 1, (0, 1), constant_values=-1)
        kind = np.result_type(np.int32, np.min_scalar_type(-2 * _UNIT * scale**2))
        return cls(sounds, gaps, gains.astype(kind), scale)

    def fill(self, words: ItemWords, tables: list[Floats], *, per_column: bool) -> None:
        """Fill in each item's costs, over the alignment's length or else over both lengths."""
        spelt = self.sounds.take(words.form)
        lengths, deletion = spelt.lengths, np.diff(offsets(self.gaps[spelt.codes])[spelt.bounds])
        sizes = np.diff(words.bounds)
        bounds = offsets(sizes * (sizes - 1) // 2)
        distances = np.empty(bounds[-1])

        def measure(lot: Lot) -> None:
            last_rows = prefix_scores(self.gains, lot.first_segments, lot.second_segments, kept=2)
            best = last_rows[len(lot.first_segments) % 2, -1]
            change, matches = np.divmod(-best, self.scale)
            cost = deletion[lot.first] + deletion[lot.second] + change
            length = lengths[lot.first] + lengths[lot.second] - per_column * matches
            distances[lot.pairs] = cost / (_UNIT * np.maximum(length, 1))

        lots = lots_of(words, self.sounds)
        while some := list(islice(lots, _LOTS_AT_ONCE)):
            thread_map(measure, some)
        for table, start, stop in zip(tables, bounds[:-1], bounds[1:], strict=True):
            lower = np.tri(len(table), k=-1, dtype=bool)
            table[lower] = table.T[lower] = distances[start:stop]

    def correspondences(self, words: ItemWords, lots: list[Lot]) -> Floats:
        """Count how often two segments align, over all pairs of sites. The last one is the gap."""
        size = len(self.gains)

        def count(shard: int) -> Floats:
            matched = np.zeros(size * size)  # the first words' segments × the second's
            for _, first, second, down, across in lots[shard::_SHARDS]:
                weights = words.sites[first] * words.sites[second]
                for row, pairs, columns in matches_of(prefix_scores(self.gains, down, across)):
                    own = down[row].take(pairs).astype(np.intp)
                    other = across.take(columns * len(weights) + pairs)
                    np.add.at(matched, own * size + other, weights.take(pairs))
            return matched.reshape(size, size)

        matched = reduce(np.add, thread_map(count, range(_SHARDS)))
        counts: Floats = matched + matched.T
        # A segment meets a gap whenever its word meets another and it is not matched.
        spelt = self.sounds.take(words.form)
        meetings = words.sites * (np.bincount(words.item, words.sites)[words.item] - words.sites)
        met = np.bincount(spelt.codes, np.repeat(meetings, spelt.lengths), size)
        counts[-1] = counts[:, -1] = np.maximum(met - counts.sum(axis=1), 0)
        return counts


def prefix_scores(gains: Ints, first: Ints, second: Ints, kept: int = 0) -> Ints:
    """Return the best score of all prefixes, as (1 + rows) × (1 + columns) × pairs.

    Where only so many rows are `kept`, they are written over in turn, and stay in the cache.
    With a gain of 5 for equal segments, here is the one pair of words (0, 1) and (1, 0, 1):

    >>> first, second = np.array([[0], [1]]), np.array([[1], [0], [1]])
    >>> prefix_scores(np.array([[5, -1], [-1, 5]]), first, second)[:, :, 0].tolist()
    [[0, 0, 0, 0], [0, 0, 5, 5], [0, 5, 5, 10]]
    """
    scores = np.empty((kept or len(first) + 1, len(second) + 1, first.shape[1]), gains.dtype)
    scores[0] = scores[:, 0] = 0
    across, row_starts = second.astype(np.intp), first.astype(np.intp) * len(gains)
    for (above, row), row_start in zip(pairwise(cycle(scores)), row_starts, strict=False):
        by_match = gains.take(row_start + across, mode="clip")
        by_match += above[:-1]
        np.maximum(by_match, above[1:], out=row[1:])  # or skip the first word's segment
        if row.shape[1] < _WIDE_LOT:  # or skip some of the second word's
            np.maximum.accumulate(row[1:], out=row[1:])
        else:
            for before, column in pairwise(row[1:]):
                np.maximum(before, column, out=column)
    return scores


def matches_of(scores: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Trace `prefix_scores` back. Yield each row, the pairs that match in it, and their columns.

    >>> scores = np.array([[0, 0, 0, 0], [0, 0, 5, 5], [0, 5, 5, 10]])[:, :, None]
    >>> [(row, columns.tolist()) for row, _, columns in matches_of(scores)]
    [(1, [2]), (0, [1])]
    """
    count = scores.shape[2]
    every, left_to_explain = np.arange(count), scores[-1, -1].copy()
    for row in reversed(range(len(scores) - 1)):
        above, own = scores[row], scores[row + 1]
        # Scores only rise along a row, so this is the first column that reaches the score.
        column = (own < left_to_explain).sum(axis=0, dtype=np.int16).astype(np.intp)
        place = column * count + every
        pairs = np.flatnonzero(above.take(place) < left_to_explain)
        left_to_explain[pairs] = above.take(place.take(pairs) - count)
        yield row, pairs, column.take(pairs) - 1
