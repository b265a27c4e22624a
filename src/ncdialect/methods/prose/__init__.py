"""The method for running texts: each text's profile of word rates, and a code for profiles."""

from ncdialect.methods.prose.compressor import ProfileCompressor
from ncdialect.methods.prose.generator import ProfileGenerator

__all__ = ["ProfileCompressor", "ProfileGenerator"]
