"""A distance for each pair of sites and item: the rows that mixed models take."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.labels import NameIndex
from ncdialect.compressors import CompressorLike
from ncdialect.compressors.protocols import PartSizes
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.errors import InputError
from ncdialect.evaluation.long_table import ROWS_AT_ONCE, Block, LongTable
from ncdialect.evaluation.measures import (
    BaselineMeasure,
    CompressionMeasure,
    Measure,
    MeasureLike,
    measure_of,
)
from ncdialect.generators.registry import GeneratorLike
from ncdialect.measures.baselines.cells import ItemTable
from ncdialect.measures.compression import Model


def item_distances(
    atlas: Atlas | Model,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    measure: MeasureLike | None = None,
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
    data = checked_atlas(atlas.data if isinstance(atlas, Model) else atlas)  # type: ignore[arg-type]
    first = None if reference is None else data.site_index[reference]
    tables = _tables(measure_of(atlas, measure, generator, compressor), data)
    present = np.array([table.cell < len(table.distances) - 1 for table in tables])  # items × sites
    sites = present.sum(axis=1)
    rows = (sites * (sites - 1) // 2) if first is None else (sites - 1) * present[:, first]
    return LongTable(
        f"Distances of {len(data.sites)} sites on each of {len(data.items)} items",
        {"first": data.sites, "second": data.sites, "item": data.items, "distance": None},
        int(rows.sum()),
        partial(_blocks, tables, present, first),
        data.sources,
    )


def _tables(measure: Measure, atlas: Atlas) -> list[ItemTable]:
    """Return a table for each of the atlas's items, with its sites in the atlas's order."""
    if isinstance(measure, BaselineMeasure):
        return measure.baseline.each_alone()
    model = measure.model if isinstance(measure, CompressionMeasure) else None
    if model is None or not hasattr(model.compressor, "part_sizes"):
        raise InputError(
            "Distances by item need a measure that adds up over the items: the default, or a "
            "baseline such as measure='levenshtein'. A byte compressor or a function gives none."
        )
    parts = dict(
        zip(model.texts.parts, model.compressor.part_sizes(model.texts).parts, strict=True)
    )
    order = NameIndex(model.texts.labels, "site").positions(atlas.sites)
    unheard = ItemTable(np.zeros(len(order), np.intp), np.zeros((1, 1)))
    return [
        ItemTable(parts[item].cell[order], _between_cells(parts.pop(item)))
        if item in parts
        else unheard
        for item in atlas.items
    ]


def _between_cells(sizes: PartSizes) -> Floats:
    """The NCD of two cells is 1 less the share of the larger that writing them together saves."""
    larger = np.maximum.outer(sizes.alone, sizes.alone)
    shared = np.divide(sizes.saved, larger, out=np.ones(larger.shape), where=larger > 0)
    distances: Floats = np.clip(1 - shared, 0, 1)
    np.fill_diagonal(distances, 0)
    return distances


def _blocks(tables: Sequence[ItemTable], present: Bools, reference: int | None) -> Iterator[Block]:
    """Yield the rows by first site, then by second site, then by item."""
    sites, step = np.arange(present.shape[1]), 1 + ROWS_AT_ONCE // len(tables)
    for first in sites.tolist() if reference is None else [reference]:
        others = sites[first + 1 :] if reference is None else np.delete(sites, first)
        items = np.flatnonzero(present[:, first])
        distances = _from_site(first, others, [tables[item] for item in items.tolist()])
        for start in range(0, len(others), step):
            some = slice(start, start + step)
            known = present[items][:, others[some]].T  # others × items
            other, item = np.nonzero(known)
            yield (
                np.full(len(item), first),
                others[some][other],
                items[item],
                distances[some][known],
            )


def _from_site(site: int, others: Ints, tables: Sequence[ItemTable]) -> Floats:
    """Look up the distances from one site, as others × items."""
    distances = np.empty((len(tables), len(others)))
    for row, (cell, table) in zip(distances, tables, strict=True):
        row[:] = table[cell[site]][cell[others]]
    return distances.T
