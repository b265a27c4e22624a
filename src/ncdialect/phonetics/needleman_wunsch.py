"""Needleman and Wunsch's (1970) alignment with free gaps, for many forms at once.

The forms go through the table together, a row for each of their sounds. Cell j of a row is the
best that a form's sounds so far can do against the first j sounds of its seed.

A cell also keeps the move by which the row's sound got there, in the bits below its score, so that
taking a maximum records the way back. A move is 2 × (seed sounds used) + (1 for a match). It is
stored counting down, so that of equal scores the earliest move wins: mostly it is endings that
differ.
"""

from collections.abc import Iterator

import numpy as np

from ncdialect._util.arrays import Bools, Ints, longest_first
from ncdialect._util.threads import thread_map
from ncdialect.phonetics.sounds import Sounds

_MOVE_BITS = 13
_MOVE_MASK = (1 << _MOVE_BITS) - 1
_ROW_CELLS = 100_000
# Padding this many cells of a row takes less time than starting another table.
_FREE_PADDING = 8_000
_FORMS_WORTH_A_LOOP = 200


def match_to_seeds(forms: Sounds, seeds: Sounds, seed: Ints, gains: Ints) -> tuple[Ints, Bools]:
    """Return for each sound how many seed sounds precede it, and whether it matches the next.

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
    """Return the rows, each (width + 1) × forms. `sounds[i]` has the forms' i-th sounds."""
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
