import re
import subprocess
import sys
import warnings
from itertools import combinations

import attrs
import numpy as np
import pytest
import shapely
from colorspacious import cspace_convert
from matplotlib import pyplot
from matplotlib.colors import to_hex, to_rgb
from matplotlib.text import Text
from PIL import Image

import ncdialect as nd
from ncdialect import plot
from ncdialect.analysis.sharpness import Border
from ncdialect.plot.areas import areas_of

FIGURES = {
    "group": lambda a, m, s, **o: plot.group_map(a, s.groups, **o),
    "continuum": lambda a, m, s, **o: plot.continuum_map(a, m, **o),
    "reference": lambda a, m, s, **o: plot.reference_map(a, m, a.sites[0], **o),
    "beam": lambda a, m, s, **o: plot.beam_map(a, m, **o),
    "network": lambda a, m, s, **o: plot.network_map(a, m, **o),
    "border": lambda a, m, s, **o: plot.border_map(a, m, **o),
    "item": lambda a, m, s, **o: plot.item_map(a, a.items[0], **o),
    "stability": lambda a, m, s, **o: plot.stability_map(a, s, **o),
    "mixture": lambda a, m, s, **o: plot.mixture_map(a, nd.mixtures(m, s.groups), **o),
    "dendrogram": lambda a, m, s, **o: plot.dendrogram(s, **o),
    "unrooted": lambda a, m, s, **o: plot.unrooted_tree(nd.cluster(m, "nj"), s.groups, **o),
    "heat": lambda a, m, s, **o: plot.heat_map(m, s.tree, s.groups, **o),
    "scaling": lambda a, m, s, **o: plot.scaling_plot(m, s.groups, **o),
    "geography": lambda a, m, s, **o: plot.geography_plot(a, m, **o),
}
COLUMN = np.array([84, 90]) / 25.4
AWKWARD = ["$x^{$", "a $1 or $2", "_hidden", "Пловдив", "t͡ʃʲɤ̃ːʡ˥˩ᵑɡ"]


def pixels(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[..., :3]


def colours_at(ax, points):
    image = pixels(ax)
    places = ax.transData.transform(points).astype(int)
    return [to_hex(image[-1 - y, x] / 255) for x, y in places]


def site_colours(ax, atlas):
    """Read the drawn colour of each area, between its dot and its edge."""
    areas = areas_of(atlas)
    rooms = shapely.difference(areas.shapes, shapely.buffer(shapely.points(areas.points), 3))
    inner = [shapely.maximum_inscribed_circle(room).coords[0] for room in rooms]
    return dict(
        zip(
            areas.sites,
            colours_at(ax, areas.projection.inverse(np.array(inner))[:, ::-1]),
            strict=True,
        )
    )


def visible_names(ax, sites):
    ax.figure.canvas.draw()
    return [text for text in ax.texts if text.get_visible() and text.get_text() in sites]


def legend_texts(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.fixture(scope="module")
def awkward():
    sites = {
        site: {"$\\oops$": AWKWARD[n], "b": "ta" * (n % 3 + 1)} for n, site in enumerate(AWKWARD)
    }
    coordinates = {site: (50 + n % 2, 4 + n) for n, site in enumerate(AWKWARD)}
    atlas = nd.Atlas.from_dict(sites, coordinates=coordinates)
    matrix = nd.levenshtein(atlas)
    return atlas, matrix, nd.noisy_clustering(matrix, 2, groups=2)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_draws_any_name_in_grey_on_given_axes(name, awkward):
    ax = pyplot.figure(layout="constrained").add_subplot()
    with warnings.catch_warnings(action="error"):  # a missing glyph is a warning
        assert FIGURES[name](*awkward, ax=ax, colours="greyscale") is ax
        image = pixels(ax)
    assert len(pyplot.get_fignums()) == 1
    assert np.ptp(image, axis=2).max() <= 1
    assert not any(t.get_parse_math() for t in ax.figure.findobj(Text) if "$" in t.get_text())
    if name != "geography":
        assert {text.get_text() for text in visible_names(ax, AWKWARD)} == set(AWKWARD)


def test_every_ipa_and_cyrillic_letter_has_a_glyph(atlas):
    letters = "".join(
        map(chr, [*range(0x250, 0x2B9), *range(0x400, 0x460), *range(0x1D00, 0x1D2C)])
    )
    groups = {site: letters[n * 11 :][:11] + "a\u0329\u032f" for n, site in enumerate(atlas.sites)}
    with warnings.catch_warnings(action="error"):
        ax = plot.group_map(atlas, groups, labels=False)
        pixels(ax)
    assert set(letters) <= set("".join(legend_texts(ax)))


def test_a_group_has_one_colour_in_every_figure(atlas, matrix, stability):
    groups, colours = stability.groups, plot.group_colours(stability.groups)
    drawn = site_colours(plot.group_map(atlas, groups, labels=False), atlas)
    assert drawn == {site: colours[group] for site, group in groups.items()}
    scaling = nd.scale(matrix, 2)
    for line in plot.scaling_plot(scaling, groups).lines:
        for point in line.get_xydata():
            site = scaling.labels[np.hypot(*(scaling.coordinates - point).T).argmin()]
            assert line.get_color() == colours[groups[site]]
    ax = plot.dendrogram(stability)
    band = {
        row: to_hex(p.get_facecolor())
        for p in ax.patches
        if p.get_fill()
        for row in range(int(p.get_y() + 0.5), int(p.get_y() + 0.5 + p.get_height()))
    }
    assert band == {row: colours[groups[site]] for row, site in enumerate(stability.tree.order)}
    assert plot.group_colours({"only": 3}) == {3: plot.group_colours(dict(groups))[3]}


@pytest.mark.parametrize("kind", ["protanomaly", "deuteranomaly", "tritanomaly"])
def test_colour_blind_readers_can_tell_ten_groups_apart(kind):
    rgb = list(map(to_rgb, plot.group_colours({str(n): n for n in range(1, 11)}).values()))
    eyes = {"name": "sRGB1+CVD", "cvd_type": kind, "severity": 100}
    seen = cspace_convert(np.clip(cspace_convert(rgb, eyes, "sRGB1"), 0, 1), "sRGB1", "CAM02-UCS")
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 10


def test_own_colours_and_hatching(atlas):
    own = {"region-1": "red", "region-2": "#00ff00", "region-3": (0, 0, 1), "region-4": "k"}
    expected = {site: to_hex(own[group]) for site, group in atlas.groups.items()}
    for colours in own, list(own.values()):
        ax = plot.group_map(atlas, atlas.groups, colours=colours, labels=False)
        assert site_colours(ax, atlas) == expected
    grey = plot.group_map(atlas, atlas.groups, colours="greyscale")
    assert len({patch.get_hatch() for patch in grey.patches if patch.get_fill()}) == 4


def test_reference_map_darkens_with_distance(atlas, matrix):
    drawn = site_colours(plot.reference_map(atlas, matrix, "site-07", labels=False), atlas)
    assert drawn["site-07"] == "#ffffff"
    nearest = [site for site, _ in matrix.nearest("site-07", 23)]
    lightness = cspace_convert([to_rgb(drawn[site]) for site in nearest], "sRGB1", "CIELab")[:, 0]
    assert (np.diff(lightness) < 0.5).all()
    assert lightness[0] - lightness[-1] > 60


def test_continuum_matches_sites_by_name(atlas, matrix):
    reversed_matrix = matrix.select(matrix.labels[::-1])
    ax = plot.continuum_map(atlas, reversed_matrix, labels=False)
    assert site_colours(ax, atlas) == nd.scale(matrix).colours


def test_beams_join_exactly_the_near_pairs(atlas, matrix):
    areas = areas_of(atlas)
    site_at = dict(zip(map(tuple, areas.points), areas.sites, strict=True))
    beams = plot.beam_map(atlas, matrix, max_distance=0.5).collections[0].get_segments()
    near = {frozenset(pair) for pair in combinations(atlas.sites, 2) if matrix[pair] <= 0.5}
    assert near
    assert {frozenset(site_at[tuple(end)] for end in beam) for beam in beams} == near


def test_the_heaviest_border_lies_between_the_most_different_neighbours(atlas, matrix):
    areas, borders = areas_of(atlas), plot.border_map(atlas, matrix).collections[0]
    touching = [
        (matrix[a, b], first.buffer(1e-6).intersection(second))
        for (a, first), (b, second) in combinations(zip(areas.sites, areas.shapes, strict=True), 2)
        if first.distance(second) < 1e-9
    ]
    heaviest = shapely.LineString(borders.get_segments()[np.argmax(borders.get_linewidths())])
    assert heaviest.hausdorff_distance(max(touching, key=lambda pair: pair[0])[1]) < 1e-3


def test_variants_share_an_area_in_proportion():
    cells = {"a": {"w": ["x", "x", "x", "y"]}, "b": {"w": None, "v": "z"}}
    atlas = nd.Atlas.from_dict(cells, coordinates={"a": (50, 4)})
    ax = plot.item_map(atlas, "w", colours={"x": "red", "y": "blue"}, labels=False)
    red, blue = ((pixels(ax) == rgb).all(axis=2).sum() for rgb in [(255, 0, 0), (0, 0, 255)])
    assert red / blue == pytest.approx(3, 0.03)
    assert legend_texts(ax) == ["x (1 site)", "y (1 site)", "no form (1 site)"]


def test_a_map_has_a_true_scale_bar_its_borders_and_the_names_it_lacks(atlas):
    coordinates = {site: at for site, at in atlas.coordinates.items() if site != "site-05"}
    outline = nd.Outline(borders=(((45, 1), (46, 1)),))
    ax = plot.group_map(attrs.evolve(atlas, coordinates=coordinates, outline=outline), atlas.groups)
    (bar,), (border,) = (
        ax.findobj(lambda a, g=g: a.get_gid() == g) for g in ("scale-bar", "borders")
    )
    assert f"{np.ptp(bar.get_xdata()):g} km" in [text.get_text() for text in ax.texts]
    assert shapely.LineString(border.get_path().vertices).length == pytest.approx(111.2, abs=0.2)
    assert "site-05" in ax.get_xlabel()


def test_an_outline_that_holds_no_site_gives_a_warning(atlas):
    swapped = nd.Outline(((((10, 44), (14, 44), (14, 47), (10, 47)),),))
    with pytest.warns(nd.NcdialectWarning, match="right way round"):
        plot.group_map(attrs.evolve(atlas, outline=swapped), atlas.groups)


def test_a_legend_of_too_many_groups_is_cut_short():
    atlas = nd.simulate_atlas(80, 2)
    with pytest.warns(nd.NcdialectWarning, match="look alike"):
        ax = plot.group_map(atlas, dict(zip(atlas.sites, atlas.sites, strict=True)))
    assert legend_texts(ax)[46:] == ["site-47 (1 site)", "and 33 more"]


@pytest.mark.parametrize(("sites", "least"), [(10, 10), (600, 60)])
def test_names_on_a_map_never_overlap(sites, least):
    atlas = nd.simulate_atlas(sites, 2)
    names = visible_names(plot.group_map(atlas, atlas.groups, labels=True), atlas.sites)
    boxes = [name.get_window_extent() for name in names]
    assert len(names) >= least
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_dendrogram_names_every_site_in_order_and_shows_support():
    stability = nd.noisy_clustering(nd.distances(nd.simulate_atlas(120, 20)), 5, groups=3)
    ax = plot.dendrogram(stability)
    names = sorted(visible_names(ax, stability.labels), key=lambda t: -t.get_window_extent().y0)
    assert tuple(name.get_text() for name in names) == stability.tree.order
    numbers = [text.get_text() for text in ax.texts[:3]]
    assert sorted(numbers) == sorted(f"{100 * g.support:.0f}" for g in stability.group_stability)


def test_an_unrooted_tree_keeps_its_branch_lengths(matrix):
    tree = nd.cluster(matrix, "nj")
    ends = plot.unrooted_tree(tree).lines[0].get_xydata().reshape(-1, 3, 2)
    assert sorted(np.hypot(*(ends[:, 0] - ends[:, 1]).T)) == pytest.approx(
        sorted(tree.lengths[:-1])
    )


def test_a_consensus_with_unresolved_joins_is_drawn(matrix):
    consensus = nd.noisy_clustering(matrix, 10, noise=3).consensus
    assert max(map(len, consensus.children)) > 2
    assert len(visible_names(plot.dendrogram(consensus), matrix.labels)) == len(matrix)


def test_a_heat_map_is_in_tree_order(matrix, stability):
    shown = plot.heat_map(matrix, stability.tree).images[0].get_array()
    assert np.array_equal(shown.filled(0), matrix.select(stability.tree.order).values)


def test_saved_files_are_fit_for_print(atlas, tmp_path, caplog):
    ax = plot.group_map(atlas, atlas.groups, colours="greyscale", labels=["site-01"])
    assert b"<svg" in plot.save(ax, tmp_path / "map.SVG").read_bytes()
    pdf = plot.save(ax.figure, tmp_path / "map.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    eps = plot.save(ax, tmp_path / "map.eps").read_bytes()
    assert b"%%BoundingBox: 0 0 504 " in eps
    assert b"/FontType 3" not in eps
    assert "transparency" not in caplog.text
    for suffix, kind in ("tiff", "TIFF"), ("jpg", "JPEG"):
        with Image.open(plot.save(ax, tmp_path / f"map.{suffix}", dpi=100)) as image:
            assert (image.format, image.width) == (kind, 700)


def assert_fits_a_column(ax, path):
    with warnings.catch_warnings(action="error"), pyplot.rc_context({"savefig.bbox": "tight"}):
        pdf = plot.save(ax, path).read_bytes()
    size = map(float, re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", pdf).groups())
    assert tuple(size) == pytest.approx(72 * COLUMN)
    plot.save(ax, path.with_suffix(".png"), dpi=ax.figure.dpi)
    page = ax.figure.bbox.padded(1)
    keys = [ax.get_legend(), *(key.yaxis.label for key in ax.child_axes), ax.xaxis.label]
    boxes = [key.get_window_extent() for key in keys if key]
    assert all(page.contains(*box.min) and page.contains(*box.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert ax.bbox.width > 0.3 * page.width


@pytest.mark.parametrize("name", sorted(FIGURES.keys() - {"beam", "network", "reference"}))
def test_a_figure_84_mm_wide_is_saved_so_with_its_legend(name, atlas, matrix, stability, tmp_path):
    with pyplot.rc_context({"font.size": 8}):
        ax = FIGURES[name](atlas, matrix, stability, ax=pyplot.subplots(figsize=COLUMN)[1])
        assert_fits_a_column(ax, tmp_path / "figure.pdf")


def test_a_long_note_leaves_room_for_a_small_map(atlas, tmp_path):
    groups = {site: f"The {group}" for site, group in atlas.groups.items()}
    groups |= {f"A village with no position {n}": "The region-1" for n in range(7)}
    ax = plot.group_map(atlas, groups, labels=False, ax=pyplot.subplots(figsize=COLUMN)[1])
    assert_fits_a_column(ax, tmp_path / "figure.pdf")


@pytest.mark.parametrize("made", ["resized", "placed by hand"])
def test_a_long_legend_fits_however_the_figure_got_its_size(made, atlas, tmp_path):
    groups = {site: f"The dialects of {group}" for site, group in atlas.groups.items()}
    ax = None if made == "resized" else pyplot.figure().add_axes((0, 0, 1, 1))
    ax = plot.group_map(atlas, groups, ax=ax)
    ax.figure.set_size_inches(COLUMN)
    ax.get_legend().set_title("Mine")
    assert_fits_a_column(ax, tmp_path / "figure.pdf")
    assert ax.get_legend().get_title().get_text() == "Mine"


@pytest.mark.parametrize("name", ["group", "continuum", "stability", "dendrogram", "geography"])
def test_all_text_follows_the_font_size(name, atlas, matrix, stability):
    with pyplot.rc_context({"font.size": 18}):
        figure = FIGURES[name](atlas, matrix, stability).figure
    sizes = {text.get_fontsize() for text in figure.findobj(Text) if text.get_text()}
    assert 14.9 < min(sizes) <= max(sizes) <= 18


def test_a_long_tree_is_a_legible_image_or_none(matrix, tmp_path):
    ax = plot.dendrogram(nd.cluster(matrix))
    ax.figure.set_size_inches(2, 130)
    with pytest.warns(nd.NcdialectWarning, match="252 dots per inch"):
        plot.save(ax, tmp_path / "tree.png")
    assert Image.open(tmp_path / "tree.png").height <= 32_767
    ax.figure.set_size_inches(2, 700)
    with pytest.raises(nd.LimitError, match="pdf"):
        plot.save(ax, tmp_path / "longer.png")
    assert not (tmp_path / "longer.png").exists()


def test_a_saved_map_names_the_sites_that_it_lacks(atlas, tmp_path):
    lost = [f"lost-{n}" for n in range(45)]
    with pytest.warns(nd.NcdialectWarning, match="lost-44"):
        ax = plot.group_map(atlas, {**atlas.groups, **dict.fromkeys(lost, "region-1")})
    # An SVG has each line of text in a comment, above its outlines.
    text = " ".join(re.findall("<!-- (.*) -->", plot.save(ax, tmp_path / "map.svg").read_text()))
    assert f"{'; '.join(lost[:40])} and 5 more" in text


@pytest.mark.parametrize(
    "corners", [[(58, 6), (60, 11), (70, 30)], [(-17, 178), (-18, -178), (-15, 179.5)]]
)
@pytest.mark.parametrize("points", [False, True])
def test_marks_in_degrees_land_on_top_of_their_sites(corners, points):
    sites = nd.SiteMap(dict(zip("abc", corners, strict=True)))
    ax = plot.group_map(sites, {"a": 1, "b": 2, "c": 3}, labels=False, points=points)
    limits, (latitudes, longitudes) = ax.axis(), np.transpose(corners)
    pixels(ax)
    drawn = ax.collections[0].get_transform().transform(areas_of(sites).points)
    assert ax.transData.transform(np.c_[longitudes, latitudes]) == pytest.approx(drawn)
    ax.plot(longitudes[0], latitudes[0], "o", color="#123456")
    ax.scatter(longitudes[1:], latitudes[1:], color="#654321")
    assert colours_at(ax, np.c_[longitudes, latitudes]) == ["#123456", "#654321", "#654321"]
    assert ax.axis() == limits


def test_the_legend_of_one_panel_keeps_clear_of_the_next(atlas, tmp_path):
    figure, panels = pyplot.subplots(1, 3, figsize=(12, 4))
    for ax in panels:
        plot.group_map(atlas, atlas.groups, ax=ax)
    plot.save(figure, tmp_path / "panels.png", dpi=50)
    assert not panels[0].get_legend().get_window_extent().overlaps(panels[1].get_tightbbox())


def test_a_site_that_is_alone_in_its_group_has_no_firmness_on_the_map():
    atlas = nd.simulate_atlas(6, 20)
    stability = nd.bootstrap(atlas, 3, groups=5)
    (painted,) = [c for c in plot.stability_map(atlas, stability).collections if c.norm.vmax]
    assert painted.get_array().count() == 2


def test_limits_in_degrees_zoom_a_map_and_clearing_frees_its_axes(atlas):
    ax, (latitude, longitude) = plot.group_map(atlas, atlas.groups), atlas.coordinates["site-01"]
    ax.set(xlim=(longitude - 0.5, longitude + 0.5), ylim=(latitude - 0.5, latitude + 0.5))
    on_axes = ax.transData + ax.transAxes.inverted()
    assert on_axes.transform((longitude, latitude)) == pytest.approx((0.5, 0.5), abs=0.05)
    ax.clear()
    ax.set(xlim=(0, 10), ylim=(0, 10))
    assert on_axes.transform((2, 7)) == pytest.approx((0.2, 0.7))


def test_a_marked_position_has_a_circle_of_true_kilometres(atlas):
    centre = atlas.coordinates["site-01"]
    ax = plot.mark_position(
        plot.group_map(atlas, atlas.groups, labels=False), centre, 40, label="X"
    )
    rim = {str(n): (lat, lon) for n, (lon, lat) in enumerate(ax.lines[-1].get_xydata())}
    kilometres = nd.geographic_distances(nd.SiteMap({"centre": centre, **rim}))
    assert [kilometres["centre", point] for point in rim] == pytest.approx([40] * len(rim), 1e-3)
    assert visible_names(ax, ["X"])


@pytest.mark.parametrize(
    "name", ["group", "continuum", "reference", "item", "mixture", "stability"]
)
def test_points_colour_the_sites_and_leave_the_land(name, atlas, matrix, stability):
    def coloured(**options):
        ax = FIGURES[name](atlas, matrix, stability, labels=False, basemap=False, **options)
        image, (left, _, right, _) = pixels(ax), ax.bbox.extents.astype(int)
        return (np.ptp(image[:, left:right], axis=2) > 20).sum()

    assert 0.01 < coloured(points=True) / coloured() < 0.15


def test_an_outlier_is_dotted_in_the_colour_of_its_group(atlas, matrix):
    values = matrix.values.copy()
    values[0, 1:] += 1
    values[1:, 0] += 1
    odd = nd.DistanceMatrix(matrix.labels, values)
    groups = nd.analyse(odd, groups=2, min_group_share=0.1).groups
    assert groups.outliers == matrix.labels[:1]
    ax, areas = plot.group_map(atlas, groups, labels=False), areas_of(atlas)
    colours, points = plot.group_colours(groups), dict(zip(areas.sites, areas.points, strict=True))
    dotted = {
        site: to_hex(patch.get_edgecolor())
        for patch in ax.patches
        for site in groups
        if patch.get_hatch() and patch.get_path().contains_point(points[site])
    }
    assert dotted == {site: colours[groups[site]] for site in groups.outliers}
    assert "outliers (1 site)" in legend_texts(ax)


def test_an_outlier_s_edge_is_no_measured_border():
    atlas = nd.simulate_atlas(60, 60, seed=2, n_groups=2)
    analysis, areas = nd.analyse(atlas, groups=2), areas_of(atlas)
    outlier = areas.sites[areas.neighbours[areas.parting(analysis.groups)[0], 0]]
    values, row = analysis.matrix.values.copy(), analysis.matrix.index[outlier]
    values[row] += 1
    values[:, row] += 1
    np.fill_diagonal(values, 0)
    odd = nd.DistanceMatrix(analysis.matrix.labels, values)
    odd = nd.analyse(odd, sites=atlas.site_map, groups=2, min_group_share=0.1)
    assert odd.outliers == (outlier,)
    texts = legend_texts(plot.group_map(atlas, odd.groups, borders=odd.borders()))
    assert {"sharp border", "unclear border"} <= set(texts)


def test_sharp_and_gradual_borders_are_drawn_apart():
    sites = nd.SiteMap({"a": (47, 2), "b": (47, 2.5), "c": (47, 3), "d": (47, 3.5)})
    groups = {"a": 1, "b": 2, "c": 3, "d": 4}
    rows = Border(2, 1, 0.5, 0.4, 0.6, True, 9), Border(2, 3, 0.0, -0.1, 0.1, False, 9)
    ax = plot.group_map(sites, groups, borders=nd.Borders(rows, "", groups=groups))
    drawn = {patch.get_gid(): patch for patch in ax.patches}
    for verdict, longitude in ("sharp", 2.25), ("gradual", 2.75), ("unclear", 3.25):
        line = areas_of(sites).projection.inverse(drawn[verdict].get_path().vertices)
        assert line[:, 1] == pytest.approx(longitude, abs=0.01)
        assert f"{verdict} border" in legend_texts(ax)
    assert drawn["sharp"].get_linewidth() > 2 * drawn["unclear"].get_linewidth()
    assert [bool(drawn[v].get_linestyle()[1]) for v in ("sharp", "gradual")] == [False, True]


@pytest.mark.parametrize("points", [False, True])
def test_a_mixture_map_gives_each_group_its_share_of_the_ink(points):
    sites = nd.SiteMap({"between": (47, 2)})
    groups = {"west": 1, "east": 2, "between": 1}
    between = nd.DistanceMatrix(list(groups), [[0, 1, 0.3], [1, 0, 0.6], [0.3, 0.6, 0]])
    mixtures = nd.mixtures(between, {**groups, "between": None})
    ax = plot.mixture_map(sites, mixtures, colours=["r", "b"], labels=False, points=points)
    ax.get_legend().remove()
    red, blue = ((pixels(ax) == rgb).all(axis=2).sum() for rgb in [(255, 0, 0), (0, 0, 255)])
    assert 0.2 < mixtures["between"][2] < 0.45
    assert blue / (red + blue) == pytest.approx(mixtures["between"][2], abs=0.06)


def test_the_command_s_figures_have_borders_and_mixtures(atlas, tmp_path):
    written = nd.write_figures(nd.analyse(atlas, groups=2), tmp_path, "svg")
    assert tmp_path / "mixtures.svg" in written
    assert " border -->" in (tmp_path / "groups.svg").read_text()


def test_a_point_has_the_colour_of_its_group(atlas):
    ax = plot.group_map(atlas, atlas.groups, points=True, labels=False)
    drawn = colours_at(ax, [atlas.coordinates[site][::-1] for site in atlas.groups])
    assert drawn == [plot.group_colours(atlas.groups)[group] for group in atlas.groups.values()]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda a, m: plot.group_map(attrs.evolve(a, coordinates={}), a.groups),
            "needs coordinates",
        ),
        (lambda a, m: plot.group_map(m, a.groups), "Atlas first"),
        (lambda a, m: plot.group_map(a, nd.cluster(m)), "tree.cut"),
        (lambda a, m: plot.group_map(a, {"elsewhere": 1}), "None of these sites"),
        (lambda a, m: plot.group_map(a, a.groups, colours=["red"]), "none for 'region-2'"),
        (lambda a, m: plot.group_map(a, a.groups, colours=["x"] * 4), "Not a colour"),
        (lambda a, m: plot.group_map(a, a.groups, colours="red"), "greyscale"),
        (lambda a, m: plot.group_map(a, a.groups, labels=["site-1"]), "Did you mean"),
        (lambda a, m: plot.reference_map(a, m, "nowhere"), "no site 'nowhere'"),
        (lambda a, m: plot.border_map(a, m, colours="viridiss"), "Did you mean 'viridis'"),
        (lambda a, m: plot.beam_map(a, m, max_distance=0), "No pair"),
        (lambda a, m: plot.item_map(a, "word-99"), "no item"),
        (lambda a, m: plot.stability_map(a, m), "noisy_clustering"),
        (lambda a, m: plot.dendrogram(m), "needs a Tree"),
        (lambda a, m: plot.scaling_plot(m, {"elsewhere": 1}), "other sites"),
        (lambda a, m: plot.save(plot.scaling_plot(m), "figure.doc"), "End it with .*tiff"),
        (lambda a, m: plot.mixture_map(a, a.groups), "mixtures"),
        (lambda a, m: plot.group_map(a, a.groups, borders=nd.borders(a, 2)), "these groups"),
        (lambda a, m: plot.mark_position(plot.group_map(a, a.groups), (100, 0)), "latitude"),
    ],
)
def test_bad_arguments_are_explained(call, message, atlas, matrix):
    with pytest.raises(nd.NcdialectError, match=message):
        call(atlas, matrix)


def test_plotting_libraries_load_on_first_use():
    script = (
        "import sys, ncdialect as nd, ncdialect.cli; nd.write_report\n"
        "assert not {'matplotlib', 'shapely', 'jinja2'} & set(sys.modules)\n"
        "nd.plot.group_map"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
