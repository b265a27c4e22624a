"""What the lines of a table hold, judged from their cells alone."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ncdialect._util.arrays import Bools, Floats
from ncdialect._util.numerals import QUANTITY
from ncdialect.io.headers import header_key, topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.tables.sheet import Sheet

IPA_LETTER = re.compile("[\u0250-\u02b8\u02c0\u02c8\u02cc\u02d0-\u02e9ŋθ¹⁴⁵\u1d00-\u1dbf]")
"""A letter or mark that ordinary spelling hardly ever has."""
YEAR = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?!\d)|(?<=\d\.)(?:1[5-9]|20)\d\d$")

# X-SAMPA shows in its own symbols, its stress and length marks, and a capital after small letters.
_PHONETIC = re.compile(
    IPA_LETTER.pattern + r'|[@{\\](?!\S*\.)|\w"\w|^["a-z][a-z"]*[A-Z]|[a-zA-Z]:(?![ /\d])'
)
_SAMPLE = 24
_START = 200  # This much of a cell tells its kind.
_SOME, _MOST = 0.3, 0.8


_FIGURE = (
    rf"{QUANTITY}(?:(?:/ |; ?){QUANTITY})*"
    r"|\d[-\d./:°º'′\"″ TNSEW–,;]+|(?:\d+\.? )?[^\W\d]+\.?,? \d{4}"
)
_BEFORE_NAME = re.compile(r"^(?:\d+\W+|(?:de|van|von|'t) |d')")
_SIGNS: dict[str, Callable[[str], object]] = {
    "figure": re.compile(_FIGURE).fullmatch,
    "time": re.compile(
        r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|.*\d:\d\d"
        r"|(?:\d\d?\.? [^\W\d]+\.?|[^\W\d]+\.? \d\d?,) \d{4}"
    ).match,
    "link": re.compile(
        r"(?:\w+://|www\.|[A-Z]:\\|\.\.?/|/\w+/\w+/).+|\S+@\S+\.[a-z]{2,3}"
        r"|.+\.(?i:wav|mp3|flac|pdf|jpe?g|png|eaf|txt|[ct]sv|xml|textgrid)"
    ).fullmatch,
    "code": re.compile(r"\d\d").search,
    "digit": re.compile(r"\d").search,
    "full name": re.compile(r"[A-Z]\. ?[A-Z]|[A-Z][a-z]+ (?:[a-z]+ )?[A-Z][a-z]{2}").search,
    "capital": lambda cell: _BEFORE_NAME.sub("", cell)[:1].isupper(),
    "phrase": re.compile(r"[^\W\d]{3,},? [^\W\d]+ [^\W\d]").match,
    "latin": re.compile("[ -~]*[A-Za-z][ -~]*").fullmatch,
    "letter": re.compile(r"[^\W\d]").match,
}
_FLAGS = ({"m", "f"}, {"m", "w"}, {"male", "female"}, {"yes", "no"}, {"y", "n"}, {"true", "false"})
BLOCK = 30
"""So many rows and columns show what a table is like."""

_LETTERS = 10  # This much of a form is compared.
_SLOTS = 251
_SHARPNESS = 4  # Only near matches count, as a site's unrelated words share its common letters.
_FEW_ANSWERS = 10
_STRANGE = 0.55
_NO_LETTERS = str.maketrans("", "", "[]/ˈˌ'\"ː:-–—? ")


def sample_of(sheet: Sheet, column: int) -> list[str]:
    """Return some of a column's filled cells, from all parts of it."""
    codes = sheet.codes[column]
    codes = codes[codes != 0]
    cells = sheet.decoded(codes[:: len(codes) // _SAMPLE + 1])
    return [cell for cell in cells if cell not in NO_VALUES]


def shows(sign: str, cells: Sequence[str], share: float | None = None) -> bool:
    """Tell whether a share of some cells, and at least one, shows a sign of being no speech.

    >>> shows("figure", ["1962", "12.5"]), shows("full name", ["A. Meyer", "Meyer"])
    (True, False)
    """
    if sign == "flag":
        return set(map(str.casefold, cells)) in _FLAGS
    if sign == "measured":  # These two tell years and measurements from the codes of categories.
        return len(set(cells)) > max(0.8 * len(cells), 5) and shows("figure", cells)
    if sign == "fraction":
        has_fraction = any(cell.replace(",", ".").partition(".")[2].strip("0") for cell in cells)
        return (has_fraction or are_years(cells)) and shows("figure", cells)
    test, share = _SIGNS[sign], (_SOME if sign == "phrase" else _MOST) if share is None else share
    return sum(bool(test(cell[:_START])) for cell in cells) >= max(share * len(cells), 1)


def is_phonetic(cells: Sequence[str]) -> bool:
    """Tell whether cells show themselves to be transcriptions."""
    return bool(IPA_LETTER.search("".join(cells))) or phonetic_share(cells) >= _SOME


def are_names(cells: Sequence[str]) -> bool:
    """Tell whether cells are written as the names of places are."""
    return shows("capital", cells) and not (shows("code", cells) or phonetic_share(cells) > 0.5)


def are_never_sites(header: str, cells: Sequence[str]) -> bool:
    """Tell whether a column holds timestamps, paths, degrees, or the sex or age of speakers."""
    if header_key(header) in ("sex", "gender", "geschlecht", "geslacht", "sexe", "sexo", "sesso"):
        return True
    is_number = topic_of(header) in ("trait", "period", "lat", "lon") and shows("figure", cells)
    return is_number or any(shows(sign, cells) for sign in ("time", "link", "flag"))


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


def _profiles(body: Sheet, columns: list[int]) -> Floats:
    """Return a unit vector for each cell of the first rows (rows × columns × slots).

    It marks the cell's letters and pairs of letters, so that the product of two is 1 for equal
    cells and about 0 for unrelated ones. A number is compared whole.
    """
    block = body.codes[columns, :BLOCK].T
    texts, place = body.distinct(block.ravel())
    texts = ["" if t in NO_VALUES else t.partition(" (")[0].translate(_NO_LETTERS) for t in texts]
    texts = [chr(code % 50_000 + 1) if t[:1].isdigit() else t for code, t in enumerate(texts)]
    points = np.array(texts, f"U{_LETTERS}").view(np.uint32).reshape(-1, _LETTERS)
    text, at = np.nonzero(points)
    pairs = points * 31 + np.pad(points[:, :-1], ((0, 0), (1, 0))) * 977
    vectors = np.zeros((len(texts), _SLOTS), np.float32)
    vectors[text, points[text, at] % _SLOTS] = vectors[text, pairs[text, at] % _SLOTS] = 1
    vectors /= np.sqrt(vectors.sum(axis=1, keepdims=True).clip(1))
    return np.asarray(vectors[place].reshape(*block.shape, _SLOTS))


def _likeness(cells: Floats) -> Floats:
    """Compare the different cells in each row (rows × columns × columns)."""
    return np.asarray(cells @ cells.transpose(0, 2, 1) * (1 - np.eye(cells.shape[1])))


def odds_of_rows(body: Sheet, columns: list[int]) -> float:
    """Return how many times as much the cells of a row are alike as those of a column.

    The forms of one item resemble each other, so this shows the way that a table runs.
    """
    block = body.codes[columns, :BLOCK]
    answers, rows = len(np.unique(block)), block.shape[1]
    are_shared = answers < sum(len(set(row)) for row in block.T.tolist()) - rows / 2
    if answers <= rows or (answers <= _FEW_ANSWERS and are_shared):
        return 1  # Where all items share a few answers, a site may well keep to one of them.
    cells = _profiles(body, columns)
    alike, pairs = [], []
    for lines in cells, cells.transpose(1, 0, 2):
        filled = lines.any(axis=2).sum(axis=1)
        alike.append(float((_likeness(lines) ** _SHARPNESS).sum()) / 2)
        pairs.append(float(filled @ (filled - 1)) / 2)
    if not min(pairs):
        return 1
    # Each side is granted one alike pair, so that a few decide nothing.
    granted = 1 / min(pairs)
    return (alike[0] / pairs[0] + granted) / (alike[1] / pairs[1] + granted)


def strangers(body: Sheet, columns: list[int]) -> Bools:
    """Return which columns are far less like the rest of their rows than the others are."""
    cells = _profiles(body, columns)
    filled = cells.any(axis=2).sum(axis=0)
    nearest = _likeness(cells).max(axis=2).sum(axis=0) / filled.clip(1)
    return np.asarray(nearest < _STRANGE * np.sort(nearest)[len(nearest) // 2])
