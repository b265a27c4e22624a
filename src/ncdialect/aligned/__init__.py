"""The default method: forms aligned into columns, and a compressor with a model of them."""

from ncdialect.aligned.compressor import AlignedCompressor
from ncdialect.aligned.generator import AlignedGenerator

__all__ = ["AlignedCompressor", "AlignedGenerator"]
