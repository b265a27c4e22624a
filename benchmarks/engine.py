"""The distance engine against a plain loop and against damicore, and what its cache costs.

The comparison with damicore needs: pip install damicore-distance damicore-normalizer
"""

import json
import math
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import ATLASES, atlas_files, best_times, load_yardstick, print_table, shared

import ncdialect as nd
from ncdialect.engine.workers import usable_cores

LENGTHS = {"1 KB": 1_000, "12 KB": 12_000, "100 KB": 100_000, "2 MB": 2_000_000}
LOOP_SECONDS = 2.0
COMPRESSORS = "zstd", "zlib", "brotli", "bz2", "lzma", "ppmd"


def related_texts(count, length):
    """Simulate dialects of one text: Bulgarian words, of which each text replaces one in four."""
    rng = np.random.default_rng(0)
    words = np.array(shared("corpora", "bulgarian-text.txt").read_bytes().split(), object)
    usual, other = rng.choice(words, (2, length // 5))
    return {
        f"text-{text}": b" ".join(np.where(rng.random(len(usual)) < 0.25, other, usual))[:length]
        for text in range(count)
    }


def plain_loop(compressor, texts):
    """Size what the engine sizes: each text, its copy, and both orders of each pair."""
    size, texts = compressor.compressed_size, list(texts.values())
    return [size(x) for x in texts], [[size(x + y) for y in texts] for x in texts]


def run_engine(compressor, texts, cache=None):
    processes = getattr(compressor, "holds_gil", False)
    with ProcessPoolExecutor(usable_cores()) if processes else nullcontext() as executor:
        return nd.DistanceEngine(compressor, cache, executor=executor).matrix(texts)


def against_the_loop(compressor, length):
    sample = related_texts(2, length)
    compressor = nd.DistanceEngine(compressor).fit(sample).compressor
    pair = partial(compressor.compressed_size, b"".join(sample.values()))
    (seconds,) = best_times(pair, rounds=3 if length < 1e6 else 1)
    texts = related_texts(max(4, round(math.sqrt(LOOP_SECONDS / seconds))), length)
    jobs = partial(plain_loop, compressor, texts), partial(run_engine, compressor, texts)
    loop, engine = best_times(*jobs, rounds=1)
    return len(texts), loop, engine, loop / engine


def loop_rows():
    for name in COMPRESSORS:
        for label, length in LENGTHS.items():
            # At its default level, lzma would need minutes for the longest texts.
            settings = {"level": 2} if (name, label) == ("lzma", "2 MB") else {}
            compressor = nd.get_compressor(name, **settings)
            if length <= compressor.window:
                title = f"{name}, level 2" if settings else name
                yield title, label, *against_the_loop(compressor, length)


def cache_rows(folder):
    for label, count in ("1 KB", 150), ("12 KB", 60):
        texts = related_texts(count, LENGTHS[label])
        memory, file = best_times(
            partial(run_engine, "zstd", texts),
            lambda texts=texts: run_engine("zstd", texts, Path(tempfile.mkdtemp(dir=folder), "db")),
        )
        yield f"{count} × {label}, empty cache", memory, file, file / memory
    job = partial(run_engine, "zstd", related_texts(1000, 200), folder / "warm.db")
    cold, warm = best_times(job, job, rounds=1)
    yield "1,000 × 200 B, warm cache", cold, warm, warm / cold


def copy_rows():
    rng, lists = np.random.default_rng(0), []
    for name in ATLASES:
        texts = nd.WordListGenerator().generate(nd.read_atlas(atlas_files(name)[0]))
        for site, present in enumerate(texts.present):
            if present.sum() >= 36:
                chosen = rng.choice(np.flatnonzero(present), 36, replace=False)
                lists.append(texts.text(site, np.isin(np.arange(len(present)), chosen)))
    for name in COMPRESSORS:
        size = nd.get_compressor(name).compressed_size
        distances = [size(text + text) / size(text) - 1 for text in lists]
        yield name, float(np.median(distances)), max(distances)


def damicore(texts, folder):
    """Return damicore's distances, in the order of the texts, and the time of that stage alone."""
    from damicore_distance import compute_distance_matrix
    from damicore_normalizer import FileCorpusSource, NormalizationConfig, materialize_objects

    folder = Path(tempfile.mkdtemp(dir=folder))
    (folder / "texts").mkdir()
    for number, text in enumerate(texts.values()):
        (folder / "texts" / f"{number:05}").write_bytes(text)
    config = NormalizationConfig(source=FileCorpusSource())
    objects = materialize_objects(folder / "texts", folder / "objects", config=config)
    start = time.perf_counter()
    result = compute_distance_matrix(objects.manifest_path, folder / "run")
    seconds = time.perf_counter() - start
    labels = json.loads(Path(result.labels_path).read_text())["labels"]
    assert labels == sorted(labels)
    return np.load(result.matrix_path), seconds


def damicore_speed_rows(folder):
    for label, count in ("1 KB", 200), ("12 KB", 60), ("100 KB", 20), ("2 MB", 5):
        texts = related_texts(count, LENGTHS[label])
        values, theirs = damicore(texts, folder)
        start = time.perf_counter()
        matrix = nd.DistanceEngine().matrix(texts)
        ours = time.perf_counter() - start
        means = (table[np.triu_indices(count, 1)].mean() for table in (values, matrix.values))
        yield f"{count} × {label}", theirs, ours, theirs / ours, *means


def damicore_quality_rows(folder):
    yardstick = load_yardstick()
    for name in "bulgarian", "swiss-french", "sui", "pennsylvania":
        forms, sites = atlas_files(name)
        # damicore knows no parts, so both get whole texts.
        texts = dict(nd.WordListGenerator().generate(nd.read_atlas(forms)))
        places = yardstick.read_coordinates(sites)
        both = damicore(texts, folder)[0], nd.DistanceEngine().matrix(texts).values
        yield name, *(yardstick.score(list(texts), values, places)[0] for values in both)


def main(folder):
    warnings.simplefilter("ignore", nd.NcdialectWarning)
    print_table(
        f"A matrix on {usable_cores()} cores against a plain loop on one (PPMd through processes)",
        ["Compressor", "Text", "Texts", "Loop, s", "Engine, s", "Times as fast"],
        loop_rows(),
    )
    print_table(
        "zstd before and after adding a cache file, and before and after filling one",
        ["Texts", "Before, s", "After, s", "Ratio"],
        cache_rows(folder),
    )
    print_table(
        "The distance of 36 random words from their own copy, over the sites of eight atlases",
        ["Compressor", "Median", "Worst"],
        copy_rows(),
    )
    if not (find_spec("damicore_distance") and find_spec("damicore_normalizer")):
        print("\ndamicore is not installed, so that comparison is left out.")
        return
    print_table(
        "A matrix under each tool's defaults. damicore's zlib is blind past 32 KB",
        ["Texts", "damicore, s", "Engine, s", "Times as fast", "Its mean NCD", "Our mean NCD"],
        damicore_speed_rows(folder),
    )
    print_table(
        "Local incoherence of each tool's distances between word lists (lower is better)",
        ["Atlas", "damicore", "Engine"],
        damicore_quality_rows(folder),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
