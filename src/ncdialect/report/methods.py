"""A paragraph on the method that a paper can quote, and the record needed to repeat the run."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from typing import Any

import attrs

from ncdialect._util.version import __version__
from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability
from ncdialect.report.references import references_in
from ncdialect.report.scores import Rival, Scores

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
    "(Wieling et al. 2009)",
    "relative_identity": "the complement of the relative identity value (Goebl 1984)",
    "weighted_identity": "the complement of the weighted identity value (Goebl 1984)",
    "cosine_delta": "Cosine Delta (Smith and Aldridge 2011)",
}


@attrs.frozen
class Methods:
    """The paragraph, and the works that it cites."""

    text: str
    references: list[str]


def methods_of(
    analysis: Analysis, stability: Stability | None, rival: Rival | None, scores: Scores
) -> Methods:
    """Describe what was done, from the settings that the results record."""
    sentences = [
        *_distances(analysis),
        encoding_sentence(analysis),
        _clustering(analysis),
        *([] if stability is None else [_firmness(stability.settings)]),
        "The continuum is shown by classical multidimensional scaling (Torgerson 1952).",
        *_evaluation(analysis, rival, scores),
        f"The analysis used ncdialect {__version__}.",
    ]
    text = " ".join(filter(None, sentences))
    return Methods(text, references_in(text))


def settings_of(analysis: Analysis, stability: Stability | None) -> dict[str, Any]:
    """Return every setting and version."""
    support = {} if stability is None else stability.settings
    return {
        "notation": analysis.atlas and analysis.atlas.notation.settings,
        "distances": dict(analysis.matrix.settings),
        "clustering": {"method": analysis.tree.method, "groups": analysis.group_count},
        "support": {key: value for key, value in support.items() if key != "distances"},
        "versions": {
            "ncdialect": __version__,
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in _LIBRARIES},
        },
    }


def encoding_sentence(analysis: Analysis) -> str:
    """Say which sounds counted, if not all of them did."""
    settings = analysis.matrix.settings
    encoding = settings.get("generator", settings).get("encoding") or {}
    parts = []
    if encoding.get("name", "segment") != "segment":
        parts.append(f"sounds were written in the {encoding['name']} encoding")
    if kept := encoding.get("keep"):
        parts.append(f"only {' and '.join(kept)} counted")
    if hidden := encoding.get("hide"):
        parts.append(f"the comparison ignored {' and '.join(hidden)}")
    sentence = "; ".join(parts)
    return sentence and f"{sentence[0].upper()}{sentence[1:]}."


def homes_of(analysis: Analysis, rows: Iterable[str]) -> list[str]:
    """Return the site of each row, which differs from it where rows are speakers or periods."""
    return [analysis.data.homes[row] if analysis.data else row for row in rows]


def compared(analysis: Analysis) -> str:
    """Count the rows of the matrix, as in "30 word lists from 15 sites"."""
    rows, sites = len(analysis.matrix), len(set(homes_of(analysis, analysis.matrix.labels)))
    if sites < rows:
        return f"{rows:,} {'texts' if analysis.texts else 'word lists'} from {sites:,} sites"
    return f"{rows:,} {'texts' if analysis.texts else 'sites'}"


def _distances(analysis: Analysis) -> Iterator[str]:
    settings, atlas = analysis.matrix.settings, analysis.atlas
    items = "" if atlas is None else f" on {len(atlas.items)} items"
    yield f"We compared {compared(analysis)}{items}."
    if count := len(analysis.set_aside):
        why = "were in another language" if analysis.texts else "had too few items"
        yield f"Another {count} {why}, and took no part in the tree or the scores."
    if analysis.reference:
        yield f"{analysis.reference} served as a reference: it was measured, but not clustered."
    if "compressor" not in settings:
        method = settings.get("method")
        named = _MEASURES.get(str(method), f"the method {method!r}")
        yield f"Their distances were computed {f'by {named}' if method else 'beforehand'}."
        if most := settings.get("variants_per_cell"):
            yield f"Cells with more than {most} variants were sampled down to that many."
        return
    generator = settings.get("generator", {})
    if "most_words" in generator:
        marks = "Case, punctuation and marks of transcription"
        yield f"{marks if generator.get('drop') else 'Case and punctuation'} were ignored."
        yield (
            "Each text became a profile, of one size "
            f"whatever its length, of how far the rates of up to {generator['most_words']} common "
            "words, and of letters and pairs of letters, lie from those of the collection. A rate "
            "weighs as much as it varies beyond sampling."
        )
    elif analysis.atlas and (generator or analysis.model):
        name = generator.get("name") or type(analysis.model and analysis.model.generator).__name__
        yield (
            "Following Simov and Osenova (2005), each site's forms were written as one text, "
            f"here by the {name} generator. Each pair was compared on the items that both "
            "sites have."
        )
    elif analysis.texts and analysis.texts.drop:
        yield "Marks of transcription were left out."
    compressor = settings["compressor"]
    name = "contrastive " * bool(compressor.get("contrastive")) + compressor["name"]
    yield (
        "The distance between two sites is the normalised compression distance of their texts "
        "(Cilibrasi and Vitányi 2005), (C(xy) − min(C(x), C(y))) / max(C(x), C(y)), where C is "
        f"the size under the {name} compressor."
    )


def _clustering(analysis: Analysis) -> str:
    method = _LINKAGES.get(analysis.tree.method, f"{analysis.tree.method} linkage")
    why = ", the number suggested by mean silhouettes (Rousseeuw 1987)" * analysis.suggested
    return (
        f"The sites were clustered by {method}, and the tree was cut into "
        f"{analysis.group_count} groups{why}."
    )


def _firmness(settings: Mapping[str, Any]) -> str:
    procedure = settings.get("procedure")
    if procedure == "noise":
        runs = (
            f"{settings['runs']} runs of noisy clustering (Nerbonne et al. 2008), with noise of up "
            f"to {settings['noise']} standard deviations (seed {settings['seed']})"
        )
    elif procedure:
        units = "stretches of each text" if settings.get("of") == "stretches" else "the items"
        runs = (
            f"{settings['replicates']} {procedure} samples of {units} (Felsenstein 1985; seed "
            f"{settings['seed']})"
        )
    else:
        runs = "replicates of the tree"
    return (
        "A group's firmness is its mean Jaccard overlap with the most similar group (Hennig 2007) "
        f"in {runs}."
    )


def _evaluation(analysis: Analysis, rival: Rival | None, scores: Scores) -> Iterator[str]:
    if analysis.atlas is not None and analysis.group_count > 1:
        yield "The words that set a group apart were ranked after Prokić et al. (2012)."
    elif analysis.texts and analysis.group_count > 1:
        yield "The words that set a group apart were ranked by the difference in their rates."
    if rival:
        name = _MEASURES.get(rival.matrix.settings.get("method", ""), rival.name)
        yield f"The distances were compared with {name}."
    if scores.geographic:
        yield "Their fit to geography is local incoherence (Nerbonne and Kleiweg 2007)."
    if rival or scores.disagreements:
        yield "Groupings were compared by the adjusted Rand index (Hubert and Arabie 1985)."
