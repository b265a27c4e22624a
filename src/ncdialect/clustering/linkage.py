"""`cluster`: from a matrix to a tree, by any of the methods."""

from typing import Literal, get_args

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import name_order
from ncdialect.clustering.checks import checked
from ncdialect.clustering.quartets import quartet_tree
from ncdialect.clustering.tree import Tree, from_heights
from ncdialect.clustering.unrooted import neighbour_joining
from ncdialect.data.matrix import DistanceMatrix, triangle_by_name, upper_triangle
from ncdialect.errors import unknown_name

_UsualName = Literal[
    "single", "complete", "average", "weighted", "ward", "gabmap-ward", "nj", "quartet"
]
ClusterMethod = (
    _UsualName
    | Literal["upgma", "wpgma", "ward.D2", "ward.D", "neighbour-joining", "neighbor-joining"]
)
CLUSTER_METHODS: tuple[ClusterMethod, ...] = get_args(_UsualName)
"""The names that `cluster` takes as its `method`."""
_OTHER_NAMES = {"upgma": "average", "wpgma": "weighted", "ward.d2": "ward", "ward.d": "gabmap-ward"}
_OTHER_NAMES |= {"neighbour-joining": "nj", "neighbor-joining": "nj"}


def cluster(matrix: DistanceMatrix, method: ClusterMethod = "average") -> Tree:
    """Build a tree of the sites. It does not depend on their order: ties go by name.

    Args:
        matrix: The distances.
        method: A linkage: "single", "complete", "average" (UPGMA), "weighted" (WPGMA), "ward"
            (Ward 1963, as in scipy and R's `ward.D2`) or "gabmap-ward" (as in Gabmap and R's
            `ward.D`). Or "nj" for `neighbour_joining`, or "quartet" for `quartet_tree`.

    Returns:
        The tree, with its sites in the matrix's order.

    Raises:
        InputError: There are too few sites, or the matrix has gaps, is clearly negative or
            asymmetric, or holds similarities.
        UnknownNameError: There is no such method.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix.from_condensed([0.2, 0.5, 0.7], ["A", "B", "C"])
        >>> nd.cluster(matrix).to_brackets()
        '[0.60 C, [0.20 A, B]]'
    """
    from scipy.cluster.hierarchy import linkage

    if (method := method_name(method)) in ("nj", "quartet"):
        return neighbour_joining(matrix) if method == "nj" else quartet_tree(matrix)
    clean = checked(matrix, "Clustering")
    if method == "gabmap-ward":
        # scipy updates the squares of what it is given, and Gabmap the distances themselves.
        rows = linkage(np.sqrt(triangle_by_name(clean)), "ward")
        rows[:, 2] **= 2
    else:
        rows = linkage(triangle_by_name(clean), method)  # type: ignore[arg-type]
    # The linkage numbered the sites by name; the tree numbers them as the matrix does.
    node = np.append(name_order(clean.labels), np.arange(len(clean), 2 * len(clean)))
    joins = node[rows[:, :2].astype(np.intp)]
    return from_heights(clean.labels, joins.tolist(), rows[:, 2].tolist(), method)


def method_name(method: str) -> ClusterMethod:
    """Return the usual name of a method, or refuse one that is unknown."""
    name = str(method).lower().replace("_", "-").replace(" ", "-")
    name = _OTHER_NAMES.get(name, name)
    if name not in CLUSTER_METHODS:
        raise unknown_name("clustering method", method, CLUSTER_METHODS)
    return name


def condensed(matrix: DistanceMatrix, order: Ints | None = None) -> Floats:
    """Return the upper triangle of a matrix that is known to be symmetric, of sites in an order."""
    return upper_triangle(matrix.values, order)
