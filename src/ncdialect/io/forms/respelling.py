"""Signs that some sites type for others: lookalike letters, first capitals and apostrophes.

Each could be a sound of its own, so it is respelled only where other sites' forms show it.
"""

import re
from collections.abc import Callable, Mapping

import numpy as np

from ncdialect._util.arrays import Bools, Ints
from ncdialect.io.forms.draft import END, Draft, Edit
from ncdialect.phonetics.spellings import with_latin_letters

_TRIED_ROWS, _COMPARED_FORMS = 300, 2000
_TWO_STRESSES = re.compile(r"ˈ[^\s\0-]*ˈ")
_ENOUGH = 1 / 3
"""The share of the marked forms that must come nearer. The others differ by a sound change."""


def in_latin_letters(draft: Draft) -> Edit | None:
    """Respell Cyrillic and Greek lookalikes, but not at a site that writes those scripts."""
    letters = list(filter(str.isalpha, draft.alphabet))
    foreign = {c for c in letters if "\u0370" <= c <= "\u052f" and c not in "θβχ"}
    lookalikes = {c: own for c in sorted(foreign) if (own := with_latin_letters(c)) != c}
    latin, real, either = (
        draft.per_site(draft.count(own))
        for own in ([c for c in letters if c < "\u02b0"], foreign - set(lookalikes), foreign)
    )
    return _on_evidence(draft, lookalikes, latin > np.maximum(10 * real, either / 2))


def with_small_initials(draft: Draft) -> Edit | None:
    """Lower the capitals that stand only first, at sites where most cells begin with one."""
    capitals = filter(str.isupper, draft.alphabet)
    initials = [c for c in capitals if draft.joined.count(c) == draft.joined.count(END + c)]
    if not initials or draft.lengths.max() == 1:  # Single letters are labels, and A is not a.
        return None
    # A spreadsheet capitalises a cell, and not its further variants.
    starts = np.diff(draft.entry, prepend=-1) > 0
    site, initial = draft.site[starts], draft.initials.take(draft.form[starts])

    def sites_with(letters: str) -> Ints:
        return np.bincount(site[np.isin(initial, list(map(ord, letters)))], minlength=n_sites)

    n_sites, small = len(draft.entries.sites), (c for c in draft.alphabet if c != c.upper())
    is_habit = sites_with("".join(initials)) > sites_with("".join(small))
    return _on_evidence(draft, {c: c.lower() for c in initials}, is_habit, sites_with)


def apostrophes_as(mark: str, apostrophes: str, draft: Draft) -> Edit | None:
    """Respell apostrophes at sites that have them about as often as others have a mark."""
    if mark not in draft.alphabet:
        return None
    rows = np.bincount(draft.site, minlength=len(draft.entries.sites))
    typed, proper = (draft.per_site(draft.count(own) > 0) for own in (apostrophes, mark))
    is_habit = typed >= 0.5 * rows * proper.sum() / rows[proper > 0].sum()
    edit = _on_evidence(draft, dict.fromkeys(apostrophes, mark), is_habit)
    if edit is None or mark != "ˈ" or _TWO_STRESSES.search(draft.joined):
        return edit
    # A word has one main stress, so a second apostrophe is something else, and either may be it.
    pairs = zip(edit.forms, draft.forms, strict=True)
    return Edit([old if _TWO_STRESSES.search(new) else new for new, old in pairs])


def _on_evidence(
    draft: Draft,
    spellings: Mapping[str, str],
    is_candidate: Bools,
    sites_with: Callable[[str], Ints] | None = None,
) -> Edit | None:
    """Respell signs, if that brings enough of their forms nearer to those of other sites.

    A form stays as it is, at every site, if one site that has it is no candidate or writes both
    spellings.

    Args:
        draft: The forms.
        spellings: What each sign may stand for.
        is_candidate: Which sites may have the habit.
        sites_with: Counts a spelling at each site; by default, wherever it stands.
    """
    if not is_candidate.any():
        return None
    sites_with = sites_with or (lambda spelling: draft.per_site(draft.count(spelling)))
    forms, given = list(draft.forms), list(draft.given)
    for sign, meant in spellings.items():
        is_kept = draft.used_at(~is_candidate | (sites_with(meant) > 0))
        for form in np.flatnonzero((draft.count(sign) > 0) & ~is_kept).tolist():
            forms[form], given[form] = (own[form].replace(sign, meant) for own in (forms, given))
    is_changed = draft.changed_by(Edit(forms))
    if not is_changed.any():
        return None
    is_marked = (draft.count(spellings) > 0).take(draft.form)
    marked = np.flatnonzero(is_marked & (draft.per_site(is_changed) > 0).take(draft.site))
    tried = marked[:: len(marked) // _TRIED_ROWS + 1]
    return Edit(forms, given) if _nearer(draft, forms, is_changed, tried) >= _ENOUGH else None


def _nearer(draft: Draft, forms: list[str], is_changed: Bools, rows: Ints) -> float:
    """Return the share of some rows whose new form is nearer to a like, unchanged one.

    A row with no like form shows nothing, so up to half of the rows are not counted for that.
    """
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    stays = ~is_changed.take(draft.form) & np.isin(draft.item, draft.item[rows])
    pairs = np.unique(draft.item[stays].astype(np.int64) * len(forms) + draft.form[stays])
    items, unchanged = np.divmod(pairs, len(forms))
    nearer = alike = 0
    for item, form in zip(draft.item[rows].tolist(), draft.form[rows].tolist(), strict=True):
        others = unchanged[slice(*np.searchsorted(items, [item, item + 1]))][:_COMPARED_FORMS]
        old, new = draft.forms[form], forms[form]
        table = cdist([old, new], [forms[f] for f in others.tolist()], scorer=Levenshtein.distance)
        before, after = table.min(axis=1, initial=len(old))
        if after <= len(new) / 2:
            nearer, alike = nearer + int(after < before), alike + 1
    return nearer / max(alike, len(rows) / 2)
