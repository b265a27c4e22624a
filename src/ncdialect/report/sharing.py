"""What a page leaves out, since it is passed on to other people."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ncdialect._util.files import PathLike, as_path
from ncdialect.analysis import Analysis
from ncdialect.data.atlas import Atlas
from ncdialect.data.transcripts import Transcripts

_WITHHELD = "(left out)"
_OWN_WORDS = {"name", "method", "methods", "formula", "procedure", "of", "versions", "hide", "keep"}
"""The settings whose text is the library's, and never the user's."""
_SECTIONS = {"distances", "clustering", "support"}
_SHORTEST_BARE_FORM = 4
_FORM_OPTIONS = ("--missing", "--drop", "--separator")
"""The options whose values are in the data, but not among the forms that were kept."""


def without_folders(text: str, paths: Iterable[PathLike]) -> str:
    """Leave out the folders of these paths."""
    folders = {path.parent for path in map(as_path, paths) if path.parent.name}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        text = re.sub(r"(?<![\w/\\])" + re.escape(folder + os.sep), "", text)
    return text


def without_forms(
    analysis: Analysis, notes: Sequence[str | Warning], command: str
) -> tuple[list[str], str]:
    """Return the notes and the command as a page without forms may show them."""
    given = analysis.data
    private: Sequence[str] = ()
    if isinstance(given, Atlas):
        tidied = given.reading.tidyings if given.reading else ()
        private = [*given.variants.forms, *(own.before for own in tidied)]
    elif isinstance(given, Transcripts):
        private = given.words.vocabulary.words
    # A warning may quote a cell as it was typed, which no list of forms has, so all of them go.
    kept = [note for note in notes if isinstance(note, str) and not _quotes(note, private)]
    if dropped := len(set(map(str, notes)) - set(kept)):
        kept.append(f"Warnings and notes that are left out, as they may quote forms: {dropped}.")
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    for place, (option, equals, _) in enumerate([word.partition("=") for word in words]):
        # The command takes any start of an option's name for the whole.
        if option[2:] and any(name.startswith(option) for name in _FORM_OPTIONS):
            words[place : place + 2 - len(equals)] = (
                [option + equals + _WITHHELD] if equals else [option, _WITHHELD]
            )
    command = shlex.join(words)
    return kept, "" if _quotes(command, private) else command


def _quotes(text: str, forms: Iterable[str]) -> bool:
    """Tell whether a text holds a form as a whole word.

    A short form in plain letters, such as "a" or "in", counts only in quotes, brackets or slashes.
    """
    for form in forms:
        if form in text:
            is_common = form.isascii() and len(form) < _SHORTEST_BARE_FORM
            before = r"""(?<=['"‘“\[(/⟨])""" if is_common else r"(?<!\w)"
            if re.search(rf"{before}{re.escape(form)}(?!\w)", text):
                return True
    return False


def settings_without_forms(value: Any, key: str = "") -> Any:
    """Keep the numbers and the library's own names. Tables and lists may hold forms or sounds."""
    if key in _OWN_WORDS or isinstance(value, int | float | None):
        return value
    # A table that the user wrote may have forms as its keys.
    if isinstance(value, Mapping) and (not key or key in _SECTIONS or "name" in value):
        return {name: settings_without_forms(own, name) for name, own in value.items()}
    return _WITHHELD
