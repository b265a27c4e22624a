"""Maps of numbers, sounds and forms, read back from what is drawn."""

import warnings
from itertools import pairwise

import attrs
import numpy as np
import pandas as pd
import pytest
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib import font_manager

import ncdialect as nd
from ncdialect import plot
from ncdialect.plot.areas import areas_of

INLAND = {"a": (47, 2), "b": (47, 2.5), "c": (46.6, 2), "d": (46.6, 2.5)}
SITES = nd.SiteMap(INLAND)


def shaded(ax, atlas):
    """Return the number behind each area's colour."""
    values = ax.collections[0].get_array().filled(np.nan)
    return {s: v for s, v in zip(areas_of(atlas).sites, values, strict=True) if not np.isnan(v)}


def scale_of(ax):
    drawn = (ax.images or ax.collections)[0]
    return drawn.norm.vmin, drawn.norm.vmax, drawn.colorbar.ax.get_ylabel()


@pytest.mark.parametrize(
    "values",
    [
        {"b": 2, "a": 0.5, "c": None},
        {"b": "2", "a": "0.5", "c": ""},
        pd.Series({"c": np.nan, "b": 2, "a": 0.5}),
        pd.Series({"c": pd.NA, "b": 2, "a": 0.5}, dtype="Float64"),
        nd.DistanceRectangle(("standard",), ("b", "a"), np.array([[2, 0.5]])),
        nd.DistanceRectangle(("b", "a"), ("standard",), np.array([[2], [0.5]])),
    ],
)
def test_values_are_matched_by_name_whatever_holds_them(values):
    ax = plot.value_map(SITES, values)
    assert shaded(ax, SITES) == {"a": 0.5, "b": 2}
    assert "White areas" in ax.get_xlabel()


def test_the_scale_diverges_for_signed_values_and_obeys_limits():
    assert scale_of(plot.value_map(SITES, pd.Series({"a": -1, "b": 3}, name="z"))) == (-3, 3, "z")
    ax = plot.value_map(SITES, {"a": 0.2, "b": 3, "lost": 0.5}, limits=(0, 1), title="Rate")
    assert scale_of(ax) == (0, 1, "Rate")
    assert ax.collections[0].colorbar.extend == "max"
    assert "lost" in ax.get_xlabel()


def test_only_a_value_that_is_drawn_gives_the_scale_an_arrow():
    ax = plot.value_map(SITES, {"a": 0.2, "b": 0.4, "lost": 3}, limits=(0, 1))
    assert ax.collections[0].colorbar.extend == "neither"


def test_a_reference_needs_no_position(atlas, matrix):
    rest = nd.SiteMap(atlas.coordinates).only(atlas.sites[1:])
    ax = plot.reference_map(rest, matrix, atlas.sites[0])
    assert shaded(ax, rest) == {site: matrix[atlas.sites[0], site] for site in atlas.sites[1:]}


def test_every_figure_takes_residuals(atlas, matrix):
    residuals = nd.geographic_residuals(matrix, atlas)
    assert residuals.values.min() < -0.1
    for ax in (
        plot.reference_map(atlas, residuals, "site-03"),
        plot.border_map(atlas, residuals),
        plot.network_map(atlas, residuals),
        plot.heat_map(residuals),
    ):
        low, high, title = scale_of(ax)
        assert low == -high
        assert title.startswith("Residual")
    beams = plot.beam_map(atlas, residuals, max_distance=-0.05).collections[0]
    assert len(beams.get_segments()) == (residuals.to_condensed() <= -0.05).sum()
    assert len(plot.continuum_map(atlas, residuals).collections[0].get_paths()) == len(matrix)


def test_each_speaker_stays_visible_and_villages_map_too():
    villages = {"Zandvoort": (52.37, 4.53), "Utrecht": (52.09, 5.12), "Ede": (52.04, 5.67)}
    home = {f"{village} {n}": village for village in villages for n in range(6)}
    speakers = nd.SiteMap(
        {speaker: villages[village] for speaker, village in home.items()},
        attributes={speaker: {"site": village} for speaker, village in home.items()},
    )
    areas = areas_of(speakers)
    assert shapely.area(areas.shapes).min() > 2e-5 * shapely.box(*areas.bounds).area
    values = dict(zip(villages, range(3), strict=True))
    assert shaded(plot.value_map(speakers, values), nd.SiteMap(villages)) == values
    ax = plot.reference_map(speakers, nd.geographic_distances(nd.SiteMap(villages)), "Ede")
    (star,) = (line for line in ax.lines if line.get_marker() == "*")
    assert star.get_xydata()[0] == pytest.approx(villages["Ede"][::-1])


def test_a_sound_map_averages_the_words_where_the_sounds_alternate():
    cells = {
        "a": {"milk": "mlako", "snow": "snak", "water": "voda", "day": "den"},
        "b": {"milk": ["mlako", "mleko"], "snow": "snak", "water": "voda", "day": "den"},
        "c": {"milk": "mleko", "snow": "snek", "water": "voda", "day": "de"},
        "d": {"milk": "mliko", "water": "voda", "day": "de"},
    }
    atlas = nd.Atlas.from_dict(cells, coordinates=INLAND)
    ax = plot.sound_map(atlas, "a", "e")
    assert shaded(ax, atlas) == {"a": 1, "b": 0.75, "c": 0}
    assert "in 2 words" in scale_of(ax)[2]
    one = plot.sound_map(atlas, "a", ["e", "i"], items="milk")
    assert shaded(one, atlas) == {"a": 1, "b": 0.5, "c": 0, "d": 0}
    assert shaded(plot.sound_map(atlas, "∅", "n"), atlas) == {"a": 0, "b": 0, "c": 1, "d": 1}


def test_the_yat_line_divides_bulgaria(shared):
    folder = shared / "atlases" / "bulgarian"
    atlas = nd.read_atlas(folder / "forms.tsv", sites=folder / "sites.tsv")
    shares = shaded(plot.sound_map(atlas, "ˈɑ", "ˈe"), atlas)
    west = [share for site, share in shares.items() if atlas.coordinates[site][1] < 23.5]
    east = [share for site, share in shares.items() if atlas.coordinates[site][1] > 25.5]
    assert np.median(west) < 0.2 < 0.5 < np.median(east)


def test_an_item_map_merges_similar_forms_rather_than_hide_them():
    forms = [stem + end for stem in ("kartof", "erdapl", "grumbi") for end in "abdefiklmnopstu"]
    atlas = nd.Atlas.from_dict(
        {f"s{n}": {"potato": form} for n, form in enumerate(forms)},
        coordinates={f"s{n}": (46 + n % 7 / 9, 2 + n // 7 / 9) for n in range(len(forms))},
    )

    def legend(**options):
        texts = plot.item_map(atlas, "potato", **options).get_legend().get_texts()
        return [text.get_text() for text in texts]

    assert {text[:6] for text in legend()[:3]} == {"kartof", "erdapl", "grumbi"}
    assert not any("other" in text for text in legend())
    assert legend(most=8)[-1] == "other forms (37 sites)"
    assert legend(colours=dict.fromkeys(sorted(forms)[:8], "red")) == legend(most=8)


def test_the_curve_of_the_geography_plot_is_the_least_squares_fit(atlas, matrix):
    dots, curve = (line.get_xydata().T for line in plot.geography_plot(atlas, matrix).lines)
    fit = np.polyfit(np.log1p(dots[0]), dots[1], 1)
    assert curve[1] == pytest.approx(np.polyval(fit, np.log1p(curve[0])))


@pytest.mark.parametrize("method", ["average", "ward", "nj"])
def test_the_larger_part_of_a_split_keeps_its_colour(matrix, method):
    tree = nd.cluster(matrix, method)
    cuts = [tree.cut(count) for count in range(1, 11)]
    coloured = [{s: plot.group_colours(cut)[g] for s, g in cut.items()} for cut in cuts]
    for before, after in pairwise(coloured):
        moved = [site for site in before if before[site] != after[site]]
        (new,), (old,) = {after[s] for s in moved}, {before[s] for s in moved}
        assert new not in before.values()
        assert list(after.values()).count(old) >= len(moved)


def test_a_name_finds_an_installed_font_for_its_script(tmp_path, monkeypatch):
    letter, pen = "\U00016a40", T2CharStringPen(600, None)  # Mro, which few fonts have
    pen.moveTo((0, 0))
    pen.lineTo((500, 0))
    pen.lineTo((250, 700))
    pen.closePath()
    builder, glyphs = FontBuilder(1000, isTTF=False), [".notdef", "ta"]
    builder.setupGlyphOrder(glyphs)
    builder.setupCharacterMap({ord(letter): "ta"})
    builder.setupCFF("Triangle", {}, dict.fromkeys(glyphs, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Triangle", "styleName": "Regular", "psName": "Triangle"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "triangle.otf")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    font_manager.fontManager.addfont(tmp_path / "triangle.otf")
    with warnings.catch_warnings(action="error"):  # a missing glyph is a warning
        ax = plot.group_map(nd.SiteMap({letter: (47, 2)}), {letter: letter})
        assert b"<text" not in plot.save(ax, tmp_path / "map.svg").read_bytes()
        assert b"/FontFile2" not in plot.save(ax, tmp_path / "map.pdf").read_bytes()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, m: plot.value_map(a, m), "reference_map"),
        (lambda a, m: plot.value_map(a, [1, 2]), "site: number"),
        (lambda a, m: plot.value_map(a, m.to_pandas()), "one column"),
        (lambda a, m: plot.value_map(a, a.groups), "not a number"),
        (lambda a, m: plot.value_map(a, {"site-01": np.inf}), "inf"),
        (lambda a, m: plot.value_map(a, {"site-01": None}), "No site has a value"),
        (lambda a, m: plot.value_map(a, pd.Series([1, 2], ["site-01"] * 2)), "several values"),
        (lambda a, m: plot.value_map(a, pd.Series([1, 2])), "None of these sites"),
        (lambda a, m: plot.value_map(a, {"site-01": 1}, limits=(1, 0)), "lowest, highest"),
        (lambda a, m: plot.value_map(attrs.evolve(a, coordinates={}), {"a": 1}), "coordinates"),
        (lambda a, m: plot.sound_map(a, "ʘ", "a"), "no sound 'ʘ'"),
        (lambda a, m: plot.sound_map(a, "a", "a"), "both sides"),
    ],
)
def test_bad_values_are_explained(call, message, atlas, matrix):
    with pytest.raises(nd.NcdialectError, match=message):
        call(atlas, matrix)
