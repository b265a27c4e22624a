"""The known rows as arrays, and how trials on them turn clues into probabilities and a radius."""

import math
from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple, cast

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, Ints, factorise
from ncdialect._util.labels import Groups, as_text, folded_name, name_order
from ncdialect.data.dataset import Dataset
from ncdialect.data.site_map import (
    EARTH_RADIUS_KM,
    by_site,
    kilometres_between,
    on_sphere,
)
from ncdialect.data.transcripts import Transcripts
from ncdialect.errors import InputError, listed, unknown_name

NEIGHBOURS = 30
"""How many of the most similar known rows have a say."""
COVERAGE = 0.8
"""The share of speakers that lie within their radius."""
_GROUP_SHARPNESSES = 2 ** np.arange(-4, 4.1, 0.25)
_PLACE_SHARPNESSES = 2 ** np.arange(0, 2.1, 0.5)
_MOST_TRIALS = 500
_MEDIAN_STEPS = 25
_LEAST_PLACED = 0.1


class Clues(NamedTuple):
    """What some speech points to. Scores and weights are logarithms, not yet calibrated.

    Attributes:
        scores: For each group, as speakers × groups.
        near: The most similar rows that have a position, as speakers × `NEIGHBOURS` or fewer.
        weights: For each of `near`.
        placed_share: How much of each speaker's speech the rows with a position account for.
    """

    scores: Floats
    near: Ints
    weights: Floats
    placed_share: Floats | float = 1


class Trials(NamedTuple):
    """The clues from known rows that were left out and treated as newcomers.

    Attributes:
        grouped: The row behind each of the scores.
        placed: The row behind each of `near` and `weights`.
    """

    grouped: Ints
    placed: Ints
    clues: Clues


def groups_of(data: Dataset, groups: Groups[Hashable] | None) -> dict[str, Any]:
    """Return the rows' groups: those that are given, else the data's, else each row as its own."""
    given = dict(by_site("groups", groups))
    if groups is None:
        given = dict(data.site_map.groups) or {row: row for row in data.labels}
    own = {row: given.get(row, given.get(home)) for row, home in data.homes.items()}
    # Other sites may have groups too, as newcomers do, but a slip would cost a known one its own.
    lacking = {folded_name(row): row for row in own if own[row] is None and row not in given}
    for name in sorted(given.keys() - own.keys()):
        if meant := lacking.get(folded_name(name)):
            raise unknown_name("site", name, [meant])
    if not any(map(as_text, own.values())):
        raise InputError(f"groups= gives no group to any of {listed(data.labels)}.")
    return {row: name for row, name in own.items() if as_text(name)}


@attrs.frozen(eq=False, slots=False)
class Known:
    """The known data, its groups' names, and each row's group as a number: −1 where it has none.

    Ties go to the first row, so an `Identifier` puts the rows in order of their names.
    """

    data: Dataset
    names: list[Any]
    group: Ints

    @classmethod
    def of(cls, data: Dataset, groups: Groups[Hashable] | None = None) -> "Known":
        """Number the groups that `groups_of` gives the rows."""
        own, group = groups_of(data, groups), np.full(len(data.labels), -1)
        names, group[[row in own for row in data.labels]] = factorise(list(own.values()))
        return cls(data, names, group)

    @cached_property
    def home(self) -> Ints:
        """A number for each row's site, which a trial of the place leaves out whole.

        Sites at one position are one, or each would give the other's position away.
        """
        homes, positions = self.data.homes, self.data.site_map.coordinates
        at = {homes[row]: positions[row] for row in sorted(homes) if row in positions}
        first = {at[home]: home for home in sorted(at, reverse=True)}
        sites = [first[at[home]] if home in at else home for home in homes.values()]
        return np.unique(sites, return_inverse=True)[1]

    @cached_property
    def party(self) -> Ints:
        """A number for the rows that a trial of the group leaves out together.

        They are those of one site, unless their group has no other.
        """
        pairs = np.unique(np.c_[self.group + 1, self.home], axis=0)
        has_several = np.bincount(pairs[:, 0])[self.group + 1] > 1
        return np.where(has_several, self.home, len(self.home) + np.arange(len(self.home)))

    @cached_property
    def is_alone(self) -> Bools:
        """Which rows are the only one of their group."""
        return np.isin(self.group, np.flatnonzero(np.bincount(self.group + 1)[1:] == 1))

    @cached_property
    def is_placed(self) -> Bools:
        """Which rows have a position. None counts until two sites have different ones."""
        positions = self.data.site_map.coordinates
        placed = np.isin(self.data.labels, list(positions))
        return placed & (min(len({*positions.values()}), len({*self.home[placed]})) > 1)

    @cached_property
    def points(self) -> Floats:
        """The positions as unit vectors, rows × 3."""
        positions = self.data.site_map.coordinates
        return on_sphere([positions.get(row, (0, 0)) for row in self.data.labels])

    @cached_property
    def spacing(self) -> Floats:
        """How far each of `points` is from the third nearest other position."""
        from scipy.spatial import KDTree

        distinct = np.unique(self.points[self.is_placed], axis=0)
        return np.asarray(KDTree(distinct).query(self.points, [min(4, len(distinct))])[0])[:, 0]

    def spread_over(self, rows: Bools, count: int) -> Ints:
        """Pick `count` of some rows at even steps by name, with repeats if they are fewer."""
        by_name = name_order(self.data.labels)
        ordered = by_name[rows[by_name]]
        return ordered[np.arange(count) * len(ordered) // count] if len(ordered) else ordered

    def sample(self, rows: Bools) -> Ints:
        """Return some rows to try: all of them, unless they are very many."""
        return self.spread_over(rows, min(_MOST_TRIALS, int(rows.sum())))

    def starts(self, length: int | None) -> tuple[Ints, Transcripts]:
        """Return a sample of the rows of running texts, and so many characters of each, or all."""
        texts = cast(Transcripts, self.data)
        rows = self.sample(np.ones(len(texts), bool))
        if length is None:
            return rows, texts.subset([texts.labels[row] for row in rows])
        # The words alone, as a start might hold nothing but a heading's numbers.
        starts = (texts.words.join(row, np.ones(1, int)).decode()[:length] for row in rows)
        return rows, Transcripts.of(dict(zip(map(str, rows), starts, strict=True)))


class Places(NamedTuple):
    """For each speaker: a point in space, kilometres of doubt, and the shares of the near rows."""

    points: Floats
    radii: Floats
    shares: Floats


class Calibration(NamedTuple):
    """How much to make of the clues.

    Attributes:
        group_sharpness: The factor on the groups' scores.
        doubt: The probability that is spread over all groups, as the trials were only so many.
        place_sharpness: The factor on the near rows' weights.
        reach: The radius, as a multiple of how far apart those rows lie.
    """

    group_sharpness: float = 1
    doubt: float = 0
    place_sharpness: float = 1
    reach: float = 1

    @classmethod
    def of(cls, known: Known, trials: Trials) -> "Calibration":
        """Choose the settings that do best on the trials. What they cannot try stays at 1."""
        chosen = cls()
        if count := len(trials.grouped):
            # Platt's targets: n right answers show a rate of (n + 1) / (n + 2), not certainty.
            doubt = 1 / (count + 2)
            targets = np.full(trials.clues.scores.shape, doubt / len(known.names))
            targets[np.arange(count), known.group[trials.grouped]] += 1 - doubt
            chosen = max(
                map(cls, _GROUP_SHARPNESSES),
                key=lambda own: (targets * np.log(own.probabilities(trials.clues) + 1e-300)).sum(),
            )._replace(doubt=doubt)
        if count := len(trials.placed):
            chosen = min(
                (chosen._replace(place_sharpness=own) for own in _PLACE_SHARPNESSES),
                key=lambda own: own.errors(known, trials)[0].sum(),
            )
            errors, places = chosen.errors(known, trials)
            # A newcomer's error is as likely to take any rank among those of the trials.
            rank = min(count, int(np.ceil(COVERAGE * (count + 1))))
            chosen = chosen._replace(reach=np.sort(errors / places.radii)[rank - 1])
        return chosen

    def probabilities(self, clues: Clues) -> Floats:
        """Return speakers × groups."""
        probabilities = (1 - self.doubt) * softmax(self.group_sharpness * clues.scores)
        probabilities += self.doubt / clues.scores.shape[1]
        return probabilities

    def places(self, known: Known, clues: Clues) -> Places:
        """Find the weighted geometric median of the near rows, by Weiszfeld's steps.

        A plain median sticks to one site. Here a site counts as half its spacing wide, so that
        the result can lie between neighbours, while a far one still pulls no harder than a near.
        """
        shares, near = softmax(self.place_sharpness * clues.weights), known.points[clues.near]
        width = (shares * known.spacing[clues.near]).sum(axis=1, keepdims=True) / 2
        pulls = shares  # speakers × near rows
        for _ in range(_MEDIAN_STEPS):
            points = (pulls[:, None] @ near)[:, 0] / pulls.sum(axis=1, keepdims=True)
            offsets = near - points[:, None]
            apart = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets) + width**2)
            pulls = shares / apart
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        # How far the rows lie apart is partly luck, so it is averaged with their spacing.
        radii = self.reach * EARTH_RADIUS_KM * np.sqrt((shares * apart).sum(axis=1) * width[:, 0])
        radii /= np.maximum(clues.placed_share, _LEAST_PLACED)
        return Places(points, np.minimum(radii, np.pi * EARTH_RADIUS_KM), shares)

    def errors(self, known: Known, trials: Trials) -> tuple[Floats, Places]:
        """Return the kilometres from where each trial is placed to where it is, and the places."""
        places = self.places(known, trials.clues)
        return kilometres_between(places.points, known.points[trials.placed]), places


def rounded_length(length: int) -> int:
    """Return the nearest power of 2, so that texts of like length share their trials."""
    return 1 << round(math.log2(max(length, 1)))


def smallest(values: Floats) -> Ints:
    """Return the columns of each row's `NEIGHBOURS` smallest values, in no order."""
    count = min(NEIGHBOURS, values.shape[1])
    return np.argpartition(values, count - 1, axis=1)[:, :count].copy()


def softmax(logarithms: Floats) -> Floats:
    """Return each row's shares, given their logarithms up to a constant."""
    powers = np.exp(logarithms - logarithms.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))
