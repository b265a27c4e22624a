"""The commands and their options."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ncdialect._util.version import __version__
from ncdialect.clustering import CLUSTER_METHODS
from ncdialect.clustering.cuts import MIN_GROUP_SHARE
from ncdialect.data.site_map import BASEMAPS
from ncdialect.engine.formula import FORMULAS
from ncdialect.generators.encodings import ENCODINGS
from ncdialect.io.matrices.files import VALUES
from ncdialect.io.options import LAYOUTS, ROLES
from ncdialect.measures.baselines.item_means import BASELINES
from ncdialect.measures.fitting import MEASURES
from ncdialect.phonetics.notation import NOTATIONS
from ncdialect.report.files import FIGURE_FORMATS

_GENERATORS = "aligned, word-list, permutation, corpus, profile or a plugin"
_COMPRESSOR = "a compressor or a plugin, with any settings, as in zstd or zstd:level=9"
_BASEMAP = "what the maps show and stop at: coasts has no borders (default: countries)"
_NOT_IN_IDENTIFY = "generator compressor corpus frequencies cache formula sound_encoding"


def file_path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(text)


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return whole_number


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not ROLE=HEADER, as in site=Village")
    return name, value


_TYPES = {"FILE": file_path, "DIR": file_path, "PATH": file_path, "N": at_least(0), "SHARE": float}


class Options:
    """Adds options under one heading, or under the command's own."""

    def __init__(self, command: ArgumentParser, title: str = "") -> None:
        self._group = command.add_argument_group(title) if title else command

    def __call__(self, flags: str, takes: Collection[str] | None, says: str, **more: Any) -> None:
        """Add an option that takes a kind of value, such as "FILE", some choices, or nothing."""
        kind: dict[str, Any] = {"choices": takes} if takes else {"action": "store_true"}
        if isinstance(takes, str):
            kind = {"metavar": takes, "type": _TYPES.get(takes, str)}
        self._group.add_argument(*flags.split(), help=says, **kind | more)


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
    _reading(analyse, "; or running texts, or a matrix")
    _choosing(analyse)
    _results(analyse, "ncdialect-results")
    _measuring(analyse)
    compare = command("compare", "Score several methods on an atlas, beside Levenshtein.")
    _reading(compare, "; or running texts")
    _choosing(compare)
    _comparing(compare)
    identify = command("identify", "Say where new speakers are from, and how sure that is.")
    _reading(identify, "; or running texts", "KNOWN")
    _identifying(identify)
    _choosing(identify)
    return top


def _reading(command: ArgumentParser, others: str, name: str = "FORMS") -> None:
    forms = f"a table, workbook or LingPy list, CLDF, a folder of tables or recordings{others}"
    command.add_argument("forms", type=file_path, metavar=name, help=forms)
    add = Options(command, "reading")
    repeatable = partial(add, action="append")
    sites = "positions, groups or an outline: a table, KML or GeoJSON (repeatable)"
    repeatable("--sites", "FILE", sites)
    add("--notation", NOTATIONS, "how the forms are written")
    add("--layout", LAYOUTS, "the shape of the table")
    add("--separator", "TEXT", "the one thing that parts the variants of a cell")
    repeatable("--missing", "TEXT", 'a form that stands for no form (repeatable; "" for none)')
    roles = f"a column's role, by header or number (repeatable): {', '.join(ROLES)}, text"
    repeatable("--column", "ROLE=HEADER", roles, type=assignment)
    by = "what a row of the matrix is, as in speaker or site,year (default: the site)"
    repeatable("--by", "COLUMN", by)
    add("--values", VALUES, "what the numbers of a matrix are")
    add("--verbatim", None, "leave every cell as it was typed", default=None)
    add("--sheet", "NAME", "the workbook's sheet of forms")
    add("--encoding", "NAME", "the code page of files that are not Unicode")
    add("--min-site-coverage", "SHARE", "leave out sparser sites, as in 0.5")
    add("--min-item-coverage", "SHARE", "leave out sparser items")
    add = Options(command, "recordings (SITE/ITEM.wav)")
    add("--speech-model", "NAME", "a Hugging Face name, or a model's folder")
    add("--layer", "N", "the layer of that model", type=at_least(1))
    add("--frames", "FOLDER", "keep the frames here between runs", type=file_path)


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
    add("--basemap", BASEMAPS, _BASEMAP, default=BASEMAPS[0])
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
    add("--basemap", BASEMAPS, _BASEMAP, default=BASEMAPS[0])
    command.set_defaults(**dict.fromkeys(_NOT_IN_IDENTIFY.split()))


def _corpus(add: Options) -> None:
    add("--corpus", "FILE", "running text for the corpus generator (repeatable)", action="append")
    add("--frequencies", "FILE", "words and their counts, for the corpus or the aligned generator")


def with_dashes_attached(words: Sequence[str]) -> list[str]:
    """Turn `--missing ---` into `--missing=---`, which argparse takes for no option."""
    attached: list[str] = []
    for word in words:
        if attached[-1:] == ["--missing"] and set(word) == {"-"}:
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached
