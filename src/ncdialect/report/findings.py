"""What the page says of each number of groups: their members, colours and firmness."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability, Tree, typical_sites
from ncdialect.clustering.stability import GroupStability, percent
from ncdialect.data.axioms import saturation_note
from ncdialect.report.colours import group_paints

_USUAL_MOST_GROUPS = 10


def offered_counts(analysis: Analysis) -> list[int]:
    """Return the numbers of groups that the page offers."""
    usual = range(2, min(_USUAL_MOST_GROUPS, len(analysis.matrix)) + 1)
    return sorted({*usual, analysis.group_count})


def cautions_of(analysis: Analysis) -> list[str]:
    """Return what a reader must know before any group: saturation, and that none stands out."""
    return [
        text
        for text in (
            saturation_note(analysis.matrix.values, analysis.matrix.settings),
            analysis.doubt,
        )
        if text
    ]


def describe_cut(analysis: Analysis, stability: Stability | None, count: int) -> dict[str, Any]:
    """Describe one cut. A group's `cluster` is its node in the tree, the same in every cut."""
    tree, index = analysis.tree, analysis.matrix.index
    cut = tree.cut(count)
    paints, typical = group_paints(cut), typical_sites(analysis.matrix, cut)
    groups: list[dict[str, Any]] = [
        {
            "number": number,
            "cluster": top,
            "size": tree.sizes.item(top),
            "paint": paints[number],
            "typical": index[typical[number]],
        }
        for number, top in sorted((cut[_first_site(tree, top)], top) for top in tree.tops(count))
    ]
    described = {
        "count": count,
        "of": np.array([cut[site] for site in analysis.matrix.labels]),
        "groups": groups,
    }
    if stability is None:
        untested = "Their firmness was not tested."
        return {**described, "verdict": f"{count} groups.", "evidence": untested, "wavering": []}
    judged = stability.at(count)
    rows, stays = judged.group_stability.rows, judged.sites
    for group, row in zip(groups, rows, strict=True):
        group.update(overlap=percent(row.overlap), firmness=row.firmness)
    wavering = sorted((stays[site], site) for row in rows for site in row.wavering)
    return {
        **described,
        "verdict": _verdict(rows),
        "evidence": _evidence(rows, judged),
        "stays": np.array([percent(stays[site]) for site in analysis.matrix.labels]),
        "wavering": [index[site] for _, site in wavering],
    }


def _first_site(tree: Tree, node: int) -> str:
    return tree.order[tree.starts.item(node)]


def _verdict(rows: Sequence[GroupStability]) -> str:
    """Say how firm the groups are, the firmest first."""
    if len(rows) == 1:
        return "All sites are in one group."
    numbers: dict[str, list[int]] = {}
    for row in sorted(rows, key=lambda row: -row.overlap):
        numbers.setdefault(row.firmness, []).append(row.group)
    if len(numbers) == 1:
        return f"The {len(rows)} groups are {rows[0].firmness}."
    if len(rows) > _USUAL_MOST_GROUPS:
        parts = [f"{len(own)} {_is(own)} {word}" for word, own in numbers.items()]
        return f"Of {len(rows)} groups, {'; '.join(parts)}."
    parts = [
        f"group{'s' * (len(own) > 1)} {_and(sorted(own))} {_is(own)} {word}"
        for word, own in numbers.items()
    ]
    return f"{'; '.join(parts)}.".capitalize()


def _evidence(rows: Sequence[GroupStability], stability: Stability) -> str:
    if len(rows) == 1:
        return ""
    noisy = stability.settings.get("procedure") == "noise"
    resampled = "items" if stability.settings.get("of") == "items" else "data"
    how = "with noise added to the distances" if noisy else f"with the {resampled} resampled"
    low, high = (percent(end(row.overlap for row in rows)) for end in (min, max))
    span = f"{low}%" if low == high else f"{low}% to {high}%"
    return f"In {stability.replicates} runs {how}, they come back with a mean overlap of {span}."


def _is(numbers: Sequence[int]) -> str:
    return "is" if len(numbers) == 1 else "are"


def _and(numbers: Sequence[int]) -> str:
    *first, last = map(str, numbers)
    return f"{', '.join(first)} and {last}" if first else last
