"""How much each site counts when the model is learnt: near-copies share one site's weight."""

import numpy as np

from ncdialect._util.arrays import Floats, Ints, scrambled
from ncdialect._util.threads import thread_map

WHOLE_SITE = 1024
_SIGNS = 256
_MOST_SIGNS_PER_ITEM = 8
# Agreeing on a few items proves little, so every pair starts with this many of usual difference.
_PRIOR_ITEMS = 4
_PAIRS_AT_ONCE = 500_000


def site_weights(cells: Ints, hashes: Ints, reach: float) -> Ints:
    """Return `WHOLE_SITE` divided by the number of each site's near-copies, itself included.

    `cells` is sites × items, and `hashes` has a number for each cell. A site counts less as a copy
    the more cells it differs in, and not at all from `reach` times the atlas's usual share.

    >>> cells = np.array([[0], [0], [0], [1], [2], [3]]) + 4 * np.arange(1000)
    >>> (site_weights(cells, np.arange(4000), reach=0.5) / WHOLE_SITE).round(1)
    array([0.3, 0.3, 0.3, 1. , 1. , 1. ])
    """
    n_sites, n_items = cells.shape
    cells = cells[:, np.linspace(0, n_items - 1, min(n_items, _SIGNS)).astype(int)]
    present = (cells >= 0).astype(np.float32)
    # Each cell has a few random signs. Equal cells agree in all, and others in half, so one matrix
    # product counts the equal cells of every pair.
    n_signs = min(_SIGNS // cells.shape[1], _MOST_SIGNS_PER_ITEM)
    bits = scrambled(hashes).view(np.int64)[:, None] >> np.arange(n_signs) & 1
    signs = np.vstack([2 * bits - 1, [0] * n_signs]).astype(np.float32)
    signs = signs.take(cells, axis=0).reshape(n_sites, -1)

    shared_pairs = _pairs_among(present.sum(axis=0))
    differing_pairs = shared_pairs - _pairs_among(np.bincount(cells.ravel() + 1)[1:])
    if not (reach and differing_pairs):
        return np.full(n_sites, WHOLE_SITE)
    usual = differing_pairs / shared_pairs

    def count_copies(rows: slice) -> Ints:
        shared = present[rows] @ present.T
        differing = shared - signs[rows] @ signs.T / n_signs
        apart = (differing / usual + _PRIOR_ITEMS) / (shared + _PRIOR_ITEMS)
        np.fill_diagonal(apart[:, rows], np.inf)
        row, other = np.nonzero(apart < reach)
        # Whole numbers, so that the order of the sites changes no digit.
        likeness = np.rint(WHOLE_SITE * (1 - (apart[row, other] / reach) ** 2) ** 2)
        return np.bincount(row, likeness, len(apart))

    step = max(1, _PAIRS_AT_ONCE // n_sites)
    bands = [slice(top, top + step) for top in range(0, n_sites, step)]
    copies = WHOLE_SITE + np.concatenate(thread_map(count_copies, bands))
    weights: Ints = np.ceil(WHOLE_SITE**2 / copies).astype(np.int64)
    return weights


def _pairs_among(counts: Ints | Floats) -> int:
    counts = counts.astype(np.int64)
    return int(counts @ (counts - 1))
