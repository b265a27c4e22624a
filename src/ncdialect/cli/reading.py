"""The options for reading, and what a command says of its input."""

import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

import ncdialect as nd
from ncdialect._util.files import PathLike
from ncdialect.cli.console import Console
from ncdialect.cli.values import assignment, at_least, file_path
from ncdialect.errors import listed
from ncdialect.io.matrices.files import VALUES
from ncdialect.io.options import LAYOUTS, ROLES, Column
from ncdialect.phonetics.notation import NOTATIONS

_NAMES_SHOWN = 4


def add_options(command: ArgumentParser, others: str, name: str = "FORMS") -> None:
    forms = f"a table, workbook or LingPy list, CLDF, a folder of tables or recordings{others}"
    command.add_argument("forms", type=file_path, metavar=name, help=forms)
    add = command.add_argument_group("reading").add_argument
    add(
        "--sites",
        type=file_path,
        action="append",
        metavar="FILE",
        help="positions, groups or an outline: a table, KML or GeoJSON (repeatable)",
    )
    add("--notation", choices=NOTATIONS, help="how the forms are written")
    add("--layout", choices=LAYOUTS, help="the shape of the table")
    add("--separator", metavar="TEXT", help="the one thing that parts the variants of a cell")
    add(
        "--missing",
        action="append",
        metavar="TEXT",
        help='a form that stands for no form (repeatable; "" for none)',
    )
    add(
        "--column",
        type=assignment,
        action="append",
        metavar="ROLE=HEADER",
        help=f"a column's role, by header or number (repeatable): {', '.join(ROLES)}, text",
    )
    add(
        "--by",
        action="append",
        metavar="COLUMN",
        help="what a row of the matrix is, as in speaker or site,year (default: the site)",
    )
    add("--values", choices=VALUES, help="what the numbers of a matrix are")
    add("--verbatim", action="store_true", default=None, help="leave every cell as it was typed")
    add("--sheet", metavar="NAME", help="the workbook's sheet of forms")
    add("--encoding", metavar="NAME", help="the code page of files that are not Unicode")
    add(
        "--min-site-coverage",
        type=float,
        metavar="SHARE",
        help="leave out sparser sites, as in 0.5",
    )
    add("--min-item-coverage", type=float, metavar="SHARE", help="leave out sparser items")
    add = command.add_argument_group("recordings (SITE/ITEM.wav)").add_argument
    add("--speech-model", metavar="NAME", help="a Hugging Face name, or a model's folder")
    add("--layer", type=at_least(1), metavar="N", help="the layer of that model")
    add("--frames", type=file_path, metavar="FOLDER", help="keep the frames here between runs")


def settings_of(arguments: Namespace) -> dict[str, Any]:
    """Return the options for reading as the library's keywords."""
    columns: dict[str, list[Column]] = {}
    for role, name in arguments.column or ():
        columns.setdefault(role, []).append(_column(name))
    names = "notation", "layout", "separator", "verbatim", "sheet", "encoding"
    return {name: getattr(arguments, name) for name in names} | {
        # Before Python 3.13, argparse turns a value of "--" into an empty list.
        "missing": arguments.missing
        and [form if form != [] else "--" for form in arguments.missing],
        "columns": {role: given if given[1:] else given[0] for role, given in columns.items()},
        "by": arguments.by and [_column(name) for by in arguments.by for name in by.split(",")],
    }


def read_atlas(file: PathLike, arguments: Namespace, console: Console) -> nd.Atlas:
    atlas = nd.read_atlas(file, arguments.sites, **settings_of(arguments))
    return _described_and_narrowed(atlas, arguments, console)


def read_recordings(folder: PathLike, arguments: Namespace, console: Console) -> nd.Atlas:
    settings = settings_of(arguments)
    atlas = nd.read_recordings(
        folder,
        arguments.sites,
        model=arguments.speech_model,
        layer=arguments.layer,
        cache=arguments.frames,
        seed=arguments.seed,
        workers=getattr(arguments, "workers", None),
        **{name: settings[name] for name in ("by", "columns", "encoding")},
    )
    return _described_and_narrowed(atlas, arguments, console)


def _described_and_narrowed(atlas: nd.Atlas, arguments: Namespace, console: Console) -> nd.Atlas:
    describe(atlas, "Read", console)
    for lines in str(atlas.reading), *nd.check_data(atlas).findings:
        console.say(textwrap.indent(lines, "  "))
    if not (arguments.min_site_coverage or arguments.min_item_coverage):
        return atlas
    kept = atlas.select(
        min_site_coverage=arguments.min_site_coverage or 0,
        min_item_coverage=arguments.min_item_coverage,
    )
    for kind, names, index in (
        ("sites", atlas.sites, kept.site_index),
        ("items", atlas.items, kept.item_index),
    ):
        if sparse := [name for name in names if name not in index]:
            console.say(f"Left out {len(sparse)} sparse {kind}: {listed(sparse)}")
    return kept


def _column(name: str) -> Column:
    return int(name) if name.isdecimal() else name


def with_dashes_attached(words: Sequence[str]) -> list[str]:
    """Turn `--missing ---` into `--missing=---`, which argparse takes for no option."""
    attached: list[str] = []
    for word in words:
        if attached[-1:] == ["--missing"] and set(word) == {"-"}:
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def describe(atlas: nd.Atlas, verb: str, console: Console) -> None:
    items, forms = (
        ("words", "") if atlas.recorded else ("items", f"{len(atlas.variants):,} forms, ")
    )
    console.say(
        f"{verb} {len(atlas.sites)} sites and {len(atlas.items)} {items}: "
        f"{forms}{atlas.present.mean():.1%} of the cells filled, "
        f"{len(atlas.coordinates)} sites with a position.\n"
        f"  sites: {listed(atlas.sites, _NAMES_SHOWN)}\n"
        f"  {items}: {listed(atlas.items, _NAMES_SHOWN)}"
    )
