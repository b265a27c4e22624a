"""The distance engine, its size cache, and checks of a compressor."""

from ncdialect.engine.engine import DistanceEngine
from ncdialect.engine.formula import ncd_from_sizes

__all__ = ["DistanceEngine", "ncd_from_sizes"]
