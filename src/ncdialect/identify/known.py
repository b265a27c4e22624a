"""The known rows' groups, homes and positions as arrays, and the shape of the evidence."""

import math
from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, factorise
from ncdialect._util.labels import Groups, as_text
from ncdialect.data.dataset import Dataset
from ncdialect.data.site_map import EARTH_RADIUS_KM, by_site
from ncdialect.errors import InputError, listed

NEIGHBOURS = 30
"""How many of the most similar known rows have a say."""


class Clues(NamedTuple):
    """What some speech points to. Scores and weights are logarithms, not yet calibrated.

    Attributes:
        scores: For each group, as speakers × groups.
        near: The most similar rows that have a position, as speakers × `NEIGHBOURS` or fewer.
        weights: For each of `near`.
    """

    scores: Floats
    near: Ints
    weights: Floats


class Trials(NamedTuple):
    """The clues from known rows that were left out and treated as newcomers.

    Attributes:
        grouped: The row behind each of the scores.
        placed: The row behind each of `near` and `weights`.
    """

    grouped: Ints
    placed: Ints
    clues: Clues


@attrs.frozen(eq=False, slots=False)
class Known:
    """The known data, its groups' names, and each row's group as a number: −1 where it has none."""

    data: Dataset
    names: list[Any]
    group: Ints

    @classmethod
    def of(cls, data: Dataset, groups: Groups[Hashable] | None = None) -> "Known":
        """Take the groups that are given, else the data's own, else each row as its own."""
        given = dict(by_site("groups", groups))
        if groups is None:
            given = dict(data.site_map.groups) or {row: row for row in data.labels}
        own = [given.get(row, given.get(home)) for row, home in data.homes.items()]
        has_one = np.array([bool(as_text(name)) for name in own])
        if not has_one.any():
            raise InputError(f"groups= gives no group to any of {listed(data.labels)}.")
        group = np.full(len(own), -1)
        names, group[has_one] = factorise([own[row] for row in np.flatnonzero(has_one)])
        return cls(data, names, group)

    @cached_property
    def by_name(self) -> Ints:
        """The rows in order of their names, so that no choice depends on the order of a file."""
        return np.argsort(self.data.labels)

    @cached_property
    def home(self) -> Ints:
        """A number for each row's site. A trial of the place leaves out the whole site."""
        return np.unique(list(self.data.homes.values()), return_inverse=True)[1]

    @cached_property
    def party(self) -> Ints:
        """A number for the rows that a trial of the group leaves out together.

        They are those of one site, unless their group has no other.
        """
        pairs = np.unique(np.c_[self.group + 1, self.home], axis=0)
        has_several = np.bincount(pairs[:, 0])[self.group + 1] > 1
        return np.where(has_several, self.home, len(self.home) + np.argsort(self.by_name))

    @cached_property
    def is_alone(self) -> Bools:
        """Which rows are the only one of their group."""
        alone: Bools = (self.group >= 0) & (np.bincount(self.group + 1)[self.group + 1] == 1)
        return alone

    @cached_property
    def is_placed(self) -> Bools:
        """Which rows have a position. None counts until two sites have different ones."""
        positions = self.data.site_map.coordinates
        placed: Bools = np.isin(self.data.labels, list(positions))
        placed &= min(len({*positions.values()}), len({*self.home[placed]})) > 1
        return placed

    @cached_property
    def points(self) -> Floats:
        """The positions in space, as rows × 3 in kilometres, where no date line is in the way."""
        positions = self.data.site_map.coordinates
        north, east = np.radians([positions.get(row, (0, 0)) for row in self.data.labels]).T
        across = np.cos(north)
        points: Floats = np.c_[across * np.cos(east), across * np.sin(east), np.sin(north)]
        return points * EARTH_RADIUS_KM

    @cached_property
    def spacing(self) -> Floats:
        """The kilometres from each row to the third nearest other position."""
        from scipy.spatial import KDTree

        distinct = np.unique(self.points[self.is_placed], axis=0)
        return np.asarray(KDTree(distinct).query(self.points, [min(4, len(distinct))])[0])[:, 0]

    def spread_over(self, rows: Bools, count: int) -> Ints:
        """Pick `count` of some rows at even steps, with repeats if they are fewer."""
        ordered = self.by_name[rows[self.by_name]]
        return ordered[np.arange(count) * len(ordered) // count] if len(ordered) else ordered


def rounded_length(length: int) -> int:
    """Return the nearest power of 2, so that texts of like length share their trials."""
    return 1 << round(math.log2(max(length, 1)))


def smallest(values: Floats) -> Ints:
    """Return the columns of each row's `NEIGHBOURS` smallest values, in no order."""
    count = min(NEIGHBOURS, values.shape[1])
    return np.argpartition(values, count - 1, axis=1)[:, :count].copy()
