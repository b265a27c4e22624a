"""What each cell of a part saves after each other one.

Two cells match in the lesser of their counts of each feature. So with counts, in readings,

              p     b     a        and gains of 5, 9 and 2 bits,
    pa     1024     0  1024
    pa/ba   512   512  1024        the two match in 5 × 512 + 2 × 1024 ticks.

Features that many cells have go through a matrix product. For the others it is quicker to list
the pairs of cells. Parts of like size are padded to one shape and worked together, as a batch.
"""

from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets, owners, ranges, run_starts
from ncdialect.aligned.model import CHANGED_RECORD, REPEATED_RECORD, Lengths
from ncdialect.aligned.records import READINGS
from ncdialect.aligned.store import CellStore

_BATCH_ENTRIES = 250_000
_BATCH_PARTS = 128
_LEVEL_ENTRIES = 2_000_000
# A feature is rare if at most one in this many of its part's cells has it.
_RARE = 20


class Batch(NamedTuple):
    """Some parts, whose tables are padded to `size` cells. The last cell is the missing one."""

    parts: Ints
    size: int


class _Entries(NamedTuple):
    """Entries of a batch. `row` is the part's place in the batch × its size + the cell's number."""

    row: Ints
    feature: Ints
    readings: Ints


class PartTables:
    """The tables of a store, under some code lengths for its features.

    Attributes:
        alone: Each cell's ticks in a first text.
        numbers: Each text's cell in each part's table, as texts × parts.
        batches: The parts, in groups.
        largest: For each part, a number that no entry of its table passes, nor a sum on the way.
    """

    def __init__(self, store: CellStore, lengths: Lengths) -> None:
        self._store, self._gain = store, lengths.gain
        self._cell_bounds = np.searchsorted(store.part, np.arange(len(store.widths) + 1))
        self._holders = np.bincount(store.feature, minlength=len(store.features))
        self.batches = _batches(np.diff(self._cell_bounds))

        self.alone = store.per_cell(lengths.alone)
        # A cell's part in what a changed record costs beyond a first one, before any match.
        self._change = store.per_cell(lengths.contrast) + CHANGED_RECORD // 2
        self.largest = np.zeros(len(store.widths), np.int64)
        np.maximum.at(self.largest, store.part, self.alone + 4 * np.abs(self._change))
        self.largest += 4 * READINGS * store.widths

        missing = np.empty(len(store.widths), np.intp)
        for batch in self.batches:
            missing[batch.parts] = batch.size - 1
        self.numbers = np.where(store.cells < 0, missing, store.cells - self._cell_bounds[:-1])

    def savings(self, batch: Batch) -> Floats:
        """Return C(x) + C(y) − C(xy) in ticks, as parts × cells × cells."""
        parts, size = batch
        n_cells = self._cell_bounds[parts + 1] - self._cell_bounds[parts]
        cells = ranges(self._cell_bounds[parts], n_cells)
        rows = ranges(np.arange(len(parts)) * size, n_cells)

        tables = self._matches(batch, cells, rows)
        change, repeated = np.zeros((2, len(parts), size), tables.dtype)
        change.put(rows, self._change[cells])
        repeated.put(rows, self.alone[cells] - REPEATED_RECORD)
        tables -= change[:, :, None]
        tables -= change[:, None]
        tables[:, -1] = tables[:, :, -1] = 0
        tables.reshape(len(parts), -1)[:, :: size + 1] = repeated
        return tables

    def _matches(self, batch: Batch, cells: Ints, rows: Ints) -> Floats:
        """Sum gain × the lesser count over the features, for each two different cells."""
        store, (parts, size) = self._store, batch
        n_features = store.feature_bounds[parts + 1] - store.feature_bounds[parts]
        features = ranges(store.feature_bounds[parts], n_features)
        # Number the features within the batch, in the order of its parts.
        spans = store.bounds[self._cell_bounds[[parts, parts + 1]]].T.tolist()
        shifts = (offsets(n_features)[:-1] - store.feature_bounds[parts]).tolist()
        entries = _Entries(
            np.repeat(rows, store.sizes[cells]),
            np.concatenate(
                [store.feature[a:b] + s for (a, b), s in zip(spans, shifts, strict=True)]
            ),
            np.concatenate([store.count[a:b] for a, b in spans]),
        )
        # Single precision is twice as fast, and exact for whole numbers up to 2 ** 24.
        kind = np.float32 if self.largest[parts].max() < 2**24 else np.float64
        gain: Floats = self._gain[features].astype(kind)
        holders = self._holders[features]
        most_rare = max(size // _RARE, 1)
        common = np.flatnonzero(holders > most_rare)
        tables = _by_product(entries, gain, common, owners(n_features)[common], batch)
        if most_rare > 1:
            _add_by_pairs(tables, entries, gain, np.where(holders > most_rare, 0, holders))
        return tables


def _by_product(entries: _Entries, gain: Floats, chosen: Ints, slot: Ints, batch: Batch) -> Floats:
    """Return the matches in the `chosen` features, whose parts have the places `slot` in the batch.

    The lesser of two counts is no product, but it is a sum of products over levels. If a feature's
    counts are 512 and 1024, it is 512 if both reach 512, and 512 more if both reach 1024.
    """
    n_parts, size = len(batch.parts), batch.size
    # counts: chosen features × cells. The last row takes all other features, and is never read.
    place = np.full(len(gain), len(chosen))
    place[chosen] = np.arange(len(chosen))
    place = place.take(entries.feature)
    counts = np.zeros((len(chosen) + 1, size), np.int16)
    counts.ravel()[place * size + np.tile(np.arange(size), n_parts).take(entries.row)] = (
        entries.readings
    )

    # Each distinct (feature, count) is a level.
    top, base = int(entries.readings.max(initial=0)), READINGS + 1
    lower = np.flatnonzero(entries.readings < top)
    levels = np.append(
        np.arange(len(chosen)) * base + top, place[lower] * base + entries.readings[lower]
    )
    levels.sort()
    levels = levels[run_starts(levels[: np.searchsorted(levels, len(chosen) * base)])]
    feature, height = np.divmod(levels, base)
    rise = np.diff(height, prepend=0)
    rise[run_starts(feature)] = height[run_starts(feature)]

    # Lay the levels out as parts × levels. Padding has no weight.
    n_levels = np.bincount(slot[feature], minlength=n_parts)
    is_level = np.arange(max(n_levels.max(), 1)) < n_levels[:, None]
    features, heights, weights = (np.zeros(is_level.shape, t) for t in (int, np.int16, gain.dtype))
    features[is_level], heights[is_level] = feature, height
    weights[is_level] = rise * gain[chosen[feature]]

    def product(some: slice) -> Floats:
        reaches = (counts[features[:, some]] >= heights[:, some, None]).astype(gain.dtype)
        tables: Floats = (reaches * weights[:, some, None]).mT @ reaches
        return tables

    step = max(1, _LEVEL_ENTRIES // (n_parts * size))
    tables = product(slice(step))
    for start in range(step, is_level.shape[1], step):
        tables += product(slice(start, start + step))
    return tables


def _add_by_pairs(tables: Floats, entries: _Entries, gain: Floats, holders: Ints) -> None:
    """Add the matches in the features that have two `holders` or more."""
    size, n_entries = tables.shape[1], len(entries.row)
    # Sorted by number of holders and then by feature, entries fall into rectangles.
    rare = np.flatnonzero((holders > 1).take(entries.feature))
    order = holders * len(holders) + np.arange(len(holders))
    rare = np.sort(order.take(entries.feature[rare]) * n_entries + rare) % n_entries
    start = 0
    for n_holders, n_features in enumerate(np.bincount(holders).tolist()[2:], 2):
        if n_features:
            # Each is holders × features, and the pairs are holders × holders × features.
            held = rare[start : start + n_features * n_holders].reshape(-1, n_holders).T.copy()
            row = entries.row.take(held)
            worth = entries.readings.take(held) * gain[entries.feature[held[0]]]
            places = (row * size)[:, None] + row % size
            np.add.at(tables.ravel(), places.ravel(), np.minimum(worth[:, None], worth).ravel())
            start += held.size


def _batches(n_cells: Ints) -> list[Batch]:
    """Group parts with like numbers of cells, so that little is padding."""
    order = np.argsort(n_cells, kind="stable")
    batches = []
    while len(order):
        sizes = n_cells[order[:_BATCH_PARTS]] + 1
        # A table's inputs outweigh it while it is small.
        entries = np.arange(1, len(sizes) + 1) * sizes * np.maximum(sizes, 100)
        count = max(1, int((entries <= _BATCH_ENTRIES).sum()))
        batches.append(Batch(order[:count], int(sizes[count - 1])))
        order = order[count:]
    return batches
