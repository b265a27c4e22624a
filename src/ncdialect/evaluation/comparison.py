"""Run several methods on one atlas, and score them side by side."""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect.atlas import Atlas
from ncdialect.clustering.checks import seeded, whole_number
from ncdialect.clustering.groups import correlation
from ncdialect.compressors import CompressorLike
from ncdialect.errors import InputError, NcdialectError, require
from ncdialect.evaluation.baselines import Baseline
from ncdialect.evaluation.bootstrap import resamples
from ncdialect.evaluation.comparison_methods import Method, baseline_methods, pipeline_methods
from ncdialect.evaluation.comparison_table import Comparison, Difference, Trial
from ncdialect.evaluation.experts import expert_agreement
from ncdialect.evaluation.geography import UNPLACED, score_geography
from ncdialect.evaluation.matching import checked_atlas, left_out_note
from ncdialect.evaluation.reliability import between_halves
from ncdialect.evaluation.resampling import Measure, halves, quietly
from ncdialect.generators.protocols import Encoding, TextGenerator
from ncdialect.matrix import DistanceMatrix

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
    first, *others = baseline_methods(baselines) + pipeline_methods(
        generators, encodings, compressors
    )
    # Loading a library is no part of a method's time.
    for module in "rapidfuzz", "scipy.optimize":
        require(module)
    contest = _Contest(checked_atlas(atlas), replicates, whole_number("seed", seed, 0), first)
    trials = [contest.reference.trial, *map(contest.against_reference, others)]
    return Comparison(trials, _caption(atlas, trials, replicates))


class _Run(NamedTuple):
    trial: Trial
    measure: Measure
    matrix: DistanceMatrix


class _Contest:
    """Runs methods on one atlas, and on the same samples of its items."""

    def __init__(self, atlas: Atlas, replicates: int, seed: int, reference: Method) -> None:
        self._atlas, self._replicates, self._seed = atlas, replicates, seed
        self.reference = self._run(reference)
        self._reference_scores = cache(partial(self._sample_scores, self.reference.measure))

    def against_reference(self, method: Method) -> Trial:
        try:
            trial, measure, matrix = self._run(method)
            ours = matrix.select(self.reference.matrix.labels).to_condensed()
        except NcdialectError as error:
            return Trial(method.name({}), reason=str(error))
        likeness = correlation(ours, self.reference.matrix.to_condensed())
        trial = attrs.evolve(trial, scores={**trial.scores, "r_levenshtein": likeness})
        try:
            return attrs.evolve(trial, differences=self._differences(trial, measure))
        except NcdialectError as error:
            return attrs.evolve(trial, reason=f"No intervals. {error}")

    def _run(self, method: Method) -> _Run:
        start = time.perf_counter()
        # A fresh copy, or the first method would pay for the segments that the rest reuse.
        measure = method.prepare(attrs.evolve(self._atlas))
        matrix = measure.matrix(None)
        seconds = time.perf_counter() - start
        scores, reason = _scores(matrix, self._atlas), None
        try:
            if self._replicates:
                random = seeded(self._seed)
                splits = [halves(self._atlas, random) for _ in range(_SPLITS)]
                scores["reliability"] = between_halves(measure, splits).reliability
        except NcdialectError as error:
            reason = f"No reliability. {error}"
        trial = Trial(method.name(matrix.settings), scores, {}, seconds, reason, matrix)
        return _Run(trial, measure, matrix)

    def _differences(self, trial: Trial, measure: Measure) -> dict[str, Difference]:
        from scipy.special import stdtrit

        base = self.reference.trial.scores
        scores = [score for score in base if score in trial.scores and score != "reliability"]
        if not (self._replicates and scores):
            return {}
        own = self._sample_scores(measure, measure.needs_halves)
        pairs = zip(own, self._reference_scores(measure.needs_halves), strict=True)
        gaps = [[a[score] - b[score] for score in scores] for a, b in pairs]
        margins = stdtrit(len(gaps) - 1, 0.975) * np.std(gaps, axis=0, ddof=1)
        return {
            score: Difference(gap := trial.scores[score] - base[score], gap - margin, gap + margin)
            for score, margin in zip(scores, margins.tolist(), strict=True)
        }

    def _sample_scores(self, measure: Measure, in_halves: bool) -> list[dict[str, float]]:
        with quietly():
            draws = resamples(self._atlas, self._replicates, seed=self._seed, halves=in_halves)
            return [_scores(measure.matrix(times), self._atlas) for times in draws]


def _scores(matrix: DistanceMatrix, atlas: Atlas) -> dict[str, float]:
    """Return the scores that the atlas's coordinates and groups allow."""
    scores = {}
    with quietly(), suppress(InputError):
        geography = score_geography(matrix, atlas)
        scores["local_incoherence"] = geography.local_incoherence
        scores["r_geography"] = geography.correlation
    with quietly(), suppress(InputError):
        agreement = expert_agreement(matrix, atlas)
        scores["adjusted_rand"] = agreement.adjusted_rand
        scores["nearest_neighbour"] = agreement.nearest_neighbour
    return scores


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
