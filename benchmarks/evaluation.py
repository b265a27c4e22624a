"""The baselines' speed and quality, and the time of each evaluation."""

from functools import partial

import attrs
import numpy as np
from common import ATLASES, DUTCH_613, atlas_files, best_times, load_yardstick, print_table, shared

import ncdialect as nd

BASELINES = (
    nd.tokenised_levenshtein,
    nd.pmi_levenshtein,
    nd.relative_identity,
    nd.weighted_identity,
)


def against_the_yardstick(atlases):
    yardstick = load_yardstick()
    for name, atlas in atlases.items():
        columns = [[atlas.forms(site, item) for site in atlas.sites] for item in atlas.items]
        theirs, ours = best_times(
            partial(yardstick.levenshtein, columns),
            lambda atlas=atlas: nd.levenshtein(attrs.evolve(atlas)),
        )
        gap = abs(yardstick.levenshtein(columns) - nd.levenshtein(atlas).values).max()
        yield name, theirs, ours, theirs / ours, f"{gap:.0e}"


def quality(atlases):
    ratios = []
    for name in ATLASES:
        plain, *others = (
            nd.score_geography(method(atlases[name]), atlases[name]).local_incoherence
            for method in (nd.levenshtein, *BASELINES)
        )
        ratios.append([score / plain for score in others])
        yield name, plain, *ratios[-1]
    yield "geometric mean", "", *np.exp(np.log(ratios).mean(axis=0)).tolist()


def jobs(atlas):
    matrix = nd.levenshtein(atlas)
    groups = nd.cluster(matrix, "ward").cut(6)
    whole = (*BASELINES, nd.check_data, nd.cronbach_alpha, nd.split_half)

    def afresh(function, *arguments):
        """An atlas keeps what was worked out for it, so each round gets a copy."""
        return lambda: function(attrs.evolve(atlas), *arguments)

    return {
        **{function.__name__: afresh(function) for function in whole},
        "score_geography": partial(nd.score_geography, matrix, atlas),
        "mantel": partial(nd.mantel, matrix, nd.geographic_distances(atlas)),
        "expert_agreement": partial(nd.expert_agreement, matrix, groups),
        "explain_groups, 6 groups": afresh(nd.explain_groups, groups),
        "explain_item": afresh(nd.explain_item, atlas.items[0]),
        "compare": afresh(nd.compare),
    }


def times(*atlases):
    each = list(map(jobs, atlases))
    for name in each[0]:
        yield name, *best_times(*(named[name] for named in each), rounds=1)


def main():
    atlases = {}
    for name in ATLASES:
        forms, sites = atlas_files(name)
        atlases[name] = nd.read_atlas(forms, sites=sites)
    large = atlases["dutch-613"] = nd.read_atlas(*(shared(*parts) for parts in DUTCH_613))
    print_table(
        "Plain Levenshtein from an atlas in memory, in seconds",
        ["Atlas", "Yardstick", "ncdialect", "Times as fast", "Largest difference"],
        against_the_yardstick(atlases),
    )
    print_table(
        "Local incoherence of plain Levenshtein, and of the other baselines as a ratio to it",
        ["Atlas", "levenshtein", *(method.__name__ for method in BASELINES)],
        quality(atlases),
    )
    print_table(
        "Evaluation under its defaults, in seconds",
        ["Function", "bulgarian", "dutch-613"],
        times(atlases["bulgarian"], large),
    )


if __name__ == "__main__":
    main()
