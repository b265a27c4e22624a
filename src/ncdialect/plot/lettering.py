"""Text in figures: its size, its wording, and fonts that have all of its letters."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from ncdialect._util.tables import printable
from ncdialect.plot.palette import INK

# matplotlib ships these. They fill in whatever IPA or Cyrillic the user's own font lacks.
_SHIPPED = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral")
# A font file begins with the names of its tables.
_TABLE_LIST_BYTES = 1024
_LONGEST_NAME = 48


def small_size() -> float:
    """Return the size of names, ticks and notes: "small" beside matplotlib's `font.size`."""
    return FontProperties(size="small").get_size_in_points()


def lettering(text: str = "", size: float | None = None, colour: str = INK) -> dict[str, Any]:
    """Return the keywords that draw `text` as it is typed, dollars and all."""
    return {
        "fontproperties": font(text, size),
        "color": colour,
        "parse_math": False,
        "usetex": False,
    }


def width_of(text: str, size: float) -> float:
    """Return the width of a line of text, in points."""
    return text_to_path.get_text_width_height_descent(text, font(text, size), False)[0]


def display_name(name: object) -> str:
    """Return a name on one line, and cut short if it would crowd out the figure."""
    text = printable(str(name))
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def with_site_count(name: object, sites: int, remark: str = "") -> str:
    """Return a legend's text for something that some sites have."""
    text = display_name(name)
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        text = f"\u200e{text}\u200e"  # or the count would run from right to left too
    return f"{text}{remark} ({sites} site{'' if sites == 1 else 's'})"


def font(text: str = "", size: float | None = None) -> FontProperties:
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
