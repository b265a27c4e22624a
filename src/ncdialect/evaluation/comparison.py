"""Run several methods on one atlas, and score them side by side."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.progress import Progress
from ncdialect._util.tables import Table
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.groups import correlation
from ncdialect.compressors import CompressorLike
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.engine import FormulaLike
from ncdialect.errors import InputError, NcdialectError, quietly, require
from ncdialect.evaluation.comparison_methods import Method, named_methods, pipeline_methods
from ncdialect.evaluation.experts import GroupScorer
from ncdialect.evaluation.geography import UNPLACED, GeographyScorer
from ncdialect.evaluation.matching import left_out_note
from ncdialect.evaluation.reliability import between_halves, checked_for_sampling
from ncdialect.generators.protocols import Encoding
from ncdialect.generators.registry import GeneratorLike
from ncdialect.measures.compression import Data
from ncdialect.measures.fitting import (
    MeasureLike,
)
from ncdialect.measures.protocol import Measure

_SPLITS = 3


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

    def _records(self, rows: int | None) -> tuple[list[dict[str, Any]], int]:
        """Print each score beside its interval, as sixteen columns do not fit a screen."""
        printed = [
            {
                "method": row.method,
                **{name: _score(x, row.differences.get(name)) for name, x in row.scores.items()},
                "seconds": row.seconds and f"{row.seconds:.2f}",
                **({"reason": row.reason} if row.reason else {}),
            }
            for row in self.rows
        ]
        return printed[:rows], len(printed)


def _score(score: float, difference: Difference | None) -> str:
    if difference is None:
        return f"{score:.3f}"
    return f"{score:.3f} ({difference.value:+.3f} ±{difference.high - difference.value:.3f})"


@one_blas_thread()
def compare(
    atlas: Data,
    *,
    generators: Iterable[GeneratorLike] | None = None,
    encodings: Iterable[str | Encoding] | None = None,
    compressors: Iterable[CompressorLike] | None = None,
    formula: FormulaLike | Iterable[FormulaLike] | None = None,
    baselines: Iterable[MeasureLike] | None = None,
    measures: Iterable[MeasureLike] | Mapping[str, MeasureLike] = (),
    sites: SiteMap | None = None,
    replicates: int = 30,
    seed: int = 0,
) -> Comparison:
    """Score the baselines, and every combination of generator, encoding and compressor.

    Each method is set against Levenshtein on the same bootstrap samples: against relative identity
    for categories, and Cosine Delta for running texts. The interval of their difference is
    Student's t times its standard error (Efron and Tibshirani 1993). A combination that is refused
    is a row with its reason.

    Args:
        atlas: An atlas, or running texts.
        generators: Objects or names. What is left unset is chosen as in `distances`.
        encodings: Objects or names.
        compressors: Objects, names or functions.
        formula: As for `distances`, or a list of them, whose rows share their sizes.
        baselines: Names or functions; by default all that suit the data.
        measures: More rows: whatever `analyse` takes as a measure, or a dict that names them.
        sites: The positions and groups of running texts.
        replicates: The number of samples; with 0 there are no intervals and no reliability.
        seed: The same seed gives the same samples.

    Returns:
        A row for each method.

    Raises:
        InputError: There are under 3 sites or 2 items.
        UnknownNameError: A name is misspelt.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> [row.method for row in nd.compare(atlas, baselines=[], replicates=0)]
        ['levenshtein', 'aligned + aligned']
    """
    if whole_number("replicates", replicates, 0) == 1:
        raise InputError("replicates must be at least 2, or 0 for no intervals.")
    data = checked_for_sampling(atlas, "A comparison").with_site_map(sites)
    first, *others = named_methods(data, baselines, measures) + pipeline_methods(
        generators, encodings, compressors, formula
    )
    # Loading a library is no part of a method's time.
    for module in "rapidfuzz", "scipy.optimize":
        require(module)
    with Progress(1 + len(others), " methods") as progress:
        contest = _Contest(data, replicates, whole_number("seed", seed, 0), first)
        trials = [contest.reference]
        for method in others:
            progress.advance(1)
            trials.append(contest.against_reference(method))
    return Comparison(trials, _caption(contest.reference_measure, trials, replicates))


class _Contest:
    """Runs methods on one atlas, and on the same samples of its items."""

    def __init__(self, data: Dataset, replicates: int, seed: int, reference: Method) -> None:
        self._data, self._replicates, self._seed = data, replicates, seed
        self._draws = cache(self._drawn)
        measure, seconds = self._timed(reference)
        self.reference_measure, self._reference_name = measure, reference.name({})
        self._scorers: list[Callable[[DistanceMatrix], dict[str, float]]] = []
        for judge in GeographyScorer, GroupScorer:
            # The sites may have too few coordinates, or groups.
            with suppress(InputError):
                scorer = judge(measure.matrix, data.site_map).scores
                scorer(measure.matrix)
                self._scorers.append(scorer)
        self._reference_samples: dict[bool, Floats] = {}
        self.reference = self._trial(reference, measure, seconds)

    def against_reference(self, method: Method) -> Trial:
        try:
            return self._trial(method, *self._timed(method))
        except NcdialectError as error:
            return Trial(method.name({}), reason=str(error))

    def _timed(self, method: Method) -> tuple[Measure, float]:
        start = time.perf_counter()
        # A fresh copy, or the first method would pay for the segments that the rest reuse.
        measure = method.prepare(attrs.evolve(self._data))  # type: ignore[misc]
        assert measure.matrix is not None  # which makes it, on this method's time
        return measure, time.perf_counter() - start

    def _trial(self, method: Method, measure: Measure, seconds: float) -> Trial:
        matrix, reference = measure.matrix, self.reference_measure.matrix
        # First, as it refuses a matrix that lacks some of the sites.
        likeness = correlation(
            matrix.select(reference.labels).to_condensed(), reference.to_condensed()
        )
        scores = self._scores(matrix) | {f"r_{self._reference_name}": likeness}
        trial = Trial(method.name(matrix.settings), scores, {}, seconds, None, matrix)
        if not self._replicates:
            return trial
        try:
            with quietly():
                return self._with_samples(trial, measure)
        except NcdialectError as error:
            return attrs.evolve(trial, reason=f"No reliability. No intervals. {error}")

    def _with_samples(self, trial: Trial, measure: Measure) -> Trial:
        """Add the reliability and the intervals, from one pass over the measure's samples."""
        in_halves, splits = measure.needs_halves, []
        try:
            random = seeded(self._seed)
            splits = [half for _ in range(_SPLITS) for half in self._data.halves(random)]
        except InputError as error:
            trial = attrs.evolve(trial, reason=f"No reliability. {error}")
        samples = measure.samples(splits + self._draws(in_halves))
        if splits:
            reliability = between_halves(islice(samples, len(splits))).reliability
            trial = attrs.evolve(trial, scores={**trial.scores, "reliability": reliability})
        own = self._score_table(samples)
        if measure is self.reference_measure:
            self._reference_samples[in_halves] = own
            return trial
        if in_halves not in self._reference_samples:
            base = self._score_table(self.reference_measure.samples(self._draws(in_halves)))
            self._reference_samples[in_halves] = base
        differences = self._differences(trial, own - self._reference_samples[in_halves])
        return attrs.evolve(trial, differences=differences)

    def _differences(self, trial: Trial, in_samples: Floats) -> dict[str, Difference]:
        from scipy.special import stdtrit

        if not self._scorers:
            return {}
        margins = stdtrit(self._replicates - 1, 0.975) * in_samples.std(axis=0, ddof=1)
        base = self.reference.scores
        return {
            score: Difference(gap := trial.scores[score] - base[score], gap - margin, gap + margin)
            for score, margin in zip(base, margins.tolist(), strict=False)  # the scorers' are first
        }

    def _drawn(self, in_halves: bool) -> list[Ints]:
        if not self._scorers:
            return []
        return self._data.draws(self._replicates, seed=self._seed, halves=in_halves)

    def _score_table(self, samples: Iterable[DistanceMatrix]) -> Floats:
        return np.array([[*self._scores(sample).values()] for sample in samples])

    def _scores(self, matrix: DistanceMatrix) -> dict[str, float]:
        return {k: x for scorer in self._scorers for k, x in scorer(matrix).items()}


def _caption(reference: Measure, trials: list[Trial], replicates: int) -> str:
    data, base = reference.data, reference.description.removesuffix(" distance")
    if data.nouns.drawn == "items":
        size, drawn = f"{len(data.labels)} {data.nouns.row}s, {data.n_units} items.", "items"
    else:
        size, drawn = f"{len(data.labels)} texts.", "texts' stretches"
    if "local_incoherence" in trials[0].scores:
        unplaced = [site for site in data.labels if site not in data.site_map.coordinates]
        lines = [
            f"{size} Lower is better for local_incoherence, and higher for the other scores.",
            left_out_note(unplaced, f"of the geographic scores {UNPLACED}"),
        ]
    else:
        lines = [f"{size} There are too few coordinates for the geographic scores."]
    if sampled := [
        t.method for t in trials if t.matrix and "variants_per_cell" in t.matrix.settings
    ]:
        lines.append(f"Measured on a sample of each cell's many variants: {', '.join(sampled)}.")
    if any(trial.differences for trial in trials):
        lines.append(
            f"In brackets: the difference from {base}, with its 95% interval from "
            f"{replicates} bootstrap samples of the {drawn}."
        )
    return "\n".join(filter(None, lines))
