"""What every map shares: the land, the sites, the scale bar, and a note of what is not shown."""

import textwrap
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import attrs
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from ncdialect._util.labels import clean_name
from ncdialect.errors import InputError, listed, warn
from ncdialect.plot import canvas
from ncdialect.plot.areas import Areas, Located, areas_of, located_for
from ncdialect.plot.graticule import mark_degrees
from ncdialect.plot.names import Labels, name_points, sites_to_name
from ncdialect.plot.palette import (
    COAST,
    CONTEXT_LAND,
    INK,
    NO_DATA,
    SEA,
    Groups,
    Look,
    is_greyscale,
)
from ncdialect.plot.shapes import Shape, lines_of

_KEY_WIDTH = 1.3
_MOST_NAMED = 20
_MOST_DOTS = 2000
# At the edge of a map this wide, the scale is 3% off.
_TRUE_SCALE_KM = 4500
_NOTE_SIZE = 6.5
_GREY_SEA, _GREY_LAND, _GREY_COAST = "#ffffff", "#efefef", "#777777"


def _map_size(atlas: Located, basemap: bool) -> canvas.Size:
    """Return the size of a figure that a map and its key fill."""
    west, south, east, north = areas_of(atlas, basemap=basemap).bounds
    height = (canvas.PAGE_WIDTH - _KEY_WIDTH) * (north - south) / (east - west)
    return canvas.PAGE_WIDTH, float(np.clip(height + 0.6, 3, 7.5))


@attrs.frozen(eq=False)
class MapSheet:
    """A map being drawn. `missing` are the sites that have data but no position."""

    ax: Axes
    areas: Areas
    named: Sequence[int]
    missing: Sequence[str]
    grey: bool
    starred: int | None

    @classmethod
    def of(
        cls,
        atlas: Located,
        sites: Collection[str],
        colours: object,
        labels: Labels,
        basemap: bool,
        ax: Axes | None,
        star: str | None = None,
    ) -> "MapSheet":
        """Begin a map of data on some sites, with the options that every map takes."""
        atlas = located_for(atlas, sites)
        areas = areas_of(atlas, basemap=basemap)
        missing = [site for site in sites if clean_name(site) not in atlas.coordinates]
        if len(missing) == len(sites):
            raise InputError(
                f"None of these sites has a position: {listed(sites)}. "
                f"The map has {listed(areas.sites)}."
            )
        if atlas.outline and len(areas.outside) == len(areas.sites) and not areas.credit:
            warn("No site lies inside the outline. Are latitude and longitude the right way round?")
        named = sites_to_name(labels, areas.sites)
        starred = None if star is None else sites_to_name([star], areas.sites)[0]
        if starred is not None and labels is not False and starred not in named:
            named = [starred, *named]
        ax = canvas.axes(ax, _map_size(atlas, basemap))
        return cls(ax, areas, named, missing, is_greyscale(colours), starred)

    @property
    def fineness(self) -> float:
        """A factor for lines and dots, which thin as the sites grow many."""
        return float(np.clip((100 / len(self.areas.sites)) ** 0.35, 0.35, 1.4))

    def paint(self, shapes: Sequence[Shape], **style: Any) -> PathCollection:
        """Paint each shape by itself."""
        painted = PathCollection(_paths(shapes), **{"zorder": 1, **style})
        self.ax.add_collection(painted, autolim=False)
        return painted

    def fill(self, shapes: Sequence[Shape], look: Look) -> None:
        """Paint shapes as one, so that hatching runs on and no seams show."""
        (path,) = _paths([shapely.union_all(shapes)])
        self.ax.add_artist(PathPatch(path, **look.fill))

    def trace(self, shapes: Sequence[Shape], **style: Any) -> None:
        """Draw lines."""
        path = Path.make_compound_path(*map(Path, lines_of(shapes)))
        self.ax.add_artist(
            PathPatch(path, fill=False, capstyle="round", joinstyle="round", **style)
        )

    def trace_areas(self, colour: str = "white", alpha: float = 0.45) -> None:
        """Draw the edges between all neighbours, faintly."""
        self.trace(self.areas.edges, color=colour, alpha=alpha, lw=0.35 * self.fineness, zorder=2)

    def trace_wedges(self) -> None:
        """Where rows share a position, show which wedges make up one place."""
        first, second = self.areas.place_of[self.areas.neighbours].T
        if (first == second).any():
            edges, width = np.asarray(self.areas.edges), self.fineness
            self.trace(list(edges[first == second]), color="white", lw=0.25 * width, zorder=2)
            self.trace(list(edges[first != second]), color=INK, lw=0.6 * width, zorder=3)

    def trace_groups(self, groups: Groups, **style: Any) -> None:
        """Draw the edges that part one group from another."""
        group: list[Hashable] = [groups.get(site) for site in self.areas.sites]
        pairs = zip(self.areas.neighbours, self.areas.edges, strict=True)
        parting = [edge for (a, b), edge in pairs if group[a] != group[b]]
        self.trace([shapely.line_merge(shapely.union_all(parting))], color=INK, zorder=3, **style)

    def finish(self, *notes: str) -> Axes:
        """Draw everything that lies under and over the data."""
        areas = self.areas
        self._ground()
        dots: dict[str, Any] = {"ms": 2.45 * self.fineness, "mew": 0.3 * self.fineness}
        # More dots than this would hide the areas, which then show where the sites are.
        if len(areas.sites) <= _MOST_DOTS:
            self.ax.plot(*areas.points.T, "o", color=INK, mec="white", zorder=6, **dots)
        if len(self.named) < min(len(areas.sites), _MOST_DOTS):
            singled_out = areas.points[list(self.named)].T
            self.ax.plot(*singled_out, "o", color=INK, mec="white", mew=0.6, ms=4, zorder=6)
        if self.starred is not None:
            star: dict[str, Any] = {"marker": "*", "markersize": 11, "markeredgewidth": 0.7}
            self.ax.plot(*areas.points[self.starred], color="white", mec=INK, zorder=7, **star)
        self._frame()
        name_points(
            self.ax, areas.sites, areas.points, self.named, 4 if self.starred is None else 7
        )
        self._note([*notes, self._missing_note(), areas.credit])
        return self.ax

    def _ground(self) -> None:
        """Draw the sea and the land under the data, and the coasts and borders over it."""
        areas, grey = self.areas, self.grey
        coast = _GREY_COAST if grey else COAST
        if areas.context.is_empty:
            self.paint([areas.land], facecolor="none", edgecolor=INK, linewidth=0.6, zorder=4)
        else:
            self.ax.set_facecolor(_GREY_SEA if grey else SEA)
            land = _GREY_LAND if grey else CONTEXT_LAND
            self.paint([areas.context], facecolor=land, linewidth=0, zorder=0)
            self.paint([areas.context], facecolor="none", edgecolor=coast, lw=0.3, zorder=4)
        self.paint([areas.land], facecolor=NO_DATA, linewidth=0, zorder=0)
        self.trace(areas.provinces, color=coast, lw=0.3, zorder=4, gid="provinces")
        casing = [withStroke(linewidth=1.1, foreground="white", alpha=0.45)]
        line: dict[str, Any] = {"color": "#444444", "lw": 0.45, "path_effects": casing}
        self.trace(areas.borders, zorder=4, gid="borders", **line)

    def _frame(self) -> None:
        areas, ax = self.areas, self.ax
        west, south, east, north = areas.bounds
        ax.set(xlim=(west, east), ylim=(south, north), aspect="equal")
        if areas.context.is_empty:
            canvas.style_bare(ax)
        else:
            mark_degrees(ax, areas.projection, areas.bounds)
        if areas.projection.to_scale:
            inset = 0.022 * max(east - west, north - south)
            unit = "km" if max(east - west, north - south) < _TRUE_SCALE_KM else "km at the centre"
            canvas.add_scale_bar(ax, (west + inset, south + inset), 0.25 * (east - west), unit)

    def _missing_note(self) -> str:
        if not self.missing:
            return ""
        rest = len(self.missing) - _MOST_NAMED
        names = "; ".join(map(canvas.display_name, self.missing[:_MOST_NAMED]))
        return f"Not shown, for lack of a position: {names}{f' and {rest} more' * (rest > 0)}."

    def _note(self, notes: list[str]) -> None:
        self.ax.apply_aspect()
        points = self.ax.bbox.width * 72 / self.ax.figure.dpi
        text = textwrap.fill(" ".join(filter(None, notes)), max(30, int(1.8 * points / _NOTE_SIZE)))
        self.ax.set_xlabel(text, loc="left", **canvas.lettering(_NOTE_SIZE, "#555555", text))
        self.ax.xaxis.label.set_multialignment("left")


def _paths(shapes: Sequence[Shape]) -> list[Path]:
    """Return a path for each shape, made of all its rings."""
    collected, owners = shapely.get_parts(np.array(shapes, object), return_index=True)
    parts, within = shapely.get_parts(collected, return_index=True)
    rings, part = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    codes = np.full(len(points), Path.LINETO)
    codes[np.diff(ring, prepend=-1) != 0] = Path.MOVETO
    codes[np.diff(ring, append=-1) != 0] = Path.CLOSEPOLY
    ends = np.searchsorted(owners[within][part][ring], np.arange(1, len(shapes)))
    return list(map(Path, np.split(points, ends), np.split(codes, ends)))
