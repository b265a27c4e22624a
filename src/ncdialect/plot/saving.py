"""Writing a figure to a file, at its own size and with nothing cut off."""

import io
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransform

from ncdialect._util.files import PathLike, write_atomically
from ncdialect.errors import InputError, LimitError, warn
from ncdialect.plot.canvas import Fitted
from ncdialect.plot.lettering import embeds_as_truetype, small_size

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
        if page.contains(*drawn.min) and page.contains(*drawn.max):
            return
        if engine is None and all(ax.get_subplotspec() for ax in figure.axes):
            engine = ConstrainedLayoutEngine(compress=True)
            engine.execute(figure)
        else:
            _shrink(figure, drawn)
    warn("The figure is too small for its text. Enlarge it, or lower matplotlib's font.size.")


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
