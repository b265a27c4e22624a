"""The conformance kit for authors of compressors. It needs no test framework.

    def test_conforms():
        check_compressor("mine")

or, for one test per check:

    @pytest.mark.parametrize("check", CHECKS)
    def test_conforms(check):
        check_compressor("mine", checks=[check])
"""

import pickle
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any

import attrs
import numpy as np

from ncdialect._util.labels import as_names
from ncdialect._util.tables import Table
from ncdialect.compressors import Compressor, CompressorLike, as_compressor
from ncdialect.data.texts import AnyTexts, Texts
from ncdialect.datasets import simulate_atlas, simulate_texts
from ncdialect.engine import DistanceEngine, ncd_from_sizes
from ncdialect.engine.audit import fitted_to
from ncdialect.engine.formula import as_sizes
from ncdialect.engine.provenance import cache_key
from ncdialect.errors import CompressorError, InputError, quietly, unknown_name
from ncdialect.generators.protocols import as_generator

__all__ = ["CHECKS", "ConformanceError", "Outcome", "check_compressor"]

_SEES_A_COPY = 0.5
_LONGEST_PROBE = 1 << 18


class ConformanceError(CompressorError, AssertionError):
    """A compressor fails the kit. The message lists every check that it fails."""


@attrs.frozen
class Outcome:
    """One check's result.

    Attributes:
        check: One of `CHECKS`.
        result: "passed" or "not applicable".
        reason: Why the check does not apply.
    """

    check: str
    result: str
    reason: str = ""


class _NotApplicableError(Exception):
    pass


@attrs.frozen
class _Subject:
    given: Any
    texts: Texts
    fitted: Any

    @property
    def samples(self) -> list[bytes]:
        """Each text, and each joined to the first."""
        first = self.texts.labels[0]
        joined = [b"".join(self.texts.pair(first, label)) for label in self.texts]
        return [*self.texts.values(), *joined]

    def sizes(self, compressor: Compressor | None = None) -> list[float]:
        return list(map((compressor or self.fitted).compressed_size, self.samples))

    def need_any_bytes(self) -> None:
        _applies(getattr(self.fitted, "accepts_any_bytes", True), "it takes only its own texts")


def check_compressor(
    compressor: CompressorLike,
    texts: AnyTexts | None = None,
    *,
    checks: Iterable[str] | None = None,
) -> Table[Outcome]:
    """Check that a compressor keeps the promises on which the engine relies.

    Args:
        compressor: A name, a `Compressor`, or a function from bytes to bytes.
        texts: A few texts of the kind that it is meant for. By default, simulated word lists, or
            the texts of its `preferred_generator`.
        checks: Some of `CHECKS`, as for one test per check; by default all.

    Returns:
        A row for each check.

    Raises:
        ConformanceError: It fails a check.
        InputError: There are fewer than two texts.

    Example:
        >>> from ncdialect.testing import check_compressor
        >>> check_compressor("zlib", checks=["repeatable"])[0].result
        'passed'
    """
    given = as_compressor(compressor)
    samples = _default_texts(given) if texts is None else Texts.of(texts)
    if len(samples) < 2:
        raise InputError("The checks need at least two texts.")
    subject = _Subject(given, samples, fitted_to(given, samples))
    outcomes = [_run(check, subject) for check in as_names(CHECKS if checks is None else checks)]
    if failures := [f"- {o.check}: {o.reason}" for o in outcomes if o.result == "failed"]:
        raise ConformanceError("\n".join([f"The compressor {given.name!r} fails:", *failures]))
    return Table(outcomes, f"Conformance of {given.name}")


def _run(check: str, subject: _Subject) -> Outcome:
    if check not in _CHECKS:
        raise unknown_name("check", check, CHECKS)
    try:
        _CHECKS[check](subject)
    except _NotApplicableError as reason:
        return Outcome(check, "not applicable", str(reason))
    except Exception as error:
        kind = "" if isinstance(error, CompressorError) else f"{type(error).__name__}: "
        return Outcome(check, "failed", f"{kind}{error}")
    return Outcome(check, "passed")


def _default_texts(compressor: Compressor) -> Texts:
    if generator := getattr(compressor, "preferred_generator", None):
        maker = as_generator(generator)
        is_for_texts = getattr(maker, "takes_running_texts", False)
        return maker.generate(simulate_texts(5, 500)[0] if is_for_texts else simulate_atlas(5, 20))
    rng = random.Random(0)
    forms = [[bytes(rng.choices(range(97, 123), k=7)) for _ in range(2)] for _ in range(300)]
    return Texts.from_parts(
        {
            f"text {text}": {
                f"{item:03}": rng.choice(variants) + b" "
                for item, variants in enumerate(forms)
                if rng.random() > 0.05
            }
            for text in range(4)
        }
    )


def _applies(condition: object, otherwise: str) -> None:
    if not condition:
        raise _NotApplicableError(otherwise)


def _expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise ConformanceError(otherwise)


def _copy_distance(compressor: Compressor, text: bytes) -> float:
    alone = compressor.compressed_size(text)
    return float(ncd_from_sizes(alone, alone, compressor.compressed_size(text + text)))


def _identity(subject: _Subject) -> None:
    name = subject.given.name
    _expect(isinstance(name, str) and name, f"its name is {name!r}, and must be a string")
    before = cache_key(subject.fitted)
    subject.sizes()
    _expect(cache_key(subject.fitted) == before, "its settings or version change with use")


def _sizes(subject: _Subject) -> None:
    _expect(as_sizes(subject.given.name, subject.sizes()).all(), "it gives a text the size 0")


def _any_bytes(subject: _Subject) -> None:
    subject.need_any_bytes()
    probes = [b"", b"\0", b"\xff\xfe", bytes(range(256)), bytes(1000)]
    as_sizes(subject.given.name, list(map(subject.fitted.compressed_size, probes)))


def _repeatable(subject: _Subject) -> None:
    backwards = list(map(subject.fitted.compressed_size, reversed(subject.samples)))
    _expect(subject.sizes() == backwards[::-1], "a size depends on earlier calls, or on chance")


def _threads(subject: _Subject) -> None:
    _applies(not getattr(subject.fitted, "holds_gil", False), "it declares holds_gil")
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(subject.fitted.compressed_size, subject.samples * 8))
    _expect(found == subject.sizes() * 8, "threads change its sizes; declare holds_gil = True")


def _pickles(subject: _Subject) -> None:
    try:
        copy = pickle.loads(pickle.dumps(subject.fitted))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ConformanceError(f"it cannot be sent to another process: {error}") from error
    _expect(subject.sizes(copy) == subject.sizes(), "a pickled copy gives other sizes")


def _sees_a_copy(subject: _Subject) -> None:
    worst = max(_copy_distance(subject.fitted, text) for text in subject.texts.values())
    _expect(worst < _SEES_A_COPY, f"it puts a text {worst:.2f} from its own copy")


def _window(subject: _Subject) -> None:
    subject.need_any_bytes()
    window = getattr(subject.given, "window", None)
    text = random.Random(0).randbytes(min(window or _LONGEST_PROBE, _LONGEST_PROBE))
    distance = _copy_distance(fitted_to(subject.given, Texts.of({"probe": text})), text)
    _expect(
        distance < _SEES_A_COPY,
        f"it puts {len(text):,} bytes {distance:.2f} from their copy; declare a smaller window",
    )


def _fitting(subject: _Subject) -> None:
    given, fitted, texts = subject.given, subject.fitted, subject.texts
    _applies(hasattr(given, "fit"), "it has no fit")
    before = cache_key(given)
    other = given.fit(texts.subset(texts.labels[:1]))
    _expect(cache_key(given) == before, "fit changes the compressor, and must return a new one")
    _expect(fitted_to(fitted, texts) is fitted, "once it is fitted, fit must return it unchanged")
    _expect(fitted is given or cache_key(fitted) != before, "its settings omit what was fitted")
    _expect(
        cache_key(other) != cache_key(fitted) or subject.sizes(other) == subject.sizes(),
        "two fits have the same settings but give other sizes, so a cache would confuse them",
    )
    reordered = given.fit(texts.subset(texts.labels[::-1]))
    _expect(subject.sizes(reordered) == subject.sizes(), "its fit depends on the texts' order")


def _prefix(subject: _Subject) -> None:
    fitted = subject.fitted
    _applies(hasattr(fitted, "after"), "it has no after")
    for prefix in subject.texts.values():
        suffixes = [*subject.texts.values(), b""]
        _expect(
            list(map(fitted.after(prefix), suffixes))
            == [fitted.compressed_size(prefix + suffix) for suffix in suffixes],
            "after(x)(y) differs from compressed_size(x + y)",
        )


def _all_pairs(subject: _Subject) -> None:
    fitted, texts = subject.fitted, subject.texts
    has_both = hasattr(fitted, "pair_sizes") and hasattr(fitted, "copy_sizes")
    _applies(has_both, "it has no pair_sizes")
    size = fitted.compressed_size
    pairs = [texts.pair(*labels) for labels in product(texts, repeat=2)]
    plain = [(size(x), size(y), (size(x + y) + size(y + x)) / 2) for x, y in pairs]
    expected = np.array(plain).T.reshape(3, len(texts), len(texts))
    first = texts.subset(texts.labels[:1])
    _expect(
        np.allclose(fitted.pair_sizes(texts, texts), expected)
        and np.allclose(fitted.pair_sizes(first, texts), expected[:, :1]),
        "pair_sizes differs from compressed_size",
    )
    _expect(
        np.allclose(fitted.copy_sizes(texts), expected.diagonal(axis1=1, axis2=2)),
        "copy_sizes differs from compressed_size",
    )


def _part_sums(subject: _Subject) -> None:
    _applies(hasattr(subject.fitted, "part_sizes"), "it has no part_sizes")
    engine, texts = DistanceEngine(subject.fitted), subject.texts
    draw = np.arange(len(texts.parts)) % 3 + 1
    with quietly():
        summed, plain = next(engine.resampled(texts, [draw])), engine.matrix(texts.repeated(draw))
    _expect(np.allclose(summed, plain), "part_sizes does not add up to the sizes of whole texts")


def _costs(subject: _Subject) -> None:
    fitted = subject.fitted
    _applies(hasattr(fitted, "costs_after"), "it has no costs_after")
    x, y = subject.texts.pair(*subject.texts.labels[:2])
    bits = sum(cost.overhead + np.sum(cost.positions) for cost in fitted.costs_after(x, y))
    added = fitted.compressed_size(x + y) - fitted.compressed_size(x)
    _expect(np.isclose(bits, 8 * added), "costs_after(x, y) does not add up to C(xy) − C(x)")


_CHECKS: Mapping[str, Callable[[_Subject], None]] = {
    "identity": _identity,
    "sizes": _sizes,
    "any bytes": _any_bytes,
    "repeatable": _repeatable,
    "threads": _threads,
    "pickles": _pickles,
    "sees a copy": _sees_a_copy,
    "window": _window,
    "fitting": _fitting,
    "prefix": _prefix,
    "all pairs": _all_pairs,
    "part sums": _part_sums,
    "costs": _costs,
}
CHECKS: Sequence[str] = tuple(_CHECKS)
"""The names of the checks."""
