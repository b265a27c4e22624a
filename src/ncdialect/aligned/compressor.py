"""A compressor for aligned texts, which codes each sound in the light of the previous text."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.version import __version__
from ncdialect.aligned.all_pairs import savings
from ncdialect.aligned.grid import Grid
from ncdialect.aligned.model import (
    CHANGED_RECORD,
    REPEATED_RECORD,
    TICKS_PER_BIT,
    TICKS_PER_BYTE,
    CodeBook,
    Lengths,
    learn,
)
from ncdialect.aligned.part_tables import PartTables
from ncdialect.aligned.records import (
    SYMBOL_BITS,
    Record,
    check_widths,
    not_aligned,
    split_texts,
)
from ncdialect.aligned.weighting import CONTRASTIVE, NORMAL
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
        grid, _, (cells,) = self._read(Texts.of(texts))
        if (cells < 0).all():
            raise InputError("The texts are empty.")
        weighting = CONTRASTIVE if self.contrastive else NORMAL
        return attrs.evolve(self, book=learn(grid, cells, weighting))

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
        grid, weights, (row_cells, column_cells) = self._read(rows, columns)
        lengths, alone = self._cell_costs(grid)
        row = _by_part(alone, weights, row_cells) @ (column_cells >= 0).T
        if rows is columns:
            column = row.T
        else:
            column = (row_cells >= 0) @ _by_part(alone, weights, column_cells).T
        joint = savings(PartTables(grid, lengths, alone), weights, row_cells, column_cells)
        if not self.contrastive:
            np.maximum(joint, 0, out=joint)
        joint /= -TICKS_PER_BYTE
        joint += row
        joint += column
        return PairSizes(row, column, joint)

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Return C(x), C(x) and C(xx) for each text."""
        grid, weights, (cells,) = self._read(texts)
        alone = _by_part(self._cell_costs(grid)[1], weights, cells).sum(axis=1)
        again = (cells >= 0) @ weights * REPEATED_RECORD / TICKS_PER_BYTE
        return PairSizes(alone, alone, alone + again)

    def part_sizes(self, texts: Texts) -> PartSums:
        """Return the sizes of each item of `texts` over its distinct cells."""
        grid, _, (cells,) = self._read(texts)
        lengths, alone = self._cell_costs(grid)
        tables = PartTables(grid, lengths, alone)
        numbers, costs = tables.numbered(cells), np.append(alone, 0)[cells] / TICKS_PER_BYTE
        parts = {}
        for batch in tables.batches:
            for part, saved in zip(batch.parts.tolist(), tables.savings(batch), strict=True):
                own = np.zeros(batch.cells)
                own[numbers[:, part]] = costs[:, part]
                parts[part] = PartSizes(numbers[:, part], own, saved / TICKS_PER_BYTE)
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

    def _cell_costs(self, grid: Grid) -> tuple[Lengths, Ints]:
        """Return the lengths of a grid's features, and each cell's ticks in a first text."""
        features, feature = grid.features
        lengths = self.fitted_book.look_up(features)
        return lengths, grid.per_cell(lengths.alone.take(feature))

    def _read(self, *sets: Texts) -> tuple[Grid, Ints, list[Ints]]:
        """Return one grid for one or two sets of texts, its weights, and each set's cells."""
        grid, weights, cells = self._grid_of(sets[0])
        if len(sets) == 1 or sets[0] is sets[1]:
            return grid, weights, [cells] * len(sets)
        # A record names its part by number, which another list of items would give another word.
        if sets[0].parts != sets[1].parts:
            raise not_aligned()
        other, other_weights, other_cells = self._grid_of(sets[1])
        if (weights != other_weights)[(weights > 0) & (other_weights > 0)].any():
            raise CompressorError("Aligned texts must repeat each item equally often.")
        if other is not grid:
            grid = Grid.stack(
                [attrs.evolve(grid, cells=cells), attrs.evolve(other, cells=other_cells)]
            )
            cells, other_cells = np.split(grid.cells, [len(cells)])
        return grid, weights, [cells, other_cells]

    def _grid_of(self, texts: Texts) -> tuple[Grid, Ints, Ints]:
        grid, widths = texts.store, self.book.widths if self.book else None
        if isinstance(grid, Grid) and (widths is None or np.array_equal(widths, grid.widths)):
            return grid, texts.weights, np.where(texts.present, grid.cells[texts.rows], -1)
        grid, weights = Grid.parse(texts.values(), widths)
        return grid, weights, grid.cells

    def __repr__(self) -> str:
        return f"AlignedCompressor(contrastive={self.contrastive}{', fitted' if self.book else ''})"


def _by_part(alone: Ints, weights: Ints, cells: Ints) -> Floats:
    """Return the bytes that each part of each text costs."""
    costs: Floats = np.append(alone, 0)[cells] * (weights / TICKS_PER_BYTE)
    return costs


def _ticks(steps: list[Step]) -> int:
    return sum(step.flag + int(step.positions.sum()) for step in steps)


def _step(book: CodeBook, start: int, record: Record, previous: Record | None) -> Step:
    symbols = record.symbols
    if previous and np.array_equal(symbols, previous.symbols):
        return Step(record, previous, REPEATED_RECORD, np.zeros(symbols.shape[1], np.int64))
    positions = (start + np.arange(symbols.shape[1])) << SYMBOL_BITS
    lengths = book.look_up(positions | symbols)
    if previous is None:
        return Step(record, None, 0, lengths.alone.sum(axis=0))
    # The k-th slot with a symbol is a copy if the previous text has that symbol k times or more.
    earlier = np.tril(np.ones((len(symbols),) * 2, bool), -1)[:, :, None]
    rank = ((symbols[:, None] == symbols) & earlier).sum(axis=1)
    is_copy = rank < (symbols[:, None] == previous.symbols).sum(axis=1)
    change = lengths.alone + lengths.contrast + book.look_up(positions | previous.symbols).contrast
    return Step(record, previous, CHANGED_RECORD, (change - is_copy * lengths.gain).sum(axis=0))
