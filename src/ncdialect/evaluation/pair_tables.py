"""A row for each pair of sites, with all that a regression on pairs needs."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect.clustering.checks import as_matrix
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, listed
from ncdialect.evaluation.attributes import attribute_names
from ncdialect.evaluation.geography import geographic_distances
from ncdialect.evaluation.long_table import Block, LongTable


def pair_table(
    atlas: Atlas | SiteMap, matrices: DistanceMatrix | Mapping[str, DistanceMatrix]
) -> LongTable:
    """Make a row for each pair of sites, with its distances, kilometres and attributes.

    Args:
        atlas: An atlas or site map, for the coordinates, groups and attributes.
        matrices: The matrices by the names of their columns, or one for a column `distance`.

    Returns:
        The columns `first`, `second` and one for each matrix; then, as far as the atlas has
        them, `kilometres`, `first_group`, `second_group`, and such a pair for each attribute.
        It has the sites of all the matrices. What is not known of a pair is missing.

    Raises:
        InputError: A matrix is not symmetric or has none of the atlas's sites, or two columns
            would have one name.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(10, 20)
        >>> pairs = nd.pair_table(atlas, {"ncd": nd.distances(atlas)})
        >>> len(pairs), list(pairs.to_records()[0])[:4]
        (45, ['first', 'second', 'ncd', 'kilometres'])
        >>> pairs.write("pairs.csv").name
        'pairs.csv'
    """
    numbers = _named(matrices, atlas if isinstance(atlas, SiteMap) else checked_atlas(atlas))
    sites = list(dict.fromkeys(site for _, matrix in numbers for site in matrix.labels))
    sources = (*atlas.sources, *(source for _, matrix in numbers for source in matrix.sources))
    if atlas.coordinates:
        numbers.append(("kilometres", geographic_distances(atlas)))
    details = _details(atlas, sites)
    columns: list[tuple[str, Sequence[object] | None]] = [("first", sites), ("second", sites)]
    columns += [(name, None) for name, _ in numbers]
    columns += [(f"{side}_{n}", values) for n, values in details for side in ("first", "second")]
    names = [name for name, _ in columns]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"Two columns would be named {listed(repeated)}. Rename the matrix.")
    places = [
        (m.values, np.array([m.index[s] if s in m else -1 for s in sites])) for _, m in numbers
    ]

    def blocks() -> Iterator[Block]:
        for site in range(len(sites) - 1):
            second = np.arange(site + 1, len(sites))
            pair = [np.full(len(second), site), second]
            distances = [_row(values, place[site], place[second]) for values, place in places]
            yield [*pair, *distances, *pair * len(details)]

    length = len(sites) * (len(sites) - 1) // 2
    return LongTable(f"Pairs of {len(sites)} sites", dict(columns), length, blocks, sources)


def _named(
    matrices: DistanceMatrix | Mapping[str, DistanceMatrix], atlas: Atlas | SiteMap
) -> list[tuple[str, DistanceMatrix]]:
    given = matrices if isinstance(matrices, Mapping) else {"distance": matrices}
    if not given:
        raise InputError('A table of pairs needs a matrix, as in {"ncd": matrix}.')
    for name, matrix in given.items():
        as_matrix(matrix).to_condensed()  # which refuses halves that differ
        if atlas.sites and not any(site in matrix for site in atlas.sites):
            raise InputError(f"The matrix {name!r} has none of the sites {listed(atlas.sites)}.")
    return [(str(name), matrix) for name, matrix in given.items()]


def _details(atlas: Atlas | SiteMap, sites: list[str]) -> list[tuple[str, list[object]]]:
    """Return each attribute's value at each site. The known group counts as one."""
    details: dict[str, list[object]] = {}
    if atlas.groups:
        details["group"] = [atlas.groups.get(site) for site in sites]
    for name in attribute_names(atlas):
        details[name] = [atlas.attributes.get(site, {}).get(name) for site in sites]
    return list(details.items())


def _row(values: Floats, row: int, columns: Ints) -> Floats:
    """Return some distances of one row, with NaN for the place −1 of a site that is lacking."""
    return np.where((row < 0) | (columns < 0), np.nan, values[row, columns])
