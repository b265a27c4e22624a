from itertools import combinations

import attrs
import numpy as np
import pytest
from rapidfuzz.distance import Indel
from scipy.stats import zscore

import ncdialect as nd
from ncdialect.explain.contrasts import PlacedSounds
from ncdialect.measures.baselines.cells import ItemCells

EAST = ["e1", "e2", "e3"]


@pytest.fixture(scope="module")
def split():
    """The east has a for e in two words, and drops a final t; `noise` cuts across the border."""
    east = {"milk": "mlako", "white": "bal", "bridge": "mos", "house": "dom"}
    west = {"milk": "mleko", "white": "bel", "bridge": "most", "house": "dom"}
    return nd.Atlas.from_dict(
        {
            f"{side}{n}": {**words, "noise": "pu" if n == 1 else "pi"}
            for side, words in (("e", east), ("w", west))
            for n in (1, 2, 3)
        },
        groups={f"{side}{n}": side for side in "ew" for n in (1, 2, 3)},
    )


def test_word_scores_are_gabmaps_cluster_determinants():
    atlas = nd.simulate_atlas(16, 12, missing=0.1, variants=0)
    group = set(atlas.sites[:7])
    words = nd.explain_group(atlas, group).words
    assert len(words) == 12
    for row in words:
        forms = {s: atlas.forms(s, row.item)[0] for s in atlas.sites if atlas.forms(s, row.item)}
        pairs = list(combinations(forms, 2))
        z = zscore([Indel.normalized_distance(forms[a], forms[b]) for a, b in pairs])
        members = np.array([len(group.intersection(pair)) for pair in pairs])
        assert row.score == pytest.approx(z[members == 1].mean() - z[members == 2].mean())
    assert [row.score for row in words] == sorted((row.score for row in words), reverse=True)


def test_planted_words_come_first_with_their_forms(split):
    words = nd.explain_group(split, EAST).words
    assert [row.item for row in words] == ["bridge", "milk", "white", "house", "noise"]
    assert (words[1].inside, words[1].outside) == ({"mlako": 1}, {"mleko": 1})
    assert str(words[-1].inside) == "pi 67%, pu 33%"


def test_planted_sounds_are_found_and_shared_variation_is_not(split):
    rows = [attrs.astuple(row) for row in nd.explain_group(split, "e").sounds]
    assert rows == [("a", "e", 2, 2, ("milk", "white")), ("∅", "t", 1, 1, ("bridge",))]


def test_all_groups_at_once_equal_one_at_a_time(simulated):
    every = nd.explain_groups(simulated, simulated.groups)
    assert list(every) == [f"region-{n}" for n in (1, 2, 3, 4)]
    for name, explanation in every.items():
        assert explanation.to_text() == nd.explain_group(simulated, name).to_text()


def test_a_site_without_a_group_is_on_neither_side(split):
    explanation = nd.explain_groups(split, {"e1": 1, "e2": 1, "e3": None, "w1": 2})[1]
    assert explanation.sites == ("e1", "e2")
    assert explanation.words[0].outside == {"most": 1}


def test_categories_differ_alike_however_they_are_spelt():
    cells = {"A": {"w": "type1", "v": "x"}, "B": {"w": "type2", "v": "y"}}
    words = nd.explain_group(nd.Atlas.from_dict(cells, notation="categorical"), "A").words
    assert [row.between for row in words] == [1, 1]


def test_one_site_is_a_group(split):
    assert nd.explain_group(split, "e1").words[0].item == "noise"


def test_yat_marks_the_east_of_bulgaria(real):
    atlas = real("bulgarian")
    east = [site for site, (_, longitude) in atlas.coordinates.items() if longitude > 24.5]
    explanation = nd.explain_group(atlas.select(atlas.coordinates), east)
    assert {"млякото", "сряда"} <= {row.item for row in explanation.words.rows[:5]}


def test_names_stay_text_in_a_notebook():
    atlas = nd.Atlas.from_dict({"A": {"<b>": "pa"}, "B": {"<b>": "pe"}})
    for result in nd.explain_group(atlas, "A"), nd.explain_item(atlas, "<b>"):
        assert "&lt;b&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ([], "one site inside"),
        ([*EAST, "w1", "w2", "w3"], "one outside"),
        ("north", "no group or site"),
        (["e1", "e9"], "no site 'e9'"),
        (1, "explain_groups"),
    ],
)
def test_a_bad_group_is_explained(split, group, message):
    with pytest.raises(nd.NcdialectError, match=message):
        nd.explain_group(split, group)


def test_an_item_is_a_table_of_columns(split):
    table = nd.explain_item(split, "bridge")
    assert [(row.columns, row.sites) for row in table] == [
        (("m", "o", "s", ""), ("e1", "e2", "e3")),
        (("m", "o", "s", "t"), ("w1", "w2", "w3")),
    ]
    assert list(table.to_pandas()["4"]) == ["-", "t"]


def test_an_alignment_loses_no_form_and_no_sound(simulated):
    for item in simulated.items[:5]:
        table = nd.explain_item(simulated, item)
        expected = {(f, site) for site in simulated.sites for f in simulated.forms(site, item)}
        assert {("".join(row.columns), site) for row in table for site in row.sites} == expected


def test_words_that_few_sites_attest_do_not_lead_the_sounds():
    cells = {
        f"{side}{n}": {f"word {w}": f"{sound}a{w}" for w in "lmnrs"}
        | {f"rare {w}": rare for w in range(10) if n == 0}
        for side, sound, rare in (("e", "p", "kilo"), ("w", "f", "kulo"))
        for n in range(20)
    }
    sounds = nd.explain_group(nd.Atlas.from_dict(cells), [f"e{n}" for n in range(20)]).sounds
    assert [(row.inside, row.outside, row.weight) for row in sounds] == [("p", "f", 5)]


def test_a_sounds_weight_is_the_share_of_all_pairs_that_show_it():
    random = np.random.default_rng(0)
    said = random.choice(["ta", "te", ""], (12, 6), p=[0.35, 0.35, 0.3])
    said[:6, 0], said[6:, 0] = "ta", "te"
    sites = list("abcdefghijkl")
    atlas = nd.Atlas.from_dict(
        {s: dict(enumerate(row)) for s, row in zip(sites, said.tolist(), strict=True)}
    )
    pairs = [pair for a in said[:6] for b in said[6:] for pair in zip(a, b, strict=True)]
    (row,) = nd.explain_group(atlas, sites[:6]).sounds
    assert row.weight == pytest.approx((pairs.count(("ta", "te")) - pairs.count(("te", "ta"))) / 36)


def test_a_forms_share_is_that_of_the_sites_that_have_it():
    cells = {"A": ["az", "ja", "ja"], "B": ["az"], "C": ["jas"], "D": []}
    atlas = nd.Atlas.from_dict({site: {"I": forms, "x": "a"} for site, forms in cells.items()})
    assert nd.explain_group(atlas, ["A", "B", "D"]).words[0].inside == {"az": 1, "ja": 0.5}


def test_every_explanation_takes_a_model_and_follows_its_encoding(split):
    vowels = nd.get_encoding(keep="vowels")
    model = nd.fit(split, nd.AlignedGenerator(vowels))
    expected = nd.explain_group(split, "e", encoding=vowels).to_text()
    assert expected != nd.explain_group(split, "e").to_text()
    assert nd.explain_group(model, "e").to_text() == expected
    assert nd.explain_groups(model, split.groups)["e"].to_text() == expected
    assert {row.columns for row in nd.explain_item(model, "bridge")} == {("o",)}
    texts, _ = nd.simulate_texts(n_sites=4)
    first = texts.labels[:2]
    assert str(nd.explain_group(nd.fit(texts), first)) == str(nd.explain_group(texts, first))


def test_codes_are_no_sounds_and_units_are_never_shown():
    cells = {"A": {"w": "u1", "v": "u2"}, "B": {"w": "u1", "v": "u3"}, "C": {"w": "u4", "v": "u3"}}
    codes = nd.Atlas.from_dict(cells, notation="categorical")
    assert not nd.explain_group(codes, "A").sounds
    assert "u2" in nd.explain_group(codes, "A").to_text()
    named = {s: {i: f"unit-00000000-{u[1]}" for i, u in own.items()} for s, own in cells.items()}
    units = nd.Atlas.from_dict(named, notation="categorical")
    pair = nd.explain_pair(units, "A", "B")
    assert "unit-" not in nd.explain_group(units, "A").to_text() + pair.to_text() + str(pair.sounds)
    with pytest.raises(nd.InputError, match="recordings"):
        nd.explain_item(units, "w")


@pytest.mark.parametrize("keep", [(), "vowels"])
def test_placed_sounds_are_the_alignments_without_their_gaps(simulated, keep):
    generator = nd.AlignedGenerator(nd.get_encoding(keep=keep)).fit(
        simulated.select(simulated.sites[:3])
    )
    rows, words = generator.alignments(simulated), ItemCells.of(simulated).words
    expected = [
        (word, column, sound)
        for word, (item, form) in enumerate(zip(words.item, words.form, strict=True))
        for column, sound in enumerate(rows[simulated.items[item]][simulated.variants.forms[form]])
        if sound
    ]
    names, *placed = PlacedSounds.of(simulated, generator)
    assert [(w, c, names[s]) for w, c, s in zip(*placed, strict=True)] == expected
