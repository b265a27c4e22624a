"""Whole jobs, each in a new process with its start-up. Needs Linux.

jobs.py [CHECKOUT]    also time another checkout of ncdialect, such as an earlier release
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import atlas_files, print_table, shared

import ncdialect as nd

HERE = Path(__file__).resolve().parents[1]
BOOTSTRAP = "import sys, ncdialect as nd; nd.bootstrap(nd.read_atlas(sys.argv[1]))"


def measured(checkout, words):
    """Return the seconds and the peak MB of one Python process."""
    environment, start = os.environ | {"PYTHONPATH": str(checkout / "src")}, time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *words], env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    return ("failed", "") if status else (time.perf_counter() - start, usage.ru_maxrss // 1000)


def jobs(folder):
    def command(name, files, *options):
        return "-m", "ncdialect", name, files[0], "--sites", files[1], "--out", folder, *options

    def special(name):
        return shared("special", name, "forms.tsv"), shared("special", name, "sites.tsv")

    large, bulgarian = (folder / "forms.tsv", folder / "sites.tsv"), atlas_files("bulgarian")
    subprocess.run([sys.executable, __file__, "--simulate", *large], check=True)
    texts = shared("texts", "norwegian"), shared("texts", "norwegian-sites.tsv")
    return {
        "`analyse`, Bulgarian": command("analyse", bulgarian),
        "`analyse`, 600 × 550": command("analyse", large),
        "`analyse`, Norwegian texts": command("analyse", texts),
        "`bootstrap`, 600 × 550": ("-c", BOOTSTRAP, large[0]),
        "`compare`, Bulgarian": command("compare", bulgarian),
        "`compare`, 600 × 550": command("compare", large),
        "`analyse`, German sentences": command("analyse", special("german-sentences")),
        "German sentences, tables only": command(
            "analyse", special("german-sentences"), "--no-report"
        ),
        "5,892 sites, tables only": command("analyse", special("german-5892"), "--no-report"),
        "5,892 sites, `--compact` and the report": command(
            "analyse", special("german-5892"), "--compact"
        ),
    }


def rows(checkouts, folder):
    for name, words in jobs(folder).items():
        page = folder / "report.html"
        page.unlink(missing_ok=True)
        own = measured(checkouts[0], words)
        size = page.stat().st_size / 1e6 if page.exists() else ""
        yield name, *own, size, *(x for other in checkouts[1:] for x in measured(other, words))


if __name__ == "__main__" and sys.argv[1:2] == ["--simulate"]:
    # In a process of its own, as a child's peak memory starts from its parent's.
    nd.write_atlas(nd.simulate_atlas(600, 550, seed=1), sys.argv[2], sites=sys.argv[3])
elif __name__ == "__main__":
    checkouts = [HERE, *(Path(path).resolve() for path in sys.argv[1:])]
    others = [f"{other.name}, {unit}" for other in checkouts[1:] for unit in ("s", "MB")]
    with tempfile.TemporaryDirectory() as scratch:
        header = "Job", "Seconds", "Peak MB", "Report, MB", *others
        print_table("Whole jobs, once each", header, rows(checkouts, Path(scratch)))
