"""Levenshtein distance and the field's other methods."""

from ncdialect.measures.baselines.methods import (
    cosine_delta,
    levenshtein,
    pmi_levenshtein,
    relative_identity,
    tokenised_levenshtein,
    weighted_identity,
)

__all__ = [
    "cosine_delta",
    "levenshtein",
    "pmi_levenshtein",
    "relative_identity",
    "tokenised_levenshtein",
    "weighted_identity",
]
