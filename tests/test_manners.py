"""The library among other tools: scikit-learn, notebooks and Python's warnings."""

import warnings
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from sklearn import cluster, manifold, metrics, model_selection, neighbors

import ncdialect as nd

GIVEN = {"metric": "precomputed"}
ATLAS = nd.simulate_atlas(24, 40, n_groups=2)
GROUPS = [ATLAS.groups[site] for site in ATLAS.sites]


@pytest.mark.parametrize(
    "use",
    [
        cluster.AgglomerativeClustering(3, linkage="average", **GIVEN).fit_predict,
        cluster.DBSCAN(0.6, **GIVEN).fit_predict,
        cluster.HDBSCAN(copy=False, **GIVEN).fit_predict,
        manifold.Isomap(n_neighbors=15, eigen_solver="dense", **GIVEN).fit_transform,
        manifold.TSNE(perplexity=5, init="random", random_state=0, **GIVEN).fit_transform,
        manifold.TSNE(
            perplexity=5, init="random", method="exact", random_state=0, **GIVEN
        ).fit_transform,
        lambda m: manifold.smacof(m, n_init=1, random_state=0)[0],
        lambda m: metrics.silhouette_score(m, GROUPS, **GIVEN),
        lambda m: neighbors.NearestNeighbors(**GIVEN).fit(m).kneighbors(m)[1],
        lambda m: model_selection.cross_val_score(
            neighbors.KNeighborsClassifier(**GIVEN), m, GROUPS
        ),
    ],
)
def test_scikit_learn_takes_a_matrix_as_it_takes_an_array(use):
    matrix = nd.distances(ATLAS)
    assert np.array_equal(use(matrix), use(matrix.to_numpy()))
    assert matrix == nd.distances(ATLAS)


def test_a_notebook_shows_names_as_text():
    name = "<script>$x$ & y</script>"
    matrix = nd.DistanceMatrix.from_condensed([0.25, 0.5, 0.75], [name, "B", "C"])
    for shown in matrix, nd.cluster(matrix):
        parser, texts = HTMLParser(), []
        parser.handle_data = texts.append
        parser.feed(page := shown._repr_html_())
        assert "<script" not in page
        assert name in "".join(texts)
        assert "0.25" in "".join(texts)
    assert "12 more sites" in nd.distances(ATLAS)._repr_html_()


@pytest.mark.parametrize(
    "call",
    [
        nd.distances,
        nd.levenshtein,
        lambda atlas: nd.fit_measure(atlas).matrix,
        lambda atlas: nd.analyse(atlas, keep_sparse=True).stability(),
    ],
)
def test_warnings_point_at_the_callers_line(call):
    cells = {site: {i: ATLAS.forms(site, i) for i in ATLAS.items} for site in ATLAS.sites[:6]}
    cells["sparse"] = dict(list(cells[ATLAS.sites[0]].items())[:3])
    with warnings.catch_warnings(record=True, action="always") as caught:
        call(nd.Atlas.from_dict(cells))
    assert {warning.filename for warning in caught} == {__file__}


def test_a_series_serves_as_groups():
    series, matrix = pd.Series(dict(ATLAS.groups)), nd.distances(ATLAS)
    assert matrix.averaged(series) == matrix.averaged(ATLAS.groups)
    assert nd.plot.group_colours(series) == nd.plot.group_colours(ATLAS.groups)
    figures = nd.plot.dendrogram(nd.cluster(matrix), series), nd.plot.group_map(ATLAS, series)
    for figure in figures:
        shown = " ".join(text.get_text() for text in figure.findobj(Text))
        assert all(group in shown for group in GROUPS)
