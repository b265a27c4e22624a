import re
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest

import ncdialect as nd

pytestmark = pytest.mark.filterwarnings("ignore:No number of groups")

METHODS = [
    nd.cluster,
    nd.neighbour_joining,
    nd.quartet_tree,
    nd.scale,
    nd.noisy_clustering,
    nd.suggest_groups,
    nd.to_nexus,
]


def changed(matrix, value, both=True):
    values = matrix.to_numpy()
    values[1, 3] = value
    if both:
        values[3, 1] = value
    return nd.DistanceMatrix(matrix.labels, values)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("value", "both", "message"),
    [(np.nan, True, "is nan"), (np.inf, False, "is inf"), (-0.5, True, "is -0.5"), (9, False, "")],
)
def test_a_bad_distance_is_refused_by_name(matrices, method, value, both, message):
    with pytest.raises(nd.InputError, match=f"'s0001' and 's0003' {message}"):
        method(changed(matrices.random(5), value, both))


@pytest.mark.parametrize("method", METHODS)
def test_other_input_is_refused(matrices, method):
    with pytest.raises(nd.InputError, match=r"at least \d sites; the matrix has 1"):
        method(matrices.random(1))
    with pytest.raises(nd.InputError, match="needs a DistanceMatrix"):
        method(np.zeros((5, 5)))
    matrix = matrices.random(5)
    with pytest.raises(nd.InputError, match="similarities"):
        method(nd.DistanceMatrix(matrix.labels, 1 - matrix.values))


@pytest.mark.parametrize(("method", "least"), [(nd.neighbour_joining, 3), (nd.quartet_tree, 4)])
def test_the_least_number_of_sites(matrices, method, least):
    assert len(method(matrices.random(least))) == least
    with pytest.raises(nd.InputError, match=f"at least {least} sites"):
        method(matrices.random(least - 1))


def test_a_small_negative_distance_counts_as_zero(matrices):
    matrix = changed(matrices.random(5), -0.01)
    with pytest.warns(nd.NcdialectWarning, match="count as 0"):
        assert nd.cluster(matrix) == nd.cluster(changed(matrix, 0))
    assert matrix["s0001", "s0003"] == -0.01


def test_slight_asymmetry_is_averaged(matrices):
    matrix = matrices.random(5)
    uneven = changed(matrix, matrix.values[1, 3] + 0.02, both=False)
    with pytest.warns(nd.NcdialectWarning, match="differ by 0.02"):
        assert nd.cluster(uneven) == nd.cluster(uneven.symmetrised())


@pytest.mark.parametrize("own", [0.01, np.nan])
def test_the_diagonal_is_ignored(matrices, own):
    matrix = matrices.random(6)
    other = nd.DistanceMatrix(matrix.labels, np.where(np.eye(6), own, matrix.values))
    assert nd.neighbour_joining(other) == nd.neighbour_joining(matrix)


@pytest.mark.parametrize("method", nd.CLUSTER_METHODS)
def test_distances_may_pass_one(matrices, method):
    matrix = matrices.random(7)
    larger = nd.DistanceMatrix(matrix.labels, matrix.values * 4)
    assert nd.cluster(larger, method).heights == pytest.approx(
        4 * nd.cluster(matrix, method).heights
    )


@pytest.mark.parametrize("method", nd.CLUSTER_METHODS)
@pytest.mark.parametrize("distance", [0, 1])
def test_sites_that_are_all_equally_far_apart(matrices, method, distance):
    matrix = matrices.of(np.full(10, distance), 5)
    result = nd.noisy_clustering(matrix, 2, method=method)
    assert result.tree.heights[-1] == pytest.approx(distance)
    assert len(str(result.consensus).splitlines()) == 6
    assert nd.cophenetic_correlation(matrix, result.tree) == 1


def test_the_package_has_no_circle_of_imports():
    imports = {
        path.stem: re.findall(
            r"from ncdialect\.clustering(?:\.| import )(\w+)", path.read_text("utf-8")
        )
        for path in Path(nd.clustering.__file__).parent.glob("[a-z]*.py")
    }
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("nodes") < order.index("text") < order.index("tree")
