"""Turn clues into probabilities, a position and a radius, with settings that trials choose."""

from typing import NamedTuple

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.data.geometry import Position
from ncdialect.data.site_map import EARTH_RADIUS_KM
from ncdialect.identify.known import Clues, Known, Trials

COVERAGE = 0.8
"""The share of speakers that lie within their radius."""

_GROUP_SHARPNESSES = 2 ** np.arange(-4, 4.1, 0.25)
_PLACE_SHARPNESSES = 2 ** np.arange(0, 2.1, 0.5)
_MEDIAN_STEPS = 25
# A row's weight is blurred over this part of the radius, to reach the sites around it.
_BLUR = 0.4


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
        probabilities = (1 - self.doubt) * _softmax(self.group_sharpness * clues.scores)
        probabilities += self.doubt / clues.scores.shape[1]
        return probabilities

    def places(self, known: Known, clues: Clues) -> Places:
        """Find the weighted geometric median of the near rows, by Weiszfeld's steps.

        A plain median sticks to one site. Here a site counts as half its spacing wide, so that
        the result can lie between neighbours, while a far one still pulls no harder than a near.
        """
        shares, near = _softmax(self.place_sharpness * clues.weights), known.points[clues.near]
        width = (shares * known.spacing[clues.near]).sum(axis=1, keepdims=True) / 2
        pulls = shares  # speakers × near rows
        for _ in range(_MEDIAN_STEPS):
            points = (pulls[:, None] @ near)[:, 0] / pulls.sum(axis=1, keepdims=True)
            offsets = near - points[:, None]
            apart = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets) + width**2)
            pulls = shares / apart
        points *= EARTH_RADIUS_KM / np.linalg.norm(points, axis=1, keepdims=True)
        # How far the rows lie apart is partly luck, so it is averaged with their spacing.
        radii = self.reach * np.sqrt((shares * apart).sum(axis=1) * width[:, 0])
        return Places(points, np.minimum(radii, np.pi * EARTH_RADIUS_KM), shares)

    def errors(self, known: Known, trials: Trials) -> tuple[Floats, Places]:
        """Return the kilometres from where each trial is placed to where it is, and the places."""
        places = self.places(known, trials.clues)
        return _kilometres(places.points, known.points[trials.placed]), places


def site_probabilities(known: Known, near: Ints, shares: Floats, radius: float) -> Floats:
    """Spread one speaker's shares of the near rows over all the rows that have a position."""
    apart = _kilometres(known.points[near, None], known.points[known.is_placed])
    blurred = (1 + (apart / (_BLUR * radius + 1e-9)) ** 2) ** -2
    probabilities: Floats = shares @ (blurred / blurred.sum(axis=1, keepdims=True))
    return probabilities


def position_of(point: Floats) -> Position:
    """Return the latitude and longitude of a point in space."""
    x, y, z = point
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))


def _kilometres(first: Floats, second: Floats) -> Floats:
    sine = np.linalg.norm(first - second, axis=-1) / (2 * EARTH_RADIUS_KM)
    arcs: Floats = 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(sine, 1))
    return arcs


def _softmax(logarithms: Floats) -> Floats:
    powers: Floats = np.exp(logarithms - logarithms.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers
