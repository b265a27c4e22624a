"""The bootstrap over items, or over stretches of running text."""

from collections.abc import Iterator

from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.checks import checked
from ncdialect.clustering.linkage import ClusterMethod, cluster, method_name
from ncdialect.clustering.stability import Stability, compare_trees
from ncdialect.clustering.tree import Tree
from ncdialect.compressors import CompressorLike
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.engine import FormulaLike
from ncdialect.errors import InputError
from ncdialect.generators.registry import GeneratorLike
from ncdialect.measures.compression import Data, Model
from ncdialect.measures.fitting import MeasureLike, fit_measure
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
