"""Surveys with another script, spread gaps, unplaced groups or a bent outline."""

import attrs
import numpy as np
import pytest

import ncdialect as nd
from ncdialect.cli import main
from ncdialect.plot.areas import areas_of
from ncdialect.report.methods import methods_of


@pytest.fixture(scope="module")
def atlas():
    return nd.simulate_atlas(60, 80, seed=2, n_groups=3)


def test_a_list_in_another_script_is_foreign(atlas):
    cyrillic = str.maketrans("ptkbdmnlrszvfiu", "пткбдмнлрсзвфиу")
    new = atlas.sites[::6]
    cells = {
        site: {i: [f.translate(cyrillic) for f in atlas.forms(site, i)] for i in atlas.items}
        for site in new
    }
    origins = nd.Identifier(atlas.without(new)).identify(nd.Atlas.from_dict(cells))
    assert all(origin.is_foreign for origin in origins.values())


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize(
    ("gaps", "expected"),
    [
        (0.55, lambda text: pytest.warns(nd.NcdialectWarning, match=text)),
        (0.7, lambda text: pytest.raises(nd.InputError, match=text)),
    ],
)
def test_advice_on_gaps_that_are_spread_keeps_the_atlas(atlas, gaps, expected):
    random = np.random.default_rng(0)
    holed = nd.Atlas.from_records(r for r in atlas.to_records() if random.random() > gaps)
    with expected(r"atlas\.without\(atlas\.sparse_sites\(\)\)"):
        nd.distances(holed)
    assert len(nd.distances(holed.without(holed.sparse_sites()))) > 50


def test_a_group_with_no_position_is_named(atlas):
    placed = {s: at for s, at in atlas.coordinates.items() if atlas.groups[s] != "region-3"}
    borders = nd.borders(attrs.evolve(atlas, coordinates=placed), atlas.groups)
    assert "no position have no borders here: 'region-3'" in borders.summary


def test_the_methods_say_why_the_intervals_of_texts_are_lowered():
    texts, sites = nd.simulate_texts(n_sites=30)
    methods = methods_of(nd.analyse(texts, sites=sites, groups=2), None, 2)
    assert "both halves of a text have much the same words" in methods
    assert "on the same data" not in methods


def test_no_strait_crosses_a_bend_in_an_outline():
    sites = {"a": (51.8, 5.5), "b": (51.8, 7.5), "c": (50.3, 5.5), "d": (50.3, 7.5)}
    bent = (50, 5), (52, 5), (52, 6), (50.6, 6), (50.6, 7), (52, 7), (52, 8), (50, 8)
    islands = [((50, west), (52, west), (52, west + 1), (50, west + 1)) for west in (5, 7)]
    for rings, has_strait in ([bent], False), (islands, True):
        outline = nd.Outline(tuple((ring,) for ring in rings))
        assert areas_of(nd.SiteMap(sites, outline=outline)).at_sea.any() == has_strait


def test_the_command_replaces_a_report_that_the_library_wrote_among_results(atlas, tmp_path):
    analysis, out = nd.analyse(atlas), tmp_path / "results"
    analysis.write(out)
    before = nd.write_report(analysis, out / "report.html", replicates=0).read_bytes()
    forms = nd.write_atlas(atlas, tmp_path / "forms.tsv")
    assert main(["analyse", str(forms), "--out", str(out), "--replicates", "0"]) == 0
    assert (out / "report.html").read_bytes() != before
