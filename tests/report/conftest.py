import base64
import json
import os
import shutil
import subprocess
import time
from types import SimpleNamespace
from urllib.parse import urlencode

import attrs
import pytest

import ncdialect as nd

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
MARKUP = (
    "</script><script>document.title='broken'</script>",
    "<img src=x onerror=\"document.title='broken'\">",
    "\"double\" and 'single' & {{ 1 + 1 }} #a=b+c%20",
    "<!-- $x^{$ --> 北京",
)


class Page:
    """A report in the browser, and the steps that a reader takes in it."""

    def __init__(self, browser, downloads):
        self.browser, self.downloads, self.opened = browser, downloads, set()

    def open(self, path, width=1300, **state):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get("about:blank")
        self.browser.get(f"{path.as_uri()}#{urlencode(state)}")
        self.opened.add(path.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return " ".join(self.each(selector))

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...e.children].map((c) => c.textContent)")

    def click(self, selector):
        element = self.find(selector)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def search(self, box, text):
        self.click(f"#find-{box}")
        self.find(f"#find-{box}").send_keys(text, "\n")

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def chosen(self):
        return self.each(".chosen h3", "e.firstChild.textContent")

    def shows(self, selector):
        """Tell whether the middle of an element is in the window, with nothing on top of it."""
        on_top = (
            "(({x, y, width, height}) => e.contains(document.elementFromPoint("
            "x + width / 2, y + height / 2)))(e.getClientRects()[0])"
        )
        return self.each(selector, on_top) == [True]

    def printed(self):
        if not (shutil.which("pdftotext") and shutil.which("pdftoppm")):
            pytest.skip("pdftotext and pdftoppm are not on the PATH")
        pdf = self.downloads.with_suffix(".pdf")
        pdf.write_bytes(
            base64.b64decode(self.browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
        )
        return pdf, subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)

    def fills(self, figure="map"):
        expression = "[sites[e.dataset.site], e.getAttribute('fill')]"
        return dict(self.each(f"#{figure} .site", expression))

    def saved(self, figure, kind):
        path = self.downloads / f"{figure}.{kind}"
        self.click(f"#save-{figure} .link:nth-of-type({1 + (kind == 'png')})")
        deadline = time.monotonic() + 20
        while not (path.exists() and path.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
        return path


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture
def page(browser, tmp_path):
    """Afterwards insist on no console message and no request."""
    folder = tmp_path / "downloads"
    saving = {"behavior": "allow", "downloadPath": str(folder)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    browser.get_log("performance")
    yield (page := Page(browser, folder))
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    urls = {own["request"]["url"] for own in asked if own["documentURL"].startswith("file:")}
    assert {url for url in urls if not url.startswith(("data:", "blob:"))} == page.opened


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Sixty simulated sites, of which the last has no position."""
    atlas = nd.simulate_atlas(60, 30)
    atlas = attrs.evolve(atlas, coordinates={s: atlas.coordinates[s] for s in atlas.sites[:-1]})
    analysis = nd.analyse(atlas, groups=3)
    stability = analysis.stability(20, 0)
    path = tmp_path_factory.mktemp("report") / "report.html"
    nd.write_report(analysis, path, stability=stability)
    parts = {"matrix": analysis.matrix, "tree": analysis.tree, "stability": stability}
    return SimpleNamespace(path=path, atlas=atlas, analysis=analysis, **parts)


@pytest.fixture(scope="session")
def marked_up():
    """A simulated atlas whose sites, items, forms and groups are named in markup."""
    plain = nd.simulate_atlas(14, 20)
    sites = dict(zip(plain.sites, MARKUP + plain.sites[len(MARKUP) :], strict=True))
    return nd.Atlas.from_records(
        [
            (sites[row["site"]], row["item"] + MARKUP[1], row["form"] + "<b>")
            for row in plain.to_records()
        ],
        coordinates={sites[site]: plain.coordinates[site] for site in plain.sites[:-1]},
        groups={sites[site]: group + MARKUP[0] for site, group in plain.groups.items()},
    )
