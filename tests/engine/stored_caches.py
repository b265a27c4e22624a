"""The jobs in the caches of earlier releases. Each release ran this file with the cache's path."""

import random
import sys
import warnings

import ncdialect as nd

# The libraries behind the stored sizes. Another version rightly misses them.
LIBRARIES = {"zlib": "zlib 1.2.13", "zstd": "libzstd 1.6.0"}


def distinct_words(data):
    return b"".join(set(data.split()))


def texts():
    rng = random.Random(0)
    words = {
        site: {str(item): f"{item}{rng.choice('ab') * 9} " for item in range(40) if item != site}
        for site in range(3)
    }
    return nd.Texts.from_parts(words)


def run(job, cache):
    """Return the job's distances, and how many sizes it had to compute."""
    if job == "profile":
        profiles = nd.ProfileGenerator().generate(nd.simulate_texts(3, 500)[0])
        engine = nd.DistanceEngine("profile", cache)
        return engine.ncd(*list(profiles.values())[:2]), engine.stats.compressions
    function = nd.FunctionCompressor(distinct_words, version="1")
    engine = nd.DistanceEngine(function if job == "function" else job, cache)
    return engine.matrix(texts()), engine.stats.compressions


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for job in "function", *LIBRARIES, *(["profile"] if hasattr(nd, "ProfileGenerator") else []):
        run(job, sys.argv[1])
