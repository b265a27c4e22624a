"""Support for the report's tree, by the best procedure that the data and the time allow."""

from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability, noisy_clustering
from ncdialect.evaluation import bootstrap

_REPLICATES = 100
_QUARTET_REPLICATES = 10
_FEWEST_ITEMS = 10
_MOST_COMPARISONS = 100_000_000
"""Sites² × items, past which a hundred bootstrap samples outlast all the rest of a report."""


def assess(analysis: Analysis, replicates: int | None, seed: int) -> Stability | None:
    """Bootstrap the items where the distances are quick to measure again, or else add noise."""
    if replicates is None:
        replicates = _QUARTET_REPLICATES if analysis.tree.method == "quartet" else _REPLICATES
    if not replicates or len(analysis.matrix) < 3:
        return None
    atlas, method, count = analysis.atlas, analysis.tree.method, analysis.group_count
    if (
        atlas is not None
        and analysis.pipeline is not None
        and analysis.matrix.settings["compressor"]["name"] == "aligned"
        and _FEWEST_ITEMS <= len(atlas.items) <= _MOST_COMPARISONS / len(atlas.sites) ** 2
    ):
        generator, compressor = analysis.pipeline
        return bootstrap(
            atlas,
            replicates,
            seed=seed,
            method=method,
            groups=count,
            generator=generator,
            compressor=compressor,
        )
    return noisy_clustering(analysis.matrix, replicates, method=method, groups=count, seed=seed)
