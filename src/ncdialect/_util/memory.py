"""Refuse at once a job that the memory could never hold."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

from ncdialect.errors import LimitError

_ALWAYS_THERE = 200_000_000


def check_memory(job: str, needed: float) -> None:
    """Raise, with both figures, if a job needs more bytes than this process could get at most."""
    if needed > _ALWAYS_THERE and needed > (free := _free_bytes()):
        raise LimitError(
            f"{job} needs about {needed / 1e9:.1f} GB of memory, and at most "
            f"{max(free, 0) / 1e9:.1f} GB is free. Select fewer sites, or keep only each site's "
            "nearest with DistanceEngine.nearest."
        )


def _free_bytes() -> float:
    """Return the least that the machine, a cgroup v2 container and `ulimit -v` leave."""
    if sys.platform == "win32":
        return math.inf
    import resource

    page, mapped, resident = os.sysconf("SC_PAGE_SIZE"), 0, 0
    with suppress(OSError):
        mapped, resident = map(int, Path("/proc/self/statm").read_text().split()[:2])
    limits = [(os.sysconf("SC_PHYS_PAGES") - resident) * page]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - resident * page)
    if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(cap - mapped * page)
    return min(limits)
