"""The words that set a group of sites apart: Gabmap's cluster determinants."""

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.baselines.cells import Cells, ItemTable
from ncdialect.baselines.methods import BASELINES
from ncdialect.data.atlas import Atlas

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


def word_usage(atlas: Atlas, cells: Cells, group: Ints) -> Floats:
    """Count each group's sites for each word, as groups × words."""
    variants, n_words = atlas.variants, len(cells.words.form)
    place = group[variants.site] * n_words + cells.word_of_row
    weights = 1 / atlas.counts[variants.site, variants.item]
    usage = np.bincount(place, weights, (group.max() + 1) * n_words)
    return usage.astype(float, copy=False).reshape(-1, n_words)


def contrast_words(
    atlas: Atlas, cells: Cells, group: Ints, usage: Floats
) -> list[list[WordContrast]]:
    """Score every item for every group, best first. `group` numbers each site's group."""
    sizes = np.bincount(group)
    needed = np.maximum(np.minimum(sizes, 2), _LEAST_COVERAGE * sizes)
    rows: list[list[WordContrast]] = [[] for _ in sizes]
    # How a category is spelt means nothing.
    baseline = "relative_identity" if atlas.notation.name == "categorical" else "levenshtein"
    tables = cells.tables(BASELINES[baseline](atlas, cells))
    for item, table, span in zip(atlas.items, tables, cells.words.spans(), strict=True):
        forms = [atlas.variants.forms[form] for form in cells.words.form[span].tolist()]
        sites, within, between, deviation = _spread(table, group)
        for g in np.flatnonzero((sites >= needed) & (sites < sites.sum())).tolist():
            inside = usage[g, span]
            rows[g].append(
                WordContrast(
                    item,
                    float(between[g] - within[g]) / deviation if deviation else 0.0,
                    float(within[g]),
                    float(between[g]),
                    int(sites[g]),
                    _commonest(forms, inside),
                    _commonest(forms, cells.words.sites[span] - inside),
                )
            )
    return [sorted(words, key=lambda word: (-round(word.score, 9), word.item)) for words in rows]


def _spread(table: ItemTable, group: Ints) -> tuple[Ints, Floats, Floats, float]:
    """Return each group's sites and two means, and the deviation over all pairs of sites."""
    size = len(table.distances)
    counts = np.bincount(group * size + table.cell, minlength=(group.max() + 1) * size)
    inside, distances = counts.reshape(-1, size)[:, :-1], table.distances[:-1, :-1]
    every, sites = inside.sum(axis=0), inside.sum(axis=1)
    reach = inside.astype(float) @ distances
    within = (reach * inside).sum(axis=1) / np.maximum(sites * (sites - 1), 1)
    between = (reach * (every - inside)).sum(axis=1) / np.maximum(sites * (sites.sum() - sites), 1)
    pairs = max(int(sites.sum() * (sites.sum() - 1)), 1)
    variance = every @ distances**2 @ every / pairs - ((reach @ every).sum() / pairs) ** 2
    return sites, within, between, float(np.sqrt(variance)) if variance > 1e-12 else 0.0


def _commonest(forms: list[str], sites: Floats) -> Shares:
    shares = sites / sites.sum()
    least = max(np.sort(shares)[-_FORMS_SHOWN:][0] - 1e-9, 1e-9)
    totals: dict[str, float] = {}
    for word in np.flatnonzero(shares >= least).tolist():
        totals[forms[word]] = totals.get(forms[word], 0) + round(float(shares[word]), 9)
    return Shares(sorted(totals.items(), key=lambda form: (-form[1], form[0]))[:_FORMS_SHOWN])
