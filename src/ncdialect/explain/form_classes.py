"""Which forms of an item share a colour on a map."""

from collections import Counter
from collections.abc import Mapping, Sequence

import attrs
import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats
from ncdialect._util.threads import thread_count
from ncdialect.data.atlas import Atlas, with_forms
from ncdialect.errors import InputError

USUAL_CLASSES = 8
_MOST_CLASSES = 24
_WANTED_COVER = 0.85
_LEAST_LIKENESS = 0.5
_CANDIDATES = 300


@attrs.frozen
class FormClasses:
    """An item's forms at each site, and the classes that a map shows."""

    cells: Mapping[str, Counter[str]]
    """How often each site gave each form."""
    classes: Mapping[str, Sequence[str]]
    """The forms of each class, by the one that names it, commonest class first. A form that is
    in no class counts among the "other forms"."""


def form_classes(atlas: Atlas, item: str, most: int | None = None) -> FormClasses:
    """Sort an item's forms into few enough classes for a legend.

    With `most`, each of that many commonest forms is a class. So are the eight commonest without
    it, if they leave little over. Otherwise similar forms share a class.
    """
    cells = _cells(with_forms(atlas), item)
    counts = Counter(form for cell in cells.values() for form in cell)
    if not counts:
        raise InputError(f"No site has a form for {item!r}.")
    forms = sorted(counts, key=lambda form: (-counts[form], form))
    sites = np.array([counts[form] for form in forms], float)
    return FormClasses(cells, classes_of(forms, sites, atlas.notation.name == "categorical", most))


def classes_of(
    forms: list[str], sites: Floats, categorical: bool, most: int | None = None
) -> dict[str, list[str]]:
    """Apply the rule of `form_classes` to forms, commonest first, and their numbers of sites."""
    count = USUAL_CLASSES if most is None else whole_number("most", most, 1)
    if most is not None or sites[:count].sum() >= _WANTED_COVER * sites.sum():
        return {form: [form] for form in forms[:count]}
    if categorical or len(forms) <= 1.5 * USUAL_CLASSES:
        return {form: [form] for form in forms[:_MOST_CLASSES]}
    likeness = cdist(
        forms[:_CANDIDATES],
        forms,
        scorer=Levenshtein.normalized_similarity,
        score_cutoff=_LEAST_LIKENESS,
        workers=thread_count() if len(forms) > _CANDIDATES else 1,
    ).astype(float)
    heads = _typical(likeness, sites)
    nearest = np.where(likeness[heads].any(axis=0), likeness[heads].argmax(axis=0), -1)
    members = [np.flatnonzero(nearest == number) for number in range(len(heads))]
    by_size = sorted(zip(heads, members, strict=True), key=lambda pair: -sites[pair[1]].sum())
    return {forms[head]: [forms[member] for member in own] for head, own in by_size}


def _typical(likeness: Floats, sites: Floats) -> list[int]:
    """Choose forms one by one, each to bring the most sites nearest to a chosen form.

    `likeness` is candidates × forms, and `sites` counts the sites that have each form.
    """
    heads: list[int] = []
    served = np.zeros(len(sites))
    while len(heads) < _MOST_CLASSES:
        gains = np.maximum(likeness - served, 0) @ sites
        covered = sites[served > 0].sum() >= _WANTED_COVER * sites.sum()
        if not gains.any() or (covered and len(heads) >= USUAL_CLASSES):
            break
        heads.append(int(gains.argmax()))
        served = np.maximum(served, likeness[heads[-1]])
    return sorted(heads)


def _cells(atlas: Atlas, item: str) -> dict[str, Counter[str]]:
    """Count each site's forms. Spellings of the same sounds are one form, written in IPA."""
    spellings: dict[tuple[str, ...], str] = {}
    cells: dict[str, Counter[str]] = {site: Counter() for site in atlas.sites}
    for site in sorted(atlas.sites):
        for typed, sounds in zip(atlas.forms(site, item), atlas.segments(site, item), strict=True):
            spelling = typed if atlas.notation.name == "ipa" else "".join(sounds)
            cells[site][spellings.setdefault(sounds, spelling)] += 1
    return cells
