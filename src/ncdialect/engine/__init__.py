"""The distance engine, its size cache, and checks of a compressor."""

from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.engine.audit import Audit, audit
from ncdialect.engine.engine import DistanceEngine, Sizes
from ncdialect.engine.formula import FormulaLike, ncd_from_sizes

__all__ = [
    "Audit",
    "DistanceEngine",
    "DistanceRectangle",
    "FormulaLike",
    "Sizes",
    "audit",
    "ncd_from_sizes",
]
