"""Keep the work in bounds where cells have very many variants.

Pairing off two cells of 100 variants costs hundreds of times as much as two of 3, and the words
of an item grow with them. The shares of such cells are rounded to as many slots as is affordable.
"""

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, apportioned, scrambled
from ncdialect.data.atlas import Atlas
from ncdialect.errors import warn
from ncdialect.measures.baselines.cell_tables import ASSIGNMENT_WORK, PROGRAMME_WORK
from ncdialect.measures.baselines.cells import ItemCells
from ncdialect.phonetics.sounds import checksum

ALWAYS_EXACT = 4
"""A cell of so many different variants is never sampled."""
# Work is counted in units of about a microsecond, never timed, so that results repeat.
_BUDGET = 10_000_000
_MOST_WORDS = 5000


def affordable(atlas: Atlas, name: str, pair_work: float) -> tuple[Atlas, int | None]:
    """Return the atlas as it is, or else with a warning its largest sample within the budget.

    `pair_work` is that of comparing two words of eight letters. The budget is on top of the work
    that the smallest sample would need, so an atlas is never sampled for its size alone. The
    second value is how many variants a sampled cell has.
    """
    cells, forms = ItemCells.of(atlas), atlas.variants.forms
    if np.diff(cells.members).max(initial=0) <= ALWAYS_EXACT:
        return atlas, None
    # Aligning two forms fills a table of both their lengths.
    pair_work *= max(1, sum(map(len, forms)) / len(forms) / 8) ** 2
    least, fewest_words = _demands(cells, pair_work, ALWAYS_EXACT)
    budget, most_words = 2 * least.sum() + _BUDGET, np.maximum(_MOST_WORDS, 2 * fewest_words)

    def work(variants: int | None) -> Floats:
        each, words = _demands(cells, pair_work, variants)
        return np.where(words > most_words, np.inf, each)

    exact, variants = work(None), int(_rows(cells).max())
    if exact.sum() <= budget:
        return atlas, None
    while variants > ALWAYS_EXACT and np.minimum(exact, work(variants)).sum() > budget:
        variants = variants * 9 // 10
    # An item stays exact where a sample would save next to nothing.
    items = exact > work(variants) + _BUDGET / 10 / len(exact)
    warn(
        f"Pairing off this many variants would take too long, so {name} is approximate: "
        f"in {items.sum()} of {len(items)} items, a cell of many variants is measured on a "
        f"sample of {variants}. {name}(atlas, exact=True) takes all."
    )
    return _sampled(atlas, items, variants), variants


def _sampled(atlas: Atlas, chosen: Bools, size: int) -> Atlas:
    """Return the atlas with the chosen items' cells of many variants rounded to `size` rows.

    A form draws the same lot in every cell, so cells that are alike get samples that are alike.
    """
    rows = atlas.variants
    place = rows.site.astype(np.int64) * len(atlas.items) + rows.item
    _, row, count = np.unique(
        place * len(rows.forms) + rows.form, return_index=True, return_counts=True
    )
    # From here on an entry is one form in one cell, and `row` is its first row.
    _, cell, different = np.unique(place[row], return_inverse=True, return_counts=True)
    forms, items = (np.array(list(map(checksum, names))) for names in (rows.forms, atlas.items))
    lots = (scrambled(forms[rows.form[row]] ^ items[rows.item[row]] << 31) + 1.0) / 2**64
    is_sampled = chosen[rows.item[row]] & (different[cell] > ALWAYS_EXACT)
    kept = np.repeat(row, np.where(is_sampled, apportioned(cell, count, size, lots), count))
    fields = {name: getattr(rows, name)[kept] for name in ("site", "item", "form", "derived")}
    return attrs.evolve(atlas, variants=attrs.evolve(rows, **fields))


def _rows(cells: ItemCells) -> Ints:
    return np.add.reduceat(cells.count, cells.members[:-1])


def _demands(cells: ItemCells, pair_work: float, variants: int | None) -> tuple[Floats, Floats]:
    """Estimate each item's work and number of words, with a sample of so many variants or none."""
    item, items = cells.item_of_mixture, len(cells.cell)
    members, rows, words = np.diff(cells.members), _rows(cells), np.diff(cells.words.bounds)
    if variants is not None:
        rows = np.where(members > ALWAYS_EXACT, variants, rows)
        members = np.minimum(members, variants)
    all_members = np.bincount(item, members, items)
    lone_sites = (cells.cell < words[:, None]).sum(axis=1)
    kept_words = np.minimum(words, all_members + lone_sites).astype(float)
    # Mixtures of equally many rows can pair off by an assignment; others may need a programme.
    _, first, alike = np.unique(item << 32 | rows, return_index=True, return_inverse=True)
    alike_entries = np.bincount(alike, members) ** 2
    alike_work = np.minimum(
        ASSIGNMENT_WORK * np.bincount(alike, rows) ** 2, PROGRAMME_WORK * alike_entries
    )
    other_entries = all_members**2 - np.bincount(item[first], alike_entries, items)
    pairing = np.bincount(item[first], alike_work, items) + PROGRAMME_WORK * other_entries
    return (pairing + pair_work * kept_words**2) / 2, kept_words
