"""Sums over parts for pairs of sites, where each part has a symmetric table of its cells."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Ints, even_slices, offsets

_CACHED_ENTRIES = 300_000


class PairLookUp:
    """Some batches of tables, each parts × cells × cells, and the rows' cells as parts × rows.

    Here one part has two cells. Two rows have one each, and three columns have 1, 1 and 0:

    >>> look_up = PairLookUp([np.array([[[9, 1], [1, 8]]])], [np.array([[0, 1]])])
    >>> look_up.sums([np.array([[1, 1, 0]])]).tolist()
    [[1, 1, 9], [8, 8, 1]]
    """

    def __init__(self, batches: Sequence[NDArray[Any]], row_cells: Sequence[Ints]) -> None:
        self._batches = batches
        # The cells of all parts are numbered on, as rows of one stack.
        starts = offsets(np.concatenate([np.full(*tables.shape[:2]) for tables in batches]))
        self._places = np.concatenate(row_cells) + starts[:-1, None]
        self._bounds = starts[offsets(np.array(list(map(len, batches))))].tolist()

    def sums(self, column_cells: Sequence[Ints], first_row: int = 0) -> NDArray[Any]:
        """Return rows × columns. The columns must be few, so that the stack fits the cache."""
        stack = np.empty((self._bounds[-1], column_cells[0].shape[1]), self._batches[0].dtype)
        spans = pairwise(self._bounds)
        for tables, cells, (start, stop) in zip(self._batches, column_cells, spans, strict=True):
            rows = tables[np.arange(len(tables))[:, None], cells]  # quicker to take than columns
            stack[start:stop].reshape(rows.mT.shape)[:] = rows.mT
        places = self._places[:, first_row:]
        sums = np.empty((places.shape[1], stack.shape[1]), stack.dtype)
        for some in even_slices(len(sums), _CACHED_ENTRIES // (len(places) * stack.shape[1]) + 1):
            np.add.reduce(stack.take(places[:, some], axis=0), axis=0, out=sums[some])
        return sums
