"""How well each method's distances follow geography and the known groups, on the real atlases."""

import numpy as np
from common import ATLASES, atlas_files, geometric_mean, load_yardstick, print_table
from sklearn.metrics import adjusted_rand_score

import ncdialect as nd

BASELINE = "Levenshtein (yardstick)"
METHODS = {
    "Tokenised Levenshtein": nd.tokenised_levenshtein,
    "PMI Levenshtein": nd.pmi_levenshtein,
    "ncdialect, default": nd.distances,
    "ncdialect, contrastive": lambda atlas: nd.distances(
        atlas, compressor=nd.get_compressor("aligned", contrastive=True)
    ),
}


def group_scores(matrix, groups):
    """Return the adjusted Rand index of an average-linkage cut, and nearest-neighbour agreement."""
    if not groups:
        return np.nan, np.nan
    found = nd.cluster(matrix).cut(len(set(groups.values())))
    rand = adjusted_rand_score(list(groups.values()), [found[site] for site in groups])
    return rand, np.mean([groups.get(matrix.nearest(s, 1)[0][0]) == g for s, g in groups.items()])


def broken_triangles(values):
    """Count the cases of a pair and a third site that offers a shorter way, and all cases."""
    size = len(values)
    broken = sum((values > row[:, None] + row + 1e-9).sum() for row in values) // 2
    return broken, size * (size - 1) * (size - 2) // 2


def main():
    yardstick = load_yardstick()
    scores = {method: [] for method in (BASELINE, *METHODS)}
    triangles = []
    for name in ATLASES:
        forms, sites = atlas_files(name)
        atlas, coordinates = nd.read_atlas(forms, sites=sites), yardstick.read_coordinates(sites)
        labels, columns = yardstick.read_forms(forms)
        values = yardstick.levenshtein(columns)
        np.fill_diagonal(values, 0)
        matrices = {BASELINE: nd.DistanceMatrix(labels, values).symmetrised()}
        matrices |= {method: measure(atlas) for method, measure in METHODS.items()}
        for method, matrix in matrices.items():
            geography = yardstick.score(matrix.labels, matrix.values, coordinates)
            scores[method].append([*geography, *group_scores(matrix, atlas.groups)])
        default = matrices["ncdialect, default"]
        broken, cases = broken_triangles(default.values)
        triangles.append([name, f"{broken:,}", f"{cases:,}", default.values.max()])
    tables = {method: np.array(rows) for method, rows in scores.items()}
    ratios = {method: table[:, 0] / tables[BASELINE][:, 0] for method, table in tables.items()}
    print_table(
        "Local incoherence, as a ratio to Levenshtein's",
        ["Method", *ATLASES, "geometric mean"],
        [[m, *(f"{r:.3f}" for r in (*ratios[m], geometric_mean(ratios[m])))] for m in METHODS],
    )
    print_table(
        "Means over the atlases",
        ["Method", "r with log distance", "Adjusted Rand index", "Nearest neighbour in group"],
        [[method, *np.nanmean(table[:, 1:], axis=0).tolist()] for method, table in tables.items()],
    )
    print_table(
        "The triangle inequality under the defaults",
        ["Atlas", "Broken", "Cases", "Largest distance"],
        triangles,
    )


if __name__ == "__main__":
    main()
