"""Real files as their makers saved them, against the same data in a plain long table."""

from collections import Counter

import numpy as np
import pytest

import ncdialect as nd


def plain_rows(shared, name):
    lines = (shared / "atlases" / name / "forms.tsv").read_text("utf-8").splitlines()[1:]
    return [tuple(line.split("\t")) for line in lines]


def rows_of(atlas):
    return [tuple(record.values()) for record in atlas.to_records()]


@pytest.mark.parametrize(
    "name",
    ["bulgarian", "dutch", "mixtec", "pennsylvania", "sinitic", "sui", "swiss-french", "tuscan"],
)
def test_forms_stay_as_typed(shared, name):
    folder = shared / "atlases" / name
    atlas = nd.read_atlas(folder / "forms.tsv", folder / "sites.tsv")
    assert [row[2:] for row in rows_of(atlas)] == [row[2:] for row in plain_rows(shared, name)]


@pytest.mark.parametrize("name", ["Nederlands-ipa.txt", "Nederlands-ipa.u16"])
def test_gabmap(shared, name):
    folder = shared / "formats/gabmap"
    atlas = nd.read_atlas(folder / name, folder / "Nederlands.kml")
    expected = Counter((site, form) for site, _, form in plain_rows(shared, "dutch"))
    assert Counter((site, form) for site, _, form in rows_of(atlas)) == expected
    assert atlas.coordinates["Den Burg"] == pytest.approx((53.0473, 4.79493))
    assert (len(atlas.outline.polygons), len(atlas.outline.borders)) == (7, 4)


def test_gabmap_in_xsampa_and_norwegian(shared):
    folder = shared / "formats/gabmap"
    with pytest.warns(nd.NcdialectWarning, match="X-SAMPA"):
        atlas = nd.read_atlas(folder / "Nederlands-xsampa.txt")
    assert np.array_equal(atlas.counts, nd.read_atlas(folder / "Nederlands-ipa.txt").counts)
    assert nd.read_atlas(folder / "Nordavinden-08.txt").counts.shape == (8, 58)


def test_the_german_map_has_every_site_of_its_matrix(shared):
    folder = shared / "formats/gabmap"
    matrix = nd.read_matrix(folder / "Germany.differences.txt")
    assert matrix["Aachen", "Adorf"] == 0.221022
    assert len(nd.read_sites(folder / "Germany.kml", matrix.labels).coordinates) == 186


def test_led_a(shared):
    folder = shared / "formats/excel"
    atlas = nd.read_atlas(folder / "DutchRND050.xlsx", folder / "DutchRND050_GeoHack.xlsx")
    assert (atlas.counts.shape, len(atlas.coordinates)) == ((51, 166), 51)
    assert atlas.forms("SD", "vriend") == ("vrint", "vʀint")


def test_the_site_file_or_the_forms_show_items_in_rows(shared):
    path, sites = shared / "formats/tuscan-items-in-rows.csv", shared / "atlases/tuscan/sites.tsv"
    expected = Counter((site, form) for site, _, form in plain_rows(shared, "tuscan"))
    assert Counter((s, form) for s, _, form in rows_of(nd.read_atlas(path, sites))) == expected
    assert nd.read_atlas(path).reading.layout == "items-in-rows"


def test_r_leaves_missing_forms_unquoted(shared):
    atlas = nd.read_atlas(shared / "formats/written-by-r.csv")
    assert rows_of(atlas) == [("A", "hand", "ha"), ("B", "foot", "fu")]


def test_the_codes_of_the_finnish_atlas_are_categories(shared):
    atlas = nd.read_atlas(shared / "special/finnish-codes/forms.tsv")
    assert (atlas.notation.name, atlas.reading.tidyings) == ("categorical", ())


@pytest.mark.parametrize("name", ["cldf", "cldf/cldf-metadata.json", "lingpy/sinitic.tsv"])
def test_word_lists(shared, name):
    atlas = nd.read_atlas(shared / "formats" / name)
    assert atlas.counts.shape == (19, 203)
    assert atlas.segments("Beijing", "vomit") == (("tʰ", "u", "⁵¹"),)
    assert len(atlas.variants) == len(plain_rows(shared, "sinitic"))
    assert len(atlas.coordinates) == (19 if "cldf" in name else 0)


def test_matrices_of_l04_and_complearn(shared):
    sui = nd.read_matrix(shared / "reference/sui-levenshtein.dif")
    assert sui["TingpaiWesternSandong", "ZhongheCentralSandong"] == 0.3011
    mammals = nd.read_matrix(shared / "reference/mammals-matrix.txt")
    assert (len(mammals), mammals["indianRhinoceros", "orangutan"]) == (34, 0.928386)
