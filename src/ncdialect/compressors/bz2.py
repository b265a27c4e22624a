"""bzip2: block sorting."""

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import Configured, linked_version

# The stream's header and footer, and the block's marker and checksum.
_FRAMING = 24


@attrs.frozen
class Bz2Compressor(Configured):
    """bzip2 (Burrows and Wheeler 1994), without its framing. `level` is the block in 100 kB."""

    level: int = whole_setting(9, 1, 9)

    name = "bz2"

    @property
    def version(self) -> str:
        return f"libbz2 {linked_version('_bz2', 'BZ2_bzlibVersion')}"

    @property
    def window(self) -> int:
        # Both texts must fall in one block, after a first stage that can add a quarter.
        return (self.level * 100_000 - 19) * 2 // 5

    def compressed_size(self, data: bytes) -> float:
        import bz2

        return max(len(bz2.compress(data, self.level)) - _FRAMING, 0)
