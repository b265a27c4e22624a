"""Maps that colour each site's area by its group, or by its forms."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sized

import numpy as np
import shapely
from matplotlib.axes import Axes

from ncdialect._util.arrays import Floats
from ncdialect.data.atlas import Atlas
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located
from ncdialect.plot.forms import USUAL_CLASSES, form_classes
from ncdialect.plot.names import Labels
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
from ncdialect.plot.shapes import Shape
from ncdialect.plot.sheet import MapSheet

_OTHER_FORMS = "#bbbbbb"


def group_map(
    atlas: Located,
    groups: Groups,
    *,
    colours: Colours = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map groups of sites.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        groups: `{site: group}`, as `tree.cut(3)` or `atlas.groups` gives it.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
        basemap: `False` leaves out the real coasts and borders.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

    Returns:
        The axes.

    Raises:
        InputError: No site of the groups has a position, or a group has no colour.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.group_map(atlas, nd.cluster(nd.distances(atlas)).cut(3))
        >>> nd.plot.save(ax, "groups.pdf").name
        'groups.pdf'
    """
    looks, groups = looks_of(groups, colours), checked_groups(groups)
    sheet = MapSheet.of(atlas, groups, colours, labels, basemap, ax)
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
        entries.append(
            (Look(NO_DATA).swatch(), canvas.with_site_count("no group", len(members[None])))
        )
    canvas.add_legend(sheet.ax, entries, "Group")
    return sheet.finish()


def item_map(
    atlas: Atlas,
    item: str,
    *,
    most: int | None = None,
    colours: Colours = None,
    labels: Labels = None,
    basemap: bool = True,
    ax: Axes | None = None,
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
        labels: The sites to name: a list, `True` for all that fit, or `False`. Unset, they are
            named if they are few.
        basemap: `False` leaves out the real coasts and borders.
        ax: The axes to draw on. Without them, a new pyplot figure is opened.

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
    sheet = MapSheet.of(atlas, atlas.sites, colours, labels, basemap, ax)
    areas, pieces = sheet.areas, defaultdict(list)
    for site, point, shape in zip(areas.sites, areas.points, areas.shapes, strict=True):
        for head, wedge in _wedges(shape, point, cells[site]):
            pieces[looks.get(head, other)].append(wedge)
    for look, shapes in pieces.items():
        sheet.fill(shapes, look)
    sheet.trace_areas(INK, 0.35)
    sites = Counter(head for cell in cells.values() for head in cell)
    entries = []
    for head, forms in found.classes.items():
        alike = f" and {len(forms) - 1} like it" * (len(forms) > 1)
        entries.append((looks[head].swatch(), canvas.with_site_count(head, sites[head], alike)))
    if sites[""]:
        entries.append((other.swatch(), canvas.with_site_count("other forms", sites[""])))
    if empty := sum(not cell for cell in cells.values()):
        entries.append((Look(NO_DATA).swatch(), canvas.with_site_count("no form", empty)))
    canvas.add_legend(sheet.ax, entries, canvas.display_name(item))
    return sheet.finish()


def _has_colours_for(forms: Collection[str], colours: Colours) -> bool:
    """Tell whether the user's colours serve these forms. If not, they are for the commonest."""
    if isinstance(colours, Mapping):
        return all(form in colours for form in forms)
    return isinstance(colours, str) or not isinstance(colours, Sized) or len(colours) >= len(forms)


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
