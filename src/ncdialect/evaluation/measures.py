"""Any way of measuring distances, bound to its data: on the whole, on samples, and on newcomers."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.files import PathLike
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts
from ncdialect.engine import DistanceEngine
from ncdialect.errors import InputError, UnknownNameError, listed, unknown_name
from ncdialect.generators.registry import GeneratorLike
from ncdialect.measures import baselines
from ncdialect.measures.baselines.delta import cosine_delta
from ncdialect.measures.baselines.item_tables import BASELINES, ItemTables, baseline_name
from ncdialect.measures.compression import Data, Model, as_data, distances, fit_with_engine

MeasureLike = str | Model | Callable[[Any], DistanceMatrix]
"""A baseline's name, "ncd", a fitted model, or a function from the data to its distances."""

MEASURES = ("ncd", *BASELINES, "cosine_delta")


def sites_of(data: Atlas | Texts) -> tuple[str, ...]:
    return data.sites if isinstance(data, Atlas) else data.labels


def with_sites(data: Atlas | Texts, sites: Sequence[str]) -> Atlas | Texts:
    """Return the data of some sites."""
    if tuple(sites) == sites_of(data):
        return data
    return data.select(sites) if isinstance(data, Atlas) else data.subset(sites)


@attrs.frozen(eq=False, slots=False)
class Measure:
    """A function of the data, of which nothing more is known. Subclasses know quicker ways.

    A draw says how often each item counts, or each stretch of each running text.
    """

    data: Atlas | Texts
    function: Callable[[Any], Any]

    @cached_property
    def matrix(self) -> DistanceMatrix:
        """The distances of the whole data."""
        return self._applied(self.data)

    @property
    def needs_halves(self) -> bool:
        """Whether a draw must hold nothing twice, as a repeat might not count in full."""
        return isinstance(self.data, Atlas)

    @property
    def is_slow_to_sample(self) -> bool:
        """Whether each sample compresses every pair anew."""
        return False

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        """Yield the distances on each draw."""
        data = self.data
        for draw in draws:
            if isinstance(data, Atlas):
                items = [data.items[item] for item in np.flatnonzero(draw)]
                yield self._applied(data.select(items=items))
            else:
                yield self._applied(Transcripts.of(data).drawn(draw))

    def between(self, everything: Atlas | Texts, new: Sequence[str], old: Sequence[str]) -> Floats:
        """Return the distances from some other sites of the wider data to some of its own."""
        matrix = self._applied(with_sites(everything, [*new, *old]))
        return matrix.select([*new, *old]).values[: len(new), len(new) :]

    def _applied(self, data: Atlas | Texts) -> DistanceMatrix:
        matrix, sites, name = self.function(data), sites_of(data), name_of(self.function)
        if isinstance(matrix, np.ndarray):
            matrix = DistanceMatrix(sites, matrix)
        if not isinstance(matrix, DistanceMatrix):
            raise InputError(
                f"The measure {name} must return a DistanceMatrix, not {matrix!r:.60}."
            )
        if odd := sorted(set(matrix.labels).symmetric_difference(sites)):
            raise InputError(f"The measure {name} must give the data's sites; see {listed(odd)}.")
        return attrs.evolve(
            matrix.select(sites), settings=matrix.settings or {"method": name}, sources=data.sources
        )


@attrs.frozen(eq=False, slots=False)
class BaselineMeasure(Measure):
    """A mean over items, whose forms are compared once for all samples."""

    @cached_property
    def baseline(self) -> ItemTables:
        function, keywords = _unwrapped(self.function)
        assert isinstance(self.data, Atlas)
        return ItemTables.of(self.data, function, **keywords).kept()

    @cached_property
    def matrix(self) -> DistanceMatrix:
        return self.baseline.matrix()

    @property
    def needs_halves(self) -> bool:
        return False

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        return self.baseline.samples(draws)


@attrs.frozen(eq=False, slots=False)
class CompressionMeasure(Measure):
    """A generator and a compressor, fitted once for all samples."""

    model: Model
    engine: DistanceEngine

    @cached_property
    def matrix(self) -> DistanceMatrix:
        return self.engine.matrix(self.model.texts)

    @property
    def needs_halves(self) -> bool:
        if isinstance(self.data, Atlas):
            return not hasattr(self.model.compressor, "part_sizes")
        # Texts that are compressed as they are would store a repeated stretch almost for free.
        return self.model.texts is self.data

    @property
    def is_slow_to_sample(self) -> bool:
        return not hasattr(self.model.compressor, "pair_sizes")

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        data, model = self.data, self.model
        if not isinstance(data, Atlas):
            drawn = map(Transcripts.of(data).drawn, draws)
            return (self.engine.matrix(model.generator.generate(texts)) for texts in drawn)
        parts = data.item_index.positions(texts_by_item(model).parts)
        return self.engine.resampled(model.texts, [draw[parts] for draw in draws])

    def between(self, everything: Atlas | Texts, new: Sequence[str], old: Sequence[str]) -> Floats:
        texts = self.model.texts_of(with_sites(everything, new))
        return self.engine.between(texts, self.model.texts.subset(old)).values


def measure_of(
    data: Data | Model,
    measure: MeasureLike | None = None,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    cache: PathLike | None = None,
    workers: int | None = None,
) -> Measure:
    """Bind whichever way the caller named a measure to the data."""
    if isinstance(data, Model):
        if measure is not None or generator is not None or compressor is not None:
            raise InputError("A fitted model has its own generator and compressor. Pass the atlas.")
        return measure_of(data.data, data)
    data, (function, keywords) = as_data(data), _unwrapped(function_of(measure))
    if function is distances:
        given: dict[str, Any] = {
            "generator": generator,
            "compressor": compressor,
            "cache": cache,
            "workers": workers,
        }
        return CompressionMeasure(data, distances, *fit_with_engine(data, **given | keywords))
    if generator is not None or compressor is not None:
        raise InputError("Give a measure or baseline, or a generator and a compressor: not both.")
    if isinstance(measure, Model):
        model = _narrowed(measure, data)
        engine = DistanceEngine(model.compressor, cache, workers)
        return CompressionMeasure(data, distances, model, engine)
    if function is cosine_delta and isinstance(data, Atlas):
        raise InputError("Cosine Delta is for running texts, not for an atlas.")
    if not is_baseline(function):
        return Measure(data, partial(function, **keywords))
    if not isinstance(data, Atlas):
        raise InputError(f"{name_of(function)} needs an atlas. For texts, use cosine_delta.")
    return BaselineMeasure(data, partial(function, **keywords))


def texts_by_item(model: Model) -> Texts:
    """Return a model's texts, if they say which bytes belong to which of the atlas's items."""
    if not set(model.texts.parts) <= set(model.atlas.items):
        raise InputError(
            "The generator's texts have no part per item, so cannot be sampled or explained."
        )
    return model.texts


def name_of(measure: MeasureLike | None) -> str:
    """Name a measure for a table or a message."""
    function = _unwrapped(function_of(measure))[0]
    return (
        "ncd" if function is distances else getattr(function, "__name__", type(function).__name__)
    )


def is_baseline(function: Any) -> bool:
    try:
        return bool(baseline_name(function))
    except (UnknownNameError, AttributeError):
        return False


def function_of(measure: MeasureLike | None) -> Any:
    """Return the function that a name stands for. Any other measure is returned as it is."""
    if measure is None or measure == "ncd":
        return distances
    if isinstance(measure, str):
        if (name := measure.replace("-", "_")) not in MEASURES:
            raise unknown_name("measure", measure, MEASURES)
        return cosine_delta if name == "cosine_delta" else getattr(baselines, name)
    if not (callable(measure) or isinstance(measure, Model)):
        raise InputError(
            f"A measure is a function, a Model or one of {listed(MEASURES, 9)}: not {measure!r:.60}"
        )
    return measure


def _unwrapped(function: Any) -> tuple[Any, dict[str, Any]]:
    """See through `functools.partial`, which is how a caller gives a known measure its settings."""
    if isinstance(function, partial) and not function.args:
        return function.func, function.keywords
    return function, {}


def _narrowed(model: Model, data: Atlas | Texts) -> Model:
    """Return a fitted model with the texts of this data, which need not be its own."""
    if data is model.data:
        return model
    return attrs.evolve(model, data=data, texts=model.texts_of(data))
