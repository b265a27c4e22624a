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

    Attributes:
        function: Compresses bytes. It runs on one thread unless `workers=` asks for more.
        name: Its name in results; by default the function's.
        version: Change it whenever the function changes. Without one, no size goes into a cache
            file.
        window: The longest text that it can see across, if there is a limit.

    Example:
        >>> import ncdialect as nd, zlib
        >>> deflate = nd.FunctionCompressor(zlib.compress, name="deflate", window=32_500)
        >>> nd.DistanceEngine(deflate).size("bel " * 100) < 30
        True
    """

    function: Callable[[bytes], bytes]
    name: str = attrs.field(default=attrs.Factory(_function_name, takes_self=True), kw_only=True)
    version: str | None = attrs.field(default=None, kw_only=True)
    window: int | None = whole_setting(None, 1, optional=True)

    # Nor does anything tell that threads can share it: a bound `compress` method often cannot be.
    holds_gil = True

    @property
    def settings(self) -> dict[str, Any]:
        """Nothing: a function shows no settings."""
        return {}

    def compressed_size(self, data: bytes) -> float:
        """Run the function.

        Args:
            data: The bytes to compress.

        Returns:
            The length of its result.

        Raises:
            CompressorError: The function returns something other than bytes.
        """
        packed = self.function(data)
        try:
            return memoryview(packed).nbytes
        except TypeError:
            raise CompressorError(
                f"The function {self.name!r} must return the compressed bytes, "
                f"but returned {type(packed).__name__}."
            ) from None
