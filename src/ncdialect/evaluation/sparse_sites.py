"""Sites with too few items to measure, and their place beside the others."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.errors import quietly
from ncdialect.evaluation.measures import CompressionMeasure, Measure, sites_of

_FEWEST_KEPT = 2


def sparse_sites(atlas: Atlas) -> list[str]:
    """Return the sites whose distances would be mostly luck, or could not be measured at all.

    Those are the sites with under half of the items, and under two thirds as many as the median
    site. Then, while some two have no item in common, the site in most such pairs goes too. If too
    few would be left, none does.
    """
    present = atlas.present
    filled = present.sum(axis=1)
    kept = filled >= min(present.any(axis=0).sum() / 2, np.median(filled[filled > 0]) * 2 / 3)
    # Of two sites with nothing in common, one has at most half of the items.
    at_risk = np.flatnonzero(kept & (2 * filled <= present.shape[1]))
    strangers = present[at_risk].astype(np.float32) @ present.T.astype(np.float32) == 0
    strangers &= kept  # at risk × sites
    name_rank = np.argsort(np.argsort(atlas.sites))
    while strangers.any():
        order = name_rank[at_risk], filled[at_risk], -strangers.sum(axis=1)
        worst = np.lexsort(order)[0]
        kept[at_risk[worst]] = strangers[worst] = strangers[:, at_risk[worst]] = False
    if kept.sum() < _FEWEST_KEPT:
        return []
    return [atlas.sites[site] for site in np.flatnonzero(~kept)]


def distances_beside(measure: Measure, everything: Atlas | Texts, sites: Sequence[str]) -> Floats:
    """Measure some more sites from the measure's own. A pair with nothing in common is NaN."""
    own = sites_of(measure.data)
    shares = np.ones((len(sites), len(own) + len(sites)), bool)  # whether a pair has an item
    if isinstance(everything, Atlas):
        present = everything.present[everything.site_index.positions([*own, *sites])]
        if isinstance(measure, CompressionMeasure) and set(measure.model.texts.parts) <= set(
            everything.items
        ):
            present = present[:, everything.item_index.positions(measure.model.texts.parts)]
        shares = present[len(own) :].astype(np.float32) @ present.T.astype(np.float32) > 0
    with quietly():
        if shares.all():
            return measure.between(everything, sites, own)
        values = np.full((len(sites), len(own)), np.nan)
        for row, site, reached in zip(values, sites, shares[:, : len(own)], strict=True):
            if reached.any():
                row[reached] = measure.between(everything, [site], list(compress(own, reached)))[0]
    return values
