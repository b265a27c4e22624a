"""Whole jobs, each in a new process with its start-up. Needs Linux.

jobs.py [CHECKOUT]    also time another checkout of ncdialect, such as an earlier release
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import DUTCH_613, atlas_files, checkouts_named, print_table, shared

HERE = Path(__file__).resolve().parents[1]
READ = "import sys, ncdialect as nd; atlas = nd.read_atlas(*sys.argv[1:3]); "
NEWCOMERS = READ + "new = atlas.sites[::50]; known, new = atlas.without(new), atlas.select(new); "
SPLIT = NEWCOMERS + (
    "nd.write_atlas(known, sys.argv[3] + '/known.tsv'); "
    "nd.write_atlas(new, sys.argv[3] + '/new.tsv')"
)


def measured(checkout, words):
    """Return the seconds, the peak MB and the MB of any report, of one Python process."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *words], env=environment, cwd=folder, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, pages = time.perf_counter() - start, Path(folder).rglob("report.html")
        size = next((page.stat().st_size / 1e6 for page in pages), "")
    return (math.nan, "", "") if status else (seconds, usage.ru_maxrss // 1000, size)


def command(name, files, *options):
    return "-m", "ncdialect", name, files[0], "--sites", files[1], *options


def special(name):
    return shared("special", name, "forms.tsv"), shared("special", name, "sites.tsv")


def whole_jobs():
    bulgarian, dutch = atlas_files("bulgarian"), [shared(*parts) for parts in DUTCH_613]
    texts = shared("texts", "norwegian"), shared("texts", "norwegian-sites.tsv")
    sentences, german = special("german-sentences"), special("german-5892")
    return {
        "`analyse`, Bulgarian": command("analyse", bulgarian),
        "`analyse`, Dutch, 613 sites": command("analyse", dutch),
        "`analyse`, Norwegian texts": command("analyse", texts),
        "`analyse`, German sentences": command("analyse", sentences),
        "`analyse --compact`, German, 5,892 sites": command("analyse", german, "--compact"),
        "`analyse --no-report`, German sentences": command("analyse", sentences, "--no-report"),
        "`analyse --no-report`, German, 5,892 sites": command("analyse", german, "--no-report"),
        "`compare`, Bulgarian": command("compare", bulgarian),
        "`compare`, Dutch, 613 sites": command("compare", dutch),
    }


def features(files, folder):
    """Return jobs from the file to one answer. Every 50th site is a newcomer."""
    subprocess.run([sys.executable, "-c", SPLIT, *files, folder], check=True)
    scripts = {
        "`distances`": READ + "nd.distances(atlas)",
        "`distances`, by CDM": READ + "nd.distances(atlas, formula='cdm')",
        "`borders`": READ + "nd.borders(atlas)",
        "`mixtures`": READ + "nd.mixtures(atlas)",
        "`Identifier.identify`": NEWCOMERS + "nd.Identifier(known).identify(new)",
        "`Identifier.check`": READ + "nd.Identifier(atlas).check()",
        "`group_map`, saved": READ
        + "nd.plot.save(nd.plot.group_map(atlas, nd.analyse(atlas).groups), 'map.pdf')",
    }
    return {name: ("-c", script, *files) for name, script in scripts.items()} | {
        "The command `identify`": (
            "-m",
            "ncdialect",
            "identify",
            folder / "known.tsv",
            folder / "new.tsv",
        ),
        "The command `analyse --figures png`": command(
            "analyse", files, "--no-report", "--compact", "--figures", "png"
        ),
    }


def job_rows(checkouts):
    for name, words in whole_jobs().items():
        runs = [[measured(checkout, words) for checkout in checkouts] for _ in range(3)]
        ours, *others = (sorted(own)[1] for own in zip(*runs, strict=True))
        yield name, *ours, *(figure for other in others for figure in other[:2])


def feature_rows():
    columns = []
    for files in atlas_files("bulgarian"), special("german-5892"):
        with tempfile.TemporaryDirectory() as folder:
            jobs = features(files, Path(folder))
            columns += zip(*(measured(HERE, words)[:2] for words in jobs.values()), strict=True)
    return zip(jobs, *columns, strict=True)


if __name__ == "__main__":
    checkouts = checkouts_named()
    others = [f"{other.name}, {unit}" for other in checkouts[1:] for unit in ("s", "MB")]
    header = "Job", "Seconds", "Peak MB", "Report, MB", *others
    print_table("Whole jobs, the median of three", header, job_rows(checkouts))
    header = "From the file to", "Bulgarian, s", "MB", "5,892 sites, s", "MB"
    print_table("Single answers, once each", header, feature_rows())
