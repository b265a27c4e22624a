"""The forms of one item resemble each other, which shows the way that a table runs."""

import numpy as np

from ncdialect._util.arrays import Bools, Floats
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.tables.sheet import Sheet

BLOCK = 30
"""So many rows and columns show what a table is like."""

_LETTERS = 10  # This much of a form is compared.
_SLOTS = 251
_SHARPNESS = 4  # Only near matches count, as a site's unrelated words share its common letters.
_FEW_ANSWERS = 10
_STRANGE = 0.55
_NO_LETTERS = str.maketrans("", "", "[]/ˈˌ'\"ː:-–—? ")


def _profiles(body: Sheet, columns: list[int]) -> Floats:
    """Return a unit vector for each cell of the first rows (rows × columns × slots).

    It marks the cell's letters and pairs of letters, so that the product of two is 1 for equal
    cells and about 0 for unrelated ones. A number is compared whole.
    """
    block = body.codes[columns, :BLOCK].T
    used, place = np.unique(block.ravel(), return_inverse=True)
    texts = [
        "" if text in NO_VALUES else text.partition(" (")[0].translate(_NO_LETTERS)
        for text in body.decoded(used)
    ]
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
    """Return how many times as much the cells of a row are alike as those of a column."""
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
