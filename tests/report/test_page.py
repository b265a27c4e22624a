import json

import attrs
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

import ncdialect as nd


@pytest.fixture(scope="module", params=["map", "no coordinates"])
def report(request, marked_up, tmp_path_factory):
    atlas = marked_up if request.param == "map" else attrs.evolve(marked_up, coordinates={})
    analysis = nd.analyse(atlas, groups=2)
    path = tmp_path_factory.mktemp("report") / "report.html"
    title, note = atlas.sites[:2]
    nd.write_report(analysis, path, title=title, notes=[note], command=note, replicates=5)
    return analysis, path.as_uri()


@pytest.fixture
def analysis(report, browser):
    """Open the report, and afterwards insist on no console message and no request."""
    analysis, address = report
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get(address)
    yield analysis
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    urls = {own["request"]["url"] for own in asked if own["documentURL"] == address}
    assert {url for url in urls if not url.startswith("data:")} == {address}


def find(browser, selector):
    return browser.find_element("css selector", selector)


def each(browser, selector, expression):
    script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
    return browser.execute_script(script, selector)


def fills(browser, analysis):
    pairs = each(browser, ".site", "[Number(e.dataset.site), e.getAttribute('fill')]")
    return {analysis.matrix.labels[site]: fill for site, fill in pairs}


def test_names_stay_text_and_every_image_loads(browser, analysis):
    sites = analysis.atlas.sites
    assert browser.title == sites[0]
    assert set(each(browser, "#site option", "e.textContent")) > set(sites)
    assert find(browser, ".note").text == sites[1]
    assert len(each(browser, "script", "1")) == 2
    assert not each(browser, "b, [onerror]", "1")
    assert all(each(browser, "img", "e.naturalWidth > 0"))
    figures = set(each(browser, "figure", "e.id"))
    assert {"figure-scaling", "figure-tree"} <= figures
    assert ("figure-groups" in figures) == bool(analysis.atlas.coordinates)


def test_a_click_colours_by_distance_and_lists_the_nearest(browser, analysis):
    from matplotlib import colormaps
    from matplotlib.colors import to_rgb

    shape = each(browser, ".site", "e")[-1]
    site = analysis.matrix.labels[int(shape.get_attribute("data-site"))]
    shape.click()
    ranked = analysis.matrix.nearest(site, len(analysis.matrix))
    listed = each(browser, "#nearest button", "[...e.children].map((c) => c.textContent)")
    assert listed == [[other, f"{apart:.3f}"] for other, apart in ranked[:10]]
    drawn, low, high = fills(browser, analysis), ranked[0][1], ranked[-1][1]
    assert drawn.pop(site) == "#ffffff"
    for other, fill in drawn.items():
        expected = colormaps["viridis_r"]((analysis.matrix[site, other] - low) / (high - low))
        assert to_rgb(fill) == pytest.approx(expected[:3], abs=0.03)
    find(browser, "#nearest button").click()
    assert find(browser, "#key h3").text == f"Nearest to {ranked[0][0]}"


def test_a_site_without_a_position_can_be_chosen(browser, analysis):
    Select(find(browser, "#site")).select_by_visible_text("site-14")
    nearest, _ = analysis.matrix.nearest("site-14")[0]
    assert find(browser, "#nearest span").text == nearest


def test_the_control_changes_the_number_of_groups(browser, analysis):
    for count in 2, 3, 4:
        groups = analysis.tree.cut(count)
        colours, drawn = nd.plot.group_colours(groups), fills(browser, analysis)
        assert len(drawn) >= 13
        assert drawn == {site: colours[groups[site]] for site in drawn}
        assert find(browser, "#group-count-shown").text == str(count)
        assert len(each(browser, "#key .group", "1")) == count
        find(browser, "#group-count").send_keys(Keys.ARROW_RIGHT)
    find(browser, "#show-continuum").click()
    assert fills(browser, analysis).items() <= nd.scale(analysis.matrix).colours.items()
