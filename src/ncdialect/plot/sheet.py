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
from ncdialect.plot.areas import Areas, Located, Shape, areas_of, lines_of, polygons_of
from ncdialect.plot.names import Labels, chosen, name_points
from ncdialect.plot.palette import INK, NO_DATA, Groups, Look

_KEY_WIDTH = 1.3
_MOST_NAMED = 20
_NOTE_SIZE = 6.5


def map_size(atlas: Located) -> canvas.Size:
    """Return the size of a figure that a map and its key fill."""
    west, south, east, north = areas_of(atlas).bounds
    height = (canvas.PAGE_WIDTH - _KEY_WIDTH) * (north - south) / (east - west)
    return canvas.PAGE_WIDTH, float(np.clip(height + 0.6, 3, 7.5))


@attrs.frozen(eq=False)
class Sheet:
    """A map being drawn. `missing` are the sites that have data but no position."""

    ax: Axes
    areas: Areas
    named: Sequence[int]
    missing: Sequence[str]

    @classmethod
    def of(cls, atlas: Located, sites: Collection[str], labels: Labels, ax: Axes | None) -> "Sheet":
        areas = areas_of(atlas)
        missing = [site for site in sites if clean_name(site) not in atlas.coordinates]
        if len(missing) == len(sites):
            raise InputError(
                f"None of these sites has a position: {listed(sites)}. "
                f"The map has {listed(areas.sites)}."
            )
        if len(areas.outside) == len(areas.sites):
            warn("No site lies inside the outline. Are latitude and longitude the right way round?")
        named = chosen(labels, areas.sites)
        return cls(canvas.axes(ax, map_size(atlas)), areas, named, missing)

    @property
    def fineness(self) -> float:
        """A factor for lines and dots, which thin as the sites grow many."""
        return float(np.clip((100 / len(self.areas.sites)) ** 0.35, 0.35, 1.4))

    def paint(self, shapes: Sequence[Shape], **style: Any) -> PathCollection:
        painted = PathCollection([_path(shape) for shape in shapes], **{"zorder": 1, **style})
        self.ax.add_collection(painted, autolim=False)
        return painted

    def fill(self, shapes: Sequence[Shape], look: Look) -> None:
        """Paint shapes as one, so that hatching runs on and no seams show."""
        self.ax.add_artist(PathPatch(_path(shapely.union_all(shapes)), **look.fill))

    def trace(self, shapes: Sequence[Shape], **style: Any) -> None:
        path = Path.make_compound_path(*map(Path, lines_of(shapes)))
        self.ax.add_artist(
            PathPatch(path, fill=False, capstyle="round", joinstyle="round", **style)
        )

    def trace_areas(self, colour: str = "white", alpha: float = 0.45) -> None:
        self.trace(self.areas.edges, color=colour, alpha=alpha, lw=0.35 * self.fineness, zorder=2)

    def trace_groups(self, groups: Groups, **style: Any) -> None:
        """Draw the edges that part one group from another."""
        group: list[Hashable] = [groups.get(site) for site in self.areas.sites]
        pairs = zip(self.areas.neighbours, self.areas.edges, strict=True)
        parting = [edge for (a, b), edge in pairs if group[a] != group[b]]
        self.trace([shapely.line_merge(shapely.union_all(parting))], color=INK, zorder=3, **style)

    def finish(self, *notes: str) -> Axes:
        """Draw everything that lies over the data."""
        areas = self.areas
        self.paint([areas.land], facecolor=NO_DATA, linewidth=0, zorder=0)
        self.paint([areas.land], facecolor="none", edgecolor=INK, linewidth=0.6, zorder=4)
        casing = [withStroke(linewidth=1.6, foreground="white")]
        self.trace(areas.borders, color=INK, lw=0.45, zorder=4, path_effects=casing, gid="borders")
        dots: dict[str, Any] = {"ms": 2.45 * self.fineness, "mew": 0.3 * self.fineness}
        self.ax.plot(*areas.points.T, "o", color=INK, mec="white", zorder=6, **dots)
        if len(self.named) < len(areas.sites):
            singled_out = areas.points[list(self.named)].T
            self.ax.plot(*singled_out, "o", color=INK, mec="white", mew=0.6, ms=4, zorder=6)
        self._frame()
        name_points(self.ax, areas.sites, areas.points, self.named)
        self._note([*notes, self._missing_note()])
        return self.ax

    def _frame(self) -> None:
        west, south, east, north = self.areas.bounds
        extent = max(east - west, north - south)
        margin = extent * (0.06 if self.named else 0.025)
        canvas.style_bare(self.ax)
        canvas.add_scale_bar(self.ax, (west, south - 0.035 * extent), 0.25 * (east - west), "km")
        self.ax.set_xlim(west - margin, east + margin)
        self.ax.set_ylim(south - 0.055 * extent, north + 0.025 * extent)

    def _missing_note(self) -> str:
        if not self.missing:
            return ""
        rest = len(self.missing) - _MOST_NAMED
        names = "; ".join(map(canvas.shown, self.missing[:_MOST_NAMED]))
        return f"Not shown, for lack of a position: {names}{f' and {rest} more' * (rest > 0)}."

    def _note(self, notes: list[str]) -> None:
        self.ax.apply_aspect()
        points = self.ax.bbox.width * 72 / self.ax.figure.dpi
        text = textwrap.fill(" ".join(filter(None, notes)), max(30, int(1.8 * points / _NOTE_SIZE)))
        self.ax.set_xlabel(text, loc="left", **canvas.lettering(_NOTE_SIZE, "#555555"))
        self.ax.xaxis.label.set_multialignment("left")


def _path(shape: Shape) -> Path:
    rings = shapely.get_rings(np.array(polygons_of(shape), object))
    return Path.make_compound_path(*(Path(shapely.get_coordinates(r), closed=True) for r in rings))
