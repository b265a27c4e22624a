"""The aligned compressor, and the format of the texts that it takes."""

from ncdialect.compressors.aligned.compressor import AlignedCompressor

__all__ = ["AlignedCompressor"]
