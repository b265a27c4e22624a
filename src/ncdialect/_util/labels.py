"""Names of sites and items: one spelling for each, and look-up by name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from os import PathLike
from typing import Protocol, TypeVar, cast

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.errors import InputError, listed, unknown_name

_Group = TypeVar("_Group", bound=Hashable, covariant=True)
_Name = TypeVar("_Name", bound=str | PathLike[str])

REMARKS = ("remarks", "comments", "notes")
"""Headers of columns that are meant for people."""
ATTRIBUTE_PREFIX = "attribute:"
"""Marks an attribute whose own name, such as "site", would give its column another role."""
INVISIBLE = (
    "\u00ad\u034f\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
    "\u2060\u2061\u2062\u2063\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)
"""Soft hyphens, zero-width spaces, joiners and marks of direction."""

# Within a word in an Arabic or Indic script, the two joiners are part of the spelling.
_INVISIBLE = re.compile(f"[{INVISIBLE}](?<![\u0620-\u0dff][\u200c\u200d])")


class Groups(Protocol[_Group]):
    """Each site's group: a mapping, or a pandas series."""

    def items(self) -> Iterable[tuple[Hashable, _Group]]: ...


def clean_name(name: object) -> str:
    """Return a name trimmed and in NFC."""
    return unicodedata.normalize("NFC", name if type(name) is str else _written(name)).strip()


def visible(text: str) -> str:
    """Return a text without its invisible characters."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def folded_name(name: str) -> str:
    """Return what a name shares with its slips in case, spacing, width and a final stop.

    >>> folded_name("ST.  Gallen.")
    'st. gallen'
    """
    plain = name if name.isascii() else unicodedata.normalize("NFKC", visible(name))
    return " ".join(plain.casefold().split()).rstrip(".")


def as_text(value: object) -> str:
    """Return a table's cell as text. The missing values of a data frame are empty."""
    if isinstance(value, str):
        return str(value)
    return "" if str(value) in ("None", "nan", "<NA>", "NaT") else _written(value)


def _written(value: object) -> str:
    """Write a value as text. A whole float loses the `.0` that spreadsheets add."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


class NameIndex:
    """The position of each name. Refuses duplicates, and explains a name that it lacks."""

    def __init__(self, names: Iterable[str], kind: str) -> None:
        self.names = names = tuple(names)
        self._kind = kind
        self._positions = {name: position for position, name in enumerate(names)}
        if len(self._positions) < len(names):
            repeated = [name for name, times in Counter(names).items() if times > 1]
            raise InputError(f"Duplicate {kind}: {listed(repeated)}. Each needs its own name.")

    def __contains__(self, name: object) -> bool:
        return self._find(name) is not None

    def __getitem__(self, name: str) -> int:
        position = self._find(name)
        if position is None:
            raise unknown_name(self._kind, name, self._positions)
        return position

    def _find(self, name: object) -> int | None:
        if isinstance(name, str) and name in self._positions:
            return self._positions[name]
        return self._positions.get(clean_name(name))

    def positions(self, names: str | Iterable[str]) -> Ints:
        """Return the positions of several names. A lone string is one name."""
        return np.array([self[name] for name in as_names(names)], np.intp)


def name_order(names: Sequence[str]) -> Ints:
    """Return the positions of some names in sorted order."""
    return np.array(sorted(range(len(names)), key=names.__getitem__), np.intp)


def places_of(names: Iterable[str], among: Iterable[str]) -> Ints:
    """Return where each name stands among some others, or −1 where it is not one of them."""
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.intp)


def as_names(names: _Name | Iterable[_Name]) -> list[_Name]:
    """Read a lone string as one name, not as its letters. So is a lone number or path."""
    is_lone = isinstance(names, str) or not isinstance(names, Iterable)
    return list(cast(Iterable[_Name], [names] if is_lone else names))


def numbered(names: Iterable[str]) -> list[str]:
    """Make a repeated name a further one: `huis`, `huis (2)`."""
    names = list(map(clean_name, names))
    taken, times, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        times[name] += 1
        while times[name] > 1 and f"{name} ({times[name]})" in taken:
            times[name] += 1
        result.append(name if times[name] == 1 else f"{name} ({times[name]})")
    return result
