"""The commands and their options."""

from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial

from ncdialect._util.version import __version__
from ncdialect.cli import identify, inputs, results
from ncdialect.cli.values import at_least, file_path
from ncdialect.engine.formula import FORMULAS
from ncdialect.generators.encodings import ENCODINGS
from ncdialect.measures.baselines.item_means import BASELINES
from ncdialect.measures.fitting import MEASURES

_GENERATORS = "aligned, word-list, permutation, corpus, profile or a plugin"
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
    results.add_options(demo, "ncdialect-demo")
    analyse = command("analyse", "Write an atlas's distances, groups, tree and report.", "analyze")
    inputs.add_options(analyse, "; or running texts, or a matrix")
    _choosing(analyse)
    results.add_options(analyse, "ncdialect-results")
    _measuring(analyse)
    compare = command("compare", "Score several methods on an atlas, beside Levenshtein.")
    inputs.add_options(compare, "; or running texts")
    _choosing(compare)
    _comparing(compare)
    origins = command("identify", "Say where new speakers are from, and how sure that is.")
    identify.add_options(origins)
    _choosing(origins)
    return top


def _choosing(command: ArgumentParser) -> None:
    add = partial(
        command.add_argument_group("choosing (each repeatable)").add_argument, action="append"
    )
    add("--exclude", metavar="NAME", help="leave out a site or an item")
    add("--keep", metavar="SOUNDS", help="measure only these, as in vowels or consonants")
    add("--hide", metavar="SOUNDS", help="ignore these, as in stress, length or tones")
    add(
        "--separators",
        action="store_true",
        default=None,
        help="count syllable dots and morpheme hyphens as sounds, as the baselines do",
    )
    add("--drop", metavar="PATTERN", help="leave out of running texts what this regex matches")
    add(
        "--drop-marks",
        action="store_true",
        default=None,
        help="leave out of running texts the speaker labels, pauses, times and [remarks]",
    )


def _measuring(command: ArgumentParser) -> None:
    add = command.add_argument_group("measuring").add_argument
    add("--measure", metavar="NAME", help=f"{', '.join(MEASURES)} (default: ncd)")
    add("--reference", metavar="SITE", help="measure from this site, and do not cluster it")
    add(
        "--keep-sparse", action="store_true", help="cluster very sparse sites and foreign texts too"
    )
    add(
        "--generator",
        metavar="NAME",
        help=f"how the texts are written: {_GENERATORS} (default: aligned for an atlas, word-list "
        "with a byte compressor, and profile for running texts)",
    )
    add(
        "--compressor",
        metavar="NAME",
        help=f"{_COMPRESSOR} (default: the one that the generator prefers)",
    )
    add("--formula", choices=FORMULAS, help="how sizes become a distance (default: ncd)")
    add("--sound-encoding", choices=ENCODINGS, help="how sounds become bytes (default: segment)")
    _corpus(add)
    add("--cache", type=file_path, metavar="FILE", help="keep compressed sizes here between runs")
    add("--workers", type=at_least(1), metavar="N", help="threads (default: one for each core)")


def _comparing(command: ArgumentParser) -> None:
    add = command.add_argument_group("comparing (every combination is run)").add_argument
    for option, choices, summary in (
        ("--generator", None, _GENERATORS),
        ("--compressor", None, _COMPRESSOR),
        ("--formula", FORMULAS, ", ".join(FORMULAS)),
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
        type=at_least(0),
        default=30,
        metavar="N",
        help="for the intervals (default: 30; 0 for none)",
    )
    results.add_seed(add)
    add(
        "--out",
        type=file_path,
        metavar="PATH",
        help="also write a .tsv or .csv file, or comparison.tsv in a folder",
    )


def _corpus(add: Callable[..., object]) -> None:
    add(
        "--corpus",
        type=file_path,
        action="append",
        metavar="FILE",
        help="running text for the corpus generator (repeatable)",
    )
    add(
        "--frequencies",
        type=file_path,
        metavar="FILE",
        help="words and their counts, for the corpus or the aligned generator",
    )
