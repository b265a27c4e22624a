"""Newick and Nexus, for tree viewers and SplitsTree."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ncdialect.clustering.checks import prepared
from ncdialect.data.matrix import DistanceMatrix

if TYPE_CHECKING:
    from ncdialect.clustering.tree import Tree

# Readers turn a bare underscore into a space, and Nexus has hyphens and END as syntax.
_BARE = re.compile(r"(?!(?i:end|endblock)$)[A-Za-z][A-Za-z0-9]*")


def newick(tree: "Tree") -> str:
    """Return a tree in Newick."""

    def closing(node: int) -> str:
        end = ";" if node == tree.root else f":{tree.lengths[node]:.12g}"
        if node < len(tree):
            return _token(tree.labels[node]) + end
        if tree.support is None or node == tree.root:
            return f"){end}"
        return f"){tree.support[node]:.4g}{end}"

    return nested(tree, tree.root, lambda _: "(", ",", closing)


def to_nexus(matrix: DistanceMatrix) -> str:
    """Return the distances as Nexus TAXA and DISTANCES blocks, which SplitsTree opens."""
    values = prepared(matrix, "Nexus").select(matrix.labels).values
    names = [_token(label) for label in matrix.labels]
    numbers = " %.12g" * len(names)
    return "\n".join(
        [
            "#NEXUS",
            "BEGIN TAXA;",
            f"DIMENSIONS NTAX={len(names)};",
            "TAXLABELS",
            *names,
            ";",
            "END;",
            "BEGIN DISTANCES;",
            f"DIMENSIONS NTAX={len(names)};",
            "FORMAT TRIANGLE=BOTH DIAGONAL LABELS;",
            "MATRIX",
            *(
                name + numbers % tuple(row.tolist())
                for name, row in zip(names, values, strict=True)
            ),
            ";",
            "END;\n",
        ]
    )


def nested(
    tree: "Tree",
    top: int,
    opening: Callable[[int], str],
    separator: str,
    closing: Callable[[int], str],
) -> str:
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


def quoted(name: str) -> str:
    """Quote a name as Newick and Nexus do."""
    return "'" + name.replace("'", "''") + "'"


def _token(name: str) -> str:
    return name if _BARE.fullmatch(name) else quoted(name)
