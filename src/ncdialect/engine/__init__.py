"""The distance engine, its size cache, and checks of a compressor."""

from ncdialect.engine.audit import Audit, audit
from ncdialect.engine.axioms import MetricCheck, check_metric
from ncdialect.engine.engine import DistanceEngine
from ncdialect.engine.formula import ncd_from_sizes
from ncdialect.engine.rectangle import DistanceRectangle

__all__ = [
    "Audit",
    "DistanceEngine",
    "DistanceRectangle",
    "MetricCheck",
    "audit",
    "check_metric",
    "ncd_from_sizes",
]
