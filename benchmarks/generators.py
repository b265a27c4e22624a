"""Quality and time of generator × compressor, and the cost of a large corpus."""

import gzip
import random
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice, repeat
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, mean

from common import ATLASES, atlas_files, print_table, shared
from scipy.stats import spearmanr

import ncdialect as nd

SITES, ITEMS, CORPUS_WORDS = 24, 60, 55_000_000
COMPRESSORS = {
    "zstd": "zstd",
    "zstd, level 9": nd.get_compressor("zstd", level=9),
    "lzma, level 1": nd.get_compressor("lzma", level=1),
    **{name: name for name in ("lzma", "zlib", "brotli", "bz2", "ppmd")},
}
PREFERRED = {"preferred": None}
# Permutation texts are some 500 times as long as word lists, so their samples are smaller.
GENERATORS = {
    "aligned": (nd.AlignedGenerator(), PREFERRED, SITES, ITEMS),
    "word list": (nd.WordListGenerator(), COMPRESSORS, SITES, ITEMS),
    "corpus": (nd.CorpusGenerator(), COMPRESSORS, SITES, ITEMS),
    "permutation": (nd.PermutationGenerator(), COMPRESSORS, 14, 16),
    "24 orders": (nd.PermutationGenerator(max_orders=24), PREFERRED, 14, 16),
    "aligned, features": (nd.AlignedGenerator("features"), PREFERRED, SITES, ITEMS),
    "word list, features": (nd.WordListGenerator("features"), PREFERRED, SITES, ITEMS),
    "word list, transcribed": (nd.WordListGenerator("transcribed"), PREFERRED, SITES, ITEMS),
}


def sample(name, sites=SITES, items=ITEMS):
    """Draw sites that have coordinates, and items, with a fixed seed."""
    atlas, chance = nd.read_atlas(*atlas_files(name)), random.Random(0)
    atlas = atlas.select(sorted(atlas.coordinates), min_site_coverage=0.5)
    placed, common = atlas.sites, sorted(atlas.select(min_item_coverage=0.7).items)
    return atlas.select(
        chance.sample(placed, min(sites, len(placed))),
        chance.sample(common, min(items, len(common))),
    )


def score(atlases, generator, compressor):
    """Return incoherence over Levenshtein's, the rank correlation with it, and CPU seconds."""
    start = time.process_time()
    try:
        matrices = [nd.distances(atlas, generator, compressor, workers=1) for atlas in atlases]
    except nd.LimitError:
        return "refused: past its window", "", "", ""
    seconds, ratios, ranks = time.process_time() - start, [], []
    for matrix, atlas in zip(matrices, atlases, strict=True):
        plain = nd.levenshtein(atlas)
        ratios.append(nd.local_incoherence(matrix, atlas) / nd.local_incoherence(plain, atlas))
        ranks.append(spearmanr(matrix.to_condensed(), plain.to_condensed()).statistic)
    return f"{geometric_mean(ratios):.2f}", f"{mean(ranks):.2f}", f"{min(ranks):.2f}", seconds


def combinations(titles):
    for title in titles:
        generator, compressors, sites, items = GENERATORS[title]
        atlases = [sample(name, sites, items) for name in ATLASES]
        for name, compressor in compressors.items():
            yield title, name, *score(atlases, generator, compressor)


def frequencies():
    atlas = sample("bulgarian")
    listed = shared("corpora", "bulgarian-frequencies.txt")
    corpus = nd.CorpusGenerator(frequencies=listed, n_tokens=20_000)
    weighted = nd.AlignedGenerator(frequencies=corpus.counts(atlas))
    yield "corpus", *score([atlas], corpus, None)[:2]
    yield "aligned with frequencies", *score([atlas], weighted, "aligned")[:2]
    yield "aligned without", *score([atlas], nd.AlignedGenerator(), "aligned")[:2]


def stream(path):
    """Generate ten sites' texts from a file, or from an iterator where there is none."""
    warnings.simplefilter("ignore", nd.NcdialectWarning)
    atlas = sample("bulgarian", 10, 152)
    words = shared("corpora", "bulgarian-text.txt").read_text("utf-8").split()
    start = time.perf_counter()
    corpus = path or islice(chain.from_iterable(repeat(words)), CORPUS_WORDS)
    texts = nd.CorpusGenerator(corpus).generate(atlas)
    longest = max(len(text) for text in texts.values())
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, round(peak / (1e6 if sys.platform == "darwin" else 1e3)), f"{longest:,}"


def large_corpus():
    text = shared("corpora", "bulgarian-text.txt").read_bytes()
    copies = -(-CORPUS_WORDS // len(text.split()))
    with tempfile.TemporaryDirectory() as folder:
        for title, block in (("plain", text), ("gzip", gzip.compress(text)), ("iterator", None)):
            path = Path(folder, title) if block else None
            if path:
                with path.open("wb") as file:
                    file.writelines(repeat(block, copies))
            # A fresh process, so that the peak is this job's alone.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                yield title, *process.submit(stream, path).result()


if __name__ == "__main__":
    warnings.simplefilter("ignore", nd.NcdialectWarning)
    print_table(
        f"Samples of {len(ATLASES)} atlases, against Levenshtein",
        ["Generator", "Compressor", "Incoherence", "Mean ρ", "Lowest ρ", "CPU s"],
        combinations(sys.argv[1:] or GENERATORS),
    )
    if not sys.argv[1:]:
        print_table(
            "Real word frequencies, on the Bulgarian sample",
            ["Method", "Incoherence", "ρ"],
            frequencies(),
        )
        print_table(
            f"{CORPUS_WORDS:,} words (Bulgarian text, repeated) to ten sites' texts of 152 items",
            ["Corpus", "Seconds", "Peak MB", "Longest text, bytes"],
            large_corpus(),
        )
