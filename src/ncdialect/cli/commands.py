"""What each command does."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import attrs

import ncdialect as nd
from ncdialect.cli import reading, results
from ncdialect.cli.choices import compressor_of, generators_of
from ncdialect.cli.console import Console
from ncdialect.cli.outputs import check_apart, check_outputs, named_inputs
from ncdialect.clustering.linkage import method_name
from ncdialect.io.wide_tables import HoldsDistancesError
from ncdialect.io.writing import delimiter_for
from ncdialect.pipeline import default_generator

_DEMO_SIZE = 120, 100


def demo(arguments: Namespace, console: Console) -> None:
    check_outputs(results.paths_of(arguments), ())
    note = "This atlas is simulated: its sites, words and sound changes are made up."
    console.say(note)
    atlas = nd.simulate_atlas(*_DEMO_SIZE, seed=arguments.seed)
    reading.describe(atlas, "Simulated", console)
    analysis = nd.analyse(atlas, method=arguments.linkage, groups=arguments.groups)
    results.deliver(analysis, arguments, console, "A simulated atlas", note)


def analyse(arguments: Namespace, console: Console) -> None:
    outputs = results.paths_of(arguments) + ([arguments.cache] if arguments.cache else [])
    check_outputs(outputs, named_inputs(arguments))
    method = method_name(arguments.linkage)
    compressor = compressor_of(arguments.compressor) if arguments.compressor else None
    data: nd.Atlas | nd.Texts | nd.DistanceMatrix
    if nd.is_text_folder(arguments.forms):
        check_apart(outputs, arguments.forms)
        generator, data = None, reading.read_texts(arguments, console)
    else:
        try:
            generator, data = (
                _generator(arguments, compressor),
                reading.read_atlas(arguments, console),
            )
        except HoldsDistancesError:
            generator, data = None, reading.read_matrix(arguments, console)
    check_outputs(outputs, data.sources)
    analysis = nd.analyse(
        data,
        generator,
        compressor,
        sites=None
        if isinstance(data, nd.Atlas)
        else reading.read_sites(data.labels, arguments, console),
        method=method,
        groups=arguments.groups,
        cache=arguments.cache,
        workers=arguments.workers,
    )
    results.deliver(
        analysis, arguments, console, f"Dialect distances: {arguments.forms.resolve().name}"
    )


def compare(arguments: Namespace, console: Console) -> None:
    outputs = [] if arguments.out is None else [_table_path(arguments.out)]
    check_outputs(outputs, named_inputs(arguments))
    generators = generators_of(arguments.generator, arguments)
    compressors = list(map(compressor_of, arguments.compressor or []))
    atlas = reading.read_atlas(arguments, console)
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
