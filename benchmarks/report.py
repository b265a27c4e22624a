"""How long the report takes, and how large it is: `ncdialect analyse` from files to report.html."""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import atlas_files, best_times, print_table, shared

import ncdialect as nd


def row(name, forms, sites, out):
    command = [sys.executable, "-m", "ncdialect", "analyse", forms, "--sites", sites, "--out", out]
    tables, whole = best_times(
        lambda: subprocess.run([*command, "--no-report"], check=True, capture_output=True),
        lambda: subprocess.run(command, check=True, capture_output=True),
        rounds=1,
    )
    return name, tables, whole, (out / "report.html").stat().st_size / 1e6


def rows(folder):
    gabmap, simulated = shared("formats", "gabmap"), (folder / "forms.tsv", folder / "sites.tsv")
    nd.write_atlas(nd.simulate_atlas(600, 550), simulated[0], sites=simulated[1])
    yield row("Bulgarian", *atlas_files("bulgarian"), folder / "bulgarian")
    dutch = gabmap / "Nederlands-ipa.txt", gabmap / "Nederlands.kml"
    yield row("Dutch, with its outline", *dutch, folder / "dutch")
    yield row("Simulated, 600 × 550", *simulated, folder / "simulated")
    large = shared("special", "german-5892")
    yield row("German, 5,892 sites", large / "forms.tsv", large / "sites.tsv", folder / "german")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "`ncdialect analyse`, start-up included",
            ["Atlas", "Tables only (s)", "With the report (s)", "Report (MB)"],
            rows(Path(scratch)),
        )
