"""Trees as text for people: a drawing, and nested brackets."""

import re
from decimal import ROUND_DOWN, Context, Decimal

import numpy as np

from ncdialect._util.tables import format_cell, printable
from ncdialect.clustering.export import quoted
from ncdialect.clustering.nodes import Nodes, nested

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
STROKES = " ───│┘└┴│┐┌┬│┤├┼"
"""The character for each sum of directions."""
ASCII_STROKES = " ---|+++|+++|+++"


def drawing(tree: Nodes, width: int, strokes: str = STROKES) -> str:
    """Draw a tree to scale. A line gives the height of the join that its branch starts from."""
    heights, supports = [""] * len(tree), [""] * len(tree)
    for node in tree.joins:
        for child in tree.children[node][1:]:
            heights[tree.starts[child]] = format_cell(float(tree.heights[node]))
            if tree.support is not None and node != tree.root:
                supports[tree.starts[child]] = f"{tree.support[node]:.0%}"
    margins = [f"{height:<10}" for height in ["height", *heights]]
    if tree.support is not None:
        margins = [f"{m}{s:>7}  " for m, s in zip(margins, ["support", *supports], strict=True)]
    rows = zip(margins[1:], _branches(tree, width, strokes), tree.order, strict=True)
    lines = [f"{margin}{branches} {printable(site)}" for margin, branches, site in rows]
    return "\n".join([margins[0].rstrip(), *lines])


def _branches(tree: Nodes, width: int, strokes: str) -> list[str]:
    columns = np.rint(tree.depths / (tree.depths.max() or 1) * (width - 2)).astype(int)
    columns[: len(tree)] += 1
    grid = np.zeros((len(tree), width), np.uint8)
    for node in tree.joins:
        left, top, bottom = columns[node], tree.starts[node], tree.starts[tree.children[node][-1]]
        grid[top:bottom, left] |= _DOWN
        grid[top + 1 : bottom + 1, left] |= _UP
        for child in tree.children[node]:
            grid[tree.starts[child], left : columns[child]] |= _RIGHT
            grid[tree.starts[child], left + 1 : columns[child] + 1] |= _LEFT
    return ["".join(row).rstrip() for row in np.array(list(strokes))[grid].tolist()]


def brackets(tree: Nodes, tops: list[int], digits: int) -> str:
    """Write a line for each top node. A lone site gets the height at which it joins the rest."""
    parents = {child: node for node in tree.joins for child in tree.children[node]}

    def opening(node: int) -> str:
        return f"[{_cut_short(tree.heights[node], digits)} "

    def closing(node: int) -> str:
        return _name(tree.labels[node]) if node < len(tree) else "]"

    return "\n".join(
        f"{opening(parents[top])}{closing(top)}]"
        if top < len(tree)
        else nested(tree, top, opening, ", ", closing)
        for top in tops
    )


def _cut_short(height: float, digits: int) -> str:
    """Keep so many decimals, or more where they would all be 0."""
    exact = Decimal(f"{height:.12f}")
    last = min(-digits, exact.adjusted()) if exact else -digits
    return f"{exact.quantize(Decimal(1).scaleb(last), ROUND_DOWN, Context(prec=400)):f}"


def _name(label: str) -> str:
    return printable(quoted(label) if re.search(r"[\[\],']", label) else label)
