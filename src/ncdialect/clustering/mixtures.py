"""Each site's share of each group, which shows the zones where groups blend."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, read_only
from ncdialect._util.labels import Groups, NameIndex
from ncdialect._util.tables import Tabular
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.groups import group_codes, group_totals
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.errors import listed

MIXED_BELOW = 0.7
"""A site is mixed if no group has this share of it."""


@attrs.frozen(eq=False, repr=False, slots=False)
class Mixtures(Tabular, Mapping[str, dict[Any, float]]):
    """Each site's share of each group. `mixtures["Arvo"]` is `{group: share}`, adding up to 1.

    Attributes:
        labels: The sites.
        names: The groups.
        shares: Sites × groups.
        groups: The group that each site was given, if any.
        row: What the sentences call a site, such as "speaker".
    """

    labels: tuple[str, ...]
    names: tuple[Hashable, ...]
    shares: Floats
    groups: Mapping[str, Hashable]
    row: str = "site"

    @property
    def mixed(self) -> tuple[str, ...]:
        """The sites, outliers aside, of which no group has 0.7, the most mixed first."""
        outliers = set(getattr(self.groups, "outliers", ()))
        ranked = sorted(zip(self.shares.max(axis=1).round(9).tolist(), self.labels, strict=True))
        return tuple(site for most, site in ranked if most < MIXED_BELOW and site not in outliers)

    @property
    def summary(self) -> str:
        """A sentence on the mixed sites."""
        if not (mixed := self.mixed):
            aside = ", outliers aside," if getattr(self.groups, "outliers", ()) else ""
            return (
                f"No {self.row} is mixed: each{aside} has at least {MIXED_BELOW:.0%} of one group."
            )
        return (
            f"{len(mixed)} of {len(self)} {self.row}s {'is' if len(mixed) == 1 else 'are'} mixed, "
            f"with under {MIXED_BELOW:.0%} of every group: {listed(mixed, 3)}."
        )

    @property
    def caption(self) -> str:
        """The lines above the table."""
        return f"Each {self.row}'s share of each group. {self.summary}"

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each site, with `site`, `group`, `share_1`, `share_2` and so on."""
        columns = [f"share_{name}" for name in self.names]
        return [
            {"site": site, "group": self.groups.get(site), **dict(zip(columns, row, strict=True))}
            for site, row in zip(self.labels, self.shares.tolist(), strict=True)
        ]

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self.labels, "site")

    def __getitem__(self, site: str) -> dict[Any, float]:
        return dict(zip(self.names, self.shares[self._index[site]].tolist(), strict=True))

    def __iter__(self) -> Iterator[str]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)


@one_blas_thread()
def fit_mixtures(clean: DistanceMatrix, groups: Groups[Hashable], row: str = "site") -> Mixtures:
    """Find the blend of the groups' centres that is nearest to each site of a checked matrix."""
    from scipy.optimize import nnls

    given, names, codes = group_codes(clean, groups, outliers=False)
    members = codes[:, None] == np.arange(len(names))
    weights = members / members.sum(axis=0)  # sites × groups
    to_groups = group_totals(clean, codes) / members.sum(axis=0)[:, None]  # groups × sites
    between = to_groups @ weights
    # As the shares add up to 1, only a site's place among the centres matters: scale those, and
    # project each site onto their axes. Axes that a non-Euclidean matrix bends back are dropped.
    centring = np.eye(len(names)) - 1 / len(names)
    spread, axes = np.linalg.eigh(-centring @ between @ centring)
    kept = spread > 1e-9 * (largest := between.max() or 1)
    axes, lengths = axes[:, kept].T, np.sqrt(spread[kept, None] / largest)
    centres = axes * lengths  # axes × groups
    points = axes @ (between.mean(axis=1)[:, None] - to_groups) / largest / lengths  # axes × sites
    # With the site at the origin, a row of ones gives the best blend exactly, up to its sum.
    system, target = np.ones((len(centres) + 1, len(names))), np.eye(len(centres) + 1)[-1]
    shares = np.empty((len(clean), len(names)))
    for site, point in enumerate(points.T):
        system[:-1] = centres - point[:, None]
        shares[site] = nnls(system, target, maxiter=100 * len(names))[0]
    shares /= shares.sum(axis=1, keepdims=True)
    return Mixtures(clean.labels, tuple(names), read_only(shares), given, row)
