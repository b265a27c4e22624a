"""Split IPA into segments. The segments of a form always join to its normalised spelling."""

import re
import unicodedata

import numpy as np

from ncdialect._util.arrays import Bools, Ints, distinct, offsets, ranges, run_hashes
from ncdialect.phonetics.sounds import Sounds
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
    **dict(zip("0123456789", TONE_DIGITS, strict=True)),
    **dict(zip("˩˨˧˦˥", TONE_DIGITS[1:6], strict=True)),
}
# A ring above means voiceless only where there is no room below: å is a letter of its own.
_VOICELESS_ABOVE = re.compile("\u030a(?<![aAuU].)")

# What a character does. The last three are marks that follow a letter, where there is one.
_LETTER, _SPACE, _TONE, _SANDHI, _LEADS, _TIES, _PRENASAL, _TRAILS = range(8)
_FIXED_ROLES = (
    (TONE_DIGITS, _TONE),
    ("⁻", _SANDHI),
    (STRESS_MARKS, _LEADS),
    (TIE, _TIES),
    ("ᵐᶬⁿᶯᶮᵑᶰ", _PRENASAL),
)


def normalise(text: str) -> str:
    """Give every sound one spelling: `ʦ` and `t͡s`, `g` and `ɡ`, `51` and `˥˩`, NFC and NFD."""
    text = unicodedata.normalize("NFD", text)
    for spelling, standard in _SPELLINGS.items():
        if spelling in text:
            text = text.replace(spelling, standard)
    while "  " in text:
        text = text.replace("  ", " ")
    if "\u030a" in text:
        text = _VOICELESS_ABOVE.sub("\u0325", text)
    # Decomposition would turn the fricative ç into a stop with a mark.
    return unicodedata.normalize("NFD", text).replace("c\u0327", "ç")


def split(text: str) -> Sounds:
    """Split normalised IPA forms, each followed by a line break, all at once."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    characters, character = distinct(points, int(points.max(initial=0)) + 1)
    roles = np.array([_role(chr(point)) for point in characters.tolist()], np.int8)
    starts = np.flatnonzero(_segment_starts(roles.take(character)))
    bounds = np.append(starts, len(text))
    # Most segments are one character, and only the others need hashing.
    code = character[starts].astype(np.intp)
    longer = np.flatnonzero(np.diff(bounds) > 1)
    sizes = np.diff(bounds)[longer]
    hashes = run_hashes(points[ranges(starts[longer], sizes)], offsets(sizes))
    code[longer] = len(characters) + np.unique(hashes, return_inverse=True)[1]
    example = np.zeros(code.max(initial=-1) + 1, np.intp)
    example[code] = np.arange(len(code))
    spans = zip(bounds[example].tolist(), bounds[example + 1].tolist(), strict=True)
    return Sounds.from_codes([text[start:end] for start, end in spans], code)


def _role(character: str) -> int:
    for characters, role in _FIXED_ROLES:
        if character in characters:
            return role
    return _SPACE if character.isspace() else _TRAILS if is_mark(character) else _LETTER


def _segment_starts(role: Ints) -> Bools:
    """A segment is a space, a tone, or a letter with the marks round it and any tied letter."""
    before, after = np.roll(role, 1), np.roll(role, -1)
    role = role.copy()
    role[(role == _SANDHI) & (before == _TONE) & (after == _TONE)] = _TONE
    role[role == _SANDHI] = _LETTER
    role[(role == _PRENASAL) & (after == _LETTER)] = _LEADS
    # A mark with no letter before it waits for the next.
    role[(role >= _TIES) & ((before == _SPACE) | (before == _TONE))] = _LEADS
    firm = np.flatnonzero(role < _PRENASAL)
    role = role[firm]
    before = np.roll(role, 1)
    starts = np.zeros(len(after), bool)
    starts[firm] = (
        (role == _SPACE)
        | (role == _TONE) & (before != _TONE)
        | (role == _LEADS) & (before != _LEADS)
        | (role == _LETTER) & (before != _LEADS) & (before != _TIES)
    )
    return starts
