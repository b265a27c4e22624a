"""Time trees, scaling, the quartet search and stability, on real and simulated distances."""

import time
from functools import partial

import numpy as np
from common import atlas_files, best_times, print_table, shared
from scipy.cluster.hierarchy import linkage

import ncdialect as nd


def simulated(sites):
    return nd.distances(nd.simulate_atlas(n_sites=sites, n_items=100, seed=0))


def steps(matrix):
    """Return the jobs to time on one matrix, by name."""
    tree, condensed = nd.cluster(matrix), matrix.to_condensed()
    return {
        "scipy's `linkage` alone": partial(linkage, condensed, "average"),
        "`cluster`": partial(nd.cluster, matrix),
        "`neighbour_joining`": partial(nd.neighbour_joining, matrix),
        "`scale`": partial(nd.scale, matrix),
        "`suggest_groups`": partial(nd.suggest_groups, matrix, tree),
        "`cophenetic_correlation`": partial(nd.cophenetic_correlation, matrix, tree),
        "`cut`, Newick and text": lambda: (tree.cut(5), tree.to_newick(), tree.to_text()),
    }


def size_rows(sizes):
    columns = []
    for sites in sizes:
        jobs = steps(simulated(sites))
        columns.append(best_times(*jobs.values(), rounds=3 if sites <= 1000 else 1))
    return zip(jobs, *columns, strict=True)


def quartet_row(name, matrix):
    start = time.perf_counter()
    tree = nd.quartet_tree(matrix)
    seconds = time.perf_counter() - start
    joined = nd.quartet_tree(matrix, budget=0)
    return name, len(matrix), f"{joined.score:.6f}", f"{tree.score:.6f}", seconds


def main():
    sizes = (200, 1000, 6000)
    print_table("Seconds on simulated atlases", ["Sites", *map(str, sizes)], size_rows(sizes))

    forms, sites = atlas_files("bulgarian")
    atlas = nd.read_atlas(forms, sites=sites)
    matrix = nd.distances(atlas)
    hundred = np.random.default_rng(0).choice(matrix.labels, 100, replace=False).tolist()
    inputs = {
        "Mammals": nd.read_matrix(shared("reference", "mammals-matrix.txt")).symmetrised(),
        "Bulgarian, a sample": matrix.select(hundred),
        "Bulgarian": matrix,
    }
    print_table(
        "The quartet method",
        ["Matrix", "Sites", "S(T), neighbour joining", "S(T), search", "Seconds"],
        (quartet_row(*named) for named in inputs.items()),
    )

    jobs = {
        "`bootstrap`, 100 replicates, from the atlas": partial(nd.bootstrap, atlas),
        "`noisy_clustering`, 100 runs of two linkages": partial(nd.noisy_clustering, matrix),
    }
    rows = zip(jobs, best_times(*jobs.values()), strict=True)
    print_table("Stability of Bulgarian", ["Job", "Seconds"], rows)


if __name__ == "__main__":
    main()
