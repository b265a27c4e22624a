"""How well a tree and its groups hold up when the distances are disturbed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import number, seeded, whole_number
from ncdialect._util.arrays import Floats, Ints, first_largest, offsets, read_only
from ncdialect._util.labels import as_names
from ncdialect._util.tables import Table, Tabular
from ncdialect.clustering.checks import checked
from ncdialect.clustering.cuts import Splits, cut_areas, first_counts, min_group_size, score_cuts
from ncdialect.clustering.linkage import ClusterMethod, cluster, method_name
from ncdialect.clustering.majority import Tally
from ncdialect.clustering.tree import Cut, Tree
from ncdialect.data.matrix import CondensedMatrix, DistanceMatrix, triangle_by_name
from ncdialect.errors import InputError, listed

_FIRMNESS = ((0.85, "very firm"), (0.75, "firm"), (0.6, "loose"), (0.0, "not firm"))
"""The least overlap for each word, after Hennig's rules of thumb."""
WAVERS_BELOW = 0.75
"""A site wavers if a smaller share of the replicates keeps it with its group."""
_SITES_NAMED = 3


@attrs.frozen
class ClusterSupport:
    """How often one cluster of a tree recurs.

    Attributes:
        support: The share of replicates that hold exactly its sites.
        height: Where its sites join.
        size: The number of its sites.
        sites: Their names.
    """

    support: float
    height: float
    size: int
    sites: tuple[str, ...]


@attrs.frozen
class GroupStability:
    """How firm one group of a cut is.

    Attributes:
        group: Its number.
        size: The number of its sites.
        overlap: The mean Jaccard index with the most similar group of each replicate (Hennig
            2007). This is the measure to quote.
        firmness: The overlap in words: "very firm" from 0.85, "firm" from 0.75, "loose" from 0.6,
            and else "not firm"; or "single site". Firm means only that another word list would
            give the same group. `borders` says whether a border parts it from the next.
        support: The share of replicates that hold exactly these sites as a cluster. One wavering
            site is enough to lower it, so it says little of a large group.
        wavering: The sites that leave the group in over a quarter of the replicates, the least
            steady first.
    """

    group: int
    size: int
    overlap: float
    firmness: str
    support: float
    wavering: tuple[str, ...]


@attrs.frozen(eq=False, repr=False)
class CoMembership:
    """The share of replicates that put each pair in one group, as `shares["Babek", "Srem"]`."""

    _shares: DistanceMatrix

    @property
    def labels(self) -> tuple[str, ...]:
        """The sites, in the order of `values`."""
        return self._shares.labels

    @property
    def values(self) -> Floats:
        """The shares, as sites × sites."""
        return self._shares.values

    def to_distances(self) -> DistanceMatrix:
        """Return 1 − share for each pair, to scale, map, cluster or write like any distances."""
        return DistanceMatrix(self.labels, 1 - self.values)

    def to_pandas(self) -> Any:
        """Convert the shares for pandas.

        Returns:
            A square data frame.

        Raises:
            MissingExtraError: If pandas is not installed.
        """
        return self._shares.to_pandas()

    def __getitem__(self, pair: tuple[str, str]) -> float:
        return self._shares[pair]

    def __repr__(self) -> str:
        return f"<CoMembership: {len(self.labels)} sites>"


@attrs.frozen(eq=False, repr=False, slots=False)
class Stability(Tabular):
    """What many replicates say of a tree. It prints as a table of how firm the groups are.

    Attributes:
        tree: The tree of the undisturbed distances. Its `support` is the share of replicates that
            hold exactly each cluster.
        consensus: The tree of the clusters that most replicates hold.
        groups: The cut of `tree` that the replicates' cuts are compared with.
        settings: How the replicates were made.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.distances(nd.simulate_atlas(20, 60, n_groups=2))
        >>> stability = nd.noisy_clustering(matrix, 10, groups=2)
        >>> [row.firmness for row in stability.group_stability]
        ['very firm', 'very firm']
        >>> len(stability.at(5).group_stability)
        5
    """

    tree: Tree
    consensus: Tree
    groups: Cut
    _splits: Sequence[Splits]
    _matrix: DistanceMatrix
    settings: Mapping[str, Any]

    @property
    def labels(self) -> tuple[str, ...]:
        """The sites."""
        return self.tree.labels

    @property
    def replicates(self) -> int:
        """The number of trees that `tree` was compared with."""
        return len(self._splits)

    @cached_property
    def cuts(self) -> Ints:
        """Replicates × sites: the group of each site, from 0, in a cut into as many groups."""
        size, distances = min_group_size(self._share, len(self.tree)), self._matrix.values
        return np.array([tree.areas(self._count, size, distances)[0] for tree in self._splits])

    def at(self, groups: int) -> "Stability":
        """Judge another number of groups by the same replicates.

        Args:
            groups: How many groups to cut the tree and the replicates into.

        Returns:
            The stability of that cut.

        Raises:
            InputError: If the tree cannot be cut into that many groups.
        """
        cut = cut_areas(self._matrix, self.tree, groups, self._share)
        return attrs.evolve(self, groups=cut, settings={**self.settings, "groups": int(groups)})

    @cached_property
    def clusters(self) -> Table[ClusterSupport]:
        """The support for each cluster of `tree`, from the top down."""
        tree = self.tree
        rows = [
            ClusterSupport(self._support(node), tree.heights.item(node), len(sites), sites)
            for node in reversed(tree.joins[:-1])
            for sites in [tree.members(node)]
        ]
        return Table(rows, f"Support in {self.replicates} replicates")

    @cached_property
    def overlap_tree(self) -> Tree:
        """`tree`, with each cluster's mean overlap (Hennig 2007) as its `support`.

        A cluster is judged in a cut that has it as a group: the one nearest to `groups`.
        """
        tree, first = self.tree, first_counts(self.tree)
        # With the replicates laid end to end, one number names a run and its replicate.
        opens = np.concatenate([splits.opens for splits in self._splits])
        places = np.array([splits.places + n * len(tree) for n, splits in enumerate(self._splits)])
        places, overlaps = places[:, np.argsort(tree.starts[: len(tree)])], np.ones(len(first))
        count_of = {
            node: max(first[node], min(self._count, first[tree.children[node][0]] - 1))
            for node in tree.joins[:-1]
        }
        opened, starts = np.argsort(opens), np.array([len(opens)])
        ends = np.cumsum(np.bincount(opens, minlength=len(tree) + 1))
        for node in sorted(count_of, key=count_of.__getitem__):
            # A finer cut only adds runs, and a stable sort merges those in at little cost.
            starts = np.append(starts, opened[len(starts) - 1 : ends[count_of[node]]])
            starts.sort(kind="stable")
            members = places[:, tree.starts[node] : tree.starts[node] + tree.sizes[node]]
            overlaps[node] = _match(np.searchsorted(starts, members, "right") - 1, starts)[0]
        for row in self._matches[1]:
            if (core := self.groups.cores[row.group]) in tree.joins:
                overlaps[core] = row.overlap
        return attrs.evolve(tree, support=read_only(overlaps))

    @cached_property
    def co_membership(self) -> CoMembership:
        """The share of replicates whose cut puts each pair of sites in one group."""
        together = np.zeros((len(self.labels),) * 2, np.min_scalar_type(self.replicates))
        for cut in self.cuts:
            together += cut[:, None] == cut
        return CoMembership(DistanceMatrix(self.labels, together / self.replicates))

    @property
    def sites(self) -> dict[str, float]:
        """The share of replicates that keep each site in the group most similar to its own."""
        return dict(zip(self.labels, self._matches[0].tolist(), strict=True))

    @property
    def group_stability(self) -> Table[GroupStability]:
        """How firm each group is, and which of its sites waver."""
        return Table(self._matches[1], self.caption)

    @property
    def caption(self) -> str:
        """The line above the table."""
        return f"Firmness of {self._count} groups in {self.replicates} replicates"

    @property
    def meaning(self) -> str:
        """A sentence on what firmness does and does not show, to print wherever it is given."""
        other = "another word list"
        if self.settings.get("procedure") == "noise":
            other = "slightly different distances"
        elif self.settings.get("of") == "stretches":
            other = "other samples of the texts"
        same = f"{other} would give the same groups"
        return f"Firm means only that {same}, not that a border parts them."

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each row of `group_stability`."""
        return self.group_stability.to_records()

    def to_text(self, rows: int | None = None) -> str:
        """Put each group's firmness into words.

        Args:
            rows: How many groups to show; by default all.

        Returns:
            A table of the overlaps and the sites that waver most, and what overlap means.
        """
        overlap = "Overlap compares a group with the most similar one in each replicate"
        return f"{super().to_text(rows)}\n{overlap} (Hennig 2007).\n{self.meaning}"

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        cells = [["group", "size", "mean overlap", "firmness", "sites that waver"]]
        for row in self._matches[1][:rows]:
            overlap, wavering = f"{percent(row.overlap)}%", listed(row.wavering, _SITES_NAMED)
            cells.append([str(row.group), str(row.size), overlap, row.firmness, wavering or "none"])
        return cells, super()._cells(rows)[1]

    @cached_property
    def _count(self) -> int:
        return max(self.groups.values())

    @property
    def _share(self) -> float:
        return float(self.settings.get("min_group_share", 0))

    def _support(self, node: int) -> float:
        assert self.tree.support is not None
        return float(self.tree.support[node])

    @cached_property
    def _matches(self) -> tuple[Floats, list[GroupStability]]:
        """Return how often each site stays with its group's match, and a row for each group."""
        stays, rows = np.zeros(len(self.labels)), []
        groups = np.array([self.groups[site] for site in self.labels])
        cuts = self.cuts + (self.cuts.max() + 1) * np.arange(self.replicates)[:, None]
        starts = offsets(np.bincount(cuts.ravel()))
        for group, core in self.groups.cores.items():
            members = np.flatnonzero(groups == group)
            overlap, stays[members] = _match(cuts[:, members], starts)
            unsteady = members[stays[members] < WAVERS_BELOW]
            wavering = sorted((stays[site], self.labels[site]) for site in unsteady)
            word = next(word for least, word in _FIRMNESS if percent(overlap) / 100 >= least)
            word, names = word if len(members) > 1 else "single site", (n for _, n in wavering)
            scores = overlap, word, self._support(core)
            rows.append(GroupStability(group, len(members), *scores, tuple(names)))
        return stays, rows


def check_stability(tree: Tree, stability: Stability | None) -> None:
    """Refuse firmness that was worked out for another tree."""
    if stability is not None and (
        not isinstance(stability, Stability)
        or set(stability.labels) != set(tree.labels)
        or stability.tree.reordered(tree.labels).children != tree.children
    ):
        raise InputError(
            "stability must be that of this analysis's tree, from analysis.stability()."
        )


def _match(groups: Ints, starts: Ints) -> tuple[float, Floats]:
    """Find in each replicate the group that is most like some sites.

    `groups` is replicates × those sites, numbered on from one replicate to the next, and `starts`
    adds up their sizes. Return the mean Jaccard index, and how often each site is in the match.
    """
    met, shared = np.unique(groups, return_counts=True)
    jaccard = shared / (starts[met + 1] - starts[met] + groups.shape[1] - shared)
    best = first_largest(jaccard, np.searchsorted(groups.max(axis=1), met))
    return float(jaccard[best].mean()), (groups == met[best, None]).mean(axis=0)


def percent(share: float) -> int:
    """Round a share once, so that its word and its figure agree wherever they are shown."""
    return round(100 * share)


def assess_stability(
    reference: DistanceMatrix | Tree,
    replicates: Iterable[DistanceMatrix | Tree],
    *,
    method: ClusterMethod | None = None,
    groups: int | None = None,
    threshold: float = 0.5,
    min_group_share: float = 0,
) -> Stability:
    """Compare a tree with replicates of it, by the cluster-wise stability of Hennig (2007).

    Args:
        reference: The undisturbed distances, or their tree.
        replicates: Matrices or trees of the same sites. They are read one at a time.
        method: How matrices are clustered: by default as a reference tree was, or else by average
            linkage.
        groups: The number of groups to judge; by default the suggested number.
        threshold: The consensus keeps the clusters of a majority, and at least this share, of the
            replicates.
        min_group_share: Cut the tree and the replicates into areas, as `analyse` does with this
            setting. Outliers are placed by the undisturbed distances.

    Returns:
        The firmness of the groups, the support of each cluster, and the consensus.

    Raises:
        InputError: If there is no replicate, one has other sites, or an argument is out of range.
    """
    linkage = method or (reference.method if isinstance(reference, Tree) else "average")

    def tree_of(source: DistanceMatrix | Tree) -> Tree:
        return source if isinstance(source, Tree) else cluster(source, method_name(linkage))

    matrix = reference.cophenetic() if isinstance(reference, Tree) else reference
    clean = checked(matrix, "Clustering")
    tree = reference if isinstance(reference, Tree) else tree_of(clean)
    trees = map(tree_of, replicates if isinstance(replicates, Iterable) else ())
    return compare_trees(clean, tree, trees, groups, threshold, min_group_share)


def compare_trees(
    clean: DistanceMatrix,
    tree: Tree,
    others: Iterable[Tree],
    groups: int | None,
    threshold: float,
    min_group_share: float,
    **settings: Any,
) -> Stability:
    """Judge the tree of a checked matrix by other trees. `settings` say how those were made."""
    tally, splits = Tally(tree, threshold), []
    if groups is None:
        groups = score_cuts(clean, tree, min_group_share=min_group_share).suggested
    cut = cut_areas(clean, tree, groups, min_group_share)
    for replicate in others:
        tally.add(replicate := replicate.reordered(tree.labels))
        splits.append(Splits.of(replicate))
    if not splits:
        raise InputError("Stability needs a list of replicates, with at least one in it.")
    settings |= {"method": tree.method, "groups": int(groups), "threshold": float(threshold)}
    if min_group_share:
        settings["min_group_share"] = min_group_share
    return Stability(tally.supported(tree), tally.consensus(), cut, splits, clean, settings)


def noisy_clustering(
    matrix: DistanceMatrix,
    runs: int = 100,
    *,
    noise: float = 0.2,
    method: ClusterMethod | Sequence[ClusterMethod] = ("average", "weighted"),
    groups: int | None = None,
    threshold: float = 0.6,
    seed: int = 0,
    min_group_share: float = 0,
) -> Stability:
    """Cluster many times with noise added (Nerbonne et al. 2008). The defaults are Gabmap's.

    Args:
        matrix: The distances.
        runs: How many times to add noise.
        noise: Each run adds to each distance a uniform amount, up to this many standard deviations
            of the distances.
        method: One or several methods, each of which builds a tree in each run. The first gives
            the reference tree.
        groups: The number of groups to judge; by default the suggested number.
        threshold: The least share of the trees that a cluster of the consensus needs.
        seed: The seed of the noise.
        min_group_share: As for `assess_stability`.

    Returns:
        The firmness of the groups, the support of each cluster, and the consensus.

    Raises:
        InputError: If an argument is out of range, or the matrix cannot be clustered.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.distances(nd.simulate_atlas(20, 60))
        >>> nd.noisy_clustering(matrix, 10).replicates
        20
    """
    runs, noise = whole_number("runs", runs, 1), number("noise", noise, 0)
    methods = list(map(method_name, as_names(method)))
    if not methods:
        raise InputError('Noisy clustering needs at least one method, such as "average".')
    clean = checked(matrix, "Noisy clustering")
    tree, distances, random = cluster(clean, methods[0]), triangle_by_name(clean), seeded(seed)
    most = noise * distances.std()
    noisy = (distances + random.uniform(0, most, len(distances)) for _ in range(runs))
    matrices = (CondensedMatrix.of(clean.labels, d, {}, lambda: np.empty(0, int)) for d in noisy)
    trees = (cluster(run, own) for run in matrices for own in methods)
    how = {"procedure": "noise", "runs": runs, "noise": noise, "methods": methods, "seed": seed}
    return compare_trees(clean, tree, trees, groups, threshold, min_group_share, **how)
