"""A finished analysis: its groups, and what else can be asked of it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import factorise
from ncdialect._util.files import PathLike, Source, as_path, replacing, write_atomically
from ncdialect._util.labels import Groups, clean_name
from ncdialect._util.tables import Table, Tabular
from ncdialect.analysis.sharpness import Borders, BorderTest
from ncdialect.clustering import Cut, Scaling, Stability, Tree, cophenetic_correlation, scale
from ncdialect.clustering.checks import checked
from ncdialect.clustering.cuts import MIN_GROUP_SHARE, cut_areas, min_group_size
from ncdialect.clustering.groups import correlation, given_groups, group_codes, typical_sites
from ncdialect.clustering.linkage import ClusterMethod, cluster, condensed, method_name
from ncdialect.clustering.mixtures import Mixtures, fit_mixtures
from ncdialect.clustering.stability import check_stability, noisy_clustering
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset, Nouns
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.site_map import SiteMap
from ncdialect.data.transcripts import Transcripts
from ncdialect.errors import InputError, listed, quietly
from ncdialect.evaluation.experts import Agreement, adjusted_rand, expert_agreement
from ncdialect.evaluation.geography import Beams, GeographyFit, beams, fit_geography
from ncdialect.evaluation.resampling import resampled_stability
from ncdialect.explain.groups import GroupExplanation, Heard, explain_clusters
from ncdialect.generators.protocols import Encoding
from ncdialect.io import write_matrix, write_table
from ncdialect.measures.compression import Model
from ncdialect.measures.fitting import usual_baseline
from ncdialect.measures.protocol import Measure, encoding_in

_Result = TypeVar("_Result")
_SITES_SHOWN, _OUTLIERS_SHOWN = 3, 10
_FEWEST_UNITS = 10
_TIED = 0.005
_REPLICATES, _FEWEST_REPLICATES, _QUARTET_REPLICATES = 100, 20, 10
_REPLICATES_PER_SPLIT, _FEWEST_SPLITS = 12, 2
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

    Whatever else is asked of it is worked out once, and kept.

    Attributes:
        matrix: The distances between the clustered sites.
        tree: Their tree.
        groups: Each clustered site's group, from 1.
        suggested: Whether the number of groups was left to the silhouettes.
        doubt: Why no number of groups stands out, if none does.
        data: The atlas or texts as they were given, with the sites that are not clustered.
        site_map: The positions and known groups of the sites, where there is no atlas.
        measure: What made the distances, unless they were given.
        set_aside: The sites that are too sparse to measure, and the texts in another language.
        reference: The site that is measured from, but not clustered.
        beside: The distances from those two kinds of site to the clustered ones. A pair with no
            item in common is NaN.
        min_group_share: The least share of the sites that counts as a group.
        seed: The seed of the halves behind `borders`, and by default of `stability`.
        foreign: Those of `beside` that are like no clustered site, and so join no group.
    """

    matrix: DistanceMatrix
    tree: Tree
    groups: Cut
    suggested: bool
    doubt: str | None = None
    data: Dataset | None = None
    site_map: SiteMap | None = None
    measure: Measure | None = None
    set_aside: tuple[str, ...] = ()
    reference: str | None = None
    beside: DistanceRectangle | None = None
    min_group_share: float = MIN_GROUP_SHARE
    seed: int = 0
    foreign: tuple[str, ...] = ()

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
    def nouns(self) -> Nouns:
        """What to call the rows, the items and their symbols."""
        return self.data.nouns if self.data else Nouns("site", "word", "sound")

    @property
    def group_count(self) -> int:
        """The number of groups."""
        return max(self.groups.values())

    @property
    def outliers(self) -> tuple[str, ...]:
        """The sites on branches too small to be a group. In `groups`, they have the nearest."""
        return self.groups.outliers

    @cached_property
    def distances(self) -> DistanceMatrix:
        """`matrix` as it was clustered: symmetric, and never negative."""
        with quietly():
            return checked(self.matrix, "An analysis")

    @cached_property
    def scaling(self) -> Scaling:
        """The sites as points in three dimensions, from `scale`."""
        return scale(self.distances)

    @cached_property
    def cophenetic(self) -> float:
        """How well the tree keeps the distances, from `cophenetic_correlation`."""
        return cophenetic_correlation(self.distances, self.tree)

    @cached_property
    def geography(self) -> GeographyFit | None:
        """The distances' `correlation` with log km and `local_incoherence`, if sites are mapped."""
        with suppress(InputError):
            return fit_geography(self.distances, self.located)
        return None

    @cached_property
    def beams(self) -> Beams | None:
        """The most similar `pairs` of the sites with positions, if there are any."""
        with suppress(InputError):
            placed = filter(self.located.coordinates.__contains__, self.matrix.labels)
            return beams(self.matrix, placed)
        return None

    @cached_property
    def agreement(self) -> Agreement:
        """The `expert_agreement` of as many areas with the sites' known groups, or its error."""
        count = len(set(self.located.groups.values()))
        return expert_agreement(self.distances, self.located, clusters=self.cut(max(count, 1)))

    @cached_property
    def usual(self) -> "Analysis | None":
        """The analysis of the same sites by the `baseline`, into as many groups."""
        if (matrix := self.baseline()) is None:
            return None
        tree = cluster(matrix, self._method)
        groups = cut_areas(matrix, tree, self.group_count, self.min_group_share)
        found: dict[str, Any] = {"matrix": matrix, "tree": tree, "groups": groups, "doubt": None}
        return attrs.evolve(self, **found, measure=self._usual_measure, beside=None)

    @cached_property
    def usual_correlation(self) -> float | None:
        """Pearson's r between these distances and those of the `baseline`."""
        usual = self.usual
        return correlation(condensed(self.distances), condensed(usual.matrix)) if usual else None

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that were read."""
        return tuple(dict.fromkeys([*self.located.sources, *self.matrix.sources]))

    @property
    def placements(self) -> Table[Placement]:
        """The nearest clustered site of the reference, and of each site that was set aside."""
        return self.placed()

    def cut(self, count: int | None = None) -> Cut:
        """Cut the tree into another number of areas.

        Args:
            count: How many; by default `group_count`.

        Returns:
            Each site's group, with the `outliers`.

        Raises:
            InputError: There are not so many sites.
        """
        share = self.min_group_share
        return self._kept("cut", count, lambda n: cut_areas(self.distances, self.tree, n, share))

    def typical(self, count: int | None = None) -> dict[int, str]:
        """Return each group's site with the least mean distance to its others.

        Args:
            count: The number of groups; by default `group_count`.
        """
        return self._kept("typical", count, lambda n: typical_sites(self.distances, self.cut(n)))

    def borders(self, groups: int | Groups[Hashable] | None = None) -> Borders:
        """Tell which groups a sharp border parts, as `ncdialect.borders` describes.

        Args:
            groups: Another number of groups, or your own `{site: group}`.

        Returns:
            A row for each two groups that touch. Without positions there is none, and the
            `summary` says so.

        Raises:
            InputError: There are not so many sites, or no site has a group.
            UnknownNameError: A site of `groups` is not in the data.
        """
        test, size = self._border_test, min_group_size(self.min_group_share, len(self.matrix))
        if groups is None or not hasattr(groups, "items"):
            return self._kept("borders", groups, lambda count: test.borders(self.cut(count), size))
        own = self._own_groups(groups)
        _, names, codes = group_codes(self.matrix, own)
        # Groups that were found in these data still need the other half, whatever their names.
        for cut, least in (self.cut(len(names)), size), (self.tree.cut(len(names)), 1):
            pairs = set(zip(codes.tolist(), cut.values(), strict=True))
            if len({pair for pair in pairs if pair[0] >= 0}) == len(names):
                return test.borders(own, least)
        return test.borders(own, 1 if isinstance(groups, Cut) else None)

    def mixtures(self, groups: int | Groups[Hashable] | None = None) -> Mixtures:
        """Give each site's share of each group, as `ncdialect.mixtures` describes.

        Args:
            groups: Another number of groups, or your own `{site: group}`.

        Returns:
            The shares, as `{site: {group: share}}`.

        Raises:
            InputError: There are not so many sites, or no site has a group.
            UnknownNameError: A site of `groups` is not in the data.
        """
        fit = partial(fit_mixtures, self.distances, row=self.nouns.row)
        if groups is None or not hasattr(groups, "items"):
            return self._kept("mixtures", groups, lambda count: fit(self.cut(count)))
        return fit(self._own_groups(groups))

    def placed(self, count: int | None = None) -> Table[Placement]:
        """Return the `placements` among another number of groups.

        Args:
            count: The number of groups; by default `group_count`.
        """
        groups, rows = self.cut(count), []
        for site, found in self._nearest.items():
            (near, least), why = found[0], self._why(site)
            tied = {groups[other] for other, apart in found if apart <= least + _TIED}
            if site in self.foreign or not tied:
                rows.append(Placement(site, why))
            elif len(tied) == 1:
                rows.append(Placement(site, why, near, least, *tied))
            else:
                rows.append(Placement(site, f"{why}, which fit several groups"))
        return Table(rows, "Measured, but not clustered:")

    def rand_indices(self, count: int | None = None) -> dict[str, float]:
        """Compare the groups, those of the `usual` analysis, and the sites' known groups.

        Args:
            count: The number of groups in both analyses; by default `group_count`.

        Returns:
            The adjusted Rand index of these groups with the `"usual"` ones and with the `"known"`
            ones, and that of `"usual and known"`, as far as each has a meaning.
        """
        ours, known = self.cut(count), self.located.groups
        usual = self.usual.cut(count) if self.usual else {}
        pairs: dict[str, tuple[Mapping[str, Hashable], Mapping[str, Hashable]]]
        pairs = {"usual": (ours, usual), "known": (ours, known), "usual and known": (usual, known)}
        indices = {}
        for name, (first, second) in pairs.items():
            shared = [site for site in first if site in second]
            sides = [factorise([side[site] for site in shared]) for side in (first, second)]
            if all(1 < len(names) < len(shared) for names, _ in sides):
                indices[name] = adjusted_rand(*(codes for _, codes in sides))
        return indices

    def members(self, group: int) -> list[str]:
        """Return the sites of one group, by name.

        Args:
            group: Its number.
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
    def alignments(self) -> Mapping[str, Mapping[str, Sequence[str]]]:
        """Every form of the atlas in columns, as `{item: {form: sounds}}`, under the encoding."""
        if not isinstance(self.data, Atlas):
            return {}
        return Heard.by(self.matrix).aligner.alignments(self.data)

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
        if not (clusters and (data := self.atlas or self.texts)):
            return []
        baseline = self._usual_measure if self.atlas else None
        return explain_clusters(data, clusters, Heard.by(self.matrix), most, baseline)

    def stability(self, replicates: int | None = None, seed: int | None = None) -> Stability | None:
        """Judge whether another word list would give the same tree and groups.

        The items or texts are resampled as in `bootstrap`. Noise is added instead, as in
        `noisy_clustering`, where the distances were given, where a byte compressor made them, or
        where there are under ten items. The result's settings say which.

        Args:
            replicates: By default 100, falling to 20 for thousands of sites, and 10 for the slow
                quartet method.
            seed: The same seed gives the same result. By default, that of the analysis.

        Returns:
            The support, or nothing for 0 replicates or under three sites.
        """
        method, count, share = self._method, self.group_count, self.min_group_share
        seed, measure = self.seed if seed is None else seed, self.measure
        if replicates is None:
            replicates = self._affordable_replicates
        if not whole_number("replicates", replicates, 0) or len(self.matrix) < 3:
            return None
        if measure and measure.data.n_units >= _FEWEST_UNITS and not measure.is_slow_to_sample:
            return resampled_stability(measure, self.tree, replicates, seed, count, 0.5, share)
        options: dict[str, Any] = {"method": method, "groups": count, "min_group_share": share}
        return noisy_clustering(self.distances, replicates, seed=seed, **options)

    def write(
        self, folder: PathLike, stability: Stability | None = None, *, compact: bool = False
    ) -> list[Path]:
        """Write `distances.tsv`, `groups.tsv`, `tree.nwk` and `mixtures.tsv`.

        Where they have rows, `borders.tsv`, `outliers.tsv` and `beside.tsv` follow.

        Args:
            folder: Where to write. An earlier run's files are replaced or removed, and no others.
            stability: The result of `stability`, whose mean overlaps then go into the tree.
            compact: Write `distances.npz` in place of `distances.tsv`.

        Returns:
            The files.

        Raises:
            InputError: One of the files is an input or the user's own, or cannot be written; or
                `stability` is that of another tree.
        """
        folder = as_path(folder)
        check_stability(self.tree, stability)
        tables = {folder / f"{name}.tsv": rows for name, rows in self._tables().items()}
        matrices = [folder / "distances.tsv", folder / "distances.npz"]
        first, *others = filter(tables.get, tables)
        written = [matrices[compact], first, folder / "tree.nwk", *others]
        newick = (stability.overlap_tree if stability else self.tree).to_newick()
        with replacing(written, [*matrices, *tables], self.sources):
            write_matrix(self.matrix, written[0])
            write_atomically(written[2], newick + "\n")
            for path in first, *others:
                write_table(path, list(tables[path][0]), (list(r.values()) for r in tables[path]))
        return written

    @property
    def caption(self) -> str:
        """The line that is printed above the groups."""
        why = ", a number suggested by silhouettes" * self.suggested
        return f"{len(self.matrix)} {self.nouns.row}s in {self.group_count} groups{why}."

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each group, with its size, its typical site and its sites."""
        return [
            {"group": group, "size": len(sites), "typical site": typical, "sites": tuple(sites)}
            for group, typical in self.typical().items()
            for sites in [self.members(group)]
        ]

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        (header, *body), rest = super()._cells(rows)
        body = [[*row[:-1], listed(self.members(int(row[0])), _SITES_SHOWN)] for row in body]
        too_few = "Outliers, too few to be a group and only counted with the nearest"
        outliers = f"{too_few}: {listed(self.outliers, _OUTLIERS_SHOWN)}." if self.outliers else ""
        placed = f"\n{self.placements.to_text(rows)}" if self.beside else ""
        header = [name.replace("site", self.nouns.row) for name in header]
        return [header, *body], "\n".join(filter(None, [rest, outliers, placed]))

    def _tables(self) -> dict[str, list[dict[str, Any]]]:
        """Return the rows of each table that `write` writes."""
        return {
            "groups": [{"site": site, "group": group} for site, group in self.groups.items()],
            "mixtures": self.mixtures().to_records(),
            "borders": self.borders().to_records(),
            "outliers": [{"site": site, "group": self.groups[site]} for site in self.outliers],
            "beside": [
                {"site": site, "why": why, "to": to, "group": group, "distance": distance}
                for site, found in self._nearest.items()
                for why in [self._why(site)]
                for to, distance in found
                for group in [None if site in self.foreign else self.groups[to]]
                if not np.isnan(distance)
            ],
        }

    @cached_property
    def _nearest(self) -> dict[str, list[tuple[str, float]]]:
        beside = self.beside
        return {site: beside.nearest(site, None) for site in beside.rows} if beside else {}

    def _kept(self, name: str, count: Any, work: Callable[[int], _Result]) -> _Result:
        """Do some work for a number of groups, unless it has been done."""
        count = self.group_count if count is None else count
        key = name, whole_number("The number of groups", count, 1, len(self.matrix))
        if key not in self._results:
            self._results[key] = work(key[1])
        return cast(_Result, self._results[key])

    @cached_property
    def _results(self) -> dict[tuple[str, int], Any]:
        return {("cut", self.group_count): self.groups}

    def _own_groups(self, groups: Groups[Hashable]) -> Mapping[str, Hashable]:
        """Return a user's groups for the clustered rows. A site's group is that of its speakers."""
        if isinstance(groups, Cut) and tuple(groups) == self.matrix.labels:
            return groups
        homes = self.data.homes if self.data else {}
        given = {clean_name(site): group for site, group in given_groups(groups).items()}
        known = {*homes, *homes.values(), *self._nearest}
        self.matrix.index.positions(given.keys() - known)  # which refuses a misspelt name
        rows = map(clean_name, self.matrix.labels)
        return {row: given.get(row, given.get(homes.get(row, row))) for row in rows}

    @cached_property
    def _border_test(self) -> BorderTest:
        measure, splits = self.measure, self._affordable_replicates // _REPLICATES_PER_SPLIT
        splits = max(_FEWEST_SPLITS, 0 if measure and measure.is_slow_to_sample else splits)
        positions = self.located.coordinates
        return BorderTest(self.distances, positions, measure, self._method, splits, self.seed)

    @property
    def _affordable_replicates(self) -> int:
        most = _QUARTET_REPLICATES if self._method == "quartet" else _REPLICATES
        return min(most, max(_FEWEST_REPLICATES, _SAMPLED_DISTANCES // len(self.matrix) ** 2))

    @property
    def _method(self) -> ClusterMethod:
        return method_name(self.tree.method)

    @cached_property
    def _clustered(self) -> Dataset | None:
        if self.measure:
            return self.measure.data
        return self.data and self.data.subset(self.matrix.labels)

    @cached_property
    def _usual_measure(self) -> Measure | None:
        if self.measure:  # For sentences, the tables of either take a gigabyte.
            self.measure.release()
        with quietly():
            return usual_baseline(self._clustered, self.measure) if self._clustered else None

    def _why(self, site: str) -> str:
        foreign = "foreign speech, like that of no clustered site"
        also = f", and {foreign}" * (site in self.foreign)
        if site == self.reference or not isinstance(self.data, Atlas):
            return f"the reference{also}" if site == self.reference else foreign
        filled = self.data.present[self.data.site_index[site]]
        return f"only {filled.sum()} of {len(filled)} {self.nouns.item}s{also}"
