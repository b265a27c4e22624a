"""Compressors by name, and plain functions as compressors."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.protocols import Compressor
from ncdialect.errors import CompressorError, InputError, NcdialectError, listed, require, warn

CompressorLike = str | Compressor | Callable[[bytes], bytes]
"""A compressor, a name such as "zstd" or "zstd:level=9", or a function from bytes to bytes."""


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


def list_compressors() -> list[str]:
    """List the installed compressors. Each broken plugin gives a warning.

    Returns:
        The names that `get_compressor` takes.

    Example:
        >>> import ncdialect as nd
        >>> {"aligned", "lzma", "zstd"} <= set(nd.list_compressors())
        True
    """
    from ncdialect._util.plugins import rediscover

    plugins = rediscover()
    for fault in plugins.faults:
        warn(fault)
    return sorted(plugins.offers["compressor"])


def get_compressor(name: str, /, **settings: Any) -> Compressor:
    """Build a built-in or plugged-in compressor.

    Args:
        name: One of `list_compressors()`. Settings may follow it, as in "zstd:level=9" or
            "lzma:level=9,window_log=22".
        **settings: Its own settings, such as `level`.

    Returns:
        The compressor, not yet fitted.

    Raises:
        UnknownNameError: No compressor has this name.
        InputError: It has no such setting, or a value is out of range.
        MissingExtraError: PPMd is asked for without the `ppmd` extra.
        CompressorError: The plugin fails, or two plugins offer the name.

    Example:
        >>> import ncdialect as nd
        >>> nd.get_compressor("zlib", level=6).settings
        {'level': 6}
    """
    from ncdialect._util.plugins import discover, factory_of

    name, written = _parsed(name)
    if twice := written.keys() & settings:
        raise InputError(f"{listed(twice)} is set twice: after the name, and as an argument.")
    if name == "ppmd" and name not in discover().offers["compressor"]:
        require("pyppmd", "ppmd")
    factory, settings = factory_of("compressor", name), written | settings
    with blaming(name):
        if settings:
            _check_settings(name, factory, settings)
        compressor: Compressor = factory(**settings)
        if lacking := _lacking(compressor):
            raise CompressorError(f"The plugin's compressor {name!r} has no {listed(lacking)}.")
    return compressor


def as_compressor(compressor: CompressorLike) -> Compressor:
    """Take a compressor in any form that the library accepts.

    Args:
        compressor: A `Compressor`, the name of one, or a function from bytes to compressed bytes.

    Returns:
        A `Compressor`.

    Raises:
        InputError: It is none of these.
        UnknownNameError: No compressor has the name.
    """
    if isinstance(compressor, str):
        return get_compressor(compressor)
    if isinstance(compressor, type):
        raise InputError(f"Pass a compressor, not its class: {compressor.__name__}().")
    if callable(compressor) and not hasattr(compressor, "compressed_size"):
        return FunctionCompressor(compressor)
    if lacking := _lacking(compressor):
        raise InputError(
            f"A {type(compressor).__name__} is no compressor: it has no {listed(lacking)}. "
            "Pass a name from list_compressors(), a Compressor, or a function from bytes to bytes."
        )
    return compressor  # type: ignore[return-value]


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Report a failure in a compressor's own code under its name."""
    try:
        yield
    except NcdialectError:
        raise
    except Exception as error:
        raise CompressorError(
            f"The compressor {name!r} failed: {type(error).__name__}: {error}"
        ) from error


def _parsed(text: str) -> tuple[str, dict[str, Any]]:
    """Split `name:setting=value,setting=value`. A value is JSON if it can be, and else a string."""
    name, _, rest = str(text).partition(":")
    settings = {}
    for setting in filter(None, rest.split(",")):
        key, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise InputError(f"Write a compressor's settings as in zstd:level=9, not {text!r}.")
        try:
            settings[key] = json.loads(value.lower())
        except ValueError:
            settings[key] = value
    return name.strip(), settings


def _lacking(compressor: object) -> list[str]:
    # Looks at the class first, so that a costly `settings` property is not run.
    return [
        member
        for member in ("name", "settings", "compressed_size")
        if not hasattr(type(compressor), member) and not hasattr(compressor, member)
    ]


def _check_settings(name: str, factory: Callable[..., Any], settings: Mapping[str, Any]) -> None:
    known = inspect.signature(factory).parameters
    open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values())
    if not open_ended and (unknown := [setting for setting in settings if setting not in known]):
        raise InputError(
            f"The compressor {name!r} has no setting {listed(unknown)}. "
            f"It takes {listed(known, 10) or 'none'}."
        )
