"""Brotli."""

from typing import Any

import attrs

from ncdialect.compressors.settings import whole_number


@attrs.frozen
class BrotliCompressor:
    """Brotli (RFC 7932)."""

    level: int = whole_number(5, 2, 11)

    name = "brotli"
    window = 2**22 - 16

    @property
    def settings(self) -> dict[str, Any]:
        return attrs.asdict(self)

    def compressed_size(self, data: bytes) -> float:
        import brotli

        return len(brotli.compress(data, quality=self.level))
