import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

import ncdialect as nd

LINKAGES = ["single", "complete", "average", "weighted", "ward"]
VILLAGES = nd.DistanceMatrix.from_condensed(
    [0.288638, 0.57, 0.9, 0.57, 0.9, 0.9], ["Srem", "Babek", "Malomir", "Butovo, VT"]
)


def partition(labels, groups):
    pairs = list(zip(labels, groups, strict=True))
    return {frozenset(site for site, own in pairs if own == group) for _, group in pairs}


@pytest.mark.parametrize("method", LINKAGES)
def test_linkage_agrees_with_scipy(matrices, method):
    matrix = matrices.shuffled(matrices.random(30))
    expected = hierarchy.linkage(matrix.to_condensed(), method)
    tree = nd.cluster(matrix, method)
    rows = tree.to_linkage()
    assert hierarchy.is_valid_linkage(rows)
    assert np.array_equal(np.sort(rows[:, :2]), np.sort(expected[:, :2]))
    assert rows[:, 2:] == pytest.approx(expected[:, 2:])
    assert tree.order == tuple(matrix.labels[leaf] for leaf in hierarchy.leaves_list(rows))
    r, along = hierarchy.cophenet(expected, matrix.to_condensed())
    assert tree.cophenetic().to_condensed() == pytest.approx(along)
    assert nd.cophenetic_correlation(matrix, tree) == pytest.approx(r)
    for count in range(1, 30):
        groups = hierarchy.fcluster(expected, count, "maxclust")
        assert partition(tree.labels, tree.cut(count).values()) == partition(tree.labels, groups)
    for height in [0, *rows[::5, 2], 99]:
        groups = hierarchy.fcluster(rows, height, "distance")
        cut = tree.cut(height=height)
        assert partition(cut, cut.values()) == partition(tree.labels, groups)


@given(st.sampled_from(nd.CLUSTER_METHODS[:-1]), st.integers(3, 12), st.integers(0, 999))
def test_ties_fall_the_same_way_in_any_order(matrices, method, size, seed):
    matrix = matrices.tied(size, seed)
    tree, other = (nd.cluster(m, method) for m in (matrix, matrices.shuffled(matrix, seed)))
    assert tree.to_newick() == other.to_newick()
    for count in range(1, size + 1):
        assert tree.cut(count) == other.cut(count)
        assert set(tree.cut(count).values()) == set(range(1, count + 1))


def test_groups_are_numbered_by_size_then_name():
    assert nd.cluster(VILLAGES).cut(3) == {"Srem": 1, "Babek": 1, "Butovo, VT": 2, "Malomir": 3}


def test_brackets_cut_heights_short_as_the_talk_does():
    tree = nd.cluster(VILLAGES)
    assert tree.to_brackets() == "[0.90 'Butovo, VT', [0.57 Malomir, [0.28 Babek, Srem]]]"
    assert tree.to_brackets(3) == "[0.90 'Butovo, VT']\n[0.57 Malomir]\n[0.28 Babek, Srem]"
    near = nd.DistanceMatrix.from_condensed([0.00236], ["a", "b"])
    assert nd.cluster(near).to_brackets() == "[0.002 a, b]"


def test_a_tree_prints_to_scale():
    assert nd.cluster(VILLAGES).to_text(width=11).splitlines() == [
        "height",
        "          ┌────────── Butovo, VT",
        "0.9       └──┬─────── Malomir",
        "0.57         └──┬──── Babek",
        "0.2886          └──── Srem",
    ]


def test_printing_escapes_control_characters():
    tree = nd.cluster(nd.DistanceMatrix.from_condensed([1], ["a\x1b[2J", "b\nc"]))
    assert "\x1b" not in str(tree) + tree.to_brackets()
    assert len(str(tree).splitlines()) == 3


def test_a_chain_is_deeper_than_python_recurses():
    size = 1500
    places = np.arange(size)
    matrix = nd.DistanceMatrix(places, np.maximum.outer(places, places) * ~np.eye(size, dtype=bool))
    tree = nd.cluster(matrix, "single")
    assert tree.to_newick().count("(") == tree.to_brackets().count("[") == size - 1
    assert len(str(tree).splitlines()) == size + 1
    assert tree.cut(2)[str(size - 1)] == 2
    assert tree.cophenetic() == matrix
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert np.array_equal(nd.consensus([tree, tree]).to_linkage(), tree.to_linkage())
    unrooted = nd.neighbour_joining(tree.cophenetic().select(tree.labels[:1100]))
    assert np.allclose(unrooted.cophenetic().values, matrix.values[:1100, :1100])


def test_is_clade_respects_the_root():
    tree = nd.cluster(VILLAGES)
    assert tree.is_clade(["Srem", "Babek"])
    assert not tree.is_clade(["Malomir", "Butovo, VT"])
    assert nd.neighbour_joining(VILLAGES).is_clade(["Malomir", "Butovo, VT"])


def test_methods_have_their_usual_other_names(matrices):
    matrix = matrices.random(8)
    assert nd.cluster(matrix, "WPGMA") == nd.cluster(matrix, "weighted") != nd.cluster(matrix)
    assert nd.cluster(matrix, "neighbor joining") == nd.neighbour_joining(matrix)
    with pytest.raises(nd.UnknownNameError, match="Did you mean 'average'"):
        nd.cluster(matrix, "avrage")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one of two"),
        ({"groups": 2, "height": 1}, "one of two"),
        ({"groups": 0}, "from 1 to 4"),
        ({"groups": 5}, "from 1 to 4"),
        ({"groups": "2"}, "whole number"),
        ({"groups": 0.5}, "height=0.5"),
        ({"height": float("nan")}, "height must be"),
    ],
)
def test_a_bad_cut_is_explained(arguments, message):
    with pytest.raises(nd.InputError, match=message):
        nd.cluster(VILLAGES).cut(**arguments)


def test_gabmaps_ward_updates_the_distances_unsquared(matrices):
    matrix = matrices.random(12)
    apart = {frozenset([(a,), (b,)]): matrix[a, b] for a, b in combinations(matrix.labels, 2)}
    groups, expected = {(label,) for label in matrix.labels}, {}
    while apart:
        a, b = pair = min(apart, key=apart.get)
        expected[frozenset(a + b)] = height = apart.pop(pair)
        groups -= pair
        for c in groups:
            total = sum((len(x) + len(c)) * apart.pop(frozenset([x, c])) for x in pair)
            apart[frozenset([a + b, c])] = (total - len(c) * height) / len(a + b + c)
        groups.add(a + b)
    tree = nd.cluster(matrix, "gabmap-ward")
    found = {frozenset(tree.members(node)): tree.heights[node] for node in tree.joins}
    assert found == pytest.approx(expected)
    assert tree == nd.cluster(matrix, "ward.D") != nd.cluster(matrix, "ward")
