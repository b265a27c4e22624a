"""How the forms of an atlas are written, and so how they split into segments."""

from collections.abc import Sequence
from typing import Any

import attrs

from ncdialect.errors import unknown_name
from ncdialect.phonetics.segments import normalise, split
from ncdialect.phonetics.sounds import END_OF_FORM, Sounds

NOTATIONS = ("ipa",)


@attrs.frozen
class Notation:
    """A system of transcription."""

    name: str = attrs.field(default="ipa")

    @name.validator
    def _check_name(self, _: object, name: str) -> None:
        if name not in NOTATIONS:
            raise unknown_name("notation", name, NOTATIONS)

    @classmethod
    def of(cls, notation: "str | Notation") -> "Notation":
        return notation if isinstance(notation, Notation) else cls(notation)

    @property
    def settings(self) -> dict[str, Any]:
        """Plain values from which `Notation(**settings)` rebuilds this notation."""
        return {"name": self.name}

    def sounds(self, forms: Sequence[str], given: Sequence[str]) -> Sounds:
        """Segment many forms at once. `given` holds a file's own segments, or an empty string."""
        typed = [form for form, own in zip(forms, given, strict=True) if not own]
        stream = split(normalise(END_OF_FORM.join([*typed, ""])))
        if len(typed) == len(forms):
            return Sounds.from_stream(stream)
        found = iter(stream)
        merged: list[str] = []
        for own in given:
            merged += own.split() if own else iter(found.__next__, END_OF_FORM)
            merged.append(END_OF_FORM)
        return Sounds.from_stream(merged).respelled(normalise)


def segment(form: str, notation: str | Notation = "ipa") -> tuple[str, ...]:
    """Split one form into normalised IPA segments."""
    return Notation.of(notation).sounds([" ".join(form.split())], [""])[0]
