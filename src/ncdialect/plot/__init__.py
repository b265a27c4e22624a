"""Maps and figures. Each function draws on a matplotlib `Axes`, or a new one, and returns it."""

# ruff: noqa: E402

from ncdialect.errors import require

for _module in "matplotlib", "shapely":
    require(_module, "plot")

from ncdialect.plot.area_maps import (
    continuum_map,
    group_map,
    item_map,
    reference_map,
    stability_map,
)
from ncdialect.plot.canvas import save
from ncdialect.plot.charts import geography_plot, heat_map, scaling_plot
from ncdialect.plot.geojson import write_geojson
from ncdialect.plot.line_maps import beam_map, border_map, network_map
from ncdialect.plot.palette import group_colours
from ncdialect.plot.trees import dendrogram, unrooted_tree

__all__ = [
    "beam_map",
    "border_map",
    "continuum_map",
    "dendrogram",
    "geography_plot",
    "group_colours",
    "group_map",
    "heat_map",
    "item_map",
    "network_map",
    "reference_map",
    "save",
    "scaling_plot",
    "stability_map",
    "unrooted_tree",
    "write_geojson",
]
