import hashlib
import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ncdialect as nd
from ncdialect.report.methods import methods_of


def written(data, folder, **options):
    return html.unescape(nd.write_report(data, folder / "r.html", **options).read_text("utf-8"))


def settings_in(page):
    return json.loads(re.search(r'<pre id="settings">(.*?)</pre>', page, re.S)[1])


@pytest.fixture
def atlas(tmp_path):
    files = tmp_path / "forms.tsv", tmp_path / "sites.tsv"
    nd.write_atlas(nd.simulate_atlas(8, 30, n_groups=2), files[0], sites=files[1])
    return nd.read_atlas(*files)


def test_the_report_holds_the_library_s_own_results(atlas, tmp_path):
    page, matrix = written(atlas, tmp_path, groups=3, replicates=4, seed=7), nd.distances(atlas)
    for name in "forms.tsv", "sites.tsv":
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() in page
    assert str(tmp_path) not in page
    own, theirs = (nd.local_incoherence(m, atlas) for m in (matrix, nd.levenshtein(atlas)))
    assert f"<td>{own:.3f}</td><td>{theirs:.3f}</td>" in page
    assert nd.check_data(atlas).caption.splitlines()[0] in page
    assert "4 bootstrap samples of the words" in page
    settings = settings_in(page)
    assert settings["distances"] == matrix.settings
    assert settings["support"]["seed"] == 7
    assert settings["versions"]["ncdialect"] == nd.__version__


def test_given_distances_are_not_described_as_compression(atlas, tmp_path):
    matrix = nd.levenshtein(atlas).select(atlas.sites[:4])
    page = written(atlas, tmp_path, matrix=matrix, method="nj", replicates=2)
    methods = re.search(r'id="methods">(.*?)<', page)[1]
    assert "We compared 4 sites" in methods
    assert "compress" not in methods
    assert "neighbour joining" in methods
    assert "noisy clustering" in methods


def test_every_work_that_is_cited_has_a_reference(atlas, tmp_path):
    page = written(atlas, tmp_path, replicates=2)
    cited = re.findall(
        r"(\w+)(?: and \w+| et al\.)? \(?(\d{4})", re.search(r'id="methods">(.*?)<', page)[1]
    )
    references = re.findall(r"<li>(\w+), .*?(\d{4})\.", page[page.index('id="references"') :])
    assert set(references) == set(cited)
    assert len(references) > 8


def test_a_page_without_forms_has_none_in_any_table_setting_or_note(tmp_path):
    plain = nd.simulate_atlas(12, 20)
    rows = [(row["site"], row["item"], f"ʘ{row['form']}") for row in plain.to_records()]
    notation = nd.Notation(replacements={rows[0][2]: "ʘa"})
    atlas = nd.Atlas.from_records(rows, coordinates=plain.coordinates, notation=notation)
    notes = ["A remark.", f"Note {rows[5][2]}!", UserWarning("The cell 'ʘ (?)' was tidied.")]
    options = {"groups": 2, "notes": notes, "command": f"--missing={rows[9][2]}", "replicates": 2}
    full, bare = (written(atlas, tmp_path, forms=forms, **options) for forms in (True, False))
    assert all(form in full for *_, form in rows)
    assert "holds every form" in full
    assert "ʘ" not in bare
    assert "\\u0298" not in bare
    assert "A remark." in bare
    assert "may quote forms: 2" in bare
    assert settings_in(bare)["distances"]["compressor"]["name"] == "aligned"


def test_saturation_and_the_lack_of_positions_are_said_first(tmp_path):
    line = np.abs(np.subtract.outer(np.arange(60.0), np.arange(60)))
    matrix = nd.DistanceMatrix(range(60), (line > 0) * (1 - 0.02 / (1 + line)))
    page = written(matrix, tmp_path, replicates=0)
    top = page[page.index("<body>") : page.index('id="verdict"')]
    assert top.index("saturated") < top.index("cannot be told without")


def test_the_page_shows_what_was_done_to_the_cells_and_names_identical_sites(tmp_path):
    rows = [["Arvo", "[kʘtu]", "ni"], ["Brill", "kʘtu", "ni"], ["Elm", "tese (old)", "ʘʘʘ"]]
    table = nd.write_table(tmp_path / "f.tsv", ["site", "hand", "eye"], rows)
    atlas = nd.read_atlas(table, missing="ʘʘʘ")
    page = written(atlas, tmp_path)
    assert all(line in page for line in str(atlas.reading).splitlines())
    assert "Identical sites: 'Arvo'" in page[: page.index("</header>")]
    for given in "--missing ʘʘʘ", "--miss=ʘʘʘ", "--missing 'ʘʘʘ ʘ' --missing=ʘ":
        command = f"ncdialect {given} --groups 2"
        bare = written(atlas, tmp_path, forms=False, command=command, notes=["ʘʘʘ is no form."])
        assert "ʘ" not in bare
        assert "(old)" not in bare
        assert "brackets dropped: 1 cell." in bare
        assert "--groups 2" in bare


def test_the_base_map_can_be_left_out(tmp_path):
    plain = nd.simulate_atlas(9, 10)
    towns = {site: (43 + n // 3, 20 + n % 3) for n, site in enumerate(plain.sites)}
    analysis = nd.analyse(nd.Atlas.from_records(plain.to_records(), coordinates=towns))
    drawn = []
    for basemap in True, "coasts", False:
        page = written(analysis, tmp_path, basemap=basemap, replicates=0)
        scene = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["map"]
        drawn.append([bool(scene[part]["xy"]["base64"]) for part in ("context", "borders")])
    assert drawn == [[True, True], [True, False], [False, False]]


def test_the_methods_name_the_formula_and_both_sources_of_pmi(atlas, tmp_path):
    assert "C(xy) / (C(x) + C(y))" in written(atlas, tmp_path, formula="cdm", replicates=0)
    page = written(atlas, tmp_path, measure="pmi_levenshtein", replicates=0)
    assert "<li>Wieling, M. 2012." in page
    assert "<li>Wieling, M., J. Prokić" in page


def test_the_methods_say_what_was_compressed_for_any_generator_and_for_a_matrix(atlas, tmp_path):
    small = atlas.select(sites=atlas.sites[:4], items=atlas.items[:6])
    said = {"permutation": "the permutations of", "word-list": "list of its", "corpus": "sequence"}
    for generator, words in said.items():
        analysis = nd.analyse(small, generator=generator)
        assert words in methods_of(analysis, None, 2)
    page = written(nd.distances(atlas), tmp_path, replicates=0)
    assert "were aligned with each other" in page
    assert "together, in a code learned from data." in page


def test_the_page_needs_no_matplotlib(tmp_path):
    script = (
        "import sys, ncdialect as nd; nd.write_report(nd.simulate_atlas(8, 12), sys.argv[1]); "
        "sys.exit('matplotlib' in sys.modules)"
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(nd.__file__).parents[1])}
    subprocess.run([sys.executable, "-c", script, tmp_path / "r.html"], check=True, env=environment)


def test_an_input_is_never_overwritten(atlas, tmp_path):
    before = (tmp_path / "sites.tsv").read_bytes()
    with pytest.raises(nd.InputError, match="is an input"):
        nd.write_report(atlas, tmp_path / "sites.tsv")
    assert (tmp_path / "sites.tsv").read_bytes() == before


def test_no_table_is_written_if_one_would_replace_an_input(tmp_path):
    nd.write_atlas(nd.simulate_atlas(5, 20), tmp_path / "groups.tsv")
    with pytest.raises(nd.InputError, match="is an input"):
        nd.analyse(nd.read_atlas(tmp_path / "groups.tsv")).write(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["groups.tsv"]


def test_too_many_sites_are_refused(tmp_path):
    matrix = nd.DistanceMatrix(range(7001), np.broadcast_to(1.0, (7001, 7001)))
    with pytest.raises(nd.LimitError, match="7,000 sites"):
        nd.write_report(matrix, tmp_path / "r.html")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, path: nd.write_report("forms.tsv", path), "read_atlas"),
        (lambda a, path: nd.write_report(a, nd.distances(a)), "path"),
        (lambda a, path: nd.write_report(a, path, groups=99), "number of groups"),
        (lambda a, path: nd.write_report(a, path, grups=3), "Did you mean 'groups'"),
        (lambda a, path: nd.write_report(nd.analyse(a), path, groups=3), "finished"),
        (lambda a, path: nd.write_report(a, path, stability=a), "this analysis's tree"),
        (lambda a, path: nd.write_figures(nd.analyse(a), path, "jpg"), "figure format"),
        (lambda a, path: nd.write_tables(a, path), "result of analyse"),
        (lambda a, path: nd.analyse(nd.distances(a), compressor="zlib"), "are given"),
        (lambda a, path: nd.analyse({"a": "x", "b": "y"}, nd.WordListGenerator()), "no generator"),
    ],
)
def test_bad_arguments_are_explained(call, message, atlas, tmp_path):
    with pytest.raises(nd.NcdialectError, match=message):
        call(atlas, tmp_path / "r.html")


def test_bulgarian_shows_the_west_the_east_and_the_rhodopes(shared, tmp_path):
    folder = shared / "atlases" / "bulgarian"
    atlas = nd.read_atlas(folder / "forms.tsv", folder / "sites.tsv")
    analysis = nd.analyse(atlas)
    west, east, south = (
        np.mean([atlas.coordinates[s] for s in analysis.members(n) if s in atlas.coordinates], 0)
        for n in range(1, analysis.group_count + 1)
    )
    assert west[1] < 24 < 25.5 < east[1]
    assert south[0] < 42 < min(west[0], east[0])
    assert nd.write_report(analysis, tmp_path / "r.html", replicates=5).stat().st_size < 5e6
