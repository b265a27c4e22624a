"""Plain messages for a terminal."""

import io
import os
import sys
import warnings
from typing import Self, TextIO

from ncdialect._util.tables import printable
from ncdialect.errors import NcdialectWarning


class Console:
    """Prints results, and while it is open shows each warning once, as a line of text."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._catcher = warnings.catch_warnings(action="always", category=NcdialectWarning)

    def __enter__(self) -> Self:
        # A Windows console or a pipe may have no IPA or Cyrillic.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        self._catcher.__enter__()
        warnings.showwarning = self._show_warning
        return self

    def __exit__(self, *_: object) -> None:
        self._catcher.__exit__(None, None, None)

    def say(self, message: object) -> None:
        _print(message, sys.stdout)

    def wrote(self, *paths: object) -> None:
        for path in paths:
            self.say(f"Wrote {path}")

    def complain(self, kind: str, message: object) -> None:
        _print(f"ncdialect: {kind}: {message}", sys.stderr)

    def _show_warning(self, message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in self.warnings:
            self.warnings.append(str(message))
            self.complain("warning", message)


def _print(message: object, stream: TextIO) -> None:
    try:
        print("\n".join(map(printable, str(message).split("\n"))), file=stream, flush=True)
    except BrokenPipeError:
        # The reader has gone, as `head` does. The files are still wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
