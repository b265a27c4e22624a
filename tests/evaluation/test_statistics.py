from itertools import combinations, permutations

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

import ncdialect as nd
from ncdialect.evaluation import long_tables
from ncdialect.evaluation.experts import GroupScorer
from ncdialect.evaluation.geography import GeographyScorer

AWKWARD = ["=1+1", 'the "old", town', "Бабек", "a\tb", "#1", "NA x"]


def residuals(values, *controls):
    design = np.column_stack([np.ones(len(values)), *controls])
    return values - design @ np.linalg.lstsq(design, values)[0]


def partial(x, y, *controls):
    return np.corrcoef(residuals(x, *controls), residuals(y, *controls))[0, 1]


def three_matrices(size):
    steps = np.arange(size)
    points = np.c_[np.sin(steps * 1.7), np.cos(steps * 2.3), np.sin(steps * 0.9)]
    labels = [f"s{n:02}" for n in steps]
    columns = [0, 1], [1, 2], [1]
    return [nd.DistanceMatrix.from_condensed(pdist(points[:, c]), labels) for c in columns]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_the_partial_mantel_test_equals_trying_every_order(method):
    first, second, control = three_matrices(6)
    read = rankdata if method == "spearman" else np.array
    y, z = read(second.to_condensed()), read(control.to_condensed())
    every = [
        partial(read(first.select(o).to_condensed()), y, z) for o in permutations(first.labels)
    ]
    backwards = control.select(control.labels[::-1])
    test = nd.mantel(first, second, control=backwards, method=method, permutations=4000)
    assert test.correlation == pytest.approx(every[0])
    assert test.p_value == pytest.approx(np.mean(np.array(every) >= every[0] - 1e-12), abs=0.025)
    assert "Partial" in repr(test)


def test_a_control_that_leaves_nothing_is_refused():
    first, second, control = three_matrices(8)
    with pytest.raises(nd.InputError, match="nothing is left"):
        nd.mantel(first, second, control=second)
    assert nd.mantel(first, second, control=control.select(first.labels[1:])).left_out == ("s00",)


def test_residuals_are_those_of_a_regression_and_can_be_clustered(simulated):
    matrix = nd.distances(simulated).select(simulated.sites[::-1])
    logarithms = np.log1p(nd.geographic_distances(simulated).select(matrix.labels).to_condensed())
    found = nd.geographic_residuals(matrix, simulated)
    expected = residuals(matrix.to_condensed(), logarithms)
    assert found.to_condensed() == pytest.approx(expected)
    assert expected.min() < -0.1
    raised = nd.DistanceMatrix.from_condensed(expected - expected.min(), matrix.labels)
    assert nd.cluster(found).cut(4) == nd.cluster(raised).cut(4)
    assert nd.scale(found).coordinates == pytest.approx(nd.scale(raised).coordinates)


@pytest.fixture(scope="module")
def surveyed():
    """Sites in a continuum, with two fieldworkers whose habits add 0.05 to a distance."""
    random = np.random.default_rng(0)
    places = dict(zip(map(str, range(60)), (random.random((60, 2)) * 3).tolist(), strict=True))
    worker, year = random.integers(0, 2, 60), random.permutation(60) + 1900
    attributes = {
        site: {"worker": "AB"[worker[n]], "year": str(year[n]), "west": places[site][1] < 1.5}
        for n, site in enumerate(places)
    }
    sites = nd.SiteMap(places, attributes=attributes)
    km = nd.geographic_distances(sites).to_condensed()
    distances = km / 500 + 0.05 * pdist(worker[:, None]) + random.uniform(0, 0.05, len(km))
    return nd.DistanceMatrix.from_condensed(distances, places), sites, km, worker, year


def test_a_planted_fieldworker_effect_is_found_and_a_mere_region_is_not(surveyed):
    matrix, sites, km, worker, _ = surveyed
    found, region = table = nd.attribute_effects(matrix, sites, permutations=199)
    expected = partial(pdist(worker[:, None]), matrix.to_condensed(), km, np.log1p(km))
    assert (found.attribute, found.p_value, found.values) == ("worker", 0.005, 2)
    assert (found.correlation, found.share) == pytest.approx((expected, expected**2))
    assert found.excess == pytest.approx(0.05, abs=0.003)
    assert region.share < 0.01
    assert "'year' cannot be tested" in repr(table)


def test_an_attribute_may_be_numeric_and_bad_ones_are_named(surveyed):
    matrix, sites, km, _, year = surveyed
    (found,) = nd.attribute_effects(matrix, sites, "year", numeric=True, permutations=9)
    expected = partial(pdist(year[:, None]), matrix.to_condensed(), km, np.log1p(km))
    assert found.correlation == pytest.approx(expected)
    with pytest.raises(nd.InputError, match="as a number"):
        nd.attribute_effects(matrix, sites, "worker", numeric=True)
    with pytest.raises(nd.UnknownNameError, match="Did you mean 'worker'"):
        nd.attribute_effects(matrix, sites, "workers")
    with pytest.raises(nd.InputError, match="no attributes"):
        nd.attribute_effects(matrix, attrs.evolve(sites, attributes={}))


def test_pairs_are_matched_by_name_and_gaps_stay_gaps(surveyed):
    matrix, sites, *_ = surveyed
    some, km = matrix.select(matrix.labels[:5:-1]), nd.geographic_distances(sites)
    table = nd.pair_table(sites, {"some": some, "all": matrix})
    records = table.to_records()
    pairs = {frozenset([row["first"], row["second"]]) for row in records}
    assert pairs == set(map(frozenset, combinations(matrix.labels, 2)))
    assert len(table) == len(records) == len(pairs)
    for row in records:
        a, b = pair = row["first"], row["second"]
        assert (row["all"], row["kilometres"]) == (matrix[pair], km[pair])
        assert row["some"] == matrix[pair] if a in some and b in some else np.isnan(row["some"])
        assert [row["first_year"], row["second_year"]] == [
            sites.attributes[s]["year"] for s in pair
        ]
    assert len(repr(table).splitlines()) == 13


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.tsv"])
def test_a_streamed_table_is_what_write_table_writes(tmp_path, name):
    matrix = nd.DistanceMatrix.from_condensed(np.linspace(-0.3, 0.9, 15), AWKWARD)
    sites = nd.SiteMap(attributes={"Бабек": {"@who": "-x"}, "#1": {"@who": 3}})
    table = nd.pair_table(sites, {"=d": matrix})
    records = table.to_records()
    plain = nd.write_table(tmp_path / f"plain-{name}", records[0], [r.values() for r in records])
    assert table.write(tmp_path / name).read_bytes() == plain.read_bytes()
    pd.testing.assert_frame_equal(table.to_pandas(), pd.DataFrame(records))


def test_bad_tables_of_pairs_are_refused(surveyed, monkeypatch):
    matrix, sites, *_ = surveyed
    with pytest.raises(nd.InputError, match="named 'kilometres'"):
        nd.pair_table(sites, {"kilometres": matrix})
    with pytest.raises(nd.InputError, match="none of the sites"):
        nd.pair_table(sites, three_matrices(4)[0])
    with pytest.raises(nd.InputError, match="needs a DistanceMatrix"):
        nd.pair_table(sites, [matrix])
    monkeypatch.setattr(long_tables, "MOST_VALUES_IN_A_FRAME", 100)
    with pytest.raises(nd.LimitError, match="streams"):
        nd.pair_table(sites, matrix).to_pandas()


@pytest.mark.parametrize("seed", range(5))
def test_the_quick_scores_of_samples_equal_the_public_ones(simulated, seed):
    sites = np.random.default_rng(seed).permutation(simulated.sites).tolist()
    tied = np.random.default_rng(seed).integers(1, 4 + seed**3, len(sites) * (len(sites) - 1) // 2)
    matrix, reference = nd.DistanceMatrix.from_condensed(tied, sites), nd.levenshtein(simulated)
    agreement = nd.expert_agreement(matrix, simulated)
    assert GroupScorer(reference, simulated).scores(matrix) == {
        "adjusted_rand": agreement.adjusted_rand,
        "nearest_neighbour": agreement.nearest_neighbour,
    }
    assert GeographyScorer(reference, simulated).scores(matrix) == {
        "local_incoherence": nd.local_incoherence(matrix, simulated),
        "r_geography": nd.geographic_correlation(matrix, simulated),
    }
