"""Running texts against Cosine Delta: quality, the shortest usable text, and speed."""

import resource
import warnings

import numpy as np
from common import best_times, load_yardstick, print_table, shared

import ncdialect as nd

warnings.simplefilter("ignore", nd.NcdialectWarning)
yardstick = load_yardstick()
SITES = shared("texts", "norwegian-sites.tsv")
COORDINATES, GROUPS = yardstick.read_coordinates(SITES), yardstick.read_groups(SITES)
READ = nd.read_texts(shared("texts", "norwegian"))
NAMES, WHOLE = list(READ), [text.decode() for text in READ.values()]


def ours(texts):
    return nd.distances(dict(zip(NAMES, texts, strict=True))).values


def scores(values, texts):
    upper, logs = np.triu_indices(len(texts), 1), np.log(list(map(len, texts)))
    with_length = np.corrcoef(values[upper], abs(logs[:, None] - logs)[upper])[0, 1]
    incoherence, _ = yardstick.score(NAMES, values, COORDINATES)
    return incoherence, yardstick.group_separation(NAMES, values, GROUPS), with_length


def quality():
    collections = {"whole": WHOLE}
    collections |= {f"cut, seed {n}": yardstick.cut_unequally(WHOLE, n) for n in range(10)}
    for name, texts in collections.items():
        own, delta = scores(ours(texts), texts), scores(yardstick.cosine_delta(texts), texts)
        yield name, own[0], delta[0], own[0] / delta[0], own[1], delta[1], own[2]


def shortest():
    """Cut every fifth text short, and see where it lands among the whole others."""
    kilometres = yardstick.kilometres([COORDINATES[name] for name in NAMES])
    for words in 25, 50, 100, 250, 500, 1000, None:
        hits, reach = [], []
        for fold in range(5):
            cut = np.arange(len(NAMES)) % 5 == fold
            texts = [
                " ".join(text.split()[:words]) if short else text
                for text, short in zip(WHOLE, cut, strict=True)
            ]
            nearest = np.where(cut, np.inf, ours(texts))[cut].argmin(axis=1)
            pairs = list(zip(np.flatnonzero(cut), nearest, strict=True))
            hits += [GROUPS[NAMES[a]] == GROUPS[NAMES[b]] for a, b in pairs]
            reach += [kilometres[pair] for pair in pairs]
        yield words or "all", f"{np.mean(hits):.0%}", round(np.median(reach))


def speed():
    own, delta = best_times(lambda: ours(WHOLE), lambda: yardstick.cosine_delta(WHOLE), rounds=7)
    print(f"\n105 texts: {own:.3f} s; Cosine Delta {delta:.3f} s; {delta / own:.2f} times as fast")
    random, lines = np.random.default_rng(0), [text.splitlines() for text in WHOLE]
    large = {}
    for number in range(1000):
        own = lines[number % len(lines)]
        drawn = random.integers(len(own), size=8000).tolist()
        large[f"text {number}"] = "\n".join(own[line] for line in drawn)[:100_000]
    size = sum(map(len, large.values())) / 1e6
    (taken,) = best_times(lambda: nd.distances(large), rounds=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"1,000 texts of drawn lines, {size:.0f} MB: {taken:.1f} s, {peak / 1e6:.2f} GB")


if __name__ == "__main__":
    header = "Texts", "Incoherence", "Delta's", "Ratio", "Separation", "Delta's", "r with length"
    print_table("Norwegian speech", header, quality())
    print_table("Short texts", ("Words", "Nearest is in its group", "Median km to it"), shortest())
    speed()
