"""An adaptive code: each byte is predicted from what followed the same bytes before.

Let a byte's context of order k be the k bytes before it. If that context has come N times so far,
and this byte followed it n times, the byte's probability is

    p(k) = (n + smoothing × p(k − 1)) / (N + smoothing),    with p(−1) = 1/256.

It adds up to 1 over the 256 bytes and looks only backwards, so an arithmetic coder could write the
text in the size that is given. Counting is done by sorting, with no loop over bytes.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import (
    Floats,
    Ints,
    even_runs,
    offsets,
    owners,
    ranges,
    run_starts,
    scrambled,
    unique_below,
)
from ncdialect.compressors.standard import Configured

# A long context is nearly always part of a repeat, so it is trusted at once.
_LONG_ORDER, _LONG_SMOOTHING = 12, 1 / 16
# Each byte's cost is rounded up to these steps of a bit, so that sums are exact in any order.
_STEPS = 1 << 16
_BYTES_AT_ONCE = 1 << 18


class Tally(NamedTuple):
    """The sorted keys of one order that a text has, and how many of its bytes have a lower key."""

    keys: Ints
    below: Ints

    def within(self, first: Ints, span: int) -> Ints:
        """Count the bytes whose keys lie in `range(first, first + span)`, for each `first`."""
        start, end = (self.below[np.searchsorted(self.keys, at)] for at in (first, first + span))
        found: Ints = end - start
        return found


class Memory(NamedTuple):
    """What the code knows once it has read a text: its last bytes, and a tally for each order."""

    tail: bytes
    tallies: Sequence[Tally]


@attrs.frozen
class AdaptiveCompressor(Configured):
    """Mixes the predictions of the last 0 to `order` bytes, and learns as it reads.

    Args:
        order: The longest context, in bytes.
        smoothing: How often a context must have come to weigh as much as the shorter ones. A high
            value makes the code learn a dialect's habits, and not one speaker's phrases.
        repeats: Also use a context of 12 bytes, so that a repeated passage costs next to nothing.
    """

    order: int = whole_setting(4, 0, 6)
    smoothing: int = whole_setting(8, 1, 1 << 16)
    repeats: bool = attrs.field(default=True, converter=bool)

    name = "adaptive"
    version = "1"
    window = 1 << 22  # Sizing takes about 200 bytes of memory for each byte.

    def compressed_size(self, data: bytes) -> float:
        return float(self.bits_after([self.read(b"")], [data])[0, 0]) / 8

    def after(self, prefix: bytes) -> Callable[[bytes], float]:
        size, memory = self.compressed_size(prefix), self.read(prefix)
        return lambda text: size + float(self.bits_after([memory], [text])[0, 0]) / 8

    def read(self, text: bytes) -> Memory:
        """Return what the code knows after a text."""
        start, tallies = bytes(_LONG_ORDER), []
        for keys, _ in self._keys(start, [text]):
            keys.sort()
            starts = run_starts(keys)
            tallies.append(Tally(keys[starts], np.append(starts, len(keys)).astype(np.int32)))
        return Memory((start + text[-_LONG_ORDER:])[-_LONG_ORDER:], tallies)

    def bits_after(self, memories: Sequence[Memory], texts: Sequence[bytes]) -> Floats:
        """Return the bits of each text y after each text x that was read, as texts × memories.

        That is exactly 8 × (C(xy) − C(x)). Memories of texts that end alike share most of the work.
        """
        bits = np.zeros((len(texts), len(memories)))
        bounds = offsets(np.array(list(map(len, texts)), np.intp))
        for tail in {memory.tail for memory in memories}:
            columns = [column for column, memory in enumerate(memories) if memory.tail == tail]
            for start, end in even_runs(bounds, _BYTES_AT_ONCE):
                owner = owners(np.diff(bounds[start : end + 1]))
                orders = [
                    _Order.of(keys, owner, smoothing)
                    for keys, smoothing in self._keys(tail, texts[start:end])
                ]
                for column in columns:
                    chance = np.full(len(owner), 1 / 256)
                    for order, tally in zip(orders, memories[column].tallies, strict=True):
                        order.refine(chance, tally)
                    steps = np.ceil(np.log2(chance) * -_STEPS)
                    bits[start:end, column] = np.bincount(owner, steps, end - start) / _STEPS
        return bits

    def _keys(self, tail: bytes, texts: Sequence[bytes]) -> list[tuple[Ints, float]]:
        """Return each order's smoothing, and for each byte the key 256 × its context + itself."""
        data = tail + tail.join(texts)
        lengths = np.array(list(map(len, texts)), np.intp)
        places = ranges(offsets(lengths + len(tail))[:-1] + len(tail), lengths)
        # A view with a step of one byte gives the eight bytes from each place as one number.
        eights: Ints = np.ndarray(len(data) - 7, ">i8", data, strides=(1,))
        latest = eights[places - 7].astype(np.int64)
        orders: list[tuple[Ints, float]] = [
            (latest & (256 << 8 * order) - 1, self.smoothing) for order in range(self.order + 1)
        ]
        if self.repeats:
            # Contexts with one hash count as one context, which leaves the code valid.
            context = scrambled(scrambled(eights[places - _LONG_ORDER]) ^ (latest >> 8).view("u8"))
            orders.append(((context >> 10).astype(np.int64) << 8 | latest & 255, _LONG_SMOOTHING))
        return orders


class _Order(NamedTuple):
    """One order's view of some texts. The last four arrays have a value for each byte.

    In "abab" at order 1, the last byte has the key "ab" and the context "a". Both came once before.
    """

    smoothing: float
    keys: Ints
    contexts: Ints
    key: Ints
    context: Ints
    key_before: Floats
    context_before: Floats

    @classmethod
    def of(cls, keys: Ints, owner: Ints, smoothing: float) -> "_Order":
        distinct, key = unique_below(keys, int(keys.max(initial=0)) + 1)
        contexts, context = np.unique(distinct >> 8 << 8, return_inverse=True)
        context = context[key]
        before = _times_before(key, owner), _times_before(context, owner) + smoothing
        return cls(smoothing, distinct, contexts, key, context, *before)

    def refine(self, chance: Floats, tally: Tally) -> None:
        """Turn each byte's probability at the order below into that at this one, in place."""
        chance *= self.smoothing
        chance += self.key_before + tally.within(self.keys, 1).take(self.key)
        chance /= self.context_before + tally.within(self.contexts, 256).take(self.context)


def _times_before(values: Ints, owner: Ints) -> Floats:
    """Count how often each value has come earlier in its own text.

    >>> _times_before(np.array([7, 3, 7, 7, 7]), np.array([0, 0, 0, 1, 1])).tolist()
    [0.0, 0.0, 1.0, 0.0, 1.0]
    """
    count, shift = np.arange(len(values)), len(values).bit_length()
    ordered = np.sort(values << shift | count)
    place = ordered & (1 << shift) - 1
    starts = run_starts((ordered >> shift << 32) + owner[place])
    times = np.empty(len(values))
    times[place] = count - np.repeat(starts, np.diff(starts, append=len(values)))
    return times
