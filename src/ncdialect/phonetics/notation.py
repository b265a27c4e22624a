"""How the forms of an atlas are written, and so how they split into segments."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints, unique_below
from ncdialect._util.pieces import PADDING, hash_pieces, number_hashes
from ncdialect.errors import InputError, unknown_name
from ncdialect.phonetics.sounds import END_OF_FORM, Sounds
from ncdialect.phonetics.spellings import (
    normalise,
    with_marks_in_order,
    with_one_equivalent,
    with_standard_characters,
)
from ncdialect.phonetics.symbols import STRESS_MARKS, TIE, TONE_DIGITS, is_mark
from ncdialect.phonetics.xsampa import ipa_to_xsampa, substitute, xsampa_to_ipa

# What a character does. The last three are marks that follow a letter, where there is one.
_LETTER, _SPACE, _TONE, _SANDHI, _LEADS, _TIES, _PRENASAL, _TRAILS = range(8)
_FIXED_ROLES = (
    (TONE_DIGITS, _TONE),
    ("⁻", _SANDHI),
    (STRESS_MARKS, _LEADS),
    (TIE, _TIES),
    ("ᵐᶬⁿᶯᶮᵑᶰ", _PRENASAL),
)
NOTATIONS = ("ipa", "xsampa", "categorical")
# While a text is split, each multigraph is one letter of the last private-use plane.
_FIRST_STAND_IN = 0x100000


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


def _spelling(text: object) -> str:
    if not isinstance(text, str) or END_OF_FORM in text:
        raise InputError(f"A notation's profile holds pieces of one-line text, not {text!r}.")
    return unicodedata.normalize("NFC", text)


def _multigraphs(multigraphs: str | Iterable[str]) -> tuple[str, ...]:
    return _marks([multigraphs] if isinstance(multigraphs, str) else multigraphs)


def _marks(marks: Iterable[str]) -> tuple[str, ...]:
    if not isinstance(marks, Iterable):
        raise InputError(f"multigraphs and ignore take a list of spellings, not {marks!r}.")
    return tuple(sorted(set(map(_spelling, marks))))


def _replacements(
    pairs: Mapping[str, str] | Iterable[Sequence[str]],
) -> tuple[tuple[str, str], ...]:
    try:
        table = dict(pairs.items() if isinstance(pairs, Mapping) else ((a, b) for a, b in pairs))
    except (TypeError, ValueError) as error:
        raise InputError(f"replacements must map spellings to spellings: {pairs!r}.") from error
    return tuple(sorted((_spelling(old), _spelling(new)) for old, new in table.items()))


@attrs.frozen
class Notation:
    """A system of transcription, with a profile of an atlas's own habits.

    Replacing and ignoring take one pass, with the longest match first. Write the profile as the
    forms are typed.

    Attributes:
        name: `"ipa"`, `"xsampa"` (Wells 1995), or `"categorical"`, where each form is one symbol.
        multigraphs: Spellings that are each one segment, with any marks that follow them.
        replacements: Respellings, given as a dict from the old spelling to the new.
        ignore: What is deleted. A string is a set of characters; a list may hold longer pieces.
        unify: Whether equivalent transcriptions are one sound: `ɫ` and `lˠ`, marks in any order,
            and tones that are subscript or glottalised.

    Raises:
        UnknownNameError: There is no notation of this name.
        InputError: The profile holds something other than pieces of text.

    Example:
        >>> import ncdialect as nd
        >>> nd.segment("tša$", nd.Notation(replacements={"š": "ʃ"}, ignore="$"))
        ('t', 'ʃ', 'a')
    """

    name: str = "ipa"
    multigraphs: tuple[str, ...] = attrs.field(default=(), converter=_multigraphs, kw_only=True)
    replacements: tuple[tuple[str, str], ...] = attrs.field(
        default=(), converter=_replacements, kw_only=True
    )
    ignore: tuple[str, ...] = attrs.field(default=(), converter=_marks, kw_only=True)
    unify: bool = attrs.field(default=True, converter=bool, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.name not in NOTATIONS:
            raise unknown_name("notation", self.name, NOTATIONS)
        if "" in self._respellings:
            raise InputError("A notation cannot join, replace or ignore an empty string.")
        if self.multigraphs and self.name == "categorical":
            raise InputError("A categorical form is one symbol already; leave out multigraphs.")

    @classmethod
    def of(cls, notation: "str | Notation") -> "Notation":
        """Return a notation as it is, or the one with this name.

        Args:
            notation: A notation or its name.

        Returns:
            The notation.

        Raises:
            UnknownNameError: There is no notation of this name.
        """
        return notation if isinstance(notation, Notation) else cls(notation)

    @property
    def settings(self) -> dict[str, Any]:
        """Plain values from which `Notation(**settings)` rebuilds this notation."""
        profile = {
            "multigraphs": list(self.multigraphs),
            "replacements": dict(self.replacements),
            "ignore": list(self.ignore),
        }
        given = {key: value for key, value in profile.items() if value}
        return {"name": self.name, **given} | ({} if self.unify else {"unify": False})

    def sounds(self, forms: Sequence[str], given: Sequence[str]) -> Sounds:
        """Segment many forms at once.

        Args:
            forms: The forms as typed.
            given: For each form, a file's own segments split by spaces, or an empty string.

        Returns:
            The normalised IPA segments of each form.

        Raises:
            InputError: A form has a symbol that X-SAMPA lacks.
        """
        if self.name == "categorical":
            labels = self._respelled(END_OF_FORM.join([*forms, ""])).split(END_OF_FORM)[:-1]
            return Sounds.from_forms([label] for label in labels)
        if not any(given):
            return self._split(forms)
        own = self._as_given(filter(None, given))
        if all(given):
            return own
        is_given = np.array(list(map(bool, given)), bool)
        typed = self._split(compress(forms, ~is_given))
        return typed.followed_by(own).take(np.argsort(np.argsort(is_given, kind="stable")))

    def spell(self, segment: str) -> str:
        """Write a segment as this notation would have it typed.

        Args:
            segment: A segment in normalised IPA.

        Returns:
            Its spelling, with the profile's replacements undone.
        """
        typed = {new: old for old, new in reversed(self.replacements) if new}
        if self.name == "xsampa":
            return substitute(ipa_to_xsampa(segment), typed)
        if self.name == "ipa":
            typed = {normalise(new): old for new, old in typed.items()}
        return unicodedata.normalize("NFC", substitute(segment, typed))

    @property
    def _respellings(self) -> dict[str, str]:
        # A multigraph maps to itself, so that no shorter replacement breaks it up.
        kept = {multigraph: multigraph for multigraph in self.multigraphs}
        return kept | dict.fromkeys(self.ignore, "") | dict(self.replacements)

    def _respelled(self, text: str) -> str:
        """Replace letters while composed, so that c is not found in č; then accents."""
        table = self._respellings
        accents = {old: table.pop(old) for old in list(table) if unicodedata.combining(old[0])}
        text = substitute(unicodedata.normalize("NFC", text), table)
        return unicodedata.normalize("NFC", substitute(unicodedata.normalize("NFD", text), accents))

    def _to_ipa(self, text: str) -> str:
        if self._respellings:
            text = self._respelled(text)
        text = with_standard_characters(xsampa_to_ipa(text) if self.name == "xsampa" else text)
        return with_one_equivalent(text) if self.unify else text

    def _in_order(self, text: str) -> str:
        return with_marks_in_order(text) if self.unify else text

    def _as_given(self, given: Iterable[str]) -> Sounds:
        typed, codes = split_at_spaces(f" {END_OF_FORM} ".join([*given, ""]))
        # All segments are respelled in one pass, in which the end of a form is an empty line.
        lines = END_OF_FORM.join(segment.strip(END_OF_FORM) for segment in typed)
        spellings = self._in_order(self._to_ipa(lines)).split(END_OF_FORM)
        spellings[typed.index(END_OF_FORM)] = END_OF_FORM
        return Sounds.from_codes(spellings, codes)

    def _split(self, forms: Iterable[str]) -> Sounds:
        text = self._to_ipa(END_OF_FORM.join([*forms, ""]))
        joined = filter(None, map(self._to_ipa, self.multigraphs))
        stand_ins = {letters: chr(code) for code, letters in enumerate(joined, _FIRST_STAND_IN)}
        restored = {ord(stand_in): letters for letters, stand_in in stand_ins.items()}
        sounds = split(substitute(text, stand_ins), self.unify)
        return sounds.respelled(lambda segment: self._in_order(segment.translate(restored)))


def segment(form: str, notation: str | Notation = "ipa") -> tuple[str, ...]:
    """Split one form into normalised IPA segments.

    Args:
        form: The form as typed.
        notation: How it is written: a `Notation` or its name.

    Returns:
        Its segments: letters with their marks, tones and boundaries.

    Raises:
        InputError: The form is no string, or has a symbol that X-SAMPA lacks.

    Example:
        >>> import ncdialect as nd
        >>> nd.segment('t_Si"rESa', "xsampa")
        ('t͡ʃ', 'i', 'ˈr', 'ɛ', 'ʃ', 'a')
    """
    if not isinstance(form, str):
        raise InputError(f"A form is a string, not {form!r:.60}.")
    return Notation.of(notation).sounds([" ".join(form.split())], [""])[0]
