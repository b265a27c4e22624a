"""Cluster the frames of each word into units, and count the units of each site."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ncdialect._util.arrays import Ints, apportioned, owners
from ncdialect._util.threads import thread_map
from ncdialect.errors import InputError
from ncdialect.io.atlases.frequencies import with_equal_speakers
from ncdialect.io.recordings.frames import Frames

MOST_UNITS = 64

_DIMENSIONS = 48
_STEPS = 10
# A frame counts e times less for a unit whose cosine with it is this much lower.
_SOFTNESS = 0.08
# A cell has this many variants for each clustering: about as many as a word has frames.
_VARIANTS = 30


def clusterings_for(n_words: int) -> int:
    """Return how often each word is clustered. Chance evens out over words, so many need few."""
    return int(np.clip(320 // n_words, 2, 32))


def count_units(
    files: Sequence[Path], row: Ints, speaker: Ints, word: Ints, seeds: np.random.Generator
) -> list[Ints]:
    """Return each word's counts as rows × units, where every clustering has units of its own.

    File `i` holds the frames of `word[i]` as spoken by `speaker[i]`, who belongs to `row[i]`.
    """
    of_word = [np.flatnonzero(word == own) for own in range(word.max() + 1)]
    voices, times = _voices(files, speaker, of_word), clusterings_for(len(of_word))

    def count(task: tuple[Ints, np.random.Generator]) -> Ints:
        own, random = task
        takes = [np.load(files[i]) - voices[speaker[i]] for i in own]
        take = owners(np.array(list(map(len, takes))))
        frames = _reduced(np.concatenate(takes))
        # With too many units for its speakers, each would have units that no one shares.
        n_units = int(np.clip(7 * len(own) ** 0.5, 1, min(MOST_UNITS, -(-len(frames) // 2))))
        rows, starts = np.unique(row[own][take], return_index=True)
        weights = with_equal_speakers(np.ones(len(take)), row[own][take], take)[:, None]
        shares = [
            np.add.reduceat(_memberships(frames, n_units, random) * weights, starts)
            for _ in range(times)
        ]
        counts = np.zeros((row.max() + 1, times * n_units), np.int16)
        table = np.hstack(shares)  # recordings × units
        own = apportioned(np.indices(table.shape)[0].ravel(), table.ravel(), times * _VARIANTS)
        counts[rows] = own.reshape(table.shape)
        return counts

    return thread_map(count, zip(of_word, seeds.spawn(len(of_word)), strict=True))


def _voices(files: Sequence[Path], speaker: Ints, of_word: Sequence[Ints]) -> Frames:
    """Return each speaker's mean frame, as it would be if they had said every word.

    It holds much of the voice and the microphone. Going by each recording's difference from its
    word's mean, a speaker with gaps is not shifted towards the words that they lack.
    """
    width = np.load(files[0]).shape[1]
    differences, word_means = np.zeros((speaker.max() + 1, width)), []
    for own in of_word:
        means = [np.load(files[i]).astype(np.float32).mean(axis=0) for i in own]
        if any(len(mean) != width for mean in means):
            raise InputError(
                "A model must give frames × features, with as many features for every recording."
            )
        word_means.append(np.mean(means, axis=0))
        differences[speaker[own]] += means - word_means[-1]
    voices = differences / np.bincount(speaker)[:, None] + np.mean(word_means, axis=0)
    return np.asarray(voices, np.float32)


def _reduced(frames: Frames) -> Frames:
    """Keep the frames' directions along their main axes, which is quicker and no worse."""
    frames = _unit_length(frames)
    frames -= frames.mean(axis=0)
    axes = np.linalg.eigh(frames.T @ frames)[1][:, -_DIMENSIONS:]
    return _unit_length(frames @ axes)


def _memberships(frames: Frames, n_units: int, random: np.random.Generator) -> Frames:
    """Run spherical k-means, and return each frame's share in each unit, as frames × units.

    A frame between two units is shared by them, so that the start of the clustering matters less.
    """
    centres = frames[random.choice(len(frames), n_units, replace=False)]
    one_hot = np.eye(n_units, dtype=np.float32)
    for _ in range(_STEPS):
        centres = _unit_length(one_hot[(frames @ centres.T).argmax(axis=1)].T @ frames)
    nearness = np.exp(frames @ centres.T / _SOFTNESS)
    return np.asarray(nearness / nearness.sum(axis=1, keepdims=True))


def _unit_length(vectors: Frames) -> Frames:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-20))
