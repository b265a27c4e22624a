"""A paragraph on the method that a paper can quote, and the record needed to repeat the run."""

import platform
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from ncdialect._util.version import __version__
from ncdialect.analysis import Analysis
from ncdialect.analysis.sharpness import SHARP_FROM, how_tested
from ncdialect.clustering import Stability
from ncdialect.data.transcripts import TRANSCRIPTION_MARKS
from ncdialect.measures.protocol import form_settings

_LIBRARIES = ("numpy", "scipy", "rapidfuzz", "shapely")
_LINKAGES = {
    "average": "average linkage (UPGMA; Sokal and Michener 1958)",
    "weighted": "weighted linkage (WPGMA; Sokal and Michener 1958)",
    "ward": "Ward's method (Ward 1963)",
    "gabmap-ward": "Ward's method (Ward 1963) on unsquared distances, as in Gabmap",
    "nj": "neighbour joining (Saitou and Nei 1987)",
    "quartet": "the quartet method (Cilibrasi and Vitányi 2005)",
}
_MEASURES = {
    "levenshtein": "Levenshtein distance (Levenshtein 1966)",
    "tokenised_levenshtein": "Levenshtein distance (Levenshtein 1966) over phonetic tokens",
    "pmi_levenshtein": "Levenshtein distance with costs learned by pointwise mutual information "
    "(Wieling et al. 2009), among differing sounds only (Wieling 2012)",
    "relative_identity": "the complement of the relative identity value (Goebl 1984)",
    "weighted_identity": "the complement of the weighted identity value (Goebl 1984)",
    "cosine_delta": "Cosine Delta (Smith and Aldridge 2011)",
}
_GENERATORS = {
    "aligned": "The forms of each item were aligned with each other.",
    "profile": "Each text became a profile of the rates of its common words and letters.",
    "word list": "Each {row}'s text was the list of its forms.",
    "permutation": "Each {row}'s text listed the permutations of the sounds of each of its forms.",
    "corpus": "Each {row}'s text was one sequence of words, written in its own forms.",
}
"""For generators that have no `describe`, and for a matrix that only records its generator."""
_FORMULAS = {
    "ncd": "their normalised compression distance (Cilibrasi and Vitányi 2005), "
    "(C(xy) − min(C(x), C(y))) / max(C(x), C(y))",
    "cdm": "their compression-based dissimilarity (Keogh et al. 2004), C(xy) / (C(x) + C(y))",
    "clm": "their Chen-Li metric (Sculley and Brodley 2006), 1 − (C(x) + C(y) − C(xy)) / C(xy)",
}


def methods_of(analysis: Analysis, stability: Stability | None, count: int) -> str:
    """Describe what was done to find `count` groups, from the settings that the results record."""
    sentences = [
        *_data(analysis),
        *_distances(analysis),
        encoding_sentence(analysis),
        *_groups(analysis, count),
        *([_firmness(stability, analysis.nouns.word)] if stability and count > 1 else []),
        "The continuum is shown by classical multidimensional scaling (Torgerson 1952).",
        *_evaluation(analysis, count),
        f"The analysis used ncdialect {__version__}.",
    ]
    return " ".join(filter(None, sentences))


def settings_of(analysis: Analysis, stability: Stability | None) -> dict[str, Any]:
    """Return every setting and version."""
    support = {} if stability is None else stability.settings
    return {
        "notation": analysis.atlas and analysis.atlas.notation.settings,
        "distances": dict(analysis.matrix.settings),
        "clustering": {
            "method": analysis.tree.method,
            "groups": analysis.group_count,
            "min_group_share": analysis.min_group_share,
            "seed": analysis.seed,
        },
        "support": {key: value for key, value in support.items() if key != "distances"},
        "versions": {
            "ncdialect": __version__,
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in _LIBRARIES},
        },
    }


def encoding_sentence(analysis: Analysis) -> str:
    """Say which sounds counted, if not all of them did."""
    encoding = form_settings(analysis.matrix).get("encoding") or {}
    parts = []
    if encoding.get("name", "segment") != "segment":
        parts.append(f"sounds were written in the {encoding['name']} encoding")
    if kept := encoding.get("keep"):
        parts.append(f"only {' and '.join(kept)} counted")
    if hidden := encoding.get("hide"):
        parts.append(f"the comparison ignored {' and '.join(hidden)}")
    sentence = "; ".join(parts)
    return sentence and f"{sentence[0].upper()}{sentence[1:]}."


def compared(analysis: Analysis) -> str:
    """Count what was clustered, as in "30 speakers from 15 sites on 100 words"."""
    rows, data, nouns = analysis.matrix.labels, analysis.data, analysis.nouns
    homes = {data.homes[row] for row in rows} if data else set(rows)
    origin = f" from {len(homes):,} site{'s' * (len(homes) > 1)}" * (homes != set(rows))
    items = ""
    if measured := analysis.atlas and (analysis.measure or analysis.atlas):
        items = f" on {measured.present.any(axis=0).sum():,} {nouns.item}s"
    return f"{len(rows):,} {nouns.row}s{origin}{items}"


def _data(analysis: Analysis) -> Iterator[str]:
    yield f"We compared {compared(analysis)}."
    if count := len(analysis.set_aside):
        why = "foreign to the others" if analysis.texts else "too sparse"
        verb = "was" if count == 1 else "were"
        yield f"Another {count} {verb} {why}, and took no part in the tree."
    if analysis.texts and (drop := analysis.texts.drop):
        what = "Marks of transcription" if drop == TRANSCRIPTION_MARKS else "Matches of a pattern"
        yield f"{what} were left out of the texts."
    if analysis.reference:
        yield f"{analysis.reference} served as a reference: it was measured, but not clustered."
    if analysis.atlas and not analysis.nouns.has_forms:
        yield "The words were recorded, not transcribed; a speech model turned them into units."
        for note in analysis.atlas.reading.notes if analysis.atlas.reading else ():
            yield f"We {note[0].lower()}{note[1:]}."


def _distances(analysis: Analysis) -> Iterator[str]:
    settings, atlas, nouns = analysis.matrix.settings, analysis.atlas, analysis.nouns
    if "compressor" not in settings:
        method = settings.get("method")
        named = _MEASURES.get(str(method), f"the method {method!r}")
        yield f"Distances were computed {f'by {named}' if method else 'beforehand'}."
        if most := settings.get("variants_per_cell"):
            yield f"Cells with more than {most} variants were sampled down to that many."
        return
    yield "Distances were measured by compression, following Simov and Osenova (2005)."
    model, compressor = analysis.model, settings["compressor"]
    generator = settings.get("generator", {}).get("name")
    if model and hasattr(model.generator, "describe"):
        yield model.generator.describe(model.data)
    elif generator in _GENERATORS:
        yield _GENERATORS[generator].format(row=nouns.row)
    elif generator and atlas:
        yield f"Each {nouns.row}'s text was written by the plugin {generator!r}."
    code = f"the code of the {compressor['name']} compressor"
    if not model and "model" in compressor:
        code = "a code learned from data"
    code = getattr(model and model.compressor, "description", code)
    formula = settings.get("formula", "ncd")
    formula = _FORMULAS.get(formula, f"given by the function {formula}")
    yield (
        f"The distance between two {nouns.row}s is {formula}, where C(x) and C(y) are their "
        f"compressed sizes, and C(xy) that of both together, in {code}."
    )
    if "model" in compressor:
        earlier = getattr(analysis.measure, "arguments", {}).get("measure")
        source = "this atlas" if model else "an atlas"
        if earlier:
            source = f"an atlas of {len(earlier.data.labels):,} {nouns.row}s"
        yield f"That code was fitted to {source}, so distances are relative to that atlas."
    if atlas:
        yield f"Each pair was compared on the {nouns.item}s that both have."


def _groups(analysis: Analysis, count: int) -> Iterator[str]:
    method, row = analysis.tree.method, analysis.nouns.row
    suggested = analysis.suggested and count == analysis.group_count and len(analysis.matrix) > 2
    yield (
        f"The {row}s were clustered by {_LINKAGES.get(method, f'{method} linkage')}, and the tree "
        f"was cut into {count} group{'s' * (count > 1)}"
        f"{', the number suggested by mean silhouettes (Rousseeuw 1987)' * suggested}."
    )
    if outliers := len(analysis.cut(count).outliers):
        yield (
            f"Outliers, {outliers} in all, lay on branches smaller than any group, with under "
            f"{100 * analysis.min_group_share:g}% of the {row}s; they did not count as groups, and "
            "were given to the nearest."
        )
    if borders := analysis.borders(count):
        yield (
            "The step at a border is how much more neighbours differ across it than elsewhere, in "
            "a regression of the log distances to each site's eight nearest on km, log km and "
            f"an effect for each {row}. A border is sharp if its step is at least {SHARP_FROM:.0%} "
            "and its simultaneous 95% interval lies above 0."
        )
        yield how_tested(borders, analysis.measure)
    if count > 1:
        yield f"Each {row}'s shares of the groups were fitted by non-negative least squares."


def _firmness(stability: Stability, item: str) -> str:
    settings, runs = stability.settings, f"{stability.replicates} replicates of the tree"
    if (procedure := settings.get("procedure")) == "noise":
        runs = (
            f"{settings['runs']} runs of noisy clustering (Nerbonne et al. 2008), with noise of up "
            f"to {settings['noise']} standard deviations (seed {settings['seed']})"
        )
    elif procedure:
        units = "stretches of each text" if settings.get("of") == "stretches" else f"the {item}s"
        runs = (
            f"{settings['replicates']} {procedure} samples of {units} (Felsenstein 1985; seed "
            f"{settings['seed']})"
        )
    return (
        "A group's firmness is its mean Jaccard overlap with the most similar group (Hennig 2007) "
        f"in {runs}. {stability.meaning}"
    )


def _evaluation(analysis: Analysis, count: int) -> Iterator[str]:
    ranked = f"The {analysis.nouns.word}s that set a group apart were ranked by"
    if analysis.atlas and count > 1:
        yield (
            f"{ranked} how much less they differ within the group than between it and the rest "
            "(Prokić et al. 2012)."
        )
    elif analysis.texts and count > 1:
        yield (
            f"{ranked} the size of the difference between the group and the rest in the mean "
            "square root of their rate, in standard errors."
        )
    if usual := analysis.usual:
        yield f"The distances were compared with {_MEASURES[usual.matrix.settings['method']]}."
    if analysis.geography:
        yield "Their fit to geography is local incoherence (Nerbonne and Kleiweg 2007)."
    if analysis.rand_indices(count):
        yield "Groupings were compared by the adjusted Rand index (Hubert and Arabie 1985)."
