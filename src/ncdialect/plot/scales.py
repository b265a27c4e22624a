"""Quantities: reading a number for each site, and the colour scales that show them."""

import math
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, ListedColormap, Normalize

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import NameIndex, as_text, clean_name
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.errors import InputError, unknown_name
from ncdialect.plot.lettering import display_name
from ncdialect.plot.palette import SCALES, is_greyscale, shades

Shades = str | Colormap | None
"""A matplotlib colour map, its name, or "greyscale"."""

# Its middle is yellow, so that 0 is not taken for the white of no data.
_SIGNED_SCALE = "RdYlBu_r"


def colour_map(colours: Shades, default: str) -> Colormap:
    """Return the user's scale, or else one of `SCALES` or of matplotlib. Grey follows that one."""
    if isinstance(colours, Colormap):
        return colours
    if is_greyscale(colours):
        greys = matplotlib.colormaps["gray"](np.linspace(0.1, 0.92, 256))
        first, last = colour_map(None, default)([0.0, 1.0]).sum(axis=1)
        return ListedColormap(greys[::-1] if first > last else greys)
    if colours is None and default in SCALES:
        return ListedColormap(shades(default, 256))
    name = default if colours is None else colours
    if not isinstance(name, str) or name not in matplotlib.colormaps:
        raise unknown_name("colour map", name, ["greyscale", *matplotlib.colormaps])
    return matplotlib.colormaps[name]


def scale_for(low: float, high: float, colours: Shades, signed: bool) -> tuple[Colormap, Normalize]:
    """Return a scale from `low` to `high`, or for `signed` values one with 0 in its middle."""
    if not signed:
        return colour_map(colours, "distance"), Normalize(low, high)
    reach = max(abs(low), abs(high)) or 1
    return colour_map(colours, _SIGNED_SCALE), Normalize(-reach, reach)


def arrows_for(values: Floats, norm: Normalize) -> str:
    """Return the ends of a colour bar that need an arrow, as values lie beyond them."""
    below, above = np.nanmin(values) < (norm.vmin or 0), np.nanmax(values) > (norm.vmax or 0)
    return ("neither", "min", "max", "both")[int(below) + 2 * int(above)]


def quantity_of(matrix: DistanceMatrix | DistanceRectangle) -> str:
    """Return what to call a matrix's values on a scale."""
    return "Residual distance" if getattr(matrix, "is_residual", False) else "Distance"


def numbers_by_site(values: Any) -> tuple[dict[str, float], str]:
    """Return `{site: number}` without the missing values, and a title if the values have one."""
    if isinstance(values, DistanceRectangle) and 1 in values.values.shape:
        return distances_of(values, (values.rows if len(values.rows) == 1 else values.columns)[0])
    if isinstance(values, DistanceMatrix | DistanceRectangle):
        raise InputError(
            "A map shows one number per site, and these distances have many. "
            "reference_map(atlas, distances, site) shows those from one site."
        )
    if not hasattr(values, "items") or hasattr(values, "columns"):
        raise InputError(
            "The values must be {site: number}, or one column of a frame that has sites as its "
            f"index; this is a {type(values).__name__}."
        )
    numbers: dict[str, float] = {}
    for site, value in values.items():
        if clean_name(site) in numbers:
            raise InputError(f"{site!r} has several values. Give one, such as their mean.")
        numbers[clean_name(site)] = _number(site, value)
    known = {site: number for site, number in numbers.items() if not math.isnan(number)}
    if not known:
        raise InputError("No site has a value.")
    return known, as_text(getattr(values, "name", None))


def distances_of(
    matrix: DistanceMatrix | DistanceRectangle, site: str
) -> tuple[dict[str, float], str]:
    """Return the other sites' distances from one site, and a title for them."""
    if not isinstance(matrix, DistanceRectangle):
        others, distances = as_matrix(matrix).labels, matrix.values[matrix.index[site]]
    elif site in (columns := NameIndex(matrix.columns, "site")) and site not in matrix.rows:
        others, distances = matrix.rows, matrix.values[:, columns[site]]
    else:
        others, distances = matrix.columns, matrix.values[NameIndex(matrix.rows, "site")[site]]
    # Its own 0 would squeeze all the other sites into one end of the scale.
    apart = {
        other: distance
        for other, distance in zip(others, distances.tolist(), strict=True)
        if clean_name(other) != clean_name(site)
        or (distance and isinstance(matrix, DistanceRectangle))
    }
    return numbers_by_site(apart)[0], f"{quantity_of(matrix)} from {display_name(site)}"


def checked_limits(limits: Any) -> tuple[float, float]:
    """Return the two ends of a scale."""
    try:
        low, high = map(float, limits)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(f"limits must be (lowest, highest), such as (0, 1), not {limits!r}.")
    return low, high


def _number(site: object, value: Any) -> float:
    """Return NaN for a missing value. Text is read, as attributes from a file are text."""
    try:
        number = float(value) if as_text(value) else math.nan
    except (TypeError, ValueError):
        raise InputError(
            f"The value of {site!r} is {value!r:.40}, not a number. group_map shows categories."
        ) from None
    if math.isinf(number):
        raise InputError(f"The value of {site!r} is {number}. Give None to leave a site white.")
    return number
