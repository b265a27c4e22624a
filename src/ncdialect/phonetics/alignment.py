"""Align all the forms of each item into columns.

Each form is aligned to its item's most typical form, the seed. Sounds that the seed lacks get
columns between the seed's. All items are aligned together, a row of the table at a time.
"""

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints, first_largest, offsets, ranges, unique_below
from ncdialect.phonetics.affinity import affinities
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import Kind, kind_of

# A column is named by (seed sounds before it) × _PLACES + its place after them. An inserted sound's
# place comes from its kind and the insertions before it; the seed's next sound has the last place.
_PLACES = 1 << 14
_COLUMNS_PER_ITEM = _PLACES << 12
_MOVE_BITS = 13
_TABLE_CELLS = 4_000_000
# A sound adds to a form's claim to be the seed if this share of the item's forms has it.
_TYPICAL_SHARE = 0.3


@attrs.frozen(eq=False)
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

    @property
    def bounds(self) -> Ints:
        """Where each item's columns start."""
        return np.searchsorted(self.columns, np.arange(len(self.seeds) + 1) * _COLUMNS_PER_ITEM)

    @property
    def in_seed(self) -> Bools:
        """Which columns hold a sound of the seed, rather than an insertion."""
        in_seed: Bools = self.columns % _PLACES == _PLACES - 1
        return in_seed


@attrs.frozen(eq=False)
class Alignment:
    """For each sound of each form, its column within its item.

    A frame made for other forms may lack a column for an insertion. That sound `lacks_column`, and
    shares the next one, or the last.
    """

    frame: Frame
    column: Ints
    lacks_column: Bools


def align(skeletons: Sounds, item: Ints, weight: Ints, n_items: int) -> Alignment:
    """Make a frame for these forms. `item` is sorted, and `weight` is how often each is used."""
    seeds = _seeds(skeletons, item, weight, n_items)
    names = _column_names(skeletons, item, seeds)
    own = np.repeat(np.arange(n_items) * _COLUMNS_PER_ITEM, seeds.lengths)
    own += ranges(np.ones(n_items, np.intp), seeds.lengths) * _PLACES - 1
    inserted = np.sort(names[names % _PLACES != _PLACES - 1])
    inserted = inserted[np.diff(inserted, prepend=-1) > 0]
    return _placed(Frame(seeds, np.sort(np.concatenate([own, inserted]))), names)


def align_to(frame: Frame, skeletons: Sounds, item: Ints) -> Alignment:
    """Align forms in a frame without changing it. Their items must have columns."""
    return _placed(frame, _column_names(skeletons, item, frame.seeds))


def _placed(frame: Frame, names: Ints) -> Alignment:
    item, bounds = names // _COLUMNS_PER_ITEM, frame.bounds
    column = np.minimum(np.searchsorted(frame.columns, names), bounds[1:][item] - 1)
    return Alignment(frame, column - bounds[item], frame.columns[column] != names)


def _seeds(skeletons: Sounds, item: Ints, weight: Ints, n_items: int) -> Sounds:
    """Choose for each item the form with the most typical sounds and the fewest others."""
    size, lengths = len(skeletons.inventory), skeletons.lengths
    form = np.repeat(np.arange(len(item)), lengths)
    in_forms = np.sort(form * size + skeletons.codes)
    form, code = np.divmod(in_forms[np.diff(in_forms, prepend=-1) > 0], max(size, 1))
    sound = unique_below(item[form] * size + code, n_items * size)[1]
    typical = np.rint(np.bincount(item, weight) * _TYPICAL_SHARE)
    claim = np.bincount(form, np.bincount(sound, weight[form])[sound], len(item))
    claim = claim - typical[item] * np.bincount(form, minlength=len(item))
    claim = np.where(lengths > 0, claim + weight / (weight.max() + 1), -np.inf)
    chosen = first_largest(claim, item)
    taken = skeletons.take(chosen)
    seed_lengths = np.zeros(n_items, np.intp)
    seed_lengths[item[chosen]] = taken.lengths
    return Sounds(taken.inventory, taken.codes, offsets(seed_lengths))


def _column_names(skeletons: Sounds, item: Ints, seeds: Sounds) -> Ints:
    before, matched = _match(skeletons, item, seeds)
    names = np.repeat(item * _COLUMNS_PER_ITEM, skeletons.lengths) + before * _PLACES
    inserted = np.flatnonzero(~matched)
    form = np.searchsorted(skeletons.bounds, inserted, side="right")
    run = form * _PLACES + before[inserted]
    kinds = np.array([kind_of(sound) for sound in skeletons.inventory], np.intp)
    place = np.full(len(names), _PLACES - 1)
    rank = np.arange(len(run)) - np.searchsorted(run, run)
    place[inserted] = rank * len(Kind) + kinds[skeletons.codes[inserted]]
    names += place
    return names


def _match(skeletons: Sounds, item: Ints, seeds: Sounds) -> tuple[Ints, Bools]:
    """Return for each sound how many seed sounds precede it, and whether it matches the next."""
    gains = affinities(seeds.inventory, skeletons.inventory).astype(np.int32) << _MOVE_BITS
    lengths, seed_lengths = skeletons.lengths, seeds.lengths[item]
    moves = np.zeros(len(skeletons.codes), np.intp)
    # Forms with equally long seeds share a table. The longest come first, so each row is a prefix.
    order = np.argsort(seed_lengths * _PLACES - lengths)
    for group in np.split(order, np.flatnonzero(np.diff(seed_lengths[order])) + 1):
        width, height = int(seed_lengths[group[0]]), int(lengths[group[0]])
        step = max(1, _TABLE_CELLS // ((width + 1) * (height + 1)))
        for start in range(0, len(group), step):
            forms = group[start : start + step]
            seed = seeds.codes[seeds.bounds[item[forms]] + np.arange(width)[:, None]]
            reach = np.searchsorted(-lengths[forms], -np.arange(lengths[forms[0]]))
            rows = [skeletons.bounds[forms[:count]] + i for i, count in enumerate(reach.tolist())]
            sounds = [skeletons.codes[row] for row in rows]
            for row, move in zip(rows, _best_moves(gains, seed, sounds), strict=True):
                moves[row] = move
    return moves >> 1, moves & 1 > 0


def _best_moves(gains: Ints, seed: Ints, sounds: list[Ints]) -> list[Ints]:
    """Run Needleman–Wunsch with free gaps on many forms. `sounds[i]` is their i-th sounds.

    A move is 2 × (seed sounds passed) + (whether the next one is matched). It rides in the low
    bits of the score, so that taking the maximum also records the way back.
    """
    width, count = seed.shape
    low = (1 << _MOVE_BITS) - 1
    # Stored so that equal scores match early in both words: it is mostly endings that differ.
    insert = (low - 2 * np.arange(width + 1, dtype=np.int32))[:, None]
    seed = seed * gains.shape[1]
    table = [np.zeros((width + 1, count), np.int32)]
    for sound in sounds:
        row = table[-1][:, : len(sound)] & ~low | insert
        np.maximum(row[1:], row[:-1] + gains.take(seed[:, : len(sound)] + sound) - 3, out=row[1:])
        for shift in (1 << power for power in range(width.bit_length())):
            row[shift:] = np.maximum(row[shift:], row[:-shift])
        table.append(row)
    passed, every = np.full(count, width), np.arange(count)
    moves = []
    for row in reversed(table[1:]):
        size = row.shape[1]
        stored = low - (row.take(passed[:size] * size + every[:size]) & low)
        moves.append(stored - 2 * (stored & 1))
        passed[:size] = moves[-1] >> 1
    return moves[::-1]
