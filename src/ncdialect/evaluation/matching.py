"""What all scores share: inputs are matched by label, and the sites left out are named."""

from collections.abc import Collection
from typing import Any

from ncdialect._util.tables import Tabular, records_of
from ncdialect.clustering.checks import as_matrix, checked, prepared
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, listed, warn

FEWEST_SITES = 3


class Scores(Tabular):
    """A result that is one row of numbers. Its caption names the sites that were left out."""

    __slots__ = ()

    def to_records(self) -> list[dict[str, Any]]:
        """Return the scores, and what they rest on, as one dict in a list."""
        (row,) = records_of([self])
        return [{name: row[name] for name in row if name not in ("left_out", "partial")}]


def narrowed(
    matrix: DistanceMatrix, known: Collection[str], having: str, by_name: bool = True
) -> tuple[DistanceMatrix, tuple[str, ...]]:
    """Return the checked matrix of the known sites, and the sites that it leaves out.

    In order of name, even its rounding does not depend on the order of the input.
    """
    labels = as_matrix(matrix).labels
    kept = [label for label in labels if label in known]
    left_out = tuple(sorted(label for label in labels if label not in known))
    if len(kept) < FEWEST_SITES:
        lacking = f" These do not: {listed(left_out)}." if left_out else ""
        raise InputError(
            f"This needs at least {FEWEST_SITES} sites that have {having}, "
            f"but the matrix has {len(kept)}.{lacking}"
        )
    return (prepared if by_name else checked)(matrix.select(kept), "Scoring"), left_out


def on_common_sites(*matrices: DistanceMatrix) -> tuple[list[DistanceMatrix], tuple[str, ...]]:
    """Return matrices on the sites that all of them have, and the sites that some lack."""
    sites = [set(as_matrix(matrix).labels) for matrix in matrices]
    common = set.intersection(*sites)
    having = "a row in both matrices" if len(matrices) == 2 else "a row in every matrix"
    kept = [narrowed(matrix, common, having)[0] for matrix in matrices]
    return kept, tuple(sorted(set.union(*sites) - common))


def left_out_note(left_out: Collection[str], reason: str) -> str:
    """Name the sites that a score leaves out; say nothing where there are none."""
    return f"Left out {reason}: {listed(left_out, 10)}." if left_out else ""


def warn_left_out(left_out: Collection[str], reason: str) -> None:
    """Name the sites that a bare number leaves out."""
    if left_out:
        warn(left_out_note(left_out, reason))
