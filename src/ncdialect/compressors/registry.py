"""Compressors by name."""

from collections.abc import Callable
from typing import Any

from ncdialect.compressors.brotli import BrotliCompressor
from ncdialect.compressors.bz2 import Bz2Compressor
from ncdialect.compressors.lzma import LzmaCompressor
from ncdialect.compressors.ppmd import PpmdCompressor
from ncdialect.compressors.protocols import Compressor
from ncdialect.compressors.zlib import ZlibCompressor
from ncdialect.compressors.zstd import ZstdCompressor
from ncdialect.errors import unknown_name

CompressorLike = str | Compressor | Callable[[bytes], bytes]

_KNOWN: dict[str, Any] = {
    kind.name: kind  # type: ignore[attr-defined]
    for kind in (
        BrotliCompressor,
        Bz2Compressor,
        LzmaCompressor,
        PpmdCompressor,
        ZlibCompressor,
        ZstdCompressor,
    )
}


def list_compressors() -> list[str]:
    """Return the names that `get_compressor` knows."""
    return sorted(_KNOWN)


def get_compressor(name: str, **settings: Any) -> Compressor:
    """Return the compressor of this name."""
    if name not in _KNOWN:
        raise unknown_name("compressor", name, _KNOWN)
    compressor: Compressor = _KNOWN[name](**settings)
    return compressor


def as_compressor(compressor: CompressorLike) -> Compressor:
    """Take a name or a compressor."""
    return get_compressor(compressor) if isinstance(compressor, str) else compressor  # type: ignore[return-value]
