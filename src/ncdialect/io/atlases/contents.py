"""What a column holds, judged from its cells alone."""

import enum
import re
from collections.abc import Sequence

from ncdialect.io.missing import NO_VALUES
from ncdialect.io.tables.sheet import Sheet

IPA_LETTER = re.compile("[\u0250-\u02b8\u02c0\u02c8\u02cc\u02d0-\u02e9ŋθ¹⁴⁵\u1d00-\u1dbf]")
"""A letter or mark that ordinary spelling hardly ever has."""
NUMBER = r"[-+−]?(?:\d[\d.,' ]*+|[.,]\d++)(?:[eE][-+]?\d+)? ?(?:%|(?<=\d )(?:k?m|m?s)|Hz|dB|ms)?"
YEAR = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?!\d)|(?<=\d\.)(?:1[5-9]|20)\d\d$")

# X-SAMPA shows in its own symbols, its stress and length marks, and a capital after small letters.
_PHONETIC = re.compile(
    IPA_LETTER.pattern + r'|[@{\\](?!\S*\.)|\w"\w|^["a-z][a-z"]*[A-Z]|[a-zA-Z]:(?![ /\d])'
)
_SAMPLE = 24
_START = 200  # This much of a cell tells its kind.
_SOME, _MOST = 0.3, 0.8


class Content(enum.Enum):
    """The kinds of cells that a column may be filled with."""

    NOTHING = enum.auto()
    PHONETICS = enum.auto()
    NUMBERS = enum.auto()
    DATES = enum.auto()
    LINKS = enum.auto()
    FLAGS = enum.auto()
    CODES = enum.auto()
    NAMES = enum.auto()
    PROSE = enum.auto()
    LETTERS = enum.auto()


# The first pattern that most cells match decides. Cells that match none are LETTERS.
_PATTERNS = {
    Content.NUMBERS: re.compile(rf"{NUMBER}(?:(?:/ |; ?){NUMBER})*"),
    Content.DATES: re.compile(r"\d[-\d./:°º'′\"″ TNSEW–,;]+|(?:\d+\.? )?[^\W\d]+\.?,? \d{4}"),
    Content.LINKS: re.compile(r"(?:\w+://|www\.).+|\S+@\S+\.\w+|.+\.(?:wav|mp3|pdf|jpg|eaf|txt)"),
    Content.CODES: re.compile(r".*(?:\d\d.*|\d)"),
    Content.NAMES: re.compile(r"(?:\d+\W+|(?:de|van|von|d'|'t) ?)?(?P<initial>[^\W\d_]).*"),
    Content.PROSE: re.compile(r"[^\W\d]{3,},? [^\W\d]+ [^\W\d].*"),
}
_FLAGS = ({"m", "f"}, {"m", "w"}, {"male", "female"}, {"yes", "no"}, {"y", "n"}, {"true", "false"})


def sample_of(sheet: Sheet, column: int, size: int = _SAMPLE) -> list[str]:
    """Return some of a column's filled cells, from all parts of it."""
    codes = sheet.codes[column]
    codes = codes[codes != 0]
    cells = sheet.decoded(codes[:: len(codes) // size + 1])
    return [cell for cell in cells if cell not in NO_VALUES]


def content_of(cells: Sequence[str]) -> Content:
    """Tell what some cells are.

    >>> [content_of(c).name for c in (["kətu", "katu"], ["1962", "1948"], ["A. B.", "Meyer"])]
    ['PHONETICS', 'NUMBERS', 'NAMES']
    """
    if not cells:
        return Content.NOTHING
    if IPA_LETTER.search("".join(cells)) or phonetic_share(cells) >= _SOME:
        return Content.PHONETICS
    if set(map(str.casefold, cells)) in _FLAGS:
        return Content.FLAGS
    for content, pattern in _PATTERNS.items():
        matches = list(filter(None, (pattern.fullmatch(cell, 0, _START) for cell in cells)))
        if content is Content.NAMES:
            matches = [match for match in matches if match["initial"].isupper()]
        if len(matches) >= _MOST * len(cells):
            return content
    return Content.LETTERS


def are_years(cells: Sequence[str]) -> bool:
    """Tell whether cells are years, or dates that have one."""
    return bool(cells) and all(map(YEAR.search, cells))


def phonetic_share(cells: Sequence[str]) -> float:
    """Return the share of cells that show themselves to be IPA or X-SAMPA."""
    return sum(map(bool, map(_PHONETIC.search, cells))) / max(len(cells), 1)


def lacks_phonetics(cells: Sequence[str], usual_share: float) -> bool:
    """Tell whether different words are too many to have no phonetic symbol by chance."""
    chance = (1 - min(usual_share, 0.7)) ** len(set(cells))
    return chance < 1e-3 and not phonetic_share(cells)
