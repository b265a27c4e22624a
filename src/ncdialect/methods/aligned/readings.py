"""How the variants of a cell share a text's readings."""

import numpy as np

from ncdialect._util.arrays import Ints, owners
from ncdialect.data.cells import DistinctCells
from ncdialect.methods.aligned.records import READINGS
from ncdialect.methods.aligned.store import Mixes


def in_proportion(cells: DistinctCells) -> Mixes:
    """Share out all readings by largest remainders. Every variant gets at least one.

    Ties go to the earlier word, so two cells with nearly the same variants round them alike.

    >>> from ncdialect.data.atlas import Atlas
    >>> in_proportion(DistinctCells.of(Atlas.from_dict({"A": {"x": ["a", "e", "i"]}}))).readings
    array([342, 341, 341])
    """
    starts, mix = cells.mix_bounds[:-1], owners(np.diff(cells.mix_bounds))
    variants = np.add.reduceat(cells.member_count, starts)[mix]
    readings, remainder = np.divmod(cells.member_count * READINGS, variants)
    left_over = READINGS - np.add.reduceat(readings, starts)
    by_claim: Ints = np.argsort(mix * READINGS - remainder, kind="stable")
    readings[by_claim] += np.arange(len(mix)) - starts[mix] < left_over[mix]
    return Mixes(cells.mix_bounds, cells.member_word, readings)
