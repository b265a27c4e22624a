import numpy as np
import pytest

import ncdialect as nd
from ncdialect.evaluation.resampling import bootstrap, bootstrap_matrices


@pytest.fixture(scope="module")
def atlas():
    return nd.simulate_atlas(n_sites=14, n_items=30, seed=1)


def test_support_follows_the_weight_of_the_evidence():
    """One word of ten sets a and b apart, and a resample lacks it with chance 0.9 ** 10."""
    cells = {site: {f"word-{n}": "tata" for n in range(10)} for site in ["a", "b", "c", "d"]}
    cells["b"]["word-0"] = cells["d"]["word-0"] = "kuku"
    result = bootstrap(nd.Atlas.from_dict(cells), 300, groups=2)
    assert result.groups == {"a": 1, "b": 2, "c": 1, "d": 2}
    assert result.co_membership["b", "d"] >= result.group_stability[1].support
    assert result.group_stability[1].support == pytest.approx(1 - 0.9**10, abs=0.08)


def test_a_replicate_is_the_distance_on_the_drawn_items(atlas):
    model = nd.fit(atlas)
    draws = model.texts.draws(3, seed=5)
    for counts, matrix in zip(draws, bootstrap_matrices(model, 3, seed=5), strict=True):
        assert counts.sum() == 30
        assert counts.min() == 0
        drawn = model.texts.select(np.repeat(model.texts.parts, counts).tolist())
        assert matrix == model.engine().matrix(drawn) != model.distances()


@pytest.mark.parametrize("options", [{}, {"compressor": "zstd"}, {"method": "nj"}])
def test_the_result_repeats_for_a_seed_in_any_order(atlas, options):
    result = bootstrap(atlas, 8, seed=2, **options)
    reverse = nd.Atlas.from_records(atlas.to_records()[::-1])
    again = bootstrap(reverse, 8, seed=2, **options)
    assert {c.sites: c.support for c in result.clusters} == {
        c.sites: c.support for c in again.clusters
    }
    assert result.sites == again.sites
    assert result.consensus != bootstrap(atlas, 8, seed=3, **options).consensus
    assert (result.settings["seed"], result.replicates) == (2, 8)


def test_a_byte_compressor_gets_half_of_the_items_once_each(atlas):
    model = nd.fit(atlas, compressor="zlib")
    counts = model.texts.draws(1, halves=True)[0]
    assert np.bincount(counts).tolist() == [15, 15]
    assert next(bootstrap_matrices(model)) == model.engine().matrix(model.texts.repeated(counts))
    assert bootstrap(model, 1).settings["procedure"] == "jackknife"


def test_the_reference_is_the_tree_of_the_whole_atlas(atlas):
    result = bootstrap(nd.fit(atlas), 2, method="ward")
    assert np.allclose(
        result.tree.to_linkage(), nd.cluster(nd.distances(atlas), "ward").to_linkage()
    )


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_a_pair_always_keeps_an_item_in_common():
    sites = "abcdef"
    cells = {a: {min(a, b) + max(a, b): f"t{a}k" for b in sites if b != a} for a in sites}
    atlas = nd.Atlas.from_dict(cells)
    with pytest.warns(nd.NcdialectWarning, match="In 10 of 10 resamples"):
        matrices = list(bootstrap_matrices(nd.fit(atlas), 10))
    assert all(m.shared_items.min() >= 1 and np.isfinite(m.values).all() for m in matrices)


def test_bad_input_is_explained(atlas):
    with pytest.raises(nd.InputError, match="noisy_clustering"):
        bootstrap(atlas.select(items=["word-01"]))
    with pytest.raises(nd.InputError, match="replicates"):
        bootstrap(atlas, 0)
    with pytest.raises(nd.InputError, match="needs an Atlas"):
        bootstrap(nd.distances(atlas))
    with pytest.raises(nd.InputError, match="model takes no compressor"):
        bootstrap(nd.fit(atlas), compressor="zstd")
    with pytest.raises(nd.InputError, match=r"fit\(atlas\)"):
        bootstrap_matrices(atlas)
