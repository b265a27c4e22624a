"""Zstandard."""

import threading
from typing import Any

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import FitsWindow

_STEPS = (20, 24, 28, 30)
# zstd re-splits full blocks of 128 KiB only, which would let xy code x better than x alone does.
_BLOCK = 1 << 16
_thread = threading.local()


@attrs.frozen
class ZstdCompressor(FitsWindow):
    """Zstandard (RFC 8878) with long-distance matching, and no magic number, length or checksum.

    Its window of `2**window_log` bytes holds both texts, and is fitted unless it is given.
    """

    level: int = whole_setting(3, 1, 22)
    window_log: int | None = whole_setting(None, 10, _STEPS[-1], optional=True)

    name = "zstd"
    _steps, _overhead = _STEPS, 1

    @property
    def version(self) -> str:
        import zstandard

        return "libzstd " + ".".join(map(str, zstandard.ZSTD_VERSION))

    def compressed_size(self, data: bytes) -> float:
        return len(self.compress(data))

    def compress(self, data: bytes) -> bytes:
        """Return the frame. zstd is not told the length, to which it would adapt its tables."""
        window_log = self._setting_for(len(data) // 2)
        stream = _context(self.level, window_log).compressobj()
        frame = [stream.compress(data[:_BLOCK])]
        for start in range(_BLOCK, len(data), _BLOCK):
            frame += stream.flush(_thread.end_block), stream.compress(data[start : start + _BLOCK])
        frame.append(stream.flush())
        return b"".join(frame)


def _context(level: int, window_log: int) -> Any:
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
