"""The several ways in which one sound gets typed, and the one that stands for them all."""

import re
import unicodedata
from functools import lru_cache

from ncdialect.phonetics.symbols import TIE, TONE_DIGITS

LOOKALIKES = dict(
    zip(
        "аеорсухіјѕһԛԝкәӕԑєзфөӡ" "АВЕКМНОРСТХ" "αγεικνορυφϵϕ",
        "aeopcyxijshqwkəæɛɛɜɸɵʒ" "ABEKMHOPCTX" "ɑɣɛɩkvopʋɸɛɸ",
        strict=True,
    )
)  # fmt: skip
"""Cyrillic and Greek letters, with the Latin ones that they pass for. θ, β and χ are IPA."""

_CHARACTERS = {
    "g": "ɡ",
    ":": "ː",
    "ǝ": "ə",
    "ʦ": "t͡s",
    "ʣ": "d͡z",
    "ʧ": "t͡ʃ",
    "ʤ": "d͡ʒ",
    "ʨ": "t͡ɕ",
    "ʥ": "d͡ʑ",
    "ɚ": "ə˞",
    "ɝ": "ɜ˞",
    "\u035c": TIE,
    "\u030d": "\u0329",  # syllabic, written above a letter with a descender
    "\u00a0": " ",
    "’": "ʼ",
    **dict(zip("0123456789", TONE_DIGITS, strict=True)),
    **dict(zip("˩˨˧˦˥", TONE_DIGITS[1:6], strict=True)),
}
_EQUIVALENTS = {
    "ɫ": "lˠ",
    "l\u0334": "lˠ",
    "ˁ": "ˤ",
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", TONE_DIGITS, strict=True)),
}
# A ring above means voiceless only where there is no room below: å is a letter of its own.
_VOICELESS_ABOVE = re.compile("\u030a(?<![aAuU].)")
_MOVED_MARKS = "\u035c\u030d\u030a"  # What replaces these stands elsewhere among a letter's marks.
_STOP_INSIDE_TONE = re.compile(f"ʔ(?<=[{TONE_DIGITS}].)(?=[{TONE_DIGITS}])")

# Marks that may be typed in any order. Among tone accents the order is the contour, so it stays.
_TONE_ACCENTS = "\u030b\u0301\u0304\u0300\u030f\u030c\u0302"
_PART_OF_LETTER = "\u0307\u0308\u030a"  # as in ė, ä and å
_MODIFIERS = "˞ʲʷˠˤʰʱʼːˑ"
_MARKS = re.compile(f"[\u0300-\u0326\u0328-\u034e{_MODIFIERS}]{{2,}}")


def normalise(text: str) -> str:
    """Give every sound one spelling: `ʦ` and `t͡s`, `ɫ` and `lˠ`, `51` and `˥˩`, `kʰʷ` and `kʷʰ`."""
    return with_marks_in_order(with_one_equivalent(with_standard_characters(text)))


def with_standard_characters(text: str) -> str:
    """Decompose a text, and replace the characters that a keyboard or an older IPA brings."""
    decomposed = unicodedata.normalize("NFD", text)
    text = _replaced(decomposed, _CHARACTERS)
    while "  " in text:
        text = text.replace("  ", " ")
    if any(map(decomposed.__contains__, _MOVED_MARKS)):
        text = unicodedata.normalize("NFD", _VOICELESS_ABOVE.sub("\u0325", text))
    # Decomposition would turn the fricative ç into a stop with a mark.
    return text.replace("c\u0327", "ç")


def with_one_equivalent(text: str) -> str:
    """Choose one of the transcriptions that mean the same, in a text of standard characters."""
    text = _replaced(text, _EQUIVALENTS)
    return _STOP_INSIDE_TONE.sub("ˀ", text)


def with_marks_in_order(text: str) -> str:
    """Put a letter's accents first, then its secondary articulations, and its length last."""
    return _MARKS.sub(lambda marks: "".join(sorted(marks[0], key=_rank)), text)


def with_latin_letters(text: str) -> str:
    """Replace each lookalike, also under an accent."""
    decomposed = unicodedata.normalize("NFD", text)
    latin = _replaced(decomposed, LOOKALIKES)
    return text if latin == decomposed else unicodedata.normalize("NFC", latin)


def as_script(text: str, raised: bool = True) -> str | None:
    """Write a text in superscript or subscript letters, or return `None` if Unicode lacks one.

    >>> as_script("h"), as_script("ə̃"), as_script("51", raised=False), as_script("ʘ")
    ('ʰ', 'ᵊ̃', '₅₁', None)
    """
    table, text = _scripts("<super>" if raised else "<sub>"), unicodedata.normalize("NFD", text)
    if any(c not in table and unicodedata.category(c) in ("Ll", "Lu", "Lo") for c in text):
        return None
    return "".join(table.get(c, c) for c in text)


@lru_cache(2)
def _scripts(tag: str) -> dict[str, str]:
    """Map each letter to its shifted form. Where there are two, as ª and ᵃ, the later is IPA's."""
    codes = (*range(0xB2, 0x2E5), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D), 0x2C7C)
    parts = {chr(code): unicodedata.decomposition(chr(code)).split() for code in codes}
    table = {chr(int(p[1], 16)): c for c, p in parts.items() if len(p) == 2 and p[0] == tag}
    return table | ({"ʔ": "ˀ", "-": "⁻"} if tag == "<super>" else {})


def _rank(mark: str) -> tuple[int, int, str]:
    if mark in _MODIFIERS:
        return 256, _MODIFIERS.index(mark), ""
    if mark in _TONE_ACCENTS:
        return unicodedata.combining(mark), 2, ""
    return unicodedata.combining(mark), mark not in _PART_OF_LETTER, mark


def _replaced(text: str, table: dict[str, str]) -> str:
    """Searching for each entry is many times faster than `str.translate` beyond ASCII."""
    for old, new in table.items():
        if old in text:
            text = text.replace(old, new)
    return text
