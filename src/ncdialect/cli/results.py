"""What an analysis prints, and the files that it leaves."""

import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

import ncdialect as nd
from ncdialect._util.files import replacing
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import named_inputs, named_paths
from ncdialect.clustering.linkage import method_name
from ncdialect.errors import listed
from ncdialect.report.files import FIGURE_FORMATS, FIGURES, TABLES
from ncdialect.report.sharing import without_folders
from ncdialect.report.writing import check_reportable, stability_for_report

_BORDERS_SHOWN = 15
_STEPS = "Steps: how much more neighbours differ across each border than elsewhere"
_REPORT, _TABLES, _FIGURES = "report.html", "tables", "figures"


def choices_of(arguments: Namespace) -> dict[str, Any]:
    """Return the arguments of `analyse` that these options give."""
    names = "groups", "min_group_share", "seed"
    return {"method": method_name(arguments.linkage), **{n: getattr(arguments, n) for n in names}}


def paths_of(arguments: Namespace) -> list[Path]:
    """Return the files that are known, before any work, to be among the results."""
    matrix = "distances.npz" if arguments.compact else "distances.tsv"
    names = matrix, "groups.tsv", "tree.nwk", "mixtures.tsv"
    further = _further(arguments.out, not arguments.no_report, arguments.tables, arguments.figures)
    return [*(arguments.out / name for name in names), *further]


def deliver(
    analysis: nd.Analysis, arguments: Namespace, console: Console, title: str, *notes: str
) -> None:
    """Print the findings, led by the borders, and write the results, the quickest first."""
    borders = analysis.borders()
    console.say(f"\n{borders.summary}\n\n{analysis.to_text()}\n")
    if borders:
        table = borders.to_text(_BORDERS_SHOWN).replace("to_text() gives", "borders.tsv has")
        console.say(f"{table.replace(borders.summary, _STEPS, 1)}\n")
    if analysis.group_count > 1:
        console.say(f"{analysis.mixtures().summary}\n")
    reports = not arguments.no_report and _can_report(analysis, console)
    stability = None
    if reports:
        stability = stability_for_report(
            analysis, arguments.replicates, arguments.seed, arguments.basemap
        )
    elif arguments.tables or arguments.figures or arguments.replicates:
        stability = analysis.stability(arguments.replicates)
    if stability is not None:
        console.say(f"{stability.to_text()}\n")
    out, inputs = arguments.out, [*analysis.sources, *named_inputs(arguments)]
    console.wrote(*analysis.write(out, stability, compact=arguments.compact))
    wanted = _further(out, reports, arguments.tables, arguments.figures)
    with replacing(wanted, _further(out, True, True, *FIGURE_FORMATS), inputs) as removed:
        if gone := [str(path.relative_to(out)) for path in removed]:
            console.say(f"Removed what an earlier run wrote: {listed(gone)}")
        if arguments.tables:
            console.wrote(*nd.write_tables(analysis, out / _TABLES, stability=stability))
        drawn: dict[str, Any] = {"stability": stability, "basemap": arguments.basemap}
        if reports:
            paths = named_paths(arguments)
            warnings = (Warning(without_folders(text, paths)) for text in console.warnings)
            page: dict[str, Any] = {"title": title, "notes": [*notes, *warnings], "replicates": 0}
            page |= {"forms": not arguments.no_forms, "command": _shareable(arguments.typed, paths)}
            console.wrote(nd.write_report(analysis, out / _REPORT, **page, **drawn))
        try:
            if kind := arguments.figures:
                console.wrote(*nd.write_figures(analysis, out / _FIGURES, kind, **drawn))
        except nd.MissingExtraError as error:
            console.complain("warning", f"No figures were written. {error}")


def _further(out: Path, report: bool, tables: bool, *kinds: str | None) -> list[Path]:
    """Return the files of the report, of --tables, and of --figures in these formats."""
    names = [_REPORT] * report + [f"{_TABLES}/{name}.tsv" for name in TABLES if tables]
    names += [f"{_FIGURES}/{name}.{kind}" for kind in kinds if kind for name in FIGURES]
    return [out / name for name in names]


def _can_report(analysis: nd.Analysis, console: Console) -> bool:
    try:
        check_reportable(analysis)
    except (nd.MissingExtraError, nd.LimitError) as error:
        console.complain("warning", f"No report was written. {error}")
        return False
    return True


def _shareable(words: list[str], paths: list[Path]) -> str:
    """Return the command with each path cut to its last part."""
    shown = ["ncdialect"]
    for word in words:
        value = word.partition("=")[2] if word.startswith("--") else word
        if value and Path(value) in paths:
            word = word.removesuffix(value) + (Path(value).name or ".")
        shown.append(word)
    return shlex.join(shown)
