"""Checks, before any work, that the results can be written and would harm no input."""

import os
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from ncdialect._util.files import Source, refuse_inputs, refuse_users_files
from ncdialect.errors import InputError


def named_paths(arguments: Namespace) -> list[Path]:
    """Return every path on the command line."""
    values = (value if isinstance(value, list) else [value] for value in vars(arguments).values())
    return [path for several in values for path in several if isinstance(path, Path)]


def named_inputs(arguments: Namespace) -> list[Source]:
    """Return the files that the command line names. Nothing is read, so they have no digest."""
    written = arguments.out, getattr(arguments, "cache", None)
    return [
        Source(path, "") for path in named_paths(arguments) if not any(path is w for w in written)
    ]


def check_outputs(paths: Sequence[Path], inputs: Sequence[Source], *named: Path | None) -> None:
    """Refuse an output that is an input, another output or a folder, or that cannot be written.

    `paths` have the names that ncdialect gives, so they must not be the user's files either.
    `named` are those that the user chose.
    """
    refuse_users_files(paths, inputs)
    seen = set()
    for path in [*paths, *filter(None, named)]:
        refuse_inputs(path, inputs)
        if (target := path.resolve()) in seen:
            raise InputError(f"{path} would be written twice. Give the cache another path.")
        seen.add(target)
        if target.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        parent = next(folder for folder in target.parents if folder.exists())
        if not parent.is_dir():
            raise InputError(f"Cannot write {path}: {parent} is a file, not a folder.")
        if not os.access(parent, os.W_OK):
            raise InputError(f"Cannot write {path}: no permission to write in {parent}.")


def check_apart(paths: Iterable[Path], texts: Path) -> None:
    """Refuse an output among plain texts, where the next run would read it as a site."""
    for path in paths:
        if path.resolve().parent == texts.resolve():
            raise InputError(f"{path} would lie among the texts in {texts}. Choose another folder.")
