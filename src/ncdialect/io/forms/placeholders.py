"""Drop what only stands for a missing form, and ask about what could be either."""

import re
from collections.abc import Set

import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.errors import Question, listed
from ncdialect.io import missing
from ncdialect.io.forms.draft import END, Draft
from ncdialect.io.forms.kinds import CODES, XSAMPA

_MANY_ITEMS = 3
_SAMPLE = 400


def placeholders_in(draft: Draft, kind: str) -> set[str]:
    """Return the texts that cannot be forms of this table."""
    known = (missing.NO_VALUES | missing.ABBREVIATIONS).intersection(draft.forms)
    found = set(missing.MARKS.findall(draft.joined)) | (known & missing.PLACEHOLDERS)
    if kind == CODES:  # Among numbers, -1 may be a code, and nan is none.
        return {text for text in found if not text[-1].isdigit()} | known
    if kind != XSAMPA:
        found |= known & missing.CAPITALS
        found |= {t for t in known & missing.ABBREVIATIONS if not _could_be_a_form(draft, t, known)}
    if draft.is_segmented.any():
        found |= missing.NO_VALUES.intersection(draft.given) - known - {""}
    return found


def _could_be_a_form(draft: Draft, text: str, others: Set[str]) -> bool:
    """Tell whether NA or the like is written as the table's forms are, or is like its item's."""
    capitals = re.compile(r"\w[A-Z]" if text.isupper() else "^[A-Z]")
    forms = [form for form in draft.sample(_SAMPLE) if form not in others]
    if sum(map(bool, map(capitals.search, forms))) > 0.05 * len(forms):
        return True
    form = draft.forms.index(text)
    return _items_per_form(draft)[form] < _MANY_ITEMS and not _is_a_stranger(draft, form)


def ask_about_fillers(draft: Draft, placeholders: Set[str]) -> None:
    """Ask if a text fills the cells of many items, as a word does not.

    Any text is suspect if it has three times the items of the fourth most widespread. A usual
    filler is already if it has a tenth of all items, or mostly resembles none of their forms.
    """
    spread, n_items = _items_per_form(draft), len(draft.entries.items)
    widest = np.sort(spread)[::-1][:4]
    if len(widest) < 2 or widest[0] < _MANY_ITEMS:
        return
    is_shared = spread > n_items / 3
    if is_shared.sum() > 1 and is_shared.take(draft.form).mean() > 0.75:
        return  # A few answers that fill the table are categories.
    is_suspect = spread >= max(3 * widest[-1], _MANY_ITEMS + 1, 0.05 * n_items)
    common = np.flatnonzero(spread >= _MANY_ITEMS).tolist()
    usual = set(missing.FILLERS.findall(END.join(["", *(draft.forms[f] for f in common), ""])))
    for form in (form for form in common if draft.forms[form] in usual):
        is_suspect[form] |= spread[form] >= 0.1 * n_items or _is_a_stranger(draft, form)
    suspects = sorted(np.flatnonzero(is_suspect).tolist(), key=lambda form: -spread[form])
    if not suspects:
        return
    texts = list(dict.fromkeys(draft.forms[form] for form in suspects))

    def answer(gaps: list[str]) -> tuple[str, dict[str, list[str]]]:
        meaning = f"{listed(gaps)} means no form" if gaps else "it is speech"
        return meaning, {"missing": [*gaps, *sorted(placeholders)] or [""]}

    signs = [text for text in texts if not any(c.isalnum() or c == "∅" for c in text)]
    answers = [answer(texts), answer(signs)] if signs != texts else [answer(texts)]
    is_short = len(texts[0]) <= 2 and texts[0] not in usual
    if is_short or np.median(draft.lengths.take(draft.form)) <= 2:  # Endings, or single sounds.
        answers.reverse()
    if len(texts) > 1 and texts[:1] != signs:
        answers.append(answer(texts[:1]))
    cells = np.count_nonzero(draft.form == suspects[0])
    others = f" So it is with {listed(texts[1:])}." * (len(texts) > 1)
    raise Question(
        f"{draft.name}: {texts[0]!r} fills {cells:,} cells, in {spread[suspects[0]]} of {n_items} "
        f"items, and may stand for a missing form.{others}",
        answers,
    )


def _items_per_form(draft: Draft) -> Ints:
    """Count the items of each form. Most have one, and only the other rows need sorting."""
    count = len(draft.forms)
    one_item = np.zeros(count, draft.item.dtype)
    one_item[draft.form] = draft.item
    rows = np.flatnonzero(one_item.take(draft.form) != draft.item)
    pairs = np.unique(draft.item[rows].astype(np.int64) * count + draft.form[rows])
    return 1 + np.bincount(pairs % max(count, 1), minlength=count)


def _is_a_stranger(draft: Draft, form: int) -> bool:
    """Tell whether, in most of a form's items, the other forms all begin with other letters."""
    is_own, initial = draft.form == form, draft.forms[form][0]
    is_alike = np.isin(draft.initials, list(map(ord, initial.lower() + initial.upper())))
    items = np.intersect1d(draft.item[is_own], draft.item[~is_own])
    at_home = np.isin(items, draft.item[is_alike.take(draft.form) & ~is_own])
    return bool(2 * at_home.sum() < len(items))
