"""The normalised compression distance."""

import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats


def ncd_from_sizes(x: ArrayLike, y: ArrayLike, joint: ArrayLike) -> Floats:
    """Work out (C(xy) − min(C(x), C(y))) / max(C(x), C(y)), element by element.

    The measure is from Cilibrasi and Vitányi (2005), "Clustering by compression".

    Args:
        x: C(x).
        y: C(y).
        joint: C(xy).

    Returns:
        The distances, never clamped.

    Example:
        >>> import ncdialect as nd
        >>> float(nd.ncd_from_sizes(80, 100, 130))
        0.5
    """
    distances: Floats = np.subtract(joint, np.minimum(x, y), dtype=np.float64)
    distances /= np.maximum(x, y)
    return distances
