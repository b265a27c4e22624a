"""How many threads a call may use, and how array work is spread over them."""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from ncdialect._util.arguments import whole_number

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_LITTLE_WORK = 500_000

_workers: ContextVar[int | None] = ContextVar("workers", default=None)
_blas_owner = threading.Lock()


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


@cache
def _blas() -> Any:
    """Find the BLAS libraries once, as that takes milliseconds. numpy's is loaded by now."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[bool]:
    """Hold BLAS to one thread, as its threads spin between small products and starve other jobs.

    The setting is mostly the whole process's, so only the first of overlapping calls changes and
    restores it. Yields whether this call is that one.
    """
    if not _blas_owner.acquire(blocking=False):
        yield False
        return
    try:
        with _blas().limit(limits=1):
            yield True
    finally:
        _blas_owner.release()


def thread_map(
    job: Callable[[_Task], _Result], tasks: Iterable[_Task], size: float = math.inf
) -> list[_Result]:
    """Run array work on the call's threads, each with one BLAS thread. Results keep their order.

    `size` is about how many numbers the tasks go through. Little work is quicker on one thread.

    >>> thread_map(abs, [-1, 2])
    [1, 2]
    """
    tasks = list(tasks)
    threads = min(thread_count(), len(tasks)) if len(tasks) > 1 and size > _LITTLE_WORK else 1
    with one_blas_thread() as is_owner:
        if threads == 1:
            return list(map(job, tasks))
        from concurrent.futures import ThreadPoolExecutor

        # Some libraries, such as MKL, keep the setting for each thread.
        start = partial(_blas().limit, limits=1) if is_owner else None
        with ThreadPoolExecutor(threads, initializer=start) as pool:
            return list(pool.map(job, tasks))
