"""What the page holds of each number of groups, and of the user's own groups."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability
from ncdialect.clustering.stability import percent
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.plot import palette

_USUAL_MOST_GROUPS, _MOST_OWN_GROUPS = 10, 40
_ROWS_PER_GROUP = 6
_MOST_EXPLAINED = 50
"""Of a finer cut, only the largest groups are explained."""
_Record = dict[str, Any]


def offered_counts(analysis: Analysis) -> list[int]:
    """Return the numbers of groups that the page offers: the usual, the analysis's, the user's."""
    known = len(set(analysis.located.groups.values()))
    counts = {*range(2, min(_USUAL_MOST_GROUPS, len(analysis.matrix)) + 1), analysis.group_count}
    return sorted(counts | ({known} if 1 < known <= _MOST_OWN_GROUPS else set()))


def explanations_of(analysis: Analysis, cuts: list[_Record], forms: bool) -> list[_Record]:
    """Explain each group once, as cuts share most, and give it the number of its `explanation`."""
    numbers: dict[tuple[str, ...], int] = {}
    # The words of running texts are their forms.
    for cut in cuts[analysis.group_count == 1 :] if forms or analysis.atlas else ():
        for group in cut["groups"][:_MOST_EXPLAINED]:
            members = np.compress(cut["of"] == group["number"], analysis.matrix.labels).tolist()
            group["explanation"] = numbers.setdefault(tuple(members), len(numbers))
    return [
        {
            "words": [
                [r.item, r.score, *map(_usage, (r.inside, r.outside) * forms)]
                for r in own.words
                if r.score
            ],
            "sounds": [[r.inside, r.outside, r.words, r.items] for r in own.sounds if forms],
        }
        for own in analysis.explain(list(numbers), _ROWS_PER_GROUP)
    ]


def _usage(usage: Mapping[str, float] | float) -> object:
    """Return a rate, or forms and their shares as pairs, since JSON reorders keys such as "12"."""
    return list(usage.items()) if isinstance(usage, Mapping) else usage


def describe_cut(analysis: Analysis, stability: Stability | None, count: int) -> _Record:
    """Describe one cut. Sites go by their numbers, and `shares` is sites × groups, in percent."""
    labels, index, cut = analysis.matrix.labels, analysis.matrix.index, analysis.cut(count)
    borders, mixtures = analysis.borders(count), analysis.mixtures(count)
    groups, typical = _painted(cut), analysis.typical(count)
    for group in groups:
        group.update(number=group["name"], typical=index[typical[group["name"]]])
    described = {
        "count": count,
        "groups": groups,
        "of": np.array([cut[site] for site in labels]),
        "outliers": [index[site] for site in cut.outliers],
        "beside": [{"why": own.why, "group": own.group} for own in analysis.placed(count)],
        "summary": borders.summary,
        "borders": [{**attrs.asdict(row), "verdict": row.verdict} for row in borders],
        "shares": np.rint(100 * mixtures.shares).astype(int),
        "mixed": [index[site] for site in mixtures.mixed],
    }
    if stability is not None:
        judged = stability.at(count)
        rows, stays = judged.group_stability.rows, judged.sites
        for group, row in zip(groups, rows, strict=True):
            if row.size > 1:
                group.update(overlap=percent(row.overlap), firmness=row.firmness)
        wavering = sorted((stays[site], site) for row in rows for site in row.wavering)
        described["stays"] = np.array([percent(stays[site]) for site in labels])
        described["wavering"] = [index[site] for _, site in wavering]
    return described


def own_groups(analysis: Analysis, located: SiteMap, sites: Sequence[str]) -> _Record | None:
    """Return the user's groups, each site's from 1, and their scores or why there are none."""
    if not located.groups:
        return None
    groups = _painted(located.groups) if len({*located.groups.values()}) <= _MOST_OWN_GROUPS else []
    numbers = {group["name"]: number for number, group in enumerate(groups, 1)}
    of = np.array([numbers.get(located.groups.get(site), 0) for site in sites])
    try:
        nearest = [own.agreement.nearest_neighbour for own in (analysis, analysis.usual) if own]
        finding = analysis.borders(analysis.located.groups).summary
    except InputError as error:
        nearest, finding = [], f"Your groups could not be scored. {error}"
    return {"groups": groups, "of": of, "nearest": nearest, "finding": finding}


def _painted(groups: Mapping[str, Hashable]) -> list[_Record]:
    """List groups with their sizes and colours, and with stripes where a figure would hatch."""
    looks, sizes, painted = palette.looks_of(groups, None), Counter(groups.values()), []
    hatches = list(dict.fromkeys(look.hatch for look in looks.values() if look.hatch))
    for name, look in looks.items():
        paint: str | list[str] = look.colour
        tint = look.colour  # for a map whose stripes mean shares
        if look.hatch:
            lap = hatches.index(look.hatch)
            paint = [*[look.colour] * (2 + lap // 2), ("#ffffff", palette.INK)[lap % 2]]
            tint = palette.gradient(tint[1:] + ("000000", "ffffff")[lap % 2], 9)[4 + (lap + 1) // 2]
        own = {"paint": paint, "colour": look.colour, "tint": tint}
        painted.append({"name": name, "size": sizes[name], **own})
    return painted
