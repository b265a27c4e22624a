"""Write and read aligned texts with a range coder, at the lengths that the compressor reports.

Distances need only the lengths. This module is the proof that they belong to a real code.
"""

from collections import Counter
from typing import Any, NamedTuple

import constriction
import numpy as np

from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect.aligned.compressor import AlignedCompressor
from ncdialect.aligned.model import (
    CHANGED_RECORD,
    REPEATED_RECORD,
    TICKS_PER_BIT,
    CodeBook,
)
from ncdialect.aligned.records import END, NUMBER, SLOTS, SYMBOL_BITS, Record

# The coder's probabilities have 24 bits, so a rarer choice is made in several steps.
_RAREST = 2.0**-14
_STEP = 2.0**-12


class Framing(NamedTuple):
    """What a decoder is told about one text: its parts, and whether it leans on the last."""

    parts: list[int]
    follows: bool


def encode(compressor: AlignedCompressor, data: bytes) -> tuple[list[Framing], bytes]:
    """Return the framing and the coded bytes of one text, or of several in a row."""
    codes = _Codes(compressor.fitted_book)
    encoder = constriction.stream.queue.RangeEncoder()
    framing = []
    for steps in compressor.steps(data):
        follows = any(step.previous for step in steps)
        framing.append(Framing([step.record.part for step in steps], follows))
        for record, previous, flag, _ in steps:
            if previous:
                codes.flag.write(encoder, int(flag == CHANGED_RECORD))
            if flag == REPEATED_RECORD:
                continue
            for column, symbols in enumerate(record.symbols.T.tolist()):
                before = previous.symbols[:, column].tolist() if previous else [None] * SLOTS
                for symbol, context in zip(_facing(symbols, before), before, strict=True):
                    codes.at(record.part, column, context).write(encoder, symbol)
    return framing, encoder.get_compressed().astype(NUMBER).tobytes()


def decode(compressor: AlignedCompressor, framing: list[Framing], coded: bytes) -> bytes:
    """Return the data that `encode` was given."""
    book = compressor.fitted_book
    codes = _Codes(book)
    decoder = constriction.stream.queue.RangeDecoder(np.frombuffer(coded, NUMBER).astype(np.uint32))
    last: dict[int, Record] = {}
    output = []
    for parts, follows in framing:
        records = []
        for part in parts:
            previous = last.get(part) if follows else None
            if previous and not codes.flag.read(decoder):
                records.append(previous)
                continue
            before = (
                previous.symbols.T.tolist() if previous else [[None] * SLOTS] * book.widths[part]
            )
            columns = [
                sorted(codes.at(part, column, context).read(decoder) for context in contexts)
                for column, contexts in enumerate(before)
            ]
            records.append(Record(part, np.array(columns).T))
        output += [*(record.to_bytes() for record in records), END]
        last = {record.part: record for record in records}
    return b"".join(output)


def _facing(symbols: list[int], before: list[Any]) -> list[int]:
    """Order a position's symbols so that as many as possible face their own copy."""
    shared = Counter(symbols) & Counter(before)
    others = (Counter(symbols) - shared).elements()
    faced = []
    for context in before:
        faced.append(context if shared[context] > 0 else next(others))
        shared[context] -= 1
    return faced


class _Choice:
    """A choice among outcomes that have these code lengths."""

    def __init__(self, ticks: Ints | Floats) -> None:
        self._steps: list[tuple[Any, list[int]]] = []
        left = dict(enumerate(2.0 ** (-ticks / TICKS_PER_BIT)))
        while left:
            now = {outcome: p for outcome, p in left.items() if p >= _RAREST}
            left = {outcome: p for outcome, p in left.items() if p < _RAREST}
            onward = max(sum(left.values()), _STEP) if left else 0.0
            unused = max(1 - onward - sum(now.values()), 0.0)
            table = np.array([*now.values(), onward, unused])
            self._steps.append(
                (constriction.stream.model.Categorical(table, perfect=False), [*now])
            )
            left = {outcome: p / onward for outcome, p in left.items()}

    def write(self, encoder: Any, outcome: int) -> None:
        for model, outcomes in self._steps:
            if outcome in outcomes:
                encoder.encode(outcomes.index(outcome), model)
                return
            encoder.encode(len(outcomes), model)

    def read(self, decoder: Any) -> int:
        for model, outcomes in self._steps:
            if (place := int(decoder.decode(model))) < len(outcomes):
                break
        return outcomes[place]


class _SymbolCode:
    """One position's code after one symbol: a choice among those listed, or an escape."""

    _HALF = 1 << SYMBOL_BITS // 2

    def __init__(self, book: CodeBook, position: int, context: int | None) -> None:
        first = position << SYMBOL_BITS
        start, end = np.searchsorted(book.features, [first, first + (1 << SYMBOL_BITS)])
        self._symbols = (book.features[start:end] - first).tolist()
        if context is not None and context not in self._symbols:
            self._symbols.append(context)
        unlisted = min(set(range(len(self._symbols) + 1)).difference(self._symbols))
        lengths = book.look_up(first + np.array([*self._symbols, unlisted]))
        ticks = lengths.alone.copy()
        if context is not None:
            own = self._symbols.index(context)
            ticks += lengths.contrast + lengths.contrast[own]
            ticks[own] = lengths.copied[own]
        ticks[-1] -= SYMBOL_BITS * TICKS_PER_BIT
        self._choice = _Choice(ticks)
        self._literal = constriction.stream.model.Uniform(self._HALF)

    def write(self, encoder: Any, symbol: int) -> None:
        if symbol in self._symbols:
            self._choice.write(encoder, self._symbols.index(symbol))
            return
        self._choice.write(encoder, len(self._symbols))
        encoder.encode(np.array(divmod(symbol, self._HALF), np.int32), self._literal)

    def read(self, decoder: Any) -> int:
        if (outcome := self._choice.read(decoder)) < len(self._symbols):
            return int(self._symbols[outcome])
        high, low = decoder.decode(self._literal, 2).tolist()
        return int(high * self._HALF + low)


class _Codes:
    """Each position's codes, made when they are first needed."""

    def __init__(self, book: CodeBook) -> None:
        self.flag = _Choice(np.array([REPEATED_RECORD, CHANGED_RECORD]))
        self._book, self._starts = book, offsets(book.widths).tolist()
        self._made: dict[tuple[int, int | None], _SymbolCode] = {}

    def at(self, part: int, column: int, context: int | None) -> _SymbolCode:
        key = self._starts[part] + column, context
        if key not in self._made:
            self._made[key] = _SymbolCode(self._book, *key)
        return self._made[key]
