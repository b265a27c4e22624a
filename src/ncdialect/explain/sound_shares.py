"""Where each side of a sound correspondence is said, over all the words that have it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.labels import as_names
from ncdialect.data.atlas import Atlas, with_forms
from ncdialect.errors import InputError, listed, unknown_name
from ncdialect.explain.contrasts import GAP
from ncdialect.methods.aligned.generator import AlignedGenerator

# A column counts if its rarer side has this share of the sites that it has in the clearest column.
# Without this, every word with one stray form would be averaged in.
_LEAST_CLARITY = 0.2


@attrs.frozen
class SoundShares:
    """Each site's share of the first sound, and the items behind it, the clearest first."""

    shares: Mapping[str, float]
    items: Sequence[str]


def sound_shares(
    atlas: Atlas,
    first: str | Iterable[str],
    second: str | Iterable[str],
    items: str | Iterable[str] | None = None,
) -> SoundShares:
    """Find the aligned columns where two sounds alternate, and average each site over them."""
    with_forms(atlas)
    if items is not None:
        atlas = atlas.select(items=as_names(items))
    alignments = AlignedGenerator().alignments(atlas)
    rows = {row for aligned in alignments.values() for row in aligned.values()}
    known = {sound or GAP for sound in set().union(*rows)}
    sides = _side(first, known), _side(second, known)
    if both := sides[0] & sides[1]:
        raise InputError(f"{listed(s or GAP for s in both)} is on both sides. Give two sounds.")
    columns = list(_columns(atlas, alignments, sides))
    if not columns:
        raise InputError(
            f"No word has {first!r} at some sites where others have {second!r}. "
            "The sounds of explain_groups list correspondences that do occur."
        )
    names, counts = zip(*columns, strict=True)
    uses = np.array(counts)  # columns × sides × sites
    clarity = (uses > 0).sum(axis=2).min(axis=1)
    # Items that the user chose all count, so each is held only against its own clearest column.
    clearest: dict[str | None, int] = defaultdict(int)
    rivals = [None if items is None else name for name in names]
    for rival, sites in zip(rivals, clarity, strict=True):
        clearest[rival] = max(clearest[rival], sites)
    kept = np.flatnonzero(clarity >= _LEAST_CLARITY * np.array([clearest[r] for r in rivals]))
    totals = uses[kept].sum(axis=1)
    sums = (uses[kept, 0] / np.maximum(totals, 1)).sum(axis=0)
    answered = (totals > 0).sum(axis=0)
    shares = {atlas.sites[s]: float(sums[s] / answered[s]) for s in np.flatnonzero(answered)}
    ranked = sorted(kept, key=lambda column: -clarity[column])
    return SoundShares(shares, list(dict.fromkeys(names[column] for column in ranked)))


def _side(sounds: str | Iterable[str], known: set[str]) -> set[str]:
    """Return sounds as the alignments spell them, in which a gap is empty."""
    spellings = {unicodedata.normalize("NFD", sound): sound for sound in known}
    side = set()
    for sound in as_names(sounds):
        typed = unicodedata.normalize("NFD", str(sound)).replace("g", "ɡ") or GAP
        found = spellings.get(unicodedata.normalize("NFD", str(sound))) or spellings.get(typed)
        if found is None:
            raise unknown_name("sound", sound, sorted(known))
        side.add("" if found == GAP else found)
    return side


def _columns(
    atlas: Atlas,
    alignments: Mapping[str, Mapping[str, Sequence[str]]],
    sides: tuple[set[str], set[str]],
) -> Iterator[tuple[str, Floats]]:
    """Yield each column that has both sides: its item, and each site's uses of either side."""
    variants = atlas.variants
    for item, aligned in alignments.items():
        for column in zip(*aligned.values(), strict=True):
            if any(side.isdisjoint(column) for side in sides):
                continue
            sound_of = dict(zip(aligned, column, strict=True))
            rows = np.flatnonzero(variants.item == atlas.item_index[item])
            said = [sound_of.get(variants.forms[form]) for form in variants.form[rows].tolist()]
            uses = [
                np.bincount(variants.site[rows], [s in side for s in said], len(atlas.sites))
                for side in sides
            ]
            yield item, np.array(uses)
