"""A baseline as a table for each item, and the means over items that make its matrices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, even_slices, run_hashes
from ncdialect._util.look_up import PairLookUp
from ncdialect._util.threads import one_blas_thread, thread_map
from ncdialect._util.version import __version__
from ncdialect.compressors import PartSizes
from ncdialect.data.atlas import MAX_SITES, Atlas, checked_atlas, with_forms
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.engine.part_sums import gaps_of, shared_sums, weighed_sums
from ncdialect.engine.shared import shared_items
from ncdialect.errors import InputError, LimitError
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.baselines.cell_tables import cell_tables, identity_tables
from ncdialect.measures.baselines.cells import ItemCells, from_site
from ncdialect.measures.baselines.sampling import affordable
from ncdialect.measures.baselines.word_costs import (
    plain_costs,
    pmi_costs,
    shown_sounds,
    tokenised_costs,
)
from ncdialect.measures.compression import Data
from ncdialect.measures.protocol import Measure

# Each with about the microseconds that it takes to compare two words of eight letters.
_WORD_COSTS = {
    "levenshtein": (plain_costs, 0.05),
    "tokenised_levenshtein": (tokenised_costs, 0.4),
    "pmi_levenshtein": (pmi_costs, 0.4),
}
BASELINES = {
    "levenshtein": "Levenshtein distance",
    "tokenised_levenshtein": "tokenised Levenshtein distance",
    "pmi_levenshtein": "PMI Levenshtein distance",
    "relative_identity": "relative identity",
    "weighted_identity": "weighted identity",
}
"""The name of each baseline for an atlas, and what a sentence calls it."""
MAX_WORDS = MAX_SITES
_BAND, _CELLS_AT_ONCE = 128, 6000
_ALL = slice(None)


@attrs.frozen(eq=False, repr=False, slots=False)
class ItemMean(Measure):
    """A baseline: the mean, over the items that two sites share, of a table for each item.

    The tables are made as they are read, so can be read once unless they are `kept`. Weighted
    identity has a second layer of them: 1 less the weight of what two cells agree in.
    """

    data: Atlas
    name: str
    arguments: Mapping[str, Any]
    settings: Mapping[str, Any]
    layers: Sequence[Iterable[PartSizes]]

    @classmethod
    def of(
        cls, atlas: Atlas, name: str, encoding: str | Encoding | None = None, exact: bool = False
    ) -> "ItemMean":
        """Set a baseline up, with the arguments of its function."""
        arguments = {"encoding": encoding, "exact": exact}
        encoding = None if encoding is None else get_encoding(encoding)
        settings: dict[str, Any] = {} if encoding is None else {"encoding": dict(encoding.settings)}
        if name not in _WORD_COSTS:
            cells, sounds = ItemCells.of(checked_atlas(atlas)), shown_sounds(atlas, encoding)
            spoken = run_hashes(sounds.codes, sounds.bounds)
            weighings = [False, True] if name == "weighted_identity" else [False]
            layers = [identity_tables(cells, spoken, weighted) for weighted in weighings]
            return cls(atlas, name, arguments, settings, layers)
        (costs, pair_work), atlas = _WORD_COSTS[name], with_forms(atlas)
        measured, variants = (atlas, None) if exact else affordable(atlas, name, pair_work)
        if variants:
            settings["variants_per_cell"] = variants
        cells = ItemCells.of(measured)
        if (words := np.diff(cells.words.bounds)).max() > MAX_WORDS:
            raise LimitError(
                f"{atlas.items[words.argmax()]!r} has {words.max():,} different forms to compare; "
                f"Levenshtein distances take {MAX_WORDS:,} an item. Use relative_identity."
            )
        return cls(
            atlas, name, arguments, settings, [cell_tables(cells, costs(measured, encoding))]
        )

    @one_blas_thread()
    def kept(self) -> "ItemMean":
        """Return this measure with its tables in memory, to be read many times."""
        return attrs.evolve(self, layers=list(map(list, self.layers)))

    @property
    def description(self) -> str:
        return BASELINES[self.name]

    @property
    def needs_halves(self) -> bool:
        return False

    @cached_property
    @one_blas_thread()
    def matrix(self) -> DistanceMatrix:
        atlas = self.data
        shared = shared_items(atlas.sites, atlas.present)
        return DistanceMatrix(
            atlas.sites,
            _mean(shared, *(_saved(layer, len(shared)) for layer in self.layers)),
            settings={"method": self.name, **self.settings, "versions": {"ncdialect": __version__}},
            shared_items=shared,
            sources=atlas.sources,
        )

    def fit(self, data: Data) -> "ItemMean":
        return self.of(checked_atlas(data), self.name, **self.arguments).kept()

    def by_item(self, site: str) -> Floats:
        differ, *discount = (
            from_site(list(own), self.data.site_index[site]) for own in self.layers
        )
        return differ / (differ + 1 - discount[0]) if discount else differ

    def _matrix_of(self, sites: list[str], draw: Ints) -> DistanceMatrix:
        return next(self.samples([draw], self.data.site_index.positions(sites)))

    def _between(self, new: Dataset, sites: list[str]) -> Floats:
        if (notation := checked_atlas(new).notation.name) != self.data.notation.name:
            raise InputError(
                f"The new sites are in {notation!r} and the others in {self.data.notation.name!r}, "
                f"but {self.description} needs them in one notation."
            )
        return super()._between(new, sites)

    def samples(self, draws: Sequence[Ints], rows: Ints | slice = _ALL) -> Iterator[DistanceMatrix]:
        sites, present = np.array(self.data.sites, object)[rows].tolist(), self.data.present[rows]
        layers = ([part._replace(cell=part.cell[rows]) for part in own] for own in self.layers)
        sums = [weighed_sums(layer, draws) for layer in layers]
        counts = shared_sums(present.T.astype(float), gaps_of(present), draws)
        for times, counted, *totals in zip(draws, counts, *sums, strict=True):
            if not counted.all():
                shared_items(sites, present * times > 0)  # which names the pair
            values = _mean(counted, *totals)
            # Equal distances stay tied, in whatever order the product added their items.
            yield DistanceMatrix(sites, values.round(12, out=values))


def _saved(tables: Iterable[PartSizes], n_sites: int) -> Floats:
    """Sum `saved` for each two sites, reading the tables once, a lot at a time."""
    total, bands = np.zeros((n_sites, n_sites)), even_slices(n_sites, _BAND)

    def add(look_up: PairLookUp, cells: list[Ints], band: slice) -> None:
        total[band.start :, band] += look_up.sums([own[:, band] for own in cells], band.start)

    for lot in _lots(tables):
        cells = [table.cell[None] for table in lot]
        look_up = PairLookUp([table.saved[None] for table in lot], cells)
        thread_map(partial(add, look_up, cells), bands, total.size * len(lot) / 10)
    for band in bands:
        total[band, band.stop :] = total[band.stop :, band].T
    return total


def _lots(tables: Iterable[PartSizes]) -> Iterator[list[PartSizes]]:
    """Group tables so that each lot has about `_CELLS_AT_ONCE` cells."""
    lot, cells = [], 0
    for table in tables:
        lot.append(table)
        if (cells := cells + len(table.saved)) >= _CELLS_AT_ONCE:
            yield lot
            lot, cells = [], 0
    yield from filter(None, [lot])


def _mean(counted: Ints | Floats, saved: Floats, discount: Floats | None = None) -> Floats:
    """Turn the sums of `saved` into mean distances, in place."""
    total: Floats = np.subtract(0, saved, out=saved)
    total /= counted if discount is None else total + counted + discount
    np.fill_diagonal(total, 0)
    return total
