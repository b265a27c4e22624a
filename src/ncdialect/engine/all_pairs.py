"""Distances from a compressor that sizes all pairs at once."""

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.threads import thread_map
from ncdialect.compressors import PairSizes, SizesAllPairs
from ncdialect.compressors.registry import blaming
from ncdialect.data.texts import Texts
from ncdialect.engine.sizes import check_sizes, checked_ncd
from ncdialect.errors import CompressorError

_CELLS_AT_ONCE = 1 << 17


def pair_distances(name: str, compressor: SizesAllPairs, rows: Texts, columns: Texts) -> Floats:
    """Return the distance from each row to each column."""
    with blaming(name):
        return distances_of(name, compressor.pair_sizes(rows, columns), (len(rows), len(columns)))


def copy_distances(name: str, compressor: SizesAllPairs, texts: Texts) -> Floats:
    """Return each text's distance from its own copy."""
    with blaming(name):
        sizes = PairSizes(*map(np.array, compressor.copy_sizes(texts)))
        return distances_of(name, sizes, (len(texts),))


def distances_of(name: str, sizes: PairSizes, shape: tuple[int, ...]) -> Floats:
    """Work in bands, over the joint sizes, so that no further table is needed."""
    row, column, joint = sizes
    if not row.shape == column.shape == joint.shape == shape:
        raise CompressorError(f"The compressor {name!r} must give three arrays of shape {shape}.")
    reusable = joint.dtype == np.float64 and joint.flags.writeable
    distances = joint if reusable else np.empty(shape)
    height = max(1, _CELLS_AT_ONCE * len(joint) // joint.size)

    def fill(top: int) -> None:
        # A transposed table is slow to go through, so it is gone through once.
        band = [check_sizes(name, np.ascontiguousarray(t[top : top + height])) for t in sizes]
        distances[top : top + height] = checked_ncd(name, *band)

    thread_map(fill, range(0, len(joint), height), joint.size)
    return distances
