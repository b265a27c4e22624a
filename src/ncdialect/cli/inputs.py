"""Find out what kind of input a command was given, and read it."""

from argparse import Namespace
from contextlib import suppress

import ncdialect as nd
from ncdialect._util.labels import clean_name
from ncdialect.cli import reading
from ncdialect.cli.console import Console
from ncdialect.errors import listed, unknown_name
from ncdialect.io.matrices.recognition import HoldsDistancesError
from ncdialect.io.text_tables import HoldsTextsError

Input = nd.Atlas | nd.Texts | nd.DistanceMatrix

_NAMES_SHOWN = 4
_TEXT_ROLES = ("site", "speaker", "text")
_FOR_ATLASES = (
    *("notation", "layout", "separator", "missing", "verbatim"),
    *("min_site_coverage", "min_item_coverage"),
    *("sound_encoding", "keep", "hide", "corpus", "frequencies"),
)
_FOR_TEXTS = ("drop", "drop_marks")


def read(arguments: Namespace, console: Console) -> tuple[Input, nd.SiteMap | None]:
    """Return an atlas, or else running texts or a matrix together with their sites."""
    data = _without(_read(arguments, console), arguments, console)
    if isinstance(data, nd.Atlas):
        return data, None
    homes = dict.fromkeys(_homes(data).values())
    columns = {role: name for role, name in arguments.column or () if role not in _TEXT_ROLES[1:]}
    if not arguments.sites:
        if columns.keys() - {"site"} or (columns and arguments.forms.is_dir()):
            raise nd.InputError("--column is for an atlas or for the file of --sites.")
        return data, None
    sites = nd.read_sites(arguments.sites, homes, columns=columns, encoding=arguments.encoding)
    console.say(f"  {len(sites.coordinates)} of the sites have a position.")
    return data, sites


def _read(arguments: Namespace, console: Console) -> Input:
    if not nd.is_text_folder(arguments.forms) and "text" not in dict(arguments.column or ()):
        try:
            with suppress(HoldsTextsError):
                atlas = reading.read_atlas(arguments, console)
                _refuse(arguments, _FOR_TEXTS, "an atlas", "running texts")
                return atlas
        except HoldsDistancesError:
            return _read_matrix(arguments, console)
    return _read_texts(arguments, console)


def _read_matrix(arguments: Namespace, console: Console) -> nd.DistanceMatrix:
    _refuse(arguments, (*_FOR_ATLASES, "by", "generator"), "a table of distances", "an atlas")
    _refuse(arguments, _FOR_TEXTS, "a table of distances", "running texts")
    matrix = nd.read_matrix(arguments.forms, encoding=arguments.encoding, sheet=arguments.sheet)
    console.say(f"Read the distances of {len(matrix)} sites: {listed(matrix.labels, _NAMES_SHOWN)}")
    return matrix


def _read_texts(arguments: Namespace, console: Console) -> nd.Transcripts:
    is_folder = arguments.forms.is_dir()
    _refuse(
        arguments,
        _FOR_ATLASES,
        f"a {'folder' if is_folder else 'table'} of plain texts",
        "an atlas",
    )
    texts = nd.read_texts(
        arguments.forms,
        by=arguments.by and ",".join(arguments.by).split(","),
        drop=[*(arguments.drop or ()), *[nd.TRANSCRIPTION_MARKS] * bool(arguments.drop_marks)],
        columns={
            r: name for r, name in arguments.column or () if r in _TEXT_ROLES and not is_folder
        },
        sheet=arguments.sheet,
        encoding=arguments.encoding,
    )
    console.say(f"Read {len(texts)} texts: {listed(texts, _NAMES_SHOWN)}")
    return texts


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


def _refuse(arguments: Namespace, options: tuple[str, ...], kind: str, meant_for: str) -> None:
    for option in options:
        if getattr(arguments, option) is not None:
            raise nd.InputError(
                f"{arguments.forms} is {kind}, and "
                f"--{option.replace('_', '-')} is only for {meant_for}."
            )
