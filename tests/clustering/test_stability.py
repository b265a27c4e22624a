import dendropy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy

import ncdialect as nd


def disturbed(matrices, size, seed, count):
    base, random = matrices.random(size, seed), np.random.default_rng(seed + 1)
    values = base.to_condensed()
    return base, [
        matrices.of(values + 0.4 * random.random(len(values)), size) for _ in range(count)
    ]


def on_a_line(*places):
    return nd.DistanceMatrix("abcd", np.abs(np.subtract.outer(places, places)))


@settings(max_examples=30)
@given(st.sampled_from(["average", "nj"]), st.integers(4, 12), st.integers(0, 999))
def test_support_and_consensus_agree_with_dendropy(matrices, parse, method, size, seed):
    base, replicates = disturbed(matrices, size, seed, 7)
    result = nd.assess_stability(base, map(matrices.shuffled, replicates), method=method)
    trees = dendropy.TreeList()
    options = {
        "taxon_namespace": trees.taxon_namespace,
        "rooting": "force-unrooted" if method == "nj" else "force-rooted",
    }
    trees.extend(parse(nd.cluster(replicate, method), **options) for replicate in replicates)
    expected = trees.consensus(min_freq=0.5)
    found = parse(result.consensus, **options)
    assert dendropy.calculate.treecompare.symmetric_difference(found, expected) == 0
    for tree in [result.tree, result.consensus]:
        for node in tree.joins[:-1]:
            sites = set(tree.members(node))
            sides = [sites, set(tree.labels) - sites] if method == "nj" else [sites]
            holding = [
                any({leaf.taxon.label for leaf in n.leaf_iter()} in sides for n in other)
                for other in trees
            ]
            assert tree.support[node] == pytest.approx(np.mean(holding))


def test_a_case_that_can_be_counted_by_hand():
    pairs, triple = on_a_line(0, 1, 10, 12), on_a_line(0, 3, 4, 20)
    result = nd.assess_stability(pairs, [pairs, nd.cluster(pairs), pairs, triple])
    assert result.groups == {"a": 1, "b": 1, "c": 2, "d": 2}
    assert [(row.sites, row.support) for row in result.clusters] == [
        (("c", "d"), 0.75),
        (("a", "b"), 0.75),
    ]
    assert result.co_membership.values[2].tolist() == [0.25, 0.25, 1, 0.75]
    assert result.co_membership.to_distances()["a", "b"] == 0
    assert result.co_membership["c", "d"] == result.co_membership.to_pandas().loc["c", "d"] == 0.75
    assert result.sites == {"a": 1, "b": 1, "c": 0.75, "d": 1}
    assert [row.overlap for row in result.group_stability] == pytest.approx([11 / 12, 7 / 8])
    assert result.consensus.heights[4:] == pytest.approx([1, 2, (3 * 10.5 + 53 / 3) / 4])
    assert "2 groups in 4 replicates" in repr(result)
    assert "75%" in str(result.tree)


def test_half_of_the_trees_are_no_majority():
    trees = [nd.cluster(on_a_line(0, 1, 10, 12)), nd.cluster(on_a_line(0, 3, 4, 20))]
    star = nd.consensus(trees)
    assert star.children[star.root] == (0, 1, 2, 3)
    assert hierarchy.is_valid_linkage(star.to_linkage())
    with pytest.raises(nd.InputError, match="1 or 4 groups"):
        star.cut(2)
    three_of_four = [trees[0]] * 3 + trees[1:]
    assert len(nd.consensus(three_of_four, 0.75).joins) == 3
    assert len(nd.consensus(three_of_four, 0.76).joins) == 1


def test_the_consensus_of_one_unrooted_tree_is_that_tree(matrices):
    tree = nd.neighbour_joining(matrices.additive(9)[0], outgroup="s0005")
    again = nd.consensus([tree, tree])
    assert again.order == tree.order
    assert again.depths[:9] == pytest.approx(tree.depths[:9])


def test_noise_spares_clear_groups_and_shakes_the_rest(matrices):
    matrix = matrices.blobs([8, 6, 5])
    result = nd.noisy_clustering(matrix, 20)
    assert result.replicates == 40
    assert [(row.size, row.support) for row in result.group_stability] == [(8, 1), (6, 1), (5, 1)]
    assert result.tree.support.min() < 0.6 <= result.consensus.support.min()
    assert nd.noisy_clustering(matrix, 2, noise=0, method="average").tree.support.min() == 1
    assert result.tree == nd.noisy_clustering(matrices.shuffled(matrix), 20).tree
    assert result.tree != nd.noisy_clustering(matrix, 20, seed=1).tree


def test_noise_is_uniform_up_to_a_share_of_the_deviation(matrices):
    matrix = matrices.of([1, 9, 9], 3)
    lowest = nd.noisy_clustering(matrix, 400, noise=0.5, method="single").consensus.heights[3]
    assert lowest == pytest.approx(1 + 0.5 * np.std([1, 9, 9]) / 2, abs=0.08)


def test_replicates_that_cannot_be_compared_are_refused(matrices):
    matrix = matrices.random(5)
    for replicates, message in [
        ([], "at least one"),
        (matrix, "at least one"),
        ([matrices.random(6)], "'s0005'"),
        ([nd.neighbour_joining(matrix)], "cannot be counted together"),
    ]:
        with pytest.raises(nd.InputError, match=message):
            nd.assess_stability(matrix, replicates)
    with pytest.raises(nd.InputError, match="at least one"):
        nd.consensus([])


@pytest.mark.parametrize(
    "bad", [{"runs": 0}, {"noise": -1}, {"threshold": 60}, {"groups": 9}, {"method": []}]
)
def test_bad_arguments_are_named(matrices, bad):
    with pytest.raises(nd.InputError, match=next(iter(bad))):
        nd.noisy_clustering(matrices.random(5), **bad)


def groups_of(tree, count):
    cut = tree.cut(count)
    return [{site for site in cut if cut[site] == group} for group in range(1, count + 1)]


def mean_overlap(sites, trees, count):
    return np.mean(
        [max(len(sites & g) / len(sites | g) for g in groups_of(tree, count)) for tree in trees]
    )


@settings(max_examples=20)
@given(st.sampled_from(["average", "nj"]), st.integers(4, 12), st.integers(0, 999))
def test_overlap_equals_a_count_over_sets_for_every_cut(matrices, method, size, seed):
    base, replicates = disturbed(matrices, size, seed, 5)
    trees = [nd.cluster(matrices.shuffled(replicate), method) for replicate in replicates]
    result = nd.assess_stability(base, trees, method=method, groups=3)
    judged = {}
    for count in sorted(range(1, size + 1), key=lambda count: abs(count - 3)):
        rows = result.at(count).group_stability
        for row, sites in zip(rows, groups_of(result.tree, count), strict=True):
            assert row.overlap == pytest.approx(mean_overlap(sites, trees, count))
            judged.setdefault(frozenset(sites), row.overlap)
    saved = result.overlap_tree
    for node in saved.joins:
        assert saved.support[node] == pytest.approx(judged[frozenset(saved.members(node))])


def test_firmness_is_put_into_words_and_names_the_sites_that_waver():
    pairs, triple = on_a_line(0, 1, 10, 12), on_a_line(0, 3, 4, 20)
    result = nd.assess_stability(pairs, [pairs, triple, triple])
    assert [(row.firmness, row.wavering) for row in result.group_stability] == [
        ("firm", ()),
        ("loose", ("c",)),
    ]
    assert result.to_text().splitlines()[3].split() == ["2", "2", "67%", "loose", "'c'"]
