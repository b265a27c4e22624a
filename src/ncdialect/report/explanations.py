"""What sets apart each group of each cut that the page offers."""

from collections.abc import Mapping, Sequence
from typing import Any

from ncdialect.analysis import Analysis

_ROWS_PER_GROUP = 6
_MOST_EXPLAINED = 50
"""Of a finer cut, only the largest groups are explained."""


def explanations_of(analysis: Analysis, counts: Sequence[int], forms: bool) -> dict[int, Any]:
    """Return the rows of each group's tables, by its node in the tree. Cuts share most nodes."""
    if analysis.texts and not forms:
        return {}
    tree = analysis.tree
    by_size = (sorted(tree.tops(count), key=lambda top: -tree.sizes[top]) for count in counts)
    nodes = sorted({top for tops in by_size for top in tops[:_MOST_EXPLAINED]} - {tree.root})
    explained = analysis.explain(list(map(tree.members, nodes)), _ROWS_PER_GROUP)
    # The code of a category is no sound.
    sounds = forms and not (analysis.atlas and analysis.atlas.notation.name == "categorical")
    return {
        node: {
            "words": [_word_row(row, forms) for row in own.words],
            "sounds": [[r.inside, r.outside, r.words, r.items] for r in own.sounds if sounds],
        }
        for node, own in zip(nodes, explained, strict=False)
    }


def _word_row(row: Any, forms: bool) -> list[object]:
    sides = [_side(row.inside), _side(row.outside)] if forms else []
    return [row.item, *sides, f"{row.score:.2f}".replace("-", "−")]


def _side(usage: Mapping[str, float] | float) -> object:
    """Write a word's commonest forms with their shares, or its rate in running texts."""
    if isinstance(usage, Mapping):
        return [(form, f"{share:.0%}") for form, share in usage.items()]
    return f"{usage:.1f}"
