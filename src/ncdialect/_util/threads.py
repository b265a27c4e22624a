"""How many threads a call may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ncdialect._util.arguments import whole_number

_workers: ContextVar[int | None] = ContextVar("workers", default=None)


def usable_cores() -> int:
    """Count the cores that this process may use, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):
        return cores or 1
    return min(cores or 1, -(-quota // period))


@contextmanager
def limited_to(workers: int | None) -> Iterator[None]:
    """Carry a caller's `workers=` down to the kernels, past any generator or compressor."""
    count = _workers.get() if workers is None else whole_number("workers", workers, 1)
    token = _workers.set(count)
    try:
        yield
    finally:
        _workers.reset(token)


def thread_count() -> int:
    """Return how many threads the present call may use."""
    return _workers.get() or usable_cores()
