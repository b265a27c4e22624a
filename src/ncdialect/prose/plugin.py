"""The method for running texts, offered through the same hooks as any plugin's."""

from collections.abc import Callable

import pluggy

from ncdialect.prose.compressor import ProfileCompressor
from ncdialect.prose.generator import ProfileGenerator


@pluggy.HookimplMarker("ncdialect")
def ncdialect_compressors() -> dict[str, Callable[..., ProfileCompressor]]:
    return {"profile": ProfileCompressor}


@pluggy.HookimplMarker("ncdialect")
def ncdialect_generators() -> dict[str, Callable[..., ProfileGenerator]]:
    return {"profile": ProfileGenerator}
