"""Random samples of an atlas's items, or of the stretches of running texts."""

from collections.abc import Iterator

import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Bools, Ints
from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.word_stream import STRETCHES
from ncdialect.errors import InputError, warn

_ATTEMPTS = 50


def resamples(
    source: Atlas | Texts, replicates: int, *, seed: int, halves: bool = False
) -> Iterator[Ints]:
    """Yield how many times each item is drawn: with replacement, or once for a random half.

    Where a draw leaves two sites with nothing in common, one of the items that they share is
    added to it, at random. Of running texts, each one's stretches are drawn.
    The order of the sites and items plays no part.
    """
    replicates, random = whole_number("replicates", replicates, 1), seeded(seed)
    if isinstance(source, Transcripts):
        return (_stretches(source, random, halves) for _ in range(replicates))
    sites, names = (
        (source.sites, source.items) if isinstance(source, Atlas) else (source.labels, source.parts)
    )
    items = sorted(np.flatnonzero(source.present.any(axis=0)), key=names.__getitem__)
    if (size := len(items)) < 2:
        raise InputError(
            f"The bootstrap resamples items, so it needs at least 2, not {size}. "
            "Use noisy_clustering, which needs only the distances."
        )
    present = source.present[np.ix_(np.argsort(sites), items)]

    def draws() -> Iterator[Ints]:
        completed = 0
        for _ in range(replicates):
            drawn = (
                random.permutation(size) % 2
                if halves
                else random.multinomial(size, np.full(size, 1 / size))
            )
            completed += _complete(drawn, present, random)
            counts = np.zeros(len(names), np.intp)
            counts[items] = drawn
            yield counts
        if completed:
            warn(
                f"In {completed} of {replicates} resamples some sites had no item in common, and "
                "one that they share was added. Their support may be too high: consider leaving "
                "out the sites with the fewest items."
            )

    return draws()


def _complete(drawn: Ints, present: Bools, random: "np.random.Generator") -> bool:
    """Add items to a draw until every pair shares one, and tell whether any was needed."""
    covered = present[:, drawn > 0]
    added = False
    # Of two sites with nothing in common, one has at most half of the items.
    for site in np.flatnonzero(2 * covered.sum(axis=1) <= covered.shape[1]):
        for other in np.flatnonzero(~present[:, present[site] & (drawn > 0)].any(axis=1)):
            shared = np.flatnonzero(present[site] & present[other])
            if shared.size and not drawn[shared].any():
                drawn[random.choice(shared)] = 1
                added = True
    return added


def _stretches(texts: Texts, random: "np.random.Generator", halves: bool) -> Ints:
    """Draw as texts × stretches, in the order of the texts' names."""
    if halves:
        drawn = random.permuted(np.tile(np.arange(STRETCHES) % 2, (len(texts), 1)), axis=1)
    else:
        drawn = random.multinomial(STRETCHES, np.full(STRETCHES, 1 / STRETCHES), len(texts))
    return drawn[np.argsort(np.argsort(texts.labels))]


def halves(data: Atlas | Texts, random: "np.random.Generator") -> list[Ints]:
    """Split the items at random, so that every two sites share an item in both halves."""
    if not isinstance(data, Atlas):
        return [half := _stretches(data, random, halves=True), 1 - half]
    present = data.present.astype(np.float32)
    items = sorted(np.flatnonzero(present.any(axis=0)), key=data.items.__getitem__)
    for _ in range(_ATTEMPTS):
        side = np.full(len(data.items), -1)
        side[items] = random.permutation(len(items)) % 2
        if all(((some := present[:, side == half]) @ some.T).all() for half in (0, 1)):
            return [(side == half).astype(np.intp) for half in (0, 1)]
    raise InputError(
        "Some sites share too few items to be compared on each half of them; the sparsest is "
        f"{data.sites[present.sum(axis=1).argmin()]!r}. "
        "Leave such sites out with atlas.select(min_site_coverage=0.5)."
    )
