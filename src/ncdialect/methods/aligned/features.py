"""The features of a word: its symbols in the columns, and some that need no alignment.

With columns for j, a, ɡ, n and e, the word `aɡni` has these, where # is a word's edge:

    WORD_END          (the same in every word)
    WHOLE_WORD        aɡni
    SOUND_PAIRS       #a ak kn ni i#      (of sound classes, so ɡ is k)
    CONSONANT_PAIRS   #k kn n#
    columns           a gap, a, ɡ, n and i, each as a segment, a letter and a class
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Ints,
    even_runs,
    offsets,
    owners,
    ranges,
    scrambled,
    sorted_set,
    split_keys,
    unique_below,
)
from ncdialect._util.threads import thread_map
from ncdialect.methods.aligned.records import (
    CONSONANT_PAIRS,
    SOUND_PAIRS,
    SYMBOL_BITS,
    SYMBOL_MASK,
    WHOLE_WORD,
    WORD_END,
)
from ncdialect.methods.aligned.store import WordFeatures
from ncdialect.phonetics.alignment import Alignment
from ncdialect.phonetics.sounds import Sounds, checksum
from ncdialect.phonetics.symbols import Kind, kind_of

Described = Mapping[str, Mapping[str, str]]
"""Each segment's value on each tier."""

_SOUNDS_AT_ONCE = 100_000
_SPACES = (" ", "_")
_PAIRED_KINDS = {SOUND_PAIRS: (Kind.CONSONANT, Kind.VOWEL), CONSONANT_PAIRS: (Kind.CONSONANT,)}


class AlignedWords(NamedTuple):
    """The distinct words of an atlas, sorted by part, with the column of each of their sounds."""

    sounds: Sounds
    part: Ints
    alignment: Alignment
    described: Described

    def of_parts(self, start: int, stop: int) -> "AlignedWords":
        """Return the words of a run of parts, which it numbers from 0."""
        first, last = np.searchsorted(self.part, [start, stop])
        bounds = self.sounds.bounds[first : last + 1]
        span, (frame, column, lacks) = slice(bounds[0], bounds[-1]), self.alignment
        sounds = Sounds(self.sounds.inventory, self.sounds.codes[span], bounds - bounds[0])
        alignment = Alignment(frame.of_items(start, stop), column[span], lacks[span])
        return AlignedWords(sounds, self.part[first:last] - start, alignment, self.described)


class Columns(NamedTuple):
    """Word `w` has `sizes[w]` entries, each a column of the frame and one of `fillings`."""

    fillings: list[tuple[str, ...]]
    sizes: Ints
    column: Ints
    filling: Ints


class _Alphabet(NamedTuple):
    """The numbers that stand for an inventory of segments.

    Attributes:
        tiers: The names of the tiers.
        symbols: Those of the gap and then of each segment, as fillings × tiers.
        classes: For each position of pairs: each segment's class, which is 0 if it is passed over,
            and each class's checksum.
    """

    tiers: Sequence[str]
    symbols: Ints
    classes: Mapping[int, tuple[Ints, Ints]]

    @classmethod
    def of(cls, words: AlignedWords, tiers: Sequence[str]) -> "_Alphabet":
        inventory, classes = words.sounds.inventory, {}
        symbols = _symbols([(), *((segment,) for segment in inventory)], words.described, tiers)
        if "class" in tiers:
            names = [words.described[segment].get("class", "") for segment in inventory]
            for position, kinds in _PAIRED_KINDS.items():
                kept = [name if name and kind_of(name) in kinds else "" for name in names]
                distinct, code = np.unique(["", *kept], return_inverse=True)
                classes[position] = code[1:], np.array(list(map(checksum, distinct.tolist())))
        return cls(tiers, symbols, classes)


class _Block(NamedTuple):
    """Features of one sort. Word `w` has `sizes[w]` entries, each a row of `features`."""

    features: Ints
    sizes: Ints
    feature: Ints


def filled_columns(words: AlignedWords, with_gaps: Bools) -> Columns:
    """Return what stands in each word's columns. Gaps are listed only in the columns `with_gaps`.

    The first filling is the gap, which has no sounds.
    """
    sounds, frame = words.sounds, words.alignment.frame
    word = owners(sounds.lengths)
    column = frame.bounds[words.part][word] + words.alignment.column

    # Each word has a run of entries: its part's columns with gaps, then its other sounds.
    listed, listed_before = np.flatnonzero(with_gaps), offsets(with_gaps)
    first_listed = listed_before[frame.bounds[:-1]][words.part]
    n_listed = listed_before[frame.bounds[1:]][words.part] - first_listed
    is_other = ~with_gaps[column]
    is_other[1:] &= (column[1:] != column[:-1]) | (word[1:] != word[:-1])
    others_before = offsets(is_other)
    sizes = n_listed + np.diff(others_before[sounds.bounds])
    starts = offsets(sizes)[:-1]
    entry = np.where(
        with_gaps[column],
        (starts - first_listed)[word] + listed_before[column],
        (starts + n_listed - others_before[sounds.bounds[:-1]])[word] + others_before[1:] - 1,
    )
    columns = listed.take(ranges(first_listed, sizes), mode="clip")
    filling = np.zeros(len(columns), np.intp)
    columns[entry], filling[entry] = column, sounds.codes + 1
    fillings: list[tuple[str, ...]] = [(), *((segment,) for segment in sounds.inventory)]

    # A sound that lacks a column joins its neighbour's as one symbol, so that none is lost.
    crowded: dict[int, tuple[str, ...]] = {}
    if words.alignment.lacks_column.any():
        for sound in np.flatnonzero(np.isin(entry, entry[words.alignment.lacks_column])):
            held = crowded.get(entry[sound], ())
            crowded[entry[sound]] = held + fillings[sounds.codes[sound] + 1]
        filling[list(crowded)] = len(fillings) + np.arange(len(crowded))
    return Columns([*fillings, *crowded.values()], sizes, columns, filling)


def word_features(words: AlignedWords, tiers: Sequence[str], first_column: int) -> WordFeatures:
    """Return the features of some words. With a `first_column` of 0 they are only columns."""
    alphabet = _Alphabet.of(words, tiers)
    widths = first_column + np.diff(words.alignment.frame.bounds) * len(tiers)
    starts = offsets(widths)

    def of_lot(parts: tuple[int, int]) -> tuple[Ints, Ints, Ints]:
        lot_starts = starts[slice(*parts)] - starts[parts[0]]
        features, sizes, feature = _joined(
            list(_blocks(words.of_parts(*parts), alphabet, lot_starts, first_column))
        )
        return features + (starts[parts[0]] << SYMBOL_BITS), sizes, feature

    # Parts share no features, so lots of them are worked apart: in the cache, and on threads.
    sounds_before = words.sounds.bounds[np.searchsorted(words.part, np.arange(len(widths) + 1))]
    lots = thread_map(of_lot, even_runs(sounds_before, _SOUNDS_AT_ONCE))
    before = 0
    for features, _, entries in lots:
        entries += before
        before += len(features)
    features, sizes, feature = map(np.concatenate, zip(*lots, strict=True))
    return WordFeatures(widths, features, words.part, offsets(sizes), feature)


def _blocks(
    words: AlignedWords, alphabet: _Alphabet, starts: Ints, first_column: int
) -> Iterator[_Block]:
    """Yield each sort of features. `starts` is each part's first position."""
    frame, n_tiers = words.alignment.frame, len(alphabet.tiers)
    n_columns = np.diff(frame.bounds)
    # An insertion that nearly every word lacks would only lengthen them all.
    with_gaps = frame.in_seed if first_column else np.ones(len(frame.columns), bool)
    column_in_part = ranges(np.zeros_like(n_columns), n_columns)
    positions = np.repeat(starts + first_column, n_columns) + column_in_part * n_tiers
    yield _column_block(words, with_gaps, positions, alphabet)
    if not first_column:
        return
    yield _Block((starts + WORD_END) << SYMBOL_BITS, np.ones(len(words.part), np.intp), words.part)
    # A category is a word of one symbol already.
    if n_tiers > 1:
        yield _whole_words(words, starts + WHOLE_WORD, alphabet.symbols[1:])
    for position, classes in alphabet.classes.items():
        yield _pairs(words, starts + position, *classes)


def _symbols(fillings: list[tuple[str, ...]], described: Described, tiers: Sequence[str]) -> Ints:
    """Return each filling's symbol on each tier, as fillings × tiers."""
    symbols = [
        checksum("\0".join([tier, *[described[segment].get(tier, "") for segment in filling]]))
        for filling in fillings
        for tier in tiers
    ]
    return np.array(symbols, np.int64).reshape(len(fillings), len(tiers))


def _column_block(
    words: AlignedWords, with_gaps: Bools, positions: Ints, alphabet: _Alphabet
) -> _Block:
    """Give each word its symbols in the columns. `positions` has each column's first tier."""
    columns = filled_columns(words, with_gaps)
    crowded = _symbols(columns.fillings[len(alphabet.symbols) :], words.described, alphabet.tiers)
    symbols = np.vstack([alphabet.symbols, crowded])
    n_fillings, n_tiers = symbols.shape
    found, place = unique_below(
        columns.column * n_fillings + columns.filling, len(positions) * n_fillings
    )
    column, filling = split_keys(found, n_fillings)
    features = (positions[column, None] + np.arange(n_tiers)) << SYMBOL_BITS | symbols[filling]
    return _Block(features, columns.sizes, place)


def _whole_words(words: AlignedWords, positions: Ints, symbols: Ints) -> _Block:
    """Give a form a symbol for each word in it. `symbols` is segments × tiers."""
    sounds = words.sounds
    is_space = np.array([segment in _SPACES for segment in sounds.inventory], bool)[sounds.codes]
    begins = np.append(True, is_space)
    begins[sounds.bounds] = True
    starts = np.flatnonzero(begins[:-1])
    lengths = np.diff(starts, append=len(sounds.codes))
    # The sum of a hash of each sound with its place tells sequences apart.
    terms = symbols.sum(axis=1)[sounds.codes] << 16 | ranges(np.zeros_like(starts), lengths)
    hashes = np.add.reduceat(scrambled(terms) * ~is_space, starts).view(np.int64) & SYMBOL_MASK
    form = owners(sounds.lengths)[starts]
    word, symbol = split_keys(sorted_set(form << SYMBOL_BITS | hashes), 1 << SYMBOL_BITS)
    features = positions[words.part[word]] << SYMBOL_BITS | symbol
    return _Block(features, np.bincount(word, minlength=len(sounds)), np.arange(len(word)))


def _pairs(words: AlignedWords, positions: Ints, classes: Ints, checksums: Ints) -> _Block:
    """Pair each segment's class with the next, passing over those of class 0."""
    sounds, n_classes = words.sounds, len(checksums)
    code, n_pairs = classes.take(sounds.codes), n_classes**2
    kept = np.flatnonzero(code > 0)
    # Lay the words end to end, with an edge, which is class 0, before and after each.
    lengths = np.diff(offsets(code > 0)[sounds.bounds])
    stream = np.zeros(len(kept) + len(sounds) + 1, np.intp)
    stream[np.arange(len(kept)) + owners(lengths) + 1] = code[kept]
    keys = owners(lengths + 1) * n_pairs + stream[:-1] * n_classes + stream[1:]
    word, pair = split_keys(sorted_set(keys), n_pairs)
    found, feature = unique_below(words.part[word] * n_pairs + pair, len(positions) * n_pairs)
    part, pair = split_keys(found, n_pairs)
    first, second = split_keys(pair, n_classes)
    symbols = scrambled(checksums[first] << 31 ^ checksums[second]).view(np.int64) & SYMBOL_MASK
    sizes = np.bincount(word, minlength=len(sounds))
    return _Block(positions[part] << SYMBOL_BITS | symbols, sizes, feature)


def _joined(blocks: list[_Block]) -> tuple[Ints, Ints, Ints]:
    """Return the features of all blocks in order, the words' sizes, and their entries together."""
    keys = np.concatenate([block.features.ravel() for block in blocks])
    features, place = unique_below(keys, int(keys.max(initial=0)) + 1)
    places = np.split(place, np.cumsum([block.features.size for block in blocks])[:-1])
    # words × blocks
    sizes = np.stack([b.sizes * math.prod(b.features.shape[1:]) for b in blocks], axis=1)
    source = np.repeat(np.tile(np.arange(len(blocks), dtype=np.int8), len(sizes)), sizes.ravel())
    feature = np.empty(len(source), np.int32)
    for number, (block, numbers) in enumerate(zip(blocks, places, strict=True)):
        rows = numbers.astype(np.int32).reshape(block.features.shape)
        feature[np.flatnonzero(source == number)] = rows.take(block.feature, axis=0).ravel()
    return features, sizes.sum(axis=1), feature
