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


def test_numbers_and_gaps_from_a_data_frame_are_read_as_typed():
    frame = pd.DataFrame({"id": [1, 2, 3], "x": [1, None, 2], "y": [1, 1, 2]}).set_index("id")
    cells = {"1": {"x": "1", "y": "1"}, "2": {"y": "1"}, "3": {"x": "2", "y": "2"}}
    assert nd.Atlas.from_pandas(frame) == nd.Atlas.from_dict(cells, notation="categorical")
    assert nd.Atlas.from_pandas(frame, notation="ipa") == nd.Atlas.from_dict(cells)
    for gap in None, np.nan, pd.NA:
        atlas = nd.Atlas.from_columns(
            "AAB", "xyx", ["nan", gap, 7], [gap] * 3, groups={"A": gap}, coordinates=None
        )
        assert atlas == nd.Atlas.from_dict({"A": {"x": "nan", "y": gap}, "B": {"x": "7"}})
        assert [record["form"] for record in atlas.to_records()] == ["nan", "7"]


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
        (lambda: nd.Atlas.from_pandas(pd.DataFrame({"place": [*"ABC"]}, [0, 4, 1])), "set_index"),
        (lambda: nd.Atlas.from_pandas(CELLS), "pandas DataFrame"),
        (lambda: nd.Atlas.from_dict("forms.tsv"), "cells must be a dict"),
        (lambda: nd.Atlas.from_dict({"A": {"x": b"pa"}}), "A form is a str"),
        (lambda: nd.Atlas.from_dict({"A": {"x": {"pa": 3, "ba": 1}}}), "repeat one"),
        (lambda: nd.Atlas.from_dict(CELLS, coordinates=[(42, 25)]), "coordinates must be a dict"),
        (lambda: nd.Atlas.from_dict(CELLS, outline="map.kml"), "must be an Outline"),
        (lambda: nd.Atlas.from_dict(CELLS).select(3), "no site 3"),
        (lambda: nd.Atlas.from_dict(CELLS).forms(["Srem"], "milk"), "Did you mean 'Srem'"),
        (lambda: nd.Atlas.from_dict(CELLS).select(min_site_coverage="half"), "from 0 to 1"),
        (lambda: nd.simulate_atlas(2.5), "n_sites must be a whole number"),
        (lambda: nd.simulate_atlas(seed=None), "seed must be a whole number"),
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
