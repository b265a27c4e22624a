"""A block of pairs: which of its sizes are still wanted, and how they are dealt into tiles."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats, Ints, factorise
from ncdialect.engine.cache import SWAPPED, TextSizes
from ncdialect.engine.entries import Entry
from ncdialect.engine.tiles import CALL_LOAD, Tile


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

    def __init__(
        self,
        rows: Sequence[Entry],
        columns: Sequence[Entry],
        sizes: Floats,
        texts: Mapping[bytes, TextSizes],
    ) -> None:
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

    def _number_selections(self, texts: Mapping[bytes, TextSizes]) -> None:
        numbers: dict[tuple[bytes, int], int] = defaultdict(count().__next__)

        def against(entries: Sequence[Entry], others: Sequence[Entry]) -> Ints:
            masks, codes = factorise([other.parts for other in others])
            table = [[numbers[e.digest, e.parts & mask] for mask in masks] for e in entries]
            return np.array(table)[:, codes]

        rows, columns = self.rows, self.columns
        self._selections = np.stack([against(rows, columns), against(columns, rows).T])
        wholes = {numbers[e.digest, e.parts]: texts[e.digest].alone for e in (*rows, *columns)}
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

    def fill(self, place: Place, found: Floats) -> tuple[list[Entry], list[Entry], Floats]:
        """Take in a tile's sizes, and return the smallest block that holds them."""
        rows, columns, selections = place
        joint, self._alone[selections] = np.split(found, [2 * len(rows)])
        self.sizes[:2, rows, columns] = self._alone[self._selections[:, rows, columns]]
        self.sizes[2:, rows, columns] = joint.reshape(2, -1)
        rows, columns = np.unique(rows), np.unique(columns)
        return (
            [self.rows[row] for row in rows],
            [self.columns[column] for column in columns],
            self.sizes[:, rows[:, None], columns],
        )

    def finish(self) -> Floats:
        """Return every size, once all tiles are filled."""
        self.sizes[:, *self._mirrored] = self.sizes[:, *self._originals][SWAPPED]
        return self.sizes
