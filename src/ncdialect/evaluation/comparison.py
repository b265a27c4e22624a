"""Run several methods on one atlas, and score them side by side."""

import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from typing import Any, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats
from ncdialect._util.labels import as_names
from ncdialect._util.progress import Progress
from ncdialect._util.tables import Table, format_cell
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.groups import correlation
from ncdialect.compressors import CompressorLike, as_compressor
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.engine import FormulaLike
from ncdialect.engine.formula import formula_name
from ncdialect.errors import (
    CompressorError,
    InputError,
    MissingExtraError,
    NcdialectError,
    quietly,
    require,
)
from ncdialect.evaluation.experts import GroupScorer
from ncdialect.evaluation.geography import UNPLACED, GeographyScorer
from ncdialect.evaluation.matching import left_out_note
from ncdialect.evaluation.resampling import between_halves, checked_for_sampling, halves_of
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding, GeneratorLike, as_generator, with_encoding
from ncdialect.measures.compression import Data, default_generator
from ncdialect.measures.fitting import MEASURES, MeasureLike, baselines_for, fit_measure, name_of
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
    first, *others = _named_methods(data, baselines, measures)
    others += _pipeline_methods(generators, encodings, compressors, formula)
    # Loading a library is no part of a method's time.
    for module in "rapidfuzz", "scipy.optimize":
        require(module)
    with Progress(1 + len(others), " methods") as progress:
        reference, seconds = first.timed(data)
        contest = _Contest(reference, first.name({}), replicates, whole_number("seed", seed, 0))
        trials = [contest.trial(first, reference, seconds)]
        for method in others:
            progress.advance(1)
            try:
                trials.append(contest.trial(method, *method.timed(data)))
            except NcdialectError as error:
                trials.append(Trial(method.name({}), reason=str(error)))
    return Comparison(trials, _caption(reference, trials, replicates))


class _Method(NamedTuple):
    """How to get a row's distances, and its name from their settings."""

    name: Callable[[Mapping[str, Any]], str]
    prepare: Callable[[Dataset], Measure]

    def timed(self, data: Dataset) -> tuple[Measure, float]:
        start = time.perf_counter()
        # A fresh copy, or the first method would pay for the segments that the rest reuse.
        measure = self.prepare(attrs.evolve(data))  # type: ignore[misc]
        assert measure.matrix is not None  # which makes it, on this method's time
        return measure, time.perf_counter() - start


class _Contest:
    """Sets measures against a reference, on the whole data and on the same samples of them."""

    def __init__(self, reference: Measure, name: str, replicates: int, seed: int) -> None:
        self._reference, self._name, self._seed = reference, name, seed
        self._replicates, self._scorers = replicates, []
        self._base_scores: dict[str, float] = {}
        for judge in GeographyScorer, GroupScorer:
            with suppress(InputError):  # The sites may have too few coordinates, or groups.
                scorer = judge(reference.matrix, reference.data.site_map)
                self._base_scores |= scorer.scores(reference.matrix)
                self._scorers.append(scorer)
        self._draws = cache(partial(reference.data.draws, replicates, seed=seed))
        self._base_samples: dict[bool, Floats] = {}

    def trial(self, method: _Method, measure: Measure, seconds: float) -> Trial:
        matrix, base = measure.matrix, self._reference.matrix
        # First, as it refuses a matrix that lacks some of the sites.
        likeness = correlation(matrix.select(base.labels).to_condensed(), base.to_condensed())
        scores = self._scores(matrix) | {f"r_{self._name}": likeness}
        trial = Trial(method.name(matrix.settings), scores, {}, seconds, None, matrix)
        try:
            with quietly():
                return self._with_samples(trial, measure) if self._replicates else trial
        except NcdialectError as error:
            return attrs.evolve(trial, reason=f"No reliability. No intervals. {error}")

    def _with_samples(self, trial: Trial, measure: Measure) -> Trial:
        """Add the reliability and the intervals, from one pass over the measure's samples."""
        from scipy.special import stdtrit

        halves, random, splits = measure.needs_halves, seeded(self._seed), []
        try:
            splits = halves_of(self._reference.data, _SPLITS, random)
        except InputError as error:
            trial = attrs.evolve(trial, reason=f"No reliability. {error}")
        draws = self._draws(halves=halves) if self._scorers else []
        samples = measure.samples(splits + draws)
        if splits:
            reliability = between_halves(islice(samples, len(splits))).reliability
            trial = attrs.evolve(trial, scores={**trial.scores, "reliability": reliability})
        own = self._score_table(samples)
        if measure is self._reference or not draws:
            self._base_samples[halves] = own
            return trial
        if halves not in self._base_samples:
            self._base_samples[halves] = self._score_table(self._reference.samples(draws))
        errors = (own - self._base_samples[halves]).std(axis=0, ddof=1)
        margins, differences = (stdtrit(len(draws) - 1, 0.975) * errors).tolist(), {}
        for (score, base), margin in zip(self._base_scores.items(), margins, strict=True):
            gap = trial.scores[score] - base
            differences[score] = Difference(gap, gap - margin, gap + margin)
        return attrs.evolve(trial, differences=differences)

    def _score_table(self, samples: Iterable[DistanceMatrix]) -> Floats:
        return np.array([[*self._scores(sample).values()] for sample in samples])

    def _scores(self, matrix: DistanceMatrix) -> dict[str, float]:
        return {name: x for scorer in self._scorers for name, x in scorer.scores(matrix).items()}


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
    sampled = [t.method for t in trials if t.matrix and "variants_per_cell" in t.matrix.settings]
    if sampled:
        lines.append(f"Measured on a sample of each cell's many variants: {', '.join(sampled)}.")
    if any(trial.differences for trial in trials):
        lines.append(
            f"In brackets: the difference from {base}, with its 95% interval from "
            f"{replicates} bootstrap samples of the {drawn}."
        )
    return "\n".join(filter(None, lines))


class _Choice(NamedTuple):
    value: Any
    label: str


def _named_methods(data: Dataset, baselines: Any, measures: Any) -> list[_Method]:
    """Return the baseline that every other method is set against, the others, and the measures."""
    usual = baselines_for(data)
    chosen: dict[str, MeasureLike] = {}
    named, unnamed = (measures, []) if isinstance(measures, Mapping) else ({}, as_names(measures))
    for measure in usual[0], *as_names(usual if baselines is None else baselines), *unnamed:
        name = name_of(measure)
        is_known = isinstance(measure, str) or measure is MEASURES.get(name)
        if name in chosen and not is_known:
            name = f"{name} ({len(chosen) + 1})"
        chosen.setdefault(name, measure)
    chosen.update(named)

    def method(name: str) -> _Method:
        return _Method(lambda _: name, partial(fit_measure, measure=chosen[name]))

    return list(map(method, chosen))


def _pipeline_methods(
    generators: Any, encodings: Any, compressors: Any, formulas: Any
) -> list[_Method]:
    """Return every combination. A misspelt name is an error here, before anything has run."""
    if "corpus" in (makers := as_names(generators)):
        raise InputError("The corpus generator needs its corpus: pass CorpusGenerator(tokens).")
    makers = [as_generator(maker) if isinstance(maker, str) else maker for maker in makers]
    coded = [None if name is None else get_encoding(name) for name in as_names(encodings)]
    packers = as_names(compressors)
    for number, packer in enumerate(packers):
        with suppress(CompressorError, MissingExtraError):  # Its rows will give the reason.
            packers[number] = None if packer is None else as_compressor(packer)
    named = [_Choice(own, formula_name(own) if own else "") for own in as_names(formulas)]
    combinations = product(_labelled(makers), _labelled(coded), _labelled(packers))
    return [method for parts in combinations for method in _pipelines(*parts, named)]


def _pipelines(
    generator: _Choice, encoding: _Choice, compressor: _Choice, formulas: list[_Choice]
) -> list[_Method]:
    """Return a row for each formula. The first fits the pieces, and the others reuse them."""
    fitted: list[Measure] = []

    def prepare(formula: _Choice, data: Dataset) -> Measure:
        if not fitted:
            packer = None if compressor.value is None else as_compressor(compressor.value)
            maker = default_generator(data, packer) if generator.value is None else generator.value
            fitted.append(fit_measure(data, None, with_encoding(maker, encoding.value), packer))
        measure = fitted.pop() if formula is formulas[-1] else fitted[0]
        return fit_measure(measure, formula=formula.value)

    def name(formula: _Choice, settings: Mapping[str, Any]) -> str:
        maker, packer = (
            choice.label or settings.get(role, {}).get("name", "default")
            for role, choice in (("generator", generator), ("compressor", compressor))
        )
        return " + ".join(filter(None, [maker, encoding.label, packer, formula.label]))

    return [_Method(partial(name, formula), partial(prepare, formula)) for formula in formulas]


def _labelled(values: list[Any]) -> list[_Choice]:
    """Label each choice by its name, and by the settings that tell it from its namesakes."""
    described = [_described(value) for value in values]
    choices = []
    for value, (name, settings) in zip(values, described, strict=True):
        rivals = [other for other_name, other in described if other_name == name]
        own = [
            f"{key}={format_cell(getattr(setting, 'name', setting)):.30}"
            for key, setting in settings.items()
            if any(other.get(key) != setting for other in rivals)
        ]
        choices.append(_Choice(value, f"{name}({', '.join(own)})" if own else name))
    return choices


def _described(value: object) -> tuple[str, Mapping[str, Any]]:
    if value is None or isinstance(value, str):
        return value or "", {}
    fields = attrs.asdict(value, recurse=False) if attrs.has(type(value)) else {}  # type: ignore[arg-type]
    settings = getattr(value, "settings", fields)
    kind = type(value).__name__.removesuffix("Generator")
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).lower()
    return str(getattr(value, "name", None) or getattr(value, "__name__", words)), settings
