"""The built-in compressors, offered through the same hook as any plugin's."""

from collections.abc import Callable
from importlib.util import find_spec

import pluggy

from ncdialect.compressors.adaptive import AdaptiveCompressor
from ncdialect.compressors.brotli import BrotliCompressor
from ncdialect.compressors.bz2 import Bz2Compressor
from ncdialect.compressors.lzma import LzmaCompressor
from ncdialect.compressors.ppmd import PpmdCompressor
from ncdialect.compressors.protocols import Compressor
from ncdialect.compressors.zlib import ZlibCompressor
from ncdialect.compressors.zstd import ZstdCompressor


@pluggy.HookimplMarker("ncdialect")
def ncdialect_compressors() -> dict[str, Callable[..., Compressor]]:
    return {
        "adaptive": AdaptiveCompressor,
        "brotli": BrotliCompressor,
        "bz2": Bz2Compressor,
        "lzma": LzmaCompressor,
        "zlib": ZlibCompressor,
        "zstd": ZstdCompressor,
        **({"ppmd": PpmdCompressor} if find_spec("pyppmd") else {}),
    }
