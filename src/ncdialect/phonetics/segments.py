"""Split IPA into segments. The segments of a form always join to its normalised spelling."""

import numpy as np

from ncdialect._util.arrays import Bools, Ints, unique_below
from ncdialect._util.pieces import PADDING, hash_pieces, number_hashes
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import STRESS_MARKS, TIE, TONE_DIGITS, is_mark

# What a character does. The last three are marks that follow a letter, where there is one.
_LETTER, _SPACE, _TONE, _SANDHI, _LEADS, _TIES, _PRENASAL, _TRAILS = range(8)
_FIXED_ROLES = (
    (TONE_DIGITS, _TONE),
    ("⁻", _SANDHI),
    (STRESS_MARKS, _LEADS),
    (TIE, _TIES),
    ("ᵐᶬⁿᶯᶮᵑᶰ", _PRENASAL),
)


def split(text: str, unify: bool) -> Sounds:
    """Split normalised IPA forms, each followed by a line break, all at once."""
    content = text.encode("utf-32-le", "surrogatepass")
    points = np.frombuffer(content, "<u4")
    characters, character = unique_below(points, int(points.max(initial=0)) + 1)
    roles = np.array([_role(chr(point)) for point in characters.tolist()], np.int8)
    role = roles.take(character)
    if unify and "ˀ" in text:
        # Before a letter, the mark belongs to that letter: ma¹³ˀda.
        ends_tone = (np.roll(role, 1) == _TONE) & np.isin(np.roll(role, -1), (_TONE, _SPACE))
        role[ends_tone & (points == ord("ˀ"))] = _TONE
    bounds = points.itemsize * np.append(np.flatnonzero(_segment_starts(role)), len(text))
    return Sounds.from_codes(*_numbered(content, bounds[:-1], bounds[1:], "utf-32-le"))


def split_at_spaces(text: str) -> tuple[list[str], Ints]:
    """Return the distinct pieces of a text that ends in a space, and each piece's number."""
    content = text.encode("utf-8", "surrogatepass")
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord(" "))
    return _numbered(content, np.append(0, ends[:-1] + 1), ends, "utf-8")


def _numbered(content: bytes, starts: Ints, ends: Ints, encoding: str) -> tuple[list[str], Ints]:
    data = np.frombuffer(content + bytes(PADDING), np.uint8)
    first, codes = number_hashes(hash_pieces(data, starts, ends - starts))
    spans = zip(starts[first].tolist(), ends[first].tolist(), strict=True)
    return [content[start:end].decode(encoding, "surrogatepass") for start, end in spans], codes


def _role(character: str) -> int:
    for characters, role in _FIXED_ROLES:
        if character in characters:
            return role
    return _SPACE if character.isspace() else _TRAILS if is_mark(character) else _LETTER


def _segment_starts(role: Ints) -> Bools:
    """A segment is a space, a tone, or a letter with the marks round it and any tied letter."""
    before, after = np.roll(role, 1), np.roll(role, -1)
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
