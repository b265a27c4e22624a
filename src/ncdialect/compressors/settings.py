"""Settings, windows and versions, as the built-in compressors share them."""

import importlib
import sys
from collections.abc import Callable, Iterable
from functools import cache

from ncdialect.data.texts import Texts


def longest(texts: Texts) -> int:
    """Return the length of the longest text."""
    return max((len(texts.text(position)) for position in range(len(texts))), default=0)


def first_step(steps: Iterable[int], window: Callable[[int], int], length: int) -> int:
    """Return the first step whose window holds a text of this length, or else the last.

    Steps are coarse, so that one more text seldom changes the compressor and its cached sizes.
    """
    for step in steps:
        if length <= window(step):
            break
    return step


@cache
def linked_version(extension: str, symbol: str) -> str:
    """Ask the C library behind a standard module for its version, which Python does not expose."""
    import ctypes

    try:
        function = ctypes.CDLL(importlib.import_module(extension).__file__)[symbol]
    except (AttributeError, OSError):
        # The library is built into Python, and changes only with it.
        return f"of Python {sys.version.split()[0]}"
    function.restype = ctypes.c_char_p
    return str(function().decode())
