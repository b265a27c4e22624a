"""Trees as text: a drawing, nested brackets, and Newick. Distances as Nexus."""

import re
from collections.abc import Callable
from decimal import ROUND_DOWN, Context, Decimal

import numpy as np

from ncdialect._util.tables import format_cell, printable
from ncdialect.clustering.checks import checked
from ncdialect.clustering.nodes import Nodes
from ncdialect.data.matrix import DistanceMatrix

_Writer = Callable[[int], str]
_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
STROKES = " ───│┘└┴│┐┌┬│┤├┼"
"""The character for each sum of directions."""
ASCII_STROKES = " ---|+++|+++|+++"
# What each format reads as a name without quotes.
_BRACKETS_WORD = re.compile(r"[^\[\],']*")
# Newick has its own syntax, and that which its readers take from Nexus. An underscore is a space.
_NEWICK_WORD = re.compile(r"""[^\s_()\[\]{}'",:;=\\]+""")
# Nexus has far more punctuation, END as a command, and numbers that stand for taxa.
_NEXUS_WORD = re.compile(r"(?!(?i:end|endblock)$)[A-Za-z][A-Za-z0-9]*")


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
        return printable(_name(tree.labels[node], _BRACKETS_WORD)) if node < len(tree) else "]"

    return "\n".join(
        f"{opening(parents[top])}{closing(top)}]"
        if top < len(tree)
        else _nested(tree, top, opening, ", ", closing)
        for top in tops
    )


def _cut_short(height: float, digits: int) -> str:
    """Keep so many decimals, or more where they would all be 0."""
    exact = Decimal(f"{height:.12f}")
    last = min(-digits, exact.adjusted()) if exact else -digits
    return f"{exact.quantize(Decimal(1).scaleb(last), ROUND_DOWN, Context(prec=400)):f}"


def newick(tree: Nodes) -> str:
    """Return a tree in Newick."""

    def closing(node: int) -> str:
        end = ";" if node == tree.root else f":{tree.lengths[node]:.12g}"
        if node < len(tree):
            name = tree.labels[node]
            return _name(name, _NEWICK_WORD if name.isprintable() else None) + end
        if tree.support is None or node == tree.root:
            return f"){end}"
        return f"){tree.support[node]:.4g}{end}"

    return _nested(tree, tree.root, lambda _: "(", ",", closing)


def to_nexus(matrix: DistanceMatrix) -> str:
    """Write distances in Nexus, which SplitsTree opens.

    Args:
        matrix: The distances.

    Returns:
        The text of a TAXA and a DISTANCES block. Any name but a plain ASCII word is quoted.

    Raises:
        InputError: The matrix breaks the rules that `cluster` applies.
    """
    values = checked(matrix, "Nexus").values
    names = [_name(label, _NEXUS_WORD) for label in matrix.labels]
    numbers = " %.12g" * len(names)
    rows = (name + numbers % tuple(row.tolist()) for name, row in zip(names, values, strict=True))
    size = f"DIMENSIONS NTAX={len(names)};"
    taxa = "BEGIN TAXA;", size, "TAXLABELS", *names, ";", "END;"
    header = "BEGIN DISTANCES;", size, "FORMAT TRIANGLE=BOTH DIAGONAL LABELS;", "MATRIX"
    return "\n".join(["#NEXUS", *taxa, *header, *rows, ";", "END;\n"])


def _name(name: str, word: re.Pattern[str] | None) -> str:
    """Quote a name as Newick and Nexus do, unless it is a plain word."""
    return name if word and word.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def _nested(tree: Nodes, top: int, opening: _Writer, separator: str, closing: _Writer) -> str:
    """Write each join as its opening, children and closing, and each site as its closing."""
    pieces: list[str] = []
    # A stack, since a chain of sites is deeper than Python may recurse.
    waiting: list[int | str] = [top]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        waiting.append(closing(node))
        for place, child in reversed(list(enumerate(tree.children[node]))):
            waiting += [child, separator if place else opening(node)]
    return "".join(pieces)
