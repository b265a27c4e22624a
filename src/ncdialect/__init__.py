"""Measure how far apart dialects are by compression."""

# Each package lists its own public names.
# ruff: noqa: F403

import importlib as _importlib
import typing as _typing

from ncdialect._util.tables import Table as Table
from ncdialect._util.version import __version__ as __version__
from ncdialect.aligned import AlignedGenerator as AlignedGenerator
from ncdialect.baselines.delta import cosine_delta as cosine_delta
from ncdialect.clustering import *
from ncdialect.compressors import *
from ncdialect.data.atlas import Atlas as Atlas
from ncdialect.data.axioms import MetricCheck as MetricCheck
from ncdialect.data.geometry import Outline as Outline
from ncdialect.data.matrix import DistanceMatrix as DistanceMatrix
from ncdialect.data.saved import Saveable as Saveable
from ncdialect.data.saved import Saved as Saved
from ncdialect.data.site_map import SiteMap as SiteMap
from ncdialect.data.texts import Texts as Texts
from ncdialect.data.transcripts import TRANSCRIPTION_MARKS as TRANSCRIPTION_MARKS
from ncdialect.data.transcripts import Transcripts as Transcripts
from ncdialect.datasets import simulate_atlas as simulate_atlas
from ncdialect.engine import *
from ncdialect.errors import *
from ncdialect.generators import *
from ncdialect.io import *
from ncdialect.phonetics import *
from ncdialect.pipeline import Model as Model
from ncdialect.pipeline import distances as distances
from ncdialect.pipeline import fit as fit
from ncdialect.pipeline import load_model as load_model
from ncdialect.prose import ProfileGenerator as ProfileGenerator
from ncdialect.prose import simulate_texts as simulate_texts

if _typing.TYPE_CHECKING:
    from ncdialect import plot as plot
    from ncdialect.baselines import *
    from ncdialect.evaluation import *
    from ncdialect.explain import *
    from ncdialect.report import *
else:
    # What the main job does not need loads on first use, to keep the import quick.

    def _late_names():
        packages = "baselines", "evaluation", "explain", "report"
        late = [_importlib.import_module(f"ncdialect.{name}") for name in packages]
        return {name: getattr(module, name) for module in late for name in module.__all__}

    def __getattr__(name):
        if name == "plot":
            return _importlib.import_module("ncdialect.plot")
        if not name.startswith("_") or name == "__all__":
            globals().update(_late_names())
        if name == "__all__":
            modules = type(_typing)
            return [n for n, v in globals().items() if n[0] != "_" and not isinstance(v, modules)]
        if name not in globals():
            raise AttributeError(f"module 'ncdialect' has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return sorted({*_late_names(), *globals()})
