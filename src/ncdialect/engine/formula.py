"""The normalised compression distance."""

import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats


def ncd_from_sizes(x: ArrayLike, y: ArrayLike, joint: ArrayLike) -> Floats:
    """Return (C(xy) − min(C(x), C(y))) / max(C(x), C(y)), element by element, never clamped.

    The measure is from Cilibrasi and Vitányi (2005), "Clustering by compression".
    """
    distances: Floats = np.subtract(joint, np.minimum(x, y), dtype=np.float64)
    distances /= np.maximum(x, y)
    return distances
