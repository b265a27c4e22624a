"""How options are declared, and the types of their values."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any


def file_path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(text)


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return whole_number


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not ROLE=HEADER, as in site=Village")
    return name, value


_TYPES = {"FILE": file_path, "DIR": file_path, "PATH": file_path, "N": at_least(0), "SHARE": float}


class Options:
    """Adds options under one heading, or under the command's own."""

    def __init__(self, command: ArgumentParser, title: str = "") -> None:
        self._group = command.add_argument_group(title) if title else command

    def __call__(self, flags: str, takes: Collection[str] | None, says: str, **more: Any) -> None:
        """Add an option that takes a kind of value, such as "FILE", some choices, or nothing."""
        kind: dict[str, Any] = {"choices": takes} if takes else {"action": "store_true"}
        if isinstance(takes, str):
            kind = {"metavar": takes, "type": _TYPES.get(takes, str)}
        self._group.add_argument(*flags.split(), help=says, **kind | more)
