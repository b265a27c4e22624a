"""Tiles, the units of work, run in this thread, in several or on an executor.

A tile is a few texts, sent once, and the many sizes that are wanted of them. Tiles are cut to suit
the speed of the compressor.
"""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.threads import usable_cores
from ncdialect.compressors import Compressor
from ncdialect.compressors.registry import blaming
from ncdialect.engine.entries import Entry
from ncdialect.engine.formula import as_sizes
from ncdialect.errors import CompressorError, NcdialectError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Note = TypeVar("_Note")

CALL_LOAD = 500
"""What starting a compressor costs, as so many bytes of input."""
# A tile's seconds: long enough to outweigh its handling, and short enough to lose in a crash.
_SHORTEST, _LONGEST = 0.02, 0.5
# Sending a tile to another process costs some milliseconds.
_SHORTEST_SENT = 0.1
_MOST_BYTES = 1 << 27
_SLOW_SECONDS_PER_BYTE = 1e-5
# An executor does not tell its size, so it gets enough tiles for this many workers.
_EXECUTOR_WORKERS = 32
_TILES_PER_WORKER = 3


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
    """Return the size for each request, and the seconds that they took for each byte of load."""
    start = time.perf_counter()
    entries, firsts, seconds = tile.entries, tile.first.tolist(), tile.second.tolist()
    by_prefix = defaultdict(list)
    for k, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        by_prefix[first, entries[first].parts & entries[second].parts].append(k)
    cut, joined = cache(Entry.cut), tile.joined.tolist()
    sizes: dict[int, object] = {}
    for (first, parts), requests in by_prefix.items():
        prefix = cut(entries[first], parts)
        suffixes = [cut(entries[seconds[k]], parts) if joined[k] else b"" for k in requests]
        with blaming(compressor.name):
            if len(suffixes) > 1 and hasattr(compressor, "after"):
                found = map(compressor.after(prefix), suffixes)
            else:
                found = map(compressor.compressed_size, map(prefix.__add__, suffixes))
            sizes.update(zip(requests, found, strict=True))
    in_order = [sizes[k] for k in range(len(joined))]
    return as_sizes(compressor.name, in_order), (time.perf_counter() - start) / tile.load


class Workers:
    """Sizes tiles for one call of the engine. Leaving the `with` block drops unfinished ones."""

    def __init__(self, compressor: Compressor, count: int | None, executor: "Executor | None"):
        serial = executor is None and getattr(compressor, "holds_gil", False)
        self._compressor, self._count = compressor, count or (1 if serial else usable_cores())
        self._most_busy = self._count if count or executor is None else _EXECUTOR_WORKERS
        self._shortest = _SHORTEST if executor is None else _SHORTEST_SENT
        self._threads = None
        if executor is None and self._count > 1:
            from concurrent.futures import ThreadPoolExecutor

            executor = self._threads = ThreadPoolExecutor(self._count, "ncdialect")
        self._executor = executor
        self._running: deque[tuple[Future[tuple[Floats, float]], Any]] = deque()
        self._seconds_per_byte: float | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        for future, _note in self._running:
            future.cancel()
        if self._threads:
            self._threads.shutdown(wait=not self._running)

    def share(self, load: int, remaining: int) -> int:
        """Return how many of the `remaining` jobs, each of `load` bytes, the next tile should take.

        Tiles shrink towards the end, so that all workers finish together.
        """
        seconds = load * (self._seconds_per_byte or _SLOW_SECONDS_PER_BYTE)
        even = max(remaining / (2 * self._count), self._shortest / seconds)
        return max(1, int(min(even, _LONGEST / seconds, _MOST_BYTES / load)))

    def run(self, jobs: Iterable[tuple[Tile, _Note]]) -> Iterator[tuple[Floats, _Note]]:
        """Yield each tile's sizes with its note, in order. Jobs are drawn only as needed."""
        for tile, note in jobs:
            if self._executor is None:
                sizes, self._seconds_per_byte = size_tile(self._compressor, tile)
                yield sizes, note
                continue
            with self._explaining_failure():
                future = self._executor.submit(size_tile, self._compressor, tile)
            self._running.append((future, note))
            # Until one tile is timed, the next ones would be cut at a guess.
            ahead = _TILES_PER_WORKER * self._most_busy if self._seconds_per_byte else self._count
            if len(self._running) >= ahead:
                yield self._collect()
        while self._running:
            yield self._collect()

    def _collect(self) -> tuple[Floats, Any]:
        future, note = self._running[0]
        with self._explaining_failure():
            sizes, self._seconds_per_byte = future.result()
        self._running.popleft()
        return sizes, note

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except NcdialectError:
            raise
        except Exception as error:
            raise CompressorError(
                f"The workers could not run {self._compressor.name!r}: {type(error).__name__}: "
                f"{error}. An executor must be open, and able to pickle and import the compressor. "
                "With cache=PATH, another run resumes where this one stopped."
            ) from error
