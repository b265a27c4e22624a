"""The distances that the page holds: all of them rounded, and each site's nearest exactly."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.clustering.linkage import condensed
from ncdialect.data.matrix import DistanceMatrix

_NEAREST = 10
_MOST_FINE_SITES = 3000
"""Up to here a distance takes two bytes, finer than any figure shown. Past it, one."""


def rounded_distances(matrix: DistanceMatrix) -> dict[str, Any]:
    """Return the upper triangle, row by row, as `low + step * levels`."""
    triangle, coarse = condensed(matrix), len(matrix) > _MOST_FINE_SITES
    kind = np.uint8 if coarse else np.uint16
    low, high = float(triangle.min()), float(triangle.max())
    step = (high - low) / np.iinfo(kind).max or 1
    scaled = triangle - low
    scaled /= step
    # Three decimals for the usual distances, and about as many digits for any others.
    magnitude = math.floor(math.log10(high)) if high > 0 else 0
    return {
        "low": low,
        "step": step,
        "levels": np.rint(scaled, out=scaled).astype(kind),
        "coarse": coarse,
        "ends": [low, high],
        "digits": min(max(3 - magnitude, 0) if magnitude >= 0 else 2 - magnitude, 20),
    }


def nearest_sites(matrix: DistanceMatrix, beside: Sequence[Floats]) -> dict[str, Any]:
    """Rank the matrix's sites from each of its own, then from each row `beside` it.

    Ties go by name, as in `DistanceMatrix.nearest`. What cannot be measured is infinitely far.
    """
    by_name, count = np.argsort(matrix.labels), min(_NEAREST, len(matrix) - (not len(beside)))
    others, apart = [], []
    for site, own in enumerate([*matrix.values, *beside]):
        row = np.where(np.isnan(own) | (np.arange(len(own)) == site), np.inf, own)[by_name]
        close = np.flatnonzero(row <= np.partition(row, count - 1)[count - 1])
        ranked = close[np.argsort(row[close], kind="stable")[:count]]
        others.append(by_name[ranked])
        apart.append(row[ranked])
    return {"count": count, "others": np.array(others), "apart": np.array(apart)}
