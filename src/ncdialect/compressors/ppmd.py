"""PPMd: prediction by partial matching."""

from typing import Any

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.settings import first_step, longest
from ncdialect.data.texts import Texts
from ncdialect.errors import require

_STEPS = (24, 27, 30)


@attrs.frozen
class PpmdCompressor:
    """PPMd, variant I. It predicts each byte from the `order` bytes before it.

    Its model takes up to `2**memory_log` bytes, which is fitted unless it is given.
    """

    order: int = whole_setting(16, 2, 16)
    memory_log: int | None = whole_setting(None, 16, _STEPS[-1], optional=True)

    name = "ppmd"
    holds_gil = True

    @property
    def settings(self) -> dict[str, Any]:
        return attrs.asdict(self)

    @property
    def version(self) -> str:
        return f"pyppmd {require('pyppmd', 'ppmd').__version__}"

    @property
    def window(self) -> int:
        return _window(self.memory_log or _STEPS[-1])

    def fit(self, texts: Texts) -> "PpmdCompressor":
        if self.memory_log:
            return self
        return attrs.evolve(self, memory_log=first_step(_STEPS, _window, longest(texts)))

    def compressed_size(self, data: bytes) -> float:
        memory = 1 << (self.memory_log or first_step(_STEPS, _window, len(data) // 2))
        return len(require("pyppmd", "ppmd").compress(data, max_order=self.order, mem_size=memory))


def _window(memory_log: int) -> int:
    # A full model starts afresh and forgets x. Random bytes fill it fastest, and with a copy
    # take under 256 bytes each at order 16.
    return 1 << (memory_log - 8)
