"""Checks on the sizes that a compressor returns, before any distance is built on them."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.engine.formula import ncd_from_sizes
from ncdialect.errors import CompressorError


def as_sizes(name: str, sizes: Sequence[object]) -> Floats:
    """Return what the compressor `name` gave as an array, if each is a size."""
    for kind in set(map(type, sizes)):
        if kind is bool or not issubclass(kind, Real):
            raise _not_a_size(name, next(size for size in sizes if type(size) is kind))
    return check_sizes(name, np.array(sizes, np.float64))


def check_sizes(name: str, sizes: Floats) -> Floats:
    """Return the sizes, unless one is negative, infinite or NaN."""
    if sizes.dtype.kind not in "fiu":
        raise _not_a_size(name, sizes.item(0))
    for extreme in sizes.min(), sizes.max():
        if not 0 <= extreme < math.inf:
            raise _not_a_size(name, float(extreme))
    return sizes


def checked_ncd(name: str, x: Floats, y: Floats, joint: Floats) -> Floats:
    """Return the distances, unless two texts both have size 0."""
    try:
        with np.errstate(divide="raise", invalid="raise"):
            return ncd_from_sizes(x, y, joint)
    except FloatingPointError:
        raise CompressorError(
            f"The compressor {name!r} gave a size of 0 for texts that are not empty, "
            "which leaves their distance undefined."
        ) from None


def _not_a_size(name: str, size: object) -> CompressorError:
    return CompressorError(
        f"The compressor {name!r} gave {size!r:.40} as a size. "
        "A size is a finite number of bytes, 0 or more."
    )
