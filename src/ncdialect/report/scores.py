"""How the distances score: beside a baseline's, against geography and against known groups."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from ncdialect.analysis import Analysis
from ncdialect.clustering import Tree, cluster
from ncdialect.clustering.groups import correlation
from ncdialect.clustering.linkage import condensed, method_name
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError
from ncdialect.evaluation import expert_agreement, geographic_distances, score_geography
from ncdialect.evaluation.experts import adjusted_rand
from ncdialect.report.colours import group_paints
from ncdialect.report.tables import Cells

_MOST_OWN_GROUPS = 40
_MOST_DOTS = 6000
_CURVE_POINTS = 80


@attrs.frozen
class Rival:
    """The distances of the usual method on the same data, clustered in the same way."""

    name: str
    matrix: DistanceMatrix
    tree: Tree
    correlation: float

    @classmethod
    def of(cls, analysis: Analysis) -> "Rival | None":
        if (matrix := analysis.baseline()) is None:
            return None
        name = "Cosine Delta" if analysis.texts else "Levenshtein"
        likeness = correlation(condensed(analysis.matrix), condensed(matrix))
        return cls(name, matrix, cluster(matrix, method_name(analysis.tree.method)), likeness)

    def agreement(self, tree: Tree, count: int) -> float | None:
        """Return the adjusted Rand index of the two trees' cuts, where it has a meaning."""
        if not 1 < count < len(tree):
            return None
        ours, theirs = (own.cut(count) for own in (tree, self.tree))
        return adjusted_rand(*np.array([(ours[site], theirs[site]) for site in ours]).T - 1)


@attrs.frozen
class Scores:
    """The table of scores, and the sites that leave their known group or why none can be named."""

    table: Cells
    geographic: bool
    disagreements: Cells | None
    refusal: str


def scores_of(analysis: Analysis, rival: Rival | None) -> Scores:
    """Work out the scores that the sites' coordinates and groups allow."""
    located, matrices = analysis.located, {"these distances": analysis.matrix}
    if rival:
        matrices[rival.name] = rival.matrix
    rows: dict[str, dict[str, float]] = {}
    geographic, disagreements, refusal = False, None, ""
    for column, matrix in matrices.items():
        scores = _against_geography(matrix, located)
        geographic = bool(scores)
        try:
            agreement = expert_agreement(matrix, located, method=method_name(analysis.tree.method))
        except InputError as error:
            refusal = str(error) if located.groups else ""
        else:
            disagreements = disagreements or Cells.of(agreement.to_records())
            scores["Your groups: adjusted Rand index"] = agreement.adjusted_rand
            scores["Your groups: normalised mutual information"] = agreement.mutual_information
            scores["Your groups: nearest site in the same group"] = agreement.nearest_neighbour
        for name, score in scores.items():
            rows.setdefault(name, {})[column] = score
    table = Cells.of({"score": name, **row} for name, row in rows.items())
    return Scores(table, geographic, disagreements, refusal)


def _against_geography(matrix: DistanceMatrix, located: Atlas | SiteMap) -> dict[str, float]:
    with suppress(InputError):
        geography = score_geography(matrix, located)
        return {
            "Local incoherence (lower is better)": geography.local_incoherence,
            "Correlation with log kilometres": geography.correlation,
        }
    return {}


def geography_chart(analysis: Analysis) -> dict[str, Any] | None:
    """Return some pairs' kilometres and distances, and a logarithmic fit to all of the pairs."""
    located, matrix = analysis.located, analysis.matrix
    placed = [site for site in matrix.labels if site in located.coordinates]
    if len({located.coordinates[site] for site in placed}) < 3:
        return None
    ground = geographic_distances(SiteMap({site: located.coordinates[site] for site in placed}))
    kilometres = condensed(ground)
    distances = condensed(matrix if ground.labels == matrix.labels else matrix.select(placed))
    logarithms = np.log1p(kilometres)
    centred = logarithms - logarithms.mean()
    slope = centred @ distances / (centred @ centred or 1)
    along = np.linspace(logarithms.min(), logarithms.max(), _CURVE_POINTS)
    fitted = distances.mean() + slope * (along - logarithms.mean())
    count = min(len(distances), _MOST_DOTS)
    sample = np.random.default_rng(0).choice(len(distances), count, replace=False)
    return {
        "kilometres": kilometres[sample].astype(np.float32),
        "distances": distances[sample].astype(np.float32),
        "curve": np.column_stack([np.expm1(along), fitted]).tolist(),
        "sampled": count < len(distances),
    }


def own_groups(located: Atlas | SiteMap, sites: Sequence[str]) -> dict[str, Any] | None:
    """Return the user's groups and each site's, from 1, if a legend can hold them."""
    known = {site: located.groups[site] for site in sites if site in located.groups}
    sizes = Counter(known.values())
    if not 0 < len(sizes) <= _MOST_OWN_GROUPS:
        return None
    paints = group_paints(known)
    numbers = {name: number for number, name in enumerate(paints, 1)}
    return {
        "groups": [{"name": name, "paint": paints[name], "size": sizes[name]} for name in paints],
        "of": np.array([numbers[known[site]] if site in known else 0 for site in sites]),
    }
