"""What every way of measuring distances can do, once it is fitted to its data."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.progress import Progress
from ncdialect.data.atlas import checked_atlas
from ncdialect.data.dataset import Dataset, comparable_rows
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.newcomers import alike, present_on
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, quietly
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.compression import Data, Model


class Measure(ABC):
    """A way to measure distances, fitted to some data. `fit_measure` makes one of any kind.

    A subclass of your own needs `data`, `name`, `matrix` and `fit`. The rest then fits it anew for
    each question, and may be overridden with quicker ways.

    Attributes:
        data: The atlas or texts that it is fitted to.
        name: What tables call it, such as "ncd" or "levenshtein".
        model: The fitted generator and compressor, if this is a compression distance.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> measure = nd.fit_measure(atlas.without(sites=["site-07"]), "levenshtein")
        >>> measure.description, len(measure.matrix), len(list(measure.resamples(5)))
        ('Levenshtein distance', 11, 5)
        >>> measure.distances_from(atlas.select(["site-07"])).values.shape
        (1, 11)
    """

    data: Dataset
    name: str
    model: Model | None = None

    if TYPE_CHECKING:  # A subclass may have a field, a property or a cached one.

        @property
        def matrix(self) -> DistanceMatrix:
            """The distances between the rows of the data, in their order."""

    @abstractmethod
    def fit(self, data: Data) -> "Measure":
        """Return the same measure, fitted to other data. A `Model` that was given keeps its fit.

        Args:
            data: An atlas or texts.
        """

    @property
    def description(self) -> str:
        """What a sentence calls it, such as "Levenshtein distance"."""
        return f"the measure {self.name!r}"

    @property
    def encoding(self) -> Encoding | None:
        """What it was told to hide, keep or respell, if anything."""
        return encoding_in(self.matrix)

    @property
    def present(self) -> Bools:
        """Which of the data's items count at each row, as rows × items."""
        return self.data.present

    @property
    def needs_halves(self) -> bool:
        """Whether a draw must hold nothing twice, as a repeat might not count in full."""
        return self.data.nouns.drawn == "items"

    @property
    def is_slow_to_sample(self) -> bool:
        """Whether each sample compresses every pair anew."""
        return False

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        """Yield the distances on each draw. One call with many draws is the quickest.

        Args:
            draws: From the data's `draws` or `halves`.

        Raises:
            InputError: A draw leaves two sites with no item in common.
        """
        return (self.fit(self.data.drawn(draw)).matrix for draw in draws)

    def release(self) -> None:  # noqa: B027
        """Free any memory that only makes further samples quicker."""

    def resamples(self, replicates: int = 100, *, seed: int = 0) -> Iterator[DistanceMatrix]:
        """Yield the distances of a bootstrap, or of random halves if it `needs_halves`.

        Args:
            replicates: The number of resamples.
            seed: The same seed gives the same resamples.

        Raises:
            InputError: There are fewer than two items.
        """
        return _watched(self._resamples(replicates, seed), replicates)

    def matrix_on(self, items: Iterable[str]) -> DistanceMatrix:
        """Return the distances on some of an atlas's items.

        Sites are left out until every two share one of the items, so read the result's labels.

        Args:
            items: Their names.

        Raises:
            InputError: The data are texts, or no two sites share any of the items.
            UnknownNameError: There is no such item.
        """
        labels, draw = self.data.labels, np.zeros(self.data.n_units, np.intp)
        draw[checked_atlas(self.data).item_index.positions(items)] = 1
        present = self.present[:, draw > 0]
        kept = comparable_rows(labels, present, present.any(axis=1))
        if kept.sum() < 2:
            raise InputError("No two sites share any of these items.")
        with quietly():
            return self._matrix_of(list(compress(labels, kept)), draw)

    def distances_from(self, newcomers: Data) -> DistanceRectangle:
        """Return the distances from other sites to its own. A pair with no shared item is NaN.

        Args:
            newcomers: Data of the same kind, which are read as its own were.

        Raises:
            InputError: They are of another kind, or have none of its items.
        """
        new, own = alike(self.data, newcomers), self.data.labels
        theirs = (present_on(self.data, new) & self.present.any(axis=0)).astype(np.float32)
        shares = theirs @ self.present.T.astype(np.float32) > 0  # newcomers × own
        values = np.full(shares.shape, np.nan)
        # Those that share an item with every site, new or old, can be measured together.
        together = comparable_rows(new.labels, theirs > 0, shares.all(axis=1))
        batches = [np.flatnonzero(together), *np.flatnonzero(~together)[:, None]]
        with quietly():
            for rows in batches:
                if len(rows) and (reached := shares[rows[0]]).any():
                    some = new.subset([new.labels[row] for row in rows])
                    values[np.ix_(rows, reached)] = self._between(some, [*compress(own, reached)])
        sources = tuple(dict.fromkeys(self.data.sources + new.sources))
        settings = self.matrix.settings
        return DistanceRectangle(new.labels, own, values, settings=settings, sources=sources)

    def by_item(self, site: str) -> Floats:
        """Return the distances from one site on each item, as sites × items. A gap is NaN.

        Args:
            site: Its name.

        Raises:
            InputError: The measure has no value for a single item.
            UnknownNameError: There is no such site.
        """
        raise InputError(
            "Distances by item need a measure that adds up over the items: the default, or a "
            "baseline such as measure='levenshtein'. A byte compressor or a function gives none."
        )

    def __repr__(self) -> str:
        return f"<Measure: {self.name} on {self.data!r}>"

    def _resamples(self, replicates: int, seed: int) -> Iterator[DistanceMatrix]:
        return self.samples(self.data.draws(replicates, seed=seed, halves=self.needs_halves))

    def _matrix_of(self, sites: list[str], draw: Ints) -> DistanceMatrix:
        """Measure some of its own sites on one draw."""
        return self.fit(self.data.subset(sites).drawn(draw)).matrix

    def _between(self, new: Dataset, sites: list[str]) -> Floats:
        """Measure from new sites to some of its own, where all of them share items."""
        both = self.fit(self.data.subset(sites).joined(new)).matrix
        return both.values[len(sites) :, : len(sites)]


def form_settings(result: DistanceMatrix | Texts) -> Mapping[str, Any]:
    """Return the settings that say how forms were read: a generator's, or else a baseline's own."""
    settings: Mapping[str, Any] = result.settings.get("generator", result.settings)
    return settings


def encoding_in(result: DistanceMatrix | Texts) -> Encoding | None:
    """Return the encoding that a result's settings record, if it hides, keeps or respells."""
    settings = form_settings(result).get("encoding", {})
    choices = {key: settings[key] for key in ("hide", "keep", "table") if key in settings}
    return get_encoding(settings["name"], **choices) if choices else None


def _watched(samples: Iterator[DistanceMatrix], count: int) -> Iterator[DistanceMatrix]:
    """Show progress, and drop the warnings that each sample would repeat."""
    with Progress(count, " resamples") as progress:
        for _ in range(count):
            with quietly():
                sample = next(samples)
            yield sample
            progress.advance(1)
