import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import pearsonr
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import ncdialect as nd


def on_a_line(**points):
    at = np.array(list(points.values()))
    return nd.DistanceMatrix(points, abs(at[:, None] - at))


LINE = on_a_line(a=0, b=1, c=3, d=10, e=11, f=13)
labellings = st.lists(st.integers(0, 3), min_size=6, max_size=6)


@given(expert=labellings, found=labellings)
def test_scores_equal_scikit_learns(expert, found):
    assume(len(set(expert)) > 1)
    groups, clusters = (dict(zip("abcdef", side, strict=True)) for side in (expert, found))
    result = nd.expert_agreement(LINE, groups, clusters=clusters)
    assert result.adjusted_rand == pytest.approx(adjusted_rand_score(expert, found))
    assert result.mutual_information == pytest.approx(normalized_mutual_info_score(expert, found))


def test_a_site_that_disagrees_is_listed_with_where_it_went():
    groups = dict(zip("abcdef", ["west", "west", "east", "east", "east", "east"], strict=True))
    result = nd.expert_agreement(LINE, groups)
    (row,) = result.disagreements
    assert (row.site, row.group, row.went_to, row.nearest_site) == ("c", "east", "west", "b")
    assert result.nearest_neighbour == pytest.approx(5 / 6)
    assert list(result.to_pandas()["site"]) == ["c"]
    assert "1 of 6" in repr(result)


def test_a_partial_classification_scores_its_own_sites():
    groups = pd.Series({"a": "x", "b": "x", "c": np.nan, "d": "y", "e": " ", "f": "y", "typo": "y"})
    with pytest.warns(nd.NcdialectWarning, match="typo"):
        result = nd.expert_agreement(LINE, groups)
    assert (result.adjusted_rand, result.nearest_neighbour) == (1, 1)
    assert result.left_out == ("c", "e", "typo")


def test_tied_neighbours_count_in_part_and_lone_sites_not_at_all():
    result = nd.expert_agreement(on_a_line(a=0, b=1, c=2), {"a": 1, "b": 1, "c": 2})
    assert result.nearest_neighbour == 0.75


def test_an_atlas_brings_its_own_groups(simulated):
    matrix = nd.levenshtein(simulated)
    assert nd.expert_agreement(matrix, simulated) == nd.expert_agreement(matrix, simulated.groups)


def test_an_experts_matrix_is_matched_by_label():
    expert = on_a_line(g=50, f=13, e=11, d=10, c=8.5, b=1, a=0)
    result = nd.expert_agreement(LINE, expert, clusters=2)
    expected = pearsonr(
        LINE.to_condensed(), expert.select("abcdef"[i] for i in range(6)).to_condensed()
    )
    assert result.correlation == pytest.approx(expected.statistic)
    assert result.nearest_neighbour == pytest.approx(5 / 6)
    assert ([row.site for row in result.disagreements], result.left_out) == (["c"], ("g",))


@pytest.mark.parametrize(
    ("expert", "clusters", "message"),
    [
        ({}, None, "No site has a group"),
        (dict.fromkeys("abc", 1), None, "two groups"),
        (["a", "b"], None, "must map each site"),
        ({"a": 1, "b": 1, "c": 2}, {"a": 1}, "needs a cluster"),
    ],
)
def test_a_classification_that_cannot_be_scored_is_explained(expert, clusters, message):
    with pytest.raises(nd.InputError, match=message):
        nd.expert_agreement(LINE, expert, clusters=clusters)


@pytest.mark.parametrize("missing", [None, "", " ", float("nan"), pd.NA])
def test_every_function_leaves_out_a_site_without_a_group(simulated, missing):
    matrix, (first, *others) = nd.levenshtein(simulated), simulated.sites
    groups = pd.Series(dict(simulated.groups) | {first: missing}, dtype=object)
    assert nd.expert_agreement(matrix, groups).left_out == (first,)
    assert list(nd.silhouettes(matrix, groups)) == others
    assert nd.typical_sites(matrix, groups).keys() == nd.explain_groups(simulated, groups).keys()


def test_lists_of_sites_by_group_are_refused(simulated):
    matrix, groups = nd.levenshtein(simulated), {"east": list(simulated.sites[:3])}
    for job in nd.expert_agreement, nd.silhouettes:
        with pytest.raises(nd.InputError, match="map each site"):
            job(matrix, groups)
    with pytest.raises(nd.InputError, match="map each site"):
        nd.explain_groups(simulated, groups)


def test_labels_with_decomposed_accents_keep_their_groups(simulated):
    labels = [f"{site}e\u0301" for site in simulated.sites]
    matrix = nd.DistanceMatrix(labels, nd.levenshtein(simulated).values)
    groups = nd.cluster(matrix).cut(3)
    for expert, clusters in (groups, None), (groups, groups), (matrix, None):
        assert nd.expert_agreement(matrix, expert, clusters=clusters).adjusted_rand == 1
