"""Array types and the few array idioms that several stages share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Value = TypeVar("_Value", bound=Hashable)
_Array = TypeVar("_Array", bound=NDArray[Any])


def factorise(values: Sequence[_Value]) -> tuple[list[_Value], Ints]:
    """Return the distinct values in order of appearance, and each value's place among them."""
    places: dict[_Value, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.intp, len(values))
    return list(places), codes


def offsets(lengths: Ints) -> Ints:
    """Return where each of several runs starts when they are laid end to end, and the total."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp, copy=False)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate `arange(start, start + length)` for each start and length."""
    bounds = offsets(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def read_only(array: _Array) -> _Array:
    """Return a view that cannot be written, so that frozen values stay frozen."""
    view = array.view()
    view.flags.writeable = False
    return view
