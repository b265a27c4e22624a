"""How the forms of an atlas are written, and so how they split into segments."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import attrs
import numpy as np

from ncdialect.errors import InputError, unknown_name
from ncdialect.phonetics.segments import normalise, split
from ncdialect.phonetics.sounds import END_OF_FORM, Sounds
from ncdialect.phonetics.xsampa import ipa_to_xsampa, substitute, xsampa_to_ipa

NOTATIONS = ("ipa", "xsampa", "categorical")
# While a text is split, each multigraph is one letter of the last private-use plane.
_FIRST_STAND_IN = 0x100000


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

    `name` is "ipa", "xsampa", or "categorical", in which each form is one symbol. `replacements`
    respell the forms and `ignore` deletes from them (a string is a set of characters), in one
    pass with the longest match first. Each of the `multigraphs` is then one segment.
    """

    name: str = "ipa"
    multigraphs: tuple[str, ...] = attrs.field(default=(), converter=_multigraphs, kw_only=True)
    replacements: tuple[tuple[str, str], ...] = attrs.field(
        default=(), converter=_replacements, kw_only=True
    )
    ignore: tuple[str, ...] = attrs.field(default=(), converter=_marks, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.name not in NOTATIONS:
            raise unknown_name("notation", self.name, NOTATIONS)
        if "" in self._respellings:
            raise InputError("A notation cannot join, replace or ignore an empty string.")
        if self.multigraphs and self.name == "categorical":
            raise InputError("A categorical form is one symbol already; leave out multigraphs.")

    @classmethod
    def of(cls, notation: "str | Notation") -> "Notation":
        """Return a notation as it is, or the one with this name."""
        return notation if isinstance(notation, Notation) else cls(notation)

    @property
    def settings(self) -> dict[str, Any]:
        """Plain values from which `Notation(**settings)` rebuilds this notation."""
        profile = {
            "multigraphs": list(self.multigraphs),
            "replacements": dict(self.replacements),
            "ignore": list(self.ignore),
        }
        return {"name": self.name} | {key: value for key, value in profile.items() if value}

    def sounds(self, forms: Sequence[str], given: Sequence[str]) -> Sounds:
        """Segment many forms at once. `given` holds a file's own segments, or an empty string."""
        if self.name == "categorical":
            labels = self._respelled(END_OF_FORM.join([*forms, ""])).split(END_OF_FORM)[:-1]
            return Sounds.from_stream([s for label in labels for s in (label, END_OF_FORM)])
        is_given = np.array(list(map(bool, given)), bool)
        typed = self._split(self._to_ipa(END_OF_FORM.join([*compress(forms, ~is_given), ""])))
        if not is_given.any():
            return typed
        stream = f" {END_OF_FORM} ".join([*filter(None, given), ""]).split(" ")
        own = Sounds.from_stream(stream).respelled(self._to_ipa)
        return typed.followed_by(own).take(np.argsort(np.argsort(is_given, kind="stable")))

    def spell(self, segment: str) -> str:
        """Write a normalised segment as this notation would have it typed."""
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
        return normalise(xsampa_to_ipa(text) if self.name == "xsampa" else text)

    def _split(self, text: str) -> Sounds:
        if not self.multigraphs:
            return split(text)
        joined = filter(None, map(self._to_ipa, self.multigraphs))
        stand_ins = {letters: chr(code) for code, letters in enumerate(joined, _FIRST_STAND_IN)}
        restored = {ord(stand_in): letters for letters, stand_in in stand_ins.items()}
        return split(substitute(text, stand_ins)).respelled(lambda s: s.translate(restored))


def segment(form: str, notation: str | Notation = "ipa") -> tuple[str, ...]:
    """Split one form into normalised IPA segments."""
    if not isinstance(form, str):
        raise InputError(f"A form is a string, not {form!r:.60}.")
    return Notation.of(notation).sounds([" ".join(form.split())], [""])[0]
