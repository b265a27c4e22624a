"""Tables as R and pandas write them, and others that are easy to misread."""

import pytest

import ncdialect as nd

WIDE = "site,house,dog\nA,hus,hɔnt\nB,hys,hunt\n"


@pytest.mark.parametrize(
    "text",
    [
        '"site"\t"house"\t"dog"\n"1"\t"A"\t"hus"\t"hɔnt"\n"2"\t"B"\t"hys"\t"hunt"\n',
        "site,item,form\n1,A,house,hus\n2,A,dog,hɔnt\n3,B,house,hys\n4,B,dog,hunt\n",
        "Unnamed: 0,site,house,dog\n0,A,hus,hɔnt\n1,B,hys,hunt\n",
        ",Unnamed: 0,site,house,dog\n0,0,A,hus,hɔnt\n1,1,B,hys,hunt\n",
    ],
)
def test_row_numbers_are_skipped(save, text):
    assert nd.read_atlas(save(text)) == nd.read_atlas(save(WIDE, "clean.csv"))


@pytest.mark.parametrize("header", ['"","Ort","lat","lon"', '"Ort","lat","lon"'])
def test_row_numbers_are_no_site_names(save, header):
    sites = save(f'{header}\n"1","A",50,4\n"2","B",NA,NA\n', "sites.csv")
    assert nd.read_atlas(save(WIDE), sites).coordinates == {"A": (50, 4)}


def test_a_bare_na_among_quoted_words_is_missing(save):
    atlas = nd.read_atlas(save('"","house","dog"\n"A","NA",NA\n"B",NA,"hunt"\n'))
    assert [(r["site"], r["form"]) for r in atlas.to_records()] == [("A", "NA"), ("B", "hunt")]


def test_na_for_many_items_is_missing(save):
    atlas = nd.read_atlas(save("site,a,b,c\nA,NA,NA,kat\nB,hus,hunt,NA\n"))
    assert set(atlas.variants.forms) == {"kat", "hus", "hunt"}


@pytest.mark.parametrize("none", ["NA", "-", "?", "nan"])
def test_a_placeholder_is_no_group(save, none):
    sites = save(f"site,group\nA,{none}\nB,west\n", "sites.csv")
    assert nd.read_atlas(save(WIDE), sites).groups == {"B": "west"}


@pytest.mark.parametrize(
    "text",
    [
        '\ta\tb\nA\t"hy:s\t"hOnt\nB\th@s"\thUr\\\n',
        'site,a,b\nA,"hy:s,"hOnt\nB,h@s",hUr\\\n',
        '"a"\t"b"\n"A"\t"\\"hy:s"\t"\\"hOnt"\n"B"\t"h@s\\""\t"hUr\\"\n',
    ],
)
def test_stress_marks_stay_in_their_cells(save, text):
    atlas = nd.read_atlas(save(text), notation="xsampa")
    assert [form for site in "AB" for item in "ab" for form in atlas.forms(site, item)] == [
        '"hy:s',
        '"hOnt',
        'h@s"',
        "hUr\\",
    ]


@pytest.mark.parametrize(
    "text",
    [",Ort,dog\n0,Aalst,hɔnt\n1,Bree,hunt\n", "cat,dog,Ort,village\nkat,a,b,Aalst\nkɑt,a,b,Bree\n"],
)
def test_site_names_are_found_in_a_later_column(save, text):
    assert nd.read_atlas(save(text)).sites == ("Aalst", "Bree")


@pytest.mark.parametrize("sites", [None, "sites.csv"])
def test_a_group_that_is_really_named_na_reads_back(tmp_path, sites):
    atlas = nd.Atlas.from_dict({"A": {"dog": "hont"}}, groups={"A": "NA"})
    sites = sites and tmp_path / sites
    assert nd.read_atlas(nd.write_atlas(atlas, tmp_path / "a.tsv", sites=sites), sites) == atlas


def test_a_slip_in_a_group_is_named(save):
    with pytest.warns(nd.NcdialectWarning, match="'west' and 'West.' were read as two groups"):
        nd.read_atlas(save(WIDE), save("site,group\nA,west\nB,West.\n", "sites.csv"))


def test_forms_do_not_stand_in_for_an_empty_site_column(save):
    with pytest.raises(nd.InputError, match="row 2, column 1: the site has no name"):
        nd.read_atlas(save("site,house,dog\n,hus,hɔnt\n,hys,hunt\n"))


def test_distances_are_no_forms(save):
    with pytest.raises(nd.InputError, match="read_matrix"):
        nd.read_atlas(save("\tA\tB\nA\t0\t0.5\nB\t0.5\t0\n"))
