"""A paragraph on the method that a paper can quote, and the record needed to repeat the run."""

import json
import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from ncdialect._util.version import __version__
from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability

_LIBRARIES = ("numpy", "scipy", "rapidfuzz", "matplotlib", "shapely")
_WHY_SUGGESTED = (
    ", the number from 2 to 10 with the highest mean silhouette, "
    "preferring cuts that do more than split off outliers"
)
_METHODS = {
    "average": "average linkage (UPGMA)",
    "weighted": "weighted linkage (WPGMA)",
    "ward": "Ward's method",
    "nj": "neighbour joining",
    "quartet": "the quartet method",
}


def methods_paragraph(analysis: Analysis, stability: Stability | None) -> str:
    """Describe what was done, from the settings that the results record."""
    method = _METHODS.get(analysis.tree.method, f"{analysis.tree.method} linkage")
    why = _WHY_SUGGESTED * analysis.suggested
    sentences = [
        *_distances(analysis),
        f"The sites were clustered by {method}, and the tree was cut into "
        f"{analysis.group_count} groups{why}.",
        *([] if stability is None else [_support(stability.settings)]),
        f"The analysis used ncdialect {__version__}.",
    ]
    return " ".join(sentences)


def settings_record(analysis: Analysis, stability: Stability | None) -> str:
    """Return every setting and version, as JSON."""
    support = {} if stability is None else stability.settings
    record = {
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
    return json.dumps(record, indent=2, ensure_ascii=False, default=str)


def _distances(analysis: Analysis) -> list[str]:
    settings, atlas = analysis.matrix.settings, analysis.atlas
    items = "" if atlas is None else f" on {len(atlas.items)} items"
    sentences = [f"We compared {len(analysis.matrix)} sites{items}."]
    if "compressor" not in settings:
        by = f"by the method {settings['method']!r}" if "method" in settings else "beforehand"
        return [*sentences, f"Their distances were computed {by}."]
    if generator := settings.get("generator", {}).get("name"):
        sentences.append(
            "Following Simov and Osenova (2005), each site's forms were written as one text, "
            f"here by the {generator} generator. Each pair was compared on the items that both "
            "sites have."
        )
    compressor = settings["compressor"]
    name = "contrastive " * bool(compressor.get("contrastive")) + compressor["name"]
    sentences.append(
        "The distance between two sites is the normalised compression distance of their texts "
        "(Cilibrasi and Vitányi 2005), (C(xy) − min(C(x), C(y))) / max(C(x), C(y)), where C is "
        f"the size under the {name} compressor."
    )
    return sentences


def _support(settings: Mapping[str, Any]) -> str:
    if settings["procedure"] == "noise":
        return (
            f"Support is the share of {settings['runs']} runs of noisy clustering (Nerbonne et al. "
            f"2008), with noise of up to {settings['noise']} standard deviations, that hold a "
            f"cluster (seed {settings['seed']})."
        )
    return (
        f"Support is the share of {settings['replicates']} {settings['procedure']} samples of the "
        f"items (Felsenstein 1985) that hold a cluster (seed {settings['seed']})."
    )
