"""Sizes from a compressor that takes one text at a time: recall what is known, do the rest."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.progress import Progress
from ncdialect.compressors import PairSizes
from ncdialect.engine.blocks import Block
from ncdialect.engine.cache import SizeCache, TextSizes
from ncdialect.engine.entries import Entry, longest_first
from ncdialect.engine.formula import distances_of
from ncdialect.engine.tiles import CALL_LOAD, Tile
from ncdialect.engine.workers import Workers

BLOCK_SIDE = 512
"""Pairs are planned and recalled in blocks, so that memory stays bounded."""

_UNKNOWN = TextSizes(math.nan, math.nan)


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
    _texts: dict[bytes, TextSizes] = attrs.field(factory=dict, init=False)

    def text_sizes(self, entries: Sequence[Entry], doubled: bool = False) -> list[TextSizes]:
        """Return C(x) for each text, and C(xx) too if it is to be `doubled`."""
        unique = longest_first(entries)[0]
        new = [entry.digest for entry in unique if entry.digest not in self._texts]
        if new:
            self._texts |= dict.fromkeys(new, _UNKNOWN) | self.cache.recall_texts(self.key, new)
        wanted = [
            (entry, joined)
            for entry in unique
            for joined in (False, True)[: 1 + doubled]
            if math.isnan(self._texts[entry.digest][joined])
        ]
        with Progress(len(wanted), " sizes") as progress:
            for sizes, requests in self.workers.run(self._text_tiles(wanted)):
                self._keep_texts(requests, sizes)
                progress.advance(len(sizes))
        return [self._texts[entry.digest] for entry in entries]

    def _text_tiles(
        self, wanted: list[tuple[Entry, bool]]
    ) -> Iterator[tuple[Tile, list[tuple[Entry, bool]]]]:
        start = 0
        while start < len(wanted):
            load = 2 * len(wanted[start][0].whole) + CALL_LOAD
            requests = wanted[start : start + self.workers.share(load, len(wanted) - start)]
            start += len(requests)
            entries, joined = zip(*requests, strict=True)
            each = np.arange(len(entries))
            yield Tile(entries, each, each, np.array(joined)), requests

    def _keep_texts(self, requests: list[tuple[Entry, bool]], sizes: Floats) -> None:
        for (entry, joined), size in zip(requests, sizes.tolist(), strict=True):
            alone, doubled = self._texts[entry.digest]
            self._texts[entry.digest] = (
                TextSizes(alone, size) if joined else TextSizes(size, doubled)
            )
        self.stats.compressions += len(sizes)
        self.cache.keep_texts(self.key, {e.digest: self._texts[e.digest] for e, _ in requests})

    def copy_sizes(self, entries: Sequence[Entry]) -> PairSizes:
        """Return C(x), C(x) and C(xx), as vectors."""
        alone, doubled = np.array(self.text_sizes(entries, doubled=True)).T
        return PairSizes(alone, alone, doubled)

    def copy_distances(self, entries: Sequence[Entry]) -> Floats:
        """Return each text's NCD from its own copy."""
        return distances_of(self.name, self.copy_sizes(entries))

    def one_pair(self, x: Entry, y: Entry) -> PairSizes:
        """Size one pair. Planning a block for it would take longer than most compressors."""
        if x.digest == y.digest:
            return self.copy_sizes([x])
        pair = self.key, [x.digest], [y.digest]
        sizes = self.cache.recall_pairs(*pair)
        if math.isnan(sizes.item(0)):
            sizes[:2, 0, 0] = [text.alone for text in self.text_sizes([x, y])]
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
        known = self.cache.recall_pairs(self.key, _digests(rows), _digests(columns))
        block = Block(rows, columns, known, self._texts)
        self.stats.recalled_pairs += block.pairs - block.unknown
        progress.advance(block.pairs - block.unknown)
        for found, place in self.workers.run(block.deal(self.workers.share)):
            down, across, sizes = block.fill(place, found)
            self.stats.compressions += len(found)
            self.cache.keep_pairs(self.key, _digests(down), _digests(across), sizes)
            progress.advance(len(place.rows))
        return block.finish()


def _spans(length: int) -> list[slice]:
    return [slice(start, start + BLOCK_SIDE) for start in range(0, length, BLOCK_SIDE)]


def _scatter(*sides: tuple[Ints, slice]) -> tuple[tuple[Ints, ...], tuple[Ints, ...]]:
    """Index the texts whose places lie in a block's spans: in the result, and in the block."""
    texts = [np.flatnonzero((span.start <= at) & (at < span.stop)) for at, span in sides]
    inside = [at[some] - span.start for some, (at, span) in zip(texts, sides, strict=True)]
    return np.ix_(*texts), np.ix_(*inside)


def _digests(entries: Sequence[Entry]) -> list[bytes]:
    return [entry.digest for entry in entries]
