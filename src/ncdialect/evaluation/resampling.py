"""Measure an atlas once, and then again on samples of its items."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.baselines.methods import Baseline, ItemDistances
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import InputError, NcdialectWarning
from ncdialect.generators.protocols import TextGenerator
from ncdialect.pipeline import Model, fit

_ATTEMPTS = 50


class Measure(NamedTuple):
    """The `whole` atlas's distances, and those of `samples`, which count each item so many times.

    One that `needs_halves` stores a repeated item almost for free: see `bootstrap_matrices`.
    """

    whole: Callable[[], DistanceMatrix]
    samples: Callable[[Sequence[Ints]], Iterator[DistanceMatrix]]
    needs_halves: bool = False


def baseline_measure(atlas: Atlas, baseline: Baseline) -> Measure:
    """Compare each item's forms once, for every sample."""
    distances = ItemDistances.of(atlas, baseline).kept()
    return Measure(distances.matrix, distances.samples)


def pipeline_measure(
    atlas: Atlas, generator: TextGenerator | None, compressor: CompressorLike | None
) -> Measure:
    """Fit a pipeline once, for every sample."""
    model = fit(atlas, generator, compressor)
    engine, texts = model.engine(), model.texts

    def samples(draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        if not set(texts.parts) <= set(atlas.items):
            raise InputError("The generator's texts have no part per item, so cannot be sampled.")
        parts = atlas.item_index.positions(texts.parts)
        return (engine.matrix(texts.repeated(times[parts])) for times in draws)

    return Measure(partial(engine.matrix, texts), samples, needs_halves(model))


def needs_halves(model: Model) -> bool:
    """Tell whether a model's compressor is one of bytes, which must not see an item twice."""
    return getattr(model.compressor, "accepts_any_bytes", True)


def quietly() -> AbstractContextManager[None]:
    """Drop the warnings that every sample would repeat, or that hold for a sample alone."""
    return warnings.catch_warnings(action="ignore", category=NcdialectWarning)


def halves(atlas: Atlas, random: "np.random.Generator") -> list[Ints]:
    """Split the items at random, so that every two sites share an item in both halves."""
    present = atlas.present.astype(np.float32)
    items = sorted(np.flatnonzero(present.any(axis=0)), key=atlas.items.__getitem__)
    for _ in range(_ATTEMPTS):
        side = np.full(len(atlas.items), -1)
        side[items] = random.permutation(len(items)) % 2
        if all(((some := present[:, side == half]) @ some.T).all() for half in (0, 1)):
            return [(side == half).astype(np.intp) for half in (0, 1)]
    raise InputError(
        "Some sites share too few items to be compared on each half of them; the sparsest is "
        f"{atlas.sites[present.sum(axis=1).argmin()]!r}. "
        "Leave such sites out with atlas.select(min_site_coverage=0.5)."
    )
