"""Scores with and without a gold standard, reliability, the bootstrap and comparison."""

from ncdialect.evaluation.comparison import Comparison, Trial, compare
from ncdialect.evaluation.data_check import DataCheck, check_data
from ncdialect.evaluation.experts import Agreement, expert_agreement
from ncdialect.evaluation.geography import (
    GeographyScores,
    geographic_correlation,
    geographic_distances,
    geographic_residuals,
    local_incoherence,
    score_geography,
)
from ncdialect.evaluation.long_tables import LongTable, item_distances, pair_table
from ncdialect.evaluation.resampling import (
    SplitHalf,
    bootstrap,
    bootstrap_matrices,
    cronbach_alpha,
    split_half,
)
from ncdialect.evaluation.significance import AttributeEffect, MantelTest, attribute_effects, mantel

__all__ = [
    "Agreement",
    "AttributeEffect",
    "Comparison",
    "DataCheck",
    "GeographyScores",
    "LongTable",
    "MantelTest",
    "SplitHalf",
    "Trial",
    "attribute_effects",
    "bootstrap",
    "bootstrap_matrices",
    "check_data",
    "compare",
    "cronbach_alpha",
    "expert_agreement",
    "geographic_correlation",
    "geographic_distances",
    "geographic_residuals",
    "item_distances",
    "local_incoherence",
    "mantel",
    "pair_table",
    "score_geography",
    "split_half",
]
