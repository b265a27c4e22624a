"""Time and memory of reading atlases, and of writing and reading matrices."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from common import atlas_files, best_times, load_yardstick, print_table, shared

import ncdialect as nd

ITEMS = 550


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def atlas_tables(folder):
    """Yield a name, a file, and how often to time it."""
    for name in ("bulgarian", "dutch"):
        yield f"{name}, long", atlas_files(name)[0], 7
    yield "dutch, Gabmap", shared("formats", "gabmap", "Nederlands-ipa.txt"), 7
    for sites, rounds in ((600, 3), (6000, 1)):
        atlas = nd.simulate_atlas(n_sites=sites, n_items=ITEMS, seed=1)
        for layout in ("long", "gabmap"):
            path = folder / "forms.txt"
            nd.write_atlas(atlas, path, layout=layout, sites=folder / "sites.tsv")
            yield f"simulated {sites:,} × {ITEMS}, {layout}", path, rounds


def reading_rows(folder):
    read_forms = load_yardstick().read_forms
    for name, path, rounds in atlas_tables(folder):
        read = partial(nd.read_atlas, path)
        ours, theirs = best_times(read, partial(read_forms, path), rounds=rounds)
        size = path.stat().st_size / 1e6
        yield name, size, ours, size / ours, peak_megabytes(read), theirs, ours / theirs


def matrix_rows(folder):
    for sites in (600, 6000):
        triangle = np.random.default_rng(1).random(sites * (sites - 1) // 2)
        matrix = nd.DistanceMatrix.from_condensed(triangle, [f"site-{n}" for n in range(sites)])
        for suffix in (".tsv", ".dif", ".phy"):
            path = folder / f"distances{suffix}"
            jobs = partial(nd.write_matrix, matrix, path), partial(nd.read_matrix, path)
            times = best_times(*jobs, rounds=3 if sites < 1000 else 1)
            yield f"{sites:,}", suffix, path.stat().st_size / 1e6, *times
            path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "Reading an atlas, beside the yardstick's own reader",
            ["Table", "MB", "read_atlas, s", "MB/s", "Peak MB", "Yardstick, s", "Ratio"],
            reading_rows(Path(scratch)),
        )
        print_table(
            "Matrices of simulated distances, with every digit",
            ["Sites", "Format", "MB", "write_matrix, s", "read_matrix, s"],
            matrix_rows(Path(scratch)),
        )
