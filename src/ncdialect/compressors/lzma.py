"""LZMA, the method of 7-Zip and xz."""

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import FitsWindow, linked_version

# Every call clears tables as large as the window, so a small one is much faster on short texts.
_STEPS = (16, 19, 22, 25, 28)


@attrs.frozen
class LzmaCompressor(FitsWindow):
    """LZMA as a raw stream. Its window of `2**window_log` bytes is fitted unless it is given."""

    level: int = whole_setting(6, 0, 9)
    window_log: int | None = whole_setting(None, 12, _STEPS[-1], optional=True)

    name = "lzma"
    _steps = _STEPS

    @property
    def version(self) -> str:
        return f"liblzma {linked_version('_lzma', 'lzma_version_string')}"

    def compressed_size(self, data: bytes) -> float:
        import lzma

        window_log = self._setting_for(len(data) // 2)
        chain = [{"id": lzma.FILTER_LZMA1, "preset": self.level, "dict_size": 1 << window_log}]
        return len(lzma.compress(data, lzma.FORMAT_RAW, filters=chain))
