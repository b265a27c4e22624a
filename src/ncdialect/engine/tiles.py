"""The unit of work: a few texts, sent once, and the many sizes that are wanted of them."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.compressors import Compressor
from ncdialect.compressors.registry import blaming
from ncdialect.engine.entries import Entry
from ncdialect.engine.formula import as_sizes

CALL_LOAD = 500
"""What starting a compressor costs, as so many bytes of input."""


@attrs.frozen(eq=False)
class Tile:
    """Request k asks for C(xy) if `joined[k]`, and otherwise for C(x).

    x is `entries[first[k]]` and y is `entries[second[k]]`, each cut to the parts that both have.
    """

    entries: Sequence[Entry]
    first: Ints
    second: Ints
    joined: Bools

    @property
    def load(self) -> int:
        """Roughly how many bytes will be compressed."""
        lengths = np.array([len(entry.whole) for entry in self.entries])
        return int((lengths[self.first] + lengths[self.second] * self.joined + CALL_LOAD).sum())


def size_tile(compressor: Compressor, tile: Tile) -> tuple[Floats, float]:
    """Return the size for each request, and the seconds that they took."""
    start = time.perf_counter()
    entries, seconds, joined = tile.entries, tile.second.tolist(), tile.joined.tolist()
    cut = cache(Entry.cut)
    sizes: list[object] = [None] * len(joined)
    for (first, parts), requests in _by_prefix(tile).items():
        suffixes = [cut(entries[seconds[k]], parts) if joined[k] else b"" for k in requests]
        found = _sizes_after(compressor, cut(entries[first], parts), suffixes)
        for request, size in zip(requests, found, strict=True):
            sizes[request] = size
    return as_sizes(compressor.name, sizes), time.perf_counter() - start


def _by_prefix(tile: Tile) -> dict[tuple[int, int], list[int]]:
    parts = [entry.parts for entry in tile.entries]
    groups = defaultdict(list)
    pairs = zip(tile.first.tolist(), tile.second.tolist(), strict=True)
    for request, (first, second) in enumerate(pairs):
        groups[first, parts[first] & parts[second]].append(request)
    return groups


def _sizes_after(compressor: Compressor, prefix: bytes, suffixes: list[bytes]) -> list[float]:
    with blaming(compressor.name):
        if len(suffixes) > 1 and hasattr(compressor, "after"):
            return list(map(compressor.after(prefix), suffixes))
        return list(map(compressor.compressed_size, map(prefix.__add__, suffixes)))
