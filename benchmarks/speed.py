"""File to matrix under the defaults, beside the Levenshtein yardstick. Needs Linux."""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import ATLASES, atlas_files, best_times, load_yardstick, print_table

import ncdialect as nd

ALONE = """
import sys, time
import numpy
start = time.perf_counter()
import ncdialect as nd
imported = time.perf_counter()
nd.distances(nd.read_atlas(sys.argv[1]))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(imported - start, time.perf_counter() - imported, int(peak) // 1000)
"""


def simulated(folder, n_sites, **options):
    path = Path(folder) / f"{n_sites}-{len(options)}.tsv"
    nd.write_atlas(nd.simulate_atlas(n_sites, 550, seed=1, **options), path)
    return path


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


def side_by_side(name, path, yardstick):
    theirs, ours = best_times(
        lambda: yardstick.levenshtein(yardstick.read_forms(path)[1]),
        lambda: nd.distances(nd.read_atlas(path)),
        rounds=5,
    )
    their_script, our_script = best_times(
        lambda: run_python(yardstick.__file__, path), lambda: run_python("-c", ALONE, path)
    )
    ratios = f"{theirs / ours:.1f}", f"{their_script / our_script:.1f}"
    return name, theirs, ours, *ratios


def in_a_new_process(name, path):
    importing, running, megabytes = run_python("-c", ALONE, path).split()
    return name, float(importing), float(running), int(megabytes)


def main():
    yardstick = load_yardstick()
    with tempfile.TemporaryDirectory() as folder:
        files = {name: atlas_files(name)[0] for name in ATLASES}
        files["simulated 600 × 550"] = simulated(folder, 600)
        files["simulated 600 × 550, no variants"] = simulated(folder, 600, variants=0)
        print_table(
            "File to matrix, best of five",
            ["Atlas", "Yardstick (s)", "ncdialect (s)", "Times as fast", "With start-up"],
            (side_by_side(name, path, yardstick) for name, path in files.items()),
        )
        files["simulated 6,000 × 550"] = simulated(folder, 6000)
        print_table(
            "Once, in a new process",
            ["Atlas", "Import after numpy (s)", "File to matrix (s)", "Peak memory (MB)"],
            (
                in_a_new_process(name, files[name])
                for name in ("bulgarian", "simulated 600 × 550", "simulated 6,000 × 550")
            ),
        )


if __name__ == "__main__":
    main()
