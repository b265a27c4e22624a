"""Pair off the variants of two cells at the least cost, for many pairs of cells at once.

Repeating both lists to their least common multiple and pairing them one to one is a transport
problem: each side has one unit, shared among its forms in proportion to their counts.
"""

import numpy as np

from ncdialect._util.arrays import Floats, Ints

ASSIGNMENT_WORK, PROGRAMME_WORK = 0.05, 4.0
"""About the microseconds that each solver spends on one entry of its table of costs."""
_SLOTS_AT_ONCE = 500_000
_UNKNOWNS_AT_ONCE = 5000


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
