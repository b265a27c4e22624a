"""The costs of tokenised Levenshtein, and those that PMI Levenshtein learns."""

from functools import partial

import numpy as np

from ncdialect._util.arrays import Bools, Floats, factorise
from ncdialect.baselines.cells import Cells, FormCosts, Words
from ncdialect.baselines.encoded import own_symbols, shown_sounds
from ncdialect.baselines.gabmap import token_costs, tokens
from ncdialect.baselines.pairwise import Aligner
from ncdialect.data.atlas import Atlas
from ncdialect.errors import LimitError
from ncdialect.generators.protocols import Encoding
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import base_letters, kind_of

MAX_SEGMENTS = 5000
_MOST_ROUNDS = 20
_SETTLED = 0.002
# Counts are sums of fractions, so one below this is rounding.
_UNSEEN = 1e-6


def tokenised_costs(atlas: Atlas, _: Cells, encoding: Encoding | None = None) -> FormCosts:
    """Measure words by Gabmap's tokenised Levenshtein distance."""
    sounds = _within_limit(tokens(atlas, shown_sounds(atlas, encoding), own_symbols(encoding)))
    return partial(Aligner.of(sounds, token_costs(sounds.inventory)).tables, per_column=False)


def pmi_costs(atlas: Atlas, cells: Cells, encoding: Encoding | None = None) -> FormCosts:
    """Measure words by costs that are learned from their own alignments."""
    sounds = _within_limit(shown_sounds(atlas, encoding).with_stress_on_vowels())
    costs, apart = _first_costs(sounds), _different_kinds(sounds)
    words = _in_fixed_order(cells.words, sounds)
    changes = [np.inf]
    for _ in range(_MOST_ROUNDS):
        aligner, counts = Aligner.of(sounds, costs), np.zeros(costs.shape)
        for items in cells.batches():
            counts += aligner.correspondences(words.of_items(items))
        np.fill_diagonal(counts, 0)
        previous, costs = costs, np.where(apart, 2, _from_counts(counts))
        changes.append(float(np.vdot(abs(costs - previous), counts)))
        # A few alignments may swap back and forth for ever.
        if changes[-1] <= _SETTLED * counts.sum() or changes[-1] >= changes[-2]:
            break
    return partial(Aligner.of(sounds, costs).tables, per_column=True)


def _within_limit(sounds: Sounds) -> Sounds:
    if len(sounds.inventory) > MAX_SEGMENTS:
        raise LimitError(
            f"The atlas has {len(sounds.inventory):,} different segments; tokenised and PMI "
            f"Levenshtein take {MAX_SEGMENTS:,}. Use levenshtein or relative_identity."
        )
    return sounds


def _first_costs(sounds: Sounds) -> Floats:
    _, letters = factorise([*map(base_letters, sounds.inventory), ""])
    costs = np.where(letters[:, None] == letters, 0.5, 1.0 + _different_kinds(sounds))
    np.fill_diagonal(costs, 0)
    return costs


def _different_kinds(sounds: Sounds) -> Bools:
    kinds = np.array(list(map(kind_of, sounds.inventory)))
    different: Bools = np.pad(kinds[:, None] != kinds, (0, 1))
    return different


def _from_counts(counts: Floats) -> Floats:
    """Scale pointwise mutual information to costs: 0 for the highest, 1 for the lowest or none.

    Smoothing the counts instead would make two segments that never change the cheapest pair.
    """
    first, second = np.nonzero(counts > _UNSEEN)
    totals = counts.sum(axis=1)
    information = np.log(counts[first, second] / (totals[first] * totals[second]))
    costs = 1 - np.eye(len(counts))
    if len(information) and np.ptp(information) > _UNSEEN:
        costs[first, second] = (information.max() - information) / np.ptp(information)
    return costs


def _in_fixed_order(words: Words, sounds: Sounds) -> Words:
    """Sort each item's words, since which of a pair comes first decides between tied alignments."""
    spellings = [sounds[form] for form in words.form.tolist()]
    order = [
        word
        for span in words.spans()
        for word in sorted(range(span.start, span.stop), key=spellings.__getitem__)
    ]
    return Words(words.form[order], words.sites[order], words.bounds)
