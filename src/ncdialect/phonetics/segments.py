"""Split IPA into segments. The segments of a form always join to its normalised spelling."""

import re
import unicodedata

from ncdialect.phonetics.symbols import STRESS_MARKS, TIE, TONE_DIGITS, is_mark

_SPELLINGS = {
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
    # Decomposition would turn this fricative into a stop with a mark.
    "c\u0327": "ç",
    **dict(zip("0123456789", TONE_DIGITS, strict=True)),
    **dict(zip("˩˨˧˦˥", TONE_DIGITS[1:6], strict=True)),
}
# A ring above means voiceless only where there is no room below: å is a letter of its own.
_VOICELESS_ABOVE = re.compile("(?<![aAuU])\u030a")
_PRENASALS = "ᵐᶬⁿᶯᶮᵑᶰ"


def normalise(text: str) -> str:
    """Give every sound one spelling: `ʦ` and `t͡s`, `g` and `ɡ`, `51` and `˥˩`, NFC and NFD."""
    text = unicodedata.normalize("NFD", text)
    for spelling, standard in _SPELLINGS.items():
        text = text.replace(spelling, standard)
    if "\u030a" in text:
        text = _VOICELESS_ABOVE.sub("\u0325", text)
    return unicodedata.normalize("NFD", text).replace("c\u0327", "ç")


def split(text: str) -> list[str]:
    """Split normalised IPA. A line break is a segment of its own, so many forms split at once."""
    marks = "".join(c for c in set(text) if is_mark(c) and c not in STRESS_MARKS + TIE)
    after = re.escape("".join(c for c in marks if c not in _PRENASALS) + "ː")
    before = re.escape(marks) + STRESS_MARKS + TIE
    letter = f"[^\\s{before}{TONE_DIGITS}]"
    # A raised nasal belongs to the letter that follows it, where there is one.
    tail = f"(?:[{after}]|{TIE}+[{after}]*{letter}?|[{_PRENASALS}](?!{letter}))*"
    tone = f"[{TONE_DIGITS}]+(?:⁻[{TONE_DIGITS}]+)*"
    return re.findall(f"[{before}]*{letter}{tail}|{tone}|[{before}]+|\\s", text)
