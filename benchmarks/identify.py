"""Where a speaker is from: errors in kilometres, honest radii, and single utterances."""

import resource
import time
import warnings

import numpy as np
from common import (
    ATLASES,
    atlas_files,
    best_times,
    geometric_mean,
    load_yardstick,
    print_table,
    shared,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB

import ncdialect as nd

warnings.simplefilter("ignore", nd.NcdialectWarning)
yardstick = load_yardstick()
FEWEST_SITES = 50


def held_out(coordinates, identify):
    """Return the mean error, the share inside the radius, and the share called foreign."""
    origins = {}
    for fold, (known, new) in enumerate(yardstick.folds(coordinates)):
        origins |= identify(known, new, np.random.default_rng(fold))
    placed = {site: origin for site, origin in origins.items() if not origin.is_foreign}
    errors = [yardstick.kilometres([coordinates[s], o.position])[0, 1] for s, o in placed.items()]
    inside = np.less_equal(errors, [origin.radius for origin in placed.values()])
    return float(np.mean(errors)), float(inside.mean()), 1 - len(placed) / len(origins)


def word_lists(name):
    forms, sites = atlas_files(name)
    atlas, coordinates = nd.read_atlas(forms, sites=sites), yardstick.read_coordinates(sites)
    names, columns = yardstick.read_forms(forms)
    nearest = yardstick.nearest_site_errors(names, yardstick.levenshtein(columns), coordinates)

    def all_words(known, new, _):
        return nd.Identifier(atlas.select(known)).identify(atlas.select(new))

    def twenty_words(known, new, random):
        few = atlas.select(new, random.choice(atlas.items, 20, replace=False).tolist())
        return nd.Identifier(atlas.select(known)).identify(
            few.select(min_site_coverage=0.05, min_item_coverage=0)
        )

    error, inside, foreign = held_out(coordinates, all_words)
    ratio = error / float(np.mean(list(nearest.values())))
    return (
        name,
        len(coordinates),
        error,
        ratio,
        inside,
        foreign,
        *held_out(coordinates, twenty_words),
    )


def running_texts():
    sites = nd.read_sites(shared("texts", "norwegian-sites.tsv"))
    texts = nd.read_texts(shared("texts", "norwegian"))
    for words in 20, 100, 1000, None:

        def identify(known, new, _, words=words):
            starts = {site: b" ".join(texts[site].split()[:words]) for site in new}
            return nd.Identifier(texts.subset(known), sites=sites).identify(starts)

        yield words or "all", *held_out(sites.coordinates, identify)


def utterances():
    train, dev = (shared("texts", "swiss-german", f"{name}.tsv") for name in ("train", "dev"))
    dialects, new = zip(*yardstick.rows_of(dev)[1:], strict=True)

    def ours():
        origins = nd.Identifier(nd.read_texts(train)).identify(dict(enumerate(new)))
        return [origin.group or "foreign" for origin in origins.values()]

    def bayes():
        labels, texts = zip(*yardstick.rows_of(train)[1:], strict=True)
        grams = CountVectorizer(analyzer="char", ngram_range=(1, 5))
        return MultinomialNB().fit(grams.fit_transform(texts), labels).predict(grams.transform(new))

    jobs = {"ncdialect": ours, "Naive Bayes on 1- to 5-grams": bayes}
    for (name, job), seconds in zip(jobs.items(), best_times(*jobs.values()), strict=True):
        yield (
            name,
            f1_score(dialects, job(), labels=sorted(set(dialects)), average="macro"),
            seconds,
        )


def large():
    folder = shared("special", "german-5892")
    atlas = nd.read_atlas(folder / "forms.tsv", sites=folder / "sites.tsv")
    new, start = atlas.sites[::60], time.perf_counter()
    identifier = nd.Identifier(atlas.without(sites=new))
    for name, job in (
        (f"Fit, and identify {len(new)} sites", lambda: identifier.identify(atlas.select(new))),
        ("One with 20 words", lambda: identifier.identify(atlas.select(new[:1], atlas.items[:20]))),
        ("check()", identifier.check),
    ):
        job()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield name, -start + (start := time.perf_counter()), peak


if __name__ == "__main__":
    header = ["Mean error, km", "Inside the radius", "Foreign"]
    rows = [word_lists(name) for name in ATLASES]
    print_table(
        "Held-out sites, with all words and with 20",
        ["Atlas", "Sites", header[0], "Of the nearest site's", *header[1:], *header],
        rows,
    )
    ratios = [row[3] for row in rows if row[1] >= FEWEST_SITES]
    print(f"\nWith {FEWEST_SITES} or more sites: {geometric_mean(ratios):.3f} (goal: 0.80)")
    print_table("Norwegian texts", ["Words", *header], running_texts())
    print_table("Swiss German utterances", ["Method", "Macro F1", "Seconds"], utterances())
    print_table("5,892 German sites", ["Job", "Seconds", "Peak MB"], large())
