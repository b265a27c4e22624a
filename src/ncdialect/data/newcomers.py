"""Reading new sites as a model's own were read, so that the same form gives the same sounds."""

import attrs

from ncdialect.data.atlas import Atlas
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError
from ncdialect.phonetics.notation import Notation, segment


def read_like(old: Atlas, new: Atlas) -> Atlas:
    """Give the new atlas the old one's notation and segments, where it has none of its own."""
    notation = _notation_for(old, new)
    if notation != old.notation or any(new.variants.segments) or not any(old.variants.segments):
        return attrs.evolve(new, notation=notation)
    if notation.name != "categorical":
        spell = Notation(notation.name).spell
        joined = [spell(sound) for sound in old.sounds.inventory if len(segment(sound)) > 1]
        notation = attrs.evolve(notation, multigraphs=[*notation.multigraphs, *joined])
    return attrs.evolve(new, notation=notation, variants=_split_like(old.variants, new.variants))


def _notation_for(old: Atlas, new: Atlas) -> Notation:
    if new.notation == Notation():
        # X-SAMPA is all ASCII, so other forms are the IPA that they are said to be.
        is_ipa = old.notation.name == "xsampa" and not all(map(str.isascii, new.variants.forms))
        return new.notation if is_ipa else old.notation
    if (old.notation.name == "categorical") != (new.notation.name == "categorical"):
        raise InputError(
            f"The model's notation is {old.notation.name!r} and the new sites' is "
            f"{new.notation.name!r}, but categories cannot be compared with sounds."
        )
    return new.notation


def _split_like(old: Variants, new: Variants) -> Variants:
    """Give each form that the old atlas has the segments that it has there."""
    given = dict(sorted(zip(old.forms, old.segments, strict=True)))
    return attrs.evolve(new, segments=tuple(given.get(form, "") for form in new.forms))
