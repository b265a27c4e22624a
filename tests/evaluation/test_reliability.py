from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Indel

import ncdialect as nd


@pytest.mark.parametrize(
    ("name", "l04"), [("bulgarian", 0.980939), ("swiss-french", 0.990845), ("sui", 0.989615)]
)
def test_alpha_equals_l04(real, name, l04):
    # Summed in single precision, Bulgarian's 0.980943 becomes L04's 0.980939.
    assert nd.cronbach_alpha(real(name)) == pytest.approx(l04, abs=5e-6)


def test_alpha_equals_pairwise_complete_covariances_from_pandas():
    atlas = nd.simulate_atlas(14, 12, missing=0.2, variants=0)
    cases = [
        {
            item: Indel.normalized_distance(*forms)
            for item in atlas.items
            if len(forms := atlas.forms(a, item) + atlas.forms(b, item)) == 2
        }
        for a, b in combinations(atlas.sites, 2)
    ]
    covariance = pd.DataFrame(cases).cov().to_numpy()
    v, c = covariance.diagonal().mean(), covariance[~np.eye(12, dtype=bool)].mean()
    assert nd.cronbach_alpha(atlas) == pytest.approx(12 * c / (v + 11 * c))


@pytest.mark.parametrize(
    ("options", "measure"),
    [
        ({"measure": "levenshtein"}, nd.levenshtein),
        ({"measure": nd.weighted_identity}, nd.weighted_identity),
    ],
)
def test_the_halves_of_two_items_are_those_items(options, measure):
    atlas = nd.simulate_atlas(20, 2, seed=4, missing=0)
    first, second = (measure(atlas.select(items=[item])).to_condensed() for item in atlas.items)
    r = np.corrcoef(first, second)[0, 1]
    result = nd.split_half(atlas, splits=2, **options)
    assert r > 0
    assert (result.correlation, result.reliability) == pytest.approx((r, 2 * r / (1 + r)), abs=1e-4)


def test_the_halves_of_a_compression_distance_share_one_model():
    atlas = nd.simulate_atlas(20, 2, seed=4, missing=0)
    model = nd.fit(atlas)
    halves = [model.engine().matrix(model.texts.select(item)) for item in atlas.items]
    r = np.corrcoef([half.to_condensed() for half in halves])[0, 1]
    assert nd.split_half(atlas, splits=2).correlation == pytest.approx(r)


def test_split_half_estimates_alpha(simulated):
    result = nd.split_half(simulated, measure="levenshtein", splits=40)
    assert result.reliability == pytest.approx(nd.cronbach_alpha(simulated), abs=0.03)
    assert result.lowest < result.correlation < result.highest


def test_split_half_takes_a_byte_compressor_and_ignores_the_order_of_items():
    atlas = nd.simulate_atlas(8, 60)
    backwards = atlas.select(items=atlas.items[::-1])
    result = nd.split_half(atlas, compressor="zlib", splits=2)
    assert result == nd.split_half(backwards, compressor="zlib", splits=2)
    assert 0.3 < result.reliability < 1


def test_what_has_no_reliability_is_explained(simulated):
    full = {"one": "a", "two": "b"}
    with pytest.raises(nd.InputError, match=r"'Thin'.*min_site_coverage"):
        nd.split_half(nd.Atlas.from_dict({"A": full, "B": full, "Thin": {"one": "a"}}))
    with pytest.raises(nd.InputError, match="distances that vary"):
        nd.cronbach_alpha(nd.Atlas.from_dict(dict.fromkeys("ABC", full)))
    with pytest.raises(nd.InputError, match="at least 3 sites"):
        nd.cronbach_alpha(nd.Atlas.from_dict(dict.fromkeys("AB", full)))
    with pytest.raises(nd.InputError, match="split_half"):
        nd.cronbach_alpha(simulated, "weighted_identity")
    with pytest.raises(nd.InputError, match="not both"):
        nd.split_half(simulated, compressor="zlib", measure="levenshtein")


def test_items_that_cancel_out_have_no_alpha():
    forms = {site: {item: "pt"[site == item] for item in "abc"} for site in "abc"}
    with pytest.raises(nd.InputError, match="cancel"):
        nd.cronbach_alpha(nd.Atlas.from_dict(forms))
