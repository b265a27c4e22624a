"""Compressors: the protocol, the built-in ones, and plugins from other packages."""

from ncdialect.compressors.function import FunctionCompressor
from ncdialect.compressors.protocols import (
    Compressor,
    Fittable,
    KeepsPrefix,
    PairSizes,
    SizesAllPairs,
)
from ncdialect.compressors.registry import (
    CompressorLike,
    as_compressor,
    get_compressor,
    list_compressors,
)

__all__ = [
    "Compressor",
    "CompressorLike",
    "Fittable",
    "FunctionCompressor",
    "KeepsPrefix",
    "PairSizes",
    "SizesAllPairs",
    "as_compressor",
    "get_compressor",
    "list_compressors",
]
