"""What each cell of a part saves after each other one: C(x) + C(y) − C(xy), in ticks.

Two different cells save what they match in, less the flag and the contrasts of both. A cell after
itself saves all but the flag. The last cell of a table is the missing one, and saves nothing.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Floats, Ints, offsets, owners, ranges
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PartSizes
from ncdialect.methods.aligned.matches import Entries, matches
from ncdialect.methods.aligned.model import (
    CHANGED_RECORD,
    REPEATED_RECORD,
    TICKS_PER_BYTE,
    CodeBook,
)
from ncdialect.methods.aligned.records import READINGS
from ncdialect.methods.aligned.store import CellStore

_BATCH_ENTRIES = 2_000_000
_BATCH_PARTS = 128
# Matrix products are up to half as quick again in sizes that this divides.
_ROUND_SIZE = 8


class Batch(NamedTuple):
    """Parts of like size, whose tables are padded to `size` cells and worked together."""

    parts: Ints
    size: int


class PartTables:
    """The tables of a store, under a code.

    Attributes:
        store: The texts.
        alone: Each cell's ticks in a first text.
        batches: The parts, in groups.
        numbers: Each text's cell in each part's table, as texts × parts.
        largest: For each part, a number that no entry of its table passes, nor a sum on the way.
    """

    def __init__(self, store: CellStore, book: CodeBook) -> None:
        lengths = book.look_up(store.features)
        self.store, self._gain = store, lengths.gain
        self.alone = store.per_cell(lengths.alone)
        # Each cell's half of what a changed record costs beyond a first one, before any match.
        self._change = store.per_cell(lengths.contrast) + CHANGED_RECORD // 2

        self.batches = _batches(np.diff(store.cell_bounds), np.diff(store.feature_bounds))
        missing = np.empty(len(store.widths), np.intp)
        for batch in self.batches:
            missing[batch.parts] = batch.size - 1
        self.numbers = np.where(store.cells < 0, missing, store.cells - store.cell_bounds[:-1])

        self.largest = np.zeros(len(store.widths), np.int64)
        np.maximum.at(self.largest, store.part, self.alone + 4 * np.abs(self._change))
        # In format 1 a contrast may be negative, and so hide in its cell's sum.
        self.largest += 4 * READINGS * store.widths

    def weighted_savings(self, batches: list[Batch], weights: Ints) -> list[Ints]:
        """Return some batches' tables times their weights, in integers that hold their sum."""
        parts = np.concatenate([batch.parts for batch in batches])
        kind = np.int32 if self.largest[parts] @ weights[parts] < 2**31 else np.int64
        tables = [self._savings(batch, kind) for batch in batches]
        for batch, saved in zip(batches, tables, strict=True):
            if (weights[batch.parts] != 1).any():
                saved *= weights[batch.parts, None, None].astype(kind)
        return tables

    def in_bytes(self) -> list[PartSizes]:
        """Return every part's table, in the form that the engine resamples."""
        costs, found = self.store.per_text(self.alone / TICKS_PER_BYTE), {}

        def add(batch: Batch) -> None:
            # Single precision halves the memory, where it is exact.
            is_small = self.largest[batch.parts].max() < 2**24
            tables = self._savings(batch, np.float32 if is_small else np.float64)
            tables *= 1 / TICKS_PER_BYTE
            for part, saved in zip(batch.parts.tolist(), tables, strict=True):
                alone = np.zeros(batch.size)
                alone[self.numbers[:, part]] = costs[:, part]
                found[part] = PartSizes(self.numbers[:, part], alone, saved)

        thread_map(add, self.batches)
        return [found[part] for part in sorted(found)]

    def _savings(self, batch: Batch, kind: type[np.number]) -> NDArray[Any]:
        """Return the tables of a batch, as parts × cells × cells of a `kind` of number."""
        store, (parts, size) = self.store, batch
        n_cells = np.diff(store.cell_bounds)[parts]
        cells = ranges(store.cell_bounds[parts], n_cells)
        places = ranges(np.arange(len(parts)) * size, n_cells)
        change, repeated = np.zeros((2, len(parts), size), kind)
        change.put(places, self._change[cells])
        repeated.put(places, self.alone[cells] - REPEATED_RECORD)

        tables = self._matches(batch, np.repeat(places, store.sizes[cells]))
        saved: NDArray[Any] = tables.astype(kind, copy=False)
        saved -= change[:, :, None]
        saved -= change[:, None]
        saved[:, -1] = saved[:, :, -1] = 0
        saved.reshape(len(parts), -1)[:, :: size + 1] = repeated
        return saved

    def _matches(self, batch: Batch, cell_of_entry: Ints) -> Floats:
        """Gather the entries of a batch, with its features numbered from 0, and match them."""
        store, parts = self.store, batch.parts
        first_feature = store.feature_bounds[parts]
        n_features = store.feature_bounds[parts + 1] - first_feature
        starts, stops = store.bounds[store.cell_bounds[[parts, parts + 1]]]
        spans = list(map(slice, starts.tolist(), stops.tolist()))
        feature = np.concatenate([store.feature[span] for span in spans], dtype=np.intp)
        feature += np.repeat(offsets(n_features)[:-1] - first_feature, stops - starts)
        readings = np.concatenate([store.count[span] for span in spans])

        # Single precision is twice as fast, and exact up to 2 ** 24 times a power of two that
        # divides every count.
        any_bits = int(np.bitwise_or.reduce(readings))
        is_exact = self.largest[parts].max() < (any_bits & -any_bits) << 24
        gain = self._gain[ranges(first_feature, n_features)].astype("f4" if is_exact else "f8")
        entries = Entries(cell_of_entry, feature, readings)
        return matches(entries, gain, owners(n_features), (len(parts), batch.size))


def _batches(n_cells: Ints, n_features: Ints) -> list[Batch]:
    """Group parts of like size, so that little is padding and a batch fits the cache.

    >>> _batches(np.array([5, 2000, 6]), np.array([40, 9000, 50]))
    [Batch(parts=array([0, 2]), size=8), Batch(parts=array([1]), size=2008)]
    """
    sizes = (n_cells // _ROUND_SIZE + 1) * _ROUND_SIZE
    order = np.lexsort((n_features, sizes))
    batches = []
    while len(order):
        size = sizes[order[:_BATCH_PARTS]]
        width = np.maximum.accumulate(n_features[order[:_BATCH_PARTS]])
        entries = np.arange(1, len(size) + 1) * size * np.maximum(size, width)
        count = max(1, int((entries <= _BATCH_ENTRIES).sum()))
        batches.append(Batch(order[:count], int(size[count - 1])))
        order = order[count:]
    return batches
