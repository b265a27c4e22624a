"""How much of the distances goes with an attribute of the sites, such as their fieldworker."""

import math
from collections.abc import Iterable

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, factorise
from ncdialect._util.labels import as_names, as_text, clean_name
from ncdialect._util.tables import Table
from ncdialect.clustering.linkage import condensed
from ncdialect.data.dataset import Dataset, as_site_map
from ncdialect.data.matrix import DistanceMatrix, upper_triangle
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, unknown_name
from ncdialect.evaluation.geography import UNPLACED, GeographyScorer
from ncdialect.evaluation.matching import left_out_note
from ncdialect.evaluation.significance import axes_of, beyond, shuffle_test

_FEWEST_SITES = 4


@attrs.frozen
class AttributeEffect:
    """What one attribute adds to geography.

    Attributes:
        attribute: Its name.
        excess: How much further apart two sites are for differing in it, at the same kilometres.
            For a numeric attribute, that is for each unit of difference.
        share: The share that it explains of the variance that geography leaves.
        correlation: The partial correlation, whose square is `share`.
        p_value: How often the attribute correlates as highly when shuffled among the sites.
        values: How many different values the sites have.
        sites: How many sites have both a value and coordinates.
    """

    attribute: str
    excess: float
    share: float
    correlation: float
    p_value: float
    values: int
    sites: int


def attribute_effects(
    matrix: DistanceMatrix,
    atlas: Dataset | SiteMap,
    attributes: str | Iterable[str] | None = None,
    *,
    numeric: bool = False,
    permutations: int = 999,
    seed: int = 0,
) -> Table[AttributeEffect]:
    """Check for fieldworker effects: how much distance, beyond geography, goes with an attribute.

    It is a partial Mantel test (Smouse, Long and Sokal 1986) of whether two sites differ in the
    attribute, with both km and log(1 + km) as controls. Where each fieldworker had a region of
    their own, no test can tell their effect from a real border between those regions.

    Args:
        matrix: The distances.
        atlas: An atlas or site map with coordinates and `attributes`.
        attributes: One name or several; by default all that can be tested.
        numeric: Whether to read the values as numbers, such as years, and take their difference.
            Otherwise they are only the same or not.
        permutations: How many times to shuffle each attribute among the sites.
        seed: The seed of the shuffles.

    Returns:
        A row for each attribute, the highest correlation first. Each uses the sites that have it.

    Raises:
        InputError: Coordinates are lacking, or an attribute that was named cannot be tested.
        UnknownNameError: No site has such an attribute.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(20, 30)
        >>> workers = {site: {"worker": n % 2} for n, site in enumerate(atlas.sites)}
        >>> sites = nd.SiteMap(atlas.coordinates, attributes=workers)
        >>> nd.attribute_effects(nd.distances(atlas), sites, "worker")[0].share < 0.05
        True
    """
    whole_number("permutations", permutations, 1)
    whole_number("seed", seed, 0)
    atlas = as_site_map(atlas)
    scorer, known = GeographyScorer(matrix, atlas), attribute_names(atlas)
    if not known:
        raise InputError(
            "The sites have no attributes. Add a column, such as fieldworker, to the sites file."
        )
    effects, skipped = [], []
    for name in known if attributes is None else as_names(attributes):
        if name not in known:
            raise unknown_name("attribute", name, known)
        try:
            effects.append(_effect(scorer, atlas, name, numeric, permutations, seed))
        except InputError as error:
            if attributes is not None:
                raise
            skipped.append(str(error))
    if skipped and not effects:
        raise InputError(" ".join(skipped))
    lines = ["What goes with each attribute, beyond geography.", *skipped]
    lines.append(left_out_note(scorer.left_out, UNPLACED))
    return Table(sorted(effects, key=lambda row: -row.correlation), "\n".join(filter(None, lines)))


def attribute_names(atlas: SiteMap) -> list[str]:
    """Return every attribute that some site has."""
    return list(dict.fromkeys(name for own in atlas.attributes.values() for name in own))


def _effect(
    scorer: GeographyScorer, atlas: SiteMap, name: str, numeric: bool, permutations: int, seed: int
) -> AttributeEffect:
    values = {
        site: value
        for site in scorer.matrix.labels
        if (value := clean_name(as_text(atlas.attributes.get(site, {}).get(name))))
    }
    kinds, kind = factorise(list(values.values()))
    if len(values) < _FEWEST_SITES or len(kinds) < 2 or (len(kinds) == len(values) and not numeric):
        raise InputError(
            f"{name!r} cannot be tested: it has {len(kinds)} values at {len(values)} sites, and "
            f"needs {_FEWEST_SITES} sites, of which some differ and some are alike."
        )
    if numeric:
        numbers = np.array([_number(name, value) for value in kinds])[kind]
        differences: Floats = upper_triangle(np.abs(numbers[:, None] - numbers))
    else:
        differences = upper_triangle(kind[:, None] != kind)
    distances, kilometres = (
        condensed(m.select(values)) for m in (scorer.matrix, scorer.kilometres)
    )
    try:
        # With the logarithm alone, a curve of another shape would pass for a regional effect.
        axes = axes_of([np.log1p(kilometres), kilometres])
        r, p_value = shuffle_test(differences, distances, axes, permutations, seed)
    except InputError as error:
        raise InputError(f"{name!r} cannot be told from geography. {error}") from error
    rest = beyond(differences, axes)
    excess = float(rest @ distances / (rest @ rest))
    return AttributeEffect(name, excess, r * r, r, p_value, len(kinds), len(values))


def _number(name: str, value: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    raise InputError(f"{name!r} cannot be tested as a number: it has the value {value!r}.")
