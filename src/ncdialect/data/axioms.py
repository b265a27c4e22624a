"""Check a matrix against the metric axioms, and for saturation."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats
from ncdialect._util.tables import Tabular, records_of
from ncdialect.errors import InputError

ROUNDING = 1e-9
MAX_TRIANGLE_SITES = 1000
_NCD = np.array([0.95, 1.1])
_CEILINGS = {"ncd": _NCD, "cdm": (1 + _NCD) / 2, "clm": 2 * _NCD / (1 + _NCD)}
_SHARE_AT_CEILING = 0.98
_ROWS_SAMPLED = 100


@attrs.frozen
class AxiomCheck:
    """How often a matrix breaks one condition.

    Attributes:
        condition: The condition. Past 1,000 sites, triangles are checked on a fixed sample of them.
        failures: The cases that break it.
        cases: The cases that were checked.
        worst: The amount in the worst case.
        sites: The sites of that case.
    """

    condition: str
    failures: int
    cases: int
    worst: float | None = None
    sites: tuple[str, ...] = ()


@attrs.frozen(repr=False)
class MetricCheck(Tabular):
    """The result of `DistanceMatrix.check`: the failures of each condition, and the worst.

    Attributes:
        known: Every distance is finite.
        non_negative: None is under 0.
        zero_diagonal: Each site is 0 from itself.
        distinct: No two sites are 0 apart.
        symmetry: The two halves agree.
        triangle: No detour is shorter. A case is a pair, then a third site.
        at_most_one: None is over 1.
        saturation: Of those that are not 0, none is between 0.95 and 1.1. CDM and CLM are first
            brought to the scale of NCD, and a formula of your own is not judged.
    """

    known: AxiomCheck
    non_negative: AxiomCheck
    zero_diagonal: AxiomCheck
    distinct: AxiomCheck
    symmetry: AxiomCheck
    triangle: AxiomCheck
    at_most_one: AxiomCheck
    saturation: AxiomCheck

    @property
    def is_metric(self) -> bool:
        """Whether every distance is known and no axiom is broken."""
        axioms = self.non_negative, self.zero_diagonal, self.distinct, self.symmetry, self.triangle
        return not any(check.failures for check in (self.known, *axioms))

    @property
    def is_saturated(self) -> bool:
        """Whether 98% of the distances crowd against 1, so that their order is noise."""
        return _is_saturated(self.saturation.failures, self.saturation.cases)

    @property
    def caption(self) -> str:
        """The verdict that is printed above the table."""
        metric = "is a metric" if self.is_metric else "is not strictly a metric"
        return f"The matrix {metric}, and is {'' if self.is_saturated else 'not '}saturated."

    def to_records(self) -> list[dict[str, Any]]:
        """List the conditions.

        Returns:
            A dict for each, with its failures, cases, worst value and that value's sites.
        """
        return records_of(attrs.astuple(self, recurse=False))


def _at_ceiling(values: Floats, settings: Mapping[str, Any]) -> Bools:
    """Tell which distances stand for an NCD of about 1, between texts of one size.

    CDM runs from 0.5 for a copy to 1. A formula of the user's has no known ceiling.
    """
    low, high = _CEILINGS.get(settings.get("formula", "ncd"), (np.inf, np.inf))
    at_ceiling: Bools = (values >= low) & (values <= high)
    return at_ceiling


def _is_saturated(at_ceiling: int, cases: int) -> bool:
    return cases >= 3 and at_ceiling >= _SHARE_AT_CEILING * cases


def saturation_note(values: Floats, settings: Mapping[str, Any]) -> str | None:
    """Say so if nearly all of some rows × columns lie against 1, where their order is noise."""
    sample = values[:: max(1, len(values) // _ROWS_SAMPLED)]
    apart = sample[sample != 0]  # not a site and itself
    at_ceiling = apart[_at_ceiling(apart, settings)]
    if not _is_saturated(len(at_ceiling), len(apart)):
        return None
    return (
        f"The distances are saturated: nearly all lie between {at_ceiling.min():.2f} and "
        f"{at_ceiling.max():.2f}, so their order means little or nothing. The compressor finds "
        "almost nothing that two texts share; try another compressor or generator."
    )


def check_metric(labels: Sequence[str], values: Floats, settings: Mapping[str, Any]) -> MetricCheck:
    """Count where a square matrix breaks each condition."""
    if len(labels) < 2:
        raise InputError("The metric axioms need two sites or more.")
    pairs = ~np.tri(len(labels), dtype=bool)
    low, high = np.minimum(values, values.T), np.maximum(values, values.T)

    def check(condition: str, broken: Bools, amount: Floats, cases: Bools = pairs) -> AxiomCheck:
        rows, columns = np.nonzero(broken & cases)
        if not len(rows):
            return AxiomCheck(condition, 0, int(cases.sum()))
        at = int(np.abs(amount[rows, columns]).argmax())
        sites = tuple(dict.fromkeys([labels[rows[at]], labels[columns[at]]]))
        worst = float(amount[rows[at], columns[at]])
        return AxiomCheck(condition, len(rows), int(cases.sum()), worst, sites)

    with np.errstate(invalid="ignore"):
        return MetricCheck(
            check("d(a, b) is known", ~np.isfinite(high), high),
            check("d(a, b) ≥ 0", low < -ROUNDING, low),
            check("d(a, a) = 0", np.abs(values) > ROUNDING, values, ~pairs & ~pairs.T),
            check("d(a, b) ≠ 0 for two sites", low == 0, low),
            check("d(a, b) = d(b, a)", high - low > ROUNDING, high - low),
            _triangles(labels, values),
            check("d(a, b) ≤ 1", high > 1 + ROUNDING, high),
            check("d(a, b) is not about 1", _at_ceiling(high, settings), high, pairs & (high != 0)),
        )


def _triangles(labels: Sequence[str], values: Floats) -> AxiomCheck:
    condition, order = "d(a, b) ≤ d(a, c) + d(c, b)", np.argsort(labels)
    if len(order) > MAX_TRIANGLE_SITES:
        order = np.random.default_rng(0).permutation(order)[:MAX_TRIANGLE_SITES]
        condition += f", on {MAX_TRIANGLE_SITES:,} sites"
    labels, values = [labels[position] for position in order], values[np.ix_(order, order)]
    values[~np.isfinite(values)] = np.nan
    # No comparison with NaN holds, so a site is never its own third.
    np.fill_diagonal(values, np.nan)
    towards = np.ascontiguousarray(values.T)
    failures, worst = 0, (0.0, 0, 0, 0)
    for a in range(len(labels) - 1):
        excess = values[a, a + 1 :, None] - values[a] - towards[a + 1 :]
        broken = np.flatnonzero(excess > ROUNDING)
        failures += len(broken)
        if len(broken):
            b, c = divmod(int(broken[excess.flat[broken].argmax()]), len(labels))
            worst = max(worst, (float(excess[b, c]), a, a + 1 + b, c))
    cases = len(labels) * (len(labels) - 1) * (len(labels) - 2) // 2
    if not failures:
        return AxiomCheck(condition, 0, cases)
    return AxiomCheck(condition, failures, cases, worst[0], tuple(labels[i] for i in worst[1:]))
