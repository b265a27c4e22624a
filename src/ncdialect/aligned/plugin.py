"""The aligned method, offered through the same hooks as any plugin's."""

from collections.abc import Callable

import pluggy

from ncdialect.aligned.compressor import AlignedCompressor
from ncdialect.aligned.generator import AlignedGenerator
from ncdialect.compressors.protocols import Compressor
from ncdialect.generators.protocols import TextGenerator


@pluggy.HookimplMarker("ncdialect")
def ncdialect_compressors() -> dict[str, Callable[..., Compressor]]:
    return {"aligned": AlignedCompressor}


@pluggy.HookimplMarker("ncdialect")
def ncdialect_generators() -> dict[str, Callable[..., TextGenerator]]:
    return {"aligned": AlignedGenerator}
