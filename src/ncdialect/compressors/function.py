"""A plain function as a compressor."""

from collections.abc import Callable
from typing import Any

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.errors import CompressorError


def _function_name(compressor: "FunctionCompressor") -> str:
    function = getattr(compressor.function, "func", compressor.function)
    return str(getattr(function, "__name__", type(function).__name__))


@attrs.frozen
class FunctionCompressor:
    """Sizes data by the length of what a function from bytes to bytes returns.

    Nothing tells when a function has changed, so its sizes go into a cache file only if it is
    given a `version`. `window` is the longest text that it can see across, if there is a limit.
    """

    function: Callable[[bytes], bytes]
    name: str = attrs.field(default=attrs.Factory(_function_name, takes_self=True), kw_only=True)
    version: str | None = attrs.field(default=None, kw_only=True)
    window: int | None = whole_setting(None, 1, optional=True)

    # Nor does anything tell that threads can share it: a bound `compress` method often cannot be.
    holds_gil = True

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def compressed_size(self, data: bytes) -> float:
        packed = self.function(data)
        try:
            return memoryview(packed).nbytes
        except TypeError:
            raise CompressorError(
                f"The function {self.name!r} must return the compressed bytes, "
                f"but returned {type(packed).__name__}."
            ) from None
