"""A strip beside a row of sites that shows their groups."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory

from ncdialect._util.labels import clean_name
from ncdialect.errors import InputError, listed
from ncdialect.plot.palette import INK, Colours, Groups, Look, checked_groups, looks_of

BAND_POINTS = 9


def groups_and_looks(
    sites: Sequence[str], groups: Groups | None, colours: Colours
) -> tuple[dict[str, Hashable], dict[Hashable, Look]]:
    """Return the groups of a figure's own sites, and the look of every group."""
    if groups is None:
        return {}, {}
    given = checked_groups(groups)
    own = {site: given[clean_name(site)] for site in sites if clean_name(site) in given}
    if not own:
        raise InputError(
            f"The groups name other sites ({listed(given)}) than the figure has ({listed(sites)})."
        )
    return own, looks_of(groups, colours)


def add_band(
    ax: Axes, order: Sequence[str], groups: Groups, looks: Mapping[Hashable, Look], side: str
) -> None:
    """Draw the strip just outside the "left", "right" or "bottom" edge. Site n lies at n."""
    edge = ScaledTranslation(int(side == "right"), 0, ax.transAxes)  # type: ignore[arg-type]
    outwards = Affine2D().scale((1 if side == "right" else -1) / 72)
    points = outwards + ax.figure.dpi_scale_trans + edge
    across = (ax.transData, points) if side == "bottom" else (points, ax.transData)
    start = -0.5
    for group, run in groupby(order, groups.get):
        length = len(list(run))
        if group is not None:
            corner, size = (2.0, start), (BAND_POINTS - 2, length)
            if side == "bottom":
                corner, size = corner[::-1], size[::-1]
            for style in looks[group].fill, {"fill": False, "edgecolor": INK, "linewidth": 0.3}:
                patch = Rectangle(corner, *size, clip_on=False, **style)
                patch.set_transform(blended_transform_factory(*across))
                ax.add_artist(patch)
        start += length
