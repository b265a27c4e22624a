"""Fonts that have every letter of a text."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font

# matplotlib ships these. They fill in whatever IPA or Cyrillic the user's own font lacks.
_SHIPPED = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral")
# A font file begins with the names of its tables.
_TABLE_LIST_BYTES = 1024


def font(size: float, text: str = "") -> FontProperties:
    """Return the user's font, backed by the shipped ones and by any other that `text` needs."""
    families = (*matplotlib.rcParams["font.family"], *_SHIPPED)
    installed = len(font_manager.fontManager.ttflist)
    rare = sorted(letter for letter in set(text) if not letter.isascii())
    others = (_family_for(letter, families, installed) for letter in rare)
    return FontProperties(family=list(dict.fromkeys([*families, *filter(None, others)])), size=size)


def embeds_as_truetype(families: Iterable[str]) -> bool:
    """Tell whether a PDF can hold these fonts as TrueType. It cannot hold CFF outlines so."""
    for family in set(families) - set(_SHIPPED):
        with Path(_file_of(family)).open("rb") as file:
            if b"CFF " in file.read(_TABLE_LIST_BYTES):
                return False
    return True


@cache
def _family_for(letter: str, families: tuple[str, ...], installed: int) -> str | None:
    """Return an installed family with a letter that `families` lack.

    The number of `installed` fonts is in the key, so that one which is added later is seen.
    """
    if _first_with(letter, families):
        return None
    upright = {
        entry.name
        for entry in font_manager.fontManager.ttflist
        # Last Resort has every letter, as a box.
        if (entry.style, entry.weight) == ("normal", 400)
        and "lastresort" not in entry.name.lower().replace(" ", "")
    }
    return _first_with(letter, sorted(upright, key=lambda name: ("Sans" not in name, name)))


def _first_with(letter: str, families: Iterable[str]) -> str | None:
    return next((family for family in families if ord(letter) in _letters(family)), None)


@cache
def _letters(family: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(_file_of(family)).get_charmap())
    except (OSError, RuntimeError):  # a font that FreeType cannot open is of no use
        return frozenset()


def _file_of(family: str) -> str:
    return font_manager.findfont(FontProperties(family=[family]))
