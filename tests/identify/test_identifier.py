import math
import pickle
import random

import attrs
import numpy as np
import pytest
from scipy.optimize import minimize

import ncdialect as nd
from ncdialect.identify.blends import _QUIRKS, _blend, foreign_rows

pytestmark = pytest.mark.filterwarnings("ignore:.*probabilities flatter")

ENGLISH = (
    "I went to the shop and then I saw my friend, so we had a cup of tea at her house. She told me "
    "that it was going to rain all day, but we did not mind. "
)
CYRILLIC = "Вчера ходих до магазина и там срещнах една стара приятелка, с която пихме чай. "


def kilometres(first, second):
    return nd.geographic_distances(nd.SiteMap({"a": first, "b": second}))["a", "b"]


def real(shared, name):
    folder = shared / "atlases" / name
    return nd.read_atlas(folder / "forms.tsv", sites=folder / "sites.tsv")


def gibberish(atlas, name="stranger"):
    rng = random.Random(0)
    return {name: {item: "".join(rng.choices("aeioupstkmn", k=5)) for item in atlas.items}}


def cells_of(atlas):
    return {site: {item: atlas.forms(site, item) for item in atlas.items} for site in atlas.sites}


@pytest.fixture(scope="module")
def atlas():
    return nd.simulate_atlas(n_sites=60, n_items=60, seed=1)


@pytest.fixture(scope="module")
def known(atlas):
    return atlas.without(sites=atlas.sites[::6])


@pytest.fixture(scope="module")
def new(atlas):
    return atlas.select(atlas.sites[::6])


@pytest.fixture(scope="module")
def norwegian(shared):
    texts = nd.read_texts(shared / "texts" / "norwegian")
    sites = nd.read_sites(shared / "texts" / "norwegian-sites.tsv")
    return {site: text.decode()[:6000] for site, text in list(texts.items())[::3]}, sites


@pytest.mark.parametrize("measure", [None, "levenshtein"])
def test_a_newcomer_gets_its_group_and_a_place(known, new, measure):
    origins = nd.Identifier(known, measure=measure).identify(new)
    assert list(origins) == list(new.sites)
    assert sum(origin.group == new.groups[site] for site, origin in origins.items()) >= 9
    for origin in origins.values():
        assert next(iter(origin.probabilities.items())) == (origin.group, origin.probability)
        assert math.fsum(origin.probabilities.values()) == pytest.approx(1)
        assert math.fsum(origin.places.values()) == pytest.approx(1)
        assert set(origin.places) == set(known.sites)
        assert pickle.loads(pickle.dumps(origin)) == origin


def test_real_sites_lie_within_their_radius_four_times_in_five(shared):
    atlas, inside, radii = real(shared, "bulgarian"), {}, {}
    placed = sorted(atlas.coordinates)
    identifier = nd.Identifier(atlas.select(placed[1::2]))
    for count in 10, 100:
        origins = identifier.identify(atlas.select(placed[::2], atlas.items[:count]))
        assert not any(origin.is_foreign for origin in origins.values())
        errors = [kilometres(atlas.coordinates[s], o.position) for s, o in origins.items()]
        radii[count] = np.array([origin.radius for origin in origins.values()])
        inside[count] = np.mean(errors <= radii[count])
    assert all(0.7 <= share <= 0.9 for share in inside.values()), inside
    assert (radii[10] > radii[100]).mean() > 0.95


def test_a_blend_is_the_nearest_that_an_optimiser_finds():
    points = np.random.default_rng(0).normal(size=(13, 20))
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    to_rows, between = squares[0, 1:], squares[1:, 1:]
    near, shares = _blend(to_rows[None], between)
    shrunk = between - _QUIRKS * between.mean() * np.eye(12)
    best = minimize(
        lambda w: w @ to_rows - w @ shrunk @ w / 2,
        np.full(12, 1 / 12),
        bounds=[(0, 1)] * 12,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert shares[0] == pytest.approx(best.x[near[0]], abs=0.01)


@pytest.mark.parametrize("measure", [None, "pmi_levenshtein"])
def test_an_answer_does_not_depend_on_the_others(known, new, measure):
    cells = cells_of(new.select(new.sites[:3])) | gibberish(new)
    cells["brief"] = dict(list(cells[new.sites[0]].items())[:8])
    identifier = nd.Identifier(known, measure=measure)
    together = identifier.identify(nd.Atlas.from_dict(cells))
    for name, row in cells.items():
        assert identifier.identify(nd.Atlas.from_dict({name: row})) == {name: together[name]}
    assert [name for name, origin in together.items() if origin.is_foreign] == ["stranger"]
    stranger = together["stranger"]
    assert (stranger.group, stranger.position, stranger.radius) == (None, None, None)
    assert stranger.probabilities == stranger.places == {}


def test_the_groups_are_those_given_or_the_datas_or_the_rows(known, new):
    sides = {
        site: int(lon > np.median([*known.coordinates.values()], 0)[1])
        for site, (_, lon) in known.coordinates.items()
    }
    first = new.select(new.sites[:1])
    (origin,) = nd.Identifier(known, groups=sides).identify(first).values()
    assert set(origin.probabilities) == {0, 1}
    bare = attrs.evolve(known, groups={}, coordinates={})
    with pytest.warns(nd.NcdialectWarning, match="flatter"):
        (origin,) = nd.Identifier(bare).identify(known.select(["site-02"])).values()
    assert (origin.group, origin.position, origin.radius, origin.places) == (
        "site-02",
        None,
        None,
        {},
    )
    check = nd.Identifier(bare).check()
    assert (check.accuracy, check.median_error) == (None, None)
    assert "flatter" in str(check)


def test_a_model_and_the_order_of_the_rows_change_nothing(known, new):
    usual = nd.Identifier(known).identify(new)
    for other in nd.fit(known), known.select(known.sites[::-1]):
        for site, origin in nd.Identifier(other).identify(new).items():
            assert origin.position == pytest.approx(usual[site].position)
            assert origin.probabilities == pytest.approx(usual[site].probabilities)


@pytest.mark.filterwarnings("ignore:Only one")
def test_ties_on_a_short_list_do_not_go_by_the_order_of_the_rows(known, new):
    known, brief = attrs.evolve(known, groups={}), new.select(items=new.items[:3])
    turned = known.select(known.sites[::-1])
    assert nd.Identifier(known).identify(brief) == nd.Identifier(turned).identify(brief)


def test_a_lone_speakers_capitals_and_apostrophes_are_read_as_the_known_sites_show(known, new):
    def typed(atlas, write):
        cells = {s: {i: [*map(write, f)] for i, f in r.items()} for s, r in cells_of(atlas).items()}
        return nd.Atlas.from_dict(cells, coordinates=atlas.coordinates, groups=atlas.groups)

    identifier, one = nd.Identifier(typed(known, "{}ˈa".format)), new.select(new.sites[:1])
    habit = typed(one, lambda form: f"{form}'a".capitalize())
    assert identifier.identify(habit) == identifier.identify(typed(one, "{}ˈa".format))


def test_the_date_line_is_no_obstacle(known, new):
    east = 180 - np.median([lon for _, lon in known.coordinates.values()])
    moved = {site: (lat, lon + east) for site, (lat, lon) in known.coordinates.items()}
    usual = nd.Identifier(known).identify(new)
    for site, origin in nd.Identifier(attrs.evolve(known, coordinates=moved)).identify(new).items():
        lat, lon = usual[site].position
        assert kilometres(origin.position, (lat, lon + east)) < 0.01


def test_the_check_finds_swapped_coordinates(shared):
    atlas = real(shared, "swiss-french")
    clean = nd.Identifier(atlas).check()
    by_latitude = sorted(atlas.coordinates, key=atlas.coordinates.get)
    ends = by_latitude[0], by_latitude[-1]
    swapped = {
        **atlas.coordinates,
        **dict(zip(ends, map(atlas.coordinates.get, ends[::-1]), strict=True)),
    }
    check = nd.Identifier(attrs.evolve(atlas, coordinates=swapped)).check()
    assert {misfit.site for misfit in check.misfits[:2]} == set(ends)
    assert ends[0] in str(check)
    assert not clean.misfits
    assert clean.accuracy > 0.8
    assert clean.median_error == np.median(list(clean.errors.values())) < 15


def test_a_speakers_neighbours_at_home_do_not_flatter_the_radius(known):
    twins = {f"{site}/{n}": row for site, row in cells_of(known).items() for n in "ab"}
    speakers = nd.Atlas.from_dict(
        twins,
        coordinates={row: known.coordinates[row[:-2]] for row in twins},
        attributes={row: {"site": row[:-2]} for row in twins},
    )
    alone = nd.Identifier(known).check().median_error
    assert nd.Identifier(speakers).check().median_error == pytest.approx(alone, rel=0.3)


def test_categories(known, new):
    known, new = (attrs.evolve(atlas, notation="categorical") for atlas in (known, new))
    cells = cells_of(new) | gibberish(new)
    origins = nd.Identifier(known).identify(nd.Atlas.from_dict(cells, notation="categorical"))
    assert origins.pop("stranger").is_foreign
    assert sum(origin.group == new.groups[site] for site, origin in origins.items()) >= 8


def test_single_utterances_of_unseen_speakers(shared):
    folder = shared / "texts" / "swiss-german"
    lines = (folder / "dev.tsv").read_text("utf-8").splitlines()[1::5]
    dialects, utterances = zip(*(line.split("\t") for line in lines), strict=True)
    identifier = nd.Identifier(nd.read_texts(folder / "train.tsv"))
    with pytest.warns(nd.NcdialectWarning, match="flatter"):
        origins = list(identifier.identify(dict(enumerate(utterances))).values())
    assert np.mean([o.group == own for o, own in zip(origins, dialects, strict=True)]) > 0.6
    assert identifier.identify({"alone": utterances[7].upper() + "!"})["alone"] == origins[7]
    long = " ".join(text for text, own in zip(utterances, dialects, strict=True) if own == "BE")
    assert identifier.identify({"long": long})["long"].probabilities["BE"] > 0.95


def test_other_languages_are_foreign_at_any_length(norwegian):
    texts, sites = norwegian
    own = {site: texts[site] for site in list(texts)[::7]}
    identifier = nd.Identifier({s: texts[s] for s in texts if s not in own}, sites=sites)
    newcomers = own | {"english": ENGLISH * 50, "cyrillic": CYRILLIC * 90}
    for length in 60, 6000:
        origins = identifier.identify({name: text[:length] for name, text in newcomers.items()})
        assert [name for name in origins if origins[name].is_foreign] == ["english", "cyrillic"]
        assert all(origins[site].radius for site in own)


def test_a_foreign_text_among_the_known_vouches_for_no_other(norwegian):
    texts, sites = norwegian
    with pytest.warns(nd.NcdialectWarning, match="foreign to the others: 'english'"):
        identifier = nd.Identifier(texts | {"english": ENGLISH * 40}, sites=sites)
    assert identifier.identify({"more": ENGLISH * 30})["more"].is_foreign


def test_an_analysis_sets_foreign_texts_aside(norwegian):
    texts, _ = norwegian
    mixed = texts | {"english": ENGLISH * 40, "more english": ENGLISH * 30, "bg": CYRILLIC * 60}
    with pytest.warns(nd.NcdialectWarning, match="foreign.*'english', 'more english', 'bg'"):
        analysis = nd.analyse(mixed)
    assert analysis.matrix == nd.analyse(texts).matrix
    assert analysis.foreign == analysis.set_aside == ("english", "more english", "bg")
    assert [row.group for row in analysis.placements] == [None] * 3
    assert "bg" in nd.analyse(mixed, keep_sparse=True).groups
    (row,) = nd.analyse(texts | {"english": ENGLISH * 40}, reference="english").placements
    assert row.group is None
    assert nd.analyse(texts, reference="Alvdal").placements[0].group


def test_a_foreign_reference_or_sparse_site_joins_no_group(known, new):
    strange = gibberish(known)["stranger"]
    cells = cells_of(known) | {"stranger": strange, "few": dict(list(strange.items())[:20])}
    cells["native"] = dict(list(cells_of(new)[new.sites[0]].items())[:20])
    with pytest.warns(nd.NcdialectWarning, match="too sparse"):
        analysis = nd.analyse(nd.Atlas.from_dict(cells), reference="stranger")
    assert analysis.foreign == ("stranger", "few")
    assert [row.site for row in analysis.placements if row.group] == ["native"]


def test_what_is_foreign_does_not_go_by_the_order_of_the_rows(known, monkeypatch):
    monkeypatch.setattr("ncdialect.identify.known._MOST_TRIALS", 3)  # so the trials are a sample
    steps = np.linspace(0, 0.3, 31)
    words = dict.fromkeys(known.items[:10], "жби")
    new = nd.Atlas.from_dict({f"{far:.2f}": words for far in steps})
    distances = np.outer(steps, np.ones(len(known.sites)))
    first, *others = (
        foreign_rows(nd.fit_measure(known.select(sites), "levenshtein"), new, distances)
        for sites in (known.sites, known.sites[::-1], np.roll(known.sites, 7))
    )
    assert 0 < len(first) < len(steps)
    assert others == [first, first]


def test_a_far_but_related_language_is_not_foreign(shared):
    atlas = real(shared, "japonic")
    islands = [site for site, group in atlas.groups.items() if "Ry" in group]
    origins = nd.Identifier(atlas.without(sites=islands)).identify(atlas.select(islands))
    assert [origin.is_foreign for origin in origins.values()] == [False] * 10


def test_what_cannot_be_identified_is_refused(known, new):
    texts, _ = nd.simulate_texts(4, 100)
    lost = nd.Atlas.from_dict(gibberish(known) | {"lost": {"moon": "luna"}})
    for call, message in [
        (lambda: nd.Identifier(known.select(["site-02"])), "two or more"),
        (lambda: nd.Identifier(known, groups={"Atlantis": 1}), "no group to any"),
        (lambda: nd.Identifier(known).identify(texts), "must be an Atlas"),
        (lambda: nd.Identifier(texts).identify(new), "must be texts"),
        (lambda: nd.Identifier(texts).identify("a bare string"), "must be texts"),
        (lambda: nd.Identifier(texts).identify({"dots": "…"}), "'dots' is empty"),
    ]:
        with pytest.raises(nd.InputError, match=message):
            call()
    with pytest.warns(match="lack 'moon'"), pytest.raises(nd.InputError, match="'lost' has none"):
        nd.Identifier(known).identify(lost)


def test_texts_may_come_in_a_series_or_a_list():
    pd = pytest.importorskip("pandas")
    simulated, sites = nd.simulate_texts(8, 300)
    texts = {site: text.decode() for site, text in simulated.items()}
    groups = {site: number % 2 for number, site in enumerate(texts)}
    identifier = nd.Identifier(pd.Series(texts), sites=sites, groups=groups)
    expected = nd.Identifier(texts, sites=sites, groups=groups).identify(texts)
    assert identifier.identify(pd.Series(texts)) == expected
    assert identifier.identify([]) == {}
    assert [*identifier.identify([*texts.values()]).values()] == [*expected.values()]
    assert (
        nd.analyse(pd.Series(texts)).matrix == nd.distances(pd.Series(texts)) == nd.distances(texts)
    )


def test_rows_at_one_position_do_not_give_it_away():
    atlas = nd.simulate_atlas(30, 40)
    sites = {f"{site} {speaker}": site for site in atlas.sites for speaker in "ab"}
    twice = nd.Atlas.from_dict(
        {
            row: {item: atlas.forms(site, item) for item in atlas.items}
            for row, site in sites.items()
        },
        coordinates={row: atlas.coordinates[site] for row, site in sites.items()},
    )
    expected = nd.Identifier(atlas).check().median_error
    assert nd.Identifier(twice).check().median_error == pytest.approx(expected, rel=0.3)


def test_a_slip_in_a_group_s_site_is_refused_and_a_newcomer_s_group_is_not():
    atlas = nd.simulate_atlas(12, 30)
    known, groups = atlas.without(sites=["site-07"]), dict(atlas.groups)
    slip = {"Site-01": groups.pop("site-01")}
    assert nd.Identifier(known, groups=groups).identify(atlas.select(["site-07"]))["site-07"].group
    with pytest.raises(nd.UnknownNameError, match="Did you mean 'site-01'"):
        nd.Identifier(known, groups=groups | slip)


def test_a_byte_compressor_calls_no_bulgarian_village_foreign(shared):
    atlas = nd.read_atlas(shared / "atlases/bulgarian/forms.tsv")
    atlas = atlas.select(atlas.sites[::9][:20], atlas.items[:80])
    assert not nd.analyse(atlas, compressor="zstd", reference="Svirkovo (harm)").foreign
