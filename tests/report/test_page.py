import re
import subprocess
from urllib.parse import urlencode
from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

import ncdialect as nd
from ncdialect.phonetics.symbols import kind_of

SVG = "{http://www.w3.org/2000/svg}"


def site_on_map(report, site):
    return f"#map [data-site='{report.matrix.index[site]}']"


def test_map_tree_cards_and_legend_follow_the_number_of_groups(page, report):
    page.open(report.path)
    before = None
    for count in 2, 3, 4, 7:
        page.click(f"#counts [data-value='{count}']")
        groups = report.analysis.cut(count)
        colours = nd.plot.group_colours(groups)
        expected = {site: colours[group] for site, group in groups.items()}
        assert page.fills("scaling") == expected
        assert page.fills().items() < expected.items()
        in_order = [colours[group] for group in range(1, count + 1)]
        for selector in "#legend .key", "article h3 .swatch rect":
            assert page.each(selector, "e.getAttribute('fill')") == in_order
        assert page.each("#tree [data-group]", "e.getAttribute('stroke')")[1:] == in_order
        members = page.each(
            "article", "[...e.querySelectorAll('p .link')].map((b) => b.textContent)"
        )
        for group, listed in enumerate(members, 1):
            assert set(listed) == {site for site in groups if groups[site] == group}
        best = [own.words[0].item for own in nd.explain_groups(report.atlas, groups).values()]
        assert page.each(".words tbody tr:first-child td:first-child") == best
        if count in (3, 4):
            assert len({expected[site] for site in groups if expected[site] != before[site]}) == 1
        before = expected


def test_the_top_of_the_page_gives_the_borders_and_firmness_of_the_groups_shown(page, report):
    page.open(report.path)
    for count in 2, 6:
        page.click(f"#counts [data-value='{count}']")
        borders = report.analysis.borders(count)
        assert page.text("#finding") == borders.summary
        assert [row[1] for row in page.rows("#borders")] == [own.verdict for own in borders][:12]
        rows, verdict = report.stability.at(count).group_stability, page.text("#verdict")
        assert "only that another word list would give the same groups" in verdict
        for row, card in zip(rows, page.each("article"), strict=True):
            assert row.firmness in verdict
            if row.size == 1:
                assert "firm" not in card
            else:
                assert f"{row.firmness}, with a mean overlap of {round(100 * row.overlap)}%" in card
                assert (f"{len(row.wavering)} sites waver" in card) == (len(row.wavering) > 1)


def test_a_chosen_site_is_named_with_its_nearest_and_outlasts_the_groups(page, report):
    from matplotlib import colormaps
    from matplotlib.colors import to_rgb

    page.open(report.path)
    site = "site-20"
    page.click(site_on_map(report, site))
    ranked = report.matrix.nearest(site, len(report.matrix))
    listed = page.each(
        "#nearest .link", "[...e.querySelectorAll('span')].map((c) => c.textContent)"
    )
    assert listed == [[other, f"{apart:.3f}"] for other, apart in ranked[:10]]
    named = {site, *(other for other, _ in ranked[:10])} & report.atlas.coordinates.keys()
    assert set(page.each("#map .names text")) == named
    drawn, low, high = page.fills(), ranked[0][1], ranked[-1][1]
    assert drawn.pop(site) == "#ffffff"
    for other, fill in drawn.items():
        expected = colormaps["viridis_r"]((report.matrix[site, other] - low) / (high - low))
        assert to_rgb(fill) == pytest.approx(expected[:3], abs=0.03)
    page.click("#counts [data-value='5']")
    assert f"Group {report.analysis.cut(5)[site]} of 5" in page.text(".chosen")
    assert set(page.each("#map .names text")) == named
    assert site in page.each("#tree text")


def test_a_second_site_shows_the_words_that_differ_with_both_forms(page, report):
    page.open(report.path)
    first, second = "site-03", "site-60"
    page.click(site_on_map(report, first))
    page.search("other", "SITE-60")
    assert f"{report.matrix[first, second]:.3f}" in page.text("#pair-summary")
    assert "no position" in page.text(".chosen")
    page.click("#pair-tables .aside .link")
    rows = page.rows("#pair-tables .two > :first-child")
    forms = {
        item: [set(report.atlas.forms(site, item)) for site in (first, second)]
        for item in report.atlas.items
    }
    assert {row[0] for row in rows} == {i for i, (a, b) in forms.items() if a and b and a != b}
    for item, *cells, _ in rows:
        assert [set(cell.split(" / ")) for cell in cells] == forms[item]
    shares = [float(row[3].strip("<%")) for row in rows]
    assert shares == sorted(shares, reverse=True)
    exact = {w.item: w.share for w in nd.explain_pair(report.analysis.model, first, second).words}
    assert shares == pytest.approx([100 * exact[row[0]] for row in rows], abs=0.06)


@pytest.mark.parametrize("encoding", ["segment", "features"])
def test_the_shares_by_sound_are_those_of_explain_pair(page, tmp_path, encoding):
    atlas = nd.simulate_atlas(12, 25)
    generator = nd.AlignedGenerator(encoding)
    analysis = nd.analyse(atlas, generator=generator, reference="site-12")
    path = nd.write_report(analysis, tmp_path / "r.html", replicates=0)
    for first, second in ("site-01", "site-07"), ("site-09", "site-02"):
        page.open(path, site=first, **{"with": second})
        page.each("#pair-tables .aside .link", "e.click()")
        shown = {
            tuple(frozenset(side.replace("∅", "-").split(" / ")) for side in row[:2]): row[3]
            for row in page.rows("#pair-tables .two > :last-child")
        }
        exact = {
            (frozenset(row.first.split("/")), frozenset(row.second.split("/"))): 100 * row.share
            for row in nd.explain_pair(analysis.model, first, second).sounds
            if row.second
        }
        shares = {sounds: float(s.replace("<0.1", "0")[:-1]) for sounds, s in shown.items()}
        assert shares == pytest.approx(exact, abs=0.06)


def test_right_to_left_names_keep_their_order_and_their_address(page, tmp_path):
    plain = nd.simulate_atlas(6, 10)
    names = dict(zip(plain.sites, [f"דן {letter}" for letter in "אבגדהו"], strict=True))
    rows = [(names[r["site"]], f"كلب {r['item']}", r["form"] + "ع") for r in plain.to_records()]
    path = nd.write_report(nd.Atlas.from_records(rows), tmp_path / "r.html", groups=1, replicates=0)
    page.open(path)
    page.click("article summary")
    lefts = page.each(".members .link", "e.getBoundingClientRect().left")
    assert len(lefts) == 6
    assert lefts == sorted(lefts)
    page.click("#counts [data-value='2']")
    after = "e.lastChild.getBoundingClientRect().left - e.getBoundingClientRect().left"
    assert min(page.each(".words .piece", after)) > 10
    page.search("site", "דן ג")
    page.search("word", rows[0][1])
    assert urlencode({"site": "דן ג", "word": rows[0][1]}) in page.browser.current_url
    page.browser.refresh()
    assert page.text(".chosen h3") == "דן ג×"
    assert page.find("#find-word").get_attribute("value") == rows[0][1]


def test_speakers_are_shown_with_their_village_which_can_be_chosen(page, tmp_path):
    plain = nd.simulate_atlas(9, 10)
    homes = dict(zip(plain.sites, ["Arvo", "Brill", "Elm"] * 3, strict=True))
    rows = [(homes[r["site"]], r["site"], r["item"], r["form"]) for r in plain.to_records()]
    table = nd.write_table(tmp_path / "f.tsv", ["site", "speaker", "item", "form"], rows)
    analysis = nd.analyse(nd.read_atlas(table, by="speaker"))
    page.open(nd.write_report(analysis, tmp_path / "r.html", replicates=2))
    assert "9 speakers from 3 sites" in page.text("header")
    assert set(re.findall(r"\d+ sites", page.find("body").text)) == {"3 sites"}
    assert "site-1 (Arvo)" in page.each("#tree text")
    page.search("site", "brill")
    page.browser.refresh()
    assert page.each(".chosen li .link") == [f"site-{n} (Brill)" for n in (2, 5, 8)]
    mean = np.mean([analysis.matrix[f"site-{a}", f"site-{b}"] for a in "258" for b in "147"])
    assert f"Arvo{mean:.3f}" in page.each("#nearest li")
    page.search("other", "arvo")
    page.browser.refresh()
    assert page.chosen() == ["Brill", "Arvo"]
    assert f"Mean distance over the speakers: {mean:.3f}." in page.text("#pair-summary")
    page.click(".chosen li .link")
    assert "site-2 (Brill)×From Brill." in page.text(".chosen")


def test_categories_are_features_and_codes_and_the_check_counts_sparse_sites(page, tmp_path):
    rows = [
        (f"s{site}", f"f{item}", str(item and 9 + (site > 5) + (site == item)))
        for site in range(12)
        for item in range(15 if site else 1)
    ]
    with pytest.warns(nd.NcdialectWarning, match="Set aside"):
        analysis = nd.analyse(nd.Atlas.from_records(rows, notation="categorical"), groups=2)
    page.open(nd.write_report(analysis, tmp_path / "r.html", replicates=0), site="s0")
    assert page.each("article h4") == ["Features", "Features"]
    assert "1 under 50% filled" in page.text("#check")
    assert not re.search(r"sound|IPA| forms?\b", page.text("header, #explore, #groups, #check"))
    assert "It has no group" in page.text(".chosen")


def test_recordings_show_words_and_no_units(page, tmp_path):
    words = nd.simulate_atlas(8, 12)
    units = {form: f"unit-00000000-{n}" for n, form in enumerate(words.variants.forms)}
    rows = [(r["site"], r["item"], units[r["form"]]) for r in words.to_records()]
    atlas = nd.Atlas.from_records(rows, notation="categorical")
    path = nd.write_report(atlas, tmp_path / "r.html", groups=2, replicates=2)
    page.open(path, site="site-1", **{"with": "site-8"})
    assert page.each("article h4") == ["Words", "Words"]
    assert "unit-" not in path.read_text("utf-8")
    assert "a speech model" in page.text("#methods")
    assert not re.search(r"sound|\b(form|feature)s?\b", page.text("header, #groups, #methods"))


def test_any_word_is_mapped_with_the_form_of_every_site(page, report):
    page.open(report.path)
    item = report.atlas.items[7]
    page.search("word", item)
    said = {}
    for site in report.atlas.sites:
        for form in report.atlas.forms(site, item):
            said.setdefault(form, set()).add(site)
    page.browser.execute_script(
        "for (const text of ['Show all', ' more']) document.querySelectorAll('#word .link')"
        ".forEach((b) => b.textContent.includes(text) && b.click())"
    )
    assert {row[0]: set(row[3].split("; ")) for row in page.rows("#word")} == said
    form = page.text("#word tbody tr:first-child td:first-child")
    assert form in page.text("#legend")
    page.click("#map .zoom button")
    assert (
        set()
        < {f for text in page.each("#map .names text") for f in text.split(" / ")}
        <= set(said)
    )
    page.click("#word tbody .link")
    marked = {site for site, fill in page.fills().items() if fill not in ("#ececec", "#ffffff")}
    assert marked == said[form] & report.atlas.coordinates.keys()


def test_every_view_colours_the_map_and_has_a_legend(page, report):
    page.open(report.path)
    titles = set()
    for view in (views := page.each("#views button", "e.dataset.value")):
        page.click(f"#views [data-value='{view}']")
        titles.add(page.text("#legend text:first-of-type"))
        if view == "continuum":
            assert page.fills().items() < nd.scale(report.matrix).colours.items()
    assert len(titles) == len(views) == 9


def test_the_address_keeps_the_state_and_nonsense_in_it_is_ignored(page, report):
    page.open(report.path)
    page.click("#counts [data-value='5']")
    page.search("site", "site-07")
    page.search("other", "site-31")
    page.search("word", report.atlas.items[2])
    page.click("nav a[href='#method']")
    seen = page.fills().keys(), page.text("#panel"), page.text("#legend"), page.text("#pair")
    page.browser.refresh()
    assert (
        page.fills().keys(),
        page.text("#panel"),
        page.text("#legend"),
        page.text("#pair"),
    ) == seen
    page.open(report.path, groups="99", view="constructor", site="<b>", word="__proto__")
    assert page.text("[aria-pressed=true][data-value]") == "3 Groups"
    page.browser.execute_script("location.hash = 'groups=4'")
    page.find("body")
    assert page.text("#counts [aria-pressed=true]") == "4"


def test_the_saved_map_is_the_one_shown_with_its_legend(page, report):
    from matplotlib.image import imread

    page.open(report.path, groups=5, site="site-20")
    saved = ElementTree.parse(page.saved("map", "svg"))
    fills = [shape.get("fill") for shape in saved.iter() if shape.get("class") == "site"]
    assert sorted(fills) == sorted(page.fills().values())
    texts = [text.text for text in saved.iter(f"{SVG}text")]
    assert "site-20" in texts
    assert sum(text.startswith("Group ") for text in texts) == 5
    pixels = np.rint(255 * imread(page.saved("map", "png"))[::4, ::4, :3]).astype(np.uint8)
    assert set(fills) <= {
        f"#{rgb.tobytes().hex()}" for rgb in np.unique(pixels.reshape(-1, 3), axis=0)
    }


@pytest.mark.parametrize("placed", [True, False])
def test_users_text_stays_text(page, marked_up, placed, tmp_path):
    atlas = marked_up if placed else attrs.evolve(marked_up, coordinates={})
    title, note, third = atlas.sites[:3]
    path = nd.write_report(
        atlas, tmp_path / "r.html", title=title, notes=[note], command=note, replicates=5
    )
    page.open(path, site=title, word=atlas.items[0], view="word")
    page.search("other", '"double"')
    page.browser.refresh()
    assert page.browser.title == title
    assert note in page.each(".note")
    assert page.text("#pair-title") == f"How {title} and {third} differ"
    assert len(page.each("script")) == 2
    assert not page.each("b, img, [onerror]")
    saved = ElementTree.parse(page.saved("map", "svg"))
    assert {element.tag.removeprefix(SVG) for element in saved.iter()}.isdisjoint(
        {"script", "img", "b"}
    )
    assert any("<b>" in text.text for text in saved.iter(f"{SVG}text"))


def test_a_phone_gets_legible_figures_that_zoom_and_nothing_is_clipped(page, report):
    state = {"site": "site-20", "with": "site-41", "word": report.atlas.items[0]}
    page.open(report.path, width=375, **state)
    assert page.each("html", "e.scrollWidth <= e.clientWidth") == [True]
    assert max(page.each("table", "e.getBoundingClientRect().right")) <= 375
    assert (
        min(page.each("svg text", "12 * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b)")) > 11
    )
    east = max(report.atlas.coordinates, key=lambda site: report.atlas.coordinates[site][1])
    shape = page.find(site_on_map(report, east))
    page.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", shape)
    ActionChains(page.browser).pause(0.1).move_to_element(shape).perform()
    tip = page.find("#tip").rect
    assert page.find("#tip").is_displayed()
    assert 0 <= tip["x"] < tip["x"] + tip["width"] <= 375
    width = shape.rect["width"]
    page.click("#map .zoom button")
    assert shape.rect["width"] == pytest.approx(1.8 * width, rel=0.1)
    lefts = []
    for step in 30, -30:
        ActionChains(page.browser, 0).drag_and_drop_by_offset(page.find("#map"), step, 0).perform()
        lefts.append(shape.rect["x"])
    assert lefts[0] - lefts[1] == pytest.approx(30, abs=1)
    assert page.each(".chosen h3", "e.firstChild.textContent") == ["site-20", "site-41"]


def test_print_has_the_scale_the_legends_and_the_members(page, report, tmp_path):
    from matplotlib.image import imread

    page.open(report.path, site="site-20", view="distance")
    pdf, text = page.printed()
    cards = text[text.index("What sets each group apart") : text.index("Distance at which")]
    assert all(site in cards for site in report.atlas.sites)
    assert "Distance from site-20" in text
    assert "Group 3: " in text
    assert "Save as" not in text
    assert "scipy" in text[text.index("Settings and versions") :]
    headings = {" ".join(text.split()) for text in page.each("h2, h3, h4, summary")}
    for sheet in text.split("\f")[:-1]:
        assert " ".join(sheet.strip().splitlines()[-1].split()) not in headings
        assert sheet.count("Its most typical site") == len(re.findall("Elsewhere +Score", sheet))
    subprocess.run(["pdftoppm", "-png", "-r", "60", "-singlefile", pdf, tmp_path / "1"], check=True)
    beside_the_map = imread(tmp_path / "1.png")[:, 322:, :3]
    for end in (0.99, 0.91, 0.14), (0.27, 0.0, 0.33):
        assert np.abs(beside_the_map - end).max(axis=2).min() < 0.06
    assert not page.each("article details[open]")


def test_two_identical_sites_at_one_position_get_a_page(page, tmp_path):
    cells = {site: {"one": "ta", "two": "ki"} for site in "ab"}
    atlas = nd.Atlas.from_dict(cells, coordinates=dict.fromkeys("ab", (50, 4)))
    page.open(nd.write_report(atlas, tmp_path / "r.html"), site="a", **{"with": "b"})
    assert set(page.fills()) == {"a", "b"}
    assert "differ in 0 of the 2 words" in page.text("#panel")


def test_with_rounded_distances_the_nearest_stay_exact(page, tmp_path, monkeypatch):
    monkeypatch.setattr("ncdialect.report.scenes._MOST_FINE_SITES", 5)
    values = np.random.default_rng(0).random(30 * 29 // 2)
    matrix = nd.DistanceMatrix.from_condensed(0.2 + values**8 / 2, [f"s{n}" for n in range(30)])
    furthest, apart = matrix.nearest("s4", 29)[-1]
    path = nd.write_report(matrix, tmp_path / "r.html", replicates=0, groups=12)
    page.open(path, site="s4", **{"with": furthest})
    assert page.each("#nearest .name") == [s for s, _ in matrix.nearest("s4", 10)]
    assert float(page.text("#pair-summary").split()[2][:-1]) == pytest.approx(apart, abs=0.007)
    assert "about" in page.text("#pair-summary")
    assert len(set(page.fills().values())) == 12


def test_a_sparse_site_and_the_reference_are_beside_the_result(page, tmp_path):
    full = nd.simulate_atlas(20, 30)
    rows = [r for r in full.to_records() if r["site"] != "site-05" or r["item"] in full.items[:6]]
    atlas = nd.Atlas.from_records(rows, coordinates=full.coordinates)
    with pytest.warns(nd.NcdialectWarning, match="Set aside"):
        path = nd.write_report(atlas, tmp_path / "r.html", reference="site-09", groups=3)
    with pytest.warns(nd.NcdialectWarning, match="Set aside"):
        analysis = nd.analyse(atlas, reference="site-09", groups=3)
    page.open(path)
    assert page.each(".note .link") == ["site-05", "site-09"]
    for figure in "map", "tree", "heat", "scaling":
        saved = page.saved(figure, "svg").read_text("utf-8")
        assert ("set aside" in saved) == (figure == "map")
    assert len(page.each(".note")) == 2
    page.click("#set-aside .link")
    nearest = [site for site, _ in analysis.beside.nearest("site-05", 10)]
    assert page.each("#nearest .name") == nearest
    placed = analysis.placements[1].group
    assert (f"group {placed}." if placed else "no group") in page.text(".chosen")
    page.click("#nearest .link")
    assert {row[0] for row in page.rows("#pair-tables .two > :first-child")} <= set(full.items[:6])
    page.search("site", nearest[1])
    page.click("#views [data-value=reference]")
    assert "Distance from site-09" in page.text("#legend")
    assert page.fills()[analysis.beside.nearest("site-09", 1)[0][0]] == "#fde725"
    for part in "#nearest", "#tree", "#cards":
        assert "site-05" not in page.text(part)
        assert "site-09" not in page.text(part)


def test_the_sounds_and_the_methods_follow_the_encoding(page, tmp_path):
    generator = nd.AlignedGenerator(nd.get_encoding(keep="vowels"))
    path = nd.write_report(
        nd.simulate_atlas(12, 30), tmp_path / "r.html", generator=generator, groups=2
    )
    page.open(path, site="site-01", **{"with": "site-12"})
    rows = page.rows(".sounds") + page.rows("#pair-tables .two > :last-child")
    sounds = {sound for row in rows for cell in row[:2] for sound in cell.split(" / ")} - {"∅"}
    assert {kind_of(sound).name for sound in sounds} == {"VOWEL"}
    for part in "#methods", ".terms", "#pair":
        assert "Only vowels counted" in page.text(part)


def test_running_texts_get_rates_and_the_shares_of_explain_pair(page, tmp_path):
    texts, sites = nd.simulate_texts(n_sites=8)
    analysis = nd.analyse(texts, sites=sites, groups=2)
    first, second = texts.labels[0], texts.labels[-1]
    path = nd.write_report(analysis, tmp_path / "r.html", replicates=3)
    page.open(path, site=first, **{"with": second})
    best = nd.explain_pair(analysis.model, first, second).words[0]
    expected = [best.item, f"{best.first:.1f}", f"{best.second:.1f}", f"{best.share:.1%}"]
    assert expected in page.rows("#pair-tables")
    word = analysis.explain()[0].words[0].item
    page.click(".words .link")
    rates = texts.rates(word)
    assert page.fills()[max(rates, key=rates.get)] == "#662506"
    assert f"{max(rates.values()):.1f}" in page.each("#legend text")
    assert "Comparison with Cosine Delta" in " ".join(page.text("h2").split())
    assert "stretches of each text" in page.text("#methods")
    assert "square root of their rate, in standard errors" in page.text("#methods")
    page.search("word", "zzzz")
    assert "commonest in the texts" in page.text("#found-word")
    page.open(nd.write_report(analysis, tmp_path / "bare.html", replicates=0, forms=False))
    held = set(re.findall(r"\w{4,}", page.text("#data, header, main")))
    assert held.isdisjoint(texts.words.vocabulary.words)


def test_fingers_choose_a_site_and_pinch_to_zoom(page, report):
    def touch(kind, *points):
        fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        event = {"type": kind, "touchPoints": fingers}
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    page.open(report.path, width=375)
    shape = site_on_map(report, "site-30")
    page.each(shape, "e.scrollIntoView({block: 'center'})")
    (box,) = page.each(shape, "e.getBoundingClientRect()")
    touch("touchStart", (box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2))
    touch("touchEnd")
    WebDriverWait(page.browser, 5, 0.05).until(lambda _: "site-30" in page.text(".chosen"))
    touch("touchStart", (150, y), (210, y))
    for spread in 40, 50, 60:
        touch("touchMove", (180 - spread, y), (180 + spread, y))
    touch("touchEnd")
    assert page.find(shape).rect["width"] == pytest.approx(2 * box["width"], rel=0.15)
