"""Test the default model's constants: each switched off, and all chosen with an atlas left out."""

import attrs
import numpy as np
from common import ATLASES, atlas_files, geometric_mean, print_table, shared
from quality import JUDGED, levenshtein, map_scores

import ncdialect as nd
from ncdialect.methods.aligned import AlignedCompressor
from ncdialect.methods.aligned.model import Weighting, learn

SWITCHED_OFF = {
    "rarity": 0,
    "doubt": 0.001,
    "regularity": 0,
    "whole_word": 0,
    "pairs": 0,
    "most_per_item": 1000,
    "most_per_cell": 1000,
    "copy_reach": 0,
}
TRIED = {
    "rarity": (1, 1.3, 1.6),
    "doubt": (1, 3, 6),
    "regularity": (1, 1.5, 2, 2.5),
    "whole_word": (1, 2, 3),
    "pairs": (0.3, 0.7, 1.2),
}
DRAWS = 40


def measurer(forms):
    """Return a function from constants to sites and distances."""
    texts = nd.AlignedGenerator().generate(nd.read_atlas(forms))

    def measure(weighting):
        compressor = AlignedCompressor(book=learn(texts.store, weighting))
        return texts.labels, nd.DistanceEngine(compressor).matrix(texts).values

    return measure


def main():
    atlases = {name: measurer(atlas_files(name)[0]) for name in ATLASES}
    judged = {name: measurer(shared("judged", name, "forms.tsv")) for name in JUDGED}
    baseline = [map_scores(name, *levenshtein(atlas_files(name)[0]))[0] for name in ATLASES]

    def on_maps(weighting):
        scores = np.array([map_scores(name, *atlases[name](weighting)) for name in ATLASES])
        return scores[:, 0] / baseline, float(np.nanmean(scores[:, 2]))

    def row(label, weighting):
        ratios, separation = on_maps(weighting)
        heard = [r for name, score in JUDGED.items() for r in score(*judged[name](weighting))]
        return label, *map("{:.3f}".format, [geometric_mean(ratios), separation, *heard])

    settings = {"none": {}} | {name: {name: value} for name, value in SWITCHED_OFF.items()}
    print_table(
        "Each factor switched off",
        ["Off", "Incoherence", "Separation", "Accents, Pearson", "Spearman", "Chinese"],
        (row(label, Weighting(**setting)) for label, setting in settings.items()),
    )

    random = np.random.default_rng(0)
    draws = [
        Weighting(**{name: float(random.choice(values)) for name, values in TRIED.items()})
        for _ in range(DRAWS)
    ]
    ratios = np.array([on_maps(weighting)[0] for weighting in draws])
    every = range(len(ATLASES))
    winners = [geometric_mean(np.delete(ratios, left_out, 1), 1).argmin() for left_out in every]
    held_out, means = ratios[winners, every], geometric_mean(ratios, 1)
    print_table(
        f"The best of {DRAWS} random settings on the other atlases",
        ["Left out", *TRIED, "Its incoherence"],
        [
            [name, *(attrs.asdict(draws[winner])[key] for key in TRIED), ratio]
            for name, winner, ratio in zip(ATLASES, winners, held_out, strict=True)
        ],
    )
    print(
        f"\nLeft out, the geometric mean is {geometric_mean(held_out):.3f}. "
        f"The settings run from {means.min():.3f} to {means.max():.3f}."
    )


if __name__ == "__main__":
    main()
