"""The default methods, offered through the same hooks as any plugin's."""

import pluggy

from ncdialect._util.plugins import GROUP, Factories
from ncdialect.methods.aligned import AlignedCompressor, AlignedGenerator
from ncdialect.methods.prose import ProfileCompressor, ProfileGenerator


@pluggy.HookimplMarker(GROUP)
def ncdialect_compressors() -> Factories:
    return {"aligned": AlignedCompressor, "profile": ProfileCompressor}


@pluggy.HookimplMarker(GROUP)
def ncdialect_generators() -> Factories:
    return {"aligned": AlignedGenerator, "profile": ProfileGenerator}
