"""Turn the arguments of `compare` into the methods that it runs."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

import attrs

from ncdialect._util.tables import format_cell
from ncdialect.aligned import AlignedGenerator
from ncdialect.baselines.methods import BASELINES, Baseline, baseline_name
from ncdialect.compressors import CompressorLike, as_compressor
from ncdialect.data.atlas import Atlas
from ncdialect.errors import CompressorError, InputError, MissingExtraError, unknown_name
from ncdialect.evaluation.resampling import Measure, baseline_measure, pipeline_measure
from ncdialect.generators import PermutationGenerator, WordListGenerator
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding, TextGenerator
from ncdialect.pipeline import default_generator

GENERATORS: dict[str, Callable[[], TextGenerator]] = {
    "aligned": AlignedGenerator,
    "word list": WordListGenerator,
    "permutation": PermutationGenerator,
}


class Method(NamedTuple):
    """How to get a row's distances, and its name from their settings."""

    name: Callable[[Mapping[str, Any]], str]
    prepare: Callable[[Atlas], Measure]


class _Choice(NamedTuple):
    value: Any
    label: str


def baseline_methods(baselines: Iterable[Baseline] | Baseline | None) -> list[Method]:
    """Return Levenshtein, which every other method is measured against, and then the rest."""
    names = BASELINES if baselines is None else map(baseline_name, _several(baselines))
    return [_baseline(name) for name in dict.fromkeys(["levenshtein", *names])]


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


def _baseline(name: str) -> Method:
    return Method(lambda _: name, lambda atlas: baseline_measure(atlas, name))


def _generator(generator: str | TextGenerator | None) -> TextGenerator | None:
    if not isinstance(generator, str):
        return generator
    name = re.sub("word[-_]?list", "word list", generator)
    if name == "corpus":
        raise InputError("The corpus generator needs its corpus: pass CorpusGenerator(tokens).")
    if name not in GENERATORS:
        raise unknown_name("generator", generator, GENERATORS)
    return GENERATORS[name]()


def _compressor(compressor: CompressorLike | None) -> CompressorLike | None:
    try:
        return None if compressor is None else as_compressor(compressor)
    except (CompressorError, MissingExtraError):
        # Its rows will give the reason.
        return compressor


def _pipeline(generator: _Choice, encoding: _Choice, compressor: _Choice) -> Method:
    def prepare(atlas: Atlas) -> Measure:
        packer = None if compressor.value is None else as_compressor(compressor.value)
        maker = default_generator(packer) if generator.value is None else generator.value
        return pipeline_measure(atlas, _encoded(maker, encoding.value), packer)

    def name(settings: Mapping[str, Any]) -> str:
        maker, packer = (
            choice.label or settings.get(role, {}).get("name", "default")
            for role, choice in (("generator", generator), ("compressor", compressor))
        )
        return " + ".join(filter(None, [maker, encoding.label, packer]))

    return Method(name, prepare)


def _encoded(generator: Any, encoding: Encoding | None) -> Any:
    if encoding is None:
        return generator
    if not attrs.has(type(generator)) or not hasattr(generator, "encoding"):
        raise InputError(f"A {type(generator).__name__} has no encoding to set.")
    return attrs.evolve(generator, encoding=encoding)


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
