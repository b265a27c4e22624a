"""Write and read aligned texts with a range coder, at the lengths that the compressor reports.

Distances need only the lengths. This module is the proof that they belong to a real code. It codes
one reading of some texts at a time: reading r of a record has the features whose count is over r.
"""

from collections import Counter
from functools import cache, partial
from typing import NamedTuple

import constriction
import numpy as np

from ncdialect._util.arrays import offsets
from ncdialect.methods.aligned.model import (
    CHANGED_RECORD,
    END_AGAIN_BITS,
    ESCAPE_BITS,
    REPEATED_RECORD,
    TICKS_PER_BIT,
)
from ncdialect.methods.aligned.records import END, READINGS, SYMBOL_BITS, WORD_END, Record

models = constriction.stream.model
# The coder's probabilities have 24 bits, so a rarer choice is made in several steps.
STEP_BITS = 12
ESCAPE, WORD_ENDS = "escape", WORD_END << SYMBOL_BITS


class Framing(NamedTuple):
    """What a decoder is told about one text: its parts, and whether it leans on the last."""

    parts: list[int]
    follows: bool


class Choice:
    """A choice among outcomes with these code lengths. Lengths that are no code are refused."""

    def __init__(self, bits):
        self.steps = []
        for outcomes, lengths, onward in self._by_step(bits):
            table = [*(2.0**-length for length in lengths), 2.0**-STEP_BITS * onward]
            assert sum(table) <= 1 + 1e-12
            table = np.array([*table, max(1 - sum(table), 0)])
            self.steps.append((models.Categorical(table, perfect=False), outcomes))

    @staticmethod
    def _by_step(bits):
        """Each step has the outcomes that are due, and enough ways onward for the others."""
        left, spent = sorted(bits, key=bits.get, reverse=True), 0.0
        while left:
            due = []
            while left and bits[left[-1]] - spent < STEP_BITS + 2:
                due.append(left.pop())
            needed = sum(2.0 ** (spent + STEP_BITS - bits[outcome]) for outcome in left)
            onward = 1.01 * needed + 1 if left else 0
            yield due, [bits[outcome] - spent for outcome in due], onward
            spent += STEP_BITS - np.log2(onward or 1)

    def write(self, encoder, outcome):
        for model, outcomes in self.steps:
            if outcome in outcomes:
                return encoder.encode(outcomes.index(outcome), model)
            encoder.encode(len(outcomes), model)
        raise KeyError(outcome)

    def read(self, decoder):
        for model, outcomes in self.steps:
            if (place := int(decoder.decode(model))) < len(outcomes):
                return outcomes[place]
        raise KeyError


class PartCode:
    """The choices of one part. Features are numbered within the part."""

    def __init__(self, book, part):
        start, stop = offsets(book.widths)[[part, part + 1]] << SYMBOL_BITS
        self.book, self.start, self.keeps = book, start, {}
        known = book.features[(book.features >= start) & (book.features < stop)]
        alone, _, contrast = book.look_up(known)
        self.known = (known - start).tolist()
        first = dict(zip(self.known, alone.tolist(), strict=True))
        again = dict(zip(self.known, (alone + contrast).tolist(), strict=True))
        self.first = Choice(first | {ESCAPE: ESCAPE_BITS})
        self.again = Choice(again | {ESCAPE: ESCAPE_BITS + 1, WORD_ENDS: END_AGAIN_BITS})

    def keep(self, feature):
        if feature not in self.keeps:
            _, copied, contrast = self.book.look_up(np.array([self.start + feature]))
            self.keeps[feature] = Choice({True: int(copied[0]), False: int(contrast[0])})
        return self.keeps[feature]

    def write(self, encoder, word, before):
        choice = self.first if before is None else self.again
        for feature in sorted(before or ()):
            self.keep(feature).write(encoder, feature in word)
        for feature in [*sorted(word - (before or set())), WORD_ENDS]:
            choice.write(encoder, feature if feature in self.known else ESCAPE)
            if feature not in self.known:
                spelt = np.array([feature], "<u8").view("<u2").astype(np.int32)
                encoder.encode(spelt, models.Uniform(1 << 16))

    def read(self, decoder, before):
        choice = self.first if before is None else self.again
        word = {feature for feature in sorted(before or ()) if self.keep(feature).read(decoder)}
        while (feature := choice.read(decoder)) != WORD_ENDS:
            if feature == ESCAPE:
                spelt = decoder.decode(models.Uniform(1 << 16), 4)
                feature = int(spelt.astype("<u2").view("<u8")[0])
            word.add(feature)
        return word


class Coder:
    def __init__(self, compressor):
        self.compressor, self.book = compressor, compressor.fitted_book
        self.code = cache(partial(PartCode, self.book))
        self.repeats = Choice(
            {True: REPEATED_RECORD / TICKS_PER_BIT, False: CHANGED_RECORD / TICKS_PER_BIT}
        )

    def encode(self, data):
        """Return the framing, and the coded bytes of each run of equal readings with its length."""
        texts = list(self.compressor.steps(data))
        framing = [
            Framing([step.record.part for step in text], any(step.previous for step in text))
            for text in texts
        ]
        counts = {count for text in texts for step in text for count in step.record.counts.tolist()}
        edges = sorted({0, READINGS, *counts})
        runs = zip(edges[:-1], np.diff(edges).tolist(), strict=True)
        return framing, [(self._encode(texts, reading), times) for reading, times in runs]

    def _encode(self, texts, reading):
        def word(record):
            return set(record.features[record.counts > reading].tolist()) - {WORD_ENDS}

        encoder = constriction.stream.queue.RangeEncoder()
        for record, previous, flag, _ in (step for text in texts for step in text):
            if previous:
                self.repeats.write(encoder, flag == REPEATED_RECORD)
            if flag != REPEATED_RECORD:
                self.code(record.part).write(encoder, word(record), previous and word(previous))
        return encoder.get_compressed().astype("<u4").tobytes()

    def decode(self, framing, readings):
        """Return the data that `encode` was given."""
        counts = [[Counter() for _ in parts] for parts, _ in framing]
        for coded, times in readings:
            decoder = constriction.stream.queue.RangeDecoder(np.frombuffer(coded, "<u4").copy())
            last = {}
            for (parts, follows), tallies in zip(framing, counts, strict=True):
                words = {}
                for part, tally in zip(parts, tallies, strict=True):
                    before = last.get(part) if follows else None
                    same = before is not None and self.repeats.read(decoder)
                    words[part] = before if same else self.code(part).read(decoder, before)
                    tally.update(dict.fromkeys([*words[part], WORD_ENDS], times))
                last = words
        return b"".join(
            b"".join(map(self._record, parts, tallies)) + END
            for (parts, _), tallies in zip(framing, counts, strict=True)
        )

    def _record(self, part, tally):
        features, counts = np.array(list(tally.items())).T
        return Record(part, self.book.widths[part], features, counts).to_bytes()
