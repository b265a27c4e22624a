"""Brotli."""

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import Configured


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
