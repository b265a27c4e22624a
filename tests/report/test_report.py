import hashlib
import html
import json
import re

import numpy as np
import pytest

import ncdialect as nd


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
    assert f"Rand index</td><td>{nd.expert_agreement(matrix, atlas).adjusted_rand:.3f}" in page
    for explanation in nd.explain_groups(atlas, nd.cluster(matrix).cut(3)).values():
        assert f"<td>{explanation.words[0].item}</td>" in page
    assert nd.check_data(atlas).caption.splitlines()[0] in page
    assert "4 bootstrap samples of the items" in page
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


def test_two_identical_sites_at_one_position_get_a_report(tmp_path):
    cells = {site: {"one": "ta", "two": "ki"} for site in "ab"}
    atlas = nd.Atlas.from_dict(cells, coordinates=dict.fromkeys("ab", (50, 4)))
    assert "2 sites in 2 groups" in written(atlas, tmp_path)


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
    matrix = nd.DistanceMatrix(range(3001), np.broadcast_to(1.0, (3001, 3001)))
    with pytest.raises(nd.LimitError, match="3,000 sites"):
        nd.write_report(matrix, tmp_path / "r.html")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, path: nd.write_report("forms.tsv", path), "read_atlas"),
        (lambda a, path: nd.write_report(a, nd.distances(a)), "path"),
        (lambda a, path: nd.write_report(a, path, groups=99), "number of groups"),
        (lambda a, path: nd.write_report(a, path, grups=3), "Did you mean 'groups'"),
        (lambda a, path: nd.write_report(nd.analyse(a), path, groups=3), "finished"),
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
