"""File to matrix under the defaults, beside the Levenshtein yardstick. Needs Linux.

speed.py [CHECKOUT]    also time another checkout of ncdialect, such as an earlier release
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import ATLASES, DUTCH_613, atlas_files, best_times, checkouts_named, print_table, shared

import ncdialect as nd

HERE = Path(__file__).resolve().parents[1]
# Each side runs in a process of its own, and times itself after its imports.
TIMED = """
import json, sys, time, warnings
warnings.simplefilter("ignore")
{setup}
times = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    {job}
    times.append(time.perf_counter() - start)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(json.dumps([min(times), int(peak) // 1000]))
"""
OURS = TIMED.format(
    setup="from ncdialect import distances, read_atlas", job="distances(read_atlas(sys.argv[1]))"
)
YARDSTICK = TIMED.format(
    setup="from yardstick import levenshtein, read_forms",
    job="levenshtein(read_forms(sys.argv[1])[1])",
)


def start(script, imports, path, rounds=1):
    command = [sys.executable, "-c", script, path, str(rounds)]
    environment = os.environ | {"PYTHONPATH": str(imports)}
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment)


def run(*arguments):
    """Return the best time in seconds, and the peak memory in MB."""
    return json.loads(start(*arguments).communicate()[0])


def simulated(folder, n_sites):
    path = Path(folder) / f"{n_sites}.tsv"
    nd.write_atlas(nd.simulate_atlas(n_sites, 550, seed=1), path)
    return path


def side_by_side(name, path, checkouts):
    theirs = run(YARDSTICK, shared(), path, 5)[0]
    ours = [run(OURS, checkout / "src", path, 5)[0] for checkout in checkouts]
    their_script, our_script = best_times(
        lambda: run(YARDSTICK, shared(), path), lambda: run(OURS, HERE / "src", path), rounds=2
    )
    ratios = *(theirs / seconds for seconds in ours), their_script / our_script
    return name, len(nd.read_atlas(path).sites), theirs, ours[0], *map("{:.1f}".format, ratios)


def two_jobs(checkout, path):
    """Return the seconds that two jobs take in turn, and at once."""
    begun = time.perf_counter()
    for _ in range(2):
        run(OURS, checkout / "src", path, 3)
    between = time.perf_counter()
    for job in [start(OURS, checkout / "src", path, 3) for _ in range(2)]:
        job.communicate()
    return checkout.name, between - begun, time.perf_counter() - between


def main():
    checkouts = checkouts_named()
    others = [checkout.name for checkout in checkouts[1:]]
    with tempfile.TemporaryDirectory() as folder:
        files = {name: atlas_files(name)[0] for name in ATLASES}
        files["dutch-613"] = shared(*DUTCH_613[0])
        print_table(
            "File to matrix, best of five",
            [
                *("Atlas", "Sites", "Yardstick (s)", "ncdialect (s)", "Times as fast"),
                *(f"The same for {name}" for name in others),
                "With start-up",
            ],
            (side_by_side(name, path, checkouts) for name, path in files.items()),
        )
        large = {n: shared("special", n, "forms.tsv") for n in ("german-sentences", "german-5892")}
        large["simulated 6,000 × 550"] = simulated(folder, 6000)
        print_table(
            "File to matrix, best of two",
            [
                "Atlas",
                "Seconds",
                "Peak MB",
                *(f"{n}, {unit}" for n in others for unit in ("s", "MB")),
            ],
            (
                [name, *(figure for c in checkouts for figure in run(OURS, c / "src", path, 2))]
                for name, path in large.items()
            ),
        )
        print_table(
            "Two jobs, each three times dutch-613",
            ["Checkout", "In turn (s)", "At once (s)"],
            (two_jobs(checkout, files["dutch-613"]) for checkout in checkouts),
        )


if __name__ == "__main__":
    main()
