"""Turn each way of naming a measure into a fitted `Measure`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, cast

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.files import PathLike
from ncdialect._util.threads import limited_to
from ncdialect.compressors import CompressorLike, PartSizes, SumsOverParts
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import Transcripts, as_dataset
from ncdialect.engine import DistanceEngine, FormulaLike
from ncdialect.engine.formula import FORMULAS, as_formula, formula_name
from ncdialect.errors import InputError, listed, unknown_name
from ncdialect.generators.protocols import GeneratorLike
from ncdialect.measures import baselines
from ncdialect.measures.baselines.cells import distance_table, from_site
from ncdialect.measures.baselines.item_means import BASELINES, ItemMean
from ncdialect.measures.compression import (
    Data,
    Model,
    distances,
    fit_with_engine,
    has_part_per_item,
    item_of_part,
)
from ncdialect.measures.protocol import Measure

__all__ = ["Measure", "fit_measure"]

MeasureLike = str | Measure | Model | Callable[[Any], DistanceMatrix]
"""A name in `MEASURES`, a fitted measure or model, or a function from data to its distances."""

MEASURES: dict[str, Callable[..., DistanceMatrix]] = {
    "ncd": distances,
    **{name: getattr(baselines, name) for name in (*BASELINES, "cosine_delta")},
}
_FORMULAS = {
    "ncd": "normalised compression distance",
    "cdm": "the compression-based dissimilarity measure",
    "clm": "the Chen-Li metric",
}


def fit_measure(
    data: Data | Model | Measure,
    measure: MeasureLike | None = None,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    formula: FormulaLike | None = None,
    cache: PathLike | None = None,
    workers: int | None = None,
) -> Measure:
    """Fit a measure of any kind to some data, as `analyse`, `bootstrap` and `compare` do.

    Args:
        data: An atlas or texts; or a `Model` or `Measure`, which brings its own.
        measure: By default the compression distance. Otherwise a baseline, such as "levenshtein"
            or "cosine_delta", a `Model`, a `Measure`, or your own function from the data to a
            matrix. `functools.partial` gives a baseline or `distances` its settings.
        generator: As for `distances`.
        compressor: As for `distances`.
        formula: As for `distances`. It replaces that of a fitted model or measure.
        cache: As for `distances`.
        workers: As for `distances`.

    Returns:
        The fitted measure.

    Raises:
        InputError: The measure does not suit the data, or has no use for one of the arguments.
        UnknownNameError: There is no measure of that name.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> nd.fit_measure(atlas, "levenshtein").matrix == nd.levenshtein(atlas)
        True
    """
    if isinstance(data, Model | Measure):
        refuse_unused("A fitted model", {"measure": measure})
        measure = data
        data = measure.data
    data = data if isinstance(data, Dataset) else as_dataset(data)
    function, settings = _unwrapped(measure)
    given: dict[str, Any] = {"generator": generator, "compressor": compressor, "formula": formula}
    given |= {"cache": cache, "workers": workers}
    options = {key: value for key, value in given.items() if value is not None}
    if function is distances:
        refuse_unused("This partial of distances", {key: given.get(key) for key in settings})
        options |= settings
        model, engine = fit_with_engine(data, **options)
        # The fit may find plain texts to be prose, which is then resampled in stretches.
        data = model.data if model.data.nouns.drawn == "stretches" else data
        return CompressionMeasure(data, model, engine, options)
    if isinstance(function, Model):
        refuse_unused("A fitted model", {"generator": generator, "compressor": compressor})
        model = attrs.evolve(function, formula=formula) if formula else function
        if data is not model.data:
            model = attrs.evolve(model, data=data, texts=model.texts_of(data))
        if cache is None and workers is None:
            engine = function.engine().with_formula(model.formula)
        else:
            engine = DistanceEngine(model.compressor, cache, workers, formula=model.formula)
        return CompressionMeasure(data, model, engine, options | {"measure": function})
    if isinstance(function, CompressionMeasure) and formula:
        function = function.with_formula(options.pop("formula"))
    name = name_of(measure)
    is_baseline = name in BASELINES and not isinstance(function, Measure)
    refuse_unused(f"The measure {name}", options | ({"workers": None} if is_baseline else {}))
    if isinstance(function, Measure):
        fitted = function if function.data is data else function.fit(data)
        is_ours = isinstance(fitted, CompressionMeasure | FunctionMeasure | ItemMean)
        if not is_ours and fitted.matrix.labels != data.labels:
            raise InputError(f"The matrix of {name} must have the data's sites, in their order.")
        return fitted
    if is_baseline:
        if not isinstance(data, Atlas):
            raise InputError(f"{name} needs an atlas. For texts, use cosine_delta.")
        with limited_to(workers):
            return ItemMean.of(data, name, **settings).kept()
    if name == "cosine_delta" and isinstance(data, Atlas):
        raise InputError("Cosine Delta is for running texts, not for an atlas.")
    return FunctionMeasure(data, name, partial(function, **settings))


def baselines_for(data: Dataset) -> list[str]:
    """Name the baselines that suit some data, the usual one first."""
    if not isinstance(data, Atlas):
        return ["cosine_delta"] if isinstance(data, Transcripts) else []
    # How a category's code is spelt means nothing.
    return [name for name in BASELINES if data.nouns.has_sounds or name.endswith("identity")]


def usual_baseline(data: Dataset, known: Measure | None = None) -> Measure | None:
    """Fit the field's usual method for such data, if it has one and `known` is not it already."""
    if not (names := baselines_for(data)):
        return None
    is_known = known and known.data is data and known.name == names[0] and not known.encoding
    return known if is_known else fit_measure(data, names[0])


def refuse_unused(what: str, arguments: dict[str, Any]) -> None:
    """Refuse the arguments that were given, and that would otherwise be ignored."""
    if unused := [name for name, value in arguments.items() if value is not None]:
        raise InputError(f"{what} takes no {' or '.join(unused)}: give one or the other, not both.")


def function_of(measure: MeasureLike | None) -> Any:
    """Return the function that a name stands for. Any other measure is returned as it is."""
    if measure is None:
        return distances
    if isinstance(measure, str):
        if (name := measure.replace("-", "_")) not in MEASURES:
            raise unknown_name("measure", measure, MEASURES)
        return MEASURES[name]
    if not (callable(measure) or isinstance(measure, Model | Measure)):
        raise InputError(
            f"A measure is a function, a Model, a Measure or one of {listed(MEASURES, 9)}: "
            f"not {measure!r:.60}"
        )
    return measure


def name_of(measure: MeasureLike | None) -> str:
    """Name a measure for a table or a message. Only the library's own get a name in `MEASURES`."""
    function, settings = _unwrapped(measure)
    if function is distances:
        return formula_name(settings.get("formula", "ncd"))
    if isinstance(function, Model | Measure):
        return getattr(function, "name", "model")
    known = (name for name, builtin in MEASURES.items() if builtin is function)
    label = getattr(function, "__name__", type(function).__name__)
    return next(known, f"your {label}" if label in MEASURES else label)


def _unwrapped(measure: MeasureLike | None) -> tuple[Any, dict[str, Any]]:
    """Return what a measure stands for, and its keywords if it is a `functools.partial`."""
    if isinstance(measure, partial) and not measure.args:
        return measure.func, measure.keywords
    return function_of(measure), {}


@attrs.frozen(eq=False, repr=False, slots=False)
class FunctionMeasure(Measure):
    """A function from data to distances, of which nothing more is known."""

    data: Dataset
    name: str
    function: Callable[[Any], Any]

    @property
    def description(self) -> str:
        return "Cosine Delta" if self.name == "cosine_delta" else f"the function {self.name!r}"

    @cached_property
    def matrix(self) -> DistanceMatrix:
        matrix, sites, name = self.function(self.data), self.data.labels, self.name
        if isinstance(matrix, np.ndarray):
            matrix = DistanceMatrix(sites, matrix)
        if not isinstance(matrix, DistanceMatrix):
            raise InputError(
                f"The measure {name} must return a DistanceMatrix, not {matrix!r:.60}."
            )
        if odd := sorted(set(matrix.labels).symmetric_difference(sites)):
            raise InputError(f"The measure {name} must give the data's sites; see {listed(odd)}.")
        settings = matrix.settings or {"method": name}
        return attrs.evolve(matrix.select(sites), settings=settings, sources=self.data.sources)

    def fit(self, data: Data) -> Measure:
        return attrs.evolve(self, data=data if isinstance(data, Dataset) else as_dataset(data))


@attrs.frozen(eq=False, repr=False, slots=False)
class CompressionMeasure(Measure):
    """A generator and a compressor, fitted once for all samples and newcomers."""

    data: Dataset
    model: Model = attrs.field()
    engine: DistanceEngine
    arguments: dict[str, Any]
    """Those of `distances`, or of `fit_measure` if a model was given, to fit it again."""
    name: str = attrs.field(init=False)

    @name.default
    def _formula_name(self) -> str:
        return formula_name(self.model.formula)

    @property
    def description(self) -> str:
        return _FORMULAS.get(self.name, f"the compression distance {self.name}")

    @cached_property
    def matrix(self) -> DistanceMatrix:
        return self.engine.matrix(self.model.texts)

    @cached_property
    def present(self) -> Bools:
        if not has_part_per_item(self.model):
            return self.data.present
        present = np.zeros_like(self.data.present)
        present[:, item_of_part(self.model)] = self.model.texts.present[self._rows]
        return present

    @property
    def needs_halves(self) -> bool:
        # A byte compressor stores a repeated item or stretch almost for free.
        if self.data.nouns.drawn == "items":
            return not hasattr(self.model.compressor, "part_sizes")
        return self.model.texts is self.model.data

    @property
    def is_slow_to_sample(self) -> bool:
        return not hasattr(self.model.compressor, "pair_sizes")

    def fit(self, data: Data) -> Measure:
        if "measure" in self.arguments:
            return fit_measure(data, **self.arguments)
        return fit_measure(data, partial(distances, **self.arguments))

    def with_formula(self, formula: FormulaLike) -> "CompressionMeasure":
        """Return the measure under another formula, which compresses nothing anew."""
        model, engine = attrs.evolve(self.model, formula=formula), self.engine.with_formula(formula)
        return CompressionMeasure(self.data, model, engine, self.arguments | {"formula": formula})

    def samples(self, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        model = self.model
        if self.data.nouns.drawn == "items":
            items = item_of_part(model)
            return self.engine.resampled(model.texts, [draw[items] for draw in draws])
        drawn: Iterator[Any] = map(self.data.drawn, draws)
        return (self.engine.matrix(model.generator.generate(texts)) for texts in drawn)

    def release(self) -> None:
        self.engine.release()

    def by_item(self, site: str) -> Floats:
        if not hasattr(self.model.compressor, "part_sizes"):
            return super().by_item(site)
        values = np.full(self.present.shape, np.nan)
        own = from_site(self._item_tables, self.model.texts.index[site])
        values[:, item_of_part(self.model)] = own[self._rows]
        return values

    @cached_property
    def _rows(self) -> Ints:
        """The text of each row of the data."""
        return self.model.texts.index.positions(self.data.labels)

    @cached_property
    def _item_tables(self) -> list[PartSizes]:
        """The distance between each two cells of each part alone. A copy costs nothing."""
        tables, formula, model = [], as_formula(self.model.formula), self.model
        sums = cast(SumsOverParts, model.compressor).part_sizes(model.texts)
        is_bounded = formula in FORMULAS.values()
        for cell, alone, saved in sums.parts:
            x, y = np.broadcast_arrays(alone[:, None], alone)
            same = np.eye(len(alone), dtype=bool)
            with np.errstate(all="ignore"):  # Cells that cost nothing are 0 apart.
                values = np.nan_to_num(formula(x, y, np.where(same, x, x + y - saved)))
            tables.append(distance_table(cell, values.clip(0, 1) if is_bounded else values))
        return tables

    def _resamples(self, replicates: int, seed: int) -> Iterator[DistanceMatrix]:
        texts = self.model.texts
        if self.data.nouns.drawn != "items":
            return super()._resamples(replicates, seed)
        if len(texts.parts) < 2:
            item_of_part(self.model)  # which says why
        # A generator may leave items out, and only the parts that it wrote are drawn.
        draws = texts.draws(replicates, seed=seed, halves=self.needs_halves)
        return self.engine.resampled(texts, draws)

    def _matrix_of(self, sites: list[str], draw: Ints) -> DistanceMatrix:
        texts = self.model.texts.subset(sites)
        return self.engine.matrix(texts.repeated(draw[item_of_part(self.model)]))

    def _between(self, new: Dataset, sites: list[str]) -> Floats:
        texts = self.model.texts_of(new)
        return self.engine.between(texts, self.model.texts.subset(sites)).values
