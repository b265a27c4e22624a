"""A figure's page: its axes, keys and captions, and saving it with nothing cut off."""

import io
import math
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransform, ScaledTranslation, Transform

from ncdialect._util.files import PathLike, write_atomically
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.errors import InputError, LimitError, unknown_name, warn
from ncdialect.plot.lettering import (
    PLATE,
    display_name,
    embeds_as_truetype,
    font,
    lettering,
    small_size,
    width_of,
)
from ncdialect.plot.palette import INK, SCALES, Groups, is_greyscale, shades

Entries = list[tuple[Any, str]]
"""The samples and texts of a legend."""
Scale = tuple[Colormap, Normalize]
Shades = str | Colormap | None
"""A matplotlib colour map, its name, or "greyscale"."""

PAGE_WIDTH = 7.0
# Its middle is yellow, so that 0 is not taken for the white of no data.
_SIGNED_SCALE = "RdYlBu_r"
_MOST_ENTRIES = 48
_TALLEST_NOTE = 0.18  # as a share of the figure
_WIDEST_LEGEND_BESIDE = 0.36
_VECTOR_FORMATS = ("eps", "pdf", "pgf", "ps", "svg", "svgz")
# Browsers and many viewers open no longer image.
_MOST_PIXELS = 32_767
_LEAST_LETTER_PIXELS = 12
_PASSES = 8
_MARGIN_INCHES = 0.03
_SETTINGS = {
    "savefig.bbox": "standard",
    "svg.fonttype": "path",  # the reader may lack the fonts
    "svg.hashsalt": "ncdialect",
    "svg.image_inline": True,
}
# Without dates, the same figure gives the same bytes.
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    **{kind: {"pil_kwargs": {"compression": "tiff_lzw"}} for kind in ("tif", "tiff")},
}


class Fitted(Artist):
    """Keeps a step that suits a text or a legend to the figure's size, for `save` to take again.

    `fit` returns whether it changed anything.
    """

    def __init__(self, ax: Axes, fit: Callable[[], bool]) -> None:
        super().__init__()
        self.fit = fit
        self.set_in_layout(False)
        ax.add_artist(self)
        fit()


def axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Return the caller's axes, or those of a new figure of this width and height in inches."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(figsize=size, layout="compressed").add_subplot()
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    return ax


def add_legend(
    ax: Axes, entries: Entries, title: str, left: bool = False, tallest: float = 0.85
) -> None:
    """Put a legend beside the axes, or under them where that takes less of the figure.

    Beside them, it has enough columns to keep within the share `tallest` of the figure's height.
    """
    if len(entries) > _MOST_ENTRIES:
        kept = entries[: _MOST_ENTRIES - 1]
        entries = [*kept, (Patch(visible=False), f"and {len(entries) - len(kept)} more")]
    samples, texts = map(list, zip(*entries, strict=True))

    def build(title: str, texts: list[str], columns: int = 1, **place: Any) -> Legend:
        style: dict[str, Any] = {"handlelength": 1.4, "handletextpad": 0.5, "columnspacing": 1}
        style |= {"alignment": "left", "frameon": False, "labelspacing": 0.3, "borderpad": 0}
        legend = ax.legend(
            samples, texts, title=title, ncols=columns, prop=font(), **style, **place
        )
        for text in legend.get_title(), *legend.get_texts():
            text.update(lettering(text.get_text()))
        legend.get_title().set_fontweight("bold")
        return legend

    legend, placed = build(title, texts, loc="center"), (0, 0.0)
    width, height = np.divide(
        legend.get_window_extent().padded(0.06 * ax.figure.dpi, 0).size, ax.figure.dpi
    )

    def fit() -> bool:
        nonlocal legend, placed
        if ax.get_legend() is not legend:  # the user has removed or replaced it
            return False
        across, down = np.divide(_room(ax).size, ax.figure.dpi)
        beside, under = int(np.ceil(height / (tallest * down))), max(int(across / width), 1)
        share = beside * width / across
        if share <= max(_WIDEST_LEGEND_BESIDE, height / under / down):
            wanted = beside, 0.0
        else:
            ax.apply_aspect()
            rest = [artist for artist in ax.get_default_bbox_extra_artists() if artist != legend]
            drawn: Any = ax.get_tightbbox(bbox_extra_artists=rest)
            wanted = under, round((ax.bbox.y0 - drawn.y0) / ax.figure.dpi + 0.02, 2)
        if wanted == placed:
            return False
        columns, depth = placed = wanted
        corner, anchor = ("upper right", (0, 1)) if left else ("upper left", (1, 1))
        legend = build(
            legend.get_title().get_text(),
            [text.get_text() for text in legend.get_texts()],
            columns,
            loc="upper center" if depth else corner,
            bbox_to_anchor=(0.5, 0) if depth else anchor,
            bbox_transform=ax.transAxes + ScaledTranslation(0, -depth, ax.figure.dpi_scale_trans),
        )
        return True

    Fitted(ax, fit)


def counted_entry(sample: Any, name: object, sites: int, remark: str = "") -> Entries:
    """Return a legend's entry for something, with its number of sites, if any site has it."""
    text = display_name(name)
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        text = f"\u200e{text}\u200e"  # or the count would run from right to left too
    return [(sample, f"{text}{remark} ({sites} site{'' if sites == 1 else 's'})")] if sites else []


def group_entries(groups: Groups, samples: Mapping[Hashable, Any]) -> Entries:
    """Return a legend's entry for each group that has a site."""
    sizes = Counter(groups.values())
    return [entry for g in samples for entry in counted_entry(samples[g], g, sizes[g])]


def colour_map(colours: Shades, default: str) -> Colormap:
    """Return the user's scale, or else one of `SCALES` or of matplotlib. Grey follows that one."""
    if isinstance(colours, Colormap):
        return colours
    if is_greyscale(colours):
        greys = matplotlib.colormaps["gray"](np.linspace(0.1, 0.92, 256))
        first, last = colour_map(None, default)([0.0, 1.0]).sum(axis=1)
        return ListedColormap(greys[::-1] if first > last else greys)
    if colours is None and default in SCALES:
        return ListedColormap(shades(default, 256))
    name = default if colours is None else colours
    if not isinstance(name, str) or name not in matplotlib.colormaps:
        raise unknown_name("colour map", name, ["greyscale", *matplotlib.colormaps])
    return matplotlib.colormaps[name]


def scale_for(low: float, high: float, colours: Shades, signed: bool = False) -> Scale:
    """Return a scale from `low` to `high`, or for `signed` values one with 0 in its middle."""
    if not signed:
        return colour_map(colours, "distance"), Normalize(low, high)
    reach = max(abs(low), abs(high)) or 1
    return colour_map(colours, _SIGNED_SCALE), Normalize(-reach, reach)


def quantity_of(matrix: DistanceMatrix | DistanceRectangle) -> str:
    """Return what to call a matrix's values on a scale."""
    return "Residual distance" if getattr(matrix, "is_residual", False) else "Distance"


def add_colour_bar(
    ax: Axes, drawn: Any, title: str, span: tuple[float, float] = (0.2, 0.6), ticks: Any = None
) -> None:
    """Put the colour bar of an image or a collection beside the axes.

    `span` is its bottom and height, as shares of theirs. An arrow shows values beyond an end.
    """
    values, place = drawn.get_array(), ax.inset_axes((1.03, span[0], 0.03, span[1]))
    below, above = bool(values.min() < drawn.norm.vmin), bool(values.max() > drawn.norm.vmax)
    arrows = ("neither", "min", "max", "both")[below + 2 * above]
    bar = ax.figure.colorbar(drawn, cax=place, format=ticks, extend=arrows)
    bar.set_label(title, **lettering(title))
    bar.ax.tick_params(labelsize=small_size(), width=0.5, length=2.5)
    bar.ax.spines[:].set_linewidth(0.5)
    _keep_wrapped(ax, bar.ax.yaxis.label, lambda: ax.bbox.height)


def add_caption(ax: Axes, text: str, **style: Any) -> None:
    """Write the title of the horizontal axis, in as many lines as the axes need."""
    ax.set_xlabel(text, **(lettering(text) | style))
    label = ax.xaxis.label
    size, start = float(label.get_fontsize()), label.get_position()[0]
    line = np.array([width_of(label.get_text(), size), 1.2 * size])

    def pixels() -> float:
        # A long note runs wider than the axes, or each new line would shrink them further.
        room, legend = _room(ax), ax.get_legend()
        share = np.prod(line * ax.figure.dpi / 72 / room.size) / _TALLEST_NOTE
        in_the_way = legend and legend.get_window_extent().containsy(ax.bbox.y0)
        width = max(ax.bbox.width, room.width * (0.5 if in_the_way else np.clip(share, 0.5, 0.85)))
        if start == 0:  # It is flush left, and moves out to be in the middle of the room.
            shift = min((room.x0 + room.x1 - width) / 2 - ax.bbox.x0, 0) if share > 0.5 else 0
            label.set_x(shift / ax.bbox.width)
        return float(width)

    _keep_wrapped(ax, label, pixels)


def _keep_wrapped(ax: Axes, label: Text, pixels: Callable[[], float]) -> None:
    whole = shown = label.get_text()

    def fit() -> bool:
        nonlocal shown
        if label.get_text() != shown or not whole:  # the user has written another
            return False
        ax.apply_aspect()
        room, size = pixels() * 72 / ax.figure.dpi, float(label.get_fontsize())
        letters = max(int(0.95 * room * len(whole) / width_of(whole, size)), 12)
        wrapped = textwrap.fill(whole, letters, break_on_hyphens=False)
        # Only a change in the number of lines moves anything else.
        moved, shown = wrapped.count("\n") != shown.count("\n"), wrapped
        label.set_text(shown)
        return moved

    Fitted(ax, fit)


def _room(ax: Axes) -> Bbox:
    """Return the axes' share of the figure, margins included, in pixels."""
    if (cell := ax.get_subplotspec()) is None:
        return ax.figure.bbox.frozen()
    rows, columns = cell.get_gridspec().get_geometry()
    room = ax.figure.bbox.shrunk(len(cell.colspan) / columns, len(cell.rowspan) / rows)
    return room.translated(ax.figure.bbox.width * cell.colspan.start / columns, 0)


def add_scale_bar(ax: Axes, start: Transform, most: float, unit: str = "") -> None:
    """Draw a bar of a round length, no longer than `most`, from the origin of a transform."""
    power = 10.0 ** math.floor(math.log10(most))
    length = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= most)
    ends: dict[str, Any] = {"marker": "|", "ms": 4, "mew": 0.8, "scalex": False, "scaley": False}
    ax.plot([0, length], [0, 0], c=INK, lw=0.8, zorder=7, gid="scale-bar", transform=start, **ends)
    place: dict[str, Any] = {"xytext": (4, 0), "textcoords": "offset points", "va": "center"}
    text, style = f"{length:g} {unit}".strip(), lettering(size=small_size())
    ax.annotate(text, (length, 0), xycoords=start, zorder=7, bbox=PLATE, **place, **style)


def save(figure: Axes | Figure, path: PathLike, *, dpi: int = 300) -> Path:
    """Write a figure at exactly its size. If a legend or a name juts out, the drawing shrinks.

    PDF and EPS embed their fonts, and an SVG holds its letters as outlines. An image of over 32,767
    pixels in length gets fewer dots per inch, with a warning, as long as its text stays legible.

    Args:
        figure: What a map or plot returned, or a matplotlib `Figure`.
        path: The file. Its suffix is any format that matplotlib writes: `.pdf`, `.svg`, `.eps`,
            `.png`, `.tiff`, `.jpg` and others.
        dpi: The dots per inch of an image, and of the densest layers in the other formats.

    Returns:
        The path.

    Raises:
        InputError: The suffix is unknown, or `figure` is no figure.
        LimitError: The figure is too long for a legible image. Save it as PDF.

    Example:
        >>> import ncdialect as nd
        >>> ax = nd.plot.scaling_plot(nd.distances(nd.simulate_atlas(12, 20)))
        >>> nd.plot.save(ax, "scaling.svg").name
        'scaling.svg'
    """
    if not isinstance(figure, Axes | Figure):
        raise InputError(f"This saves an Axes or a Figure, not a {type(figure).__name__}.")
    whole: Any = figure.figure.figure
    kind, kinds = Path(path).suffix.lower()[1:], whole.canvas.get_supported_filetypes()
    if kind not in kinds:
        raise InputError(f"Cannot tell the format of {path}. End it with .{', .'.join(kinds)}.")
    if kind not in _VECTOR_FORMATS:
        dpi = _dpi_that_opens(max(whole.get_size_inches()), dpi)
    # Journals refuse the default, Type 3, so that is only for fonts that need it.
    families = {family for text in whole.findobj(Text) for family in text.get_fontfamily()}
    fonts = 42 if embeds_as_truetype(families) else 3
    settings: Any = {**_SETTINGS, "pdf.fonttype": fonts, "ps.fonttype": fonts}
    file, engine = io.BytesIO(), whole.get_layout_engine()
    try:
        _fit(whole)
        with matplotlib.rc_context(settings):
            whole.savefig(file, format=kind, dpi=dpi, **_OPTIONS.get(kind, {}))
    finally:
        whole.set_layout_engine(engine or "none")
    return write_atomically(path, file.getvalue())


def _dpi_that_opens(inches: float, dpi: int) -> int:
    most = int(_MOST_PIXELS / inches)
    if dpi <= most:
        return dpi
    reason = f"The figure is {inches:.0f} inches long, and viewers open {_MOST_PIXELS:,} pixels"
    if most * small_size() / 72 < _LEAST_LETTER_PIXELS:
        raise LimitError(f"{reason}: too few for its text. Save it as .pdf or .svg.")
    warn(f"{reason}, so it has {most} dots per inch, not {dpi}. A .pdf keeps every detail.")
    return most


def _fit(figure: Figure) -> None:
    """Lay a figure out until all of it lies on its page, and then hold it still."""
    engine, page = figure.get_layout_engine(), figure.bbox_inches.padded(0.005)
    figure.set_layout_engine("none")
    for attempt in range(_PASSES):
        changed = [fitted.fit() for fitted in figure.findobj(Fitted)]
        if engine and (attempt == 0 or any(changed)):
            engine.execute(figure)
            continue
        drawn = figure.get_tightbbox()
        free = engine is None and all(ax.get_subplotspec() for ax in figure.axes)
        if (
            page.contains(*drawn.min)
            and page.contains(*drawn.max)
            and not (free and _clash(figure))
        ):
            return
        if free:
            engine = ConstrainedLayoutEngine(compress=len(figure.axes) == 1)
            engine.execute(figure)
        else:
            _shrink(figure, drawn)
    warn("The figure is too small for its text. Enlarge it, or lower matplotlib's font.size.")


def _clash(figure: Figure) -> bool:
    """Tell whether one panel, with its legend and notes, runs into another."""
    boxes: list[Any] = list(
        {ax.get_subplotspec(): ax.get_tightbbox() for ax in figure.axes}.values()
    )
    return any(a.overlaps(b) for a, b in combinations(filter(None, boxes), 2))


def _shrink(figure: Figure, drawn: Bbox) -> None:
    """Move the axes in from each edge, by as much as the drawing juts out there."""
    size, places = figure.get_size_inches(), [ax.get_position() for ax in figure.axes]
    before = Bbox.union(places)
    low = before.min + np.maximum(np.subtract(_MARGIN_INCHES, drawn.min), 0) / size
    high = before.max - np.maximum(drawn.max - size + _MARGIN_INCHES, 0) / size
    if (low < high).all():
        for ax, place in zip(figure.axes, places, strict=True):
            ax.set_position(place.transformed(BboxTransform(before, Bbox([low, high]))))
            ax.set_in_layout(True)
