"""Maps and figures. Each function draws on a matplotlib `Axes`, or a new one, and returns it."""

import importlib
from typing import TYPE_CHECKING

from ncdialect.errors import require

require("shapely", "plot")

if TYPE_CHECKING:
    from ncdialect.plot.area_maps import group_map, item_map, mixture_map
    from ncdialect.plot.canvas import save
    from ncdialect.plot.charts import (
        dendrogram,
        geography_plot,
        heat_map,
        scaling_plot,
        unrooted_tree,
    )
    from ncdialect.plot.geojson import write_geojson
    from ncdialect.plot.line_maps import beam_map, border_map, network_map
    from ncdialect.plot.palette import group_colours
    from ncdialect.plot.sheet import mark_position
    from ncdialect.plot.value_maps import (
        continuum_map,
        reference_map,
        sound_map,
        stability_map,
        value_map,
    )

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
    "mark_position",
    "mixture_map",
    "network_map",
    "reference_map",
    "save",
    "scaling_plot",
    "sound_map",
    "stability_map",
    "unrooted_tree",
    "value_map",
    "write_geojson",
]

# Those that need no matplotlib come first: the report uses them, and is quicker without it.
_PLAIN_MODULES = ("palette", "geojson")
_DRAWING_MODULES = ("canvas", "sheet", "area_maps", "value_maps", "line_maps", "charts")

if not TYPE_CHECKING:

    def __getattr__(name):
        for module in (*_PLAIN_MODULES, *_DRAWING_MODULES) if name in __all__ else ():
            if module in _DRAWING_MODULES:
                require("matplotlib", "plot")
            if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
