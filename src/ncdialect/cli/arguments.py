"""The commands and their options."""

from argparse import ArgumentParser

from ncdialect._util.version import __version__
from ncdialect.cli import inputs
from ncdialect.cli.values import Options, at_least, file_path
from ncdialect.clustering import CLUSTER_METHODS
from ncdialect.clustering.cuts import MIN_GROUP_SHARE
from ncdialect.data.geometry import BASEMAPS
from ncdialect.engine.formula import FORMULAS
from ncdialect.generators.encodings import ENCODINGS
from ncdialect.measures.baselines.item_means import BASELINES
from ncdialect.measures.fitting import MEASURES
from ncdialect.report.files import FIGURE_FORMATS

_GENERATORS = "aligned, word-list, permutation, corpus, profile or a plugin"
_COMPRESSOR = "a compressor or a plugin, with any settings, as in zstd or zstd:level=9"
_NOT_IN_IDENTIFY = "generator compressor corpus frequencies cache formula sound_encoding"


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
    inputs.add_options(analyse, "; or running texts, or a matrix")
    _choosing(analyse)
    _results(analyse, "ncdialect-results")
    _measuring(analyse)
    compare = command("compare", "Score several methods on an atlas, beside Levenshtein.")
    inputs.add_options(compare, "; or running texts")
    _choosing(compare)
    _comparing(compare)
    identify = command("identify", "Say where new speakers are from, and how sure that is.")
    inputs.add_options(identify, "; or running texts", "KNOWN")
    _identifying(identify)
    _choosing(identify)
    return top


def _choosing(command: ArgumentParser) -> None:
    add, texts = Options(command, "choosing (each repeatable)"), "leave out of running texts"
    add("--exclude", "NAME", "leave out a site or an item", action="append")
    add("--keep", "SOUNDS", "measure only these, as in vowels or consonants", action="append")
    add("--hide", "SOUNDS", "ignore these, as in stress, length or tones", action="append")
    dots = "count syllable dots and morpheme hyphens as sounds, as the baselines do"
    add("--separators", None, dots, default=None)
    add("--drop", "PATTERN", f"{texts} what this regex matches", action="append")
    marks = "the speaker labels, pauses, times and [remarks]"
    add("--drop-marks", None, f"{texts} {marks}", default=None)


def _results(command: ArgumentParser, folder: str) -> None:
    add = Options(command, "results")
    add("--out", "DIR", f"where to write (default: {folder})", default=folder)
    add("--groups", "N", "how many (default: by silhouettes)", type=at_least(1))
    share = f"smaller branches are outliers, not groups (default: {MIN_GROUP_SHARE}; 0 for none)"
    add("--min-group-share", "SHARE", share, default=MIN_GROUP_SHARE)
    methods = ", ".join(CLUSTER_METHODS)
    add("--linkage --method", "NAME", f"{methods} (default: average)", default="average")
    add("--no-report", None, "write no report")
    add("--no-forms", None, "leave the forms out of the report, to share it")
    basemap = "what the maps show and stop at: coasts has no borders (default: countries)"
    add("--basemap", BASEMAPS, basemap, default=BASEMAPS[0])
    add("--compact", None, "write distances.npz in place of distances.tsv")
    add("--figures", FIGURE_FORMATS, "also write the figures, in figures/")
    add("--tables", None, "also write the scaling, support, explanations and pairs, in tables/")
    usual = "100, or fewer where they are slow"
    add("--replicates", "N", f"for the groups' firmness (default: {usual}; 0 for none)")
    add("--seed", "N", "for all that is random (default: 0)", default=0)


def _measuring(command: ArgumentParser) -> None:
    add = Options(command, "measuring")
    add("--measure", "NAME", f"{', '.join(MEASURES)} (default: ncd)")
    add("--reference", "SITE", "measure from this site, and do not cluster it")
    add("--keep-sparse", None, "cluster very sparse sites and foreign texts too")
    usual = "aligned for an atlas, word-list with a byte compressor, and profile for running texts"
    add("--generator", "NAME", f"how the texts are written: {_GENERATORS} (default: {usual})")
    add("--compressor", "NAME", f"{_COMPRESSOR} (default: the one that the generator prefers)")
    add("--formula", FORMULAS, "how sizes become a distance (default: ncd)")
    add("--sound-encoding", ENCODINGS, "how sounds become bytes (default: segment)")
    _corpus(add)
    add("--cache", "FILE", "keep compressed sizes here between runs")
    add("--workers", "N", "threads (default: one for each core)", type=at_least(1))


def _comparing(command: ArgumentParser) -> None:
    add = Options(command, "comparing (every combination is run)")
    for flag, choices, says in (
        ("--generator", None, _GENERATORS),
        ("--compressor", None, _COMPRESSOR),
        ("--formula", FORMULAS, ", ".join(FORMULAS)),
        ("--sound-encoding", ENCODINGS, ", ".join(ENCODINGS)),
        ("--baseline", None, f"{', '.join(BASELINES)} (default: all)"),
    ):
        add(f"{flag} {flag}s", "NAME", says, nargs="+", action="extend", choices=choices)
    _corpus(add)
    add("--replicates", "N", "for the intervals (default: 30; 0 for none)", default=30)
    add("--seed", "N", "for all that is random (default: 0)", default=0)
    add("--out", "PATH", "also write a .tsv or .csv file, or comparison.tsv in a folder")


def _identifying(command: ArgumentParser) -> None:
    add = Options(command)
    add("new", "NEW", "the same of the newcomers, or one list or text", type=file_path)
    add("--measure", "NAME", "a baseline, in place of the compression distance")
    add("--out", "DIR", "where to write", default="ncdialect-origins")
    add("--figures", FIGURE_FORMATS, "also draw each newcomer's map, in figures/")
    command.set_defaults(**dict.fromkeys(_NOT_IN_IDENTIFY.split()))


def _corpus(add: Options) -> None:
    add("--corpus", "FILE", "running text for the corpus generator (repeatable)", action="append")
    add("--frequencies", "FILE", "words and their counts, for the corpus or the aligned generator")
