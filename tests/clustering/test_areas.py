"""Areas and outliers, and each site's share of each group."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

import ncdialect as nd


def slow_areas(matrix, tree, count, least):
    """Walk the tree's nodes from the top, and return the groups as sets and the outliers."""
    cores, branches = [tree.root], []
    for node in reversed(tree.joins):
        large = [child for child in tree.children[node] if tree.sizes[child] >= least]
        if len(cores) < count and node in cores and large:
            cores = [core for core in cores if core != node] + large
            branches += [child for child in tree.children[node] if child not in large]
    groups = {core: set(tree.members(core)) for core in cores}
    for branch in map(tree.members, branches):
        far = {c: np.mean([matrix[a, b] for a in branch for b in tree.members(c)]) for c in cores}
        groups[min(far, key=far.get)].update(branch)
    return set(map(frozenset, groups.values())), {s for b in branches for s in tree.members(b)}


def parts(groups):
    return {frozenset(s for s in groups if groups[s] == name) for name in set(groups.values())}


@pytest.fixture(scope="module")
def stray(matrices):
    """Two areas of 60 and 50 sites, and a pair far beyond the second."""
    centres = np.repeat([[0, 0], [1, 0], [4, 0]], [60, 50, 2], axis=0)
    return matrices.points(np.random.default_rng(0).normal(centres, 0.1))


@pytest.mark.parametrize("method", ["average", "ward", "nj"])
def test_areas_match_a_walk_of_the_tree_in_any_order_of_sites(matrices, method):
    matrix = matrices.points(np.random.default_rng(1).standard_t(2, (90, 3)))
    analysis = nd.analyse(matrix, method=method, min_group_share=0.05)
    shuffled = nd.analyse(matrices.shuffled(matrix), method=method, min_group_share=0.05)
    for count in range(1, 6):
        cut = analysis.cut(count)
        assert (parts(cut), set(cut.outliers)) == slow_areas(matrix, analysis.tree, count, 4)
        assert cut == shuffled.cut(count)
        for group, node in cut.cores.items():
            members = {site for site in cut if cut[site] == group} - set(cut.outliers)
            assert set(analysis.tree.members(node)) == members


def test_a_small_branch_is_listed_and_uses_up_no_group(stray, tmp_path):
    analysis = nd.analyse(stray, min_group_share=0.03)
    assert [row["size"] for row in analysis.to_records()] == [60, 52]
    assert analysis.outliers == ("s0110", "s0111")
    assert "'s0110', 's0111'" in analysis.to_text()
    analysis.write(tmp_path)
    assert (tmp_path / "outliers.tsv").read_text().split()[2:] == ["s0110", "2", "s0111", "2"]
    assert pickle.loads(pickle.dumps(analysis.groups)).outliers == analysis.outliers
    plain = nd.analyse(stray, groups=2, min_group_share=0)
    assert (plain.groups, plain.outliers) == (plain.tree.cut(2), ())
    assert len(plain.members(2)) == 2


def test_every_count_can_be_had_even_from_a_chain(matrices):
    chain = matrices.points(1.1 ** np.arange(40.0)[:, None])
    analysis = nd.analyse(chain, method="single", min_group_share=0.2)
    assert [len(parts(analysis.cut(count))) for count in range(1, 41)] == list(range(1, 41))
    for wrong in {"groups": 41}, {"min_group_share": 2}, {"seed": -1}:
        with pytest.raises(nd.InputError):
            nd.analyse(chain, **wrong)


def test_replicates_are_cut_into_areas_too(stray):
    analysis = nd.analyse(stray, groups=3, min_group_share=0.03)
    stability = analysis.stability(5).at(2)
    assert stability.groups == analysis.cut(2)
    assert all(sorted(np.bincount(cut)) == [52, 60] for cut in stability.cuts)
    assert [row.overlap for row in stability.group_stability] == [1, 1]


def test_a_single_site_is_never_firm(matrices):
    stability = nd.noisy_clustering(matrices.blobs([5, 4, 1]), 5, groups=3)
    words = [row.firmness for row in stability.group_stability]
    assert words == ["very firm", "very firm", "single site"]
    assert "slightly different distances would give the same groups" in stability.to_text()


def test_the_larger_part_of_a_split_keeps_its_place(matrices):
    tree = nd.cluster(matrices.points(np.repeat([0, 1, 9], [4, 3, 5])[:, None]))
    assert (tree.cut(2).split_order, tree.cut(3).split_order) == ([1, 2], [2, 1, 3])
    edited = tree.cut(3)
    edited["s0000"] = 4
    assert edited.split_order == []


@pytest.mark.parametrize("count", [1, 2, 4])
def test_shares_are_the_nearest_blend_of_the_centres(matrices, count):
    points = np.random.default_rng(count).normal(size=(24, 5))
    matrix = matrices.of(pdist(points, "sqeuclidean"), 24)
    groups = pd.Series(np.arange(20) % count, matrix.labels[:20])
    centres = np.array([points[:20][groups == n].mean(axis=0) for n in range(count)])
    found = nd.mixtures(matrix, groups)
    for site, point in zip(matrix.labels, points, strict=True):
        best = minimize(
            lambda shares, point=point: np.sum((shares @ centres - point) ** 2),
            np.full(count, 1 / count),
            bounds=[(0, 1)] * count,
            constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
            tol=1e-12,
        )
        assert found[site] == pytest.approx(dict(enumerate(best.x)), abs=1e-4)
    smaller = nd.DistanceMatrix(matrix.labels, squareform(pdist(points, "sqeuclidean")) / 1e6)
    assert nd.mixtures(smaller, groups).shares == pytest.approx(found.shares, abs=1e-6)


def test_shares_add_up_for_any_matrix(matrices):
    for matrix in matrices.random(15), matrices.tied(15), matrices.of(np.zeros(105), 15):
        for count in 2, 7, 15:
            shares = nd.analyse(matrix).mixtures(count).shares
            assert shares.min() >= 0
            assert shares.sum(axis=1) == pytest.approx(1)
    with pytest.raises(nd.InputError, match="No site has a group"):
        nd.mixtures(matrix, {})


def test_a_bulgarian_hybrid_is_mixed_and_typical_sites_are_not(shared):
    atlas = nd.read_atlas(shared / "atlases" / "bulgarian" / "forms.tsv")
    parents, records = list(nd.analyse(atlas, groups=2).typical().values()), atlas.to_records()
    lender = {item: parents[n % 2] for n, item in enumerate(atlas.items)}
    hybrid = [row | {"site": "hybrid"} for row in records if row["site"] == lender[row["item"]]]
    analysis = nd.analyse(nd.Atlas.from_records(records + hybrid), groups=2)
    shares = analysis.mixtures()
    assert all(0.3 < share < 0.7 for share in shares["hybrid"].values())
    assert all(shares[site][analysis.groups[site]] > 0.9 for site in parents)
    assert "hybrid" in shares.mixed
