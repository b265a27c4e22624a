"""Probes that feed a compressor altered or invented texts."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from ncdialect.engine.formula import ncd_from_sizes
from ncdialect.engine.window_check import BLIND, edge_of_window

Size = Callable[[bytes], float]
_TOLERANCE = 0.1
_SMALLEST_PROBE = 1 << 10
_SWAP_EVERY = 32
_CYCLES = 10
_STEPS = 16
_STREAMED_BYTES = 1 << 14
_HALF_BLIND = BLIND / 2


@attrs.frozen
class Finding:
    """One check of an audit. Values are shares of a text's compressed size, and 0 is ideal.

    Attributes:
        check: Its name.
        value: The mean over the samples. For the blind size, a length in bytes.
        worst: The worst of the samples.
        verdict: "holds" or "fails" by the worst value, "not applicable", or "" for a probe that
            only describes the compressor.
        meaning: What was measured.
    """

    check: str
    value: float | None
    worst: float | None
    verdict: str
    meaning: str

    @classmethod
    def of(
        cls, check: str, values: Sequence[float], meaning: str, tolerance: float | None = None
    ) -> "Finding":
        worst = float(max(values))
        verdict = "" if tolerance is None else "holds" if worst <= tolerance else "fails"
        return cls(check, float(np.mean(values)), worst, verdict, meaning)

    @classmethod
    def not_applicable(cls, check: str, why: str) -> "Finding":
        return cls(check, None, None, "not applicable", why)


def stream_basedness(size: Size, groups: Sequence[Sequence[bytes]]) -> Finding:
    """Add y to x little by little. A coder that is done with x never takes back its output."""
    falls = []
    for group in groups:
        x, y = group[0][:_STREAMED_BYTES], group[-1][:_STREAMED_BYTES]
        ends = np.union1d(np.arange(2 * _STEPS), np.arange(_STEPS + 1) * len(y) // _STEPS)
        sizes = np.array([size(x + y[:end]) for end in ends])
        falls.append((np.maximum.accumulate(sizes) - sizes).max() / sizes[0])
    meaning = "the largest fall in size as y is added to x, as a share of C(x)"
    return Finding.of("stream-basedness", falls, meaning, _TOLERANCE)


def header_overhead(size: Size, texts: Sequence[bytes]) -> Finding:
    """Measure what an empty text costs."""
    header = size(b"")
    meaning = f"the {header:g} bytes of an empty text, as a share of C(x)"
    return Finding.of("header overhead", [header / size(x) for x in texts], meaning, _TOLERANCE)


def blind_size(
    size_for: Callable[[bytes], Size], texts: Sequence[bytes], longest: int, limit: int, seed: int
) -> Finding:
    """Find the size from which a random text of these letters is far from its own copy."""
    letters = np.unique(np.frombuffer(b"".join(texts), np.uint8))
    # Under 16 letters, repeats by chance would hide the true one from a match finder.
    letters = np.union1d(letters, np.arange(16, dtype=np.uint8)) if len(letters) < 16 else letters
    picks = np.random.default_rng(seed).integers(len(letters), size=limit, dtype=np.uint8)
    noise = letters[picks].tobytes()

    def is_blind(length: int) -> bool:
        size = size_for(noise[:length])
        return size(noise[:length] * 2) / size(noise[:length]) - 1 >= _HALF_BLIND

    seen, length = 0, min(_SMALLEST_PROBE, limit)
    while not is_blind(length):
        if length == limit:
            return Finding("blind size", None, None, "holds", f"sees a copy of {limit:,} bytes")
        seen, length = length, min(8 * length, limit)
    _, length = edge_of_window(lambda length: not is_blind(length), seen, length)
    meaning = f"bytes, from which a copy is {_HALF_BLIND} away; the longest text has {longest:,}"
    return Finding("blind size", length, length, "holds" if longest < length else "fails", meaning)


def reordering(size: Size, texts: Sequence[bytes]) -> Finding:
    """Swap two neighbours here and there, as abab becomes aabb."""

    def swapped(text: bytes) -> bytes:
        letters = np.frombuffer(text, np.uint8).copy()
        at = np.arange(1, len(text) - 1, _SWAP_EVERY)
        letters[at], letters[at + 1] = letters[at + 1], letters[at]
        return letters.tobytes()

    what = f"two neighbours swap in every {_SWAP_EVERY} bytes"
    return _altered("reordering", what, size, texts, swapped)


def substitution(size: Size, texts: Sequence[bytes]) -> Finding:
    """Write one letter for another throughout."""

    def substituted(text: bytes) -> bytes:
        counts = np.bincount(np.frombuffer(text, np.uint8), minlength=256)
        new = int(counts.argmin())
        counts[ord(" ")] = 0
        old = int(counts.argmax())
        return text.translate(bytes.maketrans(bytes([old, new]), bytes([new, old])))

    return _altered(
        "substitution", "another letter replaces the commonest", size, texts, substituted
    )


def cycles(size: Size, texts: Sequence[bytes]) -> Finding:
    """Write a text many times over."""
    costs = [(size(x * _CYCLES) / size(x) - 1) / (_CYCLES - 1) for x in texts]
    meaning = f"the cost of each repeat in {_CYCLES} cycles of x, as a share of C(x)"
    return Finding.of("cycles", costs, meaning)


def _altered(
    check: str, what: str, size: Size, texts: Sequence[bytes], alter: Callable[[bytes], bytes]
) -> Finding:
    pairs = [(text, alter(text)) for text in texts]
    x, y, joint = np.array([(size(a), size(b), size(a + b)) for a, b in pairs]).T
    distance = ncd_from_sizes(x, y, joint).mean()
    meaning = f"the change in C(x) when {what}; NCD to the original is {distance:.2f}"
    return Finding.of(check, (np.abs(y - x) / x).tolist(), meaning)
