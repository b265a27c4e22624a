"""Whether other items would give the same result: the bootstrap, split halves and alpha."""

from collections.abc import Iterable, Iterator
from typing import cast

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.checks import checked
from ncdialect.clustering.groups import correlation
from ncdialect.clustering.linkage import ClusterMethod, cluster, condensed, method_name
from ncdialect.clustering.stability import Stability, compare_trees
from ncdialect.clustering.tree import Tree
from ncdialect.compressors import CompressorLike, PartSizes
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import as_language
from ncdialect.engine import FormulaLike
from ncdialect.engine.part_sums import by_pair
from ncdialect.errors import InputError, quietly, unknown_name
from ncdialect.evaluation.matching import FEWEST_SITES, Scores
from ncdialect.generators.protocols import GeneratorLike
from ncdialect.measures.baselines.item_means import BASELINES, ItemMean
from ncdialect.measures.compression import Data, Model
from ncdialect.measures.fitting import MeasureLike, baselines_for, fit_measure, name_of
from ncdialect.measures.protocol import Measure


def bootstrap(
    atlas: Data | Model,
    replicates: int = 100,
    *,
    seed: int = 0,
    method: ClusterMethod = "average",
    groups: int | None = None,
    threshold: float = 0.5,
    min_group_share: float = 0,
    measure: MeasureLike | None = None,
    formula: FormulaLike | None = None,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
) -> Stability:
    """Cluster many resamples of the items, drawn with replacement (Felsenstein 1985).

    A model is fitted once, to the whole atlas. Running texts are resampled in stretches. A byte
    compressor stores a repeated item almost for free, so it gets random halves instead, which vary
    as much; so does a function of your own.

    Args:
        atlas: An atlas, running texts, or the `Model` of either.
        replicates: The number of resamples.
        seed: The same seed gives the same resamples.
        method: The linkage, one of `CLUSTER_METHODS`.
        groups: The number of groups to judge; by default the suggested one.
        threshold: The least support of a cluster in the consensus tree.
        min_group_share: As for `assess_stability`.
        measure: As for `analyse`; by default the compression distance.
        formula: As for `distances`.
        generator: As for `distances`.
        compressor: As for `distances`.

    Returns:
        The tree with its support, and how firm its groups and sites are.

    Raises:
        InputError: There are fewer than two items, or a measure comes with a compressor.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> nd.bootstrap(atlas, 10, measure="levenshtein").replicates
        10
    """
    bound = fit_measure(atlas, measure, generator, compressor, formula=formula)
    tree = cluster(bound.matrix, method)
    return resampled_stability(bound, tree, replicates, seed, groups, threshold, min_group_share)


def bootstrap_matrices(
    model: Model, replicates: int = 100, *, seed: int = 0
) -> Iterator[DistanceMatrix]:
    """Measure each of the resamples that `bootstrap` clusters.

    Args:
        model: The result of `fit`.
        replicates: The number of resamples.
        seed: The same seed gives the same resamples.

    Returns:
        A matrix for each resample, made when it is asked for.

    Raises:
        InputError: `model` is no model, or has fewer than two items.
    """
    if not isinstance(model, Model):
        raise InputError(f"This needs the Model of fit(atlas), not a {type(model).__name__}.")
    return fit_measure(model).resamples(replicates, seed=seed)


@one_blas_thread()
def resampled_stability(
    measure: Measure,
    tree: Tree,
    replicates: int,
    seed: int,
    groups: int | None,
    threshold: float,
    min_group_share: float,
) -> Stability:
    """Compare the tree of a measure with the trees of its resamples."""
    samples = measure.resamples(replicates, seed=seed)
    return compare_trees(
        checked(measure.matrix, "The bootstrap"),
        tree,
        (cluster(sample, method_name(tree.method)) for sample in samples),
        groups,
        threshold,
        min_group_share,
        procedure="jackknife" if measure.needs_halves else "bootstrap",
        of=measure.data.nouns.drawn,
        replicates=replicates,
        seed=seed,
        distances=measure.matrix.settings,
    )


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
    draws = halves_of(data, splits, random)
    bound = fit_measure(data, measure, generator, compressor, formula=formula)
    with quietly():
        return between_halves(bound.samples(draws))


def halves_of(data: Dataset, splits: int, random: "np.random.Generator") -> list[Ints]:
    """Halve the data so many times. Return the draws of each split's two halves in turn."""
    return [half for _ in range(splits) for half in data.halves(random)]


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
    tables = list(cast(ItemMean, fit_measure(atlas, baseline)).layers[0])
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
