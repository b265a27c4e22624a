"""How well a tree and its groups fit the distances."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from ncdialect._util.arrays import Floats, Ints, even_slices
from ncdialect._util.labels import Groups, clean_name, name_order
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.checks import as_matrix, checked
from ncdialect.clustering.linkage import condensed
from ncdialect.clustering.tree import Cut, Tree, paths_along
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError

_Group = TypeVar("_Group", bound=Hashable)
_PAIRS_AT_ONCE = 32_768


def cophenetic_correlation(matrix: DistanceMatrix, tree: Tree) -> float:
    """Score how well a tree keeps the distances (Sokal and Rohlf 1962).

    Args:
        matrix: The distances.
        tree: A tree of the same sites.

    Returns:
        Pearson's r between the distances and those along the tree.

    Raises:
        InputError: The matrix and the tree have different sites.
    """
    clean = checked(matrix, "The cophenetic correlation")
    along, drawn = paths_along(as_tree(tree).reordered(clean.labels))
    return correlation(condensed(clean, drawn), along)


def silhouettes(matrix: DistanceMatrix, groups: Groups[Hashable]) -> dict[str, float]:
    """Score how well each site sits in its group (Rousseeuw 1987).

    Args:
        matrix: The distances.
        groups: Each site's group, as a mapping or a pandas series. Sites without are left out.

    Returns:
        Each site's silhouette, from −1 to 1. A site alone in its group gets 0.

    Raises:
        InputError: There are fewer than two groups.
        UnknownNameError: The matrix lacks a site.
    """
    clean, names, codes = _grouped(matrix, groups)
    if len(names) < 2:
        raise InputError("Silhouettes compare groups, so they need at least two.")
    widths = silhouette_widths(group_totals(clean, codes), codes, np.ones(len(codes)))
    return dict(zip(clean.labels, widths.tolist(), strict=True))


def typical_sites(matrix: DistanceMatrix, groups: Groups[_Group]) -> dict[_Group, str]:
    """Find each group's medoid: the site with the least mean distance to its other sites.

    Args:
        matrix: The distances.
        groups: Each site's group, as a mapping or a pandas series. Sites without are left out.

    Returns:
        The typical site of each group. Ties go by name.

    Raises:
        InputError: `groups` is no mapping, or gives fewer than two sites a group.
        UnknownNameError: The matrix lacks a site.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix.from_condensed([0.2, 0.5, 0.3], ["A", "B", "C"])
        >>> nd.typical_sites(matrix, {"A": "west", "B": "west", "C": "west"})
        {'west': 'B'}
    """
    clean, names, codes = _grouped(matrix, groups)
    within = group_totals(clean, codes)[codes, np.arange(len(codes))]
    order = np.lexsort((np.argsort(name_order(clean.labels)), within, codes))
    medoids = order[np.searchsorted(codes[order], np.arange(len(names)))]
    return {name: clean.labels[site] for name, site in zip(names, medoids, strict=True)}


def given_groups(groups: Groups[_Group]) -> dict[str, _Group]:
    """Return a classification, a mapping or a pandas series, less the sites that lack a group."""
    pairs = list(groups.items()) if callable(getattr(groups, "items", None)) else None
    if pairs is None or not all(isinstance(group, Hashable) for _, group in pairs):
        raise InputError(
            f"Groups must map each site to its group, as tree.cut(3) does; not {groups!r:.60}."
        )
    # A data frame's missing values, NaN and NA, are not plainly equal to themselves.
    return {
        site if isinstance(site, str) else clean_name(site): group
        for site, group in pairs
        if group is not None and str(group == group) == "True" and clean_name(group)
    }


def group_codes(
    matrix: DistanceMatrix, groups: Groups[_Group], outliers: bool = True
) -> tuple[Mapping[str, _Group], list[_Group], Ints]:
    """Match groups to a matrix. Return them by its labels, their names, and each site's number.

    A site without a group gets −1, and so do the outliers of a cut unless `outliers` is set.
    """
    index, labels = as_matrix(matrix).index, matrix.labels
    given: Mapping[str, Any]
    if isinstance(groups, Cut) and tuple(groups) == labels:
        given = groups  # which keeps its outliers, and needs no names looked up
    else:
        given = {labels[index[site]]: group for site, group in given_groups(groups).items()}
    left_out = () if outliers else set(getattr(groups, "outliers", ()))
    kept = {site: group for site, group in given.items() if site not in left_out}
    if not kept:
        raise InputError("No site has a group. tree.cut(3) gives each site one.")
    numbers = {name: code for code, name in enumerate(in_order(set(kept.values())))}
    codes = np.array([numbers[kept[site]] if site in kept else -1 for site in labels])
    return given, list(numbers), codes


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
    return fit_line(first, second)[2]


@one_blas_thread()
def fit_line(x: Floats, y: Floats) -> tuple[float, float, float]:
    """Return the intercept and the slope of y on x by least squares, and their `correlation`."""
    means, products = (float(x.mean()), float(y.mean())), np.zeros(3)
    if any(constant := [np.ptp(side) <= 1e-12 * side.max() for side in (x, y)]):
        return means[1], 0.0, float(all(constant))
    # In pieces, as a centred copy of millions of pairs is slow and large.
    for piece in even_slices(len(x), _PAIRS_AT_ONCE):
        across, up = x[piece] - means[0], y[piece] - means[1]
        products += across @ up, across @ across, up @ up
    both, x_alone, y_alone = products.tolist()
    slope = both / x_alone
    return means[1] - slope * means[0], slope, min(1.0, both / x_alone**0.5 / y_alone**0.5)


def group_totals(matrix: DistanceMatrix, codes: Ints, weights: Floats | None = None) -> Floats:
    """Sum the distances from each group to each site, as groups × sites."""
    totals = np.zeros((codes.max() + 1, len(codes)))
    # Added by name, so that rounding does not depend on the order of the sites.
    by_name = name_order(matrix.labels)
    for site in by_name[codes[by_name] >= 0].tolist():
        row = matrix.values[site]
        totals[codes[site]] += row if weights is None else row * weights[site]
    return totals


def silhouette_widths(totals: Floats, codes: Ints, weights: Floats) -> Floats:
    """Return each site's silhouette, given the `group_totals` and each site's group.

    Of sites at 0, 1 and 5 on a line, the first is 1 from its group and 5 from the other:

    >>> silhouette_widths(np.array([[1.0, 1, 9], [5, 4, 0]]), np.array([0, 0, 1]), np.ones(3))
    array([0.8 , 0.75, 0.  ])
    """
    sizes, own = np.bincount(codes, weights), (codes, np.arange(len(codes)))
    others = sizes[codes] - weights
    within = totals[own] / np.maximum(others, 1e-9)
    means = totals / sizes[:, None]
    means[own] = np.inf
    to_next_group = means.min(axis=0)
    larger = np.maximum(within, to_next_group)
    widths: Floats = np.zeros(len(codes))
    np.divide(to_next_group - within, larger, out=widths, where=(others > 1e-9) & (larger > 0))
    return widths


def _grouped(
    matrix: DistanceMatrix, groups: Groups[_Group]
) -> tuple[DistanceMatrix, list[_Group], Ints]:
    """Return the matrix of the sites that have a group, the groups, and each site's group."""
    _, names, codes = group_codes(matrix, groups)
    grouped = matrix.select(compress(matrix.labels, codes >= 0))
    return checked(grouped, "Describing groups"), names, codes[codes >= 0]
