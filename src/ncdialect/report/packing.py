"""The page's data as JSON, in which an array is its bytes in base64."""

import base64
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_json(data: dict[str, Any]) -> str:
    """Write data for a script element. With no `<` in it, no text can end that element."""
    text = json.dumps(
        data, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_packed
    )
    return text.replace("<", "\\u003c")


def _packed(array: NDArray[Any]) -> dict[str, str]:
    """Whole numbers, which are never negative here, take the fewest bytes that hold them."""
    kind = array.dtype if array.dtype.kind == "f" else np.min_scalar_type(int(array.max(initial=0)))
    content = np.ascontiguousarray(array, kind.newbyteorder("<")).tobytes()
    return {"dtype": kind.name, "base64": base64.b64encode(content).decode()}
