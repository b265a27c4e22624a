"""What `analyse` sets aside, and what its explanations look at."""

from functools import partial
from itertools import product
from pathlib import Path
from types import MappingProxyType

import attrs
import numpy as np
import pytest

import ncdialect as nd
from ncdialect.cli import main
from ncdialect.report.methods import methods_of

FIRST = [f"word-{n:02}" for n in range(1, 21)]
MEASURES = [None, "levenshtein", lambda atlas: nd.relative_identity(atlas)]


@pytest.fixture(scope="module")
def full():
    return nd.simulate_atlas(12, 40, missing=0)


def thinned(atlas, kept):
    """Leave each named site only the items at these positions."""
    wanted = {site: {atlas.items[item] for item in items} for site, items in kept.items()}
    rows = [r for r in atlas.to_records() if r["item"] in wanted.get(r["site"], atlas.items)]
    return nd.Atlas.from_records(rows, coordinates=atlas.coordinates)


@pytest.mark.parametrize("measure", MEASURES)
def test_sparse_sites_shape_nothing_and_are_placed(full, measure, tmp_path):
    atlas = thinned(full, {"site-01": range(3), "site-02": range(30, 40), "site-03": range(3, 40)})
    with pytest.warns(nd.NcdialectWarning, match="too sparse to measure: 'site-01', 'site-02'"):
        analysis = nd.analyse(atlas, measure=measure)
    rest = nd.analyse(atlas.without(["site-01", "site-02"]), measure=measure)
    assert (analysis.matrix, analysis.groups) == (rest.matrix, rest.groups)
    assert np.array_equal(analysis.stability(5).tree.support, rest.stability(5).tree.support)
    assert np.argwhere(np.isnan(analysis.beside.values)).tolist() == [[0, 0]]
    assert [row.why.split(",")[0] for row in analysis.placements] == [
        "only 3 of 40 words",
        "only 10 of 40 words",
    ]
    assert "only 3 of 40 words" in analysis.to_text()
    assert len(analysis.write(tmp_path)[-1].read_text().splitlines()) == 1 + 9 + 10
    rest.write(tmp_path)
    assert not (tmp_path / "beside.tsv").exists()
    with pytest.raises(nd.InputError, match="no item in common"):
        nd.analyse(atlas, measure=measure, keep_sparse=True)


def test_one_pair_with_nothing_in_common_stops_nothing(full):
    atlas = thinned(full, {"site-01": range(20), "site-02": range(20, 40)})
    with pytest.raises(nd.InputError, match="no item in common"):
        nd.distances(atlas)
    with pytest.warns(nd.NcdialectWarning, match="too sparse"):
        analysis = nd.analyse(atlas)
    assert (analysis.set_aside, len(analysis.matrix)) == (("site-01",), 11)


def test_the_sparse_sites_of_a_real_atlas_no_longer_spoil_its_map(shared):
    folder = shared / "special" / "finnish-codes"
    atlas = nd.read_atlas(folder / "forms.tsv", sites=folder / "sites.tsv")
    with pytest.warns(nd.NcdialectWarning, match="too sparse"):
        analysis = nd.analyse(atlas)
    assert len(analysis.set_aside) == 13
    assert nd.score_geography(analysis.matrix, atlas).local_incoherence < 0.45


def test_a_reference_is_measured_from_and_not_clustered(full):
    analysis = nd.analyse(full, reference="site-05")
    model = nd.fit(full.without("site-05"))
    assert analysis.matrix == model.distances()
    assert np.array_equal(analysis.beside, model.distances_from(full.select("site-05")))
    plain = nd.levenshtein(full)
    for given in (
        nd.analyse(plain, reference="site-05"),
        nd.analyse(full, measure="levenshtein", reference="site-05"),
    ):
        assert given.beside.nearest("site-05", 4) == plain.nearest("site-05", 4)


@pytest.mark.parametrize("by_baseline", [False, True])
def test_explanations_follow_what_is_kept(by_baseline):
    west, east = (
        {"dog": "pat", "cat": "mil", "cow": "ku"},
        {"dog": "bad", "cat": "mel", "cow": "ku"},
    )
    atlas = nd.Atlas.from_dict({"A": west, "B": west, "C": east, "D": east})
    vowels = nd.get_encoding(keep="vowels")
    options = {"generator": nd.AlignedGenerator(vowels)}
    if by_baseline:
        options = {"measure": partial(nd.tokenised_levenshtein, encoding=vowels)}
    explanation = nd.analyse(atlas, groups=2, **options).explain()[0]
    assert [(row.item, row.score > 0) for row in explanation.words][:2] == [
        ("cat", True),
        ("cow", False),
    ]
    assert [(row.inside, row.outside) for row in explanation.sounds] == [("i", "e")]


def test_overlapping_clusters_are_explained_as_each_alone(full):
    clusters = [full.sites[:6], full.sites[:3], full.sites[2:9]]
    for together, cluster in zip(nd.analyse(full).explain(clusters, 4), clusters, strict=True):
        alone = nd.explain_group(full, cluster)
        assert [row.item for row in together.words] == [row.item for row in alone.words[:4]]
        assert together.sounds.to_text(4).count("\n") == 5
    assert len(repr(nd.explain_groups(full, full.groups)).splitlines()) == 4


def test_the_command_does_what_the_script_does(full, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    nd.write_atlas(full, "forms.tsv")
    atlas = full.without("site-02", "word-03")
    common = "analyse forms.tsv --exclude site-02 --exclude word-03 --no-report --out out"
    encoding = nd.get_encoding(keep="vowels", hide="length")
    for options, expected in (
        ("--measure pmi-levenshtein", nd.pmi_levenshtein(atlas)),
        ("--keep vowels --hide length", nd.distances(atlas, nd.AlignedGenerator(encoding))),
        (
            "--keep vowels --hide length --measure tokenised_levenshtein",
            nd.tokenised_levenshtein(atlas, encoding=encoding),
        ),
        ("--reference site-01", nd.distances(atlas.without("site-01"))),
    ):
        assert main(f"{common} {options}".split()) == 0
        assert nd.read_matrix("out/distances.tsv") == expected
    assert Path("out/beside.tsv").read_text().count("the reference") == 10
    for options, message in (
        ("--exclude site-2", "Did you mean"),
        ("--measure levenshtein --keep vowels", "tokenised-levenshtein"),
        ("--measure levenshtein --compressor zlib", "takes no --compressor"),
        ("--drop-marks", "only for running texts"),
    ):
        assert main(f"{common} {options}".split()) == 1
        assert message in capsys.readouterr().err


def test_a_function_is_never_shown_a_pair_with_nothing_in_common(full):
    def differing(atlas):
        shared = atlas.present.astype(int) @ atlas.present.T
        assert shared.all()
        return nd.relative_identity(atlas)

    atlas = nd.Atlas.from_records([*full.to_records(), ("alone", "other", "pa")])
    for measure in differing, None:
        with pytest.warns(nd.NcdialectWarning, match="too sparse"):
            assert nd.analyse(atlas, measure=measure).placements[0].nearest is None


def test_the_speakers_of_a_reference_site_are_pooled(full, tmp_path):
    homes = {site: {"site": "Capital"} for site in ("site-03", "site-08")}
    analysis = nd.analyse(attrs.evolve(full, attributes=homes), reference="Capital")
    pooled = [("Capital", r["item"], r["form"]) for r in full.select(homes).to_records()]
    expected = nd.fit(full.without(homes)).distances_from(nd.Atlas.from_records(pooled))
    assert np.array_equal(analysis.beside, expected)
    page = nd.write_report(analysis, tmp_path / "report.html", replicates=0).read_text("utf-8")
    assert "Capital served as a reference" in page


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_a_model_that_the_settings_omit_stays_out_of_the_cache(full, tmp_path):
    @attrs.frozen
    class Secretive:
        name, version, settings = "secretive", "1", MappingProxyType({})
        header: int = 0

        def fit(self, texts):
            return self if self.header else Secretive(len(texts))

        def compressed_size(self, data):
            return nd.get_compressor("zlib").compressed_size(data) + self.header

    for atlas in full, full.select(full.sites[:5]):
        cached = nd.analyse(atlas, compressor=Secretive(), cache=tmp_path / "sizes.db").matrix
        assert cached == nd.distances(atlas, compressor=Secretive())


class WholeTexts:
    def generate(self, atlas):
        words = {s: [f for item in atlas.items for f in atlas.forms(s, item)] for s in atlas.sites}
        return nd.Texts.of({site: " ".join(own) for site, own in words.items()})


@pytest.mark.parametrize(
    "options",
    [{"generator": WholeTexts()}, {"measure": lambda a: nd.levenshtein(a.select(items=FIRST))}],
)
def test_a_measure_that_cannot_be_halved_is_still_written(options, tmp_path):
    analysis = nd.analyse(nd.simulate_atlas(24, 40, n_groups=3), **options)
    assert tmp_path / "borders.tsv" in analysis.write(tmp_path)
    assert "the measure needs them all" in analysis.borders().summary
    assert not any(row.sharp for row in analysis.borders())


def test_the_firmness_of_another_tree_is_not_written(full, tmp_path):
    with pytest.raises(nd.InputError, match="this analysis's tree"):
        nd.analyse(full).write(tmp_path, nd.bootstrap(full.select(full.sites[:6]), 3))
    assert not list(tmp_path.iterdir())


def test_explanations_count_separators_if_the_measure_did():
    cells = {
        f"s{n}": {"a": "ta.ka" if n < 3 else "taka", "b": "pa" + "tkp"[n % 3]} for n in range(6)
    }
    atlas, inside = nd.Atlas.from_dict(cells), ["s0", "s1", "s2"]
    model = nd.fit(atlas, nd.AlignedGenerator(separators=True))
    for own in nd.explain_group(model, inside), *nd.analyse(atlas, measure=model).explain([inside]):
        assert (own.words[0].item, own.sounds[0].inside) == ("a", ".")
    assert not nd.explain_group(atlas, inside).sounds
    assert "." in nd.explain_item(model, "a")[0].columns


def test_the_methods_count_only_the_words_that_a_model_measures(full):
    analysis = nd.analyse(full, measure=nd.fit(full.select(items=FIRST)))
    assert "We compared 12 sites on 20 words." in methods_of(analysis, None, 2)


def test_speakers_get_as_many_groups_as_their_villages():
    villages, random = nd.simulate_atlas(18, 40, n_groups=3, missing=0), np.random.default_rng(0)
    cells, homes = {}, {}
    for site, speaker in product(villages.sites, "abc"):
        lenders = np.where(random.random(40) < 0.05, random.choice(villages.sites, 40), site)
        own = zip(lenders, villages.items, strict=True)
        cells[site + speaker] = {item: villages.forms(lender, item) for lender, item in own}
        homes[site + speaker] = {"site": site}
    assert nd.analyse(nd.Atlas.from_dict(cells)).group_count == 18
    assert nd.analyse(nd.Atlas.from_dict(cells, attributes=homes)).group_count == 3


@pytest.mark.parametrize(
    ("drop", "said"), [(nd.TRANSCRIPTION_MARKS, "Marks of transcription"), ("ka", "a pattern")]
)
def test_the_methods_say_what_was_dropped_under_any_measure(drop, said):
    texts = nd.simulate_texts(n_sites=5)[0].without(drop)
    assert f"{said} were left out" in methods_of(nd.analyse(texts, measure="cosine_delta"), None, 2)


def test_the_command_excludes_a_sparse_site_and_keeps_its_generator(full, tmp_path, capsys):
    path = nd.write_atlas(thinned(full, {"site-01": range(5)}), tmp_path / "forms.tsv")
    start = ["analyse", str(path), "--no-report", "--out", str(tmp_path / "out")]
    assert main([*start, "--min-site-coverage", "0.5", "--exclude", "site-01"]) == 0
    assert "Left out 1 site and 0 items" in capsys.readouterr().out
    assert main([*start, "--compressor", "zstd", "--separators"]) == 1
    assert "Only the aligned generator" in capsys.readouterr().err


def test_the_figures_show_the_sites_beside_the_tree(full, tmp_path):
    with pytest.warns(nd.NcdialectWarning, match="Set aside"):
        analysis = nd.analyse(thinned(full, {"site-01": range(5)}), reference="site-02")
    nd.write_figures(analysis, tmp_path, "svg")
    assert "no group (2 sites)" in (tmp_path / "groups.svg").read_text()
    assert "site-02" in (tmp_path / "reference.svg").read_text()


def test_the_command_and_the_report_name_identical_texts(tmp_path, capsys):
    texts = {site: own.decode() for site, own in nd.simulate_texts(n_sites=4)[0].items()}
    rows = [*texts.items(), ("twin", texts["site-1"])]
    path = nd.write_table(tmp_path / "talk.tsv", ["site", "text"], rows)
    assert main(["analyse", str(path), "--replicates", "0", "--out", str(tmp_path / "out")]) == 0
    assert "Identical texts: 'site-1', 'twin'." in capsys.readouterr().out
    assert "Identical texts: " in (tmp_path / "out/report.html").read_text("utf-8")
