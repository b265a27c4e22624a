"""A distance for each pair of sites and item: the rows that mixed models take."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.engine import FormulaLike
from ncdialect.evaluation.long_table import ROWS_AT_ONCE, Block, LongTable
from ncdialect.generators.registry import GeneratorLike
from ncdialect.measures.compression import Model
from ncdialect.measures.fitting import MeasureLike, fit_measure
from ncdialect.measures.protocol import Measure


def item_distances(
    atlas: Atlas | Model,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    measure: MeasureLike | None = None,
    formula: FormulaLike | None = None,
    reference: str | None = None,
) -> LongTable:
    """Measure each pair of sites on each item that both have, from 0 to 1.

    Within an item, the same two cells always get the same value, and equal cells get 0. By
    default it is the NCD of the two cells alone, cut off at 1. That is not summed to make the
    matrix, in which a costly item counts for more.

    Args:
        atlas: The forms, or a model that was fitted to them.
        generator: As in `distances`.
        compressor: As in `distances`. Its sizes must be sums over items, as the default's are.
        measure: A baseline in their place, by its name or its function. `functools.partial` gives
            the function its settings.
        formula: As for `distances`.
        reference: One site, such as a standard language, to be `first` in every row.

    Returns:
        The columns `first`, `second`, `item` and `distance`, with each pair once. Rows are made as
        they are read, so `write` streams any number of them to a file.

    Raises:
        InputError: The measure has no value for a single item.
        UnknownNameError: There is no such reference site or measure.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"A": {"milk": "melk"}, "B": {"milk": "molk"}})
        >>> nd.item_distances(atlas, measure="levenshtein").to_records()
        [{'first': 'A', 'second': 'B', 'item': 'milk', 'distance': 0.25}]
    """
    data = checked_atlas(atlas.data if isinstance(atlas, Model) else atlas)
    first = None if reference is None else data.site_index[reference]
    fitted = fit_measure(atlas, measure, generator, compressor, formula=formula)
    fitted.by_item(data.sites[0])  # which refuses a measure that has no such distances
    present = fitted.present
    sites = present.sum(axis=0)
    rows = (sites * (sites - 1) // 2) if first is None else (sites - 1) * present[first]
    return LongTable(
        f"Distances of {len(data.sites)} sites on each of {len(data.items)} items",
        {"first": data.sites, "second": data.sites, "item": data.items, "distance": None},
        int(rows.sum()),
        partial(_blocks, fitted, first),
        data.sources,
    )


def _blocks(measure: Measure, reference: int | None) -> Iterator[Block]:
    """Yield the rows by first site, then by second site, then by item."""
    n_sites, n_items = measure.present.shape
    sites, step = np.arange(n_sites), 1 + ROWS_AT_ONCE // n_items
    for first in range(n_sites) if reference is None else [reference]:
        others = sites[first + 1 :] if reference is None else np.delete(sites, first)
        distances = measure.by_item(measure.data.labels[first])
        for start in range(0, len(others), step):
            some = distances[seconds := others[start : start + step]]
            other, item = np.nonzero(known := ~np.isnan(some))
            yield np.full(len(item), first), seconds[other], item, some[known]
