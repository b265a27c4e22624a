"""The general-purpose compressors, each set up so that C(x) and C(xy) can be compared."""

import importlib
import math
import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.data.texts import Texts
from ncdialect.errors import require

# zstd re-splits full blocks of 128 KiB only, which would let xy code x better than x alone does.
_ZSTD_BLOCK = 1 << 16
_thread = threading.local()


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


@attrs.frozen
class ZstdCompressor(FitsWindow):
    """Zstandard (RFC 8878) with long-distance matching, and no magic number, length or checksum.

    Its window of `2**window_log` bytes holds both texts, and is fitted unless it is given.
    """

    level: int = whole_setting(3, 1, 22)
    window_log: int | None = whole_setting(None, 10, 30, optional=True)

    name = "zstd"
    _steps, _overhead = (20, 24, 28, 30), 1

    @property
    def version(self) -> str:
        import zstandard

        return "libzstd " + ".".join(map(str, zstandard.ZSTD_VERSION))

    def compressed_size(self, data: bytes) -> float:
        return len(self.compress(data))

    def compress(self, data: bytes) -> bytes:
        """Return the frame. zstd is not told the length, to which it would adapt its tables."""
        window_log = self._setting_for(len(data) // 2)
        stream = _zstd_context(self.level, window_log).compressobj()
        frame = [stream.compress(data[:_ZSTD_BLOCK])]
        for at in range(_ZSTD_BLOCK, len(data), _ZSTD_BLOCK):
            frame += stream.flush(_thread.end_block), stream.compress(data[at : at + _ZSTD_BLOCK])
        frame.append(stream.flush())
        return b"".join(frame)


@attrs.frozen
class ZlibCompressor(Configured):
    """Deflate (RFC 1951) as a raw stream. It sees back just under 32 KiB."""

    level: int = whole_setting(9, 1, 9)

    name = "zlib"
    # The rest of its 32 KiB is kept for looking ahead.
    window = 32_500
    version = f"zlib {zlib.ZLIB_RUNTIME_VERSION}"

    def compressed_size(self, data: bytes) -> float:
        return len(zlib.compress(data, self.level, -zlib.MAX_WBITS))

    def after(self, prefix: bytes) -> Callable[[bytes], float]:
        if len(prefix) < 1500:  # Compressing it again takes less time than copying the state.
            return lambda rest: self.compressed_size(prefix + rest)
        primed = zlib.compressobj(self.level, wbits=-zlib.MAX_WBITS)
        written = len(primed.compress(prefix))

        def size_with(rest: bytes) -> float:
            stream = primed.copy()
            return written + len(stream.compress(rest)) + len(stream.flush())

        return size_with


@attrs.frozen
class LzmaCompressor(FitsWindow):
    """LZMA as a raw stream. Its window of `2**window_log` bytes is fitted unless it is given."""

    level: int = whole_setting(6, 0, 9)
    window_log: int | None = whole_setting(None, 12, 28, optional=True)

    name = "lzma"
    # Every call clears tables as large as the window, so a small one is much faster on short texts.
    _steps = (16, 19, 22, 25, 28)

    @property
    def version(self) -> str:
        return f"liblzma {_linked_version('_lzma', 'lzma_version_string')}"

    def compressed_size(self, data: bytes) -> float:
        import lzma

        window_log = self._setting_for(len(data) // 2)
        chain = [{"id": lzma.FILTER_LZMA1, "preset": self.level, "dict_size": 1 << window_log}]
        return len(lzma.compress(data, lzma.FORMAT_RAW, filters=chain))


@attrs.frozen
class Bz2Compressor(Configured):
    """bzip2 (Burrows and Wheeler 1994), without its framing. `level` is the block in 100 kB."""

    level: int = whole_setting(9, 1, 9)

    name = "bz2"

    @property
    def version(self) -> str:
        return f"libbz2 {_linked_version('_bz2', 'BZ2_bzlibVersion')}"

    @property
    def window(self) -> int:
        # Both texts must fall in one block, after a first stage that can add a quarter.
        return (self.level * 100_000 - 19) * 2 // 5

    def compressed_size(self, data: bytes) -> float:
        import bz2

        framing = 24  # The stream's header and footer, and the block's marker and checksum.
        return max(len(bz2.compress(data, self.level)) - framing, 0)


@attrs.frozen
class BrotliCompressor(Configured):
    """Brotli (RFC 7932). Its built-in dictionary favours English and a few other languages."""

    level: int = whole_setting(5, 2, 11)

    name = "brotli"
    # From 1 MiB on brotli searches in another way, so x and xy would meet different compressors.
    window = 2**19 - 1

    @property
    def version(self) -> str:
        import brotli

        return f"brotli {brotli.version}"

    def compressed_size(self, data: bytes) -> float:
        import brotli

        return len(brotli.compress(data, quality=self.level))


@attrs.frozen
class PpmdCompressor(FitsWindow):
    """PPMd, variant I. It predicts each byte from the `order` bytes before it.

    Its model takes up to `2**memory_log` bytes, which is fitted unless it is given.
    """

    order: int = whole_setting(16, 2, 16)
    memory_log: int | None = whole_setting(None, 16, 30, optional=True)

    name = "ppmd"
    holds_gil = True
    # A full model starts afresh and forgets x. Random bytes fill it fastest, and with a copy
    # take under 2⁸ bytes each at order 16.
    _setting, _steps, _overhead = "memory_log", (24, 27, 30), 8

    @property
    def version(self) -> str:
        return f"pyppmd {require('pyppmd', 'ppmd').__version__}"

    def compressed_size(self, data: bytes) -> float:
        memory = 1 << (self._setting_for(len(data) // 2))
        return len(require("pyppmd", "ppmd").compress(data, max_order=self.order, mem_size=memory))


def _zstd_context(level: int, window_log: int) -> Any:
    """Return this thread's own context: one is slow to build, and cannot be shared."""
    if getattr(_thread, "settings", None) != (level, window_log):
        import zstandard

        parameters = zstandard.ZstdCompressionParameters.from_level(
            level,
            source_size=1 << window_log,
            window_log=window_log,
            format=zstandard.FORMAT_ZSTD1_MAGICLESS,
            enable_ldm=True,
        )
        _thread.context = zstandard.ZstdCompressor(compression_params=parameters)
        _thread.end_block = zstandard.COMPRESSOBJ_FLUSH_BLOCK
        _thread.settings = level, window_log
    return _thread.context


@cache
def _linked_version(extension: str, symbol: str) -> str:
    """Ask the C library behind a standard module for its version, which Python does not expose."""
    import ctypes

    try:
        function = ctypes.CDLL(importlib.import_module(extension).__file__)[symbol]
    except (AttributeError, OSError):
        # The library is built into Python, and changes only with it.
        return f"of Python {sys.version.split()[0]}"
    function.restype = ctypes.c_char_p
    return str(function().decode())
