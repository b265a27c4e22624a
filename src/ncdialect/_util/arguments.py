"""Checks of arguments and settings."""

import math
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from ncdialect.errors import InputError


def whole_number(name: str, value: object, least: int, most: float = math.inf) -> int:
    """Return an argument that must be a whole number in a range."""
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    raise InputError(f"{name} must be a whole number {_span(least, most)}, not {value!r}.")


def number(name: str, value: object, least: float, most: float = math.inf) -> float:
    """Return an argument that must be a finite number in a range."""
    if not isinstance(value, Real) or not least <= float(value) <= most or value == math.inf:
        raise InputError(f"{name} must be a number {_span(least, most)}, not {value!r}.")
    return float(value)


def checked_frame(frame: Any) -> Any:
    """Return an argument that must be a pandas data frame."""
    if not (hasattr(frame, "columns") and hasattr(frame, "index")):
        raise InputError(f"This needs a pandas DataFrame, not {frame!r:.60}.")
    return frame


def seeded(seed: int) -> "np.random.Generator":
    """Return the random numbers of a seed."""
    return np.random.default_rng(whole_number("seed", seed, 0))


def whole_setting(
    default: int | None, least: int, most: float = math.inf, *, optional: bool = False
) -> Any:
    """Declare a keyword setting that is a whole number in a range, or `None` where optional."""

    def check(owner: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if value is not None or not optional:
            name = getattr(owner, "name", type(owner).__name__)
            whole_number(f"{name}'s {field.name}", value, least, most)

    return attrs.field(default=default, converter=plain, validator=check, kw_only=True)


def plain(value: Any) -> Any:
    """Turn a numpy scalar, as from a sweep over `arange`, into one that JSON can hold."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _span(least: float, most: float) -> str:
    return f"from {least} up" if most == math.inf else f"from {least} to {most}"
