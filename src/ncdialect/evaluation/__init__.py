"""Scores with and without a gold standard, reliability, the bootstrap and comparison."""

from ncdialect.evaluation.bootstrap import bootstrap, bootstrap_matrices
from ncdialect.evaluation.comparison import compare
from ncdialect.evaluation.comparison_table import Comparison, Trial
from ncdialect.evaluation.data_check import DataCheck, check_data
from ncdialect.evaluation.experts import Agreement, expert_agreement
from ncdialect.evaluation.geography import (
    GeographyScores,
    geographic_correlation,
    geographic_distances,
    local_incoherence,
    score_geography,
)
from ncdialect.evaluation.reliability import SplitHalf, cronbach_alpha, split_half
from ncdialect.evaluation.significance import MantelTest, mantel

__all__ = [
    "Agreement",
    "Comparison",
    "DataCheck",
    "GeographyScores",
    "MantelTest",
    "SplitHalf",
    "Trial",
    "bootstrap",
    "bootstrap_matrices",
    "check_data",
    "compare",
    "cronbach_alpha",
    "expert_agreement",
    "geographic_correlation",
    "geographic_distances",
    "local_incoherence",
    "mantel",
    "score_geography",
    "split_half",
]
