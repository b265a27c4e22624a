"""Repeat the experiment of Simov and Osenova (2005), at its own size, on any atlas.

    python examples/repeat_the_talk.py forms.tsv frequencies.txt

The frequency list has a word and its count on each line, spelled as the atlas names its items.
"""

import argparse
import random
import sys

import ncdialect as nd

SITES, WORDS, GROUPS = 10, 36, 3


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("forms", help="the atlas")
    parser.add_argument("frequencies", help="a list of words and counts")
    parser.add_argument("--notation", default="ipa", help="ipa or xsampa")
    parser.add_argument("--tokens", type=int, default=230_100, help="words in the corpus text")
    parser.add_argument("--seed", type=int, default=2005)
    options = parser.parse_args(arguments)

    corpus = nd.CorpusGenerator(
        frequencies=options.frequencies, n_tokens=options.tokens, seed=options.seed
    )
    atlas = draw(nd.read_atlas(options.forms, notation=options.notation), corpus, options.seed)
    print(f"{len(atlas.sites)} sites and {len(atlas.items)} words, drawn with seed {options.seed}.")
    print("They are not the talk's villages or transcriptions, so its figures will not recur.\n")
    print(corpus.counts(atlas).to_text(rows=3))

    reference = show("Levenshtein", nd.levenshtein(atlas))
    for title, generator in (
        ("Corpus text", corpus),
        ("Permutation text", nd.PermutationGenerator(seed=options.seed)),
    ):
        matrix = nd.distances(atlas, generator)
        groups = show(title, matrix)
        agreement = nd.expert_agreement(matrix, reference, clusters=groups)
        print(f"Adjusted Rand index against Levenshtein: {agreement.adjusted_rand:.2f}")
        print(f"Pairs that Levenshtein groups otherwise: {disputed(groups, reference)}")
        print(matrix.check().caption)


def draw(atlas, corpus, seed):
    """Draw the sites, then words that are in the frequency list, the best attested first."""
    chance = random.Random(seed)
    atlas = atlas.select(sites=chance.sample(sorted(atlas.sites), min(SITES, len(atlas.sites))))
    counts = corpus.counts(atlas)
    listed = sorted(item for item in atlas.items if counts[item])
    chance.shuffle(listed)
    listed.sort(key=lambda item: sum(not atlas.forms(site, item) for site in atlas.sites))
    return atlas.select(items=listed[:WORDS])


def show(title, matrix):
    """Print a matrix's groups by average linkage, in the talk's brackets, and return them."""
    tree = nd.cluster(matrix, "average")
    print(f"\n{title}\n{tree.to_brackets(GROUPS)}")
    return tree.cut(GROUPS)


def disputed(first, second):
    """Count the pairs of sites that only one of two groupings puts together."""
    pairs = [(a, b) for a in first for b in first if a < b]
    differ = sum((first[a] == first[b]) != (second[a] == second[b]) for a, b in pairs)
    return f"{differ} of {len(pairs)}"


if __name__ == "__main__":
    try:
        main()
    except nd.NcdialectError as error:
        sys.exit(str(error))
