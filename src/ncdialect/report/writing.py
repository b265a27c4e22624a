"""The call that writes a report. It loads what the page needs only when it runs."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ncdialect._util.arguments import whole_number
from ncdialect._util.files import (
    PathLike,
    as_path,
    enter_in_ledger,
    refuse_inputs,
    write_atomically,
)
from ncdialect.analysis import Analysis, Data, analyse
from ncdialect.clustering.stability import Stability, check_stability
from ncdialect.data.site_map import Basemap
from ncdialect.errors import InputError, LimitError, NcdialectWarning, require, unknown_name, warn
from ncdialect.report.sharing import without_folders

MAX_REPORT_SITES = 7000


def write_report(
    data: Data | Analysis,
    path: PathLike,
    *,
    title: str = "Dialect distances",
    replicates: int | None = None,
    seed: int = 0,
    stability: Stability | None = None,
    forms: bool = True,
    basemap: Basemap = True,
    notes: Iterable[str | Warning] = (),
    command: str = "",
    **options: Any,
) -> Path:
    """Write one HTML file, which opens offline, to explore the map, the groups and the words.

    Args:
        data: An `Analysis`, or whatever `analyse` takes.
        path: The file to write.
        title: The page's heading.
        replicates: How many trees the groups' firmness is judged by. The default is that of
            `Analysis.stability`, and 0 leaves firmness out.
        seed: The seed of the replicates, and of the analysis if it is made here.
        stability: The firmness, if `Analysis.stability` has worked it out already.
        forms: Whether the page holds the forms, or the words of running texts. Without them it
            names no form or sound, and leaves out warnings, and whatever in a note or the command
            quotes a form.
        basemap: As for the maps of `ncdialect.plot`: `"coasts"` leaves out the borders of
            countries, and `False` the coasts too.
        notes: Remarks to show at the top, together with any warnings.
        command: A command to record with the settings.
        **options: Those of `analyse`, unless `data` is an `Analysis`.

    Returns:
        The path.

    Raises:
        InputError: An argument is wrong, `stability` is of another tree, or `path` is an input.
        LimitError: There are more than 7,000 sites.
        MissingExtraError: The `plot` extra is not installed.

    Example:
        >>> import ncdialect as nd
        >>> nd.write_report(nd.simulate_atlas(20, 40), "report.html", groups=3).name
        'report.html'
    """
    check_reportable(data)
    from ncdialect.report.page import render

    path = as_path(path)
    if replicates is not None:
        whole_number("replicates", replicates, 0)
    whole_number("seed", seed, 0)
    if isinstance(data, Analysis) and options:
        raise InputError(f"An Analysis is finished; give {', '.join(options)} to analyse instead.")
    known = analyse.__annotations__.keys() - {"data", "return"}
    for option in options.keys() - known:
        raise unknown_name("option", option, sorted(known))
    for given in data, options.get("sites"):
        refuse_inputs(path, getattr(given, "sources", ()))
    with warnings.catch_warnings(record=True, action="always", category=NcdialectWarning) as caught:
        analysis = data if isinstance(data, Analysis) else analyse(data, seed=seed, **options)
        if stability is None:
            stability = stability_for_report(analysis, replicates, seed, basemap)
    check_stability(analysis.tree, stability)
    raised = {str(warning.message): NcdialectWarning(warning.message) for warning in caught}
    for message in raised:
        warn(message)
    remarks = [*([notes] if isinstance(notes, str | Warning) else notes), *raised.values()]
    paths = [*(source.path for source in analysis.sources), options.get("cache") or ""]
    shown = [
        (Warning if isinstance(remark, Warning) else str)(without_folders(str(remark), paths))
        for remark in remarks
    ]
    page = render(
        analysis, stability, title=title, notes=shown, command=command, forms=forms, basemap=basemap
    )
    return enter_in_ledger(write_atomically(path, page, analysis.sources))


def stability_for_report(
    analysis: Analysis, replicates: int | None, seed: int, basemap: Basemap
) -> Stability | None:
    """Resample, and meanwhile lay out the map on the core that clustering leaves idle."""
    from concurrent.futures import ThreadPoolExecutor

    from ncdialect.report.page import map_of

    with ThreadPoolExecutor(1) as pool:
        pool.submit(map_of, analysis, basemap)  # Any error comes again when the page asks.
        return analysis.stability(replicates, seed)


def check_reportable(data: Any) -> None:
    """Refuse, before any work, a report that cannot be written."""
    for module in "shapely", "jinja2":
        require(module, "plot")
    sites = data.matrix if isinstance(data, Analysis) else getattr(data, "sites", data)
    if hasattr(sites, "__len__") and len(sites) > MAX_REPORT_SITES:
        raise LimitError(
            f"A report holds every distance, so its limit is {MAX_REPORT_SITES:,} sites, not "
            f"{len(sites):,}. Select fewer sites, or draw single figures with ncdialect.plot."
        )
