"""Evidence for short texts: the bits that they cost after each group's or each site's speech.

A few words have no rates to speak of, so they get no profile. But every letter costs a little less
once the adaptive code has read the right dialect.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, offsets
from ncdialect.compressors.adaptive import AdaptiveCompressor, Memory
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.word_stream import without_case_or_punctuation
from ncdialect.errors import InputError, listed
from ncdialect.identify import foreign
from ncdialect.identify.known import Clues, Known, Trials, rounded_length, smallest

SHORT = 2800
"""A text of fewer characters, or about 500 words, is short."""

_CODE = AdaptiveCompressor(smoothing=128, repeats=False)
_END = " " * 12  # Speech that ends alike shares the work of coding what follows.
_FOLDS, _FEW_TEXTS = 5, 12
_TRIED_CHARACTERS, _FEWEST_TRIALS, _MOST_TRIALS = 20_000, 120, 400
_LONGEST_WORD = 20
_ENOUGH_WORDS = 256  # characters
_RESPELLED = 0.3
"""Speech with one letter respelled keeps this part of the usual saving, as may a close language."""

Readings = tuple[Memory, Memory]
"""Some speech, read forwards and backwards: a sound depends on what follows it too."""


def plain_words(texts: Transcripts) -> list[str]:
    """Return each text's words without case or punctuation, each followed by a space."""
    lines = b"\n".join(texts.text(row).replace(b"\n", b" ") for row in range(len(texts)))
    try:
        tidy = without_case_or_punctuation(lines.decode()).split("\n")
    except UnicodeError:
        raise InputError("Running texts must be UTF-8.") from None
    plain = [" ".join([*line.split(), ""]) for line in tidy]
    if empty := [label for label, text in zip(texts, plain, strict=True) if not text]:
        raise InputError(f"The text of {listed(empty)} is empty of words. Leave it out.")
    return plain


@attrs.frozen(eq=False, slots=False)
class Passages:
    """Clues from the adaptive code. A size is a number of characters."""

    known: Known
    speech: list[str]
    _tried: dict[int, tuple[Trials, Floats]] = attrs.field(factory=dict, init=False)

    def sizes(self, new: Transcripts) -> list[int]:
        """Return each newcomer's size, which is 0 for one that is better measured otherwise."""
        return list(map(self.size_of, map(len, plain_words(new))))

    def size_of(self, length: int) -> int:
        """Return the size for a text's length, or 0 if its profile says more than this code.

        A profile needs long texts on both sides. And it cannot be tried where the known ones are
        a few that each make a group.
        """
        are_few = len(self.speech) <= _FEW_TEXTS and self.known.is_alone.all()
        is_short = min(length, self.usual_length) < SHORT
        return rounded_length(min(length, SHORT)) if is_short or are_few else 0

    @cached_property
    def usual_length(self) -> int:
        """The length of the median known text."""
        return int(np.median(list(map(len, self.speech))))

    def clues(self, new: Any, size: Any) -> tuple[Clues, Bools]:
        """Return the clues from newcomers of one size, and which of them are foreign."""
        scores, saved = _scores(self._of_groups, passages := plain_words(new))
        clues = Clues(scores, *self._weights(passages, np.full(len(passages), -1)))
        likeness, usual = saved.max(axis=1), self._tried_at(size)[1]
        are_foreign = foreign.are_unfamiliar(likeness, usual)
        # A few letters of another spelling cost many bits, but leave most words as they are.
        if are_foreign.any() and min(size, self.usual_length / 2) >= _ENOUGH_WORDS:
            is_beyond_spelling = likeness < _RESPELLED * np.median(usual)
            are_foreign &= is_beyond_spelling | foreign.lack_known_words(new, self.known, size)
        return clues, are_foreign

    def trials(self, size: Any) -> Trials:
        """Try passages of the known texts, each after speech that lacks it."""
        return self._tried_at(size)[0]

    def _tried_at(self, size: int) -> tuple[Trials, Floats]:
        """Return the trials, and the share of each one's bits that other speakers save it."""
        if size not in self._tried:
            known, random = self.known, np.random.default_rng(size)
            count = int(np.clip(_TRIED_CHARACTERS // size, _FEWEST_TRIALS, _MOST_TRIALS))
            rows, found = known.spread_over(known.group >= 0, count), []
            for fold, (memories, held_out) in self._folds.items():
                own = rows[self._fold[rows] == fold].tolist()
                tried = {(row, _passage(held_out[row], size, random)): row for row in own}
                scored = _scores(memories, [text for _, text in tried])
                found.append((np.array([*tried.values()], np.intp), *scored))
            rows, scores, saved = map(np.concatenate, zip(*found, strict=True))
            alone = np.flatnonzero(known.is_alone[rows])
            saved[alone, known.group[rows[alone]]] = 0
            placed = known.spread_over(known.is_placed, count)
            passages = [_passage(self.speech[row], size, random) for row in placed]
            clues = Clues(scores, *self._weights(passages, known.home[placed]))
            self._tried[size] = Trials(rows, placed, clues), saved.max(axis=1)
        return self._tried[size]

    @cached_property
    def _fold(self) -> Ints:
        """Deal each group's parties out over the folds. A group's only text is in the first."""
        pairs = np.c_[self.known.group, self.known.party]
        parties = np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
        return np.where(self.known.is_alone, 0, parties % _FOLDS)

    @cached_property
    def _folds(self) -> dict[int, tuple[list[Readings], list[str]]]:
        """For each fold, the groups' speech without what it holds out, and what that is by row.

        It holds out whole texts, and of a group's only text the last fifth.
        """
        known, folds = self.known, {}
        for fold in np.unique(self._fold).tolist():
            cuts = [
                _word_start(text, len(text) * 4 // 5 * alone) if own == fold else len(text)
                for text, own, alone in zip(self.speech, self._fold, known.is_alone, strict=True)
            ]
            kept = [text[:cut] for text, cut in zip(self.speech, cuts, strict=True)]
            held_out = [text[cut:] for text, cut in zip(self.speech, cuts, strict=True)]
            folds[fold] = self._read(kept, known.group, range(len(known.names))), held_out
        return folds

    @cached_property
    def _of_groups(self) -> list[Readings]:
        return self._read(self.speech, self.known.group, range(len(self.known.names)))

    @cached_property
    def _of_sites(self) -> tuple[Ints, list[Readings]]:
        """A row for each site with a position, and the memory of all that site's speech."""
        home, placed = self.known.home, np.flatnonzero(self.known.is_placed)
        homes, first = np.unique(home[placed], return_index=True)
        return placed[first], self._read(self.speech, home, homes.tolist())

    def _read(self, texts: Sequence[str], owner: Ints, owners: Sequence[int]) -> list[Readings]:
        """Read the texts of each of some groups or sites as one."""
        joined = ("".join(compress(texts, owner == own)) for own in owners)
        return list(map(_readings, joined))

    def _weights(self, passages: Sequence[str], left_out: Ints) -> tuple[Ints, Floats]:
        rows, memories = self._of_sites
        if not memories:
            return np.zeros((len(passages), 0), np.intp), np.zeros((len(passages), 0))
        scores = _scores(memories, passages)[0]
        scores[left_out[:, None] == self.known.home[rows]] = -np.inf
        near = smallest(-scores)
        return rows[near], np.take_along_axis(scores, near, axis=1)


def _readings(text: str) -> Readings:
    return _CODE.read((text + _END).encode()), _CODE.read((_backwards(text) + _END).encode())


def _backwards(text: str) -> str:
    return text.rstrip()[::-1] + " "


def _scores(memories: Sequence[Readings], passages: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the scores and the shares of bits that are saved, both as passages × memories."""
    # A long text would teach the code its own habits, so it is coded in short pieces.
    lengths = np.array(list(map(len, passages)), np.intp)
    pieces = [text[at : at + SHORT] for text in passages for at in range(0, len(text), SHORT)]
    forwards, backwards = zip(_readings(""), *memories, strict=True)
    both = _CODE.bits_after(forwards, [text.encode() for text in pieces])
    both += _CODE.bits_after(backwards, [_backwards(text).encode() for text in pieces])
    bits = np.add.reduceat(both / 2, offsets(-(-lengths // SHORT))[:-1])
    # A speaker's habits repeat, so evidence grows more slowly than the number of letters.
    return -bits[:, 1:] / np.sqrt(lengths)[:, None], 1 - bits[:, 1:] / bits[:, :1]


def _passage(text: str, size: int, random: "np.random.Generator") -> str:
    """Return whole words from anywhere in a text, about `size` characters of them."""
    start = _word_start(text, int(random.random() * max(0, len(text) - size)))
    end = text.find(" ", start + size - 1, start + size + _LONGEST_WORD)
    return text[start : max(end + 1, start + size)]


def _word_start(text: str, at: int) -> int:
    """Move back to the start of a word, in a script that has spaces."""
    return text.rfind(" ", max(0, at - _LONGEST_WORD), at) + 1 or at * (at > _LONGEST_WORD)
