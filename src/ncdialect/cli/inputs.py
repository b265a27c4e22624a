"""Find out what kind of input a command was given, and read it."""

import textwrap
from argparse import Namespace
from pathlib import Path
from typing import Any, cast

import ncdialect as nd
from ncdialect._util.files import PathLike
from ncdialect._util.labels import clean_name
from ncdialect.cli.console import Console
from ncdialect.errors import counted, listed, unknown_name
from ncdialect.evaluation.data_check import text_findings
from ncdialect.io.inputs import Kind, kind_of
from ncdialect.io.matrices.files import MATRIX_SUFFIXES, MAX_MATRIX_BYTES
from ncdialect.io.options import ROLES, Column, Options
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.opening import MAX_FILE_BYTES
from ncdialect.io.texts import TEXT_ROLES

Input = nd.Atlas | nd.Texts | nd.DistanceMatrix

_KINDS = {
    "atlas": "an atlas",
    "recordings": "recordings",
    "texts": "running texts",
    "distances": "a table of distances",
}
_FOR_ATLASES = (
    *("notation", "layout", "separator", "missing", "verbatim"),
    *("sound_encoding", "keep", "hide", "corpus", "frequencies"),
)
_KINDS_BY_OPTION = {
    **dict.fromkeys(_FOR_ATLASES, ("atlas",)),
    **dict.fromkeys(("drop", "drop_marks"), ("texts",)),
    **dict.fromkeys(("min_site_coverage", "min_item_coverage"), ("atlas", "recordings")),
    **dict.fromkeys(("speech_model", "layer", "frames"), ("recordings",)),
    **dict.fromkeys(("by", "generator"), ("atlas", "recordings", "texts")),
    "values": ("distances",),
}
_NAMES_SHOWN = 4


def read(arguments: Namespace, console: Console) -> tuple[Input, nd.SiteMap | None]:
    """Return an atlas, or else running texts or a matrix together with their sites."""
    settings = settings_of(arguments)
    is_matrix = arguments.forms.suffix.lower() in MATRIX_SUFFIXES
    limit = MAX_MATRIX_BYTES if is_matrix else MAX_FILE_BYTES
    file = InputFile.of(arguments.forms, arguments.sheet, arguments.encoding, limit)
    kind = kind_of(file, Options.of(settings, [*ROLES, "text"]))
    _refuse_other_options(arguments, kind)
    if kind in ("atlas", "recordings"):
        return read_atlas(file, arguments, console, kind), None
    is_table = kind == "texts" and not arguments.forms.is_dir()
    given = settings["columns"]
    of_texts = {role: given[role] for role in given if role in TEXT_ROLES and is_table}
    # A site that goes by number is a column of just one table.
    of_sites = {
        r: c for r, c in given.items() if r not in of_texts or (r == "site" and c == str(c))
    }
    if of_sites.keys() - of_texts.keys() and not arguments.sites:
        raise nd.InputError("--column is for an atlas, a table of texts or the file of --sites.")
    opening = {"sheet": arguments.sheet, "encoding": arguments.encoding}
    data: Input
    if kind == "texts":
        drop = [*(arguments.drop or ()), *[nd.TRANSCRIPTION_MARKS] * bool(arguments.drop_marks)]
        data = nd.read_texts(file, by=settings["by"], drop=drop, columns=of_texts, **opening)
        console.say(f"Read {counted(len(data), 'text')}: {listed(data, _NAMES_SHOWN)}")
        for finding in text_findings(data):
            console.say(f"  {finding}")
    else:
        data = nd.read_matrix(file, values=arguments.values, **opening)
        console.say(f"Read the distances of {len(data)} sites: {listed(data.labels, _NAMES_SHOWN)}")
    data = _without(data, arguments, console)
    if not arguments.sites:
        return data, None
    homes = dict.fromkeys(_homes(data).values())
    sites = nd.read_sites(arguments.sites, homes, columns=of_sites, encoding=arguments.encoding)
    console.say(f"  {len(sites.coordinates)} of the sites have a position.")
    return data, sites


def are_recordings(path: Path) -> bool:
    return path.is_dir() and kind_of(InputFile.of(path, None, None), Options()) == "recordings"


def _without(data: Input, arguments: Namespace, console: Console) -> Input:
    """Leave out what --exclude names: rows, all the speakers of a site, or items."""
    if not arguments.exclude:
        return data
    homes = _homes(data)
    items = data.items if isinstance(data, nd.Atlas) else ()
    names = set(map(clean_name, arguments.exclude))
    for name in sorted(names.difference(homes, homes.values(), items)):
        raise unknown_name("site or item", name, [*homes, *items])
    kept = [row for row, home in homes.items() if names.isdisjoint([row, home])]
    gone = [item for item in items if item in names]
    rows = counted(len(homes) - len(kept), data.nouns.row if hasattr(data, "nouns") else "site")
    console.say(f"Left out {rows}" + f" and {counted(len(gone), 'item')}" * bool(items))
    if isinstance(data, nd.Atlas):
        return data.select(kept).without(items=gone)
    return data.subset(kept) if isinstance(data, nd.Texts) else data.select(kept)


def _homes(data: Input) -> dict[str, str]:
    """Return each row's site: a speaker's village, or else the row itself."""
    return {row: row for row in data.labels} if isinstance(data, nd.DistanceMatrix) else data.homes


def _refuse_other_options(arguments: Namespace, kind: Kind) -> None:
    for option, kinds in _KINDS_BY_OPTION.items():
        if getattr(arguments, option, None) is not None and kind not in kinds:
            raise nd.InputError(
                f"{arguments.forms} holds {_KINDS[kind]}, and --{option.replace('_', '-')} is only "
                f"for {' and '.join(map(_KINDS.__getitem__, kinds))}."
            )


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


def read_atlas(
    file: PathLike, arguments: Namespace, console: Console, kind: Kind = "atlas"
) -> nd.Atlas:
    """Read forms or recordings, describe them, and leave out what is excluded or too sparse."""
    settings = settings_of(arguments)
    if kind == "atlas":
        atlas = nd.read_atlas(file, arguments.sites, **settings)
    else:
        atlas = nd.read_recordings(
            file,
            arguments.sites,
            model=arguments.speech_model,
            layer=arguments.layer,
            cache=arguments.frames,
            seed=arguments.seed,
            workers=getattr(arguments, "workers", None),
            **{name: settings[name] for name in ("by", "columns", "encoding")},
        )
    describe(atlas, "Read", console)
    for lines in str(atlas.reading), *nd.check_data(atlas).findings:
        console.say(textwrap.indent(lines, "  "))
    atlas = cast(nd.Atlas, _without(atlas, arguments, console))
    for_sites, for_items = arguments.min_site_coverage, arguments.min_item_coverage
    if not (for_sites or for_items):
        return atlas
    kept = atlas.select(min_site_coverage=for_sites or 0, min_item_coverage=for_items)
    for what, index in ("sites", kept.site_index), ("items", kept.item_index):
        if sparse := [name for name in getattr(atlas, what) if name not in index]:
            console.say(f"Left out {len(sparse)} sparse {what}: {listed(sparse)}")
    return kept


def _column(name: str) -> Column:
    return int(name) if name.isdecimal() else name


def describe(atlas: nd.Atlas, verb: str, console: Console) -> None:
    row = atlas.nouns.row
    items, forms = (
        ("words", "") if atlas.recorded else ("items", f"{len(atlas.variants):,} forms, ")
    )
    console.say(
        f"{verb} {counted(len(atlas.sites), row)} and {len(atlas.items)} {items}: "
        f"{forms}{atlas.present.mean():.1%} of the cells filled, "
        f"{counted(len(atlas.coordinates), row)} with a position.\n"
        f"  {row}s: {listed(atlas.sites, _NAMES_SHOWN)}\n"
        f"  {items}: {listed(atlas.items, _NAMES_SHOWN)}"
    )
