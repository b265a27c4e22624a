"""The words of the page: every site's forms, and those that set each group apart."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ncdialect._util.arrays import Ints, factorise
from ncdialect._util.labels import NameIndex
from ncdialect.aligned import AlignedGenerator
from ncdialect.analysis import Analysis
from ncdialect.baselines.cells import Cells
from ncdialect.explain import GroupExplanation, explain_groups
from ncdialect.plot.forms import classes_of

_ROWS_PER_GROUP = 6


def forms_of(analysis: Analysis, sites: Sequence[str]) -> dict[str, Any]:
    """Return every item's forms, who says them, and their aligned sounds."""
    atlas = analysis.atlas
    assert atlas is not None
    cells = Cells.of(atlas)
    bounds = cells.words.bounds
    texts = [atlas.variants.forms[form] for form in cells.words.form.tolist()]
    site = NameIndex(sites, "site").positions(atlas.sites)[atlas.variants.site]
    cell = atlas.variants.item.astype(np.int64) * len(sites) + site
    said = (cells.word_of_row - bounds[atlas.variants.item])[np.argsort(cell, kind="stable")]
    aligned = AlignedGenerator().alignments(atlas)
    rows = [
        [(n, s) for n, s in enumerate(aligned.get(item, {}).get(text, ())) if s]
        for item, (start, stop) in zip(atlas.items, pairwise(bounds.tolist()), strict=True)
        for text in texts[start:stop]
    ]
    names, sound = factorise([s for row in rows for _, s in row])
    categorical = atlas.notation.name == "categorical"
    speakers = np.bincount(cells.word_of_row)
    colour, heads = _classes(texts, speakers, bounds, categorical)
    return {
        "names": atlas.items,
        "perItem": np.diff(bounds),
        "texts": texts,
        "colour": colour,
        "heads": heads,
        "perCell": np.bincount(cell, minlength=len(atlas.items) * len(sites)),
        "said": said,
        "sounds": {
            "shown": atlas.notation.name != "categorical",
            "names": names,
            "perForm": np.array(list(map(len, rows))),
            "column": np.array([n for row in rows for n, _ in row], int),
            "sound": sound,
        },
        "costs": None,
    }


def _classes(texts: list[str], sites: Ints, bounds: Ints, categorical: bool) -> tuple[Ints, Ints]:
    """Return each form's class on its item's map, from 1 or else 0, and whether it names it."""
    numbers, heads = [0] * len(texts), [0] * len(texts)
    for start, stop in pairwise(bounds.tolist()):
        ranked = sorted(
            zip((-sites[start:stop]).tolist(), texts[start:stop], range(start, stop), strict=True)
        )
        place = {text: form for _, text, form in ranked}
        classes = classes_of(list(place), sites[list(place.values())].astype(float), categorical)
        for number, (head, members) in enumerate(classes.items(), 1):
            heads[place[head]] = 1
            for text in members:
                numbers[place[text]] = number
    return np.array(numbers), np.array(heads)


def explanations_of(analysis: Analysis, counts: Sequence[int], forms: bool) -> dict[int, Any]:
    """Explain each group of these cuts, by its node in the tree."""
    tree, found = analysis.tree, {}
    for count in counts:
        if analysis.atlas is not None and count > 1:
            cut = tree.cut(count)
            explained = explain_groups(analysis.atlas, cut)
            for top in tree.tops(count):
                found[top] = _tables(explained[cut[tree.members(top)[0]]], forms)
    return found


def _tables(explanation: GroupExplanation, forms: bool) -> dict[str, Any]:
    words = explanation.words.rows[:_ROWS_PER_GROUP]
    if not forms:
        return {"words": [[row.item, f"{row.score:.2f}"] for row in words], "sounds": []}
    sounds = explanation.sounds.rows[:_ROWS_PER_GROUP]
    return {
        "words": [
            [row.item, _shares(row.inside), _shares(row.outside), f"{row.score:.2f}"]
            for row in words
        ],
        "sounds": [[row.inside, row.outside, row.words, row.items] for row in sounds],
    }


def _shares(shares: Mapping[str, float]) -> list[tuple[str, str]]:
    return [(form, f"{share:.0%}") for form, share in shares.items()]
