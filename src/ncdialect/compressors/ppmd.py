"""PPMd: prediction by partial matching."""

from typing import Any

import attrs

from ncdialect.compressors.settings import whole_number
from ncdialect.errors import require


@attrs.frozen
class PpmdCompressor:
    """PPMd (Shkarin 2002)."""

    order: int = whole_number(16, 2, 64)

    name = "ppmd"
    holds_gil = True

    @property
    def settings(self) -> dict[str, Any]:
        return attrs.asdict(self)

    def compressed_size(self, data: bytes) -> float:
        return len(require("pyppmd", "ppmd").compress(data, max_order=self.order))
