"""What each mark in a cell means. `RULES`, at the end, lists the rules in the order they apply."""

import re
from collections.abc import Callable
from functools import cache

import attrs
import numpy as np

from ncdialect._util.arrays import Bools
from ncdialect._util.labels import INVISIBLE, visible
from ncdialect.io.atlases.contents import IPA_LETTER
from ncdialect.io.forms.draft import BREAK, END, Draft, Edit
from ncdialect.io.forms.kinds import (
    CODES,
    IPA,
    XSAMPA,
    is_one_sound,
    notation_of,
    sentence_items,
    without_unsegmented_spellings,
)
from ncdialect.io.forms.placeholders import warn_of_placeholders, without_missing, without_texts
from ncdialect.io.options import LONG, VARIANT_SEPARATOR, Options
from ncdialect.phonetics.notation import Notation
from ncdialect.phonetics.spellings import LOOKALIKES, with_latin_letters
from ncdialect.phonetics.symbols import VOWELS
from ncdialect.phonetics.xsampa import xsampa_to_ipa

_APOSTROPHES = "'’‘´ʹ′"
_LONG_FORM = 25

_BRACKETS = r"\((?:[^()\0]|\([^()\0]*\))*\)|\[[^\[\]\0]*\]"
_NOTE = re.compile(
    rf"(?<![\0\s,;~|])(?<!\s/)(?:[ \xa0]++(?:{_BRACKETS}|‘[^‘’\0]*’|“[^“”\0]*”)"
    r"| *+[（【][^）】\0]*[）】])+(?= *[\0,;，；\n]| +[~/|]|/)"
)
_GLOSSED = re.compile(r"(?<=\0)([^\0\[\]/,;]+) (\[[^\[\]\0]+\]|/[^/\s\0][^/\0]*/)(?=\0)")
_ENCLOSED = re.compile(
    r"(?<![^\0\s,;~|/])(?:\[([^\[\]\0]+)\]|[⟨<]([^⟨⟩<>\0]+)[⟩>]|/(?=\S)([^/\0]*[^/\s\0])/)(?![^\0\s,;~|/])"
)
_WHOLLY_ENCLOSED = re.compile(r"(?<=\0)(?:\[([^\[\]\0]+)\]|/(?=\S)([^/\0]*[^/\s\0])/)(?=\0)")
_OPTIONAL = re.compile(r"\(([^()\0,;/]+)\)|\[([^\[\]\0,;/]+)\]")
_SPACED_SLASH = re.compile(r"/(?<![^\0\s]/)(?![^\0\s])")
_SEPARATORS = re.compile(rf"({_BRACKETS})|[,;\n，；]")
_SPACED_MARK = re.compile(r" [~|] ")
_DOUBT = re.compile(r"\s*\(\?+\)|\s\?+(?=\0)|(?<=\0)\?+\s")


@attrs.frozen
class MarkRule:
    """One meaning of some marks.

    `signs` matches a character without which the rule has nothing to do. A rule spares sentences
    and the forms whose segments the file gives, unless it is for them. One that parts variants
    yields to a separator that the user names.
    """

    meaning: str
    signs: str
    edit: Callable[[Draft, Notation], Edit | None]
    notations: tuple[str, ...] = (IPA, XSAMPA)
    for_sentences: bool = False
    for_segmented: bool = False
    parts_variants: bool = False


def interpreted(draft: Draft, options: Options) -> tuple[Draft, Notation]:
    """Settle the notation, and then give each mark its meaning."""
    implied = draft.entries.notation
    stated = options.notation or (Notation(implied) if implied else None)
    draft = without_texts(draft, set(options.missing or ()))
    if options.verbatim or (stated and stated.name == "categorical"):
        notation = stated or Notation(IPA if options.is_exact else notation_of(draft, False))
        return _as_typed(draft, options), notation
    draft = _applied(draft, _INVISIBLE, Notation(), None)
    notation = stated or Notation(notation_of(draft, is_strict=True))
    kind = CODES if notation.name == "categorical" else notation.name

    def heard(draft: Draft) -> Draft:
        if options.missing is None:
            return without_missing(draft, kind, is_stated=stated is not None)
        return without_texts(draft, set(options.missing))

    whole = heard(draft)
    draft = _parted_at(whole, options.separator)
    are_sentences = cache(lambda: sentence_items(whole))
    for rule in RULES:
        if kind in rule.notations and not (rule.parts_variants and options.separator is not None):
            draft = _applied(draft, rule, notation, are_sentences)
    # One of several variants may be a dash, too.
    return without_unsegmented_spellings(draft if draft is whole else heard(draft)), notation


def _as_typed(draft: Draft, options: Options) -> Draft:
    """Categories and verbatim forms are only parted, where a cell is how a table gives several."""
    is_whole = draft.entries.notation or (options.verbatim and draft.entries.layout == LONG)
    if options.separator is None and not is_whole:
        draft = _applied(draft, _SLASHES, Notation(), None)
    draft = without_texts(_parted_at(draft, options.separator), set(options.missing or ()))
    if options.missing is None and not (options.verbatim or draft.entries.notation):
        warn_of_placeholders(draft)
    return draft


def _applied(
    draft: Draft, rule: MarkRule, notation: Notation, are_sentences: Callable[[], Bools] | None
) -> Draft:
    # A mark that the user's profile speaks of has its meaning already.
    profile = "".join([*notation.multigraphs, *notation.ignore, *dict(notation.replacements)])
    if not rule.for_segmented and draft.is_segmented.all():
        return draft
    signs = set(re.findall(rule.signs, draft.alphabet))
    if not signs or (signs & set(profile) and rule is not _SLASHES):
        return draft
    spared = are_sentences if not rule.for_sentences else None
    # Finding sentences takes longer than a scan of words, and less long than one of sentences.
    if spared and len(draft.joined) > _LONG_FORM * len(draft.forms) and spared().all():
        return draft
    edit = rule.edit(draft, notation)
    if edit is None or not draft.is_changed_by(edit):
        return draft
    allowed = np.ones(len(draft), bool) if rule.for_segmented else _bare(draft)
    return draft.edited(edit, rule.meaning, allowed & ~spared()[draft.item] if spared else allowed)


def _parted_at(draft: Draft, separator: str | None) -> Draft:
    if not separator:
        return draft
    forms = draft.joined.replace(separator, BREAK).split(END)[1:-1]
    return draft.edited(Edit(forms), _PARTED, _bare(draft))


def _bare(draft: Draft) -> Bools:
    return ~draft.is_segmented.take(draft.form)


def _visible(draft: Draft, _: Notation) -> Edit:
    forms, given = list(draft.forms), list(draft.given)
    for own in np.flatnonzero(draft.count(INVISIBLE)).tolist():
        forms[own], given[own] = visible(forms[own]), visible(given[own])
    return Edit(forms, given=given)


def _transcriptions_alone(draft: Draft, _: Notation) -> Edit | None:
    """In `Haus [haʊs]`, the brackets hold the form and are no note."""
    pairs = _GLOSSED.findall(draft.joined)
    outside, inside = (
        sum(bool(IPA_LETTER.search(pair[side])) for pair in pairs) for side in (0, 1)
    )
    return (
        Edit(draft.replaced(_GLOSSED, r"\2")) if inside > len(pairs) / 4 and not outside else None
    )


def _without_notes(draft: Draft, _: Notation) -> Edit:
    def without(note: re.Match[str]) -> str:
        # After a form in square brackets, another one is a variant.
        is_variant = note.string[note.start() - 1] == "]" and note[0].lstrip()[0] == "["
        return note[0].replace(" [", " / [") if is_variant else ""

    return Edit(draft.replaced(_NOTE, without))


def _inside(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _unwrapped(draft: Draft, _: Notation) -> Edit:
    return Edit(draft.replaced(_ENCLOSED, _inside))


def _unwrapped_sentences(draft: Draft, _: Notation) -> Edit | None:
    """A sentence in brackets may be an aside, unless its site has them round most forms."""
    forms = draft.replaced(_WHOLLY_ENCLOSED, _inside)
    if forms is draft.forms:
        return None
    is_enclosed = np.array(list(map(len, forms))) < draft.lengths
    return Edit(forms, _mostly(draft, is_enclosed, 0.5))


def _mostly(draft: Draft, forms: Bools, share: float) -> Bools:
    """Mark the rows of each site at which over a share of the rows have one of some forms."""
    return (draft.per_site(forms) > share * draft.per_site(np.ones_like(forms))).take(draft.site)


def _parted_at_slashes(draft: Draft, _: Notation) -> Edit:
    text = draft.joined.replace(VARIANT_SEPARATOR, BREAK)
    if "/" in text:  # A no-break space beside it, or no variant beyond it.
        text = _SPACED_SLASH.sub(
            lambda m: "/" if m.string[m.start() - 1 : m.end() + 1] == "\0/\0" else BREAK, text
        )
    return Edit(text.split(END)[1:-1])


def _parted_at_punctuation(draft: Draft, _: Notation) -> Edit:
    return Edit(draft.replaced(_SEPARATORS, lambda match: match[1] or BREAK))


def _parted_at_spaced_marks(draft: Draft, _: Notation) -> Edit:
    return Edit(draft.replaced(_SPACED_MARK, BREAK))


def _parted_at_bare_marks(draft: Draft, notation: Notation) -> Edit | None:
    """With no spaces round it, a mark parts variants if the parts are forms elsewhere.

    A slash is no sound, so it also does between any parts that are longer than a letter.
    """
    forms = draft.forms
    for mark in filter(draft.alphabet.__contains__, "/" if notation.name == XSAMPA else "/~|"):
        between = re.compile(rf"({_BRACKETS}|_/)|(?<=[^\0\s]){re.escape(mark)}(?=[^\0\s])")
        parted = {f: between.sub(lambda m: m[1] or BREAK, f) for f in forms if mark in f}
        parts = [part for form in parted.values() if BREAK in form for part in form.split(BREAK)]
        are_words = mark == "/" and sum(len(part) > 1 for part in parts) >= 0.8 * len(parts)
        known = [part for part in set(parts).intersection(draft.forms) if len(part) > 1]
        if are_words or len(known) >= 0.4 * len(set(parts)):
            forms = [parted.get(form, form) for form in forms]
    return Edit(forms)


def _parted_codes(draft: Draft, _: Notation) -> Edit:
    return Edit(draft.replaced(re.compile(r"[,;/~|\n]"), BREAK))


def _whole_codes(draft: Draft, _: Notation) -> Edit:
    return Edit(draft.replaced(re.compile(r"(?<=\d)[.,]0(?=\0)"), ""))


def _without_doubt(draft: Draft, _: Notation) -> Edit:
    """Where the glottal stop has its own letter, a question mark at a form's end is none either."""
    is_no_sound = "ʔ" in draft.alphabet and not re.search(r"\w\?+\w", draft.joined)
    ends = r"|\?+(?=\0)|(?<=\0)\?+" * is_no_sound
    return Edit(draft.replaced(re.compile(_DOUBT.pattern + ends), ""))


def _without_brackets(draft: Draft, _: Notation) -> Edit:
    return Edit(draft.replaced(_OPTIONAL, _inside))


def _in_latin_letters(draft: Draft, _: Notation) -> Edit | None:
    """Respell the forms that have no more real Cyrillic or Greek than Latin, at Latin sites."""
    letters = list(filter(str.isalpha, draft.alphabet))
    foreign = [c for c in letters if "\u0370" <= c <= "\u052f" and c not in "θβχ"]
    lookalikes = [c for c in foreign if with_latin_letters(c) != c]
    real = draft.count(set(foreign) - set(lookalikes))
    latin = draft.count(c for c in letters if c < "\u02b0")
    is_latin_site = draft.per_site(latin) > np.maximum(
        10 * draft.per_site(real), draft.per_site(draft.count(foreign)) / 2
    )
    forms, given = list(draft.forms), list(draft.given)
    for own in np.flatnonzero((draft.count(lookalikes) > 0) & (real <= latin)).tolist():
        forms[own], given[own] = with_latin_letters(forms[own]), with_latin_letters(given[own])
    return Edit(forms, is_latin_site.take(draft.site), given)


def _with_small_initials(draft: Draft, _: Notation) -> Edit | None:
    if draft.lengths.max() == 1:  # Single letters are labels, and A is not a.
        return None
    capitals = filter(str.isupper, draft.alphabet)
    initials = {c for c in capitals if draft.joined.count(c) == draft.joined.count(END + c)}
    if not initials:
        return None
    return Edit(
        [
            f[0].lower() + f[1:] if f[0] in initials and not f[1:].isupper() else f
            for f in draft.forms
        ]
    )


def _segmented(draft: Draft, notation: Notation) -> Edit | None:
    """Where only some sites have the habit, their forms are joined and split like the others'."""
    spaces = draft.count(" ")
    likely = _mostly(draft, (spaces * 5 >= draft.lengths) | (draft.lengths == 1), 0.7)
    if not likely.any():
        return None

    def is_spaced(form: str) -> bool:
        in_ipa = _as_ipa(form) if notation.name == XSAMPA else form
        return all(map(is_one_sound, in_ipa.split()))

    where = likely & _mostly(draft, draft.which(is_spaced), 0.85)
    sounds = [[s for s in form.split() if s != "+"] for form in draft.forms]
    if where.all():
        return Edit(list(map("".join, sounds)), given=list(map(" ".join, sounds)))
    return Edit(["".join(" " if s in "_#" else s for s in own) for own in sounds], where)


def _as_ipa(form: str) -> str:
    try:
        return xsampa_to_ipa(form)
    except ValueError:
        return form


def _with_stress_marks(draft: Draft, _: Notation) -> Edit | None:
    """Stress comes once in a word, never at its end, and not only where another sound would."""
    marks, mark = draft.count(_APOSTROPHES), f"[{_APOSTROPHES}]"
    where = _mostly(draft, (marks > 0) & (draft.count("ˈ") == 0), 0.5)
    if not where.any():
        return None
    for other_use, share in (
        (rf"{mark}(?!\S)|{mark}{mark}?[^\s{_APOSTROPHES}]+{mark}", 0.1),  # palatalisation
        (rf"[ptkqcsʃxχɬʈʦʧčšб-джзк-нп-тф-щ]{mark}", 0.9),  # ejectives, and Cyrillic soft consonants
        (rf"(?:^|[{VOWELS}]){mark}[{VOWELS}]", 0.9),  # glottal stops
    ):
        is_other = draft.per_site(draft.which(re.compile(other_use).search))
        where &= (is_other <= share * draft.per_site(marks > 0)).take(draft.site)
    return Edit(draft.replaced(re.compile(mark), "ˈ"), where)


_PARTED = "Parted into variants"
_INVISIBLE = MarkRule(
    "Invisible characters dropped", f"[{INVISIBLE}]", _visible, for_segmented=True
)
_SLASHES = MarkRule(_PARTED, "/", _parted_at_slashes, for_sentences=True, parts_variants=True)
_LOOKALIKES = f"[{''.join(LOOKALIKES)}ёїӑӓӧӱӗӛάέόίύ]"

RULES = (
    MarkRule("Decimal zero dropped from a code", "[.,]", _whole_codes, (CODES,)),
    MarkRule(_PARTED, "[,;/~|\n]", _parted_codes, (CODES,), parts_variants=True),
    MarkRule("Spelling dropped before a transcription", r"[\[/]", _transcriptions_alone, (IPA,)),
    MarkRule("Notes in brackets dropped", r"[(\[‘“（【]", _without_notes),
    MarkRule("Enclosing brackets dropped", r"[\[/]", _unwrapped_sentences, for_sentences=True),
    MarkRule("Enclosing brackets dropped", r"[\[/⟨<]", _unwrapped),
    _SLASHES,
    MarkRule(_PARTED, "[,;\n，；]", _parted_at_punctuation, parts_variants=True),
    MarkRule(_PARTED, "[~|]", _parted_at_spaced_marks, parts_variants=True),
    MarkRule(_PARTED, "[/~|]", _parted_at_bare_marks, parts_variants=True),
    MarkRule("Marks of doubt dropped", r"\?", _without_doubt, (IPA,)),
    MarkRule("Brackets dropped, and their sounds kept", r"[(\[]", _without_brackets),
    MarkRule("Lookalike letters made Latin", _LOOKALIKES, _in_latin_letters, (IPA,), True, True),
    MarkRule("First capital lowered", "[A-ZÀ-ɏΆ-ΫЀ-ЯḀ-ỿⱠ-ⱿꜢ-ꟊ]", _with_small_initials, (IPA,)),
    MarkRule("Read as segmented", " ", _segmented),
    MarkRule("Apostrophe read as stress", f"[{_APOSTROPHES}]", _with_stress_marks, (IPA,)),
)
