"""Whether a real border parts two groups, or only a line drawn through a continuum."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from statistics import NormalDist
from typing import Literal, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arguments import seeded
from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect._util.labels import Groups, name_order
from ncdialect._util.tables import Table
from ncdialect._util.threads import one_blas_thread
from ncdialect.analysis.neighbours import FEWEST_PLACES, Neighbours
from ncdialect.clustering.cuts import Splits
from ncdialect.clustering.groups import group_codes
from ncdialect.clustering.linkage import ClusterMethod, cluster
from ncdialect.data.matrix import DistanceMatrix, triangle_by_name
from ncdialect.data.site_map import Position
from ncdialect.errors import InputError, LimitError, listed, quietly
from ncdialect.evaluation.resampling import halves_of
from ncdialect.measures.protocol import Measure

SHARP_FROM = 0.1
"""The least step of a sharp border, and about the most that clustering adds to one by chance."""
_MOST_GROUPS = 100
_SHRINKAGE = 2.0
"""A site's own effect is weighed against this many pairs that show none."""
_FLOOR = 0.1
"""This share of the usual distance is added to each, so that copies have a logarithm."""
_SAME_DATA = (
    "The lines were found and measured on the same data, which raises the steps, and much so if "
    "the distances rest on few words."
)
_NO_HALVES = (
    "The lines could not be found on one half of the items and tested on the other: the sites "
    "share too few items, or the measure needs them all. Leave out any sparse sites, or give "
    "groups of your own."
)


@attrs.frozen
class Border:
    """The line between two groups that touch.

    Attributes:
        first: One group.
        second: The other.
        step: How much more neighbours differ across the line than equally distant neighbours do
            elsewhere, as a share of the mean distance between neighbours in one group.
        low: The lower end of its interval. All of the intervals together hold with 95% confidence.
        high: The upper end.
        sharp: Whether the step is at least 0.1, and its interval is above 0.
        pairs: How many pairs of neighbours lie across the line.
    """

    first: Hashable
    second: Hashable
    step: float
    low: float
    high: float
    sharp: bool
    pairs: int

    @property
    def verdict(self) -> Literal["sharp", "gradual", "unclear"]:
        """The finding in a word. Gradual is a step under 0.1 whose interval ends under 0.2."""
        if self.sharp:
            return "sharp"
        return "gradual" if self.step < SHARP_FROM and self.high < 2 * SHARP_FROM else "unclear"


@attrs.frozen(repr=False)
class Borders(Table[Border]):
    """The borders between some groups, the largest step first.

    Attributes:
        rows: Each border's `first` and `second` group, `step`, `low`, `high`, `sharp` and `pairs`.
        title: What limits the finding, or why there is none.
        groups: Each site's group.
    """

    groups: Mapping[str, Hashable] = attrs.field(kw_only=True)

    def between(self, first: Hashable, second: Hashable) -> Border | None:
        """Find the border between two groups.

        Args:
            first: One group.
            second: The other.

        Returns:
            Its row, or `None` if no neighbours lie across it.
        """
        return next((row for row in self if {row.first, row.second} == {first, second}), None)

    @property
    def summary(self) -> str:
        """The finding in plain sentences."""
        sharp, verdicts = [row for row in self if row.sharp], [str(row.verdict) for row in self]
        steps = " to ".join(dict.fromkeys(f"{row.step:.0%}" for row in sharp[-1:] + sharp[:1]))
        if sharp:
            pair = f"between groups {sharp[0].first} and {sharp[0].second}"
            how_many = f"All {len(self)}" if len(sharp) == len(self) > 2 else len(sharp)
            more = f"neighbours differ {steps} more across"
            lead = f"{how_many} borders are sharp: {more} them than elsewhere, and most {pair}."
            if len(sharp) == 1:
                lead = f"The border {pair} is sharp: {more} it than elsewhere."
        elif "unclear" in verdicts:
            lead = "No border is clearly sharp."
        else:
            bordered = {group for row in self for group in (row.first, row.second)}
            which = "the groups" if bordered >= {*self.groups.values()} else "the groups that touch"
            lead = f"No border is sharp: {which} shade into each other." if verdicts else ""
        others = " and ".join(
            f"{count} {'is' if count == 1 else 'are'} {words}"
            for verdict, words in (("gradual", "gradual"), ("unclear", "too uncertain to call"))
            if (count := verdicts.count(verdict))
        )
        rest = f"Of all {len(self)} borders, {others}." if len(set(verdicts)) > 1 else ""
        return " ".join(filter(None, [lead, rest, self.title]))

    @property
    def caption(self) -> str:
        """The summary, as printed above the table."""
        return self.summary

    def _cells(self, rows: int | None) -> tuple[list[list[str]], str]:
        (_, *plain), rest = super()._cells(rows)
        body = [
            [*cells[:2], f"{r.step:z.0%}", f"{r.low:z.0%} to {r.high:z.0%}", r.verdict, cells[-1]]
            for r, cells in zip(self, plain, strict=False)
        ]
        header = ["first", "second", "step", "interval", "border", "pairs of neighbours"]
        return [header if body else [], *body], rest


class Step(NamedTuple):
    """The step at one line: in each sample, and its variance over choices of sites in the first."""

    samples: Floats
    variance: float
    pairs: int


class StepModel:
    """Regresses neighbours' log distances on km, an effect for each site, and the line crossed.

    A site's effect, shrunk towards 0, keeps one odd village from passing for a border. Without
    logarithms, any line would show a step where a continuum is steep. Both km and log km count, as
    log km alone flattens too soon, and so would find a step across every wide gap.
    """

    def __init__(self, neighbours: Neighbours, included: Bools) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        ends = np.array([neighbours.first, neighbours.second])  # 2 × pairs
        self._kept = kept = included[ends].all(axis=0)
        self._ends, self._weights = ends[:, kept], neighbours.weights[kept]
        km = neighbours.kilometres[kept]
        self._curve = np.c_[np.ones(len(km)), np.log1p(km), km / km.max(initial=1e-9)]
        cells = self._ends.ravel(), np.tile(np.arange(kept.sum()), 2)
        roots = np.tile(np.sqrt(self._weights), 2)
        self._sites = sparse.csr_array((roots, cells), (len(included), kept.sum()))
        speakers = np.bincount(neighbours.places + 1)[neighbours.places + 1]
        ridge = sparse.diags_array(_SHRINKAGE / speakers)
        system = (self._sites @ self._sites.T + ridge).tocsc()
        self._solver = splu(system, "MMD_AT_PLUS_A", options={"SymmetricMode": True})

    def fit(self, codes: Ints, distances: Floats) -> dict[tuple[int, int], Step]:
        """Return the step between each two groups that touch, for distances of samples × pairs."""
        from scipy.special import exprel

        low, high = np.sort(codes[self._ends], axis=0)
        line, inside, distances = low * len(codes) + high, low == high, distances[:, self._kept].T
        lines, counts = np.unique(line[~inside], return_counts=True)
        n_terms = self._curve.shape[1]
        width = n_terms + len(lines)
        spare = self._weights.sum() - width
        if not (len(lines) and inside.any() and spare > 0):
            return {}
        # Distances are counted in those between neighbours in one group, which may all be 0.
        usual = np.average(distances[inside], 0, self._weights[inside])
        distances = distances / np.maximum(usual, distances.mean(axis=0) / 100 + 1e-300)
        distances, crosses = distances.clip(0) + _FLOOR, line[:, None] == lines  # pairs × lines
        columns = np.c_[self._curve, crosses, np.log(distances)]
        columns *= np.sqrt(self._weights)[:, None]
        # Taking the sites' effects out leaves a system of a few columns.
        by_site = self._sites @ columns
        products = columns.T @ columns - by_site.T @ self._solver.solve(by_site)
        inverse = np.linalg.pinv(products[:width, :width], 1e-12, hermitian=True)
        effects = inverse @ products[:width, width:]  # columns × samples
        noise = max(products[width, width] - effects[:, 0] @ products[:width, width], 0) / spare
        # A line multiplies distances by exp(effect), so its step is that part of their mean.
        curve, effects = self._curve @ effects[:n_terms, 0], effects[n_terms:]
        shares = crosses.T * self._weights  # lines × pairs
        shares /= shares.sum(axis=1, keepdims=True)
        slopes = shares @ distances * exprel(-effects)
        # Where a line's pairs are longer than the rest, its step rests on the curve, whose error
        # grows with the square of what it allows for them.
        allowed = shares @ curve - np.average(curve[inside], 0, self._weights[inside])
        variances = noise * inverse.diagonal()[n_terms:] + (allowed**2 / 2) ** 2
        variances *= slopes[:, 0] ** 2
        return {
            divmod(line, len(codes)): Step(slopes[n] * effects[n], variances[n], count)
            for n, (line, count) in enumerate(zip(lines.tolist(), counts.tolist(), strict=True))
        }


@attrs.frozen(eq=False, slots=False)
class BorderTest:
    """Measures the borders of any groups of one matrix's sites. The costly part is done once.

    Clustering draws its lines where chance has bunched the differences, so groups that it found
    are found again on half of the data, and measured on the other half.

    Attributes:
        matrix: The checked distances.
        positions: Those of its sites.
        measure: What made the distances, if it can measure halves of the data.
        method: How the halves are clustered.
        n_splits: How many times the data are halved.
        seed: The seed of the halves.
    """

    matrix: DistanceMatrix
    positions: Mapping[str, Position]
    measure: Measure | None
    method: ClusterMethod
    n_splits: int
    seed: int

    @one_blas_thread()
    def borders(self, groups: Groups[Hashable], found_with: int | None) -> Borders:
        """Measure some groups. If clustering found them, `found_with` is its least group size."""
        given, names, codes = group_codes(self.matrix, groups, outliers=False)
        cannot = "Whether the borders are sharp cannot be told"
        if len(names) == 1:
            return Borders((), "There is one group, and so no border.", groups=given)
        if self._neighbours is None:
            lacking = f"{FEWEST_PLACES} different" if self.positions else "the sites'"
            return Borders((), f"{cannot} without {lacking} positions.", groups=given)
        if len(names) > _MOST_GROUPS:
            return Borders((), f"{cannot} for more than {_MOST_GROUPS} groups.", groups=given)
        model, (distances, trees) = StepModel(self._neighbours, codes >= 0), self._samples
        # Neighbours may also lie on both sides of a third group, where there is no line to judge.
        steps, lines = model.fit(codes, distances), self._neighbours.lines(codes)
        if not (steps := {line: step for line, step in steps.items() if line in lines}):
            why = "too few sites have neighbours, about as near, in their own group and in another"
            return Borders((), f"{cannot}: {why}.", groups=given)
        held_out: dict[tuple[int, int], list[float]] = {}
        # A line that the halves draw only later than the whole is looked for in finer cuts.
        for count in len(names), 2 * len(names), 4 * len(names):
            if found_with and steps.keys() - held_out and count <= len(codes):
                held_out = self._held_out(model, codes, count, found_with) | held_out
        # Of many borders, one would be called sharp by chance if each had 95% to itself.
        quantile, rows = NormalDist().inv_cdf(1 - 0.025 / len(steps)), []
        for (first, second), (samples, variance, pairs) in steps.items():
            # Half the gap between two halves varies as the whole does from one list to another.
            variance += np.sum((samples[1::2] - samples[2::2]) ** 2) / (2 * len(trees) or 1)
            step = float(np.mean(held_out.get((first, second), samples[0])))
            low, high = (step + sign * quantile * float(variance) ** 0.5 for sign in (-1, 1))
            if found_with and _shares_chance(self.measure):
                low -= SHARP_FROM
            if found_with and self.measure and (first, second) not in held_out:
                low = min(low, 0.0)  # No half found this line, or there are no halves.
            sharp, low = step >= SHARP_FROM and low > 0, max(low, min(step, -1.0))
            rows.append(Border(names[first], names[second], step, low, high, sharp, pairs))
        rows.sort(key=lambda row: -row.step)
        limits = [_NO_HALVES if self.measure else _SAME_DATA] if found_with and not trees else []
        placed = codes[self._neighbours.places >= 0]
        if off_map := [name for code, name in enumerate(names) if code not in placed]:
            limits.append(f"Groups with no position have no borders here: {listed(off_map)}.")
        if apart := [names[code] for code in sorted(set(placed.tolist()).difference([-1], *steps))]:
            limits.append(f"Groups too far from all others to have a border: {listed(apart)}.")
        return Borders(rows, " ".join(limits), groups=given)

    def _held_out(
        self, model: StepModel, codes: Ints, count: int, min_size: int
    ) -> dict[tuple[int, int], list[float]]:
        """Measure each half's groups on the other half. Each stands for its sites' usual group."""
        (distances, trees), steps = self._samples, defaultdict(list)
        for half, tree in enumerate(trees):
            found = tree.areas(count, min_size, self.matrix.values)[0]
            shared = np.zeros((count, codes.max() + 1))
            np.add.at(shared, (found[codes >= 0], codes[codes >= 0]), 1)
            other_half = distances[[1 + (half ^ 1)]]
            for line, step in model.fit(shared.argmax(axis=1)[found], other_half).items():
                steps[line].append(step.samples[0])
        return steps

    @cached_property
    def _neighbours(self) -> Neighbours | None:
        return Neighbours.of(self.matrix.labels, self.positions)

    @cached_property
    def _samples(self) -> tuple[Floats, list[Splits]]:
        """Return the neighbours' distances on the whole and on each half, and the halves' trees."""
        assert self._neighbours is not None
        pairs, n_sites = [self._neighbours.first, self._neighbours.second], len(self.matrix)
        distances, trees = [self.matrix.values[*pairs]], []
        low, high = np.sort(np.argsort(name_order(self.matrix.labels))[pairs], axis=0)
        in_triangle = low * n_sites - low * (low + 1) // 2 + high - low - 1
        try:
            with quietly():
                for half in self._halves(self.measure) if self.measure else ():
                    distances.append(triangle_by_name(half)[in_triangle])
                    trees.append(Splits.of(cluster(half, self.method)))
        except LimitError:
            raise
        except (InputError, LookupError):  # as `_NO_HALVES` explains
            del distances[1:], trees[:]
        # A step is a share of what neighbours differ by, and CDM puts even copies 0.5 apart.
        return np.array(distances) - (self.matrix.settings.get("formula") == "cdm") / 2, trees

    def _halves(self, measure: Measure) -> Iterator[DistanceMatrix]:
        return measure.samples(halves_of(measure.data, self.n_splits, seeded(self.seed)))


def _shares_chance(measure: Measure | None) -> bool:
    """Tell whether lines are measured on words that drew them, as both halves of a text have."""
    return not measure or measure.data.nouns.drawn != "items"


def how_tested(borders: Borders, measure: Measure | None) -> str:
    """Say for a paper's methods how the lines that clustering drew were kept from passing."""
    if _NO_HALVES in borders.title:
        return "The data could not be halved to test the lines, so none was called sharp."
    halves = "Groups were found on half of the data, and their steps measured on the other."
    lowered = f"the intervals were extended downwards by {100 * SHARP_FROM:g} points."
    if not measure:
        return f"As the groups were found and measured on the same data, {lowered}"
    if _shares_chance(measure):
        return f"{halves} As both halves of a text have much the same words, {lowered}"
    return halves
