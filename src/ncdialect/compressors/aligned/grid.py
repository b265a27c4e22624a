"""Aligned texts: their bytes, and the arrays that hold many of them compactly.

A text is a record for each part, then `END`. A record is the part's number and its width, then
`SLOTS` rows of that many symbols, sorted down each position. Every number is a little-endian
uint32. The variants of a word fill the slots in proportion.
"""

import struct
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect.arrays import Ints, distinct, offsets, ranges, run_sums, scrambled
from ncdialect.errors import CompressorError

SLOTS = 6
SYMBOL_BITS = 32
NUMBER = np.dtype("<u4")
END = b"\xff" * 8
_HEADER = struct.Struct("<II")


class Record(NamedTuple):
    """One part of one text. `symbols` is slots × positions."""

    part: int
    symbols: Ints

    def to_bytes(self) -> bytes:
        ordered = np.sort(self.symbols, axis=0).astype(NUMBER)
        return _HEADER.pack(self.part, ordered.shape[1]) + ordered.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Record":
        symbols = np.frombuffer(data, NUMBER, offset=_HEADER.size).reshape(SLOTS, -1)
        if (symbols[1:] < symbols[:-1]).any():
            raise not_aligned()
        return cls(_HEADER.unpack_from(data)[0], symbols)


def split_texts(data: bytes) -> Iterator[list[bytes]]:
    """Yield the records of each text in some concatenated texts."""
    records: list[bytes] = []
    start = 0
    while start + _HEADER.size <= len(data):
        if data.startswith(END, start):
            yield records
            records, start = [], start + len(END)
            continue
        width = _HEADER.unpack_from(data, start)[1]
        if not width:
            break
        end = start + _HEADER.size + width * SLOTS * NUMBER.itemsize
        records.append(data[start:end])
        start = end
    if records or start != len(data):
        raise not_aligned()


def not_aligned() -> CompressorError:
    return CompressorError(
        "The aligned compressor takes only whole texts of the AlignedGenerator that it was fitted "
        "with. For other texts use a byte compressor, such as 'zstd'."
    )


@attrs.frozen(eq=False, slots=False)
class Grid:
    """Aligned texts, with each distinct word and each distinct mix of variants held once.

    Words are sorted by `word_part`. Word `w` is `alphabet[codes[bounds[w]:bounds[w + 1]]]`, one
    symbol per position. A cell is a word, in all its slots, or a mix: cell `len(word_part) + m` has
    the words `mixes[m]`, and mixes too are sorted by part. `cells` is texts × parts; -1 is missing.
    """

    widths: Ints
    word_part: Ints
    alphabet: Ints
    codes: Ints
    mixes: Ints
    cells: Ints

    @classmethod
    def parse(cls, texts: Iterable[bytes], widths: Ints | None = None) -> tuple["Grid", Ints]:
        """Read texts from their bytes. Also return how many times each part is repeated."""
        numbers: dict[bytes, int] = {}
        rows = []
        for text in texts:
            found = list(split_texts(text))
            if len(found) != 1:
                raise not_aligned()
            rows.append(np.array([numbers.setdefault(r, len(numbers)) for r in found[0]], np.intp))
        records = list(map(Record.from_bytes, numbers))
        if widths is None:
            widths = _widths(records)
        check_widths(records, widths)
        parts = np.array([record.part for record in records], np.intp)
        mixed = np.array([(r.symbols[0] != r.symbols[-1]).any() for r in records], bool)
        order = np.argsort(parts, kind="stable")
        slots = np.where(mixed, SLOTS, 1)[order]
        words = [records[r].symbols[:n].ravel() for r, n in zip(order, slots, strict=True)]
        alphabet, codes = np.unique(np.concatenate([widths[:0], *words]), return_inverse=True)
        first_word = offsets(slots)[:-1]
        cell = np.empty(len(records), np.intp)
        cell[order] = np.where(mixed[order], slots.sum() + np.cumsum(mixed[order]) - 1, first_word)
        cells = np.full((len(rows), len(widths)), -1)
        repeats = np.zeros_like(cells)
        for number, row in enumerate(rows):
            cells[number, parts[row]] = cell[row]
            repeats[number] = np.bincount(parts[row], minlength=len(widths))
            if (cells[number, parts[row]] != cell[row]).any():
                raise not_aligned()
        weights = repeats.max(axis=0, initial=0)
        if (repeats != weights * (cells >= 0)).any():
            raise CompressorError("Aligned texts must repeat each item equally often.")
        mixes = first_word[mixed[order], None] + np.arange(SLOTS)
        return cls(widths, np.repeat(parts[order], slots), alphabet, codes, mixes, cells), weights

    @cached_property
    def bounds(self) -> Ints:
        return offsets(self.widths[self.word_part])

    @cached_property
    def features(self) -> tuple[Ints, Ints]:
        """The distinct features in order, and which of them each entry of `codes` is.

        A feature is a symbol at a position, written `position << SYMBOL_BITS | symbol`.
        """
        starts, size = offsets(self.widths), max(len(self.alphabet), 1)
        position = ranges(starts[self.word_part], self.widths[self.word_part])
        found, feature = distinct(position * size + self.codes, int(starts[-1]) * size)
        return found // size << SYMBOL_BITS | self.alphabet[found % size], feature

    @cached_property
    def same_cell(self) -> Ints:
        """For each cell, the first one with the same bytes. Index -1 stays -1."""
        features, feature = self.features
        hashes = self.per_cell(scrambled(features).take(feature))
        _, first, same = np.unique(hashes, return_index=True, return_inverse=True)
        return np.append(first[same], -1)

    def per_cell(self, values: Ints) -> Ints:
        """Sum a value for each entry of `codes` over all the slots of each cell."""
        words = run_sums(values, self.bounds)
        return np.concatenate([words * SLOTS, words[self.mixes].sum(axis=1)])

    def record(self, cell: int) -> Record:
        mix = cell - len(self.word_part)
        words = self.mixes[mix] if mix >= 0 else np.full(SLOTS, cell)
        part = int(self.word_part[words[0]])
        entries = self.bounds[words, None] + np.arange(self.widths[part])
        return Record(part, self.alphabet[self.codes[entries]])

    @cached_property
    def _written(self) -> dict[int, bytes]:
        return {}

    def join(self, row: int, weights: Ints) -> bytes:
        """Return the bytes of one text, as `Texts` asks of its store."""
        cells = np.repeat(self.cells[row], weights).tolist()
        for cell in set(cells).difference(self._written):
            self._written[cell] = self.record(cell).to_bytes()
        return b"".join([*map(self._written.__getitem__, cells), END])


def check_widths(records: Iterable[Record], widths: Ints) -> None:
    """Refuse records that another generator laid out."""
    if any(r.part >= len(widths) or r.symbols.shape[1] != widths[r.part] for r in records):
        raise not_aligned()


def _widths(records: list[Record]) -> Ints:
    known = {record.part: record.symbols.shape[1] for record in records}
    # Bytes that only happen to parse could name a part in the billions.
    if max(known, default=0) > 1_000_000:
        raise not_aligned()
    return np.array([known.get(part, 0) for part in range(max(known, default=-1) + 1)], np.intp)
