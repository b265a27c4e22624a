"""The errors and warnings that ncdialect raises."""

import importlib
import sys
import warnings
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from types import FrameType, ModuleType
from typing import Any

__all__ = [
    "CacheError",
    "CompressorError",
    "InputError",
    "LimitError",
    "MissingExtraError",
    "NcdialectError",
    "NcdialectWarning",
    "UnknownNameError",
]


class NcdialectError(Exception):
    """The base of every error that ncdialect raises."""


class InputError(NcdialectError, ValueError):
    """A file, value or setting cannot be used.

    Attributes:
        readings: Where a file can be read in several ways, the options for up to three of them,
            likeliest first. Each has been tried: `read_atlas(path, **error.readings[0])` works.
    """

    def __init__(self, *args: object, readings: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(*args)
        self.readings = list(readings)


class Question(InputError):
    """A reader's doubt. Each answer is what it means, and the options that it adds."""

    def __init__(
        self, message: str, answers: Iterable[tuple[str, Mapping[str, Any]]] = (), columns: str = ""
    ) -> None:
        super().__init__(message)
        self.answers = list(answers)
        self.columns = columns  # Those of the table in doubt, where that is not the main one.


class LimitError(InputError):
    """The input is past a stated limit."""


class UnknownNameError(NcdialectError, KeyError):
    """No site, item or compressor has this name."""

    # KeyError would put the message in quotes.
    __str__ = Exception.__str__


class CompressorError(NcdialectError):
    """A compressor is broken, or cannot size these texts."""


class CacheError(NcdialectError):
    """A size cache cannot be used."""


class MissingExtraError(NcdialectError, ImportError):
    """An optional dependency is not installed."""


class NcdialectWarning(UserWarning):
    """A result was computed, but needs a second look."""


# The library is also entered again through decorators, cached properties and `attrs.evolve`.
_NOT_THE_CALLER = {__package__, "attr", "collections", "contextlib", "dataclasses", "functools"}


def warn(message: str) -> None:
    """Warn at the caller's line, however deep in the library the cause was found."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_CALLER:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, NcdialectWarning, stacklevel=level)


def quietly() -> AbstractContextManager[None]:
    """Drop the warnings that every sample would repeat, or that hold for a sample alone."""
    return warnings.catch_warnings(action="ignore", category=NcdialectWarning)


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, as in "1 site" or "1,200 sites"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def unknown_name(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    """Build the error for a name that matches nothing, with the nearest candidate."""
    import difflib

    known = list(known)
    nearest = difflib.get_close_matches(str(name), known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Known: {listed(known, 10)}."
    return UnknownNameError(f"There is no {kind} {name!r}. {hint}")


def require(module: str, extra: str | None = None) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        remedy = (
            f'ncdialect\'s {extra!r} extra: pip install ".[{extra}]" in its folder'
            if extra
            else f"it: pip install {module}"
        )
        raise MissingExtraError(f"This needs {module}. Install {remedy}") from error
