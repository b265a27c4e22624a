"""What the benchmarks share: the reference data, timing, and Markdown tables."""

import compileall
import importlib.util
import sys
import time
from pathlib import Path

import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared"
ATLASES = (
    "bantu",
    "bulgarian",
    "chinese",
    "dutch",
    "german",
    "hindukush",
    "japonic",
    "mixtec",
    "monpa",
    "pennsylvania",
    "quechua",
    "sinitic",
    "sui",
    "swiss-french",
    "tuscan",
)
DUTCH_613 = ("special", "dutch-613", "forms.txt"), ("special", "dutch-613", "sites.kml")


def shared(*parts):
    """Return a path in the reference data, or stop where that is absent."""
    path = SHARED.joinpath(*parts)
    if not path.exists():
        sys.exit(f"This benchmark needs {path}.")
    return path


def atlas_files(name):
    """Return the paths of a real atlas's forms and sites."""
    return shared("atlases", name, "forms.tsv"), shared("atlases", name, "sites.tsv")


def checkouts_named():
    """Return this checkout and those on the command line, compiled as an installation is."""
    checkouts = [Path(__file__).resolve().parents[1], *(Path(p).resolve() for p in sys.argv[1:])]
    for checkout in checkouts:
        compileall.compile_dir(checkout / "src", quiet=1)
    return checkouts


def load_yardstick():
    """Import the Levenshtein baseline, which is independent of ncdialect."""
    spec = importlib.util.spec_from_file_location("yardstick", shared("yardstick.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def best_times(*jobs, rounds=3):
    """Return each job's fastest time in seconds. Jobs take turns, so that load hits all alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def print_table(title, header, rows):
    """Print rows as they come, floats to three significant digits."""
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def geometric_mean(values, axis=None):
    return np.exp(np.log(values).mean(axis))
