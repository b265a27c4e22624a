"""Evidence from any measure: the blend of known rows that lies nearest to a newcomer.

The nearest site alone says less. A speaker from between two villages is a blend of both, and ten
sites that say the same count no more than one.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import compress
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset, comparable_rows
from ncdialect.data.newcomers import present_on
from ncdialect.data.transcripts import Transcripts
from ncdialect.errors import InputError, listed, quietly
from ncdialect.identify import foreign
from ncdialect.identify.known import (
    Clues,
    Known,
    Trials,
    rounded_length,
    smallest,
    softmax,
)
from ncdialect.measures.fitting import fit_measure
from ncdialect.measures.protocol import Measure

# A newcomer with this share of what a usual known row has is calibrated as if it had all.
_NEARLY_ALL = 0.8
_ROWS_AT_ONCE = 256
_BLEND_STEPS, _STEP = 200, 1.0
# Each row has quirks of its own, as a part of the mean distance, which a wider blend evens out.
_QUIRKS = 0.2
# The share that is spread over all groups, so that none is ruled out.
_LEAST_SHARE = 0.02
_LEAST_PART = 0.001


@attrs.frozen(eq=False, slots=False)
class Blends(ABC):
    """Clues from a measure's distances. A size says how much a newcomer gave; `None` is all."""

    known: Known
    measure: Measure

    @staticmethod
    def of(known: Known, measure: Measure) -> "Blends":
        """Return those that suit the data."""
        if isinstance(known.data, Transcripts):
            return LongTexts(known, measure, known.data)
        return WordLists(known, measure)

    @abstractmethod
    def sizes(self, new: Any) -> list[Hashable]:
        """Return each newcomer's size."""

    @abstractmethod
    def are_foreign(self, new: Any, size: Any, distances: Floats) -> Bools:
        """Tell which newcomers of one size are like no known row."""

    def clues(self, new: Any, size: Hashable) -> tuple[Clues, Bools]:
        """Return the clues from newcomers of one size, and which of them are foreign."""
        table, known, distances = self._table(size), self.known, self._distances(new, size)
        by_group, by_place = (
            _among(columns, distances, table) for columns in (known.group >= 0, known.is_placed)
        )
        return self._clues(*by_group, *by_place), self.are_foreign(new, size, distances)

    def trials(self, size: Hashable) -> Trials:
        """Leave out each known row in turn, or an even sample of them for a part of the words."""
        known, table = self.known, self._table(size)
        grouped: list[tuple[Ints, Ints, Floats]] = []
        placed: list[tuple[Ints, Ints, Floats]] = []
        for rows, distances in self._tried(size):
            for found, columns, unit, can_be_tried in (
                (grouped, known.group >= 0, known.party, ~known.is_alone),
                (placed, known.is_placed, known.home, known.is_placed),
            ):
                others = np.where(unit[rows, None] != unit, distances, np.inf)
                kept = (columns & can_be_tried)[rows] & (np.isfinite(others) & columns).any(axis=1)
                found.append((rows[kept], *_among(columns, others[kept], table)))
        (first, *by_group), (second, *by_place) = (
            map(np.concatenate, zip(*found, strict=True)) for found in (grouped, placed)
        )
        return Trials(first, second, self._clues(*by_group, *by_place))

    def _distances(self, new: Dataset, size: Any) -> Floats:
        """Return newcomers × known rows, with infinity where two cannot be compared."""
        # Only a model is fitted once for all. Other measures could learn from another newcomer.
        parts = [new] if self.measure.model else (new.subset([row]) for row in new.labels)
        values = np.vstack([self.measure.distances_from(part).values for part in parts])
        return np.where(self._usable(size) & ~np.isnan(values), values, np.inf)

    def _usable(self, size: Any) -> Bools:
        """Tell which known rows can be compared with a newcomer of this size."""
        return np.ones(len(self.known.group), bool)

    def _table(self, size: Any) -> Floats:
        """Return the distances between the known rows."""
        return self.measure.matrix.values

    def _tried(self, size: Any) -> Iterator[tuple[Ints, Floats]]:
        """Yield lots of known rows, with their distances to all as if they had only this size."""
        table, usable = self._table(size), self._usable(size)
        rows = np.flatnonzero(usable) if size is None else self.known.sample(usable)
        for lot in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            yield lot, np.where(usable, table[lot], np.inf)

    def _clues(self, grouped: Ints, shares: Floats, near: Ints, weights: Floats) -> Clues:
        """Add up each group's shares as cubes, or a large group would win by many small ones."""
        cubes = np.zeros((len(grouped), count := len(self.known.names)))
        np.add.at(cubes, (np.arange(len(grouped))[:, None], self.known.group[grouped]), shares**3)
        with np.errstate(divide="ignore"):
            scores = np.log(np.cbrt(cubes) + _LEAST_SHARE / count)
            return Clues(scores, near, np.log(weights), weights.sum(axis=1))


@attrs.frozen(eq=False, slots=False)
class WordLists(Blends):
    """A newcomer's size is its items, and the known sites are compared on just those."""

    _last: dict[Hashable, Floats] = attrs.field(factory=dict, init=False)

    def sizes(self, new: Atlas) -> list[Hashable]:
        data, counted = self.known.data, self.measure.present
        present = present_on(data, new) & counted.any(axis=0)
        if empty := list(compress(new.labels, present.sum(axis=1) == 0)):
            raise InputError(f"{listed(empty)} has none of the known {data.nouns.item}s.")
        enough, items = _NEARLY_ALL * np.median(counted.sum(axis=1)), data.item_names
        return [None if sum(has) >= enough else (*compress(items, has),) for has in present]

    def are_foreign(self, new: Atlas, size: Any, distances: Floats) -> Bools:
        if self.measure.needs_halves:  # It may not mind which item a word is under.
            return self._default.are_foreign(new, size, self._default._distances(new, size))
        nearest = np.fmin.reduce(np.where(self._usable(size), distances, np.inf), axis=1)
        words, usual = present_on(self.known.data, new).sum(axis=1), self._nearest_on_all
        # The cheapest test comes first, and the dearer ones are for those that fail it.
        suspects: Bools = (nearest > np.quantile(usual, 0.75)) & (words >= foreign.FEWEST_ITEMS)
        if suspects.any():
            suspects &= nearest > np.quantile(self._nearest(size), 1 - foreign.RARE)
        if suspects.any():  # Are they nearer than when their words are mixed up, but by luck?
            some = new.select(compress(new.labels, suspects))
            mixed_up = foreign.mixed_up(some, self.known.data.item_names)
            chance = np.zeros(len(nearest))
            chance[suspects] = np.mean([self._distances(one, size).min(1) for one in mixed_up], 0)
            luck = foreign.BY_LUCK / np.sqrt(words) * (chance - np.median(usual))
            is_other_script = foreign.in_other_script(new, self.known.data)
            suspects &= (chance - nearest < luck) | is_other_script
        return suspects

    @cached_property
    def _default(self) -> "WordLists":
        return WordLists(self.known, fit_measure(self.known.data))

    @cached_property
    def _nearest_on_all(self) -> Floats:
        return self._nearest(None)

    def _nearest(self, size: Any) -> Floats:
        """Return how far each tried row is from the nearest of the others."""
        party = self.known.party
        lots = (np.where(party[own, None] != party, lot, np.inf) for own, lot in self._tried(size))
        return np.concatenate([lot.min(axis=1) for lot in lots])

    def _usable(self, size: Any) -> Bools:
        """A site needs over half of the words, or it would be near by luck.

        But where a whole region was given a shorter list, its speakers need its sites, and a third
        will do.
        """
        if size is None:
            return super()._usable(size)
        present = self.measure.present[:, np.isin(self.known.data.item_names, size)]
        counts = present.sum(axis=1)
        ranked = np.sort(counts)
        most, of_a_region = ranked[-2], max(ranked[len(ranked) // 10], foreign.FEWEST_ITEMS)
        fewest = min(most // 2 + 1, max(of_a_region, most // 3))
        usable = comparable_rows(self.known.data.labels, present, counts >= fewest)
        if usable.sum() < 2:
            raise InputError(f"No two known sites share any of a newcomer's {listed(size)}.")
        return usable

    def _table(self, size: Any) -> Floats:
        if size is None:
            return super()._table(size)
        if size not in self._last:
            self._last.clear()
            matrix, labels = self.measure.matrix_on(size), self.known.data.labels
            self._last[size] = matrix.values
            if matrix.labels != labels:
                # The sites that it left out are not usable, so any values do for them.
                rows = np.maximum(np.cumsum(np.isin(labels, matrix.labels)) - 1, 0)
                self._last[size] = matrix.values[np.ix_(rows, rows)]
        return self._last[size]


@attrs.frozen(eq=False, slots=False)
class LongTexts(Blends):
    """A newcomer's size is its length, and a trial is as long a start of a known text."""

    texts: Transcripts

    def sizes(self, new: Transcripts) -> list[Hashable]:
        enough = _NEARLY_ALL * np.median([len(text.decode()) for text in self.texts.values()])
        lengths = (len(text.decode()) for text in new.values())
        return [None if length >= enough else rounded_length(length) for length in lengths]

    def are_foreign(self, new: Transcripts, size: Any, distances: Floats) -> Bools:
        return foreign.lack_known_words(new, self.known, size)

    def _tried(self, size: Any) -> Iterator[tuple[Ints, Floats]]:
        if size is None:
            return super()._tried(size)
        rows, starts = self.known.starts(size)
        return iter([(rows, self.measure.distances_from(starts).values)])


def foreign_rows(measure: Measure, new: Dataset, distances: Floats) -> list[str]:
    """Name the newcomers that are like none of a measure's own rows, given their distances."""
    if not isinstance(measure.data, Atlas | Transcripts) or len(measure.data.labels) < 2:
        return []
    blends, names = Blends.of(Known.of(measure.data), measure), []
    for label, row in zip(new.labels, distances, strict=True):
        with quietly(), suppress(InputError):  # It shares too little to tell.
            one = new.subset([label])
            if blends.are_foreign(one, blends.sizes(one)[0], row[None])[0]:
                names.append(label)
    return names


def _among(columns: Bools, distances: Floats, table: Floats) -> tuple[Ints, Floats]:
    """Return the `_blend` of some rows, with shares that add up to theirs in a blend of all.

    A speaker who is most like rows that have no group, or no position, so gets a vaguer answer.
    """
    near, shares = _blend(np.where(columns, distances, np.inf), table)
    if columns.any() and not columns.all():
        nearest, of_all = _blend(distances, table)
        shares *= (of_all * columns[nearest]).sum(axis=1, keepdims=True).clip(_LEAST_PART)
    return near, shares


def _blend(distances: Floats, table: Floats) -> tuple[Ints, Floats]:
    """Return each speaker's most similar rows, and their shares in the nearest blend of them.

    Take distances as squared lengths. A blend w of rows is then w·d − w·D·w / 2 from a speaker,
    where d has the speaker's distances to the rows and D theirs to each other. Multiplicative steps
    minimise that, and keep the shares positive. A row at an infinite distance gets none.
    """
    near = smallest(distances)
    to_near = np.take_along_axis(distances, near, axis=1)  # speakers × near
    allowed = np.isfinite(to_near)
    allowed |= ~allowed.any(axis=1, keepdims=True)  # With no row to go by, all are as likely.
    pairs = allowed[:, :, None] & allowed[:, None]
    between = np.where(pairs, table[near[:, :, None], near[:, None]], 0).astype(float)
    scale = between.sum(axis=(1, 2))[:, None] / pairs.sum(axis=(1, 2))[:, None] + 1e-9
    between = between / scale[:, None] - _QUIRKS * np.eye(near.shape[1])
    to_near = np.where(np.isfinite(to_near), to_near, 0) / scale
    logarithms = np.where(allowed, 0, -np.inf)
    for _ in range(_BLEND_STEPS):
        shares = softmax(logarithms)
        logarithms -= _STEP * (to_near - (between @ shares[:, :, None])[:, :, 0])
    return near, shares
