"""Trees, groups, stability and scaling. This package knows only matrices."""

from ncdialect.clustering.cuts import CutScores, score_cuts, suggest_groups
from ncdialect.clustering.groups import cophenetic_correlation, silhouettes, typical_sites
from ncdialect.clustering.linkage import CLUSTER_METHODS, cluster
from ncdialect.clustering.majority import consensus
from ncdialect.clustering.mixtures import Mixtures
from ncdialect.clustering.quartets import QuartetTree, quartet_tree
from ncdialect.clustering.scaling import Scaling, scale
from ncdialect.clustering.stability import (
    CoMembership,
    Stability,
    assess_stability,
    noisy_clustering,
)
from ncdialect.clustering.text import to_nexus
from ncdialect.clustering.tree import Cut, Tree
from ncdialect.clustering.unrooted import neighbour_joining

__all__ = [
    "CLUSTER_METHODS",
    "CoMembership",
    "Cut",
    "CutScores",
    "Mixtures",
    "QuartetTree",
    "Scaling",
    "Stability",
    "Tree",
    "assess_stability",
    "cluster",
    "consensus",
    "cophenetic_correlation",
    "neighbour_joining",
    "noisy_clustering",
    "quartet_tree",
    "scale",
    "score_cuts",
    "silhouettes",
    "suggest_groups",
    "to_nexus",
    "typical_sites",
]
