"""Text in figures: its wording, fonts that have its letters, and names that never overlap."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import shapely
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Annotation
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, IdentityTransform

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import NameIndex
from ncdialect._util.tables import printable
from ncdialect.plot.palette import INK

# matplotlib ships these. They fill in whatever IPA or Cyrillic the user's own font lacks.
_SHIPPED = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral")
# A font file begins with the names of its tables.
_TABLE_LIST_BYTES = 1024
_LONGEST_NAME = 48
Labels = bool | Iterable[str] | None
"""Which sites to name: as many as fit, none, or these. `None` names them where they are few."""

FEW_SITES = 40
PLATE = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0}
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_LEADER_GAPS = (11, 20, 30)
_DOT_RADIUS = 1.5
_ACROSS = {1: "left", 0: "center", -1: "right"}
_UP = {1: "bottom", 0: "center_baseline", -1: "top"}


def small_size() -> float:
    """Return the size of names, ticks and notes: "small" beside matplotlib's `font.size`."""
    return FontProperties(size="small").get_size_in_points()


def lettering(text: str = "", size: float | None = None, colour: str = INK) -> dict[str, Any]:
    """Return the keywords that draw `text` as it is typed, dollars and all."""
    return {"font": font(text, size), "color": colour, "parse_math": False, "usetex": False}


def width_of(text: str, size: float) -> float:
    """Return the width of a line of text, in points."""
    return text_to_path.get_text_width_height_descent(text, font(text, size), False)[0]


def display_name(name: object) -> str:
    """Return a name on one line, and cut short if it would crowd out the figure."""
    text = printable(str(name))
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def font(text: str = "", size: float | None = None) -> FontProperties:
    """Return the user's font, backed by the shipped ones and by any other that `text` needs."""
    families = (*matplotlib.rcParams["font.family"], *_SHIPPED)
    installed = len(font_manager.fontManager.ttflist)
    rare = sorted(letter for letter in set(text) if not letter.isascii())
    others = (_family_for(letter, families, installed) for letter in rare)
    return FontProperties(family=list(dict.fromkeys([*families, *filter(None, others)])), size=size)


def embeds_as_truetype(families: Iterable[str]) -> bool:
    """Tell whether a PDF can hold these fonts as TrueType. It cannot hold CFF outlines so."""
    for family in set(families) - set(_SHIPPED):
        with Path(_file_of(family)).open("rb") as file:
            if b"CFF " in file.read(_TABLE_LIST_BYTES):
                return False
    return True


@cache
def _family_for(letter: str, families: tuple[str, ...], installed: int) -> str | None:
    """Return an installed family with a letter that `families` lack.

    The number of `installed` fonts is in the key, so that one which is added later is seen.
    """
    if any(ord(letter) in _letters(family) for family in families):
        return None
    upright = {
        entry.name
        for entry in font_manager.fontManager.ttflist
        # Last Resort has every letter, as a box.
        if (entry.style, entry.weight) == ("normal", 400)
        and "lastresort" not in entry.name.lower().replace(" ", "")
    }
    by_preference = sorted(upright, key=lambda name: ("Sans" not in name, name))
    return next((family for family in by_preference if ord(letter) in _letters(family)), None)


@cache
def _letters(family: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(_file_of(family)).get_charmap())
    except (OSError, RuntimeError):  # a font that FreeType cannot open is of no use
        return frozenset()


def _file_of(family: str) -> str:
    return font_manager.findfont(FontProperties(family=[family]))


class _Place(NamedTuple):
    """A side of a point, as -1, 0 or 1 across and up, and the gap from it in points."""

    across: int
    up: int
    gap: float
    leader: bool = False

    @property
    def offset(self) -> Floats:
        offset: Floats = self.gap * np.array(self[:2]) / np.hypot(self.across, self.up)
        return offset

    def put(self, text: Annotation) -> None:
        text.xyann = tuple(Affine2D().rotate_deg(text.get_rotation()).transform(self.offset))
        text.set(ha=_ACROSS[self.across], va=_UP[self.up], visible=True)


def sites_to_name(labels: Labels, sites: Sequence[str], few: int = FEW_SITES) -> list[int]:
    """Return the positions of the sites to name."""
    if isinstance(labels, Iterable):
        return list(map(int, NameIndex(sites, "site in this figure").positions(labels)))
    return list(range(len(sites))) if (len(sites) <= few if labels is None else labels) else []


def name_points(
    ax: Axes, sites: Sequence[str], points: Floats, named: Sequence[int], gap: float
) -> None:
    """Name some points, inside the axes. A crowded name is tied to its point by a line."""
    if len(named) <= 2 * FEW_SITES:
        names = _Names(ax, dots=points[list(named)], margin=1)
        gaps = product((gap, *_LEADER_GAPS), _SIDES)
        places = [_Place(*side, away, leader=away > gap) for away, side in gaps]
    else:
        names = _Names(ax, dots=points[:0], margin=3)
        places = [_Place(*side, gap + 2, leader=True) for side in _SIDES[:4]]
    mirrored = [place._replace(across=-place.across) for place in places]
    for site in named:
        # A name starts on the side away from the nearest site, so that it is not taken for that.
        steps = np.delete(points, site, axis=0) - points[site]
        crowded = len(steps) and steps[np.hypot(*steps.T).argmin(), 0] > 0
        own = mirrored if crowded else places
        names.add(sites[site], points[site], own, bbox=PLATE, in_layout=False)


def name_tips(
    ax: Axes, sites: Sequence[str], points: Floats, angles: Floats | float, gap: float
) -> None:
    """Write names outwards from points, at angles in degrees, and never upside down."""
    names = _Names(ax)
    for site, point, angle in zip(sites, points, np.broadcast_to(angles, len(sites)), strict=True):
        side = 1 if -90 < (angle + 180) % 360 - 180 <= 90 else -1
        names.add(site, point, [_Place(side, 0, gap)], rotation=angle if side > 0 else angle + 180)


def number_points(ax: Axes, numbers: Sequence[str], points: Floats) -> None:
    """Write numbers above and to the left of points. The earlier ones go first."""
    names = _Names(ax)
    plate = {**PLATE, "boxstyle": "square,pad=0"}
    for number, point in zip(numbers, points, strict=True):
        names.add(number, point, [_Place(-1, 1, 1.2)], bbox=plate, in_layout=False)


class _Names(LineCollection):
    """Gives each name its first free place just before it is drawn, and hides one with none.

    With `dots`, names also avoid those and stay inside the axes. Its own lines are the leaders.
    """

    def __init__(self, ax: Axes, dots: Floats | None = None, margin: float = 0) -> None:
        super().__init__([], colors=INK, linewidths=0.5, transform=IdentityTransform(), zorder=8)
        self._ax, self._dots, self._size, self._margin = ax, dots, small_size(), margin
        self._names: list[tuple[Annotation, Sequence[_Place], Floats]] = []
        self.set_in_layout(False)
        ax.add_collection(self, autolim=False)

    def add(self, name: str, point: Floats, places: Sequence[_Place], **style: Any) -> None:
        text = self._ax.annotate(
            display_name(name),
            tuple(point),
            (0, 0),
            textcoords="offset points",
            rotation_mode="anchor",
            annotation_clip=self._dots is not None,
            zorder=9,
            **lettering(name, self._size),
            **style,
        )
        places[0].put(text)
        half = np.array([width_of(display_name(name), self._size), self._size]) / 2
        corners = (half + self._margin) * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        turn = Affine2D().rotate_deg(text.get_rotation())
        boxes = [turn.transform(place.offset + half * place[:2] + corners) for place in places]
        self._names.append((text, places, np.array(boxes)))

    def draw(self, renderer: RendererBase) -> None:
        """Place the names, working in points, and draw the leaders."""
        pixels, leaders = self._ax.figure.dpi / 72, []
        to_points = self._ax.transData + Affine2D().scale(1 / pixels)
        frame, taken = None, np.array([], object)
        if self._dots is not None:
            frame = shapely.box(*np.array(self._ax.bbox.extents) / pixels)
            dots = shapely.points(to_points.transform(self._dots))
            taken = shapely.buffer(dots, _DOT_RADIUS, quad_segs=1)
        dots_taken = len(taken)
        for text, places, corners in self._names:
            anchor = to_points.transform(text.xy)
            text.set_visible(False)
            for place, box in zip(places, shapely.polygons(anchor + corners), strict=True):
                if (frame is not None and not frame.contains(box)) or box.intersects(taken).any():
                    continue
                place.put(text)
                if place.leader:
                    leader = shapely.LineString([anchor, anchor + text.xyann])
                    if leader.intersects(taken[dots_taken:]).any():  # It would be lost from sight.
                        text.set_visible(False)
                        continue
                    leaders.append(np.array(leader.coords))
                    taken = np.append(taken, leader)
                taken = np.append(taken, box)
                break
        self.set_segments([pixels * leader for leader in leaders])
        super().draw(renderer)
