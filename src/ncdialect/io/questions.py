"""Turn a reader's doubt into one error, with readings that have been tried."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from ncdialect.errors import InputError, NcdialectError, Question, quietly
from ncdialect.io.options import SINGLE_ROLES, as_columns, spelled

_Data = TypeVar("_Data")
Settings = Mapping[str, Any]
"""A reader's keyword arguments."""

_MOST_READINGS = 3
_MOST_FOLLOW_UPS = 3


class _Reading(NamedTuple):
    meaning: str
    settings: Settings
    size: str


def asking(
    read: Callable[[Settings], _Data],
    settings: Settings,
    size_of: Callable[[_Data], str],
    list_columns: Callable[[], str] = str,
) -> _Data:
    """Read with the user's settings, or raise an error that offers others.

    Args:
        read: Reads the opened file, or raises a `Question`.
        settings: What the user gave. `None`, `False` and `()` are not given.
        size_of: Says how much was read, or raises where that is of no use.
        list_columns: Lists the columns of the file.
    """
    given = {key: value for key, value in settings.items() if not _is_unset(value)}
    try:
        return read(given)
    except Question as error:
        question = error
    failures: list[str] = []

    def tried(meaning: str, settings: Settings, follow_ups: int) -> Iterator[_Reading]:
        try:
            yield _Reading(meaning, settings, size_of(read(settings)))
        except Question as further:
            failures.append(str(further))
            for more, answer in further.answers if follow_ups else ():
                if (merged := _merged(settings, answer)) != settings:
                    yield from tried(f"{meaning}; {more}", merged, follow_ups - 1)
        except NcdialectError as error:
            failures.append(str(error))

    with quietly():
        branches = [tried(m, _merged(given, a), _MOST_FOLLOW_UPS) for m, a in question.answers]
        # Each answer is shown once before any is shown with a second follow-up.
        firsts = filter(None, (next(branch, None) for branch in branches))
        readings = list(islice(chain(firsts, *branches), _MOST_READINGS))
        columns = question.columns or list_columns()
    lines = [str(question), *(["Its columns:", columns] if columns else [])]
    if readings:
        lines.append("Choose a reading:" if readings[1:] else "This reading works:")
    elif failures:
        lines.append(f"No other reading works. The likeliest stops here: {failures[0]}")
    for number, (meaning, settings, size) in enumerate(readings, 1):
        lines += [f"{number:4}. If {meaning}: {size}", f"      {spelled(settings)}"]
    raise InputError("\n".join(lines), readings=(dict(reading.settings) for reading in readings))


def _is_unset(value: object) -> bool:
    return value is None or value is False or (isinstance(value, tuple) and not value)


def _merged(settings: Settings, answer: Settings) -> Settings:
    """Add an answer to the settings. Columns join those that already have the role."""
    columns = dict(settings.get("columns", {}))
    for role, added in answer.get("columns", {}).items():
        known = [] if role in SINGLE_ROLES else as_columns(columns.get(role, ()))
        joined = list(dict.fromkeys([*known, *as_columns(added)]))
        columns[role] = joined if joined[1:] else joined[0]
    return {**settings, **answer, **({"columns": columns} if columns else {})}
