"""Known sites that lack items, positions or groups, and newcomers in another spelling."""

import attrs
import numpy as np
import pytest

import ncdialect as nd


@pytest.fixture(scope="module")
def survey():
    """Return known sites, newcomers from one region, and newcomers from the others."""
    atlas = nd.simulate_atlas(160, 60, seed=3, missing=0)
    new = atlas.select(atlas.sites[::4])
    inside = [site for site in new.sites if new.groups[site] == "region-1"]
    return atlas.without(new.sites), new.select(inside), new.without(inside)


def test_a_region_with_a_shorter_list_keeps_its_speakers(survey):
    known, inside, _ = survey
    short = known.items[:36]
    rows = [
        r for r in known.to_records() if r["item"] in short or known.groups[r["site"]] != "region-1"
    ]
    identifier = nd.Identifier(nd.Atlas.from_records(rows), groups=known.groups)
    origins = identifier.identify(inside.select(items=known.items[27:47]))
    assert np.mean([origin.group == "region-1" for origin in origins.values()]) > 0.8


def test_speakers_like_the_sites_without_a_group_get_no_sure_one(shared):
    folder = shared / "atlases" / "german"
    atlas = nd.read_atlas(folder / "forms.tsv", sites=folder / "sites.tsv")
    labelled = "Nordniederdeutsch", "Ostfränkisch", "Westfälisch"
    groups = {site: group for site, group in atlas.groups.items() if group in labelled}
    new = atlas.sites[::4]
    origins = nd.Identifier(atlas.without(new), groups=groups).identify(atlas.select(new))
    strangers = [origin.probability for site, origin in origins.items() if site not in groups]
    assert np.mean(np.array(strangers) > 0.9) < 0.25
    assert all(origins[site].group == groups[site] for site in new if site in groups)


def test_speakers_like_the_sites_without_a_position_get_a_wide_radius(survey):
    known, inside, outside = survey
    placed = {s: at for s, at in known.coordinates.items() if known.groups[s] != "region-1"}
    identifier = nd.Identifier(attrs.evolve(known, coordinates=placed))
    far, near = ([o.radius for o in identifier.identify(new).values()] for new in (inside, outside))
    assert np.median(far) > 4 * np.median(near)


def test_another_spelling_of_a_letter_is_not_foreign(shared):
    texts = nd.read_texts(shared / "texts" / "norwegian")
    sites = nd.read_sites(shared / "texts" / "norwegian-sites.tsv", texts.labels)
    new, spelling = texts.labels[::10], str.maketrans({"å": "aa"})
    known = texts.subset([label for label in texts.labels if label not in new])
    passages = [" ".join(texts[site].decode().split()[200:650]).translate(spelling) for site in new]
    english = (
        "We walked down to the harbour while the boats were coming home with their fish. " * 12
    )
    *natives, stranger = nd.Identifier(known, sites=sites).identify([*passages, english]).values()
    assert not any(origin.is_foreign for origin in natives)
    assert stranger.is_foreign
