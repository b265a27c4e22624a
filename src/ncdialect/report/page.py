"""Gather the parts of the report, and fill its template."""

import base64
import hashlib
from contextlib import suppress
from importlib import resources
from typing import Any

import jinja2

from ncdialect import plot
from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability, cophenetic_correlation, scale
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError
from ncdialect.evaluation import check_data, expert_agreement
from ncdialect.plot.areas import areas_of
from ncdialect.plot.charts import CHART_SIZE
from ncdialect.report import figures
from ncdialect.report.explorer import explorer_data
from ncdialect.report.findings import Cells, GroupCard, comparison, group_cards, score_table
from ncdialect.report.methods import methods_paragraph, settings_record

_MOST_ITEM_MAPS = 4
_MOST_OWN_GROUPS = 24


def render(
    analysis: Analysis, stability: Stability | None, title: str, notes: list[str], command: str
) -> str:
    """Return the page."""
    atlas, located, scaling = analysis.atlas, analysis.located, scale(analysis.matrix)
    mapped = located if len(located.coordinates) > 1 else None
    areas, cards = areas_of(mapped) if mapped else None, group_cards(analysis, stability)
    script = _asset("report.js")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("report.html")).render(
        title=title,
        notes=notes,
        command=command,
        analysis=analysis,
        atlas=atlas,
        located=located,
        unplaced=[site for site in analysis.matrix.labels if site not in located.coordinates],
        areas=areas,
        stability=stability,
        cards=cards,
        data=explorer_data(analysis, scaling, areas),
        maps=figures.maps(mapped, analysis, scaling, stability) if mapped else [],
        item_maps=_item_maps(atlas, cards) if atlas and mapped else [],
        scaling=figures.scaling_picture(analysis),
        heat_map=figures.heat_picture(analysis),
        trees=figures.trees(analysis, stability),
        cophenetic=cophenetic_correlation(analysis.matrix, analysis.tree),
        methods=methods_paragraph(analysis, stability),
        settings=settings_record(analysis, stability),
        style=_asset("report.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **(_check(atlas) if atlas else {}),
        **_evaluation(analysis),
    )


def _asset(name: str) -> str:
    return resources.files("ncdialect.report").joinpath(name).read_text("utf-8")


def _item_maps(atlas: Atlas, cards: list[GroupCard]) -> list[figures.Picture]:
    best = {card.best_item: card.number for card in reversed(cards[:_MOST_ITEM_MAPS])}
    return [
        figures.map_picture(
            f"word-of-group-{number}",
            f"“{item}”, the word that best sets group {number} apart.",
            plot.item_map,
            atlas,
            item,
        )
        for item, number in sorted(best.items(), key=lambda pair: pair[1])
        if item is not None
    ]


def _check(atlas: Atlas) -> dict[str, Any]:
    check = check_data(atlas)
    tables: list[Any] = [check.symbols, check.sites, check.items, check.sounds]
    return {
        "check": check.caption.splitlines(),
        "check_tables": [(table.title, Cells.of(table.to_records())) for table in tables],
    }


def _evaluation(analysis: Analysis) -> dict[str, Any]:
    """Return the comparisons that the sites' coordinates and groups allow."""
    located = analysis.located
    against = comparison(analysis.atlas, analysis) if analysis.atlas else None
    pictures, disagreements, refusal = [], None, ""
    with suppress(InputError):
        caption = "Each pair of sites: its distance against the kilometres between them."
        pictures.append(
            figures.picture(
                "geography", caption, CHART_SIZE, plot.geography_plot, located, analysis.matrix
            )
        )
    if located.groups:
        try:
            agreement = expert_agreement(analysis.matrix, located, method=analysis.tree.method)
            disagreements = Cells.of(agreement.to_records())
        except InputError as error:
            refusal = str(error)
    if (
        located.groups.keys() & located.coordinates.keys()
        and len(set(located.groups.values())) <= _MOST_OWN_GROUPS
    ):
        caption = "Your own groups. Their colours are unrelated to those of the groups found."
        pictures.append(
            figures.map_picture("own-groups", caption, plot.group_map, located, located.groups)
        )
    return {
        "comparison": against,
        "scores": score_table(analysis, against),
        "comparison_pictures": pictures,
        "disagreements": disagreements,
        "refusal": refusal,
    }
