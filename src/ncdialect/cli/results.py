"""The options for results, and the files that an analysis leaves."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import ncdialect as nd
from ncdialect._util.ledger import replacing
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import named_inputs, named_paths
from ncdialect.cli.values import at_least, file_path
from ncdialect.clustering import CLUSTER_METHODS
from ncdialect.clustering.cuts import MIN_GROUP_SHARE
from ncdialect.clustering.linkage import method_name
from ncdialect.data.geometry import BASEMAPS
from ncdialect.errors import listed
from ncdialect.report.files import FIGURE_FORMATS, FIGURES, TABLES
from ncdialect.report.sharing import without_folders
from ncdialect.report.writing import check_reportable

_BORDERS_SHOWN = 15
_STEPS = "Steps: how much more neighbours differ across each border than elsewhere"
_COMPACT = "distances.npz"
_REPORT, _TABLES, _FIGURES = "report.html", "tables", "figures"


def add_options(command: ArgumentParser, folder: str) -> None:
    add = command.add_argument_group("results").add_argument
    add(
        "--out",
        type=file_path,
        default=folder,
        metavar="DIR",
        help=f"where to write (default: {folder})",
    )
    add("--groups", type=at_least(1), metavar="N", help="how many (default: by silhouettes)")
    add(
        "--min-group-share",
        type=float,
        default=MIN_GROUP_SHARE,
        metavar="SHARE",
        help=f"smaller branches are outliers, not groups (default: {MIN_GROUP_SHARE}; 0 for none)",
    )
    add(
        "--linkage",
        "--method",
        default="average",
        metavar="NAME",
        help=f"{', '.join(CLUSTER_METHODS)} (default: average)",
    )
    add("--no-report", action="store_true", help="write no report")
    add("--no-forms", action="store_true", help="leave the forms out of the report, to share it")
    add(
        "--basemap",
        choices=BASEMAPS,
        default=BASEMAPS[0],
        help="what the maps show and stop at: coasts has no borders (default: countries)",
    )
    add("--compact", action="store_true", help=f"write {_COMPACT} in place of distances.tsv")
    add("--figures", choices=FIGURE_FORMATS, help="also write the figures, in figures/")
    add(
        "--tables",
        action="store_true",
        help="also write the scaling, support, explanations and pairs, in tables/",
    )
    add(
        "--replicates",
        type=at_least(0),
        metavar="N",
        help="for the groups' firmness (default: 100, or fewer where they are slow; 0 for none)",
    )
    add_seed(add)


def choices_of(arguments: Namespace) -> dict[str, Any]:
    """Return the arguments of `analyse` that these options give."""
    names = "groups", "min_group_share", "seed"
    return {"method": method_name(arguments.linkage), **{n: getattr(arguments, n) for n in names}}


def add_seed(add: Callable[..., object]) -> None:
    add(
        "--seed",
        type=at_least(0),
        default=0,
        metavar="N",
        help="for all that is random (default: 0)",
    )


def paths_of(arguments: Namespace) -> list[Path]:
    """Return the files that are known, before any work, to be among the results."""
    names = [_COMPACT if arguments.compact else "distances.tsv", "groups.tsv", "tree.nwk"]
    names.append("mixtures.tsv")
    further = _further_paths(arguments.out, arguments.tables, [arguments.figures])
    report = [arguments.out / _REPORT] * (not arguments.no_report)
    return [*(arguments.out / name for name in names), *further, *report]


def deliver(
    analysis: nd.Analysis, arguments: Namespace, console: Console, title: str, *notes: str
) -> None:
    """Print the findings, led by the borders, and write the results, the quickest first."""
    borders = analysis.borders()
    console.say(f"\n{borders.summary}\n\n{analysis.to_text()}\n")
    if borders:
        console.say(f"{borders.to_text(_BORDERS_SHOWN).replace(borders.summary, _STEPS, 1)}\n")
    if analysis.group_count > 1:
        console.say(f"{analysis.mixtures().summary}\n")
    reports = not arguments.no_report and _can_report(analysis, console)
    stability = None
    if reports or arguments.tables or arguments.figures or arguments.replicates:
        stability = analysis.stability(arguments.replicates)
    if stability is not None:
        console.say(f"{stability.to_text()}\n")
    out, inputs = arguments.out, [*analysis.sources, *named_inputs(arguments)]
    for path in analysis.write(out, stability, compact=arguments.compact):
        console.say(f"Wrote {path}")
    wanted = [out / _REPORT] * reports + _further_paths(out, arguments.tables, [arguments.figures])
    earlier = [out / _REPORT, *_further_paths(out, True, FIGURE_FORMATS)]
    with replacing(wanted, earlier, inputs) as removed:
        if gone := [str(path.relative_to(out)) for path in removed]:
            console.say(f"Removed what an earlier run wrote: {listed(gone)}")
        for path in _write(analysis, stability, arguments, reports and title, notes, console):
            console.say(f"Wrote {path}")


def _write(
    analysis: nd.Analysis,
    stability: nd.Stability | None,
    arguments: Namespace,
    title: str | Literal[False],
    notes: Sequence[str],
    console: Console,
) -> Iterator[Path]:
    """Write the tables, the report and the figures. There is a report only if there is a title."""
    out, paths = arguments.out, named_paths(arguments)
    if arguments.tables:
        yield from nd.write_tables(analysis, out / _TABLES, stability=stability)
    if title:
        yield nd.write_report(
            analysis,
            out / _REPORT,
            title=title,
            replicates=0,
            stability=stability,
            forms=not arguments.no_forms,
            basemap=arguments.basemap,
            notes=[*notes, *(Warning(without_folders(text, paths)) for text in console.warnings)],
            command=_shareable_command(arguments.typed, paths),
        )
    if arguments.figures:
        try:
            yield from nd.write_figures(
                analysis,
                out / _FIGURES,
                arguments.figures,
                stability=stability,
                basemap=arguments.basemap,
            )
        except nd.MissingExtraError as error:
            console.complain("warning", f"No figures were written. {error}")


def _further_paths(out: Path, tables: bool, kinds: Sequence[str | None]) -> list[Path]:
    """Return the files of --tables, and those of --figures in these formats."""
    figures = [out / _FIGURES / f"{name}.{kind}" for kind in kinds if kind for name in FIGURES]
    return [out / _TABLES / f"{name}.tsv" for name in TABLES if tables] + figures


def _can_report(analysis: nd.Analysis, console: Console) -> bool:
    try:
        check_reportable(analysis)
    except (nd.MissingExtraError, nd.LimitError) as error:
        console.complain("warning", f"No report was written. {error}")
        return False
    return True


def _shareable_command(words: list[str], paths: list[Path]) -> str:
    """Return the command with each path cut to its last part."""
    shown = ["ncdialect"]
    for word in words:
        value = word.partition("=")[2] if word.startswith("--") else word
        if value and Path(value) in paths:
            word = word.removesuffix(value) + (Path(value).name or ".")
        shown.append(word)
    return shlex.join(shown)
