"""Turn counts, shares and pooled speakers into repeats, by which an atlas weighs a variant."""

import re

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.numerals import as_number, is_doubtful
from ncdialect.data.variants import MAX_VARIANTS_PER_CELL
from ncdialect.errors import Question
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import IGNORE
from ncdialect.io.tables.sheet import Sheet, combined, grouped

_MOST_REPEATS = 100
_FEWEST_REPEATS = 10
_ROW_BUDGET = 4_000_000
_SHARES = re.compile("%|share|pe?r ?cent|pct|pro[cz]ent|anteil|proportion|weight", re.IGNORECASE)
_ROUNDING = 5e-4
"""How far a share may be from a simple fraction, as 33.3% is from a third."""


def counts_in(body: Sheet, column: int, header: str, cell: Ints) -> Floats:
    """Read a column of counts or shares. Among whole counts, an empty cell is 1.

    Rows with the same `cell` are variants of one answer. Where 33.333 could be a share or a count,
    it is a share if the header says so, or if most answers then add up to 100.
    """
    texts, place = body.distinct(body.codes[column])
    texts = ["" if text in NO_VALUES else text.rstrip("% \xa0") for text in texts]
    doubtful = list(filter(is_doubtful, texts))
    counts = np.array([as_number(text, b"") for text in texts], float)
    others = counts[[bool(text) and not is_doubtful(text) for text in texts]]
    if doubtful and not (others % 1).any():
        totals = np.bincount(cell, counts[place])
        if not (np.isclose(totals, 100, atol=0.01).mean() >= 0.5 or _SHARES.search(header)):
            counts = np.array([as_number(text, doubtful[0][-4].encode()) for text in texts], float)
    if "" in texts and not (np.nan_to_num(counts) % 1).any():
        counts[[not text for text in texts]] = 1
    if (is_bad := ~((counts >= 0) & (counts < 1e15))).any():
        row = int(is_bad[place].argmax())
        raise Question(
            f"{body.place(row, column)}: {texts[place[row]]!r} is no count or share.",
            [("the column does not matter", {"columns": {IGNORE: header}})],
        )
    return counts.take(place)


def with_equal_speakers(weight: Floats, cell: Ints, speaker: Ints) -> Floats:
    """Scale weights so that, within a cell, those of each speaker have the same sum."""
    answer = combined(cell, speaker)
    own_total = np.bincount(answer, weight)[answer]
    largest = np.zeros(int(cell.max()) + 1)
    np.maximum.at(largest, cell, own_total)
    return weight * largest[cell] / own_total


def repeats_for(weight: Floats, cell: Ints, form: Ints) -> tuple[Ints, int]:
    """Return how often to repeat each row, and how many cells had to be rounded.

    Small whole weights are taken as they are. Any other cell gets the fewest rows that give its
    forms their exact shares, or failing that nearly so, or else about 100 rows, of which every
    form has at least one.

    >>> weights = np.array([2, 6, 1900, 100, 0.25, 0.75])
    >>> repeats_for(weights, np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 0, 1]))
    (array([ 2,  6, 19,  1,  1,  3]), 0)
    """
    total, rows = np.bincount(cell, weight), np.bincount(cell)
    most = int(np.clip(_ROW_BUDGET // np.count_nonzero(rows), _FEWEST_REPEATS, _MOST_REPEATS))
    repeats = np.rint(weight).astype(np.intp)
    is_whole = np.bincount(cell, ~np.isclose(weight, repeats, atol=0)) == 0
    is_small = (total <= most) | ((total == rows) & (rows <= MAX_VARIANTS_PER_CELL))
    scaled = np.flatnonzero(~(is_whole & is_small)[cell])
    # The first row of each form in such a cell takes the share of all that form's rows.
    first, same = grouped(cell[scaled], form[scaled])
    share = np.bincount(same, weight[scaled] / total[cell[scaled]])
    repeats[scaled], waiting = 0, scaled[first]
    owner = np.unique(cell[waiting], return_inverse=True)[1]
    for tolerance in 1e-9, _ROUNDING:
        n_rounded = len(np.unique(owner))
        for size in range(1, most + 1):
            repeats[waiting] = nearest = np.maximum(np.rint(share * size), 1)
            is_off = (np.bincount(owner, np.abs(share - nearest / size) > tolerance) > 0)[owner]
            waiting, share, owner = waiting[is_off], share[is_off], owner[is_off]
    return repeats, n_rounded
