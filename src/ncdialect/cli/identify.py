"""The `identify` command: a line for each newcomer, a table, and maps."""

import re
import unicodedata
from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ncdialect as nd
from ncdialect._util.files import replacing
from ncdialect.cli import inputs
from ncdialect.cli.choices import pieces_of
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import check_apart, check_outputs, named_inputs
from ncdialect.data.site_map import Basemap
from ncdialect.errors import require
from ncdialect.io.atlases.contents import is_phonetic
from ncdialect.io.headers import find_roles, topic_of
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.opening import NO_PLAIN_SPEECH, refuse_unread
from ncdialect.io.tables.writing import table_line

_OF_KNOWN = ("sites", "exclude", "min_site_coverage", "min_item_coverage")
_OF_LAYOUT = ("layout", "column", "by", "sheet")
_MOST_GROUP_COLUMNS, _MISFITS_SHOWN = 30, 10


def identify(arguments: Namespace, console: Console) -> None:
    table = arguments.out / "origins.tsv"
    check_outputs([table], named_inputs(arguments))
    for folder in filter(Path.is_dir, (arguments.forms, arguments.new)):
        check_apart([table], folder)
        if inputs.are_recordings(folder):
            raise nd.InputError(
                "Recordings compare only if they are read together. In Python, read them all with "
                "read_recordings, and give Identifier the known sites by atlas.select."
            )
    known, sites = inputs.read(arguments, console)
    if isinstance(known, nd.DistanceMatrix):
        path = arguments.forms
        raise nd.InputError(f"{path} holds distances, and identify needs forms or texts.")
    new = _newcomers(known, arguments, console)
    measure = None
    if arguments.measure or arguments.keep or arguments.hide or arguments.separators:
        pieces = pieces_of(arguments, known)
        measure = pieces.get("measure") or partial(nd.distances, **pieces)
    identifier = nd.Identifier(known, sites=sites, measure=measure)
    origins = identifier.identify(new)
    check = identifier.check().to_text(_MISFITS_SHOWN)
    console.say(f"\n{check.replace('to_text()', 'in Python, Identifier.check()')}\n")
    for name, origin in origins.items():
        console.say(f"{name}: {origin}")
    maps = {}
    for number, (name, origin) in enumerate(origins.items(), 1):
        if arguments.figures and origin.position:
            # The number keeps apart two names that give one file name.
            stem = re.sub(r"\W+", "-", f"origin {number} {name[:40]}")
            maps[arguments.out / "figures" / f"{stem}.{arguments.figures}"] = name
    if arguments.figures and not maps:
        console.complain("warning", "No maps were drawn, as no newcomer has a position.")
    sources = [*known.sources, *new.sources, *named_inputs(arguments)]
    with replacing([table, *maps], arguments.out.glob("figures/origin-*"), sources):
        console.say(f"\nWrote {_write_table(table, origins)}")
        for path, name in maps.items():
            drawn = _draw(path, known.with_site_map(sites), name, origins[name], arguments.basemap)
            console.say(f"Wrote {drawn}")


def _newcomers(known: nd.Atlas | nd.Texts, arguments: Namespace, console: Console) -> Any:
    """Read NEW as one speaker's file, or with KNOWN's options, or else in a layout of its own."""
    path = arguments.new
    given = Namespace(**vars(arguments) | dict.fromkeys(_OF_KNOWN) | {"forms": path})
    plain = Namespace(**vars(given) | dict.fromkeys(_OF_LAYOUT))
    file = InputFile.of(path, None, arguments.encoding)
    if isinstance(known, nd.Atlas):
        given.notation = plain.notation = None if nd.is_text_folder(path) else known.notation.name
        with suppress(nd.InputError):
            if table := path.is_file() and _one_list(file, known, arguments):
                return inputs.read_atlas(table, plain, console)
    elif path.is_file() and path.suffix.lower() in (".txt", ""):
        refuse_unread(path, file.text, NO_PLAIN_SPEECH)
        with suppress(nd.InputError):
            return nd.read_texts(file, by=inputs.settings_of(given)["by"])
        return nd.Transcripts.of({path.stem: unicodedata.normalize("NFC", file.text.decode())})
    with suppress(nd.InputError, nd.UnknownNameError):
        if given != plain:
            return inputs.read(given, console)[0]
    return inputs.read(plain, console)[0]


def _one_list(file: InputFile, known: nd.Atlas, arguments: Namespace) -> InputFile | None:
    """Turn columns of items and forms, with no speaker's name, into a table of one site."""
    first, *rest = map(file.sheet.row, range(len(file.sheet)))
    named = {name: role for role, name in arguments.column or () if role in ("item", "form")}
    first = [named.get(name, name) for name in first]
    if len(first) == 2 and (first[0] in known.items or is_phonetic(first[1:])):
        first, rest = ["item", "form"], [first, *rest]
    elif len(first) == 2 and find_roles(first[1:], {}, ["form"]):
        first = ["item", "form"]
    roles = find_roles(first, {}, ["item", "form", "segments"])
    # Any other column might name the speakers, unless it numbers the rows.
    others = {topic_of(name) for column, name in enumerate(first) if column not in roles.values()}
    if topic_of(first[0]) == "number" and file.sheet.n_values(0) >= len(rest):
        others.remove("number")
    if {"item", "form"} - roles.keys() or others - {"remark", "of forms"}:
        return None
    rows = [["site", *first], *([file.path.stem, *row] for row in rest)]
    return InputFile.of_text("".join(table_line(row, "\t") for row in rows))


def _write_table(path: Path, origins: dict[str, nd.Origin]) -> Path:
    groups = sorted(next((o.probabilities for o in origins.values() if not o.is_foreign), ()))
    groups *= len(groups) <= _MOST_GROUP_COLUMNS
    header = ["newcomer", "foreign", "group", "probability", "lat", "lon", "radius_km"]
    rows = (
        [name, o.is_foreign, o.group, o.probability, *(o.position or [None] * 2), o.radius]
        + [o.probabilities.get(group) for group in groups]
        for name, o in origins.items()
    )
    return nd.write_table(path, header + [f"p({group})" for group in groups], rows)


def _draw(
    path: Path, known: nd.Atlas | nd.Texts, name: str, origin: nd.Origin, basemap: Basemap
) -> Path:
    pyplot = require("matplotlib.pyplot", "plot")
    assert origin.position
    ax = nd.plot.value_map(known.site_map, origin.places, title="Probability", basemap=basemap)
    try:
        nd.plot.mark_position(ax, origin.position, origin.radius, label=name)
        return nd.plot.save(ax, path)
    finally:
        pyplot.close(ax.figure)
