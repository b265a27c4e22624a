"""How groups and quantities look: the same in every figure and in the report.

The report needs no matplotlib, so that is imported only where it is used.
"""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Sized
from typing import Any, TypeVar

import attrs
import numpy as np

from ncdialect._util import labels
from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect.clustering.groups import given_groups
from ncdialect.errors import InputError, listed, warn

Groups = Mapping[str, Hashable]
GroupsLike = Groups | labels.Groups[Hashable]
Colours = str | Sequence[Any] | Mapping[Any, Any] | None
""""greyscale", a list of colours in the order of the groups, or a dict from group to colour."""

_Group = TypeVar("_Group", bound=Hashable)

INK = "#222222"
NO_DATA = "#ffffff"
SEA = "#e3eef5"
CONTEXT_LAND = "#eeece7"
COAST = "#6f7f8a"
SCALES = {
    "distance": "fde725 d5e21a aadc32 81d34d 5cc863 3dbc74 27ad81 1f9f88 21908d "
    "26818e 2c718e 33628d 3b518b 423f85 472c7a 481769 440154",
    "firmness": "000004 1d1147 51127c 832681 b73779 e75263 fc8961 fec488 fcfdbf",
    "borders": (_BROWNS := "fee89b fed26d feb643 fc9427 ee7416 d65808 b44103 8c3004 662506"),
    "rates": f"fffbe8 {_BROWNS}",
    "beams": "08306b 084990 1562a9 2c7cba 4695c8 66abd4 8dc1dd b0d2e7 ccdff1",
}
"""The stops of the colour scales: viridis reversed, magma, and ColorBrewer's YlOrBr and Blues."""
BORDER_STYLES = {"sharp": (2.4, ()), "gradual": (1.2, (2.5, 2.0)), "unclear": (0.9, ())}
"""The width of a border between groups, in points, and its dashes and gaps, in widths."""
# From the colour-blind-safe schemes of Okabe and Ito, and of Paul Tol.
COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#88ccee",
    "#882255",
    "#f0e442",
    "#d55e00",
    "#332288",
    "#bbbbbb",
)
# Tol's muted scheme, so that a form is not mistaken for a group; then paler, and then darker.
FORM_COLOURS = (
    *("#44aa99", "#cc6677", "#ddcc77", "#332288", "#88ccee", "#882255", "#117733", "#999933"),
    *("#abd9d1", "#e8bac2", "#f0e8c2", "#a39cc9", "#c9e8f7", "#c99cb2", "#94c2a3", "#d1d1a3"),
    *("#255e54", "#703841", "#7a7041", "#1c134b", "#4b7083", "#4b132f", "#09411c", "#54541c"),
)
_GREYS = ("#d9d9d9", "#8c8c8c", "#f7f7f7", "#b3b3b3", "#595959")
_HATCHES = ("", "///", "\\\\\\", "xxx", "---", "|||", "oo")
_MARKERS = "os^Dv<P>X"
_GREYSCALE = ("greyscale", "grayscale")


@attrs.frozen
class Look:
    """The fill, the hatching and the marker of one group."""

    colour: str
    hatch: str = ""
    marker: str = "o"
    hatch_colour: str = ""

    @property
    def outlier(self) -> "Look":
        """The look of the group's outliers: white, with dots of its colour."""
        return Look(NO_DATA, "oooo", self.marker, self.colour)

    @property
    def fill(self) -> dict[str, Any]:
        """The keywords that paint a patch. Hatching is white on a dark fill."""
        is_dark = np.dot(list(bytes.fromhex(self.colour[1:])), (0.3, 0.59, 0.11)) < 120
        return {
            "facecolor": self.colour,
            "edgecolor": self.hatch_colour or ("#ffffff" if is_dark else INK),
            "hatch": self.hatch or None,
            "hatch_linewidth": 1.1 if self.hatch_colour else 0.5,
            "linewidth": 0,
        }

    def swatch(self) -> tuple[Any, Any]:
        """Return a legend's sample, with a frame."""
        from matplotlib.patches import Patch

        return Patch(**self.fill), Patch(fill=False, edgecolor=INK, linewidth=0.4)


def group_colours(groups: labels.Groups[_Group], colours: Colours = None) -> dict[_Group, str]:
    """Return the colour that every figure, and the report, gives each group.

    From one cut of a tree to the next, the larger part of the group that splits keeps its colour.
    Other groups take the colours in the order of their numbers or names.

    Args:
        groups: `{site: group}`. Pass a cut as `tree.cut` gave it: a copy forgets its tree.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.

    Returns:
        `{group: "#rrggbb"}`. Past ten groups the colours repeat, and figures add hatching.

    Raises:
        InputError: No site has a group, or `colours` has none for one.

    Example:
        >>> import ncdialect as nd
        >>> nd.plot.group_colours({"Arvo": "north", "Srem": "south"})
        {'north': '#0072b2', 'south': '#e69f00'}
    """
    return {group: look.colour for group, look in looks_of(groups, colours).items()}


def checked_groups(groups: labels.Groups[_Group]) -> dict[str, _Group]:
    """Return `{site: group}` without the sites whose group is empty."""
    if not (given := given_groups(groups)):
        raise InputError("No site has a group. tree.cut(3) gives each site one.")
    return {clean_name(site): group for site, group in given.items()}


def looks_of(groups: labels.Groups[_Group], colours: Colours) -> dict[_Group, Look]:
    """Return the look of each group, in order.

    The groups of a cut take the standard looks in the order in which they split off. Otherwise
    group n takes the nth look, whichever other groups are shown.
    """
    names: list[Any] = sorted(set(checked_groups(groups).values()), key=_natural)
    if (colours is None or is_greyscale(colours)) and (order := getattr(groups, "split_order", [])):
        return looks_at({name: order.index(name) for name in names}, colours)
    numbered = all(isinstance(name, int | np.integer) and name > 0 for name in names)
    if numbered and isinstance(colours, Sized) and not isinstance(colours, str):
        numbered = names[-1] <= len(colours)
    return looks_at({name: name - 1 if numbered else n for n, name in enumerate(names)}, colours)


def looks_at(
    places: Mapping[_Group, int], colours: Colours, palette: Sequence[str] = COLOURS
) -> dict[_Group, Look]:
    """Return the look at each place in the palette."""
    looks, grey = {}, is_greyscale(colours)
    own = {} if colours is None or grey else _own(places, colours)
    for name, place in places.items():
        fills, hatch = (_GREYS, place) if grey else (palette, place // len(COLOURS))
        marker = _MARKERS[place % len(_MARKERS)]
        standard = Look(fills[place % len(fills)], _HATCHES[hatch % len(_HATCHES)], marker)
        looks[name] = Look(own[name], "", marker) if own else standard
    if not own and len({(look.colour, look.hatch) for look in looks.values()}) < len(looks):
        warn(f"{len(looks)} groups are more than a figure can tell apart, so some look alike.")
    return looks


def shades(name: str, count: int = 128) -> list[str]:
    """Return `count` colours at even steps along one of the `SCALES`."""
    return gradient(SCALES[name], count)


def gradient(stops: str, count: int) -> list[str]:
    """Return `count` colours at even steps through some, written as `rrggbb` one after another."""
    channels = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(-1, 3).T
    along = np.linspace(0, channels.shape[1] - 1, count)
    blended = [np.interp(along, np.arange(len(channel)), channel) for channel in channels]
    return [f"#{rgb.tobytes().hex()}" for rgb in np.rint(blended).astype(np.uint8).T]


def scale_ends(values: Floats) -> tuple[float, float]:
    """Return the ends of a scale for lines. A few outliers would otherwise take most of it."""
    low, high = np.quantile(values, (0.02, 0.98) if len(values) > 100 else (0, 1)).tolist()
    return low, high


def is_greyscale(colours: object) -> bool:
    return isinstance(colours, str) and colours in _GREYSCALE


def _own(places: Mapping[_Group, int], colours: Colours) -> dict[_Group, str]:
    from matplotlib.colors import is_color_like, to_hex

    if isinstance(colours, Mapping):
        chosen = {name: colours[name] for name in places if name in colours}
    elif isinstance(colours, Iterable) and not isinstance(colours, str):
        given = list(colours)
        chosen = {name: given[place] for name, place in places.items() if place < len(given)}
    else:
        raise InputError(
            f'colours must be "greyscale", a list, or a dict from group to colour, not {colours!r}.'
        )
    if lacking := [name for name in places if name not in chosen]:
        raise InputError(f"colours has none for {listed(lacking)}. Give one for each group.")
    if wrong := [colour for colour in chosen.values() if not is_color_like(colour)]:
        raise InputError(f"Not a colour: {listed(wrong)}. Use a name, or '#rrggbb'.")
    return {name: to_hex(colour) for name, colour in chosen.items()}


def _natural(name: object) -> tuple[list[str], str]:
    """Sort "group 2" before "group 10"."""
    pieces = re.split(r"([0-9]+)", str(name).casefold())
    return [piece.zfill(20) if n % 2 else piece for n, piece in enumerate(pieces)], repr(name)
