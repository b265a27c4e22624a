"""Quality and time of generator × encoding × compressor, and the cost of a large corpus."""

import gzip
import random
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice, repeat
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

from common import ATLASES, atlas_files, print_table, shared

import ncdialect as nd

SITES, ITEMS, CORPUS_WORDS = 24, 60, 55_000_000
ENCODINGS = ("transcribed", "segment", "features")
COMBINATIONS = (
    ("aligned", nd.AlignedGenerator, ["aligned"]),
    ("word list", nd.WordListGenerator, ["zstd", "zlib", "brotli", "bz2", "lzma", "ppmd"]),
    ("corpus, equal frequencies", nd.CorpusGenerator, ["zstd"]),
    ("permutation", nd.PermutationGenerator, ["zstd", "zlib"]),
    ("permutation, max_orders=24", partial(nd.PermutationGenerator, max_orders=24), ["zstd"]),
)


def sample(name, sites=SITES, items=ITEMS):
    """Draw sites that have coordinates, and items, with a fixed seed."""
    atlas, chance = nd.read_atlas(*atlas_files(name)), random.Random(0)
    placed = sorted(atlas.coordinates)
    return atlas.select(
        chance.sample(placed, min(sites, len(placed))), chance.sample(sorted(atlas.items), items)
    )


def score(atlases, generator, compressor):
    """Return incoherence relative to Levenshtein, the share of pairs near 1, and CPU seconds."""
    start = time.process_time()
    try:
        matrices = [nd.distances(atlas, generator, compressor, workers=1) for atlas in atlases]
    except nd.LimitError:
        return "refused: past its window", "", "", ""
    seconds = time.process_time() - start
    ratios = [
        nd.local_incoherence(matrix, atlas) / nd.local_incoherence(nd.levenshtein(atlas), atlas)
        for matrix, atlas in zip(matrices, atlases, strict=True)
    ]
    checks = [matrix.check().saturation for matrix in matrices]
    near_one = sum(check.failures for check in checks) / sum(check.cases for check in checks)
    return f"{geometric_mean(ratios):.2f}", f"{max(ratios):.2f}", f"{near_one:.0%}", seconds


def combinations():
    atlases = [sample(name) for name in ATLASES]
    default = min(score(atlases, nd.AlignedGenerator(), "aligned")[-1] for _ in range(3))
    for title, generator, compressors in COMBINATIONS:
        for compressor in compressors:
            for encoding in ENCODINGS:
                *scores, seconds = score(atlases, generator(encoding=encoding), compressor)
                yield title, encoding, compressor, *scores, seconds, seconds and seconds / default


def frequencies():
    atlas = sample("bulgarian")
    listed = shared("corpora", "bulgarian-frequencies.txt")
    corpus = nd.CorpusGenerator(frequencies=listed, n_tokens=20_000)
    weighted = nd.AlignedGenerator(frequencies=corpus.counts(atlas))
    yield "corpus, zstd", *score([atlas], corpus, "zstd")[::2]
    yield "aligned with frequencies", *score([atlas], weighted, "aligned")[::2]
    yield "aligned without", *score([atlas], nd.AlignedGenerator(), "aligned")[::2]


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
        f"{CORPUS_WORDS:,} words (Bulgarian text, repeated) to ten sites' texts of 152 items",
        ["Corpus", "Seconds", "Peak MB", "Longest text, bytes"],
        large_corpus(),
    )
    print_table(
        f"Local incoherence relative to Levenshtein (lower is better) on eight atlases, "
        f"at most {SITES} sites and {ITEMS} items of each",
        [
            "Generator",
            "Encoding",
            "Compressor",
            "Geometric mean",
            "Worst",
            "Near 1",
            "CPU s",
            "× default",
        ],
        combinations(),
    )
    print_table(
        "Real word frequencies, on the Bulgarian sample",
        ["Method", "Incoherence relative to Levenshtein", "Near 1"],
        frequencies(),
    )
