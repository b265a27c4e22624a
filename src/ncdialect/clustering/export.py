"""Newick and Nexus, for tree viewers and SplitsTree."""

import re

from ncdialect.clustering.checks import checked
from ncdialect.clustering.nodes import Nodes, nested
from ncdialect.data.matrix import DistanceMatrix

# Newick's own syntax, and that which its readers take from Nexus. A bare underscore is a space.
_NEWICK_SYNTAX = re.compile(r"""[\s_()\[\]{}'",:;=\\]""")
# Nexus has far more punctuation, END as a command, and numbers that stand for taxa.
_NEXUS_WORD = re.compile(r"(?!(?i:end|endblock)$)[A-Za-z][A-Za-z0-9]*")


def newick(tree: Nodes) -> str:
    """Return a tree in Newick."""

    def closing(node: int) -> str:
        end = ";" if node == tree.root else f":{tree.lengths[node]:.12g}"
        if node < len(tree):
            return _newick_name(tree.labels[node]) + end
        if tree.support is None or node == tree.root:
            return f"){end}"
        return f"){tree.support[node]:.4g}{end}"

    return nested(tree, tree.root, lambda _: "(", ",", closing)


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
    names = [label if _NEXUS_WORD.fullmatch(label) else quoted(label) for label in matrix.labels]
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


def quoted(name: str) -> str:
    """Quote a name as Newick and Nexus do."""
    return "'" + name.replace("'", "''") + "'"


def _newick_name(name: str) -> str:
    is_plain = name and name.isprintable() and not _NEWICK_SYNTAX.search(name)
    return name if is_plain else quoted(name)
