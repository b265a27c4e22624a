"""What made a size: for a result's settings, and for the cache's key."""

import hashlib
import json
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ncdialect._util.arguments import plain
from ncdialect._util.version import SIZES_VERSION, __version__
from ncdialect.compressors import Compressor, FunctionCompressor
from ncdialect.compressors.registry import blaming
from ncdialect.data.texts import Texts
from ncdialect.engine.entries import DIGEST_BYTES
from ncdialect.errors import CompressorError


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
    return plain(value)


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
