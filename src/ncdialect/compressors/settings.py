"""Settings, windows and versions, as the built-in compressors share them."""

import importlib
import math
import sys
from functools import cache
from typing import Any, ClassVar

import attrs

from ncdialect.data.texts import Texts


class Configured:
    """An attrs compressor whose settings are its fields."""

    __slots__ = ()

    @property
    def settings(self: Any) -> dict[str, Any]:
        return attrs.asdict(self)


class FitsWindow(Configured):
    """A compressor with a setting that widens its window, which is fitted unless it is given."""

    __slots__ = ()
    _setting: ClassVar[str] = "window_log"
    _steps: ClassVar[tuple[int, ...]]
    """Coarse, so that one more text seldom changes the compressor and its cached sizes."""
    _overhead: ClassVar[int] = 0
    """A setting of n sees across a text of `2 ** (n - _overhead)` bytes."""

    @property
    def window(self) -> int:
        return 1 << (self._setting_for(math.inf) - self._overhead)

    def fit(self: Any, texts: Texts) -> Any:
        if getattr(self, self._setting):
            return self
        longest = max((len(texts.text(position)) for position in range(len(texts))), default=0)
        return attrs.evolve(self, **{self._setting: self._setting_for(longest)})

    def _setting_for(self, length: float) -> int:
        """Return the given setting, or else the first step that holds a text, or else the last."""
        wide = (step for step in self._steps if length <= 1 << (step - self._overhead))
        return getattr(self, self._setting) or next(wide, self._steps[-1])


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
