"""A baseline as a table for each item, and the means over items that make its matrices."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.threads import one_blas_thread
from ncdialect._util.version import __version__
from ncdialect.compressors import PartSizes
from ncdialect.data.atlas import MAX_SITES, Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.engine.part_sums import shared_sums, weighed_sums
from ncdialect.engine.shared import shared_items
from ncdialect.errors import LimitError, unknown_name, warn
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.baselines.cell_tables import cell_tables
from ncdialect.measures.baselines.cells import ItemCells, ItemTable
from ncdialect.measures.baselines.identity import identity_tables
from ncdialect.measures.baselines.sampling import affordable_sample, sampled
from ncdialect.measures.baselines.word_costs import plain_costs, pmi_costs, tokenised_costs

Baseline = str | Callable[[Atlas], DistanceMatrix]
"""One of the package's five functions, or its name."""

# Each with about the microseconds that it takes to compare two words of eight letters.
_WORD_COSTS = {
    "levenshtein": (plain_costs, 0.05),
    "tokenised_levenshtein": (tokenised_costs, 0.4),
    "pmi_levenshtein": (pmi_costs, 0.4),
}
BASELINES = (*_WORD_COSTS, "relative_identity", "weighted_identity")
MAX_WORDS = MAX_SITES
_ENTRIES_AT_ONCE = 50_000


def baseline_name(baseline: Baseline) -> str:
    """Return the name of a baseline, or refuse one that is unknown."""
    name = str(getattr(baseline, "__name__", baseline)).replace("-", "_")
    if name not in BASELINES:
        raise unknown_name("baseline", name, BASELINES)
    if not isinstance(baseline, str) and not baseline.__module__.startswith(f"{__package__}."):
        raise unknown_name("baseline", baseline, BASELINES)
    return name


@attrs.frozen(eq=False)
class ItemTables:
    """A baseline's table for each item. They are made as they are read, so can be read once.

    Weighted identity also has `discounts`: 1 less the weight of what two cells agree in.
    """

    atlas: Atlas
    method: str
    tables: Iterable[ItemTable]
    discounts: Iterable[ItemTable] | None = None
    settings: Mapping[str, Any] = attrs.field(factory=dict)

    @classmethod
    def of(
        cls,
        atlas: Atlas,
        baseline: Baseline,
        encoding: str | Encoding | None = None,
        exact: bool = False,
    ) -> "ItemTables":
        """Set a baseline up, with the arguments of its function."""
        method, cells = baseline_name(baseline), ItemCells.of(checked_atlas(atlas))
        encoding = None if encoding is None else get_encoding(encoding)
        settings: dict[str, Any] = {} if encoding is None else {"encoding": dict(encoding.settings)}
        if method not in _WORD_COSTS:
            tables, discounts = identity_tables(atlas, cells, encoding), None
            if method == "weighted_identity":
                discounts = identity_tables(atlas, cells, encoding, weighted=True)
            return cls(atlas, method, tables, discounts, settings)
        (costs, pair_work), measured = _WORD_COSTS[method], atlas
        if sample := None if exact else affordable_sample(cells, pair_work * _length_factor(atlas)):
            warn(
                f"Pairing off this many variants would take too long, so {method} is approximate: "
                f"in {sample.items.sum()} of {len(atlas.items)} items, a cell of many variants is "
                f"measured on a sample of {sample.variants}. {method}(atlas, exact=True) takes all."
            )
            settings["variants_per_cell"] = sample.variants
            measured = sampled(atlas, sample)
            cells = ItemCells.of(measured)
        _refuse_too_many_words(atlas, cells)
        tables = cell_tables(cells, costs(measured, cells.words, encoding))
        return cls(atlas, method, tables, None, settings)

    @one_blas_thread()
    def kept(self) -> "ItemTables":
        """Return these tables held in memory, to be read many times."""
        discounts = None if self.discounts is None else list(self.discounts)
        return attrs.evolve(self, tables=list(self.tables), discounts=discounts)

    @one_blas_thread()
    def matrix(self) -> DistanceMatrix:
        """Return the distances between sites."""
        atlas = self.atlas
        shared = shared_items(atlas.sites, atlas.present)
        discount = None if self.discounts is None else self._sum(self.discounts)
        return DistanceMatrix(
            atlas.sites,
            _mean(self._sum(self.tables), shared, discount),
            settings={
                "method": self.method,
                **self.settings,
                "versions": {"ncdialect": __version__},
            },
            shared_items=shared,
            sources=atlas.sources,
        )

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        """Yield the distances of `kept` tables for each draw: how many times each item counts."""
        sites, present = self.atlas.sites, self.atlas.present
        totals = weighed_sums(as_parts(self.tables), draws)
        counts = shared_sums(present.astype(float), present, draws)
        discounts = (
            repeat(None)
            if self.discounts is None
            else weighed_sums(as_parts(self.discounts), draws)
        )
        for times, total, counted, discount in zip(draws, totals, counts, discounts, strict=False):
            if not counted.all():
                shared_items(sites, present * times > 0)  # which names the pair
            values = _mean(total, counted.T, discount)
            # Equal distances stay tied, in whatever order the product added their items.
            yield DistanceMatrix(sites, values.round(12, out=values))

    def each_alone(self) -> list[ItemTable]:
        """Return the tables of what the baseline gives on each item alone."""
        if self.discounts is None:
            return list(self.tables)
        return [
            ItemTable(cell, differ / (differ + 1 - discount))
            for (cell, differ), (_, discount) in zip(self.tables, self.discounts, strict=True)
        ]

    def _sum(self, tables: Iterable[ItemTable]) -> Floats:
        sites = len(self.atlas.sites)
        total, step = np.zeros((sites, sites)), 1 + _ENTRIES_AT_ONCE // sites
        # Each band of rows is summed up to the diagonal, in an array that is contiguous.
        bands = {top: total[top : top + step, : top + step].copy() for top in range(0, sites, step)}
        for cell, distances in tables:
            to_sites = distances.take(cell, axis=1)  # cells × sites
            for top, band in bands.items():
                band += to_sites[cell[top : top + step], : top + step]
        for top, band in bands.items():
            total[top : top + step, : top + step] = band
            total[: top + step, top : top + step] = band.T
        return total


def as_parts(tables: Iterable[ItemTable]) -> list[PartSizes]:
    """Return tables in the form that the engine's sums take."""
    return [PartSizes(cell, np.zeros(len(table)), table) for cell, table in tables]


def _mean(total: Floats, counted: Ints | Floats, discount: Floats | None) -> Floats:
    """Divide the totals in place."""
    total /= counted if discount is None else total + counted - discount
    np.fill_diagonal(total, 0)
    return total


def _length_factor(atlas: Atlas) -> float:
    """Aligning two forms fills a table of both their lengths."""
    forms = atlas.variants.forms
    return max(1, sum(map(len, forms)) / len(forms) / 8) ** 2


def _refuse_too_many_words(atlas: Atlas, cells: ItemCells) -> None:
    words = np.diff(cells.words.bounds)
    if words.max() > MAX_WORDS:
        raise LimitError(
            f"{atlas.items[words.argmax()]!r} has {words.max():,} different forms to compare; "
            f"Levenshtein distances take {MAX_WORDS:,} an item. Use relative_identity."
        )
