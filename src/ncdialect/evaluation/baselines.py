"""The methods that compression is compared with. Each is a mean over the items two sites share."""

from collections.abc import Callable, Iterable, Iterator

import attrs
import numpy as np

from ncdialect.arrays import Floats, Ints, factorise
from ncdialect.atlas import Atlas, checked_atlas
from ncdialect.engine.shared import shared_items
from ncdialect.errors import unknown_name
from ncdialect.evaluation.cells import Cells, FormCosts, ItemTable, Words
from ncdialect.evaluation.segment_costs import pmi_costs, tokenised_costs
from ncdialect.matrix import DistanceMatrix
from ncdialect.version import __version__

Baseline = str | Callable[[Atlas], DistanceMatrix]
"""One of the five functions below, or its name."""


def levenshtein(atlas: Atlas) -> DistanceMatrix:
    """Return plain Levenshtein distances, as RuG/L04 and Gabmap compute them (Heeringa 2004).

    Forms are read as typed, code point by code point. Insertion and deletion cost 1 and
    substitution 2, over both lengths added. Variants are paired off one to one at the least cost.
    """
    return ItemDistances.of(atlas, "levenshtein").matrix()


def tokenised_levenshtein(atlas: Atlas) -> DistanceMatrix:
    """Return Levenshtein distances on segments, with the costs that Gabmap preselects.

    Insertion, deletion and substitution cost 1, a change of diacritics alone 0.5, and a vowel
    for a consonant 2, over both lengths added (Nerbonne et al. 2011).
    """
    return ItemDistances.of(atlas, "tokenised_levenshtein").matrix()


def pmi_levenshtein(atlas: Atlas) -> DistanceMatrix:
    """Return Levenshtein distances with learned costs (Wieling, Prokić and Nerbonne 2009).

    All forms of each item are aligned, and the pointwise mutual information of two different
    segments becomes their cost, from 0 to 1. That is repeated until the costs settle. A vowel
    never aligns with a consonant, and a cost is divided by the length of its alignment.
    """
    return ItemDistances.of(atlas, "pmi_levenshtein").matrix()


def relative_identity(atlas: Atlas) -> DistanceMatrix:
    """Return 1 − Goebl's (1984) relative identity value: the share of items that differ.

    Two forms are the same when they have the same segments.
    """
    return ItemDistances.of(atlas, "relative_identity").matrix()


def weighted_identity(atlas: Atlas) -> DistanceMatrix:
    """Return 1 − Goebl's (1984) weighted identity value, in which a rare shared form counts more.

    A form that f of an item's n sites have weighs 1 − (f − 1)/n. The distance is the number of
    items that differ, over that number plus the weights of the forms that agree.
    """
    return ItemDistances.of(atlas, "weighted_identity").matrix()


def _plain_costs(atlas: Atlas, _: Cells) -> FormCosts:
    from rapidfuzz import distance, process

    def costs(words: Words) -> Iterator[Floats]:
        forms = [atlas.variants.forms[form] for form in words.form.tolist()]
        for span in words.spans():
            yield process.cdist(
                forms[span],
                forms[span],
                scorer=distance.Indel.normalized_distance,
                dtype=np.float64,
            )

    return costs


def _identity_costs(atlas: Atlas, cells: Cells, *, weighted: bool = False) -> FormCosts:
    _, spoken = factorise([atlas.sounds[form] for form in range(len(atlas.sounds))])

    def costs(words: Words) -> Iterator[Floats]:
        for span in words.spans():
            forms, sites = spoken[words.form[span]], words.sites[span]
            same = forms[:, None] == forms
            commonness = np.maximum(same @ sites - 1, 0) / max(sites.sum(), 1) if weighted else 0.0
            yield np.where(same, commonness, 1.0)

    return costs


BASELINES: dict[str, Callable[[Atlas, Cells], FormCosts]] = {
    "levenshtein": _plain_costs,
    "tokenised_levenshtein": tokenised_costs,
    "pmi_levenshtein": pmi_costs,
    "relative_identity": _identity_costs,
    "weighted_identity": _identity_costs,
}


def baseline_name(baseline: Baseline) -> str:
    """Return the name of a baseline, or refuse one that is unknown."""
    name = str(getattr(baseline, "__name__", baseline)).replace("-", "_")
    if name not in BASELINES or not (isinstance(baseline, str) or baseline.__module__ == __name__):
        raise unknown_name("baseline", name if name not in BASELINES else baseline, BASELINES)
    return name


@attrs.frozen(eq=False)
class ItemDistances:
    """A baseline's table for each item. They are made as they are read, so can be read once.

    Weighted identity also has `discounts`: 1 less the weight of what two cells agree in.
    """

    atlas: Atlas
    method: str
    tables: Iterable[ItemTable]
    discounts: Iterable[ItemTable] | None = None

    @classmethod
    def of(cls, atlas: Atlas, baseline: Baseline) -> "ItemDistances":
        method = baseline_name(baseline)
        cells = Cells.of(checked_atlas(atlas))
        tables = cells.tables(BASELINES[method](atlas, cells))
        if method != "weighted_identity":
            return cls(atlas, method, tables)
        weighted = _identity_costs(atlas, cells, weighted=True)
        return cls(atlas, method, tables, cells.tables(weighted))

    def kept(self) -> "ItemDistances":
        """Return these tables held in memory, to be read many times."""
        discounts = None if self.discounts is None else list(self.discounts)
        return attrs.evolve(self, tables=list(self.tables), discounts=discounts)

    def matrix(self, times: Ints | None = None) -> DistanceMatrix:
        """Return the distances between sites, with each item counted once or so many times."""
        atlas = self.atlas
        weights = np.ones(len(atlas.items), np.intp) if times is None else times
        shared = shared_items(atlas.sites, atlas.present & (weights > 0))
        counted = shared if times is None else (atlas.present * weights * 1.0) @ atlas.present.T
        total = self._sum(self.tables, weights)
        if self.discounts is not None:
            counted = total + counted - self._sum(self.discounts, weights)
        values = total / counted
        np.fill_diagonal(values, 0)
        return DistanceMatrix(
            atlas.sites,
            values,
            settings={"method": self.method, "versions": {"ncdialect": __version__}},
            shared_items=shared,
            sources=atlas.sources,
        )

    def _sum(self, tables: Iterable[ItemTable], weights: Ints) -> Floats:
        total = np.zeros((len(self.atlas.sites),) * 2)
        for (cell, distances), weight in zip(tables, weights.tolist(), strict=True):
            if weight:
                total += (distances if weight == 1 else weight * distances).take(cell, 1)[cell]
        return total
