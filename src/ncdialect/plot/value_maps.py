"""Maps that shade each site's area by a number."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import PercentFormatter

from ncdialect._util.arguments import whole_number
from ncdialect._util.labels import NameIndex, as_names, as_text, clean_name
from ncdialect.clustering import Scaling, Stability, scale
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.errors import InputError
from ncdialect.explain.contrasts import GAP
from ncdialect.explain.sound_shares import sound_shares
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located, placed
from ncdialect.plot.canvas import Scale, Shades
from ncdialect.plot.lettering import display_name, lettering, small_size
from ncdialect.plot.palette import INK, NO_DATA, checked_groups
from ncdialect.plot.sheet import MapOptions, MapSheet, casing

_BLANK_NOTE = "White areas have no data."
_UNJUDGED_NOTE = "A white site is alone in its group, or in none."
_WORDS_NAMED = 12


def value_map(
    atlas: Located,
    values: Mapping[str, float | None] | DistanceRectangle | Any,
    *,
    title: str | None = None,
    limits: tuple[float, float] | None = None,
    star: str | None = None,
    colours: Shades = None,
    **options: Unpack[MapOptions],
) -> Axes:
    """Map any number per site: the darker, the larger.

    Numbers on both sides of 0 get a diverging scale, from blue to red, with 0 in its middle.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        values: `{site: number}`, a pandas Series, or what `distances_from` gives for one site.
            A site that is left out, `None` or NaN stays white.
        title: The title of the colour scale. By default it is a Series's name.
        limits: The two ends of the scale. Give several maps the same, to compare them.
        star: A site to mark with a star and its name.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: A value is not a number, a site has two, or no site with one has a position.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> forms = {site: len(atlas.forms(site, "word-01")) for site in atlas.sites}
        >>> ax = nd.plot.value_map(atlas, forms, title="Forms for word-01")
        >>> nd.plot.save(ax, "variants.pdf").name
        'variants.pdf'
    """
    numbers, own_title = _numbers_by_site(values)
    low, high = (min(numbers.values()), max(numbers.values())) if limits is None else _ends(limits)
    signed = low < 0 < high and (limits is None or low == -high)
    shades = canvas.scale_for(low, high, colours, signed)
    sheet = MapSheet(atlas, numbers, colours, star=star, **options)
    return sheet.finish(_shade(sheet, numbers, shades, own_title if title is None else title))


def reference_map(
    atlas: Located,
    matrix: DistanceMatrix | DistanceRectangle,
    site: str,
    *,
    colours: Shades = None,
    **options: Unpack[MapOptions],
) -> Axes:
    """Map every site's distance from one site, which a star marks.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, residuals from geography, or what `distances_from` gives.
        site: The site to measure from. It need not have a position, as a standard has none.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        UnknownNameError: The matrix has no such site.
        InputError: None of the other sites has a position.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.reference_map(atlas, nd.distances(atlas), "site-03")
    """
    numbers, title = _distances_from(matrix, site)
    # A compressor's distance may dip below 0, but only a residual's sign means something.
    signed = isinstance(matrix, DistanceMatrix) and matrix.is_residual
    shades = canvas.scale_for(min(numbers.values()), max(numbers.values()), colours, signed)
    star = site if clean_name(site) in placed(atlas, numbers)[0].coordinates else None
    sheet = MapSheet(atlas, numbers, colours, star=star, **options)
    return sheet.finish(_shade(sheet, numbers, shades, title))


def sound_map(
    atlas: Atlas,
    first: str | Iterable[str],
    second: str | Iterable[str],
    *,
    items: str | Iterable[str] | None = None,
    colours: Shades = None,
    **options: Unpack[MapOptions],
) -> Axes:
    """Map how often each site has one sound rather than another, in all words where they alternate.

    These are the columns of the aligned words that hold both sounds. A column is left out if its
    rarer sound is at under a fifth as many sites as in the clearest column. A site's value is its
    mean over the columns in which it has either sound.

    Args:
        atlas: The forms, and the positions of their sites.
        first: A sound as `explain_groups` and `explain_item` write it, with its stress and
            diacritics, or a list of sounds that count as one. "∅" is no sound.
        second: The sound or sounds that other sites have in its place.
        items: Use only these items, and every one of them that has both sounds.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes. The note under the map names the words.

    Raises:
        UnknownNameError: The atlas has no such sound or item.
        InputError: The two sounds alternate in no word.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 40)
        >>> clearest = nd.explain_group(atlas, "region-1").sounds[0]
        >>> ax = nd.plot.sound_map(atlas, clearest.inside, clearest.outside)
    """
    sides = as_names(first), as_names(second)
    found = sound_shares(atlas, *sides, items)
    one, other = (", ".join(sound or GAP for sound in side) for side in sides)
    count = len(found.items)
    title = f"[{one}] rather than [{other}], in {count} word{'s' * (count > 1)}"
    words = "; ".join(map(display_name, found.items[:_WORDS_NAMED]))
    rest = f" and {count - _WORDS_NAMED} more" * (count > _WORDS_NAMED)
    shades = canvas.scale_for(0, 1, colours)
    sheet = MapSheet(atlas, atlas.sites, colours, **options)
    blank = _shade(sheet, found.shares, shades, title, PercentFormatter(1))
    return sheet.finish(f"Words: {words}{rest}.", blank and "White areas have neither sound.")


def continuum_map(
    atlas: Located,
    matrix: DistanceMatrix | Scaling,
    *,
    dimension: int | None = None,
    colours: Shades = None,
    **options: Unpack[MapOptions],
) -> Axes:
    """Map three dimensions of scaling as red, green and blue (Nerbonne et al. 1999).

    With `dimension` or `colours`, one dimension is shown on a colour scale instead, which
    colour-blind readers can follow.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        matrix: Distances, residuals from geography, or the result of `scale`.
        dimension: The one dimension to show, from 1.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: The matrix cannot be scaled, or none of its sites has a position.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.continuum_map(atlas, nd.distances(atlas))
    """
    scaling = matrix if isinstance(matrix, Scaling) else scale(matrix)
    if dimension is not None or colours is not None:
        most = scaling.coordinates.shape[1]
        axis = 1 if dimension is None else whole_number("dimension", dimension, 1, most)
        values = dict(zip(scaling.labels, scaling.coordinates[:, axis - 1], strict=True))
        shades = canvas.colour_map(colours, "viridis"), Normalize()
        sheet = MapSheet(atlas, values, colours, **options)
        return sheet.finish(_shade(sheet, values, shades, f"Scaling dimension {axis}"))
    sheet = MapSheet(atlas, scaling.labels, colours, **options)
    fills = sheet.by_area(scaling.colours, NO_DATA)
    sheet.paint(sheet.areas.shapes, facecolors=fills, edgecolors="face", linewidths=0.3)
    _scaling_key(sheet.ax, scaling)
    return sheet.finish(_BLANK_NOTE * (None in sheet.by_area(scaling.colours)))


def stability_map(
    atlas: Located, stability: Stability, *, colours: Shades = None, **options: Unpack[MapOptions]
) -> Axes:
    """Map how often each site stays in its group. One that is alone in its group is left white.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        stability: The result of `bootstrap` or `noisy_clustering`.
        colours: A matplotlib colour map, its name, or `"greyscale"`.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: `stability` is something else, or none of its sites has a position.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.stability_map(atlas, nd.bootstrap(atlas, 10, groups=3))
    """
    if not isinstance(stability, Stability):
        raise InputError(
            "This needs the result of bootstrap or noisy_clustering, "
            f"not a {type(stability).__name__}."
        )
    shades = canvas.colour_map(colours, "firmness"), Normalize(0, 1)
    sheet = MapSheet(atlas, stability.labels, colours, **options)
    title = "Replicates that keep the site in its group"
    sizes = Counter(stability.groups.values())  # A site that is alone has no others to stay with.
    stays = {site: x for site, x in stability.sites.items() if sizes[stability.groups[site]] > 1}
    note = _shade(sheet, stays or stability.sites, shades, title, PercentFormatter(1))
    parting = sheet.areas.parting(checked_groups(stability.groups))
    sheet.trace_border(sheet.areas.edges[parting], 1.1, path_effects=casing(1.1))
    return sheet.finish("Heavy lines part the groups.", stability.meaning, note and _UNJUDGED_NOTE)


def _shade(
    sheet: MapSheet, values: Mapping[str, float], shades: Scale, title: str, ticks: Any = None
) -> str:
    """Colour the areas by value, and add the scale. Return a note where some have no value."""
    areas, ordered = sheet.areas, np.ma.masked_invalid(sheet.by_area(values, np.nan))
    painted = sheet.paint(areas.shapes, cmap=shades[0], norm=shades[1], linewidths=0.3)
    painted.set(array=ordered, edgecolor="face")
    painted.autoscale_None()
    canvas.add_colour_bar(sheet.ax, painted, title, ticks=ticks)
    # Where rows share a position, show which wedges make up one place.
    wedges = np.equal(*areas.place_of[areas.neighbours].T)
    if wedges.any() and not sheet.points:
        sheet.trace(areas.edges[wedges], color="white", lw=0.25 * sheet.fineness)
        sheet.trace(areas.edges[~wedges & ~areas.at_sea], color=INK, lw=0.6 * sheet.fineness)
    return _BLANK_NOTE * bool(set(np.flatnonzero(ordered.mask)) - {sheet.starred})


def _scaling_key(ax: Axes, scaling: Scaling) -> None:
    """Show the colours where they come from: on the scaled sites."""
    rgb, size = scaling.rgb, float(np.clip(1200 / len(scaling.labels), 2, 14))
    small = lettering(size=small_size())
    for bottom, axis, name in (0.54, 1, "2: green"), (0.12, 2, "3: blue"):
        key = ax.inset_axes((1.14, bottom, 0.24, 0.26))
        key.scatter(rgb[:, 0], rgb[:, axis], s=size, c=rgb, linewidths=0)
        key.set_xlabel("1: red", **small)
        key.set_ylabel(name, **small)
        key.spines[:].set_linewidth(0.5)
        key.set(xticks=[], yticks=[], box_aspect=1)
        if axis == 1:
            key.set_title(f"Dimensions\nr = {scaling.fit:.2f}", **small)


def _numbers_by_site(values: Any) -> tuple[dict[str, float], str]:
    """Return `{site: number}` without the missing values, and a title if the values have one."""
    if isinstance(values, DistanceRectangle) and 1 in values.values.shape:
        return _distances_from(values, min(values.rows, values.columns, key=len)[0])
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


def _distances_from(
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
    return _numbers_by_site(apart)[0], f"{canvas.quantity_of(matrix)} from {display_name(site)}"


def _ends(limits: Any) -> tuple[float, float]:
    """Return the two ends of a scale."""
    try:
        low, high = map(float, limits)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(f"limits must be (lowest, highest), such as (0, 1), not {limits!r}.")
    return low, high
