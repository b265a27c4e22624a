"""Find out what kind of input a command was given, and read it."""

from argparse import Namespace
from pathlib import Path

import ncdialect as nd
from ncdialect._util.labels import clean_name
from ncdialect.cli import reading
from ncdialect.cli.console import Console
from ncdialect.errors import listed, unknown_name
from ncdialect.io.inputs import Kind, kind_of
from ncdialect.io.matrices.files import MATRIX_SUFFIXES, MAX_MATRIX_BYTES
from ncdialect.io.options import ROLES, Options
from ncdialect.io.tables.files import InputFile
from ncdialect.io.tables.opening import MAX_FILE_BYTES
from ncdialect.io.texts import TEXT_ROLES

Input = nd.Atlas | nd.Texts | nd.DistanceMatrix

_NAMES_SHOWN = 4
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


def read(arguments: Namespace, console: Console) -> tuple[Input, nd.SiteMap | None]:
    """Return an atlas, or else running texts or a matrix together with their sites."""
    settings = reading.settings_of(arguments)
    limit = (
        MAX_MATRIX_BYTES if arguments.forms.suffix.lower() in MATRIX_SUFFIXES else MAX_FILE_BYTES
    )
    file = InputFile.of(arguments.forms, arguments.sheet, arguments.encoding, limit)
    kind = kind_of(file, Options.of(settings, [*ROLES, "text"]))
    _refuse_other_options(arguments, kind)
    if kind in ("atlas", "recordings"):
        reader = reading.read_atlas if kind == "atlas" else reading.read_recordings
        return _without(reader(file, arguments, console), arguments, console), None
    is_table = kind == "texts" and not arguments.forms.is_dir()
    given = settings["columns"]
    of_texts = {role: given[role] for role in given if role in TEXT_ROLES and is_table}
    # A site that goes by number is a column of just one table.
    of_sites = {
        r: c for r, c in given.items() if r not in of_texts or (r == "site" and c == str(c))
    }
    if of_sites.keys() - of_texts.keys() and not arguments.sites:
        raise nd.InputError("--column is for an atlas, a table of texts or the file of --sites.")
    data: Input
    if kind == "texts":
        drop = [*(arguments.drop or ()), *[nd.TRANSCRIPTION_MARKS] * bool(arguments.drop_marks)]
        data = nd.read_texts(
            file,
            by=settings["by"],
            drop=drop,
            columns=of_texts,
            sheet=arguments.sheet,
            encoding=arguments.encoding,
        )
        console.say(f"Read {len(data)} texts: {listed(data, _NAMES_SHOWN)}")
    else:
        data = nd.read_matrix(
            file, values=arguments.values, sheet=arguments.sheet, encoding=arguments.encoding
        )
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
    console.say(
        f"Left out {len(homes) - len(kept)} sites" + f" and {len(gone)} items" * bool(items)
    )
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
