"""The real land under a survey, checked against places that any atlas of the world shows."""

import numpy as np
import pytest
import shapely
from matplotlib.colors import to_hex

import ncdialect as nd
from ncdialect.plot.areas import areas_of
from ncdialect.plot.palette import CONTEXT_LAND, SEA

DUTCH = {
    "Amsterdam": (52.37, 4.9),
    "Den Helder": (52.95, 4.76),
    "Eindhoven": (51.44, 5.48),
    "Enschede": (52.22, 6.85),
    "Groningen": (53.22, 6.57),
    "Leeuwarden": (53.2, 5.8),
    "Rotterdam": (51.92, 4.48),
    "Zwolle": (52.51, 6.09),
}
SERBIAN = {
    "Beograd": (44.82, 20.46),
    "Kragujevac": (44.01, 20.92),
    "Kraljevo": (43.72, 20.69),
    "Leskovac": (43.0, 21.95),
    "Niš": (43.32, 21.9),
    "Novi Pazar": (43.14, 20.52),
    "Novi Sad": (45.25, 19.85),
    "Pirot": (43.15, 22.59),
    "Subotica": (46.1, 19.67),
    "Užice": (43.86, 19.85),
    "Vranje": (42.55, 21.9),
    "Zaječar": (43.9, 22.28),
}
JAPANESE = {
    "Akita": (39.69, 140.34),
    "Aomori": (40.89, 140.59),
    "Hokkaido": (43.45, 142.82),
    "Kagoshima": (31.6, 130.5),
    "Kumamoto": (32.65, 130.63),
    "Naze": (28.37, 129.51),
    "Okinawa": (26.47, 127.91),
    "Osaka": (34.62, 135.49),
    "Tokyo": (35.68, 139.76),
}
PRISTINA, MITROVICA = (42.66, 21.17), (42.89, 20.87)


def holds(areas, shape, position):
    return shapely.contains_xy(shape, *areas.projection.forward([position])[0])


def owner(areas, position):
    found = np.flatnonzero(holds(areas, areas.shapes, position))
    return areas.sites[found[0]] if len(found) else None


def crossed(areas, lines, start, end):
    return shapely.intersects(
        lines, shapely.LineString(areas.projection.forward([start, end]))
    ).any()


def test_areas_stop_at_coasts_lakes_and_foreign_borders():
    areas = areas_of(nd.SiteMap(DUTCH))
    north_sea, ijsselmeer, gronau_hinterland = (52.5, 4.3), (52.8, 5.35), (52.1, 7.1)
    assert owner(areas, (52.09, 5.12)) == "Amsterdam"  # Utrecht
    assert owner(areas, (53.08, 4.8)) == "Den Helder"  # Texel, an island without a site
    for place in north_sea, ijsselmeer, gronau_hinterland:
        assert owner(areas, place) is None
    assert holds(areas, areas.context, gronau_hinterland)
    assert not holds(areas, areas.context, north_sea)


def test_a_figure_shows_the_sea_the_land_abroad_its_degrees_and_the_credit():
    sites = nd.SiteMap(DUTCH)
    ax = nd.plot.group_map(sites, dict.fromkeys(DUTCH, 1), labels=False)
    ax.figure.canvas.draw()
    image = np.asarray(ax.figure.canvas.buffer_rgba())
    places = ax.transData.transform([(4.2, 53), (6.9, 51.5)]).astype(int)
    assert [to_hex(image[-1 - y, x] / 255) for x, y in places] == [SEA, CONTEXT_LAND]
    assert "Natural Earth" in ax.get_xlabel()
    assert "disputed" not in ax.get_xlabel()
    marks = dict(zip((t.get_text() for t in ax.get_yticklabels()), ax.get_yticks(), strict=True))
    _, height = ax.get_yaxis_transform().transform((0, marks["52°N"]))
    assert ax.transData.inverted().transform((ax.bbox.x0, height))[1] == pytest.approx(52)


def test_serbian_towns_leave_kosovo_and_montenegro_blank():
    areas = areas_of(nd.SiteMap(SERBIAN))
    for abroad in PRISTINA, MITROVICA, (42.84, 19.87):  # Berane
        assert holds(areas, areas.context, abroad)
        assert owner(areas, abroad) is None
        assert crossed(areas, areas.borders, abroad, SERBIAN["Kraljevo"])
    assert owner(areas, (43.14, 21.27)) is not None  # Kuršumlija
    assert owner(areas_of(nd.SiteMap({**SERBIAN, "Pristina": PRISTINA})), MITROVICA) is not None


@pytest.mark.parametrize(
    ("sites", "abroad"),
    [
        ([(13.16, 32.66), (11.0, 29.7), (11.8, 34.36), (15.5, 32.5)], (11.75, 32.85)),
        ([(-29.1, 26.2), (-29.6, 30.4), (-31.6, 28.8), (-27.7, 27.2)], (-29.4, 27.6)),
    ],
    ids=["South Sudan", "Lesotho, though it is surrounded"],
)
def test_areas_keep_out_of_a_country_with_no_site(sites, abroad):
    areas = areas_of(nd.SiteMap({str(at): at for at in sites}))
    assert owner(areas, abroad) is None
    assert crossed(areas, areas.borders, sites[0], abroad)
    assert owner(areas_of(nd.SiteMap({str(at): at for at in sites}), "coasts"), abroad)


def test_crimea_is_in_ukraine():
    kherson, dzhankoi = (46.64, 32.62), (45.71, 34.39)
    areas = areas_of(nd.SiteMap({"Kherson": kherson, "Melitopol": (46.85, 35.37)}))
    assert owner(areas, dzhankoi) is not None
    assert not crossed(areas, [*areas.borders, *areas.disputed], kherson, dzhankoi)


def test_the_line_of_control_in_kashmir_is_dashed_and_explained():
    towns = {"Srinagar": (34.08, 74.8), "Muzaffarabad": (34.37, 73.47)}
    areas, ax = areas_of(nd.SiteMap(towns)), nd.plot.group_map(nd.SiteMap(towns), towns)
    assert crossed(areas, areas.disputed, *towns.values())
    assert not crossed(areas, areas.borders, *towns.values())
    (line,) = ax.findobj(lambda artist: artist.get_gid() == "disputed")
    assert line.get_linestyle() not in ("solid", "-")
    assert "disputed" in ax.get_xlabel()


@pytest.mark.parametrize(
    "new_york", [(40.78, -73.97), (40.65, -73.95)], ids=["Manhattan", "Brooklyn"]
)
def test_areas_never_stop_at_a_province(new_york):
    areas = areas_of(nd.SiteMap({"New York": new_york, "Philadelphia": (39.95, -75.17)}))
    assert owner(areas, (40.8, -74.48)) == "New York"  # Morristown
    assert owner(areas, (39.9, -74.8)) == "Philadelphia"  # Medford
    assert crossed(areas, areas.provinces, (40.6, -74.8), (40.6, -75.5))


def test_coasts_alone_have_no_borders_and_keep_areas_near_their_sites():
    areas = areas_of(nd.SiteMap(SERBIAN), "coasts")
    assert (len(areas.borders), len(areas.disputed), areas.context.is_empty) == (0, 0, False)
    rim = shapely.points(shapely.get_coordinates(areas.land))
    assert shapely.distance(rim, shapely.multipoints(areas.points)).max() < 100
    assert owner(areas, (42.21, 20.74)) is None  # Prizren
    with pytest.raises(nd.NcdialectError, match="Did you mean 'coasts'"):
        areas_of(nd.SiteMap(SERBIAN), "coast")


def test_an_area_does_not_leap_a_strait_to_an_island_with_a_site():
    areas = areas_of(nd.SiteMap(JAPANESE))
    assert owner(areas, (41.9, 140.6)) == "Hokkaido"  # by Hakodate, and far nearer to Aomori
    assert owner(areas, (42.15, 139.47)) == "Hokkaido"  # Okushiri, an island off it


def test_a_town_on_a_narrow_strait_leaves_the_other_shore_to_its_own_sites():
    towns = {"Messina": (38.19, 15.55), "Palermo": (38.12, 13.36), "Cosenza": (39.3, 16.25)}
    assert owner(areas_of(nd.SiteMap(towns)), (38.2, 15.95)) == "Cosenza"


def test_no_two_borders_cross_at_sea(shared):
    folder = shared / "atlases" / "dutch"
    areas = areas_of(nd.read_sites(folder / "sites.tsv"))
    bars = areas.edges[areas.at_sea]
    ends = areas.neighbours[areas.at_sea]
    shared_sites = (ends[:, None, :, None] == ends[:, None]).any(axis=(2, 3))
    assert len(bars) > 5
    assert not (shapely.crosses(bars[:, None], bars) & ~shared_sites).any()


def test_a_border_at_sea_is_drawn_in_the_water_between_the_groups():
    sites, ends = nd.SiteMap(JAPANESE), (JAPANESE["Kagoshima"], JAPANESE["Naze"])
    groups = {site: "Ryukyuan" if at[0] < 30 else "Japanese" for site, at in JAPANESE.items()}
    areas = areas_of(sites)
    (edge,) = areas.parting(groups)
    assert areas.at_sea[edge]
    assert crossed(areas, areas.edges[edge], *ends)
    assert areas.edges[edge].length > 100
    ax = nd.plot.group_map(sites, groups, labels=False)
    ax.figure.canvas.draw()
    middle = areas.projection.inverse(shapely.get_coordinates(areas.edges[edge].centroid))
    x, y = ax.transData.transform(middle[0, ::-1]).astype(int)
    assert np.asarray(ax.figure.canvas.buffer_rgba())[-y - 2 : -y + 1, x, :3].min() < 110


@pytest.mark.parametrize("position", [(54.182, 7.885), (52.5, 4.55)], ids=["Helgoland", "offshore"])
def test_a_site_on_an_islet_or_off_the_coast_keeps_a_visible_area(position):
    areas = areas_of(nd.SiteMap({**DUTCH, "odd": position}))
    assert owner(areas, position) == "odd"
    assert areas.shapes[areas.sites.index("odd")].area > 20


def test_far_flung_sites_leave_the_land_between_them():
    areas = areas_of(nd.SiteMap({**DUTCH, "Saratov": (51.53, 46.0), "Sibiu": (45.8, 24.15)}))
    assert owner(areas, (45.9, 24.3)) == "Sibiu"
    for place in (52.23, 21.0), (50.45, 30.5), (48.2, 16.4):  # Warsaw, Kyiv, Vienna
        assert holds(areas, areas.context, place)
        assert owner(areas, place) is None


def test_a_large_island_needs_a_site_of_its_own():
    coast = [(26.07, 119.3), (24.48, 118.1), (28, 120.7), (23.1, 113.3), (28.7, 115.9)]
    areas = areas_of(nd.SiteMap({str(at): at for at in coast}))
    assert owner(areas, (24.15, 120.67)) is None  # Taichung


def test_land_is_whole_across_the_180th_meridian():
    areas = areas_of(nd.SiteMap({"west": (67, 179), "east": (67, -178.5), "south": (66, 179)}))
    across = shapely.LineString(areas.projection.forward([(67, 179.5), (67, -179.5)]))
    assert areas.context.contains(across)
    assert areas.land.contains(across)
    assert areas.bounds[2] - areas.bounds[0] < 600


def test_a_survey_of_the_world_has_no_scale_bar():
    cities = {"London": (51.5, 0), "Sydney": (-33.9, 151), "Denver": (39.7, -105), "Jos": (10, 9)}
    sites = nd.SiteMap(cities)
    areas, ax = areas_of(sites), nd.plot.group_map(sites, dict.fromkeys(cities, 1))
    assert [owner(areas, at) for at in cities.values()] == list(cities)
    assert holds(areas, areas.context, (-25, 134))
    assert not ax.findobj(lambda artist: artist.get_gid() == "scale-bar")


def test_an_own_outline_wins():
    square = ((51, 3), (51, 8), (54, 8), (54, 3))
    areas = areas_of(nd.SiteMap(DUTCH, outline=nd.Outline(((square,),))))
    assert owner(areas, (52.5, 4.0)) == "Amsterdam"
    assert (areas.credit, list(areas.borders)) == ("", [])


def test_on_request_the_land_is_a_hull():
    plain = areas_of(nd.SiteMap(DUTCH), basemap=False)
    assert plain.context.is_empty
    assert owner(plain, (52.8, 5.35)) is not None


def test_positions_in_the_open_sea_get_a_hull():
    assert areas_of(nd.SiteMap({"a": (0, 0), "b": (1, 1), "c": (0, 1)})).context.is_empty


@pytest.mark.parametrize(
    "centre", [(60, 5), (-17, 180), (88, 0), (-80, 30), (0, 33), (45, -82), (-8, 125), (47, 9)]
)
def test_areas_divide_the_land_anywhere_on_earth(centre):
    random = np.random.default_rng(0)
    for count, spread in (2, 0.01), (30, 0.6):
        steps = random.uniform(-spread, spread, (count, 2))[random.integers(count, size=2 * count)]
        positions = [(lat, (lon + 180) % 360 - 180) for lat, lon in centre + steps]
        areas = areas_of(nd.SiteMap({f"s{n}": at for n, at in enumerate(positions)}))
        assert shapely.is_valid(areas.shapes).all()
        assert shapely.contains_xy(areas.shapes, *areas.points.T).all()
        assert shapely.area(areas.shapes).sum() == pytest.approx(areas.land.area, 1e-2)


def test_the_bulgarian_survey_covers_bulgaria(shared):
    areas = areas_of(nd.read_sites(shared / "atlases" / "bulgarian" / "sites.tsv"))
    assert 0.93 < areas.land.area / 111_000 < 1.01
    assert owner(areas, (43.95, 25.9)) is None  # north of Giurgiu, across the Danube
