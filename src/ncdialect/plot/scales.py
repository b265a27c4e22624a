"""Colour scales for quantities."""

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, ListedColormap, Normalize

from ncdialect._util.arrays import Floats
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.errors import unknown_name
from ncdialect.plot.palette import DISTANCE_SCALE, SIGNED_SCALE, is_greyscale


def colour_map(colours: str | Colormap | None, default: str) -> Colormap:
    """Return a scale for quantities. Greyscale runs from dark to light, as the default does."""
    if isinstance(colours, Colormap):
        return colours
    if is_greyscale(colours):
        greys = matplotlib.colormaps["gray"](np.linspace(0.1, 0.92, 256))
        return ListedColormap(greys[::-1] if default.endswith("_r") else greys)
    name = default if colours is None else colours
    if not isinstance(name, str) or name not in matplotlib.colormaps:
        raise unknown_name("colour map", name, ["greyscale", *matplotlib.colormaps])
    return matplotlib.colormaps[name]


def scale_for(
    low: float, high: float, colours: str | Colormap | None, signed: bool
) -> tuple[Colormap, Normalize]:
    """Return a scale from `low` to `high`, or for `signed` values one with 0 in its middle."""
    if not signed:
        return colour_map(colours, DISTANCE_SCALE), Normalize(low, high)
    reach = max(abs(low), abs(high)) or 1
    return colour_map(colours, SIGNED_SCALE), Normalize(-reach, reach)


def arrows_for(values: Floats, norm: Normalize) -> str:
    """Return the ends of a colour bar that need an arrow, as values lie beyond them."""
    below, above = np.nanmin(values) < (norm.vmin or 0), np.nanmax(values) > (norm.vmax or 0)
    return ("neither", "min", "max", "both")[int(below) + 2 * int(above)]


def quantity_of(matrix: DistanceMatrix | DistanceRectangle) -> str:
    """Return what to call a matrix's values on a scale."""
    return (
        "Residual distance"
        if isinstance(matrix, DistanceMatrix) and matrix.is_residual
        else "Distance"
    )
