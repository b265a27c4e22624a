"""Time the tables for statistics, and the baselines on cells of very many variants."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from common import DUTCH_613, atlas_files, best_times, print_table, shared

import ncdialect as nd


def table_jobs(atlas, path):
    matrix, plain = nd.distances(atlas), nd.levenshtein(atlas)
    ground = nd.geographic_distances(atlas)
    return {
        "`item_distances`, to a file": lambda: nd.item_distances(atlas).write(path),
        "`pair_table`, to a file": lambda: nd.pair_table(atlas, matrix).write(path),
        "`mantel` with a control": lambda: nd.mantel(matrix, plain, control=ground),
        "`geographic_residuals`": lambda: nd.geographic_residuals(matrix, atlas),
    }


def crowded(items, variants, forms):
    """Simulate 100 sites that each have so many variants of an item's forms."""
    random, rows = np.random.default_rng(0), []
    for item in range(items):
        words = list(map("".join, random.choice(list("ptkmnslraeiou"), (forms, 8))))
        for site in range(100):
            rows += [(site, item, words[n]) for n in random.choice(forms, variants, replace=False)]
    return nd.Atlas.from_records(rows)


def crowded_row(*shape):
    atlas, cells, kept = crowded(*shape), [], []
    for method in nd.levenshtein, nd.pmi_levenshtein, nd.relative_identity:
        (seconds,) = best_times(lambda method=method: kept.append(method(atlas)), rounds=1)
        cells.append(f"{seconds:.2g} ({kept[-1].settings.get('variants_per_cell', 'all')})")
    return *shape, *cells


def main():
    warnings.simplefilter("ignore", nd.NcdialectWarning)
    forms, sites = atlas_files("bulgarian")
    dutch = nd.read_atlas(*(shared(*parts) for parts in DUTCH_613))
    atlases = nd.read_atlas(forms, sites=sites), dutch
    with tempfile.TemporaryDirectory() as folder:
        jobs = [table_jobs(atlas, Path(folder, "table.tsv")) for atlas in atlases]
        times = [best_times(*each.values(), rounds=1) for each in jobs]
    header = ["Job", "Bulgarian", "Dutch, 613 sites"]
    print_table("Seconds for tables and tests", header, zip(jobs[0], *times, strict=True))

    shapes = (100, 100, 150), (100, 100, 10_000), (1, 400, 500), (1, 400, 40_000)
    print_table(
        "Seconds on 100 simulated sites, and the variants of a cell that were used",
        ["Items", "Variants", "Forms of an item", "Levenshtein", "PMI", "Relative identity"],
        (crowded_row(*shape) for shape in shapes),
    )


if __name__ == "__main__":
    main()
