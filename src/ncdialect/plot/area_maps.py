"""Maps that colour the area of each site."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.patheffects import withStroke
from matplotlib.ticker import PercentFormatter

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect.clustering import Scaling, Stability, scale
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located, Shape
from ncdialect.plot.names import Labels, name_points
from ncdialect.plot.palette import DISTANCE_SCALE as DISTANCE_SCALE
from ncdialect.plot.palette import (
    FORM_COLOURS,
    INK,
    NO_DATA,
    Colours,
    Groups,
    Look,
    checked_groups,
    is_greyscale,
    looks_at,
    looks_of,
)
from ncdialect.plot.scales import colour_map
from ncdialect.plot.sheet import Sheet

_BLANK_NOTE = "White areas have no data."


def group_map(
    atlas: Located,
    groups: Groups,
    *,
    colours: Colours = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map `{site: group}`, as `tree.cut(3)` or `atlas.groups` gives it."""
    looks, groups = looks_of(groups, colours), checked_groups(groups)
    sheet = Sheet.of(atlas, groups, colours, labels, basemap, ax)
    members = defaultdict(list)
    for site, shape in zip(sheet.areas.sites, sheet.areas.shapes, strict=True):
        members[groups.get(site)].append(shape)
    for group, look in looks.items():
        sheet.fill(members[group], look)
    if not is_greyscale(colours):
        sheet.trace_areas()
    sheet.trace_groups(groups, linewidth=0.7)
    entries = canvas.group_entries(groups, {group: look.swatch() for group, look in looks.items()})
    if members[None]:
        entries.append((Look(NO_DATA).swatch(), canvas.counted("none", len(members[None]))))
    canvas.add_legend(sheet.ax, entries, "Group")
    return sheet.finish()


def continuum_map(
    atlas: Located,
    matrix: DistanceMatrix | Scaling,
    *,
    dimension: int | None = None,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map three dimensions of scaling as red, green and blue (Nerbonne et al. 1999).

    With `dimension` or `colours`, one dimension is shown on a colour scale instead, which
    colour-blind readers can follow.
    """
    scaling = matrix if isinstance(matrix, Scaling) else scale(matrix)
    if dimension is not None or colours is not None:
        most = scaling.coordinates.shape[1]
        axis = 1 if dimension is None else whole_number("dimension", dimension, 1, most)
        values = dict(zip(scaling.labels, scaling.coordinates[:, axis - 1], strict=True))
        shades = colour_map(colours, "viridis")
        sheet = Sheet.of(atlas, values, colours, labels, basemap, ax)
        return sheet.finish(_shade(sheet, values, shades, f"Scaling dimension {axis}"))
    sheet = Sheet.of(atlas, scaling.labels, colours, labels, basemap, ax)
    own = {clean_name(site): colour for site, colour in scaling.colours.items()}
    fills = [own.get(site, NO_DATA) for site in sheet.areas.sites]
    sheet.paint(sheet.areas.shapes, facecolors=fills, edgecolors="face", linewidths=0.3)
    _scaling_key(sheet.ax, scaling)
    return sheet.finish(_BLANK_NOTE * any(site not in own for site in sheet.areas.sites))


def reference_map(
    atlas: Located,
    matrix: DistanceMatrix,
    site: str,
    *,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map every site's distance from one site, which a star marks."""
    own, shades = as_matrix(matrix).index[site], colour_map(colours, DISTANCE_SCALE)
    values = dict(zip(matrix.labels, matrix.values[own], strict=True))
    sheet = Sheet.of(atlas, values, colours, labels, basemap, ax)
    # Its own 0 would squeeze all the other sites into one end of the scale.
    del values[matrix.labels[own]]
    title = f"Distance from {canvas.shown(site)}"
    note = _shade(sheet, values, shades, title, apart=clean_name(site))
    if clean_name(site) in sheet.areas.sites:
        at = sheet.areas.sites.index(clean_name(site))
        star: dict[str, Any] = {"marker": "*", "markersize": 11, "markeredgewidth": 0.7}
        sheet.ax.plot(*sheet.areas.points[at], color="white", mec=INK, zorder=7, **star)
        if not sheet.named and labels is None:
            name_points(sheet.ax, sheet.areas.sites, sheet.areas.points, [at], gap=8)
    return sheet.finish(note)


def stability_map(
    atlas: Located,
    stability: Stability,
    *,
    colours: str | Colormap | None = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map how often each site stays in its group, from `bootstrap` or `noisy_clustering`."""
    if not isinstance(stability, Stability):
        raise InputError(
            "This needs the result of bootstrap or noisy_clustering, "
            f"not a {type(stability).__name__}."
        )
    shades = colour_map(colours, "magma")
    sheet = Sheet.of(atlas, stability.labels, colours, labels, basemap, ax)
    title = "Replicates that keep the site in its group"
    note = _shade(sheet, stability.sites, shades, title, Normalize(0, 1), PercentFormatter(1))
    casing = [withStroke(linewidth=2, foreground="white")]
    sheet.trace_groups(checked_groups(stability.groups), linewidth=1.1, path_effects=casing)
    return sheet.finish("Heavy lines part the groups.", note)


def item_map(
    atlas: Atlas,
    item: str,
    *,
    most: int = 8,
    colours: Colours = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map the `most` commonest forms of one item. A site's variants share its area in wedges."""
    cells = _forms(checked_atlas(atlas), item)
    counts = Counter(form for cell in cells.values() for form in cell)
    if not counts:
        raise InputError(f"No site has a form for {item!r}.")
    common = sorted(counts, key=lambda form: (-counts[form], form))[: whole_number("most", most, 1)]
    looks = looks_at({form: place for place, form in enumerate(common)}, colours, FORM_COLOURS)
    other = Look(NO_DATA, "++++") if is_greyscale(colours) else Look("#dddddd")
    sheet = Sheet.of(atlas, atlas.sites, colours, labels, basemap, ax)
    areas, pieces = sheet.areas, defaultdict(list)
    for site, point, shape in zip(areas.sites, areas.points, areas.shapes, strict=True):
        for form, wedge in _wedges(shape, point, cells[site]):
            pieces[looks.get(form, other)].append(wedge)
    for look, shapes in pieces.items():
        sheet.fill(shapes, look)
    sheet.trace_areas(INK, 0.35)
    entries = [(look.swatch(), canvas.counted(form, counts[form])) for form, look in looks.items()]
    if rare := sum(not cell.keys() <= looks.keys() for cell in cells.values()):
        entries.append((other.swatch(), canvas.counted("other forms", rare)))
    if empty := sum(not cell for cell in cells.values()):
        entries.append((Look(NO_DATA).swatch(), canvas.counted("no form", empty)))
    canvas.add_legend(sheet.ax, entries, canvas.shown(item))
    return sheet.finish()


def _shade(
    sheet: Sheet,
    values: Mapping[str, float],
    shades: Colormap,
    title: str,
    norm: Normalize | None = None,
    ticks: PercentFormatter | None = None,
    apart: str | None = None,
) -> str:
    """Colour the areas by value, and add the scale. Return a note where some have no value."""
    known = {clean_name(site): value for site, value in values.items()}
    ordered = np.array([known.get(site, np.nan) for site in sheet.areas.sites])
    painted = sheet.paint(sheet.areas.shapes, cmap=shades, norm=norm, linewidths=0.3)
    painted.set(array=np.ma.masked_invalid(ordered), edgecolor="face")
    canvas.add_colour_bar(sheet.ax, painted, title, format=ticks)
    blank = {site for site, value in zip(sheet.areas.sites, ordered, strict=True) if value != value}
    return _BLANK_NOTE * bool(blank - {apart})


def _scaling_key(ax: Axes, scaling: Scaling) -> None:
    """Show the colours where they come from: on the scaled sites."""
    rgb, size = scaling.rgb, float(np.clip(1200 / len(scaling.labels), 2, 14))
    for bottom, axis, name in (0.54, 1, "2: green"), (0.22, 2, "3: blue"):
        key = ax.inset_axes((1.09, bottom, 0.2, 0.22))
        key.scatter(rgb[:, 0], rgb[:, axis], s=size, c=rgb, linewidths=0)
        canvas.style_chart(key, "1: red", name)
        key.set(xticks=[], yticks=[], box_aspect=1)
        if axis == 1:
            key.set_title(f"Dimensions\nr = {scaling.fit:.2f}", **canvas.lettering())


def _forms(atlas: Atlas, item: str) -> dict[str, Counter[str]]:
    """Count each site's forms. Spellings of the same sounds are one form, written in IPA."""
    spellings: dict[tuple[str, ...], str] = {}
    cells: dict[str, Counter[str]] = {site: Counter() for site in atlas.sites}
    for site in sorted(atlas.sites):
        for typed, sounds in zip(atlas.forms(site, item), atlas.segments(site, item), strict=True):
            spelling = typed if atlas.notation.name == "ipa" else "".join(sounds)
            cells[site][spellings.setdefault(sounds, spelling)] += 1
    return cells


def _wedges(shape: Shape, point: Floats, forms: Counter[str]) -> Iterator[tuple[str, Shape]]:
    if len(forms) < 2:
        yield from ((form, shape) for form in forms)
        return
    reach = 2 * np.hypot(*(shapely.get_coordinates(shape) - point).T).max()
    start = np.pi / 2
    for form, count in sorted(forms.items()):
        angles = np.linspace(start, start := start + 2 * np.pi * count / forms.total(), 9)
        arc = point + reach * np.column_stack([np.cos(angles), np.sin(angles)])
        yield form, shape.intersection(shapely.Polygon([point, *arc]))
