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
from ncdialect.engine import audit_probes as probes
from ncdialect.engine.audit_probes import Finding, Size
from ncdialect.engine.engine import DistanceEngine
from ncdialect.engine.formula import as_sizes
from ncdialect.errors import CompressorError, InputError, unknown_name

_TOLERANCES = {"idempotency": 0.1, "symmetry": 0.05, "monotonicity": 0.05, "distributivity": 0.05}
_MEANINGS = {
    "idempotency": "|C(xx) − C(x)|, as a share of C(x)",
    "symmetry": "|C(xy) − C(yx)|, as a share of the larger of C(x) and C(y)",
    "monotonicity": "how far C(xy) falls below C(x), as a share of it",
    "distributivity": "how far C(xy) + C(z) passes C(xz) + C(yz), as a share of the largest text",
}
_PROBES: dict[str, Callable[[Size, Sequence[bytes]], Finding]] = {
    "header overhead": probes.header_overhead,
    "reordering": probes.reordering,
    "substitution": probes.substitution,
    "cycles": probes.cycles,
}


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
    fitted = _fit(given, texts)
    size = _size_with(fitted)
    findings = _axioms(size, groups)
    if getattr(fitted, "accepts_any_bytes", True):
        own = list(dict.fromkeys(text for group in groups for text in group))[:samples]
        longest = max(len(texts[label]) for label in texts)

        def size_for(text: bytes) -> Size:
            refits = getattr(given, "window", None)
            return _size_with(_fit(given, Texts.of({"": text}))) if refits else size

        findings.append(probes.stream_basedness(size, groups))
        findings.append(probes.blind_size(size_for, own, longest, max(largest, longest), seed))
        findings += [probe(size, own) for probe in _PROBES.values()]
    else:
        why = "it takes only whole texts of the kind that it was fitted to"
        checks = ("stream-basedness", "blind size", *_PROBES)
        findings += [Finding.not_applicable(check, why) for check in checks]
    return Audit(fitted.name, dict(fitted.settings), tuple(findings))


def _fit(compressor: Compressor, texts: Texts) -> Compressor:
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
    random = np.random.default_rng(seed)
    rows = texts.index.positions(sorted(texts.labels))
    for size in range(min(3, len(rows)), 0, -1):
        if comb(len(rows), size) <= 20 * samples:
            drawn = random.permutation(list(combinations(rows, size)))
        else:
            drawn = np.array(
                [random.choice(rows, size, replace=False) for _ in range(20 * samples)]
            )
        sharing = [(group, np.logical_and.reduce(texts.present[group])) for group in drawn]
        kept = [(group, parts) for group, parts in sharing if parts.any()][:samples]
        if kept:
            return [[texts.text(row, parts) for row in group] for group, parts in kept]
    raise InputError("An audit needs at least one text that is not empty.")


def _axioms(size: Size, groups: Sequence[Sequence[bytes]]) -> list[Finding]:
    errors: dict[str, list[float]] = {axiom: [] for axiom in _TOLERANCES}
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
    return [
        Finding.of(axiom, measured, _MEANINGS[axiom], _TOLERANCES[axiom])
        if measured
        else Finding.not_applicable(axiom, "it needs more texts")
        for axiom, measured in errors.items()
    ]
