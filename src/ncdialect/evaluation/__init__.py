"""Other methods, scores with and without a gold standard, and explanations."""

from ncdialect.evaluation.baselines import (
    levenshtein,
    pmi_levenshtein,
    relative_identity,
    tokenised_levenshtein,
    weighted_identity,
)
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
from ncdialect.evaluation.group_explanation import GroupExplanation, explain_group, explain_groups
from ncdialect.evaluation.item_explanation import ItemAlignment, explain_item
from ncdialect.evaluation.pair_explanation import PairExplanation, explain_pair
from ncdialect.evaluation.reliability import SplitHalf, cronbach_alpha, split_half
from ncdialect.evaluation.significance import MantelTest, mantel

__all__ = [
    "Agreement",
    "Comparison",
    "DataCheck",
    "GeographyScores",
    "GroupExplanation",
    "ItemAlignment",
    "MantelTest",
    "PairExplanation",
    "SplitHalf",
    "Trial",
    "bootstrap",
    "bootstrap_matrices",
    "check_data",
    "compare",
    "cronbach_alpha",
    "expert_agreement",
    "explain_group",
    "explain_groups",
    "explain_item",
    "explain_pair",
    "geographic_correlation",
    "geographic_distances",
    "levenshtein",
    "local_incoherence",
    "mantel",
    "pmi_levenshtein",
    "relative_identity",
    "score_geography",
    "split_half",
    "tokenised_levenshtein",
    "weighted_identity",
]
