"""The abilities that every dataset and every measure has."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import attrs
import numpy as np
import pytest

import ncdialect as nd

ATLAS = nd.simulate_atlas(14, 30, seed=2)
TEXTS, PLACES = nd.simulate_texts(n_sites=6)


def levenshtein(atlas):
    """A function of the user's that only shares a baseline's name."""
    return nd.DistanceMatrix(atlas.sites, nd.relative_identity(atlas).values)


class Identity(nd.Measure):
    name = "identity"

    def __init__(self, data):
        self.data, self.matrix = data, nd.relative_identity(data)

    def fit(self, data):
        return Identity(data)


MEASURES = [None, "levenshtein", "relative_identity", levenshtein, Identity(ATLAS)]


def test_prose_is_resampled_alike_as_a_dict_and_as_plain_texts():
    given = dict(TEXTS)
    assert [*nd.fit_measure(nd.Texts.of(given)).resamples(2)] == [
        *nd.fit_measure(given).resamples(2)
    ]


def test_a_pair_with_no_distance_is_listed_last():
    values = np.array([[0.5, np.nan, 0.1, 0.1]])
    rows = nd.DistanceRectangle(("new",), tuple("abdc"), values).to_records()
    assert [row["to"] for row in rows] == ["c", "d", "a", "b"]


def test_a_function_is_not_taken_for_the_baseline_of_its_name():
    measure = nd.fit_measure(ATLAS, levenshtein)
    assert measure.matrix == nd.relative_identity(ATLAS)
    assert measure.name == measure.matrix.settings["method"] == "your levenshtein"
    assert nd.analyse(ATLAS, measure=levenshtein).baseline() == nd.levenshtein(ATLAS)


def test_a_measure_of_ones_own_works_wherever_a_measure_does():
    own, known = Identity(ATLAS), "relative_identity"
    ours, theirs = (nd.analyse(ATLAS, measure=m, reference="site-03") for m in (own, known))
    assert ours.matrix == theirs.matrix
    assert ours.beside.values == pytest.approx(theirs.beside.values)
    ours, theirs = (nd.split_half(ATLAS, measure=m, splits=2).correlation for m in (own, known))
    assert ours == pytest.approx(theirs)
    assert nd.bootstrap(ATLAS, 3, measure=own).replicates == 3


@pytest.mark.parametrize("measure", MEASURES[1:])
def test_newcomers_are_as_far_as_in_the_whole_atlas(measure):
    new = ATLAS.select(["site-02", "site-09"], reversed(ATLAS.items))
    found = nd.fit_measure(ATLAS.without(sites=["site-09"]), measure).distances_from(new)
    whole = nd.fit_measure(ATLAS, measure).matrix
    expected = [[whole[row, column] for column in found.columns] for row in new.sites]
    assert found.values == pytest.approx(np.array(expected))


@pytest.mark.filterwarnings("ignore:The distances are saturated")
@pytest.mark.parametrize("measure", MEASURES)
def test_a_newcomer_is_no_distance_from_a_site_that_shares_nothing(measure):
    known = {"A": {"x": "pa", "y": "ti"}, "B": {"x": "po"}, "C": {"x": "pu", "y": "ke"}}
    new = nd.Atlas.from_dict({"N": {"y": "ti"}, "M": {"x": "pa"}, "O": {"z": "mu"}})
    found = nd.fit_measure(nd.Atlas.from_dict(known), measure).distances_from(new)
    assert np.isnan(found.values).tolist() == [[0, 1, 0], [0, 0, 0], [1, 1, 1]]
    assert found["N", "A"] < found["N", "C"]


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize("measure", MEASURES)
def test_a_matrix_on_some_items_leaves_out_the_sites_that_lack_them(measure):
    item = ATLAS.items[ATLAS.present.sum(axis=0).argmin()]
    fitted, narrow = nd.fit_measure(ATLAS, measure), ATLAS.select(items=[item], min_site_coverage=1)
    found = fitted.matrix_on([item])
    assert found.labels == narrow.sites != ATLAS.sites
    again = nd.fit_measure(narrow, fitted.model or measure)
    assert found.values == pytest.approx(again.matrix.values)


def test_a_baseline_is_the_mean_of_its_distances_by_item():
    measure = nd.fit_measure(ATLAS, "levenshtein")
    assert np.nanmean(measure.by_item("site-04"), axis=1) == pytest.approx(measure.matrix.values[3])


@pytest.mark.parametrize(
    "arguments",
    [
        {"measure": "levenshtein", "cache": "sizes.db"},
        {"measure": "levenshtein", "formula": "cdm"},
        {"measure": levenshtein, "workers": 1},
        {"measure": partial(nd.distances, compressor="zlib"), "compressor": "zstd"},
        {"measure": nd.fit(ATLAS), "generator": "word-list"},
        {"matrix": nd.levenshtein(ATLAS), "cache": "sizes.db"},
    ],
)
def test_an_argument_that_would_be_ignored_is_refused(arguments):
    with pytest.raises(nd.InputError, match=f"takes no {list(arguments)[1]}"):
        nd.analyse(ATLAS, **arguments)


@pytest.mark.parametrize("data", [ATLAS, TEXTS])
def test_a_formula_reaches_every_job(data, tmp_path):
    model = nd.fit(data)
    sizes, (a, b) = model.engine().sizes(model.texts), data.labels[:2]
    x, y, joint = (np.asarray(table)[0, 1] for table in (sizes.row, sizes.column, sizes.joint))
    saved = nd.load_model(nd.fit(data, formula="cdm").save(tmp_path / "m"))
    rows = nd.compare(data, formula=["ncd", "cdm"], baselines=[], replicates=0)
    found = [
        nd.distances(data, formula="cdm")[a, b],
        saved.distances()[a, b],
        nd.analyse(data, formula="cdm").matrix[a, b],
        nd.analyse(data, measure=model, formula="cdm").matrix[a, b],
        nd.explain_pair(data, a, b, formula="cdm").distance,
        rows[2].matrix[a, b],
    ]
    assert found == pytest.approx([joint / (x + y)] * len(found))
    assert rows[1].matrix == model.distances()
    assert nd.bootstrap(data, 2, formula="cdm").settings["distances"]["formula"] == "cdm"
    assert next(nd.bootstrap_matrices(saved)).to_condensed().min() >= 0.5


def test_speakers_have_their_sites_place_and_name():
    homes = {"Voss/kari": "Voss", "Voss/ola": "Voss", "Oslo/per": "Oslo"}
    facts = {row: {"site": home, "speaker": row[5:]} for row, home in homes.items()}
    texts = attrs.evolve(nd.Transcripts.of(dict.fromkeys(homes, "eg veit")), attributes=facts)
    texts = texts.with_site_map(nd.SiteMap({"Voss": (60.6, 6.4), "Oslo": (59.9, 10.7)}))
    assert (texts.homes, texts.nouns.row) == (homes, "speaker")
    assert texts.subset(["Voss/ola"]).site_map.coordinates == {"Voss/ola": (60.6, 6.4)}
    assert list(texts.pooled("Voss").site_map.coordinates) == ["Oslo/per", "Voss"]
    with pytest.raises(nd.InputError, match="None of"):
        texts.with_site_map(PLACES)


def test_the_nouns_suit_the_data(tmp_path):
    codes = nd.Atlas.from_dict({"A": {"x": "1"}, "B": {"x": "2"}}, notation="categorical")
    cells = {"A": {"x": "unit-00000000-1"}, "B": {"x": "unit-00000000-2"}}
    units = nd.Atlas.from_dict(cells, notation="categorical")
    rows = [[site, year, "kətu"] for site in "AB" for year in ("1950", "1990")]
    periods = nd.read_atlas(
        nd.write_table(tmp_path / "f.tsv", ["site", "year", "hand"], rows), by=["site", "year"]
    )
    assert [attrs.astuple(data.nouns)[:3] for data in (ATLAS, codes, units, periods, TEXTS)] == [
        ("site", "word", "sound"),
        ("site", "feature", "code"),
        ("site", "word", "unit"),
        ("word list", "word", "sound"),
        ("site", "text", "letter"),
    ]


def test_categories_are_compared_with_identity_however_they_are_numbered():
    drawn = np.random.default_rng(0).integers(4, size=(8, 12)).tolist()
    found = []
    for codes in ["1", "2", "3", "4"], ["1", "11", "21", "300"]:
        cells = {f"s{n}": {i: codes[c] for i, c in enumerate(row)} for n, row in enumerate(drawn)}
        atlas = nd.Atlas.from_dict(cells, notation="categorical")
        rows = nd.compare(atlas, replicates=0)
        assert [row.method for row in rows][:-1] == ["relative_identity", "weighted_identity"]
        assert nd.cronbach_alpha(atlas) == nd.cronbach_alpha(atlas, "relative_identity")
        found += nd.analyse(atlas).baseline(), rows[0].matrix
    assert found == [nd.relative_identity(atlas)] * 4


def test_a_survey_with_a_few_long_lists_keeps_its_villages():
    whole = nd.simulate_atlas(40, 100, missing=0, variants=0)
    lengths = dict.fromkeys(whole.sites, 20) | dict.fromkeys(whole.sites[:4], 100) | {"site-40": 3}
    rows = [r for r in whole.to_records() if whole.item_index[r["item"]] < lengths[r["site"]]]
    survey = nd.Atlas.from_records(rows)
    with pytest.warns(nd.NcdialectWarning, match="80 of the 100 items are rare") as caught:
        nd.distances(survey)
    assert "select(min_item_coverage=0.5, min_site_coverage=0.5)" in str(caught[0].message)
    advised = survey.select(min_item_coverage=0.5, min_site_coverage=0.5)
    with pytest.warns(nd.NcdialectWarning, match="Left out 80 of 100 items"):
        assert survey.select(min_site_coverage=0.5) == advised
    assert (advised.sites, survey.sparse_sites()) == (whole.sites[:39], ["site-40"])
    assert survey.select(min_site_coverage=0.5, min_item_coverage=0).sites == whole.sites[:4]


def test_the_check_and_the_warning_agree_on_saturation():
    high = np.random.default_rng(0).uniform(0.9, 0.99, 45)
    assert not nd.DistanceMatrix.from_condensed(high, "abcdefghij").check().is_saturated
    noise = [np.random.default_rng(seed).bytes(1000) for seed in range(4)]
    with pytest.warns(nd.NcdialectWarning, match="saturated"):
        assert nd.DistanceEngine("zlib").matrix(noise).check().is_saturated


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_texts_that_are_no_language_are_halved_in_stretches():
    random = np.random.default_rng(0)
    stems = random.choice(list("acgt"), (2, 3000))
    texts = {
        str(n): "".join(np.where(random.random(3000) < 0.02, "a", stems[n % 2])) for n in range(4)
    }
    assert nd.split_half(texts, splits=2).correlation > 0.5


def test_a_site_of_a_model_that_kept_two_typings_gets_its_own_back():
    typed = {"A": {"x": "[kə'tu]", "y": "pa"}, "B": {"x": "kə'tu", "y": "po"}}
    tidy = {site: {**own, "x": "kəˈtu"} for site, own in typed.items()}
    notation = nd.Notation(unify=False)
    model = nd.fit(nd.Atlas.from_dict(typed, notation=notation))
    assert dict(model.texts_of(nd.Atlas.from_dict(tidy))) == dict(model.texts)
    assert model.texts.select(["x"])["A"] != model.texts.select(["x"])["B"]


def test_levenshtein_on_the_spelling_of_categories_is_not_silent():
    codes = nd.Atlas.from_dict({"A": {"roll": "11"}, "B": {"roll": "12"}}, notation="categorical")
    with pytest.warns(nd.NcdialectWarning, match="relative_identity"):
        assert nd.analyse(codes, measure="levenshtein").matrix["A", "B"] == 0.5


def test_numbering_the_categories_otherwise_changes_no_distance():
    random = np.random.default_rng(0)
    codes = random.integers(0, 3, (8, 30)).repeat(3, axis=0)  # with near-copies
    codes = np.where(random.random(codes.shape) < 0.1, 3, codes)

    def measured(names):
        cells = {
            f"s{s}": {f"i{i}": names[i][c] for i, c in enumerate(r)} for s, r in enumerate(codes)
        }
        return nd.distances(nd.Atlas.from_dict(cells, notation="categorical")).values

    renamed = [random.permutation(list("1234")).tolist() for _ in range(30)]
    assert measured(renamed) == pytest.approx(measured(["1234"] * 30), abs=1e-3)


@pytest.mark.parametrize(
    ("formula", "copy"), [("ncd", 0), ("cdm", 0.5), (lambda x, y, xy: xy * 0 + 7, 7)]
)
def test_an_item_that_two_sites_say_alike_is_as_far_as_a_copy(formula, copy):
    atlas = nd.Atlas.from_dict({"A": {"x": "pa"}, "B": {"x": "pa"}, "C": {"x": "fu"}})
    assert nd.fit_measure(atlas, formula=formula).by_item("A")[1, 0] == copy


def test_another_formula_for_a_model_compresses_nothing_anew():
    calls = []

    def compress(data):
        calls.append(data)
        return zlib.compress(data)

    model = nd.fit(nd.simulate_atlas(6, 20), compressor=compress)
    model.distances()
    calls.clear()
    assert nd.fit_measure(model, formula="cdm").matrix.settings["formula"] == "cdm"
    assert not calls


def test_a_setting_given_twice_is_refused():
    with pytest.raises(nd.InputError, match="'level' is set twice"):
        nd.get_compressor("zstd:level=9", level=3)


def test_a_measure_whose_matrix_is_in_another_order_is_refused():
    class Backwards(nd.Measure):
        name = "backwards"

        def __init__(self, data):
            self.data, self.matrix = data, nd.levenshtein(data).select(data.labels[::-1])

        def fit(self, data):
            return Backwards(data)

    atlas = nd.simulate_atlas(6, 20)
    with pytest.raises(nd.InputError, match="in their order"):
        nd.analyse(atlas, measure=Backwards(atlas))


def test_an_analysis_s_model_knows_the_sizes_that_were_found():
    atlas = nd.simulate_atlas(6, 40)
    model = nd.analyse(atlas, compressor="zlib").model
    before = model.engine().stats
    matrix = nd.analyse(atlas, measure=model, formula="cdm").matrix
    assert matrix == nd.distances(atlas, compressor="zlib", formula="cdm")
    assert model.engine().stats.compressions == before.compressions > 0


def test_a_partial_of_distances_is_named_by_its_formula_and_refitted_with_its_executor():
    atlas = nd.simulate_atlas(6, 40)
    with ThreadPoolExecutor(1) as pool:
        measure = partial(nd.distances, compressor="zlib", formula="clm", executor=pool)
        fewer = atlas.select(atlas.sites[1:])
        assert nd.fit_measure(atlas, measure).fit(fewer).matrix == measure(fewer)
        rows = nd.compare(atlas, measures=[measure], replicates=0).to_records()
    assert "clm" in [row["method"] for row in rows]
