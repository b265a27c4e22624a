"""The default method: forms aligned into columns, and a compressor with a model of them."""

from ncdialect.methods.aligned.compressor import AlignedCompressor
from ncdialect.methods.aligned.generator import AlignedGenerator

__all__ = ["AlignedCompressor", "AlignedGenerator"]
