"""Whether there are enough items: would other words give the same distances?"""

from collections.abc import Iterable
from typing import cast

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Bools, Floats
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.groups import correlation
from ncdialect.clustering.linkage import condensed
from ncdialect.compressors import CompressorLike, PartSizes
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import as_language
from ncdialect.engine import FormulaLike
from ncdialect.engine.part_sums import by_pair
from ncdialect.errors import InputError, quietly, unknown_name
from ncdialect.evaluation.matching import FEWEST_SITES, Scores
from ncdialect.generators.registry import GeneratorLike
from ncdialect.measures.baselines.item_means import BASELINES, ItemMean
from ncdialect.measures.compression import Data
from ncdialect.measures.fitting import MeasureLike, baselines_for, fit_measure, name_of


@attrs.frozen(repr=False)
class SplitHalf(Scores):
    """How well the distances from two halves of the items agree.

    Attributes:
        reliability: That of the whole, by the Spearman–Brown formula.
        correlation: The mean correlation between two halves.
        lowest: The lowest over the splits.
        highest: The highest.
        splits: The number of splits.
    """

    reliability: float
    correlation: float
    lowest: float
    highest: float
    splits: int

    @property
    def caption(self) -> str:
        return "Split-half reliability"


@one_blas_thread()
def split_half(
    atlas: Data,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    measure: MeasureLike | None = None,
    formula: FormulaLike | None = None,
    splits: int = 10,
    seed: int = 0,
) -> SplitHalf:
    """Correlate the distances from two random halves of the items, or of each running text.

    The Spearman–Brown formula, 2r / (1 + r), steps the mean correlation up to the whole.

    Args:
        atlas: An atlas, or running texts.
        generator: As for `distances`.
        compressor: As for `distances`.
        measure: As for `analyse`; by default the compression distance.
        formula: As for `distances`.
        splits: How many times the data are halved.
        seed: The same seed gives the same halves.

    Returns:
        The correlations and the reliability.

    Raises:
        InputError: There are under 3 sites or 2 items, or two sites share too few to halve.

    Example:
        >>> import ncdialect as nd
        >>> nd.split_half(nd.simulate_atlas(n_sites=12)).reliability > 0.9
        True
    """
    splits, random = whole_number("splits", splits, 1), seeded(seed)
    data = checked_for_sampling(atlas, "Reliability")
    draws = [half for _ in range(splits) for half in data.halves(random)]
    bound = fit_measure(data, measure, generator, compressor, formula=formula)
    with quietly():
        return between_halves(bound.samples(draws))


def checked_for_sampling(data: Data, job: str) -> Dataset:
    """Return data that are enough to be correlated and resampled."""
    checked = as_language(data)
    if len(checked.labels) < FEWEST_SITES or checked.n_units < 2:
        raise InputError(f"{job} needs at least {FEWEST_SITES} sites and 2 items: {checked!r}.")
    return checked


def between_halves(matrices: Iterable[DistanceMatrix]) -> SplitHalf:
    """Return the reliability, given the distances of each split's two halves in turn."""
    samples = map(condensed, matrices)
    each = [correlation(first, next(samples)) for first in samples]
    mean = float(np.mean(each))
    # The formula has no meaning for halves that contradict each other.
    return SplitHalf(2 * max(mean, 0) / (1 + max(mean, 0)), mean, min(each), max(each), len(each))


@one_blas_thread()
def cronbach_alpha(atlas: Atlas, baseline: MeasureLike | None = None) -> float:
    """Work out Cronbach's (1951) alpha of a baseline, as RuG/L04 does.

    Pairs of sites are the cases and items the variables. Each variance and covariance is taken
    over the pairs that have the items. Compression is no mean over items: see `split_half`.

    Args:
        atlas: The forms.
        baseline: A baseline's name or function; by default Levenshtein distance, or relative
            identity for categories.

    Returns:
        The consistency of the items, at most 1.

    Raises:
        InputError: There are too few sites or items, the distances do not vary, or the baseline
            is weighted identity, which is no mean over items.

    Example:
        >>> import ncdialect as nd
        >>> nd.cronbach_alpha(nd.simulate_atlas(n_sites=12)) > 0.9
        True
    """
    checked_for_sampling(checked_atlas(atlas), "Reliability")
    baseline = baseline or baselines_for(atlas)[0]
    if (name := name_of(baseline)) not in BASELINES:
        raise unknown_name("baseline", name, BASELINES)
    if name == "weighted_identity":
        raise InputError(
            "Weighted identity is no mean over items, so has no alpha. Use split_half."
        )
    tables = list(cast(ItemMean, fit_measure(atlas, baseline)).tables)
    covariance, known = _covariances(tables, atlas.present.astype(float))
    own = np.eye(len(tables), dtype=bool)
    variances, covariances = covariance[known & own], covariance[known & ~own]
    if not len(covariances) or variances.max() < 1e-12:
        raise InputError("Alpha needs two items that three sites share, and distances that vary.")
    items, mean = len(variances), covariances.mean()
    # The variance of the sum of the items, over their number.
    total = variances.mean() + (items - 1) * mean
    if total < 1e-12:
        raise InputError("The items' distances cancel each other out, so they have no alpha.")
    return float(items * mean / total)


def _covariances(tables: list[PartSizes], present: Floats) -> tuple[Floats, Bools]:
    """Return each two items' covariance over the pairs of sites that have both, where known."""
    from scipy.sparse import csr_array

    # sums[i, j] is of item i over the pairs that have item j. Its sign changes no covariance.
    sums, sites = np.empty((len(tables),) * 2), np.arange(len(present))
    for row, (cell, _, saved) in zip(sums, tables, strict=True):
        counts = csr_array((np.ones(len(sites)), (cell, sites)), (len(saved), len(sites))) @ present
        row[:] = np.einsum("cj,cj->j", saved @ counts, counts) / 2
    products = sum(saved.T @ saved for saved in by_pair(tables))
    shared = present.T @ present
    cases = shared * (shared - 1) / 2
    return (products - sums * sums.T / np.maximum(cases, 1)) / np.maximum(cases - 1, 1), cases > 1
