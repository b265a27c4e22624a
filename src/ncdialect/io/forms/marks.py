"""What each mark in a cell means. `RULES`, at the end, lists the rules in the order they apply."""

import html
import re
from collections.abc import Callable, Iterable
from functools import cache, partial

import attrs
import numpy as np

from ncdialect._util.arrays import Bools
from ncdialect._util.labels import INVISIBLE, visible
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.atlases.contents import IPA_LETTER
from ncdialect.io.forms.draft import BREAK, END, Draft, Edit
from ncdialect.io.forms.kinds import (
    CODES,
    IPA,
    XSAMPA,
    ask_about_fillers,
    is_one_sound,
    notation_of,
    placeholders_in,
    sentence_items,
    without_unsegmented_spellings,
)
from ncdialect.io.forms.respelling import apostrophes_as, in_latin_letters, with_small_initials
from ncdialect.io.missing import CAPITALS, PLACEHOLDERS
from ncdialect.io.options import LONG, Options, option
from ncdialect.phonetics.notation import Notation
from ncdialect.phonetics.spellings import LOOKALIKES, as_script
from ncdialect.phonetics.xsampa import xsampa_to_ipa

_Editor = Callable[[Draft], Edit | None]
_LONG_FORM = 25
_TONES = "0-9⁰¹²³⁴⁵˥-˩"

_COMMAS = ",;\n，；،؛"
_BRACKETS = r"\((?:[^()\0]|\([^()\0]*\))*\)|\[[^\[\]\0]*\]"
_NOTE = (
    rf"(?<![\0\s,;~|])(?<!\s/)(?:[ \xa0\u3000]++(?:{_BRACKETS}|‘[^‘’\0]*’|“[^“”\0]*”)"
    rf"| *+[（【][^）】\0]*[）】])+(?:\.(?=\0))?(?= *[\0{_COMMAS}]| +[~/|]|/)"
)
_GLOSSED = re.compile(r"(?<=\0)([^\0\[\]/,;]+) (\[[^\[\]\0]+\]|/[^/\s\0][^/\0]*/)(?=\0)")
_TRANSCRIBED = r"\[([^\[\]\0]+)\]|/(?=\S)([^/\0]*[^/\s\0])/"
_ENCLOSED = rf"(?<![^\0\s,;~|/])(?:{_TRANSCRIBED}|[⟨<]([^⟨⟩<>\0]+)[⟩>])(?![^\0\s,;~|/])"
_WHOLLY_ENCLOSED = re.compile(rf"(?<=\0)(?:{_TRANSCRIBED})(?=\0)")
_OPTIONAL = r"\(([^()\0,;/]+)\)|\[([^\[\]\0,;/]+)\]"
# A slash may have a no-break space beside it, or no variant beyond it.
_SPACED_SLASH = r"/(?<![^\0\s]/)(?![^\0\s])(?!(?<=\0/)\0)"
_SEPARATORS = rf"({_BRACKETS})|[{_COMMAS}]"
_DECIMAL_ZERO, _BETWEEN_CODES = r"(?<=\d)[.,]0(?=\0)", "[,;/~|\n]"
_TAGGED = re.compile(r"<(?P<name>[a-zA-Z]\w*)(?: [^<>\0]*)?>(?P<text>[^\0]{0,500}?)</(?P=name)>")
_DOUBT = r"\s*\(\?+\)|\s\?+(?=\0)|(?<=\0)\?+\s"


@attrs.frozen
class MarkRule:
    """One meaning of some marks.

    `signs` matches a character without which the rule has nothing to do. A rule spares sentences
    and the forms whose segments the file gives, unless it is for them. One that parts variants
    yields to a separator that the user names.
    """

    meaning: str
    signs: str
    edit: _Editor
    notations: tuple[str, ...] = (IPA, XSAMPA)
    for_sentences: bool = False
    for_segmented: bool = False


def interpreted(draft: Draft, options: Options) -> tuple[Draft, Notation]:
    """Settle the notation, and then give each mark its meaning."""
    implied = draft.entries.notation
    stated = options.notation or (Notation(implied) if implied else None)
    gaps = set(options.missing or ())
    draft = draft.without(gaps)
    if options.verbatim or (stated and stated.name == "categorical"):
        notation = stated or Notation(IPA if options.is_exact else notation_of(draft, False))
        return _as_typed(draft, options), notation
    if options.separator and "<" in options.separator:  # Such as <br>, which is markup too.
        draft = _parted_at(draft, options.separator)
    for rule in _BEFORE_THE_NOTATION:
        draft = _applied(draft, rule, stated or Notation(), None)
    notation = stated or Notation(notation_of(draft, is_strict=True))
    kind = CODES if notation.name == "categorical" else notation.name

    def heard(draft: Draft) -> Draft:
        gaps.update(placeholders_in(draft, kind) if options.missing is None else ())
        return draft.without(gaps)

    whole = heard(draft)
    draft = _parted_at(whole, options.separator)
    are_sentences = cache(lambda: sentence_items(whole))
    for rule in RULES:
        is_overruled = rule.meaning == _PARTED and options.separator is not None
        if kind in rule.notations and not is_overruled:
            draft = _applied(draft, rule, notation, are_sentences)
    draft = draft if draft is whole else heard(draft)  # One of several variants may be a dash.
    if options.missing is None and kind != CODES:
        ask_about_fillers(draft, gaps)
    return without_unsegmented_spellings(draft), notation


def _as_typed(draft: Draft, options: Options) -> Draft:
    """Only part categories and verbatim forms, where a cell is how a table gives several."""
    is_whole = draft.entries.notation or (options.verbatim and draft.entries.layout == LONG)
    if options.separator is None and not is_whole:
        draft = _applied(draft, _SLASHES, Notation(), None)
    draft = _parted_at(draft, options.separator).without(set(options.missing or ()))
    is_open = options.missing is None and not (options.verbatim or draft.entries.notation)
    if is_open and (found := (PLACEHOLDERS | CAPITALS).intersection(draft.forms)):
        warn(
            f"{draft.name}: {listed(sorted(found))} was read as a category. If it marks a missing "
            f"one, pass {option('missing', min(found))}; "
            f"if not, {option('missing', '')} confirms it."
        )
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
    edit = rule.edit(draft)
    if edit is None or not draft.changed_by(edit).any():
        return draft
    allowed = (~draft.is_segmented | rule.for_segmented).take(draft.form)
    return draft.edited(edit, rule.meaning, allowed & ~spared()[draft.item] if spared else allowed)


def _parted_at(draft: Draft, separator: str | None) -> Draft:
    if not separator:
        return draft
    forms = draft.joined.replace(separator, BREAK).split(END)[1:-1]
    return draft.edited(Edit(forms), _PARTED, ~draft.is_segmented.take(draft.form))


def _visible(draft: Draft) -> Edit:
    forms, given = list(draft.forms), list(draft.given)
    for own in np.flatnonzero(draft.count(INVISIBLE)).tolist():
        forms[own], given[own] = visible(forms[own]), visible(given[own])
    return Edit(forms, given)


def _without_markup(draft: Draft) -> Edit:
    """Drop the tags that are closed, as an infix such as `<um>` is not, and decode entities."""

    def content(tag: re.Match[str]) -> str:
        text = _TAGGED.sub(content, tag["text"])
        if tag["name"].lower() not in ("sup", "sub"):
            return text
        if (shifted := as_script(text, raised=tag["name"].lower() == "sup")) is None:
            cell = draft.locate(draft.which(lambda form: tag[0] in form).take(draft.form).argmax())
            raise InputError(f"{cell}: Unicode has no letter {tag[0]}. Type another sign for it.")
        return shifted

    def plain(texts: list[str]) -> list[str]:
        text = re.sub("(?i)<br ?/?>", "\n", _TAGGED.sub(content, END.join(texts)))
        return re.sub(r"&#?\w\w+;", lambda entity: html.unescape(entity[0]), text).split(END)

    return Edit(plain(draft.forms), plain(draft.given))


def _replacing(pattern: str, new: str | Callable[[re.Match[str]], str]) -> _Editor:
    return lambda draft: Edit(draft.replaced(re.compile(pattern), new))


def _transcriptions_alone(draft: Draft) -> Edit | None:
    """Keep what the brackets hold in `Haus [haʊs]`, where that is the form and no note."""
    pairs = _GLOSSED.findall(draft.joined)
    inside = sum(bool(IPA_LETTER.search(bracketed)) for _, bracketed in pairs)
    is_spelled = not any(IPA_LETTER.search(outside) for outside, _ in pairs)
    return Edit(draft.replaced(_GLOSSED, r"\2")) if inside > len(pairs) / 4 and is_spelled else None


def _without_note(note: re.Match[str]) -> str:
    """Drop a note. After a form in square brackets, another one is a variant."""
    is_variant = note.string[note.start() - 1] == "]" and note[0].lstrip()[0] == "["
    return note[0].replace(" [", " / [") if is_variant else ""


def _parted(match: re.Match[str]) -> str:
    return match[1] or BREAK


def _inside(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _unwrapped_sentences(draft: Draft) -> Edit | None:
    """Unwrap a sentence if a site has brackets round most forms. Otherwise it is an aside."""
    forms = draft.replaced(_WHOLLY_ENCLOSED, _inside)
    if forms is draft.forms:
        return None
    is_enclosed = np.array(list(map(len, forms))) < draft.lengths
    return Edit(_where(draft.used_at(_mostly(draft, is_enclosed, 0.5)), forms, draft.forms))


def _mostly(draft: Draft, forms: Bools, share: float) -> Bools:
    """Return the sites at which over a share of the rows have one of some forms."""
    return draft.per_site(forms) > share * draft.per_site(np.ones_like(forms))


def _where(mask: Bools, new: Iterable[str], old: Iterable[str]) -> list[str]:
    return [n if is_new else o for is_new, n, o in zip(mask.tolist(), new, old, strict=True)]


def _parted_at_bare_mark(mark: str, draft: Draft) -> Edit | None:
    """Part variants at a mark with no space before it, if the parts are forms elsewhere.

    A slash is no sound, so it also parts any that are longer than a letter. No variant begins with
    a tone, as in `jɐn²¹/³⁵`, or repeats the one before, as in `laki~laki`.
    """
    sign, space = re.escape(mark), " ?" * (mark != "~")  # A word may end in ~, typed for a nasal.
    whole = rf"{_BRACKETS}|_/|(?<=[^\W\d])[{_TONES}]+{sign}[{_TONES}]|\b(\w+){sign}\2\b"
    between = re.compile(rf"({whole})|(?<=[^\0\s]){sign}{space}(?=[^\0\s])")
    forms = [between.sub(_parted, form) if mark in form else form for form in draft.forms]
    parts = [part for form in forms if BREAK in form for part in form.split(BREAK)]
    are_words = mark in "/／" and sum(len(part) > 1 for part in parts) >= 0.8 * len(parts)
    known = [part for part in set(parts).intersection(draft.forms) if len(part) > 1]
    return Edit(forms) if are_words or len(known) >= 0.4 * len(set(parts)) else None


def _segmented(as_ipa: Callable[[str], str], draft: Draft) -> Edit | None:
    """Take spaced sounds for segments, or join them where other sites' forms have no spaces."""
    spaces = draft.count(" ")
    likely = _mostly(draft, (spaces * 5 >= draft.lengths) | (draft.lengths == 1), 0.7)
    if not likely.any():
        return None
    is_spaced = draft.which(lambda form: all(map(is_one_sound, as_ipa(form).split())))
    sites = likely & _mostly(draft, is_spaced, 0.85)
    sounds = [[s for s in form.split() if s != "+"] for form in draft.forms]
    if sites.take(draft.site).all():
        return Edit(list(map("".join, sounds)), given=list(map(" ".join, sounds)))
    joined = ("".join(" " if s in "_#" else s for s in own) for own in sounds)
    return Edit(_where(draft.used_at(sites), joined, draft.forms))


def _as_ipa(form: str) -> str:
    try:
        return xsampa_to_ipa(form)
    except ValueError:
        return form


_PARTED = "Parted into variants"
_UNWRAPPED = "Enclosing brackets dropped"
_SLASHES = MarkRule(_PARTED, "/", _replacing(_SPACED_SLASH, BREAK), for_sentences=True)
_LOOKALIKES = f"[{''.join(LOOKALIKES)}ёїӑӓӧӱӗӛάέόίύ]"
_CAPITALS = "[A-ZÀ-ɏΆ-ΫЀ-ЯḀ-ỿⱠ-ⱿꜢ-ꟊ]"

_BEFORE_THE_NOTATION = (
    MarkRule("Markup dropped", "[<&]", _without_markup, for_segmented=True),
    MarkRule("Invisible characters dropped", f"[{INVISIBLE}]", _visible, for_segmented=True),
)
RULES = (
    MarkRule("Decimal zero dropped from a code", "[.,]", _replacing(_DECIMAL_ZERO, ""), (CODES,)),
    MarkRule(_PARTED, _BETWEEN_CODES, _replacing(_BETWEEN_CODES, BREAK), (CODES,)),
    MarkRule("Spelling dropped before a transcription", r"[\[/]", _transcriptions_alone, (IPA,)),
    MarkRule("Notes in brackets dropped", r"[(\[‘“（【]", _replacing(_NOTE, _without_note)),
    MarkRule(_UNWRAPPED, r"[\[/]", _unwrapped_sentences, for_sentences=True),
    MarkRule(_UNWRAPPED, r"[\[/⟨<]", _replacing(_ENCLOSED, _inside)),
    _SLASHES,
    MarkRule(_PARTED, f"[{_COMMAS}]", _replacing(_SEPARATORS, _parted)),
    MarkRule(_PARTED, "[~|]", _replacing(" [~|] ", BREAK)),
    MarkRule(_PARTED, "/", partial(_parted_at_bare_mark, "/")),
    *(MarkRule(_PARTED, f"[{c}]", partial(_parted_at_bare_mark, c), (IPA,)) for c in "~|、／"),
    MarkRule("Marks of doubt dropped", r"\?", _replacing(_DOUBT, ""), (IPA,)),
    MarkRule("Brackets dropped, and their sounds kept", r"[(\[]", _replacing(_OPTIONAL, _inside)),
    MarkRule("Lookalike letters made Latin", _LOOKALIKES, in_latin_letters, (IPA,), True, True),
    MarkRule("First capital lowered", _CAPITALS, with_small_initials, (IPA,)),
    MarkRule("Read as segmented", " ", partial(_segmented, str), (IPA,)),
    MarkRule("Read as segmented", " ", partial(_segmented, _as_ipa), (XSAMPA,)),
    *(
        MarkRule(meaning, f"[{typed}]", partial(apostrophes_as, mark, typed), (IPA,))
        for mark, meaning in (("ʼ", "Apostrophe read as ʼ"), ("ˈ", "Apostrophe read as stress"))
        for typed in ("'", "‘’", "´", "ʹ", "′")
    ),
)
