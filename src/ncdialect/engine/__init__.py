"""The distance engine, its size cache, and checks of a compressor."""

from ncdialect.engine.engine import DistanceEngine
from ncdialect.engine.formula import ncd_from_sizes
from ncdialect.engine.rectangle import DistanceRectangle

__all__ = ["DistanceEngine", "DistanceRectangle", "ncd_from_sizes"]
