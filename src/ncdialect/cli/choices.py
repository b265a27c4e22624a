"""Turn the names on a command line into generators and compressors."""

import json
from argparse import Namespace
from typing import Any

from ncdialect.aligned import AlignedGenerator
from ncdialect.compressors import Compressor, get_compressor
from ncdialect.errors import InputError
from ncdialect.generators import (
    CorpusGenerator,
    PermutationGenerator,
    TextGenerator,
    WordListGenerator,
)


def compressor_of(text: str) -> Compressor:
    """Read `name` or `name:setting=value,setting=value`."""
    name, _, rest = text.partition(":")
    settings = {}
    for setting in filter(None, rest.split(",")):
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"Write a compressor's settings as in zstd:level=9, not {text!r}.")
        settings[key.strip()] = _value(value.strip())
    return get_compressor(name, **settings)


def generators_of(names: list[str] | None, arguments: Namespace) -> list[TextGenerator]:
    """Build the named generators. A corpus or a frequency list implies one that reads it."""
    if not names:
        by_frequency = "corpus" if arguments.compressor else "aligned"
        names = ["corpus"] if arguments.corpus else [by_frequency] if arguments.frequencies else []
    if arguments.corpus and "corpus" not in names:
        raise InputError("Only --generator corpus reads a --corpus.")
    if arguments.frequencies and not {"corpus", "aligned"} & set(names):
        raise InputError("Only the corpus and aligned generators read --frequencies.")
    return [_generator(name, arguments) for name in names]


def _generator(name: str, arguments: Namespace) -> TextGenerator:
    if name == "aligned":
        return AlignedGenerator(frequencies=arguments.frequencies)
    if name == "corpus":
        return CorpusGenerator(
            arguments.corpus, frequencies=arguments.frequencies, seed=arguments.seed
        )
    if name == "permutation":
        return PermutationGenerator(seed=arguments.seed)
    return WordListGenerator()


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower())
    except ValueError:
        return text
