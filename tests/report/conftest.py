import os
import shutil

import pytest

import ncdialect as nd

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1300,1100"
)
MARKUP = (
    "</script><script>document.title='broken'</script>",
    "<img src=x onerror=\"document.title='broken'\">",
    "\"double\" and 'single' & {{ 1 + 1 }}",
    "<!-- $x^{$ --> 北京",
)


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
