import json
import random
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
    with pytest.warns(nd.NcdialectWarning, match=r"'Évolène' \(nearest: 'Evolen'\)"):
        assert list(read("site,lat,lon\nSion,1,1\nEvolen,1,2\nBex,3,4\n").coordinates) == ["Bex"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.csv", "site,lat,lon\nBex,1,2\nÉvolène,91,2\n", "row 3, column 2: The latitude"),
        ("s.csv", "site,lat,lon\nBex,1,-181\n", "row 2, column 3: The longitude"),
        ("s.csv", "site,lat,lon\nBex,north,2\n", "row 2, column 2: 'north' is no latitude"),
        ("s.csv", "site,lat,lon\nBex,1,\n", "row 2, column 3: '' is no longitude"),
        ("s.csv", "site,lat,lon\nBex,1,5,2,5\n", "row 2, column 4: the row is ragged"),
        ("s.csv", "site,lat,lon\nBex,1,2\nBex,1,2\n", "row 3, column 1: duplicate site"),
        ("s.csv", "site,lat,lon\nBex,50°75',2\n", "row 2, column 2: .*under 60"),
        ("s.csv", "site,lat,lon\nBex,50.5°15',2\n", "only the last part"),
        ("s.csv", "site,lat,lon\nBex,7 5,2\n", "'7 5' is no latitude"),
        ("s.csv", "site,lat,lon\nBex,N 7 S,2\n", "is no latitude"),
        ("s.csv", "site,lat,lon\nBex,1,361\n", "The longitude"),
        ("s.csv", "site,y,x\nBex,1122000,2567000\n", "projected"),
        ("s.csv", "site,Φ,Λ\nBex,46.2,7.1\n", "no column lat or lon"),
        ("s.csv", "site,lat,Λ\nBex,1,2\n", "no column lon"),
        ("s.csv", "Bex,1,2\n", "needs a header"),
        ("s.csv", "site,Latitude (S),Longitude (W)\nBex,12.7,74.8\n", "lacks its hemisphere"),
        ("s.csv", "site,lat,NS,lon,EW\nBex,12.7,N,74.8,W\n", "'lon' lacks its hemisphere"),
        ("s.csv", "site,lat deg,lat min,lon deg,lon min\nBex,12,45,74,52\n", "its minutes"),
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


@pytest.mark.parametrize(
    ("lat", "lon", "expected"),
    [
        ("7 5 N", "7 30 36 W", (7 + 5 / 60, -7.51)),
        ("S 7:30", "7° 30.6′ E", (-7.5, 7.51)),
        ("-0°30'", "352.9", (-0.5, -7.1)),
        ("42°30", "-180.0002", (42.5, -180)),
        ("42.5°", "180.0002", (42.5, 180)),
    ],
)
def test_degrees(save, lat, lon, expected):
    sites = nd.read_sites(save(f"site\tlat\tlon\nBex\t{lat}\t{lon}\n"))
    assert sites.coordinates["Bex"] == pytest.approx(expected)


def test_names_match_apart_from_case_and_accents_where_that_is_certain(save):
    path = save("site,group\nTROMSO,a\nbar,b\nbär,c\nLódz,d\nLodź,e\n")
    groups = nd.read_sites(path, ["Tromsø", "Bar", "Bär"]).groups
    assert groups == {"Tromsø": "a", "Bar": "b", "Bär": "c"}
    for doubtful in ["Łódź"], ["Tromsø", "Tromsö"]:
        with pytest.warns(nd.NcdialectWarning, match=f"lacks.*{doubtful[0]}"):
            assert nd.read_sites(path, ["bar", *doubtful]).groups == {"bar": "b"}


def test_repeats_and_faults_of_unwanted_names_do_no_harm(read):
    text = "site,lat,lon\nAu,1,1\nÉvolène,46.5,7.5\nAu,2,2\nBex,-46.25,-7\nSum,231,?\n"
    assert read(text).coordinates == AT


def test_other_columns_are_attributes_and_files_combine(save):
    first = save("name,lat,lon,year,\nBex,46,7,1904,\nSion,46,8,NA,\n")
    second = save("site;canton\nSION;VS\nbex;VD\n", "cantons.csv")
    assert nd.read_sites([first, second]).attributes == {
        "Bex": {"year": "1904", "canton": "VD"},
        "Sion": {"canton": "VS"},
    }


EXTENDED = """<kml xmlns="http://www.opengis.net/kml/2.2"><Placemark>{name}<ExtendedData>
<Data name="group"><displayName>Group</displayName><value>west</value></Data>
<SchemaData><SimpleData name="{field}">Bex</SimpleData><SimpleData name="year">1904</SimpleData>
</SchemaData></ExtendedData><Point><coordinates>353,46</coordinates></Point></Placemark></kml>"""


@pytest.mark.parametrize(
    ("name", "field", "columns"),
    [("", "NAME", None), ("<name>Bex</name>", "Name", None), ("", "Lieu", {"site": "Lieu"})],
)
def test_kml_extended_data(save, name, field, columns):
    sites = nd.read_sites(save(EXTENDED.format(name=name, field=field), "m.kml"), columns=columns)
    assert sites == nd.SiteMap(
        {"Bex": (46, -7)}, {"Bex": "west"}, attributes={"Bex": {"year": "1904"}}
    )


def test_a_geojson_point_with_no_group_keeps_that_of_an_earlier_file(save):
    point = {"type": "Point", "coordinates": [7, 46]}
    feature = {"properties": {"name": "Bex", "year": 1904, "note": None}, "geometry": point}
    sites = nd.read_sites([save("site,group\nBex,a\n"), save(json.dumps(feature), "m.geojson")])
    assert (sites.groups, sites.attributes) == ({"Bex": "a"}, {"Bex": {"year": "1904"}})


def points_with(*properties):
    shapes = [{"type": "Point", "coordinates": at[::-1]} for at in AT.values()]
    features = [{"properties": p, "geometry": s} for p, s in zip(properties, shapes, strict=True)]
    outline = {"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [9, 0], [9, 8]]]}}
    return json.dumps({"features": [*features, outline]})


def test_the_names_of_a_geojson_file_are_in_whichever_property_matches(read, save):
    text = points_with(
        {"fid": 1, "BEZ": "Hérens", "GMDNAME": "Évolène"},
        {"fid": 2, "BEZ": "Aigle", "GMDNAME": "Bex"},
    )
    atlas = read(text, "m.geojson")
    assert atlas.coordinates == AT
    assert atlas.attributes["Bex"] == {"fid": "2", "BEZ": "Aigle"}
    text = points_with({"fid": 1, "GMDNAME": "Évolène"}, {"fid": 2, "GMDNAME": "Bex"})
    assert nd.read_sites(save(text, "m.geojson")).coordinates == AT


def test_mere_markers_beside_an_outline_are_no_sites(read):
    atlas = read(points_with({"marker-color": "red"}, {"marker-color": "red"}), "m.geojson")
    assert atlas.outline
    assert not atlas.coordinates


def survey(centre, count, **others):
    draw = random.Random(count).uniform
    places = {f"s{n}": (centre[0] + draw(-1, 1), centre[1] + draw(-1, 1)) for n in range(count)}
    rows = (f"{site},{lat},{lon}\n" for site, (lat, lon) in (places | others).items())
    return "site,lat,lon\n" + "".join(rows)


@pytest.mark.parametrize("count", [5, 300])
@pytest.mark.parametrize(
    "centre", [(52, 5), (42.5, 25), (17, -97), (30, 114), (-13, -72), (-3, 12)]
)
def test_slips_lose_their_positions_and_remote_sites_keep_theirs(save, centre, count):
    remote = {"Island": (centre[0] + 12, centre[1] - 9), "Colony": (-34, 151)}
    text = survey(centre, count, Nowhere=(0, 0), Swapped=centre[::-1], **remote)
    with pytest.warns(nd.NcdialectWarning) as caught:
        placed = nd.read_sites(save(text)).coordinates
    assert len(placed) == count + 2
    assert remote.items() <= placed.items()
    zero, swapped = (str(warning.message) for warning in caught)
    assert "'Nowhere' is at 0, 0" in zero
    assert "'Swapped' seems" in swapped


def test_a_made_up_grid_and_a_verbatim_table_keep_0_0(save):
    for text in (
        "site,lat,lon\nA,0,0\nB,0.5,1\nC,1,0\n",
        "site,lat,lon\nA,0,0\nB,0,10\nC,10,0\n",
        "# ncdialect: verbatim\n" + survey((52, 5), 5, A=(0, 0)),
    ):
        assert nd.read_sites(save(text)).coordinates["A"] == (0, 0)


def test_no_site_of_a_real_atlas_is_taken_for_a_slip(shared):
    for path in sorted(shared.glob("*/*/sites.tsv")):
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        if "lat" in rows[0]:
            placed = sum(bool(row[rows[0].index("lat")]) for row in rows[1:])
            assert len(nd.read_sites(path).coordinates) == placed, path
