"""How well a tree and its groups fit the distances."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, Ints, factorise
from ncdialect._util.labels import clean_name
from ncdialect._util.tables import Table
from ncdialect.clustering.checks import as_matrix, prepared
from ncdialect.clustering.linkage import cluster, condensed
from ncdialect.clustering.tree import Tree
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError

_Group = TypeVar("_Group", bound=Hashable)


@attrs.frozen
class CutScore:
    """The mean silhouette of one cut of a tree, and the sizes of its groups."""

    groups: int
    silhouette: float
    sizes: tuple[int, ...]


def cophenetic_correlation(matrix: DistanceMatrix, tree: Tree) -> float:
    """Return Pearson's r between the distances and those along the tree (Sokal and Rohlf 1962)."""
    clean = prepared(matrix, "The cophenetic correlation")
    along = as_tree(tree).reordered(clean.labels).cophenetic()
    return correlation(condensed(clean), condensed(along))


def silhouettes(matrix: DistanceMatrix, groups: Mapping[str, Hashable]) -> dict[str, float]:
    """Return how well each site sits in its group, from −1 to 1 (Rousseeuw 1987).

    A site alone in its group gets 0. Sites without a group are left out.
    """
    clean, names, codes = _grouped(matrix, groups)
    if len(names) < 2:
        raise InputError("Silhouettes compare groups, so they need at least two.")
    widths = dict(zip(clean.labels, _widths(clean.values, codes).tolist(), strict=True))
    return {label: widths[label] for label in matrix.labels if label in widths}


def typical_sites(matrix: DistanceMatrix, groups: Mapping[str, _Group]) -> dict[_Group, str]:
    """Return each group's medoid: the site with the least mean distance to its other sites."""
    clean, names, codes = _grouped(matrix, groups)
    within = _totals(clean.values, codes)[np.arange(len(codes)), codes]
    order = np.lexsort((within, codes))
    medoids = order[np.searchsorted(codes[order], np.arange(len(names)))]
    typical = {name: clean.labels[site] for name, site in zip(names, medoids, strict=True)}
    return {name: typical[name] for name in in_order(names)}


def score_cuts(matrix: DistanceMatrix, tree: Tree | None = None, most: int = 10) -> Table[CutScore]:
    """Return the mean silhouette of each cut into 2 to `most` groups.

    The tree is that of average linkage unless one is given.
    """
    most = whole_number("most", most, 2)
    clean = prepared(matrix, "Scoring groups")
    tree = cluster(clean) if tree is None else as_tree(tree).reordered(clean.labels)
    counts = 1 + np.cumsum([len(tree.children[node]) - 1 for node in reversed(tree.joins)])
    scores = []
    for count in counts[counts <= max(most, counts[0])].tolist():
        codes = group_codes(tree, count)
        sizes = tuple(np.bincount(codes).tolist())
        scores.append(CutScore(count, float(_widths(clean.values, codes).mean()), sizes))
    return Table(scores, f"Mean silhouette of each cut ({tree.method})")


def suggest_groups(matrix: DistanceMatrix, tree: Tree | None = None, most: int = 10) -> int:
    """Return the number of groups, from 2 to `most`, with the highest mean silhouette.

    A cut that only peels off outliers scores well and says little. So where any cut has two groups
    of at least two sites and a tenth of all, the choice is among those cuts.
    """
    cuts = score_cuts(matrix, tree, most)
    least = max(2, len(matrix) / 10)
    return max(cuts, key=lambda cut: (cut.sizes[1] >= least, cut.silhouette)).groups


def group_codes(tree: Tree, count: int) -> Ints:
    """Return each site's group in a cut, numbered from 0."""
    return np.fromiter(tree.cut(count).values(), np.intp, len(tree)) - 1


def given_groups(groups: Mapping[str, _Group]) -> dict[str, _Group]:
    """Return a classification, a mapping or a pandas series, less the sites that lack a group."""
    pairs = list(groups.items()) if callable(getattr(groups, "items", None)) else None
    if pairs is None or not all(isinstance(group, Hashable) for _, group in pairs):
        raise InputError(
            f"Groups must map each site to its group, as tree.cut(3) does; not {groups!r:.60}."
        )
    # A data frame's missing values, NaN and NA, are not plainly equal to themselves.
    return {
        site: group
        for site, group in pairs
        if group is not None and str(group == group) == "True" and clean_name(group)
    }


def in_order(groups: Iterable[_Group]) -> list[_Group]:
    """Sort the names of groups, with 2 before 10."""
    return sorted(groups, key=lambda name: (len(str(name)), str(name)))


def as_tree(tree: object) -> Tree:
    """Return a `Tree`, and refuse anything else."""
    if not isinstance(tree, Tree):
        raise InputError(f"This needs a Tree, not a {type(tree).__name__}. cluster() builds one.")
    return tree


def correlation(first: Floats, second: Floats) -> float:
    """Return Pearson's r. Where one side is constant, it is 1 if the other is too, or else 0."""
    constant = [np.ptp(side) <= 1e-12 * side.max() for side in (first, second)]
    if any(constant):
        return float(all(constant))
    first, second = first - first.mean(), second - second.mean()
    return min(1.0, float(first @ second / np.sqrt(first @ first) / np.sqrt(second @ second)))


def _grouped(
    matrix: DistanceMatrix, groups: Mapping[str, _Group]
) -> tuple[DistanceMatrix, list[_Group], Ints]:
    """Return the matrix of the sites that have a group, the groups, and each site's group."""
    given = given_groups(groups)
    some = as_matrix(matrix).select(given)
    by_label = dict(zip(some.labels, given.values(), strict=True))
    clean = prepared(some, "Describing groups")
    return clean, *factorise([by_label[label] for label in clean.labels])


def _totals(values: Floats, codes: Ints) -> Floats:
    """Return the sum of the distances from each site to each group."""
    from scipy.sparse import csr_array

    membership = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    return np.asarray(membership @ values).T


def _widths(values: Floats, codes: Ints) -> Floats:
    totals, sizes = _totals(values, codes), np.bincount(codes)
    own = np.arange(len(codes)), codes
    within = totals[own] / np.maximum(sizes[codes] - 1, 1)
    totals[own] = np.inf
    nearest = (totals / sizes).min(axis=1)
    larger = np.maximum(within, nearest)
    widths: Floats = np.zeros(len(codes))
    np.divide(nearest - within, larger, out=widths, where=(sizes[codes] > 1) & (larger > 0))
    return widths
