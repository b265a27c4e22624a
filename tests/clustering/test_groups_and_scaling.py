import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples, silhouette_score

import ncdialect as nd

pytestmark = pytest.mark.filterwarnings("ignore:No number of groups")


def test_silhouettes_agree_with_scikit_learn(matrices):
    matrix = matrices.shuffled(matrices.random(25))
    tree = nd.cluster(matrix)
    for cut in nd.score_cuts(matrix, tree, most=15):
        groups = tree.cut(cut.groups)
        arguments = {"X": matrix.values, "labels": list(groups.values()), "metric": "precomputed"}
        widths = nd.silhouettes(matrix, groups)
        assert list(widths.values()) == pytest.approx(silhouette_samples(**arguments))
        assert cut.silhouette == pytest.approx(silhouette_score(**arguments))


@pytest.mark.parametrize("sizes", [[1, 1], [6, 4], [4] * 3, [5, 9, 3, 7], [6] * 14, [3] * 40])
def test_the_suggested_number_is_that_of_clear_groups(matrices, sizes):
    assert nd.suggest_groups(matrices.blobs(sizes)) == len(sizes)
    assert (nd.score_cuts(matrices.blobs(sizes)).doubt is None) == (sizes != [1, 1])


@pytest.mark.parametrize("shape", [(100, 1), (150, 2), (150, 10)])
def test_no_number_stands_out_in_a_continuum(matrices, shape):
    matrix = matrices.points(np.random.default_rng(0).random(shape))
    assert "No number of groups stands out" in repr(nd.score_cuts(matrix))
    with pytest.warns(nd.NcdialectWarning, match="stands out"):
        nd.suggest_groups(matrix)


def test_the_end_of_the_search_is_not_passed_off_as_a_peak(matrices):
    cuts = nd.score_cuts(matrices.blobs([6] * 14), most=10)
    assert cuts.suggested == 10
    assert "where the search ended" in cuts.doubt


def test_outliers_do_not_hide_the_main_division():
    places = [*np.linspace(0, 1, 15), *np.linspace(3, 4, 12), 100, 101, -300]
    matrix = nd.DistanceMatrix.from_condensed(pdist(np.c_[places]), map(str, range(30)))
    assert max(nd.score_cuts(matrix), key=lambda cut: cut.silhouette).sizes[0] >= 27
    assert nd.suggest_groups(matrix) == 4
    assert nd.suggest_groups(matrix, most=3) == 3


def test_the_typical_site_is_the_medoid():
    places = {"a": 0, "b": 1, "c": 5, "d": 6, "f": 21, "e": 20, "g": 3, "h": 40}
    matrix = nd.DistanceMatrix.from_condensed(pdist(np.c_[list(places.values())]), places)
    groups = {
        "a": "west",
        "b": "west",
        "c": "west",
        "f": "east",
        "e": "east",
        "g": None,
        "h": np.nan,
    }
    assert nd.typical_sites(matrix, groups) == {"east": "e", "west": "b"}
    assert list(nd.silhouettes(matrix, groups)) == list("abcfe")


def test_bad_groups_are_explained(matrices):
    matrix = matrices.random(4)
    with pytest.raises(nd.InputError, match="at least two"):
        nd.silhouettes(matrix, dict.fromkeys(matrix.labels, 1))
    with pytest.raises(nd.InputError, match="map each site"):
        nd.typical_sites(matrix, [1, 1, 2, 2])
    with pytest.raises(nd.InputError, match="'s0004'"):
        nd.suggest_groups(matrix, nd.cluster(matrices.random(5)))
    with pytest.raises(nd.InputError, match="needs a Tree"):
        nd.cophenetic_correlation(matrix, matrix)


@pytest.mark.parametrize("size", [20, 520])
def test_scaling_of_points_is_their_principal_components(matrices, size):
    points = np.random.default_rng(0).normal(size=(size, 5)) * [5, 4, 3, 2, 1]
    matrix = matrices.points(points)
    scaling, expected = nd.scale(matrix), PCA(3).fit_transform(points)
    expected *= np.sign(expected[np.abs(expected).argmax(axis=0), range(3)])
    assert np.allclose(scaling.coordinates, expected)
    assert scaling.eigenvalues == pytest.approx((expected**2).sum(axis=0))
    assert scaling.fit == pytest.approx(np.corrcoef(pdist(points), pdist(expected))[0, 1])
    assert nd.scale(matrix, 5).stress == pytest.approx(0, abs=1e-9) != scaling.stress
    shuffled = nd.scale(matrices.shuffled(matrix))
    assert shuffled.colours == scaling.colours
    assert shuffled["s0003"] == scaling["s0003"]


@pytest.mark.parametrize("dimensions", [1, 3, 7])
def test_dimensions_that_the_distances_lack_are_grey(matrices, dimensions):
    scaling = nd.scale(matrices.points([[0], [1], [5]]), dimensions)
    assert scaling.coordinates.shape == (3, dimensions)
    assert list(scaling.colours.values()) == ["#008080", "#338080", "#ff8080"]
    assert "r = 1.000" in repr(scaling)


@pytest.mark.parametrize("size", [2, 520])
def test_identical_sites_share_one_point(matrices, size):
    assert not nd.scale(matrices.points(np.zeros((size, 1)))).coordinates.any()


@pytest.mark.parametrize("groups", [2, 4, 14, 25])
def test_groups_planted_in_an_atlas_stand_out(groups):
    random, letters = np.random.default_rng(0), list("ptkmnaeiou")

    def changed(words, rate):
        return np.where(
            random.random(words.shape) < rate, random.choice(letters, words.shape), words
        )

    root = random.choice(letters, (40, 5))
    dialects = [changed(root, 0.2) for _ in range(groups)]
    rows = {
        f"s{n}": dict(enumerate(map("".join, changed(dialects[n % groups], 0.05))))
        for n in range(75)
    }
    cuts = nd.score_cuts(nd.distances(nd.Atlas.from_dict(rows)))
    assert (cuts.suggested, cuts.doubt) == (groups, None)


def test_a_crowd_of_near_copies_weighs_as_one_site():
    points = np.random.default_rng(0).normal(size=(30, 2)) + np.repeat(
        [[0, 0], [9, 0], [0, 9]], 10, 0
    )
    crowded = np.vstack([points, points[0] + np.random.default_rng(1).normal(0, 1e-4, (20, 2))])
    plain, weighed = (
        nd.score_cuts(
            nd.DistanceMatrix(range(len(own)), np.linalg.norm(own[:, None] - own, axis=2))
        )
        for own in (points, crowded)
    )
    assert weighed.suggested == plain.suggested == 3
    assert weighed[1].silhouette == pytest.approx(plain[1].silhouette, abs=0.002)
