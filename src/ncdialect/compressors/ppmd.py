"""PPMd: prediction by partial matching."""

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import FitsWindow
from ncdialect.errors import require

_STEPS = (24, 27, 30)


@attrs.frozen
class PpmdCompressor(FitsWindow):
    """PPMd, variant I. It predicts each byte from the `order` bytes before it.

    Its model takes up to `2**memory_log` bytes, which is fitted unless it is given.
    """

    order: int = whole_setting(16, 2, 16)
    memory_log: int | None = whole_setting(None, 16, _STEPS[-1], optional=True)

    name = "ppmd"
    holds_gil = True
    # A full model starts afresh and forgets x. Random bytes fill it fastest, and with a copy
    # take under 2⁸ bytes each at order 16.
    _setting, _steps, _overhead = "memory_log", _STEPS, 8

    @property
    def version(self) -> str:
        return f"pyppmd {require('pyppmd', 'ppmd').__version__}"

    def compressed_size(self, data: bytes) -> float:
        memory = 1 << (self._setting_for(len(data) // 2))
        return len(require("pyppmd", "ppmd").compress(data, max_order=self.order, mem_size=memory))
