"""Drop the forms that stand for a missing one, and keep the words that look like them."""

import re

import numpy as np

from ncdialect.errors import listed, warn
from ncdialect.io import missing
from ncdialect.io.forms.draft import Draft, Edit
from ncdialect.io.forms.kinds import (
    CODES,
    IPA,
    XSAMPA,
)
from ncdialect.io.options import LONG, option
from ncdialect.io.tables.numerals import QUANTITY as NUMBER

_MANY_ITEMS = 3
_TOO_FEW_TO_TELL = 30


def without_texts(draft: Draft, texts: set[str]) -> Draft:
    """Drop the forms that are one of some texts, and such texts in place of segments."""
    texts = texts - {""}
    if not texts or (texts.isdisjoint(draft.forms) and texts.isdisjoint(draft.given)):
        return draft
    forms = ["" if form in texts else form for form in draft.forms]
    given = ["" if own in texts else own for own in draft.given]
    return draft.edited(Edit(forms, given=given), "Missing")


def without_missing(draft: Draft, kind: str, is_stated: bool) -> Draft:
    """Drop the usual marks for no form. `is_stated` says that the user named the notation."""
    sure = missing.PLACEHOLDERS | missing.PHRASES
    doubtful = missing.WORDS | missing.ABBREVIATIONS | missing.CAPITALS
    found = (sure | doubtful).intersection(draft.forms)
    texts = {
        text for text in found if text in sure or kind == CODES or _means_missing(draft, text, kind)
    }
    if re.search(r"[-‐-―−_?.…*∅×=+#!\\]", draft.alphabet):
        texts.update(missing.PUNCTUATION.findall(draft.joined))
    if kind == IPA and not is_stated and re.search("[0-9]", draft.alphabet):
        texts.update(re.findall(rf"\0({NUMBER})(?=\0)", draft.joined))  # Such as 0 and -99.
    if kind != CODES and not texts and not draft.tidyings:
        texts = _filler(draft)
    if draft.is_segmented.any():
        texts |= missing.NO_VALUES.intersection(draft.given) - found - {""}
    return without_texts(draft, texts) if texts else draft


def _means_missing(draft: Draft, text: str, kind: str) -> bool:
    """A real word stands for few things, and other sites have words like it for those."""
    if text in missing.CAPITALS and kind != XSAMPA:
        return True
    is_text = draft.initials == ord(text[0])
    is_text[is_text] = [draft.forms[form] == text for form in np.flatnonzero(is_text).tolist()]
    items = np.unique(draft.item[is_text.take(draft.form)])
    is_word = text in missing.WORDS
    if is_word and len(items) < _MANY_ITEMS:
        return False
    begins_alike = np.isin(draft.initials, [ord(text[0].lower()), ord(text[0].upper())]) & ~is_text
    strange = len(np.setdiff1d(items, draft.item[begins_alike.take(draft.form)]))
    is_common = len(items) >= max(_MANY_ITEMS, 0.1 * len(draft.entries.items))
    if is_word or kind == XSAMPA:
        is_many = is_common or (strange >= _MANY_ITEMS and 2 * strange > len(items))
        # What writes nan for an empty cell leaves none.
        return is_many and not (text in ("nan", "null") and _has_empty_cells(draft))
    is_unclear = len(items) == 1 and len(draft) < _TOO_FEW_TO_TELL
    return len(items) >= _MANY_ITEMS or (strange > 0 and not is_unclear)


def _filler(draft: Draft) -> set[str]:
    """Find the one text, in any language, that stands for many items as no word does."""
    times = np.bincount(draft.form)
    if len(times) < _TOO_FEW_TO_TELL / 2 or 2 * times.max() > len(draft):
        return set()
    first = int(times.argmax())
    times[first] = 0
    second = int(times.argmax())
    most, next_most = (len(np.unique(draft.item[draft.form == form])) for form in (first, second))
    is_odd = most >= max(5, 0.3 * len(draft.entries.items), 4 * next_most)
    is_odd = is_odd and len(np.unique(draft.site[draft.form == first])) > 1
    return {draft.forms[first]} if is_odd and not _has_empty_cells(draft) else set()


def _has_empty_cells(draft: Draft) -> bool:
    entries = draft.entries
    if entries.layout == LONG:
        return not (
            entries.cell if entries.segments is None else entries.cell | entries.segments
        ).all()
    return len(entries.cell) < len(entries.sheet) * len(entries.items)


def warn_of_placeholders(draft: Draft) -> None:
    """A dash may be a category, so it is kept, but not in silence."""
    if found := (missing.PLACEHOLDERS | missing.CAPITALS).intersection(draft.forms):
        warn(
            f"{draft.name}: {listed(sorted(found))} was read as a category. If it marks a missing "
            f"one, pass {option('missing', min(found))}; "
            f"if not, {option('missing', '')} confirms it."
        )
