"""From data to distances, a tree and groups."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ncdialect._util.arguments import number, whole_number
from ncdialect._util.files import PathLike
from ncdialect._util.labels import Groups, NameIndex
from ncdialect._util.threads import one_blas_thread
from ncdialect.analysis.result import Analysis
from ncdialect.analysis.sharpness import Borders
from ncdialect.clustering import Mixtures, cluster, score_cuts
from ncdialect.clustering.checks import checked
from ncdialect.clustering.cuts import MIN_GROUP_SHARE, cut_areas
from ncdialect.clustering.linkage import ClusterMethod, method_name
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.site_map import SiteMap, given_map
from ncdialect.data.texts import are_named
from ncdialect.data.transcripts import as_dataset
from ncdialect.engine import FormulaLike
from ncdialect.errors import InputError, listed, warn
from ncdialect.generators.protocols import GeneratorLike
from ncdialect.identify.blends import foreign_rows
from ncdialect.identify.foreign import foreign_texts
from ncdialect.measures.fitting import MeasureLike, fit_measure, refuse_unused

Data = Atlas | Mapping[str, bytes | str] | DistanceMatrix
_FEWEST_VILLAGES = 6


@one_blas_thread()
def analyse(
    data: Data,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    measure: MeasureLike | None = None,
    formula: FormulaLike | None = None,
    matrix: DistanceMatrix | None = None,
    sites: SiteMap | None = None,
    reference: str | None = None,
    keep_sparse: bool = False,
    method: ClusterMethod = "average",
    groups: int | None = None,
    min_group_share: float = MIN_GROUP_SHARE,
    seed: int = 0,
    cache: PathLike | None = None,
    workers: int | None = None,
) -> Analysis:
    """Measure an atlas or some texts, cluster the sites, and cut the tree into groups.

    A site with under half of the items is set aside, unless most sites are about as sparse. So is
    one that shares no item with another, and a text in another language than the rest. It is placed
    beside the result, which it does not shape, and joins no group if it is like no clustered site.

    Args:
        data: An atlas, running texts or a `DistanceMatrix`.
        generator: As for `distances`.
        compressor: As for `distances`.
        measure: In place of the compression distance, a baseline such as "levenshtein" or
            "cosine_delta", a fitted `Model`, or your own function from the data to a matrix.
            `functools.partial` gives a baseline or `distances` its settings.
        formula: As for `distances`.
        matrix: The distances of the atlas, if they are already measured.
        sites: The positions and groups of texts or of a bare matrix, from `read_sites`.
        reference: A site to measure from without clustering it, such as a standard language. If
            the rows are speakers, those of this site are pooled.
        keep_sparse: Cluster the sparse sites and the foreign texts too.
        method: The linkage, one of `CLUSTER_METHODS`.
        groups: The number of groups; by default the one that `score_cuts` suggests. For speakers,
            it is at most that for their sites.
        min_group_share: A branch with a smaller share of the sites is no group. Its sites go with
            the nearest one, and are the `outliers`. 0 gives the plain cut of `Tree.cut`.
        seed: The seed of the halves behind `borders`, and by default of `stability`.
        cache: As for `distances`.
        workers: As for `distances`.

    Returns:
        The distances, the tree and the groups.

    Raises:
        InputError: The arguments contradict each other or do not suit the data.
        UnknownNameError: A measure, linkage or site is unknown.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> analysis = nd.analyse(atlas, measure="levenshtein", reference="site-01", groups=3)
        >>> analysis.caption, analysis.beside.rows
        ('11 sites in 3 groups.', ('site-01',))
    """
    number("min_group_share", min_group_share, 0, 0.5)
    method, given = method_name(method), _given_matrix(data, matrix)
    pieces: dict[str, Any] = {"measure": measure, "generator": generator, "compressor": compressor}
    pieces |= {"formula": formula, "cache": cache, "workers": workers}
    own: Any = None if isinstance(data, DistanceMatrix) else as_dataset(data).with_site_map(sites)
    if given is not None:
        refuse_unused("A matrix of distances that are given", pieces)
    elif reference is not None:
        own = own.pooled(reference)
    labels = own.labels if given is None else given.labels
    site_map = None
    if sites is not None:
        site_map = own.site_map if own else given_map(sites, {row: row for row in labels})
    if reference is not None:
        reference = labels[NameIndex(labels, "site")[reference]]
    kept = [site for site in labels if site != reference]
    sparse, foreign = _odd_sites(own.subset(kept)) if own and kept and not keep_sparse else ([], [])
    kept = [site for site in kept if site not in sparse and site not in foreign]
    if groups is not None:
        whole_number("The number of groups", groups, 1, len(kept))
    set_aside, bound = (*sparse, *foreign), None
    apart = set_aside if reference is None else (reference, *set_aside)
    if given is not None:
        matrix = given.select(kept) if apart else given
        far = given.values[np.ix_(given.index.positions(apart), given.index.positions(kept))]
    else:
        matrix = (bound := fit_measure(own.subset(kept), **pieces)).matrix
        if apart:
            far = bound.distances_from(own.subset(apart)).values
            foreign += foreign_rows(bound, own.subset(apart), far)
    clean = checked(matrix, "Clustering")
    tree = cluster(clean, method)
    cuts = score_cuts(clean, tree, min_group_share=min_group_share)
    homes = {row: own.homes[row] for row in kept} if own else {}
    if _FEWEST_VILLAGES <= len({*homes.values()}) < len(homes):
        # Each village's speakers are a tight group, so their silhouettes find villages, not areas.
        of_sites = cluster(villages := clean.averaged(homes), method)
        by_site = score_cuts(villages, of_sites, min_group_share=min_group_share)
        cuts = min(cuts, by_site, key=lambda scores: scores.suggested)
    cut = cut_areas(clean, tree, groups or cuts.suggested, min_group_share)
    beside = DistanceRectangle(apart, tuple(kept), far, settings=matrix.settings) if apart else None
    found = matrix, tree, cut, groups is None, cuts.doubt, own, site_map, bound
    seed, strangers = whole_number("seed", seed, 0), tuple(s for s in apart if s in foreign)
    return Analysis(*found, set_aside, reference, beside, min_group_share, seed, strangers)


def borders(data: Data, groups: int | Groups[Hashable] | None = None, **options: Any) -> Borders:
    """Tell which groups a sharp border parts, and which only shade into each other.

    Clustering cuts even a smooth continuum into firm groups. So for each two groups that touch,
    this measures how much more neighbouring sites differ across the line than elsewhere. Groups
    that clustering found are found again on half of the items, and measured on the other half.

    Args:
        data: An atlas, running texts or a `DistanceMatrix`.
        groups: The number of groups to find, by default the suggested one; or your own
            `{site: group}`, such as two countries.
        **options: Those of `analyse`, such as `measure`, or `sites` for the positions of texts.

    Returns:
        A row for each two groups that touch. Without positions there is none, and the `summary`
        says so.

    Raises:
        InputError: The arguments do not suit the data.
        UnknownNameError: A site of `groups` is not in the data.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=40, n_items=60, n_groups=2)
        >>> [(row.first, row.second, row.sharp) for row in nd.borders(atlas, atlas.groups)]
        [('region-1', 'region-2', True)]
    """
    return analyse(data, **options).borders(groups)


def mixtures(data: Data, groups: int | Groups[Hashable] | None = None, **options: Any) -> Mixtures:
    """Give each site's share of each group, which shows transition zones. It needs no positions.

    The shares are the blend of the groups' centres that is nearest to the site, by non-negative
    least squares. Outliers, and sites without a group, get their shares but shape no centre.

    Args:
        data: An atlas, running texts or a `DistanceMatrix`.
        groups: As for `borders`.
        **options: Those of `analyse`.

    Returns:
        The shares, as `{site: {group: share}}`.

    Raises:
        InputError: The arguments do not suit the data.
        UnknownNameError: A site of `groups` is not in the data.

    Example:
        >>> import ncdialect as nd
        >>> matrix = nd.DistanceMatrix.from_condensed([0.2, 0.8, 0.6], ["A", "B", "C"])
        >>> round(nd.mixtures(matrix, {"A": "west", "C": "east"})["B"]["west"], 2)
        0.75
    """
    return analyse(data, **options).mixtures(groups)


def _odd_sites(data: Dataset) -> tuple[list[str], list[str]]:
    """Return the sparse sites and the foreign texts, with a warning that they are set aside."""
    sparse, foreign = data.sparse_sites(), foreign_texts(data)
    for names, why in (sparse, "too sparse to measure"), (foreign, "foreign to the other texts"):
        if names:
            warn(
                f"Set aside as {why}: {listed(names, 20)}. They are placed beside the result. "
                "keep_sparse=True (--keep-sparse) clusters them too."
            )
    return sparse, foreign


def _given_matrix(data: Data, matrix: DistanceMatrix | None) -> DistanceMatrix | None:
    if not (isinstance(data, Atlas | DistanceMatrix) or are_named(data)):
        raise InputError(
            f"This needs an Atlas, texts or a DistanceMatrix, not a {type(data).__name__}. "
            "read_atlas makes an atlas from a file."
        )
    if matrix is None:
        return data if isinstance(data, DistanceMatrix) else None
    if not (isinstance(data, Atlas) and isinstance(matrix, DistanceMatrix)):
        raise InputError(
            "matrix= takes the DistanceMatrix of an Atlas, with that atlas as the data."
        )
    data.site_index.positions(matrix.labels)
    return matrix
