import re
from xml.etree import ElementTree

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait
from sklearn.metrics import adjusted_rand_score

import ncdialect as nd

LONG = "Sint-Anna-ter-Muiden bij Sluis in West-Zeeuws-Vlaanderen"
NAMES = {"site-01": "Tromsø", "site-02": "Łódź", "site-03": "München", "site-04": LONG}
STRANGERS = ("far-1", "far-2")


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Simulated sites, some with awkward names, and two that speak another language."""
    plain = nd.simulate_atlas(70, 30, n_groups=2)
    rows = [(NAMES.get(r["site"], r["site"]), r["item"], r["form"]) for r in plain.to_records()]
    rows += [
        (site, item, f"ʘüxʘ{site[-1] * (n < 2)}")
        for site in STRANGERS
        for n, item in enumerate(plain.items)
    ]
    positions = {NAMES.get(site, site): at for site, at in plain.coordinates.items()}
    north, east = np.mean(list(positions.values()), axis=0)
    positions |= {site: (north, east + n / 50) for n, site in enumerate(STRANGERS)}
    atlas = nd.Atlas.from_records(rows, coordinates=positions)
    analysis = nd.analyse(atlas, groups=2, min_group_share=0.05)
    return analysis, nd.write_report(
        analysis, tmp_path_factory.mktemp("odd") / "r.html", replicates=0
    )


def test_the_methods_follow_the_groups_and_can_be_copied(page, report):
    page.open(report.path)
    page.click("#counts [data-value='6']")
    text = page.text("#methods")
    assert "cut into 6 groups." in text
    assert "were aligned" in text
    assert "code was fitted to this atlas" in text
    assert "generator" not in text
    page.click("[data-copies=methods]")
    page.click("#find-word")
    page.press(Keys.CONTROL, "v")
    assert page.find("#find-word").get_attribute("value") == text


def test_back_undoes_a_step_and_forward_redoes_it(page, report):
    page.open(report.path)
    page.search("site", "site-07")
    page.search("other", "site-31")
    page.click("#map [data-site='19']")
    for step, second in (page.browser.back, "site-31"), (page.browser.forward, "site-20"):
        step()
        wanted = ["site-07", second]
        WebDriverWait(page.browser, 5, 0.05).until(lambda _, w=wanted: page.chosen() == w)


def test_zooming_keeps_any_chosen_site_in_view(page, report):
    page.open(report.path)
    lost = page.browser.execute_script(
        """const [closer, , all] = document.querySelectorAll("#map .zoom button");
        const ends = [0, 1].flatMap((axis) => {
          const sorted = [...map.placed].sort((a, b) => map.at(a)[axis] - map.at(b)[axis]);
          return [sorted[0], sorted.at(-1)];
        });
        return ends.filter((site) => {
          all.click();
          update({ site });
          for (const _ of [1, 2, 3]) closer.click();
          const names = [...document.querySelectorAll("#map .names text")];
          return !names.some((name) => name.textContent === sites[site]);
        });"""
    )
    assert lost == []


def test_every_name_is_whole_on_screen_in_a_file_and_on_paper(page, odd):
    analysis, path = odd
    page.open(path, width=700)
    page.click("#name-all")
    saved = ElementTree.parse(page.saved("tree", "svg"))
    assert {element.text for element in saved.iter()} >= set(analysis.matrix.labels)
    inside = "e.getBBox().x + e.getBBox().width <= e.ownerSVGElement.width.baseVal.value"
    assert all(page.each("#tree text", inside))
    text = page.printed()[1]
    sheets = text[text.index("Every distance, in") : text.index("Comparison with")]
    places = [sheets.index(site) for site in analysis.tree.order]
    assert places == sorted(places)


def test_a_tree_too_long_for_a_legible_png_is_offered_only_as_svg(page, report):
    page.open(report.path)
    page.browser.execute_script(
        "document.querySelector('#tree svg').setAttribute('height', 2e4); offerSaving('tree')"
    )
    assert page.each("#save-tree .link") == ["SVG"]


def test_a_saved_map_names_the_sites_that_it_lacks(page, report):
    page.open(report.path)
    texts = " ".join(ElementTree.parse(page.saved("map", "svg")).getroot().itertext())
    assert "Not shown, for lack of a position: site-60." in texts


def test_the_keyboard_chooses_moves_the_map_and_keeps_its_focus_in_sight(page, report):
    page.open(report.path)
    page.find("#find-site").send_keys("site-20", Keys.TAB)
    assert page.each(":focus", "e.id") == ["find-other"]
    assert page.chosen() == ["site-20"]
    page.find("#map").send_keys("+", "+", "+")
    before = page.find("#map .site").rect["x"]
    page.press(Keys.ARROW_RIGHT)
    assert page.find("#map .site").rect["x"] == pytest.approx(before - 60, abs=1)
    nearest = page.each("#nearest .name")[2]
    page.find("#nearest li:nth-child(3) .link").send_keys(Keys.ENTER)
    assert page.chosen() == ["site-20", nearest]
    assert nearest in page.text(":focus")
    page.find("nav a[href='#method']").send_keys(Keys.ENTER)
    assert page.each(":focus", "e.id") == ["method"]
    for _ in range(12):
        page.press(Keys.SHIFT, Keys.TAB)
        assert page.each(":focus", "inSight(e) || e.offsetHeight > 400") == [True]
    page.find("article:last-child p .link").send_keys(Keys.ENTER)
    assert page.each(":focus", "e.id") == ["result"]
    assert page.shows("#result")


def test_retyping_the_first_site_keeps_the_second(page, report):
    page.open(report.path, site="site-07", **{"with": "site-31"})
    page.click("#find-site")
    page.press(Keys.BACKSPACE)
    assert page.find("#find-site").get_attribute("value") == ""
    assert page.find("#find-other").get_attribute("value") == "site-31"
    page.press("site-09", Keys.ENTER)
    assert page.chosen() == ["site-09", "site-31"]
    page.find("#find-site").clear()
    assert page.each(".search input", "e.value")[:2] == ["", "site-31"]
    assert page.chosen() == ["site-31"]
    page.search("site", "site-09")
    assert page.chosen() == ["site-09", "site-31"]
    page.search("other", Keys.BACKSPACE)
    assert page.chosen() == ["site-09"]


@pytest.mark.parametrize("width", [1300, 375])
def test_a_choice_comes_into_view(page, report, width):
    page.open(report.path, width=width)
    page.click("nav a[href='#method']")
    page.search("site", "site-07")
    assert page.shows(".chosen")
    page.click("#tree svg")
    assert page.shows("#pair-summary")


def test_a_site_at_the_foot_of_the_map_comes_into_view(page, report):
    page.open(report.path)
    south = min(report.atlas.coordinates, key=report.atlas.coordinates.get)
    page.find("#find-site").send_keys(south, Keys.ENTER)
    number = report.matrix.index[south]
    assert page.each(f"#map [data-mark='{number}']", "inSight(e)") == [True]


def test_a_narrow_phone_does_not_scroll_sideways(page, report):
    page.open(report.path, width=320, site="site-07", **{"with": "site-31"})
    assert page.each("html", "e.scrollWidth - e.clientWidth") == [0]


def test_two_sites_get_no_correlation_no_ranking_and_no_firm_site(page, tmp_path):
    atlas = nd.simulate_atlas(6, 20)
    page.open(nd.write_report(atlas.select(sites=atlas.sites[:2]), tmp_path / "2.html"))
    assert not re.search("correlate|ilhouettes", page.find("body").text)
    assert page.rows(".words") == []
    page.open(nd.write_report(atlas, tmp_path / "6.html", groups=5, replicates=3), view="firmness")
    assert list(page.fills().values()).count("#ffffff") == 4


def test_names_are_found_without_their_accents_and_a_miss_has_a_reason(page, odd):
    page.open(odd[1])
    for typed, name in ("Tromso", "Tromsø"), ("lodz", "Łódź"), ("Muenchen", "München"):
        page.search("site", typed)
        assert page.chosen() == [name]
    page.search("word", "nonesuch")
    assert "not among the 30 words compared" in page.text("#found-word")


def test_outliers_are_listed_and_dotted_and_mixtures_are_the_analysis_s(page, odd):
    analysis, path = odd
    page.open(path)
    assert set(analysis.outliers) >= set(STRANGERS)
    dotted = {site for site, fill in page.fills().items() if fill.startswith("url")}
    assert dotted == set(analysis.outliers)
    assert f"{len(dotted)} sites are outliers" in page.text("#verdict")
    page.click("#counts [data-value='5']")
    page.click("#views [data-value=mixtures]")
    mixtures, fills = analysis.mixtures(5), page.fills()
    colours = nd.plot.group_colours(analysis.cut(5))
    for site in set(mixtures) - set(analysis.cut(5).outliers):
        group, share = max(mixtures[site].items(), key=lambda pair: pair[1])
        if not 0.75 < share < 0.92:
            assert (fills[site] == colours[group]) == (share > 0.9)
    page.search("site", site := mixtures.mixed[0])
    assert f"{max(mixtures[site].values()):.0%} group" in page.text(".chosen")


def test_past_ten_groups_each_has_its_own_colour_among_the_mixtures(page, tmp_path):
    analysis = nd.analyse(nd.simulate_atlas(70, 40, n_groups=13), groups=13)
    page.open(nd.write_report(analysis, tmp_path / "report.html", replicates=0))
    page.click("#views [data-value=mixtures]")
    fills = {page.fills()[site] for site in analysis.typical().values()}
    assert len(fills) == 13
    assert not any(fill.startswith("url") for fill in fills)


def test_the_comparison_says_that_its_baseline_hears_all_sounds(page, tmp_path):
    vowels = nd.AlignedGenerator(nd.get_encoding("segment", keep="vowels"))
    path = nd.write_report(nd.simulate_atlas(12, 20), tmp_path / "report.html", generator=vowels)
    page.open(path)
    assert "same data, with all sounds as they are," in page.text("#comparison")


def test_sharp_and_gradual_borders_are_drawn_differently(page, report):
    page.open(report.path)
    styles = page.browser.execute_script(
        """return ["sharp", "gradual", "unclear"].map((verdict) => {
          cut().borders.forEach((border) => (border.verdict = verdict));
          redraw(["groups"]);
          const { d } = groupBorders().find((line) => line.verdict === verdict);
          const line = [...document.querySelectorAll("#map path")].findLast(
            (path) => path.getAttribute("d") === d);
          return [+line.getAttribute("stroke-width"), line.hasAttribute("stroke-dasharray")];
        });"""
    )
    assert [dashed for _, dashed in styles] == [False, True, False]
    assert styles[0][0] > 2 * styles[2][0]


def test_a_card_gives_the_share_of_the_sites_that_have_a_form(page, tmp_path):
    cells = {f"a{n}": {"I": ["as", "az"][: 1 + n % 2], "hand": f"ruka{'e' * n}"} for n in range(4)}
    cells |= {f"b{n}": {"I": "jo", "hand": f"rakə{'e' * n}"} for n in range(3)}
    page.open(
        nd.write_report(nd.Atlas.from_dict(cells), tmp_path / "r.html", groups=2, replicates=0)
    )
    assert ["I", "as\xa0100% az\xa050%"] in [row[:2] for row in page.rows(".words")]


def test_the_comparison_is_of_the_groups_on_the_map(page, report):
    page.open(report.path)
    known = report.atlas.groups
    for count in 2, 6:
        page.click(f"#counts [data-value='{count}']")
        cut = report.analysis.cut(count)
        score = adjusted_rand_score([known[site] for site in cut], list(cut.values()))
        assert page.each("#rand td")[1] == f"{score:.3f}"
        for name, counts, _ in page.rows("#own-groups"):
            own = [group for site, group in cut.items() if known[site] == name]
            shown = {int(g): int(n) for n, g in re.findall(r"(\d+) in (\d+)", counts)}
            assert shown == {group: own.count(group) for group in own}
