"""Measure how far apart dialects are by compression."""

# Each package lists its own public names.
# ruff: noqa: F403

import importlib as _importlib
import typing as _typing

from ncdialect.atlas import Atlas as Atlas
from ncdialect.axioms import MetricCheck as MetricCheck
from ncdialect.clustering import *
from ncdialect.compressors import *
from ncdialect.datasets import simulate_atlas as simulate_atlas
from ncdialect.engine import *
from ncdialect.errors import *
from ncdialect.evaluation import *
from ncdialect.generators import *
from ncdialect.geometry import Outline as Outline
from ncdialect.io import *
from ncdialect.matrix import DistanceMatrix as DistanceMatrix
from ncdialect.phonetics import *
from ncdialect.pipeline import Model as Model
from ncdialect.pipeline import distances as distances
from ncdialect.pipeline import fit as fit
from ncdialect.pipeline import load_model as load_model
from ncdialect.report import *
from ncdialect.tables import Table as Table
from ncdialect.texts import Texts as Texts
from ncdialect.version import __version__ as __version__

if _typing.TYPE_CHECKING:
    from ncdialect import plot as plot
else:

    def __getattr__(name):
        """Load `plot`, and so matplotlib, on first use."""
        if name == "plot":
            return _importlib.import_module("ncdialect.plot")
        raise AttributeError(f"module 'ncdialect' has no attribute {name!r}")
