"""Every built-in compressor and generator, offered through the same hooks as any plugin's."""

from importlib.util import find_spec

import pluggy

from ncdialect._util.plugins import GROUP, Factories
from ncdialect.compressors import adaptive, standard
from ncdialect.generators import CorpusGenerator, PermutationGenerator, WordListGenerator
from ncdialect.methods.aligned import AlignedCompressor, AlignedGenerator
from ncdialect.methods.prose import ProfileCompressor, ProfileGenerator


@pluggy.HookimplMarker(GROUP)
def ncdialect_compressors() -> Factories:
    return {
        "adaptive": adaptive.AdaptiveCompressor,
        "aligned": AlignedCompressor,
        "brotli": standard.BrotliCompressor,
        "bz2": standard.Bz2Compressor,
        "lzma": standard.LzmaCompressor,
        "profile": ProfileCompressor,
        "zlib": standard.ZlibCompressor,
        "zstd": standard.ZstdCompressor,
        **({"ppmd": standard.PpmdCompressor} if find_spec("pyppmd") else {}),
    }


@pluggy.HookimplMarker(GROUP)
def ncdialect_generators() -> Factories:
    return {
        "aligned": AlignedGenerator,
        "corpus": CorpusGenerator,
        "permutation": PermutationGenerator,
        "profile": ProfileGenerator,
        "word-list": WordListGenerator,
    }
