"""Generators by name."""

import re
from typing import Any

import attrs

from ncdialect.errors import InputError
from ncdialect.generators.protocols import Encoding, TextGenerator

GeneratorLike = str | TextGenerator


def as_generator(generator: GeneratorLike) -> TextGenerator:
    """Take a generator, or the name of a built-in or plugged-in one."""
    if isinstance(generator, str):
        from ncdialect._util.plugins import factory_of

        generator = factory_of("generator", re.sub("^word[ _]?list$", "word-list", generator))()
    if isinstance(generator, type | str) or not hasattr(generator, "generate"):
        raise InputError(
            f"A generator is an object such as WordListGenerator(), not {generator!r}."
        )
    return generator


def with_encoding(generator: Any, encoding: str | Encoding | None) -> TextGenerator:
    """Return a generator like this one, with another encoding if one is given."""
    if encoding is not None:
        if not attrs.has(type(generator)) or not hasattr(generator, "encoding"):
            raise InputError(f"A {type(generator).__name__} has no encoding to set.")
        generator = attrs.evolve(generator, encoding=encoding)
    return as_generator(generator)
