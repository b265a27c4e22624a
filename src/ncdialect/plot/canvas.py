"""What every figure shares: its axes, and its legend, colour bar, scale bar and captions."""

import textwrap
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from ncdialect.errors import InputError
from ncdialect.plot.geometry import round_length
from ncdialect.plot.lettering import font, lettering, small_size, width_of, with_site_count
from ncdialect.plot.palette import INK, Groups

Size = tuple[float, float]
"""Width and height in inches."""
Entries = list[tuple[Any, str]]
"""The samples and texts of a legend."""

PAGE_WIDTH = 7.0
PLATE = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0}
_MOST_ENTRIES = 48
_WIDEST_LEGEND_BESIDE = 0.36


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


def axes(ax: Axes | None, size: Size) -> Axes:
    """Return the caller's axes, or those of a new figure."""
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


def group_entries(groups: Groups, samples: Mapping[Hashable, Any]) -> Entries:
    """Return a legend's entry for each group that has a site."""
    sizes = Counter(groups.values())
    return [
        (samples[group], with_site_count(group, sizes[group])) for group in samples if sizes[group]
    ]


def add_colour_bar(
    ax: Axes,
    scale: ScalarMappable,
    title: str,
    span: tuple[float, float] = (0.2, 0.6),
    **options: Any,
) -> None:
    """Put a colour bar beside the axes. `span` is its bottom and height, as shares of theirs."""
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, span[0], 0.03, span[1])), **options)
    bar.set_label(title, **lettering(title))
    bar.ax.tick_params(labelsize=small_size(), width=0.5, length=2.5)
    bar.ax.spines[:].set_linewidth(0.5)
    _keep_wrapped(ax, bar.ax.yaxis.label, lambda: ax.bbox.height)


def add_caption(ax: Axes, text: str, **style: Any) -> None:
    """Write the title of the horizontal axis, in as many lines as the axes need."""
    ax.set_xlabel(text, **(lettering(text) | style))
    _keep_wrapped(ax, ax.xaxis.label, lambda: max(ax.bbox.width, 0.5 * _room(ax).width))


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
    return ax.figure.bbox.shrunk(len(cell.colspan) / columns, len(cell.rowspan) / rows)


def style_chart(ax: Axes, across: str, up: str) -> None:
    """Title the two axes, and drop the rest of the frame."""
    add_caption(ax, across)
    ax.set_ylabel(up, **lettering())
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_linewidth(0.6)
    ax.tick_params(labelsize=small_size(), width=0.6, length=3)


def style_bare(ax: Axes) -> None:
    """Show no frame. Unlike `axis("off")`, this keeps the axis titles."""
    ax.set(xticks=[], yticks=[], frame_on=False)


def add_scale_bar(ax: Axes, start: Transform, most: float, unit: str = "") -> None:
    """Draw a bar of a round length, no longer than `most`, from the origin of a transform."""
    length = round_length(most)
    ends: dict[str, Any] = {"marker": "|", "ms": 4, "mew": 0.8, "scalex": False, "scaley": False}
    ax.plot([0, length], [0, 0], c=INK, lw=0.8, zorder=7, gid="scale-bar", transform=start, **ends)
    place: dict[str, Any] = {"xytext": (4, 0), "textcoords": "offset points", "va": "center"}
    text, style = f"{length:g} {unit}".strip(), lettering(size=small_size())
    ax.annotate(text, (length, 0), xycoords=start, zorder=7, bbox=PLATE, **place, **style)
