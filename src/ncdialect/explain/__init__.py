"""Why sites differ: for a pair, a group or an item."""

from ncdialect.explain.groups import GroupExplanation, explain_group, explain_groups
from ncdialect.explain.items import ItemAlignment, explain_item
from ncdialect.explain.pairs import PairExplanation, explain_pair

__all__ = [
    "GroupExplanation",
    "ItemAlignment",
    "PairExplanation",
    "explain_group",
    "explain_groups",
    "explain_item",
    "explain_pair",
]
