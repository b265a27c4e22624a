"""The aligned method, offered through the same hooks as any plugin's."""

from collections.abc import Callable

import pluggy

from ncdialect.aligned.compressor import AlignedCompressor
from ncdialect.compressors.protocols import Compressor


@pluggy.HookimplMarker("ncdialect")
def ncdialect_compressors() -> dict[str, Callable[..., Compressor]]:
    return {"aligned": AlignedCompressor}
