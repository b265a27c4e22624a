"""What a row of the matrix is: a site, a speaker, or any columns together."""

from contextlib import nullcontext

import pandas as pd
import pytest
from typed_tables import LATER, SPEAKERS, text

import ncdialect as nd


def melted(rows):
    header, *lines = rows
    cells = ([*line[:-2], header[c], line[c]] for line in lines for c in (-2, -1))
    return [[*header[:-2], "item", "form"], *cells]


@pytest.fixture(params=[list, melted], ids=["wide", "long"])
def read(request, save):
    return lambda rows, *sites, **options: nd.read_atlas(
        save(text(request.param(rows))), *sites, **options
    )


def test_speakers_are_pooled_with_equal_weight(read):
    atlas = read(SPEAKERS)
    assert sorted(atlas.forms("Arvo", "hand")) == sorted(["kətu"] * 3 + ["katu", "kotu", "kitu"])
    assert "Pooled 3 speakers, by 'informant', in 2 rows" in str(atlas.reading)
    assert atlas.attributes["Arvo"] == {"year": "1950"}
    assert atlas.coordinates == {"Arvo": (52.1, 5.1), "Elm": (51, 6)}


def test_counts_weigh_only_within_a_speaker(save):
    rows = "site,speaker,item,form,n\nA,1,x,pa,900\nA,1,x,ba,300\nA,2,x,fa,2\n"
    assert sorted(nd.read_atlas(save(rows)).forms("A", "x")) == ["ba"] + ["fa"] * 4 + ["pa"] * 3


def test_numbers_that_describe_a_speaker_are_no_counts(read):
    rows = [[*SPEAKERS[0][:2], "ikä", *SPEAKERS[0][3:]], *SPEAKERS[1:]]
    assert read(rows, by="speaker").attributes["Arvo 2"]["ikä"] == "25"


def test_a_row_may_be_a_speaker(read, save):
    sites = save("site,group,canton\nArvo,north,VD\nElm,south,VS\n", "sites.csv")
    atlas = read(SPEAKERS, sites, by="speaker")
    assert atlas.sites == ("Arvo 1", "Arvo 2", "Elm 1")
    assert atlas.attributes["Arvo 2"] == {
        "informant": "2", "age": "25", "year": "1950", "site": "Arvo", "canton": "VD"
    }  # fmt: skip
    assert (atlas.coordinates["Arvo 2"], atlas.groups["Arvo 2"]) == ((52.1, 5.1), "north")


def test_several_periods_at_one_site_need_a_choice(read):
    with pytest.raises(nd.InputError, match=r"'Arvo' has forms for '1950', '2020'.*periods"):
        read([*SPEAKERS, LATER])
    atlas = read([*SPEAKERS, LATER], by=["site", "year"])
    assert atlas.sites == ("Arvo 1950", "Elm 1951", "Arvo 2020")
    assert atlas.forms("Arvo 2020", "hand") == ("kat",)
    assert len(atlas.forms("Arvo 1950", "hand")) == 6
    assert len(read([*SPEAKERS, LATER], by="site").forms("Arvo", "hand")) == 9
    assert len(read([*SPEAKERS, LATER], by="speaker").sites) == 4


def test_rows_may_span_sites(read):
    rows = [
        [row[0], generation, *row[4:]]
        for row, generation in zip(SPEAKERS, ["generation", "old", "young", "old"], strict=True)
    ]
    atlas = read(rows, by="generation")
    assert (atlas.sites, list(atlas.coordinates)) == (("old", "young"), ["young"])
    assert len(read(rows).forms("Arvo", "hand")) == 6


@pytest.mark.parametrize("header", ["district", "Kreis", "lat"])
def test_two_places_of_one_name_are_never_merged(read, header):
    rows = [
        ["site", header, "lon", "hand", "moon"],
        ["Arvo", "51", "5", "kətu", "mɔn"],
        ["Arvo", "53", "5", "tɛsɛ", "mɛn"],
    ]
    with pytest.raises(nd.InputError, match="places of one name"):
        read(rows)
    assert read(rows, by=["site", header]).sites == ("Arvo 51", "Arvo 53")


@pytest.mark.parametrize("layout", ["long", "sites-in-rows"])
def test_attributes_survive_selecting_and_writing(read, tmp_path, layout):
    atlas = read([*SPEAKERS, LATER], by="speaker")
    kept = atlas.select(items="hand").without("Elm 1")
    assert kept.attributes == {site: atlas.attributes[site] for site in kept.sites}
    sites = None if layout == "long" else tmp_path / "places.csv"
    again = nd.read_atlas(
        nd.write_atlas(kept, tmp_path / "out.csv", layout=layout, sites=sites), sites
    )
    assert (again, again.attributes) == (kept, kept.attributes)


def test_a_data_frame_holds_all_that_is_known(read):
    atlas = read(SPEAKERS, by="speaker")
    frame = atlas.to_pandas()
    assert list(frame.columns[:5]) == ["site", "item", "form", "lat", "lon"]
    again = nd.Atlas.from_pandas(frame)
    assert (again, again.attributes) == (atlas, atlas.attributes)
    with pytest.raises(nd.InputError, match="places of one name"):
        nd.Atlas.from_pandas(frame.assign(lat=range(len(frame))))


def test_a_wide_frame_may_have_positions():
    frame = pd.DataFrame({"Lat": [52.1], "Lon": [5.1], "hand": ["kətu"]}, index=["Arvo"])
    atlas = nd.Atlas.from_pandas(frame)
    assert (atlas.items, atlas.coordinates) == (("hand",), {"Arvo": (52.1, 5.1)})


def test_the_speakers_of_central_asia(shared):
    files = [shared / "special/central-asia-speakers" / name for name in ("forms.tsv", "sites.tsv")]
    villages, speakers = nd.read_atlas(*files), nd.read_atlas(*files, by="speaker")
    assert (len(villages.sites), len(speakers.sites)) == (28, 88)
    homes = {speaker: speakers.attributes[speaker]["site"] for speaker in speakers.sites}
    assert speakers.groups == {speaker: villages.groups[home] for speaker, home in homes.items()}


@pytest.mark.parametrize(
    ("second", "expected"), [((0, 0), (52.1, 5.1)), ((52.12, 5.14), (52.11, 5.12))]
)
def test_a_village_lies_among_those_speakers_whose_position_is_known(save, second, expected):
    rows = [list(row) for row in SPEAKERS]
    rows[2][4:6] = second
    with nullcontext() if any(second) else pytest.warns(nd.NcdialectWarning, match="at 0, 0"):
        atlas = nd.read_atlas(save(text(rows)))
    assert atlas.coordinates["Arvo"] == pytest.approx(expected)


def test_rows_may_be_chosen_by_a_column_of_the_site_file(save):
    forms = save("site,hand\nArvo,pa\nBrill,ba\nElm,fa\n")
    sites = save("site,dialect,canton\nARVO,n,Uri\nBrill,n,Zug\nElm,s,Zug\n", "sites.csv")
    assert nd.read_atlas(forms, sites, by="canton").forms("Zug", "hand") == ("ba", "fa")
    for name in "group", "dialect":
        assert nd.read_atlas(forms, sites, by=name).sites == ("n", "s")
    namesake = save("site,canton\nArvo,Elm\nBrill,Elm\nElm,Elm\n", "s.csv")
    assert nd.read_atlas(forms, namesake, by="canton").sites == ("Elm",)
    with pytest.raises(nd.InputError, match="none is given for 'Elm'"):
        nd.read_atlas(forms, save("site,canton\nArvo,Uri\nBrill,Zug\nElm,\n", "s.csv"), by="canton")


def test_rows_of_a_cldf_dataset_may_be_speakers_or_families(save):
    save("ID,Name,Latitude,Longitude,Family\na,Arvo,52,5,F\nb,Elm,53,6,F\n", "set/languages.csv")
    rows = "1,a,hand,pa,Ann\n2,a,hand,ba,Bo\n3,b,hand,fa,Cy\n"
    folder = save("ID,Language_ID,Parameter_ID,Form,Consultant\n" + rows, "set/forms.csv").parent
    speakers = nd.read_atlas(folder, by="speaker")
    assert speakers.coordinates == {"Ann": (52, 5), "Bo": (52, 5), "Cy": (53, 6)}
    assert speakers.attributes["Cy"]["site"] == "Elm"
    assert nd.read_atlas(folder, by="Family").forms("F", "hand") == ("pa", "ba", "fa")


def test_a_village_on_the_date_line_stays_there(read):
    rows = [
        ["site", "speaker", "lat", "lon", "hand", "moon"],
        ["Waiyevo", "1", "-16.79", "179.99E", "liŋa", "vula"],
        ["Waiyevo", "2", "-16.79", "179.93W", "liŋa", "βula"],
        ["Suva", "1", "-18.1", "178.4E", "liɡa", "vula"],
    ]
    assert read(rows).coordinates["Waiyevo"] == pytest.approx((-16.79, -179.97))
