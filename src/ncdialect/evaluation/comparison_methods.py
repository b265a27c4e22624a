"""Turn the arguments of `compare` into the methods that it runs."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import attrs

from ncdialect._util.tables import format_cell
from ncdialect.compressors import CompressorLike, as_compressor
from ncdialect.data.dataset import Dataset
from ncdialect.engine.formula import formula_name
from ncdialect.errors import CompressorError, InputError, MissingExtraError
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import TextGenerator
from ncdialect.generators.registry import GeneratorLike, as_generator, with_encoding
from ncdialect.measures.compression import default_generator
from ncdialect.measures.fitting import (
    MEASURES,
    MeasureLike,
    baselines_for,
    fit_measure,
    name_of,
)
from ncdialect.measures.protocol import Measure


class Method(NamedTuple):
    """How to get a row's distances, and its name from their settings."""

    name: Callable[[Mapping[str, Any]], str]
    prepare: Callable[[Dataset], Measure]


class _Choice(NamedTuple):
    value: Any
    label: str


def named_methods(data: Dataset, baselines: object, measures: object) -> list[Method]:
    """Return the baseline that every other method is set against, the others, and the measures."""
    usual = baselines_for(data)
    chosen: dict[str, MeasureLike] = {}
    listed = [*_several(usual if baselines is None else baselines)]
    listed += [] if isinstance(measures, Mapping) else _several(measures)
    for measure in usual[0], *listed:
        name = name_of(measure)
        is_known = isinstance(measure, str) or measure is MEASURES.get(name)
        if name in chosen and not is_known:
            name = f"{name} ({len(chosen) + 1})"
        chosen.setdefault(name, measure)
    chosen |= measures if isinstance(measures, Mapping) else {}
    return [_named(name, measure) for name, measure in chosen.items()]


def pipeline_methods(
    generators: object, encodings: object, compressors: object, formulas: object
) -> list[Method]:
    """Return every combination. A misspelt name is an error here, before anything has run."""
    chosen = [_generator(generator) for generator in _several(generators)]
    coded = [None if name is None else get_encoding(name) for name in _several(encodings)]
    packers = [_compressor(compressor) for compressor in _several(compressors)]
    named = [_Choice(own, formula_name(own) if own else "") for own in _several(formulas)]
    combinations = product(_labelled(chosen), _labelled(coded), _labelled(packers))
    return [method for parts in combinations for method in _pipelines(*parts, named)]


def _several(choices: object) -> list[Any]:
    """Read a lone choice as a list of one. `None` is the choice of the default."""
    is_list = isinstance(choices, Iterable) and not isinstance(choices, str)
    return list(choices) if is_list else [choices]  # type: ignore[call-overload]


def _named(name: str, measure: MeasureLike) -> Method:
    return Method(lambda _: name, lambda data: fit_measure(data, measure))


def _generator(generator: GeneratorLike | None) -> TextGenerator | None:
    if generator == "corpus":
        raise InputError("The corpus generator needs its corpus: pass CorpusGenerator(tokens).")
    return as_generator(generator) if isinstance(generator, str) else generator


def _compressor(compressor: CompressorLike | None) -> CompressorLike | None:
    try:
        return None if compressor is None else as_compressor(compressor)
    except (CompressorError, MissingExtraError):
        # Its rows will give the reason.
        return compressor


def _pipelines(
    generator: _Choice, encoding: _Choice, compressor: _Choice, formulas: list[_Choice]
) -> list[Method]:
    """Return a row for each formula. The first fits the pieces, and the others reuse them."""
    fitted: list[Measure] = []

    def prepare(formula: _Choice, data: Dataset) -> Measure:
        if not fitted:
            packer = None if compressor.value is None else as_compressor(compressor.value)
            maker = default_generator(data, packer) if generator.value is None else generator.value
            fitted.append(fit_measure(data, None, with_encoding(maker, encoding.value), packer))
        measure = fitted.pop() if formula is formulas[-1] else fitted[0]
        return fit_measure(measure, formula=formula.value)

    def name(formula: _Choice, settings: Mapping[str, Any]) -> str:
        maker, packer = (
            choice.label or settings.get(role, {}).get("name", "default")
            for role, choice in (("generator", generator), ("compressor", compressor))
        )
        return " + ".join(filter(None, [maker, encoding.label, packer, formula.label]))

    return [Method(partial(name, formula), partial(prepare, formula)) for formula in formulas]


def _labelled(values: list[Any]) -> list[_Choice]:
    """Label each choice by its name, and by the settings that tell it from its namesakes."""
    described = [_described(value) for value in values]
    choices = []
    for value, (name, settings) in zip(values, described, strict=True):
        rivals = [other for other_name, other in described if other_name == name]
        own = [
            f"{key}={format_cell(getattr(setting, 'name', setting)):.30}"
            for key, setting in settings.items()
            if any(other.get(key) != setting for other in rivals)
        ]
        choices.append(_Choice(value, f"{name}({', '.join(own)})" if own else name))
    return choices


def _described(value: object) -> tuple[str, Mapping[str, Any]]:
    if value is None or isinstance(value, str):
        return value or "", {}
    fields = attrs.asdict(value, recurse=False) if attrs.has(type(value)) else {}  # type: ignore[arg-type]
    settings = getattr(value, "settings", fields)
    kind = type(value).__name__.removesuffix("Generator")
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).lower()
    return str(getattr(value, "name", None) or getattr(value, "__name__", words)), settings
