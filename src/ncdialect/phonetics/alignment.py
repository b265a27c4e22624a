"""Align all the forms of each item into columns.

Each form is aligned to its item's most typical form, the seed. Sounds that the seed lacks get
columns between the seed's. With the seed `agne`:

    jagne    j a ɡ n e
    agni     - a ɡ n i
    ane      - a - n e
"""

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Ints,
    first_largest,
    offsets,
    owners,
    ranges,
    run_starts,
    sorted_set,
    unique_below,
)
from ncdialect.phonetics.affinity import affinities
from ncdialect.phonetics.needleman_wunsch import match_to_seeds
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import Kind, kind_of

# A column is named by (seed sounds before it) × _PLACES + its place after them. An inserted sound's
# place comes from its kind and the insertions before it; the seed's next sound has the last place.
_PLACES = 1 << 14
_SEED_PLACE = _PLACES - 1
_COLUMNS_PER_ITEM = _PLACES << 12
# A sound adds to a form's claim to be the seed if this share of the item's forms has it.
_TYPICAL_SHARE = 0.3


@attrs.frozen(eq=False, slots=False)
class Frame:
    """Each item's seed, and the names of its columns in order."""

    seeds: Sounds
    columns: Ints

    @classmethod
    def from_lists(cls, seeds: list[list[str]], columns: list[list[int]]) -> "Frame":
        named = [item * _COLUMNS_PER_ITEM + c for item, own in enumerate(columns) for c in own]
        return cls(Sounds.from_forms(seeds), np.array(named, np.int64))

    def to_lists(self) -> tuple[list[list[str]], list[list[int]]]:
        columns = np.split(self.columns % _COLUMNS_PER_ITEM, self.bounds[1:-1])
        return [list(self.seeds[i]) for i in range(len(self.seeds))], [c.tolist() for c in columns]

    @cached_property
    def bounds(self) -> Ints:
        """Where each item's columns start."""
        return np.searchsorted(self.columns, np.arange(len(self.seeds) + 1) * _COLUMNS_PER_ITEM)

    @property
    def in_seed(self) -> Bools:
        """Which columns hold a sound of the seed, rather than an insertion."""
        in_seed: Bools = self.columns % _PLACES == _SEED_PLACE
        return in_seed

    def of_items(self, start: int, stop: int) -> "Frame":
        """Return the frame of a run of items, which it numbers from 0."""
        columns = self.columns[slice(*self.bounds[[start, stop]])]
        return Frame(self.seeds.take(np.arange(start, stop)), columns - start * _COLUMNS_PER_ITEM)


class Alignment(NamedTuple):
    """For each sound of each form, its column within its item.

    A frame made for other forms may lack a column for an insertion. That sound `lacks_column`, and
    shares the next one, or the last.
    """

    frame: Frame
    column: Ints
    lacks_column: Bools


def align(skeletons: Sounds, item: Ints, weight: Ints, n_items: int) -> Alignment:
    """Make a frame for these forms. `item` is sorted, and `weight` is how often each is used.

    >>> forms = Sounds.from_forms(["jaɡne", "aɡne", "ane"])
    >>> align(forms, np.array([0, 0, 0]), np.array([1, 5, 1]), 1).column
    array([0, 1, 2, 3, 4, 1, 2, 3, 4, 1, 3, 4])
    """
    seeds = _seeds(skeletons, item, weight, n_items)
    before, place = _places(skeletons, item, seeds)
    # Every seed is one of the forms, so the names that occur are all the columns. Numbering the
    # seeds' sounds and ends through all items keeps the keys small, and so quick to tell apart.
    sound_item = np.repeat(item, skeletons.lengths)
    stops = offsets(seeds.lengths + 1)
    n_places = int(place.max(initial=0, where=place != _SEED_PLACE)) + 2
    keys = (stops[sound_item] + before) * n_places + np.minimum(place, n_places - 1)
    found, column = unique_below(keys, int(stops[-1]) * n_places)
    names = np.empty(len(found), np.int64)
    names[column] = _names(sound_item, before, place)
    frame = Frame(seeds, names)
    return Alignment(frame, column - frame.bounds[sound_item], np.zeros(len(column), bool))


def align_to(frame: Frame, skeletons: Sounds, item: Ints) -> Alignment:
    """Align forms in a frame without changing it. Their items must have columns."""
    sound_item, bounds = np.repeat(item, skeletons.lengths), frame.bounds
    names = _names(sound_item, *_places(skeletons, item, frame.seeds))
    column = np.minimum(np.searchsorted(frame.columns, names), bounds[1:][sound_item] - 1)
    return Alignment(frame, column - bounds[sound_item], frame.columns[column] != names)


def _names(item: Ints, before: Ints, place: Ints) -> Ints:
    return item * _COLUMNS_PER_ITEM + before * _PLACES + place


def _seeds(skeletons: Sounds, item: Ints, weight: Ints, n_items: int) -> Sounds:
    """Choose for each item the form with the most typical sounds and the fewest others."""
    size, lengths = max(len(skeletons.inventory), 1), skeletons.lengths
    # An entry for each distinct sound of each form.
    entries = sorted_set(owners(lengths) * size + skeletons.codes)
    form = entries // size
    sound = unique_below(entries + (item[form] - form) * size, n_items * size)[1]
    uses_of_sound = np.bincount(sound, weight[form])
    typical = np.rint(np.bincount(item, weight) * _TYPICAL_SHARE)
    claim = np.bincount(form, uses_of_sound[sound] - typical[item][form], len(item))
    # Of equal claims, that of the commoner form wins.
    chosen = first_largest(np.where(lengths, claim + weight / (weight.max() + 1), -np.inf), item)
    taken = skeletons.take(chosen)
    seed_lengths = np.zeros(n_items, np.intp)
    seed_lengths[item[chosen]] = taken.lengths
    return Sounds(taken.inventory, taken.codes, offsets(seed_lengths))


def _places(skeletons: Sounds, item: Ints, seeds: Sounds) -> tuple[Ints, Ints]:
    """Return for each sound how many seed sounds precede it, and its place after them."""
    gains = affinities(seeds.inventory, skeletons.inventory)
    before, matched = match_to_seeds(skeletons, seeds, item, gains)
    inserted = np.flatnonzero(~matched)
    form = owners(skeletons.lengths)[inserted]
    starts = run_starts(form * _PLACES + before[inserted])
    rank_in_run = ranges(np.zeros_like(starts), np.diff(starts, append=len(inserted)))
    kinds = np.array([kind_of(sound) for sound in skeletons.inventory], np.intp)
    place = np.full(len(before), _SEED_PLACE)
    place[inserted] = rank_in_run * len(Kind) + kinds[skeletons.codes[inserted]]
    return before, place
