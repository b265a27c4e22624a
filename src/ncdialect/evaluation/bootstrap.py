"""The bootstrap over items."""

from collections.abc import Iterator

import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Bools, Ints
from ncdialect.clustering.stability import Stability, assess_stability, described
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, warn
from ncdialect.evaluation.resampling import needs_halves, quietly
from ncdialect.generators.protocols import TextGenerator
from ncdialect.pipeline import Model, fit


def bootstrap(
    atlas: Atlas | Model,
    replicates: int = 100,
    *,
    seed: int = 0,
    method: str = "average",
    groups: int | None = None,
    threshold: float = 0.5,
    generator: TextGenerator | None = None,
    compressor: CompressorLike | None = None,
) -> Stability:
    """Cluster many resamples of the items, drawn with replacement (Felsenstein 1985).

    The alignment and the compressor's model are fitted once, to the whole atlas. Pass the result
    of `fit` in place of the atlas to reuse its own. The other arguments are those of `distances`
    and `assess_stability`. See `bootstrap_matrices` for byte compressors.
    """
    if isinstance(atlas, Model) and (generator is not None or compressor is not None):
        raise InputError("A fitted model has its own generator and compressor. Pass the atlas.")
    model = atlas if isinstance(atlas, Model) else fit(atlas, generator, compressor)
    matrices = bootstrap_matrices(model, replicates, seed=seed)
    matrix = model.distances()
    result = assess_stability(matrix, matrices, method=method, groups=groups, threshold=threshold)
    procedure = "jackknife" if needs_halves(model) else "bootstrap"
    return described(result, procedure, replicates=replicates, seed=seed, distances=matrix.settings)


def bootstrap_matrices(
    model: Model, replicates: int = 100, *, seed: int = 0
) -> Iterator[DistanceMatrix]:
    """Yield the distances of a fitted model on each resample of its items.

    A byte compressor stores a repeated item almost for free, which would make replicates too
    alike. It gets a random half of the items instead: the jackknife that varies as much as the
    bootstrap (Felsenstein 1985).
    """
    if not isinstance(model, Model):
        raise InputError(f"This needs the Model of fit(atlas), not a {type(model).__name__}.")
    texts, engine = model.texts, model.engine()

    def measure(counts: Ints) -> DistanceMatrix:
        with quietly():
            return engine.matrix(texts.repeated(counts))

    return map(measure, resamples(texts, replicates, seed=seed, halves=needs_halves(model)))


def resamples(
    source: Atlas | Texts, replicates: int, *, seed: int, halves: bool = False
) -> Iterator[Ints]:
    """Yield how many times each item is drawn: with replacement, or once for a random half.

    Where a draw leaves two sites with nothing in common, one of the items that they share is
    added to it, at random. The order of the sites and items plays no part.
    """
    replicates, random = whole_number("replicates", replicates, 1), seeded(seed)
    sites, names = (
        (source.sites, source.items) if isinstance(source, Atlas) else (source.labels, source.parts)
    )
    items = sorted(np.flatnonzero(source.present.any(axis=0)), key=names.__getitem__)
    if (size := len(items)) < 2:
        raise InputError(
            f"The bootstrap resamples items, so it needs at least 2, not {size}. "
            "Use noisy_clustering, which needs only the distances."
        )
    present = source.present[np.ix_(np.argsort(sites), items)]

    def draws() -> Iterator[Ints]:
        completed = 0
        for _ in range(replicates):
            drawn = (
                random.permutation(size) % 2
                if halves
                else random.multinomial(size, np.full(size, 1 / size))
            )
            completed += _complete(drawn, present, random)
            counts = np.zeros(len(names), np.intp)
            counts[items] = drawn
            yield counts
        if completed:
            warn(
                f"In {completed} of {replicates} resamples some sites had no item in common, and "
                "one that they share was added. Their support may be too high: consider leaving "
                "out the sites with the fewest items."
            )

    return draws()


def _complete(drawn: Ints, present: Bools, random: "np.random.Generator") -> bool:
    """Add items to a draw until every pair shares one, and tell whether any was needed."""
    covered = present[:, drawn > 0]
    added = False
    # Of two sites with nothing in common, one has at most half of the items.
    for site in np.flatnonzero(2 * covered.sum(axis=1) <= covered.shape[1]):
        for other in np.flatnonzero(~present[:, present[site] & (drawn > 0)].any(axis=1)):
            shared = np.flatnonzero(present[site] & present[other])
            if shared.size and not drawn[shared].any():
                drawn[random.choice(shared)] = 1
                added = True
    return added
