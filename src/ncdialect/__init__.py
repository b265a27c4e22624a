"""Measure how far apart dialects are by compression."""

# A star takes the names in that package's `__all__`, which is the one list of them.
# ruff: noqa: F403
# isort: skip_file

import importlib as _importlib
import typing as _typing

from ncdialect._util.tables import Table as Table
from ncdialect._util.version import __version__ as __version__
from ncdialect.methods.aligned import AlignedGenerator as AlignedGenerator
from ncdialect.compressors import *
from ncdialect.data.atlas import Atlas as Atlas
from ncdialect.data.axioms import MetricCheck as MetricCheck
from ncdialect.data.site_map import Outline as Outline
from ncdialect.data.matrix import DistanceMatrix as DistanceMatrix
from ncdialect.compressors.protocols import Saveable as Saveable, Saved as Saved
from ncdialect.data.site_map import SiteMap as SiteMap
from ncdialect.data.texts import Texts as Texts
from ncdialect.data.transcripts import (
    TRANSCRIPTION_MARKS as TRANSCRIPTION_MARKS,
    Transcripts as Transcripts,
)
from ncdialect.datasets import simulate_atlas as simulate_atlas, simulate_texts as simulate_texts
from ncdialect.engine import *
from ncdialect.errors import *
from ncdialect.generators import *
from ncdialect.io import *
from ncdialect.phonetics import *
from ncdialect.measures.compression import (
    Model as Model,
    distances as distances,
    fit as fit,
    load_model as load_model,
)
from ncdialect.methods.prose import ProfileGenerator as ProfileGenerator

# What the main job does not need loads on first use, to keep the import quick.
if _typing.TYPE_CHECKING:
    from ncdialect import plot as plot
    from ncdialect.analysis import *
    from ncdialect.measures.baselines import *
    from ncdialect.clustering import *
    from ncdialect.evaluation import *
    from ncdialect.explain import *
    from ncdialect.measures.fitting import *
    from ncdialect.identify import *
    from ncdialect.report import *
else:
    _LATE = (
        "clustering",
        "measures.baselines",
        "measures.fitting",
        "identify",
        "evaluation",
        "explain",
        "analysis",
        "report",
    )

    def __getattr__(name):
        if name == "plot":
            return _importlib.import_module("ncdialect.plot")
        for package in _LATE if not name.startswith("_") or name == "__all__" else ():
            module = _importlib.import_module(f"ncdialect.{package}")
            globals().update({own: getattr(module, own) for own in module.__all__})
            if name in globals():
                return globals()[name]
        if name == "__all__":
            modules = type(_typing)
            return [n for n, v in globals().items() if n[0] != "_" and not isinstance(v, modules)]
        raise AttributeError(f"module 'ncdialect' has no attribute {name!r}")

    def __dir__():
        return sorted({*__getattr__("__all__"), *globals(), "plot"})
