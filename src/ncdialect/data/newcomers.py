"""Reading new sites as a model's own were read, so that the same form gives the same sounds."""

import re
from collections import Counter
from functools import partial
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools
from ncdialect._util.labels import places_of, visible
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError, listed
from ncdialect.phonetics.notation import Notation, segment
from ncdialect.phonetics.spellings import normalise, with_latin_letters, with_standard_characters

_NO_SOUNDS = re.compile(r" [(\[].*[)\]]$|[\[\]()/ ]")


def alike(old: Dataset, newcomers: Any) -> Dataset:
    """Read new rows as the old were read: an atlas in their notation, texts without their marks."""
    if isinstance(old, Transcripts):
        return Transcripts.of(newcomers).without(old.drop)
    if not isinstance(old, Atlas):
        return Texts.of(newcomers)
    if set(old.items).isdisjoint(checked_atlas(newcomers).items):
        raise InputError(
            f"The new sites have none of the items of the model, such as {listed(old.items, 3)}. "
            f"They have {listed(newcomers.items, 3)}."
        )
    recorded = old.recorded or newcomers.recorded
    if recorded and set(old.variants.forms).isdisjoint(newcomers.variants.forms):
        raise InputError(
            "Recordings can be compared only with those that were read in the same call. Put the "
            "known and the new in one folder, read that, and part them with select."
        )
    return read_like(old, newcomers)


def with_known_signs(old: Dataset, new: Any) -> Any:
    """Respell a newcomer's apostrophes and first capitals, if the old atlas has none such.

    The reader does that where other sites show it, but a lone speaker's file has no other sites.
    """
    if not (isinstance(old, Atlas) and old.notation.name == new.notation.name == "ipa"):
        return new
    if any(new.variants.segments):
        return new
    known = Counter("".join(old.variants.forms))
    mark = max("ˈʼ", key=known.__getitem__)

    def meant(match: re.Match[str]) -> str:
        own = match[0].lower() if match[0].isalpha() else mark
        return own if own in known and match[0] not in known else match[0]

    forms = tuple(re.sub(r"^\w|['’]", meant, form) for form in new.variants.forms)
    if forms == new.variants.forms:
        return new
    return attrs.evolve(new, variants=attrs.evolve(new.variants, forms=forms))


def present_on(old: Dataset, new: Dataset) -> Bools:
    """Tell which of the old items each new row has."""
    places = places_of(old.item_names, new.item_names)
    present: Bools = new.present[:, places] & (places >= 0)
    return present


def read_like(old: Atlas, new: Atlas) -> Atlas:
    """Give the new atlas the old one's notation, segments and spelling of each sound."""
    notation = attrs.evolve(_notation_for(old, new), unify=old.notation.unify)
    as_typed = new.reading is not None and not new.reading.tidyings
    if notation.name == "ipa" and notation == old.notation and not (notation.unify or as_typed):
        new = attrs.evolve(new, variants=_typed_like(old, new))
    new = _segmented_like(old, new, notation)
    return _spelled_like(old, new) if notation.name != "categorical" else new


def _segmented_like(old: Atlas, new: Atlas, notation: Notation) -> Atlas:
    if notation != old.notation or any(new.variants.segments) or not any(old.variants.segments):
        return attrs.evolve(new, notation=notation)
    if notation.name != "categorical":
        spell, plain = Notation(notation.name).spell, Notation(unify=notation.unify)
        joined = [spell(s) for s in old.sounds.inventory if len(segment(s, plain)) > 1]
        notation = attrs.evolve(notation, multigraphs=[*notation.multigraphs, *joined])
    # A form that the old atlas has gets the segments that it has there.
    given = dict(sorted(zip(old.variants.forms, old.variants.segments, strict=True)))
    segments = tuple(given.get(form, "") for form in new.variants.forms)
    variants = attrs.evolve(new.variants, segments=segments)
    return attrs.evolve(new, notation=notation, variants=variants)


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


def _typed_like(old: Atlas, new: Atlas) -> Variants:
    """Undo the reader's tidying, for a model that knows `kəˈtu` only as it was typed: `[kə'tu]`."""
    known = dict(zip(old.variants.forms, old.variants.segments, strict=True))
    typed = {_bare(form): form for form in sorted(known)}
    forms = [f if f in known else typed.get(_bare(f), f) for f in new.variants.forms]
    if "ˈ" not in (joined := "".join(known)) and (marks := re.findall("['’]", joined)):
        stress = Counter(marks).most_common(1)[0][0]
        forms = [form.replace("ˈ", stress) for form in forms]
    rows = new.variants
    if any(known.values()):
        # Both files give segments, so the typing plays no part where a form has them.
        forms = [
            a if given else b for a, b, given in zip(rows.forms, forms, rows.segments, strict=True)
        ]
    by_row = [forms[form] for form in rows.form.tolist()]
    if len(typed) < len(known):
        # Where the model has a form in two spellings, each of its own sites gets its own back.
        sites = {frozenset(cells): cells for cells in _cells_by_site(old)}
        for cells in _cells_by_site(new):
            for cell, old_rows in sites.get(frozenset(cells), {}).items():
                for row in cells[cell]:
                    by_row[row] = old.variants.forms[old.variants.form[old_rows[-1]]]
    given = [
        rows.segments[before] if form == rows.forms[before] else known.get(form, "")
        for form, before in zip(by_row, rows.form.tolist(), strict=True)
    ]
    return attrs.evolve(Variants.of(rows.site, rows.item, by_row, given), derived=rows.derived)


def _cells_by_site(atlas: Atlas) -> list[dict[tuple[str, str], list[int]]]:
    """Return each site's rows, by their item and bare form."""
    rows, bare = atlas.variants, list(map(_bare, atlas.variants.forms))
    sites: list[dict[tuple[str, str], list[int]]] = [{} for _ in atlas.sites]
    for row, (site, item, form) in enumerate(np.c_[rows.site, rows.item, rows.form].tolist()):
        sites[site].setdefault((atlas.items[item], bare[form]), []).append(row)
    return sites


def _bare(form: str) -> str:
    return _tidied(_NO_SOUNDS.sub("", re.sub("['’]", "ˈ", form[:1].lower() + form[1:])))


def _spelled_like(old: Atlas, new: Atlas) -> Atlas:
    """Respell each sound that the old atlas has only in another spelling."""
    inventory = old.sounds.inventory
    commonest_last = np.argsort(np.bincount(old.sounds.codes), kind="stable").tolist()
    key_of = partial(_tidied, unify=old.notation.unify)
    spelling = {key_of(inventory[code]): inventory[code] for code in commonest_last}
    unknown = set(new.sounds.inventory).difference(inventory)
    respelled = {sound: spelling[key] for sound in unknown if (key := key_of(sound)) in spelling}
    if not respelled:
        return new
    forms, given = list(new.variants.forms), list(new.variants.segments)
    for form in range(len(forms)):
        if not respelled.keys().isdisjoint(sounds := new.sounds[form]):
            typed = [new.notation.spell(respelled.get(sound, sound)) for sound in sounds]
            forms[form], given[form] = "".join(typed), " ".join(typed) if given[form] else ""
    variants = attrs.evolve(new.variants, forms=tuple(forms), segments=tuple(given))
    return attrs.evolve(new, variants=variants)


def _tidied(spelling: str, unify: bool = False) -> str:
    """Return what the reader makes of a spelling, or with `unify` what all of a sound's share."""
    return (normalise if unify else with_standard_characters)(with_latin_letters(visible(spelling)))
