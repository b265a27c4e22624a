import pytest

import ncdialect as nd


@pytest.fixture
def atlas():
    return nd.simulate_atlas(12, 30)


@pytest.fixture
def path(atlas, tmp_path):
    nd.write_atlas(atlas, tmp_path / "forms.tsv", sites=tmp_path / "sites.tsv")
    return tmp_path / "sites.tsv"


def test_sites_alone_read_and_score_as_their_atlas_does(atlas, path):
    sites, matrix = nd.read_sites(path), nd.distances(atlas)
    assert sites == nd.SiteMap(atlas.coordinates, atlas.groups)
    assert sites.sites == atlas.sites
    assert nd.geographic_distances(sites) == nd.geographic_distances(atlas)
    assert nd.score_geography(matrix, sites) == nd.score_geography(matrix, atlas)
    scores = [nd.expert_agreement(matrix, own).adjusted_rand for own in (sites, atlas.groups)]
    assert scores[0] == scores[1]


def test_only_the_wanted_names_are_kept_and_a_slip_is_named(path):
    with pytest.warns(nd.NcdialectWarning, match=r"'sit-02' \(nearest: 'site-02'\)"):
        assert nd.read_sites(path, [" site-01", "sit-02"]).sites == ("site-01",)


def test_files_combine_under_numbers_that_a_spreadsheet_made_floats(save):
    places, groups = save("site,lat,lon\n1.0,42,25\n2.0,43,26\n"), "site,group\n1,a\n2,b\n"
    sites = nd.read_sites([places, save(groups, "groups.csv")])
    assert sites == nd.SiteMap({"1": (42, 25), "2": (43, 26)}, {"1": "a", "2": "b"})


def test_an_analysis_keeps_the_sites_of_its_matrix(atlas, path):
    sites, matrix = nd.read_sites(path), nd.distances(atlas).select(atlas.sites[:5])
    assert nd.analyse(matrix, sites=sites).site_map.sites == atlas.sites[:5]
    with pytest.raises(nd.InputError, match="None of 'Ulm'"):
        nd.analyse(matrix, sites=nd.SiteMap({"Ulm": (48.4, 10)}))
    for data, given in (atlas, sites), (matrix, path):
        with pytest.raises(nd.InputError, match="sites= takes the SiteMap"):
            nd.analyse(data, sites=given)


def test_a_report_does_not_replace_its_site_file(atlas, path):
    before = path.read_bytes()
    with pytest.raises(nd.InputError, match="input"):
        nd.write_report(nd.distances(atlas), path, sites=nd.read_sites(path))
    assert path.read_bytes() == before
