"""A finished analysis: its groups, and what else can be asked of it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.files import PathLike, Source, as_path, write_atomically
from ncdialect._util.ledger import replacing
from ncdialect._util.tables import Table, Tabular
from ncdialect.clustering import (
    Stability,
    Tree,
    noisy_clustering,
    typical_sites,
)
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.site_map import SiteMap
from ncdialect.data.transcripts import Transcripts
from ncdialect.errors import listed, quietly
from ncdialect.evaluation.bootstrap import resampled_stability
from ncdialect.explain.group_sounds import Alignments
from ncdialect.explain.groups import GroupExplanation, aligner, explain_clusters
from ncdialect.generators.protocols import Encoding
from ncdialect.io import write_matrix, write_table
from ncdialect.measures.compression import Model
from ncdialect.measures.fitting import usual_baseline
from ncdialect.measures.protocol import Measure, encoding_in

TABLE_FILES = ("distances.tsv", "groups.tsv", "tree.nwk", "beside.tsv")
_SITES_SHOWN = 3
_FEWEST_ITEMS = 10
_TIED = 0.005
_REPLICATES, _FEWEST_REPLICATES, _QUARTET_REPLICATES = 100, 20, 10
_SAMPLED_DISTANCES = 400_000_000
"""Replicates × sites², past which the default number of replicates falls."""


@attrs.frozen
class Placement:
    """A site that was not clustered, and the clustered one that it is nearest to, if any."""

    site: str
    why: str
    nearest: str | None = None
    distance: float | None = None
    group: int | None = None


@attrs.frozen(eq=False, repr=False, slots=False)
class Analysis(Tabular):
    """Distances, their tree, and its cut into groups. It prints as a table of the groups.

    Attributes:
        matrix: The distances between the clustered sites.
        tree: Their tree.
        groups: Each clustered site's group, from 1.
        suggested: Whether the number of groups was left to the silhouettes.
        doubt: Why no number of groups stands out, if none does.
        data: The atlas or texts as they were given, with the sites that are not clustered.
        site_map: The positions and known groups of the sites, where there is no atlas.
        measure: What made the distances, unless they were given.
        set_aside: The sites that are too sparse to measure.
        reference: The site that is measured from, but not clustered.
        beside: The distances from those two kinds of site to the clustered ones. A pair with no
            item in common is NaN.
    """

    matrix: DistanceMatrix
    tree: Tree
    groups: Mapping[str, int]
    suggested: bool
    doubt: str | None = None
    data: Dataset | None = None
    site_map: SiteMap | None = None
    measure: Measure | None = None
    set_aside: tuple[str, ...] = ()
    reference: str | None = None
    beside: DistanceRectangle | None = None

    @cached_property
    def atlas(self) -> Atlas | None:
        """The atlas of the clustered sites, if the data are word lists."""
        return self._clustered if isinstance(self._clustered, Atlas) else None

    @cached_property
    def texts(self) -> Transcripts | None:
        """The texts of the clustered sites, if the data are running texts."""
        return self._clustered if isinstance(self._clustered, Transcripts) else None

    @property
    def model(self) -> Model | None:
        """The fitted generator and compressor, if the measure is a compression distance."""
        return self.measure.model if self.measure else None

    @property
    def encoding(self) -> Encoding | None:
        """What the measure was told to hide, keep or respell, if anything."""
        return encoding_in(self.matrix)

    @cached_property
    def located(self) -> Atlas | SiteMap:
        """The positions and known groups of the clustered sites."""
        return self.atlas or (self.site_map or SiteMap()).only(self.matrix.labels)

    @property
    def group_count(self) -> int:
        """The number of groups."""
        return max(self.groups.values())

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that were read."""
        return tuple(dict.fromkeys([*self.located.sources, *self.matrix.sources]))

    @property
    def placements(self) -> Table[Placement]:
        """The nearest clustered site of the reference, and of each site that was set aside."""
        rows = []
        for site in self.beside.rows if self.beside else ():
            assert self.beside is not None
            found = self.beside.nearest(site, None)
            near, least = found[0]
            tied = {self.groups[other] for other, apart in found if apart <= least + _TIED}
            if len(tied) == 1:
                rows.append(Placement(site, self._why(site), near, least, *tied))
            else:
                rows.append(
                    Placement(site, self._why(site) + ", which fit several groups" * bool(tied))
                )
        return Table(rows, "Measured, but not clustered:")

    def members(self, group: int) -> list[str]:
        """List one group.

        Args:
            group: Its number.

        Returns:
            Its sites, by name.
        """
        return sorted(site for site, own in self.groups.items() if own == group)

    def baseline(self) -> DistanceMatrix | None:
        """Measure the clustered sites by the field's usual method, to set beside the result.

        Returns:
            Levenshtein's distances, relative identity's for categories, and Cosine Delta's for
            running texts. Nothing for other data, or where that is the measure itself.
        """
        usual = self._usual_measure
        if usual is None or self.matrix.settings.get("method") == usual.name:
            return None
        with quietly():
            return usual.matrix.select(self.matrix.labels)

    @cached_property
    def alignments(self) -> Alignments:
        """Every form of the atlas in columns, as `{item: {form: sounds}}`, under the encoding."""
        if not isinstance(self.data, Atlas):
            return {}
        return aligner(self.encoding).alignments(self.data)

    def explain(
        self, clusters: Sequence[Sequence[str]] | None = None, most: int | None = None
    ) -> list[GroupExplanation]:
        """Say what sets some clusters apart, each from all the other clustered sites.

        The explanations follow what the measure was told to hide or keep.

        Args:
            clusters: Lists of sites, which may overlap. By default, the groups in their order.
            most: How many rows to keep of each table; by default all.

        Returns:
            An explanation for each cluster, or none if the data have no words.
        """
        if clusters is None:
            groups = range(1, self.group_count + 1) if self.group_count > 1 else ()
            clusters = list(map(self.members, groups))
        if self.atlas and clusters:
            known = self.alignments, self._usual_measure
            return explain_clusters(self.atlas, clusters, self.encoding, most, *known)
        return explain_clusters(self.texts, clusters, most=most) if self.texts and clusters else []

    def stability(self, replicates: int | None = None, seed: int = 0) -> Stability | None:
        """Judge how firm the tree and its groups are.

        The items or texts are resampled as in `bootstrap`. Noise is added instead, as in
        `noisy_clustering`, where the distances were given, where a byte compressor made them, or
        where there are under ten items. The result's settings say which.

        Args:
            replicates: By default 100, falling to 20 for thousands of sites, and 10 for the slow
                quartet method.
            seed: The same seed gives the same result.

        Returns:
            The support, or nothing for 0 replicates or under three sites.
        """
        method, count, measure = self.tree.method, self.group_count, self.measure
        if replicates is None:
            affordable = max(_FEWEST_REPLICATES, _SAMPLED_DISTANCES // len(self.matrix) ** 2)
            replicates = min(
                _QUARTET_REPLICATES if method == "quartet" else _REPLICATES, affordable
            )
        if not whole_number("replicates", replicates, 0) or len(self.matrix) < 3:
            return None
        has_units = self.texts or (self.atlas and len(self.atlas.items) >= _FEWEST_ITEMS)
        if measure and has_units and not measure.is_slow_to_sample:
            return resampled_stability(measure, self.tree, replicates, seed, groups=count)
        return noisy_clustering(self.matrix, replicates, method=method, groups=count, seed=seed)

    def write(
        self, folder: PathLike, stability: Stability | None = None, *, compact: bool = False
    ) -> list[Path]:
        """Write `distances.tsv`, `groups.tsv` and `tree.nwk`, and any `beside.tsv`.

        Args:
            folder: Where to write. An earlier run's files are replaced or removed, and no others.
            stability: The result of `stability`, whose mean overlaps then go into the tree.
            compact: Write `distances.npz` in place of `distances.tsv`.

        Returns:
            The files.

        Raises:
            InputError: One of the files is an input or the user's own, or cannot be written.
        """
        table, groups, tree, beside = every = [as_path(folder) / name for name in TABLE_FILES]
        archive = table.with_suffix(".npz")
        written = [archive if compact else table, groups, tree, *[beside] * bool(self.beside)]
        newick = (stability.overlap_tree if stability else self.tree).to_newick()
        with replacing(written, [*every, archive], self.sources):
            write_matrix(self.matrix, written[0])
            write_table(groups, ("site", "group"), self.groups.items())
            write_atomically(tree, newick.rstrip() + "\n")
            if self.beside:
                rows = (
                    (site, self._why(site), other, self.groups[other], apart)
                    for site in self.beside.rows
                    for other, apart in self.beside.nearest(site, None)
                    if not np.isnan(apart)
                )
                write_table(beside, ("site", "why", "to", "group", "distance"), rows)
        return written

    @property
    def caption(self) -> str:
        """The line that is printed above the groups."""
        why = ", a number suggested by silhouettes" * (self.suggested and not self.doubt)
        doubt = f" {self.doubt}" if self.suggested and self.doubt else ""
        return f"{len(self.matrix)} sites in {self.group_count} groups{why}.{doubt}"

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each group, with its size, its typical site and its sites."""
        return [
            {"group": group, "size": len(sites), "typical site": typical, "sites": tuple(sites)}
            for group, typical in typical_sites(self.matrix, self.groups).items()
            for sites in [self.members(group)]
        ]

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        (header, *body), rest = super()._cells(rows)
        body = [[*row[:-1], listed(self.members(int(row[0])), _SITES_SHOWN)] for row in body]
        placed = f"\n{self.placements.to_text(rows)}" if self.beside else ""
        return [header, *body], "\n".join(filter(None, [rest, placed]))

    @cached_property
    def _clustered(self) -> Dataset | None:
        if self.measure:
            return self.measure.data
        return self.data and self.data.subset(self.matrix.labels)

    @cached_property
    def _usual_measure(self) -> Measure | None:
        with quietly():
            return usual_baseline(self._clustered, self.measure) if self._clustered else None

    def _why(self, site: str) -> str:
        if site == self.reference or not isinstance(self.data, Atlas):
            return "the reference"
        filled = self.data.present[self.data.site_index[site]]
        return f"only {filled.sum()} of {len(filled)} items"
