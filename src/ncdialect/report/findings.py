"""The report's tables: the groups, what sets them apart, and how the distances score."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import attrs

from ncdialect import plot
from ncdialect._util.tables import Tabular, format_cell, printable
from ncdialect.analysis import Analysis
from ncdialect.baselines import levenshtein
from ncdialect.clustering import Stability, cluster
from ncdialect.clustering.groups import correlation
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.evaluation import expert_agreement, score_geography
from ncdialect.explain import explain_groups

_ROWS_PER_GROUP = 6
_MOST_EXPLAINED = 20
_MOST_ROWS = 300


@attrs.frozen
class Cells:
    """A table, ready to show. A cell is a list of pieces, and lines break only between them."""

    header: list[str]
    rows: list[list[list[str]]]
    hidden: int

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]]) -> "Cells":
        records = list(records)
        keys = list(dict.fromkeys(key for record in records for key in record))
        rows = [[_cell(record.get(key)) for key in keys] for record in records[:_MOST_ROWS]]
        return cls([key.replace("_", " ") for key in keys], rows, len(records) - len(rows))


@attrs.frozen
class GroupCard:
    number: int
    colour: str
    sites: list[str]
    typical: str
    support: float | None
    overlap: float | None
    words: Cells | None
    sounds: Cells | None
    best_item: str | None


def group_cards(analysis: Analysis, stability: Stability | None) -> list[GroupCard]:
    """Describe each group. The largest are explained by their words and sounds."""
    explained = {}
    if analysis.atlas is not None and analysis.group_count > 1:
        # The small groups of a fine cut count as one, on the outside of the rest.
        merged = {site: min(n, _MOST_EXPLAINED + 1) for site, n in analysis.groups.items()}
        explained = explain_groups(analysis.atlas, merged)
        explained.pop(_MOST_EXPLAINED + 1, None)
    held = {} if stability is None else {row.group: row for row in stability.group_stability}
    colours, cards = plot.group_colours(analysis.groups), []
    for record in analysis.to_records():
        number, own = record["group"], explained.get(record["group"])
        cards.append(
            GroupCard(
                number,
                colours[number],
                record["sites"],
                record["typical site"],
                held[number].support if held else None,
                held[number].overlap if held else None,
                _top(own.words, "item", "inside", "outside", "score") if own else None,
                _top(own.sounds, "inside", "outside", "words", "items") if own else None,
                own.words[0].item if own and len(own.words) else None,
            )
        )
    return cards


@attrs.frozen
class AgainstLevenshtein:
    """How alike the two methods' distances and groups are, and Levenshtein's own distances."""

    correlation: float
    adjusted_rand: float | None
    matrix: DistanceMatrix


def comparison(atlas: Atlas, analysis: Analysis) -> AgainstLevenshtein:
    """Compare the distances and their groups with those of plain Levenshtein."""
    own, method = analysis.matrix, analysis.tree.method
    plain, adjusted_rand = levenshtein(atlas).select(own.labels), None
    if 1 < analysis.group_count < len(own):
        cut = cluster(plain, method).cut(analysis.group_count)
        adjusted_rand = expert_agreement(plain, analysis.groups, clusters=cut).adjusted_rand
    likeness = correlation(own.to_condensed(), plain.to_condensed())
    return AgainstLevenshtein(likeness, adjusted_rand, plain)


def score_table(analysis: Analysis, against: AgainstLevenshtein | None) -> Cells:
    """Score the distances, beside Levenshtein's where there were forms to compute it from."""
    located, method = analysis.located, analysis.tree.method
    ours = _scores(analysis.matrix, located, method)
    others = {"Levenshtein": _scores(against.matrix, located, method)} if against else {}
    return Cells.of(
        {"score": name, "these distances": score} | {k: v.get(name) for k, v in others.items()}
        for name, score in ours.items()
    )


def _scores(matrix: DistanceMatrix, atlas: Atlas | SiteMap, method: str) -> dict[str, float]:
    """Return the scores that the atlas's coordinates and groups allow."""
    scores = {}
    with suppress(InputError):
        geography = score_geography(matrix, atlas)
        scores["Local incoherence (lower is better)"] = geography.local_incoherence
        scores["Correlation with log kilometres"] = geography.correlation
    with suppress(InputError):
        agreement = expert_agreement(matrix, atlas, method=method)
        scores["Your groups: adjusted Rand index"] = agreement.adjusted_rand
        scores["Your groups: normalised mutual information"] = agreement.mutual_information
        scores["Your groups: nearest site in the same group"] = agreement.nearest_neighbour
    return scores


def _top(table: Tabular, *keys: str) -> Cells:
    records = table.to_records()
    return Cells.of({key: record[key] for key in keys} for record in records[:_ROWS_PER_GROUP])


def _cell(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{printable(form)} {share:.0%}" for form, share in value.items()]
    return [f"{value:.3f}" if isinstance(value, float) else format_cell(value)]
