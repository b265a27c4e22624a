"""Maps that shade each site's area by a number."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.ticker import PercentFormatter

from ncdialect._util.arguments import whole_number
from ncdialect._util.labels import as_names, clean_name
from ncdialect.clustering import Scaling, Stability, scale
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.errors import InputError
from ncdialect.explain.sound_shares import NO_SOUND, sound_shares
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located
from ncdialect.plot.lettering import (
    display_name,
    lettering,
    small_size,
)
from ncdialect.plot.palette import NO_DATA, checked_groups
from ncdialect.plot.scales import (
    Shades,
    arrows_for,
    checked_limits,
    colour_map,
    distances_of,
    numbers_by_site,
    scale_for,
)
from ncdialect.plot.sheet import MapOptions, MapSheet, casing

_BLANK_NOTE = "White areas have no data."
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
    numbers, own_title = numbers_by_site(values)
    low, high = min(numbers.values()), max(numbers.values())
    if limits is None:
        shades, norm = scale_for(low, high, colours, signed=low < 0 < high)
    else:
        low, high = checked_limits(limits)
        shades, norm = scale_for(low, high, colours, signed=low < 0 and low == -high)
    sheet = MapSheet(atlas, numbers, colours, star=star, **options)
    return sheet.finish(_shade(sheet, numbers, shades, norm, own_title if title is None else title))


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
    numbers, title = distances_of(matrix, site)
    low, high = min(numbers.values()), max(numbers.values())
    # A compressor's distance may dip below 0, but only a residual's sign means something.
    if isinstance(matrix, DistanceMatrix) and matrix.is_residual:
        low, high = -max(-low, high), max(-low, high)
    return value_map(
        atlas,
        numbers,
        title=title,
        limits=(low, high) if low < high else None,
        star=site if clean_name(site) in getattr(atlas, "coordinates", ()) else None,
        colours=colours,
        **options,
    )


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
    one, other = (", ".join(sound or NO_SOUND for sound in side) for side in sides)
    count = len(found.items)
    title = f"[{one}] rather than [{other}], in {count} word{'s' * (count > 1)}"
    words = "; ".join(map(display_name, found.items[:_WORDS_NAMED]))
    rest = f" and {count - _WORDS_NAMED} more" * (count > _WORDS_NAMED)
    shades, norm = scale_for(0, 1, colours, signed=False)
    sheet = MapSheet(atlas, atlas.sites, colours, **options)
    blank = _shade(sheet, found.shares, shades, norm, title, PercentFormatter(1))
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
        shades = colour_map(colours, "viridis")
        sheet = MapSheet(atlas, values, colours, **options)
        return sheet.finish(_shade(sheet, values, shades, Normalize(), f"Scaling dimension {axis}"))
    sheet = MapSheet(atlas, scaling.labels, colours, **options)
    own = {clean_name(site): colour for site, colour in scaling.colours.items()}
    fills = [own.get(site, NO_DATA) for site in sheet.areas.sites]
    sheet.paint(sheet.areas.shapes, facecolors=fills, edgecolors="face", linewidths=0.3)
    _scaling_key(sheet.ax, scaling)
    return sheet.finish(_BLANK_NOTE * any(site not in own for site in sheet.areas.sites))


def stability_map(
    atlas: Located, stability: Stability, *, colours: Shades = None, **options: Unpack[MapOptions]
) -> Axes:
    """Map how often each site stays in its group.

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
    shades = colour_map(colours, "firmness")
    sheet = MapSheet(atlas, stability.labels, colours, **options)
    title = "Replicates that keep the site in its group"
    note = _shade(sheet, stability.sites, shades, Normalize(0, 1), title, PercentFormatter(1))
    parting = sheet.areas.parting(checked_groups(stability.groups))
    sheet.trace_border(sheet.areas.edges[parting], 1.1, path_effects=casing(1.1))
    return sheet.finish("Heavy lines part the groups.", stability.meaning, note)


def _shade(
    sheet: MapSheet,
    values: Mapping[str, float],
    shades: Colormap,
    norm: Normalize,
    title: str,
    ticks: PercentFormatter | None = None,
) -> str:
    """Colour the areas by value, and add the scale. Return a note where some have no value."""
    known = {clean_name(site): value for site, value in values.items()}
    ordered = np.array([known.get(site, np.nan) for site in sheet.areas.sites])
    painted = sheet.paint(sheet.areas.shapes, cmap=shades, norm=norm, linewidths=0.3)
    painted.set(array=np.ma.masked_invalid(ordered), edgecolor="face")
    painted.autoscale_None()
    arrows = arrows_for(np.array(list(known.values())), norm)
    canvas.add_colour_bar(sheet.ax, painted, title, format=ticks, extend=arrows)
    sheet.trace_wedges()
    return _BLANK_NOTE * bool(set(np.flatnonzero(np.isnan(ordered))) - {sheet.starred})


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
