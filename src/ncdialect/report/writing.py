"""The call that writes a report. It loads the plotting libraries only when it runs."""

import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ncdialect._util.arguments import whole_number
from ncdialect._util.files import PathLike, as_path, refuse_inputs, write_atomically
from ncdialect._util.labels import as_names
from ncdialect.analysis import Analysis, Data, analyse
from ncdialect.errors import InputError, LimitError, NcdialectWarning, require, unknown_name, warn

MAX_REPORT_SITES = 3000


def write_report(
    data: Data | Analysis,
    path: PathLike,
    *,
    title: str = "Dialect distances",
    replicates: int | None = None,
    seed: int = 0,
    notes: Iterable[str] = (),
    command: str = "",
    **options: Any,
) -> Path:
    """Write one HTML file, which opens offline, with the maps, the tree and their evaluation.

    `data` is an `Analysis`, or whatever `analyse` takes, with its `options`. Support comes from
    `replicates` trees: by default 100, or 10 by the slow quartet method; 0 leaves it out. `notes`
    are shown at the top, together with any warnings, and `command` is recorded with the settings.
    """
    for module in "matplotlib", "shapely", "jinja2":
        require(module, "plot")
    from ncdialect.report.page import render
    from ncdialect.report.support import assess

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
    _check_size(data)
    with warnings.catch_warnings(record=True, action="always", category=NcdialectWarning) as caught:
        analysis = data if isinstance(data, Analysis) else analyse(data, **options)
        stability = assess(analysis, replicates, seed)
    messages = list(dict.fromkeys(str(warning.message) for warning in caught))
    for message in messages:
        warn(message)
    paths = [*(source.path for source in analysis.sources), options.get("cache") or ""]
    shown = list(dict.fromkeys(without_folders(n, paths) for n in [*as_names(notes), *messages]))
    return write_atomically(
        path, render(analysis, stability, title, shown, command), analysis.sources
    )


def without_folders(text: str, paths: Iterable[PathLike]) -> str:
    """Leave out the folders of these paths, as a report is passed on to other people."""
    folders = {path.parent for path in map(as_path, paths) if path.parent.name}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        text = re.sub(r"(?<![\w/\\])" + re.escape(folder + os.sep), "", text)
    return text


def _check_size(data: Any) -> None:
    sites = data.matrix if isinstance(data, Analysis) else getattr(data, "sites", data)
    if hasattr(sites, "__len__") and len(sites) > MAX_REPORT_SITES:
        raise LimitError(
            f"A report holds every distance, so its limit is {MAX_REPORT_SITES:,} sites, not "
            f"{len(sites):,}. Select fewer sites, or draw single figures with ncdialect.plot."
        )
