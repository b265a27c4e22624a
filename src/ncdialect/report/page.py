"""Gather the parts of the report, and fill its template."""

import base64
import hashlib
import json
import operator
import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from importlib import resources
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.tables import format_cell
from ncdialect._util.threads import one_blas_thread, thread_map
from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability
from ncdialect.data.atlas import Atlas
from ncdialect.data.axioms import saturation_note
from ncdialect.data.site_map import Basemap
from ncdialect.data.transcripts import Transcripts
from ncdialect.errors import quietly
from ncdialect.evaluation import check_data
from ncdialect.evaluation.data_check import text_findings
from ncdialect.plot import palette
from ncdialect.plot.areas import Areas, areas_of
from ncdialect.report import scenes
from ncdialect.report.files import shown_sites
from ncdialect.report.groups import describe_cut, explanations_of, offered_counts, own_groups
from ncdialect.report.methods import compared, encoding_sentence, methods_of, settings_of
from ncdialect.report.sharing import settings_without_forms, without_forms
from ncdialect.report.words import forms_of, rates_of

_SCRIPTS = (
    *("data", "elements", "state", "legends", "saving", "labels", "plane", "gestures", "words"),
    *("views", "differences", "pairs", "panel", "groups", "tree", "charts", "controls", "start"),
)
"""The page's script, in the order in which its files are joined."""
_PALETTE = {
    "ink": palette.INK,
    "blank": palette.NO_DATA,
    "sea": palette.SEA,
    "context": palette.CONTEXT_LAND,
    "coast": palette.COAST,
    "forms": ["#d4d4d4", *palette.FORM_COLOURS],
    "lines": palette.BORDER_STYLES,
    **{name: palette.shades(name) for name in palette.SCALES},
}


@one_blas_thread()
def render(
    analysis: Analysis,
    stability: Stability | None,
    *,
    title: str,
    notes: Sequence[str | Warning],
    command: str,
    forms: bool,
    basemap: Basemap,
) -> str:
    """Return the page. It numbers the sites in the tree first, and then those beside it."""
    matrix, given, nouns = analysis.distances, analysis.data, analysis.nouns
    sites, located = shown_sites(analysis)
    homes = tuple(given.homes[site] for site in sites) if given else sites
    shows_forms = forms and nouns.has_forms
    areas, groups_and_words = _worked_out(analysis, stability, sites, shows_forms, basemap)
    works = tomllib.loads(_asset("references.toml"))
    for cut in groups_and_words["cuts"]:
        text = methods_of(analysis, stability, cut["count"])
        cited = [work for citation, work in works.items() if citation in text.replace("(", "")]
        cut["methods"] = {"text": text, "references": cited}
        cut["rand"] = analysis.rand_indices(cut["count"])
    data = {
        "title": title,
        "labels": sites,
        "homes": () if homes == sites else homes,
        "nouns": {"row": nouns.row, "item": nouns.word, "form": nouns.form},
        "reference": analysis.reference and sites.index(analysis.reference),
        "foreign": list(map(sites.index, analysis.foreign)),
        "groupCount": analysis.group_count,
        "palette": _PALETTE,
        "own": own_groups(analysis, located, sites),
        "map": areas and scenes.map_scene(areas, sites, analysis),
        **scenes.scenes_of(analysis, len(sites)),
        **groups_and_words,
    }
    saturation = saturation_note(matrix.values, matrix.settings)
    settings = settings_of(analysis, stability)
    # The page says these in its own words.
    said = [*filter(None, [saturation]), *["Set aside as "] * bool(analysis.set_aside)]
    notes = [note for note in notes if not any(text in str(note) for text in said)]
    notes += text_findings(analysis.texts) if analysis.texts else []
    if not forms:
        notes, command = without_forms(analysis, notes, command)
        settings = settings_without_forms(settings)
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    return _template().render(
        data=data,
        json=_as_json(data),
        analysis=analysis,
        stability=stability,
        located=located,
        areas=areas,
        shows_forms=shows_forms,
        compared=compared(analysis),
        saturation=saturation,
        notes=list(dict.fromkeys(map(str, notes))),
        command=command,
        heard=encoding_sentence(analysis),
        check=check_data(given) if analysis.atlas else None,  # type: ignore[arg-type]
        settings=json.dumps(settings, indent=2, ensure_ascii=False, default=str),
        style=_asset("report.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def map_of(analysis: Analysis, basemap: Basemap) -> Areas | None:
    """Lay out the page's map, if it has one. `areas_of` keeps the result."""
    located = shown_sites(analysis)[1]
    return areas_of(located, basemap) if len(located.coordinates) > 1 else None


def _worked_out(
    analysis: Analysis,
    stability: Stability | None,
    sites: Sequence[str],
    shows_forms: bool,
    basemap: Basemap,
) -> tuple[Areas | None, dict[str, Any]]:
    """Return the areas, and the `cuts`, their `explanations`, and the `forms` or `rates`."""

    def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
        with quietly():  # Threads would otherwise undo each other's filters of warnings.
            return thread_map(operator.call, jobs)

    given = analysis.data if shows_forms else None
    analysis.borders()  # This resamples, which must be over before the baseline frees its tables.
    _, _, cuts, areas, _ = side_by_side(
        lambda: analysis.usual_correlation,
        lambda: analysis.scaling,  # early, while the memory still has room for its copies
        lambda: [describe_cut(analysis, stability, count) for count in offered_counts(analysis)],
        lambda: map_of(analysis, basemap),
        lambda: (analysis.geography, analysis.cophenetic),
    )
    explanations, words, *_ = side_by_side(
        lambda: explanations_of(analysis, cuts, shows_forms),
        lambda: {"forms": forms_of(analysis, given, sites)} if isinstance(given, Atlas) else {},
        lambda: analysis.usual and analysis.usual.geography,
    )
    if isinstance(given, Transcripts):
        named = [row[0] for own in explanations for row in own["words"]]
        words = {"rates": rates_of(analysis, given, sites, named)}
    return areas, {"cuts": cuts, "explanations": explanations, **words}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, optimized=False
    )
    environment.filters["cell"] = lambda x: f"{x:.3f}" if isinstance(x, float) else format_cell(x)
    return environment.from_string(_asset("report.html"))


def _asset(name: str) -> str:
    return (resources.files("ncdialect.report") / "assets" / name).read_text("utf-8")


def _as_json(data: dict[str, Any]) -> str:
    """Write data for a script element. With no `<` in it, no text can end that element."""
    text = json.dumps(
        data, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_packed
    )
    return text.replace("<", "\\u003c")


def _packed(array: NDArray[Any]) -> dict[str, str]:
    """Write an array in base64. Whole numbers, never negative here, take the fewest bytes."""
    kind = array.dtype if array.dtype.kind == "f" else np.min_scalar_type(int(array.max(initial=0)))
    content = np.ascontiguousarray(array, kind.newbyteorder("<")).tobytes()
    return {"dtype": kind.name, "base64": base64.b64encode(content).decode()}
