"""What each command does."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

import ncdialect as nd
from ncdialect.cli.choices import compressor_of, generators_of
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import check_apart, check_outputs, named_inputs, named_paths
from ncdialect.clustering.linkage import method_name
from ncdialect.errors import listed
from ncdialect.io.wide_tables import HoldsDistancesError
from ncdialect.io.writing import delimiter_for
from ncdialect.pipeline import default_generator
from ncdialect.report.analysis import TABLE_FILES
from ncdialect.report.writing import without_folders

_REPORT = "report.html"
_DEMO_SIZE = 120, 100
_NAMES_SHOWN = 4
_ATLAS_OPTIONS = (
    "notation",
    "layout",
    "separator",
    "missing",
    "sheet",
    "min_site_coverage",
    "min_item_coverage",
    "generator",
    "sound_encoding",
    "corpus",
    "frequencies",
)


def demo(arguments: Namespace, console: Console) -> None:
    check_outputs(_results(arguments), ())
    note = "This atlas is simulated: its sites, words and sound changes are made up."
    console.say(note)
    atlas = nd.simulate_atlas(*_DEMO_SIZE, seed=arguments.seed)
    _describe(atlas, "Simulated", console)
    analysis = nd.analyse(atlas, method=arguments.linkage, groups=arguments.groups)
    _deliver(analysis, arguments, console, "A simulated atlas", note)


def analyse(arguments: Namespace, console: Console) -> None:
    outputs = _results(arguments) + ([arguments.cache] if arguments.cache else [])
    check_outputs(outputs, named_inputs(arguments))
    method = method_name(arguments.linkage)
    compressor = compressor_of(arguments.compressor) if arguments.compressor else None
    data: nd.Atlas | nd.Texts | nd.DistanceMatrix
    if nd.is_text_folder(arguments.forms):
        check_apart(outputs, arguments.forms)
        generator, data = None, _read_texts(arguments, console)
    else:
        try:
            generator, data = _generator(arguments, compressor), _read_atlas(arguments, console)
        except HoldsDistancesError:
            generator, data = None, _read_matrix(arguments, console)
    check_outputs(outputs, data.sources)
    analysis = nd.analyse(
        data,
        generator,
        compressor,
        sites=None if isinstance(data, nd.Atlas) else _read_sites(data.labels, arguments, console),
        method=method,
        groups=arguments.groups,
        cache=arguments.cache,
        workers=arguments.workers,
    )
    _deliver(analysis, arguments, console, f"Dialect distances: {arguments.forms.resolve().name}")


def compare(arguments: Namespace, console: Console) -> None:
    outputs = [] if arguments.out is None else [_table_path(arguments.out)]
    check_outputs(outputs, named_inputs(arguments))
    generators = generators_of(arguments.generator, arguments)
    compressors = list(map(compressor_of, arguments.compressor or []))
    atlas = _read_atlas(arguments, console)
    check_outputs(outputs, atlas.sources)
    comparison = nd.compare(
        atlas,
        generators=generators or None,
        encodings=arguments.sound_encoding,
        compressors=compressors or None,
        baselines=arguments.baseline,
        replicates=arguments.replicates,
        seed=arguments.seed,
    )
    console.say(f"\n{comparison.to_text()}")
    records = comparison.to_records()
    for path in outputs:
        nd.write_table(path, list(records[0]), (list(record.values()) for record in records))
        console.say(f"\nWrote {path}")


def _results(arguments: Namespace) -> list[Path]:
    return [arguments.out / name for name in [*TABLE_FILES, *[_REPORT] * (not arguments.no_report)]]


def _table_path(out: Path) -> Path:
    if out.is_dir() or not out.suffix:
        return out / "comparison.tsv"
    delimiter_for(out)  # refuses a workbook
    return out


def _generator(arguments: Namespace, compressor: nd.Compressor | None) -> nd.TextGenerator:
    named = generators_of(arguments.generator and [arguments.generator], arguments)
    generator: Any = named[0] if named else default_generator(compressor)
    if arguments.sound_encoding:
        generator = attrs.evolve(generator, encoding=arguments.sound_encoding)
    return generator  # type: ignore[no-any-return]


def _read_atlas(arguments: Namespace, console: Console) -> nd.Atlas:
    atlas = nd.read_atlas(
        arguments.forms,
        arguments.sites,
        notation=arguments.notation,
        layout=arguments.layout,
        separator=arguments.separator,
        missing=arguments.missing,
        columns=arguments.column and dict(arguments.column),
        sheet=arguments.sheet,
        encoding=arguments.encoding,
    )
    _describe(atlas, "Read", console)
    if not (arguments.min_site_coverage or arguments.min_item_coverage):
        return atlas
    kept = atlas.select(
        min_site_coverage=arguments.min_site_coverage or 0,
        min_item_coverage=arguments.min_item_coverage or 0,
    )
    for kind, names, index in (
        ("sites", atlas.sites, kept.site_index),
        ("items", atlas.items, kept.item_index),
    ):
        if sparse := [name for name in names if name not in index]:
            console.say(f"Left out {len(sparse)} sparse {kind}: {listed(sparse)}")
    return kept


def _refuse_atlas_options(arguments: Namespace, kind: str) -> None:
    for option in _ATLAS_OPTIONS:
        if getattr(arguments, option) is not None:
            raise nd.InputError(
                f"{arguments.forms} is {kind}, and "
                f"--{option.replace('_', '-')} is only for an atlas."
            )


def _read_matrix(arguments: Namespace, console: Console) -> nd.DistanceMatrix:
    _refuse_atlas_options(arguments, "a table of distances")
    matrix = nd.read_matrix(arguments.forms, encoding=arguments.encoding)
    console.say(f"Read the distances of {len(matrix)} sites: {listed(matrix.labels, _NAMES_SHOWN)}")
    return matrix


def _read_texts(arguments: Namespace, console: Console) -> nd.Texts:
    _refuse_atlas_options(arguments, "a folder of plain texts")
    texts = nd.read_texts(arguments.forms, encoding=arguments.encoding)
    console.say(f"Read {len(texts)} texts: {listed(texts, _NAMES_SHOWN)}")
    return texts


def _read_sites(names: Sequence[str], arguments: Namespace, console: Console) -> nd.SiteMap | None:
    columns = arguments.column and dict(arguments.column)
    if not arguments.sites:
        if columns:
            raise nd.InputError("--column is for an atlas or for the file of --sites.")
        return None
    sites = nd.read_sites(arguments.sites, names, columns=columns, encoding=arguments.encoding)
    console.say(f"  {len(sites.coordinates)} of the sites have a position.")
    return sites


def _describe(atlas: nd.Atlas, verb: str, console: Console) -> None:
    console.say(
        f"{verb} {len(atlas.sites)} sites and {len(atlas.items)} items: "
        f"{len(atlas.variants):,} forms, {atlas.present.mean():.1%} of the cells filled, "
        f"{len(atlas.coordinates)} sites with a position.\n"
        f"  sites: {listed(atlas.sites, _NAMES_SHOWN)}\n"
        f"  items: {listed(atlas.items, _NAMES_SHOWN)}"
    )


def _shareable_command(words: list[str], paths: list[Path]) -> str:
    """Return the command with each path cut to its last part."""
    shown = ["ncdialect"]
    for word in words:
        value = word.partition("=")[2] if word.startswith("--") else word
        if value and Path(value) in paths:
            word = word.removesuffix(value) + (Path(value).name or ".")
        shown.append(word)
    return shlex.join(shown)


def _deliver(
    analysis: nd.Analysis, arguments: Namespace, console: Console, title: str, *notes: str
) -> None:
    """Print the groups and write the tables. The report comes last, as it takes longest."""
    console.say(f"\n{analysis.to_text()}\n")
    for path in analysis.write(arguments.out):
        console.say(f"Wrote {path}")
    report = arguments.out / _REPORT
    paths = named_paths(arguments)
    if not arguments.no_report:
        try:
            nd.write_report(
                analysis,
                report,
                title=title,
                replicates=arguments.replicates,
                seed=arguments.seed,
                notes=[without_folders(note, paths) for note in (*notes, *console.warnings)],
                command=_shareable_command(arguments.typed, paths),
            )
        except (nd.MissingExtraError, nd.LimitError) as error:
            console.complain("warning", f"No report was written. {error}")
        else:
            console.say(f"Wrote {report}")
            return
    if report.exists():
        console.complain("warning", f"{report} is from an earlier run, and was left as it is.")
