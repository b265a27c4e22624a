"""From sizes to distances: the formulas, and the checks on what goes in and comes out."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats, read_only
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PairSizes
from ncdialect.errors import CompressorError, InputError, UnknownNameError, listed

Formula = Callable[[Floats, Floats, Floats], ArrayLike]
FormulaLike = Literal["ncd", "cdm", "clm"] | Formula
"""The name of a formula, or a function of arrays like `ncd_from_sizes`."""

_PAIRS_AT_ONCE = 1 << 16


def ncd_from_sizes(x: ArrayLike, y: ArrayLike, joint: ArrayLike) -> Floats:
    """Work out (C(xy) − min(C(x), C(y))) / max(C(x), C(y)), element by element.

    The measure is from Cilibrasi and Vitányi (2005), "Clustering by compression".

    Args:
        x: C(x).
        y: C(y).
        joint: C(xy).

    Returns:
        The distances, never clamped.

    Example:
        >>> import ncdialect as nd
        >>> float(nd.ncd_from_sizes(80, 100, 130))
        0.5
    """
    distances: Floats = np.subtract(joint, np.minimum(x, y), dtype=np.float64)
    distances /= np.maximum(x, y)
    return distances


def _cdm(x: Floats, y: Floats, joint: Floats) -> Floats:
    """Work out the compression-based dissimilarity measure."""
    return joint / (x + y)


def _clm(x: Floats, y: Floats, joint: Floats) -> Floats:
    """Work out the Chen-Li metric."""
    return 1 - (x + y - joint) / joint


FORMULAS: dict[str, Formula] = {"ncd": ncd_from_sizes, "cdm": _cdm, "clm": _clm}


def as_formula(formula: FormulaLike) -> Formula:
    """Return the function of a formula's name, or a function as it is."""
    if callable(formula):
        return formula
    if not isinstance(formula, str) or formula.lower() not in FORMULAS:
        raise UnknownNameError(
            f"There is no formula {formula!r}. Use {listed(FORMULAS)} or a function."
        )
    return FORMULAS[formula.lower()]


def formula_name(formula: FormulaLike) -> str:
    """Return a key of `FORMULAS`, or a user's function as `name()`, which is never such a key."""
    function = as_formula(formula)
    names = (name for name, built_in in FORMULAS.items() if built_in is function)
    return next(names, f"{getattr(function, '__name__', type(function).__name__)}()")


def distances_of(name: str, sizes: PairSizes, formula: Formula) -> Floats:
    """Apply a formula to the sizes from the compressor `name`, in bands that overwrite `joint`."""
    joint = sizes.joint
    reusable = joint.dtype == np.float64 and joint.flags.writeable
    distances = joint if reusable else np.empty(joint.shape)
    height = max(1, _PAIRS_AT_ONCE * len(joint) // joint.size)

    def fill(top: int) -> None:
        # A transposed table is slow to go through, so it is gone through once.
        band = [np.ascontiguousarray(table[top : top + height]) for table in sizes]
        distances[top : top + height] = apply_formula(name, formula, *band)

    thread_map(fill, range(0, len(joint), height), joint.size)
    return distances


def apply_formula(name: str, formula: Formula, *sizes: Floats) -> Floats:
    """Return the distances of C(x), C(y) and C(xy), unless a size or a distance is impossible."""
    x, y, joint = (read_only(np.asarray(check_sizes(name, table), float)) for table in sizes)
    try:
        with np.errstate(all="ignore"):
            distances = np.asarray(formula(x, y, joint), float)
        if distances.shape != joint.shape:
            raise ValueError(f"it gave the shape {distances.shape} for sizes of {joint.shape}")
    except Exception as error:
        raise InputError(
            f"The formula {formula_name(formula)} failed: {error}. It gets three arrays, and must "
            "work element by element, as np.maximum does and max does not."
        ) from error
    if not np.isfinite(distances).all():
        pair = np.isfinite(distances).argmin()
        culprits = [table.item(pair) for table in (x, y, joint)]
        if 0 in culprits:
            raise CompressorError(
                f"The compressor {name!r} gave a size of 0 for texts that are not empty, "
                "which leaves their distance undefined."
            )
        raise InputError(
            f"The formula {formula_name(formula)} gave {distances.item(pair)} for the sizes "
            f"{culprits}. A distance must be a finite number."
        )
    return distances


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


def _not_a_size(name: str, size: object) -> CompressorError:
    return CompressorError(
        f"The compressor {name!r} gave {size!r:.40} as a size. "
        "A size is a finite number of bytes, 0 or more."
    )
