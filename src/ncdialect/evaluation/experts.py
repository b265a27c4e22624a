"""Agreement with a classification, or a matrix, that an expert made."""

from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, factorise
from ncdialect._util.labels import Groups, clean_name
from ncdialect._util.tables import Table, Tabular, format_cell
from ncdialect.clustering import cluster, score_cuts
from ncdialect.clustering.checks import as_matrix, checked
from ncdialect.clustering.cuts import Splits
from ncdialect.clustering.groups import correlation, given_groups
from ncdialect.clustering.linkage import ClusterMethod
from ncdialect.data.dataset import Dataset, as_site_map
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, listed
from ncdialect.evaluation.matching import left_out_note, narrowed, on_common_sites, warn_left_out

Expert = Dataset | SiteMap | Groups[Any] | DistanceMatrix


@attrs.frozen
class Disagreement:
    """A site that is not in its group's cluster.

    Attributes:
        site: Its name.
        group: The expert's group for it.
        went_to: The group that its cluster stands for, if it stands for any.
        cluster: Its cluster.
        nearest_site: The site that is nearest to it.
        nearest_group: That site's group.
    """

    site: str
    group: str
    went_to: str | None
    cluster: str
    nearest_site: str
    nearest_group: str


@attrs.frozen(repr=False)
class Agreement(Tabular):
    """Scores that reach 1 at full agreement. It prints them above the sites that disagree.

    Attributes:
        adjusted_rand: The adjusted Rand index of the clusters and the groups.
        mutual_information: Their mutual information, over their mean entropy.
        nearest_neighbour: The share of sites whose nearest site is in their own group, not
            counting a site that is alone in its group.
        correlation: Pearson's r with an expert's matrix, if one was given.
        disagreements: The sites that are not in their group's cluster.
        sites: How many sites were scored.
        left_out: The sites that only one side has.
    """

    adjusted_rand: float
    mutual_information: float
    nearest_neighbour: float
    correlation: float | None
    disagreements: Table[Disagreement]
    sites: int
    left_out: tuple[str, ...]

    @property
    def caption(self) -> str:
        """The scores, as printed above the table."""
        scores = {
            "Adjusted Rand index": self.adjusted_rand,
            "Normalised mutual information": self.mutual_information,
            "Nearest-neighbour agreement": self.nearest_neighbour,
            "Correlation of the distances": self.correlation,
        }
        lines = [f"{name}: {format_cell(x)}" for name, x in scores.items() if x is not None]
        lines.append(left_out_note(self.left_out, "as only one side has them"))
        lines.append(f"Sites that disagree: {len(self.disagreements)} of {self.sites}.")
        return "\n".join(filter(None, lines))

    def to_records(self) -> list[dict[str, Any]]:
        """List the sites that disagree.

        Returns:
            A dict for each, with its group, its cluster and its nearest site.
        """
        return self.disagreements.to_records()


def expert_agreement(
    matrix: DistanceMatrix,
    expert: Expert,
    *,
    clusters: int | Groups[Any] | None = None,
    method: ClusterMethod = "average",
) -> Agreement:
    """Score distances against an expert's groups or distances (Hubert and Arabie 1985).

    Args:
        matrix: The distances.
        expert: `{site: group}`, an atlas or site map with groups, or a matrix. A matrix is
            clustered as well, by default into its `suggest_groups`; there a site agrees when its
            nearest site is also the expert's nearest.
        clusters: How many clusters to make, by default as many as the expert has groups; or the
            clusters themselves, as `{site: cluster}`.
        method: How to cluster, as in `cluster`.

    Returns:
        The scores, and the sites that disagree.

    Raises:
        InputError: Under three sites are on both sides, or they have under two groups.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix.from_condensed([0.1, 0.8, 0.8, 0.8, 0.8, 0.1], "ABCD")
        >>> nd.expert_agreement(matrix, {"A": 1, "B": 1, "C": 2, "D": 2}).adjusted_rand
        1.0
    """
    from scipy.optimize import linear_sum_assignment

    given = None if clusters is None or np.isscalar(clusters) else _named(clusters, matrix)  # type: ignore[arg-type]
    count: Any = clusters if given is None else len(set(given.values()))
    if isinstance(expert, DistanceMatrix):
        (matrix, expert), left_out = on_common_sites(matrix, expert)
        tree = cluster(expert, method)
        cut = tree.cut(score_cuts(expert, tree).suggested if count is None else count)
        groups, accepted = _named(cut, matrix), _nearest(expert.values)
        r = correlation(matrix.to_condensed(), expert.to_condensed())
    else:
        matrix, groups, left_out = _classified(matrix, expert)
        accepted, r = _in_one_group(factorise([groups[site] for site in matrix.labels])[1]), None
    if given is None:
        count = len(set(groups.values())) if count is None else count
        given = _named(cluster(matrix, method).cut(count), matrix)
    if lacking := [site for site in matrix.labels if site not in given]:
        raise InputError(f"Each classified site needs a cluster, but {listed(lacking)} have none.")
    sites, nearest = matrix.labels, _nearest(matrix.values)
    group_names, group = factorise([groups[site] for site in sites])
    cluster_names, found = factorise([given[site] for site in sites])
    overlap = _overlap(group, found)
    # Groups are paired with clusters one to one, so that the most sites agree.
    paired = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    stands_for = {cluster_names[c]: group_names[g] for g, c in paired if overlap[g, c]}
    rows = [
        Disagreement(site, groups[site], went_to, given[site], sites[other], groups[sites[other]])
        for site, other in zip(sites, nearest.argmax(axis=1).tolist(), strict=True)
        if (went_to := stands_for.get(given[site])) != groups[site]
    ]
    table = Table(sorted(rows, key=lambda row: row.group), "Sites that are not with their group")
    scores = adjusted_rand(group, found), _mutual_information(overlap / len(sites))
    return Agreement(*scores, _share_accepted(nearest, accepted), r, table, len(sites), left_out)


class GroupScorer:
    """An atlas's groups, matched once to a matrix's sites, to score many matrices of them."""

    def __init__(self, matrix: DistanceMatrix, atlas: Dataset | SiteMap) -> None:
        classified, groups, _ = _classified(matrix, atlas)
        self._sites = classified.labels
        self._names, self._group = factorise([groups[site] for site in self._sites])
        self._accepted = _in_one_group(self._group)

    def scores(self, matrix: DistanceMatrix) -> dict[str, float]:
        """Return two of the scores of `expert_agreement`, under average linkage."""
        clean = checked(matrix.select(self._sites), "Scoring")
        found = Splits.of(cluster(clean)).plain(len(self._names))
        return {
            "adjusted_rand": adjusted_rand(self._group, found),
            "nearest_neighbour": _share_accepted(_nearest(clean.values), self._accepted),
        }


def _named(groups: Groups[Any], matrix: DistanceMatrix) -> dict[str, str]:
    """Return groups as text, under the matrix's own spelling of each site that it has."""
    index, labels = as_matrix(matrix).index, matrix.labels
    return {
        labels[index[site]] if site in index else clean_name(site): clean_name(group)
        for site, group in given_groups(groups).items()
    }


def _classified(
    matrix: DistanceMatrix, expert: Dataset | SiteMap | Groups[Any]
) -> tuple[DistanceMatrix, dict[str, str], tuple[str, ...]]:
    given = as_site_map(expert).groups if isinstance(expert, Dataset | SiteMap) else expert
    groups = _named(given, matrix)
    if not groups:
        raise InputError(
            "No site has a group. Pass {site: group}, or add a group column to the sites file."
        )
    unknown = tuple(site for site in groups if site not in matrix)
    groups = {site: group for site, group in groups.items() if site in matrix}
    matrix, left_out = narrowed(matrix, groups, "a group")
    if given is expert:
        warn_left_out(unknown, "as the matrix has no site of that name")
    if not 1 < len(set(groups.values())) < len(groups):
        raise InputError(
            "A classification needs at least two groups, and two sites in one of them."
        )
    return matrix, groups, tuple(sorted(left_out + unknown))


def _in_one_group(group: Ints) -> Bools:
    together: Bools = (group[:, None] == group) & ~np.eye(len(group), dtype=bool)
    return together


def _overlap(group: Ints, found: Ints) -> Ints:
    """Count the sites, as groups × clusters."""
    overlap = np.zeros((group.max() + 1, found.max() + 1), np.int64)
    np.add.at(overlap, (group, found), 1)
    return overlap


def _share_accepted(nearest: Bools, accepted: Bools) -> float:
    """Tied neighbours each count in part, so that the order of the sites decides nothing."""
    site, other = np.divmod(np.flatnonzero(nearest), len(nearest))
    hits = np.bincount(site, accepted[site, other]) / np.bincount(site)
    return float(hits[accepted.any(axis=1)].mean())


def _nearest(distances: Floats) -> Bools:
    others = distances.copy()
    np.fill_diagonal(others, np.inf)
    nearest: Bools = others == others.min(axis=1, keepdims=True)
    return nearest


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Return the adjusted Rand index of two numberings of the sites' groups."""
    overlap = _overlap(first, second)
    both, grouped, clustered, every = (
        int(np.sum(counts * (counts - 1) // 2))
        for counts in (overlap, overlap.sum(axis=1), overlap.sum(axis=0), overlap.sum())
    )
    chance = grouped * clustered / every
    most = (grouped + clustered) / 2
    return (both - chance) / (most - chance) if most != chance else 1.0


def _mutual_information(shares: Floats) -> float:
    """Return the mutual information of groups × clusters, over their mean entropy."""
    sides = (own[own > 0] for own in (shares, shares.sum(axis=0), shares.sum(axis=1)))
    joint, *apart = (float(-own @ np.log(own)) for own in sides)
    return float(np.clip(2 - 2 * joint / sum(apart), 0, 1)) if sum(apart) > 1e-12 else 1.0
