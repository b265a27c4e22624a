"""Site names that never overlap, whatever size the figure is drawn at."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation
from matplotlib.transforms import Affine2D, IdentityTransform

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import NameIndex
from ncdialect.plot.canvas import PLATE
from ncdialect.plot.lettering import display_name, lettering, small_size, width_of
from ncdialect.plot.palette import INK

Labels = bool | Iterable[str] | None
"""Which sites to name: as many as fit, none, or these. `None` names them where they are few."""

FEW_SITES = 40
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_GAP = 4.0
_LEADER_GAPS = (11, 20, 30)
_DOT_RADIUS = 1.5
_ACROSS = {1: "left", 0: "center", -1: "right"}
_UP = {1: "bottom", 0: "center_baseline", -1: "top"}


class _Place(NamedTuple):
    """A side of a point, as -1, 0 or 1 across and up, and the gap from it in points."""

    across: int
    up: int
    gap: float
    leader: bool = False


def sites_to_name(labels: Labels, sites: Sequence[str], few: int = FEW_SITES) -> list[int]:
    """Return the positions of the sites to name."""
    if isinstance(labels, Iterable):
        return list(map(int, NameIndex(sites, "site in this figure").positions(labels)))
    return list(range(len(sites))) if (len(sites) <= few if labels is None else labels) else []


def name_points(
    ax: Axes, sites: Sequence[str], points: Floats, named: Sequence[int], gap: float = _GAP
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
    ax: Axes, sites: Sequence[str], points: Floats, angles: Floats | float, gap: float = _GAP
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
        _put(text, places[0])
        half = np.array([width_of(display_name(name), self._size), self._size]) / 2
        corners = (half + self._margin) * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        boxes = [_turned(text, _offset(place) + half * place[:2] + corners) for place in places]
        self._names.append((text, places, np.array(boxes)))

    def draw(self, renderer: RendererBase) -> None:
        pixels = self._ax.figure.dpi / 72
        self.set_segments([pixels * leader for leader in self._arrange(pixels)])
        super().draw(renderer)

    def _arrange(self, pixels: float) -> Iterator[Floats]:
        """Place the names, working in points, and yield the leaders."""
        to_points = self._ax.transData + Affine2D().scale(1 / pixels)
        frame, taken = None, np.array([], object)
        if self._dots is not None:
            frame = shapely.box(*np.array(self._ax.bbox.extents) / pixels)
            dots = shapely.points(to_points.transform(self._dots))
            taken = shapely.buffer(dots, _DOT_RADIUS, quad_segs=1)
        for text, places, corners in self._names:
            anchor = to_points.transform(text.xy)
            text.set_visible(False)
            for place, box in zip(places, shapely.polygons(anchor + corners), strict=True):
                if (frame is None or frame.contains(box)) and not box.intersects(taken).any():
                    _put(text, place)
                    taken = np.append(taken, box)
                    if place.leader:
                        yield (leader := np.array([anchor, anchor + text.xyann]))
                        taken = np.append(taken, shapely.LineString(leader))
                    break


def _offset(place: _Place) -> Floats:
    offset: Floats = place.gap * np.array(place[:2]) / np.hypot(place.across, place.up)
    return offset


def _turned(text: Annotation, points: Floats) -> Floats:
    return Affine2D().rotate_deg(text.get_rotation()).transform(points)


def _put(text: Annotation, place: _Place) -> None:
    text.xyann = tuple(_turned(text, _offset(place)))
    text.set(ha=_ACROSS[place.across], va=_UP[place.up], visible=True)
