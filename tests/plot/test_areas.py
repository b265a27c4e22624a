import json
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.plot.areas import areas_of
from ncdialect.plot.geometry import projection_around

SQUARE = ((50, 4), (50, 6), (52, 6), (52, 4))
LAKE = ((50.9, 4.9), (50.9, 5.1), (51.1, 5.1), (51.1, 4.9))


def placed(positions, outline=None):
    coordinates = {f"s{n}": position for n, position in enumerate(positions)}
    return nd.Atlas.from_dict(
        {site: {"word": "a"} for site in coordinates}, coordinates=coordinates, outline=outline
    )


def features(atlas, groups, path):
    return json.loads(nd.plot.write_geojson(atlas, groups, path).read_text("utf-8"))["features"]


@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (43, 25), (78, 15), (-17, 179), (87, -120)])
def test_map_distances_match_the_globe_at_any_latitude(lat, lon):
    steps = np.random.default_rng(0).uniform(-2, 2, (12, 2))
    atlas = placed([(lat + up, (lon + east + 180) % 360 - 180) for up, east in steps])
    areas = areas_of(atlas)
    flat = np.hypot(*(areas.points[:, None] - areas.points).T)
    assert flat == pytest.approx(nd.geographic_distances(atlas).select(areas.sites).values, 1e-3)


def test_north_is_up_and_east_is_right():
    centre, north, east = projection_around([(60, 10)]).forward([(60, 10), (61, 10), (60, 11)])
    assert centre == pytest.approx((0, 0), abs=1e-9)
    assert north == pytest.approx((0, 111.2), abs=0.1)
    assert east == pytest.approx((55.6, 0), abs=0.5)


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=20),
    st.booleans(),
)
def test_every_site_owns_the_area_around_it(grid, outlined):
    """A coarse grid gives shared positions, straight rows, and sites on and off the outline."""
    outline = nd.Outline(((SQUARE, LAKE),)) if outlined else None
    areas = areas_of(placed([(49.5 + y / 2, 3.5 + x / 2) for y, x in grid], outline))
    assert shapely.contains_xy(areas.shapes, *areas.points.T).all()
    assert shapely.area(areas.shapes).sum() == pytest.approx(areas.land.area, 1e-3)


def test_each_place_belongs_to_its_nearest_site(atlas):
    areas = areas_of(atlas)
    probes = np.random.default_rng(0).uniform(areas.bounds[:2], areas.bounds[2:], (900, 2))
    probes = probes[shapely.contains_xy(areas.land, *probes.T)]
    nearest = np.hypot(*(probes[:, None] - areas.points).T).argmin(axis=0)
    assert len(probes) > 200
    assert shapely.contains_xy(areas.shapes[nearest], *probes.T).all()


def test_areas_keep_to_the_outline_and_out_of_its_holes():
    areas = areas_of(placed([(50.5, 4.5), (51.5, 5.5), (53, 5)], nd.Outline(((SQUARE, LAKE),))))
    water = areas.projection.forward([(51, 5), (49.9, 5), (52.2, 5)])
    assert not shapely.intersects_xy(shapely.union_all(areas.shapes), *water.T).any()
    assert areas.outside == ("s2",)


def test_an_outline_that_crosses_itself_is_repaired():
    bow = ((50, 4), (52, 6), (50, 6), (52, 4))
    areas = areas_of(placed([(51, 4.3), (51, 5.7)], nd.Outline(((bow,),))))
    assert areas.outside == ()
    assert areas.shapes[0].area == pytest.approx(areas.shapes[1].area, 1e-3)


def test_a_fine_outline_is_smoothed_for_print_but_exported_whole(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 5000, endpoint=False)
    ring = tuple(zip(50 + np.sin(angles), 5 + np.cos(angles), strict=True))
    atlas = placed([(50, 5)], nd.Outline(((ring,),)))
    assert shapely.get_num_coordinates(areas_of(atlas).land) < 500
    (feature,) = features(atlas, {"s0": 1}, tmp_path / "round.json")
    exported = shapely.geometry.shape(feature["geometry"])
    assert exported.hausdorff_distance(shapely.Polygon(np.array(ring)[:, ::-1])) < 1e-5


def test_eight_dutch_sites_lie_outside_and_stay_visible(shared):
    folder = shared / "formats" / "gabmap"
    areas = areas_of(nd.read_atlas(folder / "Nederlands-ipa.txt", folder / "Nederlands.kml"))
    assert len(areas.outside) == 8
    assert shapely.area(areas.shapes).min() > 5
    assert len(areas.borders)


def test_geojson_holds_each_site_with_its_group_and_colour(atlas, stability, tmp_path):
    found = features(atlas, stability.groups, tmp_path / "areas.geojson")
    colours = nd.plot.group_colours(stability.groups)
    assert sorted(f["properties"]["site"] for f in found) == sorted(atlas.sites)
    for feature in found:
        own, shape = feature["properties"], shapely.geometry.shape(feature["geometry"])
        assert own["group"] == stability.groups[own["site"]]
        assert own["colour"] == colours[own["group"]]
        assert shape.is_valid
        assert shape.geoms[0].exterior.is_ccw
        assert shapely.contains_xy(shape, *atlas.coordinates[own["site"]][::-1])


def test_geojson_is_cut_at_the_180th_meridian(tmp_path):
    atlas = placed([(-17, 179.9), (-17.5, -179), (-16, 178.5)])
    first, *_ = features(atlas, dict.fromkeys(atlas.sites, np.int64(1)), tmp_path / "fiji.json")
    parts = shapely.geometry.shape(first["geometry"]).geoms
    assert {round(part.centroid.x / 180) for part in parts} == {-1, 1}
    assert all(part.bounds[2] - part.bounds[0] < 2 for part in parts)


def test_geojson_keeps_and_names_a_site_without_a_position(tmp_path):
    sites = SimpleNamespace(coordinates={"a": (50, 4), "b": (51, 5)}, outline=None)
    with pytest.warns(nd.NcdialectWarning, match="'lost'"):
        *_, last = features(sites, {"a": "x", "b": "y", "lost": "x"}, tmp_path / "a.json")
    assert (last["properties"]["site"], last["geometry"]) == ("lost", None)
