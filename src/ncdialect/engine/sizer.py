"""Sizes from a compressor that takes one text at a time: recall what is known, do the rest."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, factorise
from ncdialect._util.progress import Progress
from ncdialect.compressors import PairSizes
from ncdialect.engine.cache import SWAPPED, SizeCache
from ncdialect.engine.entries import Entry, longest_first
from ncdialect.engine.workers import CALL_LOAD, Tile, Workers

BLOCK_SIDE = 512
"""Pairs are planned and recalled in blocks, so that memory stays bounded."""
_Requests = list[tuple[Entry, bool]]
_Known = dict[bytes, list[float]]  # C(x) and C(xx), by digest


@attrs.define
class Stats:
    """What an engine has done so far. A compressor that sizes all pairs at once adds nothing.

    Attributes:
        compressions: Sizes that the compressor computed: one for a text, two for a pair.
        recalled_pairs: Pairs that came from the cache.
    """

    compressions: int = 0
    recalled_pairs: int = 0


@attrs.define
class Sizer:
    """Sizes the texts and pairs of one call of the engine. `key` stands for the compressor."""

    name: str
    key: bytes
    cache: SizeCache
    workers: Workers
    stats: Stats
    _texts: _Known = attrs.field(factory=dict, init=False)

    def text_sizes(self, entries: Sequence[Entry], doubled: bool = False) -> Floats:
        """Return C(x) and C(xx) as 2 × texts. C(xx) may be NaN unless `doubled` asks for it."""
        unique, known = longest_first(entries)[0], self._texts
        if new := [entry.digest for entry in unique if entry.digest not in known]:
            recalled = self.cache.recall_texts(self.key, new)
            known |= {digest: list(recalled.get(digest, (math.nan, math.nan))) for digest in new}
        requests = product(unique, (False, True) if doubled else (False,))
        wanted = [(e, joined) for e, joined in requests if math.isnan(known[e.digest][joined])]
        with Progress(len(wanted), " sizes") as progress:
            for sizes, done in self.workers.run(self._text_tiles(wanted)):
                for (entry, joined), size in zip(done, sizes.tolist(), strict=True):
                    known[entry.digest][joined] = size
                self.stats.compressions += len(sizes)
                self.cache.keep_texts(self.key, {e.digest: known[e.digest] for e, _ in done})
                progress.advance(len(sizes))
        return np.array([known[entry.digest] for entry in entries]).T

    def _text_tiles(self, wanted: _Requests) -> Iterator[tuple[Tile, _Requests]]:
        while wanted:
            many = self.workers.share(2 * len(wanted[0][0].whole) + CALL_LOAD, len(wanted))
            requests, wanted = wanted[:many], wanted[many:]
            entries, joined = zip(*requests, strict=True)
            each = np.arange(len(entries))
            yield Tile(entries, each, each, np.array(joined)), requests

    def copy_sizes(self, entries: Sequence[Entry]) -> PairSizes:
        """Return C(x), C(x) and C(xx), as vectors."""
        alone, doubled = self.text_sizes(entries, doubled=True)
        return PairSizes(alone, alone, doubled)

    def one_pair(self, x: Entry, y: Entry) -> PairSizes:
        """Size one pair. Planning a block for it would take longer than most compressors."""
        if x.digest == y.digest:
            return self.copy_sizes([x])
        pair = self.key, [x.digest], [y.digest]
        sizes = self.cache.recall_pairs(*pair)
        if math.isnan(sizes.item(0)):
            sizes[:2, 0, 0] = self.text_sizes([x, y])[0]
            both = Tile([x, y], np.array([0, 1]), np.array([1, 0]), np.ones(2, bool))
            ((sizes[2:, 0, 0], _),) = self.workers.run([(both, None)])
            self.stats.compressions += 2
            self.cache.keep_pairs(*pair, sizes)
        else:
            self.stats.recalled_pairs += 1
        return PairSizes(sizes[0], sizes[1], (sizes[2] + sizes[3]) / 2)

    def pair_sizes(self, rows: Sequence[Entry], columns: Sequence[Entry]) -> PairSizes:
        """Size each row with each column. C(xy) is the mean of both orders."""
        square = rows is columns
        row, joint = (np.empty((len(rows), len(columns))) for _ in range(2))
        column = row.T if square else np.empty_like(row)
        (rows, row_places), (columns, column_places) = longest_first(rows), longest_first(columns)
        self.text_sizes([*rows, *columns])
        in_rows = {entry.digest for entry in rows}
        self.text_sizes([entry for entry in columns if entry.digest in in_rows], doubled=True)
        pairs = math.comb(len(rows), 2) if square else len(rows) * len(columns)
        with Progress(pairs, " pairs") as progress:
            for down, across in product(_spans(len(rows)), _spans(len(columns))):
                if square and across.start < down.start:
                    continue
                sizes = self._block(rows[down], columns[across], progress)
                target, source = _scatter((row_places, down), (column_places, across))
                row[target], column[target], xy, yx = sizes[:, source[0], source[1]]
                joint[target] = (xy + yx) / 2
                if square:
                    joint.T[target] = joint[target]
        return PairSizes(row, column, joint)

    def _block(self, rows: list[Entry], columns: list[Entry], progress: Progress) -> Floats:
        digests = ([entry.digest for entry in side] for side in (rows, columns))
        block = Block(rows, columns, self.cache.recall_pairs(self.key, *digests), self._texts)
        self.stats.recalled_pairs += block.pairs - block.unknown
        progress.advance(block.pairs - block.unknown)
        for found, place in self.workers.run(block.deal(self.workers.share)):
            self.stats.compressions += len(found)
            self.cache.keep_pairs(self.key, *block.fill(place, found))
            progress.advance(len(place.rows))
        return block.finish()


def _spans(length: int) -> list[slice]:
    return [slice(start, start + BLOCK_SIDE) for start in range(0, length, BLOCK_SIDE)]


def _scatter(*sides: tuple[Ints, slice]) -> tuple[tuple[Ints, ...], tuple[Ints, ...]]:
    """Index the texts whose places lie in a block's spans: in the result, and in the block."""
    texts = [np.flatnonzero((span.start <= at) & (at < span.stop)) for at, span in sides]
    inside = [at[some] - span.start for some, (at, span) in zip(texts, sides, strict=True)]
    return np.ix_(*texts), np.ix_(*inside)


class Place(NamedTuple):
    """Where a tile's sizes belong: its pairs, and the selections that it sizes alone."""

    rows: Ints
    columns: Ints
    selections: Ints


class Block:
    """The sizes C(x), C(y), C(xy) and C(yx) of rows × columns, NaN until they are known.

    A selection is a text cut to some of its parts. Each is sized once, by the first tile that
    needs it, so tiles must be filled in the order in which they were dealt.
    """

    def __init__(self, rows: list[Entry], columns: list[Entry], sizes: Floats, texts: _Known):
        self.rows, self.columns, self.sizes = rows, columns, sizes
        # Texts on both sides meet their own copies, and meet each other twice.
        places = {entry.digest: place for place, entry in enumerate(columns)}
        twins = [(row, places[e.digest]) for row, e in enumerate(rows) if e.digest in places]
        for row, column in twins:
            alone, doubled = texts[rows[row].digest]
            sizes[:, row, column] = alone, alone, doubled, doubled
        twin_rows, twin_columns = np.array(twins, np.intp).reshape(-1, 2).T
        later, earlier = np.nonzero(np.tri(len(twins), k=-1, dtype=bool))
        self._mirrored = twin_rows[later], twin_columns[earlier]
        self._originals = twin_rows[earlier], twin_columns[later]
        self._wanted = np.isnan(sizes[0])
        self._wanted[self._mirrored] = False
        self.pairs = self._wanted.size - len(later) - len(twins)
        self.unknown = int(self._wanted.sum())
        if self.unknown:
            self._number_selections(texts)

    def _number_selections(self, texts: _Known) -> None:
        numbers: dict[tuple[bytes, int], int] = defaultdict(count().__next__)

        def against(entries: Sequence[Entry], others: Sequence[Entry]) -> Ints:
            masks, codes = factorise([other.parts for other in others])
            table = [[numbers[e.digest, e.parts & mask] for mask in masks] for e in entries]
            return np.array(table)[:, codes]

        rows, columns = self.rows, self.columns
        self._selections = np.stack([against(rows, columns), against(columns, rows).T])
        wholes = {numbers[e.digest, e.parts]: texts[e.digest][0] for e in (*rows, *columns)}
        known = ~np.isnan(self.sizes[:2])
        self._alone = np.full(len(numbers), np.nan)
        self._alone[self._selections[known]] = self.sizes[:2][known]
        self._alone[list(wholes)] = list(wholes.values())
        self._dealt = ~np.isnan(self._alone)

    def deal(self, share: Callable[[int, int], int]) -> Iterator[tuple[Tile, Place]]:
        """Yield tiles for the wanted pairs, as near to square as `share` pairs allow."""
        remaining = self.unknown
        rows = np.flatnonzero(self._wanted.any(axis=1))
        while rows.size:
            wanted = np.flatnonzero(self._wanted[rows[0]])
            pairs = share(self._load(rows[0], wanted[0]), remaining)
            band, rows = np.split(rows, [max(math.isqrt(pairs), pairs // len(self.columns))])
            columns = np.flatnonzero(self._wanted[band].any(axis=0))
            while columns.size:
                pairs = share(self._load(band[0], columns[0]), remaining)
                strip, columns = np.split(columns, [max(1, pairs // len(band))])
                row, column = np.nonzero(self._wanted[np.ix_(band, strip)])
                remaining -= len(row)
                yield self._tile(band[row], strip[column])

    def _load(self, row: int, column: int) -> int:
        return 2 * (len(self.rows[row].whole) + len(self.columns[column].whole) + CALL_LOAD)

    def _tile(self, rows: Ints, columns: Ints) -> tuple[Tile, Place]:
        used_rows, x = np.unique(rows, return_inverse=True)
        used_columns, y = np.unique(columns, return_inverse=True)
        entries = [self.rows[r] for r in used_rows] + [self.columns[c] for c in used_columns]
        y += len(used_rows)
        selections, askers = np.unique(self._selections[:, rows, columns], return_index=True)
        fresh = ~self._dealt[selections]
        self._dealt[selections] = True
        # Both orders of each pair, then each fresh selection through a pair that asks for it.
        requests = np.concatenate([np.arange(2 * len(rows)), askers[fresh]])
        first, second = np.concatenate([x, y])[requests], np.concatenate([y, x])[requests]
        joined = np.arange(len(requests)) < 2 * len(rows)
        return Tile(entries, first, second, joined), Place(rows, columns, selections[fresh])

    def fill(self, place: Place, found: Floats) -> tuple[list[bytes], list[bytes], Floats]:
        """Take in a tile's sizes, and return the smallest block that holds them."""
        rows, columns, selections = place
        joint, self._alone[selections] = np.split(found, [2 * len(rows)])
        self.sizes[:2, rows, columns] = self._alone[self._selections[:, rows, columns]]
        self.sizes[2:, rows, columns] = joint.reshape(2, -1)
        rows, columns = np.unique(rows), np.unique(columns)
        down = [self.rows[row].digest for row in rows]
        across = [self.columns[column].digest for column in columns]
        return down, across, self.sizes[:, rows[:, None], columns]

    def finish(self) -> Floats:
        """Return every size, once all tiles are filled."""
        self.sizes[:, *self._mirrored] = self.sizes[:, *self._originals][SWAPPED]
        return self.sizes
