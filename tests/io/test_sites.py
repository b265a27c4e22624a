import json
import zipfile

import pytest

import ncdialect as nd

FORMS = "\ta\nÉvolène\tp\nBex\tq\n"
AT = {"Évolène": (46.5, 7.5), "Bex": (-46.25, -7.0)}
KML = """<?xml version="1.0" encoding="{encoding}"?>
<kml {namespace}><Document><Folder>
<Placemark><name> Évolène </name><Point><coordinates>7.5,46.5,0</coordinates></Point></Placemark>
<Placemark><name>Bex</name><Point><coordinates> -7, -46.25 </coordinates></Point></Placemark>
<Placemark><name>Elsewhere</name><Point><coordinates>1,1</coordinates></Point></Placemark>
<Placemark><MultiGeometry><Polygon>
<innerBoundaryIs><LinearRing><coordinates>1,2 2,2 2,3</coordinates></LinearRing></innerBoundaryIs>
<outerBoundaryIs><LinearRing><coordinates>0,0 9,0 9,8</coordinates></LinearRing></outerBoundaryIs>
</Polygon><LineString><coordinates>0,1 2,3</coordinates></LineString></MultiGeometry></Placemark>
</Folder></Document></kml>"""
OUTLINE = nd.Outline(((((0, 0), (0, 9), (8, 9)), ((2, 1), (2, 2), (3, 2))),), (((1, 0), (3, 2)),))


@pytest.fixture
def read(save):
    return lambda text, name="sites.tsv", **more: nd.read_atlas(
        save(FORMS), save(text, name, **more)
    )


@pytest.mark.parametrize(
    "text",
    [
        "site\tlat\tlon\nÉvolène\t46.5\t7.5\nBex\t-46.25\t-7\nElsewhere\tNA\t\n",
        "Sites\n\nName;Longitude;Latitude\nE\u0301vole\u0300ne ;7,5;46,5\nBex;−7;-46,25\n",
        ',lat,long\nÉvolène,"46,5","7,5"\nBex,-46.25,-7.0\n',
        "id\tplace\tlat\tlng\n1\tÉvolène\t46°30'N\t7.5 E\n2\tBex\t46° 15′ 0″ S\tW7\n",
    ],
)
def test_site_tables(read, text):
    assert read(text).coordinates == AT


def test_a_workbook_of_forms_and_sites(workbook):
    forms = [["", "a"], ["Évolène", "p"], ["Bex", "q"]]
    path = workbook(Forms=forms, Sites=[["", "lat", "long"], *([s, *at] for s, at in AT.items())])
    assert nd.read_atlas(path, path, sheet="Forms").coordinates == AT


@pytest.mark.parametrize(
    "text",
    [
        "site,item,form,lat,lon,group\nÉvolène,a,p,46.5,7.5,x\nBex,a,q,-46.25,-7,\nBex,a,r,,,\n",
        "site,lat,long,group,a\nÉvolène,46.5,7.5,x,p\nBex,-46.25,-7,,q\n",
    ],
)
def test_a_table_of_forms_may_place_its_sites(save, text):
    atlas = nd.read_atlas(save(text))
    assert (atlas.items, atlas.coordinates, atlas.groups) == (("a",), AT, {"Évolène": "x"})


def test_items_called_long_and_lat_stay_items(save):
    assert nd.read_atlas(save("\tlat\tlong\nA\tlɑt\tlɔŋ\n")).items == ("lat", "long")


@pytest.mark.parametrize("namespace", ["", 'xmlns="http://earth.google.com/kml/2.2"'])
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_kml(read, namespace, encoding):
    text = KML.format(namespace=namespace, encoding=encoding)
    atlas = read(text, "map.kml", encoding=encoding)
    assert (atlas.coordinates, atlas.outline) == (AT, OUTLINE)


def test_a_kmz_map_with_a_table_of_groups(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "map.kmz", "w") as archive:
        archive.writestr("doc.kml", KML.format(namespace="", encoding="UTF-8"))
    groups = save("site,group\nÉvolène,east\nBex,west\n", "groups.csv")
    atlas = nd.read_atlas(save(FORMS), [groups, tmp_path / "map.kmz"])
    assert (atlas.coordinates, atlas.outline, atlas.groups["Bex"]) == (AT, OUTLINE, "west")


def test_geojson(read):
    shapes = [({"NAME": s, "group": 1}, "Point", at[::-1]) for s, at in AT.items()]
    shapes += [
        (None, "MultiPolygon", [[[p[::-1] for p in ring] for ring in OUTLINE.polygons[0]]]),
        ({}, "LineString", [[0, 1], [2, 3]]),
    ]
    features = [{"properties": p, "geometry": {"type": t, "coordinates": c}} for p, t, c in shapes]
    atlas = read(json.dumps({"features": [*features, {"geometry": None}]}), "map.geojson")
    assert (atlas.coordinates, atlas.outline, atlas.groups["Bex"]) == (AT, OUTLINE, "1")


def test_unmatched_names_come_with_the_nearest(read):
    with pytest.warns(nd.NcdialectWarning, match=r"'Évolène' \(nearest: 'Evolene'\)"):
        assert list(read("site,lat,lon\nSion,1,1\nEvolene,1,2\nBex,3,4\n").coordinates) == ["Bex"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.csv", "site,lat,lon\nBex,1,2\nÉvolène,91,2\n", "row 3, column 2: The latitude"),
        ("s.csv", "site,lat,lon\nBex,1,-181\n", "row 2, column 3: The longitude"),
        ("s.csv", "site,lat,lon\nBex,north,2\n", "row 2, column 2: 'north' is no latitude"),
        ("s.csv", "site,lat,lon\nBex,1,\n", "row 2, column 3: '' is no longitude"),
        ("s.csv", "site,lat,lon\nBex,1,5,2,5\n", "row 2, column 4: the row is ragged"),
        ("s.csv", "site,lat,lon\nBex,1,2\nBex,1,2\n", "row 3, column 1: duplicate site"),
        ("s.csv", "site,lat,Länge\nBex,1,2\n", "--column lon="),
        ("s.csv", "Bex,1,2\n", "needs a header"),
        ("s.csv", "site,lat,lon\nSion,1,2\n", "lacks 2 of the 2 sites"),
        ("s.kml", '<!DOCTYPE k [<!ENTITY a "b">]><kml>&a;</kml>', "entities"),
        ("s.kml", "<kml><Placemark></kml>", "line 1"),
        ("s.kml", "<kml/>", "no named point"),
        (
            "s.kml",
            KML.format(namespace="", encoding="UTF-8").replace("Elsewhere", "Bex"),
            "duplicate site 'Bex'",
        ),
        ("s.json", "[1]", "not a readable GeoJSON"),
        ("s.json", '{"type": "Point", "id": "Bex", "coordinates": [0, 99]}', "longitude first"),
    ],
)
def test_a_bad_site_file(read, name, text, message):
    with pytest.raises(nd.InputError, match=f"{name}.*{message}"):
        read(text, name)
