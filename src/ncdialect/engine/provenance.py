"""What made a size: for a result's settings, and for the cache's key."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path, PurePath
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ncdialect._util.version import SIZES_VERSION, __version__
from ncdialect.compressors import Compressor, FunctionCompressor
from ncdialect.compressors.registry import blaming
from ncdialect.data.texts import Texts
from ncdialect.engine.entries import DIGEST_BYTES
from ncdialect.errors import CompressorError

_PLAIN = (str, bytes, bytearray, int, float, complex, range, PurePath, np.generic, type(None))
_WRAPPERS = (property, cached_property, partial, MethodType)
_WRAPPED = ("fget", "func", "args", "keywords", "__func__", "__self__")


def result_settings(compressor: Compressor, texts: Texts) -> dict[str, Any]:
    """Return everything that is needed to repeat a run, as plain values."""
    return {
        "generator": dict(texts.settings),
        "compressor": {**settings_of(compressor), "name": compressor.name},
        "seed": texts.settings.get("seed"),
        "versions": {
            "python": sys.version.split()[0],
            "numpy": np.__version__,
            "ncdialect": __version__,
            **_versions(compressor),
        },
    }


def settings_of(compressor: Compressor) -> dict[str, Any]:
    """Return a copy of the compressor's settings, if JSON can hold them."""
    with blaming(compressor.name):
        settings = compressor.settings
    try:
        if not isinstance(settings, Mapping):
            raise TypeError(f"they are a {type(settings).__name__}")
        return dict(json.loads(json.dumps(dict(settings), default=_scalar, sort_keys=True)))
    except (TypeError, ValueError) as error:
        raise CompressorError(
            f"The settings of {compressor.name!r} must be a dict that JSON can hold, but {error}. "
            "Give a model or a dictionary by its digest."
        ) from error


def cache_key(compressor: Compressor, *code: str) -> bytes:
    """Return a digest of everything that can change a size."""
    versions = {"ncdialect": SIZES_VERSION, **_versions(compressor)}
    facts = type(compressor).__qualname__, compressor.name, settings_of(compressor), versions
    return hashlib.sha256(json.dumps(facts + code, sort_keys=True).encode()).digest()[:DIGEST_BYTES]


def _scalar(value: object) -> object:
    if not isinstance(value, np.generic):
        raise TypeError(f"they hold a {type(value).__name__}")
    return value.item()


def _versions(compressor: Compressor) -> dict[str, str]:
    code = compressor.function if isinstance(compressor, FunctionCompressor) else type(compressor)
    package = (getattr(code, "__module__", None) or "").partition(".")[0]
    is_plugin = package not in ("", "__main__", "ncdialect", *sys.stdlib_module_names)
    versions = _package_versions(package) if is_plugin else {}
    with blaming(compressor.name):
        version = getattr(compressor, "version", None)
    return versions if version is None else {**versions, "compressor": str(version)}


@cache
def _package_versions(package: str) -> dict[str, str]:
    """Return the versions of the distribution behind a package, and of what that requires."""
    from importlib import metadata

    from ncdialect._util.plugins import GROUP

    owners = [
        point.dist.name
        for point in metadata.entry_points(group=GROUP)
        if point.dist and point.module.partition(".")[0] == package
    ]
    versions = {}
    for owner in owners or [package]:
        with suppress(metadata.PackageNotFoundError):
            needs = [need for need in metadata.requires(owner) or [] if "extra ==" not in need]
            for name in owner, *(re.split(r"[^\w.-]", need)[0] for need in needs):
                with suppress(metadata.PackageNotFoundError):
                    versions[name] = metadata.version(name)
    versions.pop("ncdialect", None)
    return versions


def code_digest(compressor: object) -> str:
    """Digest a compressor's class and attributes, and the functions and values that they name.

    It follows the objects that are loaded, not their files, so it sees an edit in a notebook too.
    """
    package, digest = _package(type(compressor)), hashlib.sha256()
    seen: dict[int, object] = {}  # holds each value, so that its id is not used again
    waiting = [compressor]
    while waiting:
        value = waiting.pop()
        if isinstance(value, _PLAIN):
            digest.update(ascii(value).encode())
        elif id(value) not in seen:
            seen[id(value)] = value
            waiting += _made_of(value, package)
    return digest.hexdigest()


def _made_of(value: Any, package: str) -> Iterator[object]:
    """Yield what decides how a value behaves. Another library counts by its name and version."""
    if isinstance(value, np.ndarray):
        yield from (value.shape, hashlib.sha256(value.tobytes()).hexdigest())
    elif isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, set | frozenset):
        yield from sorted(value, key=repr)
    elif isinstance(value, tuple | list):
        yield from (len(value), *value)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, _WRAPPERS):
        yield from (getattr(value, name, None) for name in _WRAPPED)
    elif _is_library(owner := _package(value), package):
        yield from (owner, _library_version(owner, value))
        yield from (getattr(value, name, None) for name in ("__name__", "__wrapped__", "settings"))
    elif isinstance(value, FunctionType):
        yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
        yield from _named_by(value)
    elif isinstance(value, type):
        yield from value.__bases__
        yield {name: v for name, v in vars(value).items() if callable(v) or name[:2] != "__"}
    elif not isinstance(value, ModuleType):
        yield from (type(value), object.__getstate__(value))


def _named_by(function: FunctionType) -> Iterator[object]:
    """Yield the outer values that a function names, and what it names in the modules among them."""
    names = sorted(set(_names_in(function.__code__)))
    values = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
    values += [function.__globals__[name] for name in names if name in function.__globals__]
    searched = set(sys.stdlib_module_names) - {"__main__"}
    for value in values:
        yield value
        if isinstance(value, ModuleType) and value.__name__ not in searched:
            searched.add(value.__name__)
            values += [vars(value)[name] for name in names if name in vars(value)]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _module(value: object) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(module or type(value).__module__)


def _package(value: object) -> str:
    return _module(value).partition(".")[0]


def _library_version(owner: str, value: object) -> object:
    """Return a library's version. Built-in compressors outlive ncdialect's; the rest may not."""
    module = _module(value)
    if module == "ncdialect" or module.startswith("ncdialect.compressors"):
        return SIZES_VERSION
    return getattr(sys.modules.get(owner), "__version__", None)


def _is_library(owner: str, package: str) -> bool:
    if owner == "ncdialect" or (owner in sys.stdlib_module_names and owner != "__main__"):
        return True
    folders = Path(getattr(sys.modules.get(owner), "__file__", None) or "").parts
    return owner != package and bool({"site-packages", "dist-packages"} & set(folders))
