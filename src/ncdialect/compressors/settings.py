"""Checks and fitting steps that the built-in compressors share."""

from collections.abc import Callable
from typing import Any

import attrs

from ncdialect.errors import InputError
from ncdialect.texts import Texts


def whole_number(default: int | None, least: int, most: int) -> Any:
    """Declare a setting that is a whole number in a range. A default of None means unfitted."""

    def check(compressor: Any, field: Any, value: object) -> None:
        if value is None and default is None:
            return
        if not isinstance(value, int) or isinstance(value, bool) or not least <= value <= most:
            raise InputError(
                f"{compressor.name}'s {field.name} must be a whole number from {least} to {most}, "
                f"not {value!r}."
            )

    converter: Callable[[Any], Any] = _plain
    return attrs.field(default=default, converter=converter, validator=check)


def _plain(value: Any) -> Any:
    """Turn a numpy integer, as from a sweep over `arange`, into one that JSON can hold."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def longest(texts: Texts) -> int:
    """Return the length of the longest text."""
    return max((len(texts.text(position)) for position in range(len(texts))), default=0)


def fitted_window_log(length: int, steps: tuple[int, ...]) -> int:
    """Return the first step whose window holds two texts of this length, or else the last.

    The steps are coarse, so that one more text seldom changes the compressor and its cached sizes.
    """
    return next((step for step in steps if 2 * length <= 1 << step), steps[-1])
