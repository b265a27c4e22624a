import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import ncdialect as nd

CELL = st.lists(
    st.text("ptaiˈʲ ", min_size=1, max_size=5).filter(str.strip), min_size=1, max_size=8
)
SITE = st.fixed_dictionaries({"x": CELL}, optional={"y": CELL, "z": CELL})


def cells_of(atlas):
    return {s: {i: atlas.forms(s, i) for i in atlas.items} for s in atlas.sites}


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@given(st.dictionaries(st.sampled_from("ABCDE"), SITE, min_size=2), st.randoms())
def test_distances_are_symmetric_in_range_and_free_of_order(cells, shuffler):
    atlas = nd.Atlas.from_dict({**cells, "copy": next(iter(cells.values()))})
    matrix = nd.distances(atlas)
    assert np.array_equal(matrix.values, matrix.values.T)
    assert ((matrix.values >= 0) & (matrix.values <= 1)).all()
    assert matrix["copy", atlas.sites[0]] < 0.01
    records = atlas.to_records()
    shuffler.shuffle(records)
    assert nd.distances(nd.Atlas.from_records(records)) == matrix


def test_a_missing_word_is_no_difference():
    cells = cells_of(nd.simulate_atlas(n_sites=12, n_items=60, seed=2))
    original = cells["site-01"]
    kept = random.Random(0).sample(sorted(original), 42)
    cells |= {"full": original, "blanked": {item: original[item] for item in kept}}
    matrix = nd.distances(nd.Atlas.from_dict(cells))
    assert matrix["site-01", "blanked"] == pytest.approx(matrix["site-01", "full"], abs=1e-4)


@pytest.mark.parametrize("copies", [0, 1, 8, 60])
@pytest.mark.parametrize("strangers", [0, 1, 20])
def test_one_sound_in_a_hundred_words_is_a_small_difference(copies, strangers):
    survey = cells_of(nd.simulate_atlas(n_sites=21, n_items=100, missing=0, variants=0))
    first, *others = survey.values()
    cells = {"A": first | {"word-001": "pata"}, "B": first | {"word-001": "pota"}}
    cells |= {f"copy {n}": cells["A"] for n in range(copies)}
    cells |= {f"stranger {n}": others[n] for n in range(strangers)}
    assert 0 < nd.distances(nd.Atlas.from_dict(cells))["A", "B"] < 0.05


@pytest.mark.parametrize("notation", ["ipa", "categorical"])
@pytest.mark.parametrize("word", ["a", "ta", "tatatata"])
@pytest.mark.parametrize("sound", ["o", "k", "ak"])
def test_any_one_change_is_small_for_two_sites_alone(notation, word, sound):
    words = {f"item {number}": word for number in range(100)}
    cells = {"A": words, "B": words | {"item 0": word[:-1] + sound}}
    assert 0 < nd.distances(nd.Atlas.from_dict(cells, notation=notation))["A", "B"] < 0.05


@pytest.mark.parametrize("others", [1, 2, 3, 10])
@pytest.mark.parametrize("rate", [0.05, 0.1, 0.3])
def test_a_vowel_for_a_consonant_is_small_where_few_words_vary(others, rate):
    # Such a change fills two columns, and nothing else in the atlas resembles it.
    rng = np.random.default_rng(others)

    def word():
        return rng.choice(list("ptkbdgmnslr")) + rng.choice(list("aeiou"))

    words = {f"item {number}": word() for number in range(100)}
    cells = {"A": words | {"item 0": "mu"}, "B": words | {"item 0": "uu"}}
    for other in range(others):
        changed = {item: word() for item in words if rng.random() < rate / 2}
        cells[f"other {other}"] = cells["AB"[other % 2]] | changed
    assert 0 < nd.distances(nd.Atlas.from_dict(cells))["A", "B"] < 0.05


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_repeated_variants_carry_frequency():
    cells = {
        "a": ["pa"],
        "mostly a": ["pa", "pa", "po"],
        "mostly o": ["pa", "po", "po"],
        "o": ["po"],
    }
    matrix = nd.distances(nd.Atlas.from_dict({site: {"x": forms} for site, forms in cells.items()}))
    assert [site for site, _ in matrix.nearest("a")] == ["mostly a", "mostly o", "o"]


def test_simulated_regions_are_recovered():
    atlas = nd.simulate_atlas(n_sites=60, n_items=100, seed=5)
    groups = nd.cluster(nd.distances(atlas)).cut(4)
    found = [groups[site] for site in atlas.groups]
    assert adjusted_rand_score(list(atlas.groups.values()), found) > 0.8


def test_frequencies_repeat_items(simulated):
    counts = dict.fromkeys(simulated.items, 1) | {"word-02": 5, "word-03": 0}
    plain = nd.AlignedGenerator().generate(simulated)
    chosen = [item for item, count in counts.items() for _ in range(count)]
    assert dict(nd.AlignedGenerator(frequencies=counts).generate(simulated)) == dict(
        plain.select(chosen)
    )
    with pytest.warns(nd.NcdialectWarning, match="'word-03'.*written once"):
        large = nd.AlignedGenerator(frequencies={"word-01": 8e6, "word-02": 2e6}).generate(
            simulated
        )
    assert large.weights[:3].tolist() == [100, 25, 1]
    with pytest.raises(nd.InputError, match="No item has a frequency"):
        nd.AlignedGenerator(frequencies={"other": 3}).generate(simulated)


def test_the_unset_piece_suits_the_given_one(simulated):
    def names(**given):
        settings = nd.distances(simulated.select(simulated.sites[:3]), **given).settings
        return settings["generator"]["name"], settings["compressor"]["name"]

    words = nd.WordListGenerator().generate(simulated).settings["name"]
    assert names() == names(compressor="aligned") == ("aligned", "aligned")
    assert names(compressor="zstd") == (words, "zstd")
    assert names(generator=nd.WordListGenerator()) == (words, "lzma")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"A": {"x": "a"}}, "two"),
        ({"A": {"x": "a"}, "B": {"y": "b"}}, "'A'.*'B'"),
        ({"A": {"x": "a"}, "B": {"x": None}, "C": {"x": "b"}}, "'B'"),
    ],
)
def test_an_atlas_without_distances_is_refused(cells, message):
    with pytest.raises(nd.NcdialectError, match=message):
        nd.distances(nd.Atlas.from_dict(cells))
