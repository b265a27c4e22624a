"""Choose the aligned compressor's constants on seven atlases, and score them on the eighth."""

from itertools import product

import attrs
import numpy as np
from common import ATLASES, atlas_files, geometric_mean, load_yardstick, print_table

import ncdialect as nd
from ncdialect.aligned import AlignedCompressor
from ncdialect.aligned.model import learn
from ncdialect.aligned.weighting import CONTRASTIVE, NORMAL

BOTH = {"commonness": (1, 1.5, 2), "regularity": (0, 0.5, 0.7, 0.85, 1)}
SEARCHES = {
    "Default": (NORMAL, BOTH | {"rare_share": (0, 0.05, 0.1, 0.2)}),
    "Contrastive": (CONTRASTIVE, BOTH | {"contrast": (1, 1.15, 1.3, 1.5)}),
}


def scorer(name, yardstick):
    """Return a function from constants to local incoherence, as a ratio to Levenshtein's."""
    forms, sites = atlas_files(name)
    coordinates = yardstick.read_coordinates(sites)
    labels, columns = yardstick.read_forms(forms)
    baseline, _ = yardstick.score(labels, yardstick.levenshtein(columns), coordinates)
    texts = nd.AlignedGenerator().generate(nd.read_atlas(forms))
    kept = [i for i, label in enumerate(labels) if label in coordinates]
    kilometres = yardstick.kilometres([coordinates[labels[i]] for i in kept])

    def score(weighting):
        book = learn(texts.store, texts.store.cells, weighting)
        matrix = nd.DistanceEngine(AlignedCompressor(weighting.contrast > 0, book=book)).matrix(
            texts
        )
        return yardstick.local_incoherence(matrix.values[np.ix_(kept, kept)], kilometres) / baseline

    return score


def main():
    yardstick = load_yardstick()
    scorers = [scorer(name, yardstick) for name in ATLASES]
    for title, (shipped, grid) in SEARCHES.items():
        choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        ratios = np.array([[s(attrs.evolve(shipped, **c)) for s in scorers] for c in choices])
        winners = [
            geometric_mean(np.delete(ratios, left_out, axis=1), 1).argmin()
            for left_out in range(len(ATLASES))
        ]
        held_out = ratios[winners, range(len(ATLASES))]
        rows = [
            [name, *choices[winner].values(), ratio]
            for name, winner, ratio in zip(ATLASES, winners, held_out, strict=True)
        ]
        rows.append(["geometric mean", *[""] * len(grid), geometric_mean(held_out)])
        print_table(f"{title}: each atlas left out", ["Atlas", *grid, "Ratio"], rows)
        means = geometric_mean(ratios, 1)
        print_table(
            f"{title}: mean ratio over the other constants",
            ["Constant", "Value", "Ratio"],
            [
                [key, value, geometric_mean(means[[choice[key] == value for choice in choices]])]
                for key, values in grid.items()
                for value in values
            ],
        )


if __name__ == "__main__":
    main()
