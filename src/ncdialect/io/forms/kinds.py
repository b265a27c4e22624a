"""Settle what a file's forms are: IPA, X-SAMPA or codes, words or sentences, or none at all."""

import re
from collections import Counter
from collections.abc import Set
from functools import lru_cache
from itertools import compress

import numpy as np

from ncdialect._util.arrays import Bools, Ints, sorted_set
from ncdialect._util.numerals import QUANTITY
from ncdialect.errors import Question, listed, warn
from ncdialect.io.atlases.contents import IPA_LETTER, lacks_phonetics, phonetic_share
from ncdialect.io.forms.draft import END, Draft
from ncdialect.io.missing import ABBREVIATIONS, CAPITALS, FILLERS, MARKS, NO_VALUES, PLACEHOLDERS
from ncdialect.io.options import IGNORE, option
from ncdialect.phonetics.spellings import normalise
from ncdialect.phonetics.symbols import base_letters, kind_of
from ncdialect.phonetics.xsampa import looks_like_xsampa

IPA, XSAMPA, CODES = "ipa", "xsampa", "codes"
"""What a rule may be for. Codes are categories that were recognised as numbers."""

_SAMPLE = 400
_NUMBERS = re.compile(rf"{QUANTITY}[a-z]?(?: ?[,;/~|+] ?{QUANTITY}[a-z]?)*")
_PLUS = re.compile(r"\W*\+\W*")
_IN_CODE_PAGES = re.compile("[¹ɑɡ˘-˝]")  # These outlast a loss of the other IPA letters.
_LOST_LETTER = re.compile(r"[?\ufffd]+[^\W\d]")
_BRACKETED = re.compile(r" \([^()\0]*\)|(?<![,;/~]) \[[^\[\]\0]*\]|[（【][^）】\0]*[）】]")
_NO_FORMS = NO_VALUES | {"Ø", "∅"}
_FEW = 0.05
_CATEGORIES = "all are categories", {"notation": "categorical"}
_MANY_ITEMS, _SHORT_WORD = 3, 3


def notation_of(draft: Draft, is_strict: bool) -> str:
    """Name the notation of forms for which none was given. Strictly, refuse what is no speech."""
    forms = _bare_forms(draft.sample(_SAMPLE))
    if is_strict and "+" in draft.alphabet:
        is_sign = draft.which(_PLUS.fullmatch)
        if not forms or is_sign.take(draft.form).mean() > _FEW:
            signs = listed(compress(draft.forms, is_sign) if forms else draft.forms, 3)
            raise Question(
                f"{draft.name} holds bare signs, such as {signs}.",
                [_CATEGORIES, ("signs stand for no form", {"notation": IPA})],
            )
    numbers = list(filter(_NUMBERS.fullmatch, forms)) if re.search("[0-9]", draft.alphabet) else []
    if len(numbers) >= 0.9 * len(forms) > 0:
        _refuse_measurements(draft)
        return "categorical"
    is_xsampa = "".join(forms).isascii() and looks_like_xsampa(_bare_forms(draft.forms))
    is_intact = IPA_LETTER.search(_IN_CODE_PAGES.sub("", draft.alphabet))
    if is_strict and {"?", "\ufffd"} & set(draft.alphabet) and not is_intact:
        _refuse_lost_letters(draft, forms, is_xsampa)
    if is_xsampa:
        warn(
            f"{draft.name}: the forms look like X-SAMPA, and were read so. Confirm it with "
            f"{option('notation', 'xsampa')}, or pass {option('notation', 'ipa')}."
        )
        return "xsampa"
    if is_strict and len(set(numbers)) > 2 and 2 * len(numbers) > len(forms):
        raise Question(
            f"{draft.name}: most forms are numbers, such as {listed(dict.fromkeys(numbers), 3)}, "
            "and others are not.",
            [_CATEGORIES, ("the numbers are tones, or stand for no form", {"notation": IPA})],
        )
    return "ipa"


def _bare_forms(cells: list[str]) -> list[str]:
    """Notes, brackets and marks for no form say nothing of the notation."""
    text = END.join(["", *cells, ""])
    if any(map(text.__contains__, "([（【⟨")):
        text = _BRACKETED.sub("", text).replace("⟨", "").replace("⟩", "")
    forms = MARKS.sub("", text).split(END)
    return [form for form in forms if form not in _NO_FORMS]


def _refuse_measurements(draft: Draft) -> None:
    """Within an item, codes come again and measurements do not."""
    is_number = draft.which(_NUMBERS.fullmatch).take(draft.form)
    item, form = draft.item[is_number].astype(np.int64), draft.form[is_number]
    pairs, times = np.unique(item * len(draft.forms) + form, return_counts=True)
    per_item = len(pairs) / len(np.unique(item))
    is_short = max(len(draft.forms[own]) for own in np.unique(form).tolist()) == 1
    is_mostly_single = np.count_nonzero(times == 1) > 0.6 * len(form) and not is_short
    if is_mostly_single or (per_item > 40 and len(pairs) > 0.1 * len(form)):
        raise Question(
            f"{draft.name} holds measurements, such as {listed(draft.sample(3, is_number))}: "
            "within an item, its numbers mostly differ. Compression compares sounds or "
            "categories, and cannot tell near numbers from far.",
            [("they are no measurements, but codes", _CATEGORIES[1])],
        )


def _refuse_lost_letters(draft: Draft, forms: list[str], is_xsampa: bool) -> None:
    damaged = list(filter(_LOST_LETTER.search, forms))
    # Braces and underscores survive such a loss, but only X-SAMPA has capitals for its sounds.
    if is_xsampa and 5 * sum(bool(re.search(r"@|.[A-Z]", form)) for form in forms) > len(damaged):
        return
    if len(damaged) >= max(_FEW * len(forms), 2):
        raise Question(
            f"{draft.name} seems to have lost its IPA letters on saving: forms such as "
            f"{listed(dict.fromkeys(damaged), 3)} have a question mark in their place. Save the "
            'original again as UTF-8 (in Excel, "CSV UTF-8"), or read the workbook itself.',
            [
                ("nothing was lost, and ? is X-SAMPA's glottal stop", {"notation": XSAMPA}),
                ("nothing was lost, and ? is a letter of the spelling", {"notation": IPA}),
            ],
        )


@lru_cache(4096)
def is_one_sound(token: str) -> bool:
    """Tell whether a piece between spaces could be a segment, such as `tʃʰ`, `ai` or `⁵¹`."""
    letters = base_letters(normalise(token)).replace("⁻", "")
    kinds = Counter(kind_of(letter).name for letter in letters)
    return len(kinds) == 1 and kinds["CONSONANT"] <= 2 and kinds["VOWEL"] <= 3


def sentence_items(draft: Draft) -> Bools:
    """Return which items ask for a sentence. A short phrase is one only where most items are."""
    count = len(draft.entries.items)
    are_sentences, are_phrases = np.zeros((2, count), bool)
    if " " not in draft.alphabet and "。" not in draft.alphabet:
        return are_sentences
    rows = np.bincount(draft.item, minlength=count)
    spaces = np.bincount(draft.item, draft.count(" ").take(draft.form), count)
    order, starts = np.argsort(draft.item, kind="stable"), np.cumsum(rows) - rows
    for item in np.flatnonzero(spaces > 0.9 * rows).tolist():
        own = draft.form[order[starts[item] : starts[item] + rows[item] : rows[item] // 12 + 1]]
        forms = [_BRACKETED.sub("", draft.forms[form]) for form in own.tolist()]
        phrases = list(map(_words_per_phrase, forms))
        longest, total = (sorted(map(measure, phrases))[len(forms) // 3] for measure in (max, sum))
        ends_in_stop = 2 * sum(form.endswith((".", "!", "?")) for form in forms) > len(forms)
        are_sentences[item] = longest >= 2 if ends_in_stop else longest >= 3 and total >= 6
        are_phrases[item] = longest >= 4
    are_sentences |= 2 * np.bincount(draft.item, draft.count("。").take(draft.form), count) > rows
    is_most = 2 * (are_sentences | are_phrases).sum() > np.count_nonzero(rows)
    return np.ones(count, bool) if is_most else are_sentences


def _words_per_phrase(form: str) -> list[int]:
    """Count the words between punctuation marks. Sounds with spaces between them are none."""
    phrases = [phrase.strip("[] ").split() for phrase in re.split(r"[,;/~|\n]", form)]
    is_spaced = sum(map(is_one_sound, form.split())) > 0.7 * len(form.split())
    return [0] if is_spaced else list(map(len, phrases))


def without_unsegmented_spellings(draft: Draft) -> Draft:
    """Keep forms in ordinary spelling from being measured against the segments of other rows."""
    is_segmented = draft.is_segmented.take(draft.form)
    if is_segmented.all() or not is_segmented.any():
        return draft
    own = np.unique(draft.form[is_segmented])
    own = own[:: len(own) // _SAMPLE + 1].tolist()
    forms, given = ([texts[form] for form in own] for texts in (draft.forms, draft.given))
    bare = draft.sample(_SAMPLE, ~is_segmented)
    differing = sum(_letters(f) != _letters(g) for f, g in zip(forms, given, strict=True))
    if differing <= 0.25 * len(own) and not lacks_phonetics(bare, phonetic_share(given)):
        return draft
    count = np.count_nonzero(~is_segmented)
    fault = (
        f"{draft.name}: {count:,} of {len(draft):,} forms, such as {bare[0]!r}, have no segments, "
        f"and are not written as the segments of the others are ({given[0]!r})."
    )
    if count <= _FEW * len(draft):
        warn(f"{fault} They were left out.")
        return draft.rows(is_segmented)
    header = {role: name for name, role in draft.entries.columns.items()}
    meanings = {"form": "only the rows with segments count", "segments": "the spellings count"}
    raise Question(
        fault,
        [(own, {"columns": {IGNORE: header.get(role, role)}}) for role, own in meanings.items()],
    )


def _letters(text: str) -> list[str]:
    return list(filter(str.isalpha, base_letters(normalise(text.lower()))))


def placeholders_in(draft: Draft, kind: str) -> set[str]:
    """Return the texts that cannot be forms of this table."""
    known = (NO_VALUES | ABBREVIATIONS).intersection(draft.forms)
    found = set(MARKS.findall(draft.joined)) | (known & PLACEHOLDERS)
    if kind == CODES:  # Among numbers, -1 may be a code, and nan is none.
        return {text for text in found if not text[-1].isdigit()} | known
    if kind != XSAMPA:
        found |= known & CAPITALS
        found |= {t for t in known & ABBREVIATIONS if not _could_be_a_form(draft, t, known)}
    if draft.is_segmented.any():
        found |= NO_VALUES.intersection(draft.given) - known - {""}
    return found


def _could_be_a_form(draft: Draft, text: str, others: Set[str]) -> bool:
    """Tell whether NA or the like is written as the table's forms are, or is like its item's."""
    capitals = re.compile(r"\w[A-Z]" if text.isupper() else "^[A-Z]")
    forms = [form for form in draft.sample(_SAMPLE) if form not in others]
    if sum(map(bool, map(capitals.search, forms))) > 0.05 * len(forms):
        return True
    form, spread = draft.forms.index(text), _items_per_form(draft)
    return spread[form] < _MANY_ITEMS and not _is_a_stranger(draft, form, spread)


def ask_about_fillers(draft: Draft, placeholders: Set[str]) -> None:
    """Ask if a text fills the cells of many items, as a word does not.

    Any text is suspect if it has three times the items of the fourth most widespread. So is a word
    scattered over a tenth of all items that mostly resembles none of their forms. Of a usual
    filler, either is enough.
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
    usual = set(FILLERS.findall(END.join(["", *(draft.forms[f] for f in common), ""])))
    for form in common:
        is_wide = spread[form] >= 0.1 * n_items
        if draft.forms[form] in usual:
            is_suspect[form] |= is_wide or _is_a_stranger(draft, form, spread)
        elif is_wide and spread[form] > _MANY_ITEMS and draft.lengths[form] > _SHORT_WORD:
            # A word with several meanings has the same ones at each site that uses it.
            sites = draft.site[draft.form == form]
            is_scattered = 2 * len(sites) < len(np.unique(sites)) * spread[form]
            is_suspect[form] |= is_scattered and _is_a_stranger(draft, form, spread)
    suspects = sorted(np.flatnonzero(is_suspect).tolist(), key=lambda form: -spread[form])
    if not suspects:
        return
    texts = list(dict.fromkeys(draft.forms[form] for form in suspects))

    def answer(gaps: list[str]) -> tuple[str, dict[str, list[str]]]:
        meaning = f"{listed(gaps)} means no form" if gaps else "it is speech"
        return meaning, {"missing": [*gaps, *sorted(placeholders)] or [""]}

    signs = [text for text in texts if not any(c.isalnum() or c == "∅" for c in text)]
    answers = [answer(texts), answer(signs)] if signs != texts else [answer(texts)]
    is_strange = len(texts[0]) > 2 and _is_a_stranger(draft, suspects[0], spread)
    are_short = np.median(draft.lengths.take(draft.form)) <= 2  # Endings, or single sounds.
    if are_short or not (is_strange or texts[0] in usual):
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
    count = len(draft.entries.items)
    pairs = sorted_set(draft.form.astype(np.int64) * count + draft.item)
    return np.bincount(pairs // count, minlength=len(draft.forms))


def _is_a_stranger(draft: Draft, form: int, spread: Ints) -> bool:
    """Tell whether, in most of a form's items, the item's own forms begin with other letters."""
    is_own, initial = draft.form == form, draft.forms[form][0]
    is_other = ~is_own & (spread <= _MANY_ITEMS).take(draft.form)  # One filler hides no other.
    is_alike = np.isin(draft.initials, list(map(ord, initial.lower() + initial.upper())))
    items = np.intersect1d(draft.item[is_own], draft.item[is_other])
    at_home = np.isin(items, draft.item[is_alike.take(draft.form) & is_other])
    return bool(2 * at_home.sum() < len(items))
