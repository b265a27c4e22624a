"""How well a tree and its groups hold up when the distances are disturbed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import number, seeded, whole_number
from ncdialect._util.arrays import Floats, Ints, read_only
from ncdialect._util.labels import as_names
from ncdialect._util.tables import Table, Tabular
from ncdialect.clustering.checks import prepared
from ncdialect.clustering.groups import group_codes, suggest_groups
from ncdialect.clustering.linkage import cluster, cluster_condensed, condensed, method_name
from ncdialect.clustering.majority import Tally, checked_threshold
from ncdialect.clustering.tree import Tree
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError


@attrs.frozen
class ClusterSupport:
    """A cluster, and the share of replicates that hold exactly its sites."""

    support: float
    height: float
    size: int
    sites: tuple[str, ...]


@attrs.frozen
class GroupStability:
    """How well one group of the reference cut recurs."""

    group: int
    size: int
    support: float
    """The share of replicates that hold exactly these sites as a cluster."""
    overlap: float
    """The mean Jaccard index with the most similar group of each replicate (Hennig 2007)."""


@attrs.frozen(eq=False, repr=False)
class CoMembership:
    """The share of replicates that put each pair in one group, as `shares["Babek", "Srem"]`."""

    _shares: DistanceMatrix

    @property
    def labels(self) -> tuple[str, ...]:
        return self._shares.labels

    @property
    def values(self) -> Floats:
        return self._shares.values

    def to_distances(self) -> DistanceMatrix:
        """Return 1 − share, to scale, map, cluster or write like any other distances."""
        return DistanceMatrix(self.labels, 1 - self.values)

    def to_pandas(self) -> Any:
        """Return a square data frame."""
        return self._shares.to_pandas()

    def __getitem__(self, pair: tuple[str, str]) -> float:
        return self._shares[pair]

    def __repr__(self) -> str:
        return f"<CoMembership: {len(self.labels)} sites>"


@attrs.frozen(eq=False, repr=False, slots=False)
class Stability(Tabular):
    """What many replicates say of a tree. It prints as a table of the groups."""

    tree: Tree
    """The tree of the undisturbed distances, with `support`."""
    consensus: Tree
    groups: Mapping[str, int]
    """The cut of `tree` that the replicates' cuts are compared with."""
    cuts: Ints
    """Replicates × sites: the group of each site, from 0, in a cut into as many groups."""
    settings: Mapping[str, Any]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tree.labels

    @property
    def replicates(self) -> int:
        return len(self.cuts)

    @cached_property
    def clusters(self) -> Table[ClusterSupport]:
        """The support for each cluster of `tree`, from the top down."""
        tree = self.tree
        rows = [
            ClusterSupport(
                self._support(node),
                tree.heights.item(node),
                len(sites := tree.members(node)),
                sites,
            )
            for node in reversed(tree.joins[:-1])
        ]
        return Table(rows, f"Support in {self.replicates} replicates")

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
        """The support and the overlap of each group."""
        overlaps = self._matches[1].tolist()
        tops = {self.groups[self.tree.members(n)[0]]: n for n in self.tree.tops(len(overlaps))}
        rows = [
            GroupStability(
                group, self.tree.sizes.item(top), self._support(top), overlaps[group - 1]
            )
            for group, top in sorted(tops.items())
        ]
        return Table(rows, self.caption)

    @property
    def caption(self) -> str:
        return f"Stability of {max(self.groups.values())} groups in {self.replicates} replicates"

    def to_records(self) -> list[dict[str, Any]]:
        return self.group_stability.to_records()

    def _support(self, node: int) -> float:
        assert self.tree.support is not None
        return float(self.tree.support[node])

    @cached_property
    def _matches(self) -> tuple[Floats, Floats]:
        """Return how often each site stays with its group's match, and each group's overlap."""
        own = np.array(list(self.groups.values())) - 1
        count = own.max() + 1
        stays, overlaps = np.zeros(len(own)), np.zeros(count)
        for cut in self.cuts:
            shared = np.bincount(own * count + cut, minlength=count**2).reshape(count, count)
            jaccard = shared / (shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared)
            stays += jaccard.argmax(axis=1)[own] == cut
            overlaps += jaccard.max(axis=1)
        return stays / self.replicates, overlaps / self.replicates


def assess_stability(
    reference: DistanceMatrix | Tree,
    replicates: Iterable[DistanceMatrix | Tree],
    *,
    method: str | None = None,
    groups: int | None = None,
    threshold: float = 0.5,
) -> Stability:
    """Compare a tree with replicates of it, which are read one at a time.

    Matrices are clustered by `method`: unless it is given, that of a reference tree, or else
    average linkage. Co-membership is counted in cuts into `groups`, by default the suggested
    number. The consensus keeps the clusters of a majority, and at least `threshold`, of replicates.
    """
    threshold = checked_threshold(threshold)
    if method is None:
        method = reference.method if isinstance(reference, Tree) else "average"
    tree = _tree_of(reference, method)
    if groups is None:
        groups = suggest_groups(
            tree.cophenetic() if isinstance(reference, Tree) else reference, tree
        )
    cut, tally, cuts = tree.cut(groups), Tally(tree), []
    for replicate in replicates if isinstance(replicates, Iterable) else ():
        other = _tree_of(replicate, method).reordered(tree.labels)
        tally.add(other)
        cuts.append(group_codes(other, groups))
    if not cuts:
        raise InputError("Stability needs a list of replicates, with at least one in it.")
    return Stability(
        tally.supported(tree),
        tally.consensus(threshold),
        cut,
        read_only(np.array(cuts, np.min_scalar_type(groups))),
        {"method": tree.method, "groups": int(groups), "threshold": threshold},
    )


def noisy_clustering(
    matrix: DistanceMatrix,
    runs: int = 100,
    *,
    noise: float = 0.2,
    method: str | Sequence[str] = ("average", "weighted"),
    groups: int | None = None,
    threshold: float = 0.6,
    seed: int = 0,
) -> Stability:
    """Cluster many times with noise added (Nerbonne et al. 2008). The defaults are Gabmap's.

    Each run adds a uniform amount, up to `noise` standard deviations of the distances, to each
    distance, and builds a tree by each method. The first method gives the reference tree.
    """
    runs, noise = whole_number("runs", runs, 1), number("noise", noise, 0)
    methods = [
        method_name(m) for m in as_names(method if isinstance(method, Iterable) else [method])
    ]
    if not methods:
        raise InputError('Noisy clustering needs at least one method, such as "average".')
    trees = _noisy_trees(matrix, runs, noise, methods, seed)
    result = assess_stability(matrix, trees, method=methods[0], groups=groups, threshold=threshold)
    return described(result, "noise", runs=runs, noise=noise, methods=methods, seed=seed)


def described(result: Stability, procedure: str, **settings: Any) -> Stability:
    """Record how the replicates were made."""
    return attrs.evolve(result, settings={"procedure": procedure, **result.settings, **settings})


def _noisy_trees(
    matrix: DistanceMatrix, runs: int, noise: float, methods: list[str], seed: int
) -> Iterator[Tree]:
    clean, random = prepared(matrix, "Noisy clustering"), seeded(seed)
    distances = condensed(clean)
    most = noise * distances.std()
    for _ in range(runs):
        disturbed = distances + random.uniform(0, most, len(distances))
        for method in methods:
            yield cluster_condensed(clean.labels, disturbed, method)


def _tree_of(source: DistanceMatrix | Tree, method: str) -> Tree:
    return source if isinstance(source, Tree) else cluster(source, method)
