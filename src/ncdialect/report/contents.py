"""All that the page's script draws."""

from typing import Any

from ncdialect.analysis import Analysis
from ncdialect.clustering import Stability, scale
from ncdialect.clustering.checks import checked
from ncdialect.data.atlas import Atlas
from ncdialect.data.site_map import SiteMap
from ncdialect.data.transcripts import Transcripts
from ncdialect.plot.areas import Areas
from ncdialect.report.colours import page_palette
from ncdialect.report.distances import nearest_sites, rounded_distances
from ncdialect.report.explanations import explanations_of
from ncdialect.report.findings import describe_cut, offered_counts
from ncdialect.report.methods import homes_of
from ncdialect.report.rates import rates_of
from ncdialect.report.scenes import map_scene, scaling_scene, tree_scene
from ncdialect.report.scores import Rival, geography_chart, own_groups
from ncdialect.report.words import forms_of


def all_sites(analysis: Analysis) -> tuple[str, ...]:
    """List the sites as the page numbers them: those in the tree, then those beside it."""
    return (*analysis.matrix.labels, *(analysis.beside.rows if analysis.beside else ()))


def site_map_of(analysis: Analysis) -> SiteMap:
    """Return the positions, groups and outline of all those sites."""
    given = analysis.data if isinstance(analysis.data, Atlas) else analysis.site_map or SiteMap()
    return SiteMap(given.coordinates, given.groups, given.outline).only(all_sites(analysis))


def contents_of(
    analysis: Analysis,
    stability: Stability | None,
    areas: Areas | None,
    rival: Rival | None,
    forms: bool,
) -> dict[str, Any]:
    """Gather the geometry, the colours and the findings."""
    matrix, sites, tree = checked(analysis.matrix, "A report"), all_sites(analysis), analysis.tree
    scaling, counts, given = scale(matrix), offered_counts(analysis), analysis.data
    explanations = explanations_of(analysis, counts, forms)
    rows = list(analysis.beside.values) if analysis.beside else []
    homes = homes_of(analysis, sites)
    contents = {
        "labels": sites,
        "homes": homes if len(set(homes)) < len(homes) else [],
        "nouns": {"row": "speaker" if len(set(homes)) < len(homes) else "site", "item": "word", "form": "form"},
        "clustered": len(matrix),
        "beside": [
            {"why": placement.why, "distances": row}
            for placement, row in zip(analysis.placements, rows, strict=True)
        ],
        "reference": analysis.reference and sites.index(analysis.reference),
        "palette": page_palette(),
        "groupCount": analysis.group_count,
        "cuts": [
            describe_cut(analysis, stability, count)
            | {"agreement": rival and rival.agreement(tree, count)}
            for count in counts
        ],
        "distances": rounded_distances(matrix),
        "nearest": nearest_sites(matrix, rows),
        "continuum": {"colours": list(scaling.colours.values()), "fit": scaling.fit},
        "scaling": scaling_scene(scaling, len(sites)),
        "map": areas and map_scene(areas, sites, matrix),
        "tree": tree_scene(tree),
        "geography": geography_chart(analysis),
        "own": own_groups(site_map_of(analysis), sites),
        "explanations": explanations,
        "forms": None,
        "rates": None,
    }
    if forms and isinstance(given, Atlas) and given.nouns.has_forms:
        contents["forms"] = forms_of(analysis, given, sites)
    if forms and isinstance(given, Transcripts):
        named = (row[0] for own in explanations.values() for row in own["words"])
        contents["rates"] = rates_of(analysis, given, sites, named)
    return contents
