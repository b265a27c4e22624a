"""A whole analysis in one call: what `ncdialect analyse` computes."""

from ncdialect.analysis.result import Analysis
from ncdialect.analysis.running import Data as Data
from ncdialect.analysis.running import analyse, borders, mixtures
from ncdialect.analysis.sharpness import Borders

__all__ = ["Analysis", "Borders", "analyse", "borders", "mixtures"]
