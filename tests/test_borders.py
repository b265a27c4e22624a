"""Sharp borders, and lines through continua."""

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import ncdialect as nd
from ncdialect.analysis.neighbours import Neighbours
from ncdialect.analysis.sharpness import StepModel
from ncdialect.cli import main


@pytest.fixture(scope="module")
def walled():
    return nd.simulate_atlas(60, 60, seed=2, n_groups=2)


def landscape(step, speakers=1, seed=0):
    """Return distances that grow with log km, and by `step` across a line, with the site map."""
    random = np.random.default_rng(seed)
    at = np.repeat(random.uniform((50, 4), (52, 7), (80, 2)), speakers, axis=0)
    sites = [f"s{n:03}" for n in range(len(at))]
    groups = dict(zip(sites, np.where(at[:, 1] > 5.5, "east", "west").tolist(), strict=True))
    site_map = nd.SiteMap(dict(zip(sites, at, strict=True)), groups)
    values = 1 + 0.05 * np.log1p(nd.geographic_distances(site_map).to_condensed())
    values += step * pdist(at[:, 1:] > 5.5, "hamming") + random.normal(0, 0.02, len(values))
    return nd.DistanceMatrix(sites, squareform(values)), site_map


def test_the_regression_is_ridge_least_squares():
    matrix, site_map = landscape(0.2, speakers=2)
    neighbours = Neighbours.of(matrix.labels, site_map.coordinates)
    first, second, weights = neighbours.first, neighbours.second, neighbours.weights
    kilometres = nd.geographic_distances(site_map).values
    assert neighbours.kilometres == pytest.approx(kilometres[first, second])
    pairs = {frozenset(pair) for pair in zip(first, second, strict=True)}
    assert len(pairs) == len(first)
    assert all({0, other} in pairs for other in np.argsort(kilometres[0])[2:18])
    codes = np.array([site_map.groups[site] == "east" for site in matrix.labels], int)
    distances, across = matrix.values[first, second], codes[first] != codes[second]
    sites = np.eye(len(codes))
    km = neighbours.kilometres
    design = np.c_[across, across**0, np.log1p(km), km, sites[first] + sites[second]]
    ridge = np.diag([0] * 4 + [1] * len(codes))
    logs = np.log(distances / distances[~across].mean() + 0.1)
    fitted = np.linalg.solve(design.T * weights @ design + ridge, design.T * weights @ logs)
    step = StepModel(neighbours, codes >= 0).fit(codes, distances[None])[0, 1]
    excess = np.exp(logs[across]).mean() * (1 - np.exp(-fitted[0]))
    assert step.samples[0] == pytest.approx(excess)


@pytest.mark.parametrize("speakers", [1, 10])
@pytest.mark.parametrize(("step", "verdict"), [(0, "gradual"), (0.05, "gradual"), (0.3, "sharp")])
def test_a_planted_step_is_measured(step, verdict, speakers):
    matrix, site_map = landscape(step, speakers)
    (row,) = nd.borders(matrix, pd.Series(site_map.groups), sites=site_map)
    assert (row.first, row.second, row.verdict) == ("east", "west", verdict)
    assert row.sharp is (verdict == "sharp")
    assert row.low < row.step < row.high
    assert row.step == pytest.approx(step / 1.15, abs=0.015)


@pytest.mark.parametrize("speakers", [3, 10])
def test_villages_are_not_parted_by_their_speakers_own_positions(speakers):
    random = np.random.default_rng(0)
    villages = np.mgrid[50:52:5j, 4:7:6j].reshape(2, -1).T + random.normal(0, 0.05, (30, 2))
    home = np.arange(30).repeat(speakers)
    at = villages[home] + random.uniform(-0.01, 0.01, (len(home), 2))
    sites = [f"s{n:03}" for n in range(len(at))]
    site_map = nd.SiteMap(dict(zip(sites, at, strict=True)))
    assert Neighbours.of(sites, site_map.coordinates).places.max() + 1 == len(villages)
    # Each village has its quirks, and only the line at 5.5 degrees east is a border.
    values = 0.2 + pdist(home[:, None], "hamming") * (1 + 0.4 * pdist(at[:, 1:] > 5.5, "hamming"))
    matrix = nd.DistanceMatrix.from_condensed(values + random.normal(0, 0.02, len(values)), sites)
    for beyond, verdict in (at[:, 1] > 5.5, "sharp"), (at[:, 0] > 51.25, "gradual"):
        groups = dict(zip(sites, 2 * (at[:, 1] > 5.5) + beyond, strict=True))
        borders = nd.borders(matrix, groups, sites=site_map)
        assert borders[-1].verdict == verdict


@pytest.mark.parametrize("degrees", [0.02, 0.2, 2])
def test_evenly_spread_sites_stay_apart_however_near(degrees):
    at = np.random.default_rng(1).uniform(50, 50 + degrees, (300, 2))
    positions = {str(n): tuple(point) for n, point in enumerate(at.tolist())}
    assert Neighbours.of(positions, positions).places.max() + 1 == len(at)


def test_groups_with_a_third_between_them_have_no_border():
    at = np.mgrid[50:52:9j, 4:7:9j].reshape(2, -1).T
    sites, column = [f"s{n}" for n in range(len(at))], np.arange(len(at)) % 9
    # The middle column stands so close to its sides that those are each other's neighbours.
    at[:, 1] = np.array([4, 4.4, 4.8, 5.1, 5.25, 5.4, 5.7, 6.1, 6.5])[column]
    site_map, side = nd.SiteMap(dict(zip(sites, at, strict=True))), np.sign(column - 4)
    matrix = nd.DistanceMatrix.from_condensed(1 + pdist(side[:, None]) + pdist(at) / 10, sites)
    borders = nd.borders(matrix, dict(zip(sites, side.tolist(), strict=True)), sites=site_map)
    assert sorted(abs(row.first - row.second) for row in borders) == [1, 1]


def test_a_village_without_a_group_does_not_hide_a_border():
    at, side = np.c_[np.full(21, 50), np.arange(21) / 4], np.sign(np.arange(21) - 10)
    sites = [f"s{n}" for n in range(21)]
    matrix = nd.DistanceMatrix.from_condensed(1 + pdist(side[:, None]) / 2 + pdist(at) / 10, sites)
    groups = {site: own for site, own in zip(sites, side.tolist(), strict=True) if own}
    (row,) = nd.borders(matrix, groups, sites=nd.SiteMap(dict(zip(sites, at, strict=True))))
    assert row.sharp


def test_a_gap_in_the_survey_is_no_border():
    random = np.random.default_rng(0)
    islands = np.array([(50, 4), (50, 4.25), (52, 4), (51, 8)]).repeat(6, axis=0)
    sites = [f"s{n}" for n in range(len(islands))]
    site_map = nd.SiteMap(dict(zip(sites, islands + random.uniform(0, 0.2, (24, 2)), strict=True)))
    values = 1 + nd.geographic_distances(site_map).to_condensed() / 100
    matrix = nd.DistanceMatrix.from_condensed(values + random.normal(0, 0.01, len(values)), sites)
    groups = dict(zip(sites, np.repeat([*"ABCD"], 6).tolist(), strict=True))
    borders = nd.borders(matrix, groups, sites=site_map)
    assert [(row.first, row.second, row.verdict) for row in borders] == [("A", "B", "gradual")]
    assert "the groups that touch shade" in borders.summary
    assert "too far from all others to have a border: 'C', 'D'" in borders.summary


def test_the_edge_of_a_dense_district_is_not_called_sharp():
    """Pairs across it are far longer than the rest, and lie a little above the curve."""
    random = np.random.default_rng(0)
    turns = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    ring = np.c_[np.cos(turns), np.sin(turns)] * np.tile([0.7, 1.2], 10)[:, None]
    at = np.r_[random.uniform(-0.2, 0.2, (60, 2)), ring] + (5, 20)
    sites = [f"s{n:02}" for n in range(len(at))]
    site_map = nd.SiteMap(dict(zip(sites, at, strict=True)))
    groups = dict(zip(sites, ["district"] * 60 + ["rest"] * 20, strict=True))
    values = (1 + nd.geographic_distances(site_map).to_condensed()) ** 0.5
    values *= 1 + 0.08 * pdist(np.arange(80)[:, None] < 60, "hamming")
    (row,) = nd.borders(nd.DistanceMatrix.from_condensed(values, sites), groups, sites=site_map)
    assert row.step > 0.1
    assert row.verdict == "unclear"


def test_firm_slices_of_a_continuum_have_no_sharp_border():
    analysis = nd.analyse(nd.simulate_atlas(60, 100, seed=1, n_groups=1), groups=4)
    borders = analysis.borders()
    assert borders.summary.startswith("No border is")
    assert len(borders) > 2
    assert borders is analysis.borders(4)
    # The same groups under other names are still measured on the half that did not find them.
    renamed = analysis.borders({site: f"g{group}" for site, group in analysis.groups.items()})
    assert [row.step for row in renamed] == [row.step for row in borders]
    assert not any(row.sharp for row in analysis.borders(dict([*analysis.groups.items()][1:])))
    bare = nd.borders(analysis.matrix, 4, sites=analysis.atlas.site_map)
    assert np.mean([row.step for row in bare]) > np.mean([row.step for row in borders])
    assert "on the same data" in bare.summary


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"measure": "levenshtein"},
        {"measure": lambda a: nd.relative_identity(a)},
        {"compressor": "zlib"},
        {"formula": "cdm"},
    ],
)
def test_a_wall_is_sharp_by_any_measure(walled, options):
    borders = nd.borders(walled, 2, **options)
    assert borders.between(2, 1).sharp
    assert borders.summary.startswith("The border between groups 1 and 2 is sharp")


def test_a_wall_is_sharp_in_running_texts(walled):
    random = np.random.default_rng(0)
    words = {
        site: [f for item in walled.items for f in walled.forms(site, item)]
        for site in walled.sites
    }
    texts = {site: " ".join(random.choice(own, 1000)) for site, own in words.items()}
    assert nd.borders(texts, 2, sites=walled.site_map)[0].sharp


def test_isoglosses_that_bunch_by_chance_seldom_make_a_sharp_border_in_texts():
    """Each word has a straight isogloss of its own, and shows it in both halves of a text."""
    sharp = 0
    for random in map(np.random.default_rng, range(5)):
        at, stems = random.uniform(0, 3, (100, 2)), random.choice([*"ptkmnslr"], (200, 4))
        sides = (at[:, None] - random.uniform(0, 3, (200, 2))) * random.normal(size=(200, 2))
        forms = np.char.add(list(map("e".join, stems)), np.where(sides.sum(2) > 0, "a", "o"))
        texts = {f"s{n}": " ".join(random.choice(own, 3000)) for n, own in enumerate(forms)}
        sites = nd.SiteMap(dict(zip(texts, at + 1, strict=True)))
        sharp += any(row.sharp for row in nd.borders(texts, 8, sites=sites))
    assert sharp <= 1


def test_texts_that_differ_only_by_chance_have_no_sharp_border(walled):
    words = [form for item in walled.items for form in walled.forms(walled.sites[0], item)]
    for random in map(np.random.default_rng, range(3)):
        texts = {site: " ".join(random.choice(words, 300)) for site in walled.sites}
        assert not any(row.sharp for row in nd.borders(texts, 8, sites=walled.site_map))


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_lines_that_no_half_of_the_items_can_test_are_not_sharp(walled):
    random = np.random.default_rng(0)
    cells = {
        site: {i: walled.forms(site, i) for i in random.choice(walled.items, 14, replace=False)}
        for site in walled.sites
    }
    borders = nd.borders(nd.Atlas.from_dict(cells, coordinates=walled.coordinates), 2)
    assert [row.sharp for row in borders] == [False]
    assert "too few items" in borders.summary


def test_the_order_of_sites_and_those_without_a_position_change_little(walled):
    borders = nd.borders(walled, 2)
    turned = nd.borders(walled.select(walled.sites[::-1]), 2)
    assert attrs.astuple(turned[0]) == pytest.approx(attrs.astuple(borders[0]))
    some = attrs.evolve(walled, coordinates=dict(list(walled.coordinates.items())[10:]))
    assert nd.borders(some, 2)[0].sharp


def test_it_says_when_it_cannot_tell(walled):
    one_place = attrs.evolve(walled, coordinates=dict.fromkeys(walled.sites, (50, 5)))
    for atlas, groups, why in (
        (attrs.evolve(walled, coordinates={}), 2, "without the sites' positions"),
        (one_place, 2, "without 6 different positions"),
        (walled, 60, "too few sites have neighbours"),
        (walled, 1, "one group"),
    ):
        borders = nd.borders(atlas, groups)
        assert len(borders) == 0
        assert why in borders.summary == str(borders)
    with pytest.raises(nd.UnknownNameError, match="site-1"):
        nd.borders(walled, {"site-1": "a", "site-02": "b"})
    with pytest.raises(nd.InputError):
        nd.borders(walled, ["site-01"])


def test_bulgarian_s_west_and_east_are_sharply_parted(shared):
    folder = shared / "atlases" / "bulgarian"
    (row,) = nd.borders(nd.read_atlas(folder / "forms.tsv", sites=folder / "sites.tsv"), 2)
    assert row.sharp
    assert row.low > 0.15


def test_the_command_leads_with_the_borders(walled, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    nd.write_atlas(walled, "forms.tsv", sites="sites.tsv")
    command = "analyse forms.tsv --sites sites.tsv --groups 2 --seed 3 --no-report --out out"
    assert main(command.split()) == 0
    out, borders = capsys.readouterr().out, nd.borders(walled, 2, seed=3)
    assert out.index(borders.summary) < out.index("60 sites in 2 groups")
    written = pd.read_csv("out/borders.tsv", sep="\t").to_dict("records")
    assert written == [pytest.approx(row) for row in borders.to_records()]
    shares = pd.read_csv("out/mixtures.tsv", sep="\t")
    assert (shares.share_1 + shares.share_2).tolist() == pytest.approx([1] * 60)
