"""Run several methods on one atlas, and score them side by side."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats
from ncdialect.baselines.methods import Baseline
from ncdialect.clustering.groups import correlation
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, NcdialectError, require
from ncdialect.evaluation.bootstrap import resamples
from ncdialect.evaluation.comparison_methods import Method, baseline_methods, pipeline_methods
from ncdialect.evaluation.comparison_table import Comparison, Difference, Trial
from ncdialect.evaluation.experts import expert_agreement
from ncdialect.evaluation.geography import UNPLACED, Ground
from ncdialect.evaluation.matching import check_enough, left_out_note, narrowed
from ncdialect.evaluation.reliability import between_halves
from ncdialect.evaluation.resampling import Measure, halves, quietly
from ncdialect.generators.protocols import Encoding, TextGenerator

_SPLITS = 3


def compare(
    atlas: Atlas,
    *,
    generators: Iterable[str | TextGenerator] | None = None,
    encodings: Iterable[str | Encoding] | None = None,
    compressors: Iterable[CompressorLike] | None = None,
    baselines: Iterable[Baseline] | None = None,
    replicates: int = 30,
    seed: int = 0,
) -> Comparison:
    """Score the baselines, and every combination of generator, encoding and compressor.

    What is left unset is chosen as in `distances`, and the baselines are all five. Generators are
    objects, or "aligned", "word list" and "permutation". A combination that is refused is a row
    with its reason.

    A method and Levenshtein are measured again on the same `replicates` bootstrap samples of the
    items (random halves, for a byte compressor). The interval of their difference is Student's t
    times its standard error (Efron and Tibshirani 1993). With 0 replicates there are no
    intervals and no reliability.
    """
    if whole_number("replicates", replicates, 0) == 1:
        raise InputError("replicates must be at least 2, or 0 for no intervals.")
    check_enough(atlas, "A comparison")
    first, *others = baseline_methods(baselines) + pipeline_methods(
        generators, encodings, compressors
    )
    # Loading a library is no part of a method's time.
    for module in "rapidfuzz", "scipy.optimize":
        require(module)
    contest = _Contest(atlas, replicates, whole_number("seed", seed, 0), first)
    trials = [contest.reference, *map(contest.against_reference, others)]
    return Comparison(trials, _caption(atlas, trials, replicates))


_Scorer = Callable[[DistanceMatrix], dict[str, float]]


class _Contest:
    """Runs methods on one atlas, and on the same samples of its items."""

    def __init__(self, atlas: Atlas, replicates: int, seed: int, reference: Method) -> None:
        self._atlas, self._replicates, self._seed = atlas, replicates, seed
        measure, self._reference, seconds = self._timed(reference)
        self._scorers = _scorers(self._reference, atlas)
        self._reference_scores = self._scores(self._reference)
        self._reference_samples = cache(partial(self._sample_scores, measure))
        self.reference = self._trial(reference, measure, self._reference, seconds)

    def against_reference(self, method: Method) -> Trial:
        try:
            measure, matrix, seconds = self._timed(method)
            trial = self._trial(method, measure, matrix, seconds)
        except NcdialectError as error:
            return Trial(method.name({}), reason=str(error))
        try:
            return attrs.evolve(trial, differences=self._differences(trial, measure))
        except NcdialectError as error:
            return attrs.evolve(trial, reason=f"No intervals. {error}")

    def _timed(self, method: Method) -> tuple[Measure, DistanceMatrix, float]:
        start = time.perf_counter()
        # A fresh copy, or the first method would pay for the segments that the rest reuse.
        measure = method.prepare(attrs.evolve(self._atlas))
        return measure, measure.whole(), time.perf_counter() - start

    def _trial(
        self, method: Method, measure: Measure, matrix: DistanceMatrix, seconds: float
    ) -> Trial:
        # First, as it refuses a matrix that lacks some of the sites.
        distances = matrix.select(self._reference.labels).to_condensed()
        scores, reason = self._scores(matrix), None
        scores["r_levenshtein"] = correlation(distances, self._reference.to_condensed())
        try:
            if self._replicates:
                random = seeded(self._seed)
                splits = [halves(self._atlas, random) for _ in range(_SPLITS)]
                scores["reliability"] = between_halves(measure, splits).reliability
        except NcdialectError as error:
            reason = f"No reliability. {error}"
        return Trial(method.name(matrix.settings), scores, {}, seconds, reason, matrix)

    def _differences(self, trial: Trial, measure: Measure) -> dict[str, Difference]:
        from scipy.special import stdtrit

        base = self._reference_scores
        if not (self._replicates and base):
            return {}
        own = self._sample_scores(measure, measure.needs_halves)
        spread = np.std(own - self._reference_samples(measure.needs_halves), axis=0, ddof=1)
        margins = stdtrit(self._replicates - 1, 0.975) * spread
        return {
            score: Difference(gap := trial.scores[score] - base[score], gap - margin, gap + margin)
            for score, margin in zip(base, margins.tolist(), strict=True)
        }

    def _sample_scores(self, measure: Measure, in_halves: bool) -> Floats:
        with quietly():
            draws = resamples(self._atlas, self._replicates, seed=self._seed, halves=in_halves)
            return np.array([[*self._scores(m).values()] for m in measure.samples(list(draws))])

    def _scores(self, matrix: DistanceMatrix) -> dict[str, float]:
        return {k: x for scorer in self._scorers for k, x in scorer(matrix).items()}


def _scorers(reference: DistanceMatrix, atlas: Atlas) -> list[_Scorer]:
    """Return the scorers that the atlas has enough coordinates, or groups, for."""
    scorers: list[_Scorer] = []
    with suppress(InputError):
        ground = Ground(reference, atlas)
        ground.incoherence(ground.matrix)
        scorers.append(partial(_by_geography, ground))
    with suppress(InputError):
        _by_groups(atlas, reference)
        scorers.append(partial(_by_groups, atlas))
    return scorers


def _by_geography(ground: Ground, matrix: DistanceMatrix) -> dict[str, float]:
    placed, _ = narrowed(matrix, set(ground.matrix.labels), "coordinates")
    return {
        "local_incoherence": ground.incoherence(placed),
        "r_geography": ground.correlation(placed),
    }


def _by_groups(atlas: Atlas, matrix: DistanceMatrix) -> dict[str, float]:
    scores = expert_agreement(matrix, atlas)
    return {"adjusted_rand": scores.adjusted_rand, "nearest_neighbour": scores.nearest_neighbour}


def _caption(atlas: Atlas, trials: list[Trial], replicates: int) -> str:
    size = f"{len(atlas.sites)} sites, {len(atlas.items)} items."
    if "local_incoherence" in trials[0].scores:
        unplaced = [site for site in atlas.sites if site not in atlas.coordinates]
        lines = [
            f"{size} Lower is better for local_incoherence, and higher for the other scores.",
            left_out_note(unplaced, f"of the geographic scores {UNPLACED}"),
        ]
    else:
        lines = [f"{size} There are too few coordinates for the geographic scores."]
    if any(trial.differences for trial in trials):
        lines.append(
            "In brackets: the difference from Levenshtein, with its 95% interval from "
            f"{replicates} bootstrap samples of the items."
        )
    return "\n".join(filter(None, lines))
