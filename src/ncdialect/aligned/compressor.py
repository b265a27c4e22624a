"""A compressor for aligned texts, which codes each sound in the light of the previous text."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.threads import one_blas_thread, thread_map
from ncdialect._util.version import __version__
from ncdialect.aligned.all_pairs import savings
from ncdialect.aligned.model import (
    CHANGED_RECORD,
    REPEATED_RECORD,
    TICKS_PER_BIT,
    TICKS_PER_BYTE,
    CodeBook,
    Lengths,
    learn,
)
from ncdialect.aligned.part_tables import Batch, PartTables
from ncdialect.aligned.records import (
    SYMBOL_BITS,
    Record,
    check_widths,
    not_aligned,
    split_texts,
)
from ncdialect.aligned.store import CellStore
from ncdialect.aligned.weighting import Weighting
from ncdialect.compressors.protocols import PairSizes, PartCost, PartSizes, PartSums
from ncdialect.data.saved import Saved
from ncdialect.data.texts import Texts
from ncdialect.errors import CompressorError, InputError


class Step(NamedTuple):
    """How one record is coded, and what its flag and each of its positions cost, in ticks."""

    record: Record
    previous: Record | None
    flag: int
    positions: Ints


@attrs.frozen(repr=False)
class AlignedCompressor:
    """Codes the texts of `AlignedGenerator` with a model of the atlas that they came from.

    In a first text, a sound costs more the more it sets sites apart. In a second, a sound that
    the first text has in the same place is nearly free. With `contrastive=True` a change also
    costs more than starting afresh would, so sites that differ more than chance pass 1.
    """

    name: ClassVar[str] = "aligned"
    version: ClassVar[str] = __version__
    accepts_any_bytes: ClassVar[bool] = False
    preferred_generator: ClassVar[str] = "aligned"

    contrastive: bool = attrs.field(default=False)
    book: CodeBook | None = attrs.field(default=None, kw_only=True)

    @contrastive.validator
    def _check_contrastive(self, _: object, value: object) -> None:
        if not isinstance(value, bool):
            raise InputError(f"contrastive must be True or False, not {value!r}.")

    @property
    def settings(self) -> Mapping[str, Any]:
        fitted = {"model": self.book.digest} if self.book else {}
        return {"contrastive": self.contrastive, **fitted}

    def fit(self, texts: Mapping[str, bytes]) -> "AlignedCompressor":
        """Return a compressor with a model of these texts. A fitted one returns itself."""
        if self.book:
            return self
        store, _ = self._read(Texts.of(texts))
        if not len(store.part):
            raise InputError("The texts are empty.")
        return attrs.evolve(self, book=learn(store, Weighting(), contrastive=self.contrastive))

    @property
    def fitted_book(self) -> CodeBook:
        if self.book is None:
            raise CompressorError(
                "The aligned compressor needs a model. Call fit(texts) first, or use matrix(texts)."
            )
        return self.book

    def compressed_size(self, data: bytes) -> float:
        """Return the size in bytes of one text, or of several in a row.

        Which items each text has, and whether it is coded afresh, is framing and is not counted.
        """
        return sum(map(_ticks, self.steps(data))) / TICKS_PER_BYTE

    def steps(self, data: bytes) -> Iterator[list[Step]]:
        """Yield, for each text in `data`, how each of its records is coded."""
        book = self.fitted_book
        starts = offsets(book.widths)
        before: dict[int, Record] = {}
        for text in split_texts(bytes(data)):
            records = list(map(Record.from_bytes, text))
            check_widths(records, book.widths)
            steps = [_step(book, starts[r.part], r, before.get(r.part)) for r in records]
            if before and not self.contrastive:
                afresh = [_step(book, starts[r.part], r, None) for r in records]
                steps = min(steps, afresh, key=_ticks)
            yield steps
            before = {record.part: record for record in records}

    def pair_sizes(self, rows: Texts, columns: Texts) -> PairSizes:
        """Return C(x), C(y) and C(xy) for all pairs, each on the items that both texts have."""
        store, weights = self._read(rows)
        first = second = slice(len(rows))
        if columns is not rows:
            other, other_weights = self._read(columns)
            # A record names its part by number, which other items would give another word.
            if rows.parts != columns.parts:
                raise not_aligned()
            if (weights != other_weights)[(weights > 0) & (other_weights > 0)].any():
                raise CompressorError("Aligned texts must repeat each item equally often.")
            store, second = store.followed_by(other), slice(len(rows), None)
        tables = PartTables(store, self.fitted_book.look_up(store.features))
        joint = savings(tables, weights, first, second)
        # Each is texts × parts.
        alone = _bytes_by_part(tables.alone, store.cells) * weights
        present = (store.cells >= 0).astype(np.float64)
        with one_blas_thread():
            row = alone[first] @ present[second].T
            column = row.T if columns is rows else present[first] @ alone[second].T
        if not self.contrastive:
            np.maximum(joint, 0, out=joint)
        joint /= -TICKS_PER_BYTE
        joint += row
        joint += column
        return PairSizes(row, column, joint)

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Return C(x), C(x) and C(xx) for each text."""
        store, weights = self._read(texts)
        ticks = store.per_cell(self.fitted_book.look_up(store.features).alone)
        alone = (_bytes_by_part(ticks, store.cells) * weights).sum(axis=1)
        again = (store.cells >= 0) @ weights * REPEATED_RECORD / TICKS_PER_BYTE
        return PairSizes(alone, alone, alone + again)

    def part_sizes(self, texts: Texts) -> PartSums:
        """Return the sizes of each item of `texts` over its distinct cells."""
        store, _ = self._read(texts)
        tables = PartTables(store, self.fitted_book.look_up(store.features))
        costs = _bytes_by_part(tables.alone, store.cells)
        parts = {}

        def add(batch: Batch) -> None:
            # Single precision halves the memory, where it is exact.
            kind = np.float32 if tables.largest[batch.parts].max() < 2**24 else np.float64
            saved = np.divide(tables.savings(batch), TICKS_PER_BYTE, dtype=kind)
            for part, table in zip(batch.parts.tolist(), saved, strict=True):
                alone = np.zeros(batch.size)
                alone[tables.numbers[:, part]] = costs[:, part]
                parts[part] = PartSizes(tables.numbers[:, part], alone, table)

        thread_map(add, tables.batches)
        return PartSums([parts[part] for part in sorted(parts)], -np.inf if self.contrastive else 0)

    def costs_after(self, prefix: bytes, text: bytes) -> list[PartCost]:
        """Return the bits of each item and position of `text`, when it follows `prefix`."""
        *_, steps = self.steps(prefix + text)
        return [
            PartCost(step.record.part, step.flag / TICKS_PER_BIT, step.positions / TICKS_PER_BIT)
            for step in steps
        ]

    def saved(self) -> Saved:
        """Return the code lengths themselves, so that a later release gives the same sizes."""
        book = self.fitted_book
        arrays = {"widths": book.widths, "features": book.features, **book.lengths._asdict()}
        return Saved(self.name, {"contrastive": self.contrastive, **arrays})

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> "AlignedCompressor":
        """Return the compressor that `saved` gave these `values` for."""
        lengths = Lengths(*(values[name] for name in Lengths._fields))
        book = CodeBook(values["widths"], values["features"], lengths)
        return cls(values["contrastive"], book=book)

    def _read(self, texts: Texts) -> tuple[CellStore, Ints]:
        """Return a store of just these texts, and how many times each part is written."""
        store, widths = texts.store, self.book.widths if self.book else None
        if not isinstance(store, CellStore) or not (
            widths is None or np.array_equal(widths, store.widths)
        ):
            return CellStore.parse(texts.values(), widths)
        cells = np.where(texts.present, store.cells[texts.rows], -1)
        if not np.array_equal(cells, store.cells):
            store = store.with_cells(cells)
        return store, texts.weights

    def __repr__(self) -> str:
        return f"AlignedCompressor(contrastive={self.contrastive}{', fitted' if self.book else ''})"


def _bytes_by_part(ticks: Ints, cells: Ints) -> Floats:
    """Return the bytes that each part of each text costs, given the ticks of each cell."""
    costs: Floats = np.append(ticks / TICKS_PER_BYTE, 0)[cells]
    return costs


def _ticks(steps: list[Step]) -> int:
    return sum(step.flag + int(step.positions.sum()) for step in steps)


def _step(book: CodeBook, start: int, record: Record, previous: Record | None) -> Step:
    """Price one record, whose part has the positions from `start` on."""
    if previous and previous.to_bytes() == record.to_bytes():
        return Step(record, previous, REPEATED_RECORD, np.zeros(record.width, np.int64))
    if previous is None:
        features = record.features
        ticks = record.counts * book.look_up(features + (start << SYMBOL_BITS)).alone
    else:
        features = np.union1d(record.features, previous.features)
        alone, copied, contrast = book.look_up(features + (start << SYMBOL_BITS))
        now, before = np.zeros((2, len(features)), np.int64)
        now[np.searchsorted(features, record.features)] = record.counts
        before[np.searchsorted(features, previous.features)] = previous.counts
        kept = np.minimum(now, before)
        ticks = kept * copied + (before - kept) * contrast + (now - kept) * (alone + contrast)
    positions = np.bincount(features >> SYMBOL_BITS, ticks, record.width).astype(np.int64)
    return Step(record, previous, CHANGED_RECORD if previous else 0, positions)
