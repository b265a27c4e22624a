"""`cluster`: from a matrix to a tree, by any of the methods."""

from collections.abc import Callable

from ncdialect._util.arrays import Floats
from ncdialect.clustering.checks import prepared
from ncdialect.clustering.joining import neighbour_joining
from ncdialect.clustering.quartets import quartet_tree
from ncdialect.clustering.tree import Tree, from_heights
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import unknown_name

_UNROOTED: dict[str, Callable[[DistanceMatrix], Tree]] = {
    "nj": neighbour_joining,
    "quartet": quartet_tree,
}
CLUSTER_METHODS = ("single", "complete", "average", "weighted", "ward", *_UNROOTED)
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
    if method in _UNROOTED:
        return _UNROOTED[method](matrix)
    clean = prepared(matrix, "Clustering")
    return cluster_condensed(clean.labels, condensed(clean), method).reordered(matrix.labels)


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


def cluster_condensed(labels: tuple[str, ...], distances: Floats, method: str) -> Tree:
    """Cluster the upper triangle of a prepared matrix, which a linkage need not check again."""
    from scipy.cluster.hierarchy import linkage

    if method in _UNROOTED:
        return cluster(DistanceMatrix.from_condensed(distances, labels), method)
    rows = linkage(distances, method)  # type: ignore[arg-type]
    return from_heights(labels, rows[:, :2].astype(int).tolist(), rows[:, 2].tolist(), method)
