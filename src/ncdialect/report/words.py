"""The words on the page: an atlas's forms and sounds, or the rates in running texts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np

from ncdialect._util.arrays import Ints, run_starts
from ncdialect._util.labels import NameIndex
from ncdialect.analysis import Analysis
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import Transcripts
from ncdialect.explain.contrasts import PlacedSounds
from ncdialect.explain.form_classes import classes_of
from ncdialect.explain.groups import Heard
from ncdialect.measures.baselines.cells import ItemCells
from ncdialect.methods.aligned import AlignedGenerator
from ncdialect.report.scenes import rounded_distances

_MOST_WORDS, _FEWEST_WORDS, _MOST_RATES = 3000, 200, 600_000
_MOST_COST_ENTRIES = 8_000_000
"""Past this, as in an atlas of sentences, the costs would outweigh all the rest of the page."""


def forms_of(analysis: Analysis, atlas: Atlas, sites: Sequence[str]) -> dict[str, Any]:
    """Return every item's forms, and who says them.

    Forms are listed item by item. `perCell` counts the variants of each item × site, and `said`
    has each variant's form, numbered within its item.
    """
    if len(atlas.sites) > len(sites):
        atlas = atlas.select(sites)
    cells, rows = ItemCells.of(atlas), atlas.variants
    bounds, categorical = cells.words.bounds, not atlas.nouns.has_sounds
    texts = [rows.forms[form] for form in cells.words.form.tolist()]
    site = NameIndex(sites, "site").positions(atlas.sites)[rows.site]
    cell = rows.item.astype(np.int64) * len(sites) + site
    uses = np.sort(cells.word_of_row.astype(np.int64) * len(sites) + site)
    speakers = np.bincount(uses[run_starts(uses)] // len(sites))
    colour, heads = _classes(texts, speakers, bounds, categorical)
    costs = _costs(analysis, atlas.items)
    # Costs go by the model's own columns, which were fitted without the sites beside the tree.
    priced = costs and analysis.model and cast(AlignedGenerator, analysis.model.generator)
    placed = PlacedSounds.of(atlas, priced or Heard.by(analysis.matrix).aligner)
    return {
        "names": atlas.items,
        "perItem": np.diff(bounds),
        "texts": texts,
        "colour": colour,
        "heads": heads,
        "perCell": np.bincount(cell, minlength=len(atlas.items) * len(sites)),
        "said": (cells.word_of_row - bounds[rows.item])[np.argsort(cell, kind="stable")],
        "sounds": {
            "shown": not categorical,
            "names": ["", *(name.replace(" ", "␣") for name in placed.names[1:])],
            "perForm": np.bincount(placed.word, minlength=len(texts)),
            "column": placed.column,
            "sound": placed.sound,
        },
        "costs": costs,
    }


def _classes(texts: list[str], sites: Ints, bounds: Ints, categorical: bool) -> tuple[Ints, Ints]:
    """Return each form's class on its item's map, from 1 or else 0, and whether it names it."""
    numbers, heads = [0] * len(texts), [0] * len(texts)
    for start, stop in pairwise(bounds.tolist()):
        own = (-sites[start:stop]).tolist(), texts[start:stop], range(start, stop)
        place = {text: form for _, text, form in sorted(zip(*own, strict=True))}
        classes = classes_of(list(place), sites[list(place.values())].astype(float), categorical)
        for number, (head, members) in enumerate(classes.items(), 1):
            heads[place[head]] = 1
            for text in members:
                numbers[place[text]] = number
    return np.array(numbers), np.array(heads)


def _costs(analysis: Analysis, items: Sequence[str]) -> dict[str, Any] | None:
    """Return what the compressor charges for each feature of each cell, if it can tell.

    `cell` is items × clustered sites. It counts from 1 within each item, with 0 for none. So
    does each feature's `column`, where 0 is for a feature of the whole word.
    """
    model = analysis.model
    layout = model and getattr(model.generator, "layout", None)
    if not (model and layout and hasattr(model.compressor, "feature_costs")):
        return None
    texts, costs = model.texts, model.compressor.feature_costs(model.texts)
    if costs is None or len(costs.feature) > _MOST_COST_ENTRIES:
        return None
    # Numbers that count within a cell or an item fit fewer bytes.
    first_cell = np.where(costs.cell < 0, len(costs.changed), costs.cell).min(axis=0)
    cell = np.where(costs.cell < 0, 0, costs.cell - first_cell + 1)
    sizes, least = np.diff(costs.bounds), np.minimum.reduceat(costs.feature, costs.bounds[:-1])
    partial, parts = np.flatnonzero(costs.share < 1), {p: n for n, p in enumerate(texts.parts)}
    part = np.array([parts.get(item, 0) for item in items])
    is_measured = np.array([item in parts for item in items])
    return {
        "cell": (cell[texts.index.positions(analysis.matrix.labels)][:, part] * is_measured).T,
        "firstCell": first_cell[part],
        "repeats": texts.weights[part],
        "perCell": sizes,
        "firstFeature": least,
        "feature": costs.feature - np.repeat(least, sizes),
        "partial": partial,
        "share": costs.share[partial].astype(np.float32),
        "bits": costs.bits.astype(np.int64),  # Code lengths are whole bits.
        "changed": costs.changed.astype(np.float32),
        "copied": costs.copied,
        "column": np.maximum((costs.position - layout.first_column) // len(layout.tiers) + 1, 0),
        "tiers": len(layout.tiers),
    }


def rates_of(
    analysis: Analysis, texts: Transcripts, sites: Sequence[str], wanted: Sequence[str]
) -> dict[str, Any]:
    """Return how often each site has the commonest words and the `wanted` ones: words × sites.

    Where the measure has profiles, a word's share of a distance is the squared difference of its
    two `numbers`, over the pair's total of those.
    """
    stream, model = texts.words.take(texts.index.positions(sites)), analysis.model
    most = min(max(_MOST_RATES // len(sites), _FEWEST_WORDS), _MOST_WORDS)
    words = list(dict.fromkeys([*(analysis.texts or texts).words.commonest(most), *wanted]))
    counts = stream.counts_of(words).T.astype(np.int64)
    rates = {"names": words, "counts": counts, "lengths": stream.lengths}
    if model and hasattr(model.generator, "positions") and hasattr(model.compressor, "profiles"):
        labels = analysis.matrix.labels
        # The last column is for the words that the profiles lack.
        profiles = np.pad(model.compressor.profiles(model.texts.subset(labels)), ((0, 0), (0, 1)))
        place = {word: number for number, word in enumerate(model.generator.positions()[0])}
        shown, squares = profiles[:, [place.get(w, -1) for w in words]].T, (profiles**2).sum(axis=1)
        totals = DistanceMatrix(labels, squares[:, None] + squares - 2 * profiles @ profiles.T)
        rates.update(numbers=(shown - shown.min()).astype(int), totals=rounded_distances(totals))
    return rates
