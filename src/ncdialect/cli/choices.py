"""Turn the names on a command line into measures, generators and compressors."""

from argparse import Namespace
from functools import partial
from typing import Any

import attrs

import ncdialect as nd
from ncdialect._util.labels import as_names
from ncdialect.generators.protocols import as_generator, with_encoding
from ncdialect.measures.compression import default_generator
from ncdialect.measures.fitting import function_of

_TOKENS_COUNTED = 10**9
_COMPRESSION_OPTIONS = ("generator", "compressor", "corpus", "frequencies", "cache", "formula")


def pieces_of(arguments: Namespace, data: nd.Atlas | nd.Texts) -> dict[str, Any]:
    """Return the measure, or else the generator and the compressor, as `analyse` takes them."""
    encoding = encoding_of(arguments, arguments.sound_encoding)
    if arguments.measure not in (None, "ncd"):
        for option in _COMPRESSION_OPTIONS:
            if getattr(arguments, option):
                raise nd.InputError(f"--measure {arguments.measure} takes no --{option}.")
        return {"measure": measure_with(arguments.measure, encoding)}
    compressor = nd.get_compressor(arguments.compressor) if arguments.compressor else None
    named = generators_of(arguments.generator and [arguments.generator], arguments, data)
    generator = named[0] if named else default_generator(data, compressor)
    return {"generator": with_encoding(generator, encoding), "compressor": compressor}


def measure_with(name: str, encoding: nd.Encoding | None) -> Any:
    """Return a baseline by name, set to an encoding if there is one."""
    function = function_of(name)
    if encoding is not None and function in (nd.levenshtein, nd.cosine_delta):
        raise nd.InputError(
            f"{name} does not tell sounds apart, so cannot keep or hide any. For an atlas, use "
            "--measure tokenised-levenshtein."
        )
    return function if encoding is None else partial(function, encoding=encoding)


def encoding_of(arguments: Namespace, name: str | None) -> nd.Encoding | None:
    """Return the encoding of --keep, --hide and --sound-encoding, if any is given."""
    if not (name or arguments.keep or arguments.hide):
        return None
    keep, hide = (",".join(s).split(",") if s else [] for s in (arguments.keep, arguments.hide))
    return nd.get_encoding(name or "segment", keep=keep, hide=hide)


def generators_of(
    names: list[str] | None, arguments: Namespace, data: nd.Atlas | nd.Texts
) -> list[nd.TextGenerator]:
    """Build the named generators. A corpus or a frequency list implies one that reads it."""
    generators = [as_generator(name) for name in names or ()]
    if not names and (arguments.corpus or arguments.frequencies or arguments.separators):
        is_corpus = arguments.corpus or (arguments.frequencies and arguments.compressor)
        first = next(map(nd.get_compressor, as_names(arguments.compressor or ())), None)
        generators = [nd.CorpusGenerator() if is_corpus else default_generator(data, first)]
    for option, readers in (
        ("corpus", "--generator corpus reads a"),
        ("frequencies", "the corpus and aligned generators read"),
        ("separators", "the aligned generator needs"),
    ):
        if getattr(arguments, option) and not any(hasattr(own, option) for own in generators):
            raise nd.InputError(f"Only {readers} --{option}.")
    return [_with_options(own, arguments, data) for own in generators]


def _with_options(generator: Any, arguments: Namespace, data: nd.Atlas | nd.Texts) -> Any:
    """Give a generator those of the command's options that it has a setting for."""
    names = "corpus", "frequencies", "separators", "seed"
    given = {name: getattr(arguments, name, None) for name in names}
    own = {name: value for name, value in given.items() if value and hasattr(generator, name)}
    if "frequencies" in own and not hasattr(generator, "corpus") and isinstance(data, nd.Atlas):
        # It takes counts by item, and the corpus generator knows how to find those in a list.
        listed = nd.CorpusGenerator(frequencies=own["frequencies"], n_tokens=_TOKENS_COUNTED)
        own["frequencies"] = listed.counts(data)
    return attrs.evolve(generator, **own) if own and attrs.has(type(generator)) else generator
