"""How much each site counts when the model is learnt: near-copies share one site's weight."""

import numpy as np

from ncdialect._util.arrays import Floats, Ints, scrambled, split_keys
from ncdialect._util.threads import thread_map

WHOLE_SITE = 1024
COPY_REACH = 0.45
_SIGNS = 256
_MOST_SIGNS_PER_ITEM = 8
# Agreeing on a few items proves little, so every pair starts with this many of usual difference.
_PRIOR_ITEMS = 4
_PAIRS_AT_ONCE = 500_000
_FEWEST_ROWS = 128


def site_weights(cells: Ints, hashes: Ints, reach: float = COPY_REACH) -> Ints:
    """Return `WHOLE_SITE` divided by the number of each site's near-copies, itself included.

    `cells` is sites × items, and `hashes` has a number for each cell. A site counts less as a copy
    the more cells it differs in, and not at all from `reach` times the atlas's usual share.

    >>> cells = np.array([[0], [0], [0], [1], [2], [3]]) + 4 * np.arange(1000)
    >>> (site_weights(cells, np.arange(4000)) / WHOLE_SITE).round(1)
    array([0.3, 0.3, 0.3, 1. , 1. , 1. ])
    """
    n_sites, n_items = cells.shape
    cells = cells[:, np.linspace(0, n_items - 1, min(n_items, _SIGNS)).astype(int)]
    present = (cells >= 0).astype(np.float32)
    # Each cell has a few random signs. Equal cells agree in all, and others in half, so one matrix
    # product counts the equal cells of every pair.
    n_signs = min(_SIGNS // cells.shape[1], _MOST_SIGNS_PER_ITEM)
    bits = np.unpackbits(scrambled(hashes).astype(np.uint8)[:, None], axis=1, count=n_signs)
    signs = np.zeros((len(hashes) + 1, n_signs), np.float32)
    signs[:-1] = bits * np.float32(2) - 1
    signs = signs.take(cells, axis=0).reshape(n_sites, -1)

    shared_pairs = _pairs_among(present.sum(axis=0))
    differing_pairs = shared_pairs - _pairs_among(np.bincount(cells.ravel() + 1)[1:])
    if not (reach and differing_pairs):
        return np.full(n_sites, WHOLE_SITE)
    usual = differing_pairs / shared_pairs
    slack = n_signs * usual * _PRIOR_ITEMS * (reach - 1) + 1

    def likenesses(top: int) -> Ints:
        """Compare a band of sites with those that follow. Return what that adds to each site."""
        band = slice(top, top + step)
        shared = present[band] @ present[top:].T
        equal = signs[band] @ signs[top:].T
        # Few pairs can be in reach, so only those that pass this looser test are worked out.
        near = np.flatnonzero(equal >= shared * (n_signs * (1 - reach * usual)) - slack)
        first, second = split_keys(near, shared.shape[1])
        shared, equal = shared.take(near), equal.take(near) / n_signs
        apart = ((shared - equal) / usual + _PRIOR_ITEMS) / (shared + _PRIOR_ITEMS)
        counted = (apart < reach) & (first < second)
        first, second, apart = first[counted], second[counted], apart[counted]
        # Whole numbers, so that the order of the sites changes no digit.
        likeness = np.rint(WHOLE_SITE * (1 - (apart.clip(0) / reach) ** 2) ** 2)
        return np.bincount(top + np.append(first, second), np.tile(likeness, 2), n_sites)

    step = max(_FEWEST_ROWS, _PAIRS_AT_ONCE // n_sites)
    copies = WHOLE_SITE + np.sum(thread_map(likenesses, range(0, n_sites, step)), axis=0)
    weights: Ints = np.ceil(WHOLE_SITE**2 / copies).astype(np.int64)
    return weights


def _pairs_among(counts: Ints | Floats) -> int:
    counts = counts.astype(np.int64)
    return int(counts @ (counts - 1))
