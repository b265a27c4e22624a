"""The report's figures, as SVG images."""

import base64
import warnings
from collections.abc import Callable
from typing import Any

import attrs
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ncdialect import plot
from ncdialect.analysis import Analysis
from ncdialect.clustering import Scaling, Stability
from ncdialect.plot import canvas
from ncdialect.plot.areas import Located, areas_of
from ncdialect.plot.charts import CHART_SIZE, heat_map_size
from ncdialect.plot.sheet import map_size
from ncdialect.plot.trees import dendrogram_size

_DPI = 200
_TREE_ROWS_ON_A_SCREEN = 60
_MOST_TREE_ROWS = 1000


@attrs.frozen
class Picture:
    name: str
    caption: str
    source: str
    """A data URL."""


def picture(
    name: str,
    caption: str,
    size: canvas.Size,
    draw: Callable[..., Axes],
    *data: Any,
    **options: Any,
) -> Picture:
    """Draw a figure apart from pyplot and the user's own style."""
    with matplotlib.style.context("default"), warnings.catch_warnings():
        # The text stays text, so the browser supplies any letters that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        ax = draw(*data, ax=Figure(size, layout="compressed").add_subplot(), **options)
        svg = canvas.rendered(ax, "svg", _DPI, {"svg.fonttype": "none"})
    return Picture(name, caption, "data:image/svg+xml;base64," + base64.b64encode(svg).decode())


def map_picture(
    name: str, caption: str, draw: Callable[..., Axes], atlas: Located, *data: Any
) -> Picture:
    return picture(name, caption, map_size(atlas), draw, atlas, *data)


def maps(
    atlas: Located, analysis: Analysis, scaling: Scaling, stability: Stability | None
) -> list[Picture]:
    """Return the maps of sites that have coordinates."""
    wanted: list[tuple[str, str, Callable[..., Axes], object]] = [
        (
            "groups",
            f"The tree cut into {analysis.group_count} groups.",
            plot.group_map,
            analysis.groups,
        ),
        (
            "continuum",
            "The continuum: similar dialects have similar colours.",
            plot.continuum_map,
            scaling,
        ),
        (
            "borders",
            "Borders: the heavier the edge, the more two neighbours differ.",
            plot.border_map,
            analysis.matrix,
        ),
        ("beams", "Beams between the most similar sites.", plot.beam_map, analysis.matrix),
    ]
    if not len(areas_of(atlas).neighbours):
        del wanted[2:]
    if stability is not None:
        caption = "Stability: dark sites often change group when the data are disturbed."
        wanted.append(("stability", caption, plot.stability_map, stability))
    return [map_picture(name, caption, draw, atlas, data) for name, caption, draw, data in wanted]


def scaling_picture(analysis: Analysis) -> Picture:
    caption = "Multidimensional scaling: the nearer two sites, the more alike they are."
    return picture(
        "scaling", caption, CHART_SIZE, plot.scaling_plot, analysis.matrix, analysis.groups
    )


def heat_picture(analysis: Analysis) -> Picture:
    caption, size = "Every distance, in the order of the tree.", heat_map_size(len(analysis.matrix))
    return picture(
        "heat-map", caption, size, plot.heat_map, analysis.matrix, analysis.tree, analysis.groups
    )


def trees(analysis: Analysis, stability: Stability | None) -> list[Picture]:
    """Return a tree that fits a screen, and a tall one with names if that has no room for them."""
    tree = analysis.tree if stability is None else stability.tree
    wanted = [("tree", "The tree and its groups.", len(tree) <= _TREE_ROWS_ON_A_SCREEN)]
    if _TREE_ROWS_ON_A_SCREEN < len(tree) <= _MOST_TREE_ROWS:
        wanted.append(("tree-with-names", "The tree with every site named.", True))
    return [
        picture(
            name,
            caption,
            dendrogram_size(tree, named),
            plot.dendrogram,
            tree,
            analysis.groups,
            labels=named,
        )
        for name, caption, named in wanted
    ]
