"""Whether areas, borders and mixtures say what is so, on real and simulated atlases.

groups.py [FIRST_SEED]    the continua take twenty seeds from this one (default: 1000)
"""

import sys
from itertools import product

import numpy as np
from common import atlas_files, load_yardstick, print_table, shared

import ncdialect as nd

COUNTS = None, 2, 3, 5, 8
SEEDS = 20
yardstick = load_yardstick()


def continuum(seed, wall):
    cells, positions = yardstick.simulated_continuum(seed, wall)
    return nd.Atlas.from_dict(cells, coordinates=positions)


def with_speakers(atlas, seed):
    """Give each site three speakers, who each take a tenth of their words from other sites."""
    random, cells = np.random.default_rng(seed), {}
    for site in atlas.sites:
        for speaker in "abc":
            lenders = np.where(
                random.random(len(atlas.items)) < 0.1,
                random.choice(atlas.sites, len(atlas.items)),
                site,
            )
            cells[site + speaker] = {
                i: atlas.forms(s, i) for s, i in zip(lenders, atlas.items, strict=True)
            }
    positions = {row: atlas.coordinates[row[:-1]] for row in cells}
    return nd.Atlas.from_dict(cells, coordinates=positions)


def as_texts(atlas, seed):
    """Let each site say 3,000 of its words, the first ones the most often."""
    random, weights = np.random.default_rng(seed), 1 / np.arange(10, 10 + len(atlas.items))
    said = random.choice(len(weights), (len(atlas.sites), 3000), p=weights / weights.sum())
    texts = {
        site: " ".join(np.array([atlas.forms(site, item)[0] for item in atlas.items])[row])
        for site, row in zip(atlas.sites, said, strict=True)
    }
    return nd.analyse(texts, sites=atlas.site_map)


WAYS = {
    "The default": lambda atlas, _: nd.analyse(atlas),
    "Levenshtein": lambda atlas, _: nd.analyse(atlas, measure="levenshtein"),
    "Ward's linkage": lambda atlas, _: nd.analyse(atlas, method="ward"),
    "Three speakers at each position": lambda atlas, seed: nd.analyse(with_speakers(atlas, seed)),
    "Only 40 of the 150 sites": lambda atlas, _: nd.analyse(atlas.select(atlas.sites[:40])),
    "Running texts": as_texts,
    "A bare matrix": lambda atlas, _: nd.analyse(nd.distances(atlas), sites=atlas.site_map),
}


def sides_of_the_wall(positions):
    """Group the sites as the line along which `simulated_continuum` builds its wall does."""
    return {
        site: "east" if (lon - 10) * 74 > 150 - 25 * np.sin((lat - 47) * 111.2 / 50) else "west"
        for site, (lat, lon) in positions.items()
    }


def border_rows(first_seed):
    seeds = range(first_seed, first_seed + SEEDS)
    atlases = [[continuum(seed, wall) for seed in seeds] for wall in (0, 0.1)]
    for name, analyse in WAYS.items():
        sharp = np.zeros((len(COUNTS) + 1, 2), int)
        for wall, own in enumerate(atlases):
            for analysis in map(analyse, own, seeds):
                for n, groups in enumerate(
                    [*COUNTS, sides_of_the_wall(analysis.located.coordinates)]
                ):
                    sharp[n, wall] += any(row.sharp for row in analysis.borders(groups))
        yield name, *(f"{without} / {with_wall}" for without, with_wall in sharp)


def uneven_rows(first_seed):
    """Survey a continuum of 1,500 sites only round some points, and at a few scattered sites."""
    designs = {
        "Six islands of 7 sites": (None, 7, 0),
        "Two districts of 40, and 15 scattered sites": ([(80, 80), (220, 200)], 40, 15),
        "A district of 60, and 25 scattered sites": ([(80, 80)], 60, 25),
    }
    sharp = {name: [0, 0] for name in designs}
    for seed, wall in product(range(first_seed, first_seed + SEEDS), (0, 1)):
        cells, positions = yardstick.simulated_continuum(seed, wall / 10, n_sites=1500)
        sites = np.array(list(cells))
        km = (np.array(list(positions.values()))[:, ::-1] - (10, 47)) * (74, 111.2)
        for name, (centres, size, scattered) in designs.items():
            centres = centres or np.random.default_rng(seed).uniform(0, 300, (6, 2))
            near = [np.argsort(np.hypot(*(km - at).T))[:size] for at in centres]
            kept = sites[np.union1d(near, np.arange(scattered))].tolist()
            places = {site: positions[site] for site in kept}
            atlas = nd.Atlas.from_dict({site: cells[site] for site in kept}, coordinates=places)
            sharp[name][wall] += any(row.sharp for row in nd.borders(atlas))
    return ((name, "{} / {}".format(*counts)) for name, counts in sharp.items())


def mixture_rows(atlas):
    """Add a site with every other word from each of two typical sites."""
    for count in 2, 3, 5:
        typical = nd.analyse(atlas, groups=count).typical()
        parents, records = (typical[1], typical[2]), atlas.to_records()
        lender = {item: parents[n % 2] for n, item in enumerate(atlas.items)}
        hybrid = [row | {"site": "hybrid"} for row in records if row["site"] == lender[row["item"]]]
        analysis = nd.analyse(nd.Atlas.from_records(records + hybrid), groups=count)
        shares, groups = analysis.mixtures(), analysis.groups
        own = {site: shares[site][groups[site]] for site in atlas.sites}
        yield (
            count,
            *(shares["hybrid"][groups[parent]] for parent in parents),
            min(own[site] for site in typical.values()),
            float(np.median(list(own.values()))),
            len(shares.mixed),
        )


def main():
    counts = ["Suggested count", *(f"{count} groups" for count in COUNTS[1:]), "The wall's sides"]
    first_seed = int(sys.argv[1]) if sys.argv[1:] else 1000
    print_table(
        f"Of {SEEDS} continua without / with a wall, those that get a sharp border",
        ["", *counts],
        border_rows(first_seed),
    )
    print_table("The same in uneven surveys", ["", counts[0]], uneven_rows(first_seed))
    forms, sites = atlas_files("bulgarian")
    bulgarian = nd.read_atlas(forms, sites=sites)
    print(f"\nBulgarian, in two groups: {nd.borders(bulgarian, 2)}")
    print_table(
        "Shares in Bulgarian",
        ["Groups", "Hybrid, first", "Hybrid, second", "Least typical site", "Median site", "Mixed"],
        mixture_rows(bulgarian),
    )
    folder = shared("special", "german-5892")
    analysis = nd.analyse(nd.read_atlas(folder / "forms.tsv"), groups=8)
    cuts = {"Plain cut": analysis.tree.cut(8), "Areas": analysis.groups}
    print_table(
        "Eight groups of 5,892 German sites",
        ["", "Sizes", "Outliers"],
        (
            (n, np.bincount([*cut.values()])[1:].tolist(), len(cut.outliers))
            for n, cut in cuts.items()
        ),
    )


if __name__ == "__main__":
    main()
