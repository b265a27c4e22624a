"""Find positions that are slips: 0, 0 for an unknown place, and swapped coordinates.

Being far from the others is no fault, as an island or a colony is. A position counts as swapped
only if swapping it back brings it from far away into the middle of the other sites.
"""

from collections.abc import Mapping

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.data.geometry import Position

_OPEN_SEA = 4.5  # Degrees. There is no land this near to 0, 0, so sites there are a made-up grid.
_LEAST_OTHERS = 3
_OUTSIDE = 2  # The survey area reaches this many times the median distance from its middle.
_GAIN = 8  # Swapping must bring a site this many times nearer to its nearest neighbour.


def stray_positions(coordinates: Mapping[str, Position]) -> dict[str, str]:
    """Return each site whose position is a slip, with a few words that say which.

    >>> valais = {"Bex": (46.25, 7.01), "Sion": (46.23, 7.36), "Ayer": (46.18, 7.6)}
    >>> stray_positions(valais | {"Saxon": (7.18, 46.15), "Colony": (-32.2, -58.2)})
    {'Saxon': 'seems to have its latitude and longitude swapped'}
    """
    sites = list(coordinates)
    positions = np.array(list(coordinates.values()), float).reshape(-1, 2)
    placed = np.flatnonzero(positions.any(axis=1))
    found = {}
    if 1 < len(sites) > len(placed) and not _is_made_up(positions[placed]):
        found = {s: "is at 0, 0, in the open sea" for s in sites if not any(coordinates[s])}
    for row in placed[_swapped(positions[placed])]:
        found[sites[row]] = "seems to have its latitude and longitude swapped"
    return found


def _is_made_up(others: Floats) -> bool:
    """Tell whether 0, 0 is one more point of a grid, as in a simulation."""
    if not len(others):
        return False
    is_whole = bool((others == others.round()).all())
    reach = max(_OPEN_SEA, np.hypot(*np.ptp(others, axis=0)) * is_whole)
    return bool(np.hypot(*others.T).min() <= reach)


def _swapped(positions: Floats) -> list[int]:
    """Return the rows of `positions` (sites × 2) that belong among the others once swapped."""
    if len(positions) <= _LEAST_OTHERS:
        return []
    given, swapped = _on_sphere(positions), _on_sphere(positions[:, ::-1])
    middle = _median(given)
    distance = _chords(given, middle)
    spread = _median(distance)
    off_globe = np.abs(positions[:, 0]) > 90
    suspect = (distance > _OUTSIDE * spread) & (_chords(swapped, middle) < distance)
    suspect = off_globe | (suspect & (np.abs(positions[:, 1]) <= 90))
    others = given[~suspect]
    if len(others) < max(_LEAST_OTHERS, len(positions) / 2):
        return []
    rows = []
    for row in np.flatnonzero(suspect).tolist():
        far, near = _chords(others, given[row]).min(), _chords(others, swapped[row]).min()
        fits = near <= _OUTSIDE * spread
        if fits and (off_globe[row] or far > max(_GAIN * near, spread)):
            rows.append(row)
    return rows


def _on_sphere(positions: Floats) -> Floats:
    """Return unit vectors (sites × 3), which know no date line."""
    lat, lon = np.radians(positions).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def _chords(points: Floats, point: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points - point, axis=1))


def _median(values: Floats) -> Floats:
    """`np.median` would import numpy.ma, which takes longer than reading a small atlas."""
    return np.asarray(np.sort(values, axis=0)[len(values) // 2])
