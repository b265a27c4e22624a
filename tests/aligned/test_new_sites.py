import gc
import json
import weakref
from pathlib import Path
from types import SimpleNamespace

import attrs
import numpy as np
import pytest

import ncdialect as nd

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def model(simulated):
    return nd.fit(simulated.without(sites=["site-01"]))


def test_a_fitted_model_gives_the_distances_of_one_call(model):
    assert model.distances() == nd.distances(model.atlas)


def test_an_old_site_lands_where_it_was(model):
    sites = ["site-07", "site-02"]
    placed, matrix = model.distances_from(model.atlas.select(sites)), model.distances()
    for site in sites:
        others = [other for other in matrix.labels if other != site]
        assert [placed[site, other] for other in others] == [matrix[site, o] for o in others]
        assert placed[site, site] < 0.01


def test_a_new_site_is_sized_as_each_pair_alone(simulated, model):
    newcomer = simulated.select(["site-01"])
    placed, texts = model.distances_from(newcomer), model.generator.generate(newcomer)
    for number, site in enumerate(model.texts):
        x, y = (
            texts.text(0, model.texts.present[number]),
            model.texts.text(number, texts.present[0]),
        )
        assert placed["site-01", site] == pytest.approx(model.engine().ncd(x, y))
    assert placed.nearest("site-01", 1)[0][0] == nd.distances(simulated).nearest("site-01")[0][0]


def test_unseen_sounds_and_longer_words_count_as_differences(model):
    own = {item: model.atlas.forms("site-02", item) for item in model.atlas.items}
    longer = {**own, "word-01": [form + "ǃaʘaʙa" for form in own["word-01"]], "extra": "pa"}
    with pytest.warns(nd.NcdialectWarning, match="not fitted to 'extra'"):
        placed = model.distances_from(nd.Atlas.from_dict({"same": own, "longer": longer}))
    assert placed["same", "site-02"] < placed["longer", "site-02"] < 0.2
    assert placed.nearest("longer", 1)[0][0] == "site-02"


def test_an_atlas_of_other_items_is_refused(model):
    with pytest.raises(nd.InputError, match="none of the items"):
        model.distances_from(nd.Atlas.from_dict({"A": {"other": "pa"}}))


@pytest.mark.parametrize("contrastive", [False, True])
def test_a_saved_model_reads_back_whole(simulated, tmp_path, contrastive):
    outline = nd.Outline(((((44.0, 10.0), (47.0, 10.0), (47.0, 15.0)),),))
    atlas = attrs.evolve(simulated, outline=outline, notation=nd.Notation(ignore="ʰ"))
    generator = nd.AlignedGenerator(
        nd.get_encoding("features", hide="length"),
        frequencies={item: number % 5 for number, item in enumerate(atlas.items)},
    )
    model = nd.fit(atlas, generator, nd.get_compressor("aligned", contrastive=contrastive))
    loaded = nd.load_model(model.save(tmp_path / "atlas.model"))
    assert (loaded.atlas, loaded.atlas.outline) == (atlas, outline)
    assert loaded.distances() == model.distances()
    assert loaded.distances().settings == model.distances().settings
    newcomers = attrs.evolve(nd.simulate_atlas(3, 30, seed=9), notation=atlas.notation)
    assert np.array_equal(*(m.distances_from(newcomers).values for m in (model, loaded)))


def test_format_version_1_keeps_opening():
    model = nd.load_model(DATA / "simulated-v1.model")
    expected = nd.read_matrix(DATA / "simulated-v1-distances.tsv")
    assert model.distances() == expected
    placed = model.distances_from(model.atlas.select(["site-1"]))
    assert placed["site-1", "site-2"] == expected["site-1", "site-2"]


@pytest.mark.parametrize("name", ["variants", "contrastive"])
def test_format_version_1_gives_its_distances_for_old_and_new_sites(name, tmp_path):
    expected = json.loads((DATA / "simulated-v1-expected.json").read_text(encoding="utf-8"))
    opened = nd.load_model(DATA / f"simulated-v1-{name}.model")
    for model in opened, nd.load_model(opened.save(tmp_path / "again.model")):
        assert model.distances().values.tolist() == expected[name]["own"]
        placed = model.distances_from(nd.Atlas.from_dict(expected["new"]))
        assert placed.values.tolist() == expected[name]["new"]
        explained = nd.explain_pair(model, "site-1", "site-2")
        assert sum(sound.share for sound in explained.sounds) == pytest.approx(1)


@pytest.mark.parametrize(
    "notation", ["categorical", "xsampa", nd.Notation(ignore="S", replacements={"E": "e"})]
)
def test_a_new_site_is_read_in_the_models_notation(notation):
    cells = {"A": {"x": "SEp", "y": "tSa"}, "B": {"x": "sip", "y": "ka"}}
    model = nd.fit(nd.Atlas.from_dict(cells, notation=notation))
    placed = model.distances_from(nd.Atlas.from_dict({"new": cells["A"]}))
    assert placed["new", "A"] < 0.01
    assert placed["new", "B"] == model.distances()["A", "B"]


def test_ipa_is_measured_against_xsampa_but_categories_are_not():
    model = nd.fit(nd.Atlas.from_dict({"A": {"x": "SEp"}, "B": {"x": "sip"}}, notation="xsampa"))
    assert model.distances_from(nd.Atlas.from_dict({"new": {"x": "ʃɛp"}}))["new", "A"] < 0.01
    with pytest.raises(nd.InputError, match="categories cannot be compared"):
        model.distances_from(nd.Atlas.from_dict({"new": {"x": "SEp"}}, notation="categorical"))


@pytest.mark.parametrize("notation", ["ipa", nd.Notation(replacements={"a": "ɑ"})])
def test_a_new_site_without_segments_is_split_as_the_old_were(notation):
    def atlas(records):
        return nd.Atlas.from_records(records, notation=notation)

    old = {"A": ["tsʰ ai", "n a i"], "B": ["s ai n", "n e"], "C": ["tsʰ e", "n a"]}
    rows = [(site, "xy"[i], "", form) for site in old for i, form in enumerate(old[site])]
    model = nd.fit(atlas(rows))
    split = model.distances_from(atlas([("N", "x", "", "tsʰ ai n"), ("N", "y", "", "n a i")]))
    typed = model.distances_from(atlas([("N", "x", "tsʰain"), ("N", "y", "nai")]))
    assert np.array_equal(typed.values, split.values)


def test_texts_of_another_generator_are_refused_even_where_they_are_as_wide():
    atlas = nd.Atlas.from_dict({"A": {"x": "pa", "y": "to"}, "B": {"x": "ba", "y": "do"}})
    rows, columns = (nd.AlignedGenerator().generate(a) for a in (atlas.select("A", "y"), atlas))
    with pytest.raises(nd.CompressorError, match="that it was fitted with"):
        nd.DistanceEngine("aligned").between(rows, columns)


def test_a_model_that_could_not_be_read_back_is_not_saved(simulated, tmp_path):
    own = SimpleNamespace(settings={"name": "first"}, describe=lambda s: {"segment": s[0]})
    with pytest.raises(nd.InputError, match="your own encoding"):
        nd.fit(simulated, nd.AlignedGenerator(own)).save(tmp_path / "own.model")


def test_the_result_records_the_notation_and_converts_to_numpy(simulated):
    model = nd.fit(attrs.evolve(simulated, notation=nd.Notation(ignore="ʰ")))
    placed = model.distances_from(simulated.select("site-01"))
    assert placed.settings["generator"]["notation"] == {"name": "ipa", "ignore": ["ʰ"]}
    assert np.array_equal(np.asarray(placed), placed.values)


def test_an_atlas_is_aligned_once_and_as_its_copy_would_be(monkeypatch):
    atlas, twin = (nd.simulate_atlas(12, 30, seed=4) for _ in range(2))
    fitted = nd.AlignedGenerator().fit(atlas)
    texts, rows = dict(fitted.generate(twin)), nd.AlignedGenerator().alignments(twin)
    monkeypatch.setattr("ncdialect.phonetics.alignment.match_to_seeds", None)
    assert dict(fitted.generate(atlas)) == texts
    assert nd.AlignedGenerator().alignments(atlas) == rows


def test_a_fitted_generator_serves_no_other_encoding_and_keeps_no_atlas_alive():
    atlas, twin = (nd.simulate_atlas(12, 30, seed=4) for _ in range(2))
    fitted = nd.AlignedGenerator().fit(atlas)
    vowels = nd.AlignedGenerator(nd.get_encoding(keep="vowels"))
    assert vowels.alignments(atlas) == vowels.alignments(twin) != fitted.alignments(atlas)
    alive = weakref.ref(atlas)
    del atlas
    gc.collect()
    assert alive() is None


def test_a_model_of_format_1_leaves_a_new_sites_segments_and_marks_as_they_are():
    def atlas(rows):
        return nd.Atlas.from_records(rows, notation=nd.Notation(unify=False))

    old = [("A", "x", "j e", "j _ e"), ("A", "y", "kʰʷa", "kʰʷ a"), ("B", "x", "ja", "j a")]
    new = atlas([("N", "x", "je", "j e"), ("N", "y", "kʷʰa", "kʷʰ a")])
    model = nd.fit(atlas(old))
    assert dict(model.texts_of(new)) == dict(model.generator.generate(new))
