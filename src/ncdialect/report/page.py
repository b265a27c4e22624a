"""Gather the parts of the report, and fill its template."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2

from ncdialect.analysis import Analysis
from ncdialect.baselines import levenshtein
from ncdialect.clustering import Stability, cophenetic_correlation, scale, score_cuts
from ncdialect.clustering.checks import checked
from ncdialect.data.axioms import saturation_note
from ncdialect.plot.areas import Areas, areas_of
from ncdialect.report import scenes
from ncdialect.report.colours import page_palette
from ncdialect.report.distances import nearest_sites, rounded_distances
from ncdialect.report.findings import describe_cut, offered_counts
from ncdialect.report.methods import encoding_sentence, methods_of, settings_of
from ncdialect.report.packing import as_json
from ncdialect.report.scores import Rival, geography_chart, own_groups, scores_of
from ncdialect.report.sharing import settings_without_forms
from ncdialect.report.tables import data_check
from ncdialect.report.words import explanations_of, forms_of

_SCRIPTS = (
    *("data", "elements", "state", "legends", "saving", "labels", "plane", "gestures", "words"),
    *("views", "pairs", "panel", "groups", "tree", "charts", "controls", "start"),
)
"""The page's script, in the order in which its files are joined."""


def render(
    analysis: Analysis,
    stability: Stability | None,
    *,
    title: str,
    notes: Sequence[str],
    command: str,
    forms: bool,
) -> str:
    """Return the page."""
    atlas, located, sites = analysis.atlas, analysis.located, analysis.matrix.labels
    areas = areas_of(located) if len(located.coordinates) > 1 else None
    rival = Rival.of("Levenshtein", levenshtein(atlas), analysis) if atlas else None
    scores, settings = scores_of(analysis, rival), settings_of(analysis, stability)
    data = {"title": title, **_data(analysis, stability, areas, rival, forms)}
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    doubt = score_cuts(analysis.matrix, analysis.tree).doubt if analysis.suggested else None
    cautions = [text for text in (saturation_note(analysis.matrix.values), doubt) if text]
    return environment.from_string(_asset("report.html")).render(
        data=data,
        json=as_json(data),
        summary=_summary(analysis),
        cautions=cautions,
        notes=[note for note in notes if not any(caution in note for caution in cautions)],
        command=command,
        analysis=analysis,
        atlas=atlas,
        located=located,
        running=False,
        set_aside=[],
        unplaced=[n for n, site in enumerate(sites) if site not in located.coordinates],
        areas=areas,
        stability=stability,
        heard=encoding_sentence(analysis),
        cophenetic=cophenetic_correlation(analysis.matrix, analysis.tree),
        rival=rival,
        scores=scores,
        check=data_check(atlas, forms) if atlas else None,
        methods=methods_of(analysis, stability, rival, scores),
        settings=json.dumps(
            settings if forms else settings_without_forms(settings),
            indent=2,
            ensure_ascii=False,
            default=str,
        ),
        style=_asset("report.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _data(
    analysis: Analysis,
    stability: Stability | None,
    areas: Areas | None,
    rival: Rival | None,
    forms: bool,
) -> dict[str, Any]:
    """Return all that the script draws."""
    matrix, tree, sites = (
        checked(analysis.matrix, "A report"),
        analysis.tree,
        analysis.matrix.labels,
    )
    scaling, counts = scale(matrix), offered_counts(analysis)
    return {
        "sites": sites,
        "clustered": len(matrix),
        "beside": [],
        "reference": None,
        "palette": page_palette(),
        "groupCount": analysis.group_count,
        "cuts": [
            describe_cut(analysis, stability, count)
            | {"agreement": rival and rival.agreement(tree, count)}
            for count in counts
        ],
        "distances": rounded_distances(matrix),
        "nearest": nearest_sites(matrix, []),
        "continuum": {"colours": list(scaling.colours.values()), "fit": scaling.fit},
        "scaling": scenes.scaling_scene(scaling, len(sites)),
        "map": areas and scenes.map_scene(areas, sites, matrix),
        "tree": scenes.tree_scene(tree),
        "geography": geography_chart(analysis),
        "own": own_groups(analysis.located, sites),
        "explanations": explanations_of(analysis, counts, forms),
        "wordColumns": ["Word", *(["Here", "Elsewhere"] if forms else []), "Score"],
        "forms": forms_of(analysis, sites) if forms and analysis.atlas else None,
        "rates": None,
    }


def _summary(analysis: Analysis) -> str:
    items = f" and {len(analysis.atlas.items):,} items" if analysis.atlas else ""
    chooser = "Silhouettes suggest" if analysis.suggested else "The analysis asked for"
    groups = f"{analysis.group_count} group{'s' * (analysis.group_count > 1)}"
    return f"{len(analysis.matrix):,} sites{items}. {chooser} {groups}."


def _asset(name: str) -> str:
    return (resources.files("ncdialect.report") / "assets" / name).read_text("utf-8")
