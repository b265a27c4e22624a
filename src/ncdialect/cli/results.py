"""The options for results, and the files that an analysis leaves."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ncdialect as nd
from ncdialect.analysis import TABLE_FILES
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import named_paths
from ncdialect.cli.values import at_least, file_path
from ncdialect.clustering import CLUSTER_METHODS
from ncdialect.report.writing import without_folders

_REPORT = "report.html"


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
        "--linkage",
        "--method",
        default="average",
        metavar="NAME",
        help=f"{', '.join(CLUSTER_METHODS)} (default: average)",
    )
    add("--no-report", action="store_true", help="write only the tables and the tree")
    add(
        "--replicates",
        type=at_least(0),
        metavar="N",
        help="for the report's support (default: 100, or 10 quartet trees; 0 for none)",
    )
    add(
        "--seed",
        type=at_least(0),
        default=0,
        metavar="N",
        help="for all that is random (default: 0)",
    )


def paths_of(arguments: Namespace) -> list[Path]:
    return [arguments.out / name for name in [*TABLE_FILES, *[_REPORT] * (not arguments.no_report)]]


def deliver(
    analysis: nd.Analysis, arguments: Namespace, console: Console, title: str, *notes: str
) -> None:
    """Print the groups and write the tables. The report comes last, as it takes longest."""
    console.say(f"\n{analysis.to_text()}\n")
    for path in analysis.write(arguments.out):
        console.say(f"Wrote {path}")
    report = arguments.out / _REPORT
    paths = named_paths(arguments)
    if not arguments.no_report:
        try:
            nd.write_report(
                analysis,
                report,
                title=title,
                replicates=arguments.replicates,
                seed=arguments.seed,
                notes=[without_folders(note, paths) for note in (*notes, *console.warnings)],
                command=_shareable_command(arguments.typed, paths),
            )
        except (nd.MissingExtraError, nd.LimitError) as error:
            console.complain("warning", f"No report was written. {error}")
        else:
            console.say(f"Wrote {report}")
            return
    if report.exists():
        console.complain("warning", f"{report} is from an earlier run, and was left as it is.")


def _shareable_command(words: list[str], paths: list[Path]) -> str:
    """Return the command with each path cut to its last part."""
    shown = ["ncdialect"]
    for word in words:
        value = word.partition("=")[2] if word.startswith("--") else word
        if value and Path(value) in paths:
            word = word.removesuffix(value) + (Path(value).name or ".")
        shown.append(word)
    return shlex.join(shown)
