"""How well each method's distances follow geography, known groups and listeners."""

import numpy as np
from common import (
    ATLASES,
    DUTCH_613,
    atlas_files,
    geometric_mean,
    load_yardstick,
    print_table,
    shared,
)

import ncdialect as nd

BASELINE = "Levenshtein (yardstick)"
DEFAULT = "ncdialect, default"
METHODS = {
    "Tokenised Levenshtein": nd.tokenised_levenshtein,
    "PMI Levenshtein": nd.pmi_levenshtein,
    DEFAULT: nd.distances,
    "ncdialect, contrastive": lambda atlas: nd.distances(
        atlas, compressor=nd.get_compressor("aligned", contrastive=True)
    ),
}
UNRELATED_WORDS = ("bantu", "hindukush", "monpa")
yardstick = load_yardstick()


def levenshtein(forms):
    """Return the yardstick's sites and distances."""
    sites, columns = yardstick.read_forms(forms)
    return sites, yardstick.levenshtein(columns)


def map_scores(name, sites, values):
    """Return local incoherence, r with log distance, and group separation where it has groups."""
    path = atlas_files(name)[1]
    groups = yardstick.read_groups(path)
    separation = yardstick.group_separation(sites, values, groups) if groups else np.nan
    return *yardstick.score(sites, values, yardstick.read_coordinates(path)), separation


def accent_scores(sites, values):
    """Return Pearson's and Spearman's r with the ratings of foreign accents."""
    speakers, rated = (
        yardstick.rows_of(shared("judged", "accents", name))[1:]
        for name in ("sites.tsv", "ratings.tsv")
    )
    natives = [site for site, is_native in speakers if is_native == "1"]
    return yardstick.accent_agreement(sites, values, natives, {s: float(r) for s, r in rated})


def chinese_scores(sites, values):
    """Return the mean r with the four tables of Chinese listeners' scores."""
    tables = sorted(shared("judged", "chinese").glob("*-*.tsv"))
    return (np.mean([yardstick.listener_agreement(sites, values, table) for table in tables]),)


JUDGED = {"accents": accent_scores, "chinese": chinese_scores}


def every_method(forms):
    """Return each method's sites and distances."""
    atlas = nd.read_atlas(forms)
    matrices = {method: measure(atlas) for method, measure in METHODS.items()}
    return {BASELINE: levenshtein(forms)} | {m: (d.labels, d.values) for m, d in matrices.items()}


def broken_triangles(values):
    """Count the cases of a pair and a third site that offers a shorter way, and all cases."""
    size = len(values)
    broken = sum((values > row[:, None] + row + 1e-9).sum() for row in values) // 2
    return np.array([broken, size * (size - 1) * (size - 2) // 2])


def rand_rows():
    """Yield the adjusted Rand index with the known groups, of the plain cut and of the areas."""
    rows = []
    for name in ATLASES:
        forms, sites = atlas_files(name)
        if groups := yardstick.read_groups(sites):
            analysis = nd.analyse(nd.read_atlas(forms), groups=len(set(groups.values())))
            cuts = analysis.tree.cut(analysis.group_count), analysis.groups
            scores = (nd.expert_agreement(analysis.matrix, groups, clusters=cut) for cut in cuts)
            rows.append([score.adjusted_rand for score in scores])
            yield name, analysis.group_count, *map("{:.3f}".format, rows[-1])
    yield "Mean", "", *map("{:.3f}".format, np.mean(rows, axis=0))


def unseen_rows():
    """Yield the scores on the large Dutch atlas, on which nothing was tuned."""
    forms, sites = (shared(*parts) for parts in DUTCH_613)
    positions = nd.read_atlas(forms, sites).coordinates
    for method, result in every_method(forms).items():
        yield method, *map("{:.3f}".format, yardstick.score(*result, positions))


def main():
    methods = BASELINE, *METHODS
    on_maps, heard, triangles = [], {method: [] for method in methods}, 0
    for name in ATLASES:
        results = every_method(atlas_files(name)[0])
        on_maps.append([map_scores(name, *result) for result in results.values()])
        triangles += broken_triangles(results[DEFAULT][1])
    for name, score in JUDGED.items():
        for method, result in every_method(shared("judged", name, "forms.tsv")).items():
            heard[method] += score(*result)
    # Each is atlases × methods.
    incoherence, r, separation = np.moveaxis(np.array(on_maps), 2, 0)
    ratios = incoherence / incoherence[:, :1]
    scores = {
        "Local incoherence over Levenshtein's, geometric mean": geometric_mean(ratios, 0),
        "The same, worst atlas": ratios.max(axis=0),
        "The same on Bantu, Hindu Kush and Monpa": geometric_mean(
            ratios[np.isin(ATLASES, UNRELATED_WORDS)], 0
        ),
        "r with log distance, mean": r.mean(axis=0),
        "Group separation, mean": np.nanmean(separation, axis=0),
    }
    listeners = "Accent ratings, Pearson", "Accent ratings, Spearman", "Chinese listeners"
    scores |= dict(zip(listeners, np.array(list(heard.values())).T, strict=True))
    for title, rows in (
        ("Score", scores.items()),
        ("Local incoherence over Levenshtein's", zip(ATLASES, ratios, strict=True)),
    ):
        print_table(title, ["", *methods], ([n, *map("{:.3f}".format, row)] for n, row in rows))
    print_table("Dutch, 613 sites", ["", "Local incoherence", "r"], unseen_rows())
    print_table("Adjusted Rand index", ["", "Known groups", "Plain cut", "Areas"], rand_rows())
    print("\nThe default breaks the triangle inequality in {:,} of {:,} cases.".format(*triangles))


if __name__ == "__main__":
    main()
