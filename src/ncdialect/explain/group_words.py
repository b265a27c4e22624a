"""The words that set a group of sites apart: Gabmap's cluster determinants."""

from collections.abc import Iterable

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.compressors import PartSizes
from ncdialect.data.atlas import Atlas
from ncdialect.measures.baselines.cells import ItemCells

_FORMS_SHOWN = 3
# A word that only a few of a group's sites have would top the list by chance.
_LEAST_COVERAGE = 0.25


class Shares(dict[str, float]):
    """Forms or sounds, commonest first, each with its share of the sites."""

    def __str__(self) -> str:
        return ", ".join(f"{form} {share:.0%}" for form, share in self.items())


@attrs.frozen
class WordContrast:
    """An item's mean distance `within` a group and `between` it and the rest.

    `score` is their difference in standard deviations. `sites` counts the group's sites that
    have the item. `inside` and `outside` hold the commonest forms.
    """

    item: str
    score: float
    within: float
    between: float
    sites: int
    inside: Shares
    outside: Shares


def word_usage(atlas: Atlas, cells: ItemCells, inside: Bools) -> Floats:
    """Count each cluster's sites for each word, given clusters × sites."""
    variants, n_words = atlas.variants, len(cells.words.form)
    weights = 1 / atlas.counts[variants.site, variants.item]
    return np.array(
        [np.bincount(cells.word_of_row, weights * own[variants.site], n_words) for own in inside]
    )


def contrast_words(
    atlas: Atlas,
    cells: ItemCells,
    inside: Bools,
    usage: Floats,
    tables: Iterable[PartSizes],
    most: int | None,
) -> list[list[WordContrast]]:
    """Score every item for every cluster, and return the `most` best of each."""
    cluster, site = np.nonzero(inside)
    spreads = [_spread(table, cluster, site, len(inside)) for table in tables]
    sites, within, between, score = np.array(spreads).transpose(1, 2, 0)  # each clusters × items
    sizes = inside.sum(axis=1, keepdims=True)
    scored = sites >= np.maximum(np.minimum(sizes, 2), _LEAST_COVERAGE * sizes)
    scored &= sites < atlas.present.sum(axis=0)
    spans, by_name = cells.words.spans(), np.argsort(np.argsort(atlas.items))

    def contrast(own: int, item: int) -> WordContrast:
        span, at = spans[item], (own, item)
        forms = [atlas.variants.forms[form] for form in cells.words.form[span].tolist()]
        return WordContrast(
            atlas.items[item],
            score.item(at),
            within.item(at),
            between.item(at),
            int(sites[at]),
            _commonest(forms, usage[own, span]),
            _commonest(forms, cells.words.sites[span] - usage[own, span]),
        )

    orders = (np.lexsort((by_name, -own.round(9))) for own in score)
    return [
        [contrast(own, item) for item in order[scored[own, order]][:most].tolist()]
        for own, order in enumerate(orders)
    ]


def _spread(table: PartSizes, cluster: Ints, site: Ints, n_clusters: int) -> list[Floats]:
    """Return each cluster's sites, its mean distances within and to the rest, and its score."""
    size, distances = len(table.saved), 0 - table.saved[:-1, :-1]
    counts = np.bincount(cluster * size + table.cell[site], minlength=n_clusters * size)
    inside = counts.reshape(-1, size)[:, :-1].astype(float)  # clusters × cells, less the empty one
    every = np.bincount(table.cell, minlength=size)[:-1].astype(float)
    sites, total, reach = inside.sum(axis=1), every.sum(), inside @ distances
    within = (reach * inside).sum(axis=1) / np.maximum(sites * (sites - 1), 1)
    between = (reach * (every - inside)).sum(axis=1) / np.maximum(sites * (total - sites), 1)
    pairs = max(total * (total - 1), 1)
    variance = every @ distances**2 @ every / pairs - (every @ distances @ every / pairs) ** 2
    score = (between - within) / np.sqrt(variance) if variance > 1e-12 else sites * 0
    return [sites, within, between, score]


def _commonest(forms: list[str], sites: Floats) -> Shares:
    shares = sites / sites.sum()
    least = max(np.sort(shares)[-_FORMS_SHOWN:][0] - 1e-9, 1e-9)
    totals: dict[str, float] = {}
    for word in np.flatnonzero(shares >= least).tolist():
        totals[forms[word]] = totals.get(forms[word], 0) + round(float(shares[word]), 9)
    return Shares(sorted(totals.items(), key=lambda form: (-form[1], form[0]))[:_FORMS_SHOWN])
