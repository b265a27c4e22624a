"""Gather the parts of the report, and fill its template."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib import resources

import attrs
import jinja2

from ncdialect._util.threads import one_blas_thread
from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability, cophenetic_correlation
from ncdialect.plot.areas import areas_of
from ncdialect.report.contents import all_sites, contents_of, site_map_of
from ncdialect.report.findings import cautions_of
from ncdialect.report.methods import compared, encoding_sentence, methods_of, settings_of
from ncdialect.report.packing import as_json
from ncdialect.report.scores import Rival, scores_of
from ncdialect.report.sharing import settings_without_forms, shown_notes
from ncdialect.report.tables import data_check

_SCRIPTS = (
    *("data", "elements", "state", "legends", "saving", "labels", "plane", "gestures", "words"),
    *("views", "differences", "pairs", "panel", "groups", "tree", "charts", "controls", "start"),
)
"""The page's script, in the order in which its files are joined."""
_SET_ASIDE = "Set aside as "


@one_blas_thread()
def render(
    analysis: Analysis,
    stability: Stability | None,
    *,
    title: str,
    notes: Sequence[str | Warning],
    command: str,
    forms: bool,
) -> str:
    """Return the page."""
    sites, located, atlas = all_sites(analysis), site_map_of(analysis), analysis.atlas
    areas = areas_of(located) if len(located.coordinates) > 1 else None
    rival, cautions = Rival.of(analysis), cautions_of(analysis)
    scores, settings = scores_of(analysis, rival), settings_of(analysis, stability)
    data = {"title": title, **contents_of(analysis, stability, areas, rival, forms)}
    for cut in data["cuts"]:
        own = attrs.evolve(analysis, groups=analysis.tree.cut(cut["count"]), suggested=analysis.suggested and cut["count"] == analysis.group_count)
        cut["methods"] = attrs.asdict(methods_of(own, stability, rival, scores))
    # The page says these in its own words.
    said = (*cautions, *[_SET_ASIDE] * bool(analysis.set_aside))
    notes = [note for note in notes if not any(text in str(note) for text in said)]
    shown, command = shown_notes(analysis, notes, command, forms)
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(_asset("report.html")).render(
        data=data,
        json=as_json(data),
        compared=compared(analysis),
        cautions=cautions,
        notes=shown,
        command=command,
        analysis=analysis,
        atlas=atlas,
        texts=analysis.texts,
        located=located,
        of_texts=analysis.texts is not None,
        set_aside=[n for n, site in enumerate(sites) if site in analysis.set_aside],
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


def _asset(name: str) -> str:
    return (resources.files("ncdialect.report") / "assets" / name).read_text("utf-8")
