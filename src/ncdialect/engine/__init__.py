"""The distance engine, its size cache, and checks of a compressor."""

from ncdialect.engine.audit import Audit, audit
from ncdialect.engine.engine import DistanceEngine
from ncdialect.engine.formula import ncd_from_sizes
from ncdialect.engine.rectangle import DistanceRectangle

__all__ = [
    "Audit",
    "DistanceEngine",
    "DistanceRectangle",
    "audit",
    "ncd_from_sizes",
]
