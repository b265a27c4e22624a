"""`cluster`: from a matrix to a tree, by any of the methods."""

from ncdialect.arrays import Floats
from ncdialect.clustering.checks import prepared
from ncdialect.clustering.joining import neighbour_joining
from ncdialect.clustering.quartets import quartet_tree
from ncdialect.clustering.tree import Tree, from_heights
from ncdialect.errors import unknown_name
from ncdialect.matrix import DistanceMatrix

CLUSTER_METHODS = ("single", "complete", "average", "weighted", "ward", "nj", "quartet")
_OTHER_NAMES = {
    "upgma": "average",
    "wpgma": "weighted",
    "neighbour-joining": "nj",
    "neighbor-joining": "nj",
}


def cluster(matrix: DistanceMatrix, method: str = "average") -> Tree:
    """Build a tree of the sites. It does not depend on their order: ties go by name.

    `method` is one of scipy's linkages, "single", "complete", "average" (UPGMA), "weighted"
    (WPGMA) and "ward", or else "nj" for `neighbour_joining` or "quartet" for `quartet_tree`.
    """
    method = method_name(method)
    if method == "nj":
        return neighbour_joining(matrix)
    if method == "quartet":
        return quartet_tree(matrix)
    clean = prepared(matrix, "Clustering")
    return _linked(clean.labels, condensed(clean), method).reordered(matrix.labels)


def method_name(method: str) -> str:
    """Return the usual name of a method, or refuse one that is unknown."""
    name = str(method).lower().replace("_", "-").replace(" ", "-")
    name = _OTHER_NAMES.get(name, name)
    if name not in CLUSTER_METHODS:
        raise unknown_name("clustering method", method, CLUSTER_METHODS)
    return name


def condensed(matrix: DistanceMatrix) -> Floats:
    """Return the upper triangle of a matrix that is known to be symmetric."""
    from scipy.spatial.distance import squareform

    return squareform(matrix.values, checks=False)


def _linked(labels: tuple[str, ...], distances: Floats, method: str) -> Tree:
    from scipy.cluster.hierarchy import linkage

    rows = linkage(distances, method)  # type: ignore[arg-type]
    return from_heights(labels, rows[:, :2].astype(int).tolist(), rows[:, 2].tolist(), method)
