"""What every figure shares: its axes, its lettering, its keys, and saving it."""

import io
import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from ncdialect._util.files import PathLike, write_atomically
from ncdialect._util.tables import printable
from ncdialect.errors import InputError
from ncdialect.plot.fonts import embeds_as_truetype, font
from ncdialect.plot.palette import INK, Groups
from ncdialect.plot.projection import round_length

Size = tuple[float, float]
"""Width and height in inches."""

PAGE_WIDTH = 7.0
FORMATS = ("png", "svg", "pdf")
TEXT_SIZE = 8
SMALL_SIZE = 7
_OWN_FIGURE = "ncdialect-figure"
_LEGEND_ROWS = 24
_LEGEND_ROW_INCHES = 0.21
_LEAST_SHARE_BESIDE_LEGEND = 0.55
_LONGEST_NAME = 48
_SAVING: Any = {
    "svg.fonttype": "path",  # the reader may lack the fonts
    "svg.hashsalt": "ncdialect",
    "svg.image_inline": True,
}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(figure: Axes | Figure, path: PathLike, *, dpi: int = 300) -> Path:
    """Write a figure, cropped. A PDF embeds its fonts, and an SVG holds its letters as outlines.

    Args:
        figure: What a map or plot returned, or a matplotlib `Figure`.
        path: The file, which ends in `.png`, `.svg` or `.pdf`.
        dpi: The dots per inch of a PNG, and of the densest layers in the other formats.

    Returns:
        The path.

    Raises:
        InputError: The suffix is another, or `figure` is no figure.

    Example:
        >>> import ncdialect as nd
        >>> ax = nd.plot.scaling_plot(nd.distances(nd.simulate_atlas(12, 20)))
        >>> nd.plot.save(ax, "scaling.svg").name
        'scaling.svg'
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End it with .png, .svg or .pdf.")
    return write_atomically(path, _rendered(figure, kind, dpi))


def _rendered(figure: Axes | Figure, kind: str, dpi: int) -> bytes:
    """Return the bytes of a figure's file. The same figure gives the same bytes."""
    if not isinstance(figure, Axes | Figure):
        raise InputError(f"This saves an Axes or a Figure, not a {type(figure).__name__}.")
    whole: Any = figure.figure.figure
    file = io.BytesIO()
    saving = dict(_SAVING)
    if kind == "pdf":
        # Journals refuse the default, Type 3, so that is only for fonts that need it.
        families = {family for text in whole.findobj(Text) for family in text.get_fontfamily()}
        saving["pdf.fonttype"] = 42 if embeds_as_truetype(families) else 3
    with matplotlib.rc_context(saving):
        whole.savefig(file, format=kind, dpi=dpi, bbox_inches="tight", metadata=_NO_DATE.get(kind))
    return file.getvalue()


def axes(ax: Axes | None, size: Size) -> Axes:
    """Return the caller's axes, or those of a new figure."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(figsize=size, layout="compressed", gid=_OWN_FIGURE).add_subplot()
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    return ax


def lettering(size: float = TEXT_SIZE, colour: str = INK, text: str = "") -> dict[str, Any]:
    """Return the keywords that draw `text` as it is typed, dollars and all."""
    return {
        "fontproperties": font(size, text),
        "color": colour,
        "parse_math": False,
        "usetex": False,
    }


def display_name(name: object) -> str:
    """Return a name on one line, and cut short if it would crowd out the figure."""
    text = printable(str(name))
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def with_site_count(name: object, sites: int, remark: str = "") -> str:
    """Return a legend's text for something that some sites have."""
    text = display_name(name)
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        text = f"\u200e{text}\u200e"  # or the count would run from right to left too
    return f"{text}{remark} ({sites} site{'' if sites == 1 else 's'})"


def add_legend(
    ax: Axes,
    entries: list[tuple[Any, str]],
    title: str,
    left: bool = False,
    rows: int = _LEGEND_ROWS,
) -> None:
    """Put a legend of (sample, text) beside the axes, where it covers nothing."""
    if len(entries) > 2 * rows:
        kept = entries[: 2 * rows - 1]
        entries = [*kept, (Patch(visible=False), f"and {len(entries) - len(kept)} more")]
    inches = ax.figure.bbox.width / ax.figure.dpi, ax.figure.bbox.height / ax.figure.dpi
    own = ax.figure.get_gid() == _OWN_FIGURE
    if own and rows == _LEGEND_ROWS:
        rows = max(8, int((inches[1] - 0.6) / _LEGEND_ROW_INCHES))
    legend = ax.legend(
        [sample for sample, _ in entries],
        [text for _, text in entries],
        title=title,
        loc="upper right" if left else "upper left",
        bbox_to_anchor=(0 if left else 1, 1),
        ncols=-(-len(entries) // rows),
        alignment="left",
        frameon=False,
        prop=font(TEXT_SIZE),
        handlelength=1.8,
        handleheight=1.3,
    )
    for text in legend.get_title(), *legend.get_texts():
        text.update(lettering(text=text.get_text()))
    legend.get_title().set_fontweight("bold")
    if own and isinstance(ax.figure, Figure):
        # A wide legend makes the figure wider, rather than the drawing small.
        width = legend.get_window_extent().width / ax.figure.dpi
        ax.figure.set_figwidth(max(inches[0], width + _LEAST_SHARE_BESIDE_LEGEND * inches[0]))


def group_entries(groups: Groups, samples: Mapping[Hashable, Any]) -> list[tuple[Any, str]]:
    """Return a legend's entry for each group that has a site."""
    sizes = Counter(groups.values())
    return [
        (samples[group], with_site_count(group, sizes[group])) for group in samples if sizes[group]
    ]


def add_colour_bar(
    ax: Axes,
    scale: ScalarMappable,
    title: str,
    bottom: float = 0.2,
    height: float = 0.6,
    **options: Any,
) -> None:
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, bottom, 0.025, height)), **options)
    bar.set_label(title, **lettering(text=title))
    bar.ax.tick_params(labelsize=SMALL_SIZE, width=0.5, length=2.5)
    bar.ax.spines[:].set_linewidth(0.5)


def style_chart(ax: Axes, across: str, up: str) -> None:
    """Title the two axes, and drop the rest of the frame."""
    ax.set_xlabel(across, **lettering())
    ax.set_ylabel(up, **lettering())
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_linewidth(0.6)
    ax.tick_params(labelsize=SMALL_SIZE, width=0.6, length=3)


def style_bare(ax: Axes) -> None:
    """Keep shapes true, and show no frame. Unlike `axis("off")`, this keeps the axis titles."""
    ax.set(xticks=[], yticks=[], aspect="equal", frame_on=False)


def add_scale_bar(ax: Axes, start: tuple[float, float], most: float, unit: str = "") -> None:
    """Draw a bar of a round length, no longer than `most`."""
    (x, y), length = start, round_length(most)
    ends: dict[str, Any] = {"marker": "|", "markersize": 4, "markeredgewidth": 0.8}
    ax.plot([x, x + length], [y, y], color=INK, linewidth=0.8, zorder=7, gid="scale-bar", **ends)
    ax.annotate(
        f"{length:g} {unit}".strip(),
        (x + length, y),
        (4, 0),
        textcoords="offset points",
        va="center",
        zorder=7,
        bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1},
        **lettering(SMALL_SIZE),
    )
