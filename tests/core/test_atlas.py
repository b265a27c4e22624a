import unicodedata

import numpy as np
import pandas as pd
import pytest

import ncdialect as nd

CELLS = {
    "Babek": {"white": ["bel", "bʲal", "bel"], "milk": "mleko", "rain": "dəʃt"},
    "Srem": {"white": "bʲal", "milk": None},
}


def test_cells_keep_their_variants_and_gaps():
    atlas = nd.Atlas.from_dict(CELLS)
    assert atlas.sites == ("Babek", "Srem")
    assert atlas.forms("Babek", "white") == ("bel", "bʲal", "bel")
    assert atlas.forms("Srem", "milk") == ()
    assert atlas.counts.tolist() == [[3, 1, 1], [1, 0, 0]]


def test_records_and_frames_give_the_same_atlas():
    atlas = nd.Atlas.from_dict(CELLS)
    records = atlas.to_records()
    assert nd.Atlas.from_records(records[::-1]) == atlas
    assert nd.Atlas.from_records([tuple(record.values()) for record in records]) == atlas
    assert nd.Atlas.from_pandas(pd.DataFrame(records).rename(columns=str.upper)) == atlas
    wide = pd.DataFrame(
        {"white": ["bel / bʲal / bel", "bʲal"], "milk": ["mleko", np.nan], "rain": ["dəʃt", None]},
        index=["Babek", "Srem"],
    )
    assert nd.Atlas.from_pandas(wide) == atlas
    assert nd.Atlas.from_records(records[1:]) != atlas


def test_given_segments_are_used_as_given():
    atlas = nd.Atlas.from_records([("A", "x", "tʃai", ["tʃ", "ai"]), ("B", "x", "tʃai")])
    assert atlas.segments("A", "x") == (("tʃ", "ai"),)
    assert atlas.segments("B", "x") == (("t", "ʃ", "a", "i"),)


def test_names_match_after_trimming_and_normalising():
    decomposed = unicodedata.normalize("NFD", "Évian")
    atlas = nd.Atlas.from_records([(decomposed, "x", "a"), ("Évian ", "y", " b "), (7.0, "x", "c")])
    assert atlas.sites == ("Évian", "7")
    assert atlas.forms(decomposed, "y") == ("b",)


def test_narrowing_by_name_and_by_coverage():
    atlas = nd.Atlas.from_dict(CELLS, coordinates={"Babek": (42, 25)}, groups={"Srem": "south"})
    srem = atlas.select(sites="Srem")
    assert (srem.sites, srem.coordinates, srem.groups) == (("Srem",), {}, {"Srem": "south"})
    assert srem == atlas.without(sites=["Babek"])
    assert atlas.select(min_item_coverage=1).items == ("white",)
    assert atlas.select(min_site_coverage=0.5).sites == ("Babek",)
    assert atlas.select(items=["rain", "white"]).forms("Babek", "rain") == ("dəʃt",)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: nd.Atlas.from_dict({}), "no forms"),
        (lambda: nd.Atlas.from_dict({"A": {"x": "a"}, "A ": {"x": "b"}}), "Duplicate site: 'A'"),
        (lambda: nd.Atlas.from_dict({"A": "word"}), "needs a dict"),
        (lambda: nd.Atlas.from_records([("A", "x")]), "Record 1"),
        (lambda: nd.Atlas.from_records([(None, "x", "a")]), "needs a name"),
        (lambda: nd.Atlas.from_records([("A", "x", "a" * 501)]), "limit is 500"),
        (lambda: nd.Atlas.from_records([("A", "x", "a")] * 1001), "limit is 1000"),
        (lambda: nd.Atlas.from_dict(CELLS, coordinates={"Srem": (95, 0)}), "latitude of 'Srem'"),
        (lambda: nd.Atlas.from_dict(CELLS, groups={"Sren": 1}), "Did you mean 'Srem'"),
        (lambda: nd.Atlas.from_dict(CELLS).select(["Srem"], ["milk"]), "leaves no forms"),
        (lambda: nd.Atlas.from_dict(CELLS).select(["Srem", "Srem"]), "Duplicate site"),
        (lambda: nd.Atlas.from_pandas(pd.DataFrame({"place": ["A"]})), "set_index"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(nd.NcdialectError, match=message):
        build()


def test_a_simulated_atlas_is_seeded_and_as_varied_as_a_survey():
    atlas = nd.simulate_atlas(n_sites=600, n_items=60, seed=1)
    assert atlas == nd.simulate_atlas(n_sites=600, n_items=60, seed=1)
    assert atlas != nd.simulate_atlas(n_sites=600, n_items=60, seed=2)
    assert 80 < len({(r["item"], r["form"]) for r in atlas.to_records()}) / 60 < 140
    assert atlas.counts.min() == 0
    assert atlas.counts.max() == 2
    assert len(set(atlas.groups.values())) == 4
