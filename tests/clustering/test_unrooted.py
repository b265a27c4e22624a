from itertools import combinations

import dendropy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.clustering.quartets import Topology
from ncdialect.clustering.unrooted import joined


def brute_force_score(matrix, parsed):
    """S(T) from its definition. The embedded split is the one with the fewest branches."""
    paths = parsed.phylogenetic_distance_matrix()
    cost = best = worst = 0
    for a, b, c, d in combinations(parsed.taxon_namespace, 4):
        splits = [((a, b), (c, d)), ((a, c), (b, d)), ((a, d), (b, c))]
        costs = [sum(matrix[u.label, v.label] for u, v in split) for split in splits]
        steps = [sum(paths.path_edge_count(*pair) for pair in split) for split in splits]
        cost, best, worst = cost + costs[np.argmin(steps)], best + min(costs), worst + max(costs)
    return (worst - cost) / (worst - best)


@pytest.mark.parametrize("method", [nd.neighbour_joining, nd.quartet_tree])
@settings(max_examples=25)
@given(st.integers(4, 25), st.integers(0, 999))
def test_a_tree_is_recovered_from_its_path_lengths(matrices, method, size, seed):
    matrix, splits = matrices.additive(size, seed)
    tree = method(matrix)
    assert all(map(tree.is_clade, splits))
    assert np.allclose(tree.cophenetic().values, matrix.values)
    assert getattr(tree, "score", 1) == 1
    # At the midpoint, the deepest site is half of the longest path away.
    assert tree.depths.max() == pytest.approx(matrix.values.max() / 2)
    assert tree.heights[-1] == pytest.approx(matrix.values.max())


@pytest.mark.parametrize("seed", range(3))
def test_neighbour_joining_agrees_with_dendropy(matrices, tmp_path, seed):
    matrix = matrices.points(np.random.default_rng(seed).random((90, 4)))
    matrix.to_pandas().to_csv(tmp_path / "matrix.csv")
    with (tmp_path / "matrix.csv").open() as file:
        expected = dendropy.PhylogeneticDistanceMatrix.from_csv(file).nj_tree()
    tree = nd.neighbour_joining(matrix)
    for node in expected.internal_nodes():
        assert tree.is_clade(leaf.taxon.label for leaf in node.leaf_iter())
    for leaf in expected.leaf_node_iter():
        if leaf.parent_node is not expected.seed_node:
            length = tree.lengths[tree.labels.index(leaf.taxon.label)]
            assert length == pytest.approx(max(0, leaf.edge_length))


@pytest.mark.parametrize("method", [nd.neighbour_joining, nd.quartet_tree])
def test_an_outgroup_is_one_side_of_the_root(matrices, method):
    matrix, splits = matrices.additive(9)
    for outgroup in [*splits, ["s0000"], sorted(set(matrix.labels) - set(splits[0]))]:
        tree = method(matrix, outgroup=outgroup)
        assert outgroup in [sorted(tree.members(child)) for child in tree.children[tree.root]]
        assert np.allclose(tree.cophenetic().values, matrix.values)
    assert method(matrix, outgroup="s0004").order[0] == "s0004"
    with pytest.raises(nd.InputError, match="No branch parts"):
        method(matrix, outgroup=[splits[0][0], splits[1][-1], splits[2][0], "s0008", "s0006"])
    with pytest.raises(nd.InputError, match="leave at least one out"):
        method(matrix, outgroup=matrix.labels)
    with pytest.raises(nd.UnknownNameError, match="no site 'nowhere'"):
        method(matrix, outgroup="nowhere")


@settings(max_examples=20)
@given(st.integers(4, 10), st.integers(0, 999))
def test_the_score_equals_brute_force(matrices, parse, size, seed):
    matrix = matrices.random(size, seed)
    tree = nd.quartet_tree(matrix, patience=3)
    assert tree.score == pytest.approx(brute_force_score(matrix, parse(tree)))
    assert tree.score >= brute_force_score(matrix, parse(nd.neighbour_joining(matrix))) - 1e-12


@settings(max_examples=10)
@given(st.integers(4, 9), st.integers(0, 999))
def test_every_move_is_priced_as_rescoring_would(matrices, size, seed):
    distances = matrices.random(size, seed).values
    tree = Topology(joined(matrices.random(size, seed + 1).values))
    expected = np.zeros((2 * size - 3, 4 * size - 6))
    for branch, side in tree.moves():
        expected[branch, side] = tree.moved(branch, side).cost(distances) - tree.cost(distances)
        assert abs(expected[branch, side]) > 1e-9
    assert np.allclose(tree.prices(distances), expected)


def every_tree(size):
    """Yield each unrooted binary tree as the sides of its branches that lack site 0."""
    if size == 2:
        yield [{1}]
        return
    for sides in every_tree(size - 1):
        for host in sides:
            yield [*(s | {size - 1} if s >= host else s for s in sides), host, {size - 1}]


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_best_of_all_trees(matrices, seed):
    matrix = matrices.random(7, seed)
    costs = {}
    for quartet in combinations(range(7), 4):
        for pair in combinations(quartet, 2):
            rest = tuple(set(quartet) - set(pair))
            costs[frozenset(quartet), frozenset(pair)] = matrix.values[pair] + matrix.values[rest]
    quartets = {quartet for quartet, _ in costs}

    def cost(sides):
        return sum(next(costs[q, q & s] for s in sides if len(q & s) == 2) for q in quartets)

    tree = nd.quartet_tree(matrix)
    found = [set(map(matrix.labels.index, tree.members(node))) for node in tree.joins]
    assert cost(found) == pytest.approx(min(map(cost, every_tree(7))))


def test_the_search_repeats_for_a_seed_in_any_order(matrices):
    matrix = matrices.tied(14)
    tree = nd.quartet_tree(matrix, seed=3, patience=5)
    assert tree == nd.quartet_tree(matrices.shuffled(matrix), seed=3, patience=5)


def test_without_a_budget_to_spend_the_tree_is_that_of_neighbour_joining(matrices, parse):
    matrix = matrices.random(12)
    start = brute_force_score(matrix, parse(nd.neighbour_joining(matrix)))
    assert nd.quartet_tree(matrix, budget=0).score == pytest.approx(start)
    assert nd.quartet_tree(matrix, budget=600).score > start + 1e-3


def test_the_mammals_score_as_in_complearn(mammals):
    assert nd.quartet_tree(mammals.symmetrised(), budget=0).score == pytest.approx(
        0.98201, abs=5e-6
    )
    with pytest.warns(nd.NcdialectWarning, match="not symmetric"):
        assert nd.quartet_tree(mammals).score == pytest.approx(0.987918, abs=5e-7)


def test_limits_and_arguments(matrices):
    with pytest.raises(nd.LimitError, match="at most 500 sites"):
        nd.quartet_tree(matrices.random(501))
    for name in ["seed", "patience", "budget"]:
        with pytest.raises(nd.InputError, match=name):
            nd.quartet_tree(matrices.random(5), **{name: -1})
