"""Zstandard."""

import threading
from functools import lru_cache
from typing import Any

import attrs

from ncdialect.compressors.settings import fitted_window_log, longest, whole_number
from ncdialect.texts import Texts

_STEPS = (19, 23, 27, 30)


@attrs.frozen
class ZstdCompressor:
    """Zstandard (RFC 8878). Its window of `2**window_log` bytes is fitted unless it is given."""

    level: int = whole_number(3, 1, 22)
    window_log: int | None = whole_number(None, 10, _STEPS[-1])

    name = "zstd"

    @property
    def settings(self) -> dict[str, Any]:
        return attrs.asdict(self)

    @property
    def window(self) -> int:
        return 1 << (self.window_log or _STEPS[-1])

    def fit(self, texts: Texts) -> "ZstdCompressor":
        if self.window_log:
            return self
        return attrs.evolve(self, window_log=fitted_window_log(longest(texts), _STEPS))

    def compressed_size(self, data: bytes) -> float:
        window_log = self.window_log or fitted_window_log(len(data), _STEPS)
        return len(_context(self.level, window_log, threading.get_ident()).compress(data))


@lru_cache(64)
def _context(level: int, window_log: int, thread: int) -> Any:
    import zstandard

    parameters = zstandard.ZstdCompressionParameters.from_level(
        level,
        window_log=window_log,
        format=zstandard.FORMAT_ZSTD1_MAGICLESS,
        write_content_size=False,
        enable_ldm=window_log > _STEPS[0],
    )
    return zstandard.ZstdCompressor(compression_params=parameters)
