"""The commands and their options."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from ncdialect.clustering import CLUSTER_METHODS
from ncdialect.evaluation.baselines import BASELINES
from ncdialect.generators.encodings import ENCODINGS
from ncdialect.io import LAYOUTS
from ncdialect.phonetics.notation import NOTATIONS
from ncdialect.version import __version__

GENERATOR_NAMES = ("aligned", "word-list", "permutation", "corpus")
_COMPRESSOR = "a compressor or a plugin, with any settings, as in zstd or zstd:level=9"


def parser() -> ArgumentParser:
    """Build the parser. `command` names the function in `commands` that does the work."""
    top = ArgumentParser(
        prog="ncdialect",
        description="Measure how far apart dialects are by compression.",
        epilog="Start with: ncdialect demo --out demo",
    )
    top.add_argument("--version", action="version", version=f"ncdialect {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, *aliases: str) -> ArgumentParser:
        own = commands.add_parser(name, aliases=aliases, help=summary, description=summary)
        own.set_defaults(command=name)
        return own

    demo = command("demo", "Analyse a simulated atlas, to see what the results look like.")
    _results(demo, "ncdialect-demo")
    analyse = command("analyse", "Write an atlas's distances, groups, tree and report.", "analyze")
    _reading(analyse, ", or a folder of plain texts")
    _results(analyse, "ncdialect-results")
    _measuring(analyse)
    compare = command("compare", "Score several methods on an atlas, beside Levenshtein.")
    _reading(compare, "")
    _comparing(compare)
    return top


def _reading(command: ArgumentParser, others: str) -> None:
    forms = f"a table, a workbook, a LingPy word list or a CLDF Wordlist{others}"
    command.add_argument("forms", type=_path, metavar="FORMS", help=forms)
    add = command.add_argument_group("reading").add_argument
    add(
        "--sites",
        type=_path,
        action="append",
        metavar="FILE",
        help="positions, groups or an outline: a table, KML or GeoJSON (repeatable)",
    )
    add("--notation", choices=NOTATIONS, help="how the forms are written")
    add("--layout", choices=LAYOUTS, help="the shape of the table")
    add("--separator", metavar="TEXT", help='what parts the variants of a cell (default: " / ")')
    add(
        "--missing",
        action="append",
        metavar="TEXT",
        help='a form that stands for no form (repeatable; "" for none)',
    )
    add(
        "--column",
        type=_assignment,
        action="append",
        metavar="ROLE=HEADER",
        help="the header of site, item, form, segments, lat, lon or group (repeatable)",
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet of forms")
    add("--encoding", metavar="NAME", help="the code page of files that are not Unicode")
    add(
        "--min-site-coverage",
        type=float,
        metavar="SHARE",
        help="leave out sparser sites, as in 0.5",
    )
    add("--min-item-coverage", type=float, metavar="SHARE", help="leave out sparser items")


def _results(command: ArgumentParser, folder: str) -> None:
    add = command.add_argument_group("results").add_argument
    add(
        "--out",
        type=_path,
        default=folder,
        metavar="DIR",
        help=f"where to write (default: {folder})",
    )
    add("--groups", type=_from(1), metavar="N", help="how many (default: by silhouettes)")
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
        type=_from(0),
        metavar="N",
        help="for the report's support (default: 100, or 10 quartet trees; 0 for none)",
    )
    add("--seed", type=_from(0), default=0, metavar="N", help="for all that is random (default: 0)")


def _measuring(command: ArgumentParser) -> None:
    add = command.add_argument_group("measuring").add_argument
    add(
        "--generator",
        choices=GENERATOR_NAMES,
        help="how forms become a text (default: aligned, or word-list for a byte compressor)",
    )
    add(
        "--compressor",
        metavar="NAME",
        help=f"{_COMPRESSOR} (default: aligned for aligned texts, else zstd)",
    )
    add("--sound-encoding", choices=ENCODINGS, help="how sounds become bytes (default: segment)")
    _corpus(add)
    add("--cache", type=_path, metavar="FILE", help="keep compressed sizes here between runs")
    add("--workers", type=_from(1), metavar="N", help="threads (default: one for each core)")


def _comparing(command: ArgumentParser) -> None:
    add = command.add_argument_group("comparing (every combination is run)").add_argument
    for option, choices, summary in (
        ("--generator", GENERATOR_NAMES, ", ".join(GENERATOR_NAMES)),
        ("--compressor", None, _COMPRESSOR),
        ("--sound-encoding", ENCODINGS, ", ".join(ENCODINGS)),
        ("--baseline", None, f"{', '.join(BASELINES)} (default: all)"),
    ):
        add(
            option,
            f"{option}s",
            nargs="+",
            action="extend",
            choices=choices,
            metavar="NAME",
            help=summary,
        )
    _corpus(add)
    add(
        "--replicates",
        type=_from(0),
        default=30,
        metavar="N",
        help="for the intervals (default: 30; 0 for none)",
    )
    add("--seed", type=_from(0), default=0, metavar="N", help="for all that is random (default: 0)")
    add(
        "--out",
        type=_path,
        metavar="PATH",
        help="also write a .tsv or .csv file, or comparison.tsv in a folder",
    )


def _corpus(add: Callable[..., object]) -> None:
    add(
        "--corpus",
        type=_path,
        action="append",
        metavar="FILE",
        help="running text for the corpus generator (repeatable)",
    )
    add(
        "--frequencies",
        type=_path,
        metavar="FILE",
        help="words and their counts, for the corpus or the aligned generator",
    )


def _path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(text)


def _from(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return whole_number


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not ROLE=HEADER, as in site=Village")
    return name, value
