"""Other methods, scores with and without a gold standard, and explanations."""

from ncdialect.evaluation.baselines import (
    levenshtein,
    pmi_levenshtein,
    relative_identity,
    tokenised_levenshtein,
    weighted_identity,
)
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
from ncdialect.evaluation.significance import MantelTest, mantel

__all__ = [
    "Agreement",
    "DataCheck",
    "GeographyScores",
    "GroupExplanation",
    "MantelTest",
    "check_data",
    "expert_agreement",
    "explain_group",
    "explain_groups",
    "geographic_correlation",
    "geographic_distances",
    "levenshtein",
    "local_incoherence",
    "mantel",
    "pmi_levenshtein",
    "relative_identity",
    "score_geography",
    "tokenised_levenshtein",
    "weighted_identity",
]
