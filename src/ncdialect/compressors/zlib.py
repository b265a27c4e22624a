"""Deflate, the method of gzip and zip."""

import zlib
from collections.abc import Callable

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import Configured

_RAW_STREAM = -zlib.MAX_WBITS
# A shorter prefix is compressed again in less time than the state takes to copy.
_WORTH_KEEPING = 1500


@attrs.frozen
class ZlibCompressor(Configured):
    """Deflate (RFC 1951) as a raw stream. It sees back just under 32 KiB."""

    level: int = whole_setting(9, 1, 9)

    name = "zlib"
    # The rest of its 32 KiB is kept for looking ahead.
    window = 32_500
    version = f"zlib {zlib.ZLIB_RUNTIME_VERSION}"

    def compressed_size(self, data: bytes) -> float:
        return len(zlib.compress(data, self.level, _RAW_STREAM))

    def after(self, prefix: bytes) -> Callable[[bytes], float]:
        if len(prefix) < _WORTH_KEEPING:
            return lambda rest: self.compressed_size(prefix + rest)
        primed = zlib.compressobj(self.level, wbits=_RAW_STREAM)
        written = len(primed.compress(prefix))

        def size_with(rest: bytes) -> float:
            stream = primed.copy()
            return written + len(stream.compress(rest)) + len(stream.flush())

        return size_with
