"""Remake the manual's pictures, in docs/images. It needs the test extra and Chromium."""

import base64
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from selenium import webdriver

import ncdialect as nd
from ncdialect.cli import main as command

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def keep(source, name):
    """Save a picture in 256 colours, which makes it a third of the size."""
    picture = Image.open(source).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(FOLDER / name, optimize=True)


def report(scratch):
    """Take the README's screenshot of the demo's report."""
    command(["demo", "--out", str(scratch)])
    options = webdriver.ChromeOptions()
    for flag in "--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1280,780":
        options.add_argument(flag)
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        browser.get((scratch / "report.html").as_uri() + "#view=groups&site=site-071")
        # The map is as high as the window allows, so only a picture taller than that holds it all.
        clip = {"x": 0, "y": 0, "width": 1280, "height": 882, "scale": 1}
        shot = browser.execute_cdp_cmd(
            "Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True}
        )
    keep(io.BytesIO(base64.b64decode(shot["data"])), "report.png")


def groups(scratch):
    """Draw the tutorial's map."""
    atlas = nd.simulate_atlas(n_sites=60, n_items=80).without(sites=["site-07"])
    analysis = nd.analyse(atlas)
    ax = nd.plot.group_map(atlas, analysis.groups, borders=analysis.borders())
    keep(nd.plot.save(ax, scratch / "groups.png", dpi=100), "groups.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report(Path(folder))
        groups(Path(folder))
