"""Maps that colour each site's area by its group, its mixture of groups, or its forms."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sized
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ncdialect._util.labels import clean_name
from ncdialect.analysis.sharpness import Borders
from ncdialect.clustering.mixtures import Mixtures
from ncdialect.data.atlas import Atlas
from ncdialect.data.site_map import Basemap
from ncdialect.errors import InputError
from ncdialect.explain.form_classes import USUAL_CLASSES, form_classes
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located
from ncdialect.plot.geometry import Shape
from ncdialect.plot.lettering import Labels, display_name
from ncdialect.plot.palette import (
    BORDER_STYLES,
    FORM_COLOURS,
    INK,
    NO_DATA,
    Colours,
    Groups,
    GroupsLike,
    Look,
    checked_groups,
    is_greyscale,
    looks_at,
    looks_of,
)
from ncdialect.plot.sheet import MapOptions, MapSheet

_BLANK = Look(NO_DATA)
_OTHER_FORMS = "#bbbbbb"
_LEAST_SHARE = 0.1
_STRIPES_PER_AREA = 2.5


def group_map(
    atlas: Located,
    groups: GroupsLike,
    *,
    borders: Borders | None = None,
    colours: Colours = None,
    labels: Labels = None,
    basemap: Basemap = True,
    points: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Map groups of sites. The outliers of `analysis.groups` are dotted in their group's colour.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        groups: `{site: group}`, as `analysis.groups`, `tree.cut(3)` or `atlas.groups` gives it.
        borders: The `borders` of these groups. Sharp ones are drawn heavy, and gradual ones dashed.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset: if few.
        basemap: `"coasts"` leaves out the borders of countries, and `False` the coasts too.
        points: Draw a disc for each site in place of its area, as suits a sparse survey.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: No site of the groups has a position, a group has no colour, or the
            borders are of other groups.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> analysis = nd.analyse(atlas, groups=3)
        >>> ax = nd.plot.group_map(atlas, analysis.groups, borders=analysis.borders())
        >>> nd.plot.save(ax, "groups.pdf").name
        'groups.pdf'
    """
    outliers = set(map(clean_name, getattr(groups, "outliers", ())))
    looks, groups = looks_of(groups, colours), checked_groups(groups)
    if borders is not None and not (
        isinstance(borders, Borders) and checked_groups(borders.groups).items() <= groups.items()
    ):
        raise InputError("borders must be those of these groups, from analysis.borders(groups).")
    sheet = MapSheet(atlas, groups, colours, labels, basemap, ax, points)
    areas, shapes = sheet.areas, defaultdict(list)
    for site, shape in zip(areas.sites, areas.shapes, strict=True):
        if site in groups:
            look = looks[groups[site]]
            shapes[look.outlier if site in outliers else look].append(shape)
    sheet.fill(shapes)
    if not is_greyscale(colours):
        sheet.trace_areas()
    entries = canvas.group_entries(groups, {group: look.swatch() for group, look in looks.items()})
    entries += canvas.counted_entry(Look("#777777").outlier.swatch(), "outliers", len(outliers))
    entries += canvas.counted_entry(_BLANK.swatch(), "no group", sheet.by_area(groups).count(None))
    if borders is not None:
        entries += _trace_borders(sheet, groups, borders, outliers)
    elif not points:
        sheet.trace_border(areas.edges[areas.parting(groups)], min(sheet.fineness, 1) ** 0.5)
    note = "Outliers have the dots of the nearest group, and count towards it." * bool(outliers)
    return sheet.finish(note, legend=(entries, "Group"))


def _trace_borders(
    sheet: MapSheet, groups: Groups, borders: Borders, outliers: Collection[str]
) -> canvas.Entries:
    """Draw each line between groups as its verdict asks, and return the legend's entries."""
    areas, entries = sheet.areas, []
    edges: dict[str, list[Shape]] = defaultdict(list)
    for edge in areas.parting(groups):
        ends = [areas.sites[site] for site in areas.neighbours[edge]]
        border = borders.between(*(groups[site] for site in ends))
        is_measured = not any(site in outliers for site in ends)
        edges[border.verdict if border and is_measured else "unclear"].append(areas.edges[edge])
    for verdict, (width, dashes) in BORDER_STYLES.items():
        if verdict in edges:
            width *= min(sheet.fineness, 1) ** 0.5
            style: dict[str, Any] = {"linestyle": (0, dashes or None), "gid": verdict}
            sheet.trace_border(edges[verdict], width, capstyle="butt", **style)
            entries.append((Line2D([], [], color=INK, lw=width, **style), f"{verdict} border"))
    return entries


def mixture_map(
    atlas: Located, mixtures: Mixtures, *, colours: Colours = None, **options: Unpack[MapOptions]
) -> Axes:
    """Map each site's shares of the groups, as stripes of its area, or as a pie with `points`.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        mixtures: The result of `analysis.mixtures()` or of `mixtures`.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        InputError: `mixtures` is something else, or none of its sites has a position.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.mixture_map(atlas, nd.analyse(atlas, groups=3).mixtures())
    """
    if not isinstance(mixtures, Mixtures):
        raise InputError(f"This needs analysis.mixtures(), not a {type(mixtures).__name__}.")
    looks = looks_of(mixtures.groups, colours)
    sheet = MapSheet(atlas, mixtures.labels, colours, **options)
    shares = {}
    for site, own in mixtures.items():
        least = min(_LEAST_SHARE, max(own.values()))
        shares[site] = {looks[group]: x for group, x in own.items() if x >= least}
    _fill_shared(sheet, shares, striped=not sheet.points)
    entries = [(look.swatch(), display_name(group)) for group, look in looks.items()]
    note = f"Each group colours its share of a site. Shares under {_LEAST_SHARE:.0%} are left out."
    return sheet.finish(note, legend=(entries, "Group"))


def item_map(
    atlas: Atlas,
    item: str,
    *,
    most: int | None = None,
    colours: Colours = None,
    **options: Unpack[MapOptions],
) -> Axes:
    """Map the forms of one item. A site's variants share its area in wedges.

    Where eight forms would leave much of the map to "other forms", each colour stands for a
    typical form and for those that are most like it, by Levenshtein distance.

    Args:
        atlas: The forms, and the positions of their sites.
        item: The item to map.
        most: Show exactly this many of the commonest forms, and merge none.
        colours: `"greyscale"`, a list of colours, or a dict from each form in the legend to its
            colour.
        **options: `labels`, `basemap`, `points` and `ax`, as for `group_map`.

    Returns:
        The axes.

    Raises:
        UnknownNameError: The atlas has no such item.
        InputError: No site has a form for it, or no site has a position.

    Example:
        >>> import ncdialect as nd
        >>> ax = nd.plot.item_map(nd.simulate_atlas(12, 20), "word-02")
    """
    found = form_classes(atlas, item, most)
    if most is None and not _has_colours_for(found.classes, colours):
        found = form_classes(atlas, item, USUAL_CLASSES)
    head_of = {form: head for head, forms in found.classes.items() for form in forms}
    looks = looks_at({head: n for n, head in enumerate(found.classes)}, colours, FORM_COLOURS)
    other = Look(NO_DATA, "++++") if is_greyscale(colours) else Look(_OTHER_FORMS)
    # A form in no class has the head "", which sorts first.
    cells = {
        site: Counter(head_of.get(form, "") for form in cell.elements())
        for site, cell in found.cells.items()
    }
    sheet = MapSheet(atlas, atlas.sites, colours, **options)
    weights = {s: {looks.get(h, other): cell[h] for h in sorted(cell)} for s, cell in cells.items()}
    _fill_shared(sheet, weights)
    sites = Counter(head for cell in cells.values() for head in cell)
    entries = []
    for head, forms in found.classes.items():
        alike = f" and {len(forms) - 1} like it" * (len(forms) > 1)
        entries += canvas.counted_entry(looks[head].swatch(), head, sites[head], alike)
    entries += canvas.counted_entry(other.swatch(), "other forms", sites[""])
    entries += canvas.counted_entry(_BLANK.swatch(), "no form", sum(not c for c in cells.values()))
    return sheet.finish(legend=(entries, display_name(item)))


def _has_colours_for(forms: Collection[str], colours: Colours) -> bool:
    """Tell whether the user's colours serve these forms. If not, they are for the commonest."""
    if isinstance(colours, Mapping):
        return all(form in colours for form in forms)
    return isinstance(colours, str) or not isinstance(colours, Sized) or len(colours) >= len(forms)


def _fill_shared(
    sheet: MapSheet, weights: Mapping[str, Mapping[Look, float]], striped: bool = False
) -> None:
    """Share each site's area among some looks by their weights, in wedges or in stripes."""
    points, shapes, pieces = sheet.areas.points, sheet.areas.shapes, defaultdict(list)
    period = float(np.median(shapely.area(shapes))) ** 0.5 / _STRIPES_PER_AREA
    for own, point, shape in zip(sheet.by_area(weights, {}), points, shapes, strict=True):
        west, south, east, north = shape.bounds
        reach = 2 * np.hypot(east - west, north - south)
        ends = np.cumsum([0, *own.values()]) / (sum(own.values()) or 1)
        for look, (start, end) in zip(own, pairwise(ends), strict=True):
            if len(own) == 1:
                pieces[look].append(shape)
            elif striped:
                x = np.arange(west // period, east / period)
                stripes = shapely.box((x + start) * period, south, (x + end) * period, north)
                pieces[look].append(shape.intersection(shapely.multipolygons(stripes)))
            else:
                arc = np.exp(2j * np.pi * (0.25 + np.linspace(start, end, 9))) * reach
                wedge = shapely.Polygon([point, *(point + np.c_[arc.real, arc.imag])])
                pieces[look].append(shape.intersection(wedge))
    sheet.fill(pieces)
    sheet.trace_areas(INK)
