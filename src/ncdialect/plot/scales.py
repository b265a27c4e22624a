"""Colour scales for quantities."""

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, ListedColormap

from ncdialect.errors import unknown_name
from ncdialect.plot.palette import is_greyscale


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
