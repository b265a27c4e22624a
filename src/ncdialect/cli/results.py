"""The options for results, and the files that an analysis leaves."""

import hashlib
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import ncdialect as nd
from ncdialect._util.files import write_atomically
from ncdialect.analysis import TABLE_FILES
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import named_paths
from ncdialect.cli.values import at_least, file_path
from ncdialect.clustering import CLUSTER_METHODS
from ncdialect.errors import listed
from ncdialect.report.files import FIGURE_FORMATS, FIGURES, TABLES
from ncdialect.report.sharing import without_folders
from ncdialect.report.writing import check_reportable, is_report

_COMPACT = "distances.npz"
_REPORT, _TABLES, _FIGURES = "report.html", "tables", "figures"
_WRITTEN = ".ncdialect-written"
"""The digests of the tables and figures, by which a later run tells them from the user's own."""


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
    add("--no-report", action="store_true", help="write no report")
    add("--no-forms", action="store_true", help="leave the forms out of the report, to share it")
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


def add_seed(add: Callable[..., object]) -> None:
    add(
        "--seed",
        type=at_least(0),
        default=0,
        metavar="N",
        help="for all that is random (default: 0)",
    )


def paths_of(arguments: Namespace) -> list[Path]:
    """Return every file that the run may write."""
    names = [*TABLE_FILES, _COMPACT, *_further_names(arguments.tables, [arguments.figures])]
    return [arguments.out / name for name in [*names, *[_REPORT] * (not arguments.no_report)]]


def deliver(
    analysis: nd.Analysis, arguments: Namespace, console: Console, title: str, *notes: str
) -> None:
    """Print the groups and how firm they are, and write the results, the quickest first."""
    console.say(f"\n{analysis.to_text()}\n")
    reports = not arguments.no_report and _can_report(analysis, console)
    stability = None
    if reports or arguments.tables or arguments.figures or arguments.replicates:
        stability = analysis.stability(arguments.replicates, arguments.seed)
    if stability is not None:
        console.say(f"{stability.to_text()}\n")
    modes = _clear(arguments, reports, console)
    _clear_further(arguments, console)
    try:
        for path in _write(analysis, stability, arguments, reports and title, notes, console):
            if path in modes:
                path.chmod(modes[path])
            console.say(f"Wrote {path}")
    finally:
        _record_further(arguments)


def _write(
    analysis: nd.Analysis,
    stability: nd.Stability | None,
    arguments: Namespace,
    title: str | Literal[False],
    notes: Sequence[str],
    console: Console,
) -> Iterator[Path]:
    """Write each result. There is a report only if there is a title."""
    out, paths = arguments.out, named_paths(arguments)
    yield from analysis.write(out, stability, compact=arguments.compact)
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
            notes=[*notes, *(Warning(without_folders(text, paths)) for text in console.warnings)],
            command=_shareable_command(arguments.typed, paths),
        )
    if arguments.figures:
        try:
            yield from nd.write_figures(
                analysis, out / _FIGURES, arguments.figures, stability=stability
            )
        except nd.MissingExtraError as error:
            console.complain("warning", f"No figures were written. {error}")


def _further_names(tables: bool, kinds: Sequence[str | None]) -> list[str]:
    """Name the files of --tables, and those of --figures in these formats."""
    figures = [f"{_FIGURES}/{name}.{kind}" for kind in kinds if kind for name in FIGURES]
    return [f"{_TABLES}/{name}.tsv" for name in TABLES if tables] + figures


def _can_report(analysis: nd.Analysis, console: Console) -> bool:
    try:
        check_reportable(analysis)
    except (nd.MissingExtraError, nd.LimitError) as error:
        console.complain("warning", f"No report was written. {error}")
        return False
    return True


def _clear(arguments: Namespace, reports: bool, console: Console) -> dict[Path, int]:
    """Remove earlier results, so that an interruption leaves none beside the new ones.

    Return their permissions, which the new ones take over.
    """
    report, modes = arguments.out / _REPORT, {}
    replaced = [path for path in paths_of(arguments) if path != report]
    if not reports and is_report(report):
        console.complain("warning", f"{report} is from an earlier run, and was removed.")
    for path in [*[report] * (reports or is_report(report)), *replaced]:
        if path.is_file():
            modes[path] = path.stat().st_mode
            # A link stays, and its target is written anew.
            path.resolve().unlink()
    return modes


def _clear_further(arguments: Namespace, console: Console) -> None:
    """Remove an earlier run's other tables and figures, unless they were edited or are inputs."""
    out, record = arguments.out, arguments.out / _WRITTEN
    written = record.read_bytes() if record.is_file() else b""
    inputs = {path.resolve() for path in named_paths(arguments)}
    found = [name for name in _further_names(True, FIGURE_FORMATS) if (out / name).is_file()]
    found = [name for name in found if (out / name).resolve() not in inputs]
    ours = [name for name in found if _digest_line(out, name) in written]
    for name in ours:
        (out / name).unlink()
    record.unlink(missing_ok=True)
    for folder in {(out / name).parent for name in ours}:
        if not (folder.is_symlink() or any(folder.iterdir())):
            folder.rmdir()
    if ours:
        console.complain("warning", f"These were of an earlier run, and are gone: {listed(ours)}.")
    if others := [name for name in found if name not in ours]:
        console.complain("warning", f"These are not of this run, and stay: {listed(others)}.")


def _record_further(arguments: Namespace) -> None:
    out, names = arguments.out, _further_names(arguments.tables, [arguments.figures])
    if lines := [_digest_line(out, name) for name in names if (out / name).is_file()]:
        write_atomically(out / _WRITTEN, b"".join(lines))


def _digest_line(out: Path, name: str) -> bytes:
    with (out / name).open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n".encode()


def _shareable_command(words: list[str], paths: list[Path]) -> str:
    """Return the command with each path cut to its last part."""
    shown = ["ncdialect"]
    for word in words:
        value = word.partition("=")[2] if word.startswith("--") else word
        if value and Path(value) in paths:
            word = word.removesuffix(value) + (Path(value).name or ".")
        shown.append(word)
    return shlex.join(shown)
