"""The rows that `compare` returns, and how they print."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from ncdialect._util.tables import Table, Tabular
from ncdialect.data.matrix import DistanceMatrix


class Difference(NamedTuple):
    """A score less Levenshtein's, with its 95% interval.

    Attributes:
        value: The difference, on the whole atlas.
        low: The lower end of the interval.
        high: The upper end.
    """

    value: float
    low: float
    high: float


@attrs.frozen
class Trial:
    """One method's result in a comparison.

    Attributes:
        method: Its name.
        scores: `local_incoherence` (lower is better) and `r_geography` if there are coordinates;
            `adjusted_rand` and `nearest_neighbour` if there are groups; `reliability`, from three
            splits; and `r_levenshtein`, the correlation with the baseline.
        differences: Each score's difference from the baseline's.
        seconds: The time from the data to one matrix.
        reason: Why it was refused, or why it lacks its differences or its reliability.
        matrix: Its distances.
    """

    method: str
    scores: Mapping[str, float] = attrs.field(factory=dict)
    differences: Mapping[str, Difference] = attrs.field(factory=dict)
    seconds: float | None = None
    reason: str | None = None
    matrix: DistanceMatrix | None = attrs.field(default=None, repr=False)


@attrs.frozen(repr=False)
class Comparison(Table[Trial]):
    """A `Trial` per method. Its records give each difference and end of an interval a field."""

    def to_records(self) -> list[dict[str, Any]]:
        records = [
            {
                "method": row.method,
                **row.scores,
                "seconds": row.seconds,
                **{
                    f"{score}_{end}": number
                    for score, difference in row.differences.items()
                    for end, number in zip(("difference", "low", "high"), difference, strict=True)
                },
            }
            for row in self.rows
        ]
        fields = list(dict.fromkeys(key for r in sorted(records, key=len)[::-1] for key in r))
        return [
            {**dict.fromkeys(fields), **record, "reason": row.reason}
            for record, row in zip(records, self.rows, strict=True)
        ]

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        return _Printed(self)._cells(rows)


@attrs.frozen(repr=False)
class _Printed(Tabular):
    """Sixteen columns of numbers do not fit a screen, so a score shares one with its interval."""

    comparison: Comparison

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {
                "method": row.method,
                **{name: _score(x, row.differences.get(name)) for name, x in row.scores.items()},
                "seconds": row.seconds and f"{row.seconds:.2f}",
                **({"reason": row.reason} if row.reason else {}),
            }
            for row in self.comparison
        ]


def _score(score: float, difference: Difference | None) -> str:
    if difference is None:
        return f"{score:.3f}"
    return f"{score:.3f} ({difference.value:+.3f} ±{difference.high - difference.value:.3f})"
