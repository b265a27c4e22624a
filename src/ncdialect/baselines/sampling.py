"""Keep the work in bounds where cells have very many variants.

Pairing off two cells of 100 variants costs hundreds of times as much as two of 3, and the words
of an item grow with them. Such cells are measured on a sample, which is as large as is affordable.
"""

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, scrambled
from ncdialect.baselines.cells import ItemCells
from ncdialect.baselines.transport import ASSIGNMENT_WORK, PROGRAMME_WORK
from ncdialect.data.atlas import Atlas
from ncdialect.phonetics.sounds import checksum

ALWAYS_EXACT = 4
"""A cell of so many different variants is never sampled."""
# Work is counted in units of about a microsecond, never timed, so that results repeat.
_BUDGET = 8_000_000
_MOST_WORDS = 5000


def affordable_variants(cells: ItemCells, pair_work: float) -> int | None:
    """Return how many variants a cell may keep, or `None` for all.

    `pair_work` is that of comparing two words. The budget is on top of the work that the
    smallest sample would need, so an atlas is never sampled for its size alone.
    """
    most = int(np.diff(cells.members).max(initial=0))
    if most <= ALWAYS_EXACT:
        return None
    least_work, fewest_words = _demands(cells, ALWAYS_EXACT, pair_work)
    variants = most
    while variants > ALWAYS_EXACT:
        work, words = _demands(cells, variants, pair_work)
        if work <= 2 * least_work + _BUDGET and words <= max(_MOST_WORDS, 2 * fewest_words):
            break
        variants = variants * 9 // 10
    return None if variants == most else variants


def sampled(atlas: Atlas, variants: int) -> Atlas:
    """Return the atlas with a sample of so many rows from each cell that has more different ones.

    A form draws the same lot in every cell, so cells that are alike get samples that are alike
    (a bottom-k sketch). A repeated form draws a lot for each time that it is given.
    """
    rows = atlas.variants
    place = rows.site.astype(np.int64) * len(atlas.items) + rows.item
    repeat = _earlier_equals(place * len(rows.forms) + rows.form, np.arange(len(rows)))
    forms, items = (np.array(list(map(checksum, names))) for names in (rows.forms, atlas.items))
    lot = scrambled(scrambled(forms[rows.form] ^ items[rows.item] << 31) + repeat.astype(np.uint64))
    different = np.bincount(place, repeat == 0)[place]
    kept = (different <= variants) | (_earlier_equals(place, lot) < variants)
    return attrs.evolve(atlas, variants=rows.rows(kept))


def _earlier_equals(keys: Ints, order_by: Ints) -> Ints:
    """Count, for each key, the equal keys that come before it in an order."""
    order = np.lexsort((order_by, keys))
    counts = np.empty(len(keys), np.intp)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


def _demands(cells: ItemCells, variants: int, pair_work: float) -> tuple[float, int]:
    """Estimate the work, and the most words of one item, if cells keep so many variants."""
    item, items = cells.item_of_mixture, len(cells.cell)
    members = np.minimum(np.diff(cells.members), variants)
    rows = np.add.reduceat(cells.count, cells.members[:-1])
    rows[np.diff(cells.members) > variants] = variants
    members_of_item = np.bincount(item, members, items)
    words = np.diff(cells.words.bounds)
    lone_sites = (cells.cell < words[:, None]).sum(axis=1)
    words = np.minimum(words, members_of_item + lone_sites)
    # Mixtures with equally many rows pair off by a quick assignment; others may need a programme.
    _, alike = np.unique(item * (rows.max() + 1) + rows, return_inverse=True)
    quick = np.bincount(alike, members) ** 2
    assignments = (np.bincount(alike, rows) ** 2).sum() - (rows**2).sum()
    work = (
        ASSIGNMENT_WORK * min(assignments, quick.sum() * PROGRAMME_WORK / ASSIGNMENT_WORK)
        + PROGRAMME_WORK * ((members_of_item**2).sum() - quick.sum())
        + pair_work * (words**2).sum()
    )
    return float(work) / 2, int(words.max())
