"""Align all the forms of each item into columns.

Each form is aligned to its item's most typical form, the seed. Sounds that the seed lacks get
columns between the seed's. With the seed `agne`:

    jagne    j a ɡ n e
    agni     - a ɡ n i
    ane      - a - n e
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Ints,
    factorise,
    first_largest,
    longest_first,
    offsets,
    owners,
    ranges,
    run_starts,
    sorted_set,
    unique_below,
)
from ncdialect._util.threads import thread_map
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import SYLLABIC, Kind, base_letters, kind_of

# A column is named by (seed sounds before it) × _PLACES + its place after them. An inserted sound's
# place comes from its kind and the insertions before it; the seed's next sound has the last place.
_PLACES = 1 << 14
_SEED_PLACE = _PLACES - 1
_COLUMNS_PER_ITEM = _PLACES << 12
# A sound adds to a form's claim to be the seed if this share of the item's forms has it.
_TYPICAL_SHARE = 0.3
_MOVE_BITS = 13
_MOVE_MASK = (1 << _MOVE_BITS) - 1
_ROW_CELLS = 100_000
# Padding this many cells of a row takes less time than starting another table.
_FREE_PADDING = 8_000
_FORMS_WORTH_A_LOOP = 200
# Sounds that often turn into one another. A sound may stand in several families.
_FAMILIES = (
    "pbɸβfvɓ",
    "vʋwβɥʍ",
    "tdʈɖθðȶȡɗcɟ",
    "szʃʒʂʐɕʑθðç",
    "kɡcɟqɢʔ",
    "xɣχʁhɦħʕçɡk",
    "mɱnɳɲŋɴȵ",
    "rɾɹɻɽʀʁɺ",
    "lɫɭʎʟɬɮ",
    "jʝʎɟɥɰ",
    "iɪyʏɨeɿʅ",
    "eɛæøœ",
    "aɑɐæɒʌ",
    "oɔɒuʊ",
    "uʊʉɯyʏ",
    "əɘɜɞɤɐɵʌɨ",
)
_GLIDES_AND_THEIR_VOWELS = ("jiɪ", "wuʊ", "ɥy")

# Unlike the families, classes do not overlap. They ignore voicing and small shifts of place.
_CLASSES = (
    "pbɓ fvɸβ mɱ tdʈɖɗȶȡ θð szʃʒʂʐɕʑç cɟ kɡqɢɠ xɣχ hɦħʕ nɳɲȵ ŋɴ rɾɹɻɽʀʁɺ lɫɭʎʟɬɮȴ wʋʍɥ jʝɰ "
    "iɪɨɿʅᵻɩ yʏøœʮʯ eɛæᴇ əɘɜɞɤɵʌɐ aɑɒᴀɶ oɔ uʊʉɯɷᵿ"
)
_CLASS_OF_LETTER = {letter: members[0] for members in _CLASSES.split() for letter in members}

_SAME_LETTER, _SAME_FAMILY, _BOTH_VOWELS, _SAME_KIND, _GLIDE, _APART = 10, 7, 5, 3, 2, -4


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
    sound_item, names = _column_names(skeletons, item, seeds)
    # Every seed is one of the forms, so the names that occur are all the columns.
    names, column = unique_below(names, n_items * _COLUMNS_PER_ITEM)
    frame = Frame(seeds, names)
    return Alignment(frame, column - frame.bounds[sound_item], np.zeros(len(column), bool))


def align_to(frame: Frame, skeletons: Sounds, item: Ints) -> Alignment:
    """Align forms in a frame without changing it. Their items must have columns."""
    (sound_item, names), bounds = _column_names(skeletons, item, frame.seeds), frame.bounds
    column = np.minimum(np.searchsorted(frame.columns, names), bounds[1:][sound_item] - 1)
    return Alignment(frame, column - bounds[sound_item], frame.columns[column] != names)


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


def _column_names(skeletons: Sounds, item: Ints, seeds: Sounds) -> tuple[Ints, Ints]:
    """Return for each sound its item, and the name of its column."""
    gains = affinities(seeds.inventory, skeletons.inventory)
    before, matched = match_to_seeds(skeletons, seeds, item, gains)
    inserted = np.flatnonzero(~matched)
    form = owners(skeletons.lengths)[inserted]
    starts = run_starts(form * _PLACES + before[inserted])
    rank_in_run = ranges(np.zeros_like(starts), np.diff(starts, append=len(inserted)))
    kinds = np.array([kind_of(sound) for sound in skeletons.inventory], np.intp)
    place = np.full(len(before), _SEED_PLACE)
    place[inserted] = rank_in_run * len(Kind) + kinds[skeletons.codes[inserted]]
    sound_item = np.repeat(item, skeletons.lengths)
    return sound_item, sound_item * _COLUMNS_PER_ITEM + before * _PLACES + place


def match_to_seeds(forms: Sounds, seeds: Sounds, seed: Ints, gains: Ints) -> tuple[Ints, Bools]:
    """Return for each sound how many seed sounds precede it, and whether it matches the next.

    This is Needleman and Wunsch's (1970) alignment with free gaps, for many forms at once.
    `seed` is each form's place in `seeds`, and `gains` is the seeds' inventory × the forms'.

    >>> forms, seeds = Sounds.from_forms(["bxd"]), Sounds.from_forms(["abcd"])
    >>> gains = np.where(np.equal.outer(seeds.inventory, forms.inventory), 1, -1)
    >>> match_to_seeds(forms, seeds, np.array([0]), gains)
    (array([1, 2, 3]), array([ True, False,  True]))
    """
    scores = gains.astype(np.int32) << _MOVE_BITS
    lengths, widths = forms.lengths, seeds.lengths[seed]
    before, matched = np.zeros(len(forms.codes), np.intp), np.zeros(len(forms.codes), bool)

    def match(lot: Ints) -> None:
        order, places = longest_first(forms.bounds[lot], lengths[lot])
        lot = lot[order]
        # width × forms. A shorter seed is padded with what follows it, which no path goes through.
        padded = seeds.bounds[seed[lot]] + np.arange(widths[lot].max())[:, None]
        seed_sounds = seeds.codes.take(padded, mode="clip")
        rows = _fill_table(scores, seed_sounds, [forms.codes[place] for place in places])
        used, every = widths[lot], np.arange(len(lot))
        for place, row in zip(reversed(places), reversed(rows), strict=True):
            count = len(place)
            move = ~row.take(used[:count] * count + every[:count]) & _MOVE_MASK
            matched[place] = is_match = move & 1
            before[place] = used[:count] = (move >> 1) - is_match

    # The steps are so short that threads pay only for long forms.
    thread_map(match, _lots(widths), int(lengths @ widths) // 20)
    return before, matched


def _fill_table(scores: Ints, seed_sounds: Ints, sounds: list[Ints]) -> list[Ints]:
    """Return the rows, each (width + 1) × forms. `sounds[i]` has the forms' i-th sounds.

    The forms go through the table together, a row for each of their sounds. Cell j of a row is the
    best that a form's sounds so far can do against the first j sounds of its seed.

    A cell also keeps the move by which the row's sound got there, in the bits below its score, so
    that taking a maximum records the way back. A move is 2 × (seed sounds used) + (1 for a match).
    It is stored counting down, so that of equal scores the earliest move wins: mostly it is endings
    that differ.
    """
    width, n_forms = seed_sounds.shape
    used = np.arange(width + 1, dtype=np.int32)[:, None]
    as_insertion, as_match = _MOVE_MASK - 2 * used, _MOVE_MASK - (2 * used[1:] + 1)
    in_scores = seed_sounds * scores.shape[1]
    rows: list[Ints] = [np.zeros((width + 1, n_forms), np.int32)]
    for sound in sounds:
        above = rows[-1][:, : len(sound)] & ~_MOVE_MASK
        # The sound is inserted, and uses no seed sound; or it is matched, and uses one.
        row = above | as_insertion
        matching = scores.take(in_scores[:, : len(sound)] + sound)
        matching += above[:-1]
        matching |= as_match
        np.maximum(row[1:], matching, out=row[1:])
        # Seed sounds may then be skipped for free, so each cell takes the best before it.
        if len(sound) < _FORMS_WORTH_A_LOOP:
            np.maximum.accumulate(row, out=row)
        else:
            for cell, previous in zip(row[1:], row, strict=False):
                np.maximum(cell, previous, out=cell)
        rows.append(row)
    return rows[1:]


def _lots(widths: Ints) -> Iterator[Ints]:
    """Group forms whose seeds are about as long, the longest first."""
    order = np.argsort(-widths.astype(np.int16), kind="stable")
    while len(order):
        widest = int(widths[order[0]])
        padding = np.cumsum(widest - widths[order[: _ROW_CELLS // (widest + 1)]])
        count = np.searchsorted(padding, _FREE_PADDING, side="right")
        yield order[:count]
        order = order[count:]


@lru_cache(4096)
def skeleton(segment: str) -> str:
    """Return what alignment looks at: a segment's letters, and whether it is syllabic."""
    if kind_of(segment) is Kind.TONE:
        return "⁰"
    return base_letters(segment) + SYLLABIC * (SYLLABIC in segment)


@lru_cache(4096)
def sound_class(segment: str) -> str:
    """Return the letter that names a segment's class. A letter of no class names its own.

    >>> [sound_class(segment) for segment in ("ˈɔː", "dʲ", "t͡ʃ", "⁵⁵", "ж")]
    ['o', 't', 's', '⁰', 'ж']
    """
    classes = "".join(_CLASS_OF_LETTER.get(letter, letter) for letter in skeleton(segment))
    return "s" if classes.startswith("ts") else classes[0]


def affinities(rows: Sequence[str], columns: Sequence[str]) -> Ints:
    """Return the gain from aligning each pair of skeletons. Vowels repel consonants."""
    letters = factorise([sound.removesuffix(SYLLABIC) for sound in (*rows, *columns)])[1]
    row_kind = np.array(list(map(kind_of, rows)))[:, None]
    same_kind = row_kind == np.array(list(map(kind_of, columns)))
    return np.select(
        [
            letters[: len(rows), None] == letters[len(rows) :],
            same_kind & _related(rows, columns, _FAMILIES),
            same_kind & (row_kind == Kind.VOWEL),
            same_kind,
            _related(rows, columns, _GLIDES_AND_THEIR_VOWELS),
        ],
        np.array([_SAME_LETTER, _SAME_FAMILY, _BOTH_VOWELS, _SAME_KIND, _GLIDE], np.int8),
        np.int8(_APART),
    )


def _related(rows: Sequence[str], columns: Sequence[str], families: tuple[str, ...]) -> Bools:
    left, right = ([_bits(sound, families) for sound in sounds] for sounds in (rows, columns))
    related: Bools = np.bitwise_and.outer(np.array(left, int), np.array(right, int)) != 0
    return related


@lru_cache(4096)
def _bits(sound: str, families: tuple[str, ...]) -> int:
    return sum(1 << n for n, family in enumerate(families) if not set(sound).isdisjoint(family))
