"""The methods that compression is compared with. Each is a mean over the items two sites share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, factorise
from ncdialect._util.version import __version__
from ncdialect.baselines.cells import Cells, FormCosts, ItemTable, Words, by_pair
from ncdialect.baselines.encoded import shown_sounds
from ncdialect.baselines.segment_costs import pmi_costs, tokenised_costs
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.engine.shared import shared_items
from ncdialect.errors import InputError, unknown_name
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding

Baseline = str | Callable[[Atlas], DistanceMatrix]
"""One of the five functions below, or its name."""
_SAMPLED_AT_ONCE = 30_000_000


def levenshtein(atlas: Atlas) -> DistanceMatrix:
    """Return plain Levenshtein distances, as RuG/L04 and Gabmap compute them (Heeringa 2004).

    Forms are read as typed, code point by code point. Insertion and deletion cost 1 and
    substitution 2, over both lengths added. Variants are paired off one to one at the least cost.
    """
    return ItemDistances.of(atlas, "levenshtein").matrix()


def tokenised_levenshtein(
    atlas: Atlas, *, encoding: str | Encoding | None = None
) -> DistanceMatrix:
    """Return Levenshtein distances on segments, with the costs that Gabmap preselects.

    Insertion, deletion and substitution cost 1, a change of diacritics alone 0.5, and a vowel
    for a consonant 2, over both lengths added (Nerbonne et al. 2011).
    """
    return ItemDistances.of(atlas, "tokenised_levenshtein", encoding).matrix()


def pmi_levenshtein(atlas: Atlas, *, encoding: str | Encoding | None = None) -> DistanceMatrix:
    """Return Levenshtein distances with learned costs (Wieling, Prokić and Nerbonne 2009).

    All forms of each item are aligned, and the pointwise mutual information of two different
    segments becomes their cost, from 0 to 1. That is repeated until the costs settle. A vowel
    never aligns with a consonant, and a cost is divided by the length of its alignment.
    """
    return ItemDistances.of(atlas, "pmi_levenshtein", encoding).matrix()


def relative_identity(atlas: Atlas, *, encoding: str | Encoding | None = None) -> DistanceMatrix:
    """Return 1 − Goebl's (1984) relative identity value: the share of items that differ.

    Two forms are the same when they have the same segments.
    """
    return ItemDistances.of(atlas, "relative_identity", encoding).matrix()


def weighted_identity(atlas: Atlas, *, encoding: str | Encoding | None = None) -> DistanceMatrix:
    """Return 1 − Goebl's (1984) weighted identity value, in which a rare shared form counts more.

    A form that f of an item's n sites have weighs 1 − (f − 1)/n. The distance is the number of
    items that differ, over that number plus the weights of the forms that agree.
    """
    return ItemDistances.of(atlas, "weighted_identity", encoding).matrix()


def _plain_costs(atlas: Atlas, _: Cells, encoding: Encoding | None = None) -> FormCosts:
    from rapidfuzz import distance, process

    if encoding is not None:
        raise InputError(
            "Plain Levenshtein reads forms as typed, so it cannot keep or hide sounds. "
            "Use tokenised_levenshtein."
        )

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


def _identity_costs(
    atlas: Atlas, cells: Cells, encoding: Encoding | None = None, *, weighted: bool = False
) -> FormCosts:
    sounds = shown_sounds(atlas, encoding)
    _, spoken = factorise([sounds[form] for form in range(len(sounds))])

    def costs(words: Words) -> Iterator[Floats]:
        for span in words.spans():
            forms, sites = spoken[words.form[span]], words.sites[span]
            same = forms[:, None] == forms
            commonness = np.maximum(same @ sites - 1, 0) / max(sites.sum(), 1) if weighted else 0.0
            yield np.where(same, commonness, 1.0)

    return costs


BASELINES: dict[str, Callable[..., FormCosts]] = {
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
    settings: Mapping[str, Any] = attrs.field(factory=dict)

    @classmethod
    def of(
        cls, atlas: Atlas, baseline: Baseline, encoding: str | Encoding | None = None
    ) -> "ItemDistances":
        method = baseline_name(baseline)
        encoding = None if encoding is None else get_encoding(encoding)
        settings = {} if encoding is None else {"encoding": dict(encoding.settings)}
        cells = Cells.of(checked_atlas(atlas))
        tables = cells.tables(BASELINES[method](atlas, cells, encoding))
        if method != "weighted_identity":
            return cls(atlas, method, tables, None, settings)
        weighted = _identity_costs(atlas, cells, encoding, weighted=True)
        return cls(atlas, method, tables, cells.tables(weighted), settings)

    def kept(self) -> "ItemDistances":
        """Return these tables held in memory, to be read many times."""
        discounts = None if self.discounts is None else list(self.discounts)
        return attrs.evolve(self, tables=list(self.tables), discounts=discounts)

    def matrix(self) -> DistanceMatrix:
        """Return the distances between sites."""
        atlas = self.atlas
        shared = shared_items(atlas.sites, atlas.present)
        discount = None if self.discounts is None else self._sum(self.discounts)
        return DistanceMatrix(
            atlas.sites,
            _mean(self._sum(self.tables), shared, discount),
            settings={
                "method": self.method,
                **self.settings,
                "versions": {"ncdialect": __version__},
            },
            shared_items=shared,
            sources=atlas.sources,
        )

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        """Yield the distances of `kept` tables for each draw: how many times each item counts.

        Looking the pairs up costs far more than weighing them, so many draws share one pass.
        """
        sites, present = self.atlas.sites, self.atlas.present.astype(np.float32)
        step = max(1, _SAMPLED_AT_ONCE // len(sites) ** 2)
        for start in range(0, len(draws), step):
            weights = np.array(draws[start : start + step], float)
            totals = _weighed(self.tables, weights)
            discounts = None if self.discounts is None else _weighed(self.discounts, weights)
            for times in weights.astype(np.float32):
                counted = (present * times) @ present.T
                if not counted.all():
                    shared_items(sites, present * times > 0)  # which names the pair
                values = _mean(
                    next(totals), counted, None if discounts is None else next(discounts)
                )
                # Equal distances stay tied, in whatever order the product added their items.
                yield DistanceMatrix(sites, values.round(12))

    def _sum(self, tables: Iterable[ItemTable]) -> Floats:
        total = np.zeros((len(self.atlas.sites),) * 2)
        for cell, distances in tables:
            total += distances.take(cell, 1)[cell]
        return total


def _weighed(tables: Iterable[ItemTable], weights: Floats) -> Iterator[Floats]:
    """Return the square table of sums over the items, for each row of weights."""
    from scipy.spatial.distance import squareform

    return map(squareform, np.hstack([weights @ rows.T for rows in by_pair(list(tables))]))


def _mean(total: Floats, counted: Ints | Floats, discount: Floats | None) -> Floats:
    values: Floats = total / (counted if discount is None else total + counted - discount)
    np.fill_diagonal(values, 0)
    return values
