"""A progress bar that appears only on long runs, and only where someone can see it."""

import sys
import threading
import time
from typing import Any

QUIET_SECONDS = 2.0


class Progress:
    """Counts the steps of any threads, and shows them in a terminal or a notebook."""

    def __init__(self, total: int, unit: str) -> None:
        self._total, self._unit = total, unit
        self._done = 0
        self._start = time.monotonic()
        self._bar: Any = None
        self._lock = threading.Lock()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, steps: int) -> None:
        with self._lock:
            self._done += steps
            if self._bar is not None:
                self._bar.update(steps)
            elif time.monotonic() - self._start >= QUIET_SECONDS and _is_watched():
                from tqdm import tqdm

                self._bar = tqdm(
                    total=self._total, initial=self._done, unit=self._unit, leave=False
                )


def _is_watched() -> bool:
    if sys.stderr is None:
        return False
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
