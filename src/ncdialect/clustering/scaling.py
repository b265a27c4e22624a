"""Classical multidimensional scaling, and its first three dimensions as colours."""

from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, read_only
from ncdialect._util.labels import NameIndex, name_order
from ncdialect._util.tables import Tabular
from ncdialect.clustering.checks import checked
from ncdialect.clustering.groups import correlation
from ncdialect.clustering.linkage import condensed
from ncdialect.data.matrix import DistanceMatrix, submatrix

_MOST_DIMENSIONS = 1000
_DENSE_SITES = 500
_NEGLIGIBLE = 1e-10


@attrs.frozen(eq=False, repr=False)
class Scaling(Tabular):
    """The sites as points. `scaling["Srem"]` is one of them.

    Attributes:
        labels: The sites.
        coordinates: Sites × dimensions. A dimension that the distances do not fill is all 0.
        eigenvalues: The sum of squares along each dimension.
        fit: Pearson's r between the distances and those of the points, as Gabmap reports it.
        stress: The root of Σ(distance − that of the points)² / Σ distance².
    """

    labels: tuple[str, ...]
    coordinates: Floats
    eigenvalues: Floats
    fit: float
    stress: float

    @property
    def rgb(self) -> Floats:
        """Sites × 3: each of the first three dimensions stretched from 0 to 1, or 0.5 if empty."""
        axes = self.coordinates[:, :3]
        spans = np.ptp(axes, axis=0)
        rgb = np.full((len(axes), 3), 0.5)
        np.divide(axes - axes.min(axis=0), spans, out=rgb[:, : len(spans)], where=spans > 0)
        return rgb

    @property
    def colours(self) -> dict[str, str]:
        """Each site's `rgb` as `#rrggbb`. Similar dialects get similar colours."""
        levels = np.rint(self.rgb * 255).astype(np.uint8)
        return {s: f"#{row.tobytes().hex()}" for s, row in zip(self.labels, levels, strict=True)}

    @property
    def caption(self) -> str:
        """The fit and the stress, as printed above the table."""
        return f"Classical scaling: r = {self.fit:.3f}, stress = {self.stress:.3f}"

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each site, with `site`, `axis_1`, `axis_2`, … and `colour`."""
        return [
            {"site": site, **{f"axis_{n}": x for n, x in enumerate(point.tolist(), 1)}, "colour": c}
            for (site, c), point in zip(self.colours.items(), self.coordinates, strict=True)
        ]

    def __getitem__(self, site: str) -> tuple[float, ...]:
        return tuple(self.coordinates[NameIndex(self.labels, "site")[site]].tolist())


def scale(matrix: DistanceMatrix, dimensions: int = 3) -> Scaling:
    """Place the sites in a few dimensions by classical scaling (Torgerson 1952).

    Args:
        matrix: The distances.
        dimensions: How many axes to keep.

    Returns:
        The points. On each axis the site furthest from the centre is on the positive side.

    Raises:
        InputError: The matrix breaks the rules that `cluster` applies.

    Example:
        >>> import ncdialect as nd
        >>> line = nd.DistanceMatrix.from_condensed([1, 5, 4], ["A", "B", "C"])
        >>> nd.scale(line, 1).coordinates.round(6).tolist()
        [[-2.0], [-1.0], [3.0]]
    """
    from scipy.spatial.distance import pdist

    dimensions = whole_number("dimensions", dimensions, 1, _MOST_DIMENSIONS)
    clean = checked(matrix, "Scaling")
    by_name = name_order(clean.labels)
    eigenvalues, vectors = _principal_axes(submatrix(clean.values, by_name), dimensions)
    # Rounded, so that two sites equally far out tie, and the earlier name wins.
    furthest = np.abs(vectors).round(9).argmax(axis=0)
    points = vectors * np.sign(vectors[furthest, np.arange(dimensions)]) * np.sqrt(eigenvalues)
    given, placed = condensed(clean, by_name), pdist(points)
    fit = correlation(given, placed)
    errors = np.subtract(placed, given, out=placed)
    stress = float(np.linalg.norm(errors) / (np.linalg.norm(given) or 1))
    coordinates = read_only(points[np.argsort(by_name)] + 0.0)
    return Scaling(matrix.labels, coordinates, read_only(eigenvalues), fit, stress)


def _principal_axes(products: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues and their vectors, with 0 for any that is not positive.

    `products` comes as a copy of the distances. Their squares are centred within it.
    """
    from scipy.sparse.linalg import eigsh

    products *= products
    size, means = len(products), products.mean(axis=0)
    products -= means
    products -= (means - means.mean())[:, None]
    products *= -0.5
    if size > max(_DENSE_SITES, 20 * count) and products.any():
        start = np.random.default_rng(0).normal(size=size)
        values, vectors = eigsh(products, count, which="LA", v0=start)
    else:
        values, vectors = np.linalg.eigh(products)
    largest = np.argsort(values)[::-1][:count]
    largest = largest[values[largest] > _NEGLIGIBLE * values.max()]
    empty = (0, count - len(largest))
    return np.pad(values[largest], empty), np.pad(vectors[:, largest], ((0, 0), empty))
