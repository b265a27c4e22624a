"""A compressor for aligned texts, which codes each sound in the light of the previous text."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.version import SIZES_VERSION
from ncdialect.compressors.protocols import PairSizes, PartCost, PartSums, Saved
from ncdialect.data.texts import Texts
from ncdialect.errors import CompressorError, InputError
from ncdialect.methods.aligned.model import (
    CHANGED_RECORD,
    REPEATED_RECORD,
    TICKS_PER_BIT,
    TICKS_PER_BYTE,
    CodeBook,
    Lengths,
    Weighting,
    learn,
)
from ncdialect.methods.aligned.part_tables import PartTables, pair_sizes
from ncdialect.methods.aligned.records import (
    READINGS,
    SYMBOL_BITS,
    Record,
    check_widths,
    not_aligned,
    split_texts,
)
from ncdialect.methods.aligned.store import CellStore


class Step(NamedTuple):
    """How one record is coded, and what its flag and each of its positions cost, in ticks."""

    record: Record
    previous: Record | None
    flag: int
    positions: Ints


class FeatureCosts(NamedTuple):
    """What cells cost after each other, in bits.

    A cell after another costs the other's `changed`, and `bits` for each share of a feature that
    the other lacks. After its equal it costs next to nothing.

    Attributes:
        cell: Each text's cell, as texts × parts; -1 is missing. Cells are in the order of parts.
        bounds: Cell `c` has the entries from `bounds[c]` up to `bounds[c + 1]`.
        feature: The feature of each entry. Features too are in the order of parts.
        share: The share of its cell's variants that has each entry's feature.
        bits: The cost of each feature.
        changed: What it costs to depart from each cell: a flag, and the `copied` of its features.
        copied: What each feature costs the cell that follows, kept or not.
        position: Each feature's position in its part, as in `costs_after`.
    """

    cell: Ints
    bounds: Ints
    feature: Ints
    share: Floats
    bits: Floats
    changed: Floats
    copied: Ints
    position: Ints


@attrs.frozen(repr=False)
class AlignedCompressor:
    """Codes the texts of `AlignedGenerator` with a model of the atlas that they came from.

    In a first text, a feature of a word costs more the more it sets sites apart. In a second, a
    feature that the first text has in the same word is nearly free. The code is weighted, not
    short, so its sizes mean something only beside each other.

    Every method that sizes texts raises `CompressorError` if the compressor is not fitted, or was
    fitted to other items or with another generator.

    Args:
        contrastive: Whether a change costs more than starting afresh would, so that sites which
            differ more than chance pass 1. This agrees far less with listeners.
        book: The learnt code, which `fit` sets.

    Raises:
        InputError: If `contrastive` is not a bool.

    Example:
        >>> import ncdialect as nd
        >>> texts = nd.AlignedGenerator().generate(nd.simulate_atlas(8, 20))
        >>> compressor = nd.get_compressor("aligned").fit(texts)
        >>> text = texts["site-1"]
        >>> compressor.compressed_size(text + text) < 1.01 * compressor.compressed_size(text)
        True
    """

    name: ClassVar[str] = "aligned"
    version: ClassVar[str] = SIZES_VERSION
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
        """The setting, and a hash of the learnt code where there is one."""
        fitted = {"model": self.book.digest} if self.book else {}
        return {"contrastive": self.contrastive, **fitted}

    @property
    def description(self) -> str:
        """What a paper's methods call the code."""
        setting = ", in its contrastive setting" * self.contrastive
        return f"a code that spends more bits on what is rare than on what is common{setting}"

    def fit(self, texts: Mapping[str, bytes]) -> "AlignedCompressor":
        """Learn a code from some texts.

        Args:
            texts: Texts from `AlignedGenerator`, by site.

        Returns:
            A fitted compressor. One that is fitted already returns itself.

        Raises:
            InputError: If all the texts are empty.
            CompressorError: If they are not aligned texts.
        """
        if self.book:
            return self
        store, _ = self._read(given := Texts.of(texts))
        if not len(store.part):
            raise InputError("The texts are empty.")
        categories = given.settings.get("notation", {}).get("name") == "categorical"
        book = learn(store, Weighting(), contrastive=self.contrastive, categories=categories)
        return attrs.evolve(self, book=book)

    @property
    def fitted_book(self) -> CodeBook:
        """The learnt code. Without one, this raises a `CompressorError`."""
        if self.book is None:
            raise CompressorError(
                "The aligned compressor needs a model. Call fit(texts) first, or use matrix(texts)."
            )
        return self.book

    def compressed_size(self, data: bytes) -> float:
        """Size one text, or several in a row.

        Which items each text has, and whether it is coded afresh, is framing and is not counted.

        Args:
            data: Whole texts from the generator.

        Returns:
            The size in bytes. With variants, it is the mean over readings that share them out.
        """
        return sum(map(_ticks, self.steps(data))) / TICKS_PER_BYTE

    def steps(self, data: bytes) -> Iterator[list[Step]]:
        """Go through the coding of some texts, record by record.

        Args:
            data: Whole texts from the generator, in a row.

        Yields:
            For each text, how each of its records is coded.
        """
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
        """Size all pairs at once, each on the items that both texts have.

        Args:
            rows: The texts x.
            columns: The texts y.

        Returns:
            C(x), C(y) and C(xy) in bytes, each as rows × columns.
        """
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
        tables = PartTables(store, self.fitted_book)
        return pair_sizes(tables, weights, first, second, self._least_saved)

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Size each text, alone and followed by its copy.

        Args:
            texts: The texts x.

        Returns:
            C(x), C(x) and C(xx) in bytes, each as a vector.
        """
        store, weights = self._read(texts)
        ticks = store.per_cell(self.fitted_book.look_up(store.features).alone)
        alone = (store.per_text(ticks / TICKS_PER_BYTE) * weights).sum(axis=1)
        again = (store.cells >= 0) @ weights * REPEATED_RECORD / TICKS_PER_BYTE
        return PairSizes(alone, alone, alone + again)

    def part_sizes(self, texts: Texts) -> PartSums:
        """Size each item over its distinct cells.

        Args:
            texts: The texts. Their weights are ignored.

        Returns:
            The tables whose sums are the sizes of any pair.
        """
        tables = PartTables(self._read(texts)[0], self.fitted_book)
        return PartSums(tables.in_bytes(), self._least_saved)

    def costs_after(self, prefix: bytes, text: bytes) -> list[PartCost]:
        """Say where the bits go when one text follows another.

        Args:
            prefix: The first text.
            text: The text that follows it.

        Returns:
            The bits of each item of `text`, and of each of its positions.
        """
        *_, steps = self.steps(prefix + text)
        return [
            PartCost(step.record.part, step.flag / TICKS_PER_BIT, step.positions / TICKS_PER_BIT)
            for step in steps
        ]

    def feature_costs(self, texts: Texts) -> FeatureCosts | None:
        """Say what each feature costs, so that any pair can be explained without the compressor.

        Args:
            texts: The texts. Each part counts once, whatever its weight.

        Returns:
            The costs, or `None` for the contrastive setting, which has no such account.
        """
        if self.contrastive:
            return None
        store, _ = self._read(texts)
        lengths = self.fitted_book.look_up(store.features)
        changed = (store.per_cell(lengths.copied) + CHANGED_RECORD) / TICKS_PER_BIT
        share, bits = store.count / READINGS, lengths.gain.astype(np.float64)
        starts, position = offsets(store.widths), store.features >> SYMBOL_BITS
        position -= starts[np.searchsorted(starts, position, side="right") - 1]
        return FeatureCosts(
            store.cells, store.bounds, store.feature, share, bits, changed, lengths.copied, position
        )

    def saved(self) -> Saved:
        """Give the code lengths themselves, so that a later release has the same sizes.

        Returns:
            What a model's file holds of the compressor.

        Raises:
            CompressorError: If the compressor is not fitted.
        """
        book = self.fitted_book
        arrays = {"widths": book.widths, "features": book.features, **book.lengths._asdict()}
        return Saved(self.name, {"contrastive": self.contrastive, **arrays})

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> "AlignedCompressor":
        """Rebuild a compressor from a model's file.

        Args:
            values: What `saved` gave.

        Returns:
            The fitted compressor.
        """
        lengths = Lengths(*(values[name] for name in Lengths._fields))
        book = CodeBook(values["widths"], values["features"], lengths)
        return cls(values["contrastive"], book=book)

    @property
    def _least_saved(self) -> float:
        """A text that would not gain is coded afresh, but for the contrastive setting."""
        return -np.inf if self.contrastive else 0.0

    def _read(self, texts: Texts) -> tuple[CellStore, Ints]:
        """Return a store of just these texts, and how many times each part is written."""
        store, widths = texts.store, self.book.widths if self.book else None
        if not isinstance(store, CellStore) or not (
            widths is None or np.array_equal(widths, store.widths)
        ):
            return CellStore.parse(texts.values(), widths)
        cells = np.where(texts.present, store.cells[texts.rows], -1)
        if not np.array_equal(cells, store.cells):
            store = attrs.evolve(store, cells=cells).tidied()
        return store, texts.weights

    def __repr__(self) -> str:
        return f"AlignedCompressor(contrastive={self.contrastive}{', fitted' if self.book else ''})"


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
