"""The further files of an analysis: tables for statistics, and figures for a paper."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ncdialect._util.files import PathLike, as_path, replacing
from ncdialect._util.progress import Progress
from ncdialect._util.tables import format_cell
from ncdialect.analysis import Analysis
from ncdialect.clustering.stability import Stability, check_stability
from ncdialect.data.site_map import Basemap, SiteMap
from ncdialect.errors import InputError, require, unknown_name
from ncdialect.evaluation import pair_table
from ncdialect.io import write_table

TABLES = ("scaling", "support", "site-support", "words", "sounds", "pairs")
FIGURES = (
    *("groups", "mixtures", "continuum", "borders", "beams", "firmness", "reference", "geography"),
    *("tree", "tree-with-names", "heat-map", "scaling"),
)
FIGURE_FORMATS = ("pdf", "svg", "eps", "png", "tiff")
_NAMES_ON_A_PAGE, _MOST_NAMES = 60, 1000
_Records = list[dict[str, Any]]


def write_tables(
    analysis: Analysis, folder: PathLike, *, stability: Stability | None = None
) -> list[Path]:
    """Write the tables that go beyond those of `Analysis.write`, as far as the data allow.

    They are `scaling.tsv`; `support.tsv` and `site-support.tsv`, on the firmness of groups and
    sites; `words.tsv` and `sounds.tsv`, on what sets each group apart; and `pairs.tsv`.

    Args:
        analysis: The result of `analyse`.
        folder: Where to write.
        stability: The result of `Analysis.stability`. Without it there are no tables of support.

    Returns:
        The paths written.

    Raises:
        InputError: A file is an input or the user's own, or `stability` is of another tree.

    Example:
        >>> import ncdialect as nd
        >>> analysis = nd.analyse(nd.simulate_atlas(10, 30))
        >>> [path.name for path in nd.write_tables(analysis, "tables")]
        ['scaling.tsv', 'words.tsv', 'sounds.tsv', 'pairs.tsv']
    """
    paths, written = _paths(analysis, stability, folder, TABLES, "tsv"), []
    with replacing(list(paths.values()), inputs=analysis.sources):
        for name, records in _tables(analysis, stability):
            if records:
                rows = ([_cell(value) for value in record.values()] for record in records)
                written.append(write_table(paths[name], list(records[0]), rows))
        return [*written, pair_table(analysis.located, analysis.matrix).write(paths["pairs"])]


def write_figures(
    analysis: Analysis,
    folder: PathLike,
    kind: str = "pdf",
    *,
    stability: Stability | None = None,
    basemap: Basemap = True,
) -> list[Path]:
    """Draw the figures of `ncdialect.plot` that the data allow, in the report's colours.

    They are `tree`, `heat-map` and `scaling`; with positions also `groups`, `mixtures`,
    `continuum`, `borders`, `beams`, `firmness`, `reference` and `geography`.

    Args:
        analysis: The result of `analyse`.
        folder: Where to write.
        kind: "pdf", "svg", "eps", "png" or "tiff".
        stability: The result of `Analysis.stability`, for the firmness map and the tree.
        basemap: `"coasts"` leaves out the borders of countries, and `False` the coasts too.

    Returns:
        The paths written.

    Raises:
        InputError: `kind` is another, a file is an input or the user's own, or `stability` is of
            another tree.
        MissingExtraError: The `plot` extra is not installed.
    """
    if kind not in FIGURE_FORMATS:
        raise unknown_name("figure format", kind, FIGURE_FORMATS)
    paths = _paths(analysis, stability, folder, FIGURES, kind)
    pyplot = require("matplotlib.pyplot", "plot")
    from ncdialect.plot import save

    figures, written = _figures(analysis, stability, basemap), []
    with (
        replacing([paths[name] for name in figures], paths.values(), analysis.sources),
        Progress(len(figures), "figure") as progress,
    ):
        for name, draw in figures.items():
            ax = draw()
            try:
                written.append(save(ax, paths[name]))
            finally:
                pyplot.close(ax.figure)
            progress.advance(1)
    return written


def _paths(
    analysis: Analysis,
    stability: Stability | None,
    folder: PathLike,
    names: tuple[str, ...],
    suffix: str,
) -> dict[str, Path]:
    """Check everything first, so that a refusal leaves nothing half written."""
    if not isinstance(analysis, Analysis):
        raise InputError(f"This needs the result of analyse, not a {type(analysis).__name__}.")
    check_stability(analysis.tree, stability)
    return {name: as_path(folder) / f"{name}.{suffix}" for name in names}


def _tables(analysis: Analysis, stability: Stability | None) -> Iterator[tuple[str, _Records]]:
    yield "scaling", analysis.scaling.to_records()
    if stability is not None:
        judged = stability.at(analysis.group_count)
        yield "support", judged.to_records()
        stays = judged.sites.items()
        yield "site-support", [{"site": s, "group": judged.groups[s], "stays": x} for s, x in stays]
    explained = list(enumerate(analysis.explain(), 1))
    for name in "words", "sounds":
        rows = ((n, row) for n, own in explained for row in getattr(own, name).to_records())
        yield name, [{"group": group, **row} for group, row in rows]


def _cell(value: object) -> object:
    """Numbers keep every digit. Names may hold commas, so a list is parted by semicolons."""
    if isinstance(value, tuple):
        return "; ".join(value)
    return value if isinstance(value, int | float | str) else format_cell(value)


def shown_sites(analysis: Analysis) -> tuple[tuple[str, ...], SiteMap]:
    """Return the clustered sites and then those beside them, and the map of all."""
    sites = (*analysis.matrix.labels, *(analysis.beside.rows if analysis.beside else ()))
    located = analysis.site_map or (analysis.data.site_map if analysis.data else SiteMap())
    return sites, located.only(sites)


def _figures(
    analysis: Analysis, stability: Stability | None, basemap: Basemap
) -> dict[str, Callable[[], Any]]:
    from ncdialect import plot
    from ncdialect.plot.areas import areas_of
    from ncdialect.plot.canvas import add_caption

    located, matrix, groups = shown_sites(analysis)[1], analysis.matrix, analysis.groups
    judged, scaling = stability and stability.at(analysis.group_count), analysis.scaling
    placed = {located.coordinates[site] for site in matrix.labels if site in located.coordinates}
    figures: dict[str, Callable[..., Any]] = {}
    if len(placed) > 1:
        figures["groups"] = partial(plot.group_map, located, groups, borders=analysis.borders())
        figures["mixtures"] = partial(plot.mixture_map, located, analysis.mixtures())
        figures["continuum"] = partial(plot.continuum_map, located, scaling)
        if len(areas_of(located, basemap).neighbours):
            figures["borders"] = partial(plot.border_map, located, matrix)
        figures["beams"] = partial(plot.beam_map, located, matrix)
        if judged:
            figures["firmness"] = partial(plot.stability_map, located, judged)
        if analysis.reference and analysis.beside:
            from_it = analysis.beside, analysis.reference
            figures["reference"] = partial(plot.reference_map, located, *from_it)
    figures = {name: partial(draw, basemap=basemap) for name, draw in figures.items()}
    if len(placed) > 2:
        figures["geography"] = partial(plot.geography_plot, located, matrix)

    def tree(named: bool) -> Any:
        drawn = judged.overlap_tree if judged else analysis.tree
        ax = plot.dendrogram(drawn, groups, labels=named)
        # A tree does not know which measure its numbers are.
        add_caption(ax, " ".join(ax.get_xlabel().replace("support", "mean overlap").split()))
        return ax

    figures["tree"] = partial(tree, len(matrix) <= _NAMES_ON_A_PAGE)
    if _NAMES_ON_A_PAGE < len(matrix) <= _MOST_NAMES:
        figures["tree-with-names"] = partial(tree, True)
    figures["heat-map"] = partial(plot.heat_map, matrix, analysis.tree, groups)
    figures["scaling"] = partial(plot.scaling_plot, scaling, groups)
    return figures
