"""Turn the arguments of `compare` into the methods that it runs."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

import attrs

from ncdialect._util.tables import format_cell
from ncdialect.compressors import CompressorLike, as_compressor
from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.errors import CompressorError, InputError, MissingExtraError
from ncdialect.evaluation.measures import Measure, MeasureLike, measure_of, name_of
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import TextGenerator
from ncdialect.generators.registry import GeneratorLike, as_generator, with_encoding
from ncdialect.measures import baselines as own_baselines
from ncdialect.measures.baselines.item_tables import BASELINES
from ncdialect.measures.compression import default_generator


class Method(NamedTuple):
    """How to get a row's distances, and its name from their settings."""

    name: Callable[[Mapping[str, Any]], str]
    prepare: Callable[[Atlas | Texts], Measure]
    """Returns the measure with its matrix made."""


class _Choice(NamedTuple):
    value: Any
    label: str


def named_methods(data: Atlas | Texts, baselines: object, measures: object) -> list[Method]:
    """Return the baseline that every other method is set against, the others, and the measures."""
    usual = list(BASELINES) if isinstance(data, Atlas) else ["cosine_delta"]
    chosen: dict[str, MeasureLike] = {}
    listed = [*_several(usual if baselines is None else baselines)]
    listed += [] if isinstance(measures, Mapping) else _several(measures)
    for measure in usual[0], *listed:
        name = name_of(measure)
        is_known = isinstance(measure, str) or measure is getattr(own_baselines, name, None)
        if name in chosen and not is_known:
            name = f"{name} ({len(chosen) + 1})"
        chosen.setdefault(name, measure)
    chosen |= measures if isinstance(measures, Mapping) else {}
    return [_named(name, measure) for name, measure in chosen.items()]


def pipeline_methods(generators: object, encodings: object, compressors: object) -> list[Method]:
    """Return every combination. A misspelt name is an error here, before anything has run."""
    chosen = [_generator(generator) for generator in _several(generators)]
    coded = [None if name is None else get_encoding(name) for name in _several(encodings)]
    packers = [_compressor(compressor) for compressor in _several(compressors)]
    return [
        _pipeline(*parts)
        for parts in product(_labelled(chosen), _labelled(coded), _labelled(packers))
    ]


def _several(choices: object) -> list[Any]:
    """Read a lone choice as a list of one. `None` is the choice of the default."""
    is_list = isinstance(choices, Iterable) and not isinstance(choices, str)
    return list(choices) if is_list else [choices]  # type: ignore[call-overload]


def _named(name: str, measure: MeasureLike) -> Method:
    return Method(lambda _: name, lambda data: _measured(data, measure))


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


def _pipeline(generator: _Choice, encoding: _Choice, compressor: _Choice) -> Method:
    def prepare(data: Atlas | Texts) -> Measure:
        packer = None if compressor.value is None else as_compressor(compressor.value)
        maker = default_generator(data, packer) if generator.value is None else generator.value
        return _measured(data, None, with_encoding(maker, encoding.value), packer)

    def name(settings: Mapping[str, Any]) -> str:
        maker, packer = (
            choice.label or settings.get(role, {}).get("name", "default")
            for role, choice in (("generator", generator), ("compressor", compressor))
        )
        return " + ".join(filter(None, [maker, encoding.label, packer]))

    return Method(name, prepare)


def _measured(data: Atlas | Texts, *choices: Any) -> Measure:
    measure = measure_of(data, *choices)
    assert measure.matrix is not None
    return measure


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
