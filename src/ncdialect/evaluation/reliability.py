"""Whether there are enough items: would other words give the same distances?"""

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.tables import Tabular, records_of
from ncdialect.baselines.cells import ItemTable, by_pair
from ncdialect.baselines.methods import Baseline, ItemDistances
from ncdialect.clustering.groups import correlation
from ncdialect.clustering.linkage import condensed
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError
from ncdialect.evaluation.matching import check_enough
from ncdialect.evaluation.resampling import (
    Measure,
    baseline_measure,
    halves,
    pipeline_measure,
    quietly,
)
from ncdialect.generators.protocols import TextGenerator


@attrs.frozen(repr=False)
class SplitHalf(Tabular):
    """The mean, lowest and highest `correlation` between halves, and the whole's `reliability`."""

    reliability: float
    correlation: float
    lowest: float
    highest: float
    splits: int

    @property
    def caption(self) -> str:
        return "Split-half reliability"

    def to_records(self) -> list[dict[str, Any]]:
        return records_of([self])


def split_half(
    atlas: Atlas,
    generator: TextGenerator | None = None,
    compressor: CompressorLike | None = None,
    *,
    baseline: Baseline | None = None,
    splits: int = 10,
    seed: int = 0,
) -> SplitHalf:
    """Correlate the distances from two random halves of the items, `splits` times.

    The pipeline is that of `distances`, or else a `baseline` such as "levenshtein". The
    Spearman–Brown formula, 2r / (1 + r), steps the mean correlation up to all the items.
    """
    splits, random = whole_number("splits", splits, 1), seeded(seed)
    if baseline is not None and (generator is not None or compressor is not None):
        raise InputError("Give a baseline, or a generator and a compressor, but not both.")
    check_enough(atlas, "Reliability")
    pairs = [halves(atlas, random) for _ in range(splits)]
    if baseline is None:
        return between_halves(pipeline_measure(atlas, generator, compressor), pairs)
    return between_halves(baseline_measure(atlas, baseline), pairs)


def between_halves(measure: Measure, splits: Iterable[list[Ints]]) -> SplitHalf:
    """Return the reliability of a measure on given halves of the items."""
    with quietly():
        samples = map(condensed, measure.samples([half for split in splits for half in split]))
        each = [correlation(first, next(samples)) for first in samples]
    mean = float(np.mean(each))
    # The formula has no meaning for halves that contradict each other.
    return SplitHalf(2 * max(mean, 0) / (1 + max(mean, 0)), mean, min(each), max(each), len(each))


def cronbach_alpha(atlas: Atlas, baseline: Baseline = "levenshtein") -> float:
    """Return Cronbach's (1951) alpha of a baseline, as RuG/L04 computes it.

    Pairs of sites are the cases and items the variables. Each variance and covariance is taken
    over the pairs that have the items. Compression is no mean over items: see `split_half`.
    """
    check_enough(atlas, "Reliability")
    distances = ItemDistances.of(atlas, baseline)
    if distances.discounts is not None:
        raise InputError(
            "Weighted identity is no mean over items, so has no alpha. Use split_half."
        )
    tables, present = list(distances.tables), atlas.present.astype(float)
    sites = present.T @ present
    cases = sites * (sites - 1) / 2
    sums, known = _sums(tables, present), cases > 1
    covariance = (_products(tables) - sums * sums.T / np.maximum(cases, 1)) / np.maximum(
        cases - 1, 1
    )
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


def _sums(tables: list[ItemTable], present: Floats) -> Floats:
    """Sum item i's distances over the pairs of sites that have item j."""
    from scipy.sparse import csr_array

    sums, sites = np.empty((len(tables),) * 2), np.arange(len(present))
    for row, (cell, distances) in zip(sums, tables, strict=True):
        shape = len(distances), len(sites)
        counts = csr_array((np.ones(len(sites)), (cell, sites)), shape=shape) @ present
        row[:] = np.einsum("cj,cj->j", distances @ counts, counts) / 2
    return sums


def _products(tables: list[ItemTable]) -> Floats:
    """Sum the products of two items' distances over all pairs, a site's pairs at a time."""
    products = np.zeros((len(tables),) * 2)
    for distances in by_pair(tables):
        products += distances.T @ distances
    return products
