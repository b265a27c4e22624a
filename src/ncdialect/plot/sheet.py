"""What every map shares: the land, the sites, axes in degrees, and a note of what is not shown."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.ticker import Locator, MaxNLocator
from matplotlib.transforms import Affine2D, AffineDeltaTransform, ScaledTranslation, Transform
from numpy.typing import ArrayLike

from ncdialect._util.arguments import number
from ncdialect._util.arrays import Floats
from ncdialect._util.labels import clean_name
from ncdialect.data.site_map import Basemap, Position, checked_position
from ncdialect.errors import listed, warn
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located, areas_of, placed
from ncdialect.plot.geometry import (
    DEGREE_KM,
    Bounds,
    Projection,
    Shape,
    lines_of,
    parts_of,
    polygons_of,
    projection_around,
)
from ncdialect.plot.lettering import (
    Labels,
    display_name,
    lettering,
    name_points,
    sites_to_name,
    small_size,
)
from ncdialect.plot.palette import COAST, CONTEXT_LAND, INK, NO_DATA, SEA, Look, is_greyscale

_KEY_WIDTH = 1.9
_MOST_NAMED = 40
_MOST_DOTS = 2000
_FULL_DOTS_INCHES = 5
# At the edge of a map this wide, the scale is 3% off.
_TRUE_SCALE_KM = 4500
_GREY_SEA, _GREY_LAND, _GREY_COAST = "#ffffff", "#efefef", "#777777"
_NOTE_INK = "#555555"
_STAR: dict[str, Any] = {"marker": "*", "ms": 11, "mew": 0.7, "c": "white", "mec": INK, "zorder": 7}
_SAMPLES = 400
_LETTERS_BETWEEN_MARKS = 7


def mark_position(
    ax: Axes, position: Position, radius: float | None = None, *, label: str = ""
) -> Axes:
    """Put a star on a map, such as where a speaker is thought to be from.

    For marks of other kinds, use matplotlib: `ax.plot(longitude, latitude, "o")`.

    Args:
        ax: What a map returned.
        position: (latitude, longitude), in degrees.
        radius: The kilometres of a circle around the star.
        label: A name for the star.

    Returns:
        The axes.

    Raises:
        InputError: The position is not on the globe, or the radius is negative.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(12, 20)
        >>> ax = nd.plot.group_map(atlas, atlas.groups)
        >>> ax = nd.plot.mark_position(ax, atlas.coordinates["site-01"], 30, label="Speaker")
    """
    position = checked_position(label or "the mark", position)
    ax.plot(*position[::-1], **_STAR)
    if radius is not None:
        rim = shapely.Point(0, 0).buffer(number("radius", radius, 0), quad_segs=32)
        circle = projection_around([position]).inverse(shapely.get_coordinates(rim))
        ax.plot(*circle.T[::-1], color=INK, linewidth=1, zorder=7, path_effects=casing(1))
    if label:
        name_points(ax, [label], np.array([position[::-1]]), [0], gap=7)
    return ax


def casing(width: float) -> list[Any]:
    """Return the path effects that set a dark line of this width off from a dark ground."""
    return [withStroke(linewidth=width + 0.9, foreground="white")]


class MapOptions(TypedDict, total=False):
    """The options that every map takes. `group_map` describes them."""

    labels: Labels
    basemap: Basemap
    points: bool
    ax: Axes | None


class MapSheet:
    """A map of data on some sites, while it is being drawn. Its shapes are in kilometres."""

    def __init__(
        self,
        atlas: Located,
        sites: Collection[str],
        colours: object,
        labels: Labels = None,
        basemap: Basemap = True,
        ax: Axes | None = None,
        points: bool = False,
        star: str | None = None,
    ) -> None:
        atlas, self._missing = placed(atlas, sites)
        areas = areas_of(atlas, basemap)
        if atlas.outline and len(areas.outside) == len(areas.sites) and not areas.credit:
            warn("No site lies inside the outline. Are latitude and longitude the right way round?")
        self._named = sites_to_name(labels, areas.sites)
        self.starred = None if star is None else sites_to_name([star], areas.sites)[0]
        if self.starred is not None and labels is not False and self.starred not in self._named:
            self._named.insert(0, self.starred)
        self._land, self._grey, self.points = areas.land, is_greyscale(colours), points
        self.areas = areas.as_points() if points else areas
        self._layer = 4.5 if points else 1  # Points lie over coasts and borders, and areas under.
        # A factor for lines and dots, which thin as the sites grow many.
        self.fineness = float(np.clip((100 / len(areas.sites)) ** 0.35, 0.35, 1.4))
        west, south, east, north = areas.bounds
        height = (canvas.PAGE_WIDTH - _KEY_WIDTH) * (north - south) / (east - west)
        self.ax = canvas.axes(ax, (canvas.PAGE_WIDTH, float(np.clip(height + 0.9, 3, 7.5))))
        self._earlier = set(self.ax.get_children())
        self.kilometres: Any = take_degrees(self.ax, areas.projection, areas.bounds)

    def by_area(self, values: Mapping[str, Any], default: Any = None) -> list[Any]:
        """Return the value of each area's site."""
        known = {clean_name(site): value for site, value in values.items()}
        return [known.get(site, default) for site in self.areas.sites]

    def paint(self, shapes: Sequence[Shape], **style: Any) -> PathCollection:
        """Paint each shape by itself."""
        style = {"zorder": self._layer, **style}
        painted = PathCollection(_paths(shapes), transform=self.kilometres, **style)
        self.ax.add_collection(painted, autolim=False)
        return painted

    def fill(self, shapes: Mapping[Look, Sequence[Shape]]) -> None:
        """Paint the shapes of each look as one, so that hatching runs on and no seams show."""
        for look, own in shapes.items():
            (path,) = _paths([shapely.multipolygons(polygons_of(own))])
            patch = PathPatch(path, transform=self.kilometres, zorder=self._layer, **look.fill)
            self.ax.add_artist(patch)

    def trace(self, shapes: Shape, **style: Any) -> None:
        """Draw lines."""
        path = Path.make_compound_path(*map(Path, lines_of(shapes)))
        style = {"capstyle": "round", "joinstyle": "round", "zorder": 2, **style}
        self.ax.add_artist(PathPatch(path, fill=False, transform=self.kilometres, **style))

    def trace_areas(self, colour: str = "white") -> None:
        """Draw the edges between all neighbours on land, finely."""
        if not self.points:
            self.trace(self.areas.edges[~self.areas.at_sea], color=colour, lw=0.2 * self.fineness)

    def trace_border(self, edges: Shape, width: float, **style: Any) -> None:
        """Draw edges as one line between groups, over the coasts."""
        lines = shapely.multilinestrings(parts_of(edges, lines=True)[0])
        self.trace([shapely.line_merge(lines)], color=INK, lw=width, zorder=4.2, **style)

    def finish(self, *notes: str, legend: tuple[canvas.Entries, str] | None = None) -> Axes:
        """Draw everything that lies under and over the data, and a legend with its title."""
        areas, ax, named = self.areas, self.ax, self._named
        self._ground()
        places = areas.projection.inverse(areas.points)[:, ::-1]
        dot: dict[str, Any] = {"color": INK, "mec": "white", "zorder": 6}
        if self.points:
            self.paint(areas.shapes, facecolor=NO_DATA, linewidth=0, zorder=4.4)
            self.paint(areas.shapes, facecolor="none", edgecolor=INK, lw=0.4 * self.fineness)
        # More dots than this would hide the areas, which then show where the sites are.
        elif len(areas.sites) <= _MOST_DOTS:
            (dots,) = ax.plot(*places.T, "o", **dot)

            def fit_dots() -> bool:
                """Keep the dots from hiding the islands of a small map. Nothing else moves."""
                inches = max(ax.bbox.size) / ax.figure.dpi
                size = self.fineness * min(inches / _FULL_DOTS_INCHES, 1)
                dots.set(ms=2.45 * size, mew=0.3 * size)
                return False

            canvas.Fitted(ax, fit_dots)
        if len(named) < min(len(areas.sites), _MOST_DOTS) and not self.points:
            ax.plot(*places[named].T, "o", ms=4, mew=0.6, **dot)
        if self.starred is not None:
            ax.plot(*places[self.starred], **_STAR)
        self._frame()
        # Whatever the user adds lies on top, as matplotlib draws it at a zorder of 1 or more.
        for artist in {*ax.collections, *ax.patches, *ax.lines} - self._earlier:
            artist.set_zorder(artist.get_zorder() / 10)
        wide = self.points or self.starred is not None
        name_points(ax, areas.sites, places, named, 7 if wide else 4)
        note = " ".join(filter(None, [*notes, self._missing_note(), areas.credit]))
        style = lettering(note, small_size(), _NOTE_INK)
        canvas.add_caption(ax, note, loc="left", multialignment="left", **style)
        if legend:
            canvas.add_legend(ax, *legend)
        return ax

    def _ground(self) -> None:
        """Draw the sea and the land under the data, and the coasts and borders over it."""
        areas, grey = self.areas, self._grey
        coast = _GREY_COAST if grey else COAST
        if areas.context.is_empty:
            self.paint([self._land], facecolor="none", edgecolor=INK, linewidth=0.6, zorder=4)
        else:
            self.ax.set_facecolor(_GREY_SEA if grey else SEA)
            land = _GREY_LAND if grey else CONTEXT_LAND
            self.paint([areas.context], facecolor=land, linewidth=0, zorder=0)
            self.paint([areas.context], facecolor="none", edgecolor=coast, lw=0.3, zorder=4)
        self.paint([areas.land], facecolor=NO_DATA, linewidth=0, zorder=0)
        self.trace(areas.provinces, color=coast, lw=0.3, zorder=4, gid="provinces")
        line: dict[str, Any] = {"color": "#666666", "lw": 0.5, "zorder": 4}
        self.trace(areas.borders, gid="borders", **line)
        self.trace(areas.disputed, gid="disputed", linestyle=(0, (4, 4)), **line)

    def _frame(self) -> None:
        areas, ax = self.areas, self.ax
        west, south, east, north = areas.bounds
        if areas.context.is_empty:
            ax.set(xticks=[], yticks=[], frame_on=False)
        ax.tick_params(width=0.5, length=2.5, pad=2, labelsize=small_size(), labelcolor=_NOTE_INK)
        ax.spines[:].set_linewidth(0.5)
        if areas.projection.to_scale:
            unit = "km" if max(east - west, north - south) < _TRUE_SCALE_KM else "km at the centre"
            corner = ScaledTranslation(0, 0, ax.transAxes)  # type: ignore[arg-type]
            inset = ScaledTranslation(0.1, small_size() / 72, ax.figure.dpi_scale_trans)
            start = AffineDeltaTransform(self.kilometres) + corner + inset
            canvas.add_scale_bar(ax, start, 0.25 * (east - west), unit)

    def _missing_note(self) -> str:
        if not self._missing:
            return ""
        note = "Not shown, for lack of a position: "
        if (rest := len(self._missing) - _MOST_NAMED) > 0:
            warn(f"{note}{listed(self._missing, len(self._missing))}.")
        names = "; ".join(map(display_name, self._missing[:_MOST_NAMED]))
        return f"{note}{names}{f' and {rest} more' * (rest > 0)}."


def _paths(shapes: Sequence[Shape]) -> list[Path]:
    """Return a path for each shape, made of all its rings."""
    parts, owners = parts_of(shapes)
    rings, part = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    codes = np.full(len(points), Path.LINETO)
    codes[np.diff(ring, prepend=-1) != 0] = Path.MOVETO
    codes[np.diff(ring, append=-1) != 0] = Path.CLOSEPOLY
    ends = np.searchsorted(owners[part][ring], np.arange(1, len(shapes)))
    return list(map(Path, np.split(points, ends), np.split(codes, ends)))


def take_degrees(ax: Axes, projection: Projection, frame: Bounds) -> Transform:
    """Make axes show a frame and take (longitude, latitude). Return the transform of kilometres.

    Their limits are kilometres on a scale that agrees with degrees at the map's centre, so that
    `set_xlim` also works about as one expects.
    """
    ((latitude, longitude),) = projection.inverse(np.zeros((1, 2)))
    aspect = 1 / max(np.cos(np.radians(latitude)), 0.01)
    to_limits = Affine2D().scale(aspect / DEGREE_KM, 1 / DEGREE_KM).translate(longitude, latitude)
    (west, south), (east, north) = to_limits.transform(np.reshape(frame, (2, 2)))
    ax.set(xlim=(west, east), ylim=(south, north), aspect=aspect)
    ax.transData = _Projected(ax, projection, to_limits) + (ax.transLimits + ax.transAxes)
    for side, axis in enumerate((ax.xaxis, ax.yaxis)):
        axis.set_major_locator(marks := _Marks(ax, side))
        axis.set_major_formatter(marks.written)
    return to_limits + ax.transLimits + ax.transAxes


class _Projected(Transform):
    """From (longitude, latitude) to the scale of the axes' limits, or `back`."""

    input_dims = output_dims = 2

    def __init__(self, ax: Axes, projection: Projection, to_limits: Affine2D, back: bool = False):
        super().__init__()
        self._ax, self._projection, self._to_limits, self._back = ax, projection, to_limits, back
        self._callbacks = ax.callbacks

    def transform_non_affine(self, values: ArrayLike) -> Any:
        points: Floats = np.ma.filled(np.ma.asarray(values, float), np.nan)
        if self._ax.callbacks is not self._callbacks:  # `ax.clear()` has taken the map away
            return points
        if self._back:
            return self._projection.inverse(self._to_limits.inverted().transform(points))[:, ::-1]
        return self._to_limits.transform(self._projection.forward(points[..., ::-1]))

    def inverted(self) -> Transform:
        return _Projected(self._ax, self._projection, self._to_limits, not self._back)


class _Marks(Locator):
    """Finds where round meridians cross the bottom of the axes, or parallels their left side."""

    def __init__(self, ax: Axes, side: int) -> None:
        self._ax, self._side = ax, side

    def __call__(self) -> Sequence[float]:
        start, end = self._ax.viewLim.get_points()[:, self._side]
        along = np.linspace(start, end, _SAMPLES)
        degrees = np.unwrap(self._degrees(along), period=360)
        points = self._ax.bbox.size[self._side] * 72 / self._ax.figure.dpi
        count = int(np.clip(points / small_size() / _LETTERS_BETWEEN_MARKS + 1, 2, 7))
        steps = [1, 2, 3, 6, 10] if np.ptp(degrees) > 100 else [1, 2, 5, 10]
        return [
            along[n] + (along[1] - along[0]) * (value - degrees[n]) / (degrees[n + 1] - degrees[n])
            for value in MaxNLocator(count, steps=steps).tick_values(degrees.min(), degrees.max())
            for n in np.flatnonzero(np.diff(degrees > value))
        ]

    def written(self, place: float, _: object) -> str:
        """Write the degrees at a place on the side, with their hemisphere."""
        signed = round((self._degrees(np.array([place]))[0] + 180) % 360 - 180, 3)
        letters = ("WE", "SN")[self._side]
        return f"{abs(signed):g}°{letters[int(signed > 0)] if signed % 180 else ''}"

    def _degrees(self, along: Floats) -> Floats:
        ax, points = self._ax, np.tile(self._ax.viewLim.p0, (len(along), 1))
        points[:, self._side] = along
        pixels = (ax.transLimits + ax.transAxes).transform(points)
        return ax.transData.inverted().transform(pixels)[:, self._side]
