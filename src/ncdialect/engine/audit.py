"""How far a compressor is from normal, on the user's own texts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from math import comb
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.tables import Tabular, records_of
from ncdialect.compressors import Compressor, CompressorLike, as_compressor
from ncdialect.compressors.registry import blaming
from ncdialect.data.texts import AnyTexts, Texts
from ncdialect.engine.engine import DistanceEngine
from ncdialect.engine.formula import as_sizes, ncd_from_sizes
from ncdialect.engine.window_check import BLIND, edge_of_window
from ncdialect.errors import CompressorError, InputError, unknown_name

Size = Callable[[bytes], float]
_SMALLEST_PROBE = 1 << 10
_SWAP_EVERY = 32
_CYCLES = 10
_STEPS = 16
_STREAMED_BYTES = 1 << 14
_HALF_BLIND = BLIND / 2
_CHANGE = "the change in C(x) when {}; NCD to the original is {{:.2f}}"
# What each check measures, and the worst value with which it holds. A probe gets no verdict.
_CHECKS: dict[str, tuple[str, float | None]] = {
    "idempotency": ("|C(xx) − C(x)|, as a share of C(x)", 0.1),
    "symmetry": ("|C(xy) − C(yx)|, as a share of the larger of C(x) and C(y)", 0.05),
    "monotonicity": ("how far C(xy) falls below C(x), as a share of it", 0.05),
    "distributivity": (
        "how far C(xy) + C(z) passes C(xz) + C(yz), as a share of the largest text",
        0.05,
    ),
    "stream-basedness": ("the largest fall in size as y is added to x, as a share of C(x)", 0.1),
    "blind size": ("bytes, from which a copy is {} away; the longest text has {:,}", None),
    "header overhead": ("the {:g} bytes of an empty text, as a share of C(x)", 0.1),
    "reordering": (_CHANGE.format(f"two neighbours swap in every {_SWAP_EVERY} bytes"), None),
    "substitution": (_CHANGE.format("another letter replaces the commonest"), None),
    "cycles": (f"the cost of each repeat in {_CYCLES} cycles of x, as a share of C(x)", None),
}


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


@attrs.frozen(repr=False)
class Audit(Tabular):
    """The findings of `audit`. `result["symmetry"]` is one of them.

    Attributes:
        compressor: The compressor's name.
        settings: Its settings, as fitted to the texts.
        findings: A row for each check and probe.
    """

    compressor: str
    settings: Mapping[str, Any]
    findings: tuple[Finding, ...]

    @property
    def failed(self) -> tuple[str, ...]:
        """The checks whose worst value is beyond their tolerance."""
        return tuple(finding.check for finding in self.findings if finding.verdict == "fails")

    @property
    def blind_size(self) -> int | None:
        """The size in bytes at which a text's copy is no longer seen, if that was reached."""
        size = self["blind size"].value
        return None if size is None else int(size)

    @property
    def caption(self) -> str:
        outcome = f"fails {', '.join(self.failed)}" if self.failed else "fails no check"
        return f"On these texts, {self.compressor} {outcome}."

    def to_records(self) -> list[dict[str, Any]]:
        return records_of(self.findings)

    def __getitem__(self, check: str) -> Finding:
        by_name = {finding.check: finding for finding in self.findings}
        if check not in by_name:
            raise unknown_name("check", check, by_name)
        return by_name[check]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)


def audit(
    compressor: CompressorLike,
    texts: AnyTexts,
    *,
    samples: int = 10,
    largest: int = 1 << 21,
    seed: int = 0,
) -> Audit:
    """Measure how far a compressor is from normal (Cilibrasi and Vitányi 2005) on some texts.

    A check fails where its worst value, as a share of a text's compressed size, passes a
    tolerance. The tolerances are this library's own.

    | Check | Measures | Fails above |
    |---|---|---|
    | idempotency | How far C(xx) is from C(x) | 0.1 |
    | symmetry | How far C(xy) is from C(yx) | 0.05 |
    | monotonicity | How far C(xy) falls below C(x) | 0.05 |
    | distributivity | How far C(xy) + C(z) passes C(xz) + C(yz) | 0.05 |
    | stream-basedness | The largest fall in size as y is added to x, on 16 KiB of each | 0.1 |
    | header overhead | The size of an empty text | 0.1 |

    A fall in size shows that a coder is not stream-based; the lack of one does not prove that it
    is. The blind size is the length, within 5%, at which a random text of your letters is 0.45
    from its copy; it fails if your longest text reaches it.

    Three probes from Simov and Osenova (2005) get no verdict. Reordering swaps two neighbours in
    every 32 bytes, and substitution replaces the commonest letter; both give the change in size,
    and the distance from the original. Cycles gives the cost of each of ten repeats of a text.
    A compressor that takes only its own kind of text gets the first four checks.

    Args:
        compressor: A name, a `Compressor`, or a function from bytes to bytes.
        texts: A generator's `Texts`, or any `{name: bytes or str}`.
        samples: How many triples of texts to draw. Each is cut to the parts that it shares.
        largest: Where the search for the blind size stops, in bytes, unless a text is longer.
        seed: Draws the triples.

    Returns:
        A finding for each check and probe.

    Raises:
        InputError: Every text is empty.
        CompressorError: The compressor fails.

    Example:
        >>> import ncdialect as nd
        >>> texts = nd.WordListGenerator().generate(nd.simulate_atlas(n_sites=4, n_items=60))
        >>> nd.audit("zlib", texts, samples=2, largest=4096)["monotonicity"].verdict
        'holds'
    """
    whole_number("samples", samples, 1)
    whole_number("largest", largest, 1)
    whole_number("seed", seed, 0)
    given, texts = as_compressor(compressor), Texts.of(texts)
    groups = _sample(texts, samples, seed)
    fitted = fitted_to(given, texts)
    size = _size_with(fitted)
    findings = _axioms(size, groups)
    if getattr(fitted, "accepts_any_bytes", True):
        sampled = list(dict.fromkeys(text for group in groups for text in group))[:samples]
        longest = max(len(texts[label]) for label in texts)

        def size_for(text: bytes) -> Size:
            refits = getattr(given, "window", None)
            return _size_with(fitted_to(given, Texts.of({"": text}))) if refits else size

        header = size(b"")
        repeats = [(size(x * _CYCLES) / size(x) - 1) / (_CYCLES - 1) for x in sampled]
        findings += [
            _finding("stream-basedness", [_largest_fall(size, g[0], g[-1]) for g in groups]),
            _blind_size(size_for, sampled, longest, max(largest, longest), seed),
            _finding("header overhead", [header / size(x) for x in sampled], header),
            _altered("reordering", size, sampled, _swapped),
            _altered("substitution", size, sampled, _substituted),
            _finding("cycles", repeats),
        ]
    why = "it takes only whole texts of the kind that it was fitted to"
    done = {finding.check for finding in findings}
    findings += [Finding.not_applicable(check, why) for check in _CHECKS if check not in done]
    return Audit(fitted.name, dict(fitted.settings), tuple(findings))


def fitted_to(compressor: Compressor, texts: Texts) -> Compressor:
    """Fit a compressor as the engine would."""
    return DistanceEngine(compressor).fit(texts).compressor


def _size_with(compressor: Compressor) -> Size:
    def size(data: bytes) -> float:
        with blaming(compressor.name):
            measured = float(as_sizes(compressor.name, [compressor.compressed_size(data)])[0])
        if data and not measured:
            raise CompressorError(f"The compressor {compressor.name!r} gave a text the size 0.")
        return measured

    return size


def _sample(texts: Texts, samples: int, seed: int) -> list[list[bytes]]:
    """Draw triples that share a part; pairs or single texts where there are none."""
    rng = np.random.default_rng(seed)
    rows = texts.index.positions(sorted(texts.labels))
    for size in range(min(3, len(rows)), 0, -1):
        if comb(len(rows), size) <= 20 * samples:
            drawn = rng.permutation(list(combinations(rows, size)))
        else:
            drawn = np.array([rng.choice(rows, size, replace=False) for _ in range(20 * samples)])
        sharing = [(group, np.logical_and.reduce(texts.present[group])) for group in drawn]
        kept = [(group, parts) for group, parts in sharing if parts.any()][:samples]
        if kept:
            return [[texts.text(row, parts) for row in group] for group, parts in kept]
    raise InputError("An audit needs at least one text that is not empty.")


def _axioms(size: Size, groups: Sequence[Sequence[bytes]]) -> list[Finding]:
    errors: dict[str, list[float]] = {axiom: [] for axiom in list(_CHECKS)[:4]}
    for group in groups:
        members = range(len(group))
        one = list(map(size, group))
        two = [[size(x + y) for y in group] for x in group]
        errors["idempotency"] += [abs(two[x][x] - one[x]) / one[x] for x in members]
        for x, y in permutations(members, 2):
            errors["symmetry"].append(abs(two[x][y] - two[y][x]) / max(one[x], one[y]))
            errors["monotonicity"].append(max(0, one[x] - two[x][y]) / one[x])
        for x, y, z in permutations(members, 3):
            excess = two[x][y] + one[z] - two[x][z] - two[y][z]
            errors["distributivity"].append(max(0, excess) / max(one))
    return [_finding(axiom, measured) for axiom, measured in errors.items()]


def _finding(check: str, values: Sequence[float], *details: float) -> Finding:
    if not values:
        return Finding.not_applicable(check, "it needs more texts")
    meaning, tolerance = _CHECKS[check]
    return Finding.of(check, values, meaning.format(*details), tolerance)


def _largest_fall(size: Size, x: bytes, y: bytes) -> float:
    """Add y to x little by little. A coder that is done with x never takes back its output."""
    x, y = x[:_STREAMED_BYTES], y[:_STREAMED_BYTES]
    ends = np.union1d(np.arange(2 * _STEPS), np.arange(_STEPS + 1) * len(y) // _STEPS)
    sizes = np.array([size(x + y[:end]) for end in ends])
    return float((np.maximum.accumulate(sizes) - sizes).max() / sizes[0])


def _blind_size(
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
    meaning = _CHECKS["blind size"][0].format(_HALF_BLIND, longest)
    return Finding("blind size", length, length, "holds" if longest < length else "fails", meaning)


def _swapped(text: bytes) -> bytes:
    """Swap two neighbours here and there, as abab becomes aabb."""
    letters = np.frombuffer(text, np.uint8).copy()
    at = np.arange(1, len(text) - 1, _SWAP_EVERY)
    letters[at], letters[at + 1] = letters[at + 1], letters[at]
    return letters.tobytes()


def _substituted(text: bytes) -> bytes:
    """Write the rarest byte for the commonest letter throughout."""
    counts = np.bincount(np.frombuffer(text, np.uint8), minlength=256)
    new = int(counts.argmin())
    counts[ord(" ")] = 0
    old = int(counts.argmax())
    return text.translate(bytes.maketrans(bytes([old, new]), bytes([new, old])))


def _altered(check: str, size: Size, texts: list[bytes], alter: Callable[..., bytes]) -> Finding:
    pairs = [(text, alter(text)) for text in texts]
    x, y, joint = np.array([(size(a), size(b), size(a + b)) for a, b in pairs]).T
    return _finding(check, (np.abs(y - x) / x).tolist(), ncd_from_sizes(x, y, joint).mean())
