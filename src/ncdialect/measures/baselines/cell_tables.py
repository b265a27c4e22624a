"""From the distances between an item's words to those between its cells of variants.

Repeating both lists to their least common multiple and pairing them one to one is a transport
problem: each side has one unit, shared among its forms in proportion to their counts.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from ncdialect._util.arrays import Floats, Ints, even_runs, offsets
from ncdialect._util.progress import Progress
from ncdialect.compressors import PartSizes
from ncdialect.data.matrix import submatrix
from ncdialect.measures.baselines.cells import (
    ItemCells,
    ItemWords,
    by_shape,
    distance_table,
    pair_bands,
)

WordCosts = Callable[[ItemWords, list[Floats]], None]
"""Fills in, for each item, a square table of zeros with the distances between its words."""

_ENTRIES_AT_ONCE = 2_000_000
ASSIGNMENT_WORK, PROGRAMME_WORK = 0.05, 4.0
"""About the microseconds that each solver spends on one entry of its table of costs."""
_SLOTS_AT_ONCE = 500_000
_UNKNOWNS_AT_ONCE = 5000


def cell_tables(cells: ItemCells, costs: WordCosts) -> Iterator[PartSizes]:
    """Yield each item's table in turn.

    A word is as far from a mixture as from its members on average. Two mixtures pair their
    members off at the least cost.
    """
    with Progress(len(cells.cell), "item") as progress:
        for items in even_runs(offsets(cells.sizes**2), _ENTRIES_AT_ONCE):
            some = cells.of_items(*items)
            # The tables lie end to end, so that the mixtures of many items are paired off at once.
            starts = offsets(some.sizes**2)
            flat = np.zeros(starts[-1])
            parts = zip(np.split(flat, starts[1:-1]), some.sizes.tolist(), strict=True)
            tables = [part.reshape(size, size) for part, size in parts]
            _fill_words(some, costs, tables)
            _fill_mixtures(some, flat, starts)
            for cell, table in zip(some.cell, tables, strict=True):
                used, place = _in_use(cell, len(table))
                is_whole = len(used) == len(table)
                yield distance_table(place, table if is_whole else submatrix(table, used))
            progress.advance(len(tables))


def _fill_words(cells: ItemCells, costs: WordCosts, tables: list[Floats]) -> None:
    """Fill in the distances from words to words, and from words to mixtures."""
    sizes = np.diff(cells.words.bounds).tolist()
    costs(cells.words, [table[:words, :words] for table, words in zip(tables, sizes, strict=True)])
    shares = np.zeros((cells.mixtures[-1], max(sizes)))  # mixtures × words
    shares[cells.mixture_of_member, cells.member] = cells.shares
    mixtures = pairwise(cells.mixtures.tolist())
    for table, words, (start, stop) in zip(tables, sizes, mixtures, strict=True):
        if start < stop:
            mean = shares[start:stop, :words] @ table[:words, :words]
            table[words:-1, :words], table[:words, words:-1] = mean, mean.T


def _fill_mixtures(cells: ItemCells, flat: Floats, starts: Ints) -> None:
    """Fill in the distances between mixtures, from those between their members."""
    item = cells.item_of_mixture
    # For each mixture: where its item's table starts, that table's width, and its own cell.
    start, width = starts[item], cells.sizes[item]
    cell = np.diff(cells.words.bounds)[item] + np.arange(len(item)) - cells.mixtures[item]
    for band in pair_bands(cells.mixtures):
        for _, a, b, rows, columns in by_shape(*band, np.diff(cells.members), _ENTRIES_AT_ONCE):
            left = cells.members[a, None] + np.arange(rows)  # pairs × rows
            right = cells.members[b, None] + np.arange(columns)  # pairs × columns
            row_starts = start[a, None] + width[a, None] * cells.member[left]
            costs = flat[row_starts[:, :, None] + cells.member[right][:, None]]
            distance = least_cost(costs, cells.count[left], cells.count[right])
            flat[start[a] + width[a] * cell[a] + cell[b]] = distance
            flat[start[a] + width[a] * cell[b] + cell[a]] = distance


def _in_use(cell: Ints, size: int) -> tuple[Ints, Ints]:
    """Renumber an item's cells without the words, perhaps thousands, that no site has alone."""
    used, place = np.unique(np.append(cell, size - 1), return_inverse=True)
    return used, place[:-1]


def least_cost(costs: Floats, left: Ints, right: Ints) -> Floats:
    """Solve problems × rows × columns of costs, given the counts of the rows and of the columns.

    Against (a, b, b), the cell (a, b) must spend a sixth of its weight on turning a into b:

    >>> least_cost(np.array([[[0.0, 6], [6, 0]]]), np.array([[1, 1]]), np.array([[1, 2]])).round(9)
    array([1.])
    """
    if left.shape[1] == 2:
        return _from_two_forms(costs, _shares(left), _shares(right))
    sizes = np.lcm(left.sum(axis=1), right.sum(axis=1))
    # Size 0 stands for the linear programme, which needs no repeats.
    sizes[ASSIGNMENT_WORK * sizes**2 > PROGRAMME_WORK * costs[0].size] = 0
    result = np.empty(len(costs))
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        step = 1 + (_SLOTS_AT_ONCE // size**2 if size else _UNKNOWNS_AT_ONCE // costs[0].size)
        for start in range(0, len(alike), step):
            some = alike[start : start + step]
            problems = costs[some], left[some], right[some]
            result[some] = _by_assignment(*problems, size) if size else _by_programme(*problems)
    return result


def _shares(counts: Ints) -> Floats:
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def _from_two_forms(costs: Floats, left: Floats, right: Floats) -> Floats:
    """The first form takes the partners that prefer it most, until it is used up."""
    order = np.argsort(costs[:, 0] - costs[:, 1], axis=1)
    problem = np.arange(len(costs))[:, None]
    wanted = right[problem, order]  # problems × columns, the keenest partner first
    taken = np.clip(left[:, :1] - (wanted.cumsum(axis=1) - wanted), 0, wanted)
    spent = taken * costs[problem, 0, order] + (wanted - taken) * costs[problem, 1, order]
    total: Floats = spent.sum(axis=1)
    return total


def _by_assignment(costs: Floats, left: Ints, right: Ints, size: int) -> Floats:
    from scipy.optimize import linear_sum_assignment

    problem, blocks = np.arange(len(costs))[:, None], costs
    if costs.shape[1:] != (size, size):
        rows, columns = _repeated(left, size), _repeated(right, size)
        blocks = costs[problem[:, None], rows[:, :, None], columns[:, None]]
    partners = np.array([linear_sum_assignment(block)[1] for block in blocks])
    mean: Floats = blocks[problem, np.arange(size), partners].mean(axis=1)
    return mean


def _repeated(counts: Ints, size: int) -> Ints:
    """List each problem's forms in `size` slots, in proportion to their counts."""
    slots = counts * (size // counts.sum(axis=1, keepdims=True))
    forms = np.tile(np.arange(counts.shape[1]), len(counts))
    return np.repeat(forms, slots.ravel()).reshape(-1, size)


def _by_programme(costs: Floats, left: Ints, right: Ints) -> Floats:
    """Independent problems share one programme, as setting one up costs more than solving it."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    problem, row, column = np.indices(costs.shape).reshape(3, -1)
    sums = [problem * left.shape[1] + row, left.size + problem * right.shape[1] + column]
    unknowns = np.tile(np.arange(costs.size), 2)
    flows = linprog(  # type: ignore[call-overload]  # The stubs omit sparse constraints.
        costs.ravel(),
        A_eq=coo_array((np.ones(len(unknowns)), (np.concatenate(sums), unknowns))),
        b_eq=np.concatenate([_shares(left).ravel(), _shares(right).ravel()]),
        options={"presolve": False},
    ).x
    total: Floats = (flows.reshape(costs.shape) * costs).sum(axis=(1, 2))
    return total


def identity_tables(cells: ItemCells, spoken: Ints, weighted: bool) -> Iterator[PartSizes]:
    """Yield each item's table of 1 less what two cells agree in, given a hash of each form.

    Words that sound alike are one kind. Two cells agree in the lesser of their shares of each
    kind, so need no pairing off. If `weighted`, a kind is worth the less the more sites have it.
    """
    for number in range(len(cells.cell)):
        item = cells.of_items(number, number + 1)
        _, kind = np.unique(spoken[item.words.form], return_inverse=True)
        used, cell = _in_use(item.cell[0], item.sizes[0])
        lone, size = used[used < len(kind)], len(used)
        # An entry is one kind in one cell. The lone words come first, and then all the mixtures.
        owner = np.append(np.arange(len(lone)), len(lone) + item.mixture_of_member)
        keys = kind[np.append(lone, item.member)] * size + owner
        entries, entry = np.unique(keys, return_inverse=True)
        entry_kind, owner = np.divmod(entries, size)
        amount = np.bincount(entry, np.append(np.ones(len(lone)), item.shares))
        if weighted:
            sites = np.bincount(kind, item.words.sites)
            amount = amount * (1 - np.maximum(sites - 1, 0) / max(sites.sum(), 1))[entry_kind]
        table = np.zeros((size, size))
        for a, b in pair_bands(offsets(np.bincount(entry_kind))):
            np.add.at(table.ravel(), owner[a] * size + owner[b], np.minimum(amount[a], amount[b]))
        table = table + table.T
        np.fill_diagonal(table, np.bincount(owner, amount, size))
        table = 1 - table.round(14)
        table[-1] = table[:, -1] = 0
        yield distance_table(cell, table)
