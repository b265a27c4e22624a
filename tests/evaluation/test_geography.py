from itertools import permutations

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics.pairwise import haversine_distances

import ncdialect as nd


@pytest.fixture(scope="module")
def matrix(simulated):
    return nd.levenshtein(simulated)


@pytest.mark.parametrize(("name", "l04"), [("swiss-french", 0.495476), ("sui", 0.703701)])
def test_local_incoherence_equals_l04(real, name, l04):
    assert nd.local_incoherence(nd.levenshtein(real(name)), real(name)) == pytest.approx(
        l04, abs=1e-6
    )


def test_kilometres_equal_scikit_learns(simulated):
    points = np.radians([simulated.coordinates[site] for site in simulated.sites])
    assert nd.geographic_distances(simulated).values == pytest.approx(
        6371 * haversine_distances(points)
    )


@given(size=st.integers(3, 14), seed=st.integers(0, 999))
def test_tied_neighbours_share_their_mean_distance(simulated, size, seed):
    sites = simulated.sites[:size]
    values = np.random.default_rng(seed).integers(1, 6, size * (size - 1) // 2)
    matrix, km = nd.DistanceMatrix.from_condensed(values, sites), nd.geographic_distances(simulated)
    ratios = []
    for site in sites:
        others = sorted(set(sites) - {site}, key=lambda other: matrix[site, other])
        found = [
            np.mean(
                [km[site, tied] for tied in others if matrix[site, tied] == matrix[site, other]]
            )
            for other in others
        ]
        best = sorted(km[site, other] for other in others)
        weights = [2 ** (-rank / 2) * (rank <= 8) for rank in range(1, size)]
        ratios.append(np.dot(found, weights) / np.dot(best, weights) - 1)
    assert nd.local_incoherence(matrix, simulated) == pytest.approx(np.mean(ratios))


def test_correlation_is_with_the_logarithm_of_distance(simulated, matrix):
    km = nd.geographic_distances(simulated).to_condensed()
    expected = pearsonr(matrix.to_condensed(), np.log1p(km)).statistic
    assert nd.geographic_correlation(matrix, simulated) == pytest.approx(expected)


def test_sites_are_matched_by_label(simulated, matrix):
    backwards = matrix.select(simulated.sites[::-1])
    assert nd.score_geography(backwards, simulated) == nd.score_geography(matrix, simulated)
    km = nd.geographic_distances(simulated)
    assert nd.mantel(backwards, km, permutations=9) == nd.mantel(matrix, km, permutations=9)


def test_sites_without_coordinates_are_left_out_and_named(simulated, matrix):
    placed = simulated.sites[1:]
    partial = attrs.evolve(simulated, coordinates=simulated.select(placed).coordinates)
    with pytest.warns(nd.NcdialectWarning, match="site-01"):
        score = nd.local_incoherence(matrix, partial)
    assert score == nd.local_incoherence(matrix.select(placed), simulated)
    for result in (
        nd.score_geography(matrix, partial),
        nd.mantel(matrix, nd.geographic_distances(partial)),
    ):
        assert (result.left_out, result.sites) == (("site-01",), 23)
        assert "site-01" in repr(result)


def test_what_cannot_be_scored_is_explained(simulated, matrix):
    with pytest.raises(nd.InputError, match="no coordinates"):
        nd.local_incoherence(matrix, attrs.evolve(simulated, coordinates={}))
    with pytest.raises(nd.InputError, match="at least 3 sites"):
        nd.local_incoherence(matrix.select(simulated.sites[:2]), simulated)
    with pytest.raises(nd.InputError, match="needs a DistanceMatrix"):
        nd.local_incoherence(matrix.values, simulated)
    stacked = attrs.evolve(simulated, coordinates=dict.fromkeys(simulated.sites, (1, 2)))
    with pytest.raises(nd.InputError, match="share their positions"):
        nd.local_incoherence(matrix, stacked)
    holed = matrix.to_numpy()
    holed[0, 1] = holed[1, 0] = np.nan
    with pytest.raises(nd.InputError, match="'site-01' and 'site-02'"):
        nd.local_incoherence(nd.DistanceMatrix(matrix.labels, holed), simulated)


@pytest.mark.parametrize(("method", "statistic"), [("pearson", pearsonr), ("spearman", spearmanr)])
def test_mantel_approaches_the_exact_test(method, statistic, monkeypatch):
    monkeypatch.setattr("ncdialect.evaluation.significance._ENTRIES_AT_ONCE", 10)
    random = np.random.default_rng(3)
    x, y = (nd.DistanceMatrix.from_condensed(random.integers(1, 6, 10), "abcde") for _ in "xy")
    every = [
        statistic(x.select(order).to_condensed(), y.to_condensed()).statistic
        for order in permutations("abcde")
    ]
    result = nd.mantel(x, y, method=method, permutations=5000)
    assert result.correlation == pytest.approx(every[0])
    assert result.p_value == pytest.approx(np.mean(np.array(every) >= every[0] - 1e-9), abs=0.02)


def test_mantel_refuses_bad_arguments(matrix):
    with pytest.raises(nd.UnknownNameError, match="pearson"):
        nd.mantel(matrix, matrix, method="person")
    with pytest.raises(nd.InputError, match="permutations"):
        nd.mantel(matrix, matrix, permutations=0)
    with pytest.raises(nd.InputError, match="are equal"):
        nd.mantel(matrix, nd.DistanceMatrix(matrix.labels, 1 - np.eye(24)))
