"""From data to distances, a tree and groups: what `ncdialect analyse` computes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from ncdialect._util.arguments import whole_number
from ncdialect._util.files import PathLike, Source, refuse_inputs, write_atomically
from ncdialect._util.tables import Tabular
from ncdialect.clustering import Tree, cluster, suggest_groups, typical_sites
from ncdialect.clustering.linkage import method_name
from ncdialect.compressors import CompressorLike
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.engine import DistanceEngine
from ncdialect.errors import InputError, listed
from ncdialect.generators import TextGenerator
from ncdialect.io import write_matrix, write_table
from ncdialect.pipeline import distances

Data = Atlas | Mapping[str, bytes | str] | DistanceMatrix

TABLE_FILES = ("distances.tsv", "groups.tsv", "tree.nwk")
_SITES_SHOWN = 3


@attrs.frozen(eq=False, repr=False)
class Analysis(Tabular):
    """Distances, their tree, and its cut into groups. It prints as a table of the groups."""

    matrix: DistanceMatrix
    tree: Tree
    groups: Mapping[str, int]
    suggested: bool
    """Whether the number of groups is that of `suggest_groups`."""
    atlas: Atlas | None = None
    pipeline: tuple[TextGenerator | None, CompressorLike | None] | None = None
    """The generator and the compressor, where the distances were computed from the atlas."""
    site_map: SiteMap | None = None
    """The positions and known groups of the sites, where there is no atlas."""

    @property
    def located(self) -> Atlas | SiteMap:
        """Whichever holds the positions and known groups."""
        return self.atlas or self.site_map or SiteMap()

    @property
    def group_count(self) -> int:
        return max(self.groups.values())

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that were read."""
        return tuple(dict.fromkeys([*self.located.sources, *self.matrix.sources]))

    def members(self, group: int) -> list[str]:
        """Return the sites of one group, by name."""
        return sorted(site for site, own in self.groups.items() if own == group)

    def write(self, folder: PathLike) -> list[Path]:
        """Write `distances.tsv`, `groups.tsv` and `tree.nwk` into a folder."""
        matrix, groups, tree = paths = [Path(folder, name) for name in TABLE_FILES]
        for path in paths:
            refuse_inputs(path, self.sources)
        return [
            write_matrix(self.matrix, matrix),
            write_table(groups, ("site", "group"), self.groups.items()),
            write_atomically(tree, self.tree.to_newick().rstrip() + "\n"),
        ]

    @property
    def caption(self) -> str:
        why = ", a number suggested by silhouettes" * self.suggested
        return f"{len(self.matrix)} sites in {self.group_count} groups{why}."

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {"group": group, "size": len(sites), "typical site": typical, "sites": tuple(sites)}
            for group, typical in typical_sites(self.matrix, self.groups).items()
            for sites in [self.members(group)]
        ]

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        (header, *body), rest = super()._cells(rows)
        return [
            header,
            *([*r[:-1], listed(self.members(int(r[0])), _SITES_SHOWN)] for r in body),
        ], rest


def analyse(
    data: Data,
    generator: TextGenerator | None = None,
    compressor: CompressorLike | None = None,
    *,
    matrix: DistanceMatrix | None = None,
    sites: SiteMap | None = None,
    method: str = "average",
    groups: int | None = None,
    cache: PathLike | None = None,
    workers: int | None = None,
) -> Analysis:
    """Measure an atlas or some texts, cluster the sites by `method`, and cut the tree.

    `data` may also be a `DistanceMatrix`; or give an atlas together with its `matrix`, from any
    method. `sites` puts texts or a bare matrix on a map. `groups` is the number of groups, by
    default that of `suggest_groups`. The other arguments are those of `distances`.
    """
    if not isinstance(data, Atlas | Mapping | DistanceMatrix):
        raise InputError(
            f"This needs an Atlas, texts or a DistanceMatrix, not a {type(data).__name__}. "
            "read_atlas makes an atlas from a file."
        )
    atlas, method = data if isinstance(data, Atlas) else None, method_name(method)
    given = _given_matrix(data, matrix)
    if given is not None and (generator is not None or compressor is not None):
        raise InputError("These distances are given, so they take no generator or compressor.")
    if sites is not None and (atlas is not None or not isinstance(sites, SiteMap)):
        raise InputError(
            "sites= takes the SiteMap of read_sites, for texts or a matrix. "
            "An atlas gets its sites from read_atlas(forms, sites=...)."
        )
    labels = _labels(data if given is None else given)
    if groups is not None:
        whole_number("The number of groups", groups, 1, len(labels))
    site_map = sites and _placed(sites, labels)
    if given is not None:
        matrix = given
    elif isinstance(data, Atlas):
        matrix = distances(data, generator, compressor, cache=cache, workers=workers)
    elif isinstance(data, Mapping) and generator is None:
        matrix = DistanceEngine(compressor or "zstd", cache, workers).matrix(data)
    else:
        raise InputError("Plain texts are compressed as they are, so they take no generator.")
    tree = cluster(matrix, method)
    cut = tree.cut(suggest_groups(matrix, tree) if groups is None else groups)
    pipeline = (generator, compressor) if atlas is not None and given is None else None
    return Analysis(matrix, tree, cut, groups is None, _matched(atlas, matrix), pipeline, site_map)


def _given_matrix(data: Data, matrix: DistanceMatrix | None) -> DistanceMatrix | None:
    if matrix is None:
        return data if isinstance(data, DistanceMatrix) else None
    if not (isinstance(data, Atlas) and isinstance(matrix, DistanceMatrix)):
        raise InputError(
            "matrix= takes the DistanceMatrix of an Atlas, with that atlas as the data."
        )
    return matrix


def _matched(atlas: Atlas | None, matrix: DistanceMatrix) -> Atlas | None:
    if atlas is None or set(atlas.sites) == set(matrix.labels):
        return atlas
    return atlas.select(matrix.labels)


def _labels(data: Data) -> tuple[str, ...]:
    if isinstance(data, Mapping):
        return tuple(data)
    return data.sites if isinstance(data, Atlas) else data.labels


def _placed(sites: SiteMap, labels: tuple[str, ...]) -> SiteMap:
    own = sites.only(labels)
    if sites.sites and not own.sites:
        raise InputError(f"None of {listed(sites.sites)} is among {listed(labels)}.")
    return own
