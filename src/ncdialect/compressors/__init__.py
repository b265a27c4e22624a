"""Compressors: the protocol, the built-in ones, and plugins from other packages."""

from ncdialect.compressors.protocols import (
    Compressor,
    ExplainsCosts,
    Fittable,
    KeepsPrefix,
    PairSizes,
    PartCost,
    PartSizes,
    PartSums,
    SizesAllPairs,
    SumsOverParts,
)
from ncdialect.compressors.registry import (
    CompressorLike,
    FunctionCompressor,
    as_compressor,
    get_compressor,
    list_compressors,
)

__all__ = [
    "Compressor",
    "CompressorLike",
    "ExplainsCosts",
    "Fittable",
    "FunctionCompressor",
    "KeepsPrefix",
    "PairSizes",
    "PartCost",
    "PartSizes",
    "PartSums",
    "SizesAllPairs",
    "SumsOverParts",
    "as_compressor",
    "get_compressor",
    "list_compressors",
]
