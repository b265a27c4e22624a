"""From the globe to a flat map in kilometres, and back."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arrays import Floats

_DIAMETER_KM = 12_742
# The point opposite the centre lies at infinity; this keeps it on the map.
_LEAST_HEIGHT = 1e-3


@attrs.frozen(eq=False)
class Projection:
    """An oblique stereographic projection. It keeps angles, and has north up at its centre."""

    longitude: float
    axes: Floats
    """The unit vectors east, north and up at the centre."""

    @classmethod
    def around(cls, positions: ArrayLike) -> "Projection":
        """Centre on some (latitude, longitude) pairs, even across a pole or the 180th meridian."""
        x, y, z = _unit_vectors(positions).mean(axis=0)
        latitude, longitude = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
        axes = [(0, longitude + 90), (latitude + 90, longitude), (latitude, longitude)]
        return cls(float(longitude), _unit_vectors(axes))

    def forward(self, positions: ArrayLike) -> Floats:
        """Return kilometres east and north of the centre."""
        local = _unit_vectors(positions) @ self.axes.T
        flat: Floats = _DIAMETER_KM * local[:, :2] / np.maximum(1 + local[:, 2:], _LEAST_HEIGHT)
        return flat

    def inverse(self, points: Floats) -> Floats:
        """Return (latitude, longitude), with longitudes within 180 degrees of the centre's."""
        flat = points / _DIAMETER_KM
        up = 1 - np.square(flat).sum(axis=1)
        x, y, z = (np.column_stack([2 * flat, up]) @ self.axes).T
        eastward = (np.degrees(np.arctan2(y, x)) - self.longitude + 180) % 360 - 180
        latitude = np.degrees(np.arctan2(z, np.hypot(x, y)))
        return np.column_stack([latitude, self.longitude + eastward])


def _unit_vectors(positions: ArrayLike) -> Floats:
    latitude, longitude = np.radians(np.asarray(positions, float).reshape(-1, 2)).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
